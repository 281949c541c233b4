"""Diagnostic accuracy, against scikit-learn, R's pROC and known truths."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics

from rhsac import InputError
from rhsac.evaluation.metrics.accuracy import compute_accuracy, compute_auc, compute_auc_difference
from rhsac.evaluation.metrics.roc import AucEstimate
from rhsac.plots.accuracy import ACCURACY_PLOTS


def build_binary_table(y, score, groups=None, repeat=0):
    p = special.expit(score)
    columns = {
        "sample": np.arange(len(y)),
        "group": np.arange(len(y)) if groups is None else groups,
        "repeat": repeat,
        "label": np.where(y, "case", "control"),
        "predicted": np.where(score > 0, "case", "control"),
        "score": score,
        "probability case": p,
        "probability control": 1 - p,
    }
    return pd.DataFrame(columns)


def build_multiclass_tables(n_repeats):
    random, y, parts = np.random.RandomState(0), np.arange(70) % 7 % 3, []
    for repeat in range(n_repeats):
        p = special.softmax(1.5 * np.eye(3)[y] + random.normal(size=(70, 3)), axis=1)
        first = {"sample": range(70), "group": range(70), "repeat": repeat, "label": y}
        probabilities = {f"probability {c}": p[:, c] for c in range(3)}
        parts.append(
            pd.DataFrame(first | {"predicted": p.argmax(axis=1), "score": 1.0} | probabilities)
        )
    return parts


@given(st.integers(0, 10_000), st.integers(1, 3))
def test_two_classes_get_the_mean_of_scikit_learn_s_figures(seed, n_repeats):
    random, y = np.random.RandomState(seed), np.arange(31) % 3 == 0
    parts = [
        build_binary_table(y, (y + random.normal(size=31)).round(), repeat=r)
        for r in range(n_repeats)
    ]
    result = compute_accuracy(pd.concat(parts).sample(frac=1, random_state=seed), "case")
    expected = [
        (
            1 - metrics.accuracy_score(y, part["score"] > 0),
            1 - metrics.balanced_accuracy_score(y, part["score"] > 0),
            metrics.roc_auc_score(y, part["score"]),
            metrics.brier_score_loss(y, part["probability case"]),
            metrics.recall_score(y, part["score"] > 0),
            metrics.recall_score(~y, part["score"] <= 0),
        )
        for part in parts
    ]
    actual = [*result.summary[["error", "balanced_error", "auc", "brier"]]]
    actual += [*result.classes.loc["case", ["sensitivity", "specificity"]]]
    np.testing.assert_allclose(actual, np.mean(expected, axis=0))
    area = metrics.auc(1 - result.roc["specificity"], result.roc["sensitivity"])
    assert area == pytest.approx(result.summary["auc"])
    assert result.summary["auc_low"] < area < result.summary["auc_high"]


def test_each_of_three_classes_gets_its_own():
    parts = build_multiclass_tables(2)
    result, y = compute_accuracy(pd.concat(parts), None), parts[0]["label"]
    p = [part.filter(like="probability") for part in parts]
    class_aucs = np.mean(
        [metrics.roc_auc_score(y, q, multi_class="ovr", average=None) for q in p], axis=0
    )
    np.testing.assert_allclose(result.classes["auc"], class_aucs)
    assert result.summary["auc"] == pytest.approx(class_aucs.mean())
    assert result.summary["brier"] == pytest.approx(
        np.mean([metrics.brier_score_loss(y, q) for q in p])
    )
    counts = [metrics.confusion_matrix(y, part["predicted"]) for part in parts]
    np.testing.assert_allclose(result.confusion, np.mean(counts, axis=0))


def test_a_cohort_may_lack_one_of_the_model_s_classes():
    part = build_multiclass_tables(1)[0].query("label < 2")
    result = compute_accuracy(part, None, cross_validated=False)
    expected = metrics.roc_auc_score(part["label"], part["probability 1"])
    assert result.classes.at[1, "auc"] == pytest.approx(expected)
    assert result.confusion.shape == (2, 3)


def test_the_interval_is_delong_s_where_samples_are_many():
    """pROC 1.18.0 gave the numbers: a = roc(y, a); b = roc(y, b);
    c(ci.auc(a), var(a), cov(a, b), roc.test(a, b)$conf.int)
    """
    random, y = np.random.RandomState(0), np.arange(240) % 3 == 0
    a = (1.2 * y + random.normal(size=240)).round(1)
    b = (0.7 * a + random.normal(size=240)).round(1)
    first, second = (AucEstimate.from_scores(score[None], y, np.arange(240)) for score in (a, b))
    assert first.value == pytest.approx(0.8222265625)
    assert first.variance == pytest.approx(0.0008017852958)
    assert (first.influence_values * second.influence_values).sum() == pytest.approx(
        0.0005656591954
    )
    # pROC's is symmetric. Ours is as wide, and leans away from 1.
    _, low, high = compute_auc(build_binary_table(y, a), "case", cross_validated=False)
    assert (low, high) == pytest.approx((0.7667285878, 0.8777245372), abs=0.01)
    assert high - low == pytest.approx(0.8777245372 - 0.7667285878, rel=0.02)
    _, *paired = compute_auc_difference(
        build_binary_table(y, a), build_binary_table(y, b), "case", False
    )
    assert paired == pytest.approx([0.0361327248, 0.1530079002], abs=0.003)


@pytest.mark.parametrize(("n", "copies", "shift"), [(12, 1, 0), (12, 1, 2.5), (8, 4, 1.5)])
def test_the_interval_covers_the_truth_in_small_studies(n, copies, shift):
    random, subjects = np.random.RandomState(0), np.arange(n).repeat(copies)
    truth, covered, y = stats.norm.cdf(shift / np.sqrt(2)), 0, subjects % 2 == 0
    for _ in range(200):
        noise = 0.96 * random.normal(size=n)[subjects] + 0.28 * random.normal(size=len(y))
        low, high = AucEstimate.from_scores(
            (shift * y + noise)[None], y, subjects
        ).compute_interval(False)
        covered += low <= truth <= high
    assert covered >= 186


def test_a_perfect_ranking_of_few_is_not_certain_and_copies_add_nothing():
    y = np.arange(12) < 6
    value, low, high = compute_auc(build_binary_table(y, y - 0.5), "case", False)
    assert value == high == 1 and 0.6 < low < 0.8
    subjects = np.arange(12).repeat(3)
    for score in (y - 0.5, y + np.random.RandomState(0).normal(size=12)):
        copied = build_binary_table(y[subjects], score[subjects], subjects)
        assert compute_auc(copied, "case") == pytest.approx(
            compute_auc(build_binary_table(y, score), "case")
        )


def test_predictive_values_and_calibration_by_hand():
    y = np.arange(40) < 20
    is_predicted_case = np.r_[
        np.arange(20) < 16, np.arange(20) < 2
    ]  # sensitivity 0.8, specificity 0.9
    result = compute_accuracy(build_binary_table(y, np.where(is_predicted_case, 1.0, -1.0)), "case")
    row = result.predictive_values.set_index("prevalence").loc[0.1]
    assert (row["ppv"], row["npv"]) == pytest.approx((0.08 / 0.17, 0.81 / 0.83))
    assert row["ppv_low"] < row["ppv"] < row["ppv_high"]
    np.testing.assert_allclose(result.calibration["observed"], [4 / 22, 16 / 18])
    np.testing.assert_allclose(result.calibration["probability"], special.expit([-1, 1]))


def test_tables_that_do_not_match_are_rejected():
    table = build_binary_table(np.arange(8) < 4, np.arange(8.0))
    with pytest.raises(InputError, match="one row for each sample"):
        compute_accuracy(pd.concat([table, table[1:].assign(repeat=1)]), "case")
    with pytest.raises(InputError, match="at least two classes"):
        compute_accuracy(table[:4], "case")
    with pytest.raises(InputError, match="same samples"):
        compute_auc_difference(table, table[1:], "case")


def test_the_roc_figure_shows_each_class():
    result = compute_accuracy(pd.concat(build_multiclass_tables(1)), None)
    for plot in ACCURACY_PLOTS.values():
        figure = plot(result)
        assert [text.get_text() for text in figure.legends[0].get_texts()] == ["0", "1", "2"]
        plt.close(figure)
