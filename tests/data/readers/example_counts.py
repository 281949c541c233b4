"""A small study of known counts, from which tests write each tool's layout."""

import warnings

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from rhsac import inspect, load

SAMPLES = ["N01", "N02", "N03", "T04", "T05", "T06"]
MIRNAS = [f"hsa-miR-{700 + j}-5p" for j in range(14)]
RANDOM = np.random.RandomState(0)
COUNTS = pd.DataFrame(
    (2 ** (np.linspace(6, 13, 14)[:, None] + RANDOM.normal(0, 0.6, (14, 6)))).astype(int),
    index=pd.Index(MIRNAS, name="miRNA"),
    columns=SAMPLES,
)
RPM = (1e6 * COUNTS / COUNTS.sum()).round(2)
CT = (36 - np.log2(COUNTS)).round(3)
CLASSES = ["normal"] * 3 + ["tumour"] * 3


def assert_counts(source, counts=COUNTS, **options):
    """Assert that load and inspect find ``counts``, and that load returns their log CPM."""
    with warnings.catch_warnings(action="error"):
        study, summary = load(source, label="names", **options), str(inspect(source, **options))
    assert study.X.index.tolist() == SAMPLES
    assert study.X.columns.tolist() == counts.index.tolist()
    assert_allclose(study.X.T, np.log2(1e6 * counts / counts.sum() + 1), atol=1e-6)
    assert f"6 samples by {len(counts)} features" in summary and "raw counts" in summary
    return study


def format_headings(frame, pattern):
    return frame.rename(columns=pattern.format)


def format_tsv(frame, **options):
    return frame.to_csv(sep="\t", lineterminator="\n", **options)
