import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest

import rhsac
from tests.tables import simulate_table


def test_every_method_is_tuned_on_the_same_resamples():
    X, y = simulate_table(classes=3)
    methods = rhsac.default_methods(4) | {"mine": SelectKBest(k=2), "fixed": (rhsac.RHSAC(4), {})}
    errors = rhsac.compare(X, y, methods=methods, n_bootstraps=6)
    counts = errors["method"].value_counts()
    assert counts[["RH-SAC", "FR-SAC", "muHEM"]].tolist() == [44, 44, 44]
    assert counts[["mRMR", "All features", "mine", "fixed"]].tolist() == [4, 1, 2, 4]
    for name, rows in [
        ("mRMR", "method == 'mRMR'"),
        ("RH-SAC", "method == 'RH-SAC' and parameter == 0.99"),
    ]:
        expected = rhsac.error_curve(methods[name], X, y, n_bootstraps=6)
        pd.testing.assert_frame_equal(
            errors.query(rows)[expected.columns].reset_index(drop=True), expected
        )


def test_differences_tell_a_loss_from_a_tie():
    X, y = simulate_table(n=60, m=400, shift=0.0)
    X[:, :2] += 3 * y[:, None]
    methods = {
        "RH-SAC": rhsac.Golub(2),
        "alike": rhsac.InfoGain(2),
        "poor": rhsac.RandomFeatures(2),
    }
    errors, losses = rhsac.compare(X, y, methods=methods, n_bootstraps=20, return_losses=True)
    minima = errors.groupby("method")["b632plus"].min()
    differences = rhsac.paired_differences(losses).set_index("method")
    assert differences["tie"].to_dict() == {"alike": True, "poor": False}
    assert differences.loc["poor", "difference"] == pytest.approx(minima["poor"] - minima["RH-SAC"])


def test_the_interval_has_the_textbook_width_and_counts_groups_once():
    # With no overfitting, B.632+ is the plain mean of the losses.
    loss = np.random.RandomState(0).uniform(0, 0.5, 200)

    def compute_half_width(copies):
        base = pd.DataFrame({"group": np.tile(range(200), copies), "no_information": 0.5})
        by_method = [("RH-SAC", 0.0), ("other", np.tile(loss, copies))]
        losses = pd.concat(base.assign(method=m, apparent=v, b1=v) for m, v in by_method)
        row = rhsac.paired_differences(losses).iloc[0]
        return (row["high"] - row["low"]) / 2

    assert compute_half_width(1) == pytest.approx(1.96 * loss.std() / np.sqrt(200), rel=0.05)
    assert compute_half_width(3) == pytest.approx(compute_half_width(1))


@pytest.mark.parametrize(
    ("methods", "message"), [([], "empty"), ([rhsac.Golub(1), rhsac.Golub(2)], "name them")]
)
def test_bad_methods_are_named(methods, message):
    with pytest.raises(rhsac.InputError, match=message):
        rhsac.compare(*simulate_table(), methods=methods)
