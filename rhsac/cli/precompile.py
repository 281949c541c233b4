"""The command that fills Numba's cache. The Binder and dev container builds run it."""

import argparse
from typing import Any

lazy from rhsac.analysis.run import analyze
lazy from rhsac.data.loading import load
lazy from rhsac.evaluation.comparison import compare
lazy from rhsac.evaluation.curves import delta_sweep
lazy from rhsac.methods.panel.estimator import Panel


def register_commands(commands: Any) -> None:
    """Add ``precompile``."""
    commands.add_parser(
        "precompile",
        help="compile the kernels now, so that the first run does not",
        description="Run a small sweep, comparison, analysis and panel fit on the simulated study. "
        "The compiled kernels are cached, and the results are discarded.",
    ).set_defaults(run=_compile_kernels)


def _compile_kernels(arguments: argparse.Namespace) -> int:
    study = load("simulated")
    delta_sweep(study.X, study.y, n_bootstraps=2)
    compare(study.X, study.y, n_bootstraps=2)
    analyze(study, permutations=19, repeats=2)
    Panel().fit(study.X, study.y)
    print("The kernels are compiled and cached.")
    return 0
