"""Negative controls: the same analysis with permuted labels, or with permuted columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from rhsac.data.study import Study
from rhsac.evaluation.permutation import permute_labels
from rhsac.evaluation.resampling import encode_samples
from rhsac.evaluation.stability import stability
from rhsac.methods.base import Clusterer, Method
from rhsac.model_selection.imputation import impute_medians
from rhsac.pathways.neighbours import neighbour_test
from rhsac.validation import check_table


def select_under_permutations(
    method: Method,
    study: Study,
    pool: list[str],
    size: int,
    *,
    n_shuffles: int = 20,
    n_bootstraps: int = 50,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> list[list[str]]:
    """Return the method's ``size`` most frequent seeds in ``pool``, for each label permutation.

    Random sets sample the array uniformly, but a method may favour abundant miRNAs, which are also
    the best studied. These sets share such biases, and are independent of the classes.
    """
    _, codes, groups = encode_samples(study.y, study.groups, study.X)
    options: dict[str, Any] = {
        "n_bootstraps": n_bootstraps,
        "groups": study.groups,
        "n_jobs": n_jobs,
    }
    selections = []
    for seed in np.random.RandomState(random_state).randint(2**31 - 1, size=n_shuffles).tolist():
        [labels] = permute_labels(codes, groups, 1, seed)
        ranking = stability(method, study.X, labels, random_state=seed, **options).features()
        selections.append(ranking["feature"][ranking["feature"].isin(pool)].head(size).tolist())
    return [names for names in selections if names]


def compare_neighbours_by_order(
    method: Clusterer, study: Study, *, n_orders: int = 5, random_state: int = 0
) -> pd.DataFrame:
    """Return :func:`neighbour_test` of the method's clusters, with a column for the ``order``.

    The rows ``"as given"`` test a fit to the original column order. The rows ``"shuffled"`` hold
    the median of each statistic over ``n_orders`` fits to permuted columns.
    """
    X, random = (
        impute_medians(check_table(study.X, allow_nan=True)),
        np.random.RandomState(random_state),
    )
    options: dict[str, Any] = {
        "species": study.species,
        "n_draws": 2000,
        "random_state": random_state,
    }
    results, n_features = [], X.shape[1]
    for order in [
        np.arange(n_features),
        *(random.permutation(n_features) for _ in range(n_orders)),
    ]:
        labels = clone(method).fit(X[:, order], study.y.to_numpy()).labels_
        results.append(neighbour_test(study.X.columns, labels[np.argsort(order)], **options))
    medians = pd.concat(results[1:]).groupby("relation", sort=False).median().reset_index()
    tables = [results[0].assign(order="as given"), medians.assign(order="shuffled")]
    return pd.concat(tables, ignore_index=True)
