import shutil
import textwrap

import pytest

from rhsac.publish import runner, sources
from tests.workspace import workspace as workspace

HEADER = """\
# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---
"""


@pytest.fixture
def write_notebook():
    def write_file(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER + textwrap.dedent(text))
        runner.read_experiment.cache_clear()

    return write_file


@pytest.fixture
def root(tmp_path, workspace, monkeypatch):
    """A source root with the real book's settings and no pages."""
    directory = tmp_path / "root"
    shutil.copytree(sources.ROOT / "book" / "_static", directory / "book" / "_static")
    for name in ("_config.yml", "book/references.bib"):
        shutil.copyfile(sources.ROOT / name, directory / name)
    (directory / "notebooks").mkdir()
    monkeypatch.setattr(sources, "ROOT", directory)
    yield directory
    runner.read_experiment.cache_clear()
