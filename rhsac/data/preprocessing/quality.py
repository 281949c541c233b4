"""Each sample's quality metrics, taken while its raw values are at hand."""

import re

import numpy as np

from rhsac.arrays import BoolArray, FloatArray
from rhsac.data.core.table import RawTable

DETECTED_SHARE = "share detected"
_STABLE_MARKER = re.compile(r"(?i)(\w+-)?mir-23a(-3p)?")
_RED_CELL_MARKER = re.compile(r"(?i)(\w+-)?mir-451a?")
_CELL_FREE_SPECIMEN = re.compile(r"(?i)(?<![a-z])(serum|sera|plasma)(?![a-z]|[ _-]cell)")
_CELLULAR_SPECIMEN = re.compile(r"(?i)tumou?r|tissue|biops|ffpe|whole.?blood|pbmc|cell.?line|tcga")


def measure_log_quality(values: FloatArray, base: int | None) -> dict[str, FloatArray]:
    """Return each sample's mean log value, and the share of the features that it detects."""
    is_present = ~np.isnan(values)
    # An array reports an undetected feature as NaN, or at a floor that many features share.
    is_floor = values == np.nanmin(values)
    is_detected = is_present & ~is_floor if np.count_nonzero(is_floor) > len(values) else is_present
    means = np.sum(values, axis=1, where=is_present) / is_present.sum(axis=1)
    return {
        "mean log2 value" if base == 2 else "mean value": means,
        DETECTED_SHARE: is_detected.sum(axis=1) / is_present.any(axis=0).sum(),
    }


def measure_ct_quality(ct: FloatArray, is_absent: BoolArray) -> dict[str, FloatArray]:
    """Return each sample's mean Ct and share detected. Only untested wells are NaN in ``ct``."""
    return {
        "mean Ct": np.nanmean(ct, axis=1),
        DETECTED_SHARE: (~is_absent).sum(axis=1) / (~np.isnan(ct)).sum(axis=1),
    }


def measure_haemolysis(table: RawTable, values: FloatArray, is_ct: bool) -> dict[str, FloatArray]:
    """Return the log ratio of miR-451 to miR-23a, which rises when red cells lyse; or nothing."""
    names = table.values.columns.tolist()
    # The substring tests spare most names the regular expression.
    stable = [j for j, name in enumerate(names) if "-23" in name and _STABLE_MARKER.fullmatch(name)]
    red_cell = [j for j, n in enumerate(names) if "-451" in n and _RED_CELL_MARKER.fullmatch(n)]
    if not (stable and red_cell):
        return {}
    log_ratios = values[:, red_cell[0]] - values[:, stable[0]]
    if is_ct:
        return {"haemolysis (miR-23a less miR-451 Ct)": log_ratios}
    # In tissue and whole blood, miR-451 is biological. An unknown specimen counts as cell-free.
    texts = [table.name, table.layout.title, *map(str, table.samples.head(1).to_numpy().ravel())]
    description = " ".join(filter(None, texts))
    is_cellular = _CELLULAR_SPECIMEN.search(description) and not _CELL_FREE_SPECIMEN.search(
        description
    )
    if is_cellular or np.isnan(log_ratios).any():
        return {}
    return {"haemolysis (log miR-451 less miR-23a)": log_ratios}
