import numpy as np
import pandas as pd

from rhsac.claims.tables import summarise_runs, summarise_slide_errors


def test_a_tie_with_the_best_comparator_is_not_the_lowest_error():
    rows = [
        (0, "RH-SAC", 0.1, np.nan), (0, "Golub", 0.3, 0.1), (0, "mRMR", 0.2, -0.1),
        (1, "RH-SAC", 0.2, np.nan), (1, "Golub", 0.2, -0.1), (1, "mRMR", 0.3, 0.0),
    ]  # fmt: skip
    minima = pd.DataFrame(rows, columns=["seed", "method", "b632plus", "difference_low"])
    runs = summarise_runs(minima.assign(normalisation="none", parameter=1.0, k=1))
    expected = [["mRMR", True, 1], ["Golub", False, 0]]
    assert runs[["rival", "lowest", "n_clear"]].to_numpy().tolist() == expected


def test_the_balanced_error_weighs_the_classes_equally():
    counts = pd.DataFrame({"label": list("aab"), "n_samples": [4, 4, 2], "n_errors": [1, 0, 1]})
    errors = summarise_slide_errors(counts.assign(predictor="p", held_out="slides"))
    assert errors.iloc[0].tolist() == [2 / 10, (1 / 8 + 1 / 2) / 2]
