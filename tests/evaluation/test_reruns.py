import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhsac.evaluation.reruns import find_reruns, join_reruns, merge_groups


@pytest.mark.parametrize("missing_rate", [0, 0.2])
@pytest.mark.parametrize("n_runs", [2, 4])
def test_reruns_are_found_whatever_their_loading_and_missing_values(missing_rate, n_runs):
    random = np.random.RandomState(0)
    specimens = np.repeat(np.arange(12), n_runs)
    X = random.randn(12, 200)[specimens] + 0.2 * random.randn(len(specimens), 200)
    X += random.uniform(2, 14, 200) + 2 * random.randn(len(specimens), 1)
    X[random.rand(*X.shape) < missing_rate] = np.nan
    assert find_reruns(X).tolist() == specimens.tolist()


@pytest.mark.parametrize("n_features", [3, 8, 12, 40, 500])
def test_unrelated_samples_are_seldom_joined(n_features):
    assert find_reruns(np.random.RandomState(1).randn(200, n_features)).max() + 1 >= 196


def test_many_exact_copies_are_one_specimen():
    X = np.random.RandomState(2).randn(30, 50)
    X[:12] = X[0]
    assert find_reruns(X).tolist() == [0] * 12 + list(range(1, 19))


def test_groups_keep_their_codes_where_nothing_is_joined():
    groups = np.arange(20)[::-1] // 2
    assert join_reruns(np.random.RandomState(3).randn(20, 50), groups).tolist() == groups.tolist()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=12))
def test_merged_groups_are_the_closure_of_both(pairs):
    first, second = np.array(pairs).T
    linked = (first == first[:, None]) | (second == second[:, None])
    closure = np.linalg.matrix_power(1.0 * linked, len(pairs)) > 0
    merged = merge_groups(first, second)
    assert ((merged == merged[:, None]) == closure).all()


def test_small_classes_that_differ_greatly_are_not_taken_for_reruns():
    X = np.random.RandomState(4).randn(12, 300)
    X[::2, :100] += 4
    assert find_reruns(X).max() == 11
