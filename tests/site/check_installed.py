"""Install the wheel in a clean environment outside the checkout, and use it there."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from bs4 import BeautifulSoup

import rhsac
from rhsac.publish import sources


def get_modification_times(directory):
    """Return each file's modification time, except in bytecode caches."""
    paths = (path for path in directory.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


def test_the_wheel_builds_the_book_and_analyses_a_study(tmp_path, workspace):
    environment = tmp_path / "environment"
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": environment}))
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run_command(*command):
        subprocess.run(command, cwd=workspace, env=variables, check=True)

    run_command(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", sources.ROOT)
    venv.create(environment, with_pip=True)
    run_command(scripts / "python", "-m", "pip", "install", "--quiet", *tmp_path.glob("dist/*.whl"))
    before = get_modification_times(environment)

    run_command(scripts / "rhsac", "book")
    for page in sources.find_pages(sources.ROOT):
        assert (workspace / "_build" / "html" / f"{page}.html").is_file()
    overview = (workspace / "_build/html/book/studies/overview.html").read_text()
    assert "breast_er companion stored" in BeautifulSoup(overview, "html.parser").get_text(
        " ", strip=True
    )

    study = rhsac.simulate(30, 40)
    study.X.assign(diagnosis=study.y).to_csv(workspace / "mine.csv", index_label="sample")
    run_command(
        scripts / "rhsac", "analyze", "mine.csv", "--label", "diagnosis", "--out", "analysis"
    )
    assert list((workspace / "analysis").glob("*.html"))

    assert get_modification_times(environment) == before
