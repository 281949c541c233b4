"""Patients, pairs and replicates in a small study."""

import pandas as pd
import pytest

from rhsac import InputError
from tests.data.metadata.sheets import format_sheet


def test_a_patient_field_with_repeats_is_used_by_default(load_study):
    text = format_sheet(sample="S1 S2 S3 S4", **{"class": "a a b b", "Subject_ID": "p1 NA P1 NA"})
    assert load_study(text).groups.tolist() == ["p1", "sample S2", "p1", "sample S4"]
    assert load_study(text, independent=True).groups is None
    assert load_study(text.replace("P1", "p2")).groups is None
    with pytest.raises(InputError, match="contradict"):
        load_study(text, groups="subject id", independent=True)


@pytest.mark.parametrize(
    "names",
    [
        "N1 N2 N3 T2 T1 T3",
        "1N 2N 3N 2T 1T 3T",
        "ann_pre bob_pre cy_pre bob_post ann_post cy_post",
        "P01-01 P02-01 P11-01 P02-11 P01-11 P11-11",
    ],
)
def test_names_that_pair_up_need_a_decision(load_study, names):
    text = format_sheet(sample=names, class_="a a a b b b")
    with pytest.raises(InputError, match="pair up.*--groups.*--independent"):
        load_study(text, names)
    assert pd.factorize(load_study(text, names, groups="names").groups)[0].tolist() == [
        *(0, 1, 2),
        *(1, 0, 2),
    ]
    assert load_study(text, names, independent=True).groups is None


def test_pairs_are_also_seen_in_a_field_of_ids(load_study):
    text = format_sheet(tube="S1 S2 S3 S4", **{"class": "a a b b", "sample id": "PN7 PN9 PT9 PT7"})
    with pytest.raises(InputError, match="'PN7', 'PT7'"):
        load_study(text)
    assert load_study(text, groups="names").groups.tolist() == ["7", "9", "9", "7"]


@pytest.mark.parametrize(
    ("names", "patients"),
    [
        ("A_rep1 A_rep2 B_rep1 B_rep2 C_rep1 C_rep2 D_rep1 D_rep2", "00112233"),
        ("1a 1b 2a 2b 3a 3b 4a 4b", "00112233"),
        ("P1 P1.1 P2 P3 P4 P5 P6 P7", "00123456"),
        (" ".join(f"{p}_S{i}_L00{j}" for i, p in enumerate("ABCD") for j in (1, 2)), "00112233"),
        ("N1_r1 N1_r2 N2_r1 N2_r2 T2_r1 T2_r2 T1_r1 T1_r2", "00111100"),
        ("N1_S1 N2_S2 N3_S3 N4_S4 T4_S5 T3_S6 T2_S7 T1_S8", "01233210"),
    ],
)
def test_replicates_need_a_decision(load_study, names, patients):
    text = format_sheet(sample=names, class_="a a a a b b b b")
    with pytest.raises(InputError, match="replicates.*--groups names"):
        load_study(text, names)
    groups = load_study(text, names, groups="names").groups
    assert "".join(map(str, pd.factorize(groups)[0])) == patients


def test_runs_of_one_sample_are_replicates(load_study):
    names = "S1 S2 S3 S4 S5"
    text = format_sheet(run=names, specimen="ann ann bob cy di", class_="a a a b b")
    assert load_study(text, names, groups="names").groups.tolist() == [
        "ann",
        "ann",
        "bob",
        "cy",
        "di",
    ]


def test_biological_replicates_are_independent(load_study):
    assert load_study(None, "wt_rep1 wt_rep2 ko_rep3 ko_rep4", label="names").groups is None


@pytest.mark.parametrize("heading", ["Pt", "PID", "mouse no.", "MRN"])
def test_abbreviated_patient_headings_give_groups(load_study, heading):
    text = format_sheet(sample="S1 S2 S3 S4", **{"class": "a a b b", heading: "7 9 9 7"})
    assert load_study(text).groups.tolist() == list("7997")
