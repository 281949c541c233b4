"""Class labels, from a field of the annotation or from the sample names."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.strings import find_name, normalize_label
from rhsac.data.core.table import RawTable
from rhsac.errors import InputError
from rhsac.formatting import format_names, format_value_counts

#: In place of a field's name: derive the labels or the groups from the sample names.
FROM_NAMES = "names"
MAX_CLASSES = 50
_QUANTITY = r"[<>]?-?\d*[.,]?\d+([eE]-?\d+)? ?(\+|%|y|yrs?|years|mo|months|days)?"


def unify_spelling(values: pd.Series) -> pd.Series:
    """Replace values that differ only in case or spaces with their most frequent spelling."""
    spellings: dict[str, str] = {}
    for spelling, _ in Counter(values.dropna()).most_common():
        spellings.setdefault(normalize_label(spelling), spelling)
    return values.map(lambda value: spellings[normalize_label(value)], na_action="ignore")


def _extract_name_prefixes(names: pd.Index) -> pd.Series:
    """Return the leading letters of each name: N and T for N1 and T1."""
    matches = [re.match(r"[^\W\d_]+", name) for name in names]
    return pd.Series([match and match[0] for match in matches], index=names, name="class")


def find_label_candidates(table: RawTable) -> dict[str, pd.Series]:
    """Return each field that splits the samples into a few classes."""
    samples = table.samples
    fields = {name: samples[name] for name in samples if not has_role(name, ColumnRole.SUBJECT)}
    fields.setdefault(FROM_NAMES, _extract_name_prefixes(samples.index))
    return {
        name: values
        for name, values in zip(fields, map(unify_spelling, fields.values()), strict=True)
        if values.nunique() <= min(MAX_CLASSES, values.count() / 2)
        and (values.value_counts() > 1).sum() > 1
        and not _is_quantity(values)
    }


def describe_fields(table: RawTable) -> str:
    """List a table's fields for a message, with the counts of those that could be a label."""
    candidates = find_label_candidates(table)
    lines = ["Fields that could be a label:" if candidates else "No field has classes."]
    lines += [f"  {name}: {format_value_counts(values)}" for name, values in candidates.items()]
    if other_fields := [name for name in table.samples if name not in candidates]:
        lines.append(f"Other fields: {format_names(other_fields, 40)}.")
    if FROM_NAMES in candidates and FROM_NAMES not in table.samples:
        lines.append(f"({FROM_NAMES!r} stands for the letters that start each sample's name.)")
    if not candidates and not table.values.empty:
        lines += [
            "Give the classes in a sample sheet (--samples); rhsac inspect --sheet writes one."
        ]
    return "\n".join(lines)


def get_field(table: RawTable, name: str) -> pd.Series:
    """Return the annotation field ``name``, in any case or spacing, or raise InputError."""
    if (heading := find_name(name, table.samples.columns)) is None:
        raise InputError(f"{table.name} has no field {name!r}. {describe_fields(table)}")
    return table.samples[heading]


def select_labelled_samples(
    table: RawTable, label: str | None, classes: Sequence[str] = ()
) -> tuple[RawTable, pd.Series]:
    """Return the samples that have a class (one of ``classes``, if given), and their classes."""
    if len(table.values) == 1:
        raise InputError(
            f"{table.name} holds one sample, {table.values.index[0]!r}. If each sample has a file "
            "of its own, put them in a directory and name the directory."
        )
    if label is None:
        raise InputError(f"Name the field of classes with --label. {describe_fields(table)}")
    use_names = label == FROM_NAMES and FROM_NAMES not in table.samples
    field = _extract_name_prefixes(table.samples.index) if use_names else get_field(table, label)
    if field.isna().all():
        raise InputError(f"The field {field.name!r} is empty: give each sample its class.")
    table = table.select_samples(field.notna(), "without a label")
    y = unify_spelling(field).dropna().astype(str)
    if variants := format_names(sorted(set(field.dropna()) - set(y))):
        table = table.add_notes(f"Merged labels that differ only in case or spaces: {variants}.")
    if classes:
        is_selected = y.isin([find_class(name, y) for name in classes])
        table, y = table.select_samples(is_selected, "of other classes"), y[is_selected]
    _check_classes(y)
    return table, y


def find_class(name: str, y: pd.Series) -> str:
    """Return the class of ``y`` that equals ``name`` in any case or spacing."""
    for label in y.unique():
        if normalize_label(label) == normalize_label(str(name)):
            return label
    classes = format_value_counts(y, 20)
    raise InputError(f"{y.name!r} has no class {name!r}. Its classes are {classes}.")


def _is_quantity(y: pd.Series) -> bool:
    """Return whether labels are measurements or times, and not a few classes coded 1, 2, 3."""
    counts = y.value_counts()
    if len(counts) < 4 or counts.index.astype(str).str.fullmatch(_QUANTITY).mean() < 0.8:
        return False
    is_coded = len(counts) <= 20 and set(counts.index) <= set(map(str, range(len(counts) + 1)))
    return 2 * (counts == 1).sum() >= len(counts) or (len(counts) > 10 and not is_coded)


def _check_classes(y: pd.Series) -> None:
    counts = y.value_counts()
    if len(counts) < 2:
        raise InputError(
            f"{y.name!r} has only one class, {format_value_counts(y)}; at least two are needed."
        )
    if _is_quantity(y):
        raise InputError(
            f"{y.name!r} holds numbers, {len(counts)} different ones, not classes. Continuous and "
            "survival outcomes are out of scope for rhsac, which compares classes. Name a field "
            "of classes with --label, or make one with a cut-off that was chosen beforehand."
        )
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"{y.name!r} has {len(counts)} different values, and rhsac accepts at most "
            f"{MAX_CLASSES} classes: {format_value_counts(y, 4)}."
        )
    if singletons := format_names(counts.index[counts == 1]):
        raise InputError(
            f"{y.name!r} has a class of only one sample: {singletons}. Correct the label, or "
            f"choose the classes to keep with --classes: {format_value_counts(y, 20)}."
        )
