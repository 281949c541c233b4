import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from roughsets_base.roughset_dt import RoughSetDT
from sklearn.metrics import mutual_info_score

import rhsac
from devtools.shared_files import PREPARED_TABLES, get_reference_file, load_prepared_table
from tests.tables import generate_tables, simulate_table

few_examples = settings(max_examples=12)


def discretize_features(X):
    half = X.std(axis=0) / 2
    return (X.mean(axis=0) + half < X).astype(int) - (X.mean(axis=0) - half > X)


def compute_pawlak_dependency(columns, y):
    cells = {}
    for key, label in zip(map(tuple, columns), y, strict=True):
        cells.setdefault(key, []).append(label)
    return sum(len(labels) for labels in cells.values() if len(set(labels)) == 1) / len(y)


def select_greedily(X, score_feature, count=4, tie_break=lambda j: 0):
    """Select naively. ``score_feature(j, selected)`` is None for an excluded candidate."""
    selected = []
    for _ in range(count):
        pool = [j for j in np.flatnonzero(np.ptp(X, axis=0)) if j not in selected]
        scores = {j: s for j in pool if (s := score_feature(j, selected)) is not None}
        if not scores:
            break
        tied = {j: tie_break(j) for j, s in scores.items() if s >= max(scores.values()) - 1e-12}
        selected.append(min(j for j, t in tied.items() if t >= max(tied.values()) - 1e-12))
    return selected


def compute_mean(values):
    return np.mean(values) if values else 0


@pytest.mark.parametrize("name", PREPARED_TABLES)
def test_selections_match_the_reference_file(name):
    X, y = load_prepared_table(name)
    expected = pd.read_csv(get_reference_file("selectors.csv")).query("data == @name")
    assert len(expected) == 5
    for row in expected.itertuples():
        selected = getattr(rhsac, row.method)(n_features=10).fit(X, y).selected_
        assert " ".join(map(str, selected)) == row.features, row.method


@few_examples
@given(generate_tables())
def test_information_matches_scikit_learn(table):
    X, y = table
    expected = [mutual_info_score(column, y) for column in discretize_features(X).T]
    model = rhsac.InfoGain(4).fit(X, y)
    assert model.relevance_ == pytest.approx(expected, abs=1e-12)
    assert model.selected_.tolist() == select_greedily(X, lambda j, _: expected[j])


def test_a_value_on_a_boundary_is_in_the_middle_state():
    # The mean is 0 and the deviation 2, so the boundaries are at -1 and 1.
    x = np.array([-3, -3, -1, 1, 3, 3, -1, 1, 0, 0.0])
    y = np.abs(x) > 1
    assert rhsac.InfoGain().fit(x[:, None], y).relevance_[0] == pytest.approx(
        -0.4 * np.log(0.4) - 0.6 * np.log(0.6)
    )


@few_examples
@given(generate_tables())
def test_mrmr_matches_the_naive_implementation(table):
    X, y = table
    states = discretize_features(X).T

    def score_feature(j, selected):
        redundancy = compute_mean([mutual_info_score(states[j], states[p]) for p in selected])
        return mutual_info_score(states[j], y) - redundancy

    assert rhsac.MRMR(3).fit(X, y).selected_.tolist() == select_greedily(X, score_feature, count=3)


@few_examples
@given(generate_tables())
def test_rsmrms_matches_the_naive_implementation(table):
    X, y = table
    states = discretize_features(X)

    def score_feature(j, selected):
        gains = [
            compute_pawlak_dependency(states[:, [j, p]], y)
            - compute_pawlak_dependency(states[:, [p]], y)
            for p in selected
        ]
        return compute_pawlak_dependency(states[:, [j]], y) + compute_mean(gains)

    expected = select_greedily(
        X, score_feature, tie_break=lambda j: mutual_info_score(states[:, j], y)
    )
    assert rhsac.RSMRMS(4).fit(X, y).selected_.tolist() == expected


# roughsets_base itself calls rename(inplace=True).
@pytest.mark.filterwarnings("ignore:The inplace keyword in DataFrame.rename")
def test_pawlak_dependency_matches_roughsets_base():
    X, y = simulate_table(n=30, m=12, shift=3.0)
    expected = []
    for column in discretize_features(X).T:
        table = RoughSetDT(pd.DataFrame({"x": column}), pd.Series(y, name="y"))
        expected.append(len(table.get_approximation_indices()[0]) / len(y))
    assert max(expected) > 0
    assert rhsac.RSMRMS().fit(X, y).relevance_ == pytest.approx(expected)


@few_examples
@given(generate_tables(), st.sampled_from([0, 0.3, 0.5, 1]))
def test_muhem_matches_the_equations(table, weight):
    X, y = table

    def score_feature(j, selected):
        relevance = rhsac.dependency(X[:, j], y)
        gains = [rhsac.significance(X[:, j], X[:, p], y) for p in selected]
        if not selected:
            return relevance
        return weight * relevance + (1 - weight) * compute_mean(gains) if all(gains) else None

    assert rhsac.MuHEM(4, weight).fit(X, y).selected_.tolist() == select_greedily(X, score_feature)


def test_golub_matches_the_hand_computed_ratios():
    # Columns: means 2 and 8 with deviations 1 and 2; no spread at all; equal means.
    X = np.array([[1, 2, 3, 6, 8, 10], [0.1, 0.1, 0.1, 0.7, 0.7, 0.7], [1, 2, 3, 1, 2, 3]]).T
    model = rhsac.Golub().fit(X, list("aaabbb"))
    assert model.relevance_.tolist() == [2, np.inf, 0]
    assert model.selected_.tolist() == [1, 0, 2]
    # Class c has one row, so no deviation: |20 - 2| / (0 + sd of 0, 2, 2, 4) is the best of three.
    three_class_model = rhsac.Golub().fit([[0], [2], [2], [4], [20]], list("aabbc"))
    assert three_class_model.relevance_[0] == pytest.approx(18 / np.sqrt(8 / 3))
