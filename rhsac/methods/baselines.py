"""Standard classifiers on all features, each tuned on its training samples alone.

They need no SVM after them. The two linear ones fit the classes by least squares, which is many
times faster than a logistic fit to a wide table.
"""

from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.linear_model import ElasticNetCV
lazy from sklearn.model_selection import GroupKFold

from rhsac.arrays import FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.methods.base import (
    check_has_variation,
    flag_varying_features,
    validate_features,
    validate_training_data,
)
from rhsac.validation import check_count

type ClassWeight = Literal["balanced"] | dict[Any, float] | None


class _Baseline(ClassifierMixin, BaseEstimator):
    """Validation and prediction. ``selected_`` lists the columns that the fitted model uses."""

    # A comparison has neither a number of outputs to select for them, nor a parameter.
    limit_parameter: ClassVar[None] = None
    tuning: ClassVar[None] = None
    class_weight: ClassWeight
    selected_: IndexArray

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to a table of samples by features, with no NaN, and each sample's class.

        Returns
        -------
        self
        """
        values, self.classes_, codes, group_codes = validate_training_data(self, X, y, groups)
        check_has_variation(values)
        if self.class_weight == "balanced":  # compute_class_weight is not thread-safe.
            self._class_weights = len(codes) / (len(self.classes_) * np.bincount(codes))
        else:
            options = {"classes": self.classes_, "y": self.classes_[codes]}
            self._class_weights = compute_class_weight(self.class_weight, **options)
        self._fit_arrays(
            values, codes, np.arange(len(codes)) if group_codes is None else group_codes
        )
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return each sample's predicted class.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
        """
        scores = self._compute_scores(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim > 1 else 1 * (scores > 0)]

    def _fit_arrays(self, X: FloatArray, codes: IndexArray, groups: IndexArray) -> None:
        raise NotImplementedError

    def _compute_scores(self, X: ArrayLike) -> FloatArray:
        raise NotImplementedError


class _LinearBaseline(_Baseline):
    """A regression of each class, coded as +1 against -1, on the standardised features."""

    def __init__(self, class_weight: ClassWeight = None) -> None:
        self.class_weight = class_weight

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Score each sample. With two classes, a positive score means the second.

        Returns
        -------
        scores : ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
        """
        scores = validate_features(self, X) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    _compute_scores = decision_function

    def _fit_arrays(self, X: FloatArray, codes: IndexArray, groups: IndexArray) -> None:
        is_varying = flag_varying_features(X)
        Z = X.compress(is_varying, axis=1)
        means, scales = Z.mean(axis=0), Z.std(axis=0)
        # As StandardScaler, which is several times slower: rounding error is not scaled up.
        scales[scales <= len(Z) * np.finfo(float).eps * np.abs(means)] = 1
        Z -= means
        Z /= scales
        target_codes = [1] if len(self.classes_) == 2 else np.arange(len(self.classes_))
        targets = np.where(codes[:, None] == target_codes, 1.0, -1.0)
        slopes, intercepts = self._fit_regression(Z, targets, self._class_weights[codes], groups)
        self.coef_ = np.zeros((len(target_codes), X.shape[1]))
        self.coef_[:, is_varying] = slopes / scales
        self.intercept_ = intercepts - self.coef_[:, is_varying] @ means
        self.selected_ = np.flatnonzero(self.coef_.any(axis=0))

    def _fit_regression(
        self, Z: FloatArray, targets: FloatArray, weights: FloatArray, groups: IndexArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return slopes of shape (n_targets, n_features), and intercepts. May overwrite Z."""
        raise NotImplementedError


