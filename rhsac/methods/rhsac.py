"""RH-SAC: the clustering loop with the rough hypercuboid measures."""

from typing import NamedTuple

import numpy as np

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.hypercuboid import compute_psi
from rhsac.jit import compile_inline, compile_kernel, compile_subroutine, select_max, select_min
from rhsac.methods import confusion
from rhsac.methods.base import TrainingRows
from rhsac.methods.bits import Bitsets
from rhsac.methods.clustering import Clustering, PreparedMeasure, ThresholdClusterer, grow_clusters
from rhsac.methods.confusion import count_confused, count_masked_confused


class _HypercuboidMeasure(NamedTuple):
    #: The distinct training rows' weights, where each class starts among them, and the total.
    weights: IndexArray
    starts: IndexArray
    n_samples: int
    partitions: Bitsets
    n_confused: IndexArray
    #: Eq. 11 for each possible value of 2 n kappa.
    psi_table: FloatArray
    #: Work arrays: a trial sum and difference, their class ranges, and the classes' order in each.
    sums: FloatArray
    ranges: FloatArray
    plus_order: IndexArray
    minus_order: IndexArray


@compile_inline
def _compute_similarities(measure: _HypercuboidMeasure, seed: int, pool: BoolArray) -> FloatArray:
    n_jointly_confused = count_masked_confused(measure.partitions, measure.partitions, seed)
    psi, psi_table, n_confused = np.empty(len(pool)), measure.psi_table, measure.n_confused
    for j in range(len(pool)):
        psi[j] = psi_table[np.uintp(n_confused[seed] + n_confused[j] - 2 * n_jointly_confused[j])]
    return psi


@compile_subroutine
def _find_next_member(
    measure: _HypercuboidMeasure,
    columns: FloatArray,
    total: FloatArray,
    candidates: IndexArray,
    start: int,
    stop: int,
    threshold: float,
) -> tuple[int, float, float]:
    weights, starts, n_samples = measure.weights, measure.starts, measure.n_samples
    sums, ranges = measure.sums, measure.ranges
    plus_order, minus_order = measure.plus_order, measure.minus_order
    for index in range(start, stop):
        j = np.uintp(candidates[index])
        for c in range(len(starts) - 1):
            plus_low, plus_high, minus_low, minus_high = np.inf, -np.inf, np.inf, -np.inf
            for i in range(np.uintp(starts[c]), np.uintp(starts[c + 1])):
                plus, minus = total[i] + columns[j, i], total[i] - columns[j, i]
                sums[0, i], sums[1, i] = plus, minus
                plus_low, plus_high = select_min(plus_low, plus), select_max(plus_high, plus)
                minus_low, minus_high = select_min(minus_low, minus), select_max(minus_high, minus)
            ranges[0, c, 0], ranges[0, c, 1] = plus_low, plus_high
            ranges[1, c, 0], ranges[1, c, 1] = minus_low, minus_high
        plus = 1 - count_confused(sums, ranges, 0, weights, plus_order) / n_samples
        minus = 1 - count_confused(sums, ranges, 1, weights, minus_order) / n_samples
        if max(plus, minus) >= threshold:
            return index, plus, minus
    return -1, 0.0, 0.0


@compile_kernel
def _grow_clusters(measure: _HypercuboidMeasure, clustering: Clustering) -> tuple[int, float]:
    return grow_clusters(_compute_similarities, _find_next_member, measure, clustering)


class RHSAC(ThresholdClusterer):
    """Rough hypercuboid based supervised attribute clustering (Paul & Vera 2015, section 2.3).

    Each cluster starts from the most relevant feature left. Every feature similar to that seed
    is tried once, in column order, and joins with a plus or a minus sign if the relevance of the
    cluster's mean does not fall. Values are used as given, so the clusters depend on the
    features' units and order; :class:`CompactRHSAC` does not.

    Parameters
    ----------
    n_clusters : int, default 50
        The maximum number of clusters. There are fewer if the features run out.
    delta : float, default 0.99
        The minimum similarity to the seed (Eq. 12) that a feature needs to be tried.
    accept_ties : bool, default True
        Whether a feature that leaves the relevance unchanged joins, as the paper's text says.

    Attributes
    ----------
    clusters_ : list of ndarray
        Each cluster's column indices: the seed first, then in order of joining.
    labels_ : ndarray of shape (n_features,)
        Each feature's cluster, or -1 for none.
    signs_ : ndarray of shape (n_features,)
        +1 or -1 for a member, 0 otherwise.
    relevance_ : ndarray of shape (n_features,)
        Each feature's individual relevance (Eq. 10).
    cluster_relevance_ : ndarray of shape (n_clusters_found,)
        The relevance of each cluster's mean.

    Examples
    --------
    >>> import rhsac
    >>> X = [[1, 4], [3, 5], [2, 1], [4, 2]]
    >>> model = rhsac.RHSAC(delta=0.9).fit(X, ["a", "a", "b", "b"])
    >>> model.summary()["members"].tolist()
    ['+x1 -x0']
    >>> model.transform(X).ravel()
    array([ 1.5,  1. , -0.5, -1. ])
    """

    def _prepare_measure(self, training: TrainingRows) -> PreparedMeasure:
        X, codes, rows = training
        layout, n = confusion.build_class_layout(codes, rows), len(rows)
        lower, upper = confusion.compute_class_ranges(X, layout)
        partitions, n_confused = confusion.compute_partitions(X, rows, lower, upper)
        psi_table, order = compute_psi(np.arange(2 * n + 1), n), np.arange(len(lower))
        work = np.empty((2, len(layout.rows))), np.empty((2, len(lower), 2)), order, order.copy()
        measure = _HypercuboidMeasure(
            layout.weights, layout.starts, n, partitions, n_confused, psi_table, *work
        )
        columns = confusion.transpose_rows(X, layout.rows)
        is_varying = lower.min(axis=0) < upper.max(axis=0)
        return PreparedMeasure(_grow_clusters, measure, columns, 1 - n_confused / n, is_varying)
