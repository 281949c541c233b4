import os
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

import rhsac
from rhsac.evaluation.bootstrap import run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.resampling import make_split
from tests.tables import simulate_table

FAST_OPTIONS = {"n_folds": 4, "n_bootstraps": 5}


def test_each_fold_is_the_whole_analysis_of_its_training_samples():
    X, y = simulate_table(n=45, classes=3)
    y = np.minimum(y, 1)
    X[::7, 1] = np.nan
    result = rhsac.nested_error(rhsac.RHSAC(4), X, y, protocol="paper", **FAST_OPTIONS)
    for row in result.folds.itertuples():
        test = (result.predictions["fold"] == row.fold).to_numpy()
        sweep = rhsac.delta_sweep(X[~test], y[~test], n_clusters=4, n_bootstraps=5)
        best = rhsac.selected_minimum(sweep)
        assert (row.parameter, row.k) == (best["delta"], best["k"])
        model = rhsac.make_model(rhsac.RHSAC(delta=row.parameter), row.k).fit(X[~test], y[~test])
        assert result.predictions["predicted"][test].tolist() == model.predict(X[test]).tolist()
    predicted = result.predictions["predicted"]
    assert result.error == (predicted != y).mean()
    assert result.balanced_error == pytest.approx(1 - balanced_accuracy_score(y, predicted))
    assert result.majority_error == pytest.approx(1 / 3)
    exact = binomtest(int((predicted != y).sum()), 45).proportion_ci()
    assert (result.low, result.high) == pytest.approx(tuple(exact))


def test_on_noise_the_nested_error_is_a_half_and_the_selected_minimum_is_not():
    nested, selected = [], []
    for seed in range(40):
        X, y = simulate_table(n=40, m=60, seed=seed, shift=0.0)
        nested.append(rhsac.nested_error(rhsac.RHSAC(10), X, y, n_repeats=1, **FAST_OPTIONS).error)
        selected.append(rhsac.delta_sweep(X, y, n_clusters=10)["b632plus"].min())
    assert np.mean(nested) == pytest.approx(0.5, abs=0.03)
    assert np.mean(selected) < 0.47


@pytest.mark.parametrize("shift", [0.7, 30.0])
def test_copies_of_a_patient_do_not_narrow_the_interval(shift):
    X, y = simulate_table(n=24, shift=shift)
    patients = np.repeat(np.arange(24), 3)
    options = {"groups": patients, "protocol": "paper"}
    result = rhsac.nested_error(rhsac.Golub(3), X[patients], y[patients], **options, **FAST_OPTIONS)
    exact = binomtest(round(result.error * 24), 24).proportion_ci()
    assert (result.low, result.high) == pytest.approx(tuple(exact))
    detected = rhsac.nested_error(
        rhsac.Golub(3), X[patients], y[patients], n_repeats=1, **FAST_OPTIONS
    )
    exact = binomtest(round(detected.error * 24), 24).proportion_ci()
    assert detected.low <= exact.low < exact.high < detected.high


def test_a_few_discordant_samples_are_a_tie_and_many_are_not():
    X, y = simulate_table(n=60, shift=30.0)
    perfect = rhsac.nested_error(rhsac.Golub(3), X, y, **FAST_OPTIONS)
    results = {
        str(count): replace(
            perfect,
            predictions=perfect.predictions.assign(wrong_share=1.0 * (np.arange(60) < count)),
        )
        for count in (0, 3, 12)
    }
    differences = rhsac.nested_differences(results, "0")
    assert differences["difference"].tolist() == [0.05, 0.2]
    assert differences["tie"].tolist() == [True, False]
    results["other"] = rhsac.nested_error(rhsac.Golub(3), X, y, random_state=1, **FAST_OPTIONS)
    with pytest.raises(rhsac.InputError, match="same folds"):
        rhsac.nested_differences(results, "0")


@pytest.mark.parametrize("statistic", ["selected_minimum", "nested"])
def test_permutations_find_a_signal(statistic):
    X, y = simulate_table(shift=2.0)
    test = rhsac.permutation_test(
        rhsac.RHSAC(3), X, y, n_permutations=19, statistic=statistic, **FAST_OPTIONS
    )
    assert test.p_value == 0.05
    assert len(test.null) == 19


def test_permutation_p_values_are_spread_evenly_on_noise():
    p = [
        rhsac.permutation_test(
            rhsac.Golub(3),
            *simulate_table(n=20, seed=seed, shift=0.0),
            n_permutations=9,
            **FAST_OPTIONS,
        ).p_value
        for seed in range(40)
    ]
    assert np.mean(p) == pytest.approx(0.55, abs=0.12)


