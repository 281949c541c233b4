"""Construction of a named study from its recipe."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhsac.data.assembly import assemble_study
from rhsac.data.catalog.paper_series import LabelledTable, read_paper_series
from rhsac.data.catalog.raw_series import Normalisation, normalise_signals, select_detected
from rhsac.data.catalog.recipes import ALL_RECIPES, FieldSpec, Recipe, Steps
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.table import RawTable
from rhsac.data.metadata.groups import assign_groups
from rhsac.data.metadata.labels import FROM_NAMES, get_field
from rhsac.data.metadata.sheet import join_sheet, read_sheet
from rhsac.data.readers.agilent import Array, read_array
from rhsac.data.remote.download import locate_file
from rhsac.data.simulation import simulate
from rhsac.data.sources import read_source
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names, format_value_counts


def load_recipe(name: str, samples: Source | None = None) -> Study:
    """Build a named study. For a paper's series, the sheet ``samples`` overrides the classes."""
    recipe = ALL_RECIPES[name]
    if recipe.kind == "simulated":
        return simulate()
    if recipe.arrays:
        return load_raw_series(name)
    if not (recipe.steps and recipe.values):
        return _build_study(name, *read_paper_series(recipe, samples))
    options = ReadOptions(fields=recipe.steps.required_fields, worksheet=recipe.steps.worksheet)
    table = read_source(locate_file(recipe.values), options)
    return _build_study(name, *_apply_steps(table, recipe))


def load_raw_series(
    name: str, normalisation: Normalisation = "quantile", arrays: Mapping[str, Array] | None = None
) -> Study:
    """Build a named study from raw arrays: the recipe's files, or ``arrays`` by sample name."""
    recipe = ALL_RECIPES[name]
    if arrays is None:
        arrays = {Path(file.name).stem: read_array(locate_file(file)) for file in recipe.arrays}
    table, y, groups = _apply_steps(select_detected(str(recipe.accession), arrays), recipe)
    return _build_study(name, normalise_signals(table, normalisation), y, groups)


def _build_study(name: str, table: RawTable, y: pd.Series, groups: pd.Series | None) -> Study:
    recipe = ALL_RECIPES[name]
    if y.value_counts().to_dict() != recipe.counts:
        actual, expected = format_value_counts(y), recipe.format_counts()
        if not recipe.is_deposited:
            raise InputError(f"{table.name} has {actual}, but {name} needs {expected}.")
        table = table.add_notes(f"The series has {actual}; the recipe expects {expected}.")
    study = assemble_study(
        table,
        y.rename("class"),
        scale=recipe.scale,
        as_deposited=recipe.is_deposited,
        species="Homo sapiens",
        name=name,
        title=recipe.title,
        kind=recipe.kind,
        positive=recipe.positive,
        groups=groups,
        batch=list(recipe.batch),
    )
    if recipe.specimen not in ("serum", "plasma"):  # elsewhere, miR-451 is no sign of haemolysis
        study.quality = study.quality.filter(regex="^(?!haemolysis)")
    return study


def _apply_steps(table: RawTable, recipe: Recipe) -> LabelledTable:
    steps = recipe.steps
    assert steps is not None
    if recipe.origin:
        table = replace(table, notes=()).add_notes(recipe.origin, *table.notes)
    if recipe.sheet:
        table = _join_recipe_sheet(table, locate_file(recipe.sheet), steps)
    table = _select_features(_select_samples(table, steps), steps)
    y = _extract_field(table, steps.label).map(
        lambda text: next(iter(recipe.match_classes(text)), None), na_action="ignore"
    )
    table, y = table.select_samples(y.notna(), "of no class, or of another"), y.dropna().astype(str)
    groups = None
    if spec := steps.groups:
        source = "the sample names" if spec.field == FROM_NAMES else f"the field {spec.field!r}"
        patients = _extract_field(table, spec).rename("patient")
        table, groups = assign_groups(table, y, patients, source)
    if steps.fields or recipe.sheet:
        fields = {name: _extract_field(table, spec) for name, spec in steps.fields.items()}
        table = replace(table, samples=pd.DataFrame(fields, index=y.index, dtype=object))
    return table, y, groups


def _extract_field(table: RawTable, spec: FieldSpec) -> pd.Series:
    use_names = spec.field == FROM_NAMES
    values = table.samples.index.to_series() if use_names else get_field(table, spec.field)
    if spec.pattern:
        values = values.str.extract(spec.pattern, expand=False)
    return values.fillna(spec.default) if spec.default else values


def _join_recipe_sheet(table: RawTable, path: Path, steps: Steps) -> RawTable:
    sheet = read_sheet(path)
    sheet = sheet[[steps.join, *(name for name in steps.required_fields if name in sheet)]]
    keys = _extract_field(table, FieldSpec(FROM_NAMES, steps.join_pattern))
    key_frame = pd.DataFrame(index=keys.unique())  # several samples may share a row of the sheet
    joined = join_sheet(replace(table, values=key_frame, samples=key_frame), sheet, path.name)
    sheet_fields = joined.samples.loc[keys].set_axis(keys.index)
    return replace(table, samples=table.samples.join(sheet_fields), notes=joined.notes)


def _select_samples(table: RawTable, steps: Steps) -> RawTable:
    for name, value in steps.filters.items():
        is_match = get_field(table, name) == value
        table = table.select_samples(is_match, f"whose {name} is not {value!r}")
    if (field := steps.name_field) is None:
        return table
    table = table.select_samples(~table.samples[field].duplicated(), f"with a repeated {field}")
    names = table.samples[field].tolist()
    values, samples = table.values.set_axis(names), table.samples.set_axis(names)
    return replace(table, values=values, samples=samples)


def _select_features(table: RawTable, steps: Steps) -> RawTable:
    values = table.values
    if excluded := [name for name in values if not re.search(steps.feature_pattern, name)]:
        values, count = values.drop(columns=excluded), format_count(len(excluded), "other feature")
        table = table.add_notes(f"Left out {count}: {format_names(excluded, 4)}.")
    for pattern, replacement in steps.rename:
        values = values.set_axis([re.sub(pattern, replacement, name) for name in values], axis=1)
    if steps.keep_largest:
        values = values.T.groupby(level=0, sort=False).max().T
        note = "Of features that share a name, each sample's largest value was kept."
        table = table.add_notes(note)
    return replace(table, values=values)
