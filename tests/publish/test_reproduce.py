import _thread
import json
import signal
import threading
import time

import joblib
import psutil
import pytest

from rhsac.cli import main
from rhsac.data.catalog.recipes import COHORTS, RECIPES
from rhsac.publish import plan, reproduce, results

EXPERIMENT = """
    # %% [markdown]
    # # An experiment

    # %% tags=["parameters"]
    study = "simulated"
    out = None
    seed = 0
    deltas = [0.9, 1.0]
    fail = False

    # %%
    import pandas as pd

    import rhsac
    from rhsac.publish import results

    assert "leftover" not in globals()
    leftover = 1
    if fail:
        raise rhsac.InputError("Failure requested.")
    table = pd.DataFrame({"delta": deltas, "seed": seed})
    results.save(
        out, rhsac.load(study), experiment="first", parameters={"seed": seed}, tables={"t": table}
    )
"""


@pytest.fixture
def experiment_path(root, write_notebook):
    path = root / "notebooks/experiments/first.py"
    write_notebook(path, EXPERIMENT)
    return path


def test_a_run_is_repeated_only_when_due_and_a_failure_keeps_it(
    experiment_path, write_notebook, capsys
):
    def is_rerun(*arguments, status=0):
        assert main(["reproduce", "simulated", *arguments]) == status
        return "1 to run" in capsys.readouterr().out

    assert is_rerun()
    result = results.find("first", "simulated")
    assert not result.stored
    assert "injected-parameters" in (result.path / "notebook.ipynb").read_text()

    write_notebook(experiment_path, EXPERIMENT.replace("An experiment", "Other prose"))
    assert not is_rerun("-p", "seed=0", "-p", "fail=false")
    write_notebook(experiment_path, EXPERIMENT.replace("if fail:", "if not fail:"))
    assert is_rerun(status=1)
    assert results.find("first", "simulated").provenance == result.provenance
    reasons = json.loads((result.path.parent / "not_run.json").read_text())
    assert reasons == {"first": "Failure requested."}


def test_other_parameters_get_a_separate_directory(experiment_path, workspace, capsys):
    assert main(["reproduce", "simulated", "-p", "seed=3", "-p", "deltas=1"]) == 0
    (directory,) = (workspace / "results" / "mine").iterdir()
    assert f"Saved in {directory};" in capsys.readouterr().out
    assert results.find("first", "simulated") is None
    table = results.read(directory / "simulated" / "first")["t"]
    assert table.to_dict("list") == {"delta": [1.0], "seed": [3]}

    assert main(["reproduce", "simulated", "-p", "deltas=1.0", "-p", "seed=3"]) == 0
    assert "0 to run, 1 up to date" in capsys.readouterr().out
    assert reproduce.choose_results_directory(reproduce.select_runs(), {"seed": 4}) not in (
        directory,
        results.get_results_directory(),
    )


@pytest.mark.parametrize("is_local", [False, True])
def test_raw_arrays_are_downloaded_only_when_named(workspace, monkeypatch, is_local):
    monkeypatch.setattr(
        "rhsac.data.catalog.recipes.find_local_files", lambda name: [name] * is_local
    )
    monkeypatch.setattr(
        reproduce.sources, "list_experiment_names", lambda: ["atlas", "panel_transfer"]
    )
    (workspace / "results" / "prostate_raw" / "atlas").mkdir(parents=True)
    for selection in (
        reproduce.select_runs(),
        reproduce.select_runs([], ["atlas"]),
        reproduce.select_book_runs(),
        reproduce.select_stored_runs([], []),
    ):
        assert ("prostate_raw" in selection) == is_local
    partner = "tcga_prad_tumour"
    assert ("panel_transfer" in reproduce.select_runs([partner])[partner]) == is_local
    requested = reproduce.select_stored_runs([partner, "prostate_raw"], [])
    assert requested == {"prostate_raw": ["atlas"], partner: ["atlas", "panel_transfer"]}


