"""How often the nested error's interval covers the truth. ``python -m`` this file for 200 runs."""

import numpy as np
import pytest

import rhsac
from rhsac.evaluation.bootstrap import run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples

METHOD = rhsac.CompactRHSAC(3)
#: Patients, and samples from each.
DESIGNS = [(12, 1), (30, 1), (8, 4)]


def simulate_study(random, n_patients, n_replicates, shift):
    groups = np.repeat(np.arange(n_patients), n_replicates)
    X = random.randn(n_patients, 50)[groups] + 0.7 * random.randn(len(groups), 50)
    X[:, :5] += shift * (groups % 2)[:, None]
    return X, groups % 2, groups


def is_covered(design, shift, seed):
    """The truth is the error, on new patients, of the model tuned and fitted on the whole study."""
    random = np.random.RandomState(seed)
    X, y, groups = simulate_study(random, *design, shift)
    options = {"n_folds": 5, "n_repeats": 5, "n_bootstraps": 5, "random_state": seed}
    result, truth = rhsac.nested_error(METHOD, X, y, groups=groups, **options), 0.5
    if shift:
        samples = EncodedSamples.from_arrays(X, y, groups)
        splits = samples.make_bootstrap_splits(5, seed)
        candidate = Candidate.from_method(METHOD, samples, None, seed)
        k = 1 + run_bootstrap(candidate, samples, splits).select_sparsest().k_index
        new_X, new_y, _ = simulate_study(random, 2000, 1, shift)
        truth = 1 - rhsac.make_model(METHOD, k).fit(X, y).score(new_X, new_y)
    return result.low <= truth <= result.high


@pytest.mark.parametrize("shift", [0, 1.5])
def test_the_interval_covers_the_truth(shift):
    assert np.mean([is_covered(d, shift, seed) for d in DESIGNS for seed in range(15)]) >= 0.92


if __name__ == "__main__":
    for design in DESIGNS:
        for shift in (0, 1.5):
            print(design, shift, np.mean([is_covered(design, shift, seed) for seed in range(200)]))
