"""Bootstrap error rates of one candidate, for every setting and k."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.arrays import TIE_TOLERANCE, FloatArray
from rhsac.errors import InputError
from rhsac.evaluation.candidates import Candidate, CandidateFit, EncodedSamples
from rhsac.evaluation.metrics.b632plus import b632plus
from rhsac.evaluation.metrics.error_rates import compute_variance_of_mean
from rhsac.model_selection.cross_validation import Executor, Split


def find_minimum_index(errors: ArrayLike, ks: ArrayLike, parameters: ArrayLike) -> int:
    """Return the index of the least error. Ties go to the smaller k, then the larger parameter."""
    rates = np.asarray(errors)
    tied = np.flatnonzero(rates <= rates.min() + TIE_TOLERANCE)
    return int(tied[np.lexsort((-np.asarray(parameters)[tied], np.asarray(ks)[tied]))[0]])


class Selection(NamedTuple):
    """One of a candidate's settings and values of k, with its B.632+."""

    setting_index: int
    k_index: int
    error: float


@dataclass(frozen=True)
class BootstrapResult:
    """Each sample's losses. The first two axes of every array are the setting and k."""

    candidate: Candidate
    samples: EncodedSamples
    #: The fit to all samples, tested on the same samples.
    full_fit: CandidateFit
    #: Each sample's mean error over the resamples that left it out; NaN if none did.
    left_out_losses: FloatArray
    #: The fraction of resamples that had fewer than k outputs.
    short_share: FloatArray

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The error table, as flat arrays."""
        ks, codes, predicted = self.candidate.ks, self.samples.codes, self.full_fit.predicted
        apparent = (predicted != codes).mean(axis=2)
        b1 = self.left_out_losses[:, :, ~np.isnan(self.left_out_losses[0, 0])].mean(axis=2)
        no_information = 1 - (np.bincount(codes) / len(codes))[predicted].mean(axis=2)
        columns = {
            "parameter": np.array(self.candidate.values, dtype=np.float64)[:, None],
            "k": ks,
            "apparent": apparent,
            "b1": b1,
            "no_information": no_information,
            "b632plus": b632plus(apparent, b1, no_information),
            "n_outputs": np.minimum(ks, self.full_fit.n_outputs[:, None]),
            "short_share": self.short_share,
            "n_features": self.full_fit.n_features,
        }
        return {name: np.broadcast_to(c, b1.shape).flatten() for name, c in columns.items()}

    def tabulate_errors(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns).astype({"n_features": "Int64"})

    def select_minimum(self, is_eligible: ArrayLike = True) -> Selection:
        """Return the setting and k with the least B.632+, among the eligible rows of the table."""
        errors = np.where(is_eligible, self.columns["b632plus"], np.inf)
        index = find_minimum_index(errors, self.columns["k"], self.columns["parameter"])
        return Selection(*divmod(index, len(self.candidate.ks)), float(errors[index]))

    def select_sparsest(self) -> Selection:
        """Return the fewest features whose B.632+ is within one standard error of the minimum.

        The standard error is that of the paired difference, over the groups' left-out losses.
        """
        setting_index, k_index, minimum = self.select_minimum()
        errors, sizes = self.columns["b632plus"], self.columns["n_features"]
        losses = self.left_out_losses
        is_tested = ~np.isnan(losses[0, 0])
        differences = (losses - losses[setting_index, k_index])[:, :, is_tested]
        groups = self.samples.groups[is_tested]
        variances = compute_variance_of_mean(differences.reshape(len(errors), -1), groups)
        sizes = self.columns["k"] if np.isnan(sizes).any() else sizes
        sizes = np.where(errors <= minimum + np.sqrt(variances) + TIE_TOLERANCE, sizes, np.inf)
        return self.select_minimum(sizes == sizes.min())


def _fit_split(
    candidate: Candidate, samples: EncodedSamples, splits: Sequence[Split], index: int
) -> CandidateFit:
    return candidate.fit(samples, splits[index], count_features=index == 0)


def run_bootstrap(
    candidate: Candidate, samples: EncodedSamples, splits: Sequence[Split], executor: Executor = map
) -> BootstrapResult:
    """Fit ``candidate`` to all samples and to each of the bootstrap ``splits``."""
    all_rows = np.arange(len(samples.X))
    test_counts = np.bincount(np.concatenate([s.test for s in splits]), minlength=len(all_rows))
    if not test_counts.any():
        raise InputError("No resample leaves a sample out, so nothing can be tested.")
    # Losses are summed as the fits arrive. cross_validate would keep every prediction, which is
    # n_settings * n_ks * n_test values for each resample.
    task = partial(_fit_split, candidate, samples, [Split(all_rows, all_rows), *splits])
    fits = iter(executor(task, range(1 + len(splits))))
    full_fit = next(fits)
    grid_shape = full_fit.n_features.shape
    error_counts, short_counts = np.zeros((len(all_rows), *grid_shape)), np.zeros(grid_shape)
    for split, fit in zip(splits, fits, strict=True):
        error_counts[split.test] += np.moveaxis(fit.predicted != samples.codes[split.test], 2, 0)
        short_counts += fit.n_outputs[:, None] < candidate.ks
    losses = np.moveaxis(error_counts, 0, 2) / np.where(test_counts > 0, test_counts, np.nan)
    return BootstrapResult(candidate, samples, full_fit, losses, short_counts / len(splits))
