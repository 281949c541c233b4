"""Encode batches, dates and quality metrics as covariates, and estimate their effects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg, stats
from sklearn.tree import DecisionTreeClassifier

from rhsac.analysis.confounding.fields import (
    get_annotation,
    is_numeric,
    parse_field,
    resolve_field_names,
)
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.preprocessing.quality import DETECTED_SHARE
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.association import compute_covariate_basis
from rhsac.model_selection.imputation import impute_medians

SIGNIFICANCE_LEVEL = 0.05
OVERALL_LEVEL = "overall level"


@dataclass(frozen=True)
class Confounder:
    """A covariate that a finding must hold beyond."""

    name: str
    #: True for an annotation field; False for a quality metric.
    is_field: bool
    #: (n_samples, n_terms) for the tests: an indicator for each batch, or powers of a quantity.
    test_terms: FloatArray
    #: The terms that a fit may use: no sample's values or class can change another sample's row.
    fit_terms: FloatArray
    #: Each sample's batch, as a code; None for a quantity.
    batches: IndexArray | None = None
    #: Other measurements of the same quantity, for finding the features that correlate with it.
    proxies: tuple[FloatArray, ...] = ()

    @property
    def summarizes_features(self) -> bool:
        """Whether it is a summary of the same values that are tested."""
        return not self.is_field and self.name in (OVERALL_LEVEL, DETECTED_SHARE, "mean Ct")


def _estimate_overall_level(X: FloatArray) -> FloatArray:
    """Return each sample's shift, over the half of the features that follow the median best.

    The mean of all features would also rise with a real difference in a few, and then hide it.
    """
    deviations = pd.DataFrame(X[:, np.fmin.reduce(X) < np.fmax.reduce(X)])
    deviations -= deviations.mean()
    spread = deviations.sub(deviations.median(axis=1), axis=0).std()
    return deviations.loc[:, spread <= spread.median()].mean(axis=1).to_numpy()


def compute_quality_metrics(study: Study) -> pd.DataFrame:
    """Return the quality metrics that vary, taken from the raw values where those are known."""
    metrics = study.quality.filter(regex="^(?!mean.*value)").astype(float)
    if study.preprocessor.scale not in ("counts", "ct"):
        X = study.X.to_numpy(dtype=float)
        if DETECTED_SHARE not in metrics:
            metrics[DETECTED_SHARE] = (~np.isnan(X)).mean(axis=1)
        # With very few features, a common shift is indistinguishable from a difference in each.
        if X.shape[1] >= 8:
            metrics[OVERALL_LEVEL] = _estimate_overall_level(X).round(9)
    return metrics.loc[:, metrics.nunique() > 1]


def _encode_quantity(name: str, values: pd.Series, degree: int, is_field: bool) -> Confounder:
    is_missing = values.isna().to_numpy()
    x = impute_medians(values.to_numpy(dtype=float)[:, None])[:, 0]
    if x.min() > 0 and has_role(name, ColumnRole.DEPTH):
        x = np.log(x)
    z = stats.zscore(x) if np.ptp(x) else 0 * x
    # The higher powers are of a bounded scale, so that one outlier does not determine them.
    powers = [np.tanh(z / 2) ** power for power in range(2, degree + 1)]
    indicators = [is_missing] if is_missing.any() else []
    test_terms = np.column_stack([z, *powers, *indicators])
    return Confounder(name, is_field, test_terms, np.column_stack([x, *indicators]))


def _encode_batches(name: str, values: pd.Series) -> Confounder:
    batches = values.factorize(use_na_sentinel=False)[0]
    indicators = np.eye(batches.max() + 1)[batches]
    return Confounder(name, True, indicators, indicators, batches)


def _encode_periods(name: str, times: pd.Series, codes: IndexArray) -> Confounder:
    """Split dates or a running order at long pauses, and where the classes change most."""
    is_known = times.notna().to_numpy()
    x = times[is_known].to_numpy(dtype=float)
    distinct_times = np.unique(x)
    pauses = np.diff(distinct_times)
    longest = np.argsort(-pauses, kind="stable")[: len(x) // 10]
    boundaries = np.sort(distinct_times[longest[pauses[longest] > 5 * np.median(pauses)]])
    ranks = stats.rankdata(x)[:, None]
    tree = DecisionTreeClassifier(
        max_leaf_nodes=codes.max() + 2, min_samples_leaf=max(len(x) // 20, 3), random_state=0
    )
    periods, leaves = np.full((2, len(times)), -1)
    periods[is_known] = boundaries.searchsorted(x)
    leaves[is_known] = tree.fit(ranks, codes[is_known]).apply(ranks)
    # The leaves depend on every sample's class, so a fit may use only the periods and the times.
    period_indicators = _encode_batches(name, pd.Series(periods)).fit_terms
    confounder = _encode_batches(name, pd.Series(leaves * len(times) + periods))
    return replace(confounder, fit_terms=np.column_stack([period_indicators, times.fillna(0)]))


def _encode_field(
    name: str, values: pd.Series, codes: IndexArray, degree: int
) -> Confounder | None:
    """Encode a parsed field; return None if it identifies each sample, as a run accession does."""
    if is_numeric(values) and has_role(name, ColumnRole.AMOUNT):
        return _encode_quantity(name, values, degree, is_field=True)
    if 2 * values.nunique() <= values.count():
        return _encode_batches(name, values if is_numeric(values) else values.str.casefold())
    if is_numeric(values):
        return _encode_periods(name, values, codes)
    # Choose day first or month first by which brings the dates closest together.
    interpretations = [
        pd.to_datetime(values, errors="coerce", format="mixed", dayfirst=day_first, utc=True)
        for day_first in (False, True)
    ]
    dates = min(interpretations, key=pd.Series.std)
    if dates.count() >= 0.9 * values.count() and dates.nunique() > 1:
        return _encode_periods(name, (dates - dates.min()).dt.total_seconds(), codes)
    return _encode_batches(name, values) if values.nunique() < 0.9 * values.count() else None


def build_confounders(
    study: Study, metrics: pd.DataFrame, codes: IndexArray, group_count: int, batch: Sequence[str]
) -> list[Confounder]:
    """Encode the fields in ``batch``, those with a technical heading, and the quality metrics."""
    degree = 1 + (group_count >= 20) + (group_count >= 50)
    requested = resolve_field_names(study, [*study.batch, *batch], "--batch")
    technical = [
        name for name in get_annotation(study) if has_role(str(name), ColumnRole.TECHNICAL)
    ]
    confounders = []
    for name in dict.fromkeys([*requested, *technical]):
        values = parse_field(study.samples[name])
        if values.nunique(dropna=False) < 2:
            continue
        if confounder := _encode_field(str(name), values, codes, degree):
            confounders.append(confounder)
        elif name in requested:
            raise InputError(
                f"--batch names {name!r}, but nearly every sample has its own value there. A batch "
                "is shared by samples that were processed together."
            )
    for name, values in metrics.items():
        confounder = _encode_quantity(str(name), values, degree, is_field=False)
        if name == OVERALL_LEVEL:  # It depends on every sample, so a fit uses the sample's median.
            medians = study.X.median(axis=1).fillna(0).to_numpy()
            confounder = replace(confounder, fit_terms=medians[:, None])
        if str(name).startswith("haemolysis"):  # Alone, miR-451 is free of the noise of miR-23a.
            red_cell_markers = study.X.filter(regex="(?i)mir-451a?$").to_numpy()
            confounder = replace(confounder, proxies=tuple(red_cell_markers.T))
        confounders.append(confounder)
    return confounders


def compute_association_p_value(terms: FloatArray, codes: IndexArray) -> float:
    """Return the p-value of an F test, for the class that ``terms`` explain best."""
    basis, indicators = compute_covariate_basis(terms), np.eye(codes.max() + 1)[codes]
    indicators -= indicators.mean(axis=0)
    r_squared = ((basis.T @ indicators) ** 2).sum(axis=0) / (indicators**2).sum(axis=0)
    model_df, residual_df = basis.shape[1] - 1, len(codes) - basis.shape[1]
    if not model_df or not residual_df:
        return 1.0
    return float(stats.beta.sf(min(r_squared.max(), 1), model_df / 2, residual_df / 2))


def remove_confounder_shifts(
    X: FloatArray, codes: IndexArray, confounders: Sequence[Confounder], rows: IndexArray
) -> FloatArray:
    """Return ``X[rows]`` minus the part of each class's mean that ``confounders`` explain there.

    Batches are always included, and a quantity if it is associated with the class. Their effects
    are estimated within classes, so a real difference is not removed. The technical noise remains
    for a method to cancel, but it no longer separates the classes.
    """
    X, codes, included = X[rows], codes[rows], []
    for confounder in confounders:
        terms = confounder.fit_terms[rows]
        terms = terms[:, np.ptp(terms, axis=0) > 0]
        terms = (terms - terms.mean(axis=0)) / terms.std(axis=0)
        if terms.size and (
            confounder.batches is not None
            or compute_association_p_value(terms, codes) <= SIGNIFICANCE_LEVEL
        ):
            included.append(terms)
    if not included:
        return X
    terms = np.column_stack(included)
    class_means = np.array([terms[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    residuals = terms - class_means[codes]
    # The ridge prevents extrapolation from a confounder that hardly varies within classes.
    gram = residuals.T @ residuals + 0.1 * np.eye(terms.shape[1])
    pseudoinverse = linalg.solve(gram, residuals.T, assume_a="pos")
    shifts = (class_means - class_means.mean(axis=0)) @ pseudoinverse @ X
    return X - shifts[codes]
