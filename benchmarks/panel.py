"""A panel's fit against abess and scikit-learn's lasso path, and how it grows with the features."""

from collections.abc import Iterator
from functools import partial

from sklearn.linear_model import lars_path

import rhsac
from benchmarks.measurement import Ratio, load_arrays, measure_seconds, simulate_arrays
from rhsac.experiments.panel_sizes import compute_lasso_path, fit_abess_weights
from rhsac.validation import encode_labels

PEERS = {"abess": fit_abess_weights, "scikit-learn's lasso path of 200 steps": compute_lasso_path}


def measure_ratios() -> Iterator[Ratio]:
    rhsac.Panel().fit(*simulate_arrays(20, 20))
    for name in ("cervical", "blood", "nine_tissues"):
        X, y = load_arrays(name)
        X, codes = X[:, X.std(axis=0) > 0].copy(), encode_labels(y, X)[1]
        Z = (X - X.mean(axis=0)) / X.std(axis=0)  # The peers' times exclude this.
        for size in (5, 20):
            description = f"Panel.fit of {size}, {name}"
            seconds = measure_seconds(partial(rhsac.Panel(size).fit, X, codes), 0.2)
            for peer, fit in PEERS.items():
                peer_seconds = measure_seconds(partial(fit, Z, codes, size), 0.2)
                yield Ratio(description, peer, seconds, peer_seconds, 2)
            if codes.max() == 1:
                lars = partial(lars_path, Z, codes - codes.mean(), method="lasso", max_iter=size)
                peer = "scikit-learn's least-angle path, with no calibration"
                yield Ratio(description, peer, seconds, measure_seconds(lars, 0.1), None)
    large, small = (partial(rhsac.Panel().fit, *simulate_arrays(1000, m)) for m in (60_000, 6000))
    times = measure_seconds(large, 4), measure_seconds(small, 2)
    yield Ratio("Panel.fit, 1,000 by 60,000", "1,000 by 6,000", *times, 12, is_upper_bound=True)
