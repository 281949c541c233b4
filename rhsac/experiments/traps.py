"""Simulated studies whose classes differ for a technical reason, on which to test a verdict.

Each trap takes the log2 profiles of unrelated subjects, real or simulated, and assigns them random
labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.loading import load
from rhsac.data.study import Study

#: A true effect: this many abundant miRNAs, each shifted by this many standard deviations.
N_CHANGED, EFFECT_SIZE = 12, 1.5


def _simulate_profiles(random: np.random.RandomState) -> FloatArray:
    """Return log2 values of 120 subjects and 200 miRNAs: a mean level, latent factors and noise."""
    factors = random.randn(120, 5) @ random.randn(5, 200)
    return random.normal(8, 2.5, 200) + 0.25 * factors + 0.8 * random.randn(120, 200)


@dataclass(frozen=True)
class _Sampler:
    profiles: FloatArray
    random: np.random.RandomState
    has_signal: bool

    def draw_subjects(self, n_cases: int, n_controls: int) -> tuple[FloatArray, IndexArray]:
        y = np.repeat([1, 0], [n_cases, n_controls])
        X = self.profiles[self.random.choice(len(self.profiles), len(y), replace=False)]
        changed = np.argsort(-X.mean(axis=0))[: 2 * N_CHANGED : 2]
        shifts = EFFECT_SIZE * X[:, changed].std(axis=0) * np.resize([1, -1], N_CHANGED)
        X[:, changed] += self.has_signal * np.outer(y, shifts)
        return X, y

    def draw_noise(self, X: FloatArray, scale: float, n_rows: int) -> FloatArray:
        return scale * X.std(axis=0) * self.random.randn(n_rows, X.shape[1])

    def draw_counts(self, X: FloatArray, y: IndexArray) -> IndexArray:
        depth = np.exp(8 + 1.5 * y + self.random.randn(len(y)))
        return self.random.poisson(depth[:, None] * softmax(X * np.log(2), axis=1))

    def build_table(self, X: Any, y: IndexArray, **fields: Any) -> pd.DataFrame:
        values = pd.DataFrame(X).add_prefix("hsa-miR-9").add_suffix("-3p")
        table = pd.DataFrame({"class": np.where(y, "case", "control"), **fields}).join(values)
        names = pd.Index([f"S{index + 1}" for index in range(len(y))], name="sample")
        return table.iloc[self.random.permutation(len(y))].set_axis(names)


def _mask_late_cycles(ct: FloatArray) -> Any:
    return np.where(ct < 40, ct.round(2).astype(object), "Undetermined")


def _simulate_no_trap(sampler: _Sampler) -> pd.DataFrame:
    return sampler.build_table(*sampler.draw_subjects(25, 25))


def _simulate_rare_class(sampler: _Sampler) -> pd.DataFrame:
    return sampler.build_table(*sampler.draw_subjects(10, 90))


def _simulate_reruns(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(15, 15)
    runs = np.repeat(np.arange(30), sampler.random.randint(1, 4, 30))
    return sampler.build_table(X[runs] + sampler.draw_noise(X, 0.25, len(runs)), y[runs])


def _simulate_visits(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(16, 16)
    donors = np.repeat(np.arange(32), 3)
    visits = X[donors] + sampler.draw_noise(X, 1, 96)
    return sampler.build_table(visits, y[donors], DonorCode=[f"D{p}" for p in donors])


def _simulate_plates(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(45, 45)
    plate_pair = np.where(sampler.random.rand(90) < 0.8, y, 1 - y)
    plate = 2 * plate_pair + sampler.random.randint(2, size=90)
    return sampler.build_table(X + sampler.draw_noise(X, 1, 4)[plate], y, plate=plate + 1)


def _simulate_drift(sampler: _Sampler) -> pd.DataFrame:
    """Every sample has its own day, cases are mostly late, and the instrument drifts."""
    X, y = sampler.draw_subjects(40, 40)
    day = np.argsort(np.argsort(1.5 * y + sampler.random.randn(80)))
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    X += np.outer(day / 40 - 1, sampler.draw_noise(X, 1, 1))
    return sampler.build_table(X, y, **{"extraction date": dates})


def _simulate_loading(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(35, 35)
    amount = X.std(axis=0).mean() * (y + 0.6 * sampler.random.randn(70))
    slopes = sampler.random.uniform(0.5, 1.5, X.shape[1])
    return sampler.build_table(X + np.outer(amount, slopes), y)


def _simulate_depth(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(40, 40)
    return sampler.build_table(sampler.draw_counts(X, y), y)


def _simulate_paired_depth(sampler: _Sampler) -> pd.DataFrame:
    """Each patient gives both classes, and the cases are sequenced more deeply."""
    X, y = sampler.draw_subjects(30, 30)
    donors = np.arange(60) % 30
    X += sampler.draw_subjects(0, 30)[0][donors] - X.mean(axis=0)
    return sampler.build_table(sampler.draw_counts(X, y), y, patient=[f"P{p}" for p in donors])


def _simulate_detection(sampler: _Sampler) -> pd.DataFrame:
    """The controls' arrays have a higher detection limit."""
    X, y = sampler.draw_subjects(40, 40)
    floor = np.quantile(X, expit(-1 - y + 0.7 * sampler.random.randn(80)).clip(max=0.6))
    return sampler.build_table(np.where(floor[:, None] > X, np.nan, X), y)


