"""Held-out AUC against the number of miRNAs, for the panel and for its comparators."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu
from sklearn.linear_model import lasso_path
lazy import abess

from rhsac.arrays import FloatArray, IndexArray
from rhsac.methods.base import flag_varying_features
from rhsac.methods.baselines import Ridge
from rhsac.methods.panel.candidates import compute_balanced_weights, flag_reliable_features
from rhsac.methods.panel.estimator import Panel
from rhsac.model_selection.cross_validation import Split, cross_validate, make_fold_splits
from rhsac.model_selection.imputation import impute_medians

PANEL, BLIND, LASSO, ABESS = "panel", "panel, abundance hidden", "lasso", "abess"
RIDGE = "ridge on all features"

#: The target for the mean AUC over the 22 cohorts, by panel size.
GOALS = {3: 0.794, 5: 0.809, 10: 0.818, 20: 0.827}
#: Every third cohort in alphabetical order. None was used until the panel's design was fixed.
RESERVED = (
    "blood_lung_patnaik",
    "breast_er",
    "liver_hcc_gu",
    "plasma_prostate_crpc",
    "serum_lynch",
    "serum_pancreas_biliary",
    "tcga_prad_tumour",
)


class PreparedFold:
    """A split's training and test rows, with NaN imputed by the training rows' medians."""

    def __init__(self, X: FloatArray, codes: IndexArray, groups: IndexArray, split: Split) -> None:
        self.codes, self.groups = codes[split.train], groups[split.train]
        self.eligible = flag_reliable_features(X[split.train], self.codes)
        imputed = impute_medians(X, split.train)
        self.X_train, self.X_test = imputed[split.train], imputed[split.test]

    def standardize_rows(self) -> tuple[FloatArray, FloatArray]:
        """Return the training and test rows as z-scores, without the constant features."""
        is_varying = flag_varying_features(self.X_train)
        train, test = self.X_train[:, is_varying], self.X_test[:, is_varying]
        center, scale = train.mean(axis=0), train.std(axis=0)
        return (train - center) / scale, (test - center) / scale


#: Yields, for each size: that size, the number of features used, and the test rows' scores. These
#: have a column for each class or, with two classes, may be one-dimensional.
type SizeScores = Iterator[tuple[int, int, FloatArray]]
type Contender = Callable[[PreparedFold, Sequence[int]], SizeScores]


def _score_panels(fold: PreparedFold, sizes: Sequence[int], center: bool = False) -> SizeScores:
    """Score a panel of each size. Centring the features hides their abundance from it."""
    train, test = fold.X_train, fold.X_test
    if center:
        means = compute_balanced_weights(fold.codes, np.ones(len(train), bool)) @ train
        train, test = train - means, test - means
    panels = Panel(calibrate=False).fit_sizes(train, fold.codes, sizes, fold.eligible, fold.groups)
    for size, panel in zip(sizes, panels, strict=True):
        yield size, len(panel.selected_), panel.decision_function(test)


def compute_lasso_path(Z: FloatArray, codes: IndexArray, size: int) -> list[FloatArray]:
    """Follow scikit-learn's lasso path on the class indicators until it exceeds ``size`` features.

    The classes have equal weight, and share their features. The path has at most 200 steps, each of
    shape (n_classes, n_features).
    """
    weights, n_classes = compute_balanced_weights(codes, np.ones(len(Z), bool)), codes.max() + 1
    row_scales = np.sqrt(weights * len(Z))[:, None]
    design = np.asfortranarray((Z - weights @ Z) * row_scales)
    targets = (np.eye(n_classes)[codes] - 1 / n_classes) * row_scales
    targets = targets[:, 1:] if n_classes == 2 else targets
    max_alpha = np.linalg.norm(design.T @ targets, axis=1).max() / len(Z)
    solve_path = partial(lasso_path, design, targets.squeeze(), precompute=False)
    steps, warm_start = [], None
    for alphas in np.split(np.geomspace(max_alpha, max_alpha / 100, 200), 20):
        path = solve_path(alphas=alphas, coef_init=warm_start)[1]
        warm_start = path[..., -1].copy(order="F")
        steps += list(np.moveaxis(np.stack([-path, path]) if n_classes == 2 else path, -1, 0))
        if steps[-1].any(axis=0).sum() > size:
            break
    return steps


def _score_lasso(fold: PreparedFold, sizes: Sequence[int]) -> SizeScores:
    train, test = fold.standardize_rows()
    steps = compute_lasso_path(train, fold.codes, max(sizes))
    feature_counts = np.array([step.any(axis=0).sum() for step in steps])
    for size in sizes:
        index = np.flatnonzero(feature_counts <= size).max(initial=0)
        yield size, feature_counts[index], test @ steps[index].T


def fit_abess_weights(Z: FloatArray, codes: IndexArray, size: int) -> FloatArray:
    """Fit abess's logistic or multinomial model with a small ridge; (n_features, n_classes)."""
    model_class = abess.LogisticRegression if codes.max() == 1 else abess.MultinomialRegression
    model = model_class(support_size=[min(size, Z.shape[1])], alpha=[0.02 * len(Z)]).fit(Z, codes)
    return np.outer(model.coef_, [0, 1]) if codes.max() == 1 else model.coef_


