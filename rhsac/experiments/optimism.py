"""Estimates of RH-SAC's error, biased ones included, to measure the size of each bias."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.arrays import FloatArray, IndexArray
from rhsac.evaluation.bootstrap import run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.nested import nested_error
from rhsac.evaluation.resampling import draw_seeds
from rhsac.methods.rhsac import RHSAC
from rhsac.validation import check_count

LEAKED, SPLIT, MINIMUM, NESTED = "clustered first", "patients split", "selected minimum", "nested"
#: The designs of :func:`simulate_noise`.
INDEPENDENT, REPLICATES, MATCHED = "independent", "replicates", "matched"


class _LeakingCandidate(Candidate):
    """A deliberate leak: whatever the training rows, it clusters on every sample."""

    def generate_outputs(
        self, samples: EncodedSamples, train: IndexArray
    ) -> Iterator[tuple[Any, FloatArray | None]]:
        imputed = replace(samples, X=samples.impute_missing(train))
        return super().generate_outputs(imputed, np.arange(len(samples.X)))


@dataclass(frozen=True)
class Estimates:
    """Estimates of the error of RH-SAC on one table, with delta and k tuned.

    ``groups`` names each sample's patient, or is None if the samples are independent.
    """

    X: ArrayLike
    y: ArrayLike
    groups: ArrayLike | None = None
    n_clusters: int = 50
    n_bootstraps: int = 50
    n_folds: int = 10
    inner_bootstraps: int = 10

    def _compute_minimum(
        self, seed: int, groups: ArrayLike | None, candidate_class: type[Candidate] = Candidate
    ) -> float:
        """Return the least B.632+ over delta and k."""
        samples = EncodedSamples.from_arrays(self.X, self.y, groups)
        candidate = candidate_class.from_method(RHSAC(self.n_clusters), samples, None, seed)
        splits = samples.make_bootstrap_splits(self.n_bootstraps, seed)
        return run_bootstrap(candidate, samples, splits).select_minimum().error

    def table(
        self, seed: int, names: Sequence[str] = (LEAKED, SPLIT, MINIMUM, NESTED)
    ) -> pd.DataFrame:
        """Return a row for each ``estimate`` named: its ``error``, and an interval if nested.

        There is no row for split patients where there are no patients.
        """
        errors = {}
        if LEAKED in names:
            errors[LEAKED] = self._compute_minimum(seed, self.groups, _LeakingCandidate)
        if SPLIT in names and self.groups is not None:
            errors[SPLIT] = self._compute_minimum(seed, None)
        if MINIMUM in names:
            errors[MINIMUM] = self._compute_minimum(seed, self.groups)
        rows = [{"estimate": name, "error": error} for name, error in errors.items()]
        if NESTED in names:
            result = nested_error(
                RHSAC(self.n_clusters),
                self.X,
                self.y,
                groups=self.groups,
                n_folds=self.n_folds,
                n_bootstraps=self.inner_bootstraps,
                protocol="paper",
                random_state=seed,
            )
            rows.append({"estimate": NESTED, **result.summary()})
        return pd.DataFrame(rows).assign(seed=seed)


def simulate_noise(
    design: str, n_patients: int, n_features: int, seed: int
) -> tuple[FloatArray, IndexArray, IndexArray | None]:
    """Return X, y and patients, where X is independent of two equal classes: the error is 0.5.

    Independent patients give one sample each. Otherwise each gives two, which share half of their
    variance: replicates are of one class, and a matched pair has one of each.
    """
    random = np.random.RandomState(seed)
    X = random.randn(n_patients, n_features)
    if design == INDEPENDENT:
        return X.round(6), np.arange(n_patients) % 2, None
    patients = np.repeat(np.arange(n_patients), 2)
    X = X[patients] + random.randn(len(patients), n_features)
    y = {REPLICATES: patients % 2, MATCHED: np.arange(len(patients)) % 2}[design]
    return X.round(6), y, patients


def on_noise(n_tables: int, random_state: int = 0) -> pd.DataFrame:
    """Estimate the error on new tables of noise, 40 samples by 200 features, in each design.

    The paired designs get a quarter as many tables, and only the two estimates that they compare.
    """
    check_count("n_noise_tables", n_tables)
    seed_pairs = list(batched(draw_seeds(random_state, 2 * n_tables), 2, strict=True))
    tables = []
    for design in (INDEPENDENT, REPLICATES, MATCHED):
        is_paired = design != INDEPENDENT
        names = (SPLIT, MINIMUM) if is_paired else (LEAKED, MINIMUM, NESTED)
        for table_seed, resample_seed in seed_pairs[:: 4 if is_paired else 1]:
            X, y, patients = simulate_noise(design, 20 if is_paired else 40, 200, table_seed)
            estimates = Estimates(X, y, patients, n_bootstraps=20, n_folds=5, inner_bootstraps=5)
            tables.append(estimates.table(resample_seed, names).assign(design=design))
    return pd.concat(tables, ignore_index=True)[["design", "seed", "estimate", "error"]]
