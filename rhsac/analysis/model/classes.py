"""Matching of a cohort's class names to a model's."""

from collections.abc import Mapping, Sequence
from typing import Any

from rhsac.analysis.model.predictor import Model
from rhsac.data.core.strings import normalize_label
from rhsac.data.metadata.positive import is_control_name
from rhsac.errors import InputError
from rhsac.formatting import format_names


def _normalize_spelling(label: Any) -> str:
    return normalize_label(str(label)).replace("our", "or").replace("ae", "e").removesuffix("s")


def _find_class(name: Any, classes: Sequence[Any]) -> Any:
    """Return the one class with this name, or else with this spelling of it; or else None."""
    for normalize in (str, _normalize_spelling):
        if matches := [label for label in classes if normalize(label) == normalize(name)]:
            return matches[0] if len(matches) == 1 else None
    return None


def match_classes(model: Model, labels: Sequence[Any], stated: Mapping[Any, Any]) -> dict[Any, Any]:
    """Return the model's class for each of a cohort's ``labels``. ``stated`` pairs come first."""
    candidates = {label: _find_class(label, model.classes) for label in labels}
    pairs = {label: match for label, match in candidates.items() if match is not None}
    for cohort_name, model_name in stated.items():
        sides = {"cohort": (cohort_name, labels), "model": (model_name, model.classes)}
        for side, (name, classes) in sides.items():
            if _find_class(name, classes) is None:
                raise InputError(
                    f"The {side} has no class {name!r}; it has {format_names(classes)}."
                )
        pairs[_find_class(cohort_name, labels)] = _find_class(model_name, model.classes)
    if len(labels) == len(model.classes) == 2:
        cohort_controls = [label for label in labels if is_control_name(str(label))]
        model_controls = [label for label in model.classes if is_control_name(str(label))]
        if not pairs and len(cohort_controls) == len(model_controls) == 1:
            pairs[cohort_controls[0]] = model_controls[0]
        if len(pairs) == 1:
            (remaining_class,) = set(model.classes) - set(pairs.values())
            pairs = dict.fromkeys(labels, remaining_class) | pairs
    if unmatched := [label for label in labels if label not in pairs]:
        raise InputError(
            f"The model's classes are {format_names(model.classes, 50)}, and the cohort has "
            f"{format_names(unmatched, 50)}. Say which is which, as in --as "
            f'"{unmatched[0]}={model.positive}", or leave classes out with --classes.'
        )
    if len(set(pairs.values())) < 2:
        raise InputError("The cohort needs samples of at least two of the model's classes.")
    return pairs
