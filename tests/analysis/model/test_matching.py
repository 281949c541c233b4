"""Names across spellings, releases of miRBase and precursors."""

import numpy as np
import pandas as pd
import pytest

import rhsac
from devtools.shared_files import get_data_file
from rhsac.analysis.model.matching import match_features
from rhsac.analysis.model.new_samples import find_shared_features
from rhsac.pathways import mirbase
from rhsac.pathways.names import resolve_names
from tests.analysis.model.models import fit_cluster_model, simulate_cohort


@pytest.fixture
def annotation(monkeypatch):
    monkeypatch.setenv("RHSAC_DATA", str(get_data_file("annotation/aliases.txt.gz").parents[1]))


@pytest.fixture
def no_annotation(monkeypatch):
    def locate_file(file):
        raise rhsac.Unavailable(f"{file.name} is not on this computer.")

    monkeypatch.setattr(mirbase, "locate_file", locate_file)


def match_name_lists(required, available):
    """Match two lists of names, each in falling order of abundance."""
    return match_features(
        *({n: -i for i, n in enumerate(side.split())} for side in (required, available))
    )


@pytest.mark.parametrize(
    ("required", "available", "expected"),
    [
        ("hsa-miR-21 hsa-miR-21*", "hsa.miR.21. HSA-MIR-21", "HSA-MIR-21 hsa.miR.21."),
        ("hsa-miR-21-5p", "miR-21-5p", "miR-21-5p"),
        ("miR-21-5p", "mmu-miR-21-5p", "mmu-miR-21-5p"),
        ("hsa-miR-21-5p", "hsa-mir-21-5p", "hsa-mir-21-5p"),
        ("hsa-miR-21-5p", "mmu-miR-21-5p", ""),
        ("miR-1-5p", "hsa-miR-1-5p mmu-miR-1-5p", ""),
        ("hsa-miR-1-5p miR-1-5p", "miR-1-5p", "miR-1-5p"),
    ],
)
def test_spellings_need_no_file(no_annotation, required, available, expected):
    pairs = match_name_lists(required, available).pairs
    assert [pairs[name] for name in required.split() if name in pairs] == expected.split()


@pytest.mark.parametrize(
    ("required", "available", "expected", "rule"),
    [
        ("hsa-miR-21 hsa-miR-21*", "hsa-miR-21-3p hsa-miR-21-5p", [1, 0], "accession"),
        ("hsa-miR-451a miR-24-3p", "MIMAT0000080 hsa-miR-451", [1, 0], "accession"),
        ("hsa-miR-21", "hsa-mir-21 hsa-miR-21-5p", [1], "accession"),
        ("hsa-miR-34b", "hsa-miR-34b-5p hsa-miR-34b-3p", [None], ""),
        ("hsa-miR-21 hsa-miR-21-5p", "MIMAT0000076", [None, None], ""),
        ("hsa-mir-190", "hsa-mir-190a hsa-mir-190b", [0], "accession"),
        ("hsa-miR-142-3p hsa-miR-142-5p", "hsa-mir-142", [0, None], "precursor"),
        ("hsa-miR-21-3p hsa-let-7a-5p", "hsa-mir-21 hsa-let-7a-1", [None, 1], "precursor"),
        ("hsa-mir-24-1 hsa-mir-24-2", "hsa-miR-24-3p", [0, None], "precursor"),
        ("hsa-mir-142", "hsa-miR-142-5p hsa-miR-142-3p", [0], "precursor"),
    ],
)
def test_names_through_mirbase_are_never_two_to_one(
    annotation, required, available, expected, rule
):
    match, names = match_name_lists(required, available), available.split()
    assert [match.pairs.get(name) for name in required.split()] == [
        None if i is None else names[i] for i in expected
    ]
    assert set(match.rules.values()) == set(rule.split())
    assert rule in " ".join(match.describe_matches(required.split()))


def test_without_mirbase_the_message_says_so(no_annotation):
    match = match_name_lists("hsa-miR-21", "hsa-miR-21-5p")
    with pytest.raises(rhsac.InputError, match="other miRBase names.*not on this computer.*--for"):
        match.require_features(["hsa-miR-21"], "new.csv")


def test_a_model_takes_its_own_data_under_current_names(annotation):
    study = rhsac.load("breast_er")
    model = fit_cluster_model(study)[0]
    current = resolve_names(study.X.columns)["current"].dropna()
    new = rhsac.load_new(study.X.rename(columns=current), model.preparation, model.features)
    assert model.predict(study.X.rename(columns=current)).equals(model.predict(study.X))
    assert "accessions" in " ".join(new.notes)
    pd.testing.assert_frame_equal(model.predict(new.X), model.predict(study.X), check_names=False)


def test_shared_features_are_those_that_the_other_table_measures(no_annotation, tmp_path):
    study = rhsac.load(simulate_cohort(0), label="state")
    other = simulate_cohort(1).iloc[:, 10:20].rename(columns=str.upper)
    other.iloc[:, 0], other.iloc[3:, 1], other.iloc[5:, 2] = np.nan, 0, np.nan
    other.T.to_csv(tmp_path / "other.csv")
    for source in (other, tmp_path / "other.csv", rhsac.Study(other, study.y.to_numpy())):
        assert find_shared_features(study, source) == list(study.X.columns[13:20])
    with pytest.raises(rhsac.InputError, match="measures 0 of the study's features"):
        find_shared_features(study, "simulated")
