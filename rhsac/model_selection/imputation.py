"""Median imputation, learnt from training rows alone."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rhsac.arrays import FloatArray, IndexArray


def compute_medians(X: FloatArray) -> FloatArray:
    """Return each column's median without its NaNs; 0 for a column that is all NaN."""
    # One sort is several times faster than np.nanmedian or SimpleImputer. NaN sorts last.
    ordered = np.sort(X, axis=0)
    counts, columns = (~np.isnan(ordered)).sum(axis=0), np.arange(X.shape[1])
    medians = (ordered[(counts - 1) // 2, columns] + ordered[counts // 2, columns]) / 2
    return np.where(counts, medians, 0)


def impute_medians(
    X: FloatArray, train: IndexArray | None = None, columns: IndexArray | None = None
) -> FloatArray:
    """Replace each NaN by its column's median over the ``train`` rows (by default, all rows).

    ``columns`` lists the columns that hold a NaN, if the caller knows them. If there is none, ``X``
    itself is returned.
    """
    if columns is None:
        columns = np.flatnonzero(np.isnan(X.sum(axis=0)))
    if not columns.size:
        return X
    imputed, incomplete = X.copy(), X[:, columns]
    medians = compute_medians(incomplete if train is None else incomplete[train])
    imputed[:, columns] = np.where(np.isnan(incomplete), medians, incomplete)
    return imputed


class MedianImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """A pipeline step that replaces each NaN by its column's median in the training rows."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Store each column's median in ``statistics_``."""
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self.statistics_ = compute_medians(values)
        return self

    def transform(self, X: ArrayLike) -> FloatArray:
        """Return ``X`` with each NaN replaced."""
        check_is_fitted(self)
        values = validate_data(
            self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan"
        )
        return np.where(np.isnan(values), self.statistics_, values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
