"""The reader of SOFT families, DataSets and platform tables, through GEOparse."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
lazy import GEOparse

from rhsac.data.core.feature_names import has_mirna_majority
from rhsac.data.core.files import MAX_CELLS, check_text_size, open_input
from rhsac.data.core.strings import normalize_heading, parse_annotation_cell
from rhsac.data.core.table import Layout, RawTable, build_annotation
from rhsac.data.readers.series_matrix import build_series_table
from rhsac.data.remote.download import locate_file
from rhsac.data.remote.geo import check_geo_file, choose_platform, get_platform_file
from rhsac.errors import InputError, Unavailable
from rhsac.formatting import format_count

# The columns of GEO's platform tables that name the probes, the best first, and that mark controls.
_NAME_COLUMNS = "mirnaid mirnaidlist mirna genesymbol genesym symbol identifier genename"
_CONTROL_PATTERNS = {"controltype": r"-?1(\.0)?|pos|neg|true", "spotid": "-*control"}


def _parse_soft(path: Path, geo_type: str) -> Any:
    options = {"geotype": geo_type, "silent": True, "open_kwargs": {"encoding": "utf-8-sig"}}
    try:
        with warnings.catch_warnings(action="ignore"):  # about mixed types in text columns
            return GEOparse.get_GEO(filepath=str(path), **options)
    except Exception as error:  # GEOparse raises plain Exception, among others
        raise InputError(f"{path.name} cannot be read as a SOFT file: {error!r}") from None


def read_soft(path: Path, platform: str | None = None) -> tuple[RawTable, pd.DataFrame | None]:
    """Read a family or a DataSet. Also return its table of probes, if it has one."""
    check_text_size(path, max_lines=MAX_CELLS)  # a family has a line for each value
    check_geo_file(path)  # GEOparse silently drops the samples of a corrupt file
    with open_input(path, errors="replace") as file:
        entities = [line[1:].split("=")[0].strip().upper() for line in file if line[0] == "^"]
    if "DATASET" in entities:
        return _read_dataset(path, platform)
    if "SERIES" not in entities:
        listing = ", ".join(dict.fromkeys(entities))
        raise InputError(f"{path.name} holds no series or DataSet, only: {listing}.")
    return _read_family(path, platform, entities.count("SAMPLE"))


def _convert_values(path: Path, sample: str, column: pd.Series) -> pd.Series:
    try:
        return column.astype(float)
    except ValueError as error:
        raise InputError(f"{path.name}, sample {sample}: {error}.") from None


def _read_dataset(path: Path, platform: str | None) -> tuple[RawTable, pd.DataFrame]:
    dataset = _parse_soft(path, "GDS")
    metadata = {key: entries[0] for key, entries in dataset.metadata.items()}
    names = [name for name in dataset.table if re.fullmatch(r"GSM\d+", name)]
    if not names or len(names) != int(metadata.get("sample_count", len(names))):
        raise InputError(f"{path.name} is corrupt: its table lacks some of its samples.")
    probes = dataset.table.set_index(dataset.table["ID_REF"].astype(str))
    values = pd.DataFrame({name: _convert_values(path, name, probes[name]) for name in names}).T
    fields = dataset.columns.loc[names].assign(organism=metadata.get("sample_organism"))
    platform = choose_platform(path.name, [metadata.get("platform", "")], platform)
    layout = Layout("a GEO DataSet", f"{dataset.name}: {metadata.get('title', '')}", platform)
    note = f"Read {path.name} as {layout.description}."
    table = RawTable(path.name, values, build_annotation(fields.items(), names), layout, (note,))
    return table, probes.drop(columns=names).rename(columns={"ID_REF": "ID"})


def _read_family(
    path: Path, platform: str | None, sample_count: int
) -> tuple[RawTable, pd.DataFrame | None]:
    series = _parse_soft(path, "GSE")
    if len(series.gsms) != sample_count:
        raise InputError(f"{path.name} repeats sample names, or is corrupt.")
    platforms = {
        name: gsm.metadata.get("platform_id", [""])[0] for name, gsm in series.gsms.items()
    }
    platform = choose_platform(path.name, platforms.values(), platform) if platforms else None
    samples = {name: gsm for name, gsm in series.gsms.items() if platforms[name] == platform}
    columns = {}
    for name, gsm in samples.items():
        if {"ID_REF", "VALUE"} <= set(gsm.table):
            column = _convert_values(path, name, gsm.table["VALUE"])
            columns[name] = column.groupby(gsm.table["ID_REF"].astype(str), sort=False).mean()
    expected = len(series.metadata.get("sample_id", []))
    if columns and sample_count < expected:
        raise InputError(
            f"{path.name} is cut off: it has {sample_count} of its {expected} samples."
        )
    values = pd.concat(columns, axis=1, sort=False).T.reindex(list(samples)) if columns else None
    metadata = {name: gsm.metadata for name, gsm in samples.items()}
    table = build_series_table(
        path, series.metadata, metadata, values, platform, "a GEO SOFT family"
    )
    return table, series.gpls[platform].table if platform in series.gpls else None


def map_probe_names(table: RawTable, probes: pd.DataFrame | None, directory: Path) -> RawTable:
    """Replace probe ids by names, from ``probes``, a platform file in ``directory``, or GEO."""
    probe_ids, platform = table.values.columns, table.layout.platform or ""
    if probe_ids.empty or has_mirna_majority(probe_ids.tolist()):
        return table
    if probes is None and re.fullmatch(r"GPL\d+", platform):
        file = get_platform_file(platform)
        try:
            path = directory / file.name if (directory / file.name).is_file() else locate_file(file)
        except Unavailable as error:
            return table.add_notes(f"Probe ids were kept, since {error}")
        check_geo_file(path)
        probes = _parse_soft(path, "GPL").table
    headings = {normalize_heading(name): name for name in ([] if probes is None else probes)}
    name_column = next((headings[key] for key in _NAME_COLUMNS.split() if key in headings), None)
    if probes is None or name_column is None or "id" not in headings:
        return table.add_notes("Probe ids were kept: no names were found.")
    probes = probes.set_index(probes[headings["id"]].astype(str))
    probes = probes[~probes.index.duplicated()].reindex(probe_ids)
    probe_names = list(map(parse_annotation_cell, probes[name_column]))
    names = pd.Index([name or probe for name, probe in zip(probe_names, probe_ids, strict=True)])
    is_control = pd.Series(False, index=probe_ids)
    for key, pattern in _CONTROL_PATTERNS.items():
        if key in headings:
            is_control |= probes[headings[key]].map(str).str.lower().str.fullmatch(pattern)
    layout = replace(table.layout, controls=tuple(names[is_control.to_numpy()]))
    return replace(table, values=table.values.set_axis(names, axis=1), layout=layout).add_notes(
        f"Named {format_count(sum(map(bool, probe_names)), 'probe')} of {len(names):,} by the "
        f"column {name_column!r} of platform {table.layout.platform}."
    )
