"""Predictions from class scores, and the command that predicts."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import rhsac
from rhsac.analysis.model.checks import measure_shift
from rhsac.analysis.model.linear import build_prediction_table
from rhsac.output.tables import read_csv
from tests.analysis.model.models import (
    convert_to_raw,
    fit_cluster_model,
    fit_panel_model,
    run_command,
    simulate_cohort,
)


def test_the_class_ignores_the_shares_and_the_probabilities_use_them():
    two = build_prediction_table(
        np.log([[3, 1], [1, 1], [1, 2]]), ["case", "well"], "case", [0.1, 0.9]
    )
    assert two["predicted"].tolist() == ["case", "well", "well"]
    np.testing.assert_allclose(two["score"], np.log([3, 1, 0.5]))
    np.testing.assert_allclose(two["probability case"], [0.25, 0.1, 1 / 19])
    three = build_prediction_table(np.log([[1, 6, 2]]), [7, 8, 9], 9, [0.5, 0.25, 0.25]).iloc[0]
    assert three.tolist() == pytest.approx([8, np.log(3), 0.2, 0.6, 0.2])


def test_a_shift_is_told_from_another_mix_of_classes():
    model = fit_cluster_model(rhsac.load(simulate_cohort(0, effect=2), label="state"))[0]

    def is_shifted(X):
        return measure_shift(model, X).is_significant

    for new in map(simulate_cohort, range(1, 6), [60] * 5, [80] * 5, [2] * 5, strict=True):
        assert not any(map(is_shifted, (new, new[::2], new[1::2], new[:4], new[:1])))
        assert is_shifted(new[model.features] + 1.5) and is_shifted(new[model.features][:8] - 1.5)


@pytest.fixture
def saved(tmp_path):
    """A directory with a model, and new samples whose names a spreadsheet would run or change."""
    model = fit_cluster_model(rhsac.load(simulate_cohort(0), label="state"))[0]
    model.save(tmp_path / "model.json")
    new = simulate_cohort(1).drop(columns="state").rename({"s1x0": "=1+1", "s1x1": "007"})
    new.to_csv(tmp_path / "new.csv")
    return model, new


def test_predictions_are_written_as_csv_or_as_a_workbook(saved, tmp_path):
    predict = ["predict", tmp_path, tmp_path / "new.csv", "--out"]
    expected = saved[0].predict(saved[1]).rename_axis("sample").reset_index()
    for name, read in (("p.csv", read_csv), ("p.XLSX", pd.read_excel)):
        runs = [run_command(*predict, tmp_path / name, *force) for force in ([], [], ["--force"])]
        assert [status for status, _ in runs] == [0, 1, 0] and "Warning" not in runs[0][1]
        pd.testing.assert_frame_equal(read(tmp_path / name), expected, check_dtype=False)
    assert openpyxl.load_workbook(tmp_path / "p.XLSX").active["A2"].data_type == "s"
    assert "not as .xls" in run_command(*predict, tmp_path / "p.xls")[1]
    saved[1].to_excel(tmp_path / "users_file.xlsx")
    for users_file in ("users_file.xlsx", "new.csv"):
        assert (
            "does not hold predictions"
            in run_command(*predict, tmp_path / users_file, "--force")[1]
        )


def test_predict_warns_of_a_shift_and_suggests_what_to_do_without_a_member(saved, tmp_path):
    model, new = saved
    (new + 1.5).to_csv(tmp_path / "new.csv")
    status, printed = run_command("predict", tmp_path, tmp_path / "new.csv")
    assert status == 0 and "shifted" in printed and "--recalibrate" in printed
    new.drop(columns=model.features[0]).to_csv(tmp_path / "new.csv")
    status, printed = run_command("predict", tmp_path, tmp_path / "new.csv")
    assert status == 1 and model.features[0] in printed and "--for" in printed


def test_a_panel_from_an_array_takes_ct_values_only_when_told():
    model = fit_panel_model(rhsac.load(simulate_cohort(0), label="state"))[0]
    ct = convert_to_raw(simulate_cohort(1), "ct")[model.features]
    with pytest.raises(rhsac.InputError, match="may be Ct values"):
        rhsac.load_new(ct, model.preparation, model.features)
    new = rhsac.load_new(ct, model.preparation, model.features, scale="ct")
    expected = model.predict(simulate_cohort(1))["score"]
    np.testing.assert_allclose(model.predict(new.X)["score"], expected, atol=0.05)
    assert "cut-off seldom holds" in new.notes[-1]
