"""From a recipe's name, an accession, a path or a DataFrame to a Study."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.data.assembly import assemble_study
from rhsac.data.catalog.builder import load_recipe
from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.data.core.dataframes import convert_polars
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.strings import find_name
from rhsac.data.core.table import RawTable
from rhsac.data.metadata import labels, leaks
from rhsac.data.metadata.groups import infer_groups
from rhsac.data.preprocessing.preprocessor import Preprocessor
from rhsac.data.remote.geo import ACCESSION_PATTERN
from rhsac.data.serialization import is_saved_study, read_study_fields
from rhsac.data.sources import drop_empty_samples, read_table
from rhsac.data.study import Study
from rhsac.errors import InputError

type Names = str | Sequence[str] | None


def load(
    source: Source,
    *,
    label: str | None = None,
    samples: Source | None = None,
    groups: str | None = None,
    independent: bool = False,
    classes: Names = None,
    positive: str | None = None,
    scale: str | None = None,
    reference: Names = None,
    ignore: Names = None,
    fields: Names = None,
    species: str | None = None,
    platform: str | None = None,
    worksheet: str | None = None,
    samples_worksheet: str | None = None,
    orientation: str | None = None,
    decimal: str | None = None,
    measure: str | None = None,
    preparation: Mapping[str, Any] | None = None,
) -> Study:
    """Load one of the book's studies, a GEO accession, or a file of your own.

    Messages spell each option as the command line does: ``--label`` is ``label=`` here.

    Parameters
    ----------
    source : str, path or DataFrame
        A recipe's name such as ``"breast_er"``, a directory written by :meth:`Study.save` (neither
        takes options), an accession (GSE or GDS), or a file: a text table, a workbook, a series
        matrix or a SOFT file. A pandas or polars DataFrame is read by the rules of a text table.
    label : str
        The field that holds the classes; ``"names"`` takes the letters that start each name.
    samples : str, path or DataFrame, optional
        A sample sheet, or a GEO accession or file, whose annotation is joined by sample name.
    groups : str, optional
        The field of patients, who are resampled whole; ``"names"`` pairs N1 with T1, and
        A_rep1 with A_rep2. By default, a field whose heading or values show it to hold ids.
    independent : bool
        Resample samples one by one, whatever their names or fields suggest.
    classes : list of str, optional
        Keep only these classes.
    positive : str, optional
        The class in which clusters are shown to be higher.
    scale : {"counts", "intensity", "log", "log2", "ct", "delta-ct"}, optional
        What the values are. By default it is told from the values, or asked for.
    reference : list of str, optional
        The assays that Ct values are set against. By default, each sample's most abundant.
    ignore : list of str, optional
        Features or samples to leave out. A column of numbers stays as annotation.
    fields : list of str, optional
        Columns to keep as annotation, never as features, if the table has them.
    species : str, optional
        Such as ``"Homo sapiens"``, for miRNA names that lack their prefix.
    platform : str, optional
        Which of a series' platforms to read.
    worksheet, samples_worksheet : str, optional
        Which worksheet holds the values, and which the sample sheet.
    orientation : {"rows", "columns"}, optional
        Where the samples are.
    decimal : {".", ","}, optional
        The decimal mark, for a file in which it is ambiguous.
    measure : str, optional
        Which to read of several measures of each sample, such as ``"UMIs"``. By default the rawest.
    preparation : dict, optional
        A model's ``preparation``, when loading a cohort to validate it in. Its scale and reference
        assays apply where the values leave those open.

    Returns
    -------
    Study
        Its ``notes`` say what was dropped, merged or transformed.

    Raises
    ------
    InputError
        If the data cannot be used as they are, or a choice is needed.
    Unavailable
        If a file is not on this computer and cannot be downloaded.
    """
    set_options = [name for name, value in locals().items() if _is_set(value)]
    source = convert_polars(source)
    if is_prepared_study(source):
        return _load_prepared_study(source, samples, set_options)
    _check_source(source)
    expected = Preprocessor.from_dict(preparation or {})
    options = ReadOptions(
        samples=samples,
        samples_worksheet=samples_worksheet,
        platform=platform,
        worksheet=worksheet,
        orientation=orientation,
        decimal=decimal,
        measure=measure,
        fields=[name for names in (label, groups, ignore, fields) for name in _list_names(names)],
        features=_list_names(reference) or expected.named_reference,
    )
    table = drop_empty_samples(_drop_ignored(read_table(source, options), _list_names(ignore)))
    table, y = labels.select_labelled_samples(table, label, _list_names(classes))
    table, patients = infer_groups(table, y, groups, independent)
    table = leaks.check_duplicate_samples(leaks.drop_label_columns(table, y), y)
    if preparation:
        scale, reference = expected.suggest_options(table, scale, _list_names(reference))
    file_name = "Study" if isinstance(source, pd.DataFrame) else Path(source).name
    stem = re.sub(r"(\.[a-z]{3,4})?(\.gz)?$", "", file_name, flags=re.I)
    return assemble_study(
        table,
        y,
        scale=scale,
        reference=_list_names(reference),
        species=species,
        groups=patients,
        name=re.sub(r"[^A-Za-z0-9_-]+", "_", stem).strip("_") or "study",
        title=table.layout.title or file_name,
        positive=None if positive is None else labels.find_class(positive, y),
    )


def _list_names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names or ()]


def _is_set(option: object) -> bool:
    return hasattr(option, "shape") or bool(option)


def is_prepared_study(source: object) -> bool:
    """Return whether ``source`` names a recipe or a saved study, and not raw data."""
    if not isinstance(source, str | os.PathLike) or ACCESSION_PATTERN.fullmatch(str(source)):
        return False
    return source in ALL_RECIPES or is_saved_study(Path(source).expanduser())


def _load_prepared_study(source: Any, samples: Source | None, set_options: list[str]) -> Study:
    recipe = ALL_RECIPES.get(source)
    allowed = {"source", "fields", "preparation"}
    if recipe and recipe.is_deposited:
        allowed.add("samples")
    if rejected := [name for name in set_options if name not in allowed]:
        option = "--" + rejected[0].replace("_", "-")
        raise InputError(f"{source} names a finished study, which takes no {option}.")
    if recipe:
        return load_recipe(source, samples)
    return Study(**read_study_fields(Path(source).expanduser()))


def _check_source(source: object) -> None:
    if isinstance(source, pd.DataFrame):
        return
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"load takes a path, a name, or a pandas or polars DataFrame, not a "
            f"{type(source).__name__}. For an array of log values, use rhsac.Study(X, y)."
        )
    path = Path(source).expanduser()
    if not (path.exists() or path.suffix or ACCESSION_PATTERN.fullmatch(str(source))):
        raise InputError(
            f"{str(source)!r} is not a file, an accession such as GSE19783, or one of the "
            f"studies: {', '.join(ALL_RECIPES)}."
        )


def _drop_ignored(table: RawTable, names: list[str]) -> RawTable:
    """Drop the named features and samples. A named column of a table was read as annotation."""
    for name in names:
        if feature := find_name(name, table.values.columns):
            table = replace(table, values=table.values.drop(columns=feature))
            table = table.add_notes(f"Left out the feature {feature!r}, as asked.")
        elif sample := find_name(name, table.values.index):
            table = table.select_samples(table.values.index.to_series() != sample, "as asked")
        elif not find_name(name, [*table.samples.columns, *table.layout.ignored_names]):
            raise InputError(f"{table.name} has no feature or sample {name!r} to ignore.")
    return table
