"""CSV files in which text stays text when a spreadsheet opens them."""

from contextlib import suppress
from typing import Any

import pandas as pd

from rhsac.output.atomic import PathLike, replace_atomically


def escape_cell(cell: Any) -> Any:
    """Prefix an apostrophe to text that a spreadsheet would not read as text."""
    if not isinstance(cell, str):
        return cell
    stripped = cell.strip()
    if stripped.lower() in ("", "true", "false") or stripped[0] in "=+-@'" or cell[0] in "\t\r\n":
        return "'" + cell
    try:
        float(stripped)
    except ValueError:
        return cell
    return "'" + cell


def unescape_cell(cell: Any) -> Any:
    """Remove the apostrophe that :func:`escape_cell` adds."""
    return cell.removeprefix("'") if isinstance(cell, str) else cell


def write_csv(frame: pd.DataFrame, path: PathLike, encoding: str = "utf-8") -> None:
    """Write a table, atomically. The index is written only if it has a name.

    Text that a spreadsheet would run as a formula (``=A1``) or turn into a number (``007``)
    gets a leading apostrophe, which :func:`read_csv` removes.
    """
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    escaped = frame.rename(columns=escape_cell)
    for index, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            escaped.isetitem(index, frame.iloc[:, index].map(escape_cell))
    with replace_atomically(path) as temporary_path:
        escaped.to_csv(temporary_path, index=False, encoding=encoding, lineterminator="\n")


def read_csv(path: PathLike) -> pd.DataFrame:
    """Read what :func:`write_csv` wrote: floats exactly, and only an empty cell as missing."""
    frame = pd.read_csv(path, encoding="utf-8", dtype=object, keep_default_na=False, na_values=[""])
    return pd.DataFrame(
        {unescape_cell(name): _parse_column(column) for name, column in frame.items()}
    )


def _parse_column(column: pd.Series) -> pd.Series:
    # Python's own float is exact; pandas' parser is not, in every version.
    for parse in (int, float, {"True": True, "False": False}.__getitem__):
        with suppress(ValueError, KeyError):
            return column.map(parse, na_action="ignore").infer_objects()
    return column.map(unescape_cell)
