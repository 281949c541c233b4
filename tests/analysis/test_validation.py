"""A saved model in another cohort."""

import json
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from sklearn import metrics

import rhsac
from rhsac.data import loading
from rhsac.output.tables import read_csv
from tests.analysis.model.models import (
    convert_to_raw,
    fit_cluster_model,
    fit_panel_model,
    run_command,
    simulate_cohort,
)
from tests.analysis.model.test_predictor import FORMAT_1_PATH, simulate_split_study


def load_study(frame, **options):
    return rhsac.load(frame, label="state", **options)


@pytest.fixture(scope="module")
def model():
    return fit_cluster_model(load_study(simulate_cohort(0)))[0]


def simulate_other_platform(seed, n=60):
    """Each feature has a bias of its own, which here favours one class."""
    frame = simulate_cohort(seed, n)
    frame.iloc[:, :8] += np.resize([2, -1], 8)
    return frame


def test_the_figures_are_those_of_the_model_s_own_predictions(model):
    new = simulate_cohort(1)
    result, predictions = rhsac.validate(model, load_study(new)), model.predict(new)
    row, truth = result.summary.iloc[0], new["state"]
    assert row["auc"] == pytest.approx(metrics.roc_auc_score(truth, predictions["score"]))
    assert row["error"] == pytest.approx((predictions["predicted"] != truth).mean())
    assert (row["copies"], row["shifted"], result.cautions) == (0, False, [])
    assert "better than chance" in repr(result) and result.recalibrated is None
    first, means = result.members.iloc[0], new.groupby("state").mean().diff().iloc[1]
    assert first["change"] == pytest.approx(means[first["feature"]])
    means = simulate_cohort(0).groupby("state").mean().diff().iloc[1]
    assert first["change_in_study"] == pytest.approx(means[first["feature"]])


def test_labels_without_meaning_are_no_finding(model):
    result = rhsac.validate(model, load_study(simulate_cohort(1, effect=0)), recalibrate=True)
    assert "not shown to work" in str(result) and not result.recalibrated.found


@pytest.mark.parametrize("fit_model", [fit_cluster_model, fit_panel_model])
@pytest.mark.parametrize("scale", ["counts", "ct"])
def test_validate_and_predict_give_a_sample_the_same_score(fit_model, scale):
    model = fit_model(load_study(convert_to_raw(simulate_cohort(0), scale), scale=scale))[0]
    new = convert_to_raw(simulate_cohort(1), scale)
    new.iloc[0, new.columns.get_loc(model.features[0])] = 0
    extra = {f"hsa-miR-{8000 + j}": new.iloc[:, j] for j in range(9, 30)}
    new = new[[*model.features, "state"]] if model.panel else new.assign(**extra)
    X = rhsac.load_new(new, model.preparation, model.features).X
    result = rhsac.validate(model, load_study(new, scale=scale))
    np.testing.assert_allclose(result.held_out["score"], model.predict(X)["score"], atol=1e-12)


def test_a_cohort_whose_values_were_edited_is_validated_on_the_edited_values():
    model = fit_cluster_model(load_study(convert_to_raw(simulate_cohort(0), "counts")))[0]
    cohort = load_study(convert_to_raw(simulate_cohort(1), "counts"))
    cohort.X[model.features[0]] += 3
    result = rhsac.validate(model, cohort)
    np.testing.assert_allclose(result.held_out["score"], model.predict(cohort.X)["score"])
    assert "keep their own normalisation" in result.notes[-1]


def test_the_command_reads_the_cohort_once_and_takes_an_ambiguous_scale_from_the_model(
    tmp_path, monkeypatch
):
    model = fit_cluster_model(load_study(convert_to_raw(simulate_cohort(0), "ct"), scale="ct"))[0]
    model.save(tmp_path / "model.json")
    convert_to_raw(simulate_cohort(1), "ct").to_csv(tmp_path / "new.csv")
    monkeypatch.setattr(loading, "read_table", read_table := Mock(wraps=loading.read_table))
    arguments = [tmp_path / "new.csv", "--label", "state", "--out", tmp_path / "out"]
    assert run_command("validate", tmp_path / "model.json", *arguments)[0] == 0
    assert read_table.call_count == 1
    assert read_csv(tmp_path / "out/tables/summary.csv").at[0, "auc"] > 0.9


@pytest.mark.parametrize("fit_model", [fit_cluster_model, fit_panel_model])
def test_recalibration_corrects_the_cut_off_and_leaves_the_ranking(fit_model):
    model = fit_model(load_study(simulate_cohort(0)))[0]
    other = convert_to_raw(simulate_other_platform(1), "ct").rename(
        columns=lambda name: name.removeprefix("hsa-")
    )
    result = rhsac.validate(model, load_study(other, scale="ct"), recalibrate=True)
    row, new = result.summary.iloc[0], result.recalibrated
    assert row["shifted"] and row["auc"] > 0.85
    assert row["balanced_error"] > 0.4 and row["recalibrated_balanced_error"] < 0.2
    third = convert_to_raw(simulate_other_platform(2, 400), "ct")
    predictions = new.predict(rhsac.load_new(third, new.preparation, new.features).X)
    error = (predictions["predicted"] != third["state"]).mean()
    assert row["recalibrated_low"] < error < row["recalibrated_high"]
    for seen in (load_study(simulate_cohort(0)), result.study):
        assert rhsac.validate(new, seen).summary.at[0, "copies"] == 60


