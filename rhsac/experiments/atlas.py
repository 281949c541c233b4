"""Every method on one cohort, reduced to the few rows that a verdict across cohorts needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rhsac.data.study import Study
from rhsac.evaluation.curves import select_best_curve, selected_minimum
from rhsac.evaluation.nested import NestedError
from rhsac.methods import registry
from rhsac.methods.rhsac import RHSAC

#: RH-SAC with δ fixed: at the library's default, and at 1, where almost nothing is clustered.
UNTUNED = {"RH-SAC at 0.99": 0.99, "RH-SAC at 1.00": 1.0}


def contenders(k: int = 50) -> dict[str, Any]:
    """Return the atlas's methods by name, each with at most k outputs, and RH-SAC untuned."""
    entries = registry.entries(*registry.DEFAULT_ROLES, "variant", "baseline")
    untuned = {name: (RHSAC(k), {"delta": [delta]}) for name, delta in UNTUNED.items()}
    return {entry.name: entry.make(k) for entry in entries} | untuned


def minimum_rows(errors: pd.DataFrame) -> pd.DataFrame:
    """Return each method's selected ``minimum``, and its ``parameter`` and ``k``.

    ``apparent`` is the least apparent error at that parameter, over all k.
    """
    rows = []
    for name, method_errors in errors.groupby("method", sort=False):
        best = selected_minimum(method_errors)
        apparent = select_best_curve(method_errors)["apparent"].min()
        rows.append((name, best["b632plus"], best["parameter"], best["k"], apparent))
    return pd.DataFrame(rows, columns=["method", "minimum", "parameter", "k", "apparent"])


def fold_rows(tested: Mapping[str, Sequence[NestedError]]) -> pd.DataFrame:
    """Return each method's mean nested error rates, and the median ``n_features`` of its folds."""
    rows = []
    for name, splits in tested.items():
        rates = pd.DataFrame(split.summary() for split in splits).mean()
        n_features = pd.concat(split.folds["n_features"] for split in splits).astype(float)
        rows.append((name, rates["error"], rates["balanced_error"], n_features.median()))
    return pd.DataFrame(rows, columns=["method", "error", "balanced_error", "n_features"])


def delta_rows(sweep: pd.DataFrame, splits: Sequence[NestedError]) -> pd.DataFrame:
    """Describe RH-SAC at each δ, from its rows of :func:`rhsac.compare` and its nested errors.

    The columns are ``delta``; the ``minimum`` of B.632+ over k; ``n_clusters`` and ``n_members``,
    on all samples; and ``n_folds``, the number of outer folds that chose this δ.
    """
    rows = sweep.groupby("parameter").agg(
        minimum=("b632plus", "min"),
        n_clusters=("n_outputs", "max"),
        n_members=("n_features", "max"),
    )
    fold_counts = pd.concat(split.folds["parameter"] for split in splits).value_counts()
    rows["n_folds"] = fold_counts.reindex(rows.index, fill_value=0)
    return rows.rename_axis("delta").reset_index()


def curve_rows(sweep: pd.DataFrame) -> pd.DataFrame:
    """Return RH-SAC's four error rates at δ*, for each ``k``."""
    return select_best_curve(sweep)[["k", "apparent", "b632plus", "b1", "no_information"]]


def size_row(study: Study) -> pd.DataFrame:
    """Return a study's size, and the error of always predicting its majority class."""
    (n_samples, n_features), fractions = study.X.shape, study.y.value_counts(normalize=True)
    row = {"n_samples": n_samples, "n_features": n_features, "n_classes": len(fractions)}
    return pd.DataFrame([row | {"majority_error": 1 - fractions.max()}])
