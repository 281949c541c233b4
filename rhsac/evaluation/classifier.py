"""Standardise a method's outputs, and classify with the first k of them for every k."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.svm import SVC

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.evaluation.svm import fit_svm_path
from rhsac.jit import compile_kernel
from rhsac.methods.confusion import ClassLayout, build_class_layout, transpose_rows

_EPS = float(np.finfo(np.float64).eps)


@compile_kernel
def _standardize_outputs(outputs: FloatArray, rows: IndexArray, weights: IndexArray) -> FloatArray:
    """Standardise all rows with the weighted ``rows``' moments, as ``StandardScaler`` does."""
    n, k = 0, outputs.shape[1]
    mean, scale, z = np.zeros(k), np.zeros(k), np.empty((len(outputs), k))
    for i in range(len(rows)):
        row, weight = rows[i], weights[i]
        n += weight
        for c in range(k):
            mean[c] += weight * outputs[row, c]
    for c in range(k):
        mean[c] /= n
    for i in range(len(rows)):
        row, weight = rows[i], weights[i]
        for c in range(k):
            residual = outputs[row, c] - mean[c]
            scale[c] += weight * (residual * residual) / n
    for c in range(k):
        rounding_error = n * mean[c] * _EPS
        scale[c] = np.sqrt(scale[c]) if scale[c] > rounding_error * rounding_error else 1.0
    for i in range(len(z)):
        for c in range(k):
            z[i, c] = (outputs[i, c] - mean[c]) / scale[c]
    return z


@compile_kernel
def _compute_decisions(
    columns: FloatArray, w: FloatArray, intercepts: FloatArray, ks: IndexArray
) -> FloatArray:
    """Return an SVM's decision function for each k and test row."""
    decisions = np.empty((len(ks), columns.shape[1]))
    for index in range(len(ks)):
        for i in range(columns.shape[1]):
            decisions[index, i] = intercepts[index]
        for c in range(ks[index]):
            coefficient = w[index, c]
            for i in range(columns.shape[1]):
                decisions[index, i] += coefficient * columns[c, i]
    return decisions


def _predict_one_vs_one(
    z: FloatArray, codes: IndexArray, layout: ClassLayout, test: IndexArray, ks: IndexArray
) -> IndexArray:
    """Let every pair of classes vote, as ``SVC`` does; a tie goes to the first class."""
    n_classes, columns, labels = len(layout.starts) - 1, transpose_rows(z, test), codes[layout.rows]

    def predict_first_class(first: int, pair: slice | BoolArray) -> BoolArray:
        y, weights = np.where(labels[pair] == first, 1.0, -1.0), layout.weights[pair].astype(float)
        w, intercepts = fit_svm_path(z.take(layout.rows[pair], axis=0), y, weights, ks)
        # On the boundary, up to rounding, LIBSVM chooses the second class.
        return _compute_decisions(columns, w, intercepts, ks) > 1e-9

    if n_classes == 2:
        return (~predict_first_class(0, slice(None))).astype(np.intp)
    votes = np.zeros((n_classes, len(ks), len(test)), np.intp)
    for a, b in combinations(range(n_classes), 2):
        is_first = predict_first_class(a, (labels == a) | (labels == b))
        votes[a] += is_first
        votes[b] += ~is_first
    return votes.argmax(axis=0)


def _predict_with_libsvm(
    z: FloatArray, codes: IndexArray, layout: ClassLayout, test: IndexArray
) -> IndexArray:
    """Fit from the Gram matrix. In a wide table most rows lie on the margin, which suits LIBSVM.

    The active-set method would take a step, and a pass over the table, for each of them.
    """
    z_train, svm = z[layout.rows], SVC(kernel="precomputed", C=1, tol=1e-7)
    svm.fit(z_train @ z_train.T, codes[layout.rows], sample_weight=layout.weights)
    return svm.predict(z[test] @ z_train.T)[None]


def predict_each_k(
    outputs: FloatArray,
    codes: IndexArray,
    classes: NDArray[Any],
    train: IndexArray,
    test: IndexArray,
    ks: IndexArray,
    classifier: Any,
) -> IndexArray:
    """Return the test rows' predicted class codes, of shape (len(ks), len(test)).

    ``ks`` ascends. Where there are fewer than k outputs, all of them are used, and where there are
    none, the most frequent training class is predicted.
    """
    width = min(outputs.shape[1], ks[-1])
    if not width or not len(test):
        return np.full((len(ks), len(test)), np.bincount(codes[train]).argmax())
    layout = build_class_layout(codes, train)
    z = _standardize_outputs(np.ascontiguousarray(outputs[:, :width]), layout.rows, layout.weights)
    distinct_ks = np.minimum(ks[: ks.searchsorted(width) + 1], width)
    if classifier is not None:
        labels = classes[codes[train]]
        models = ((clone(classifier).fit(z[train, :k], labels), k) for k in distinct_ks)
        predicted = classes.searchsorted([model.predict(z[test, :k]) for model, k in models])
    elif len(distinct_ks) == 1 and width > max(len(layout.rows), 50):
        predicted = _predict_with_libsvm(z, codes, layout, test)
    else:
        predicted = _predict_one_vs_one(z, codes, layout, test, distinct_ks)
    return predicted.take(np.arange(len(ks)), axis=0, mode="clip")
