from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rhsac.evaluation.permutation import compute_min_p_value, permute_labels

ROWS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 4), st.integers(0, 1)), min_size=2, max_size=6
)


@given(ROWS)
def test_permutations_respect_the_design_and_the_minimum_p_is_the_fraction_of_relabelings(rows):
    labels, groups, strata = np.array(rows).T
    codes = np.unique(labels, return_inverse=True)[1]
    drawn = np.unique(permute_labels(codes, groups, 3000, 0, strata), axis=0)
    is_same_unit = (groups == groups[:, None]) & (codes == codes[:, None])
    for row in drawn:
        assert ((row == row[:, None]) == (codes == codes[:, None]))[groups == groups[:, None]].all()
        assert (row == row[:, None])[is_same_unit].all()
        assert all(set(row[strata == s]) == set(codes[strata == s]) for s in set(strata))
    relabelings = {tuple(np.array(order)[codes]) for order in permutations(range(codes.max() + 1))}
    expected = np.mean([tuple(row) in relabelings for row in drawn])
    assert compute_min_p_value(codes, groups, strata) == pytest.approx(expected)


def test_paired_and_unpaired_groups_keep_their_class_counts_and_every_label_moves():
    groups = np.repeat(np.arange(13), [2] * 6 + [1, 2, 3, 1, 2, 1, 3])
    labelings = permute_labels(np.array([0, 1] * 6 + [0] * 7 + [1] * 6), groups, 30, 0)
    for codes in labelings:
        assert (codes[:12].reshape(6, 2).sum(axis=1) == 1).all()
        unpaired = sorted(tuple(set(codes[groups == group])) for group in range(6, 13))
        assert unpaired == [(0,)] * 4 + [(1,)] * 3
    assert np.ptp(labelings, axis=0).all()


@given(st.integers(0, 2**32 - 1))
def test_one_permutation_follows_the_stream_behind_the_stored_results(seed):
    groups, codes = np.array([4, 1, 0, 3, 1, 2, 3, 5, 3]), np.array([0, 1, 1, 2, 0, 2, 0, 1, 1])
    random, expected = np.random.RandomState(seed), codes.copy()
    for rows in ([1, 4], [3, 6, 8], [2, 5, 0, 7]):  # groups 1 and 3, then those of one class
        expected[rows] = random.permutation(codes[rows])
    assert permute_labels(codes, groups, 1, seed).tolist() == [expected.tolist()]


def test_all_labelings_are_equally_likely():
    labelings = permute_labels(np.arange(4), np.arange(4), 24_000, 0)
    counts = np.unique(labelings, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.01


def test_five_pairs_cannot_give_a_p_value_under_one_in_sixteen():
    assert compute_min_p_value(np.arange(10) % 2, np.arange(10) // 2) == 1 / 16
