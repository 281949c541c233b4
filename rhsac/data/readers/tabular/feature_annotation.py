"""Interpretation of feature annotation: which features are controls, and why names repeat."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.strings import normalize_heading
from rhsac.data.core.table import DuplicateRule

type FeatureAnnotation = Mapping[str, Sequence[str]]  # a cell for each feature, by heading

_CONTROL_CLASS = re.compile(
    r"pos|neg|housekeep|hk$|ligation|spike|.*(control|ctrl)|ref|normali[sz]|calibrat|ipc$|ercc"
    r"|blank|background|binding|purification",
    re.I,
)
_FALSE_FLAGS = ("", "0", "false", "no", "n")


def _select_columns(annotation: FeatureAnnotation, role: ColumnRole) -> list[Sequence[str]]:
    return [cells for heading, cells in annotation.items() if has_role(heading, role)]


def find_marked_controls(names: Sequence[str], annotation: FeatureAnnotation) -> tuple[str, ...]:
    """Return the features that a column such as Code Class or ControlType marks as controls."""
    controls = []
    for heading, cells in annotation.items():
        if has_role(heading, ColumnRole.FEATURE_CLASS):
            markers = set(filter(_CONTROL_CLASS.match, set(cells)))
        elif has_role(heading, ColumnRole.CONTROL_FLAG):
            markers = {cell for cell in set(cells) if normalize_heading(cell) not in _FALSE_FLAGS}
        else:
            continue
        if not markers.issuperset(cells):
            controls += [name for name, cell in zip(names, cells, strict=True) if cell in markers]
    return tuple(dict.fromkeys(controls))


def infer_duplicate_rule(names: list[str], annotation: FeatureAnnotation) -> DuplicateRule | None:
    """Return "sum" for isoforms, "max" for one miRNA under several precursors, or else None."""

    def is_split_by(role: ColumnRole) -> bool:
        columns = _select_columns(annotation, role)
        return any(len(set(zip(names, cells, strict=True))) > len(set(names)) for cells in columns)

    if is_split_by(ColumnRole.ISOFORM):
        return "sum"
    return "max" if is_split_by(ColumnRole.PRECURSOR) else None


def flag_repeated_isoforms(names: list[str], annotation: FeatureAnnotation) -> list[bool]:
    """Flag each isoform that an earlier row lists under another precursor."""
    has_precursors = bool(_select_columns(annotation, ColumnRole.PRECURSOR))
    if has_precursors and infer_duplicate_rule(names, annotation) == "sum":
        isoforms = _select_columns(annotation, ColumnRole.ISOFORM)
        return pd.MultiIndex.from_arrays([names, *isoforms]).duplicated().tolist()
    return [False] * len(names)
