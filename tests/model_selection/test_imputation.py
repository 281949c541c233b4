import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.utils.estimator_checks import parametrize_with_checks

from rhsac.model_selection.imputation import MedianImputer, impute_medians


@given(seed=st.integers(0, 1000), missing_fraction=st.floats(0, 0.9))
def test_imputed_values_equal_scikit_learns(seed, missing_fraction):
    random = np.random.RandomState(seed)
    X = np.where(random.rand(9, 6) < missing_fraction, np.nan, random.randn(9, 6))
    train = random.randint(9, size=6)
    reference = SimpleImputer(strategy="median", keep_empty_features=True)
    expected = reference.fit(X[train]).transform(X)
    np.testing.assert_array_equal(impute_medians(X, train), expected)
    np.testing.assert_array_equal(MedianImputer().fit(X[train]).transform(X), expected)


@parametrize_with_checks([MedianImputer()])
def test_scikit_learns_conventions(estimator, check):
    if "array_api" not in check.func.__name__:
        check(estimator)
