"""The panel's search: greedy selection under the zero-sum constraint, swaps, and the final fit."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.jit import compile_inline, compile_kernel
from rhsac.methods.compact.scatter import SCORE_TOLERANCE, measure_scatter
from rhsac.methods.compact.search import find_best_candidate
from rhsac.methods.panel.candidates import PanelCandidates, compute_balanced_weights

#: One feature cannot sum to zero, so this many are each tried as the first member of three.
N_STARTS = 5
#: Up to this size, each member is then removed and reselected. Larger panels do not improve.
MAX_SWAP_SIZE = 5
#: The number of cached rows of the covariance matrix. Starts, swaps and sizes reuse the same ones.
CACHE_SIZE = 61


class Moments(NamedTuple):
    """The training rows' means and covariances, with the classes weighted equally."""

    Z: FloatArray
    weights: FloatArray
    means: FloatArray
    #: (n_classes, n_candidates) the class means, minus ``means``.
    class_means: FloatArray
    #: (n_classes, n_candidates) orthonormal contrasts of the class means, then a row of ones.
    targets: FloatArray
    variances: FloatArray
    #: Cached rows of the covariance matrix, and the candidate that each belongs to.
    cached_covariances: FloatArray
    cached_candidates: IndexArray


def compute_ridge_scale(size: int, n_samples: int) -> float:
    """Return the ridge penalties' multiplier: overfitting grows with size and falls with n."""
    return (0.3 + 0.04 * size) * (100 / n_samples) ** 0.5


@cache
def _build_contrasts(n_classes: int) -> FloatArray:
    return helmert(n_classes, full=True)[::-1] / np.sqrt(n_classes)


def compute_moments(Z: FloatArray, codes: IndexArray, rows: BoolArray) -> Moments:
    """Compute the moments of the flagged ``rows``, among which every class must occur."""
    (n, m), n_classes = Z.shape, int(codes.max()) + 1
    weights = compute_balanced_weights(codes, rows)
    class_means, within = measure_scatter(Z, codes, weights, n_classes)
    targets = _build_contrasts(n_classes) @ class_means
    means, targets[-1] = targets[-1].copy(), 1.0
    variances = within - 1 / n + (targets[:-1] ** 2).sum(axis=0)  # measure_scatter adds 1 / n.
    empty_cache = np.empty((CACHE_SIZE, m)), np.full(CACHE_SIZE, -1, dtype=np.intp)
    return Moments(Z, weights, means, class_means - means, targets, variances, *empty_cache)


@compile_inline
def _get_covariances(moments: Moments, j: int) -> FloatArray:
    Z, weights, means, _, _, _, cached_covariances, cached_candidates = moments
    slot = j % CACHE_SIZE
    covariances = cached_covariances[slot]
    if cached_candidates[slot] != j:
        column, cached_candidates[slot] = np.empty(len(Z)), j
        for i in range(len(Z)):
            column[i] = weights[i] * (Z[i, j] - means[j])
        np.dot(column, Z, covariances)
    return covariances


@compile_inline
def _score_additions(targets: FloatArray, residuals: FloatArray, gram: FloatArray) -> FloatArray:
    """Return the variance of the classes that the members would explain with each candidate.

    For a contrast d and the penalised covariance matrix A it is ``d' A^-1 d - (1' A^-1 d)**2 /
    (1' A^-1 1)``: what unconstrained weights explain, minus the loss due to the constraint.
    """
    last = len(gram) - 1
    scores, norm = np.zeros(len(residuals)), gram[last, last]
    for a in range(last):
        multiplier = gram[a, last] / norm
        members_score = gram[a, a] - gram[a, last] * multiplier
        for j in range(len(scores)):
            ones = targets[last, j]
            error = targets[a, j] - multiplier * ones
            scores[j] += members_score + error * error * norm / (residuals[j] * norm + ones * ones)
    return scores


