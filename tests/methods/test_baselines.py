"""The baselines against scikit-learn's own classifiers, and on tables whose answer is known."""

from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import ElasticNet as PlainElasticNet
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from rhsac.methods.baselines import ElasticNet, RandomForest, Ridge


def simulate_classes(sizes, seed=0, n_features=40, effect=2.0):
    random = np.random.RandomState(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = random.randn(len(y), n_features)
    X[np.arange(len(y)), y] += effect
    return X * np.linspace(1, 9, n_features) + 5, y


@pytest.mark.parametrize("model", [Ridge(), ElasticNet(), RandomForest(40)], ids=repr)
def test_scikit_learns_estimator_checks_pass(model):
    expected_failures = {
        "check_supervised_y_2d": "A column of labels is accepted without a warning."
    }
    results = check_estimator(model, expected_failed_checks=expected_failures, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("sizes", [(20, 10), (15, 10, 8), (30, 10), (31, 10), (200, 60, 30)])
@pytest.mark.parametrize("weight", [None, "balanced", {0: 3, 1: 0.5}])
@pytest.mark.parametrize("effect", [0, 2, 20])
def test_ridge_is_scikit_learns_on_standardised_features(sizes, weight, effect):
    (X, y), (X_test, _) = simulate_classes(sizes, effect=effect), simulate_classes(sizes, 1)
    X[:, -1], X[-1] = X[:, 0], X[0]  # Both product matrices are singular.
    reference = RidgeClassifierCV(40 * np.logspace(-3, 3, 13), class_weight=weight)
    expected = make_pipeline(StandardScaler(), reference).fit(X, y).decision_function(X_test)
    np.testing.assert_allclose(
        Ridge(weight).fit(X, y).decision_function(X_test), expected, atol=1e-9
    )


@pytest.mark.parametrize("shape", [(300, 20), (20, 300)])
def test_ridge_decomposes_only_the_smaller_product_matrix(monkeypatch, shape):
    spy = Mock(wraps=np.linalg.eigh)
    monkeypatch.setattr(np.linalg, "eigh", spy)
    Ridge().fit(*simulate_classes([shape[0] // 2] * 2, n_features=shape[1]))
    assert [call.args[0].shape for call in spy.call_args_list] == [(20, 20)]


def test_a_feature_that_varies_only_by_rounding_error_has_no_effect():
    X, y = simulate_classes((20, 20))
    X[:, -1] = np.where(y, 0.3, 0.1 + 0.2)
    assert Ridge().fit(X, y).coef_[0, -1] == pytest.approx(0, abs=1e-12)


def test_the_elastic_net_is_scikit_learns_at_the_tuned_penalty_and_is_sparse():
    X, y = simulate_classes((40, 40), effect=4)
    model = ElasticNet().fit(X, y)
    reference = make_pipeline(StandardScaler(), PlainElasticNet(model.alpha_[0], tol=1e-8))
    expected = reference.fit(X, 2 * y - 1).predict(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=0.01)
    assert {0, 1} <= set(model.selected_)
    assert len(model.selected_) < 25


def test_replicates_do_not_make_the_grouped_elastic_net_fit_noise():
    X, y = simulate_classes((15, 15), effect=0, n_features=100)
    rows = np.repeat(np.arange(30), 3)
    ungrouped, grouped = (ElasticNet().fit(X[rows], y[rows], groups) for groups in (None, rows))
    assert grouped.alpha_[0] > 5 * ungrouped.alpha_[0]


def test_the_forest_is_scikit_learns():
    X, y = simulate_classes((10, 10, 10))
    reference, model = (
        RandomForestClassifier(9, random_state=0).fit(X, y),
        RandomForest(9).fit(X, y),
    )
    np.testing.assert_allclose(model.predict_proba(X + 1), reference.predict_proba(X + 1))
    assert model.selected_.tolist() == np.flatnonzero(reference.feature_importances_).tolist()


@pytest.mark.parametrize("model", [Ridge(), ElasticNet(), RandomForest(50)])
def test_balanced_weights_lower_the_balanced_error(model):
    (X, y), (X_test, y_test) = (
        simulate_classes((100, 12), effect=1),
        simulate_classes((200, 200), 1, effect=1),
    )
    unweighted_error, balanced_error = (
        (model.set_params(class_weight=weight).fit(X, y).predict(X_test) != y_test).mean()
        for weight in (None, "balanced")
    )
    assert balanced_error < unweighted_error - 0.03
