import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.preprocessing import StandardScaler

import rhsac
from devtools.shared_files import get_data_file, load_prepared_table, load_reference_resamples
from rhsac import CompactRHSAC, InputError
from tests.methods.compact.naive import find_compact_clusters
from tests.tables import generate_tables, simulate_table

seeds = st.integers(0, 10_000)


def list_signed_members(model):
    return [[(j, model.signs_[j]) for j in cluster] for cluster in model.clusters_]


@given(
    table=st.builds(
        simulate_table,
        st.integers(20, 70),
        st.integers(4, 30),
        st.integers(2, 5),
        seeds,
        st.just(1.5),
    ),
    parameters=st.fixed_dictionaries(
        {},
        optional={
            "max_size": st.integers(1, 6),
            "n_factors": st.sampled_from([0, 1, 3]),
            "shrinkage": st.sampled_from([0, 0.7, 1]),
            "threshold": st.sampled_from([0, 2]),
            "trim": st.booleans(),
            "focus": st.integers(1, 3),
            "weight_pairs": st.booleans(),
        },
    ),
)
def test_the_clusters_are_those_of_the_definition(table, parameters):
    model = CompactRHSAC(6, **parameters).fit(*table)
    assert list_signed_members(model) == find_compact_clusters(*table, **model.get_params())


@pytest.mark.parametrize("name", ["serum_qpcr", "nine_tissues"])
def test_the_clusters_of_real_tables_are_those_of_the_definition(name):
    X, y = load_prepared_table(name)
    X, y = X.to_numpy()[:, :120], np.unique(y, return_inverse=True)[1]
    model = CompactRHSAC(5).fit(X, y)
    assert list_signed_members(model) == find_compact_clusters(X, y, **model.get_params())


def assert_invariant(X, y, seed, n_clusters=50):
    """Permute rows and columns, rescale by either sign, shift, and rename, all at once."""
    random, (n, m) = np.random.RandomState(seed), X.shape
    rows, columns = random.permutation(n), random.permutation(m)
    factors = random.choice([-1, 1], m) * 10 ** random.uniform(-6, 6, m)
    changed = ((X + random.uniform(-100, 100, m)) * factors)[np.ix_(rows, columns)]
    codes = np.unique(y, return_inverse=True)[1]
    names = random.permutation(list("abcdefghi"))[codes[rows]]
    original, transformed = (
        CompactRHSAC(n_clusters).fit(X, y),
        CompactRHSAC(n_clusters).fit(changed, names),
    )
    before, after = original.transform(X)[rows], transformed.transform(changed)
    assert before.shape == after.shape
    assert_allclose(after * np.sign((before * after).sum(axis=0)), before, atol=1e-8)
    assert_allclose(transformed.cluster_relevance_, original.cluster_relevance_)


@st.composite
def generate_count_tables(draw):
    """Mostly zeros and ones, with copied, mirrored and constant columns and repeated rows."""
    random = np.random.RandomState(draw(seeds))
    X, y = simulate_table(draw(st.integers(12, 40)), 60, draw(st.integers(2, 4)), draw(seeds))
    X = random.poisson(np.exp(X / 2 + random.uniform(-4, 1, 60))).astype(float)
    X = np.minimum(X, draw(st.sampled_from([1, 3, 1000])))
    X = np.column_stack([X, X[:, :8], 5 - 3 * X[:, 4:12], np.ones(len(X))])
    rows = np.r_[: len(X), : draw(st.integers(0, 6))]
    return X[rows], y[rows]


@settings(max_examples=150)
@given(generate_count_tables() | generate_tables(tied=False), seeds)
def test_representatives_ignore_order_units_and_names(table, seed):
    assert_invariant(*table, seed)


@pytest.mark.parametrize("name", ["cervical", "nine_tissues"])
def test_representatives_of_real_tables_ignore_order_units_and_names(name):
    X, y = (part.to_numpy() for part in load_prepared_table(name))
    for seed, rows in enumerate([np.arange(len(y)), *load_reference_resamples(name)[:3]]):
        assert_invariant(X[rows], y[rows], seed, n_clusters=X.shape[1])


