import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score

from rhsac.model_selection.cross_validation import cross_validate, make_fold_splits


def test_predictions_and_scores_equal_scikit_learns():
    random = np.random.RandomState(0)
    X, y = random.randn(30, 3), random.randn(30)
    fold_indices = np.array([random.permutation(np.arange(30) % 4) for _ in range(2)])

    def predict_split(split):
        return LinearRegression().fit(X[split.train], y[split.train]).predict(X[split.test])

    def compute_error(split, prediction):
        return np.abs(y[split.test] - prediction).mean()

    result = cross_validate(predict_split, make_fold_splits(fold_indices))
    errors = np.reshape(result.score_splits(compute_error), (2, 4))
    for repeat, folds in enumerate(fold_indices):
        arguments = {"estimator": LinearRegression(), "X": X, "y": y, "cv": PredefinedSplit(folds)}
        expected_errors = -cross_val_score(**arguments, scoring="neg_mean_absolute_error")
        np.testing.assert_allclose(errors[repeat], expected_errors)
        np.testing.assert_allclose(
            result.assemble_held_out()[repeat], cross_val_predict(**arguments)
        )


def test_a_sample_of_fold_minus_one_is_never_tested():
    splits = make_fold_splits(np.array([0, -1, 2, 0]))
    assert [split.train.tolist() for split in splits] == [[1, 2], [0, 1, 3]]
    result = cross_validate(lambda split: np.full(len(split.test), 1.0 + split.fold), splits)
    np.testing.assert_array_equal(result.assemble_held_out(fill_value=np.nan), [[1, np.nan, 3, 1]])
