"""The URLs of GEO's files, and location of the file that an accession names."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from rhsac.data.remote.download import RemoteFile, download_file, find_local_files, locate_file
from rhsac.errors import InputError, Unavailable
lazy from rhsac.data.core.files import open_input

ACCESSION_PATTERN = re.compile(r"(GSE|GDS)\d+", re.I)


def _get_base_url(host: str) -> str:
    return (os.environ.get("RHSAC_GEO_URL") or f"https://{host}.ncbi.nlm.nih.gov/geo").rstrip("/")


def _get_directory_url(section: str, accession: str) -> str:
    return f"{_get_base_url('ftp')}/{section}/{accession[:3]}{accession[3:-3]}nnn/{accession}"


def _build_geo_file(name: str, url: str) -> RemoteFile:
    return RemoteFile(name, url, None, "public, from GEO; cite the submitters", check_geo_file)


def check_geo_file(path: Path) -> None:
    """Raise InputError for a truncated GEO file, or for an error page saved under its name."""
    with open_input(path, errors="replace") as file:
        if file.read(1) not in ("!", "^"):
            raise InputError(f"{path.name} is not a GEO file.")
        markers = [line.lower() for line in file if line[0] == "!" and "_table_" in line[:30]]
    begin_count = sum("_table_begin" in marker for marker in markers)
    end_count = sum("_table_end" in marker for marker in markers)
    if begin_count > end_count or (not begin_count and "series_matrix" in path.name):
        raise InputError(f"{path.name} is cut off: its table does not end. Download it again.")


def get_series_file(accession: str, platform: str | None = None) -> RemoteFile:
    """Return a series matrix. Only a series on several platforms has one in the file's name."""
    name = f"{accession}{f'-{platform}' if platform else ''}_series_matrix.txt.gz"
    return _build_geo_file(name, f"{_get_directory_url('series', accession)}/matrix/{name}")


def get_platform_file(platform: str) -> RemoteFile:
    """Return the table of a platform's probes."""
    url = f"{_get_base_url('www')}/query/acc.cgi?targ=self&acc={platform}&form=text&view=full"
    return _build_geo_file(f"{platform}.soft", url)


def choose_platform(source: str, platforms: Iterable[str], platform: str | None) -> str:
    """Return ``platform`` as spelt in ``platforms``, or the only one; else raise InputError."""
    platforms = sorted(set(platforms))
    matches = [name for name in platforms if platform is None or name.upper() == platform.upper()]
    if len(matches) == 1:
        return matches[0]
    suffix = f", not {platform}" if platform else ""
    raise InputError(f"{source} is on {', '.join(platforms)}{suffix}. Choose one with --platform.")


def locate_accession(accession: str, platform: str | None = None) -> Path:
    """Return the local file of a DataSet, or of a series' matrix for one platform."""
    accession, platform = accession.upper(), platform and platform.upper()
    if platform and not re.fullmatch(r"GPL\d+", platform):
        raise InputError(f"--platform takes an accession such as GPL8227; got {platform!r}.")
    if accession.startswith("GDS"):
        name = f"{accession}.soft.gz"
        url = f"{_get_directory_url('datasets', accession)}/soft/{name}"
        return locate_file(_build_geo_file(name, url))
    files = [get_series_file(accession, name) for name in dict.fromkeys([platform, None])]
    errors = []
    for file in sorted(files, key=lambda file: not find_local_files(file.name)):
        try:
            return locate_file(file)
        except Unavailable as error:
            errors.append(error)
    if platforms := _list_platforms(accession):
        only_platform = choose_platform(accession, platforms, platform)
        if platform:
            raise errors[0]
        return locate_file(get_series_file(accession, only_platform))
    if not platform and "error 404" not in str(errors[-1]):
        raise errors[-1]
    hint = f"the file is {files[0].name}" if platform else "name one with --platform"
    raise Unavailable(f"{errors[-1]} If the series is on several platforms, {hint}.")


def _list_platforms(accession: str) -> list[str]:
    """List a series' platforms from GEO's index of its matrices, or else from the local files."""
    index = RemoteFile("index.html", f"{_get_directory_url('series', accession)}/matrix/")
    try:
        with tempfile.TemporaryDirectory() as directory:
            listing = download_file(index, Path(directory)).read_text(errors="replace")
    except Unavailable:
        listing = " ".join(path.name for path in find_local_files(f"{accession}-GPL*"))
    return re.findall(rf"{accession}-(GPL\d+)_series_matrix\.txt\.gz", listing)
