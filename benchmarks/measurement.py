"""Timing, the record of one comparison, and the inputs that several benchmarks use."""

import time
from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np
import pandas as pd

import rhsac
from devtools.shared_files import load_prepared_table


class Ratio(NamedTuple):
    """One comparison: ``baseline_value / value`` should be at least ``target``.

    With ``is_upper_bound``, ``value / baseline_value`` should be at most ``target``.
    """

    description: str
    baseline: str
    value: float
    baseline_value: float
    target: float | None
    is_upper_bound: bool = False
    unit: str = "s"

    @property
    def ratio(self) -> float:
        if self.is_upper_bound:
            return self.value / self.baseline_value
        return self.baseline_value / self.value

    @property
    def met(self) -> bool | None:
        if self.target is None:
            return None
        return self.ratio <= self.target if self.is_upper_bound else self.ratio >= self.target


def average_ratios(description: str, ratios: Sequence[Ratio], target: float) -> Ratio:
    """Return the geometric mean of comparisons that share a baseline."""
    value = geometric_mean(ratio.value for ratio in ratios)
    baseline_value = geometric_mean(ratio.baseline_value for ratio in ratios)
    description = f"{description}, geometric mean"
    return Ratio(description, ratios[0].baseline, value, baseline_value, target)


def measure_seconds(function: Callable[[], object], budget_seconds: float = 1.0) -> float:
    """Return the minimum wall time over the runs that start within the budget; at least one.

    Call a compiled function once beforehand if compiling it could exhaust the budget.
    """
    durations: list[float] = []
    while sum(durations) < budget_seconds:
        start = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start)
    return min(durations)


def load_arrays(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a prepared table's values and class codes."""
    X, y = load_prepared_table(name)
    return np.ascontiguousarray(X), np.unique(y, return_inverse=True)[1]


def simulate_arrays(n_samples: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Return noise with one feature in a hundred shifted by the class, and the class codes."""
    X, y = np.random.default_rng(0).normal(size=(n_samples, n_features)), np.arange(n_samples) % 2
    X[:, ::100] += y[:, None]
    return X, y


def simulate_named_table(n_samples: int, n_features: int, seed: int) -> pd.DataFrame:
    """Return a simulated table with a ``label`` column, for which pathways can be tested.

    Real miRNA names go to the informative features first; the rest get names of the same form.
    """
    study = rhsac.simulate(n_samples, n_features, random_state=seed)
    order = study.truth["cluster"].sort_values(ascending=False, kind="stable").index
    filler_names = (f"hsa-miR-9{10_000 + index}-5p" for index in range(n_features))
    names = dict(zip(order, [*load_prepared_table("blood")[0], *filler_names], strict=False))
    return study.X.rename(columns=names).round(4).assign(label=study.y)
