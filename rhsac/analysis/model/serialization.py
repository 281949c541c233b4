"""The JSON file of a model. Older formats are migrated on reading, and never written."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rhsac.analysis.model.fingerprints import Fingerprints
from rhsac.analysis.model.linear import Cluster, LinearModel, Member, PairwiseRule
from rhsac.analysis.model.shift import TrainingProfile
from rhsac.data.preprocessing.preprocessor import Preprocessor
from rhsac.errors import InputError
from rhsac.output.atomic import replace_atomically

FORMAT = 3
MODEL_FILE_NAME = "model.json"
#: The keys of the fields of TrainingProfile and of Fingerprints, in their order.
_PROFILE_KEYS = ("name", "n", "means", "spread", "freedom")
_FINGERPRINT_KEYS = ("medians", "prints", "digests")


@dataclass(frozen=True, repr=False, eq=False)
class SavedModel:
    """All that a model's file holds."""

    method: str
    found: bool
    classifier: LinearModel
    preprocessor: Preprocessor
    profile: TrainingProfile | None = None
    #: Of the study that the model was fitted to, and of any that it was recalibrated to.
    fingerprints: Sequence[Fingerprints] = ()


def encode_model(model: SavedModel) -> dict[str, Any]:
    """Return the model as plain JSON, in the current format."""
    classifier, training = model.classifier, {}
    if model.profile:
        training = dict(zip(_PROFILE_KEYS, astuple(model.profile), strict=True))
        training["samples"] = [
            dict(zip(_FINGERPRINT_KEYS, astuple(each), strict=True)) for each in model.fingerprints
        ]
    return {
        "format": FORMAT,
        "method": model.method,
        "classes": classifier.classes,
        "clusters": [asdict(cluster) for cluster in classifier.clusters],
        "preparation": model.preprocessor.to_dict(),
        "found": model.found,
        "positive": classifier.positive,
        "weights": classifier.weights.tolist(),
        "intercepts": classifier.intercepts.tolist(),
        "shares": list(classifier.class_priors),
        "panel": classifier.is_panel,
        "training": training,
        "contests": [asdict(rule) for rule in classifier.pairwise_rules],
    }


def _decode_model(record: dict[str, Any]) -> SavedModel:
    clusters = [
        Cluster(**cluster | {"members": [Member(**member) for member in cluster["members"]]})
        for cluster in record["clusters"]
    ]
    classifier = LinearModel(
        record["classes"],
        record["positive"],
        clusters,
        np.array(record["weights"]),
        np.array(record["intercepts"]),
        record["shares"],
        record["panel"],
        [PairwiseRule(**rule) for rule in record["contests"]],
    )
    training, preprocessor = record["training"], Preprocessor.from_dict(record["preparation"])
    profile = TrainingProfile(*map(training.get, _PROFILE_KEYS)) if training else None
    samples = [Fingerprints(*map(s.get, _FINGERPRINT_KEYS)) for s in training.get("samples", ())]
    return SavedModel(record["method"], record["found"], classifier, preprocessor, profile, samples)


def _migrate_record(record: dict[str, Any]) -> dict[str, Any]:
    """Add the keys that an older format lacks. Format 2 lacks only ``contests``."""
    if record["format"] > 1:
        return {"contests": []} | record
    # Format 1 has only pairwise rules. A class's score is its mean margin over all classes.
    classes, clusters = record["classes"], record["clusters"]
    coefficients = np.zeros((len(clusters) + 1, len(classes)))
    for rule in record["contests"]:
        margin = np.append(rule["weights"], rule["intercept"]) / len(classes)
        coefficients[:, [*map(classes.index, rule["classes"])]] += np.outer(margin, [1, -1])
    return (
        record
        | {
            "positive": clusters[0]["higher_in"],  # With two classes, all are higher in that one.
            "weights": coefficients[:-1],
            "intercepts": coefficients[-1],
            "shares": [],
            "panel": False,
            "training": {},
        }
    )


def _compute_checksum(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def write_model_file(model: SavedModel, path: Path) -> None:
    """Write the model, with a checksum."""
    record = encode_model(model)
    text = json.dumps(record | {"checksum": _compute_checksum(record)}, indent=1)
    with replace_atomically(path) as draft:
        draft.write_bytes(text.encode() + b"\n")


def read_model_file(path: Path) -> SavedModel:
    """Read a model of any released format, from its file or from the directory that holds it."""
    path = path / MODEL_FILE_NAME if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no model at {path}. Name a directory that rhsac analyze wrote.")
    try:
        record = json.loads(path.read_bytes())
    except ValueError:
        record = None
    version = record.get("format") if isinstance(record, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this rhsac reads up to format {FORMAT}. "
            "Upgrade rhsac."
        )
    if not isinstance(version, int) or record.pop("checksum", None) != _compute_checksum(record):
        raise InputError(
            f"{path} is not a model as rhsac analyze wrote it: it is damaged, was edited, or is "
            "another kind of file."
        )
    return _decode_model(_migrate_record(record))
