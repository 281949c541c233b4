"""The compact method's search: seed a cluster, grow it, trim it, and reweight for the next."""

from typing import NamedTuple

import numpy as np

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.jit import compile_inline, compile_kernel, compile_subroutine, select_max, select_min
from rhsac.methods.compact.scatter import (
    SCORE_TOLERANCE,
    compute_signal,
    compute_tie_break_keys,
    estimate_loadings,
    measure_scatter,
    score_seeds,
)


class SearchParameters(NamedTuple):
    """The parameters of :class:`~rhsac.CompactRHSAC`."""

    n_clusters: int
    max_size: int
    n_factors: int
    shrinkage: float
    threshold: float
    trim: bool
    focus: float
    weight_pairs: bool


@compile_kernel
def find_best_candidate(scores: FloatArray, pool: BoolArray, keys: FloatArray) -> int:
    """Return the pool's best feature, or -1 for an empty pool. The larger key wins a tie."""
    max_score = 0.0
    for j in range(len(pool)):
        score = scores[j]
        max_score = select_max(max_score, score if pool[j] & (score > 0) else 0.0)
    best, threshold = -1, max_score - SCORE_TOLERANCE * (1 + max_score)
    for j in range(len(pool)):
        if (
            scores[j] >= threshold
            and pool[j]
            and (best < 0 or keys[j] > keys[best] * (1 + SCORE_TOLERANCE))
        ):
            best = j
    return best


@compile_subroutine
def _compute_ratio(signal: float, variance: float) -> float:
    positive_part = max(signal, 0.0)
    return positive_part * positive_part / variance


@compile_inline
def _grow_cluster(
    seed: int,
    signal: FloatArray,
    within: FloatArray,
    loadings: FloatArray,
    shrinkage: float,
    pool: BoolArray,
    tie_break_keys: FloatArray,
    members: IndexArray,
    signs: IndexArray,
    variances: FloatArray,
) -> int:
    """Greedily maximise the signed sum's ratio of squared signal to variance; return its size.

    Move at most ``len(members)`` features from ``pool`` to ``members``. Write their ``signs`` by
    column, and the sum's variance at each size to ``variances``.
    """
    scores, sum_loadings = np.empty(len(pool)), np.zeros(len(loadings))
    cross_terms = np.zeros(len(pool))  # Twice each feature's covariance with the sum.
    member, sign, size, total, variance = seed, 1, 0, signal[seed], within[seed]
    while True:
        members[size], variances[size], signs[member], pool[member] = member, variance, sign, False
        size += 1
        if size == len(members):
            return size
        for f in range(len(loadings)):
            sum_loadings[f] += 2 * (1 - shrinkage) * sign * loadings[f, member]
        if len(loadings):
            np.dot(sum_loadings, loadings, cross_terms)
        for j in range(len(pool)):
            uncorrelated = variance + within[j]
            plus = _compute_ratio(total + signal[j], uncorrelated + cross_terms[j])
            minus = _compute_ratio(total - signal[j], uncorrelated - cross_terms[j])
            scores[j] = max(plus, minus)
        member = find_best_candidate(scores, pool, tie_break_keys)
        threshold = _compute_ratio(total, variance) * (1 + SCORE_TOLERANCE) + SCORE_TOLERANCE
        if member < 0 or scores[member] <= threshold:
            return size
        # If both signs score equally, take that of the feature's signal.
        sign, cross_term = 1 if signal[member] >= 0 else -1, cross_terms[member]
        new_variance = variance + within[member] + sign * cross_term
        ratio = _compute_ratio(total + sign * signal[member], new_variance)
        if ratio < scores[member] * (1 - SCORE_TOLERANCE):
            sign = -sign
        total += sign * signal[member]
        variance += within[member] + sign * cross_term


