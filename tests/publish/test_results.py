import dataclasses
import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.publish import results, runner, sources
from rhsac.publish.agreement import list_differences

TABLE = pd.DataFrame({"name": ["=A1", "007", "NA"], "n": [1, 2, 3], "rate": [0.1, np.nan, 1 / 3]})
NEWER_MANIFEST = '{"format": 2, "files": ["t.csv"]}'


@pytest.fixture(scope="module")
def study():
    return rhsac.load("simulated")


def save_result(out, study, parameters=None, **tables):
    tables = tables or {"t": TABLE}
    results.save(out, study, experiment="e", parameters=parameters or {}, tables=tables)
    return out and results.read(out)


def test_tables_and_parameters_round_trip(workspace, study):
    save_result(
        workspace / "results/simulated/e",
        study,
        {"deltas": np.array([0.9, 1.0]), "seed": np.int64(2)},
    )
    result = results.collect("e")["simulated"]
    pd.testing.assert_frame_equal(result["t"], TABLE)
    assert result.parameters == {"deltas": [0.9, 1.0], "seed": 2}
    assert result.provenance["checksum"] == study.checksum()
    assert result.path == workspace / "results" / "simulated" / "e"


def test_a_local_result_takes_precedence_over_the_stored_one(workspace, study):
    assert results.find("e", "simulated") is None
    save_result(results.STORED / "simulated" / "e", study)
    assert "stored" in results.find("e", "simulated").source_note
    save_result(workspace / "results/simulated/e", study)
    assert not results.find("e", "simulated").stored


@pytest.mark.parametrize("name", ["simulated", "Simulated"])
def test_manual_runs_get_separate_directories_and_print_them(
    workspace, study, capsys, monkeypatch, name
):
    save_result(workspace / "results/simulated/e", study, {"seed": 0})
    for seed in (1, 2):
        save_result(None, dataclasses.replace(study, name=name), {"seed": seed})
    assert results.find("e", "simulated").parameters == {"seed": 0}
    output = capsys.readouterr().out
    paths = re.findall(r"Saved in (.+)", output)
    assert [results.read(path).parameters["seed"] for path in paths] == [1, 2]
    monkeypatch.setenv("RHSAC_RESULTS", "to be restored")
    exec(output[output.rindex("import os") :])
    assert results.find("e", name).parameters == {"seed": 2}


def test_a_users_own_study_is_found_under_its_name(workspace, study, capsys):
    save_result(None, dataclasses.replace(study, name="ours", kind="user"))
    assert str(results.find("e", "ours").path) in capsys.readouterr().out


def test_a_users_study_never_replaces_one_of_the_papers(workspace, study):
    save_result(
        workspace / "results/stomach/e", dataclasses.replace(study, name="stomach", kind="user")
    )
    assert results.collect("e") == {}


def test_saving_again_drops_old_tables_and_keeps_a_users_file(workspace, study):
    save_result(workspace / "out", study, old=TABLE)
    (workspace / "out" / "notes.csv").write_text("mine")
    save_result(workspace / "out", study, new=TABLE)
    names = {path.name for path in (workspace / "out").iterdir()}
    assert names == {"new.csv", "notes.csv", "provenance.json"}


def test_a_failed_save_leaves_the_earlier_result(workspace, study):
    save_result(workspace / "out", study)
    with pytest.raises(AttributeError):
        save_result(workspace / "out", study, t=TABLE.head(1), broken=None)
    pd.testing.assert_frame_equal(results.read(workspace / "out")["t"], TABLE)


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda out: (out / "provenance.json").write_text(NEWER_MANIFEST), "not in format 1"),
        (lambda out: (out / "provenance.json").write_text('{"format": 1}'), "Cannot read"),
        (lambda out: (out / "provenance.json").write_text('{"form'), "Cannot read"),
        (lambda out: (out / "t.csv").unlink(), "lack t.csv"),
    ],
)
def test_corrupt_results_are_refused_and_can_be_replaced(workspace, study, corrupt, message):
    corrupt(save_result(workspace / "out", study).path)
    with pytest.raises(rhsac.InputError, match=message):
        results.read(workspace / "out")
    assert "t" in save_result(workspace / "out", study)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(rate=TABLE["rate"] + 1e-9), None),
        (TABLE.assign(rate=TABLE["rate"] + 1e-4), "rate differs in 2 of 3 rows"),
        (TABLE.assign(rate=TABLE["rate"].fillna(0)), "rate differs in 1 of 3 rows; row 2"),
        (TABLE.assign(n=[1, 2, 4]), "row 3 was 3 and is 4"),
        (TABLE.assign(name=["=A1", "7", "NA"]), "name differs"),
        (TABLE.head(2), "3 rows and are 2"),
        (TABLE.drop(columns="n"), "the columns were"),
    ],
)
def test_names_and_counts_must_be_equal_and_rates_close(workspace, study, table, message):
    messages = list_differences(
        save_result(workspace / "a", study), save_result(workspace / "b", study, t=table)
    )
    assert [message in line for line in messages] == ([True] if message else [])


def test_input_parameters_code_and_recipes_make_a_run_due_but_presentation_does_not(
    root, workspace, study, write_notebook, monkeypatch, request
):
    package = root / "package"
    computing_files = ["methods/loop.py", "analysis/run.py", "data/catalog/recipes.toml"]
    presentation_files = ["plots/errors.py", "analysis/report/text.py", "answers/atlas.toml"]
    for name in computing_files + presentation_files:
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text("")
    monkeypatch.setattr(sources, "PACKAGE", package)
    monkeypatch.setenv("RHSAC_DATA", str(workspace))
    request.addfinalizer(runner.hash_library.cache_clear)
    notebook = root / "notebooks/experiments/pathways.py"
    write_notebook(notebook, "# %%\nx = 1\n")

    def create_run(checksum="a", **parameters):
        runner.hash_library.cache_clear()
        return runner.Run("pathways", "simulated", checksum, workspace / "out", parameters)

    def record_fingerprint():
        provenance = save_result(workspace / "out", study).provenance | {
            "fingerprint": create_run().compute_fingerprint()
        }
        (workspace / "out" / "provenance.json").write_text(json.dumps(provenance))
        assert not create_run().is_due()

    assert create_run().is_due()
    record_fingerprint()
    assert create_run("b").is_due()
    assert create_run(seed=1).is_due()
    for name in presentation_files:
        (package / name).write_text("colour = 1")
    assert not create_run().is_due()
    for change in (
        *(partial((package / name).write_text, "step = 1") for name in computing_files),
        lambda: write_notebook(notebook, "# %%\nx = 2\n"),
        lambda: (workspace / "KEGG_2021_Human.gmt").write_text("A pathway\t\tGENE\n"),
    ):
        change()
        assert create_run().is_due()
        record_fingerprint()
