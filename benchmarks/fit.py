"""One fit of RH-SAC against plain NumPy, and the sweep on two cores against one."""

from collections.abc import Iterator
from functools import partial

import rhsac
from benchmarks.measurement import Ratio, average_ratios, load_arrays, measure_seconds
from devtools import naive
from devtools.shared_files import PREPARED_TABLES


def measure_ratios() -> Iterator[Ratio]:
    fit_ratios, core_ratios = [], []
    for name in PREPARED_TABLES:
        X, y = load_arrays(name)
        sweep = partial(rhsac.delta_sweep, X, y)
        sweep(n_bootstraps=1)
        times = (
            measure_seconds(partial(fit, X, y)) for fit in (rhsac.RHSAC().fit, naive.fit_clusters)
        )
        fit_ratios.append(Ratio(f"RHSAC.fit, {name}", "plain NumPy", *times, 100))
        times = (measure_seconds(partial(sweep, n_jobs=n_jobs), 2) for n_jobs in (2, 1))
        core_ratios.append(Ratio(f"Delta sweep on two cores, {name}", "one core", *times, 1.7))
    yield from [*fit_ratios, average_ratios("RHSAC.fit", fit_ratios, 100)]
    yield from [*core_ratios, average_ratios("Delta sweep on two cores", core_ratios, 1.7)]
