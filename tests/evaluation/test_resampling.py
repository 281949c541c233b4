import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import rhsac
from rhsac.evaluation.resampling import folds

seeds = st.integers(0, 1000)
# Six patients with both tissues, then four and three with one class and unequal numbers of samples.
GROUPS = np.repeat(np.arange(13), [2] * 6 + [1, 2, 3, 1, 2, 1, 3])
CODES = np.array([0, 1] * 6 + [0] * 7 + [1] * 6)


@given(seeds)
def test_resamples_hold_every_class(seed):
    y = np.array([0] * 20 + [1] * 2 + [2] * 2)
    for rows in rhsac.draw_resamples(y, 10, random_state=seed):
        assert len(rows) == len(y)
        assert set(y[rows]) == {0, 1, 2}


@given(seeds)
def test_groups_are_drawn_whole(seed):
    for rows in rhsac.draw_resamples(CODES, 5, groups=GROUPS, random_state=seed):
        drawn = np.bincount(rows, minlength=len(GROUPS))
        draw_counts = [set(drawn[group == GROUPS]) for group in range(13)]
        assert all(len(t) == 1 for t in draw_counts)
        assert sum(t.pop() for t in draw_counts) == 13


@given(seeds, st.integers(2, 20))
def test_folds_keep_groups_whole_and_classes_spread(seed, n_folds):
    fold = folds(CODES, GROUPS, n_folds, seed)
    assert set(fold) == set(range(min(n_folds, 13)))
    assert all(len(set(fold[group == GROUPS])) == 1 for group in range(13))
    assert all(set(CODES[fold != f]) == {0, 1} for f in set(fold))
    assert folds(1 - CODES, GROUPS, n_folds, seed).tolist() == fold.tolist()


def test_folds_are_stratified():
    codes = np.array([0] * 40 + [1] * 10)
    assert np.bincount(folds(codes, np.arange(50), 5, 0), codes).tolist() == [2] * 5
