import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, SelectKBest, VarianceThreshold, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, PolynomialFeatures, StandardScaler

import rhsac
from rhsac.evaluation.ordered import OrderedTransformer
from tests.tables import simulate_table

X, y = simulate_table(shift=2.0)
X = X[:, ::-1].copy()  # The signal is now at the right, where column order would miss it.


@pytest.mark.parametrize(
    "steps",
    [
        [SelectKBest(k=12), StandardScaler()],
        [StandardScaler(), SelectKBest(k=12), "passthrough"],
        [SelectKBest(k=12), FunctionTransformer(np.negative), make_pipeline(StandardScaler())],
        [make_pipeline(SelectKBest(k=12)), VarianceThreshold(), StandardScaler()],
        [VarianceThreshold(), SelectKBest(k=15), StandardScaler(), SelectKBest(k=12)],
    ],
)
@pytest.mark.parametrize("output", ["default", "pandas"])
@pytest.mark.filterwarnings("ignore:When `set_output`")
def test_a_selectors_order_survives_the_steps_after_it(steps, output):
    frame, pipeline = pd.DataFrame(X).add_prefix("f"), make_pipeline(*steps)
    errors = rhsac.error_curve(pipeline.set_output(transform=output), frame, y, n_bootstraps=3)
    expected = rhsac.error_curve(SelectKBest(k=12), X, y, n_bootstraps=3)
    assert errors["b632plus"].tolist() == pytest.approx(expected["b632plus"].tolist())


def test_a_step_that_drops_columns_keeps_the_order_of_the_rest():
    best = np.argsort(-f_classif(X, y)[0])[:8]
    retained = best[X[:, best].var(axis=0) > 1.1]
    assert 1 < len(retained) < 8
    ordered = OrderedTransformer(make_pipeline(SelectKBest(k=8), VarianceThreshold(1.1)))
    np.testing.assert_array_equal(ordered.fit_transform(X, y), X[:, retained])


@pytest.mark.parametrize("last", [PCA(8), rhsac.MRMR(8), rhsac.RHSAC(3)])
def test_a_later_step_that_ranks_its_outputs_is_left_as_it_is(last):
    pipeline = make_pipeline(SelectKBest(k=8), last, StandardScaler())
    np.testing.assert_allclose(
        OrderedTransformer(pipeline).fit_transform(X, y), pipeline.fit_transform(X, y)
    )


@pytest.mark.parametrize(
    "method",
    [
        make_pipeline(RFE(LogisticRegression()), StandardScaler()),
        make_pipeline(SelectKBest(k=4), PolynomialFeatures()),
        make_union(SelectKBest(k=4), PCA(1)),
    ],
)
def test_an_order_that_cannot_be_known_is_rejected(method):
    with pytest.raises(rhsac.InputError, match="cannot be put in order"):
        rhsac.error_curve(method, X, y)