def test_representatives_of_raw_counts_ignore_order_units_and_names():
    table = np.loadtxt(get_data_file("tables/cervical.txt"), skiprows=1, usecols=range(1, 59)).T
    assert_invariant(table, np.arange(58) // 29, 0, n_clusters=714)


@given(generate_tables())
def test_a_representative_is_the_signed_mean_of_z_scores(table):
    X, y = table
    model, scaler = CompactRHSAC().fit(X, y), StandardScaler().fit(X)
    X_new = np.random.RandomState(0).normal(size=(5, X.shape[1]))
    signed = scaler.transform(X_new) * model.signs_
    means = np.transpose([signed[:, cluster].mean(axis=1) for cluster in model.clusters_])
    assert_allclose(model.transform(X_new), means, atol=1e-12)
    assert_allclose([model.center_, model.scale_], [scaler.mean_, scaler.scale_], atol=1e-12)


@given(generate_tables())
def test_relevances_are_the_papers_and_never_below_the_seeds(table):
    X, y = table
    model = CompactRHSAC(max_size=5).fit(X, y)
    summary = model.summary()
    assert_allclose(model.relevance_, rhsac.relevance(X, y))
    assert_allclose(model.cluster_relevance_, rhsac.relevance(model.transform(X).round(9), y))
    assert (summary["relevance"] >= summary["seed_relevance"]).all()
    assert summary["size"].max() <= 5
    assert ((model.labels_ >= 0) == (np.ptp(X, axis=0) > 0)).all()


def test_fewer_clusters_are_the_first_of_more():
    X, y = simulate_table(50, 200, classes=3)
    first_three, first_ten = (list_signed_members(CompactRHSAC(k).fit(X, y)) for k in (3, 10))
    assert first_three == first_ten[:3]


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_outputs_are_unchanged_in_units_whose_squares_overflow_or_underflow(factor):
    X, y = simulate_table()
    expected = CompactRHSAC().fit_transform(X, y)
    assert_allclose(CompactRHSAC().fit_transform(X * factor, y), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 5], [1, 3]], [0, 1]),  # one sample in each class
        ([[0, 1], [0, 1], [1, 0], [1, 0]], [0, 0, 1, 1]),  # no variance within classes
        ([[0, 1], [1, 0], [0, 1], [1, 0]], [0, 0, 1, 1]),  # none between them
    ],
)
def test_zero_variance_leaves_no_feature_unclustered(X, y):
    model = CompactRHSAC().fit(X, y)
    assert (model.labels_ >= 0).all()
    assert_allclose(abs(model.transform(X)), 1)


def test_a_feature_with_no_signal_joins_if_it_cancels_noise():
    random, y = np.random.RandomState(0), np.arange(200) % 2
    X, amount = random.normal(size=(200, 2)) / 10, random.normal(size=200)
    X += np.column_stack([amount + y / 2, amount])
    assert list_signed_members(CompactRHSAC(1).fit(X, y)) == [[(0, 1), (1, -1)]]
    assert list_signed_members(CompactRHSAC(1, n_factors=0).fit(X, y)) == [[(0, 1)]]


def test_the_second_cluster_separates_the_classes_that_the_first_does_not():
    y = np.arange(90) % 3
    X = np.random.RandomState(0).normal(size=(90, 60))
    X[:, :50] += 6 * (y == 0)[:, None]
    X[:, 50:] += 2 * (y == 1)[:, None]
    assert CompactRHSAC(2).fit(X, y).clusters_[1][0] >= 50
    assert CompactRHSAC(2, weight_pairs=False).fit(X, y).clusters_[1][0] < 50


@pytest.mark.parametrize("shape", [(60, 20_000), (20_000, 60)])
def test_peak_memory_is_under_three_times_the_table(shape):
    X, y = simulate_table(*shape, classes=3)
    X = np.asfortranarray(X)  # As pandas holds it, so that validation makes a copy too.
    CompactRHSAC().fit(*simulate_table())
    tracemalloc.start()
    CompactRHSAC(5).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 2 * X.nbytes < peak < 3 * X.nbytes  # The lower bound shows that Numba's arrays count.


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_size": 0},
        {"n_factors": -1},
        {"shrinkage": 1.5},
        {"threshold": np.nan},
        {"threshold": "1"},
        {"focus": 0},
        {"trim": "no"},
        {"weight_pairs": 2},
    ],
)
def test_invalid_parameter_error_names_the_parameter(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        CompactRHSAC(**parameters).fit(*simulate_table())
