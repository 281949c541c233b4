"""The reader of GEO's series matrices, and the annotation of GEO's samples."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from rhsac.data.core.files import check_text_size, open_input
from rhsac.data.core.strings import clean_text
from rhsac.data.core.table import Layout, RawTable, build_annotation
from rhsac.data.readers.tabular.cells import is_missing_value
from rhsac.data.readers.tabular.grid import parse_grid
from rhsac.data.readers.tabular.header import Row, split_header
from rhsac.data.readers.tabular.rows import split_lines
from rhsac.data.remote.geo import check_geo_file, choose_platform
from rhsac.errors import InputError

type Metadata = Mapping[str, Sequence[str]]

_FIELD_NAMES = {"title": "title", "source_name_ch1": "source name", "organism_ch1": "organism"}


def _parse_sample_fields(metadata: Metadata) -> dict[str, str]:
    """Return a sample's fields. Characteristics are keyed by name, since their order varies."""
    fields = defaultdict(
        list, {name: [*metadata.get(key, [])] for key, name in _FIELD_NAMES.items()}
    )
    for channel, suffix in (("ch1", ""), ("ch2", " (channel 2)")):
        for text in filter(None, metadata.get(f"characteristics_{channel}", [])):
            name, colon, value = text.partition(":")
            name = clean_text(name).lower() if colon else "characteristics"
            fields[name + suffix].append(value if colon else text)
    for number, text in enumerate(metadata.get("description", []), 1):
        fields["description" if number == 1 else f"description {number}"].append(text)
    return {name: "; ".join(dict.fromkeys(map(clean_text, fields[name]))) for name in fields}


def build_series_table(
    path: Path,
    series: Metadata,
    samples: Mapping[str, Metadata],
    values: pd.DataFrame | None,
    platform: str | None,
    description: str,
) -> RawTable:
    """Combine the parts of a series. Without ``values``, the table has no features."""
    records = list(map(_parse_sample_fields, samples.values()))
    names = dict.fromkeys(chain.from_iterable(records))
    fields = [(name, [record.get(name) for record in records]) for name in names]
    annotation = build_annotation(fields, list(samples)).dropna(axis=1, how="all")
    urls = tuple(
        url.replace("ftp://", "https://", 1)
        for metadata in (series, *samples.values())
        for key, entries in metadata.items()
        for url in entries
        if key.startswith("supplementary_file") and url.upper() not in ("", "NONE")
    )
    title = ": ".join(series[key][0] for key in ("geo_accession", "title") if key in series)
    log_base = 2 if _is_log2_scale(next(iter(samples.values()), {})) else None
    layout = Layout(description, title, platform, log_base=log_base, supplementary_urls=urls)
    if values is None:
        values = pd.DataFrame(index=annotation.index, dtype=float)
    return RawTable(path.name, values, annotation, layout, (f"Read {path.name} as {description}.",))


def _is_log2_scale(metadata: Metadata) -> bool:
    text = " ".join(metadata.get("data_processing", [])).lower()
    bases = set(re.findall(r"(?:log|logarithm|base)[-_ (]*(?:base[- ]?)?(2|10|e)\b", text))
    return bases == {"2"} or (not bases and bool(re.search(r"\brma\b", text)))


def read_series_matrix(path: Path, platform: str | None = None) -> RawTable:
    """Read a series matrix."""
    check_text_size(path)
    check_geo_file(path)
    series: dict[str, list[str]] = defaultdict(list)
    sample_rows: list[tuple[str, list[str]]] = []
    # Older submissions have Latin-1 in their free text.
    with open_input(path, errors="replace") as file:
        line_count = 0
        for line in file:
            line_count += 1
            # Each line is split alone, so that an unmatched quote cannot span lines.
            key, *cells = next(split_lines([line.rstrip("\n")], "\t"))[1] or [""]
            if key == "!series_matrix_table_begin":
                break
            if key.startswith("!Series_"):
                series[key.removeprefix("!Series_")] += cells[:1]
            elif key.startswith("!Sample_"):
                sample_rows.append((key.removeprefix("!Sample_"), cells))
        names = dict(sample_rows).get("geo_accession", [])
        if not names or any(len(cells) != len(names) for _, cells in sample_rows):
            raise InputError(f"{path.name} is corrupt: its !Sample lines differ in length.")
        table_lines = takewhile(lambda line: not line.startswith("!series_matrix_table_end"), file)
        values = _parse_values(path, split_lines(table_lines, "\t", line_count), names)
    samples: dict[str, dict[str, list[str]]] = {name: defaultdict(list) for name in names}
    for key, cells in sample_rows:
        for name, cell in zip(names, cells, strict=True):
            samples[name][key].append(cell)
    platforms = dict(sample_rows).get("platform_id")
    platform = choose_platform(path.name, platforms, platform) if platforms else None
    return build_series_table(path, series, samples, values, platform, "a GEO series matrix")


def _parse_values(path: Path, lines: Iterator[Row], names: list[str]) -> pd.DataFrame | None:
    first_lines = list(islice(lines, 2))
    if len(first_lines) < 2:
        return None
    rows = split_header(path, chain(first_lines, lines), is_header=lambda cells: True)
    if rows.header[1:] != names:
        raise InputError(f"{path.name} is corrupt: its table and !Sample lines name other samples.")
    grid = parse_grid(rows, ".", verbatim_indices=[0])
    for (row, column), text in grid.texts.items():
        if column and not is_missing_value(text):
            raise InputError(f"{grid.format_location(row, column)}: {text[:40]!r} is not a number.")
    if np.isnan(grid.values[:, 1:]).all():
        return None
    return pd.DataFrame(grid.values[:, 1:].T, index=names, columns=grid.get_column(0), copy=False)
