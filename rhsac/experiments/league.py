"""A comparison reduced to a row for each method: the paper's Table 2, and a nested one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rhsac.evaluation.comparison import paired_differences
from rhsac.evaluation.curves import select_best_curve, selected_minimum
from rhsac.evaluation.nested import NestedError, nested_differences


def _merge_differences(table: pd.DataFrame, differences: pd.DataFrame) -> pd.DataFrame:
    renamed = differences.rename(columns={"low": "difference_low", "high": "difference_high"})
    return table.merge(renamed, on="method", how="left")


def tuned_curves(errors: pd.DataFrame) -> pd.DataFrame:
    """Return, from the table of :func:`compare`, each method's curve at its best parameter."""
    return pd.concat(select_best_curve(rows) for _, rows in errors.groupby("method", sort=False))


def minima(
    errors: pd.DataFrame, losses: pd.DataFrame, reference: str = "RH-SAC", random_state: int = 0
) -> pd.DataFrame:
    """Return each method's selected minimum, and its paired difference from the reference's.

    ``least_apparent`` is the method's least apparent error at any parameter and k.
    """
    best_rows = [
        {**selected_minimum(rows), "least_apparent": rows["apparent"].min()}
        for _, rows in errors.groupby("method", sort=False)
    ]
    differences = paired_differences(losses, reference, random_state=random_state)
    return _merge_differences(pd.DataFrame(best_rows).astype({"n_features": "Int64"}), differences)


def nested_rows(
    results: Mapping[str, Sequence[NestedError]], reference: str = "RH-SAC"
) -> pd.DataFrame:
    """Return each method's nested error, and its paired difference from the reference's.

    Each method has a result for each of the same splits into folds. The rates and their limits are
    means over the splits, and ``least`` and ``most`` are the range of the error. The differences
    compare each sample's mean loss, so more splits do not count as more samples.
    """
    rows, pooled = [], {}
    for name, splits in results.items():
        rates = pd.DataFrame(split.summary() for split in splits)
        least, most = rates["error"].agg(["min", "max"])
        rows.append({"method": name, **rates.mean(), "least": least, "most": most})
        losses = np.mean([split.predictions["wrong_share"] for split in splits], axis=0)
        predictions = splits[0].predictions.assign(wrong_share=losses)
        pooled[name] = replace(splits[0], predictions=predictions)
    return _merge_differences(pd.DataFrame(rows), nested_differences(pooled, reference))
