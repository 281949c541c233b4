"""How a fit's time and memory grow, up to 1,000 samples by 60,000 features."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import rhsac
from benchmarks.measurement import Ratio, measure_seconds, simulate_arrays

SMALLER_SHAPES = [(1000, 6000), (100, 60_000)]


def measure_ratios() -> Iterator[Ratio]:
    X, y = simulate_arrays(1000, 60_000)
    for method in (rhsac.RHSAC(), rhsac.CompactRHSAC()):
        description = f"{type(method).__name__}.fit, 1,000 by 60,000"
        method.fit(*simulate_arrays(20, 20))
        large_seconds = measure_seconds(partial(method.fit, X, y), 5)
        for n_samples, n_features in SMALLER_SHAPES:
            fit = partial(method.fit, *simulate_arrays(n_samples, n_features))
            baseline = f"{n_samples:,} by {n_features:,}"
            times = large_seconds, measure_seconds(fit, 2)
            yield Ratio(description, baseline, *times, 12, is_upper_bound=True)
        # Numba allocates through Python, so tracemalloc sees the kernels' arrays too.
        tracemalloc.start()
        method.fit(X, y)
        megabytes = (X.nbytes + tracemalloc.get_traced_memory()[1]) / 1e6, X.nbytes / 1e6
        tracemalloc.stop()
        baseline = "the table, which the peak includes"
        yield Ratio(f"Peak memory of {description}", baseline, *megabytes, 3, True, "MB")
