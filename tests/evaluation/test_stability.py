import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import rhsac
from rhsac.evaluation.stability import Stability, stability, stability_index


@given(st.integers(0, 1000), st.integers(2, 6), st.integers(1, 11))
def test_the_index_is_kunchevas_for_sets_of_one_size(seed, n_sets, k):
    rng = np.random.RandomState(seed)
    sets = np.array([rng.permutation(12) < k for _ in range(n_sets)])
    kuncheva = [((a & b).sum() * 12 - k * k) / (k * (12 - k)) for a, b in combinations(sets, 2)]
    assert stability_index(sets) == pytest.approx(np.mean(kuncheva))


@pytest.mark.parametrize("fraction", [0.05, 0.5, 0.95])
def test_random_choices_score_zero_however_much_they_take(fraction):
    assert abs(stability_index(np.random.RandomState(0).rand(50, 500) < fraction)) < 0.01


def test_taking_everything_has_no_index():
    assert np.isnan(stability_index(np.ones((3, 4))))


def test_counts_match_plain_refits_with_missing_values():
    study = rhsac.simulate(30, 60)
    X, y = study.X.mask(np.random.RandomState(0).rand(30, 60) < 0.05), study.y
    resamples = rhsac.draw_resamples(y, 8)
    rows = []
    for index, train in enumerate(resamples):
        table, is_case = X.iloc[train].fillna(X.iloc[train].median()), y.iloc[train] == "disease"
        fit = rhsac.RHSAC(3, 0.98).fit(table, y.iloc[train])
        for label, cluster in enumerate(fit.clusters_):
            score = table.iloc[:, cluster] @ fit.signs_[cluster]
            orientation = np.sign(score[is_case].mean() - score[~is_case].mean())
            rows += [
                (index, label, X.columns[j], j == cluster[0], orientation * fit.signs_[j])
                for j in cluster
            ]
    expected = pd.DataFrame(rows, columns=["resample", "label", "feature", "seed", "sign"])

    result = stability(rhsac.RHSAC(3, 0.98), X, y, n_bootstraps=8)
    features = result.features().set_index("feature").query("member_share > 0").sort_index()
    by_feature = expected.groupby("feature")
    np.testing.assert_allclose(features["member_share"], by_feature.size() / 8)
    np.testing.assert_allclose(features["seed_share"], by_feature["seed"].sum() / 8)
    np.testing.assert_allclose(features["plus_share"], (by_feature["sign"].mean() + 1) / 2)
    differences = X[y == "disease"].mean() - X[y != "disease"].mean()
    np.testing.assert_allclose(features["difference"], differences[features.index])
    assert result.always() == by_feature.size().index[by_feature.size() == 8].tolist()

    co_occurrences = expected.merge(expected, on=["resample", "label"]).query(
        "feature_x < feature_y"
    )
    co_occurrences = (co_occurrences["sign_x"] == co_occurrences["sign_y"]).groupby(
        [co_occurrences["feature_x"], co_occurrences["feature_y"]]
    )
    pairs = result.pairs(10_000).set_index(["first", "second"]).sort_index()
    np.testing.assert_allclose(pairs["together"], co_occurrences.size() / 8)
    np.testing.assert_allclose(pairs["same_sign"], co_occurrences.mean())

    flipped = stability(rhsac.RHSAC(3, 0.98), X, y, n_bootstraps=8, positive="control")
    assert (flipped.signs == -result.signs).all()


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("name", rhsac.default_methods())
def test_every_method_has_a_stability(name, n_classes):
    study = rhsac.simulate(40, 60, n_classes=n_classes)
    method = rhsac.default_methods(4)[name]
    result = stability(method, study.X.to_numpy(), study.y, n_bootstraps=4)
    features, last = result.features(), result.indices().iloc[-1]
    assert features["member_share"].sum() == pytest.approx(last["mean_members"])
    assert features["seed_share"].is_monotonic_decreasing
    if name in ("All features", "PCA"):
        assert np.isnan(last["index_members"])
    else:
        assert -1 / 3 <= last["index_members"] <= 1
        assert features["seed_share"].sum() <= 4
    if hasattr(method, "n_features"):
        assert result.pairs().empty
        selected = features.query("sign != 0")
        assert (selected["sign"] == np.sign(selected["difference"])).all()


def build_stability(labels):
    labels = np.array([labels[0], *labels])
    names = pd.Index(list("abcdefghij"))
    return Stability(
        names, 1, np.zeros(10), labels, (labels >= 0) & (names != "a"), 1 * (labels >= 0)
    )


def test_the_papers_set_is_replaced_when_empty_or_over_a_fifth():
    unused = [-1] * 7
    assert build_stability([[0, 0, 1, *unused], [0, 0, -1, *unused]]).chosen() == (
        "always",
        ["a", "b"],
    )
    assert build_stability([[0, 1, 0, *unused]] * 2).chosen() == ("seeds", ["c", "b"])
    assert build_stability([[-1, 0, -1, *unused], [-1, -1, 0, *unused]]).chosen(1) == (
        "seeds",
        ["b"],
    )


def test_pairs_in_one_huge_cluster_are_expected():
    pairs = build_stability([[0] * 8 + [1, 1]] * 2).pairs()
    np.testing.assert_allclose(pairs["expected"], (28 + 1) / 45)


def test_a_wide_table_needs_no_square_matrix():
    study = rhsac.simulate(12, 30_000)
    method = rhsac.RHSAC(2, 0.9)
    method.fit(study.X, study.y).transform(study.X)
    tracemalloc.start()
    pairs = stability(method, study.X, study.y, n_bootstraps=3).pairs()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(pairs) == 50
    assert peak < 30_000**2 / 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "tumour"}, "one of the classes"),
        ({"n_bootstraps": 1}, "at least 2"),
        ({"method": PCA()}, "one of rhsac's"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    study = rhsac.simulate(20, 60)
    with pytest.raises(rhsac.InputError, match=message):
        stability(**{"method": rhsac.Golub(), "X": study.X, "y": study.y, **options})


def test_a_report_numbers_clusters_from_one():
    study = rhsac.load("simulated")
    result = stability(rhsac.Golub(3), study.X, study.y, n_bootstraps=5, n_jobs=2)
    clusters = result.numbered().set_index("feature")["cluster"]
    fitted = rhsac.Golub(3).fit(study.X, study.y).get_feature_names_out()
    assert clusters.dropna().sort_values().to_dict() == dict(zip(fitted, [1, 2, 3], strict=True))
    assert clusters.isna().any()


def test_with_strata_signs_and_differences_are_those_within_batches():
    batch, y = np.repeat([0, 1], 20), np.repeat([0, 1, 0, 1], [15, 5, 5, 15])
    X = np.column_stack([10.0 * batch - y, np.random.RandomState(0).randn(40)])
    pooled, within = (
        stability(rhsac.Golub(1), X, y, n_bootstraps=2, strata=strata) for strata in (None, batch)
    )
    assert (pooled.difference[0], pooled.signs[0, 0]) == (4, 1)
    assert (within.difference[0], within.signs[0, 0]) == (pytest.approx(-1), -1)
