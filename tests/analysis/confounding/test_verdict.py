"""The four verdicts, on studies whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rhsac
from devtools.shared_files import DATA_DIRECTORY, get_data_file
from rhsac.analysis.confounding.design import StudyDesign
from rhsac.analysis.confounding.verdict import determine_verdict
from rhsac.experiments.traps import TRAPS, simulate_trap
from tests.analysis.studies import evaluate_once


def compute_verdict(study, **options):
    return evaluate_once(study, permutations=199, max_k=3, **options)[2]


def is_found(study):
    return compute_verdict(study).verdict == "found"


def make_separable_study(y, groups=None, **fields):
    X = np.random.RandomState(0).randn(len(y), 200)
    X[:, :20] += 4 * np.outer(np.unique(y, return_inverse=True)[1], np.resize([1, -1], 20))
    return rhsac.Study(pd.DataFrame(X), pd.Series(y), groups, pd.DataFrame(fields))


def test_traps_seldom_give_a_finding():
    false_counts = {
        name: sum(is_found(simulate_trap(name, seed)) for seed in range(6)) for name in TRAPS
    }
    assert max(false_counts.values()) <= 2, false_counts
    assert sum(false_counts.values()) <= 0.06 * 6 * len(TRAPS), false_counts


@pytest.mark.parametrize("name", TRAPS)
def test_a_real_difference_is_found_on_top_of_each_trap(name):
    assert all(is_found(simulate_trap(name, seed, signal=True)) for seed in range(2))


@pytest.mark.parametrize(
    ("name", "confounder"),
    [
        ("plates", "plate"),
        ("drift", "extraction date"),
        ("loading", "overall level"),
        ("depth", "depth"),
    ],
)
def test_the_headline_names_the_confounder(name, confounder):
    analysis = rhsac.analyze(simulate_trap(name, 1), repeats=1, permutations=199, max_k=3)
    headline = str(analysis).splitlines()[0]
    assert analysis.verdict == "cannot be told from" and confounder in headline


@pytest.mark.parametrize("heading", ["batch", "Scan date", "FlowCell"])
@pytest.mark.parametrize(
    "values",
    [
        ["A"] * 12 + ["B"] * 12,
        list(np.arange(24) // 4),
        [f"{day}/03/2019" for day in range(1, 25)],
        list(range(100, 124)),
    ],
)
def test_classes_that_were_never_processed_together_cannot_be_a_finding(heading, values):
    result = compute_verdict(make_separable_study(["a"] * 12 + ["b"] * 12, **{heading: values}))
    assert result.verdict == "cannot be told from" and result.confounders[0].name == heading


def test_a_biological_field_is_adjusted_for_only_if_it_is_named_as_a_batch():
    study = make_separable_study(["a"] * 12 + ["b"] * 12, subtype=["x"] * 12 + ["y"] * 12)
    assert is_found(study)
    assert compute_verdict(study, batch="SUBTYPE").verdict == "cannot be told from"
    assert compute_verdict(replace(study, batch=["subtype"])).verdict == "cannot be told from"


def test_a_run_accession_is_no_batch():
    study = make_separable_study(["a", "b"] * 12, Run=[f"SRR{index}" for index in range(24)])
    assert is_found(study)
    with pytest.raises(rhsac.InputError, match="its own value"):
        compute_verdict(study, batch="Run")


@pytest.mark.parametrize(
    ("y", "paired", "least_p", "verdict"),
    [
        ("ab" * 5, True, 2 / 32, "too small to show"),
        ("ab" * 7, True, 2 / 128, "found"),
        ("ab" * 3, False, 2 / 20, "too small to show"),
        ("aabb", False, 2 / 6, "too small to show"),
        ("ab" * 5, False, 2 / 252, "found"),
    ],
)
def test_a_design_that_cannot_reach_significance_is_too_small(y, paired, least_p, verdict):
    analysis = rhsac.analyze(
        make_separable_study(list(y), np.arange(len(y)) // 2 if paired else None), repeats=2
    )
    assert analysis.verdict == verdict and analysis.found == (verdict == "found")
    assert analysis.summary.at[0, "least_p"] == pytest.approx(least_p)
    assert analysis.found or f"least possible p is {least_p:.3g}" in str(analysis)


def test_reruns_stay_in_one_fold_and_are_listed():
    analysis = rhsac.analyze(simulate_trap("reruns", 3), repeats=1)
    reruns = analysis.tables["reruns"].merge(analysis.held_out, on="sample")
    assert analysis.summary.at[0, "groups"] == 30
    assert (reruns.groupby("specimen")["fold"].nunique() == 1).all()
    assert " + ".join(reruns.query("specimen == 1")["sample"]) in str(analysis)


def test_a_class_that_is_one_specimen_is_refused():
    study = make_separable_study(["a"] * 3 + ["b"] * 12)
    study.X.iloc[:3] = study.X.iloc[0]
    with pytest.raises(rhsac.InputError, match="class 'a' are as similar as reruns"):
        rhsac.analyze(study)


def test_a_classifier_with_constant_scores_is_no_finding():
    design = StudyDesign.from_study(make_separable_study(["a"] * 36 + ["b"] * 4))
    result = determine_verdict(design, np.tile([1.0, 0], (40, 1)), 99, 0)
    assert result.adjusted.p_value <= 0.05 and result.held_out_p_value == 1
    assert result.verdict == "nothing found"


@pytest.mark.parametrize(
    "name", ["breast_er", "cervical", "tcga_prad_tumour", "blood_alzheimer", "tcga_stad_tumour"]
)
def test_real_differences_are_still_found(name, monkeypatch):
    get_data_file("atlas")
    monkeypatch.setenv("RHSAC_DATA", str(DATA_DIRECTORY))
    assert is_found(rhsac.load(name))
