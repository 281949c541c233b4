"""The methods' base classes, and the input validation that all estimators share."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rhsac.arrays import TIE_TOLERANCE, BoolArray, FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.jit import compile_kernel, select_max
from rhsac.validation import check_count, check_table, encode_labels, encode_vector


def validate_features(estimator: BaseEstimator, X: ArrayLike) -> FloatArray:
    """Return X as a finite array, after checking that it has the fitted estimator's features."""
    check_is_fitted(estimator)
    table = check_table(X)
    validate_data(estimator, X, reset=False, skip_check_array=True)
    return table


def validate_training_data(
    estimator: BaseEstimator, X: ArrayLike, y: ArrayLike | None, groups: ArrayLike | None = None
) -> tuple[FloatArray, NDArray[Any], IndexArray, IndexArray | None]:
    """Return X as a finite array, the classes, the class codes, and the group codes or None.

    Also set the estimator's ``n_features_in_`` and ``feature_names_in_``.
    """
    if y is None:
        raise InputError("This method requires y to be passed, but the target y is None.")
    table = check_table(X)
    validate_data(estimator, X, skip_check_array=True)
    samples = X if isinstance(X, pd.DataFrame) else table  # A DataFrame's index is checked too.
    classes, codes = encode_labels(y, samples)
    group_codes = None if groups is None else encode_vector(groups, samples, "groups")[1]
    return table, classes, codes, group_codes


def check_boolean(name: str, value: Any) -> None:
    """Raise ``InputError`` unless the parameter ``name`` is True or False."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False; got {value!r}.")


def flag_varying_features(X: FloatArray) -> BoolArray:
    """Flag the features that are not constant; only those can be selected."""
    return (X[0] != X).any(axis=0)


def check_has_variation(X: FloatArray) -> None:
    """Raise ``InputError`` if every feature is constant. The first two rows usually decide."""
    if not any((np.fmin.reduce(part) < np.fmax.reduce(part)).any() for part in (X[:2], X)):
        raise InputError("Every feature is constant or empty, so there is nothing to choose from.")


@compile_kernel
def find_best_index(scores: FloatArray, pool: BoolArray) -> int:
    """Return the lowest index that ties for the pool's best score, or -1 for an empty pool."""
    best = -np.inf
    for j in range(len(scores)):
        best = select_max(best, scores[j] if pool[j] else -np.inf)
    for j in range(len(scores)):
        if pool[j] and scores[j] >= best - TIE_TOLERANCE:
            return j
    return -1


class TrainingRows(NamedTuple):
    """The input of a fit: the distinct training rows, their class codes, and the resample."""

    X: FloatArray
    codes: IndexArray
    #: Indices into X in the order drawn, with repeats.
    rows: IndexArray

    @classmethod
    def from_indices(cls, X: FloatArray, codes: IndexArray, train: IndexArray) -> Self:
        """Copy the rows ``train`` of X, so that a fit cannot read the test rows."""
        distinct, rows = np.unique(train, return_inverse=True)
        return cls(X[distinct], codes[distinct], rows)


class Method(TransformerMixin, BaseEstimator):
    """A supervised transformer whose outputs come in order, best first.

    The public methods validate. The hooks ``_fit_arrays`` and ``_transform_array`` take
    validated arrays, so that resampling can call them thousands of times without the checks.
    """

    #: The parameter that limits the number of outputs, if there is one.
    limit_parameter: ClassVar[str | None] = None
    #: The parameter that the paper tunes and the values that it tries, if there is one.
    tuning: ClassVar[tuple[str, tuple[float, ...]] | None] = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to a table of samples by features, with no missing values, and the class labels.

        Returns
        -------
        self : the fitted method
        """
        self._check_parameters()
        table, self.classes_, codes, _ = validate_training_data(self, X, y)
        check_has_variation(table)
        self._fit_arrays(table, codes)
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return each sample's outputs.

        Returns
        -------
        outputs : ndarray of shape (n_samples, n_outputs)
        """
        return self._transform_array(validate_features(self, X))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the columns that :meth:`transform` returns, in their order.

        Returns
        -------
        names : ndarray of str
        """
        check_is_fitted(self)
        fitted_names = getattr(self, "feature_names_in_", None)
        if input_features is None:
            return self._get_output_names(self._get_input_names())
        names = np.asarray(input_features, dtype=object)
        if fitted_names is not None and not np.array_equal(fitted_names, names):
            raise InputError("input_features is not equal to feature_names_in_.")
        if len(names) != self.n_features_in_:
            raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
        return self._get_output_names(names)

    def features_used(self) -> list[IndexArray]:
        """List, for each output, the columns of X that it is computed from.

        Returns
        -------
        columns : list of ndarray
        """
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _get_input_names(self) -> NDArray[np.object_]:
        if hasattr(self, "feature_names_in_"):
            return self.feature_names_in_
        return np.array([f"x{j}" for j in range(self.n_features_in_)], dtype=object)

    def _check_parameters(self) -> None:
        if self.limit_parameter:
            check_count(self.limit_parameter, getattr(self, self.limit_parameter))

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        """Fit to finite values and class codes 0, 1, ..., each of which occurs."""
        raise NotImplementedError

    def _transform_array(self, X: FloatArray) -> FloatArray:
        raise NotImplementedError

    def _get_output_names(self, inputs: NDArray[np.object_]) -> NDArray[np.object_]:
        raise NotImplementedError

    def _fit_settings(
        self, training: TrainingRows, settings: Sequence[dict[str, Any]]
    ) -> Iterator[bool]:
        """Fit with each setting in turn. Yield False where the fit would equal the previous one."""
        X, codes, rows = training
        if not np.array_equal(rows, np.arange(len(X))):
            X, codes = X[rows], codes[rows]
        for setting in settings:
            self.__dict__.update(setting)
            self._fit_arrays(X, codes)
            yield True


def is_native_method(method: Any) -> bool:
    """Return whether calling a method's hooks is equivalent to calling its public methods."""
    if not isinstance(method, Method):
        return False
    cls, public_names = type(method), ("fit", "transform", "fit_transform", "set_params")
    if any(getattr(cls, name) is not getattr(Method, name) for name in public_names):
        return False
    # A class that overrides _fit_settings does not call a subclass's _fit_arrays.
    owner: Any = next(base for base in cls.__mro__ if "_fit_settings" in vars(base))
    return owner is Method or cls._fit_arrays is owner._fit_arrays


