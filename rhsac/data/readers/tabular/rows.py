"""Text tables, workbooks and DataFrames as a header and an iterator over rows of text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low

import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.files import MAX_LINE_BYTES, check_cell_count, check_text_size, open_input
from rhsac.data.core.strings import find_name
from rhsac.data.readers.tabular.cells import format_cell
from rhsac.data.readers.tabular.header import HeaderTest, Row, Rows, split_header
from rhsac.errors import InputError
from rhsac.formatting import format_names

MAX_WORKBOOK_BYTES = 50_000_000  # a workbook cannot be streamed
DATAFRAME_PATH = Path("the DataFrame")  # stands for the file in messages
_XLS_SIGNATURE = b"\xd0\xcf"


@contextmanager
def read_rows(
    source: Path | pd.DataFrame, worksheet: str | None, is_header: HeaderTest, option: str
) -> Iterator[Rows]:
    """Open a table and find its header. ``option`` is the name of ``worksheet`` in messages."""
    if isinstance(source, pd.DataFrame):
        yield split_header(DATAFRAME_PATH, iter_frame_rows(*split_frame(source)), is_header)
    elif re.search(r"\.xls[xm]?(\.gz)?$", source.name, re.I):
        yield split_header(source, _iter_worksheet_rows(source, worksheet, option), is_header)
    elif worksheet is not None:
        raise InputError(f"{option} was given, but {source.name} is not an Excel workbook.")
    else:
        with open_input(source) as file:
            first_lines = file.read(MAX_LINE_BYTES // 4) + file.readline(MAX_LINE_BYTES)
            separator = _detect_separator(first_lines)
            check_text_size(source, separator)
            file.seek(0)
            yield split_header(source, split_lines(file, separator), is_header)


def split_lines(lines: Iterable[str], separator: str, line_offset: int = 0) -> Iterator[Row]:
    """Split lines into cells, and number them from ``line_offset + 1``."""
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((line_offset + reader.line_num, cells) for cells in reader)


def _detect_separator(text: str) -> str:
    lines = [line for line in text.split("\n", 400)[:400] if line.strip()]
    lines = lines[len(lines) // 2 :]  # below any title rows
    widths = {
        separator: median_low([len(cells) for _, cells in split_lines(lines, separator)] or [1])
        for separator in "\t;, "
        if separator in "".join(lines[:20])
    }
    # Decimal commas can split a row as finely as its real separator does, so commas rank lower.
    for separator, width in widths.items():
        if width > 1 and (separator == " " or 2 * width >= widths.get(",", 0)):
            return separator
    return ","


def _iter_worksheet_rows(path: Path, worksheet: str | None, option: str) -> Iterator[Row]:
    with open_input(path, "rb") as file:
        content = file.read(MAX_WORKBOOK_BYTES + 1)
    if len(content) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"{path.name} is over {MAX_WORKBOOK_BYTES // 10**6} MB, the most that rhsac accepts "
            "for a workbook. Save the table as CSV."
        )
    # The workbook libraries warn about styles, and xlrd prints to its log file.
    engine_options = {"logfile": io.StringIO()} if content.startswith(_XLS_SIGNATURE) else None
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            pd.ExcelFile(io.BytesIO(content), engine_kwargs=engine_options) as workbook,
        ):
            previews = pd.read_excel(workbook, sheet_name=None, header=None, nrows=200)
            names = [name for name, preview in previews.items() if preview.size]
            if not names:
                return
            default_name = names[0] if len(names) == 1 else None
            name = find_name(worksheet, names) if worksheet else default_name
            if name is not None:
                frame = pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False)
    except Exception as error:  # each library has its own exceptions for a corrupt file
        raise InputError(f"{path.name} cannot be read as an Excel workbook: {error}") from None
    if name is None:
        raise InputError(
            f"{path.name} has the worksheets {format_names(names, 30)}. Choose one with {option}."
        )
    check_cell_count(path, frame.size)
    for line_number, cells in enumerate(frame.to_numpy().tolist(), 1):
        yield line_number, list(map(str, cells))


def split_frame(frame: pd.DataFrame) -> tuple[list[list[str]], pd.DataFrame]:
    """Return the header rows and the body that a file of ``frame`` would have, without a copy.

    The body's index holds line numbers, and its columns are numbered from 0.
    """
    check_cell_count(DATAFRAME_PATH, frame.size)
    index, level_count = frame.index, frame.columns.nlevels
    parts, index_headings = [frame.reset_index(drop=True)], []
    is_row_number = index.names == [None] and pd.api.types.is_integer_dtype(index)
    if not (is_row_number and _has_name_column(frame)):
        parts.insert(0, index.set_names(range(index.nlevels)).to_frame(index=False))
        index_headings = [str(name or "") for name in index.names]
    levels = map(frame.columns.get_level_values, range(level_count))
    header_rows = [[*index_headings, *map(str, level.tolist())] for level in levels]
    body = pd.concat(parts, axis=1, ignore_index=True)
    return header_rows, body.set_axis(body.index + level_count + 1)


def _has_name_column(frame: pd.DataFrame) -> bool:
    text_columns = frame.select_dtypes(exclude="number").items()
    has_unique_text = any(column.astype(str).is_unique for _, column in text_columns)
    return has_unique_text or any(has_role(heading, ColumnRole.NAME) for heading in frame.columns)


def iter_frame_rows(header_rows: list[list[str]], body: pd.DataFrame) -> Iterator[Row]:
    """Yield the parts that :func:`split_frame` returns as rows of text."""
    yield from enumerate(header_rows, 1)
    for line_number, cells in zip(body.index, body.to_numpy(dtype=object), strict=True):
        yield line_number, list(map(format_cell, cells))
