"""The files of a saved study. Older formats are migrated on reading, and never written."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rhsac.errors import InputError
from rhsac.output.directory import lock_output_directory
from rhsac.output.manifest import read_manifest

FORMAT = 3
MANIFEST_NAME, VALUES_NAME, RAW_NAME = "study.json", "values.npy", "raw.npy"
_PLAIN_FIELDS = ("name", "title", "kind", "positive", "species", "notes", "preparation", "batch")
_VECTOR_FIELDS = ("y", "groups")
#: Any Ct will do as a reconstructed sample's reference, if it keeps the values inside a run.
_ARBITRARY_REFERENCE_CT = 24.1234567

#: A study's attributes, by name.
type StudyFields = Mapping[str, Any]


def _encode_fields(study: StudyFields) -> dict[str, Any]:
    """Return all but the values of ``X`` and ``raw`` as plain JSON."""
    X, raw = study["X"], study["raw"]
    record = {"format": FORMAT} | {name: study[name] for name in _PLAIN_FIELDS}
    vectors = {"index": X.index, "columns": X.columns, "y": study["y"], "groups": study["groups"]}
    vectors["raw_columns"] = None if raw is None else raw.columns
    for name, vector in vectors.items():
        record[name] = None if vector is None else {"name": vector.name, "data": vector.tolist()}
    for name in ("samples", "quality", "truth"):
        frame = study[name]
        if frame is not None:
            frame = frame.astype(object).where(frame.notna(), None).to_dict("list")
        record[name] = frame
    return json.loads(json.dumps(record, default=str))  # Dates in the annotation become text.


def _hash_record(record: Mapping[str, Any], *tables: pd.DataFrame | None) -> str:
    vectors = [record.get(name) for name in ("index", "columns", *_VECTOR_FIELDS, "pairs")]
    inputs = [vector and vector["data"] for vector in vectors]
    inputs += [record[name] for name in ("positive", "species", "truth")]
    if record["format"] >= 3:
        inputs += [record[name] for name in ("samples", "batch", "quality", "raw_columns")]
        inputs += [record[name] and record[name]["name"] for name in _VECTOR_FIELDS]
        inputs += [record["preparation"].get(key) for key in ("scale", "base")]
    digest = hashlib.sha256(json.dumps(inputs).encode())
    for table in tables:
        for row in () if table is None else table.to_numpy(dtype=float):
            # NaN and zero each have several bit patterns, and processors differ in which they give.
            digest.update(np.where(np.isnan(row), np.nan, row + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


def _get_distinct_raw(study: StudyFields) -> pd.DataFrame | None:
    """Return the raw values unless they equal ``X``, as logarithms without controls do."""
    raw = study["raw"]
    return None if raw is None or raw.equals(study["X"]) else raw


def compute_study_checksum(study: StudyFields) -> str:
    """Return the SHA-256 of all that a result can depend on."""
    return _hash_record(_encode_fields(study), study["X"], _get_distinct_raw(study))


def is_saved_study(path: Path) -> bool:
    """Return whether ``path`` is a directory that :func:`write_study` wrote."""
    return (path / MANIFEST_NAME).is_file()


def write_study(study: StudyFields, directory: Path) -> None:
    """Write a study into a new directory, or over a saved study."""
    own_names = (MANIFEST_NAME, VALUES_NAME, RAW_NAME)
    if directory.is_file() or any(path.name not in own_names for path in directory.glob("[!.]*")):
        raise InputError(f"{directory} exists and is not a saved study; choose another directory.")
    record, raw = _encode_fields(study), _get_distinct_raw(study)
    record["checksum"] = _hash_record(record, study["X"], raw)
    with (
        lock_output_directory(directory, MANIFEST_NAME) as output,
        output.create_draft(record) as draft,
    ):
        np.save(draft / VALUES_NAME, study["X"].to_numpy(dtype=float))
        if raw is not None:
            np.save(draft / RAW_NAME, raw.to_numpy(dtype=float))


def read_study_fields(directory: Path) -> StudyFields:
    """Read what :func:`write_study` wrote, in any released format."""
    try:
        record = read_manifest(directory / MANIFEST_NAME)
        if record["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"it has format {record['format']}, and this rhsac reads {FORMAT}")
        index, columns = pd.Index(**record["index"]), pd.Index(**record["columns"])
        X, raw = pd.DataFrame(np.load(directory / VALUES_NAME), index, columns, copy=False), None
        if RAW_NAME in record["files"]:
            raw_columns = pd.Index(**record["raw_columns"])
            raw = pd.DataFrame(np.load(directory / RAW_NAME), index, raw_columns, copy=False)
        if _hash_record(record, X, raw) != record["checksum"]:
            raise ValueError("it was changed after it was saved")
        if record["format"] < FORMAT:
            record, raw = _migrate_record(record), _reconstruct_raw(X, record["preparation"])
        elif raw is None and record["raw_columns"]:
            raw = X.copy(deep=False)
        samples = {  # Inference would turn integers with gaps into floats.
            name: pd.Series(cells, index, dtype=object if None in cells else None)
            for name, cells in record["samples"].items()
        }
        return {
            "X": X,
            "raw": raw,
            "samples": pd.DataFrame(samples, index=index),
            "quality": pd.DataFrame(record["quality"], index=index),
            "truth": record["truth"] and pd.DataFrame(record["truth"], index=columns),
            **{
                key: record[key] and pd.Series(**record[key], index=index) for key in _VECTOR_FIELDS
            },
            **{key: record[key] for key in _PLAIN_FIELDS},
        }
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"The study saved in {directory} cannot be read: {error}.") from None


def _migrate_record(record: dict[str, Any]) -> dict[str, Any]:
    if record["format"] == 1:  # It had no batch, and held a paper series' groups as pairs.
        record = record | {"batch": [], "groups": record["groups"] or record["pairs"]}
    # Format 2 kept the unnamed truth of every feature, even if X was restricted to some.
    if record["truth"] and len(record["truth"]["cluster"]) != len(record["columns"]["data"]):
        record = record | {"truth": None}
    return record


def _reconstruct_raw(X: pd.DataFrame, preparation: Mapping[str, Any]) -> pd.DataFrame | None:
    """Return counts or Ct values that give ``X``. Formats 1 and 2 did not keep the real ones.

    They differ from the real ones by a level for each sample, which normalization removes.
    """
    match preparation:
        case {"scale": "counts"}:
            return 2**X - 1
        case {"scale": "ct", "floor": floor}:
            return (_ARBITRARY_REFERENCE_CT - X).where(floor < X)
    return None
