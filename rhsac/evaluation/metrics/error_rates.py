"""Error rates, and 95% intervals for them on the effective number of independent samples.

``losses`` is each sample's fraction of the repeats in which it was misclassified.
"""

from typing import Any

import numpy as np
from scipy import stats

from rhsac.arrays import BoolArray, FloatArray, IndexArray

#: Cross-validated predictions share their training samples, so their errors are correlated. Their
#: variance is taken as this multiple of that of as many predictions from one fixed model.
CROSS_VALIDATION_VARIANCE_FACTOR = 1.25


def compute_balanced_error(losses: FloatArray | BoolArray, codes: IndexArray) -> float:
    """Return the mean, over the classes present in ``codes``, of each class's mean loss."""
    sizes = np.bincount(codes)
    return float((np.bincount(codes, losses)[sizes > 0] / sizes[sizes > 0]).mean())


def compute_variance_of_mean(values: FloatArray, groups: IndexArray) -> Any:
    """Return the variance of the mean along the last axis, whose groups are independent."""
    deviations = (values - values.mean(axis=-1, keepdims=True)).T
    totals = np.zeros((groups.max() + 1, *deviations.shape[1:]))
    np.add.at(totals, groups, deviations)
    return (totals**2).sum(axis=0) / len(groups) ** 2


def compute_kish_size(groups: IndexArray) -> float:
    """Return the effective sample size if each group's samples are perfectly correlated."""
    return float(len(groups) ** 2 / (np.bincount(groups) ** 2).sum())


def compute_effective_size(values: FloatArray, groups: IndexArray) -> float:
    """Return the number of independent samples that would estimate the mean as precisely.

    That is n where each group is one sample, and near the number of groups where a group's samples
    agree. Few groups estimate that agreement poorly, which a ratio of t quantiles penalises.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    n_samples, n_groups, min_size = len(values), codes.max() + 1, compute_kish_size(codes)
    if n_groups < 2 or np.ptp(values) < 1e-12:
        return min_size
    deviations = values - values.mean()
    between_groups = (np.bincount(codes, deviations) ** 2).sum() * n_groups / (n_groups - 1)
    design_effect = between_groups / ((deviations**2).sum() * n_samples / (n_samples - 1))
    penalty = (stats.t.ppf(0.975, n_groups - 1) / stats.t.ppf(0.975, n_samples - 1)) ** 2
    return float(np.clip(n_samples / max(design_effect, 1) / penalty, min_size, n_samples))


def compute_binomial_interval(
    rate: float, size: float, cross_validated: bool = False
) -> tuple[float, float]:
    """Return the Clopper-Pearson interval for a ``rate`` observed in ``size`` trials."""
    size /= CROSS_VALIDATION_VARIANCE_FACTOR if cross_validated else 1
    successes, failures = rate * size, (1 - rate) * size
    low = stats.beta.ppf(0.025, successes, failures + 1) if successes > 0 else 0
    high = stats.beta.ppf(0.975, successes + 1, failures) if failures > 0 else 1
    return float(low), float(high)


def compute_error_interval(
    losses: FloatArray, groups: IndexArray, cross_validated: bool = True
) -> tuple[float, float]:
    """Return the interval for the mean of ``losses``, on their effective size."""
    losses = np.asarray(losses, dtype=float)
    size = compute_effective_size(losses, groups)
    return compute_binomial_interval(losses.mean(), size, cross_validated)


def compute_uncorrected_interval(losses: FloatArray, groups: IndexArray) -> tuple[float, float]:
    """Return the interval of the paper's protocol: no correction for few groups or shared folds."""
    error, variance = losses.mean(), compute_variance_of_mean(losses, groups)
    if not 0 < error < 1:  # The correlation within groups is unknown, so assume that it is 1.
        return compute_binomial_interval(error, compute_kish_size(groups))
    size = min(len(losses), error * (1 - error) / variance) if variance else len(losses)
    return compute_binomial_interval(error, size)


def compute_balanced_interval(
    losses: FloatArray, codes: IndexArray, groups: IndexArray, cross_validated: bool = True
) -> tuple[float, float]:
    """Return the interval for the balanced error. A rare class widens it."""
    losses = np.asarray(losses, dtype=float)
    class_masks = [codes == code for code in np.unique(codes)]
    rates = np.array([losses[mask].mean() for mask in class_masks])
    sizes = np.array([compute_effective_size(losses[mask], groups[mask]) for mask in class_masks])
    # Two pseudocounts of each outcome give a small class with no error a positive variance.
    smoothed = (rates * sizes + 2) / (sizes + 4)
    variance = (smoothed * (1 - smoothed) / sizes).sum() / len(rates) ** 2
    size = min(smoothed.mean() * (1 - smoothed.mean()) / variance, sizes.sum())
    return compute_binomial_interval(rates.mean(), size, cross_validated)
