"""Output directories that one run locks, and whose files it replaces all at once."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import filelock

from rhsac.errors import InputError
from rhsac.output import atomic
from rhsac.output.manifest import list_owned_files, write_manifest

LOCK_FILE_NAME, WORK_DIRECTORY_NAME = ".rhsac.lock", ".unfinished"


@dataclass(frozen=True)
class OutputDirectory:
    """A directory that :func:`lock_output_directory` has locked."""

    path: Path
    manifest_name: str

    @property
    def work_directory(self) -> Path:
        """A hidden directory that survives an interrupted run, so that the next can resume."""
        (self.path / WORK_DIRECTORY_NAME).mkdir(exist_ok=True)
        return self.path / WORK_DIRECTORY_NAME

    def find_owned_files(self, new_files: Iterable[str] = ()) -> set[str]:
        """Return the existing files that the manifest attributes to an earlier run."""
        return self._filter_existing(list_owned_files(self.path / self.manifest_name, new_files))

    def _filter_existing(self, names: Iterable[str]) -> set[str]:
        files = (name for name in names if (self.path / name).is_file())
        return {name for name in files if (self.path / name).resolve().is_relative_to(self.path)}

    def check_overwritable(self, names: Collection[str]) -> None:
        """Raise ``InputError`` if writing ``names`` would overwrite a file that no run wrote."""
        self._check_conflicts(names, self.find_owned_files(names))

    def _check_conflicts(self, names: Iterable[str], owned_files: Collection[str]) -> None:
        for name in names:
            for part in (Path(name), *Path(name).parents[:-1]):
                path = self.path / part
                conflicts = os.path.lexists(path) if part == Path(name) else path.is_file()
                if conflicts and part.as_posix() not in owned_files:
                    raise InputError(
                        f"{path} is in the way, and no earlier run is known to have written it. "
                        "Move it, or name another directory."
                    )

    @contextmanager
    def create_draft(
        self, details: Mapping[str, Any], replaces: Iterable[str] | None = None
    ) -> Iterator[Path]:
        """Yield an empty directory, whose files replace the earlier run's if the block succeeds.

        The manifest is written from ``details`` when the block ends. With ``replaces``, those files
        are replaced instead of the ones in the old manifest. The work directory is then deleted.
        """
        with atomic.create_scratch_directory(self.work_directory / "draft") as scratch:
            draft = scratch / "new"
            draft.mkdir()
            yield draft
            new_files = atomic.list_relative_paths(draft)
            write_manifest(draft / self.manifest_name, details, new_files)
            if replaces is None:
                old_files = self.find_owned_files(new_files)
            else:
                old_files = self._filter_existing([self.manifest_name, *replaces])
            self._swap_files(old_files, draft, scratch)
        shutil.rmtree(self.work_directory, ignore_errors=True)

    def _swap_files(self, old_files: Collection[str], draft: Path, backup: Path) -> None:
        """Move ``old_files`` to ``backup`` and the draft's files in. Roll back if interrupted."""
        # The old manifest leaves last and the new one arrives first, so every file is listed.
        outgoing = sorted(old_files, key=self.manifest_name.__eq__)
        incoming = sorted(atomic.list_relative_paths(draft), key=self.manifest_name.__ne__)
        self._check_conflicts(incoming, old_files)
        moves = [(self.path / name, backup / str(index)) for index, name in enumerate(outgoing)]
        moves += [(draft / name, self.path / name) for name in incoming]
        try:
            with ExitStack() as rollback:
                for source, target in moves:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    rollback.callback(_undo_move, source, target)
                    source.replace(target)
                rollback.pop_all()
        finally:
            parents = {part for name in outgoing + incoming for part in Path(name).parents[:-1]}
            _remove_empty_directories(self.path / part for part in sorted(parents, reverse=True))


def check_output_directory(path: atomic.PathLike, manifest_name: str) -> None:
    """Raise ``InputError`` now, before any long computation, if ``path`` could not be replaced."""
    with lock_output_directory(path, manifest_name):
        pass


def _undo_move(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.replace(source)


def _remove_empty_directories(directories: Iterable[Path]) -> None:
    for directory in directories:
        with suppress(OSError):
            directory.rmdir()


def _remove_lock_file(root: Path) -> None:
    _remove_empty_directories([root / WORK_DIRECTORY_NAME])
    with suppress(OSError):  # Windows refuses while the lock is held, and removes it on release.
        (root / LOCK_FILE_NAME).unlink()


@contextmanager
def lock_output_directory(
    path: atomic.PathLike,
    manifest_name: str,
    *,
    if_used: Literal["refuse", "replace", "share"] = "replace",
) -> Iterator[OutputDirectory]:
    """Lock a directory for one run, which may replace only the files that an earlier run wrote.

    The directory is created if needed, and removed again if the run writes nothing. A run that
    fails leaves the earlier files unchanged; on a full disk its work directory is deleted too.
    ``if_used`` says what to do with a directory that is not empty: refuse it and advise
    ``--force``; replace its files only if it has the manifest; or share it whatever it holds.
    """
    root = Path(path).resolve()
    ancestors, work_directory = (root, *root.parents), root / WORK_DIRECTORY_NAME
    if files := [part for part in ancestors if part.is_file()]:
        raise InputError(f"{files[0]} is a file, and a directory is needed.")
    directory = OutputDirectory(root, manifest_name)
    with atomic.clean_up_on_full_disk(work_directory, root), ExitStack() as stack:
        stack.callback(_remove_empty_directories, [part for part in ancestors if not part.exists()])
        root.mkdir(parents=True, exist_ok=True)
        try:
            stack.enter_context(filelock.FileLock(root / LOCK_FILE_NAME, blocking=False))
        except filelock.Timeout:
            raise InputError(
                f"Another run is writing to {path}. Wait until it ends, or name another directory."
            ) from None
        stack.callback(_remove_lock_file, root)
        if if_used != "share" and any(root.glob("[!.]*")):
            has_results = bool(directory.find_owned_files())
            if if_used == "refuse":
                problem = "holds earlier results" if has_results else "is not empty"
                fix = "replace them" if has_results else "write beside its files"
                raise InputError(f"{path} {problem}. Name another --out, or add --force to {fix}.")
            if not has_results:
                raise InputError(f"{path} holds files that rhsac did not write. Use another path.")
        directory.check_overwritable([manifest_name])
        # Again inside the stack, so that the work directory is deleted under the lock.
        with atomic.clean_up_on_full_disk(work_directory, root):
            yield directory
