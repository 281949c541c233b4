"""Opening of input files, and the limits on their size."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rhsac.errors import InputError

MAX_CELLS = 200_000_000
MAX_LINES = 5_000_000
MAX_LINE_BYTES = 16_000_000


@contextmanager
def open_input(path: Path, mode: str = "rt", errors: str = "strict") -> Iterator[IO[Any]]:
    """Open a UTF-8 or binary file, through gzip if it ends in .gz. Failures raise InputError."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    options = {"encoding": "utf-8-sig", "errors": errors} if mode == "rt" else {}
    try:
        with opener(path, mode, **options) as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(
            f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8' or as an Excel workbook."
        ) from None
    except EOFError, zlib.error, gzip.BadGzipFile:
        raise InputError(f"{path.name} is cut off, or is not a gzip file.") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from None


def check_cell_count(path: Path, cell_count: int) -> None:
    """Raise InputError if ``cell_count`` exceeds MAX_CELLS."""
    if cell_count > MAX_CELLS:
        raise InputError(
            f"{path.name} has more than {MAX_CELLS:,} cells, the most that rhsac accepts. "
            "Keep fewer features or samples."
        )


def check_text_size(path: Path, separator: str = "\t", max_lines: int = MAX_LINES) -> None:
    """Reject an oversized text file by counting separators, which is far faster than parsing."""
    line_count = separator_count = 0
    with open_input(path, "rb") as file:
        while chunk := file.read(MAX_LINE_BYTES):
            newline_count = chunk.count(b"\n") or chunk.count(b"\r")
            line_count += newline_count
            separator_count += chunk.count(separator.encode())
            check_cell_count(path, line_count + separator_count)
            if line_count > max_lines or (len(chunk) == MAX_LINE_BYTES and not newline_count):
                raise InputError(
                    f"{path.name} has more than {max_lines:,} lines, or a line of more than "
                    f"{MAX_LINE_BYTES:,} bytes, the most that rhsac accepts."
                )
