"""The reader of DataFrames, which follows the rules for files but copies numbers in blocks."""

import numpy as np
import pandas as pd

from rhsac.data.core.options import ReadOptions
from rhsac.data.core.strings import clean_text
from rhsac.data.core.table import RawTable
from rhsac.data.readers.tabular.cells import format_cell, parse_number
from rhsac.data.readers.tabular.grid import Grid, TextCells, check_text_count, find_verbatim_columns
from rhsac.data.readers.tabular.header import Rows, split_header
from rhsac.data.readers.tabular.layouts import detect_layout
from rhsac.data.readers.tabular.long import read_long_table
from rhsac.data.readers.tabular.measures import merge_header_rows
from rhsac.data.readers.tabular.rows import DATAFRAME_PATH, iter_frame_rows, split_frame
from rhsac.data.readers.tabular.wide import read_wide_table

_PREVIEW_CELL_COUNT = 40_000
_NUMBER_TYPES = frozenset({float, int, np.float64, np.float32, np.int64, np.int32})


def read_dataframe(frame: pd.DataFrame, options: ReadOptions) -> RawTable:
    """Read a wide or long DataFrame. The result shares no memory with ``frame``."""
    header_rows, body = split_frame(frame)
    decimal = options.decimal or "."
    starts_with_values = _select_numeric(frame.iloc[:1]).notna().to_numpy().any()
    if len(header_rows) == 1 and starts_with_values:
        rows = Rows(DATAFRAME_PATH, list(map(clean_text, header_rows[0])), iter(()))
        layout = detect_layout(rows.header)
        if layout and layout.is_long:
            return read_long_table(rows, layout, decimal, options, body)
    else:  # the first rows may be titles, an instrument's header or a second header row
        preview = body.iloc[: max(3, _PREVIEW_CELL_COUNT // max(1, body.shape[1]))]
        rows = _find_header(header_rows, preview)
        layout = detect_layout(rows.header)
        if layout and layout.is_long:
            return read_long_table(_find_header(header_rows, body), layout, decimal, options)
        first_line_number, _ = next(rows.lines, (body.index.stop, None))
        if first_line_number <= len(header_rows):  # a level of the columns is a row of data
            levels = pd.DataFrame(header_rows, index=range(1, len(header_rows) + 1))
            body = pd.concat([levels.astype(object), body.astype(object)])
        body = body.loc[first_line_number:]
    grid = _build_grid(rows.header, _drop_blank_rows(body), decimal, options)
    return read_wide_table(rows, grid, layout, options)


def _find_header(header_rows: list[list[str]], body: pd.DataFrame) -> Rows:
    lines = iter_frame_rows(header_rows, body)
    return merge_header_rows(split_header(DATAFRAME_PATH, lines, detect_layout))


def _select_numeric(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of real numbers. Booleans are text, as they are in a file."""
    return frame.select_dtypes("number", exclude=["timedelta", "complexfloating"])


def _format_column(column: pd.Series) -> list[str]:
    return [clean_text(format_cell(cell)) for cell in column.tolist()]


def _drop_blank_rows(body: pd.DataFrame) -> pd.DataFrame:
    """Drop the rows that are empty or hold only a comment."""
    candidates = body[[cell[:1] in ("", "#") for cell in _format_column(body[0])]].iloc[:, 1:]
    if candidates.empty:
        return body
    candidates = candidates[_select_numeric(candidates).isna().all(axis=1)]
    is_blank = [not any(_format_column(cells)) for _, cells in candidates.iterrows()]
    return body.drop(candidates.index[is_blank]) if any(is_blank) else body


def _build_grid(header: list[str], body: pd.DataFrame, decimal: str, options: ReadOptions) -> Grid:
    """Copy the numeric columns once, and parse only the cells that are not numbers already."""
    line_numbers = body.index.tolist()
    object_columns = body.columns.difference(_select_numeric(body).columns).tolist()
    cells = body[object_columns].to_numpy(dtype=object)
    is_number = np.fromiter(map(_NUMBER_TYPES.__contains__, map(type, cells.flat)), bool)
    is_number = is_number.reshape(cells.shape)
    numbers = np.where(is_number, cells, np.nan).astype(float)
    texts: TextCells = {}
    for row, index in np.argwhere(~is_number).tolist():
        text = format_cell(cells[row, index])
        if (number := parse_number(text, decimal)) is not None:
            numbers[row, index] = number
        else:
            texts[row, object_columns[index]] = clean_text(text)
            check_text_count(DATAFRAME_PATH, texts, line_numbers[row])

    numeric_body = body.copy(deep=False)
    if object_columns:
        numeric_body.isetitem(object_columns, numbers)
    values = numeric_body.to_numpy(dtype=float, copy=True)
    verbatim = {j: _format_column(body[j]) for j in find_verbatim_columns(header, options)}
    return Grid(
        DATAFRAME_PATH, header, line_numbers, values, texts, verbatim, decimal, allows_view=True
    )
