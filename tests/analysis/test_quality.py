from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rhsac
from rhsac.analysis.quality import quality_check


def make_annotated_study(y, annotation=None, quality=None):
    X = pd.DataFrame({"feature": np.arange(len(y), dtype=float)})
    samples = pd.DataFrame(annotation).map(str, na_action="ignore")
    return rhsac.Study(
        X, pd.Series(y, name="label"), samples=samples, quality=pd.DataFrame(quality)
    )


@pytest.mark.parametrize("sizes", [(40, 40), (68, 12)])
def test_each_kind_of_field_gets_its_outcome(sizes):
    random, codes = np.random.RandomState(0), np.repeat([0, 1], sizes)
    y, is_flipped = np.where(codes, "ill", "well"), np.arange(80) % 10 == 0
    annotation = {
        "label": y,
        "copy of label": y,
        "diagnosis": codes,
        "batch": 2 * (codes ^ is_flipped) + np.arange(80) % 2,
        "age": [f"{age:.1f}".replace(".", ",") for age in random.normal(50 + 20 * codes, 8)],
        "stage": [random.choice(["I", "II"]) if case else None for case in codes],
        "sex": np.tile(["f", "m"], 40),
        "ward": [f"ward {index}" for index in random.randint(45, size=80)],
        "barcode": [f"b{index}" for index in range(80)],
        "sample id": range(80),
        "organism": ["human"] * 80,
    }
    quality = {"depth": 10 ** random.normal(6 - codes, 0.3), "share detected": random.rand(80)}
    study = make_annotated_study(y, annotation, quality)
    table = quality_check(study)
    assert dict(zip(table["field"], table["outcome"], strict=True)) == {
        "depth": "predicts",
        "share detected": "no clear link",
        "diagnosis": "same as class",
        "batch": "predicts",
        "age": "predicts",
        "stage": "one class only",
        "sex": "no clear link",
        "ward": "no clear link",
        "barcode": "identifier",
        "sample id": "identifier",
        "organism": "constant",
    }
    X = pd.DataFrame(random.randn(80, 6) + np.outer(codes, [8, -8, 8, -8, 0, 0]))
    notes = str(rhsac.analyze(replace(study, X=X), repeats=1)).partition("also differ in")[2]
    technical, biological = notes.split("These fields alone predict")
    assert "the samples' depth" in technical and "batch" in technical
    assert "age (" in biological and "diagnosis" in biological and "ward" not in notes


def test_the_p_value_matches_kruskal_wallis_and_chi_squared():
    random, y = np.random.RandomState(1), np.repeat(["a", "b", "c"], 50)
    age, site = random.normal(0.3 * (y == "a")), random.choice(list("wxyz"), 150)
    q = quality_check(make_annotated_study(y, {"site": site}, {"age": age})).set_index("field")["q"]
    assert q["age"] == pytest.approx(stats.kruskal(*age.reshape(3, 50)).pvalue, abs=0.04)
    assert q["site"] == pytest.approx(stats.chi2_contingency(pd.crosstab(y, site))[1], abs=0.04)


def test_a_patient_s_repeated_samples_are_not_taken_as_evidence():
    patients = np.repeat(np.arange(12), 6)
    y = np.where(patients % 2, "a", "b")
    study = make_annotated_study(y, {"extraction day": "day " + patients.astype(str)})
    assert quality_check(study)["outcome"].item() == "predicts"
    assert quality_check(replace(study, groups=patients))["outcome"].item() == "no clear link"


def test_two_batches_that_split_many_classes_are_flagged():
    y = np.repeat(np.arange(12), 6)
    assert quality_check(make_annotated_study(y, {"batch": y < 6}))["outcome"].item() == "predicts"


def test_many_unrelated_fields_give_no_false_positive():
    random, y = np.random.RandomState(2), np.repeat(["a", "b"], 20)
    noise = {f"field {n}": random.randint(n, size=40) for n in range(2, 32)}
    assert set(quality_check(make_annotated_study(y, noise))["outcome"]) == {"no clear link"}


def test_a_study_with_no_fields_gives_an_empty_table():
    assert quality_check(make_annotated_study(list("aabb"))).empty
