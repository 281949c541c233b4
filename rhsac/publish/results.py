"""Save an experiment's tables with their provenance, and find them again for the book."""

import itertools
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.display import escape_markdown
from rhsac.errors import InputError
from rhsac.output.atomic import PathLike, replace_atomically
from rhsac.output.directory import lock_output_directory
from rhsac.output.manifest import read_manifest
from rhsac.output.tables import read_csv, write_csv
from rhsac.publish import plan, sources
from rhsac.versions import get_versions
lazy from rhsac.data.study import Study

FORMAT = 1
STORED = sources.ROOT / "book" / "stored"
MANIFEST_NAME = "provenance.json"
REASONS_FILE_NAME = "not_run.json"
#: The subdirectory of the results directory for runs that the book does not show.
USER_RUNS = "mine"


def get_results_directory() -> Path:
    """Return ``RHSAC_RESULTS``, or else ``results`` in the working directory."""
    return Path(os.environ.get("RHSAC_RESULTS") or "results").resolve()


def _create_run_directory() -> Path:
    for number in itertools.count(1):
        path = get_results_directory() / USER_RUNS / f"run-{number}"
        with suppress(FileExistsError):  # mkdir is atomic, so concurrent runs get distinct numbers.
            path.mkdir(parents=True)
            break
    return path


@dataclass(frozen=True)
class Result:
    """One experiment's tables for one study. ``result["errors"]`` is the table of that name."""

    path: Path
    provenance: dict[str, Any]

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name."""
        return {name: read_csv(self.path / f"{name}.csv") for name in self.provenance["tables"]}

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.provenance["tables"]

    @property
    def study(self) -> str:
        """The study's name."""
        return self.provenance["study"]

    @property
    def title(self) -> str:
        """The study's title."""
        return self.provenance["title"]

    @property
    def kind(self) -> str:
        """The study's kind: paper, companion, simulated or user."""
        return self.provenance["kind"]

    @property
    def parameters(self) -> dict[str, Any]:
        """The notebook's parameters."""
        return self.provenance["parameters"]

    @property
    def stored(self) -> bool:
        """Whether this result ships with the book, as opposed to a local run."""
        return self.path.is_relative_to(STORED)

    @property
    def source_note(self) -> str:
        """A sentence that says where the numbers come from."""
        if self.stored:
            return f"These are stored results; `rhsac reproduce {self.study}` computes them again."
        return "These results were computed on the computer that built this page."


def save(
    out: PathLike | None,
    study: Study,
    *,
    experiment: str,
    parameters: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
) -> None:
    """Write an experiment's tables and their provenance, atomically.

    Parameters
    ----------
    out : path or None
        The output directory. With None, a run on one of the book's studies goes to a new
        ``results/mine/run-<number>/<study>/<experiment>``, which leaves the book's results
        unchanged, and any other goes to ``results/<study>/<experiment>``. The path is printed.
    study : Study
        The input, whose name and checksum are recorded.
    experiment : str
        The notebook's name.
    parameters : dict
        The notebook's parameters, including the seed.
    tables : dict of str to DataFrame
        Tidy tables. Their indexes are not saved.
    """
    provenance = {
        "format": FORMAT,
        "experiment": experiment,
        "study": study.name,
        "title": study.title,
        "kind": study.kind,
        "checksum": study.checksum(),
        "parameters": dict(parameters),
        "tables": list(tables),
        "versions": get_versions(),
        "date": datetime.now(UTC).date().isoformat(),
    }
    name = Path(study.name).name
    # The notebook's code may have been edited, so a manual run never replaces the book's results.
    is_isolated = not out and name.casefold() in ALL_RECIPES
    root = _create_run_directory() if is_isolated else get_results_directory()
    path = Path(out or root / name / experiment)
    with (
        lock_output_directory(path, MANIFEST_NAME) as output,
        output.create_draft(provenance) as draft,
    ):
        for table_name, table in tables.items():
            write_csv(table.reset_index(drop=True), draft / f"{table_name}.csv")
    if not out:
        print(f"Saved in {path}")
    if is_isolated:
        print(
            "The book's results are unchanged. To see yours in a chapter, put this in its first "
            f'cell:\n\nimport os\nos.environ["RHSAC_RESULTS"] = {str(root)!r}'
        )


