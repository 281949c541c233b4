import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rhsac
from rhsac.claims.tables import tabulate_variant_changes
from rhsac.experiments import sensitivity
from tests.tables import simulate_table


def test_standardising_is_learnt_inside_each_resample():
    X, y = simulate_table()
    X *= np.arange(1, 21) ** 2
    pipeline = make_pipeline(StandardScaler(), rhsac.RHSAC(2, 0.99))
    actual, expected, raw = (
        rhsac.error_curve(method, X, y, n_bootstraps=8)["b1"].tolist()
        for method in (sensitivity.StandardisedRHSAC(2, 0.99), pipeline, rhsac.RHSAC(2, 0.99))
    )
    assert actual == expected != raw


def test_summaries_over_seeds():
    grid = pd.DataFrame({"delta": [0.9, 0.9, 1, 1], "k": [1, 2, 1, 2]})
    errors = {0: [0.4, 0.1, 0.3, 0.2], 1: [0.4, 0.3, 0.2, 0.5]}
    rates = {"apparent": 0, "b1": 0.5, "no_information": 0.5}
    sweeps = sensitivity.repeat(lambda seed: grid.assign(b632plus=errors[seed], **rates), errors)
    minima = sensitivity.selected_minima({"v": sweeps})
    assert minima[["seed", "delta", "k"]].values.tolist() == [[0, 0.9, 2], [1, 1, 1]]
    assert sensitivity.best_curves(sweeps)["b632plus"].tolist() == [0.4, 0.1, 0.2, 0.5]
    profiles = sensitivity.profiles(sweeps).groupby("held")["b632plus"].agg(list)
    assert profiles.to_dict() == {"delta": [0.1, 0.2, 0.3, 0.2], "k": [0.3, 0.1, 0.2, 0.3]}


def test_each_variant_is_paired_with_its_own_baseline():
    by_seed = {
        "baseline": [0.1, 0.2, 0.3],
        "strict improvement": [0.11, 0.21, 0.31],
        "shuffled columns": [0.2, 0.1, 0.36],
        "standardised": [0.1, 0.2, 0.3],
        "few resamples": [0.0, 0.1, 0.2],
        "RBF kernel": [0.05],
    }
    rows = [(name, *pair) for name, errors in by_seed.items() for pair in enumerate(errors)]
    minima = pd.DataFrame(rows, columns=["variant", "seed", "b632plus"])
    changes = tabulate_variant_changes({"study": {"minima": minima}})
    assert changes["change"].tolist() == pytest.approx([0.01, 0.02, 0, 0.05])
    assert changes["steady"].tolist() == [True, False, False, False]
