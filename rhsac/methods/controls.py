"""The controls that the paper lacks: every feature, principal components, and random features."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.utils.extmath import svd_flip

from rhsac.arrays import FloatArray, IndexArray
from rhsac.methods.base import Method, Selector, TrainingRows, flag_varying_features
from rhsac.validation import check_count


class AllFeatures(Selector):
    """Keep every feature that is not constant. Its error curve has one row, at k = m.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.AllFeatures().fit([[1, 5, 0], [2, 5, 1]], ["a", "b"]).selected_
    array([0, 2])
    """

    limit_parameter = None

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        self.selected_ = np.flatnonzero(flag_varying_features(X))


class RandomFeatures(Selector):
    """Select features at random, among those that are not constant.

    The draw depends on ``random_state`` and on the training table. Each resample therefore has
    its own, and the error is that of random selection, not of one particular draw.

    Examples
    --------
    >>> import rhsac
    >>> len(rhsac.RandomFeatures(n_features=2).fit([[1, 5, 0], [2, 6, 1]], ["a", "b"]).selected_)
    2
    """

    def __init__(self, n_features: int = 50, random_state: int | None = 0) -> None:
        self.n_features = n_features
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.random_state is not None:
            check_count("random_state", self.random_state, minimum=0)

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        # The column of each row's maximum identifies a resample, and is robust to rounding.
        key = np.concatenate([X.argmax(axis=1), codes]).astype("<i8")
        seed = None if self.random_state is None else [self.random_state, zlib.crc32(key.tobytes())]
        permuted = np.random.RandomState(seed).permutation(np.flatnonzero(flag_varying_features(X)))
        self.selected_ = permuted[: self.n_features]


class PrincipalComponents(Method):
    """Project on the leading principal components, which ignore the class.

    It keeps at most the training rows' numerical rank. Components past that are rounding noise,
    which standardising would amplify.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.PrincipalComponents().fit_transform([[0, 0], [1, 1], [2, 2]], list("aab")).shape
    (3, 1)
    """

    limit_parameter = "n_components"

    def __init__(self, n_components: int = 50) -> None:
        self.n_components = n_components

    def features_used(self) -> list[IndexArray]:
        return [self._varying_columns] * len(self.components_)

    def _fit_arrays(self, X: FloatArray, codes: IndexArray) -> None:
        next(self._fit_settings(TrainingRows(X, codes, np.arange(len(X))), [{}]))

    def _fit_settings(
        self, training: TrainingRows, settings: Sequence[dict[str, Any]]
    ) -> Iterator[bool]:
        X, counts = training.X, np.bincount(training.rows)
        self._varying_columns = np.flatnonzero(flag_varying_features(X))
        self.mean_ = counts @ X / counts.sum()
        Z = (X - self.mean_) * np.sqrt(counts)[:, None]
        Z = np.asarray(np.linalg.qr(Z, mode="r")) if len(Z) > Z.shape[1] else Z
        # The Gram matrix yields the leading subspace much faster than a full SVD, but loses small
        # singular values to squaring. An SVD within that subspace recovers them.
        leading = [max(len(Z) - self.n_components, 0), len(Z) - 1]
        basis = linalg.eigh(Z @ Z.T, subset_by_index=leading)[1]
        U, singular_values, Vt = np.linalg.svd(basis.T @ Z, full_matrices=False)
        # Centring leaves rounding errors on the scale of the values, not of their variance.
        norm = np.sqrt(counts @ np.einsum("ij,ij->i", X, X))
        tolerance = norm * max(counts.sum(), X.shape[1]) * np.finfo(np.float64).eps
        self.components_ = svd_flip(U, Vt, u_based_decision=False)[1][singular_values > tolerance]
        yield True

    def _transform_array(self, X: FloatArray) -> FloatArray:
        return (X - self.mean_) @ self.components_.T

    def _get_output_names(self, inputs: NDArray[np.object_]) -> NDArray[np.object_]:
        return np.array([f"component{k}" for k in range(len(self.components_))], dtype=object)
