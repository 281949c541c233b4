"""Preprocessing of a series from its raw arrays. No step uses the labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
lazy from scipy.stats import rankdata

from rhsac.data.core.table import RawTable
from rhsac.data.preprocessing.preprocessor import DECIMALS
from rhsac.data.readers.agilent import FEATURE_EXTRACTION, Array, combine_arrays
from rhsac.errors import InputError

type Normalisation = Literal["quantile", "median", "none"]

MIN_DETECTION_RATE = 0.8
_DESCRIPTIONS = {"quantile": "quantile-normalised", "median": "median-centred", "none": "left so"}


def select_detected(name: str, arrays: Mapping[str, Array]) -> RawTable:
    """Combine the arrays, keeping the human miRNAs detected on MIN_DETECTION_RATE of them."""
    table = combine_arrays(name, arrays, FEATURE_EXTRACTION)
    rates = pd.DataFrame([array.detected for array in arrays.values()]).mean()
    detected = rates.index[(rates >= MIN_DETECTION_RATE) & rates.index.str.startswith("hsa-")]
    table = replace(table, values=table.values[detected], layout=replace(table.layout, controls=()))
    return table.add_notes(
        f"Kept the {len(detected)} human miRNAs detected on at least {MIN_DETECTION_RATE:.0%} of "
        f"the {len(arrays)} arrays."
    )


def normalise_signals(table: RawTable, normalisation: Normalisation) -> RawTable:
    """Floor the signals at 1, take log2 and normalise between arrays."""
    if normalisation not in _DESCRIPTIONS:
        raise InputError(f"normalisation must be in {list(_DESCRIPTIONS)}; got {normalisation!r}.")
    values = np.log2(np.maximum(table.values.to_numpy(), 1))
    if normalisation == "quantile":
        # Tied values share their mean rank, so the order of the features has no effect.
        quantiles = np.sort(values, axis=1).mean(axis=0)
        values = np.interp(rankdata(values, axis=1) - 1, np.arange(len(quantiles)), quantiles)
    elif normalisation == "median":
        medians = np.median(values, axis=1, keepdims=True)
        values += medians.mean() - medians
    note = f"The signals were floored at 1, logged to base 2 and {_DESCRIPTIONS[normalisation]}."
    frame = pd.DataFrame(values.round(DECIMALS), table.values.index, table.values.columns)
    return replace(table, values=frame, layout=replace(table.layout, scale=None)).add_notes(note)
