"""What is evaluated is what the user gave, and no fit sees a test row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rhsac
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.methods import registry
from rhsac.model_selection.cross_validation import Split
from tests.tables import simulate_table

X, y = simulate_table(shift=2.0)
X = X[:, ::-1].copy()  # The signal is now at the right, where column order would miss it.


class OverridesFit(rhsac.RHSAC):
    def fit(self, X, y):
        return super().fit(X * (np.arange(20) < 10), y)


class OverridesTransform(rhsac.Golub):
    def transform(self, X):
        return np.cos(9 * super().transform(X))


class OverridesLearn(rhsac.RHSAC):
    def _fit_arrays(self, X, codes):
        super()._fit_arrays(X * (np.arange(20) < 10), codes)


class CentresEachBatch(rhsac.Golub):
    def transform(self, X):
        return super().transform(X - np.mean(X, axis=0))


@pytest.mark.parametrize(
    "method_class", [OverridesFit, OverridesTransform, OverridesLearn, CentresEachBatch]
)
def test_a_subclass_is_scored_with_its_overrides(method_class):
    train = np.flatnonzero((np.arange(40) < 24) | (y == 0) & (np.arange(40) < 37))
    test = np.setdiff1d(np.arange(40), train)
    expected_model = make_pipeline(
        method_class(2), StandardScaler(), rhsac.make_model(method_class(), 1)[-1]
    )
    error = 1 - expected_model.fit(X[train], y[train]).score(X[test], y[test])
    curve, parent = (
        rhsac.error_curve(k(2), X, y, resamples=[train])
        for k in (method_class, method_class.__base__)
    )
    assert curve["b1"].iloc[-1] == pytest.approx(error)
    assert error > parent["b1"].iloc[-1]
    model = rhsac.make_model(method_class(5), 2).fit(X[train], y[train])
    assert model.predict(X[test]).tolist() == expected_model.predict(X[test]).tolist()


def test_overrides_that_change_nothing_give_the_same_table():
    class Passthrough(rhsac.RHSAC):
        def fit(self, X, y):
            return super().fit(X, y)

    actual, expected = (
        rhsac.compare(X, y, methods={"m": method_class(3)}, n_bootstraps=3)
        for method_class in (Passthrough, rhsac.RHSAC)
    )
    pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize(
    ("method", "value"), [(rhsac.RHSAC(2, 0.5), 0.5), (rhsac.MuHEM(2, 0.25), 0.25)]
)
def test_a_parameter_that_differs_from_its_default_is_kept(method, value):
    result = rhsac.nested_error(method, X, y, n_folds=3, n_repeats=1, n_bootstraps=3)
    assert set(result.folds["parameter"]) == {value}
    assert set(rhsac.compare(X, y, methods=[method], n_bootstraps=2)["parameter"]) == {value}


def test_a_classifier_is_scored_as_it_is():
    model = LogisticRegression(alpha=100)
    result = rhsac.nested_error(model, X, y, n_folds=4, n_repeats=1)
    for _, fold in result.predictions.groupby("fold"):
        train = np.setdiff1d(np.arange(40), fold.index)
        assert fold["predicted"].tolist() == list(
            model.fit(X[train], y[train]).predict(X[fold.index])
        )
    assert rhsac.error_curve(model, X, y, n_bootstraps=2)["k"].tolist() == [20]


NATIVE_METHODS = [entry.make(3) for entry in registry.METHODS]


@pytest.mark.parametrize(
    "method",
    [*NATIVE_METHODS, CentresEachBatch(3), make_pipeline(SelectKBest(k=3), PCA())],
    ids=repr,
)
def test_changing_the_test_rows_never_changes_a_fit(method):
    random, incomplete = np.random.RandomState(0), X.copy()
    incomplete[random.rand(*X.shape) < 0.05] = np.nan
    train, samples = random.randint(30, size=30), EncodedSamples.from_arrays(incomplete, y)
    test = np.setdiff1d(np.arange(40), train)
    values, codes = samples.X.copy(), samples.codes.copy()
    values[test], codes[test] = 50 * random.randn(len(test), 20), 1 - codes[test]
    candidate, changed = (
        Candidate.from_method(method, samples, None, 0),
        replace(samples, X=values, codes=codes),
    )
    before, after = (
        candidate.fit(s, Split(train, train), count_features=True) for s in (samples, changed)
    )
    np.testing.assert_equal(tuple(before), tuple(after))
    if hasattr(method, "transform"):
        before, after = (
            [o[train] for o in candidate.compute_outputs(s, train)] for s in (samples, changed)
        )
        np.testing.assert_equal(before, after)


@pytest.mark.parametrize("seed", range(5))
def test_missing_values_are_imputed_as_scikit_learn_imputes_them(seed):
    random, incomplete = np.random.RandomState(seed), X.copy()
    incomplete[random.rand(*X.shape) < np.linspace(0, 1, 20)] = np.nan
    train = random.randint(30, size=10 + seed)
    expected = (
        SimpleImputer(strategy="median", keep_empty_features=True)
        .fit(incomplete[train])
        .transform(incomplete)
    )
    np.testing.assert_array_equal(
        EncodedSamples.from_arrays(incomplete, y).impute_missing(train), expected
    )