@compile_inline
def _trim_cluster(
    Z: FloatArray,
    codes: IndexArray,
    members: IndexArray,
    signs: IndexArray,
    pool: BoolArray,
    joint_partition: BoolArray,
    trim: bool,
) -> tuple[int, int]:
    """Keep the longest prefix of ``members`` that confuses the fewest samples, or all of them.

    Return the other members to ``pool``, and intersect ``joint_partition`` with the prefix's
    (Eq. 8). Return its size, and the number of samples that it confuses.
    """
    (n, n_classes), size = joint_partition.shape, len(members)
    sums, counts = np.empty((n, size)), np.zeros(size, np.intp)
    lower, upper = np.empty((size, n_classes)), np.empty((size, n_classes))
    for p in range(size):
        for c in range(n_classes):
            lower[p, c], upper[p, c] = np.inf, -np.inf
    for i in range(n):
        total, code = 0.0, np.uintp(codes[i])
        for p in range(size):
            member = np.uintp(members[p])
            sums[i, p] = total = total + signs[member] * Z[i, member]
            lower[p, code] = select_min(lower[p, code], total - SCORE_TOLERANCE)
            upper[p, code] = select_max(upper[p, code], total + SCORE_TOLERANCE)
    for i in range(n):
        for p in range(size):
            n_ranges, total = 0, sums[i, p]
            for c in range(n_classes):
                n_ranges += (lower[p, c] <= total) & (total <= upper[p, c])
            counts[p] += n_ranges > 1
    last = 0
    for p in range(size):
        if not trim or counts[p] <= counts[last]:
            last = p
    for p in range(last + 1, size):
        signs[members[p]], pool[members[p]] = 0, True
    for i in range(n):
        total = sums[i, last]
        for c in range(n_classes):
            joint_partition[i, c] &= (lower[last, c] <= total) & (total <= upper[last, c])
    return last + 1, counts[last]


@compile_inline
def _update_weights(weights: FloatArray, joint_partition: BoolArray, focus: float) -> int:
    """Weight the jointly confused samples by ``focus``, normalise, and return their number."""
    n_confused = 0
    for i in range(len(weights)):
        n_ranges = 0
        for c in range(joint_partition.shape[1]):
            n_ranges += joint_partition[i, c]
        weights[i] = focus if n_ranges > 1 else 1.0
        n_confused += n_ranges > 1
    for i in range(len(weights)):
        weights[i] /= len(weights) + (focus - 1) * n_confused
    return n_confused


@compile_inline
def _add_separation(
    separation: FloatArray,
    means: FloatArray,
    members: IndexArray,
    signs: IndexArray,
    variance: float,
) -> None:
    """Add the squared standardised distances between the class means of a cluster's sum."""
    sums = np.zeros(len(means))
    for c in range(len(means)):
        for member in members:
            sums[c] += signs[member] * means[c, member]
    for a in range(len(means)):
        for b in range(len(means)):
            separation[a, b] += (sums[a] - sums[b]) ** 2 / variance


@compile_kernel
def find_clusters(
    Z: FloatArray, codes: IndexArray, sizes: FloatArray, pool: BoolArray, params: SearchParameters
) -> tuple[IndexArray, IndexArray, IndexArray, IndexArray]:
    """Cluster the features in ``pool``, given the class ``sizes``.

    Return the members in order, each cluster's end, each feature's sign, and the number of samples
    that each cluster confuses.
    """
    n_clusters, max_size, n_factors, shrinkage, threshold, trim, focus, weight_pairs = params
    (n, m), n_classes = Z.shape, len(sizes)
    members, signs, variances = np.empty(m, np.intp), np.zeros(m, np.intp), np.empty(max_size)
    ends, n_confused = np.empty(n_clusters, np.intp), np.empty(n_clusters, np.intp)
    separation, contrast = np.zeros((n_classes, n_classes)), np.empty(n_classes)
    weights, joint_partition = np.empty(n), np.empty((n, n_classes), np.bool_)
    for i in range(n):
        weights[i] = 1 / n
        for c in range(n_classes):
            joint_partition[i, c] = True
    means, within = measure_scatter(Z, codes, weights, n_classes)
    keys = compute_tie_break_keys(Z, codes, means)
    k, end, n_upweighted = 0, 0, 0
    while k < n_clusters:
        scores, contrasts = score_seeds(means, within, sizes, separation)
        seed = find_best_candidate(scores, pool, keys)
        if seed < 0:
            break
        for c in range(n_classes):
            contrast[c] = contrasts[c, seed]
        signal = compute_signal(means, within, contrast, sizes, threshold, pool)
        loadings = estimate_loadings(Z, codes, weights, means, signal, pool, n_factors)
        cluster = members[end : end + max_size]
        size = _grow_cluster(
            seed, signal, within, loadings, shrinkage, pool, keys, cluster, signs, variances
        )
        size, count = _trim_cluster(Z, codes, cluster[:size], signs, pool, joint_partition, trim)
        end += size
        ends[k], n_confused[k] = end, count
        k += 1
        if weight_pairs:
            _add_separation(separation, means, cluster[:size], signs, variances[size - 1])
        previous, n_upweighted = n_upweighted, _update_weights(weights, joint_partition, focus)
        if n_upweighted != previous:  # The set only shrinks, so its size identifies it.
            means, within = measure_scatter(Z, codes, weights, n_classes)
    return members, ends[:k], signs, n_confused[:k]
