"""Files of predictions, as CSV or as a workbook."""

import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from rhsac.errors import InputError
from rhsac.output.atomic import replace_atomically
from rhsac.output.tables import write_csv

#: The first columns of a file of predictions.
LEADING_COLUMNS = ["sample", "predicted", "margin", "filled", "outside"]
_UNSUPPORTED_SUFFIXES = (
    ".xls .xlsm .xlsb .ods .numbers .tsv .tab .json .html .pdf .parquet .rds .gz .bz2 .xz .zip"
)


def _contains_predictions(path: Path) -> bool:
    with path.open("rb") as stream:
        if not zipfile.is_zipfile(stream):
            stream.seek(0)
            return stream.readline(200).startswith(",".join(LEADING_COLUMNS).encode())
        try:
            sheets = openpyxl.load_workbook(stream, read_only=True).worksheets
        except KeyError, OSError, ValueError, zipfile.BadZipFile:
            return False
        header = next(sheets[0].values, ())
        return len(sheets) == 1 and list(header[: len(LEADING_COLUMNS)]) == LEADING_COLUMNS


def check_prediction_path(path: Path, force: bool) -> None:
    """Allow a new file, or with ``force`` a file of earlier predictions."""
    if path.suffix.lower() in _UNSUPPORTED_SUFFIXES.split():
        raise InputError(f"Predictions are written as .csv or .xlsx, and not as {path.suffix}.")
    if path.exists() and not (path.is_file() and _contains_predictions(path)):
        raise InputError(f"{path} exists and does not hold predictions. Name another --out.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Name another --out, or add --force to replace it.")


def write_predictions(predictions: pd.DataFrame, path: Path) -> None:
    """Write a workbook if the name ends in ``.xlsx``, and otherwise CSV. Text stays text."""
    if path.suffix.lower() != ".xlsx":
        write_csv(predictions, path)
        return
    workbook, table = openpyxl.Workbook(), predictions.reset_index()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "predictions", "B2"
    for row, cells in enumerate([table.columns, *table.itertuples(index=False)], 1):
        for column, value in enumerate(cells, 1):
            if isinstance(value, str):
                sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            else:
                sheet.cell(row, column, value)
    with replace_atomically(path) as draft:
        workbook.save(draft)
