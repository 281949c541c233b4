"""Logistic models of clinical fields, such as age or sex, with and without the miRNAs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from rhsac.analysis.confounding.fields import is_numeric, parse_field, resolve_field_names
from rhsac.analysis.fitting.tuning import HeldOutScores
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.model_selection.cross_validation import Split, cross_validate, make_fold_splits


def encode_clinical_fields(study: Study, names: Sequence[str]) -> FloatArray:
    """Return a column for each quantity and an indicator for each category; NaN where missing."""
    columns = []
    for name in resolve_field_names(study, names, "--adjust"):
        values = parse_field(study.samples[name], max_category_count=0)
        if values.nunique() < 2:
            raise InputError(f"--adjust names {name!r}, which has fewer than two values.")
        covered_classes = study.y[values.notna()].astype(str).unique()
        if len(covered_classes) < study.y.nunique():
            raise InputError(
                f"--adjust names {name!r}, which is known only for {', '.join(covered_classes)}. "
                "A field must be known in every class; --classes keeps only some."
            )
        if is_numeric(values):
            columns.append(values)
        elif 2 * values.nunique() > values.count():
            raise InputError(f"--adjust names {name!r}, which is neither numbers nor categories.")
        else:
            indicators = pd.get_dummies(values.str.casefold(), dtype=float)
            # Missingness may depend on the class, and is not clinical information.
            columns.append(indicators.mask(values.isna(), axis=0))
    return np.column_stack(columns)


def _standardize_terms(terms: FloatArray, train: IndexArray) -> FloatArray:
    """Standardise by the ``train`` rows, log-transforming skewed columns and imputing the mean."""
    table = pd.DataFrame(terms)
    is_skewed = (table.iloc[train].skew() > 1) & (table.iloc[train].min() >= 0)
    table.loc[:, is_skewed] = np.log1p(table.loc[:, is_skewed].clip(lower=0))
    scale = table.iloc[train].std(ddof=0).replace(0, np.nan)
    return ((table - table.iloc[train].mean()) / scale).fillna(0).to_numpy()


def score_clinical_models(
    terms: FloatArray, codes: IndexArray, held_out: HeldOutScores, *, with_mirnas: bool
) -> FloatArray:
    """Return held-out log probabilities, of shape (n_repeats, n_samples, n_classes).

    The miRNAs enter as their classifier's score. For a training sample that is the score of an
    inner fit which excluded it, so the model does not learn to trust an overfitted score.
    """

    def predict_split(split: Split) -> FloatArray:
        X = _standardize_terms(terms, split.train)
        if with_mirnas:
            scores = held_out.fold_scores[split.repeat, split.fold]
            X = np.hstack([X, np.nan_to_num(scores - scores.mean(axis=1, keepdims=True))])
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        model.fit(X[split.train], codes[split.train])
        return np.log(model.predict_proba(X[split.test]) + 1e-300)

    splits = make_fold_splits(held_out.fold_indices)
    return cross_validate(predict_split, splits).assemble_held_out()
