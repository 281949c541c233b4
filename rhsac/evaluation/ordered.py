"""Any transformer, run through its public methods, with its outputs put best first."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline

from rhsac.arrays import FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.methods.base import Method


class OrderedTransformer(TransformerMixin, BaseEstimator):
    """A transformer that returns its first k outputs, best first.

    A scikit-learn selector returns columns in the table's order, so they are put in the order of
    its ``scores_``, also where a scaler or the like follows it in a pipeline. Any other transformer
    is assumed to return its outputs in order already.
    """

    def __init__(self, transformer: Any, k: int | None = None) -> None:
        self.transformer = transformer
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike) -> FloatArray:
        """Fit a clone of the transformer, and return the training rows' first k outputs."""
        self.transformer_ = fitted = clone(self.transformer)
        if hasattr(fitted, "fit_transform"):
            outputs = self._to_dense(fitted.fit_transform(X, y))
        else:
            outputs = self._to_dense(fitted.fit(X, y).transform(X))
        self.order_ = _rank_outputs(list(_flatten_steps(fitted)), outputs.shape[1])[: self.k]
        return outputs[:, self.order_]

    def transform(self, X: ArrayLike) -> FloatArray:
        return self._to_dense(self.transformer_.transform(X))[:, self.order_]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        return self.transformer_.get_feature_names_out(input_features)[self.order_]

    def features_used(self) -> list[IndexArray] | None:
        """List, for each output, the columns that it is computed from; None if that is unknown."""
        fitted = self.transformer_
        if hasattr(fitted, "get_support"):
            return list(fitted.get_support(indices=True)[self.order_, None])
        used = fitted.features_used()[: self.k] if isinstance(fitted, Method) else []
        return used if len(used) == len(self.order_) else None

    def _to_dense(self, outputs: Any) -> FloatArray:
        dense = np.asarray(outputs.toarray() if sparse.issparse(outputs) else outputs, np.float64)
        if not np.isfinite(dense).all():
            raise InputError(f"{type(self.transformer).__name__} returned NaN or infinite values.")
        return dense


def _flatten_steps(transformer: Any) -> Iterator[Any]:
    if isinstance(transformer, Pipeline):
        for _, step in transformer.steps:
            yield from _flatten_steps(step)
    elif transformer not in (None, "passthrough"):
        yield transformer


def _has_selector(step: Any) -> bool:
    return any(hasattr(part, "get_support") for part in (step, *step.get_params().values()))


def _rank_outputs(steps: list[Any], n_outputs: int) -> IndexArray:
    """Trace the outputs back through the fitted steps, to the last one that ranks them."""
    columns, cause = np.arange(n_outputs), None
    for index, step in reversed(list(enumerate(steps))):
        if isinstance(step, Method | ClassNamePrefixFeaturesOutMixin):
            return np.argsort(columns, kind="stable")
        if hasattr(step, "get_support"):
            columns = step.get_support(indices=True)[columns]
            if hasattr(step, "scores_"):
                return np.argsort(-np.asarray(step.scores_)[columns], kind="stable")
            cause = cause or f"{type(step).__name__} has no scores_"
        elif not any(map(_has_selector, steps[: index + 1])):
            break
        elif _has_selector(step) or (inputs := _find_input_columns(step, columns)) is None:
            cause = f"{type(step).__name__} hides the scores_ of a selector"
            break
        else:
            columns = inputs
    if cause:
        raise InputError(
            f"{cause}, so its features cannot be put in order, and its first k would only be the "
            "table's leftmost."
        )
    return np.arange(n_outputs)


def _find_input_columns(step: Any, columns: IndexArray) -> IndexArray | None:
    """Return the input column of each output in ``columns``; None unless the step is one-to-one."""
    n_inputs = getattr(step, "n_features_in_", len(columns))
    if not hasattr(step, "get_feature_names_out"):
        return columns if n_inputs == len(columns) else None
    names = getattr(step, "feature_names_in_", [f"x{j}" for j in range(n_inputs)])
    inputs = pd.Index(names).get_indexer(step.get_feature_names_out(names))[columns]
    return inputs if (inputs >= 0).all() else None
