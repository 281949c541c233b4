"""Conversion between cells of text and numbers."""

import re
from functools import lru_cache
from itertools import zip_longest

import numpy as np
import pandas as pd

from rhsac.arrays import FloatArray
from rhsac.data.core.strings import MISSING_MARKERS, is_placeholder, normalize_heading
from rhsac.data.readers.tabular.header import Rows
from rhsac.errors import InputError

#: Normalised words for a well without signal that only qPCR software writes.
QPCR_NON_DETECTS = frozenset({"undetermined", "noct", "nocq"})
_NON_DETECTS = QPCR_NON_DETECTS | {"undet", "undetected", "notdetected", "nd"}
_MISSING_TO_NAN = {text: "nan" for marker in MISSING_MARKERS for text in (marker, marker.upper())}
_SWAP_MARKS = str.maketrans({",": ".", ".": ","})
_NUMBER_WITH_MARK = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?", re.I)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def detect_decimal_mark(rows: Rows) -> str:
    """Return the mark that most numbers use. Raise InputError if it may separate thousands."""
    matches, integers = [], []
    for column in list(zip_longest(*rows.preview, fillvalue=""))[:2000]:
        cells = list(map(str.strip, column))
        if column_matches := list(filter(None, map(_NUMBER_WITH_MARK.fullmatch, cells))):
            matches += column_matches
            integers += [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    mark = "," if 2 * sum(match[1] == "," for match in matches) > len(matches) else "."
    # Counts with separators look like 12, 340, 1.250. One integer floor or ceiling does not.
    has_small_counts = len(set(integers)) > 2 and max(integers) < 1000
    resembles_counts = has_small_counts and 20 * len(integers) > len(matches)
    if resembles_counts and all(_THOUSANDS.fullmatch(match[0]) for match in matches):
        raise InputError(
            f"{rows.path.name}: in {matches[0][0]!r}, {mark!r} may mark decimals or thousands. "
            f"If decimals, pass --decimal {mark} and if thousands, save the file without "
            "thousands separators."
        )
    return mark


def parse_number(cell: str, decimal: str = ".") -> float | None:
    """Return a cell's number, NaN if it is missing, or None if it is other text."""
    text = cell.strip().replace("\u2212", "-")
    if text.casefold() in MISSING_MARKERS:
        return np.nan
    if "_" in text:  # float() would read the name 1_2 as twelve
        return None
    try:
        return float(text.translate(_SWAP_MARKS) if decimal == "," else text)
    except ValueError:
        return None


def parse_row(cells: list[str], skipped_columns: list[int], decimal: str) -> FloatArray | None:
    """Convert a whole row at once, or return None if a cell needs :func:`parse_number`."""
    cells = cells.copy()
    for column in skipped_columns:
        cells[column] = "nan"
    joined = "\n".join(cells)
    if "_" in joined or joined.count("\n") >= len(cells):
        return None
    if decimal == ",":
        cells = joined.translate(_SWAP_MARKS).split("\n")
    for texts in (cells, map(_MISSING_TO_NAN.get, cells, cells, strict=True)):
        try:
            return np.fromiter(map(float, texts), float, len(cells))
        except ValueError:
            continue
    return None


def format_cell(cell: object) -> str:
    """Return a cell as text: empty if it is missing, and a float in its shortest exact form."""
    if isinstance(cell, str):
        return cell
    if pd.isna(cell) is True:  # a list gives an array
        return ""
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


@lru_cache(maxsize=2**16)
def is_missing_value(text: str) -> bool:
    """Return whether ``text`` marks a missing value when it occurs among numbers."""
    return text in ("-", ".") or normalize_heading(text) in _NON_DETECTS or is_placeholder(text)
