"""Location of a data file: in the user's data directory, in the cache, or by download."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from rhsac.errors import InputError, Unavailable
lazy from rhsac.data.remote.transfer import download_url
lazy from rhsac.output.atomic import replace_atomically


@dataclass(frozen=True)
class RemoteFile:
    """A public file. ``validate`` raises InputError if a new download is incomplete."""

    name: str
    url: str
    sha256: str | None = None
    terms: str = ""
    validate: Callable[[Path], None] | None = None

    def has_expected_checksum(self, path: Path) -> bool:
        """Return whether the file at ``path`` has the expected checksum, if there is one."""
        if self.sha256 is None:
            return True
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def get_cache_directory() -> Path:
    """Return the directory for downloads: ``RHSAC_CACHE``, or the platform's user cache."""
    return Path(os.environ.get("RHSAC_CACHE") or platformdirs.user_cache_path("rhsac") / "data")


def find_local_files(pattern: str) -> list[Path]:
    """List the files that match a glob ``pattern`` under ``RHSAC_DATA``, then in the cache."""
    data_directory = os.environ.get("RHSAC_DATA")
    paths = sorted(Path(data_directory).expanduser().rglob(pattern)) if data_directory else []
    return [path for path in paths + sorted(get_cache_directory().glob(pattern)) if path.is_file()]


def locate_file(file: RemoteFile) -> Path:
    """Return the local path of ``file``, downloading it if necessary, or raise Unavailable."""
    local_paths = find_local_files(file.name)
    try:
        local_path = next(filter(file.has_expected_checksum, local_paths), None)
        return local_path or download_file(file, get_cache_directory())
    except Unavailable as error:
        state = "here is not the expected file" if local_paths else "is not on this computer"
        raise Unavailable(
            f"{file.name} {state}, and {error}. "
            f"Get it from {file.url} and put it in the directory that RHSAC_DATA names."
        ) from None


def download_file(file: RemoteFile, directory: Path) -> Path:
    """Download ``file`` into ``directory`` atomically, or raise Unavailable with the reason."""
    if os.environ.get("RHSAC_OFFLINE", "") not in ("", "0"):
        raise Unavailable("downloads are turned off (RHSAC_OFFLINE)")
    try:
        with replace_atomically(directory / file.name) as temporary_path:
            download_url(file.url, temporary_path)
            if not file.has_expected_checksum(temporary_path):
                raise InputError("its checksum is wrong, so it is cut off or has changed")
            if file.validate:
                file.validate(temporary_path)
    except Unavailable:
        raise
    except InputError as error:
        raise Unavailable(f"the download was refused: {str(error).rstrip('.')}") from None
    except OSError as error:
        raise Unavailable(f"{directory} cannot be written to ({error.strerror})") from None
    return directory / file.name


def fetch_files(
    directory: str | Path, files: Iterable[RemoteFile]
) -> dict[str, Path | Unavailable]:
    """Copy each file into ``directory``, unless it is there; return its path or its error."""
    if Path(directory).is_file():
        raise InputError(f"{directory} is a file; name a directory.")
    results: dict[str, Path | Unavailable] = {}
    for file in dict.fromkeys(files):
        results[file.name] = target = Path(directory) / file.name
        try:
            if not target.exists():
                source = locate_file(file)
                if not target.exists():  # the directory may be the cache itself
                    with replace_atomically(target) as temporary_path:
                        shutil.copyfile(source, temporary_path)
            elif not file.has_expected_checksum(target):
                raise Unavailable(f"{target} is not the expected file. Move it and fetch again.")
        except Unavailable as error:
            results[file.name] = error
    return results
