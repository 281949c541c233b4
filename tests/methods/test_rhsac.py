import tracemalloc

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rhsac
from devtools import naive
from devtools.shared_files import PREPARED_TABLES, get_reference_file, load_prepared_table
from tests.tables import generate_tables, simulate_table


def list_signed_members(model):
    return [[(j, model.signs_[j]) for j in cluster] for cluster in model.clusters_]


@pytest.mark.parametrize("name", PREPARED_TABLES)
def test_clusters_match_the_reference_file(name):
    X, y = load_prepared_table(name)
    expected = pd.read_csv(get_reference_file("rhsac_clusters.csv")).query("data == @name")
    assert expected["delta"].nunique() == 4
    for delta, rows in expected.groupby("delta"):
        members = rhsac.RHSAC(delta=delta).fit(X.to_numpy(), y).summary()["members"]
        assert members.str.replace("x", "").tolist() == rows["members"].tolist()


@given(
    generate_tables(),
    st.sampled_from([0.0, 0.9, 0.97, 0.995, 1.0]),
    st.booleans(),
    st.integers(1, 30),
)
def test_clusters_match_the_naive_implementation(table, delta, accept_ties, n_clusters):
    X, y = table
    model = rhsac.RHSAC(n_clusters, delta, accept_ties).fit(X, y)
    assert list_signed_members(model) == naive.fit_clusters(X, y, n_clusters, delta, accept_ties)


@given(generate_tables(tied=False), st.sampled_from([0.9, 0.99, 1.0]))
def test_attributes_agree_with_the_equations(table, delta):
    X, y = table
    model = rhsac.RHSAC(delta=delta).fit(X, y)
    assert model.relevance_ == pytest.approx(rhsac.relevance(X, y))
    assert model.cluster_relevance_ == pytest.approx(rhsac.relevance(model.transform(X), y))
    for seed, *members in model.clusters_:
        assert all(rhsac.similarity(X[:, seed], X[:, j], y) >= delta for j in members)


def test_cluster_matches_the_hand_computed_one():
    # Column 1 separates the classes. Adding column 0 gives (5, 8, 3, 6), which confuses two
    # samples; subtracting it gives (3, 2, -1, -2), which confuses none, so it joins on a tie.
    X = pd.DataFrame({"p": [1, 3, 2, 4], "q": [4, 5, 1, 2], "flat": 7})
    y = ["ill", "ill", "well", "well"]
    model = rhsac.RHSAC(delta=0.9).fit(X, y)
    assert model.summary().to_dict("index") == {
        "cluster0": {
            "seed": "q",
            "size": 2,
            "seed_relevance": 1,
            "relevance": 1,
            "members": "+q -p",
        }
    }
    assert model.labels_.tolist() == [0, 0, -1]
    assert model.signs_.tolist() == [-1, 1, 0]
    assert model.transform(X).ravel().tolist() == [1.5, 1, -0.5, -1]
    # Their psi is 0.970, and a strict rule rejects the tie.
    for stricter in (rhsac.RHSAC(delta=0.98), rhsac.RHSAC(delta=0.9, accept_ties=False)):
        assert stricter.fit(X, y).summary()["members"].tolist() == ["+q", "+p"]


def test_memory_is_linear_in_the_features():
    rhsac.RHSAC().fit(*simulate_table())
    X, y = simulate_table(n=40, m=30_000)
    tracemalloc.start()
    rhsac.RHSAC(n_clusters=3).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.nbytes / 2 < peak < 2 * X.nbytes