class Selector(Method):
    """A method whose outputs are columns of X: ``selected_``, in order of selection."""

    limit_parameter: ClassVar[str | None] = "n_features"
    selected_: IndexArray

    def features_used(self) -> list[IndexArray]:
        return list(self.selected_[:, None])

    def _transform_array(self, X: FloatArray) -> FloatArray:
        return X.take(self.selected_, axis=1)

    def _get_output_names(self, inputs: NDArray[np.object_]) -> NDArray[np.object_]:
        return inputs[self.selected_]


@compile_kernel
def compute_signed_means(
    X: FloatArray, members: IndexArray, signs: IndexArray, ends: IndexArray
) -> FloatArray:
    """Average each cluster's signed columns, adding them in order of joining."""
    means = np.empty((len(X), len(ends)))
    for i in range(len(X)):
        start = 0
        for k in range(len(ends)):
            total = 0.0
            for p in range(start, ends[k]):
                j = np.uintp(members[p])
                total += signs[j] * X[i, j]
            means[i, k] = total / (ends[k] - start)
            start = ends[k]
    return means


class Clusterer(Method):
    """A method whose outputs are signed means of clusters of features that never overlap."""

    limit_parameter = "n_clusters"
    relevance_: FloatArray

    def _store_clusters(
        self, members: IndexArray, ends: IndexArray, signs: IndexArray, relevance: FloatArray
    ) -> None:
        """Store the members in order, each cluster's end, each feature's sign, and relevances."""
        self._members, self._ends = members[: ends[-1] if len(ends) else 0], ends
        self.signs_, self.cluster_relevance_ = signs, relevance

    @property
    def clusters_(self) -> list[IndexArray]:
        """Each cluster's column indices: the seed first, then in order of joining."""
        return np.split(self._members, self._ends)[:-1]

    @property
    def labels_(self) -> IndexArray:
        """Each feature's cluster, or -1 for none."""
        labels = np.full(len(self.signs_), -1)
        sizes = np.diff(self._ends, prepend=0)
        labels[self._members] = np.repeat(np.arange(len(sizes)), sizes)
        return labels

    def features_used(self) -> list[IndexArray]:
        return self.clusters_

    def summary(self) -> pd.DataFrame:
        """Tabulate each cluster's seed, size, signed members and relevance in the training data.

        Returns
        -------
        clusters : DataFrame
        """
        check_is_fitted(self)
        names, clusters = self._get_input_names(), self.clusters_
        seeds = [cluster[0] for cluster in clusters]
        prefixes = np.where(self.signs_ < 0, "-", "+")
        return pd.DataFrame(
            {
                "seed": names[seeds],
                "size": [len(cluster) for cluster in clusters],
                "seed_relevance": self.relevance_[seeds],
                "relevance": self.cluster_relevance_,
                "members": [" ".join(f"{prefixes[j]}{names[j]}" for j in c) for c in clusters],
            },
            index=pd.Index(self.get_feature_names_out(), name="cluster"),
        )

    def _transform_array(self, X: FloatArray) -> FloatArray:
        return compute_signed_means(X, self._members, self.signs_, self._ends)

    def _get_output_names(self, inputs: NDArray[np.object_]) -> NDArray[np.object_]:
        return np.array([f"cluster{k}" for k in range(len(self._ends))], dtype=object)