def read(path: PathLike) -> Result:
    """Open a directory that :func:`save` wrote.

    Returns
    -------
    Result
        Its tables and their provenance.
    """
    path = Path(path)
    try:
        provenance = read_manifest(path / MANIFEST_NAME)
    except (OSError, ValueError) as error:
        message = f"Cannot read {path / MANIFEST_NAME}: {error}. Run the experiment again."
        raise InputError(message) from None
    if provenance.get("format") != FORMAT:
        raise InputError(f"The results in {path} are not in format {FORMAT}. Run them again.")
    for name in provenance["tables"]:
        if not (path / f"{name}.csv").is_file():
            raise InputError(f"The results in {path} lack {name}.csv. Run the experiment again.")
    return Result(path, provenance)


def copy_result(result: Result, out: Path, notebook_json: str = "", **details: Any) -> None:
    """Replace ``out`` with a result's tables, and add ``details`` to its provenance."""
    provenance = result.provenance | details
    with (
        lock_output_directory(out, MANIFEST_NAME) as output,
        output.create_draft(provenance) as draft,
    ):
        for name in provenance["tables"]:
            shutil.copyfile(result.path / f"{name}.csv", draft / f"{name}.csv")
        if notebook_json:
            (draft / "notebook.ipynb").write_text(notebook_json)


def find(experiment: str, study: str) -> Result | None:
    """Find one experiment's result for one study.

    Returns
    -------
    Result or None
        The local result, or else the stored one, or else None.
    """
    for root in (get_results_directory(), STORED):
        if (root / study / experiment / MANIFEST_NAME).is_file():
            result = read(root / study / experiment)
            # A user's study may have the same name as one of the book's.
            if study not in ALL_RECIPES or result.kind == ALL_RECIPES[study].kind:
                return result
    return None


def collect(experiment: str) -> dict[str, Result]:
    """Find one experiment's results for all the book's studies.

    Returns
    -------
    dict of str to Result
        By study, in the book's order. A study with no result is omitted.
    """
    studies = plan.list_studies(experiment)
    return {study: result for study in studies if (result := find(experiment, study))}


def _read_reasons(study_directory: Path) -> dict[str, str]:
    path = study_directory / REASONS_FILE_NAME
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}. Delete it, and run again.") from None


def record_reasons(study_directory: Path, reasons: Mapping[str, str | None]) -> None:
    """Record why each experiment did not run. None removes an earlier reason."""
    merged = {**_read_reasons(study_directory), **reasons}
    if remaining := {experiment: reason for experiment, reason in merged.items() if reason}:
        with replace_atomically(study_directory / REASONS_FILE_NAME) as draft:
            draft.write_text(json.dumps(remaining, indent=1) + "\n")
    else:
        (study_directory / REASONS_FILE_NAME).unlink(missing_ok=True)


def describe_missing_results(experiment: str) -> str:
    """Return Markdown that lists the studies with no result, and why; or ``""``."""
    missing = [study for study in plan.list_studies(experiment) if not find(experiment, study)]
    if not missing:
        return ""
    lines = []
    for study in missing:
        reasons = _read_reasons(get_results_directory() / study)
        reason = reasons.get(experiment, "It has not been tried here.")
        # The first sentence is the cause. The rest is a remedy, which the command prints.
        cause = escape_markdown(reason.partition(". ")[0].removesuffix("."))
        lines.append(f"- **{escape_markdown(ALL_RECIPES[study].title)}**: not run. {cause}.")
    pronoun = "it" if len(missing) == 1 else "them"
    return "\n".join([*lines, "", f"To run {pronoun}: `rhsac reproduce {' '.join(missing)}`."])
