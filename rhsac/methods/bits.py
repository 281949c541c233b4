"""Sets of samples as bitsets of 64-bit words: an intersection is an AND, and a size a popcount."""

import numpy as np
from numpy.typing import NDArray

from rhsac.arrays import FloatArray, IndexArray
from rhsac.jit import compile_kernel

type Bitsets = NDArray[np.uint64]


@compile_kernel
def _set_range_bits(
    X: FloatArray, rows: IndexArray, lower: FloatArray, upper: FloatArray, bitsets: Bitsets
) -> None:
    for i in range(len(rows)):
        row, word, bit = rows[i], i >> 6, np.uint64(1) << np.uint64(i & 63)
        for r in range(len(lower)):
            for j in range(X.shape[1]):
                is_inside = (lower[r, j] <= X[row, j]) & (X[row, j] <= upper[r, j])
                bitsets[r, word, j] |= bit if is_inside else np.uint64(0)


def build_range_bitsets(
    X: FloatArray, rows: IndexArray, lower: FloatArray, upper: FloatArray
) -> Bitsets:
    """Return the set of ``rows`` that lie in each closed range; bit i stands for ``rows[i]``.

    ``lower`` and ``upper`` are (n_ranges, n_features), the result (n_ranges, n_words, n_features).
    """
    bitsets = np.zeros((len(lower), (len(rows) + 63) // 64, X.shape[1]), np.uint64)
    _set_range_bits(X, rows, lower, upper, bitsets)
    return bitsets