def _score_abess(fold: PreparedFold, sizes: Sequence[int]) -> SizeScores:
    train, test = fold.standardize_rows()
    for size in sizes:
        weights = fit_abess_weights(train, fold.codes, size)
        yield size, int(weights.any(axis=1).sum()), test @ weights


def _score_ridge(fold: PreparedFold, sizes: Sequence[int]) -> SizeScores:
    # Clipping outliers adds 0.006 to this comparator's mean AUC over the cohorts.
    low, high = np.percentile(fold.X_train, [5, 95], axis=0)
    ridge = Ridge().fit(fold.X_train.clip(low, high), fold.codes)
    scores = ridge.decision_function(fold.X_test.clip(low, high))
    yield 0, int(flag_varying_features(fold.X_train).sum()), scores


CONTENDERS: dict[str, Contender] = {
    PANEL: _score_panels,
    BLIND: partial(_score_panels, center=True),
    LASSO: _score_lasso,
    ABESS: _score_abess,
    RIDGE: _score_ridge,
}


def get_installed_contenders() -> dict[str, Contender]:
    """Return ``CONTENDERS``, without abess if that optional package is not installed."""
    return {name: run for name, run in CONTENDERS.items() if name != ABESS or find_spec("abess")}


def compute_mean_auc(scores: FloatArray, codes: IndexArray) -> float:
    """Return the mean, over pairs of classes, of the AUC of their scores' difference; or NaN."""
    scores = np.outer(scores, [0, 1]) if scores.ndim == 1 else scores
    aucs = []
    for first, second in combinations(np.unique(codes), 2):
        margins = scores[:, second] - scores[:, first]
        positives, negatives = margins[codes == second], margins[codes == first]
        # The U statistic counts concordant pairs, several times faster than roc_auc_score.
        n_concordant = mannwhitneyu(positives, negatives, method="asymptotic").statistic
        aucs.append(n_concordant / (len(positives) * len(negatives)))
    return float(np.mean(aucs)) if aucs else np.nan


def auc_by_size(
    X: FloatArray,
    codes: IndexArray,
    groups: IndexArray,
    deals: Iterable[IndexArray],
    sizes: Sequence[int],
    contenders: Mapping[str, Contender],
) -> pd.DataFrame:
    """Return each method's AUC at each size, computed within each fold and then averaged.

    Each of ``deals`` is an array of every sample's fold. A size of 0 means no limit.
    """

    def predict_split(split: Split) -> list[tuple[str, int, int, FloatArray]]:
        fold = PreparedFold(X, codes, groups, split)
        return [
            (name, *output)
            for name, contender in contenders.items()
            for output in contender(fold, sizes)
        ]

    def score_split(split: Split, outputs: list[Any]) -> list[tuple[str, int, float, int]]:
        return [
            (name, size, compute_mean_auc(scores, codes[split.test]), n_features)
            for name, size, n_features, scores in outputs
        ]

    result = cross_validate(predict_split, make_fold_splits(np.array(list(deals))))
    rows = chain(*result.score_splits(score_split))
    table = pd.DataFrame(rows, columns=["method", "size", "auc", "features"])
    return table.groupby(["method", "size"], sort=False, as_index=False).mean()
