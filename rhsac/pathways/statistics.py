"""Enrichment p-values, computed on unlabelled matrices."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from rhsac.arrays import BoolArray, FloatArray
from rhsac.jit import compile_kernel, compile_subroutine

type CountArray = NDArray[np.int32]

#: Sets are scored this many at a time, which bounds the memory and keeps rows in the CPU's cache.
BATCH_SIZE = 250
#: Two p-values whose logarithms agree to this relative tolerance are tied.
TIE_TOLERANCE = 1e-9


@compile_subroutine
def _compute_log_tail(hits: int, drawn: int, size: int, total: int, f: FloatArray) -> float:
    """Sum the hypergeometric terms on the side away from the mean, where they decay quickly.

    ``f[k]`` is the logarithm of k factorial.
    """
    n_outside = total - size
    if hits <= max(0, drawn - n_outside):
        return 0.0
    is_upper = hits * total > drawn * size
    x = hits if is_upper else hits - 1
    log_first_term = (
        (f[size] - f[x] - f[size - x])
        + (f[n_outside] - f[drawn - x] - f[n_outside - drawn + x])
        - (f[total] - f[drawn] - f[total - drawn])
    )
    term = term_sum = 1.0
    while term > 1e-13 * term_sum:
        if is_upper:
            term *= (size - x) * (drawn - x) / ((x + 1) * (n_outside - drawn + x + 1))
            x += 1
        else:
            term *= x * (n_outside - drawn + x) / ((size - x + 1) * (drawn - x + 1))
            x -= 1
        term_sum += term
    if is_upper:
        return log_first_term + np.log(term_sum)
    return np.log1p(-np.exp(log_first_term) * term_sum)


@compile_kernel
def _compute_log_tails(
    hits: CountArray, drawn: CountArray, sizes: CountArray, total: int, log_factorials: FloatArray
) -> FloatArray:
    log_p = np.empty(hits.shape)
    for i in range(len(sizes)):
        for j in range(len(drawn)):
            n_hits, n_drawn, size = np.int64(hits[i, j]), np.int64(drawn[j]), np.int64(sizes[i])
            log_p[i, j] = _compute_log_tail(n_hits, n_drawn, size, total, log_factorials)
    return log_p


def compute_fisher_log_p(
    hits: CountArray, drawn: CountArray, sizes: CountArray, total: int, ease: bool = False
) -> FloatArray:
    """Return the log of the one-sided p-value of Fisher's exact test, of the shape of ``hits``.

    ``hits[i, j]`` counts the genes shared by pathway i, of ``sizes[i]`` genes, and list j, of
    ``drawn[j]``, in a background of ``total``. EASE counts one hit fewer, with the same margins.
    """
    log_factorials = special.gammaln(np.arange(total + 1) + 1.0)
    return _compute_log_tails(hits - ease, drawn, sizes, total, log_factorials)


def draw_random_sets(
    n_items: int, size: int, n_sets: int, random: np.random.RandomState
) -> Iterator[BoolArray]:
    """Draw sets without replacement, in batches of shape (n_items, at most BATCH_SIZE)."""
    for start in range(0, n_sets, BATCH_SIZE):
        keys = random.random_sample((min(BATCH_SIZE, n_sets - start), n_items))
        masks = np.zeros(keys.shape, dtype=bool)
        np.put_along_axis(masks, keys.argpartition(size - 1, axis=1)[:, :size], True, axis=1)
        yield masks.T


class IncidenceMatrices:
    """The 0/1 matrices of miRNAs by their background targets, and of pathways by their genes.

    A batch of miRNA sets is a Boolean array of shape (n_mirnas, n_sets).
    """

    def __init__(self, targets: sparse.csr_array, pathways: sparse.csr_array) -> None:
        self.targets, self.pathways = targets, pathways
        self.sizes = pathways.sum(axis=1).astype(np.int32)
        self.n_mirnas, self.n_genes = targets.shape

    def count_overlaps(self, sets: BoolArray) -> tuple[CountArray, CountArray]:
        """Count the union of each set's targets in each pathway, and in the background."""
        targets, pathways = ((csr.indptr, csr.indices) for csr in (self.targets, self.pathways))
        return _count_overlaps(np.ascontiguousarray(sets), targets, pathways, self.n_genes)

    def compute_union_log_p(self, sets: BoolArray, ease: bool = False) -> FloatArray:
        """Test the union of each set's targets; shape (n_pathways, n_sets)."""
        return compute_fisher_log_p(*self.count_overlaps(sets), self.sizes, self.n_genes, ease)

    def compute_single_log_p(self, ease: bool = False) -> FloatArray:
        """Test each miRNA separately; shape (n_pathways, n_mirnas)."""
        return self.compute_union_log_p(np.eye(self.n_mirnas, dtype=bool), ease)

    def compute_combined_p(self, sets: BoolArray, ease: bool = False) -> FloatArray:
        """Combine the p-values of each set's miRNAs by Fisher's method; (n_pathways, n_sets)."""
        return special.chdtrc(2 * sets.sum(axis=0), -2 * self.compute_single_log_p(ease) @ sets)

    def compute_empirical_p(self, sets: BoolArray, n_draws: int, seed: int) -> FloatArray:
        """Rank each set's union test among random sets of its size; (n_pathways, n_sets)."""
        p, sizes = np.empty((len(self.sizes), sets.shape[1])), sets.sum(axis=0)
        for size in np.unique(sizes):
            observed = self.compute_union_log_p(sets[:, sizes == size]) * (1 - TIE_TOLERANCE)
            n_as_extreme = np.zeros(observed.shape, dtype=np.int64)
            random = np.random.RandomState(seed)
            for batch in draw_random_sets(self.n_mirnas, size, n_draws, random):
                _count_at_most(self.compute_union_log_p(batch), observed, n_as_extreme)
            p[:, sizes == size] = (1 + n_as_extreme) / (1 + n_draws)
        return p


@compile_kernel
def _count_overlaps(
    sets: BoolArray,
    targets: tuple[CountArray, CountArray],
    pathways: tuple[CountArray, CountArray],
    n_genes: int,
) -> tuple[CountArray, CountArray]:
    """Count from CSR ``(indptr, indices)`` pairs. Sets are the last axis, so the sums vectorise."""
    (target_starts, target_genes), (pathway_starts, pathway_genes) = targets, pathways
    n_sets = sets.shape[1]
    targeted = np.zeros((n_genes, n_sets), dtype=np.uint8)
    for mirna, j in np.argwhere(sets):
        for gene in target_genes[target_starts[mirna] : target_starts[mirna + 1]]:
            targeted[gene, j] = 1
    drawn = np.zeros(n_sets, dtype=np.int32)
    for gene in range(n_genes):
        for j in range(n_sets):
            drawn[j] += targeted[gene, j]
    hits = np.zeros((len(pathway_starts) - 1, n_sets), dtype=np.int32)
    for i in range(len(hits)):
        for gene in pathway_genes[pathway_starts[i] : pathway_starts[i + 1]]:
            for j in range(n_sets):
                hits[i, j] += targeted[gene, j]
    return hits, drawn


@compile_kernel
def _count_at_most(null: FloatArray, observed: FloatArray, counts: NDArray[np.int64]) -> None:
    for i in range(observed.shape[0]):
        for j in range(observed.shape[1]):
            count = 0
            for draw in range(null.shape[1]):
                count += null[i, draw] <= observed[i, j]
            counts[i, j] += count
