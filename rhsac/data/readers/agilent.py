"""Agilent's miRNA arrays: Feature Extraction files, and the GeneView files that summarise them."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO

import pandas as pd

from rhsac.data.core.files import check_text_size, open_input
from rhsac.data.core.table import Layout, RawTable, build_annotation
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

FEATURE_EXTRACTION, GENE_VIEW = "Agilent Feature Extraction", "Agilent GeneView"
_NAME, _CONTROL = "SystematicName", "ControlType"
_SIGNAL, _DETECTED = "gTotalGeneSignal", "gIsGeneDetected"
_COLUMN_TYPES = {_NAME: "str", _CONTROL: "float64", _SIGNAL: "float64", _DETECTED: "float64"}
_MAX_HEADER_LINES = 20


@dataclass(frozen=True)
class Array:
    """One array's signal and detection call for each gene, and the fields of its file's header."""

    signal: pd.Series
    detected: pd.Series
    header: Mapping[str, str]
    controls: list[str] = field(default_factory=list)


def detect_format(path: Path) -> str | None:
    """Return FEATURE_EXTRACTION or GENE_VIEW by a file's first two lines; None for other files."""
    with open_input(path, errors="replace") as file:
        lines = file.read(20_000).split("\n")[:2]
    for cells in (line.rstrip().split("\t") for line in lines):
        if cells[0] == "FEPARAMS":
            return FEATURE_EXTRACTION
        if cells[:3] == [_NAME, _CONTROL, _SIGNAL] and cells.count(_SIGNAL) == 1:
            return GENE_VIEW
    return None


def _read_header(file: IO[str], name: str) -> tuple[dict[str, str], list[str]]:
    """Read up to the rows of features; return the header's fields and the column names."""
    header: dict[str, str] = {}
    keys: list[str] = []
    for line in islice(file, _MAX_HEADER_LINES):
        cells = line.rstrip().split("\t")
        if cells[0] in ("FEATURES", _NAME):
            return header, cells
        if cells[0] == "DATA":
            header |= zip(keys, cells, strict=False)
        keys = cells
    raise InputError(f"{name} is truncated: it has no FEATURES table.")


def read_array(path: Path) -> Array:
    """Read one file. All probes of a gene repeat its total signal, so the first is kept."""
    check_text_size(path)
    with open_input(path, errors="replace") as file:
        header, columns = _read_header(file, path.name)
        if missing := [name for name in _COLUMN_TYPES if name not in columns]:
            raise InputError(
                f"{path.name} has no column {format_names(missing)}, which Agilent's miRNA "
                "protocols write. For other arrays, export one normalised table of features by "
                "samples."
            )
        try:
            rows = pd.read_csv(
                file,
                sep="\t",
                names=columns,
                usecols=list({*_COLUMN_TYPES, columns[-1]}),
                dtype=_COLUMN_TYPES,
                quoting=csv.QUOTE_NONE,
            ).dropna(how="all")
        except ValueError as error:
            raise InputError(f"{path.name} is truncated or corrupt: {error}.") from None
    stated_count = header.get("TotalNumFeatures", "")
    has_missing_rows = stated_count.isdecimal() and len(rows) < int(stated_count)
    if rows.empty or rows.iloc[-1].isna().any() or has_missing_rows:
        raise InputError(
            f"{path.name} is truncated after {format_count(len(rows), 'feature row')}."
        )
    genes = rows.dropna(subset=_NAME).drop_duplicates(_NAME).set_index(_NAME).sort_index()
    controls = genes.index[genes[_CONTROL] != 0].tolist()
    return Array(genes[_SIGNAL], genes[_DETECTED] == 1, header, controls)


def _parse_annotation(header: Mapping[str, str], name: str) -> dict[str, str | None]:
    """Return the slide and the ISO scan date. A GeneView file has at most a barcode in its name."""
    slide = re.search(r"(?<!\d)25\d{10}(?!\d)", f"{header.get('FeatureExtractor_Barcode')} {name}")
    date = re.match(r"(\d\d)-(\d\d)-(\d{4})", header.get("Scan_Date", ""))
    return {
        "slide": slide[0] if slide else None,
        "scan date": date.expand(r"\3-\1-\2") if date else None,
    }


def combine_arrays(
    name: str, arrays: Mapping[str, Array], array_format: str, file_names: Sequence[str] = ()
) -> RawTable:
    """Tabulate the total gene signals of ``arrays``, which are keyed by sample name."""
    first_sample, first_array = next(iter(arrays.items()))
    genes = first_array.signal.index
    for sample, array in arrays.items():
        if not array.signal.index.equals(genes):
            raise InputError(
                f"In {name}, {first_sample} ({format_count(len(genes), 'gene')}) and {sample} "
                f"({len(array.signal):,}) list different genes: their array designs differ, or a "
                "file is truncated. Keep complete files of one design in a directory."
            )
    records = [_parse_annotation(array.header, sample) for sample, array in arrays.items()]
    fields = pd.DataFrame(records).dropna(axis=1, how="all").to_dict("list")
    fields |= {"file name": file_names} if file_names else {}
    values = pd.DataFrame({sample: array.signal for sample, array in arrays.items()}).T
    evidence, controls = f"they are Agilent's {_SIGNAL}", tuple(first_array.controls)
    layout = Layout(array_format, controls=controls, scale="intensity", scale_evidence=evidence)
    note = f"Read {_SIGNAL} from {format_count(len(arrays), f'{array_format} file')}."
    return RawTable(name, values, build_annotation(fields.items(), list(arrays)), layout, (note,))
