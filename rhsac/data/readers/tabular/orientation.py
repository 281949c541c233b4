"""Inference of the column that names a table's rows, and of whether those rows are samples."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.feature_names import has_mirna_majority, is_feature_name
from rhsac.data.core.options import ReadOptions
from rhsac.data.readers.tabular.cells import is_missing_value
from rhsac.data.readers.tabular.grid import Grid
from rhsac.errors import InputError
from rhsac.formatting import format_names

_SAMPLE_NAME = re.compile(r"(GSM|SRR|ERR|TCGA[-.])\w|sample[-_. ]?\d", re.I)
_NUMBERED_FEATURE = re.compile(r"(g|gene|feature|probe|assay|marker)[-_. ]?\d+", re.I)
_MAX_SAMPLE_COUNT = 2000  # an axis longer than this, and ten times the other, holds features


def has_row_numbers(grid: Grid) -> bool:
    """Return whether the first column holds consecutive numbers."""
    numbers = grid.values[:, 0]
    return np.array_equal(numbers, numbers[0] + np.arange(len(numbers)))


def find_name_column(grid: Grid, options: ReadOptions) -> int | None:
    """Return the index of the column that names the rows: by its heading, or else by its text."""
    header, row_count = grid.header, len(grid.values)
    text_counts = Counter(j for (_, j), text in grid.texts.items() if not is_missing_value(text))
    text_columns = sorted(j for j, count in text_counts.items() if 2 * count > row_count)
    text_columns = [j for j in text_columns if not options.has_field(header[j])]
    # Mature miRNA names take precedence over probe numbers and precursor names.
    mirna_columns = [j for j in text_columns if has_mirna_majority(grid.get_column(j))]
    if mirna_columns and not has_mirna_majority(header):
        return min(mirna_columns, key=lambda j: has_role(header[j], ColumnRole.PRECURSOR))
    for role in (ColumnRole.SAMPLE_NAME, ColumnRole.NAME):
        for j in grid.verbatim_columns:
            if has_role(header[j], role) and not options.has_field(header[j]):
                return j

    def is_unique(column: int) -> bool:
        return len(set(grid.get_column(column))) == row_count

    unique_column = next(filter(is_unique, text_columns), None)
    if options.has_field(header[0]):
        return unique_column
    is_numbered = has_row_numbers(grid)
    is_annotation = has_role(header[0], ColumnRole.SAMPLE_ANNOTATION)
    if not (is_numbered or is_annotation) and (0 in text_columns or not header[0]):
        return 0
    if unique_column is not None:
        return unique_column
    return 0 if is_numbered or (is_unique(0) and has_role(header[0], ColumnRole.SUBJECT)) else None


def has_samples_in_rows(
    grid: Grid, name_index: int | None, row_names: list[str], options: ReadOptions
) -> bool:
    """Infer the orientation from the first test that distinguishes the two axes."""
    headings = [heading for j, heading in enumerate(grid.header) if j != name_index]
    majority = min(len(row_names), len(headings)) // 2 + 1
    # A test of a name, whether a match indicates the sample axis, and the minimum number of matches
    tests: list[tuple[Callable[[str], bool], bool, int]] = [
        (set(options.features).__contains__, False, 1),
        (is_feature_name, False, majority),
        (options.has_sheet_cell, True, 2),
        (options.has_field, False, 1),
        (is_feature_name, False, 1),
        (lambda name: bool(_SAMPLE_NAME.match(name)), True, 1),
        (lambda name: bool(_NUMBERED_FEATURE.fullmatch(name)), False, 2),
    ]
    for test, indicates_samples, min_count in tests:
        row_matches, column_matches = sum(map(test, row_names)), sum(map(test, headings))
        fewer, more = sorted((row_matches, column_matches))
        if more >= min_count and more > 4 * fewer:
            return (row_matches > column_matches) == indicates_samples
    if name_index is None:
        return True
    if not headings or has_role(grid.header[name_index], ColumnRole.FEATURE_NAME):
        return False
    has_field_row = any(has_role(name, ColumnRole.COMMON_FIELD) for name in row_names)
    has_field_column = any(has_role(name, ColumnRole.COMMON_FIELD) for name in headings)
    if has_field_row != has_field_column:
        return has_field_column
    shorter, longer = sorted((row_names, headings), key=len)
    is_much_longer = len(longer) > max(_MAX_SAMPLE_COUNT, 10 * len(shorter))
    is_only_series = _is_numbered_series(shorter) and not _is_numbered_series(longer)
    if is_much_longer or (len(longer) > len(shorter) and is_only_series):
        return shorter is row_names
    raise InputError(
        f"In {grid.path.name} the samples could be the rows ({format_names(row_names, 3)}) or the "
        f"columns ({format_names(headings, 3)}). Pass --orientation rows or --orientation columns."
    )


def _is_numbered_series(names: Sequence[str]) -> bool:
    """Return whether ``names`` are a few stems with numbers, as N1, N2, T1 and T2 are."""
    return 2 * len({re.sub(r"\d", "", name) for name in names}) <= len(names)
