"""Sample sheets: reading one, and joining it to a table by name."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.strings import normalize_heading
from rhsac.data.core.table import RawTable, build_annotation
from rhsac.data.metadata import name_matching, tcga
from rhsac.data.metadata.name_matching import RowMatches
from rhsac.data.readers.tabular.rows import read_rows
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

_MAGE_TAB_HEADING = re.compile(r"^(?:Characteristics|Comment) ?\[(.+)\]$")  # as at ArrayExpress


def read_sheet(
    path: Path | pd.DataFrame, worksheet: str | None = None, fields: Collection[str] = ()
) -> pd.DataFrame:
    """Read a sheet as text. Its header is the first row with one of ``fields``, if any has."""
    keys = {normalize_heading(name) for name in fields}

    def is_header(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1 and not keys.isdisjoint(map(normalize_heading, cells))

    with read_rows(path, worksheet, is_header, "--samples-worksheet") as rows:
        body = [cells for _, cells in rows.body]
    columns = [
        (_MAGE_TAB_HEADING.sub(r"\1", heading) or f"column {j + 1}", [cells[j] for cells in body])
        for j, heading in enumerate(rows.header)
        if heading or any(cells[j].strip() for cells in body)
    ]
    return build_annotation(columns, [str(row) for row in range(len(body))])


def join_sheet(table: RawTable, sheet: pd.DataFrame, sheet_name: str) -> RawTable:
    """Add a sheet's fields to a table's samples, replacing any of the same heading."""
    key, matches = _choose_key_column(table, sheet, sheet_name)
    sheet = sheet.reset_index(drop=True)
    if repeated := [sheet.at[rows[0], key] for rows in matches if len(rows) > 1]:
        if not all(map(tcga.is_patient_barcode, repeated)):
            names = format_names(repeated)
            raise InputError(f"{sheet_name} repeats sample names in {key!r}: {names}.")
        # The GDC has a row for each treatment of a patient. Keep the values on which they agree.
        value_counts = sheet.groupby(sheet[key]).transform("nunique").reindex_like(sheet)
        sheet = sheet.mask(value_counts > 1)

    row_indices = [rows[0] if rows else -1 for rows in matches]
    fields = sheet.reindex(row_indices).set_axis(table.samples.index)
    notes = [f"Joined {sheet_name} by the names in its column {key!r}."]
    if unmatched := sheet[key].drop(row_indices, errors="ignore").dropna().tolist():
        count = format_count(len(unmatched), "name")
        notes.append(f"{count} in it matched no sample: {format_names(unmatched)}.")
    if (sample_types := tcga.extract_sample_types(table.samples.index)) is not None:
        normal_keys = fields.loc[sample_types == "normal", key].dropna()
        if normal_count := sum(map(tcga.is_patient_barcode, normal_keys)):
            count = format_count(normal_count, "normal sample")
            notes.append(f"Its rows are patients, so {count} took theirs too.")
    if has_role(key, ColumnRole.NAME):
        fields = fields.drop(columns=key)
    sheet_headings = set(map(normalize_heading, fields))
    replaced = [name for name in table.samples if normalize_heading(name) in sheet_headings]
    samples = pd.concat([table.samples.drop(columns=replaced), fields], axis=1)
    return replace(table, samples=samples).add_notes(*notes)


def _choose_key_column(
    table: RawTable, sheet: pd.DataFrame, sheet_name: str
) -> tuple[str, RowMatches]:
    """Return the sheet's column of sample names, and its rows that match each sample."""
    candidates = _match_columns(table.samples, sheet)
    scores = [_score_key_column(*candidate) for candidate in candidates]
    best_score = max(scores)
    best = [entry for entry, score in zip(candidates, scores, strict=True) if score == best_score]
    key, matches = best[0]
    if not any(matches):
        raise InputError(
            f"No column of {sheet_name} holds the sample names of {table.name}, such as "
            f"{format_names(table.samples.index, 3)}; its columns are {format_names(sheet)}. "
            "Samples are matched by name, never by position: rhsac inspect --sheet writes a sheet "
            "to fill in."
        )
    if conflicts := [heading for heading, rows in best if rows != matches]:
        raise InputError(
            f"The columns {format_names([key, *conflicts])} of {sheet_name} could each hold the "
            "sample names. Call the right one 'sample'."
        )
    return key, matches


def _match_columns(samples: pd.DataFrame, sheet: pd.DataFrame) -> list[tuple[str, RowMatches]]:
    """Match each column of the sheet to the sample names, and to each field of their aliases."""
    names = samples.index.to_series()
    aliases = [samples[name] for name in samples if has_role(name, ColumnRole.SAMPLE_ALIAS)]
    candidates = [
        (heading, name_matching.match_names(identifiers, sheet[heading]))
        for identifiers in [names, *aliases]
        for heading in sheet
    ]
    if any(all(matches) for _, matches in candidates):
        return candidates
    variants = name_matching.list_variants(names.tolist())
    has_barcodes = tcga.extract_patients(samples.index) is not None
    for index, (heading, matches) in enumerate(candidates[: sheet.shape[1]]):
        column = sheet[heading]
        if has_barcodes:
            matches = name_matching.match_barcodes(matches, names, column)
        elif 2 * column.nunique() > column.count():
            allow_numbers = has_role(heading, ColumnRole.SAMPLE_NAME)
            matches = name_matching.match_altered_names(matches, variants, column, allow_numbers)
        candidates[index] = heading, matches
    return candidates


def _score_key_column(heading: str, matches: RowMatches) -> tuple[bool, int, bool]:
    row_count = len({rows[0] for rows in matches if rows})
    is_sample_column = has_role(heading, ColumnRole.SAMPLE_NAME) and 2 * row_count > len(matches)
    return is_sample_column, row_count, has_role(heading, ColumnRole.NAME)
