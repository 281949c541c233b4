"""Matching of sample names to the cells of one column of a sample sheet."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import pandas as pd

from rhsac.data.core.strings import (
    find_common_prefix,
    list_spellings,
    normalize_label,
    strip_file_path,
)
from rhsac.data.metadata.tcga import split_barcode

#: For each sample, the indices of the sheet's rows that match it.
type RowMatches = list[list[int]]

_ILLUMINA_SUFFIX = re.compile(r"_S\d+(_L00\d)?_R1(_001)?$|_S\d+_L00\d$|_R1(_001)?$")
_MAX_AFFIX_CUTS = 6


class _Variants(NamedTuple):
    original: set[str]  # the name, also without its path and file extension
    altered: set[str]  # as R or a spreadsheet spells those, and without affixes that all share


def _index_cells(column: pd.Series) -> dict[int, str]:
    return {row: cell for row, cell in enumerate(column) if isinstance(cell, str)}


def match_names(names: pd.Series, column: pd.Series) -> RowMatches:
    """Match each name as it is spelt, or else in any case to a cell that no name equals."""
    exact_rows, folded_rows, name_set = defaultdict(list), defaultdict(list), set(names)
    for row, cell in _index_cells(column).items():
        exact_rows[cell].append(row)
        if cell not in name_set:
            folded_rows[normalize_label(cell)].append(row)
    return [exact_rows[name] or folded_rows[normalize_label(str(name))] for name in names]


def match_altered_names(
    matches: RowMatches, variants: list[_Variants], column: pd.Series, allow_numbers: bool
) -> RowMatches:
    """Extend ``matches`` to names that a program altered, where the match is one to one.

    A bare number counts only with ``allow_numbers``, since 1, 2, 3 may just number the rows.
    """
    matched_rows, cells = set().union(*matches), _index_cells(column)
    original_rows, altered_rows = defaultdict(set), defaultdict(set)
    for row, cell_variants in zip(cells, list_variants(list(cells.values())), strict=True):
        if row not in matched_rows and (allow_numbers or not cells[row].isdecimal()):
            for text in cell_variants.original:
                original_rows[text].add(row)
            for text in cell_variants.altered:
                altered_rows[text].add(row)

    def find_rows(name: _Variants) -> list[int]:
        # Only one side may be altered: A+ and A- are both A. to R, and N_1 and T_1 both end in 1.
        rows = [original_rows[text] for text in name.original | name.altered]
        rows += [altered_rows[t] for t in name.original if allow_numbers or not t.isdecimal()]
        return sorted(set().union(*rows))

    candidates = {i: find_rows(variants[i]) for i, rows in enumerate(matches) if not rows}
    name_counts = Counter(row for rows in candidates.values() for row in rows)
    unique = {i: rows for i, rows in candidates.items() if sum(name_counts[r] for r in rows) == 1}
    return [unique.get(i, rows) for i, rows in enumerate(matches)]


def list_variants(names: list[str]) -> list[_Variants]:
    """List the spellings under which each of ``names`` may occur in another file."""
    prefix = find_common_prefix(names)
    suffix = find_common_prefix(name[::-1] for name in names)[::-1]
    prefix_cuts = [separator.end() for separator in re.finditer(r"[\W_]", prefix)]
    suffix_cuts = [len(suffix) - separator.start() for separator in re.finditer(r"[\W_]", suffix)]
    starts = {0, *prefix_cuts[-_MAX_AFFIX_CUTS:]}
    suffix_lengths = [0, *suffix_cuts][:_MAX_AFFIX_CUTS]
    variants = []
    for name in names:
        original = {name}
        if (stem := strip_file_path(name)) != name:
            original |= {stem, _ILLUMINA_SUFFIX.sub("", stem)}
        trimmed = {name[start : len(name) - n] for start in starts for n in suffix_lengths}
        trimmed |= {_ILLUMINA_SUFFIX.sub("", text) for text in trimmed}
        altered = set().union(*map(list_spellings, original | trimmed))
        altered |= {
            normalize_label(re.sub(r"\W", ".", text)) for text in original
        }  # R's, without its X
        variants.append(_Variants(set(map(normalize_label, original)) - {""}, altered - {""}))
    return variants


def match_barcodes(matches: RowMatches, names: pd.Series, column: pd.Series) -> RowMatches:
    """Extend ``matches`` to a row for a TCGA barcode's patient or sample, or its only aliquot."""
    exact_rows, longer_rows = defaultdict(list), defaultdict(list)
    for row, cell in _index_cells(column).items():
        parts = split_barcode(cell)
        exact_rows[parts].append(row)
        for length in range(1, len(parts)):
            longer_rows[parts[:length]].append(row)

    def find_rows(name: str) -> list[int]:
        parts = split_barcode(name)
        prefix_rows = (exact_rows[parts[:length]] for length in range(len(parts), 0, -1))
        aliquot_rows = longer_rows[parts] if len(longer_rows[parts]) == 1 else []
        return next(filter(None, prefix_rows), aliquot_rows)

    return [rows or find_rows(str(name)) for rows, name in zip(matches, names, strict=True)]