def test_the_book_skips_the_atlas_and_the_check_selects_a_subset(workspace, monkeypatch):
    monkeypatch.setattr("rhsac.data.catalog.recipes.find_local_files", lambda name: [])

    def list_studies(selection, experiment="atlas"):
        return {study for study, names in selection.items() if experiment in names}

    series = {"blood_ms", "prostate", "stomach"}
    assert list_studies(reproduce.select_runs()) == {*COHORTS, *series}
    assert list_studies(reproduce.select_runs(), "delta_sweep") == set(RECIPES) - {"prostate_raw"}
    assert "delta_sweep" not in reproduce.select_runs(["serum_lynch"])["serum_lynch"]
    assert reproduce.select_runs(["simulated"], ["atlas"]) == {"simulated": ["atlas"]}
    assert list_studies(reproduce.select_stored_runs([], [])) == set(COHORTS)
    subset = reproduce.select_checked_runs()
    assert list_studies(subset) == set(plan.CHECKED_COHORTS)
    assert len(list_studies(subset, "delta_sweep")) == 4
    assert set(reproduce.select_book_runs()) == {*series, "simulated"}
    assert list_studies(reproduce.select_book_runs()) == series
    (workspace / "results" / "serum_lynch" / "atlas").mkdir(parents=True)
    assert reproduce.select_book_runs()["serum_lynch"] == ["atlas"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "sede=1"], "Unknown notebook parameter 'sede'. Choose from: deltas, fail"),
        (["-p", "out=elsewhere"], "Unknown notebook parameter 'out'"),
        (["-p", "seed=one"], "seed takes an integer"),
        (["-p", "seed=0.5"], "seed takes an integer"),
        (["-p", "deltas=0.9,high"], "deltas takes a number"),
        (["GSE1"], "Unknown study 'GSE1'"),
        (["--only", "second"], "Choose from: first."),
        (["simulated", "--store"], "stores no results of any experiment for simulated"),
        (["first"], "first is an experiment, not a study. Write: --only first"),
        (["--check", "-p", "seed=1"], "omit -p"),
    ],
)
def test_bad_arguments_get_one_message(experiment_path, workspace, capsys, arguments, message):
    assert main(["reproduce", *arguments]) == 1
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1
    assert not list(workspace.iterdir())


def test_an_unavailable_study_is_skipped_with_a_reason(experiment_path, capsys):
    assert main(["reproduce", "stomach"]) == 1
    assert "GSE28700" in capsys.readouterr().err
    text = results.describe_missing_results("first")
    assert "downloads are turned off" in text
    assert "https://" not in text
    assert "`rhsac reproduce " in text
    assert results.collect("first") == {}


def test_ctrl_c_kills_the_kernel_and_keeps_completed_runs(
    experiment_path, write_notebook, workspace, capsys, monkeypatch, request
):
    # A shell starts its background jobs with Ctrl-C ignored.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous_handler))
    monkeypatch.setattr(joblib, "cpu_count", lambda: 1)
    pid_file, provenance_file = (
        workspace / "pid",
        workspace / "results/simulated/first/provenance.json",
    )
    blocking_code = f"""
    import os, pathlib, signal, time
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    pathlib.Path({str(pid_file)!r}).write_text(str(os.getpid()))
    time.sleep(600)
    """
    second = experiment_path.with_name("second.py")
    write_notebook(second, EXPERIMENT + blocking_code)

    def send_interrupt():
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not (pid_file.exists() and provenance_file.exists()):
            time.sleep(0.1)
        time.sleep(0.1)
        _thread.interrupt_main()

    threading.Thread(target=send_interrupt, daemon=True).start()
    assert main(["reproduce", "simulated"]) == 130
    assert not psutil.pid_exists(int(pid_file.read_text()))
    assert [path.name for path in (workspace / "results/simulated").iterdir()] == ["first"]

    write_notebook(second, EXPERIMENT)
    capsys.readouterr()
    assert main(["reproduce", "simulated"]) == 0
    assert "1 to run, 1 up to date" in capsys.readouterr().out


def test_a_kernel_that_dies_fails_only_its_own_run(
    experiment_path, write_notebook, capsys, monkeypatch
):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 1)
    write_notebook(experiment_path, "# %%\nimport os\nos._exit(1)\n")
    write_notebook(experiment_path.with_name("second.py"), "# %%\nsaved = None\n")
    write_notebook(
        experiment_path.with_name("third.py"), '# %% tags=["parameters"]\nn = 1\n\n# %%\n1 / n\n'
    )
    assert main(["reproduce", "simulated", "-p", "n=0"]) == 1
    error = capsys.readouterr().err
    assert "Kernel died" in error
    assert "second: The notebook saved no results" in error
    assert error.endswith("third: with n=0: ZeroDivisionError: division by zero\n")
