"""Detection of patient ids by their values, under a heading that does not name patients."""

import re

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role

_CODE = re.compile(r"(?=.*\d)([^\W\d_][\w#.-]*( #?\d+)?|\d+[-_/][\w-]+|\d+[A-Z]\w*|0\d+|\d{5,})")
_DATE_OR_STAGE = re.compile(
    r"\d{1,4}[-/.](\d\d?|[a-z]{3})[-/.]\d{1,4}.*|\d\d-\d\d|(199|20[0-3])\d[-_/]?(0\d|1[012])(\d\d)?"
    r"|[ycp]*T\w\w?N\w+|(batch|plate|run|lane|chip|pool|stage|grade|day|week)[-_ ]?\d+",
    re.I,
)
_MIN_ID_COUNT, _MAX_MEDIAN_GROUP_SIZE = 6, 10


def is_identifier(values: pd.Series, y: pd.Series) -> bool:
    """Return whether a field has many values, each on a few samples, that behave like ids.

    They are written like codes, are equally frequent, count from 1, or are nested in the classes.
    """
    if has_role(values.name, ColumnRole.SUBJECT | ColumnRole.SHARED_VALUE):
        return False
    has_id_heading, values = has_role(values.name, ColumnRole.IDENTIFIER), values.dropna()
    sizes = values.value_counts()
    ids, median_size = sizes.index.to_series(), sizes.median()
    min_id_count = 3 if has_id_heading else _MIN_ID_COUNT
    if len(ids) < min_id_count or sizes.max() < 2 or median_size > _MAX_MEDIAN_GROUP_SIZE:
        return False
    if has_id_heading:
        return bool(median_size <= max(4, len(ids)))
    if 4 * sizes.max() > len(values) or _is_mostly_true(ids.str.fullmatch(_DATE_OR_STAGE)):
        return False
    if _is_mostly_true(ids.str.fullmatch(_CODE)):
        # Plates A to H hold a dozen samples each too, but patients are never so few and so large.
        return median_size <= max(4, len(ids) / 2) or _is_nested_in_classes(values, y)
    if not _is_mostly_true(ids.str.fullmatch(r"\d+|[^\W\d_]+")):
        return False
    modal_size = sizes.mode().max()
    is_balanced = 1 < modal_size <= max(3, len(ids) / 3) and _is_mostly_true(sizes == modal_size)
    is_sequence = len(ids) >= 20 and set(ids) == {str(i + 1) for i in range(len(ids))}
    is_nested = ids.str.isdecimal().all() and _is_nested_in_classes(values, y)
    return is_balanced or (is_sequence and median_size <= 4) or is_nested


def _is_mostly_true(flags: pd.Series) -> bool:
    return bool(flags.mean() >= 0.8)


def _is_nested_in_classes(values: pd.Series, y: pd.Series) -> bool:
    """Return whether no value spans two classes, though by chance one almost surely would."""
    same_class_probability = (y.value_counts(normalize=True) ** 2).sum()
    p_value = same_class_probability ** (len(values) - values.nunique())
    return bool(y.groupby(values).nunique().max() == 1 and p_value < 1e-3)