def test_a_new_cut_off_is_not_judged_on_the_samples_that_set_it(model):
    pairs = []
    for seed in range(1, 9):
        study = load_study(simulate_cohort(seed, 10, effect=0.4))
        result = rhsac.validate(model, study, recalibrate=True)
        apparent = (result.recalibrated.predict(study.X)["predicted"] != study.y).mean()
        pairs.append((result.summary.at[0, "recalibrated_error"], apparent))
    held_out, apparent = np.mean(pairs, axis=0)
    assert held_out > apparent
    with pytest.raises(rhsac.InputError, match="at least 3 independent"):
        rhsac.validate(model, load_study(simulate_cohort(1, 4)), recalibrate=True)


@pytest.mark.parametrize("whole", [True, False])
def test_copies_of_training_samples_are_found_under_other_names(whole):
    training = convert_to_raw(simulate_cohort(0), "ct")
    model = fit_panel_model(load_study(training, scale="ct"))[0]
    mixed = pd.concat([training[:4], convert_to_raw(simulate_cohort(1), "ct")]).rename("x{}".format)
    mixed = mixed.round(1) if whole else mixed[[*model.features, "state"]]
    result = rhsac.validate(model, load_study(mixed.rename(columns=str.lower), scale="ct"))
    assert result.held_out["copy"].tolist() == [True] * 4 + [False] * 60
    assert "no independent test" in str(result) and "Without them the AUC" in result.cautions[0]


def test_a_model_holds_no_sample_s_name(model, tmp_path):
    model.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert "s0x" not in text and len(json.dumps(model.training["samples"])) < 60 * 90 + 64 * 40


@pytest.mark.parametrize(
    ("normal", "tumour", "classes"),
    [
        ("Normal", "TUMOR", None),
        ("Healthy", "Adenoma", None),
        ("normal", "a", None),
        ("1", "0", {0: "tumour"}),
        ("tumour", "normal", {"tumour": "normal", "normal": "tumour"}),
    ],
)
def test_classes_may_have_other_names(model, normal, tumour, classes):
    new = simulate_cohort(1).replace({"normal": normal, "tumour": tumour})
    result = rhsac.validate(model, load_study(new), classes=classes)
    assert result.held_out["label"].tolist() == simulate_cohort(1)["state"].tolist()


@pytest.mark.parametrize("labels", [["a", "b"], ["normal", "tumour", "polyp"]])
def test_classes_that_cannot_be_told_are_asked_about(model, labels):
    with pytest.raises(rhsac.InputError, match="Say which is which.*--as"):
        rhsac.validate(model, load_study(simulate_cohort(1).assign(state=np.resize(labels, 60))))


def test_three_classes_and_a_model_of_format_1_get_a_report(tmp_path):
    study, X = simulate_split_study(3)
    other = rhsac.Study(X, rhsac.simulate(120, 40, n_classes=3, effect=1.0).y[X.index])
    result = rhsac.validate(fit_panel_model(study)[0], other, recalibrate=True)
    assert len(result.accuracy.classes) == 3 and result.save(tmp_path / "a").is_file()
    old = rhsac.read_model(FORMAT_1_PATH)
    X = pd.DataFrame(
        np.random.RandomState(0).normal(8, 3, (300, len(old.features))), columns=old.features
    )
    result = rhsac.validate(
        FORMAT_1_PATH, rhsac.Study(X, old.predict(X)["predicted"]), recalibrate=True
    )
    assert result.summary.at[0, "error"] == 0 and "brier" not in result.summary
    assert "format 1" in result.save(tmp_path / "b").read_text(encoding="utf-8")
    assert rhsac.read_model(tmp_path / "b").predict(X).filter(like="probability").shape == (300, 3)


def test_the_command_writes_a_report_and_spares_the_model(tmp_path):
    def simulate_ct(seed):
        return convert_to_raw(simulate_cohort(seed), "ct").assign(
            U6=lambda table: table.iloc[:, 20] - 3
        )

    study = load_study(simulate_ct(0), reference="U6")
    model = fit_cluster_model(replace(study, title="<i>first</i>"))[0]
    model.save(tmp_path / "first/model.json")
    simulate_ct(1).replace({"normal": "<b>", "tumour": ">=2"}).to_csv(tmp_path / "new.csv")
    arguments = ["validate", tmp_path / "first", tmp_path / "new.csv", "--label", "state", "--out"]
    out = tmp_path / "second"
    assert "--as" in run_command(*arguments, out)[1] and not out.exists()
    assert "model itself" in run_command(*arguments, tmp_path / "first", "--force")[1]
    status, printed = run_command(*arguments, out, "--as", ">=2=tumour", "--recalibrate")
    assert status == 0 and "Warning" not in printed and "New cut-off" in printed
    page = BeautifulSoup((out / "report.html").read_bytes(), "html.parser")
    assert not page.find(["b", "i"]) and len(page.find_all("img")) == 4
    expected = model.predict(load_study(simulate_ct(1), reference="U6").X)["score"]
    np.testing.assert_allclose(read_csv(out / "tables/held_out.csv")["score"], expected)
    expected_columns = {"auc", "auc_low", "auc_high", "error", "balanced_error"}
    assert expected_columns < set(read_csv(out / "tables/summary.csv"))
    assert run_command("predict", out, tmp_path / "new.csv")[0] == 0
    assert "--force" in run_command(*arguments, out, "--positive", ">=2")[1]
    assert run_command(*arguments, out, "--positive", ">=2", "--force")[0] == 0
    assert not (out / "model.json").exists()
