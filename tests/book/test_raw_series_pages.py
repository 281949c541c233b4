"""The results of prostate_raw: its experiment, its page, and how it is counted with prostate."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.claims import paper, scorecard
from rhsac.claims.cohorts import Atlas
from rhsac.claims.collection import collect_real_results
from rhsac.claims.tables import summarise_runs, summarise_slide_errors
from rhsac.claims.text import describe_confounding, describe_raw_results
from rhsac.figures import study_page
from rhsac.publish import results, sources
from tests.book.pages import SMALL_FOLDS, SMALL_SWEEP, run_notebook

STORED = results.STORED


@pytest.fixture
def stored_results(monkeypatch, tmp_path):
    monkeypatch.setenv("RHSAC_RESULTS", str(tmp_path))
    return lambda experiment: results.find(experiment, "prostate_raw")


def test_a_slide_that_determines_the_class_has_no_error(tmp_path):
    study = rhsac.simulate(64, 20, effect=0)
    slides = study.y.astype(str) + (study.y.groupby(study.y).cumcount() % 4).astype(str)
    samples = pd.DataFrame({"slide": slides, "scan date": "2008-05-13"})
    saved = replace(study, samples=samples).save(tmp_path / "input")
    parameters = SMALL_SWEEP | SMALL_FOLDS | {"n_seeds": 2, "n_splits": 2}
    run_notebook(
        "notebooks/experiments/series_robustness", study=saved, out=tmp_path / "out", **parameters
    )
    result = results.read(tmp_path / "out")

    errors = summarise_slide_errors(result["slide_errors"])["error"]
    assert errors["The slide alone", "patients"] == 0
    options = {"groups": slides, "n_folds": 2, "n_bootstraps": 2, "protocol": "paper"}
    expected = [
        rhsac.nested_error(rhsac.RHSAC(4), study.X, study.y, random_state=seed, **options).error
        for seed in (0, 1)
    ]
    assert errors["RH-SAC", "slides"] == pytest.approx(np.mean(expected))
    assert result["slides"]["n_samples"].tolist() == [8] * 8
    sweep = rhsac.delta_sweep(study.X, study.y, n_clusters=4, n_bootstraps=3, random_state=1)
    runs = summarise_runs(result["minima"])
    assert runs.loc[("as prepared", 1), "b632plus"] == sweep["b632plus"].min()


def test_the_stored_experiments_agree_on_the_first_seed(stored_results):
    robustness, comparison = map(stored_results, ("series_robustness", "method_comparison"))
    first = robustness["minima"].query("normalisation == 'quantile' and seed == 0")
    expected = comparison["minima"].set_index("method").loc[first["method"], "b632plus"]
    assert set(first["method"]) == set(paper.METHODS)
    np.testing.assert_allclose(first["b632plus"], expected)
    errors = summarise_slide_errors(robustness["slide_errors"])["error"]
    nested = comparison["nested"].set_index("method")["error"]
    assert errors["RH-SAC", "patients"] == pytest.approx(nested["RH-SAC"])
    assert describe_confounding(robustness).startswith(
        "24 of the 28 benign samples lie on 3 slides"
    )


def test_the_readme_quotes_the_stored_results(stored_results):
    readme = " ".join((sources.ROOT / "README.md").read_text().replace("**", "").split())
    ranking, parameters, slides = describe_raw_results()
    assert ranking in readme and parameters in readme and slides in readme


@pytest.mark.parametrize(
    "page", ["index", "studies/prostate_raw", "results/scorecard", "results/atlas"]
)
def test_a_page_shows_the_stored_series_and_names_the_preprocessing(
    render_page, tmp_path, monkeypatch, page
):
    monkeypatch.setattr(results, "STORED", STORED)
    text = render_page(page, tmp_path)
    assert "arrays under our preprocessing" in text
    assert not re.search(r"\bnan\b|<NA>", text, re.IGNORECASE)
    if page == "studies/prostate_raw":
        assert re.findall(r"## (\w+ \d)", text) == ["Figure 1", "Table 1", "Table 2", "Figure 2"]
        assert "prostate, paper</th> <td>1.00</td> <td>49</td> <td>48</td>" in text
        assert "This was [not run" not in text


def test_the_page_never_downloads_the_raw_arrays(render_page, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "STORED", STORED)
    monkeypatch.setattr("rhsac.data.catalog.recipes.find_local_files", lambda name: [])
    monkeypatch.setattr(study_page, "load", lambda name: pytest.fail(f"The page loaded {name}."))
    assert "Table 2:" in render_page("studies/prostate_raw", tmp_path)


def test_the_deposited_matrix_replaces_the_raw_arrays_in_every_count(
    synthetic_series, stored_results, tmp_path
):
    def list_counted_studies():
        verdicts = scorecard.build_scorecard()
        sweeps = verdicts.loc[verdicts["claim"].isin(["lowest", "delta"]), "study"]
        counted = (Atlas.collect_results().results, collect_real_results("delta_sweep"), sweeps)
        return [{study for study in studies if study.startswith("prostate")} for studies in counted]

    assert list_counted_studies() == [{"prostate_raw"}] * 3
    shutil.copytree(synthetic_series / "prostate", tmp_path / "prostate")
    assert list_counted_studies() == [{"prostate"}] * 3
    assert len(Atlas.collect_results()) == 23
    raw_scorecard = scorecard.build_scorecard(["prostate_raw"]).set_index("claim")
    assert "The paper's 1.00" in raw_scorecard.loc["delta", "evidence"]
