"""Counts of confused samples (Eqs. 2 to 8), compiled. :mod:`rhsac.hypercuboid` defines them."""

from typing import NamedTuple

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.jit import compile_kernel, compile_subroutine, count_bits, select_max, select_min
from rhsac.methods.bits import Bitsets, build_range_bitsets


class ClassLayout(NamedTuple):
    """The distinct training rows, sorted by class. A row drawn three times has weight 3."""

    rows: IndexArray
    weights: IndexArray
    #: Class i holds ``rows[starts[i]:starts[i + 1]]``.
    starts: IndexArray


@compile_kernel
def build_class_layout(codes: IndexArray, rows: IndexArray) -> ClassLayout:
    """Sort ``rows`` by class, and merge repeats into weights."""
    counts, n_distinct, n_classes = np.zeros(len(codes), np.intp), 0, 0
    for i in range(len(rows)):
        n_distinct += counts[rows[i]] == 0
        counts[rows[i]] += 1
    for i in range(len(codes)):
        n_classes = max(n_classes, codes[i] + 1)
    distinct_rows, weights = np.empty(n_distinct, np.intp), np.empty(n_distinct, np.intp)
    starts, size = np.zeros(n_classes + 1, np.intp), 0
    for c in range(n_classes):
        for i in range(len(codes)):
            if counts[i] and codes[i] == c:
                distinct_rows[size], weights[size] = i, counts[i]
                size += 1
        starts[c + 1] = size
    return ClassLayout(distinct_rows, weights, starts)


@compile_kernel
def transpose_rows(X: FloatArray, rows: IndexArray) -> FloatArray:
    """Return ``X[rows].T`` as a C-contiguous array."""
    columns = np.empty((X.shape[1], len(rows)))
    for block in range(0, len(rows), 32):  # A block's cache lines serve several features.
        for j in range(X.shape[1]):
            for i in range(np.uintp(block), np.uintp(min(block + 32, len(rows)))):
                columns[j, i] = X[np.uintp(rows[i]), j]
    return columns


@compile_kernel
def _extend_ranges(
    X: FloatArray, layout: ClassLayout, lower: FloatArray, upper: FloatArray
) -> None:
    for c in range(len(lower)):
        for i in range(layout.starts[c], layout.starts[c + 1]):
            row = layout.rows[i]
            for j in range(X.shape[1]):
                value = X[row, j]
                lower[c, j] = select_min(lower[c, j], value)
                upper[c, j] = select_max(upper[c, j], value)


def compute_class_ranges(X: FloatArray, layout: ClassLayout) -> tuple[FloatArray, FloatArray]:
    """Return each class's minimum and maximum, both of shape (n_classes, n_features)."""
    lower = np.full((len(layout.starts) - 1, X.shape[1]), np.inf)
    upper = -lower
    _extend_ranges(X, layout, lower, upper)
    return lower, upper


@compile_kernel
def count_masked_confused(partitions: Bitsets, masks: Bitsets, mask_index: int) -> IndexArray:
    """Count each feature's confused samples after an AND with ``masks[:, :, mask_index]``."""
    n_classes, n_words, n_features = partitions.shape
    counts = np.zeros(n_features, np.intp)
    in_one, in_two = np.zeros(n_features, np.intp), np.zeros(n_features, np.intp)
    for word in range(n_words):
        for c in range(n_classes):
            mask = masks[c, word, mask_index]
            for j in range(n_features):
                bits = np.intp(partitions[c, word, j] & mask)
                in_two[j] |= in_one[j] & bits
                in_one[j] |= bits
        for j in range(n_features):
            counts[j] += count_bits(np.uint64(in_two[j]))
            in_one[j] = in_two[j] = 0
    return counts


def count_jointly_confused(partitions: Bitsets, partition: Bitsets) -> IndexArray:
    """Count the samples that each feature confuses jointly with one other feature (Eqs. 8 and 4).

    ``partitions`` is (n_classes, n_words, n_features), and ``partition`` (n_classes, n_words).
    """
    return count_masked_confused(partitions, np.ascontiguousarray(partition[:, :, None]), 0)


def compute_partitions(
    X: FloatArray, rows: IndexArray, lower: FloatArray, upper: FloatArray
) -> tuple[Bitsets, IndexArray]:
    """Return each feature's partition matrix, as bitsets, and its number of confused samples."""
    partitions = build_range_bitsets(X, rows, lower, upper)
    all_samples = ~np.zeros(partitions.shape[:2], np.uint64)
    return partitions, count_jointly_confused(partitions, all_samples)


@compile_subroutine
def _count_between(
    values: FloatArray, row: int, weights: IndexArray, low: float, high: float
) -> int:
    count = 0
    for i in range(len(weights)):
        count += weights[i] * ((low <= values[row, i]) & (values[row, i] <= high))
    return count


@compile_subroutine
def count_confused(
    values: FloatArray, ranges: FloatArray, row: int, weights: IndexArray, order: IndexArray
) -> int:
    """Count the samples that lie in more than one class's range.

    ``values[row]`` holds the samples' values, and ``ranges[row]`` each class's (low, high).
    ``order`` is any order of the classes. It is left sorted by low end, which speeds up the next
    call's insertion sort. Rows are passed by index because Numba counts references to each view.
    """
    if len(order) == 2:  # The one overlap needs no sorting.
        low = select_max(ranges[row, 0, 0], ranges[row, 1, 0])
        high = select_min(ranges[row, 0, 1], ranges[row, 1, 1])
        return _count_between(values, row, weights, low, high)
    for a in range(1, len(order)):
        b, code = a, order[a]
        while b > 0 and ranges[row, order[b - 1], 0] > ranges[row, code, 0]:
            order[b] = order[b - 1]
            b -= 1
        order[b] = code
    # Sweep upwards. Each range overlaps the previous ones from its low end to their maximum;
    # overlaps that touch are merged into [low, high], and counted in one pass.
    count, a, previous_max = 0, 1, ranges[row, order[0], 1]
    while a < len(order):
        low = high = ranges[row, order[a], 0]
        has_overlap = low <= previous_max
        while a < len(order) and ranges[row, order[a], 0] <= high:
            high = select_max(high, select_min(previous_max, ranges[row, order[a], 1]))
            previous_max = select_max(previous_max, ranges[row, order[a], 1])
            a += 1
            if not has_overlap:
                break
        if has_overlap:
            count += _count_between(values, row, weights, low, high)
    return count
