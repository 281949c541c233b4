"""The five feature selectors that the paper compares RH-SAC with. They share one greedy loop."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rhsac.arrays import TIE_TOLERANCE, FloatArray, IndexArray
from rhsac.methods import confusion
from rhsac.methods.base import Selector, find_best_index, flag_varying_features
from rhsac.methods.discrete import DiscretizedTable
from rhsac.validation import check_fraction


class Criterion(NamedTuple):
    """A feature's score is ``weight * relevance``, plus its mean ``gain`` over those selected."""

    relevance: FloatArray
    #: Every feature's gain given one selected feature. NaN excludes a feature permanently.
    gain: Callable[[int], FloatArray] | None = None
    weight: float = 1.0
    #: Breaks ties in score, before the column index does.
    tie_break: FloatArray | None = None


class GreedySelector(Selector):
    """Select the most relevant feature, then the best by the criterion, one at a time."""

    def __init__(self, n_features: int = 50) -> None:
        self.n_features = n_features

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        raise NotImplementedError

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        relevance, gain, weight, tie_break = self._build_criterion(X, codes)
        pool, scores, gains = flag_varying_features(X), relevance, np.zeros(X.shape[1])
        selected: list[int] = []
        while (best := find_best_index(scores, pool)) >= 0:
            if tie_break is not None:
                best = find_best_index(tie_break, pool & (scores >= scores[best] - TIE_TOLERANCE))
            selected.append(best)
            pool[best] = False
            if len(selected) == self.n_features:
                break
            if gain is not None:
                gains += gain(best)
                pool &= ~np.isnan(gains)
                scores = weight * relevance + gains / len(selected)
        self.relevance_, self.selected_ = relevance, np.array(selected, dtype=np.intp)


class InfoGain(GreedySelector):
    """Rank features by their mutual information with the class.

    Each feature is first discretised into three states, at its mean minus and plus half a standard
    deviation. In every selector, scores within 1e-12 are tied, a tie goes to the lowest column, and
    a constant feature is never selected.

    Parameters
    ----------
    n_features : int, default 50
        The maximum number of features to select.

    Attributes
    ----------
    selected_ : ndarray
        Column indices in order of selection. The outputs and their names follow it.
    relevance_ : ndarray of shape (n_input_features,)
        Each feature's individual score.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.InfoGain().fit([[1, 1], [4, 1], [1, 4], [4, 4]], list("aabb")).selected_
    array([1, 0])
    """

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        return Criterion(DiscretizedTable(X, codes).compute_mutual_information())


class Golub(GreedySelector):
    """Rank features by Golub's signal-to-noise ratio, ``|mean1 - mean2| / (sd1 + sd2)``.

    With more than two classes, a feature scores its largest ratio of one class against the rest.
    Parameters and attributes are those of :class:`InfoGain`.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.Golub().fit([[0], [2], [4], [6], [1], [5]], list("aabbab")).relevance_
    array([2.])
    """

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        def compute_moments(rows: FloatArray) -> tuple[FloatArray, FloatArray]:
            # Shifted by the first row, equal values have a standard deviation of exactly 0.
            shifted = rows - rows[0]
            return rows[0] + shifted.mean(axis=0), shifted.std(axis=0, ddof=int(len(rows) > 1))

        max_ratio = np.zeros(X.shape[1])
        for code in range(codes.max() + 1 if codes.max() > 1 else 1):
            class_mean, class_sd = compute_moments(X[codes == code])
            rest_mean, rest_sd = compute_moments(X[codes != code])
            with np.errstate(divide="ignore", invalid="ignore"):
                ratio = np.abs(class_mean - rest_mean) / (class_sd + rest_sd)
            max_ratio = np.fmax(max_ratio, ratio)
        return Criterion(max_ratio)


class MRMR(GreedySelector):
    """Select by minimum redundancy and maximum relevance.

    A feature scores its mutual information with the class, minus its mean mutual information with
    the selected features. States, parameters and attributes are those of :class:`InfoGain`.

    Examples
    --------
    >>> import rhsac
    >>> X = [[0, 0, 0], [0, 0, 0], [0, 0, 1], [0, 0, 0], [1, 1, 0], [1, 1, 0], [0, 0, 1]]
    >>> rhsac.MRMR().fit(X, list("aaaabbb")).selected_  # the copy of column 0 comes last
    array([0, 2, 1])
    """

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        table = DiscretizedTable(X, codes)
        return Criterion(
            table.compute_mutual_information(), lambda j: -table.compute_mutual_information(j)
        )


class RSMRMS(GreedySelector):
    """Select by rough-set relevance and significance. Reconstructed from the published idea.

    A feature scores Pawlak's dependency of the class on it, plus the mean dependency that it adds
    to each selected feature. Most dependencies are 0 on real data, so a tie goes first to the
    larger mutual information with the class. States, parameters and attributes are those of
    :class:`InfoGain`.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.RSMRMS().fit([[1, 1], [4, 1], [1, 4], [4, 4]], list("aabb")).relevance_
    array([0., 1.])
    """

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        table = DiscretizedTable(X, codes)
        relevance = table.dependency()
        return Criterion(
            relevance,
            lambda j: table.dependency(j) - relevance[j],
            tie_break=table.compute_mutual_information(),
        )


class MuHEM(GreedySelector):
    """Select by hypercuboid relevance and significance. Reconstructed from the published idea.

    A feature scores ``weight`` times its relevance (Eq. 10), plus ``1 - weight`` times its mean
    significance (Eq. 9) given each selected feature. One that adds nothing to some selected
    feature is dropped, so the method stops at one feature when that one separates the classes.
    Attributes are those of :class:`InfoGain`.

    Parameters
    ----------
    n_features : int, default 50
        The maximum number of features to select.
    weight : float, default 0.5
        From 0 to 1. :func:`compare` tunes it in steps of 0.1.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.MuHEM().fit([[1, 1], [3, 2], [2, 3], [4, 4]], list("aabb")).selected_
    array([1])
    """

    tuning = ("weight", tuple(tenths / 10 for tenths in range(11)))

    def __init__(self, n_features: int = 50, weight: float = 0.5) -> None:
        self.n_features = n_features
        self.weight = weight

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_fraction("weight", self.weight)

    def _build_criterion(self, X: FloatArray, codes: IndexArray) -> Criterion:
        rows = np.arange(len(X))
        ranges = confusion.compute_class_ranges(X, confusion.build_class_layout(codes, rows))
        partitions, n_confused = confusion.compute_partitions(X, rows, *ranges)

        def compute_gain(j: int) -> FloatArray:
            n_resolved = n_confused[j] - confusion.count_masked_confused(partitions, partitions, j)
            return np.where(n_resolved > 0, n_resolved * ((1 - self.weight) / len(X)), np.nan)

        return Criterion(1 - n_confused / len(X), compute_gain, self.weight)
