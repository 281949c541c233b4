"""Features that share a name: isoforms are summed, copies count once, and probes are averaged."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rhsac.data.core.non_detects import flag_non_detects
from rhsac.data.core.table import DuplicateRule, RawTable
from rhsac.formatting import format_count, format_names

_DESCRIPTIONS = {
    "sum": "Added up the features that share a name, as isoforms",
    "max": "Counted once, by its largest value, each feature that is listed several times",
    "mean": "Averaged the features that share a name",
}


def choose_duplicate_rule(
    table: RawTable, scale: str, study_rule: DuplicateRule | None = None
) -> DuplicateRule | None:
    """Return how to merge the features that share a name, or None if no name is repeated.

    ``study_rule`` is that of the study that these samples are to be treated like.
    """
    names = table.values.columns
    if not names.has_duplicates:
        return None
    if study_rule == "mean" or scale not in ("counts", "intensity"):
        return "mean"
    if stated_rule := table.layout.duplicate_rule or study_rule:
        return stated_rule
    if scale == "intensity":
        return "mean"
    # The same reads, listed under each precursor, are nearly equal. Isoforms are not.
    by_name = table.values.loc[:, names.duplicated(keep=False)].T.groupby(level=0)
    minima, maxima = by_name.min().sum(axis=1), by_name.max().sum(axis=1)
    return "max" if np.sum(minima >= 0.85 * maxima) >= len(minima) / 2 else "sum"


def merge_duplicate_features(
    table: RawTable, scale: str, study_rule: DuplicateRule | None = None
) -> RawTable:
    """Merge the features that share a name, at the position of the first, and add a note."""
    if (rule := choose_duplicate_rule(table, scale, study_rule)) is None:
        return table
    values, names = table.values, table.values.columns
    if scale == "ct":  # A well without signal is no part of a mean.
        values = values.mask(flag_non_detects(values.to_numpy()))
    by_name = values.loc[:, names.duplicated(keep=False)].T.groupby(level=0, sort=False)
    merged = (by_name.sum(min_count=1) if rule == "sum" else by_name.agg(rule)).T
    unique_names, array = names[~names.duplicated()], values.to_numpy()[:, ~names.duplicated()]
    array[:, unique_names.get_indexer(merged.columns)] = merged.to_numpy()
    values = pd.DataFrame(array, values.index, unique_names, copy=False)
    return replace(table, values=values).add_notes(
        f"{_DESCRIPTIONS[rule]}, for {format_count(merged.shape[1], 'name')}: "
        f"{format_names(merged.columns)}."
    )
