"""Real recipes and the real sweep notebook, with a server on localhost in place of GEO."""

import rhsac
from rhsac.cli import main
from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import reproduce, results
from tests.geo_server import format_paper_series, format_series_matrix, geo, simulate_values  # noqa: F401

SWEEP = ["--only", "delta_sweep"]


def test_a_paper_series_goes_from_download_to_results(workspace, geo, monkeypatch):  # noqa: F811
    path = geo.add_series("GSE17846", format_paper_series("blood_ms"))
    assert main(["reproduce", "blood_ms", *SWEEP, "-p", "n_bootstraps=5"]) == 0
    assert geo.requests.count(path) == 1
    (directory,) = (workspace / "results" / "mine").iterdir()
    monkeypatch.setenv("RHSAC_RESULTS", str(directory))
    result = results.find("delta_sweep", "blood_ms")
    assert result.path == directory / "blood_ms" / "delta_sweep"
    assert (result.kind, result.parameters["n_bootstraps"]) == ("paper", 5)
    assert result["facts"].loc[0, ["n_samples", "n_features"]].tolist() == [41, 864]
    study = rhsac.load("blood_ms")
    expected = rhsac.delta_sweep(study.X, study.y, n_bootstraps=5)
    assert result["errors"]["b632plus"].tolist() == expected["b632plus"].tolist()
    assert "blood_ms" not in results.describe_missing_results("delta_sweep")


def test_only_a_series_that_downloads_and_does_not_fit_is_a_failure(
    workspace,
    geo,  # noqa: F811
    monkeypatch,
    capsys,
):
    monkeypatch.setattr(reproduce, "ALL_RECIPES", {"blood_ms": RECIPES["blood_ms"]})
    assert main(["reproduce", *SWEEP]) == 0
    assert "Not run: blood_ms" in capsys.readouterr().out

    geo.add_series("GSE17846", format_series_matrix("GSE17846", simulate_values(41, 20)))
    assert main(["reproduce", *SWEEP]) == 1
    assert capsys.readouterr().err.startswith("rhsac: blood_ms: ")
    assert "not run" in results.describe_missing_results("delta_sweep")
    assert results.collect("delta_sweep") == {}


def test_stored_results_are_checked_against_a_new_run(root, write_notebook, monkeypatch, capsys):
    studies = {"cervical": rhsac.simulate()}
    monkeypatch.setattr(reproduce, "load", lambda name: studies.get(name) or rhsac.load(name))
    write_notebook(
        root / "notebooks/experiments/count.py",
        """
        # %% tags=["parameters"]
        study = out = None

        # %%
        import rhsac
        from rhsac.publish import results

        simulated = rhsac.simulate()
        counts = simulated.y.value_counts().reset_index()
        results.save(out, simulated, experiment="count", parameters={}, tables={"counts": counts})
        """,
    )
    assert main(["reproduce", "--store"]) == 1
    assert [path.name for path in results.STORED.iterdir()] == ["cervical"], "the rest are missing"

    assert main(["reproduce", "cervical", "--store"]) == 0
    stored = results.STORED / "cervical" / "count"
    assert {path.name for path in stored.iterdir()} == {"counts.csv", "provenance.json"}
    table = stored / "counts.csv"
    table.write_text(table.read_text().replace("30", "31", 1))
    capsys.readouterr()
    assert main(["reproduce", "cervical", "--check"]) == 1
    assert capsys.readouterr().err == (
        "rhsac: cervical: count: counts.csv: count differs in 1 of 2 rows; row 1 was 31 and is 30\n"
    )
