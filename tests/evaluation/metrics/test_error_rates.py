import numpy as np
import pytest
from scipy import stats

from rhsac.evaluation.metrics.error_rates import (
    compute_balanced_error,
    compute_balanced_interval,
    compute_effective_size,
    compute_error_interval,
)


@pytest.mark.parametrize("n_errors", [0, 3, 20])
def test_a_fixed_model_on_independent_samples_gets_the_exact_binomial_interval(n_errors):
    exact = stats.binomtest(n_errors, 20).proportion_ci()
    assert compute_error_interval(np.arange(20) < n_errors, np.arange(20), False) == pytest.approx(
        exact
    )


def test_replicates_that_agree_count_once():
    groups = np.repeat(np.arange(8), 4)
    assert compute_effective_size(1.0 * (groups < 3), groups) == 8
    assert compute_effective_size(np.zeros(32), groups) == 8
    assert 8 < compute_effective_size(1.0 * (np.arange(32) % 4 == 0), groups) < 32


@pytest.mark.parametrize("rates", [(0.02, 0.4), (0.3, 0.05), (0.5, 0.5)])
def test_the_balanced_interval_covers_with_a_rare_class(rates):
    random, codes = np.random.RandomState(0), 1 * (np.arange(100) < 10)
    draws = random.rand(200, 100) < np.array(rates)[codes]
    low, high = np.array(
        [compute_balanced_interval(w, codes, np.arange(100), False) for w in draws]
    ).T
    assert ((low <= np.mean(rates)) & (np.mean(rates) <= high)).mean() >= 0.94
    assert (high - low).mean() < 0.42


def test_the_balanced_error_is_the_mean_over_the_classes_that_are_present():
    losses, codes = np.array([1, 0, 0, 0, 0.5]), np.array([0, 0, 0, 0, 2])
    assert compute_balanced_error(losses, codes) == (0.25 + 0.5) / 2
