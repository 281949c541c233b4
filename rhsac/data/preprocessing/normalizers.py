"""The normalizers of counts, intensities and logarithms. Each treats every sample by itself.

A normalizer's fields are its keys in a study's or a model's ``preparation``.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from rhsac.arrays import BoolArray, FloatArray
from rhsac.data.core.table import RawTable
from rhsac.data.preprocessing.quality import DETECTED_SHARE, measure_log_quality
from rhsac.data.preprocessing.scale import MAX_CT
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

#: New samples may lack features that held at most this fraction of the study's reads.
MAX_MISSING_READ_FRACTION = 0.01


class NormalizedValues(NamedTuple):
    """Log values in which higher means more, each sample's quality metrics, and a description."""

    values: FloatArray
    quality: dict[str, FloatArray]
    note: str


def get_counts(table: RawTable) -> FloatArray:
    """Return the table's values, or raise InputError if any is negative."""
    counts = table.values.to_numpy()
    if (counts < 0).any():
        raise InputError(f"{table.name} has negative values, so it does not hold counts.")
    return counts


@dataclass(frozen=True)
class CountsNormalizer:
    """Scales counts to log2(CPM + 1)."""

    #: The features that make up the library size, with their fractions of the study's reads.
    library: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def fit(cls, table: RawTable, is_control: BoolArray) -> Self:
        """Take every feature but the controls as the library."""
        totals = np.nansum(table.values.to_numpy(), axis=0)[~is_control]
        fractions = (totals / max(totals.sum(), 1)).round(9).tolist()
        return cls(dict(zip(table.values.columns[~is_control].tolist(), fractions, strict=True)))

    def transform(self, table: RawTable) -> NormalizedValues:
        counts, library = get_counts(table), self.library
        missing = set(library).difference(table.values.columns.tolist())
        if (fraction := sum(library[name] for name in missing)) > MAX_MISSING_READ_FRACTION:
            largest_first = sorted(missing, key=lambda name: (-library[name], name))
            raise InputError(
                f"{table.name} lacks features that held {fraction:.0%} of the study's reads, so "
                f"its library sizes cannot be compared: {format_names(largest_first)}."
            )
        in_library = table.values.columns.isin(list(library))
        depths = np.sum(counts, axis=1, where=in_library & ~np.isnan(counts))
        if not depths.all():
            empty_samples = format_names(table.values.index[depths == 0])
            raise InputError(f"No reads in {empty_samples}: leave them out.")
        values = counts / depths[:, None]
        values *= 1e6
        values += 1
        quality = {"depth": depths, DETECTED_SHARE: (counts > 0)[:, in_library].mean(axis=1)}
        limits = dict.fromkeys(f"{depth:,.0f}" for depth in (depths.min(), depths.max()))
        note = (
            f"Libraries of {' to '.join(limits)} reads were scaled to counts per million, and "
            "logged as log2(CPM + 1)."
        )
        return NormalizedValues(np.log2(values, out=values), quality, note)


@dataclass(frozen=True)
class IntensityNormalizer:
    """Takes log2(x + offset) of intensities or relative quantities."""

    offset: float = 1.0

    @classmethod
    def fit(cls, table: RawTable) -> Self:
        """Use an offset of 1, or the least positive value if most values are below 1."""
        values = table.values.to_numpy()
        is_positive = values > 0
        are_fractions = 2 * np.sum(values >= 1) < is_positive.sum() and np.nanmax(values) <= MAX_CT
        return cls(float(values[is_positive].min()) if are_fractions else 1.0)

    def transform(self, table: RawTable) -> NormalizedValues:
        intensities = table.values.to_numpy()
        values = np.maximum(intensities, 0)
        values += self.offset
        np.log2(values, out=values)
        note = f"They were logged as log2(x + {self.offset:g})."
        if negative_count := int((intensities < 0).sum()):
            note += f" First, {format_count(negative_count, 'negative value')} became 0."
        return NormalizedValues(values, measure_log_quality(values, base=2), note)


@dataclass(frozen=True)
class LogNormalizer:
    """Leaves logarithms unchanged, without copying them."""

    base: int | None = None

    def transform(self, table: RawTable) -> NormalizedValues:
        values = table.values.to_numpy()
        quality = measure_log_quality(values, self.base)
        return NormalizedValues(values, quality, "They are used as they are.")


@dataclass(frozen=True)
class DeltaCtNormalizer:
    """Negates delta-Ct values."""

    def transform(self, table: RawTable) -> NormalizedValues:
        values = -table.values.to_numpy()
        note = "Their signs were changed, so that higher means more."
        return NormalizedValues(values, measure_log_quality(values, base=2), note)
