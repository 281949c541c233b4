"""What commit 3ff58b5 stored opens whole, and predicts as it did."""

import contextlib
import json
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

import rhsac
from tests.released.write_3ff58b5 import CASES, VALIDATED_CASES, run_command

STORED = Path(__file__).parent / "3ff58b5"
READ_OPTIONS = ["--label", "label", "--groups", "patient", "--scale", "counts"]

each_case = pytest.mark.parametrize("case", CASES)
each_validated_case = pytest.mark.parametrize("case", VALIDATED_CASES)
each_model_kind = pytest.mark.parametrize("kind", ["clusters", "panel"])


def assert_equals_stored(actual, path, tolerance=1e-10):
    expected = pd.read_csv(path)
    pd.testing.assert_frame_equal(
        actual[expected.columns], expected, check_dtype=False, rtol=0, atol=tolerance
    )


@each_case
@each_model_kind
def test_the_command_predicts_as_released(case, kind, tmp_path):
    model_directory, scale = STORED / case / kind, CASES[case][0]
    out = shutil.copy(model_directory / "predictions.csv", tmp_path)
    cohort = STORED / case / "cohort.csv"
    run_command("predict", model_directory, cohort, "--scale", scale, "--out", out, "--force")
    assert_equals_stored(pd.read_csv(out), model_directory / "predictions.csv")


@each_case
@each_model_kind
def test_a_model_predicts_as_released_before_and_after_it_is_saved_again(case, kind, tmp_path):
    model_directory = STORED / case / kind
    stored_model = rhsac.read_model(model_directory)
    stored_model.save(tmp_path / "model.json")
    for model in (stored_model, rhsac.read_model(tmp_path)):
        new = rhsac.load_new(
            STORED / case / "cohort.csv", model.preparation, model.features, scale=CASES[case][0]
        )
        predictions = model.predict(new.X).rename_axis("sample").reset_index()
        assert_equals_stored(predictions, model_directory / "predictions.csv")


@each_case
@each_model_kind
def test_a_model_keeps_its_documented_attributes_and_formula(case, kind):
    model_directory = STORED / case / kind
    model = rhsac.read_model(model_directory)
    record = json.loads((model_directory / "model.json").read_bytes())
    for name in ("method", "classes", "positive", "found", "panel", "shares", "clusters"):
        assert getattr(model, name) == record[name]
    np.testing.assert_array_equal(model.weights, record["weights"])
    np.testing.assert_array_equal(model.intercepts, record["intercepts"])
    assert model.preparation["scale"] == record["preparation"]["scale"]
    assert f"{model.formula()}\n" == (model_directory / "formula.txt").read_text()


@each_validated_case
def test_a_study_opens_whole_before_and_after_it_is_saved_again(case, tmp_path):
    directory = STORED / case / "cohort"
    record = json.loads((directory / "study.json").read_bytes())
    stored_study = rhsac.load(directory)
    replaced_directory = stored_study.save(shutil.copytree(directory, tmp_path / "study"))
    for study in (stored_study, rhsac.load(replaced_directory)):
        np.testing.assert_array_equal(study.X, np.load(directory / "values.npy"))
        assert study.X.index.tolist() == record["index"]["data"]
        assert study.X.columns.tolist() == record["columns"]["data"]
        assert study.y.tolist() == record["y"]["data"]
        assert study.groups.tolist() == record["groups"]["data"]
        assert study.samples.to_dict("list") == record["samples"]
        assert study.quality.to_dict("list") == record["quality"]
        for name in ("name", "title", "kind", "positive", "species", "notes", "batch"):
            assert getattr(study, name) == record[name]
        assert study.preparation == record["preparation"]


@each_validated_case
@each_model_kind
def test_a_saved_study_is_validated_as_released(case, kind):
    validation = rhsac.validate(STORED / case / kind, rhsac.load(STORED / case / "cohort"))
    # A study of format 2 holds only prepared values, rounded to six decimals.
    assert_equals_stored(validation.held_out, STORED / case / kind / "held_out.csv", 1e-4)


def test_a_recalibrated_model_predicts_as_released(tmp_path):
    out = tmp_path / "predictions.csv"
    run_command("predict", STORED / "validation", STORED / "counts" / "study.csv", "--out", out)
    assert_equals_stored(pd.read_csv(out), STORED / "recalibrated_predictions.csv")


def test_the_notebook_of_a_report_runs():
    notebook = nbformat.read(STORED / "report" / "notebooks" / "study_analysis.ipynb", 4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    namespace = {}
    with contextlib.chdir(STORED / "report" / "notebooks"):
        exec(code, namespace)
    summary = pd.read_csv(STORED / "report" / "tables" / "summary.csv")
    assert namespace["analysis"].verdict == summary.at[0, "verdict"] == "found"


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("report", ["analyze", STORED / "counts" / "study.csv", "--panel", 3, "--repeats", 1]),
        ("validation", ["validate", STORED / "report", STORED / "counts" / "cohort.csv"]),
    ],
)
def test_force_replaces_only_the_files_that_the_release_wrote(name, command, tmp_path):
    out = shutil.copytree(STORED / name, tmp_path / name)
    (out / "tables" / "mine.csv").write_text("kept")
    obsolete = out / {"report": "tables/errors.csv", "validation": "model.json"}[name]
    assert obsolete.exists()
    run_command(*command, *READ_OPTIONS, "--out", out, "--force")
    assert not obsolete.exists()
    assert (out / "tables" / "mine.csv").read_text() == "kept"
    assert (out / "report.html").read_bytes() != (STORED / name / "report.html").read_bytes()
