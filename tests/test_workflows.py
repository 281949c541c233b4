"""What the workflows and the notebooks' install cell promise."""

import re
import sys
import tomllib
from importlib.metadata import version

import yaml
from IPython.core.interactiveshell import InteractiveShell
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import plan, sources
from rhsac.publish.repository import Repository

PROJECT = tomllib.loads((sources.ROOT / "pyproject.toml").read_text())["project"]


def test_publishing_waits_for_every_series_of_the_paper():
    text = (sources.ROOT / ".github" / "workflows" / "publish.yml").read_text()
    jobs = yaml.safe_load(text)["jobs"]
    steps = jobs["build"]["steps"]
    (series,) = (step for step in steps if step.get("id") == "series")
    papers = [name for name, recipe in RECIPES.items() if recipe.kind == "paper"]
    papers = [name for name in papers if not plan.is_stored(name)]
    assert series["run"].split() == ["rhsac", "reproduce", *papers]
    assert "steps.series.outcome != 'success'" in steps[-1]["if"] and "exit 1" in steps[-1]["run"]
    assert all("build" in job["needs"] for name, job in jobs.items() if name != "build")


def test_the_constraints_pin_every_declared_dependency():
    lines = (sources.ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; .+)?", line) for line in lines)
    pins = {canonicalize_name(pin.name): pin for pin in map(Requirement, lines)}
    groups = [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    for requirement in (Requirement(line) for group in groups for line in group):
        if requirement.name != "rhsac":
            (specifier,) = pins[canonicalize_name(requirement.name)].specifier
            assert specifier.version in requirement.specifier


def test_every_installer_uses_the_constraints_and_the_required_python():
    python_version = (sources.ROOT / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={python_version}"
    patterns = ("Makefile", "environment.yml", ".github/workflows/*", ".devcontainer/*")
    texts = [path.read_text() for pattern in patterns for path in sources.ROOT.glob(pattern)]
    for text in (*texts, Repository("Owner", "name").dockerfile):
        assert text.count("--constraint constraints.txt") >= max(text.count("pip install"), 1)
        assert set(re.findall(r"python[:=](3[\d.]+)", text)) <= {python_version}


def test_the_published_artifacts_include_hidden_files():
    workflow = yaml.safe_load((sources.ROOT / ".github/workflows/publish.yml").read_text())
    steps = workflow["jobs"]["build"]["steps"]
    uploads = [step["with"] for step in steps if "upload" in step.get("uses", "")]
    assert [inputs.get("include-hidden-files") for inputs in uploads] == [True, True]


def test_the_install_cell_pins_the_running_kernel(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell, pip_calls = InteractiveShell(ipython_dir=str(tmp_path)), []
    shell.register_magic_function(pip_calls.append, magic_name="pip")
    cell = shell.transform_cell(Repository("Owner", "name").install_cell)
    exec(cell, shell.user_ns)
    assert not pip_calls, "the package is installed"
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    exec(cell, shell.user_ns)
    pip_arguments = pip_calls[0].split()
    assert pip_arguments[:3] == ["install", "-q", "git+https://github.com/Owner/name"]
    assert {f"{name}=={version(name)}" for name in ("ipykernel", "jupyter_client")} <= set(
        pip_arguments
    )


def test_the_citation_names_this_version():
    citation = yaml.safe_load((sources.ROOT / "CITATION.cff").read_text())
    assert citation["version"] == version("rhsac")
