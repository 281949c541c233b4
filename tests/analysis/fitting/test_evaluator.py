from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from rhsac.experiments.traps import simulate_trap
from rhsac.methods.baselines import Ridge
from tests.analysis.studies import evaluate_once, make_study


@pytest.mark.parametrize("options", [{}, {"panel": 4}, {"method": "RHSAC", "max_k": 2}])
def test_a_held_out_sample_does_not_affect_the_rest_of_its_fold(options):
    study = simulate_trap("plates", signal=True)
    X = study.X.copy()
    X.iloc[::7, ::3] = np.nan
    _, before, _ = evaluate_once(replace(study, X=X.copy()), permutations=19, **options)
    changed_row, *other_rows = np.flatnonzero(before.fold_indices[0] == 0)
    X.iloc[changed_row] = 30 * np.random.RandomState(0).rand(X.shape[1])
    _, after, _ = evaluate_once(replace(study, X=X), permutations=19, **options)
    np.testing.assert_allclose(after.scores[0, other_rows], before.scores[0, other_rows], atol=1e-9)
    assert not np.allclose(after.scores[0], before.scores[0])


def test_both_ridge_evaluations_match_scikit_learn_s_cross_validation_of_the_public_ridge():
    study = make_study([25, 15], 1.0)
    evaluator = replace(evaluate_once(study, permutations=19)[0], confounders=[])
    ridge, splitter = Ridge(class_weight="balanced"), PredefinedSplit(evaluator.fold_indices[0])
    expected = cross_val_predict(ridge, study.X, study.y, cv=splitter, method="decision_function")
    untuned = evaluator.evaluate_untuned(evaluator.make_grid("Ridge"), "Ridge on all", 1)
    for scores in (untuned[0, 0], evaluator.evaluate_tuned("Ridge").grid_scores[0, 0]):
        np.testing.assert_allclose(scores[:, 1] - scores[:, 0], expected, atol=1e-9)
