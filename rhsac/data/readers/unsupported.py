"""Rejection of the formats in ``unsupported.toml``, with advice on how to export a table."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from rhsac.data.core.files import open_input
from rhsac.data.readers.agilent import detect_format
from rhsac.errors import InputError


@dataclass(frozen=True)
class UnsupportedFormat:
    """A format that is recognised by a file's extension or its first lines, but not read."""

    description: str
    remedy: str
    extensions: tuple[str, ...]
    signature: str | None = None


_FORMATS = tuple(
    UnsupportedFormat(**record | {"extensions": tuple(record.get("extensions", ()))})
    for record in tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["format"]
)


def reject_unsupported_format(path: Path) -> None:
    """Raise InputError if ``path`` has a known format that is not read."""
    if array_format := detect_format(path):
        raise InputError(
            f"{path.name} is an {array_format} file, which holds one array. Name the directory "
            "that holds the files of all arrays."
        )
    with open_input(path, errors="replace") as file:
        prefix = file.read(4000)
    extension = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    for entry in _FORMATS:
        if extension in entry.extensions or (
            entry.signature and re.search(entry.signature, prefix)
        ):
            raise InputError(
                f"{path.name} is {entry.description}; rhsac does not read it. {entry.remedy}."
            )
