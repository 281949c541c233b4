"""A panel: a few miRNAs whose weights sum to zero, so that it needs no normalisation."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import column_or_1d

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.methods.base import check_boolean, validate_features, validate_training_data
from rhsac.methods.compact.scatter import SCORE_TOLERANCE
from rhsac.methods.compact.search import find_best_candidate
from rhsac.methods.panel.calibration import estimate_calibrations
from rhsac.methods.panel.candidates import flag_reliable_features, prepare_candidates
from rhsac.methods.panel.search import (
    compute_moments,
    compute_ridge_scale,
    fit_panel_weights,
    score_candidates,
)
from rhsac.validation import check_count


def find_substitutes(
    X: FloatArray,
    codes: IndexArray,
    selected: IndexArray,
    eligible: BoolArray | None = None,
    count: int = 3,
) -> pd.DataFrame:
    """List the ``count`` best replacements for each of the ``selected`` columns of X, best first.

    ``member`` and ``stand_in`` are column indices. ``kept`` is the class variance that the refitted
    panel explains after the exchange, as a fraction of what it explained before. It can exceed 1,
    since the search is greedy.
    """
    mask = flag_reliable_features(X, codes, eligible)
    mask[selected] = True
    candidates = prepare_candidates(X, codes, mask)
    moments = compute_moments(candidates.Z, codes, np.ones(len(X), dtype=bool))
    members, rows = np.searchsorted(candidates.pool, selected), []
    penalties = compute_ridge_scale(len(members), len(X)) * candidates.ridge_penalties
    for member in members if len(members) > 1 else ():
        scores, is_available = score_candidates(moments, penalties, members[members != member])
        is_available[member] = False
        for _ in range(min(count, int(is_available.sum()))):
            substitute = find_best_candidate(scores, is_available, candidates.tie_break_keys)
            is_available[substitute] = False
            retained_fraction = scores[substitute] / max(scores[member], SCORE_TOLERANCE)
            rows.append((candidates.pool[member], candidates.pool[substitute], retained_fraction))
    return pd.DataFrame(rows, columns=["member", "stand_in", "kept"])


def _check_eligible(eligible: ArrayLike, X: ArrayLike, n_features: int) -> BoolArray:
    mask = np.asarray(eligible)
    if mask.dtype != bool or mask.shape != (n_features,):
        raise InputError(f"eligible must be True or False for each of the {n_features} features.")
    is_labelled = isinstance(eligible, pd.Series) and isinstance(X, pd.DataFrame)
    if is_labelled and not X.columns.equals(eligible.index):  # type: ignore[union-attr]
        raise InputError("eligible is indexed differently from X; use eligible.loc[X.columns].")
    return mask


class Panel(ClassifierMixin, BaseEstimator):
    """A classifier of a few miRNAs whose weights sum to zero. This method is ours, not the paper's.

    Adding a constant to a sample's log values changes none of its scores, so a panel needs no
    reference assay, library size or normalisation. Members are added greedily, each the one that
    most improves a ridge discriminant analysis under that constraint. The penalty is lower for
    abundant miRNAs, which are measured best; so pass log values as measured, higher for more RNA,
    and do not standardise them first.

    A member must be above the table's floor (zero counts, a limit of detection) in 80% of some
    class and in half of all samples; if fewer than two features are, the best two are taken. The
    classes have equal weight. The fit is deterministic, and independent of the order of rows and
    columns, except between features that are indistinguishable in the table.

    Parameters
    ----------
    n_features : int, default 5
        The maximum number of members, at least 2.
    calibrate : bool, default True
        Estimate the probabilities and the cut-off by a cross-validation that repeats the search in
        each fold. Its panels have fewer training samples, so the probabilities are conservative.
        False is three times as fast and gives the same members and relative weights, but its
        probabilities are overconfident.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    selected_ : ndarray of shape (n_members,)
        The members' column indices.
    coef_ : ndarray of shape (1, n_members) for two classes, else (n_classes, n_members)
        The weights on the members' log values. Each row sums to zero.
    intercept_ : ndarray of shape (1,) or (n_classes,)

    Examples
    --------
    The first feature rises in class b and the third falls. Samples differ in their amount of RNA.

    >>> import numpy as np
    >>> from rhsac import Panel
    >>> random = np.random.default_rng(0)
    >>> X, y = random.normal(size=(40, 6)) + random.normal(0, 3, (40, 1)), np.repeat(["a", "b"], 20)
    >>> X[20:] += [2, 0, -2, 0, 0, 0]
    >>> panel = Panel(n_features=2).fit(X, y)
    >>> sorted(panel.selected_.tolist())
    [0, 2]
    >>> np.allclose(panel.decision_function(X + 5), panel.decision_function(X))
    True
    """

    classes_: NDArray[np.generic]
    selected_: IndexArray
    coef_: FloatArray
    intercept_: FloatArray

    def __init__(self, n_features: int = 5, calibrate: bool = True) -> None:
        self.n_features = n_features
        self.calibrate = calibrate

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        eligible: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Select the members and fit their weights.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Log values with no NaN. For Ct values, pass their negatives.
        y : array-like of shape (n_samples,)
            Each sample's class.
        eligible : array-like of bool of shape (n_features,), optional
            False for a feature that may not be a member, such as one with imputed values.
        groups : array-like of shape (n_samples,), optional
            Each sample's patient or pair, which the calibration never splits across folds.

        Returns
        -------
        self : Panel
        """
        [fitted] = self.fit_sizes(X, y, [self.n_features], eligible, groups)
        self.__dict__ = fitted.__dict__
        return self

    def fit_sizes(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sizes: Sequence[int],
        eligible: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> list[Self]:
        """Fit a copy of this panel for each ``n_features`` in ``sizes``, preparing X only once.

        The other arguments are those of :meth:`fit`. This panel is not modified.

        Returns
        -------
        panels : list of Panel
        """
        check_boolean("calibrate", self.calibrate)
        for size in sizes:
            check_count("n_features", size, 2)
        template = copy(self)
        values, classes, codes, group_codes = validate_training_data(template, X, y, groups)
        template.classes_ = classes
        if np.asarray(y).ndim == 2:
            column_or_1d(y, warn=True)
        mask = None if eligible is None else _check_eligible(eligible, X, values.shape[1])
        candidates = prepare_candidates(values, codes, flag_reliable_features(values, codes, mask))
        moments = compute_moments(candidates.Z, codes, np.ones(len(values), dtype=bool))
        calibrations = [(1.0, np.zeros(1))] * len(sizes)
        if self.calibrate and len(sizes):
            calibrations = estimate_calibrations(candidates, codes, group_codes, [*map(int, sizes)])
        panels = []
        for size, (slope, shifts) in zip(sizes, calibrations, strict=True):
            members, weights, intercepts, _ = fit_panel_weights(candidates, moments, int(size))
            intercepts += shifts - candidates.means[members] @ weights
            weights, intercepts = slope * weights.T, slope * intercepts
            if len(intercepts) == 2:
                weights, intercepts = weights[1:] - weights[:1], intercepts[1:] - intercepts[:1]
            panel = copy(template)
            panel.n_features, panel.selected_ = size, candidates.pool[members]
            panel.coef_, panel.intercept_ = weights, intercepts
            panels.append(panel)
        return panels

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Score samples that have the training table's columns.

        Returns
        -------
        scores : ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
            The log odds of the second class, or each class's log probability plus a constant.
        """
        scores = validate_features(self, X)[:, self.selected_] @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each class's probability, under equal class priors.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        scores = self.decision_function(X)
        return softmax(np.outer(scores, [0, 1]) if scores.ndim == 1 else scores, axis=1)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """Return the most probable class.

        Returns
        -------
        classes : ndarray of shape (n_samples,)
        """
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's check uses two features, of which a panel can use only the difference.
        tags.classifier_tags.poor_score = True
        return tags
