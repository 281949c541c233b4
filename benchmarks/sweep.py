"""The delta sweep and the comparison, against plain NumPy with ``SVC``."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import rhsac
from benchmarks.measurement import Ratio, average_ratios, load_arrays, measure_seconds
from devtools import naive
from devtools.shared_files import PREPARED_TABLES, load_reference_resamples


def measure_sweep(name: str) -> Ratio:
    (X, y), resamples = load_arrays(name), load_reference_resamples(name)
    sweep = partial(rhsac.delta_sweep, X, y, resamples=resamples)
    start = time.perf_counter()
    expected = naive.compute_delta_sweep(X, y, resamples).ravel()
    naive_seconds = time.perf_counter() - start
    # The two must have computed the same errors, up to SVC's tolerance.
    assert np.abs(sweep()["b632plus"].to_numpy() - expected).mean() < 0.0005, name
    times = measure_seconds(sweep, 3), naive_seconds
    return Ratio(f"Delta sweep, {name}", "plain NumPy with SVC", *times, 50)


def measure_ratios() -> Iterator[Ratio]:
    sweeps = {}
    for name in PREPARED_TABLES:
        sweeps[name] = measure_sweep(name)
        yield sweeps[name]
    yield average_ratios("Delta sweep", list(sweeps.values()), 100)

    X, y = load_arrays("breast_er")
    rhsac.compare(X, y, n_bootstraps=1)
    times = measure_seconds(partial(rhsac.compare, X, y)), sweeps["breast_er"].baseline_value
    yield Ratio("Whole comparison, breast_er", "the plain sweep", *times, 1)
