"""Run experiment notebooks on studies, and skip the runs whose results are up to date."""

import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from rhsac.data.remote.download import find_local_files
from rhsac.errors import InputError
from rhsac.output.directory import check_output_directory
from rhsac.pathways.annotation_files import ANNOTATION_FILES
from rhsac.publish import kernels, results, sources
from rhsac.versions import get_versions

#: The paths in the package that compute no result, so that editing them makes no run due.
PRESENTATION_PATHS = (
    *("_source/", "analysis/report/", "answers/", "claims/", "cli/", "figures/", "plots/"),
    *("publish/", "sphinxext/", "display.py", "exercises.py", "links.py", "toy.py"),
)


@dataclass(frozen=True)
class Run:
    """One experiment notebook on one study, with ``out`` as its output directory.

    ``source`` is the notebook's ``study`` parameter: a recipe's name or an absolute path.
    ``checksum`` is that of the loaded study. ``parameters`` are the notebook's other parameters,
    where they differ from its defaults.
    """

    experiment: str
    source: str
    checksum: str
    out: Path
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        return f"{Path(self.source).name}: {self.experiment}"

    def compute_fingerprint(self) -> str:
        """Return a hash of the input, the parameters and the code."""
        code = [
            cell.source
            for cell in read_experiment(self.experiment).cells
            if cell.cell_type == "code"
        ]
        inputs: list[Any] = [self.checksum, dict(self.parameters), code, hash_library()]
        if self.experiment == "pathways":
            for file in ANNOTATION_FILES:
                inputs += [(file.name, p.stat().st_size) for p in find_local_files(file.name)[:1]]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()

    def is_due(self) -> bool:
        """Return whether ``out`` lacks complete results with this run's fingerprint."""
        try:
            provenance = results.read(self.out).provenance
        except InputError:
            return True
        return provenance.get("fingerprint") != self.compute_fingerprint()


@cache
def read_experiment(experiment: str) -> nbformat.NotebookNode:
    """Read an experiment's notebook."""
    return sources.read_notebook(sources.ROOT / sources.EXPERIMENTS / f"{experiment}.py")


@cache
def hash_library() -> str:
    """Return a hash of the package versions, and of the code and data that compute results."""
    digest = hashlib.sha256(json.dumps(get_versions()).encode())
    for path in sorted([*sources.PACKAGE.rglob("*.py"), *sources.PACKAGE.rglob("*.toml")]):
        if not path.relative_to(sources.PACKAGE).as_posix().startswith(PRESENTATION_PATHS):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def run_experiments(runs: Sequence[Run], *, force: bool = False) -> dict[Run, kernels.Failure]:
    """Execute the runs that are due, in parallel, and return the errors of those that failed.

    Each run's ``out`` is replaced as soon as that run succeeds, and is otherwise left unchanged.
    """
    hash_library()  # Cached now, so that an edit during a run leaves that run due.
    due_runs = [run for run in runs if force or run.is_due()]
    if runs:
        print(f"Experiments: {len(due_runs)} to run, {len(runs) - len(due_runs)} up to date.")
    for run in due_runs:
        check_output_directory(run.out, results.MANIFEST_NAME)
    failures: dict[Run, kernels.Failure] = {}
    with tempfile.TemporaryDirectory(prefix="rhsac-") as scratch:
        drafts = {run: Path(scratch, str(index)) for index, run in enumerate(due_runs)}
        tasks = {
            run: (
                read_experiment(run.experiment),
                {**run.parameters, "study": run.source, "out": str(out)},
            )
            for run, out in drafts.items()
        }
        with kernels.execute_notebooks(tasks) as outcomes:
            for run, outcome in outcomes:
                if not isinstance(outcome, kernels.ExecutedNotebook):
                    failures[run] = outcome
                elif not drafts[run].exists():
                    failures[run] = kernels.NotebookError("The notebook saved no results in `out`.")
                else:
                    results.copy_result(
                        results.read(drafts[run]),
                        run.out,
                        nbformat.writes(outcome.notebook),
                        fingerprint=run.compute_fingerprint(),
                        seconds=round(outcome.seconds, 1),
                    )
    return failures
