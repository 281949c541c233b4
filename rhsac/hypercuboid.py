"""Equations 1 to 11 of Paul & Vera (2015), for any number of classes.

These are the readable definitions. Classes are ordered as :func:`numpy.unique` orders them.
Wherever a function takes ``x``, it is one feature of shape (n_samples,) or a set of features of
shape (n_samples, n_features).
"""

import numpy as np
from numpy.typing import ArrayLike

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.errors import InputError
from rhsac.validation import check_table, encode_labels


def _validate_inputs(x: ArrayLike, y: ArrayLike) -> tuple[FloatArray, IndexArray]:
    table = check_table(np.asarray(x)[:, None] if np.ndim(x) == 1 else x)
    return table, encode_labels(y, x)[1]


def class_intervals(x: ArrayLike, y: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Find each class's range, the ``[L_i, U_i]`` of Eq. 2.

    Returns
    -------
    lower, upper : ndarray of shape (n_classes,) or (n_classes, n_features)

    Examples
    --------
    >>> from rhsac import class_intervals
    >>> class_intervals([1, 3, 2, 4], ["a", "a", "b", "b"])
    (array([1., 2.]), array([3., 4.]))
    """
    table, codes = _validate_inputs(x, y)
    values = table.reshape(np.shape(x))
    classes = [values[codes == i] for i in range(codes.max() + 1)]
    return np.array([c.min(axis=0) for c in classes]), np.array([c.max(axis=0) for c in classes])


def partition_matrix(x: ArrayLike, y: ArrayLike) -> BoolArray:
    """Build the hypercuboid equivalence partition matrix H (Eqs. 1 and 2; Eq. 8 for a set).

    Returns
    -------
    partition : ndarray of bool of shape (n_classes, n_samples)
        True where sample j lies in the closed range of class i, on every feature.

    Examples
    --------
    >>> from rhsac import partition_matrix
    >>> partition_matrix([1, 3, 2, 4], ["a", "a", "b", "b"]).astype(int)
    array([[1, 1, 1, 0],
           [0, 1, 1, 1]])
    """
    table, _ = _validate_inputs(x, y)
    ranges = zip(*class_intervals(x, y), strict=True)
    return np.array([((low <= table) & (table <= high)).all(axis=1) for low, high in ranges])


def satisfies_axioms(partition: ArrayLike) -> bool:
    """Return whether every class holds a sample and every sample lies in a class (Eq. 3).

    Returns
    -------
    bool

    Examples
    --------
    >>> from rhsac import satisfies_axioms
    >>> satisfies_axioms([[1, 1, 0], [0, 1, 1]]), satisfies_axioms([[1, 1, 0], [0, 1, 0]])
    (True, False)
    """
    matrix = np.asarray(partition, dtype=bool)
    return bool(matrix.ndim == 2 and matrix.any(axis=0).all() and matrix.any(axis=1).all())


def _validate_partition(partition: ArrayLike) -> BoolArray:
    if not (np.isin(partition, (0, 1)).all() and satisfies_axioms(partition)):
        raise InputError(
            "Expected a partition matrix: classes by samples, of 0 and 1, with a 1 in every row "
            "and column (Eq. 3). partition_matrix(x, y) makes one."
        )
    return np.asarray(partition, dtype=bool)


def confusion_vector(partition: ArrayLike) -> BoolArray:
    """Flag the samples that lie in more than one class's range (Eq. 4).

    Parameters
    ----------
    partition : array of bool of shape (n_classes, n_samples)

    Returns
    -------
    confused : ndarray of bool of shape (n_samples,)

    Examples
    --------
    >>> from rhsac import confusion_vector
    >>> confusion_vector([[1, 1, 0], [0, 1, 1]])
    array([False,  True, False])
    """
    # Every column sums to at least 1 (Eq. 3), so min(1, sum - 1) is 0 or 1.
    return _validate_partition(partition).sum(axis=0) > 1


def lower_approximation(partition: ArrayLike) -> BoolArray:
    """Flag, for each class, the samples that lie in its range and in no other (Eq. 5).

    Returns
    -------
    ndarray of bool of shape (n_classes, n_samples)

    Examples
    --------
    >>> from rhsac import lower_approximation
    >>> lower_approximation([[1, 1, 0], [0, 1, 1]]).astype(int)
    array([[1, 0, 0],
           [0, 0, 1]])
    """
    return upper_approximation(partition) & ~confusion_vector(partition)


def upper_approximation(partition: ArrayLike) -> BoolArray:
    """Flag, for each class, the samples that lie in its range (Eq. 5).

    Returns
    -------
    ndarray of bool of shape (n_classes, n_samples)

    Examples
    --------
    >>> from rhsac import upper_approximation
    >>> upper_approximation([[1, 1, 0], [0, 1, 1]]).astype(int)
    array([[1, 1, 0],
           [0, 1, 1]])
    """
    return _validate_partition(partition).copy()


def boundary_region(partition: ArrayLike) -> BoolArray:
    """Flag, for each class, the samples that lie in its range and in another too (Eq. 6).

    Returns
    -------
    ndarray of bool of shape (n_classes, n_samples)

    Examples
    --------
    >>> from rhsac import boundary_region
    >>> boundary_region([[1, 1, 0], [0, 1, 1]]).astype(int)
    array([[0, 1, 0],
           [0, 1, 0]])
    """
    return upper_approximation(partition) & confusion_vector(partition)


def joint_partition(*partitions: ArrayLike) -> BoolArray:
    """Combine the partition matrices of several features by element-wise AND (Eq. 8).

    Returns
    -------
    ndarray of bool of shape (n_classes, n_samples)

    Examples
    --------
    >>> from rhsac import joint_partition
    >>> joint_partition([[1, 1, 0], [0, 1, 1]], [[1, 0, 1], [0, 1, 1]]).astype(int)
    array([[1, 0, 0],
           [0, 1, 1]])
    """
    return np.logical_and.reduce([_validate_partition(h) for h in partitions])


def _count_confused(x: ArrayLike, y: ArrayLike) -> int:
    return int(confusion_vector(partition_matrix(x, y)).sum())


def dependency(x: ArrayLike, y: ArrayLike) -> float:
    """Return the fraction of samples that a feature, or a set, leaves unconfused (Eq. 7).

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> from rhsac import dependency
    >>> dependency([1, 3, 2, 4], ["a", "a", "b", "b"])
    0.5
    """
    return 1 - _count_confused(x, y) / np.shape(y)[0]


def relevance(x: ArrayLike, y: ArrayLike) -> FloatArray:
    """Return the dependency of each single feature (Eq. 10).

    Returns
    -------
    relevance : ndarray of shape (n_features,), or a scalar for one feature

    Examples
    --------
    >>> from rhsac import relevance
    >>> relevance([[1, 1], [3, 2], [2, 3], [4, 4]], ["a", "a", "b", "b"])
    array([0.5, 1. ])
    """
    table, codes = _validate_inputs(x, y)
    lower, upper = class_intervals(table, codes)
    n_ranges = np.zeros(table.shape, dtype=np.int32)
    for low, high in zip(lower, upper, strict=True):
        n_ranges += (low <= table) & (table <= high)
    return (1 - (n_ranges > 1).mean(axis=0)).reshape(np.shape(x)[1:])[()]


def significance(a: ArrayLike, b: ArrayLike, y: ArrayLike) -> float:
    """Return the dependency gained by adding feature ``a`` to ``b`` (Eq. 9).

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> from rhsac import significance
    >>> significance([1, 2, 3, 4], [1, 3, 2, 4], ["a", "a", "b", "b"])
    0.5
    """
    partition_b = partition_matrix(b, y)
    joint = joint_partition(partition_matrix(a, y), partition_b)
    n_resolved = confusion_vector(partition_b).sum() - confusion_vector(joint).sum()
    return float(n_resolved / joint.shape[1])


def compute_psi(n_resolved: ArrayLike, n_samples: int) -> FloatArray:
    """Return Eq. 11 from integer counts: ``n_resolved`` is ``V_a + V_b - 2 V_ab = 2 n kappa``."""
    kappa = np.asarray(n_resolved) / (2 * n_samples)
    return 1 / np.sqrt(kappa**2 + 1)


def similarity(a: ArrayLike, b: ArrayLike, y: ArrayLike) -> float:
    """Return the supervised similarity psi of two features (Eq. 11).

    Returns
    -------
    float
        At most 1, which means that the two leave the same samples confused.

    Examples
    --------
    >>> from rhsac import similarity
    >>> round(similarity([1, 2, 3, 4], [1, 3, 2, 4], ["a", "a", "b", "b"]), 4)
    0.9701
    """
    n_confused = _count_confused(a, y) + _count_confused(b, y)
    n_jointly_confused = _count_confused(np.column_stack([a, b]), y)
    return float(compute_psi(n_confused - 2 * n_jointly_confused, np.shape(y)[0]))
