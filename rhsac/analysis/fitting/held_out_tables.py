"""Summarise the held-out predictions of all repeats, by sample and by batch."""

import numpy as np
import pandas as pd

from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.confounding.fields import parse_field
from rhsac.data.study import Study
from rhsac.evaluation.metrics.error_rates import compute_balanced_error


def summarize_by_sample(predictions: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Return the most typical repeat's predictions, with each sample's error over all repeats."""
    table = predictions.assign(wrong=predictions["label"] != predictions["predicted"])
    table["wrong_share"] = table.groupby("sample")["wrong"].transform("mean")
    class_errors = table.groupby(["repeat", "label"])["wrong"].mean().unstack()
    typical_repeat = ((class_errors - class_errors.mean()) ** 2).sum(axis=1).idxmin()
    table = table[table["repeat"] == typical_repeat].drop(columns="repeat")
    return table.assign(sample=study.X.index).reset_index(drop=True)


def summarize_by_batch(
    sample_errors: pd.Series, study: Study, design: StudyDesign
) -> tuple[pd.DataFrame, float]:
    """Return each batch's balanced error, and their mean for the most strongly associated field.

    A batch of one class has no balanced error. The others are weighted by their precision.
    """
    rows = []
    for confounder in design.find_associated_confounders(alpha=1):
        if confounder.batches is None:
            continue
        values = parse_field(study.samples.rename(columns=str)[confounder.name])
        for batch in np.unique(confounder.batches):
            in_batch = confounder.batches == batch
            codes, names = design.codes[in_batch], values[in_batch].dropna().unique()
            class_sizes = np.unique_counts(codes).counts
            error = compute_balanced_error(sample_errors.to_numpy()[in_batch], codes)
            row = {
                "field": confounder.name,
                "batch": f"{names[0]}{' and others' * (len(names) > 1)}" if len(names) else "",
                "samples": len(codes),
                "classes": len(class_sizes),
                "balanced_error": error if len(class_sizes) > 1 else np.nan,
                "weight": len(class_sizes) ** 2 / (1 / class_sizes).sum(),
            }
            rows.append(row)
    if not rows:
        return pd.DataFrame(), np.nan
    table = pd.DataFrame(rows)
    mixed = table[table["field"] == rows[0]["field"]].dropna(subset="balanced_error")
    mean = np.average(mixed["balanced_error"], weights=mixed["weight"]) if len(mixed) else np.nan
    return table.drop(columns="weight"), float(mean)
