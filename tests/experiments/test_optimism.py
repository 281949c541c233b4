import pytest
from sklearn.preprocessing import FunctionTransformer

import rhsac
from rhsac.experiments import optimism
from tests.tables import simulate_table


def test_clustering_first_resamples_only_the_classifier():
    X, y = simulate_table(shift=0)
    minimum = min(
        rhsac.error_curve(
            FunctionTransformer(), rhsac.RHSAC(3, delta).fit_transform(X, y), y, n_bootstraps=5
        )["b632plus"].min()
        for delta in rhsac.DELTAS
    )
    table = optimism.Estimates(X, y, n_clusters=3, n_bootstraps=5).table(0, [optimism.LEAKED])
    assert table["error"].item() == pytest.approx(minimum)


def test_on_noise_only_the_nested_error_is_a_half():
    means = optimism.on_noise(24).groupby(["design", "estimate"])["error"].mean()
    assert means["independent", "nested"] == pytest.approx(0.5, abs=0.03)
    assert means["independent", "selected minimum"] < 0.47
    assert means["independent", "clustered first"] < 0.1
    assert means["replicates", "patients split"] < means["replicates", "selected minimum"] - 0.1
    assert means["matched", "patients split"] > means["matched", "selected minimum"] + 0.05
