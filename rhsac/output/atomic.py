"""Files that are written completely or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]

# NumPy reports a short write with no error number.
_FULL_DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None)


@contextmanager
def clean_up_on_full_disk(scratch: Path, target: Path) -> Iterator[None]:
    """If the disk fills up, delete ``scratch`` and raise an ``OSError`` that names ``target``."""
    try:
        yield
    except OSError as error:
        if type(error) is not OSError or error.errno not in _FULL_DISK_ERRNOS:
            raise
        shutil.rmtree(scratch, ignore_errors=True)
        raise OSError(error.errno or errno.ENOSPC, error.strerror or error, str(target)) from None


@contextmanager
def create_scratch_directory(target: Path) -> Iterator[Path]:
    """Yield a temporary directory beside ``target``: renames are atomic in one file system only."""
    # Not mkdtemp: on Windows, files moved out of its directory are readable only by their creator.
    scratch = target.parent / f".partial-{secrets.token_hex(4)}"
    with clean_up_on_full_disk(scratch, target):
        scratch.mkdir(parents=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def replace_atomically(path: PathLike) -> Iterator[Path]:
    """Yield a path to write to. It becomes ``path`` only if the block ends without an error."""
    target = Path(path)
    with create_scratch_directory(target) as scratch:
        yield scratch / target.name
        (scratch / target.name).replace(target)


def list_relative_paths(directory: Path) -> list[str]:
    """List every file under ``directory``, as a relative path."""
    files = (path for path in directory.rglob("*") if path.is_file() or path.is_symlink())
    return sorted(path.relative_to(directory).as_posix() for path in files)
