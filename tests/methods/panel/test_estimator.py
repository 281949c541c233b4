import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss, recall_score
from sklearn.utils.estimator_checks import check_estimator

from rhsac import InputError
from rhsac.methods.panel.calibration import assign_folds
from rhsac.methods.panel.candidates import flag_reliable_features
from rhsac.methods.panel.estimator import Panel, find_substitutes
from tests.methods.panel.naive import NaivePanel
from tests.tables import generate_tables, simulate_table


def simulate_study(n=45, m=30, classes=2, seed=0, shift=1.0):
    """Return a table with unequal feature abundances and scales, sample levels and class sizes."""
    X, y = simulate_table(n + 5, m, classes, seed, shift)
    random = np.random.RandomState(seed)
    X = X * random.uniform(0.5, 2, m) + random.uniform(2, 12, m) + random.normal(size=(n + 5, 1))
    rows = np.delete(np.arange(n + 5), np.flatnonzero(y == 0)[:5])
    return X[rows], y[rows]


def test_scikit_learns_estimator_checks_pass():
    results = check_estimator(Panel(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("size", [2, 3, 5, 9])
def test_the_fit_equals_the_naive_implementation(size, classes):
    X, y = simulate_study(classes=classes, seed=size)
    panel, naive = Panel(size, calibrate=False).fit(X, y), NaivePanel(X, y, size)
    assert panel.selected_.tolist() == naive.select_members()
    expected = naive.compute_weights(panel.selected_).T
    expected = np.diff(expected, axis=0) if classes == 2 else expected
    assert panel.coef_ == pytest.approx(expected, abs=1e-8)
    # Discriminant analysis puts each boundary midway between two class means.
    midpoint = np.mean([X[y == code].mean(axis=0) for code in (0, 1)], axis=0, keepdims=True)
    first, second = np.log(panel.predict_proba(midpoint)[0, :2])
    assert first == pytest.approx(second, abs=1e-8)


@pytest.mark.parametrize("calibrate", [True, False])
@pytest.mark.parametrize("classes", [2, 3])
def test_fit_sizes_equals_a_separate_fit_of_each_size(classes, calibrate):
    X, y = simulate_study(classes=classes)
    frame, labels = pd.DataFrame(X).add_prefix("miR-"), np.array(list("abc"))[y]
    template, sizes = Panel(calibrate=calibrate), [3, 5, 20]
    options = {"eligible": np.arange(30) > 1, "groups": np.arange(len(y)) // 2}
    for size, panel in zip(sizes, template.fit_sizes(frame, labels, sizes, **options), strict=True):
        expected = pickle.loads(pickle.dumps(Panel(size, calibrate).fit(frame, labels, **options)))
        assert panel.get_params() == expected.get_params()
        assert panel.selected_.tolist() == expected.selected_.tolist()
        assert panel.coef_.shape == (1 if classes == 2 else classes, size)
        assert panel.coef_.sum(axis=1) == pytest.approx(0, abs=1e-10)
        assert panel.predict_proba(frame) == pytest.approx(expected.predict_proba(frame))
        scores = X[:, panel.selected_] @ panel.coef_.T + panel.intercept_
        odds = np.exp(scores * [0, 1] if classes == 2 else scores)
        assert panel.predict_proba(frame) == pytest.approx(odds / odds.sum(axis=1, keepdims=True))
        assert (panel.predict(frame) == panel.classes_[odds.argmax(axis=1)]).all()
    assert vars(template) == {"n_features": 5, "calibrate": calibrate}


@pytest.mark.parametrize("shift", [0, 2])
def test_calibration_scales_all_weights_by_one_positive_factor(shift):
    X, y = simulate_study(classes=3, shift=shift)
    calibrated, raw = Panel().fit(X, y), Panel(calibrate=False).fit(X, y)
    assert calibrated.selected_.tolist() == raw.selected_.tolist()
    factors = calibrated.coef_ / raw.coef_
    assert factors == pytest.approx(abs(factors[0, 0]))


def test_with_one_group_in_each_class_no_prediction_is_confident():
    X, y = simulate_study(shift=0)
    assert Panel().fit(X, y, groups=y).predict_proba(X) == pytest.approx(0.5, abs=0.02)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(generate_tables(), st.integers(2, 8), st.integers(0, 99))
def test_order_names_and_a_new_samples_level_change_nothing(table, size, seed):
    X, y = table
    random = np.random.RandomState(seed)
    rows, columns, names = (random.permutation(k) for k in (*X.shape, y.max() + 1))
    panel, transformed = Panel(size).fit(X, y), Panel(size).fit(X[rows][:, columns], names[y[rows]])
    shifted = X[:, columns] + random.normal(0, 5, (len(X), 1))
    assert len(panel.selected_) <= size
    assert transformed.predict_proba(shifted)[:, names] == pytest.approx(
        panel.predict_proba(X), abs=1e-7
    )


def test_the_training_samples_need_no_normalisation_either():
    X, y = simulate_study()
    levels = np.random.RandomState(1).normal(0, 4, (len(X), 1)) + 3 * y[:, None]
    panel, transformed = Panel().fit(X, y), Panel().fit(X + levels, y)
    assert transformed.decision_function(X) == pytest.approx(panel.decision_function(X))


def test_the_base_of_the_logarithm_changes_nothing():
    X, y = simulate_study()
    scores = Panel().fit(X, y).decision_function(X)
    assert Panel().fit(X * 0.301, y).decision_function(X * 0.301) == pytest.approx(scores)


def test_of_two_equal_markers_the_abundant_one_is_chosen():
    X, y = simulate_table(60, 12, shift=0)
    X[:, 0] += 3 * y
    X[np.argsort(y, kind="stable"), 1] = X[np.lexsort((-np.arange(60), y)), 0]
    for abundant in (0, 1):
        levels = np.where(np.arange(12) == abundant, 9, np.where(np.arange(12) < 2, 1, 5))
        assert set(Panel(2).fit(X + levels, y).selected_) & {0, 1} == {abundant}


def test_copies_and_constants_are_never_members():
    X, y = simulate_study(m=6)
    wide = np.column_stack([X, X + 1, np.full(len(X), 7.0)])
    assert sorted(Panel(20).fit(wide, y).selected_ % 6) == list(range(6))
    assert Panel(10**9).fit(X, y).coef_ == pytest.approx(Panel(6).fit(X, y).coef_)


def test_features_that_differ_only_by_the_samples_level_give_even_odds():
    X = np.random.RandomState(0).normal(size=(20, 1)) + np.arange(4)
    assert Panel().fit(X, np.arange(20) % 2).predict_proba(X) == pytest.approx(0.5)


@pytest.mark.parametrize("floor", ["feature", "sample", "gap"])
def test_undetected_features_are_not_reliable(floor):
    X, y = np.random.RandomState(0).uniform(5, 9, (20, 6)), np.repeat([0, 1], 10)
    missing = np.zeros(X.shape, bool)
    missing[:10, 0] = True  # Detected in all of one class, and so in half of the samples.
    missing[:12, 1] = True  # Detected in 80% of one class, but in under half of the samples.
    missing[[0, 1, 2, 10, 11, 12], 2] = True  # Detected in 70% of each.
    missing[:, 3] = True
    floors = {"feature": np.arange(6) / 9, "sample": np.arange(20)[:, None] / 9, "gap": np.nan}
    X = np.where(missing, floors[floor], X)
    if floor == "sample":
        X[13:, 3] = X[13:, 4]  # A unique minimum is a low value, not a floor.
    assert np.flatnonzero(flag_reliable_features(X, y)).tolist() == [0, 4, 5]


def test_a_marker_that_is_mostly_zero_or_not_eligible_is_left_out():
    X, y = simulate_study(shift=0)
    X[:, 0] = np.where((y == 1) & (np.arange(len(y)) % 3 > 0), X[:, 0] + 9, 0)
    X[:, 1] += 5 * y
    assert {0, 1} & set(Panel().fit(X, y).selected_) == {1}
    assert not {0, 1} & set(Panel().fit(X, y, eligible=np.arange(30) != 1).selected_)


def test_with_nothing_reliable_the_best_two_are_taken():
    X, y = np.random.RandomState(0).uniform(5, 9, (20, 4)), np.arange(20) % 2
    X[np.arange(20)[:, None] < [16, 12, 18, 14]] = 0
    assert sorted(Panel().fit(X, y).selected_) == [1, 3]


def test_noise_gives_probabilities_near_one_half_and_an_unbiased_cut_off():
    random, losses, positive_rates = np.random.RandomState(0), [], []
    y, X_test = (np.arange(60) < 12).astype(int), random.normal(size=(400, 500))
    for _ in range(20):
        panel = Panel(10).fit(random.normal(size=(60, 500)), y)
        losses.append(log_loss(np.arange(400) % 2, panel.predict_proba(X_test)))
        positive_rates.append(panel.predict(X_test).mean())
    assert np.mean(losses) < 1.05 * np.log(2)
    assert np.mean(positive_rates) == pytest.approx(0.5, abs=0.08)


def test_probabilities_and_cut_off_hold_in_new_samples_of_unequal_classes():
    random, confidences, recalls = np.random.RandomState(0), [], []
    effect, y_test = np.r_[1, -1, 1, -1, np.zeros(296)], np.arange(1000) % 2
    y, X_test = (np.arange(100) < 25).astype(int), random.normal(size=(1000, 300))
    X_test += np.outer(y_test, effect)
    for _ in range(20):
        panel = Panel().fit(random.normal(size=(100, 300)) + np.outer(y, effect), y)
        confidences.append(panel.predict_proba(X_test).max(axis=1).mean())
        recalls.append(recall_score(y_test, panel.predict(X_test), average=None))
    assert np.mean(recalls) > 0.72
    assert np.mean(recalls) - 0.1 < np.mean(confidences) < np.mean(recalls)
    assert np.ptp(np.mean(recalls, axis=0)) < 0.06


def test_groups_keep_replicates_from_making_noise_look_certain():
    random, groups = np.random.RandomState(0), np.repeat(np.arange(20), 4)
    X = random.normal(size=(20, 300))[groups] + random.normal(0, 0.2, (80, 300))
    X_test, y = random.normal(size=(200, 300)), groups % 2
    assert Panel().fit(X, y).predict_proba(X_test).max(axis=1).mean() > 0.8
    assert Panel().fit(X, y, groups=groups).predict_proba(X_test).max(axis=1).mean() < 0.6


def test_folds_split_no_duplicates_or_groups_and_never_test_a_singleton_class():
    sort_keys, codes = np.array([5.0, 1, 3, 3, 7, 2, 4, 9]), np.array([0, 0, 0, 0, 0, 1, 1, 2])
    assert assign_folds(sort_keys, codes, None).tolist() == [2, 0, 1, 1, 0, 0, 1, -1]
    groups = np.array([0, 1, 2, 3, 3, 0, 1, 4])
    assert assign_folds(sort_keys, codes, groups).tolist() == [1, 0, 0, 1, 1, 1, 0, -1]


@pytest.mark.parametrize("y", ["ab", "aab", "aaaabbbbc"])
def test_a_class_of_one_sample_can_be_fitted(y):
    X = np.random.RandomState(0).normal(size=(len(y), 8))
    X[:, :3] += 9 * (np.array(list(y))[:, None] == list("abc"))
    assert Panel().fit(X, list(y)).predict(X).tolist() == list(y)


@pytest.mark.parametrize("classes", [2, 3])
def test_substitutes_are_the_best_exchanges(classes):
    X, y = simulate_study(classes=classes)
    members, naive = Panel(4).fit(X, y).selected_, NaivePanel(X, y, 4)
    substitutes = find_substitutes(X, y, members, count=2)
    assert substitutes["member"].tolist() == np.repeat(members, 2).tolist()
    for member, rows in substitutes.groupby("member"):
        remaining = [j for j in members if j != member]
        objectives = pd.Series(
            {j: naive.compute_objective([*remaining, j]) for j in range(30) if j not in members}
        )
        best = objectives.nlargest(2) / naive.compute_objective(members)
        assert rows.set_index("stand_in")["kept"].to_dict() == pytest.approx(best.to_dict())


def test_a_panel_of_every_feature_has_no_substitutes():
    X, y = simulate_study(m=4)
    assert find_substitutes(X, y, Panel().fit(X, y).selected_).empty


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda X, y: Panel(1).fit(X, y), "n_features must be a whole number of at least 2"),
        (lambda X, y: Panel(calibrate="no").fit(X, y), "calibrate must be True or False"),
        (lambda X, y: Panel().fit(X, y * 0), "only one class"),
        (lambda X, y: Panel().fit(X, X[0]), "continuous"),
        (lambda X, y: Panel().fit(X.assign(bad=np.nan), y), "gaps .* first 'bad'"),
        (lambda X, y: Panel().fit(X * 1e200, y), "needs log values"),
        (lambda X, y: Panel().fit(X * 0, y), r"needs two features .* has 0 feature"),
        (
            lambda X, y: Panel().fit(X, y, eligible=X.columns == 3),
            r"needs two features .* has 1 feature",
        ),
        (lambda X, y: Panel().fit(X, y, eligible=[0, 1]), "True or False for each of the 30"),
        (lambda X, y: Panel().fit(X, y, eligible=X.std()[::-1] > 0), "indexed differently"),
        (lambda X, y: Panel().fit(X, y, groups=[1, 2]), "45 samples but groups has 2"),
    ],
)
def test_bad_input_raises_an_error_that_names_the_cause(fit, message):
    X, y = simulate_study()
    with pytest.raises(InputError, match=message):
        fit(pd.DataFrame(X), y)
