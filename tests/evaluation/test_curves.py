import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection
from sklearn.svm import SVC, SVR

import rhsac
from devtools import naive
from devtools.shared_files import get_reference_file, load_prepared_table, load_reference_resamples
from tests.tables import simulate_table

RATES = ["apparent", "b1", "no_information", "b632plus"]


def test_reference_errors():
    differences = []
    for name, expected in pd.read_csv(get_reference_file("rhsac_errors.csv")).groupby("data"):
        errors = rhsac.error_curve(
            rhsac.RHSAC(), *load_prepared_table(name), resamples=load_reference_resamples(name)
        )
        actual = errors.set_index("k").loc[expected["k"], RATES].to_numpy()
        differences.extend(np.abs(actual - expected[RATES].to_numpy()))
    assert len(differences) == 35
    assert np.mean(differences, axis=0).max() < 0.0005
    assert np.max(differences) <= 0.003


@pytest.mark.parametrize("name", ["breast_er", "cervical", "srbct_genes", "nine_tissues"])
def test_reference_svm_on_all_features(name):
    reference = (
        pd.read_csv(get_reference_file("peers.csv")).set_index(["data", "method"]).sort_index()
    )
    errors = rhsac.error_curve(
        rhsac.AllFeatures(), *load_prepared_table(name), resamples=load_reference_resamples(name)
    )
    expected = reference.loc[[(name, "SVM on all features")], ["k", "b632plus"]].to_numpy()
    assert errors[["k", "b632plus"]].to_numpy() == pytest.approx(expected, abs=0.001)


def test_matches_plain_numpy_when_clusters_run_out():
    X, y = simulate_table(classes=3)
    resamples = rhsac.draw_resamples(y, 6)
    errors = rhsac.error_curve(rhsac.RHSAC(12, 0.9), X, y, n_bootstraps=6)
    n_clusters = len(naive.fit_clusters(X, y, 12, 0.9))
    assert n_clusters < 12
    assert errors["n_outputs"].tolist() == np.minimum(errors["k"], n_clusters).tolist()
    assert errors["short_share"].iloc[[0, -1]].tolist() == [0, 1]
    assert errors["n_features"].iloc[-1] == 20
    assert errors["b632plus"].to_numpy() == pytest.approx(
        naive.compute_error_curve(X, y, resamples, 12, 0.9)
    )


@pytest.mark.parametrize(
    ("method", "classifier"),
    [
        (rhsac.RHSAC(3), None),
        (rhsac.FRSAC(3), None),
        (rhsac.CompactRHSAC(3), None),
        (rhsac.MRMR(3), GaussianNB()),
        (rhsac.Golub(3), SVC(class_weight={"a": 3})),
        (SelectKBest(k=3), None),
        (make_pipeline(StandardScaler(), SelectKBest(k=3)), None),
        (PCA(3, svd_solver="full"), None),
    ],
)
@pytest.mark.filterwarnings("ignore:Features .* are constant", "ignore:invalid value")
def test_equals_refitting_the_pipeline(method, classifier):
    """With NaN, one feature empty in a resample, and resamples of unequal lengths."""
    X, codes = simulate_table(n=30, m=40)
    X[np.random.RandomState(1).rand(*X.shape) < 0.1] = np.nan
    X[:22, 2] = np.nan
    y = np.array(["a", "b"])[codes]
    resamples = [np.arange(20), np.r_[10:30, 12:19], np.r_[0:30:2, 5, 5, 7]]
    errors = rhsac.error_curve(method, X, y, resamples=resamples, classifier=classifier)
    assert errors["k"].tolist() == [1, 2, 3]
    for row in errors.itertuples():
        model = rhsac.make_model(method, row.k, classifier)
        wrong = np.array([clone(model).fit(X[r], y[r]).predict(X) != y for r in resamples], float)
        for losses, rows in zip(wrong, resamples, strict=True):
            losses[rows] = np.nan
        predicted = model.fit(X, y).predict(X)
        assert row.b1 == pytest.approx(pd.DataFrame(wrong).mean().mean())
        assert row.apparent == pytest.approx((predicted != y).mean())
        assert row.no_information == pytest.approx((predicted[:, None] != y).mean())


def test_a_third_party_selector_is_ordered_by_score():
    X, y = simulate_table(shift=0.0)
    X[:, -1] += 9 * y
    assert rhsac.error_curve(SelectKBest(k=5), X, y, n_bootstraps=5)["b1"].iloc[0] == 0


