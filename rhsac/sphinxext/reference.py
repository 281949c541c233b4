"""The listings on the reference pages that are generated from the code, as MyST."""

import argparse
import pkgutil
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import rhsac
from rhsac.cli import build_parser
from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import plan, results, runner
from rhsac.publish.parameters import read_parameter_defaults
from rhsac.publish.sources import list_experiment_names
from rhsac.versions import get_versions

API = tomllib.loads(Path(__file__).with_name("api.toml").read_text())
BOOK_PACKAGES = ("matplotlib", "seaborn", "GEOparse", "jupyter-book", "jupytext", "papermill")


def insert_listings(markdown: str, page_seconds: Mapping[str, float]) -> str:
    """Replace each ``<!-- generated: NAME -->`` by the listing of that name."""
    page_times = [(f"{{doc}}`/{page}`", f"{seconds:.1f}") for page, seconds in page_seconds.items()]
    renderers: dict[str, Callable[[], str]] = {
        "api": render_api,
        "command line": render_commands,
        "parameters": render_parameters,
        "experiment times": render_experiment_times,
        "page times": lambda: _render_table(["Page", "Seconds"], page_times),
        "versions": render_versions,
    }
    return re.sub(r"<!-- generated: (.+?) -->", lambda match: renderers[match[1]](), markdown)


def _render_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cell.replace('|', r'\|') for cell in row)} |" for row in lines)


def _render_directive(name: str, value: Any) -> str:
    if not callable(value):
        return f".. py:data:: {name}\n   :value: {value!r}"
    if not isinstance(value, type):
        return f".. autofunction:: {name}"
    # The two fitted properties are listed with the other fitted attributes.
    excluded = ["limit_parameter", "tuning", "clusters_", "labels_"]
    # scikit-learn adds these to every estimator, with links to its own manual.
    excluded += [member for member in dir(value) if re.fullmatch(r"set_\w+_request", member)]
    directive = f".. autoclass:: {name}\n   :members:\n   :exclude-members: {', '.join(excluded)}"
    if name in API["with_inherited_members"]:
        directive += "\n   :inherited-members: BaseEstimator, TransformerMixin"
    return directive


def resolve_api_names() -> dict[str, Any]:
    """Map each name on the API page to its object, in the page's order within a section."""
    top_level_names = [f"rhsac.{name}" for name in rhsac.__all__]
    names = [*API["first_names"], *top_level_names, *API["submodule_names"]]
    return {name: pkgutil.resolve_name(name) for name in names}


def render_api() -> str:
    """Render every public name's docstring, by section. A name's anchor is the name itself."""
    sections = {title: [f"## {title}"] for title in API["sections"]}
    for name, value in resolve_api_names().items():
        package = getattr(value, "__module__", "rhsac.evaluation").split(".")[1]  # DELTAS has none
        (title,) = (title for title, packages in API["sections"].items() if package in packages)
        sections[title].append(f"```{{eval-rst}}\n{_render_directive(name, value)}\n```")
    return "\n\n".join("\n\n".join(blocks) for blocks in sections.values())


def render_commands() -> str:
    """Render each command's help, as ``--help`` prints it."""
    sections = []
    for name, parser in build_parser()[1].items():
        parser.formatter_class = lambda prog: argparse.HelpFormatter(prog, width=78)
        sections.append(f"## rhsac {name}\n\n```text\n{parser.format_help()}```")
    return "\n\n".join(sections)


def render_parameters() -> str:
    """Render each experiment's parameter names."""
    rows = []
    for name in list_experiment_names():
        parameters = ", ".join(
            f"`{key}`" for key in read_parameter_defaults(runner.read_experiment(name))
        )
        rows.append((f"[{name}](/notebooks/experiments/{name}.py)", parameters))
    return _render_table(["Experiment", "Parameters"], rows)


def _format_run_time(experiment: str, study: str) -> str:
    if not (result := results.find(experiment, study)):
        return "\u2013"
    seconds = result.provenance.get("seconds", "untimed")
    return f"*{seconds}*" if result.stored else str(seconds)


def render_experiment_times() -> str:
    """Render the seconds that each experiment took on each study, or on all its cohorts."""
    names = [name for name in list_experiment_names() if name not in plan.STUDIES_BY_EXPERIMENT]
    rows = [[f"`{study}`", *(_format_run_time(name, study) for name in names)] for study in RECIPES]
    blocks = [_render_table(["Study", *(name.replace("_", " ") for name in names)], rows)]
    for name in plan.STUDIES_BY_EXPERIMENT:
        times = [result.provenance.get("seconds", 0) for result in results.collect(name).values()]
        if any(times):
            blocks.append(f"`{name}` took {sum(times):,.0f} seconds over {len(times)} studies.")
    return "\n\n".join(blocks)


def render_versions() -> str:
    """Render the versions in this build, beside those that computed the stored results."""
    stored = [results.read(path).provenance["versions"] for path in results.STORED.glob("*/*/")]
    rows = [
        (name, current, ", ".join(sorted({record[name] for record in stored if name in record})))
        for name, current in (get_versions() | {p: version(p) for p in BOOK_PACKAGES}).items()
    ]
    return _render_table(["Package", "This build", "Stored results"], rows)
