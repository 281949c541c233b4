"""The reader of a directory with a file for each sample, as the GDC and read counters write."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rhsac.data.core.files import check_cell_count
from rhsac.data.core.options import Source
from rhsac.data.core.strings import find_common_prefix
from rhsac.data.core.table import RawTable, build_annotation
from rhsac.data.readers import agilent
from rhsac.data.readers.tabular.long import align_samples
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

MAX_FILES = 20_000
# What downloads and pipelines write beside the samples' files.
_AUXILIARY_FILE = re.compile(
    r"[.~_]|(manifest|annotations|readme|samples|sheet|thumbs|desktop)\b|gdc_|metadata|clinical"
    r"|.*sample.?sheet|.*\.(log|parcel|json|summary|md|md5|html|pdf|png)$",
    re.I,
)


def read_directory(
    directory: Path, read_file: Callable[[Path], RawTable], sheet: Source | None
) -> RawTable:
    """Read each file below ``directory``, except the ``sheet``, as one sample."""
    files = _list_sample_files(directory, sheet)
    array_formats = {file: agilent.detect_format(file) for file in files}
    if any(array_formats.values()):
        return _read_arrays(directory, array_formats)
    names = _derive_sample_names(directory, files)
    tables: list[RawTable] = []
    for file in files:
        try:
            tables.append(table := read_file(file))
            description = table.layout.description
            if len(table.values) != 1 or description != tables[0].layout.description:
                sample_count = format_count(len(table.values), "sample")
                raise InputError(f"{file.name} holds {sample_count}, as {description}.")
        except InputError as error:
            raise InputError(
                f"{error}\nEach file in the directory {directory.name} must hold one sample, all "
                "in one layout. Move any other file out, or name the one file that holds the table."
            ) from None
        check_cell_count(directory, len(files) * table.values.size)

    samples = [table.values.iloc[0] for table in tables]
    values = align_samples(samples, names, tables[0].layout.is_sparse)
    untested = None
    if tables[0].untested is not None:
        untested = align_samples([sample.fillna(0) for sample in samples], names).isna()
    fields = pd.concat([table.samples for table in tables]).to_dict("list")
    fields["file name"] = [file.name for file in files]
    description = f"a file for each sample ({description})"
    controls = tuple(dict.fromkeys(name for table in tables for name in table.layout.controls))
    layout = replace(tables[0].layout, description=description, controls=controls)
    note = f"Read {format_count(len(files), 'file')} in {directory.name} as {description}."
    annotation = build_annotation(fields.items(), names)
    return RawTable(directory.name, values, annotation, layout, (note,), untested)


def _read_arrays(directory: Path, formats: dict[Path, str | None]) -> RawTable:
    """Read Agilent's files. The scanner software writes each array in both formats."""
    has_full_files = agilent.FEATURE_EXTRACTION in formats.values()
    array_format = agilent.FEATURE_EXTRACTION if has_full_files else agilent.GENE_VIEW
    files = [file for file in formats if formats[file] == array_format]
    stems = {file.name.removesuffix(".gz") for file in files}
    if unexpected := [
        file.name
        for file in formats
        if formats[file] != array_format
        and file.name.removesuffix(".gz").replace("_GeneView", "") not in stems
    ]:
        raise InputError(
            f"{directory.name} holds {array_format} files, and others that are truncated or in "
            f"another format: {format_names(unexpected, 3)}. Move them out, or name a sample sheet "
            "with --samples."
        )
    names = _derive_sample_names(directory, files)
    arrays = dict(zip(names, map(agilent.read_array, files), strict=True))
    return agilent.combine_arrays(directory.name, arrays, array_format, [f.name for f in files])


def _list_sample_files(directory: Path, sheet: Source | None) -> list[Path]:
    files = []
    for root, subdirectories, names in directory.walk():
        subdirectories[:] = [name for name in subdirectories if not re.match("[._]|logs$", name)]
        paths = (root / name for name in names if not _AUXILIARY_FILE.match(name))
        files += [path for path in paths if not path.is_dir()]  # walk lists links as files
        if len(files) > MAX_FILES:
            raise InputError(
                f"{directory} holds more than {MAX_FILES:,} files, the most that rhsac accepts."
            )
    if isinstance(sheet, str | Path) and (sheet_path := Path(sheet).expanduser()).exists():
        files = [file for file in files if not file.samefile(sheet_path)]
    if len(files) < 2:
        raise InputError(
            f"{directory} is a directory, but holds neither a saved study nor a file for each "
            "sample. Name the file that holds the table."
        )
    return sorted(files)


def _derive_sample_names(directory: Path, files: Sequence[Path]) -> list[str]:
    """Name each sample by its file, without the suffix that all share, or else by its directory."""
    stems = [re.sub(r"(\.[a-z]+)?(\.gz)?$", "", file.name, flags=re.I) for file in files]
    if len(set(stems)) == 1:
        names = [file.relative_to(directory).parent.as_posix() for file in files]
    else:
        common_suffix = find_common_prefix(stem[::-1] for stem in stems)[::-1]
        suffix = re.sub(r"^[^._]*", "", common_suffix)  # from its first separator
        names = [stem.removesuffix(suffix) or stem for stem in stems]
    if duplicates := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"Several files in {directory.name} are named {format_names(duplicates, 3)}."
        )
    return names
