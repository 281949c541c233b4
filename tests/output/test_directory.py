import errno
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rhsac import InputError
from rhsac.output.atomic import list_relative_paths, replace_atomically
from rhsac.output.directory import lock_output_directory


def write_run(out, files, **options):
    with (
        lock_output_directory(out, "run.json", **options) as directory,
        directory.create_draft({"format": 2}) as draft,
    ):
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)


def list_names(out):
    return sorted(path.name for path in out.iterdir())


def read_contents(out):
    return {name: (out / name).read_text() for name in list_relative_paths(out)}


def test_a_run_replaces_the_owned_files_and_no_others(tmp_path):
    write_run(tmp_path, {"a": "1", "gone/deep/b": "1", "shared/c": "1"})
    (tmp_path / "shared" / "notes").write_text("mine")
    write_run(tmp_path, {"a": "2"})
    assert json.loads((tmp_path / "run.json").read_text()) == {"format": 2, "files": ["a"]}
    assert list_names(tmp_path) == ["a", "run.json", "shared"]
    assert list_relative_paths(tmp_path) == ["a", "run.json", "shared/notes"]
    assert (tmp_path / "a").read_text() == "2"


@pytest.mark.parametrize("name", ["notes", "notes/inside"])
def test_a_foreign_file_is_never_overwritten(tmp_path, name):
    write_run(tmp_path, {"a": "1"})
    (tmp_path / "notes").write_text("mine")
    before = read_contents(tmp_path)
    with pytest.raises(InputError, match="notes is in the way"):
        write_run(tmp_path, {"a": "2", name: "2"})
    assert read_contents(tmp_path) == before


def test_a_manifest_owns_nothing_outside_its_directory(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "run.json").write_text('{"files": ["../mine"]}')
    write_run(tmp_path / "out", {"a": "1"})
    assert (tmp_path / "mine").read_text() == "mine"


def test_if_used_decides_about_a_non_empty_directory(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(InputError, match="files that rhsac did not write"):
        write_run(tmp_path, {"a": "1"})
    with pytest.raises(InputError, match=r"is not empty.*--force"):
        write_run(tmp_path, {"a": "1"}, if_used="refuse")
    write_run(tmp_path, {"a": "1"}, if_used="share")
    with pytest.raises(InputError, match=r"holds earlier results.*--force"):
        write_run(tmp_path, {"a": "2"}, if_used="refuse")
    with pytest.raises(InputError, match="notes is a file"):
        write_run(tmp_path / "notes" / "below", {"a": "1"})


def test_a_second_run_is_refused_until_the_first_ends_or_dies(tmp_path):
    script = (
        "import sys; from rhsac.output.directory import lock_output_directory\n"
        "with lock_output_directory(sys.argv[1], 'run.json') as directory:\n"
        "    (directory.work_directory / 'stage').write_text('done'); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as first:
        first.stdout.readline()
        for _ in range(2):  # A refusal must not release the lock.
            with pytest.raises(InputError, match="Another run is writing to"):
                write_run(tmp_path, {"a": "2"}, if_used="share")
        first.kill()
    with lock_output_directory(tmp_path, "run.json", if_used="refuse") as directory:
        assert (directory.work_directory / "stage").read_text() == "done"


def test_work_survives_an_interruption_but_not_a_finished_run(tmp_path):
    with pytest.raises(KeyboardInterrupt), lock_output_directory(tmp_path, "run.json") as directory:
        (directory.work_directory / "stage").write_text("done")
        with directory.create_draft({}) as draft:
            (draft / "a").write_text("half")
            raise KeyboardInterrupt
    assert list_relative_paths(tmp_path) == [".unfinished/stage"]
    write_run(tmp_path, {"a": "1"})
    assert list_names(tmp_path) == ["a", "run.json"]


def test_a_run_that_writes_nothing_leaves_no_directory(tmp_path):
    with pytest.raises(InputError), lock_output_directory(tmp_path / "new" / "out", "run.json"):
        raise InputError
    assert not list_names(tmp_path)


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("step", range(6))
def test_a_swap_interrupted_at_any_move_is_undone(tmp_path, monkeypatch, step, moved):
    write_run(tmp_path, {"a": "1", "t/b": "1"})
    before, original_replace, count = read_contents(tmp_path), Path.replace, iter(range(99))

    def replace(source, target):
        stop = next(count) == step
        if moved or not stop:
            original_replace(source, target)
        if stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(KeyboardInterrupt):
        write_run(tmp_path, {"a": "2", "u/c": "2"})
    assert read_contents(tmp_path) == before
    assert list_names(tmp_path) == ["a", "run.json", "t"]


def test_a_full_disk_names_the_directory_and_frees_what_was_written(tmp_path):
    write_run(tmp_path, {"a": "1"})
    before = read_contents(tmp_path)
    with pytest.raises(OSError, match="No space") as caught:  # noqa: SIM117
        with lock_output_directory(tmp_path, "run.json") as directory:
            (directory.work_directory / "stage").write_text("large")
            with directory.create_draft({}) as draft, replace_atomically(draft / "a"):
                raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path)
    assert read_contents(tmp_path) == before


def test_a_short_write_by_numpy_names_the_file(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with (
            pytest.raises(OSError, match=r"a\.npy"),
            replace_atomically(tmp_path / "a.npy") as draft,
        ):
            resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, limits[1]))
            np.save(draft, np.zeros(10**6))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list_names(tmp_path)


def test_a_scratch_directory_has_the_permissions_of_any_new_directory(tmp_path):
    (tmp_path / "plain").mkdir()
    with replace_atomically(tmp_path / "a") as draft:
        draft.write_text("1")
        assert draft.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
