"""The normalizer of a panel's few values, which needs no reference assay and no library size.

A panel's weights sum to zero, so a sample's overall level does not change its score. The level
matters only for the value of a zero count or a non-detect. It is estimated from the members: the
sample is shifted until its detected members lie, on average, at their typical values.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rhsac.data.core.table import RawTable
from rhsac.data.preprocessing.ct import flag_absent_wells
from rhsac.data.preprocessing.normalizers import (
    DeltaCtNormalizer,
    IntensityNormalizer,
    LogNormalizer,
    NormalizedValues,
    get_counts,
)
from rhsac.data.preprocessing.quality import DETECTED_SHARE
from rhsac.errors import InputError
from rhsac.formatting import format_names


@dataclass(frozen=True)
class PanelNormalizer:
    """Normalizes counts or Ct values by the members alone, and other scales as usual."""

    scale: str
    #: Each member's median log value in the study, over the samples that detected it.
    anchors: Mapping[str, float]
    #: The log value of an undetected feature.
    floor: float
    offset: float = 1.0
    base: int | None = None

    def transform(self, table: RawTable) -> NormalizedValues:
        match self.scale:
            case "intensity":
                return IntensityNormalizer(self.offset).transform(table)
            case "log":
                return LogNormalizer(self.base).transform(table)
            case "delta-ct":
                return DeltaCtNormalizer().transform(table)
        return self._align_to_anchors(table)

    def _align_to_anchors(self, table: RawTable) -> NormalizedValues:
        columns = table.values.columns.get_indexer(pd.Index(list(self.anchors)))
        anchors = np.array(list(self.anchors.values()))[columns >= 0]
        columns, is_ct = columns[columns >= 0], self.scale == "ct"
        if is_ct:
            is_absent, is_gap = flag_absent_wells(table)
            logs = np.where(is_absent, np.nan, -table.values.to_numpy())
        else:
            counts = get_counts(table)
            is_gap, logs = np.isnan(counts), np.log2(np.where(counts > 0, counts, np.nan))
            anchors = np.log2(2**anchors - 2**self.floor)
        deviations = logs[:, columns] - anchors
        is_undetected = np.isnan(deviations)
        if (has_failed := is_undetected.all(axis=1)).any():
            raise InputError(
                "No member of the panel was detected in "
                f"{format_names(table.values.index[has_failed])}: leave them out."
            )
        logs -= np.nanmean(deviations, axis=1, keepdims=True)
        if is_ct:
            values = np.nan_to_num(logs, nan=self.floor)
        else:
            values = np.log2(np.nan_to_num(2**logs) + 2**self.floor)
        values[is_gap] = np.nan
        note = "The panel's members were set against each other, with no "
        note += "reference." if is_ct else "library size."
        if floor_count := int((is_undetected & ~is_gap[:, columns]).sum()):
            note += (
                f" Values that were not detected ({floor_count:,}) were set to the study's floor."
            )
        return NormalizedValues(values, {DETECTED_SHARE: (~is_undetected).mean(axis=1)}, note)
