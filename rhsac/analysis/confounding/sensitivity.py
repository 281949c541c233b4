"""Sensitivity analyses for confounders that are measured with error.

Among samples with the same measured value, the class and the features both still carry information
on the true value. So adjusting for the measurement leaves residual confounding.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from rhsac.analysis.confounding.confounders import Confounder
from rhsac.analysis.confounding.design import SCREENING_ALPHA, StudyDesign
from rhsac.arrays import FloatArray, IndexArray

#: A feature enters a surrogate variable if its correlation is this many standard errors above 0.
MIN_Z_SCORE = 2


def center_samples(X: FloatArray) -> FloatArray:
    """Return the best-detected half of the features, with each sample centred on its mean.

    The amount of RNA should not affect the result: a shift cancels, and few values are censored.
    """
    # Some sample is always the lowest, so a single value at the minimum is not a non-detect.
    non_detect_counts = (~(np.fmin.reduce(X) < X)).sum(axis=0).clip(1)
    threshold = np.median(non_detect_counts[non_detect_counts < len(X)])
    table = pd.DataFrame(X[:, non_detect_counts <= threshold])
    table -= table.mean()
    return table.sub(table.mean(axis=1), axis=0).to_numpy()


def add_surrogate_variable(confounder: Confounder, X: FloatArray, codes: IndexArray) -> Confounder:
    """Add, as a test term, a sum of the features that correlate with it within classes."""
    markers = np.column_stack([confounder.test_terms[:, 0], *confounder.proxies])
    table, marker_count = pd.DataFrame(np.column_stack([markers, X])), markers.shape[1]
    residuals = (table - table.groupby(codes).transform("mean")).fillna(0).to_numpy()
    norms = np.linalg.norm(residuals, axis=0)
    norms[norms < 1e-9] = np.inf
    estimates, features = np.hsplit(residuals / norms, [marker_count])
    for _ in range(2):
        z = features.T @ normalize(estimates, axis=0) * np.sqrt(len(X))
        weights = np.where(z > MIN_Z_SCORE, z, 0)
        estimates = features @ weights
    scaled_features = ((table - table.mean()).fillna(0) / norms).to_numpy()[:, marker_count:]
    surrogates = normalize(scaled_features @ weights, axis=0)
    return replace(confounder, test_terms=np.column_stack([confounder.test_terms, surrogates]))


def _is_noisy_marker(confounder: Confounder) -> bool:
    """Return whether it is an indirect measurement, as haemolysis and RIN are."""
    is_quantity = confounder.batches is None
    return is_quantity and not confounder.summarizes_features and confounder.name != "depth"


def generate_sensitivity_analyses(design: StudyDesign) -> Iterator[StudyDesign]:
    """Yield the variants of ``design`` in which a finding must also hold."""
    if any(confounder.summarizes_features for confounder in design.find_associated_confounders()):
        remaining = [c for c in design.confounders if not c.summarizes_features]
        yield replace(design, X=center_samples(design.X), confounders=remaining)
    screened = design.find_associated_confounders(SCREENING_ALPHA)
    if marker_names := {confounder.name for confounder in screened if _is_noisy_marker(confounder)}:
        extended = [
            add_surrogate_variable(c, design.X, design.codes) if c.name in marker_names else c
            for c in design.confounders
        ]
        yield replace(design, confounders=extended)
