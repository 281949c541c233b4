"""Inference of groups: the samples of one patient, pair or specimen, which are resampled whole."""

import numpy as np
import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.strings import normalize_label
from rhsac.data.core.table import RawTable
from rhsac.data.metadata import tcga
from rhsac.data.metadata.identifiers import is_identifier
from rhsac.data.metadata.labels import FROM_NAMES, get_field, unify_spelling
from rhsac.data.metadata.pairs import infer_patients_from_names
from rhsac.data.metadata.positive import is_control_name
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names


class AmbiguousGroupsError(InputError):
    """The sample names suggest groups. The argument is an example of such names."""

    def __str__(self) -> str:
        return (
            f"The sample names pair up, or mark replicates ({self.args[0]}). If such samples are "
            f"from one patient, use --groups {FROM_NAMES}, or --groups FIELD with a field of "
            "patients. If they are unrelated, use --independent."
        )


def infer_groups(
    table: RawTable, y: pd.Series, groups: str | None, independent: bool
) -> tuple[RawTable, pd.Series | None]:
    """Return the table with a note, and each sample's group (None for independent samples)."""
    if independent:
        if groups is not None:
            raise InputError("--groups and --independent contradict each other; give one.")
        name = find_patient_field(table, y.name)
        has_repeats = name and _has_repeats(table.samples[name])
        caveat = f", though {name!r} has repeats" if has_repeats else ""
        return table.add_notes(f"Samples are resampled one by one, as independent{caveat}."), None
    use_names = groups == FROM_NAMES and FROM_NAMES not in table.samples
    if groups is not None and not use_names:
        return _group_by_fields(table, y, [str(get_field(table, groups).name)])
    tcga_patients = tcga.extract_patients(y.index)
    if tcga_patients is not None and (use_names or _has_repeats(tcga_patients)):
        return assign_groups(table, y, tcga_patients, "the TCGA barcodes")
    if not use_names:
        if names := _find_repeated_id_fields(table, y) or _list_patient_fields(table, y.name)[:1]:
            return _group_by_fields(table, y, names)
        if tcga_patients is not None:
            return table, None
    match infer_patients_from_names(table, y):
        case patients, _ if use_names:
            return assign_groups(table, y, patients, "the sample names")
        case _, example:
            raise AmbiguousGroupsError(example)
    if use_names:
        raise InputError("The sample names do not pair up; give the patients in a field.")
    return table, None


def assign_groups(
    table: RawTable, y: pd.Series, patients: pd.Series, source: str
) -> tuple[RawTable, pd.Series]:
    """Make a group of each patient, and of each sample without one; ``source`` is for the note."""
    is_missing = patients.isna()
    groups = unify_spelling(patients).mask(is_missing, "sample " + y.index.to_series()).astype(str)
    has_one_group = groups.groupby(y).nunique() < 2
    if has_one_group.any():
        label = has_one_group.idxmax()
        raise InputError(
            f"By {source}, the class {label!r} is only one group, {groups[y == label].iloc[0]!r}, "
            "so none can be left out for testing. If that is a placeholder, leave those cells "
            "empty or give each person an id. If the patients are in another field, name it with "
            "--groups."
        )
    note = f"Whole patients are resampled: {groups.nunique()} of them, by {source}."
    if is_missing.any():
        note += f" {format_count(is_missing.sum(), 'sample')} without one count as a patient each."
    return table.add_notes(note), groups


def find_patient_field(table: RawTable, label: object = None) -> str | None:
    """Return the field, other than ``label``, whose heading names patients; prefer repeats."""
    names = _list_patient_fields(table, label)
    return max(names, key=lambda name: _has_repeats(table.samples[name]), default=None)


def _list_patient_fields(table: RawTable, label: object) -> list[str]:
    names = [name for name in table.samples if has_role(name, ColumnRole.SUBJECT)]
    return [name for name in names if name != label and table.samples[name].nunique() > 1]


def _has_repeats(ids: pd.Series) -> bool:
    return _count_repeats(unify_spelling(ids)) > 0


def _count_repeats(ids: pd.Series) -> int:
    return ids.count() - ids.nunique()


def _flag_placeholders(ids: pd.Series, y: pd.Series) -> pd.Series:
    """Flag the samples that share a word such as "control" or "-" in place of an id."""
    class_words = {normalize_label(label) for label in y.unique() if not label.isdecimal()} | {"-"}
    repeated = ids[ids.duplicated()].dropna().unique()
    words = [
        word for word in repeated if normalize_label(word) in class_words or is_control_name(word)
    ]
    # N or C may be a patient beside A and B, so a short word counts only if it fills a class.
    long_words = [word for word in words if len(word) > 2 or word == "-"]
    fills_class = ids.eq("0").groupby(y).all() | ids.isin(words).groupby(y).all()
    return ids.isin(long_words) | y.map(fills_class)


def _find_repeated_id_fields(table: RawTable, y: pd.Series) -> list[str]:
    """List the fields of repeated ids: all by their headings, or else the best by its values."""
    patient_fields = _list_patient_fields(table, y.name)
    if names := [name for name in patient_fields if _has_repeats(table.samples[name])]:
        return names
    ids_by_field = {
        name: values.mask(_flag_placeholders(values, y))
        for name, values in table.samples.items()
        if name != y.name and values.nunique() > 2
    }
    names = [name for name, ids in ids_by_field.items() if is_identifier(ids, y)]
    return sorted(names, key=lambda name: -_count_repeats(ids_by_field[name]))[:1]


def _group_by_fields(
    table: RawTable, y: pd.Series, names: list[str]
) -> tuple[RawTable, pd.Series | None]:
    source = f"the field{'s' * (len(names) > 1)} {format_names(names)}"
    id_fields = []
    for name in names:
        ids = unify_spelling(table.samples[name])
        if (is_placeholder := _flag_placeholders(ids, y)).any():
            placeholders = format_names(ids[is_placeholder].unique())
            table = table.add_notes(f"Took {placeholders} in {name!r} to be no id.")
        id_fields.append(ids.mask(is_placeholder))
    if not any(map(_has_repeats, id_fields)):
        return table.add_notes(f"No patient has two samples in {source}."), None
    return assign_groups(table, y, _merge_id_fields(id_fields), source)


def _merge_id_fields(id_fields: list[pd.Series]) -> pd.Series:
    """Return one id for each connected component of samples that share an id in any field."""
    primary_ids = max(id_fields, key=_count_repeats)
    component, previous = pd.Series(np.arange(len(primary_ids)), primary_ids.index), None
    while not component.equals(previous):
        previous = component
        for ids in id_fields:
            component = component.groupby(ids).transform("min").fillna(component)
    merged_ids = primary_ids.groupby(component).transform("first")
    fallback_ids = "sample " + component.index.to_series().groupby(component).transform("first")
    return merged_ids.mask(merged_ids.isna() & component.duplicated(keep=False), fallback_ids)
