import numpy as np
import pytest

from rhsac.evaluation.metrics.fold_change import compute_fold_change


@pytest.mark.parametrize("seed", range(5))
def test_within_batches_it_is_the_linear_models_coefficient(seed):
    random = np.random.RandomState(seed)
    batch = random.randint(4, size=40)
    in_class = random.rand(40) < batch / 3  # The first and last batches hold one class each.
    X = random.randn(40, 3) + 5 * batch[:, None]
    X[random.rand(40, 3) < 0.1] = np.nan
    design = np.column_stack([in_class, np.eye(4)[batch]])
    for column, change in zip(X.T, compute_fold_change(X, in_class, batch), strict=True):
        is_present = ~np.isnan(column)
        assert change == pytest.approx(
            np.linalg.lstsq(design[is_present], column[is_present])[0][0]
        )


def test_nothing_to_compare_gives_nan():
    X, in_class = [[1, np.nan], [4, 2]], [False, True]
    np.testing.assert_equal(compute_fold_change(X, in_class), [3, np.nan])
    assert np.isnan(compute_fold_change(X, in_class, ["a", "b"])).all()
