"""The clustering loop of the paper's section 2.3, for any measure of relevance and similarity."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rhsac.arrays import TIE_TOLERANCE, BoolArray, FloatArray, IndexArray
from rhsac.jit import compile_inline
from rhsac.methods.base import Clusterer, TrainingRows, check_boolean, find_best_index
from rhsac.validation import check_fraction

#: The thresholds that the paper tries.
DELTAS = tuple(hundredths / 100 for hundredths in range(90, 101))


class Clustering(NamedTuple):
    """The inputs of :func:`grow_clusters` that no measure changes, and its outputs."""

    #: (n_features, n_distinct_rows)
    columns: FloatArray
    relevance: FloatArray
    delta: float
    accept_ties: bool
    #: True for a feature that varies and is in no cluster yet.
    pool: BoolArray
    #: Outputs: the members in order, each feature's sign, and each cluster's end and relevance.
    members: IndexArray
    signs: IndexArray
    ends: IndexArray
    cluster_relevance: FloatArray


@compile_inline
def grow_clusters(
    compute_similarities: Callable[..., FloatArray],
    find_next_member: Callable[..., tuple[int, float, float]],
    measure: Any,
    clustering: Clustering,
) -> tuple[int, float]:
    """Run steps 3 to 12. Return the number of clusters, and the least psi of a member to its seed.

    ``compute_similarities(measure, seed, pool)`` returns psi between the seed and each feature in
    the pool. ``find_next_member(measure, columns, total, candidates, start, stop, threshold)``
    finds the first of ``candidates[start:stop]`` whose column, added to or subtracted from
    ``total``, has a relevance of at least ``threshold``. It returns that index into
    ``candidates``, or -1, and the relevances of the sum and of the difference.
    """
    columns, relevance, delta, accept_ties, pool, members, signs, ends, cluster_relevance = (
        clustering
    )
    candidates, required_gain = np.empty(len(pool), np.intp), TIE_TOLERANCE * (1 - 2 * accept_ties)
    n_members, n_clusters, min_psi = 0, 0, 1.0
    while n_clusters < len(ends):
        seed = find_best_index(relevance, pool)
        if seed < 0:
            break
        pool[seed] = False
        psi, n_candidates = compute_similarities(measure, seed, pool), 0
        for j in range(len(pool)):  # Eq. 12
            candidates[n_candidates] = j
            n_candidates += pool[j] & (psi[j] >= delta)
        total, current = np.zeros(columns.shape[1]), relevance[seed]
        member, sign, index = seed, 1, -1
        while True:
            members[n_members], signs[member], pool[member] = member, sign, False
            n_members += 1
            for i in range(len(total)):
                total[i] += sign * columns[member, i]
            # Eq. 13. The sum has the relevance of the mean, so it is never divided.
            threshold = current + required_gain
            index, plus, minus = find_next_member(
                measure, columns, total, candidates, index + 1, n_candidates, threshold
            )
            if index < 0:
                break
            member = candidates[index]
            sign = 1 if plus >= max(threshold, minus - TIE_TOLERANCE) else -1  # Eq. 14
            current, min_psi = plus if sign > 0 else minus, min(min_psi, psi[member])
        ends[n_clusters], cluster_relevance[n_clusters] = n_members, current
        n_clusters += 1
    return n_clusters, min_psi


class PreparedMeasure(NamedTuple):
    """A measure of relevance and similarity, prepared for one training table."""

    #: ``kernel(measure, clustering)`` runs :func:`grow_clusters`.
    kernel: Callable[[Any, Clustering], tuple[int, float]]
    measure: Any
    columns: FloatArray
    relevance: FloatArray
    is_varying: BoolArray


class ThresholdClusterer(Clusterer):
    """A clusterer that runs :func:`grow_clusters` with its subclass's measure."""

    tuning = ("delta", DELTAS)

    def __init__(self, n_clusters: int = 50, delta: float = 0.99, accept_ties: bool = True) -> None:
        self.n_clusters = n_clusters
        self.delta = delta
        self.accept_ties = accept_ties

    def _prepare_measure(self, training: TrainingRows) -> PreparedMeasure:
        raise NotImplementedError

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_fraction("delta", self.delta)
        check_boolean("accept_ties", self.accept_ties)

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        next(self._fit_settings(TrainingRows(X, codes, np.arange(len(X))), [{}]))

    def _fit_settings(
        self, training: TrainingRows, settings: Sequence[dict[str, Any]]
    ) -> Iterator[bool]:
        kernel, measure, columns, self.relevance_, is_varying = self._prepare_measure(training)
        n_features, delta, min_psi = len(columns), np.inf, -np.inf
        for setting in settings:
            self.__dict__.update(setting)
            # Raising delta changes nothing until it excludes a member.
            if setting.keys() == {"delta"} and delta <= self.delta <= min_psi:
                yield False
                continue
            max_clusters, delta = min(self.n_clusters, n_features), float(self.delta)
            members, signs = np.empty(n_features, np.intp), np.zeros(n_features, np.intp)
            ends, relevance = np.empty(max_clusters, np.intp), np.empty(max_clusters)
            inputs = columns, self.relevance_, delta, bool(self.accept_ties), is_varying.copy()
            count, min_psi = kernel(measure, Clustering(*inputs, members, signs, ends, relevance))
            self._store_clusters(members, ends[:count], signs, relevance[:count])
            yield True
