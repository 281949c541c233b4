"""Inference of what raw values are: counts, intensities, logarithms or Ct values."""

import re
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import mannwhitneyu

from rhsac.data.core.table import RawTable
from rhsac.errors import InputError
from rhsac.formatting import format_names

#: Each scale's name, and its description.
SCALES = {
    "counts": "raw counts",
    "intensity": "unlogged intensities",
    "log": "logarithms",
    "ct": "Ct values",
    "delta-ct": "delta-Ct values",
}
MAX_CT = 60
# Among the most abundant miRNAs in most tissues, in blood and in serum; under any release's name.
_ABUNDANT_MIRNA = re.compile(
    r"([a-z]{3}\W)?(let\W?7[abfgi](\W5p)?|mir\W?((16|21|26a|20a|30d|191|125b|486|93)(\W5p)?"
    r"|(24|92a|19b|23a|103a?|126|223|29a|22|27a)(\W3p)?|451a?|320a))(\W[123])?(\W\d{6,7})?",
    re.I,
)


class ScaleInference(NamedTuple):
    """The scale that some values appear to be on, or None if they are ambiguous, and why."""

    scale: str | None
    evidence: str


def parse_scale(option: str) -> str:
    """Return the key of ``SCALES`` that ``--scale`` names. ``log2`` is ``log``."""
    scale = "log" if option.lower() == "log2" else option.lower()
    if scale not in SCALES:
        raise InputError(f"--scale must be one of {', '.join(SCALES)}; got {option!r}.")
    return scale


def infer_scale(table: RawTable) -> ScaleInference:
    """Infer the scale from the table's values and from what its layout states."""
    values, layout = table.values.to_numpy(), table.layout
    low, high = np.nanmin(values), np.nanmax(values)
    value_range = f"run from {low:.4g} to {high:.6g}"
    subsample = values[:, :: max(1, values.size // 1_000_000)]
    positive = subsample[(subsample > 0) & (subsample != 999)]
    if not positive.size:
        return ScaleInference("log", f"they {value_range}")
    integer_fraction, median = np.mean(positive == positive.round()), np.median(positive)
    could_be_ct = low >= 0 and positive.max() <= MAX_CT
    scale = None
    if (
        layout.scale == "intensity"
        or (layout.scale == "ct" and could_be_ct and median > 10)
        or (layout.scale == "counts" and low >= 0 and integer_fraction > 0.2)
    ):
        scale, evidence = layout.scale, layout.scale_evidence
    elif could_be_ct and (median > 14 or high > 25) and (high <= MAX_CT or integer_fraction < 0.9):
        evidence = f"they {value_range}, as Ct values (ct) and log intensities (log) both can"
    elif high <= MAX_CT:
        if low >= 0 and integer_fraction == 1:
            evidence = (
                f"they are whole numbers that {value_range}: counts (counts), or scores (log)"
            )
        elif layout.mentions_delta_ct:
            evidence = (
                "the file speaks of delta-Ct, which may be as it is (delta-ct), negated (log), "
                "or turned into quantities (intensity)"
            )
        elif low < -MAX_CT:
            evidence = f"they {value_range}: if {low:g} stands for a gap, leave those cells empty"
        elif low >= 0 and median < 1.5 and high > 4 * median:
            evidence = (
                f"they {value_range} and most are small, as shares or relative quantities "
                "(intensity) and logarithms (log) both can be"
            )
        elif lowest := detect_inverted_scale(table):
            evidence = (
                f"miRNAs that are usually abundant, such as {format_names(lowest, 3)}, are among "
                "the lowest values, as in delta-Ct (delta-ct) and not in logarithms (log)"
            )
        else:
            scale, evidence = "log", f"they {value_range}"
    elif median < 25 and np.mean(positive > MAX_CT) < 0.01 and np.quantile(positive, 0.1) > 2:
        evidence = f"they {value_range} but nearly all are small: look for a mistyped value"
    elif low >= 0 and integer_fraction > 0.5:  # Tools that share reads leave some fractions.
        qualifier = "" if integer_fraction == 1 else "mostly "
        scale, evidence = "counts", f"they are {qualifier}whole numbers that {value_range}"
    elif low == 0 and np.mean(values == 0) > 0.1 and _has_unequal_totals(table):
        evidence = (
            "they have fractions, many zeros and unequal totals, as estimated counts (counts) "
            "and intensities (intensity) both can"
        )
    elif (
        values.shape[1] >= 10
        and high > 1000
        and (is_logged := table.values.max(axis=1) <= 25).any()
    ):
        logged_samples = format_names(is_logged.index[is_logged], 4)
        evidence = f"they {value_range}, but those of {logged_samples} seem logged"
    else:
        suffix = " and have fractions" if integer_fraction < 1 else ""
        scale, evidence = "intensity", f"they {value_range}{suffix}"
    return ScaleInference(scale, evidence)


def _has_unequal_totals(table: RawTable) -> bool:
    totals = np.nansum(table.values.to_numpy(), axis=1)
    return bool(totals.max() > 3 * totals.min())


def detect_inverted_scale(table: RawTable) -> list[str]:
    """List the usually abundant miRNAs, lowest first, if they are significantly low."""
    names = table.values.columns.tolist()
    is_abundant = np.array([bool(_ABUNDANT_MIRNA.fullmatch(name)) for name in names])
    if is_abundant.sum() < 2 or is_abundant.all():
        return []
    medians = table.values.median()
    is_abundant, medians = is_abundant[medians.notna()], medians.dropna()
    # If each feature was centred, as in ratios and z-scores, its median is uninformative.
    is_centered = not medians.std() > 0.75 * np.nan_to_num(table.values.std().median())
    if is_abundant.sum() < 2 or is_abundant.all() or is_centered:
        return []
    abundant, others = medians[is_abundant], medians[~is_abundant]
    ranks_low = medians.rank(pct=True)[is_abundant].mean() < 0.45
    if ranks_low and mannwhitneyu(abundant, others, alternative="less").pvalue < 0.02:
        return abundant.sort_values().index.tolist()
    return []