class Ridge(_LinearBaseline):
    """A ridge classifier on every feature, its penalty tuned by leave-one-out cross-validation.

    The penalty, ``alpha_``, is one of 13 from 0.001 to 1,000 times the number of features.

    Parameters
    ----------
    class_weight : "balanced" or dict, optional
        With "balanced", each class has the same total weight whatever its size.

    Examples
    --------
    >>> from rhsac.methods.baselines import Ridge
    >>> Ridge().fit([[0, 1], [1, 0], [5, 1], [6, 0]], list("aabb")).predict([[7, 1]]).tolist()
    ['b']
    """

    def _fit_regression(
        self, Z: FloatArray, targets: FloatArray, weights: FloatArray, groups: IndexArray
    ) -> tuple[FloatArray, FloatArray]:
        # This equals scikit-learn's RidgeCV, which repeats its matrix products for each penalty.
        fractions, root_weights = weights / weights.sum(), np.sqrt(weights)[:, None]
        feature_means, target_means = fractions @ Z, fractions @ targets
        Z -= feature_means
        Z *= root_weights
        targets = (targets - target_means) * root_weights
        if len(Z) > Z.shape[1]:
            eigenvalues, eigenvectors = np.linalg.eigh(Z.T @ Z)
            components = Z @ eigenvectors
        else:
            eigenvalues, eigenvectors = np.linalg.eigh(Z @ Z.T)
            components = eigenvectors * np.sqrt(eigenvalues.clip(0))
        alphas = Z.shape[1] * np.logspace(-3, 3, 13)
        inverses = 1 / (eigenvalues[:, None] + alphas)
        # Shapes: residuals (n_targets, n_samples, n_alphas), leverages (n_samples, n_alphas).
        fitted = components @ ((targets.T @ components)[..., None] * inverses)
        residuals = targets.T[..., None] - fitted
        leverages = components**2 @ inverses + fractions[:, None]
        best = np.square(residuals / (1 - leverages)).sum(axis=(0, 1)).argmin()
        self.alpha_ = float(alphas[best])
        slopes = residuals[..., best] @ Z / self.alpha_
        return slopes, target_means - slopes @ feature_means


class ElasticNet(_LinearBaseline):
    """An elastic-net classifier, half lasso and half ridge, its penalty tuned in five folds.

    No group is split across folds. Each class's penalty, in ``alpha_``, is one of 13 from 2, which
    selects no feature, down to 0.02.

    Parameters
    ----------
    class_weight : "balanced" or dict, optional
        With "balanced", each class has the same total weight whatever its size.

    Examples
    --------
    >>> from rhsac.methods.baselines import ElasticNet
    >>> ElasticNet().fit([[0, 1], [1, 0], [5, 0], [6, 1]], list("aabb")).selected_
    array([0])
    """

    def _fit_regression(
        self, Z: FloatArray, targets: FloatArray, weights: FloatArray, groups: IndexArray
    ) -> tuple[FloatArray, FloatArray]:
        n_groups = len(np.unique(groups))
        if n_groups < 2:
            raise InputError("The elastic net needs at least two groups to tune its penalty.")
        # Shuffled, since a table is often sorted by class.
        splitter = GroupKFold(min(5, n_groups), shuffle=True, random_state=0)
        splits = list(splitter.split(Z, groups=groups))
        options = {"alphas": np.geomspace(2, 0.02, 13), "tol": 1e-3, "max_iter": 10_000}
        models = [
            ElasticNetCV(l1_ratio=0.5, cv=splits, precompute=False, **options).fit(Z, y, weights)
            for y in targets.T
        ]
        self.alpha_ = np.array([model.alpha_ for model in models])
        slopes = np.array([model.coef_ for model in models])
        return slopes, np.array([model.intercept_ for model in models])


class RandomForest(_Baseline):
    """A random forest with scikit-learn's defaults, and nothing to tune.

    Parameters
    ----------
    n_trees : int, default 200
    class_weight : "balanced" or dict, optional
        With "balanced", each class's votes are divided by its fraction of the training samples.
        Weighting the samples would do little, since the trees grow until their leaves are pure.
    random_state : int or None, default 0

    Examples
    --------
    >>> from rhsac.methods.baselines import RandomForest
    >>> RandomForest(20).fit([[0], [1], [5], [6]], list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    def __init__(
        self, n_trees: int = 200, class_weight: ClassWeight = None, random_state: int | None = 0
    ) -> None:
        self.n_trees = n_trees
        self.class_weight = class_weight
        self.random_state = random_state

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Return each class's fraction of the weighted votes.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        values = validate_features(self, X)
        votes = self.forest_.predict_proba(values) * self._class_weights
        return votes / votes.sum(axis=1, keepdims=True)

    _compute_scores = predict_proba

    def _fit_arrays(self, X: FloatArray, codes: IndexArray, groups: IndexArray) -> None:
        check_count("n_trees", self.n_trees)
        forest = RandomForestClassifier(self.n_trees, random_state=self.random_state)
        self.forest_ = forest.fit(X, codes)
        split_features = np.concatenate([tree.tree_.feature for tree in forest.estimators_])
        self.selected_ = np.unique(split_features[split_features >= 0])
