"""The estimates and the model that ``analyze`` returns."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import rhsac
from tests.analysis.studies import extract_text, make_study


@pytest.fixture(scope="module")
def analysis():
    return rhsac.analyze(make_study([25, 15], 1.0), repeats=1)


def test_the_summary_matches_scikit_learn_on_the_held_out_table(analysis):
    held_out, summary = analysis.held_out, analysis.summary.iloc[0]
    assert held_out["sample"].tolist() == analysis.study.X.index.tolist()
    assert summary["auc"] == pytest.approx(roc_auc_score(held_out["label"], held_out["score"]))
    balanced_accuracy = balanced_accuracy_score(held_out["label"], held_out["predicted"])
    assert summary["balanced_error"] == pytest.approx(1 - balanced_accuracy)
    assert summary["error"] == pytest.approx(held_out["wrong"].mean())


def test_importing_analyze_loads_neither_the_book_nor_jupyter():
    code = "import rhsac, sys; rhsac.analyze; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "rhsac.analysis.run" in modules
    assert not {"rhsac.publish", "papermill", "jupyter_client", "nbformat"} & set(modules)


def test_the_result_is_independent_of_n_jobs(analysis):
    assert rhsac.analyze(analysis.study, repeats=1, n_jobs=1).summary.equals(analysis.summary)


def test_a_rare_class_keeps_a_low_error():
    cohort, class_errors = make_study([300, 300], 1.2, seed=99), []
    for seed in range(4):
        model = rhsac.analyze(make_study([90, 10], 1.2, seed), repeats=3, permutations=19).model
        is_wrong = model.predict(cohort.X)["predicted"] != cohort.y
        class_errors.append(is_wrong.groupby(cohort.y).mean())
    common_error, rare_error = np.mean(class_errors, axis=0)
    assert rare_error < 0.25 and common_error < 0.25


def test_the_balanced_error_hardly_depends_on_the_seed():
    study = make_study([50, 50], 0.6, feature_count=40)
    analyses = [rhsac.analyze(study, seed=seed, max_k=3) for seed in range(4)]
    errors = [analysis.summary.at[0, "balanced_error"] for analysis in analyses]
    assert min(errors) > 0.1 and np.ptp(errors) <= 0.04


@pytest.mark.parametrize(("patient_count", "replicate_count"), [(12, 1), (8, 4)])
def test_the_interval_covers_chance_on_noise(patient_count, replicate_count):
    covered_count, patients = 0, np.repeat(np.arange(patient_count), replicate_count)
    for seed in range(25):
        random = np.random.RandomState(seed)
        X = random.randn(12, 40)[patients] + 0.5 * random.randn(len(patients), 40)
        study = rhsac.Study(pd.DataFrame(X), patients % 2, patients)
        row = rhsac.analyze(study, repeats=3, max_k=2, permutations=19, n_jobs=1).summary.iloc[0]
        covered_count += row["balanced_low"] <= 0.5 <= row["balanced_high"]
    assert covered_count >= 23


def test_members_and_fold_changes_are_adjusted_for_the_batch():
    study, batch = make_study([50, 50], 1.5), np.repeat([0, 1, 0, 1], [42, 8, 8, 42])
    study.X.iloc[:, :10] += np.outer(batch, np.resize([1, -1], 10))
    study.X.iloc[:, 10:40] += 4 * np.outer(batch, np.resize([1, -1], 30))
    study.samples["plate"] = batch.astype(str)
    analysis = rhsac.analyze(study, repeats=2, method="Golub", max_k=5)
    assert analysis.found and set(analysis.members["feature"]) <= set(study.X.columns[:10])
    assert analysis.members["log_fold_change"].abs().mean() == pytest.approx(1.6, abs=0.3)
    assert analysis.tables["batches"]["samples"].tolist() == [50, 50]
    assert "Within the batches of “plate”" in str(analysis)
    assert "adjusted for the field “plate”" in extract_text(analysis._render_page())


def test_a_panel_is_the_saved_model_and_needs_only_its_members():
    analysis = rhsac.analyze(make_study([30, 30], 1.2), panel=4, repeats=2)
    members, sizes = analysis.members["feature"].tolist(), analysis.tables["sizes"]
    X, model = analysis.study.X, analysis.model
    assert len(members) == model.n_assays == 4
    assert sizes["n_features"].tolist()[:5] == [3, 4, 5, 10, 20]
    assert sizes.loc[sizes["saved"], "auc"].item() == analysis.summary.at[0, "auc"]
    expected = model.predict(X)["score"]
    np.testing.assert_allclose(model.predict(X[members] + 3)["score"], expected, atol=1e-9)
    assert set(analysis.tables["stand_ins"]["member"]) == set(members)
    assert model.formula().scores[1] in analysis._render_page()


def test_a_panel_for_another_study_uses_only_shared_features():
    study = make_study([30, 30], 1.5)
    target = replace(study, X=study.X.iloc[:, 4:])
    analysis = rhsac.analyze(study, panel=5, for_study=target, repeats=1)
    assert analysis.found and set(analysis.members["feature"]) <= set(target.X.columns)


@pytest.mark.parametrize("is_direct", [True, False])
def test_mirnas_add_to_a_clinical_field_only_with_a_direct_effect(is_direct):
    study, random = make_study([60, 60], 1.0 if is_direct else 0), np.random.RandomState(1)
    age = 50 + 8 * study.y + 8 * random.randn(120)
    if not is_direct:  # The miRNAs depend on the class only through age.
        study.X.iloc[:, :10] += np.outer(age / 8, np.resize([1, -1], 10))
    study.samples = pd.DataFrame({"Age": age.round().astype(str), "sex": ["f", "m"] * 60})
    analysis = rhsac.analyze(study, adjust=["age", "sex"], repeats=2)
    fields_alone, _, combined = analysis.tables["adjusted"].to_dict("records")
    assert fields_alone["auc"] == pytest.approx(roc_auc_score(study.y, age), abs=0.04)
    assert analysis.found and (combined["difference_low"] > 0) == is_direct
    assert ("The miRNAs add to age, sex" in analysis._render_page()) == is_direct


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pannel": 5}, "no option 'pannel'"),
        ({"method": "PCA"}, "cannot be used"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_an_invalid_option_is_refused(analysis, options, message):
    with pytest.raises(rhsac.InputError, match=message):
        rhsac.analyze(analysis.study, **options)
