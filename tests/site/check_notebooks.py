"""Run every notebook that the built book offers, as a reader would: a new kernel, no files."""

import nbformat
import pytest
from nbclient import NotebookClient

from rhsac.exercises import CORRECT, UNANSWERED
from rhsac.publish.myst import SOLUTION_HEADING
from tests.site.inspection import SITE, list_site_files


def differs_from_full_version(student):
    full = SITE / student.replace("downloads/student/", "downloads/notebooks/")
    return not full.exists() or full.read_bytes() != (SITE / student).read_bytes()


def assert_unanswered(name, directory):
    notebook = nbformat.read(SITE / name, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": directory}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    stdout = "".join(output.get("text", "") for output in outputs)
    assert CORRECT not in stdout
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    assert stdout.count(UNANSWERED) == sum("check(answer" in source for source in code)


@pytest.mark.parametrize("name", list_site_files("downloads/notebooks/**/*.ipynb"))
def test_a_notebook_runs_with_its_exercises_unanswered(workspace, name):
    assert_unanswered(name, workspace)


@pytest.mark.parametrize(
    "name", list(filter(differs_from_full_version, list_site_files("downloads/student/**/*.ipynb")))
)
def test_a_student_version_runs_and_has_no_solutions(workspace, name):
    text = (SITE / name).read_text()
    assert SOLUTION_HEADING not in text
    assert "<b>Solution</b>" not in text
    assert_unanswered(name, workspace)
