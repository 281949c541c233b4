"""The steps of the paper's section 3.4 that only the book takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rhsac.arrays import IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation.curves import error_curve, selected_minimum
from rhsac.evaluation.stability import Stability, stability
from rhsac.methods import registry
from rhsac.methods.base import Method
from rhsac.methods.compact.estimator import CompactRHSAC
from rhsac.methods.rhsac import RHSAC
from rhsac.pathways.controls import compare_neighbours_by_order


def tuned(
    name: str, study: Study, resamples: Sequence[IndexArray], k: int | None, parameter: float | None
) -> Method:
    """Build a method, selecting whichever of k and its parameter is None by the least B.632+."""
    entry = registry.get_entry(name, *registry.SUPERVISED_ROLES)
    model = entry.make(50 if k is None else k)
    if parameter is not None and not model.tuning:
        raise InputError(f"{name} has no parameter to tune, so leave delta as None.")
    grid = dict([model.tuning]) if model.tuning else {}
    if k is None or (grid and parameter is None):
        search = grid if parameter is None else {key: [parameter] for key in grid}
        errors = error_curve((model, search), study.X, study.y, resamples=resamples)
        best = selected_minimum(errors if k is None else errors[errors["k"] == errors["k"].max()])
        k, parameter = best["k"] if k is None else k, next((best[key] for key in grid), None)
    return entry.make(k, parameter)


def _get_parameter(model: Method) -> float:
    """Return the value of the method's tuned parameter; NaN if it has none."""
    return getattr(model, model.tuning[0]) if model.tuning else np.nan


def describe(model: Method, found: Stability) -> dict[str, Any]:
    """Return the model's setting, the set of features to interpret, and how stable they are."""
    rule, features = found.chosen()
    return {
        "method": type(model).__name__,
        "delta": _get_parameter(model),
        "k": model.get_params()[model.limit_parameter],
        "positive": found.positive,
        "n_features": len(found.names),
        "n_always": len(found.always()),
        "set_used": rule,
        "set_size": len(features),
        **found.indices().iloc[-1][["index_members", "index_seeds"]],
    }


def index_curves(model: Method, study: Study, resamples: Sequence[IndexArray]) -> pd.DataFrame:
    """Return each method's stability indices, at the model's parameter or else the default."""
    curves = {}
    for entry in registry.entries(*registry.SUPERVISED_ROLES):
        is_model = entry.class_name == type(model).__name__
        method = entry.make(parameter=_get_parameter(model) if is_model else None)
        curves[entry.name] = stability(method, study.X, study.y, resamples=resamples).indices()
    return pd.concat(curves, names=["method"]).reset_index("method")


def neighbours(model: Any, study: Study, compare: bool, random_state: int = 0) -> pd.DataFrame:
    """Test a clustering for genomic neighbours and, if ``compare``, the compact method too.

    In the comparison, RH-SAC at delta = 1 is replaced by delta = 0.99.
    """
    models = {type(model).__name__: model}
    if compare:
        if isinstance(model, RHSAC) and model.delta == 1:
            models["RHSAC"] = RHSAC(model.n_clusters, delta=0.99)
        models["CompactRHSAC"] = CompactRHSAC(model.n_clusters)
    tests = {}
    for name, method in models.items():
        table = compare_neighbours_by_order(method, study, random_state=random_state)
        tests[name] = table.assign(delta=_get_parameter(method))
    return pd.concat(tests, names=["method"]).reset_index("method")
