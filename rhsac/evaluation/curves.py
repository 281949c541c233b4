"""Error against k, for one method or for each delta."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.errors import InputError
from rhsac.evaluation.bootstrap import find_minimum_index, run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.resampling import check_seed
from rhsac.methods.clustering import DELTAS
from rhsac.methods.rhsac import RHSAC


def error_curve(
    method: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    n_bootstraps: int = 50,
    resamples: Iterable[ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    classifier: Any = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Estimate the error of a classifier on a method's first k outputs, for every k.

    The method, the imputation and the scaling are all refitted in each resample.

    Parameters
    ----------
    method : transformer
        One of ours, or any scikit-learn transformer whose outputs come best first. Another
        library's selector is put in the order of its ``scores_``, in a pipeline too. A classifier
        with no ``transform`` is fitted to all features, and has one row.
    X : array or DataFrame of shape (n_samples, n_features)
        May contain NaN.
    y : array or Series of shape (n_samples,)
        Each class needs at least two samples, in two groups.
    n_bootstraps : int, default 50
        The number of resamples to draw.
    resamples : sequence of arrays, optional
        Training rows, of any lengths, to use instead.
    groups : array or Series of shape (n_samples,), optional
        Samples of one group, such as one patient, are drawn together.
    classifier : classifier, optional
        The default gives the exact solution of ``SVC(kernel="linear", C=1)``, much faster.
    random_state : int, default 0
        Seeds the resamples, and any estimator whose own ``random_state`` is None.
    n_jobs : int, optional
        The number of cores, or -1 for all. It never changes the table.

    Returns
    -------
    errors : DataFrame
        A row for each k up to the method's limit: ``k``, ``apparent``, ``b1``, ``no_information``
        and ``b632plus``. A fit with fewer than k outputs uses all it has: ``n_outputs`` is the
        number that the fit to all samples used, and ``short_share`` the fraction of resamples that
        had fewer than k. ``n_features`` counts the features that the full fit's outputs use.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> errors = rhsac.error_curve(rhsac.RHSAC(n_clusters=3), study.X, study.y, n_bootstraps=10)
    >>> errors["k"].tolist()
    [1, 2, 3]
    """
    samples, seed = EncodedSamples.from_arrays(X, y, groups), check_seed(random_state)
    candidate = Candidate.from_method(method, samples, classifier, seed, tune=False)
    splits = samples.make_bootstrap_splits(n_bootstraps, seed, resamples)
    result = run_bootstrap(candidate, samples, splits, candidate.make_executor(n_jobs))
    table = result.tabulate_errors()
    name = next(iter(candidate.settings[0]), None)
    return table.rename(columns={"parameter": name}) if name else table.drop(columns="parameter")


def delta_sweep(
    X: ArrayLike,
    y: ArrayLike,
    *,
    deltas: Sequence[float] = DELTAS,
    n_clusters: int = 50,
    accept_ties: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Return RH-SAC's :func:`error_curve` for each delta, all on the same resamples.

    ``options`` are those of :func:`error_curve`: ``n_bootstraps``, ``resamples``, ``groups``,
    ``classifier``, ``random_state`` and ``n_jobs``.

    Returns
    -------
    errors : DataFrame
        With a ``delta`` column too, in ascending order.

    Examples
    --------
    >>> import rhsac
    >>> study = rhsac.load("simulated")
    >>> len(rhsac.delta_sweep(study.X, study.y, n_clusters=5, n_bootstraps=10))
    55
    """
    method = RHSAC(n_clusters=n_clusters, accept_ties=accept_ties)
    return error_curve((method, {"delta": deltas}), X, y, **options)


def selected_minimum(errors: pd.DataFrame, rate: str = "b632plus") -> pd.Series:
    """Return the row of least error (Eq. 15). Ties go to the smaller k, then the larger delta.

    The minimum of many estimates is biased low; :func:`nested_error` is not.

    Returns
    -------
    row : Series
        With ``n_estimates`` too, the number of rows that it was selected from.

    Examples
    --------
    >>> import pandas as pd
    >>> import rhsac
    >>> errors = pd.DataFrame({"delta": [0.9, 1.0, 1.0], "k": [2, 2, 3], "b632plus": [0.1] * 3})
    >>> rhsac.selected_minimum(errors).to_dict()
    {'delta': 1.0, 'k': 2, 'b632plus': 0.1, 'n_estimates': 3}
    """
    if rate not in errors or "k" not in errors or errors.empty:
        raise InputError(f"Expected an error table with rows, and the columns 'k' and {rate!r}.")
    tuned = next((errors[c] for c in ("delta", "parameter") if c in errors), np.zeros(len(errors)))
    row = errors.astype(object).iloc[find_minimum_index(errors[rate], errors["k"], tuned)]
    return pd.Series({**row, "n_estimates": len(errors)}, dtype=object, name=row.name)


def select_best_curve(errors: pd.DataFrame, column: str = "parameter") -> pd.DataFrame:
    """Return the error curve that contains the selected minimum; all rows if nothing was tuned."""
    value = selected_minimum(errors)[column]
    return errors if pd.isna(value) else errors[errors[column] == value]
