"""Five compact clusters against RH-SAC's fifty."""

from collections.abc import Iterator
from functools import partial

import rhsac
from benchmarks.measurement import Ratio, load_arrays, measure_seconds
from devtools.shared_files import PREPARED_TABLES


def measure_ratios() -> Iterator[Ratio]:
    for name in PREPARED_TABLES:
        X, y = load_arrays(name)
        models = rhsac.CompactRHSAC(5).fit(X, y), rhsac.RHSAC(50).fit(X, y)
        times = (measure_seconds(partial(model.fit, X, y)) for model in models)
        description = f"CompactRHSAC.fit of 5 clusters, {name}"
        yield Ratio(description, "RHSAC.fit of 50", *times, 2, is_upper_bound=True)
