"""The diagnostic tables, against direct computations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import rhsac
from rhsac.experiments import diagnostics
from rhsac.toy import running_example
from tests.tables import generate_tables, simulate_table


@settings(max_examples=8)
@given(generate_tables())
def test_least_psi_is_the_least_over_all_pairs(table):
    X, y = table[0][:, :8], table[1]
    columns = [x for x in X.T if np.ptp(x)]
    minimum = min(rhsac.similarity(a, b, y) for a, b in combinations(columns, 2))
    exact, bound = diagnostics.facts(X, y).iloc[0], diagnostics.facts(X, y, most_pairs=1).iloc[0]
    assert exact["least_psi"] == pytest.approx(minimum)
    assert exact["n_features"] == len(columns)
    assert exact["all_pairs"] and not bound["all_pairs"]
    assert bound["least_psi"] >= exact["least_psi"]


def test_unsupervised_clustering_finds_only_separable_classes():
    assert diagnostics.facts(*simulate_table(shift=20))["unsupervised_ari"].item() == 1
    assert diagnostics.facts(*simulate_table(shift=0))["unsupervised_ari"].item() < 0.1


def test_permuting_the_labels_removes_relevance():
    X, y = simulate_table(shift=1000)
    table = diagnostics.relevances(X, y)
    assert (table["relevance"][:5] == 1).all()
    assert table["shuffled"].max() < 0.5


def test_significances_follow_the_equations():
    X, y = running_example()
    expected = [rhsac.significance(X[name], X["A"], y) for name in X]
    assert max(expected) > 0
    assert diagnostics.relevances(X, y)["significance"].tolist() == expected


def test_sizes_of_the_running_example():
    sizes = diagnostics.cluster_sizes(*running_example(), [0.96]).set_index(
        ["accept_ties", "delta"]
    )
    assert sizes.loc[True, "swept"].to_dict() == {0.96: True, 0.995: False, 0.999: False}
    counts = ["n_clusters", "n_members", "first_size", "first_relevance", "first_opposed"]
    assert sizes.loc[(True, 0.96), counts].tolist() == [2, 6, 4, 1, 0]
    assert sizes.loc[(False, 0.96), "first_size"] == 3


def test_a_member_that_joins_on_a_tie_can_oppose_its_cluster():
    X = [[0, 0.4], [1, 0.3], [10, 0.2], [11, 0.1]]
    assert diagnostics.cluster_sizes(X, list("aabb"), [0.9])["first_opposed"][0] == 1


def test_resampled_sizes_are_those_of_separate_fits():
    X, y = simulate_table(classes=3)
    X[3, 2] = np.nan
    resamples = rhsac.draw_resamples(y, 3)
    table = diagnostics.resampled_sizes(X, y, resamples, [1.0, 0.9, 0.91, 0.99], 8)
    assert len(table) == 12
    for row in table.itertuples():
        train = resamples[row.resample]
        model = rhsac.make_model(rhsac.RHSAC(delta=row.delta), 8).fit(X[train], y[train])
        sizes = model["method"].summary()["size"]
        assert (row.n_clusters, row.n_members) == (len(sizes), sizes.sum())


def test_fragility_follows_features_through_a_column_permutation():
    X, y = simulate_table(m=8, shift=2)
    assert len(set(rhsac.relevance(X[:, :3], y))) == 3
    singletons = diagnostics.fragility(X[:, :3], y, delta=1.0, random_state=1)
    assert singletons["same"].all() and (singletons["first_overlap"] == 1).all()
    X, y = simulate_table(m=60, shift=0)
    order = np.random.RandomState(0).permutation(60)
    first = set(rhsac.RHSAC(delta=0.95).fit(X, y).clusters_[0])
    permuted_first = set(order[rhsac.RHSAC(delta=0.95).fit(X[:, order], y).clusters_[0]])
    large_cluster = diagnostics.fragility(X, y).set_index("change").loc["shuffled columns"]
    assert not large_cluster["same"]
    assert (
        large_cluster["first_overlap"]
        == len(first & permuted_first) / len(first | permuted_first)
        < 1
    )


def test_samples_left_out_do_not_shape_the_representatives():
    X, y = simulate_table()
    train, changed = np.arange(30), X.copy()
    changed[30:] *= 50
    before, after = (
        diagnostics.representatives(rhsac.RHSAC(), table, y, train).query("fit == 'one resample'")
        for table in (X, changed)
    )
    assert before["seen"].sum() == 30
    pd.testing.assert_frame_equal(before[:30], after[:30])