class CrashingSelector(rhsac.Golub):
    """Terminates the first process that fits it."""

    def __init__(self, n_features=3, marker=None):
        super().__init__(n_features)
        self.marker = marker

    def _fit_arrays(self, X, codes):
        try:
            Path(self.marker).touch(exist_ok=False)
        except FileExistsError:
            return super()._fit_arrays(X, codes)
        os._exit(1)


def test_a_dask_cluster_gives_the_same_tables_when_a_worker_dies(tmp_path):
    from distributed import Client

    X, y = simulate_table(m=400)
    marker = tmp_path / "died"
    selector = CrashingSelector(marker=str(marker))
    cluster = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        Client(**cluster, dashboard_address=None, local_directory=str(tmp_path)),
        joblib.parallel_config(backend="dask"),
    ):
        test = rhsac.permutation_test(selector, X, y, n_permutations=9, **FAST_OPTIONS)
        nested = rhsac.nested_error(selector, X, y, n_repeats=2, **FAST_OPTIONS)
    assert marker.exists()
    serial = rhsac.permutation_test(rhsac.Golub(3), X, y, n_permutations=9, **FAST_OPTIONS)
    assert test.null.tolist() == serial.null.tolist()
    pd.testing.assert_frame_equal(
        nested.folds, rhsac.nested_error(rhsac.Golub(3), X, y, n_repeats=2, **FAST_OPTIONS).folds
    )


def test_repeats_reduce_the_variance_from_the_splits():
    X, y = simulate_table(shift=0.6)
    single, repeated = (
        [
            rhsac.nested_error(rhsac.Golub(3), X, y, n_repeats=n, random_state=seed, **FAST_OPTIONS)
            for seed in range(8)
        ]
        for n in (1, None)
    )
    assert np.std([r.error for r in repeated]) < np.std([r.error for r in single]) / 2
    result = repeated[0]
    assert result.folds["repeat"].nunique() == 10
    assert result.error == pytest.approx(result.folds["error"].mean())
    assert result.error == pytest.approx(result.predictions["wrong_share"].mean())
    untied = result.predictions.query("wrong_share != 0.5")
    assert untied["wrong"].equals(untied["wrong_share"] > 0.5)


def test_the_smallest_model_that_is_not_clearly_worse():
    X, y = simulate_table()
    samples = EncodedSamples.from_arrays(X, y)
    candidate = Candidate.from_method(rhsac.Golub(3), samples, None, 0)
    result = run_bootstrap(candidate, samples, [make_split(np.arange(30), 40)])
    # Against k = 3, k = 2 loses on 3 samples and wins on 2, and k = 1 loses on 8.
    losses = np.zeros((1, 3, 40))
    losses[0, 0, :10] = losses[0, 1, 2:5] = losses[0, 2, :2] = 1
    perfect = result.full_fit._replace(predicted=np.broadcast_to(samples.codes, losses.shape))
    result = replace(result, full_fit=perfect, left_out_losses=losses)
    assert (result.select_minimum().k_index, result.select_sparsest().k_index) == (2, 1)
    sizes = [
        rhsac.nested_error(rhsac.Golub(15), X, y, protocol=name, n_repeats=3, **FAST_OPTIONS).folds[
            "k"
        ]
        for name in ("careful", "paper")
    ]
    assert (sizes[0] <= sizes[1]).all()
    assert sizes[0].sum() < sizes[1].sum()


def test_reruns_of_noise_are_no_finding():
    X, y = simulate_table(n=20, m=200, shift=0.0)
    patients = np.repeat(np.arange(20), 3)
    X, y = X[patients] + 0.2 * np.random.RandomState(1).randn(60, 200), y[patients]
    method, test_options = rhsac.Golub(10), {"n_permutations": 19, **FAST_OPTIONS}
    assert rhsac.nested_error(method, X, y, protocol="paper", **FAST_OPTIONS).high < 0.4
    assert rhsac.permutation_test(method, X, y, protocol="paper", **test_options).p_value == 0.05
    result, test = (
        rhsac.nested_error(method, X, y, **FAST_OPTIONS),
        rhsac.permutation_test(method, X, y, **test_options),
    )
    assert result.low < 0.5 < result.high
    assert test.p_value > 0.05
    assert result.n_joined == test.n_joined == 60
    assert result.predictions["group"].tolist() == patients.tolist()


def test_a_class_that_is_one_specimen_is_rejected():
    X, _ = simulate_table(m=100)
    X[1] = X[0]
    with pytest.raises(rhsac.InputError, match=r"only one group.*reruns"):
        rhsac.nested_error(rhsac.Golub(2), X, np.arange(40) < 2)


@pytest.mark.parametrize("option", [{"n_repeats": 0}, {"protocol": "quick"}])
def test_bad_options_are_named(option):
    with pytest.raises(rhsac.InputError, match=next(iter(option))):
        rhsac.nested_error(rhsac.Golub(2), *simulate_table(), **option)
