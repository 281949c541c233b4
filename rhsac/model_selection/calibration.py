"""Calibration of held-out class scores into log odds."""

import numpy as np
from scipy.special import softmax

from rhsac.arrays import FloatArray, IndexArray

#: Log odds per standard deviation of uninformative scores. It is positive, to keep their ranking.
MIN_SLOPE = 0.01


def calibrate_scores(scores: FloatArray, codes: IndexArray) -> tuple[float, FloatArray]:
    """Return ``slope > 0`` and ``offsets`` such that ``slope * scores + offsets`` are log odds.

    ``scores`` has shape (n_samples, n_classes), and every class must occur in ``codes``. This is a
    logistic regression with equal class priors. As in Platt's method, the labels are smoothed by
    about one sample, so that separable classes get a finite slope.
    """
    n_classes = scores.shape[1]
    weights = 1 / (n_classes * np.bincount(codes, minlength=n_classes)[codes])
    means = weights @ scores
    z = scores - means
    z -= z.mean(axis=1, keepdims=True)
    scale = float(np.sqrt(weights @ (z**2).sum(axis=1)))
    if scale <= 1e-12 * np.abs(scores).max():
        return 1.0, -means
    z /= scale
    smoothing = 1 / (1 / (weights @ weights) + 2)
    targets = np.full((n_classes, n_classes), smoothing / (n_classes - 1))
    np.fill_diagonal(targets, 1 - smoothing)
    targets = targets[codes]
    # Newton's method. The parameters are the offsets and then the slope. Adding 1 to the offsets'
    # block of the Hessian fixes their sum, which the probabilities leave free.
    parameters, hessian = np.zeros(n_classes + 1), np.empty((n_classes + 1, n_classes + 1))
    for _ in range(100):
        probabilities = softmax(parameters[-1] * z + parameters[:-1], axis=1)
        weighted, residuals = probabilities * weights[:, None], targets - probabilities
        centred = z - (probabilities * z).sum(axis=1, keepdims=True)
        hessian[:-1, :-1] = np.diag(weighted.sum(axis=0)) - weighted.T @ probabilities + 1
        weighted *= centred
        hessian[-1, :-1] = hessian[:-1, -1] = weighted.sum(axis=0)
        hessian[-1, -1] = np.vdot(weighted, centred) + 1e-12
        gradient = np.append(weights @ residuals, (weights @ (residuals * z)).sum())
        step = np.linalg.solve(hessian, gradient)
        step_size = np.abs(step).max()
        parameters += step / max(1, step_size / (2 + abs(parameters[-1])))
        if parameters[-1] < MIN_SLOPE or step_size < 1e-3:
            break
    if parameters[-1] < MIN_SLOPE:
        parameters[:-1], parameters[-1] = 0, MIN_SLOPE
    slope = float(parameters[-1] / scale)
    return slope, parameters[:-1] - slope * means
