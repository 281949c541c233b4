import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rhsac.analysis.fitting.classifiers import SHRINKAGE, fit_discriminants
from tests.analysis.studies import make_study


@pytest.mark.parametrize("output_count", [3, 40])
def test_the_discriminant_matches_scikit_learn_with_shrinkage(output_count):
    class ShrunkenCovariance:
        def fit(self, Z):
            self.covariance_ = np.cov(Z.T, bias=True) + SHRINKAGE * np.eye(output_count)

    study = make_study([8, 8, 8], 1, feature_count=40)
    X, y = study.X.to_numpy()[:, :output_count], study.y.to_numpy()
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    reference = LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=ShrunkenCovariance())
    expected = reference.fit(Z, y).decision_function(Z) + np.log(3)
    [weights], [intercepts] = fit_discriminants(X, y, np.array([output_count]))
    np.testing.assert_allclose(X @ weights + intercepts, expected)
