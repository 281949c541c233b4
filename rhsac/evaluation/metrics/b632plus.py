"""The error rates of Efron & Tibshirani (1997)."""

import numpy as np
from numpy.typing import ArrayLike

from rhsac.arrays import FloatArray
from rhsac.errors import InputError


def b632plus(apparent: ArrayLike, b1: ArrayLike, no_information: ArrayLike) -> FloatArray:
    """Combine the apparent, leave-one-out bootstrap and no-information errors into B.632+.

    The more B1 exceeds the apparent error, on the scale that the no-information error sets, the
    more weight B1 gets. The three arguments are rates from 0 to 1, or arrays of them.

    Returns
    -------
    error : ndarray
        Of the shape to which they broadcast.

    Examples
    --------
    >>> import rhsac
    >>> round(float(rhsac.b632plus(0.05, 0.2, 0.48)), 6)
    0.158762
    """
    rates = np.array(np.broadcast_arrays(apparent, b1, no_information), dtype=np.float64)
    if not ((rates >= 0) & (rates <= 1 + 1e-9)).all():
        raise InputError("Error rates must lie between 0 and 1.")
    apparent, b1, gamma = rates
    excess = np.minimum(b1, gamma) - apparent
    overfitting = np.divide(excess, gamma - apparent, out=np.zeros(excess.shape), where=excess > 0)
    correction = excess * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return 0.368 * apparent + 0.632 * b1 + correction