def test_test_rows_never_reach_a_fit():
    training_tables = []

    class RecordingTransformer(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            training_tables.append(X.copy())
            return self

        def transform(self, X):
            return X

    X = np.array([[1], [np.nan], [3], [5], [900], [900], [900]])
    rhsac.error_curve(RecordingTransformer(), X, [0, 1, 0, 1, 0, 1, 0], resamples=[[0, 1, 2, 3]])
    assert training_tables[-1].ravel().tolist() == [1, 3, 3, 5]


@pytest.mark.parametrize("cls", [rhsac.RHSAC, rhsac.FRSAC, rhsac.MuHEM])
def test_a_sweep_equals_its_separate_curves(cls):
    X, y = simulate_table(m=40, classes=3)
    name, values = cls.tuning
    sweep = rhsac.error_curve((cls(6), {name: values}), X, y, n_bootstraps=8)
    assert sweep.groupby(name)["b1"].sum().nunique() > 2
    for value, rows in sweep.groupby(name):
        curve = rhsac.error_curve(cls(6, value), X, y, n_bootstraps=8)
        pd.testing.assert_frame_equal(rows.drop(columns=name).reset_index(drop=True), curve)


def test_the_seed_alone_decides_the_table():
    X, y = simulate_table()
    sweep = rhsac.delta_sweep(X, y, n_bootstraps=12)
    assert sweep["delta"].unique().tolist() == [round(0.9 + i / 100, 2) for i in range(11)]
    assert sweep.equals(rhsac.delta_sweep(X, y, n_bootstraps=12, n_jobs=2))
    assert not sweep.equals(rhsac.delta_sweep(X, y, n_bootstraps=12, random_state=1))
    unseeded = GaussianRandomProjection(3)
    curves = [rhsac.error_curve(unseeded, X, y, n_bootstraps=4, n_jobs=n) for n in (1, 2)]
    assert curves[0].equals(curves[1])


def test_groups_keep_a_patient_out_of_its_own_training_set():
    X, y = simulate_table(n=30, m=100, shift=0.0)
    patients = np.repeat(np.arange(30), 2)
    ungrouped, grouped = (
        rhsac.error_curve(rhsac.AllFeatures(), X[patients], y[patients], groups=groups)["b1"].item()
        for groups in (None, patients)
    )
    assert ungrouped < 0.3 < 0.4 < grouped


def test_a_resample_with_nothing_that_varies_predicts_its_majority_class():
    X, y = [[0], [0], [0], [1], [1]], [0, 1, 1, 0, 1]
    for method in rhsac.default_methods(1).values():
        assert rhsac.error_curve(method, X, y, resamples=[[0, 1, 2]])["b1"].item() == 0.5


def test_selected_minimum_breaks_ties():
    errors = pd.DataFrame(
        {
            "delta": [0.9, 0.95, 1.0, 1.0],
            "k": [3, 3, 4, 1],
            "b632plus": [0.1, 0.1 + 1e-15, 0.1, 0.2],
        }
    )
    best = rhsac.selected_minimum(errors)
    assert (best["delta"], best["k"], best["n_estimates"]) == (0.95, 3, 4)


Y = np.array([0, 1] * 20)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [0] * 39 + [1]}, "Class '1' has only one sample"),
        ({"groups": np.where(Y, -1, np.arange(40))}, "Class '1' has only one group"),
        ({"groups": [1, 2]}, "40 samples but groups has 2"),
        ({"groups": pd.Series(range(40), range(1, 41))}, "groups is indexed differently"),
        ({"groups": [None] + ["p"] * 39}, "groups is missing"),
        ({"resamples": []}, "resamples is empty"),
        ({"resamples": [[0, 1], [0, 2]]}, "Resample 1 lacks a class"),
        ({"resamples": [[0, 1, -1]]}, "outside 0 to 39"),
        ({"resamples": [Y == 1]}, "integer row indices"),
        ({"resamples": [range(40)]}, "No resample leaves a sample out"),
        ({"resamples": [[0, 1, 2]], "groups": np.arange(40) // 2}, "splits a group"),
        ({"n_bootstraps": 0}, "n_bootstraps must be"),
        ({"random_state": -1}, "seed must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"classifier": SVR()}, "classifier must be"),
        ({"method": rhsac.RHSAC}, "must be a transformer"),
        ({"method": rhsac.RHSAC(delta=2)}, "delta must be"),
        ({"method": (rhsac.RHSAC(), {"delta": []})}, "list of numbers"),
        ({"method": (rhsac.RHSAC(), {"detla": [1]})}, "no parameter 'detla'"),
        ({"method": VarianceThreshold()}, "has no scores_"),
    ],
)
def test_bad_input_is_named(options, message):
    defaults = {"method": rhsac.RHSAC(), "X": pd.DataFrame(simulate_table()[0]), "y": Y}
    with pytest.raises(rhsac.InputError, match=message):
        rhsac.error_curve(**defaults | options)
