"""The recipes that are data: the atlas against an independent preparation, and a new recipe."""

import hashlib
from functools import cache

import numpy as np
import pandas as pd
import pytest

import rhsac
from devtools.shared_files import get_data_file, get_reference_file
from rhsac.data.catalog.recipes import (
    ALL_RECIPES,
    ATLAS,
    COHORTS,
    RECIPES,
    list_study_files,
    parse_recipes,
)

# The stored results were computed from these values, classes, groups and annotation.
CHECKSUMS = {
    "breast_er": "853fd7c2579af7f1",
    "breast_subtype": "ab7581743fa3faa2",
    "cervical": "a77fedb9e14ab4b5",
    "serum_qpcr": "af87b511f0f036fb",
    "blood_alzheimer": "30cf1fd25b270f84",
    "blood_colitis": "c0e31f10e3e9623f",
    "blood_lung_patnaik": "e50b0dbb93a824a8",
    "blood_nasopharynx": "c057979f8fbfa12d",
    "brain_paediatric": "49befb1c3b9bb2ca",
    "fetal_lung_smoke": "5a0ffeecc2715577",
    "liver_hcc_gu": "33e5b7be9eb7d719",
    "plasma_glioblastoma": "296cf1e49f000ec9",
    "plasma_haemolysis": "79690c59535eb1b1",
    "plasma_prostate_crpc": "afdc40486013af70",
    "serum_breast_gse134108": "5fada17fccc43f2c",
    "serum_breast_sister": "86c9bbe2b6549c7a",
    "serum_lynch": "86a7c948cad50a6f",
    "serum_oesophagus": "1540405160ea0356",
    "serum_ovarian": "499f4fea8c990c1a",
    "serum_pancreas_biliary": "487cbfd3edc1dccc",
    "tcga_brca_er": "87ebe42b47985be4",
    "tcga_prad_tumour": "a8a7cd5981c45bc3",
    "tcga_stad_tumour": "e7c701f2cf7cf2af",
}
# The reference numbers these samples, or spells their names otherwise, but keeps their order.
RENAMED = ("blood_alzheimer", "fetal_lung_smoke", "serum_lynch", "serum_ovarian")


@cache
def load_real_study(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RHSAC_DATA", str(get_data_file("atlas").parent))
        return rhsac.load(name)


def test_the_cohorts_are_those_of_the_reference():
    names = sorted(
        path.name.removesuffix(".csv.gz") for path in get_reference_file("arena").iterdir()
    )
    assert list(COHORTS) == names
    assert (len(COHORTS), len(ATLAS), set(ATLAS) & set(RECIPES)) == (22, 19, set())


@pytest.mark.parametrize("name", COHORTS)
def test_samples_classes_and_groups_equal_the_reference(name):
    expected = pd.read_csv(get_reference_file(f"arena/{name}.csv.gz"), index_col=0)
    study = load_real_study(name)
    assert len(study.X) == len(expected)
    if name not in RENAMED:
        expected = expected.loc[study.X.index]
    assert study.y.tolist() == expected["label"].tolist()
    groups = study.X.index if study.groups is None else study.groups
    assert pd.factorize(groups)[0].tolist() == pd.factorize(expected["group"])[0].tolist()
    if name in ATLAS:
        # The reference has four decimals, and drops the constant features.
        values = expected.iloc[:, 5:]
        np.testing.assert_allclose(study.X[values.columns], values, atol=1e-4)
        assert (study.X.drop(columns=values.columns).nunique() == 1).all()
        assert (study.kind, study.batch) == ("atlas", list(ATLAS[name].batch))
        assert study.samples[study.batch].notna().all(axis=None)


@pytest.mark.parametrize("name", [name for name, recipe in ALL_RECIPES.items() if recipe.values])
def test_prepared_values_do_not_change(name):
    assert load_real_study(name).checksum()[:16] == CHECKSUMS[name]


def test_clinical_fields_have_plain_names():
    samples = load_real_study("serum_pancreas_biliary").samples
    assert list(samples) == ["age", "sex", "ca19-9", "set"]
    assert set(samples["ca19-9"].dropna()) == {"<37", ">37"}
    assert samples["set"].value_counts().to_dict() == {"main": 137, "validation": 81}
    assert load_real_study("serum_oesophagus").samples["age"].astype(int).between(30, 90).all()


def test_a_re_exported_matrix_is_noted():
    assert "not the matrix deposited" in load_real_study("plasma_haemolysis").notes[0]


def test_recipes_are_complete_and_their_files_can_share_a_directory():
    names = [file.name.casefold() for file in list_study_files()]
    assert len(set(names)) == len(names)
    assert not any(" " in file.url for file in list_study_files())
    for recipe in COHORTS.values():
        assert recipe.positive in recipe.counts
        assert recipe.credit or recipe.accession
        assert recipe.specimen in ("tissue", "blood", "serum", "plasma")
        assert recipe.technology in ("array", "sequencing", "qPCR")
        assert all(file.terms and len(file.sha256) == 64 for file in recipe.files)


NEW_RECIPE = """
[repositories."lab/study"]
commit = "0123"
terms = "open"

[studies.new]
title = "New"
kind = "atlas"
description = "Synthetic."
positive = "ill"
batch = ["plate"]
classes.ill = { n = 2, pattern = '^stage' }
classes.well = { n = 2 }
steps.join = "id"
steps.join_pattern = 'x_(.+)'
steps.label = "state"
steps.groups = { field = "names", pattern = '(\\d)' }
steps.fields = { plate = "Plate no" }
steps.feature_pattern = 'miR'
steps.rename = [['.*:', '']]
steps.keep_largest = true
values = { repository = "lab/study", path = "a b/new.csv", sha256 = "%s" }
sheet = { repository = "lab/study", path = "about.csv", sha256 = "%s" }
"""


@pytest.fixture
def new_recipe(tmp_path, monkeypatch):
    texts = {
        "new.csv": "miRNA,x_a1,x_b1,x_a2,x_b2,x_c3\np:miR-1,1.5,2,3,4,5\nq:miR-1,2.5,3,4,5,6\n"
        "p:miR-2,7.5,6,5,4,3\np:piR-9,8.5,8,9,8,9\n",
        "about.csv": "id,state,Plate no\nb2,well,2\nc3,unwell,2\na2,stage 2,1\nb1,well,1\n"
        "a1,stage 1,2\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_bytes(text.encode())
    checksums = tuple(hashlib.sha256(text.encode()).hexdigest() for text in texts.values())
    monkeypatch.setitem(ALL_RECIPES, "new", parse_recipes(NEW_RECIPE % checksums)["new"])
    monkeypatch.setenv("RHSAC_DATA", str(tmp_path))


def test_a_new_recipe_needs_no_code(new_recipe):
    study = rhsac.load("new")
    assert study.X.to_dict("list") == {"miR-1": [2.5, 3, 4, 5], "miR-2": [7.5, 6, 5, 4]}
    assert study.y.tolist() == ["ill", "well", "ill", "well"]
    assert study.groups.tolist() == ["1", "1", "2", "2"]
    assert study.samples[study.batch].to_dict("list") == {"plate": ["2", "1", "1", "2"]}


def test_a_changed_source_is_refused_with_its_url(new_recipe, tmp_path):
    (tmp_path / "new.csv").write_text("something else")
    with pytest.raises(rhsac.Unavailable, match="not the expected file.*study/0123/a%20b/new.csv"):
        rhsac.load("new")
