import numpy as np
import pytest
from scipy import stats

from rhsac.evaluation.association import (
    compute_permutation_p_value,
    score_feature_association,
    score_held_out_association,
)
from rhsac.evaluation.permutation import permute_labels


def test_one_feature_gets_the_p_of_a_linear_model():
    random, y = np.random.RandomState(0), np.arange(200) % 2
    z = y + random.randn(200)
    x = 2 * z + 0.25 * y + random.randn(200)
    design = np.column_stack([np.ones(200), z, y])
    slopes, squares = np.linalg.lstsq(design, x)[:2]
    t = slopes[2] / np.sqrt(squares[0] / 197 * np.linalg.inv(design.T @ design)[2, 2])
    labelings = np.vstack([y, permute_labels(y, np.arange(200), 4000, 0)])
    two_sided = compute_permutation_p_value(
        score_feature_association(x[:, None], labelings, np.arange(200), z[:, None])
    )
    one_sided = compute_permutation_p_value(
        score_held_out_association(np.outer(x, [0, 1]), labelings, z[:, None])
    )
    assert two_sided > 0.02 and two_sided == pytest.approx(2 * stats.t.sf(abs(t), 197), abs=0.025)
    assert one_sided == pytest.approx(stats.t.sf(t, 197), abs=0.025)


def test_p_values_are_uniform_where_a_covariate_and_unequal_noise_follow_the_class():
    y, p_values = 1 * (np.arange(60) < 15), []
    for seed in range(120):
        random = np.random.RandomState(seed)
        z = y + random.randn(60)
        X = np.outer(z, random.randn(80)) + random.randn(60, 80) * (1 + y[:, None])
        labelings = np.vstack([y, permute_labels(y, np.arange(60), 99, seed)])
        p_values.append(
            compute_permutation_p_value(
                score_feature_association(X, labelings, np.arange(60), z[:, None])
            )
        )
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1 and 0.4 < np.mean(p_values) < 0.6
