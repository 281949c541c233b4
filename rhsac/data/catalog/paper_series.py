"""The paper's series from GEO: their classes and pairs, from annotation of unknown form."""

from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple

import pandas as pd

from rhsac.data.catalog.recipes import Recipe
from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.feature_names import find_control_features, is_viral_mirna
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.table import RawTable
from rhsac.data.metadata.groups import find_patient_field
from rhsac.data.metadata.labels import get_field
from rhsac.data.metadata.pairs import extract_pair_ids
from rhsac.data.remote.download import find_local_files, get_cache_directory
from rhsac.data.remote.geo import locate_accession
from rhsac.data.sources import drop_empty_samples, read_table
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names, format_value_counts

#: A table, its classes and its groups.
type LabelledTable = tuple[RawTable, pd.Series, pd.Series | None]

#: By how many samples a class that is named in words may differ from the recipe's count.
COUNT_TOLERANCE = 2


class _Evidence(IntEnum):
    """How a field names the classes, from the weakest to the strongest."""

    ONE_CLASS = auto()
    INITIALS = auto()
    WORDS = auto()


class _Labelling(NamedTuple):
    field: str
    y: pd.Series
    evidence: _Evidence


def read_paper_series(recipe: Recipe, sheet: Source | None) -> LabelledTable:
    """Read a series. A ``sheet``, or else one among the data files, overrides the annotation."""
    path = locate_accession(str(recipe.accession))
    if sheet is None:
        sheet = next(iter(find_local_files(f"{recipe.accession}_samples.csv")), None)
    table = read_table(path, ReadOptions(platform=recipe.platform, samples=sheet))
    table = drop_empty_samples(table).add_notes(_describe_probes(table, recipe))
    if table.values.columns.has_duplicates:  # not averaged, since the values stay as deposited
        repeats = table.values.columns.to_series().groupby(level=0).cumcount()
        names = [f"{name} ({n + 1})" if n else name for name, n in repeats.items()]
        table = replace(table, values=table.values.set_axis(names, axis=1))
        table = table.add_notes("Probes that share a name were kept apart, and numbered.")
    table, y = (_label_from_annotation if sheet is None else _label_from_sheet)(table, recipe)
    return _add_pairs(table, y) if recipe.paired else (table, y, None)


def _describe_probes(table: RawTable, recipe: Recipe) -> str:
    names = table.values.columns.tolist()
    control_names = {*table.layout.controls, *find_control_features(names)}
    controls = format_count(sum(name in control_names for name in names), "control probe")
    viral_mirnas = format_count(sum(map(is_viral_mirna, names)), "viral miRNA")
    mismatch = "" if len(names) == recipe.n_features else f", not {recipe.n_features}"
    return (
        f"The file has {format_count(len(names), 'feature')}{mismatch}. By their names, they "
        f"include {controls} and {viral_mirnas}; any with values are kept."
    )


def _label_from_sheet(table: RawTable, recipe: Recipe) -> tuple[RawTable, pd.Series]:
    field = get_field(table, "class")
    table = table.select_samples(field.notna(), "without a class in the sample sheet")
    for _, y, evidence in _find_labellings(field.dropna(), recipe):
        if evidence > _Evidence.ONE_CLASS and y.notna().all():
            return table.add_notes("Took the classes from the sample sheet."), y.astype(str)
    raise InputError(
        f"The sample sheet of {recipe.accession} does not give the classes "
        f"{recipe.format_counts()}. Its column 'class' has "
        f"{format_value_counts(field) or 'no entry'}."
    )


def _label_from_annotation(table: RawTable, recipe: Recipe) -> tuple[RawTable, pd.Series]:
    """Take the classes from the fields with the strongest evidence, if those agree."""
    text = table.samples.fillna("").astype(str)
    is_cell_line = text.apply(
        lambda field: (field != "") & (f"{field.name} " + field).str.contains("(?i)cell line")
    )
    is_cell_line = is_cell_line.loc[:, ~is_cell_line.all()]  # a protocol may mention cell lines
    table = table.select_samples(~is_cell_line.any(axis=1), "from a cell line")
    fields = text.loc[table.samples.index, text.nunique() > 1]
    labellings = [entry for name in fields for entry in _find_labellings(fields[name], recipe)]
    if fields.shape[1] > 1 and all(entry.evidence == _Evidence.ONE_CLASS for entry in labellings):
        all_fields = fields.apply(" ".join, axis=1).rename("all fields together")
        combined = _find_labellings(all_fields, recipe)
        labellings += [entry for entry in combined if entry.evidence == _Evidence.WORDS]
    if not labellings:
        problem = f"No field of {table.name} gives the classes {recipe.format_counts()}"
        raise _build_labelling_error(problem, table, recipe)
    name, y, evidence = max(labellings, key=lambda entry: entry.evidence)
    equally_strong = [entry for entry in labellings if entry.evidence == evidence]
    if conflicts := [entry.field for entry in equally_strong if not entry.y.equals(y)]:
        names = format_names(dict.fromkeys([name, *conflicts]))
        problem = f"The fields {names} of {table.name} give the classes differently"
        raise _build_labelling_error(problem, table, recipe)
    table, y = table.select_samples(y.notna(), "of neither class"), y.dropna().astype(str)
    note = f"Took the classes from the words in {name!r}"
    if name in fields:
        examples = fields[name].groupby(y).first()
        note += ": " + ", and ".join(f"{text!r} is {label}" for label, text in examples.items())
    return table.add_notes(f"{note}."), y