@compile_kernel
def _grow_panel(
    moments: Moments,
    ridge: FloatArray,
    tie_break_keys: FloatArray,
    members: IndexArray,
    n_fixed: int,
    size: int,
) -> tuple[int, FloatArray, BoolArray]:
    """Fill ``members[n_fixed:size]`` greedily, by updating a Cholesky factorisation.

    Return the size reached, and the last member's step: all scores, and who was eligible.
    """
    (n_classes, m), variances = moments.targets.shape, moments.variances
    # The factor's rows extend to all candidates, whose targets and penalised variances are kept as
    # residuals given the members. ``gram`` is the members' ``targets @ inv(A) @ targets.T``.
    factor, targets, residuals = np.empty((size, m)), np.empty((n_classes, m)), np.empty(m)
    gram, scores, is_eligible = np.zeros((n_classes, n_classes)), np.zeros(m), np.empty(m, np.bool_)
    for j in range(m):
        residuals[j], is_eligible[j] = variances[j] + ridge[j], True
    for a in range(n_classes):
        for j in range(m):
            targets[a, j] = moments.targets[a, j]
    for k in range(size):
        if k >= n_fixed:
            new_scores = _score_additions(targets, residuals, gram)
            members[k] = find_best_candidate(new_scores, is_eligible, tie_break_keys)
            if members[k] < 0:
                return k, scores, is_eligible
            scores = new_scores
            if k + 1 == size:
                break
        member = members[k]
        covariances, scale = _get_covariances(moments, member), 1 / np.sqrt(residuals[member])
        variance, min_distance = variances[member], SCORE_TOLERANCE * ridge[member]
        for j in range(m):
            factor[k, j] = covariances[j] * scale
            # Exclude duplicates of the member: they would be a second assay for the same value.
            is_eligible[j] &= variance + variances[j] - 2 * covariances[j] > min_distance
        is_eligible[member] = False
        for previous in range(k):
            projection = factor[previous, member] * scale
            for j in range(m):
                factor[k, j] -= projection * factor[previous, j]
        for j in range(m):
            residuals[j] -= factor[k, j] * factor[k, j]
        for a in range(n_classes):
            for b in range(n_classes):
                gram[a, b] += targets[a, member] * targets[b, member] * scale * scale
        for a in range(n_classes):
            step = targets[a, member] * scale
            for j in range(m):
                targets[a, j] -= step * factor[k, j]
    return size, scores, is_eligible


def score_candidates(
    moments: Moments, ridge: FloatArray, members: IndexArray
) -> tuple[FloatArray, BoolArray]:
    """Return the score of ``members`` plus each candidate, and whether the candidate may join."""
    size = len(members) + 1
    return _grow_panel(moments, ridge, ridge, np.append(members, -1), size - 1, size)[1:]


@compile_kernel
def _select_members(
    moments: Moments, ridge: FloatArray, tie_break_keys: FloatArray, members: IndexArray
) -> int:
    """Write at most ``len(members)`` indices of candidates to ``members``; return their number."""
    m, one = len(ridge), int(np.intp(1))  # A literal 1 would compile _grow_panel a second time.
    seed_scores, is_untried = np.zeros(m), np.empty(m, np.bool_)
    for a in range(len(moments.targets) - 1):
        for j in range(m):
            target = moments.targets[a, j]
            seed_scores[j] += target * target / (moments.variances[j] + ridge[j])
            is_untried[j] = True
    trial, size, best_score = np.empty(min(len(members), 3), np.intp), one, -1.0
    for _ in range(min(N_STARTS, m)):
        trial[0] = find_best_candidate(seed_scores, is_untried, tie_break_keys)
        is_untried[trial[0]] = False
        count, scores, _ = _grow_panel(moments, ridge, tie_break_keys, trial, one, len(trial))
        score = scores[trial[count - 1]]
        if score > best_score + SCORE_TOLERANCE:
            size, best_score = count, score
            for k in range(size):
                members[k] = trial[k]
    if len(members) > 3:
        size = _grow_panel(moments, ridge, tie_break_keys, members, size, len(members))[0]
    if size == 1 or size > MAX_SWAP_SIZE:
        return size
    for _ in range(size):
        for k in range(1, size):
            members[k - 1] = members[k]
        size = _grow_panel(moments, ridge, tie_break_keys, members, size - 1, size)[0]
    return size


def fit_panel_weights(
    candidates: PanelCandidates, moments: Moments, size: int
) -> tuple[IndexArray, FloatArray, FloatArray, FloatArray]:
    """Select the members, and fit a ridge discriminant analysis whose weights sum to zero.

    Return the members' indices among the candidates, their weights for each class, the intercepts,
    and every row's weighted sums. The last two are for values minus ``moments.means``. The penalty
    is that of the whole table, so that the scores of its folds are on one scale.
    """
    members = np.empty(min(size, len(candidates.pool)), np.intp)
    ridge = compute_ridge_scale(len(members), len(candidates.Z)) * candidates.ridge_penalties
    members = members[: _select_members(moments, ridge, candidates.tie_break_keys, members)]
    k, n_classes = len(members), len(moments.class_means)
    values = moments.Z.take(members, axis=1) - moments.means[members]
    # The last row and column hold the constraint and its Lagrange multiplier.
    system, means = np.ones((k + 1, k + 1)), np.zeros((k + 1, n_classes))
    means[:k] = moments.class_means.T[members]
    system[:k, :k] = (values.T * moments.weights) @ values - means[:k] @ means[:k].T / n_classes
    system.flat[: -1 : k + 2] += ridge[members]
    system[k, k] = 0.0
    weights = np.asarray(np.linalg.solve(system, means)[:k], dtype=np.float64)
    return members, weights, (weights * means[:k]).sum(axis=0) / -2, values @ weights
