"""The normalizers of Ct values, which give minus delta-Ct from each sample's own values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.data.core.non_detects import RUN_LENGTHS, flag_missing_ct, flag_non_detects
from rhsac.data.core.strings import find_name
from rhsac.data.core.table import RawTable
from rhsac.data.preprocessing.normalizers import NormalizedValues
from rhsac.data.preprocessing.quality import measure_ct_quality
from rhsac.data.preprocessing.scale import MAX_CT
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

#: The value of a non-detect relative to a sample's most abundant assays, to named references, and
#: to ribosomal RNA. Each is about that of a single molecule in a sample with plenty of RNA.
DEFAULT_FLOOR, NAMED_REFERENCE_FLOOR, RIBOSOMAL_FLOOR = -15.0, -20.0, -30.0
_RIBOSOMAL_RNA = re.compile(r"(?i)(?<!\d)(5|18|28|5[._-]8)S|rRNA")
#: The quality metrics count a non-detect as this Ct.
_NON_DETECT_CT = 40


def flag_absent_wells(table: RawTable) -> tuple[BoolArray, BoolArray]:
    """Flag the wells without a Ct, and those among them that were never run."""
    samples, assays, ct = table.values.index, table.values.columns, table.values.to_numpy()
    is_absent = flag_non_detects(ct)
    if (is_invalid := ~is_absent & ((ct < 0) | (ct > MAX_CT))).any():
        row, column = np.argwhere(is_invalid)[0]
        raise InputError(
            f"{table.name}: {ct[row, column]:g}, for {assays[column]!r} in sample "
            f"{samples[row]!r}, cannot be a Ct value."
        )
    if (has_failed := is_absent.all(axis=1)).any():
        failed_samples = format_names(samples[has_failed])
        raise InputError(f"Nothing was detected in {failed_samples}: leave them out.")
    if table.untested is None:
        return is_absent, np.zeros_like(is_absent)
    return is_absent, is_absent & table.untested.loc[samples, assays].to_numpy()


def _locate_references(table: RawTable, reference: Sequence[str]) -> IndexArray:
    names = pd.Index(reference)
    columns = table.values.columns.get_indexer(names)
    if (columns < 0).any():
        missing = format_names(names[columns < 0])
        raise InputError(f"{table.name} lacks values for the reference assays {missing}.")
    return columns


def _reject_failed_samples(table: RawTable, failed: BoolArray, reference: Sequence[str]) -> None:
    if failed.any():
        raise InputError(
            f"Too many of the reference assays ({format_names(reference, 6)}) were not detected in "
            f"{format_names(table.values.index[failed])}: leave those samples out, or name other "
            "assays with --reference when you analyse the study."
        )


def _describe_references(reference: Sequence[str]) -> str:
    return f"{format_count(len(reference), 'assay')}: {format_names(reference, 6)}"


@dataclass(frozen=True)
class CtNormalizer:
    """Subtracts each Ct from the mean Ct of the sample's reference assays.

    A non-detect gets the fixed ``floor``. The detection limit minus the sample's reference would
    instead encode the amount of RNA in the sample.
    """

    reference: Sequence[str] = ()
    floor: float = DEFAULT_FLOOR
    #: If set, only each sample's own lowest ``n_reference`` Ct values among ``reference`` count.
    n_reference: int | None = None

    @classmethod
    def fit(cls, table: RawTable, is_control: BoolArray, reference: Sequence[str]) -> Self:
        """Check the named ``reference`` assays; with none, use each sample's most abundant.

        Unlike the mean of all detected assays, the mean of the most abundant moves cycle for cycle
        with the amount of RNA. Every assay that is among them in some sample is stored, so that
        new samples need no others.
        """
        assays, (is_absent, _) = table.values.columns, flag_absent_wells(table)
        if reference:
            names = list(dict.fromkeys(_find_reference(table, is_absent, n) for n in reference))
            is_ribosomal = any(map(_RIBOSOMAL_RNA.search, names))
            return cls(names, RIBOSOMAL_FLOOR if is_ribosomal else NAMED_REFERENCE_FLOOR)
        assay_count = int((~is_control).sum())
        n_reference = max(int(np.ceil(min(assay_count / 2, 2 * np.sqrt(assay_count)))), 1)
        ct = np.where(is_absent | is_control, np.inf, table.values.to_numpy())
        is_used = np.isfinite(ct) & (ct <= np.sort(ct, axis=1)[:, [n_reference - 1]])
        return cls(assays[is_used.any(axis=0)].tolist(), DEFAULT_FLOOR, n_reference)

    def transform(self, table: RawTable) -> NormalizedValues:
        is_absent, is_untested = flag_absent_wells(table)
        ct = np.where(is_absent, np.nan, table.values.to_numpy())
        values = self._compute_reference_ct(table, ct)[:, None] - ct
        if self.n_reference:
            reference = f"each sample's {format_count(self.n_reference, 'most abundant assay')}"
        else:
            reference = _describe_references(self.reference)
        note = (
            f"They became minus delta-Ct, against the mean of {reference}. Non-detects "
            f"({(is_absent & ~is_untested).sum():,}) were set to {self.floor:g}, whatever the "
            "amount of RNA"
        )
        clipped_count = (values < self.floor).sum()
        note += f", as were lower values ({clipped_count:,})." if clipped_count else "."
        gaps = np.where(is_untested, np.nan, 0)
        quality = measure_ct_quality(np.nan_to_num(ct, nan=_NON_DETECT_CT) + gaps, is_absent)
        return NormalizedValues(np.fmax(values, self.floor) + gaps, quality, note)

    def _compute_reference_ct(self, table: RawTable, ct: FloatArray) -> FloatArray:
        count = self.n_reference or len(self.reference)
        lowest = np.sort(ct[:, _locate_references(table, self.reference)], axis=1)[:, :count]
        required_count = count / 2 if self.n_reference else count
        has_failed = (~np.isnan(lowest)).sum(axis=1) < required_count
        _reject_failed_samples(table, has_failed, self.reference)
        # An undetected reference has a Ct at least as high as the last detected one.
        lowest = np.fmax.accumulate(lowest, axis=1)
        return (lowest.sum(axis=1) + (count - lowest.shape[1]) * lowest[:, -1]) / count


def _find_reference(table: RawTable, is_absent: BoolArray, name: str) -> str:
    assays = table.values.columns
    if (assay := find_name(name, assays)) is None:
        raise InputError(f"The reference {name!r} is not among the assays: {format_names(assays)}.")
    if (is_undetected := is_absent[:, assays.get_loc(assay)]).any():
        raise InputError(
            f"The reference {assay!r} was not detected in "
            f"{format_names(table.values.index[is_undetected])}. Choose another, or leave them out."
        )
    return assay


@dataclass(frozen=True)
class DetectionLimitNormalizer:
    """Sets non-detects to a fixed Ct, then subtracts each Ct from the mean of the references.

    No new study gets this normalizer: stored studies and models may hold it.
    """

    reference: Sequence[str]
    detection_limit: float

    def transform(self, table: RawTable) -> NormalizedValues:
        limit, ct = self.detection_limit, table.values.to_numpy()
        is_untested = flag_absent_wells(table)[1]
        is_absent = flag_missing_ct(ct) | (ct >= limit if limit in RUN_LENGTHS else ct > limit)
        ct = np.where(is_untested, np.nan, np.where(is_absent, limit, ct))
        columns = _locate_references(table, self.reference)
        reference_ct = ct[:, columns].mean(axis=1)
        has_failed = np.isnan(reference_ct) | (is_absent[:, columns].mean(axis=1) > 0.5)
        _reject_failed_samples(table, has_failed, self.reference)
        note = (
            "They became minus delta-Ct, against the mean of "
            f"{_describe_references(self.reference)}. Non-detects "
            f"({(is_absent & ~is_untested).sum():,}) were first set to the detection limit, "
            f"Ct {limit:g}."
        )
        return NormalizedValues(reference_ct[:, None] - ct, measure_ct_quality(ct, is_absent), note)
