import json

import numpy as np
import pytest

from rhsac import InputError
from rhsac.output.atomic import list_relative_paths
from rhsac.output.directory import lock_output_directory
from rhsac.output.manifest import read_manifest, write_manifest


def create_files(directory, names):
    for name in names:
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text("old")


def replace_files(path, manifest_name, new_file):
    with (
        lock_output_directory(path, manifest_name) as directory,
        directory.create_draft({}) as draft,
    ):
        (draft / new_file).write_text("new")


def test_a_manifest_round_trips_with_numpy_values_and_does_not_list_itself(tmp_path):
    path = tmp_path / "run.json"
    write_manifest(path, {"seed": np.int64(3), "files": ["stale"]}, ["b", "run.json", "a"])
    assert read_manifest(path) == json.loads(path.read_text()) == {"seed": 3, "files": ["a", "b"]}


@pytest.mark.parametrize(
    ("name", "text", "owned_files"),
    [
        ("study.json", '{"format": 2}', ["values.npy"]),
        ("provenance.json", '{"format": 1, "tables": ["a"]}', ["a.csv", "notebook.ipynb"]),
        (".rhsac-site", ".buildinfo\nbook/index.html", [".buildinfo", "book/index.html"]),
        (".links.json", '{"/book/index": "start.ipynb"}', []),
    ],
)
def test_a_released_manifest_owns_only_what_that_release_wrote(tmp_path, name, text, owned_files):
    (tmp_path / name).write_text(text)
    create_files(tmp_path, [*owned_files, "start.ipynb", "user.csv"])
    replace_files(tmp_path, name, "new.txt")
    assert set(list_relative_paths(tmp_path)) == {name, "new.txt", "start.ipynb", "user.csv"}
    assert read_manifest(tmp_path / name) == {"files": ["new.txt"]}


def test_a_released_link_table_keeps_its_addresses(tmp_path):
    (tmp_path / ".links.json").write_text('{"/book/index": "start.ipynb"}')
    assert read_manifest(tmp_path / ".links.json")["addresses"] == {"/book/index": "start.ipynb"}


@pytest.mark.parametrize("text", ["", '{"form', "[]"])
def test_corrupt_provenance_is_repaired_but_a_corrupt_run_json_is_left_alone(tmp_path, text):
    create_files(tmp_path, ["a.csv", "user.csv"])
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(InputError, match="files that rhsac did not write"):
        replace_files(tmp_path, "run.json", "a.csv")
    (tmp_path / "run.json").rename(tmp_path / "provenance.json")
    replace_files(tmp_path, "provenance.json", "a.csv")
    assert [(tmp_path / name).read_text() for name in ("a.csv", "user.csv")] == ["new", "old"]