def _find_labellings(field: pd.Series, recipe: Recipe) -> list[_Labelling]:
    """List the ways to read ``field`` that give the expected class sizes."""
    all_words = field.str.lower().str.findall("[a-z]+")
    shared_words = set.intersection(*map(set, all_words)) if len(field) else set()
    varying_words = all_words.map(lambda words: [w for w in words if w not in shared_words])

    def match_words(words: list[str]) -> tuple[str, ...]:
        return tuple(recipe.match_classes(" ".join(words)))

    def match_initials(words: list[str]) -> tuple[str, ...]:
        return tuple(name for name, spec in recipe.classes.items() if {*spec.initials} & {*words})

    def take_first(matches: pd.Series) -> pd.Series:
        return matches.map(lambda names: names[0] if names else None).astype(object)

    def compute_count_error(y: pd.Series) -> int:
        return max(abs((y == name).sum() - n) for name, n in recipe.counts.items())

    word_matches = [all_words.map(match_words), varying_words.map(match_words)]
    candidates = [(matches, _Evidence.WORDS) for matches in word_matches]
    candidates.append((word_matches[1] + varying_words.map(match_initials), _Evidence.INITIALS))
    for matches, evidence in candidates:
        if compute_count_error(y := take_first(matches)) == 0:
            return [_Labelling(str(field.name), y, evidence)]
    for matches in word_matches:
        y = take_first(matches)
        # A sample that matches other patterns than the rest of its class may be misread.
        is_consistent = matches[y.notna()].nunique() == len(recipe.classes)
        if is_consistent and compute_count_error(y) <= COUNT_TOLERANCE:
            return [_Labelling(str(field.name), y, _Evidence.WORDS)]
    partial = take_first(word_matches[1])
    completed = [partial.mask(partial.isna() & (field != ""), name) for name in recipe.classes]
    exact = [y for y in completed if compute_count_error(y) == 0]
    return [_Labelling(str(field.name), y, _Evidence.ONE_CLASS) for y in exact]


def _build_labelling_error(problem: str, table: RawTable, recipe: Recipe) -> InputError:
    fields = "".join(
        f"\n  {name}: {format_value_counts(values, 4)}" for name, values in table.samples.items()
    )
    return InputError(
        f"{problem}. Its {len(table.samples)} samples have:{fields}\n"
        f"To give the classes, run: rhsac inspect {recipe.accession} --sheet "
        f"{recipe.accession}_samples.csv\n"
        f"Fill in the column 'class' with {' or '.join(map(repr, recipe.classes))}, and put the "
        f"file in the directory that RHSAC_DATA names, or in {get_cache_directory()}."
    )


def _add_pairs(table: RawTable, y: pd.Series) -> LabelledTable:
    """Find the patients of a paired series: in a field of their own, or in ids or titles."""
    samples, candidates = table.samples, []
    patient_field = find_patient_field(table)
    if patient_field and (ids := samples[patient_field]).notna().all() and not ids.is_unique:
        candidates.append((patient_field, ids))
    for name in sorted(samples, key=lambda name: not has_role(name, ColumnRole.SAMPLE_NAME)):
        if has_role(name, ColumnRole.IDENTIFIER | ColumnRole.DESCRIPTION):
            pair_ids = extract_pair_ids(samples[name], y)
            if pair_ids is not None and pair_ids.value_counts().max() == 2:
                candidates.append((name, pair_ids))
    if not candidates:
        note = "The annotation does not say which samples are pairs: no grouped error."
        return table.add_notes(note), y, None
    name, patients = candidates[0]
    note = f"Samples pair up by {name!r}, but are resampled singly, as in the paper."
    return table.add_notes(note), y, patients.astype(str).rename("patient")
