"""The command line, the first run and the notebooks, each in a separate process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import rhsac
from benchmarks.measurement import Ratio, measure_seconds, simulate_named_table
from devtools import naive

#: The shapes of the paper's three series.
SHAPES = [(41, 864), (141, 373), (44, 470)]

#: Prints its processor time, and the number of functions that it compiled.
FIRST_RUN_SCRIPT = """
import time, numba.core.event, rhsac
study, start = rhsac.load("simulated"), time.process_time()
with numba.core.event.install_recorder("numba:compile") as recorder:
    rhsac.delta_sweep(study.X, study.y)
    rhsac.compare(study.X, study.y)
    rhsac.analyze(study)
print(time.process_time() - start, len(recorder.buffer) // 2)
"""

NOTEBOOKS_SCRIPT = """
import sys, pathlib, rhsac
from rhsac.publish.runner import Run, run_experiments
runs = [
    Run(experiment, study, rhsac.load(study).checksum(), pathlib.Path(f"{study}-{experiment}"))
    for experiment in ("method_comparison", "delta_sweep", "pathways")
    for study in sys.argv[1:]
]
failures = run_experiments(runs, force=True)
sys.exit(str(failures) if failures else 0)
"""


def run_python(*arguments: str | Path, **variables: str) -> str:
    """Return the output of Python, run with extra environment ``variables``."""
    environment = os.environ | variables
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def measure_first_run() -> Iterator[Ratio]:
    with tempfile.TemporaryDirectory() as cache:
        outputs = [run_python("-c", FIRST_RUN_SCRIPT, NUMBA_CACHE_DIR=cache) for _ in range(2)]
    (cold_seconds, cold_count), (warm_seconds, warm_count) = np.loadtxt(outputs).tolist()
    description = "Sweep, comparison and analysis with an empty kernel cache, processor time"
    yield Ratio(description, "the second run", cold_seconds, warm_seconds, None, True)
    description = "Functions compiled by a second process"
    yield Ratio(description, "the first process", warm_count, cold_count, 0, True, "functions")


def measure_notebooks(directory: Path) -> Ratio:
    study_paths, naive_seconds = [], 0.0
    for seed, shape in enumerate(SHAPES):
        study = rhsac.load(simulate_named_table(*shape, seed), label="label", scale="log")
        X, y = study.X.to_numpy(), np.unique(study.y, return_inverse=True)[1]
        naive_seconds += measure_seconds(
            partial(naive.compute_delta_sweep, X, y, rhsac.draw_resamples(y))
        )
        study_paths.append(study.save(directory / f"study{seed}"))
    seconds = measure_seconds(partial(run_python, "-c", NOTEBOOKS_SCRIPT, *study_paths))
    for path in study_paths:
        assert Path(f"{path}-pathways", "pathways.csv").exists(), "no pathways were tested"
    description = "Sweep, comparison and pathway notebooks on three studies, all cores"
    return Ratio(description, "three plain sweeps", seconds, naive_seconds, 2)


def measure_ratios() -> Iterator[Ratio]:
    help_seconds = measure_seconds(partial(run_python, "-m", "rhsac", "--help"), 3)
    import_seconds = measure_seconds(partial(run_python, "-c", "import sklearn.svm"), 3)
    yield Ratio("rhsac --help", "import sklearn.svm", help_seconds, import_seconds, 2)
    yield from measure_first_run()
    with tempfile.TemporaryDirectory() as directory:
        yield measure_notebooks(Path(directory))
