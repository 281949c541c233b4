"""The body of a wide table as a matrix of numbers, with its text cells stored separately."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rhsac.arrays import FloatArray
from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.feature_names import is_feature_name
from rhsac.data.core.options import ReadOptions
from rhsac.data.core.strings import clean_text
from rhsac.data.readers.tabular.cells import format_cell, parse_number, parse_row
from rhsac.data.readers.tabular.header import Rows
from rhsac.errors import InputError

MAX_TEXT_CELLS = 5_000_000

type TextCells = dict[tuple[int, int], str]  # by row and column


@dataclass(frozen=True)
class Grid:
    """The cells below a header. ``values`` is NaN where a cell is missing or is in ``texts``."""

    path: Path
    header: list[str]
    line_numbers: list[int]
    values: FloatArray
    texts: TextCells
    verbatim_columns: dict[int, list[str]]  # also kept as text, so that 007 stays 007
    decimal: str
    # Memory order affects the last bits of sums, so a file's values are always made row-major.
    allows_view: bool = False

    def get_cell(self, row: int, column: int) -> str:
        """Return any cell as text."""
        if column in self.verbatim_columns:
            return self.verbatim_columns[column][row]
        return self.texts.get((row, column)) or format_cell(self.values[row, column])

    def get_column(self, column: int) -> list[str]:
        """Return a column as text."""
        return [self.get_cell(row, column) for row in range(len(self.values))]

    def format_location(self, row: int, column: int) -> str:
        """Return the file, line and column of a cell, for a message."""
        heading = repr(self.header[column]) if self.header[column] else column + 1
        return f"{self.path.name}, line {self.line_numbers[row]}, column {heading}"


def find_verbatim_columns(header: Sequence[str], options: ReadOptions) -> list[int]:
    """Return the first column, and those of names, subjects and requested fields."""
    roles = ColumnRole.NAME | ColumnRole.SUBJECT
    return [
        j
        for j, name in enumerate(header)
        if j == 0
        or options.has_field(name)
        or (not is_feature_name(name) and has_role(name, roles))
    ]


def check_text_count(path: Path, texts: TextCells, line_number: int) -> None:
    """Raise InputError if ``texts``, read up to ``line_number``, exceeds MAX_TEXT_CELLS."""
    if len(texts) > MAX_TEXT_CELLS:
        raise InputError(
            f"{path.name} has more than {MAX_TEXT_CELLS:,} cells that are not numbers, the most "
            f"that rhsac accepts, such as {next(reversed(texts.values()))!r} on line {line_number}."
        )


def parse_grid(rows: Rows, decimal: str, verbatim_indices: Sequence[int]) -> Grid:
    """Convert the rows one at a time, so that a large table is never held as text."""
    verbatim_columns: dict[int, list[str]] = {j: [] for j in verbatim_indices}
    texts: TextCells = {}
    line_numbers, buffer = [], bytearray()
    text_columns: list[int] = []  # of the previous row, which predicts the next
    for row, (line_number, cells) in enumerate(rows.body):
        for column, column_cells in verbatim_columns.items():
            column_cells.append(clean_text(cells[column]))
        numbers = parse_row(cells, text_columns, decimal)
        unparsed_columns = range(len(cells)) if numbers is None else text_columns
        if numbers is None:
            numbers = np.empty(len(cells))
        text_columns = []
        for column in unparsed_columns:
            number = parse_number(cells[column], decimal)
            numbers[column] = np.nan if number is None else number
            if number is None:
                texts[row, column] = clean_text(cells[column])
                text_columns.append(column)
        check_text_count(rows.path, texts, line_number)
        line_numbers.append(line_number)
        buffer += numbers.tobytes()
    values = np.frombuffer(buffer).reshape(len(line_numbers), len(rows.header))
    return Grid(rows.path, rows.header, line_numbers, values, texts, verbatim_columns, decimal)
