"""The rule across cohorts, on errors whose verdicts can be worked by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rhsac.claims import paper
from rhsac.claims.cohorts import BETTER, LEVEL, UNSETTLED, WORSE, Atlas, adjust_holm, judge_methods
from rhsac.claims.rules import ClaimVerdict, judge_lowest_error_over_cohorts, judge_majority

BASE = np.linspace(10, 40, 10)
STEPS = np.arange(1, 11)
SIGNS = np.array([1, -1, -1, 1, 1, -1, -1, 1, 1, -1])


def make_errors(**changes):
    return pd.DataFrame({"RH-SAC": BASE} | {name: BASE + c for name, c in changes.items()})


def test_each_verdict_and_its_figures():
    table = judge_methods(
        make_errors(a=-STEPS, b=STEPS / 100, c=SIGNS * STEPS / 10, d=SIGNS * STEPS, e=0)
    )
    assert table["verdict"].tolist() == [BETTER, WORSE, LEVEL, UNSETTLED, LEVEL]
    # Ten of ten on one side is 2 of the 1,024 patterns of signs, and there are five methods.
    assert table["p"].tolist() == pytest.approx([10 / 1024, 10 / 1024, 1, 1, 1])
    expected = stats.ttest_rel(BASE - STEPS, BASE).confidence_interval()
    assert table.loc["a", ["mean", "low", "high"]].tolist() == pytest.approx([-5.5, *expected])
    assert table[["lower", "higher"]].to_numpy().tolist()[::2] == [[10, 0], [5, 5], [0, 0]]


def test_more_methods_make_a_verdict_harder():
    change = np.where(STEPS == 5, 5, -STEPS)  # p = 20 / 1024
    assert judge_methods(make_errors(a=change, b=0)).loc["a", "verdict"] == BETTER
    assert judge_methods(make_errors(a=change, b=0, c=0)).loc["a", "verdict"] == UNSETTLED


def test_a_cohort_that_lacks_a_method_is_excluded_only_for_that_method():
    table = judge_methods(make_errors(a=np.where(STEPS == 10, np.nan, STEPS), b=STEPS))
    assert table[["n", "mean"]].to_numpy().tolist() == [[9, 5], [10, 5.5]]


def test_methods_with_equal_errors_rarely_differ_significantly():
    random = np.random.RandomState(0)
    names = ["RH-SAC", *"abcdef"]
    tables = (pd.DataFrame(random.randn(22, 7) * 3, columns=names) for _ in range(100))
    assert sum(judge_methods(t)["verdict"].isin([BETTER, WORSE]).any() for t in tables) <= 9


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_rejects_what_stepping_down_by_hand_does(values):
    p, rejected = pd.Series(values), set()
    for rank, (name, value) in enumerate(p.sort_values().items()):
        if value * (len(p) - rank) > 0.3:
            break
        rejected.add(name)
    assert set(p.index[adjust_holm(p) <= 0.3]) == rejected


@pytest.mark.parametrize(
    ("n_true", "verdict"),
    [
        (17, ClaimVerdict.HOLDS),
        (16, ClaimVerdict.INCONCLUSIVE),
        (6, ClaimVerdict.INCONCLUSIVE),
        (5, ClaimVerdict.FAILS),
    ],
)
def test_most_of_22_is_17(n_true, verdict):
    assert judge_majority(pd.Series(np.arange(22) < n_true)).verdict == verdict


@pytest.mark.parametrize(
    ("golub", "verdict"),
    [
        (STEPS, ClaimVerdict.HOLDS),
        (SIGNS * STEPS, ClaimVerdict.INCONCLUSIVE),
        (SIGNS * STEPS / 10, ClaimVerdict.FAILS),
        (-STEPS, ClaimVerdict.FAILS),
    ],
)
def test_the_main_claim_uses_only_the_papers_comparators(golub, verdict):
    table = make_errors(
        **dict.fromkeys(paper.COMPARATORS, STEPS) | {"Golub": golub, "Ridge": -STEPS}
    )
    rows = {
        cohort: {"methods": pd.DataFrame({"method": row.index, "error": row.to_numpy() / 100})}
        for cohort, row in table.iterrows()
    }
    judgement = judge_lowest_error_over_cohorts(Atlas(rows))
    assert judgement.verdict == verdict
    assert "Ridge" not in judgement.evidence