def _simulate_rna_input(sampler: _Sampler) -> pd.DataFrame:
    X, y = sampler.draw_subjects(35, 35)
    ct = 37 + np.quantile(X, 0.25) - X + (1.5 * y + sampler.random.randn(70))[:, None]
    return sampler.build_table(_mask_late_cycles(ct), y)


def _simulate_haemolysis(sampler: _Sampler) -> pd.DataFrame:
    """Haemolysis is stronger in the cases, and raises 12 red-cell miRNAs."""
    X, y = sampler.draw_subjects(35, 35)
    order = np.argsort(-X.mean(axis=0))
    stable, *red_cell = order[2 * N_CHANGED :][:13]
    severity = 2 * y + 1.2 * sampler.random.randn(70)
    X[:, red_cell] += np.outer(severity, X[:, red_cell].std(axis=0))
    ct = 32 - X + np.quantile(X, 0.25)
    table = sampler.build_table(_mask_late_cycles(ct), y)
    markers = {stable: "hsa-miR-23a-3p", red_cell[0]: "hsa-miR-451a"}
    return table.rename(columns={table.columns[1 + j]: name for j, name in markers.items()})


#: Each trap, with the scale that it writes.
TRAPS: dict[str, tuple[Callable[[_Sampler], pd.DataFrame], str]] = {
    "no trap": (_simulate_no_trap, "log"),
    "rare class": (_simulate_rare_class, "log"),
    "reruns": (_simulate_reruns, "log"),
    "visits": (_simulate_visits, "log"),
    "plates": (_simulate_plates, "log"),
    "drift": (_simulate_drift, "log"),
    "loading": (_simulate_loading, "log"),
    "depth": (_simulate_depth, "counts"),
    "paired depth": (_simulate_paired_depth, "counts"),
    "detection": (_simulate_detection, "log"),
    "RNA input": (_simulate_rna_input, "ct"),
    "haemolysis": (_simulate_haemolysis, "ct"),
}


def simulate_trap(
    name: str, seed: int = 0, signal: bool = False, profiles: FloatArray | None = None
) -> Study:
    """Simulate and load one of :data:`TRAPS`.

    With ``signal``, some miRNAs also truly differ by class; without it, any finding is false.
    ``profiles`` are the log2 values of at least 100 unrelated subjects, by default simulated.
    """
    random, (simulate_table, scale) = np.random.RandomState(seed), TRAPS[name]
    profiles = _simulate_profiles(random) if profiles is None else profiles
    return load(simulate_table(_Sampler(profiles, random, signal)), label="class", scale=scale)
