"""Selection of the reader for a source, and joining of its sample sheet."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhsac.data.core.dataframes import convert_polars
from rhsac.data.core.files import open_input
from rhsac.data.core.options import ReadOptions, Source
from rhsac.data.core.strings import find_name
from rhsac.data.core.table import RawTable
from rhsac.data.metadata import tcga
from rhsac.data.metadata.sheet import join_sheet, read_sheet
from rhsac.data.readers.directory import read_directory
from rhsac.data.readers.series_matrix import read_series_matrix
from rhsac.data.readers.soft import map_probe_names, read_soft
from rhsac.data.readers.tabular.dataframe import read_dataframe
from rhsac.data.readers.tabular.reader import read_tabular_file
from rhsac.data.readers.unsupported import reject_unsupported_format
from rhsac.data.remote.geo import ACCESSION_PATTERN, locate_accession
from rhsac.errors import InputError

_DEFAULT_OPTIONS = ReadOptions()


def _resolve_source(source: Source, platform: str | None) -> Path | pd.DataFrame:
    source = convert_polars(source)
    if isinstance(source, pd.DataFrame | pd.Series):
        return pd.DataFrame(source)
    path = Path(source).expanduser()
    if path.is_file():
        reject_unsupported_format(path)
        return path
    if ACCESSION_PATTERN.fullmatch(str(source)):
        return locate_accession(str(source), platform)
    if path.is_dir():
        return path.resolve()
    raise InputError(f"There is no file {source}, and that is not an accession such as GSE19783.")


def _read_geo_file(path: Path, platform: str | None) -> tuple[RawTable, pd.DataFrame | None] | None:
    """Return a GEO file's table and any table of probes, or None if it is another kind of file."""
    with open_input(path, errors="replace") as file:
        prefix = file.read(200).lstrip().upper()
    if prefix.startswith(("!SERIES_", "!SAMPLE_")):
        return read_series_matrix(path, platform), None
    if prefix.startswith(("^DATABASE", "^DATASET", "^SERIES", "^PLATFORM", "^SAMPLE")):
        return read_soft(path, platform)
    return None


def read_source(source: Source, options: ReadOptions = _DEFAULT_OPTIONS) -> RawTable:
    """Read a file, a directory, an accession or a DataFrame. A GEO series may have no features."""
    source = _resolve_source(source, options.platform)
    if isinstance(source, pd.DataFrame):
        return read_dataframe(source, options)
    if source.is_dir():
        file_options = replace(options, orientation="columns", sheet_cells=())
        return read_directory(source, lambda file: read_source(file, file_options), options.samples)
    if geo_tables := _read_geo_file(source, options.platform):
        return map_probe_names(*geo_tables, directory=source.parent)
    return read_tabular_file(source, options)


def _read_sample_sheet(source: Source, options: ReadOptions) -> tuple[pd.DataFrame, str]:
    """Return the sample sheet and its name for messages."""
    source = _resolve_source(source, options.platform)
    if isinstance(source, pd.DataFrame):
        return read_sheet(source, None, options.fields), "the sample sheet"
    if source.is_dir():
        raise InputError(f"{source.name} is a directory. Name the file that holds the sheet.")
    if geo_tables := _read_geo_file(source, options.platform):
        return geo_tables[0].samples.reset_index(names="geo accession"), source.name
    return read_sheet(source, options.samples_worksheet, options.fields), source.name


def read_table(source: Source, options: ReadOptions = _DEFAULT_OPTIONS) -> RawTable:
    """Read a source and join its sample sheet. Features may still share a name."""
    sheet = None
    if options.samples is not None or options.samples_worksheet is not None:
        sheet_source = source if options.samples is None else options.samples
        sheet, sheet_name = _read_sample_sheet(sheet_source, options)
        options = replace(options, sheet_cells=sheet.stack().dropna().tolist())
    table = read_source(source, options)
    table.check_finite()
    if sheet is not None:
        table = join_sheet(table, sheet, sheet_name)
    sample_types = tcga.extract_sample_types(table.samples.index)
    if sample_types is None or find_name("sample type", table.samples):
        return table
    return replace(table, samples=table.samples.assign(**{"sample type": sample_types}))


def drop_empty_samples(table: RawTable) -> RawTable:
    """Drop the samples without values. If none has any, raise InputError."""
    has_values = table.values.notna().any(axis=1)
    if has_values.any():
        return table.select_samples(has_values, "without values")
    series_title, urls = table.layout.title, table.layout.supplementary_urls
    if series_title is None:  # only GEO's formats have a title
        raise InputError(f"{table.name} holds no values.")
    listing = "".join(f"\n  {url}" for url in urls[:10]) or " none"
    listing += f"\n  and {len(urls) - 10} more" if len(urls) > 10 else ""
    accession = ACCESSION_PATTERN.match(series_title)
    raise InputError(
        f"{table.name} has no value table, as is usual for sequencing. Its supplementary files:"
        f"{listing}\nDownload a table of values and pass it as the source, with --samples "
        f"{accession[0] if accession else table.name} for the classes."
    )
