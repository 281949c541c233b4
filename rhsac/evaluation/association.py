"""Permutation statistics for the association of features with the class, given covariates."""

import numpy as np
from scipy import linalg, sparse

from rhsac.arrays import FloatArray, IndexArray
from rhsac.evaluation.resampling import list_group_rows

#: Squared partial correlations are summed at these powers. The first detects many small
#: differences, and the last a single large one.
POWERS = (1, 2, 4, 8, 16)
#: The most values in one array of labelings by features, or of labelings by samples.
_MAX_CHUNK_SIZE = 1_000_000


def compute_covariate_basis(covariates: FloatArray) -> FloatArray:
    """Return orthonormal columns that span a constant and the covariates."""
    return linalg.orth(np.column_stack([np.ones(len(covariates)), covariates]), rcond=1e-9)


def _compute_residuals(X: FloatArray, basis: FloatArray) -> FloatArray:
    """Return the non-zero residuals of X after projection on ``basis``, at unit norm."""
    is_missing = np.isnan(X)
    residuals = np.where(is_missing, 0.0, X)
    residuals -= residuals.sum(axis=0) / np.maximum((~is_missing).sum(axis=0), 1)
    residuals[is_missing] = 0
    initial_norms = np.linalg.norm(residuals, axis=0)
    # Alternating projections drive the residual of each missing value to 0.
    for _ in range(20 if is_missing.any() else 1):
        residuals[is_missing] = 0
        residuals -= basis @ (basis.T @ residuals)
    norms = np.linalg.norm(residuals, axis=0)
    is_usable = (norms > 1e-6 * initial_norms) & (np.fmin.reduce(X) < np.fmax.reduce(X))
    return residuals[:, is_usable] / norms[is_usable]


def _compute_group_gram(matrix: FloatArray, groups: IndexArray) -> sparse.csr_array:
    """Return the dot products of rows that share a group, and zero elsewhere."""
    members = list_group_rows(groups)
    products = [sparse.coo_array(matrix[rows] @ matrix[rows].T) for rows in members]
    inverse_order = np.argsort(np.concatenate(members))
    return sparse.block_diag(products, format="csr")[inverse_order][:, inverse_order]


def _compute_contrasts(labelings: IndexArray, code: int, basis: FloatArray) -> FloatArray:
    """Return, for each labeling, the residual of a class's indicator on ``basis``."""
    contrasts = 1.0 * (labelings == code)
    contrasts -= (contrasts @ basis) @ basis.T
    return contrasts


def score_feature_association(
    X: FloatArray, labelings: IndexArray, groups: IndexArray, covariates: FloatArray
) -> FloatArray:
    """Score the association of ``X``, which may contain NaN, with each row of ``labelings``.

    Each class's indicator and each feature is replaced by its residual on the covariates, and their
    squared correlations are summed at several powers. Samples differ in variance, and a group's are
    correlated, so a labeling's sums are divided by their expectation from that alone. Its score is
    its largest sum, in standard deviations over all the labelings. Every labeling is treated alike,
    so the rank of the true one is a p-value.
    """
    basis, n_classes = compute_covariate_basis(covariates), int(labelings.max()) + 1
    residuals = _compute_residuals(X, basis)
    if not residuals.size:
        return np.zeros(len(labelings))
    grams = _compute_group_gram(residuals, groups), _compute_group_gram(basis, groups)
    chunk_norms, step = [], max(_MAX_CHUNK_SIZE // max(residuals.shape), 1)
    for start in range(0, len(labelings), step):
        chunk = labelings[start : start + step]
        squares = np.zeros((len(chunk), residuals.shape[1]))
        # With two classes, the second indicator determines the first.
        for code in range(n_classes == 2, n_classes):
            contrasts = _compute_contrasts(chunk, code, basis)
            squared_norms = (contrasts**2).sum(axis=1)
            variance, leverage = (((contrasts @ gram) * contrasts).sum(axis=1) for gram in grams)
            expected = squared_norms * variance / np.maximum(squared_norms - leverage, 1e-12)
            is_usable = (squared_norms > 1e-9) & (expected > 1e-12)
            squares += (contrasts @ residuals) ** 2 / np.where(is_usable, expected, np.inf)[:, None]
        squares *= residuals.shape[1]
        by_power = []
        for power in POWERS:
            by_power.append(squares.sum(axis=1) ** (1 / power))
            squares *= squares
        chunk_norms.append(np.column_stack(by_power))
    norms = np.concatenate(chunk_norms)
    scale = np.maximum(norms.std(axis=0), 1e-6 * norms.mean(axis=0) + 1e-300)
    return ((norms - norms.mean(axis=0)) / scale).max(axis=1)


def score_held_out_association(
    scores: FloatArray, labelings: IndexArray, covariates: FloatArray
) -> FloatArray:
    """Sum, for each labeling, the partial correlations of each class with its column of scores."""
    basis, total = compute_covariate_basis(covariates), np.zeros(len(labelings))
    for code, column in enumerate((scores - scores.mean(axis=1, keepdims=True)).T):
        contrasts = _compute_contrasts(labelings, code, basis)
        norms = np.maximum(np.linalg.norm(contrasts, axis=1), 1e-4)
        total += (contrasts @ _compute_residuals(column[:, None], basis)).sum(axis=1) / norms
    return total


def compute_permutation_p_value(scores: FloatArray) -> float:
    """Return the fraction of ``scores`` that are at least the first, which is the true labels'."""
    return float((scores >= scores[0] - 1e-7).mean())
