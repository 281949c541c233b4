"""FR-SAC: the clustering loop with fuzzy-rough measures, after Maji (2011)."""

from typing import NamedTuple

import numpy as np

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.jit import compile_inline, compile_kernel, compile_subroutine, select_max, select_min
from rhsac.methods.base import TrainingRows, flag_varying_features
from rhsac.methods.clustering import Clustering, PreparedMeasure, ThresholdClusterer, grow_clusters
from rhsac.methods.confusion import build_class_layout, transpose_rows

#: Widens the medium set.
ETA = 1.5
PSI_CACHE_SIZE = 256


class _FuzzyMeasure(NamedTuple):
    #: The distinct training rows' weights, where each class starts among them, and the total.
    weights: FloatArray
    starts: IndexArray
    n_samples: float
    #: (1, n_rows) ones: the set of all samples, against which a single feature is scored.
    universe: FloatArray
    #: (n_features, 3, n_rows): low, medium and high.
    memberships: FloatArray
    relevance: FloatArray
    #: Psi to each previous seed, since the deltas of a sweep mostly share their seeds.
    cached_seeds: IndexArray
    cached_psi: FloatArray


@compile_subroutine
def _evaluate_pi_function(distance: float) -> float:
    remainder = 1 - distance if distance < 1 else 0.0
    return 1 - 2 * distance * distance if distance <= 0.5 else 2 * remainder * remainder


