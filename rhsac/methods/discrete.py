"""Features discretised into three states, and measures on their contingency tables."""

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.jit import compile_kernel, count_bits
from rhsac.methods.bits import Bitsets, build_range_bitsets


def compute_state_boundaries(X: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the bounds of each feature's middle state: mean ± half a standard deviation."""
    mean, half_width = X.mean(axis=0), X.std(axis=0) / 2
    return mean - half_width, mean + half_width


@compile_kernel
def _add_intersection_sizes(states: Bitsets, sets: Bitsets, counts: IndexArray) -> None:
    for a in range(len(states)):
        for b in range(len(sets)):
            for word in range(states.shape[1]):
                for j in range(states.shape[2]):
                    counts[a, b, j] += count_bits(states[a, word, j] & sets[b, word])


@compile_kernel
def _sum_entropy_terms(terms: FloatArray, counts: IndexArray) -> FloatArray:
    """Return ``terms[counts].sum(axis=(0, 1))``."""
    entropy = np.zeros(counts.shape[2])
    for a in range(counts.shape[0]):
        for b in range(counts.shape[1]):
            for j in range(len(entropy)):
                entropy[j] += terms[np.uintp(counts[a, b, j])]
    return entropy


@compile_kernel
def _count_pure_samples(counts: IndexArray, n_classes: int) -> IndexArray:
    """Count the samples in cells of one class; each run of ``n_classes`` sets is one cell."""
    n_pure = np.zeros(counts.shape[2], np.intp)
    for a in range(counts.shape[0]):
        for cell in range(0, counts.shape[1], n_classes):
            for j in range(len(n_pure)):
                total, largest = 0, 0
                for b in range(cell, cell + n_classes):
                    total, largest = total + counts[a, b, j], max(largest, counts[a, b, j])
                n_pure[j] += total * (total == largest)
    return n_pure


class DiscretizedTable:
    """A table's low, middle and high states, and its classes, as bitsets of samples."""

    def __init__(self, X: FloatArray, codes: IndexArray) -> None:
        self.n_samples, rows = len(X), np.arange(len(X))
        low, high = compute_state_boundaries(X)
        infinity = np.full(len(low), np.inf)
        # A value on a boundary is in the middle state.
        lower = np.array([-infinity, low, np.nextafter(high, infinity)])
        upper = np.array([np.nextafter(low, -infinity), high, infinity])
        self.states = build_range_bitsets(X, rows, lower, upper)
        labels = np.arange(codes.max() + 1.0)[:, None]
        code_column = codes[:, None].astype(np.float64)
        self.classes = build_range_bitsets(code_column, rows, labels, labels)[:, :, 0]
        frequencies = np.arange(len(X) + 1) / len(X)
        self._entropy_terms = -frequencies * np.log(np.maximum(frequencies, frequencies[1]))
        self._class_counts = self._count_intersections(self.classes)
        state_counts = self._class_counts.sum(axis=1, keepdims=True)
        self._entropy = _sum_entropy_terms(self._entropy_terms, state_counts)

    def _count_intersections(self, sets: Bitsets) -> IndexArray:
        """Count the samples in each state and each set, as (n_states, n_sets, n_features)."""
        counts = np.zeros((len(self.states), len(sets), self.states.shape[2]), np.intp)
        _add_intersection_sizes(self.states, np.ascontiguousarray(sets), counts)
        return counts

    def compute_mutual_information(self, feature: int | None = None) -> FloatArray:
        """Return each feature's mutual information, in nats, with the class or with ``feature``."""
        if feature is None:
            counts = self._class_counts
            target_entropy = self._entropy_terms[counts[:, :, 0].sum(axis=0)].sum()
        else:
            counts = self._count_intersections(self.states[:, :, feature])
            target_entropy = self._entropy[feature]
        return self._entropy + target_entropy - _sum_entropy_terms(self._entropy_terms, counts)

    def dependency(self, feature: int | None = None) -> FloatArray:
        """Return Pawlak's dependency of the class on each feature, alone or with ``feature``."""
        counts = self._class_counts
        if feature is not None:
            cells = self.states[:, None, :, feature] & self.classes
            counts = self._count_intersections(cells.reshape(-1, cells.shape[2]))
        return _count_pure_samples(counts, len(self.classes)) / self.n_samples
