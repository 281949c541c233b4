"""The compact method's model of the features: class means, signal, and shared noise factors."""

import numpy as np

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.jit import compile_inline, compile_kernel

#: Standardised values and ratios this close are equal. Rescaling a feature changes them far less.
SCORE_TOLERANCE = 1e-8


@compile_kernel
def standardize_features(
    X: FloatArray, spans: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the z-scores, means and standard deviations. A constant feature has deviation 1.

    Each feature is first divided by its span, so that no square overflows or underflows.
    """
    n, m = X.shape
    Z, offsets, squares = np.empty((n, m)), np.zeros(m), np.zeros(m)
    for i in range(n):
        for j in range(m):
            Z[i, j] = z = (X[i, j] - X[0, j]) / (spans[j] if spans[j] > 0 else 1.0)
            offsets[j] += z
    for j in range(m):
        offsets[j] /= n
    for i in range(n):
        for j in range(m):
            residual = Z[i, j] - offsets[j]
            squares[j] += residual * residual
    means, deviations, multipliers = np.empty(m), np.empty(m), np.empty(m)
    for j in range(m):
        span, deviation = (spans[j], np.sqrt(squares[j] / n)) if spans[j] > 0 else (1.0, 1.0)
        means[j], deviations[j] = X[0, j] + offsets[j] * span, deviation * span
        multipliers[j] = 1 / deviation
    for i in range(n):
        for j in range(m):
            Z[i, j] = (Z[i, j] - offsets[j]) * multipliers[j]
    return Z, means, deviations


@compile_kernel
def measure_scatter(
    Z: FloatArray, codes: IndexArray, weights: FloatArray, n_classes: int
) -> tuple[FloatArray, FloatArray]:
    """Return the class means and within-class variances, under sample weights that sum to 1.

    The variances are increased by ``1 / len(Z)``, so that they are never zero.
    """
    n, m = Z.shape
    means, within, class_weights = np.zeros((n_classes, m)), np.empty(m), np.zeros(n_classes)
    for j in range(m):
        within[j] = 1 / n
    for i in range(n):
        c, weight = codes[i], weights[i]
        class_weights[c] += weight
        for j in range(m):
            value = Z[i, j]
            means[c, j] += weight * value
            within[j] += weight * value * value
    for c in range(n_classes):
        for j in range(m):
            means[c, j] = mean = means[c, j] / class_weights[c]
            within[j] -= class_weights[c] * (mean * mean)
    return means, within


@compile_inline
def score_seeds(
    means: FloatArray, within: FloatArray, sizes: FloatArray, separation: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return each feature's variance ratio, and its contrast of the classes.

    The contrast sums the differences between pairs of class means. A pair's weight falls with its
    ``separation`` by the previous clusters.
    """
    n_classes, total = len(sizes), 0.0
    laplacian = np.zeros((n_classes, n_classes))
    for a in range(n_classes):
        for b in range(n_classes):
            if a != b:
                weight = sizes[a] * sizes[b] / (1 + separation[a, b]) ** 2
                laplacian[a, b] = -weight
                laplacian[a, a] += weight
                total += weight / 2
    for a in range(n_classes):
        for b in range(n_classes):
            laplacian[a, b] /= total
    contrasts = np.dot(laplacian, means, np.empty(means.shape))
    scores = np.zeros(len(within))
    for c in range(len(means)):
        for j in range(len(scores)):
            scores[j] += contrasts[c, j] * means[c, j]
    for j in range(len(scores)):
        scores[j] /= within[j]
    return scores, contrasts


@compile_inline
def compute_signal(
    means: FloatArray,
    within: FloatArray,
    contrast: FloatArray,
    sizes: FloatArray,
    threshold: float,
    pool: BoolArray,
) -> FloatArray:
    """Return each feature's contrast of class means, shrunk by ``threshold`` standard errors."""
    signal, norm = np.zeros(len(pool)), np.sqrt(contrast @ contrast)
    if norm < SCORE_TOLERANCE:
        return signal
    direction, per_sample = np.empty(len(sizes)), np.empty(len(sizes))
    for c in range(len(sizes)):
        direction[c] = contrast[c] / norm
        per_sample[c] = direction[c] / sizes[c]
    np.dot(direction, means, signal)
    shrinkage = threshold * np.sqrt(direction @ per_sample)
    for j in range(len(pool)):
        magnitude = max(abs(signal[j]) - shrinkage * np.sqrt(within[j]), 0.0)
        signal[j] = np.copysign(magnitude, signal[j]) * pool[j]
    return signal


@compile_inline
def estimate_loadings(
    Z: FloatArray,
    codes: IndexArray,
    weights: FloatArray,
    means: FloatArray,
    signal: FloatArray,
    pool: BoolArray,
    n_factors: int,
) -> FloatArray:
    """Return the loadings on the noise factors that mask ``signal``, as (n_factors, n_features).

    This is the Lanczos iteration. The first factor is the within-class residual of ``Z @ signal``.
    Each later one is that of Z times the previous loadings, orthogonalised to the previous factors.
    """
    n, m = Z.shape
    factors, loadings = np.empty((n_factors, n)), np.zeros((n_factors, m))
    direction, factor, class_means = signal, np.empty(n), np.empty(len(means))
    for f in range(n_factors):
        np.dot(Z, direction, factor)
        np.dot(means, direction, class_means)
        total_variance, residual_variance = 0.0, 0.0
        for i in range(n):
            total_variance += weights[i] * (factor[i] * factor[i])
            factor[i] -= class_means[codes[i]]
        for previous in range(f):
            projection = 0.0
            for i in range(n):
                projection += weights[i] * factor[i] * factors[previous, i]
            for i in range(n):
                factor[i] -= projection * factors[previous, i]
        for i in range(n):
            residual_variance += weights[i] * (factor[i] * factor[i])
        if residual_variance <= SCORE_TOLERANCE * max(total_variance, SCORE_TOLERANCE):
            break  # The residuals' rank is exhausted.
        for i in range(n):
            factors[f, i] = value = factor[i] / np.sqrt(residual_variance)
            factor[i] = weights[i] * value
        direction = np.dot(factor, Z, loadings[f])
        for j in range(m):
            direction[j] *= pool[j]
    return loadings


@compile_inline
def compute_tie_break_keys(Z: FloatArray, codes: IndexArray, means: FloatArray) -> FloatArray:
    """Return a key for each feature that is invariant to order, units, signs and class names.

    Counts often tie: two features may each be nonzero in one sample only. Those samples differ in
    other features, so a sample's key comes from its whole row, and a feature's from its samples'.
    """
    n, m = Z.shape
    keys, odd_terms, squares = np.zeros(m), np.zeros(m), np.empty(m)
    for i in range(n):
        c = codes[i]
        for j in range(m):
            value = Z[i, j] + means[c, j]
            squares[j] = value * value
        sample_key = np.sqrt(squares @ squares / m) / n
        for j in range(m):
            keys[j] += sample_key * squares[j]
            odd_terms[j] += sample_key * Z[i, j]  # Squares cannot distinguish features of ±1.
    for j in range(m):
        keys[j] += abs(odd_terms[j])
    return keys
