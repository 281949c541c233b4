"""The reader of text tables and workbooks, wide or long."""

from pathlib import Path

from rhsac.data.core.options import ReadOptions
from rhsac.data.core.table import RawTable
from rhsac.data.readers.tabular.cells import detect_decimal_mark
from rhsac.data.readers.tabular.grid import find_verbatim_columns, parse_grid
from rhsac.data.readers.tabular.layouts import detect_layout
from rhsac.data.readers.tabular.long import read_long_table
from rhsac.data.readers.tabular.measures import merge_header_rows
from rhsac.data.readers.tabular.rows import read_rows
from rhsac.data.readers.tabular.wide import read_wide_table


def read_tabular_file(path: Path, options: ReadOptions) -> RawTable:
    """Read a delimited text file or a workbook."""
    with read_rows(path, options.worksheet, detect_layout, "--worksheet") as rows:
        rows = merge_header_rows(rows)
        layout = detect_layout(rows.header)
        decimal = options.decimal or detect_decimal_mark(rows)
        if layout and layout.is_long:
            return read_long_table(rows, layout, decimal, options)
        grid = parse_grid(rows, decimal, find_verbatim_columns(rows.header, options))
    return read_wide_table(rows, grid, layout, options)
