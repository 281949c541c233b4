import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.experiments import league
from tests.tables import simulate_table


def test_table_2_takes_each_method_at_its_own_minimum():
    X, y = simulate_table()
    methods = {"RH-SAC": rhsac.RHSAC(3), "Golub": rhsac.Golub(3)}
    errors, losses = rhsac.compare(X, y, methods=methods, n_bootstraps=5, return_losses=True)
    minima = league.minima(errors, losses).set_index("method")
    minimum = errors.groupby("method")["b632plus"].min()
    assert minima["b632plus"].to_dict() == minimum.to_dict()
    assert minima["n_estimates"].tolist() == [33, 3]
    assert minima["difference"]["Golub"] == pytest.approx(minimum["Golub"] - minimum["RH-SAC"])
    curves = league.tuned_curves(errors).groupby("method")["b632plus"]
    assert curves.min().equals(minimum) and (curves.size() == 3).all()


def test_more_splits_are_not_taken_for_more_samples():
    X, y = simulate_table()
    methods = {"RH-SAC": rhsac.RHSAC(2), "random": rhsac.RandomFeatures(1)}
    splits = {
        name: [
            rhsac.nested_error(method, X, y, n_folds=3, n_bootstraps=2, random_state=seed)
            for seed in (0, 1)
        ]
        for name, method in methods.items()
    }
    table = league.nested_rows(splits)
    errors = np.array([[split.error for split in results] for results in splits.values()])
    assert table["error"].tolist() == pytest.approx(errors.mean(axis=1))
    assert table["most"].tolist() == errors.max(axis=1).tolist()
    assert table["difference"][1] == pytest.approx((errors[1] - errors[0]).mean())
    single, repeated = ({name: results[:1] * n for name, results in splits.items()} for n in (1, 4))
    pd.testing.assert_frame_equal(league.nested_rows(single), league.nested_rows(repeated))
