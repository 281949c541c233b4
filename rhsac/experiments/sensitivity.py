"""The delta sweep repeated over seeds, and under other interpretations of the paper."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler

from rhsac.arrays import FloatArray
from rhsac.evaluation.curves import select_best_curve, selected_minimum
from rhsac.methods.base import TrainingRows
from rhsac.methods.rhsac import RHSAC

_RATES = ["apparent", "b1", "no_information", "b632plus"]


class StandardisedRHSAC(RHSAC):
    """RH-SAC on features standardised with the training rows' mean and deviation.

    A pipeline of ``StandardScaler`` and :class:`RHSAC` gives the same outputs. This class lets a
    sweep share its work between deltas.
    """

    def _fit_settings(
        self, training: TrainingRows, settings: Sequence[dict[str, Any]]
    ) -> Iterator[bool]:
        scaler = StandardScaler().fit(training.X[training.rows])
        self.center_, self.scale_ = scaler.mean_, scaler.scale_
        standardized = training._replace(X=self._standardize_features(training.X))
        return super()._fit_settings(standardized, settings)

    def _transform_array(self, X: FloatArray) -> FloatArray:
        return super()._transform_array(self._standardize_features(X))

    def _standardize_features(self, X: FloatArray) -> FloatArray:
        return (X - self.center_) / self.scale_


def shuffle_columns(X: pd.DataFrame, random_state: int) -> pd.DataFrame:
    """Return ``X`` with its columns in a random order."""
    return X.iloc[:, np.random.RandomState(random_state).permutation(X.shape[1])]


def repeat(sweep: Callable[[int], pd.DataFrame], seeds: Iterable[int]) -> pd.DataFrame:
    """Stack ``sweep(seed)`` for each seed, under a ``seed`` column."""
    return pd.concat([sweep(seed).assign(seed=seed) for seed in seeds], ignore_index=True)


def selected_minima(variants: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Return the selected minimum of each ``variant`` and ``seed`` of :func:`repeat`."""
    return pd.DataFrame(
        {"variant": name, "seed": seed, **selected_minimum(errors)}
        for name, sweeps in variants.items()
        for seed, errors in sweeps.groupby("seed")
    )


def best_curves(sweeps: pd.DataFrame) -> pd.DataFrame:
    """Return each seed's four error rates against k, at that seed's delta*."""
    curves = pd.concat(select_best_curve(errors, "delta") for _, errors in sweeps.groupby("seed"))
    return curves[["seed", "delta", "k", *_RATES]]


def profiles(sweeps: pd.DataFrame) -> pd.DataFrame:
    """Return each seed's least B.632+ with delta, or k, fixed at each of its values.

    The columns are ``held`` ("delta" or "k"), ``seed``, ``value`` and ``b632plus``.
    """
    minima = {name: sweeps.groupby(["seed", name])["b632plus"].min() for name in ("delta", "k")}
    return pd.concat(minima, names=["held", "seed", "value"]).reset_index()
