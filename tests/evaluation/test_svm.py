import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rhsac.evaluation.classifier import predict_each_k
from rhsac.evaluation.svm import fit_svm_path
from tests.tables import generate_tables, simulate_table


def compute_objective(w, b, z, y, weights):
    return w @ w / 2 + weights @ np.maximum(0, 1 - y * (z @ w + b))


def assert_optimal(z, y, weights):
    ks = np.arange(1, z.shape[1] + 1)
    w, b = fit_svm_path(z, y, weights, ks)
    for k in ks:
        svc = SVC(kernel="linear", tol=1e-4).fit(z[:, :k], y, sample_weight=weights)
        actual = compute_objective(w[k - 1], b[k - 1], z, y, weights)
        upper = compute_objective(svc.coef_[0], svc.intercept_[0], z[:, :k], y, weights)
        lower = np.abs(svc.dual_coef_).sum() - svc.coef_[0] @ svc.coef_[0] / 2
        # The optimum lies between SVC's dual and primal objectives.
        assert lower - 1e-6 <= actual <= upper + 1e-6


@given(generate_tables(), st.integers(0, 100))
def test_objective_is_at_most_that_of_svc(table, seed):
    X, y = table
    weights = np.random.RandomState(seed).randint(1, 5, len(y)).astype(float)
    assert_optimal(StandardScaler().fit_transform(X[:, :12]), np.where(y == 0, 1.0, -1.0), weights)


@pytest.mark.parametrize("kind", ["binary", "zeros", "nearly collinear", "contradictory"])
@pytest.mark.parametrize("seed", range(3))
def test_degenerate_tables_are_solved_optimally(kind, seed):
    z, labels = simulate_table(n=40, m=8, seed=seed)
    y = 2.0 * labels - 1
    if kind == "binary":
        z = 1.0 * (z > 0.8)
    elif kind == "zeros":
        z[:, :3] = 0
    elif kind == "nearly collinear":
        z = z[:, :1] + z * 10.0 ** -np.arange(1, 9)
    else:
        z, y = np.vstack([z, z]), np.concatenate([y, -y])
    assert_optimal(z, y, np.ones(len(y)))


def test_two_points_match_the_hand_computed_solution():
    # The margin's edges pass through -1 and 3: w = 2 / 4, and the boundary is at 1.
    w, b = fit_svm_path(np.array([[3.0], [-1]]), np.array([1.0, -1]), np.ones(2), np.array([1]))
    assert (w[0, 0], b[0]) == pytest.approx((0.5, -0.5))


@pytest.mark.parametrize("classes", [2, 3, 6])
@pytest.mark.parametrize(("m", "ks"), [(15, range(1, 19)), (300, [300])])
def test_predictions_match_svc(classes, m, ks):
    X, y = simulate_table(n=90, m=m, classes=classes)
    X[:, 3] = 0.1
    train, test = np.random.RandomState(0).randint(60, size=70), np.arange(90)
    actual = predict_each_k(X, y, np.arange(classes), train, test, np.array(ks), None)
    svc = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-5))
    expected = [svc.fit(X[train, :k], y[train]).predict(X[:, :k]) for k in ks]
    assert np.array_equal(actual, expected)
