"""Test whether a quality metric or annotation field, such as depth or batch, predicts the class."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from rhsac.analysis.confounding.confounders import SIGNIFICANCE_LEVEL
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.confounding.fields import get_annotation, is_numeric, parse_field
from rhsac.analysis.confounding.verdict import MIN_PERMUTATION_COUNT
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.study import Study
from rhsac.evaluation.association import compute_permutation_p_value
from rhsac.evaluation.metrics.error_rates import compute_balanced_error
from rhsac.evaluation.resampling import folds
from rhsac.model_selection.cross_validation import Split, cross_validate, make_fold_splits

#: A field predicts the class if its balanced error is this far below that of guessing.
MIN_ERROR_REDUCTION = 0.1
COLUMNS = ["field", "kind", "outcome", "balanced_error", "q", "by_class"]


def _encode_values(values: pd.Series) -> FloatArray:
    """Return ranks and a missing-value indicator, or category indicators, with variance near 1."""
    if not is_numeric(values):
        indicators = pd.get_dummies(values.fillna("")).to_numpy(dtype=float)
        scales = np.sqrt(indicators.mean(axis=0))
        return indicators / scales - scales
    ranks = values.rank()
    columns = np.column_stack([ranks.fillna(ranks.mean()), values.isna()])
    return stats.zscore(columns[:, np.ptp(columns, axis=0) > 0])


def _compute_p_value(encoded: FloatArray, labelings: IndexArray) -> float:
    """Test the between-class variance: chi-squared for categories, Kruskal-Wallis for ranks."""
    statistics = np.zeros(len(labelings))
    for code in np.unique(labelings[0]):
        in_class = labelings == code
        statistics += ((in_class @ encoded) ** 2).sum(axis=1) / in_class.sum(axis=1)
    return compute_permutation_p_value(statistics)


def _predict_class(
    encoded: FloatArray, needs_binning: bool, codes: IndexArray, split: Split
) -> IndexArray:
    """Return, for each test row, the class in which its value is most frequent in training."""
    n_classes, bins = codes.max() + 1, encoded.argmax(axis=1)
    if needs_binning:
        tree = DecisionTreeClassifier(
            max_leaf_nodes=n_classes, class_weight="balanced", random_state=0
        )
        bins = tree.fit(encoded[split.train], codes[split.train]).apply(encoded)
    # The tree's own counts are rounded, which breaks ties against the held-out class.
    counts = np.zeros((bins.max() + 1, n_classes))
    np.add.at(counts, (bins[split.train], codes[split.train]), 1)
    return (counts / counts.sum(axis=0)).argmax(axis=1)[bins[split.test]]


def _find_skip_reason(values: pd.Series, codes: IndexArray) -> str | None:
    """Return the outcome of a field that is not tested; None if it is tested."""
    distinct_count = values.nunique(dropna=False)
    if distinct_count == 1:
        return "constant"
    is_name = not is_numeric(values) or has_role(str(values.name), ColumnRole.POSSIBLE_IDENTIFIER)
    if distinct_count == len(values) and is_name:
        return "identifier"
    if len(set(codes[values.notna()])) == 1:
        return "one class only"
    pairs = set(zip(values.factorize()[0], codes, strict=True))
    return "same as class" if distinct_count == len(pairs) == codes.max() + 1 else None


def _describe_by_class(values: pd.Series, y: pd.Series) -> str:
    """Return each class's median, or its most frequent value with that value's share."""
    descriptions = []
    for label, class_values in values.groupby(y):
        if is_numeric(values) and class_values.count():
            median = class_values.median()
            descriptions.append(f"{label}: {median:{',.0f' if abs(median) >= 1000 else '.3g'}}")
        else:
            shares = class_values.astype("string").fillna("blank").value_counts(normalize=True)
            descriptions.append(f"{label}: {shares.idxmax()} ({shares.max():.0%})")
    return "; ".join(descriptions)


def quality_check(
    study: Study, random_state: int = 0, design: StudyDesign | None = None
) -> pd.DataFrame:
    """Test each quality metric and annotation field for association with the class.

    Each field gets a permutation test, and a rule that predicts from that field alone is
    cross-validated. Both keep a patient's samples together, and neither favours a field for having
    many values.

    Returns
    -------
    fields : DataFrame
        ``field``; ``kind``, "measure" or "annotation"; the rule's ``balanced_error``; ``q``, the
        p-value adjusted within its kind; ``by_class``, as text; and the ``outcome``. That is
        "predicts" (q is at most 0.05, and the rule clearly beats guessing),
        "linked" (only the first holds) or "no clear link". Fields that are not tested are
        "same as class", "one class only", "identifier" or "constant".

    Examples
    --------
    >>> import pandas as pd
    >>> import rhsac
    >>> from rhsac.analysis.quality import quality_check
    >>> study = rhsac.load("simulated")
    >>> study.samples = pd.DataFrame({"day": ["Mon", "Tue"] * 30}, index=study.X.index)
    >>> study.samples["site"] = study.y + study.samples["day"]
    >>> quality_check(study).set_index("field").loc[["site"], "outcome"].to_dict()
    {'site': 'predicts'}
    """
    design = design or StudyDesign.from_study(study)
    codes, labels = design.codes, study.y.tolist()
    fields = [("measure", values) for _, values in design.quality_metrics.items()]
    for _, field in get_annotation(study).items():
        if field.tolist() != labels:
            fields.append(("annotation", parse_field(field)))
    # One field must be able to reach significance after the adjustment for multiple tests.
    permutation_count = max(MIN_PERMUTATION_COUNT, 40 * len(study.samples.columns))
    labelings = design.draw_labelings(permutation_count, random_state)
    splits, rows = make_fold_splits(folds(codes, design.groups, 10, random_state)), []
    for kind, values in fields:
        row = {"field": values.name, "kind": kind, "outcome": _find_skip_reason(values, codes)}
        if row["outcome"] in (None, "same as class"):
            row["by_class"] = _describe_by_class(values, study.y)
        if row["outcome"] is None:
            encoded = _encode_values(values)
            estimator = partial(_predict_class, encoded, is_numeric(values), codes)
            [predicted] = cross_validate(estimator, splits).assemble_held_out()
            row["balanced_error"] = compute_balanced_error(predicted != codes, codes)
            row["q"] = _compute_p_value(encoded, labelings)
        rows.append(row)
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"outcome": object})
    # A binary field reduces the error by at most 1 / n_classes, even if it splits classes exactly.
    n_classes = codes.max() + 1
    max_error = 1 - 1 / n_classes - min(MIN_ERROR_REDUCTION, 0.5 / n_classes)
    for _, tested in table.dropna(subset="q").groupby("kind"):
        q = stats.false_discovery_control(tested["q"])
        outcomes = np.where(tested["balanced_error"] <= max_error, "predicts", "linked")
        outcomes = np.where(q <= SIGNIFICANCE_LEVEL, outcomes, "no clear link")
        table.loc[tested.index, "q"], table.loc[tested.index, "outcome"] = q, outcomes
    return table
