import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from rhsac.model_selection.calibration import calibrate_scores


def test_calibration_is_a_balanced_logistic_regression():
    random, codes = np.random.RandomState(0), (np.arange(5000) < 1000) * 1
    margins = 40 * (codes + random.normal(size=5000)) + 300
    slope, offsets = calibrate_scores(np.outer(margins, [0, 1]), codes)
    reference = LogisticRegression(alpha=1e-9, class_weight="balanced", tol=1e-9)
    reference.fit(margins[:, None], codes)
    expected = (reference.coef_.item(), reference.intercept_.item())
    assert (slope, offsets[1] - offsets[0]) == pytest.approx(expected, rel=0.005)


@given(st.integers(0, 10_000), st.integers(2, 5), st.sampled_from([-3, 0, 1, 1000]))
def test_calibration_is_finite_keeps_the_ranking_and_ignores_units(seed, n_classes, effect):
    random = np.random.RandomState(seed)
    codes = np.r_[np.arange(n_classes), random.randint(n_classes, size=20) // 2]
    scores = effect * np.eye(n_classes)[codes] + random.standard_t(2, (len(codes), n_classes))
    slope, offsets = calibrate_scores(scores, codes)
    assert 0 < slope < 100
    calibrated = slope * scores + offsets
    slope, offsets = calibrate_scores(rescaled := 50 * scores + np.arange(n_classes), codes)
    np.testing.assert_allclose(slope * rescaled + offsets, calibrated, atol=1e-6)
    if effect == 1000:
        assert (calibrated.argmax(axis=1) == codes).all()
