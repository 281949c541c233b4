"""The panel's results chapter and its two experiments."""

import re
import shutil
from dataclasses import replace

import rhsac
from devtools.shared_files import get_data_file
from rhsac.experiments.panel_transfer import PARTNERS
from rhsac.publish import plan, results, sources
from rhsac.publish.agreement import list_differences
from tests.book.pages import run_notebook

STORED = results.STORED


def run_experiment(name, study, output_directory, **parameters):
    run_notebook(f"notebooks/experiments/{name}", study=study, out=output_directory, **parameters)
    return results.read(output_directory)


def test_with_no_results_the_page_says_so(render_page, tmp_path):
    text = render_page("results/panel", tmp_path)
    assert text.count("not run") == 2 and "<table" not in text


def test_the_stored_results_fill_the_page(render_page, tmp_path):
    shutil.copytree(STORED, tmp_path / "stored")
    text = render_page("results/panel", tmp_path)
    assert "Over 23 cohorts" in text and "not run" not in text
    assert "the 15 design cohorts and the 7 reserved ones" in text
    panel_auc, lasso_auc = re.search(
        r"mean AUC of ([\d.]+)\. .*? and ([\d.]+) with 10", text
    ).groups()
    readme = (sources.ROOT / "README.md").read_text()
    assert f"AUC of {panel_auc}**, where the lasso needs ten for {lasso_auc}." in readme
    assert all(f"{first} \u2192 {second}" in text for first, second in PARTNERS.items())
    assert sorted(PARTNERS) == sorted(plan.list_studies("panel_transfer"))


def test_the_page_follows_its_results_and_prints_a_missed_goal(render_page, tmp_path):
    noise = replace(rhsac.simulate(30, 20, effect=0), name="serum_lynch", kind="atlas")
    output_directory = tmp_path / noise.name / "panel_size"
    run_experiment(
        "panel_size", noise.save(tmp_path / "input"), output_directory, sizes=[3, 7], n_splits=1
    )
    text = render_page("results/panel", tmp_path)
    assert "We missed the goal at 3" in text and "none of the 1 goals" in text
    assert "1 split into" in text and "lasso of 7" in text and "nan" not in text


def test_a_study_with_no_partner_is_tested_on_its_shifted_half(tmp_path):
    saved = rhsac.simulate(80, 40, effect=2).save(tmp_path / "input")
    external = run_experiment("panel_transfer", saved, tmp_path / "out", size=3)["away"].iloc[0]
    assert external["n_samples"] == 40 and external["auc"] > 0.9 and external["shifted"]


def test_a_stored_validation_matches_a_new_run(tmp_path):
    get_data_file("atlas")
    fresh = run_experiment("panel_transfer", "breast_er", tmp_path / "out")
    assert not list_differences(results.read(STORED / "breast_er" / "panel_transfer"), fresh)
    assert len(fresh["members"]) == 5
