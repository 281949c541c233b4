"""The features that may join a panel: their detection filter, centring and ridge penalties."""

from typing import NamedTuple

import numpy as np

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.jit import compile_kernel, select_max, select_min

#: A member must be detected in this fraction of some class, and in this fraction of all samples.
MIN_CLASS_DETECTION_RATE, MIN_OVERALL_DETECTION_RATE = 0.8, 0.5
#: The penalty falls by a factor of exp(0.6) for each standard deviation of abundance, up to two.
ABUNDANCE_EXPONENT, MAX_ABUNDANCE_Z_SCORE = 0.6, 2.0


class PanelCandidates(NamedTuple):
    """The features that may join a panel."""

    #: (n_candidates,) their column indices in X.
    pool: IndexArray
    #: (n_samples, n_candidates) their values, minus each sample's level and each feature's mean.
    Z: FloatArray
    #: (n_candidates,) those means.
    means: FloatArray
    #: (n_candidates,) the penalty on a squared weight, before scaling for panel and sample size.
    ridge_penalties: FloatArray
    #: Sort keys for the samples, and for the features, that are independent of order and names.
    sample_keys: FloatArray
    tie_break_keys: FloatArray


def compute_balanced_weights(codes: IndexArray, rows: BoolArray) -> FloatArray:
    """Return weights that sum to 1 over the mask ``rows``, equally by class; elsewhere 0."""
    class_sizes = np.bincount(codes, rows)
    return rows / np.maximum(class_sizes * np.count_nonzero(class_sizes), 1)[codes]


@compile_kernel
def _count_detected(
    X: FloatArray, codes: IndexArray, counts: FloatArray, is_varying: BoolArray
) -> None:
    """Fill ``counts`` with each class's number of values above the floor, and ``is_varying``."""
    n, m = X.shape
    column_floors, column_ties, row_floors = np.zeros(m), np.zeros(m), np.zeros(n)
    for j in range(m):
        column_floors[j] = np.inf
    for i in range(n):
        floor = np.inf
        for j in range(m):
            value = X[i, j] if X[i, j] < np.inf else np.inf  # NaN is never the minimum.
            column_floors[j], floor = select_min(column_floors[j], value), select_min(floor, value)
        row_floors[i] = floor
    for i in range(n):
        floor, row_ties = row_floors[i], 0
        for j in range(m):
            row_ties += X[i, j] == floor
            column_ties[j] += X[i, j] == column_floors[j]
        for j in range(m):
            is_varying[j] |= X[i, j] > column_floors[j]
        row_floors[i] = floor if row_ties > 1 else -np.inf
    for j in range(m):
        column_floors[j] = column_floors[j] if column_ties[j] > 1 else -np.inf
    for i in range(n):
        class_counts, floor = counts[codes[i]], row_floors[i]
        for j in range(m):
            class_counts[j] += X[i, j] > select_max(column_floors[j], floor)


def flag_reliable_features(
    X: FloatArray, codes: IndexArray, eligible: BoolArray | None = None
) -> BoolArray:
    """Return a mask of the features that are detected often enough to join a panel.

    A value is undetected if it is NaN or equals a floor: the minimum of its feature or of its
    sample, where that minimum occurs more than once. If fewer than two eligible, non-constant
    features pass, the two that come closest are flagged.
    """
    class_sizes, n_features = np.bincount(codes), X.shape[1]
    counts, is_allowed = np.zeros((len(class_sizes), n_features)), np.zeros(n_features, dtype=bool)
    _count_detected(X, codes, counts, is_allowed)
    if eligible is not None:
        is_allowed &= eligible
    class_margins = (counts / class_sizes[:, None]).max(axis=0) / MIN_CLASS_DETECTION_RATE
    margins = np.minimum(class_margins, counts.sum(axis=0) / len(X) / MIN_OVERALL_DETECTION_RATE)
    threshold = np.sort(margins[is_allowed])[-2:].min(initial=1.0)
    return is_allowed & (margins >= threshold)


@compile_kernel
def _center_matrix(
    Z: FloatArray, levels: FloatArray, means: FloatArray, weights: FloatArray
) -> FloatArray:
    """Subtract row ``levels`` and column ``means`` from Z in place; return the column variances."""
    variances = np.zeros(len(means))
    for i in range(len(Z)):
        row, level, weight = Z[i], levels[i], weights[i]
        for j in range(len(row)):
            row[j] -= level + means[j]
            variances[j] += weight * row[j] * row[j]
    return variances


def prepare_candidates(X: FloatArray, codes: IndexArray, mask: BoolArray) -> PanelCandidates:
    """Centre the columns in ``mask``, and compute their ridge penalties.

    No zero-sum score depends on a sample's level, but the variances that set the penalties do. The
    level is an inverse-variance weighted mean, so stable features act as the reference.
    """
    columns = np.flatnonzero(mask)
    if (m := len(columns)) < 2:
        raise InputError(
            "A panel's weights sum to zero, so it needs two features that are eligible and "
            f"not constant; X has {m} feature(s) of that kind."
        )
    Z, weights = X.take(columns, axis=1), compute_balanced_weights(codes, np.ones(len(X), bool))
    residual_means, variances, means = weights @ Z, np.ones(m), np.zeros(m)
    for _ in range(2):
        precisions = 1 / variances
        levels = Z @ (precisions / precisions.sum())
        residual_means -= weights @ levels
        variances = _center_matrix(Z, levels, residual_means, weights)
        if not variances.sum() < 1e100:
            raise InputError("A panel needs log values, and those of X are far too large.")
        # A feature that equals the level has no residual variance, and would have no penalty.
        variances += 1e-4 * variances.sum() / m + 1e-12
        means, residual_means = means + residual_means, np.zeros(m)
    abundance = means - means.sum() / m
    abundance /= np.sqrt((abundance @ abundance + variances.sum()) / m)
    abundance = abundance.clip(-MAX_ABUNDANCE_Z_SCORE, MAX_ABUNDANCE_Z_SCORE)
    penalties = variances * np.exp(-ABUNDANCE_EXPONENT * abundance)
    sample_keys = np.vecdot(Z, Z)
    return PanelCandidates(columns, Z, means, penalties, sample_keys, np.abs(sample_keys @ Z))
