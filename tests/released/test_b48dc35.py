"""What commit b48dc35 stored opens whole, and predicts as it did."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.analysis.model.predictor import read_model
from rhsac.cli import main
from rhsac.output.atomic import list_relative_paths
from rhsac.output.directory import lock_output_directory
from rhsac.output.tables import read_csv
from rhsac.publish import results
from tests.released.write_b48dc35 import SCALES

STORED = Path(__file__).parent / "b48dc35"


def assert_as_released(predictions, directory):
    expected = read_csv(directory / "predictions.csv")
    pd.testing.assert_frame_equal(predictions[expected.columns], expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("scale", SCALES)
def test_the_command_predicts_as_it_did(scale, tmp_path):
    directory, out = STORED / "models" / scale, tmp_path / "predictions.csv"
    shutil.copy(directory / "predictions.csv", out)
    arguments = ["predict", directory, directory / "new.csv", "--out", out, "--force"]
    assert main(list(map(str, arguments))) == 0
    assert_as_released(read_csv(out), directory)


@pytest.mark.parametrize("scale", SCALES)
def test_a_model_read_in_python_predicts_as_it_did(scale):
    directory = STORED / "models" / scale
    model = read_model(directory)
    assert model.preparation["scale"] == scale
    new = rhsac.load_new(
        directory / "new.csv", model.preparation, model.members["feature"].tolist()
    )
    assert_as_released(model.predict(new.X).rename_axis("sample").reset_index(), directory)


@pytest.mark.parametrize(("name", "kind"), [("study", "user"), ("study_with_pairs", "paper")])
def test_a_study_opens_whole(name, kind, tmp_path):
    table = pd.read_csv(STORED / "made_up.csv", index_col=0)
    record = json.loads((STORED / name / "study.json").read_bytes())
    opened = rhsac.load(STORED / name)
    saved_over = opened.save(shutil.copytree(STORED / name, tmp_path / name))
    for study in (opened, rhsac.load(saved_over)):
        np.testing.assert_array_equal(study.X, table.drop(columns=["label", "patient"]))
        assert study.X.index.tolist() == table.index.tolist()
        assert study.y.tolist() == table["label"].tolist()
        assert study.groups.tolist() == table["patient"].tolist()
        assert (study.kind, study.positive) == (kind, record["positive"])
        assert (study.notes, study.preparation) == (record["notes"], record["preparation"])
        assert study.samples.to_dict("list") == record["samples"]
        assert study.quality.to_dict("list") == record["quality"]


def test_a_results_directory_opens_is_recomputed_and_can_be_replaced(tmp_path):
    result, study = results.read(STORED / "results"), rhsac.load(STORED / "study")
    saved_checksum = json.loads((STORED / "study" / "study.json").read_bytes())["checksum"]
    assert result.provenance["checksum"] == saved_checksum
    recomputed = rhsac.delta_sweep(
        study.X, study.y, n_clusters=2, n_bootstraps=5, groups=study.groups
    )
    pd.testing.assert_frame_equal(
        result["errors"], recomputed, check_dtype=False, rtol=0, atol=1e-12
    )
    out = shutil.copytree(STORED / "results", tmp_path / "results")
    results.save(out, study, experiment="delta_sweep", parameters={}, tables={"new": recomputed})
    assert list_relative_paths(out) == ["new.csv", "provenance.json"]


def test_a_report_directory_can_be_replaced(tmp_path):
    shutil.copy(STORED / "run.json", tmp_path)
    for name in [*json.loads((STORED / "run.json").read_bytes())["files"], "tables/mine.csv"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with (
        lock_output_directory(tmp_path, "run.json") as directory,
        directory.create_draft({}) as draft,
    ):
        (draft / "report.html").write_text("new")
    assert list_relative_paths(tmp_path) == ["report.html", "run.json", "tables/mine.csv"]
