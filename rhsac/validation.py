"""Validation of tables, labels and parameters, with messages that name the cause."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array

from rhsac.arrays import FloatArray, IndexArray
from rhsac.errors import InputError


def check_table(X: Any, *, allow_nan: bool = False) -> FloatArray:
    """Return X as a row-major float array with no inf and, unless ``allow_nan``, no NaN."""
    values = X.to_numpy() if isinstance(X, pd.DataFrame) else X
    # check_array takes longer than a small fit, so a plain numeric matrix bypasses it.
    is_numeric_array = type(values) is np.ndarray and values.dtype.kind in "iuf"
    if is_numeric_array and values.ndim == 2 and values.size:
        values = np.ascontiguousarray(values, dtype=np.float64)
    else:
        try:
            values = check_array(X, dtype=np.float64, order="C", ensure_all_finite=False)
        except ValueError as error:
            message = f"X must be a table of numbers, samples by features: {error}"
            raise InputError(message) from None
    if not np.isfinite(values.sum()):
        advice = "The logarithm of zero is a common cause."
        _reject_values(X, np.isinf(values), "infinite values (inf)", advice)
        if not allow_nan:
            advice = "rhsac.make_model imputes them from training rows."
            _reject_values(X, np.isnan(values), "gaps (NaN)", advice)
    # A read-only view would make Numba compile every kernel a second time.
    return values if values.flags.writeable else values.copy()


def _reject_values(X: Any, is_invalid: NDArray[np.bool_], description: str, advice: str) -> None:
    columns, names = np.flatnonzero(is_invalid.any(axis=0)), getattr(X, "columns", None)
    if count := columns.size:
        first = f"column {columns[0]}" if names is None else repr(str(names[columns[0]]))
        raise InputError(f"X has {description} in {count} feature(s), first {first}. {advice}")


def encode_vector(values: Any, X: Any, name: str) -> tuple[NDArray[Any], IndexArray]:
    """Return the sorted distinct values of a per-sample vector, and each sample's code."""
    vector = np.asarray(values)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise InputError(f"{name} should be a 1d array, one value a sample; got {vector.shape}.")
    if len(vector) != len(X):
        raise InputError(f"X has {len(X)} samples but {name} has {len(vector)}.")
    indexed = (pd.Series, pd.DataFrame)
    if isinstance(X, indexed) and isinstance(values, indexed) and not X.index.equals(values.index):
        raise InputError(f"{name} is indexed differently from X; use {name}.loc[X.index].")
    # NumPy converts a NaN in a list of strings to the string "nan", so test the objects.
    missing = pd.isna(np.asarray(values, dtype=object) if isinstance(values, list) else vector)
    if missing.any():
        raise InputError(f"{name} is missing (NaN) for {missing.sum()} sample(s); leave them out.")
    try:
        return np.unique(vector, return_inverse=True)
    except TypeError:
        raise InputError(f"{name} mixes text and numbers; use one or the other.") from None


def encode_labels(y: Any, X: Any) -> tuple[NDArray[Any], IndexArray]:
    """Return the classes, of which there must be two or more, and each sample's class code."""
    classes, codes = encode_vector(y, X, "y")
    is_float = classes.dtype.kind == "f"
    if is_float and not (np.isfinite(classes) & (classes == classes.round())).all():
        raise InputError("Unknown label type: y holds continuous values, not classes.")
    if len(classes) < 2:
        raise InputError(f"y has only one class, {str(classes[0])!r}; at least two are needed.")
    return classes, codes


def check_count(name: str, value: Any, minimum: int = 1) -> None:
    """Raise InputError unless ``value`` is an integer of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}; got {value!r}.")


def check_fraction(name: str, value: Any) -> None:
    """Raise InputError unless ``value`` is a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1; got {value!r}.")
