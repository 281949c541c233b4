"""The difference in each feature's mean between one class and the rest."""

import numpy as np
from numpy.typing import ArrayLike

from rhsac.arrays import FloatArray
from rhsac.validation import encode_vector


def compute_fold_change(
    X: ArrayLike, in_class: ArrayLike, strata: ArrayLike | None = None
) -> FloatArray:
    """Return each feature's mean in the rows ``in_class`` minus its mean in the rest, ignoring NaN.

    With ``strata``, such as batches, the difference is taken within each and averaged with the
    weights of a linear model that has a term for each stratum. A stratum of one class adds nothing.
    The result is NaN where there is nothing to compare.
    """
    values, in_class = np.asarray(X, dtype=float), np.asarray(in_class, dtype=bool)
    batches = np.zeros(len(values)) if strata is None else encode_vector(strata, X, "strata")[1]
    total, weight = np.zeros((2, values.shape[1]))
    with np.errstate(invalid="ignore"):
        for batch in np.unique(batches):
            cases, rest = (values[(batches == batch) & mask] for mask in (in_class, ~in_class))
            n_cases, n_rest = (~np.isnan(cases)).sum(axis=0), (~np.isnan(rest)).sum(axis=0)
            change = np.nansum(cases, axis=0) / n_cases - np.nansum(rest, axis=0) / n_rest
            if strata is None:
                return change
            total += np.nan_to_num(change * n_cases * n_rest / (n_cases + n_rest))
            weight += np.nan_to_num(n_cases * n_rest / (n_cases + n_rest))
        return total / weight
