from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from rhsac.pathways.statistics import IncidenceMatrices, compute_fisher_log_p, draw_random_sets


def compute_log_p(hits, drawn, size, total, ease=False):
    return compute_fisher_log_p(
        np.int32([[hits]]), np.int32([drawn]), np.int32([size]), total, ease
    ).item()


@given(st.lists(st.integers(0, 4) | st.integers(0, 3000), min_size=4, max_size=4))
def test_p_is_scipys(cells):
    a, b, c, d = cells
    expected = stats.fisher_exact([[a, b], [c, d]], alternative="greater").pvalue
    actual = np.exp(compute_log_p(a, a + b, a + c, sum(cells)))
    assert actual == pytest.approx(expected, rel=1e-8, abs=1e-290)


def test_p_too_small_for_a_float_keeps_its_logarithm():
    expected = stats.hypergeom.logsf(899, 15000, 1000, 1000)
    assert expected < -1000
    assert compute_log_p(900, 1000, 1000, 15000) == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 1, 2, 9])
def test_ease_counts_one_hit_fewer(hits):
    expected = stats.hypergeom.sf(hits - 2, 500, 40, 30)
    assert np.exp(compute_log_p(hits, 30, 40, 500, ease=True)) == pytest.approx(expected)


def test_random_sets_have_the_size_and_are_uniform():
    sets = np.hstack(list(draw_random_sets(10, 3, 5001, np.random.RandomState(0))))
    assert sets.shape == (10, 5001)
    assert (sets.sum(axis=0) == 3).all()
    assert stats.chisquare(sets.sum(axis=1)).pvalue > 0.01


def test_empirical_p_approaches_the_exact_one_over_all_sets():
    random = np.random.RandomState(1)
    targets, pathways = random.rand(9, 40) < 0.15, random.rand(5, 40) < 0.3
    incidence = IncidenceMatrices(sparse.csr_array(1 * targets), sparse.csr_array(1 * pathways))
    sets, exact = [], []
    for size in (2, 3):
        all_sets = np.array([np.isin(range(9), rows) for rows in combinations(range(9), size)])
        unions = all_sets @ targets
        hits = 1 * unions @ pathways.T
        p = stats.hypergeom.sf(hits - 1, 40, pathways.sum(axis=1), unions.sum(axis=1)[:, None])
        sets.append(all_sets)
        exact.append((p[None] <= p[:, None] * (1 + 1e-12)).mean(axis=1))
    actual = incidence.compute_empirical_p(np.vstack(sets).T, 20_000, seed=0)
    np.testing.assert_allclose(actual.T, np.vstack(exact), atol=0.011)
