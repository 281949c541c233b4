"""Run the experiments on the book's studies; store their results, or check the stored ones."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.data.loading import load
from rhsac.errors import InputError, Unavailable
from rhsac.publish import plan, results, runner, sources
from rhsac.publish.agreement import check_storable, list_differences
from rhsac.publish.kernels import NotebookError
from rhsac.publish.parameters import assign_parameters

#: The experiments to run on each study.
type Selection = Mapping[str, Sequence[str]]


@dataclass
class Outcome:
    """The runs that are now up to date, and a message for each missing file or other error."""

    completed: list[runner.Run] = field(default_factory=list)
    unavailable: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def add_error(self, subject: object, error: Exception) -> None:
        messages = self.unavailable if isinstance(error, Unavailable) else self.errors
        messages.append(f"{subject}: {error}")


def _resolve_names(names: Sequence[str], known: Sequence[str], noun: str) -> list[str]:
    """Return ``names`` in the order of ``known``, or all of ``known`` if ``names`` is empty."""
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {noun} {name!r}. Choose from: {', '.join(known)}.")
    return [name for name in known if name in names or not names]


def _filter_runs(selection: Selection, predicate: Callable[[str, str], bool]) -> Selection:
    return {
        study: matches
        for study, experiments in selection.items()
        if (matches := [experiment for experiment in experiments if predicate(experiment, study)])
    }


def select_runs(studies: Sequence[str] = (), only: Sequence[str] = ()) -> Selection:
    """Map studies to experiments. Unless both are named, :mod:`.plan` decides the pairs.

    A run that would download raw arrays is omitted, unless their study is in ``studies``.
    """
    all_experiments = sources.list_experiment_names()
    for name in studies:
        if name in all_experiments:
            raise InputError(f"{name} is an experiment, not a study. Write: --only {name}")
    experiments = _resolve_names(only, all_experiments, "experiment")
    selection = dict.fromkeys(_resolve_names(studies, list(ALL_RECIPES), "study"), experiments)
    if studies and only:
        return selection

    def is_selected(experiment: str, study: str) -> bool:
        raw_study = plan.RAW_PARTNERS.get((experiment, study), study)
        skips_download = raw_study in large_downloads and raw_study not in studies
        return plan.is_planned(experiment, study) and not skips_download

    large_downloads = {name for name, recipe in ALL_RECIPES.items() if recipe.needs_large_download}
    return _filter_runs(selection, is_selected)


def select_book_runs() -> Selection:
    """Select the runs with no stored result, and those whose local result hides the stored one."""
    root = results.get_results_directory()
    return _filter_runs(
        select_runs(),
        lambda name, study: not plan.is_stored(study) or (root / study / name).is_dir(),
    )


def select_stored_runs(studies: Sequence[str] = (), only: Sequence[str] = ()) -> Selection:
    """Like :func:`select_runs`, but only among the runs whose results the book stores."""
    planned = _filter_runs(select_runs(studies, only), plan.is_planned)
    selection = {study: names for study, names in planned.items() if plan.is_stored(study)}
    for study in studies:
        if study not in selection:
            experiments = " or ".join(only) or "any experiment"
            raise InputError(f"The book stores no results of {experiments} for {study}.")
    return selection


def select_checked_runs(studies: Sequence[str] = (), only: Sequence[str] = ()) -> Selection:
    """Like :func:`select_stored_runs`; with no names, only the runs that are quick to check."""
    selection = select_stored_runs(studies, only)
    return selection if studies or only else _filter_runs(selection, plan.is_checked)


def _get_overrides(
    selection: Selection, parameters: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    experiments = sorted({*names for names in selection.values()})
    return assign_parameters(
        parameters, {name: runner.read_experiment(name) for name in experiments}
    )


def choose_results_directory(selection: Selection, parameters: Mapping[str, Any]) -> Path:
    """Return the book's results directory, or a separate one for non-default ``parameters``."""
    overrides = {**values for values in _get_overrides(selection, parameters).values()}
    if not overrides:
        return results.get_results_directory()
    # Equal parameters give the same directory, so that an interrupted command can resume.
    digest = hashlib.sha256(json.dumps(overrides, sort_keys=True).encode()).hexdigest()[:8]
    return results.get_results_directory() / results.USER_RUNS / f"parameters-{digest}"


def update_results(
    selection: Selection, root: Path, parameters: Mapping[str, Any], force: bool = False
) -> Outcome:
    """Bring the results under ``root`` up to date for the selected studies and experiments."""
    overrides = _get_overrides(selection, parameters)
    outcome, runs, sizes = Outcome(), [], {}
    for source, experiments in selection.items():
        try:
            study = load(source)
        except (InputError, Unavailable) as error:
            outcome.add_error(source, error)
            results.record_reasons(root / source, dict.fromkeys(experiments, str(error)))
            continue
        checksum, sizes[source] = study.checksum(), study.X.size
        for name in experiments:
            runs.append(runner.Run(name, source, checksum, root / source / name, overrides[name]))
    # The largest studies go first, so that no core is left with a long run at the end.
    runs.sort(key=lambda run: -sizes[run.source])
    return execute_runs(runs, outcome, force)


def execute_runs(runs: Sequence[runner.Run], outcome: Outcome, force: bool = False) -> Outcome:
    """Execute ``runs``, on any study, and record each failure in ``outcome`` and on disk."""
    for run in runs:
        results.record_reasons(run.out.parent, {run.experiment: None})
    failures = runner.run_experiments(runs, force=force)
    outcome.completed += [run for run in runs if run not in failures]
    for run, failure in failures.items():
        last_line = str(failure).strip().rpartition("\n")[2]
        if run.parameters and isinstance(failure, NotebookError):
            # The user's parameters are the likely cause, and a traceback would not help.
            settings = ", ".join(f"{name}={value}" for name, value in run.parameters.items())
            failure = InputError(f"with {settings}: {last_line}")
        outcome.add_error(run, failure)
        results.record_reasons(run.out.parent, {run.experiment: last_line})
    return outcome


def store_results(selection: Selection) -> Outcome:
    """Execute the due runs and, unless one fails, copy the results into ``book/stored``.

    A study that is unavailable keeps its stored results.
    """
    if sources.ROOT.is_relative_to(sources.PACKAGE):
        raise InputError("--store needs a checkout: it would write into the installed package.")
    outcome = update_results(selection, results.get_results_directory(), {})
    if outcome.completed and not outcome.errors:
        check_storable(results.read(run.out) for run in outcome.completed)
        for run in outcome.completed:
            results.copy_result(results.read(run.out), results.STORED / run.source / run.experiment)
        print(f"Stored in {results.STORED}")
    return outcome


def check_stored_results(selection: Selection) -> Outcome:
    """Recompute the results in a temporary directory, and compare them with the stored ones."""
    with tempfile.TemporaryDirectory(prefix="rhsac-") as scratch:
        outcome = update_results(selection, Path(scratch), {})
        for run in sorted(outcome.completed, key=str):
            messages = ["nothing is stored; run rhsac reproduce --store"]
            if (stored := results.STORED / run.source / run.experiment).is_dir():
                messages = list_differences(results.read(stored), results.read(run.out))
            outcome.errors += [f"{run}: {message}" for message in messages]
    if not outcome.errors and not outcome.unavailable:
        print("The stored results agree with this run.")
    return outcome