@compile_subroutine
def _sum_weighted(weights: FloatArray, values: FloatArray) -> float:
    """Sum with four accumulators, which is fast and rounds alike on every processor."""
    a = b = c = d = 0.0
    for block in range(len(values) // 4):
        i = 4 * block
        a += weights[i] * values[i]
        b += weights[i + 1] * values[i + 1]
        c += weights[i + 2] * values[i + 2]
        d += weights[i + 3] * values[i + 3]
    for i in range(len(values) // 4 * 4, len(values)):
        a += weights[i] * values[i]
    return (a + b) + (c + d)


@compile_subroutine
def _fill_memberships(
    values: FloatArray, mean: float, weights: FloatArray, sets: FloatArray
) -> None:
    """Write each value's normalised membership of the low, medium and high sets to ``sets``."""
    n_below = n_above = 0
    for i in range(len(values)):
        offset = values[i] - mean
        sets[0, i] = select_max(-offset, 0.0)
        n_below += int(weights[i]) if offset < 0 else 0
        n_above += int(weights[i]) if offset > 0 else 0
    # The low and high centres lie this far from the mean, and their radii are twice as large.
    total_deviation = _sum_weighted(weights, sets[0])
    below, above = total_deviation / n_below, total_deviation / n_above
    low_scale, high_scale = 0.5 / below, 0.5 / above
    medium_scale = (below + above) / (2 * ETA * (below * below + above * above))
    for i in range(len(values)):
        offset = values[i] - mean
        low = _evaluate_pi_function(abs(offset + below) * low_scale)
        medium = _evaluate_pi_function(abs(offset) * medium_scale)
        high = _evaluate_pi_function(abs(offset - above) * high_scale)
        total = low + medium + high
        scale, is_member = 1 / total, total > 0  # A constant column has a total of NaN.
        sets[0, i] = low * scale if is_member else 0.0
        sets[1, i] = medium * scale if is_member else 0.0
        sets[2, i] = high * scale if is_member else 0.0


@compile_subroutine
def _sum_positive_region(
    sets: FloatArray, given: FloatArray, weights: FloatArray, starts: IndexArray, region: FloatArray
) -> float:
    """Sum the positive region's memberships, under the intersections of ``sets`` and ``given``."""
    for i in range(len(region)):
        region[i] = 0.0
    for b in range(len(given)):
        # A set's lower approximation is largest for the class where the set peaks, and is then 1
        # minus its second highest peak.
        first = second = (0.0, 0.0, 0.0)
        for c in range(len(starts) - 1):
            low = medium = high = 0.0
            for i in range(np.uintp(starts[c]), np.uintp(starts[c + 1])):
                limit = given[b, i]
                low = select_max(low, select_min(sets[0, i], limit))
                medium = select_max(medium, select_min(sets[1, i], limit))
                high = select_max(high, select_min(sets[2, i], limit))
            second = (
                select_max(second[0], select_min(first[0], low)),
                select_max(second[1], select_min(first[1], medium)),
                select_max(second[2], select_min(first[2], high)),
            )
            first = (
                select_max(first[0], low),
                select_max(first[1], medium),
                select_max(first[2], high),
            )
        for i in range(len(region)):
            membership = select_min(sets[0, i], 1 - second[0])
            membership = select_max(membership, select_min(sets[1, i], 1 - second[1]))
            membership = select_max(membership, select_min(sets[2, i], 1 - second[2]))
            region[i] = select_max(region[i], select_min(membership, given[b, i]))
    return _sum_weighted(weights, region)


@compile_kernel
def _score_features(measure: _FuzzyMeasure, columns: FloatArray) -> None:
    """Fill in the measure's ``memberships`` and ``relevance``."""
    weights, starts, n_samples, universe, memberships, relevance, _, _ = measure
    region = np.empty(len(weights))
    for j in range(len(columns)):
        total, sets = 0.0, memberships[j]
        for i in range(len(weights)):
            total += weights[i] * columns[j, i]
        _fill_memberships(columns[j], total / n_samples, weights, sets)
        relevance[j] = _sum_positive_region(sets, universe, weights, starts, region) / n_samples


@compile_inline
def _compute_similarities(measure: _FuzzyMeasure, seed: int, pool: BoolArray) -> FloatArray:
    weights, starts, n_samples, _, sets, relevance, cached_seeds, cached_psi = measure
    slot = 0
    while slot < len(cached_seeds) - 1 and cached_seeds[slot] >= 0 and cached_seeds[slot] != seed:
        slot += 1
    psi, is_new_seed, cached_seeds[slot] = cached_psi[slot], cached_seeds[slot] != seed, seed
    region, seed_sets = np.empty(len(weights)), sets[seed]
    for j in range(len(pool)):
        if is_new_seed:
            psi[j] = -1.0
        if pool[j] and psi[j] < 0:
            joint = _sum_positive_region(sets[j], seed_sets, weights, starts, region) / n_samples
            psi[j] = 1 - (max(joint - relevance[j], 0.0) + max(joint - relevance[seed], 0.0)) / 2
    return psi


@compile_inline
def _find_next_member(
    measure: _FuzzyMeasure,
    columns: FloatArray,
    total: FloatArray,
    candidates: IndexArray,
    start: int,
    stop: int,
    threshold: float,
) -> tuple[int, float, float]:
    weights, starts, n_samples, universe, _, _, _, _ = measure
    n = len(total)
    added, subtracted, region, sets = np.empty(n), np.empty(n), np.empty(n), np.empty((3, n))
    for index in range(start, stop):
        j, added_sum, subtracted_sum = np.uintp(candidates[index]), 0.0, 0.0
        for i in range(n):
            added[i], subtracted[i] = total[i] + columns[j, i], total[i] - columns[j, i]
            added_sum += weights[i] * added[i]
            subtracted_sum += weights[i] * subtracted[i]
        _fill_memberships(added, added_sum / n_samples, weights, sets)
        plus = _sum_positive_region(sets, universe, weights, starts, region) / n_samples
        _fill_memberships(subtracted, subtracted_sum / n_samples, weights, sets)
        minus = _sum_positive_region(sets, universe, weights, starts, region) / n_samples
        if max(plus, minus) >= threshold:
            return index, plus, minus
    return -1, 0.0, 0.0


@compile_kernel
def _grow_clusters(measure: _FuzzyMeasure, clustering: Clustering) -> tuple[int, float]:
    return grow_clusters(_compute_similarities, _find_next_member, measure, clustering)


class FRSAC(ThresholdClusterer):
    """Fuzzy-rough supervised attribute clustering. Reconstructed from the published idea.

    It is :class:`RHSAC` with another measure, and has the same parameters and attributes. Each
    feature has low, medium and high fuzzy sets; relevance is the mean membership of the positive
    region; and psi is 1 minus the mean of the two significances. This relevance barely separates
    noise from signal, so a win over this method is weak evidence.

    Examples
    --------
    >>> import rhsac
    >>> X = [[1, 4], [3, 5], [2, 1], [4, 2]]
    >>> rhsac.FRSAC().fit(X, ["a", "a", "b", "b"]).summary()["seed"].iloc[0]
    'x1'
    """

    def _prepare_measure(self, training: TrainingRows) -> PreparedMeasure:
        X, codes, rows = training
        distinct_rows, weights, starts = build_class_layout(codes, rows)
        columns = transpose_rows(X, distinct_rows)
        (m, n), cache_size = columns.shape, min(len(columns), PSI_CACHE_SIZE)
        samples = 1.0 * weights, starts, float(len(rows)), np.ones((1, n))
        cache = np.full(cache_size, -1), np.empty((cache_size, m))
        relevance, is_varying = np.empty(m), flag_varying_features(columns.T)
        measure = _FuzzyMeasure(*samples, np.empty((m, 3, n)), relevance, *cache)
        _score_features(measure, columns)
        relevance *= is_varying
        return PreparedMeasure(_grow_clusters, measure, columns, relevance, is_varying)
