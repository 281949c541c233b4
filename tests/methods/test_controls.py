import numpy as np
import pytest
from sklearn.decomposition import PCA

import rhsac
from tests.tables import simulate_table


def test_principal_components_stop_at_the_rank():
    X, y = simulate_table(n=6, m=30)
    rows = [0, 1, 2, 3, 4, 5] * 3
    assert rhsac.PrincipalComponents().fit_transform(X[rows] + 1000, y[rows]).shape[1] == 5


def test_random_features_differ_between_resamples_and_seeds():
    X, y = simulate_table(m=200)
    selections = [
        tuple(rhsac.RandomFeatures(5, seed).fit(X[rows], y[rows]).selected_)
        for seed in (0, 1)
        for rows in rhsac.draw_resamples(y, 5)
    ]
    assert len(set(selections)) == 10


@pytest.mark.parametrize(("n", "m", "k"), [(30, 200, 5), (30, 200, 50), (200, 12, 4), (90, 12, 50)])
def test_principal_components_match_scikit_learn(n, m, k):
    X, y = simulate_table(n, m)
    X *= np.logspace(0, 3, m)
    expected = PCA(min(k, n - 1, m), svd_solver="full").fit_transform(X)
    assert rhsac.PrincipalComponents(k).fit_transform(X, y) == pytest.approx(expected, abs=1e-6)
