"""The values that qPCR instruments write for a well without signal."""

import numpy as np

from rhsac.arrays import BoolArray, FloatArray

#: The usual numbers of cycles in a run.
RUN_LENGTHS = (35, 40, 45, 50)


def flag_missing_ct(ct: FloatArray) -> BoolArray:
    """Flag the values that cannot be a measured Ct: NaN, 0 and 999."""
    return np.isnan(ct) | (ct == 0) | (ct == 999)


def flag_non_detects(ct: FloatArray) -> BoolArray:
    """Flag the missing Ct values, and those equal to a run length. Each row is one sample.

    A Ct of 35 is flagged only if it is its sample's maximum and occurs more than once.
    """
    is_missing, is_short_run = flag_missing_ct(ct), ct == RUN_LENGTHS[0]
    maxima = np.max(ct, axis=-1, where=~is_missing, initial=0, keepdims=True)
    is_ceiling = is_short_run & (ct == maxima) & (is_short_run.sum(axis=-1, keepdims=True) > 1)
    return is_missing | np.isin(ct, RUN_LENGTHS[1:]) | is_ceiling
