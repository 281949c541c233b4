"""Several methods scored on the same resamples, and the uncertainty of their differences."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.errors import InputError
from rhsac.evaluation.bootstrap import BootstrapResult, run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.metrics.b632plus import b632plus
from rhsac.evaluation.resampling import check_seed
from rhsac.methods import registry


def default_methods(k: int = 50) -> dict[str, Any]:
    """Return RH-SAC, the paper's six comparators, our compact method and three controls, by name.

    Returns
    -------
    methods : dict of str to transformer
        Each gives at most k outputs.

    Examples
    --------
    >>> import rhsac
    >>> rhsac.default_methods(k=10)["mRMR"]
    MRMR(n_features=10)
    """
    return {entry.name: entry.make(k) for entry in registry.entries(*registry.DEFAULT_ROLES)}


def _get_named_methods(methods: Mapping[str, Any] | Iterable[Any] | None) -> dict[str, Any]:
    if methods is None or isinstance(methods, Mapping):
        by_name = dict(default_methods() if methods is None else methods)
    else:
        entries = list(methods) if isinstance(methods, list | tuple) else [methods]
        by_name = {type(e[0] if isinstance(e, tuple) else e).__name__: e for e in entries}
        if len(by_name) < len(entries):
            raise InputError("Two methods are of one class; name them, as {'name': method}.")
    if not by_name:
        raise InputError("methods is empty.")
    return by_name


def _tabulate_losses(result: BootstrapResult) -> pd.DataFrame:
    """Return each sample's contribution to the three rates, at the selected minimum."""
    setting_index, k_index, _ = result.select_minimum()
    codes, predicted = result.samples.codes, result.full_fit.predicted[setting_index, k_index]
    columns = {
        "sample": np.arange(len(codes)),
        "group": result.samples.groups,
        "apparent": 1.0 * (predicted != codes),
        "b1": result.left_out_losses[setting_index, k_index],
        "no_information": 1 - (np.bincount(codes) / len(codes))[predicted],
    }
    return pd.DataFrame(columns)


def _stack_tables(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["method"]).reset_index("method").reset_index(drop=True)


def compare(
    X: ArrayLike,
    y: ArrayLike,
    *,
    methods: Mapping[str, Any] | Iterable[Any] | None = None,
    n_bootstraps: int = 50,
    resamples: Iterable[ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    classifier: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    return_losses: bool = False,
) -> Any:
    """Return every method's :func:`error_curve` on the same resamples, tuned as the paper does.

    Parameters not listed here are those of :func:`error_curve`.

    Parameters
    ----------
    methods : dict or list, default :func:`default_methods`
        Transformers by name. RH-SAC and FR-SAC are run at every delta from 0.90 to 1.00, and
        muHEM at every weight, unless that parameter differs from its default. A pair
        ``(transformer, {"parameter": values})`` tunes over those values instead, and
        ``(transformer, {})`` not at all. A classifier is fitted to all features, and has one row.
    return_losses : bool, default False
        Also return each sample's losses at each method's selected minimum, which
        :func:`paired_differences` needs.

    Returns
    -------
    errors : DataFrame
        The columns of :func:`error_curve`, after ``method`` and ``parameter``, which is the tuned
        value or NaN. :func:`selected_minimum` picks the best of a method's rows.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> methods = [rhsac.RHSAC(5), rhsac.Golub(5)]
    >>> errors = rhsac.compare(study.X, study.y, methods=methods, n_bootstraps=10)
    >>> errors["method"].value_counts().to_dict()
    {'RHSAC': 55, 'Golub': 5}
    """
    samples, seed = EncodedSamples.from_arrays(X, y, groups), check_seed(random_state)
    splits = samples.make_bootstrap_splits(n_bootstraps, seed, resamples)
    entries = _get_named_methods(methods)
    candidates = {
        name: Candidate.from_method(entries[name], samples, classifier, seed) for name in entries
    }
    errors, losses = {}, {}
    for name, candidate in candidates.items():
        result = run_bootstrap(candidate, samples, splits, candidate.make_executor(n_jobs))
        errors[name], losses[name] = result.tabulate_errors(), _tabulate_losses(result)
    error_table = _stack_tables(errors)
    return (error_table, _stack_tables(losses)) if return_losses else error_table


def check_reference(reference: str, by_method: Mapping[str, Any]) -> None:
    """Raise ``InputError`` unless ``reference`` is a key of ``by_method``."""
    if reference not in by_method:
        raise InputError(f"No method is named {reference!r}; there are {list(by_method)}.")


def tabulate_differences(rows: Iterable[tuple[str, float, float, float]]) -> pd.DataFrame:
    """Tabulate (method, difference, low, high) rows; ``tie`` flags an interval that contains 0."""
    table = pd.DataFrame(rows, columns=["method", "difference", "low", "high"])
    return table.assign(tie=(table["low"] <= 0) & (table["high"] >= 0))


def paired_differences(
    losses: pd.DataFrame, reference: str = "RH-SAC", *, n_draws: int = 2000, random_state: int = 0
) -> pd.DataFrame:
    """Return each method's B.632+ minus the reference's, with a 95% interval over samples.

    Samples, or whole groups, are redrawn with their losses under both methods, and B.632+ is
    computed again; the interval spans the middle 95% of the differences. It holds the fitted
    models and the selected minima fixed, so it is if anything too narrow: a tie is reliable.

    Parameters
    ----------
    losses : DataFrame
        From ``compare(..., return_losses=True)``.

    Returns
    -------
    differences : DataFrame
        ``method``, ``difference``, ``low``, ``high``, and ``tie``: whether the interval contains 0.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> methods = {"RH-SAC": rhsac.RHSAC(5), "again": rhsac.RHSAC(5)}
    >>> _, losses = rhsac.compare(study.X, study.y, methods=methods, return_losses=True)
    >>> rhsac.paired_differences(losses)
      method  difference  low  high   tie
    0  again         0.0  0.0   0.0  True
    """
    by_method = dict(iter(losses.groupby("method", sort=False)))
    check_reference(reference, by_method)
    groups = np.unique(by_method[reference]["group"], return_inverse=True)[1]
    n_groups, random = groups.max() + 1, np.random.RandomState(check_seed(random_state))
    draws = (random.randint(n_groups, size=n_groups) for _ in range(n_draws))
    group_counts = [np.bincount(drawn, minlength=n_groups) for drawn in draws]
    # Row 0 weights every sample once, and gives the point estimate.
    weights = np.array([np.ones(n_groups), *group_counts])[:, groups]
    weights = weights[weights @ by_method[reference]["b1"].notna().to_numpy() > 0]

    def compute_errors(table: pd.DataFrame) -> Any:
        terms = table[["apparent", "b1", "no_information"]].to_numpy(dtype=np.float64)
        rates = (weights @ np.nan_to_num(terms)) / (weights @ ~np.isnan(terms))
        return b632plus(*rates.T)

    baseline, rows = compute_errors(by_method.pop(reference)), []
    for name, table in by_method.items():
        differences = (compute_errors(table) - baseline).round(12)
        rows.append((name, differences[0], *np.quantile(differences[1:], [0.025, 0.975])))
    return tabulate_differences(rows)
