"""The contract of every method. Methods are discovered, so a new one is tested automatically."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import rhsac
from rhsac.methods.base import Method, Selector
from tests.tables import simulate_table

CLASSES = [getattr(rhsac, name) for name in rhsac.__all__ if name[0].isupper()]
METHODS = [c() for c in CLASSES if isinstance(c, type) and issubclass(c, Method)]
LIMITED_METHODS = [method for method in METHODS if method.limit_parameter]


def get_class_name(method):
    return type(method).__name__


every_method = pytest.mark.parametrize("method", METHODS, ids=get_class_name)


def simulate_dataframe(classes=2):
    X, y = simulate_table(classes=classes)
    return pd.DataFrame(X).add_prefix("miR-"), pd.Series(np.array(list("zyxw"))[y])


def test_every_default_method_is_discovered():
    assert set(map(get_class_name, METHODS)) == set(
        map(get_class_name, rhsac.default_methods().values())
    )


@every_method
def test_scikit_learn_estimator_checks_pass(method):
    results = check_estimator(method, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@every_method
@pytest.mark.parametrize("classes", [2, 4])
def test_pickled_method_returns_named_pandas_output(method, classes):
    X, y = simulate_dataframe(classes)
    model = clone(method).set_output(transform="pandas").fit(X, y)
    outputs = pickle.loads(pickle.dumps(model)).transform(X)
    assert outputs.columns.tolist() == model.get_feature_names_out().tolist()
    assert np.array_equal(outputs, clone(method).fit_transform(X.to_numpy(), y.to_numpy()))
    assert len(model.features_used()) == outputs.shape[1]
    if isinstance(method, Selector):
        pd.testing.assert_frame_equal(outputs, X.iloc[:, model.selected_])
    with pytest.raises(ValueError, match="feature names"):
        model.transform(X.iloc[:, ::-1])


@every_method
def test_constant_features_are_never_used(method):
    X, y = simulate_table(m=8)
    X[:, [0, 5]] = 0.1
    assert not {0, 5} & set(np.concatenate(clone(method).fit(X, y).features_used()))


@pytest.mark.parametrize("method", LIMITED_METHODS, ids=get_class_name)
def test_a_lower_limit_returns_the_first_outputs(method):
    X, y = simulate_table(m=60, shift=0.5)
    outputs = clone(method).set_params(**{method.limit_parameter: 2}).fit_transform(X, y)
    assert outputs.shape[1] == 2
    assert outputs == pytest.approx(clone(method).fit_transform(X, y)[:, :2])


def test_grid_search_tunes_a_pipeline():
    X, y = simulate_dataframe()
    grid = {"method__delta": [0.95, 1.0], "method__n_clusters": [1, 3]}
    search = GridSearchCV(rhsac.make_model(rhsac.RHSAC(), 3), grid, cv=3).fit(X, y)
    assert search.best_score_ > 0.7
    assert search.best_estimator_["method"].summary()["seed"].str.startswith("miR-").all()


@every_method
@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda X, y: (X, y.map(lambda _: "same")), "only one class, 'same'"),
        (lambda X, y: (X, y.to_numpy()[1:]), "40 samples but y has 39"),
        (lambda X, y: (X, y[::-1]), "indexed differently"),
        (lambda X, y: (X, y.where(y.index > 1)), "missing .* for 2 sample"),
        (lambda X, y: (X, X.iloc[:, 0]), "continuous"),
        (lambda X, y: (X.assign(bad=np.inf), y), "infinite .* first 'bad'"),
        (lambda X, y: (X.assign(bad=np.nan), y), "gaps .* first 'bad'"),
        (lambda X, y: (X.assign(bad="text"), y), "table of numbers"),
        (lambda X, y: (X * 0, y), "constant"),
    ],
)
def test_invalid_input_error_names_the_cause(method, corrupt, message):
    with pytest.raises(rhsac.InputError, match=message):
        clone(method).fit(*corrupt(*simulate_dataframe()))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (rhsac.RHSAC(delta=99), "delta must be a number from 0 to 1"),
        (rhsac.FRSAC(delta=np.nan), "delta must be"),
        (rhsac.RHSAC(n_clusters=0), "n_clusters must be"),
        (rhsac.RHSAC(accept_ties="no"), "accept_ties must be"),
        (rhsac.MRMR(2.5), "n_features must be"),
        (rhsac.MuHEM(weight=-1), "weight must be"),
    ],
)
def test_invalid_parameter_error_names_the_parameter(method, message):
    with pytest.raises(rhsac.InputError, match=message):
        method.fit(*simulate_table())
