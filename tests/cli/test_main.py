import subprocess
import sys

from rhsac.cli import main
from rhsac.data.catalog.recipes import list_study_files
from rhsac.pathways.annotation_files import ANNOTATION_FILES
from tests.workspace import workspace as workspace


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rhsac", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "numba", "nbformat", "sphinx"}
    assert "reproduce" in process.stdout


def test_fetch_copies_the_available_files_and_reports_the_rest(workspace, monkeypatch, capsys):
    (workspace / "local").mkdir()
    (workspace / "local" / "GSE17846_series_matrix.txt.gz").write_bytes(b"any")
    monkeypatch.setenv("RHSAC_DATA", "local")
    assert main(["fetch", "class"]) == 1
    assert [path.name for path in (workspace / "class").iterdir()] == [
        "GSE17846_series_matrix.txt.gz"
    ]
    output = capsys.readouterr()
    file_count = len(list_study_files()) + len(ANNOTATION_FILES)
    assert f"1 of {file_count} files" in output.out
    assert output.err.count("\n") == file_count - 1
