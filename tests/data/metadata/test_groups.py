"""Ids become groups under any heading, and ordinary fields never do."""

import numpy as np
import pandas as pd
import pytest

from rhsac import InputError, inspect, load

PATIENTS = np.tile(np.arange(20), 3)
UNEVEN_PATIENTS = np.r_[0:40, 0:14, 0:6]


def make_table(patients=PATIENTS, **fields):
    values = np.random.RandomState(0).normal(7, 1, (len(patients), 12)).round(3)
    frame = pd.DataFrame(values, columns=[f"hsa-miR-{700 + j}" for j in range(12)])
    annotation = pd.DataFrame({"class": np.where(patients % 2, "case", "control"), **fields})
    return annotation.join(frame).set_axis([f"GSM{5000 + i}" for i in range(len(patients))])


def assert_grouped(frame, patients):
    study = load(frame, label="class")
    assert pd.factorize(study.groups)[0].tolist() == pd.factorize(patients)[0].tolist()
    assert study.X.shape[1] == 12


@pytest.mark.parametrize(
    "heading",
    [
        "SubjID",
        "USUBJID",
        "patient_barcode",
        "bcr_patient_uuid",
        "Kids_First_Participant_ID",
        "pair_index:ch1",
        "donor",
        "Animal #",
        "Case ID",
        "cases.submitter_id",
        "matched set no",
        "PatientID",
        "ID patient",
        "family",
    ],
)
def test_a_patient_heading_gives_groups(heading):
    patients = np.r_[0:7, 0]  # too few repeats for the values to show
    assert_grouped(make_table(patients, **{heading: patients + 31}), patients)


@pytest.mark.parametrize("patients", [PATIENTS, UNEVEN_PATIENTS], ids=["even", "uneven"])
@pytest.mark.parametrize("pattern", ["P{}", "7316-{}", "00{}", "{}", "2041{:02}", "Kind {}"])
@pytest.mark.parametrize("heading", ["source", "Proband-Kennung", "var3"])
def test_ids_under_a_neutral_heading_give_groups(heading, pattern, patients):
    assert_grouped(
        make_table(patients, **{heading: [pattern.format(p + 1) for p in patients]}), patients
    )


def test_personal_names_are_ids():
    assert_grouped(make_table(who=["Ab" + chr(97 + p) for p in PATIENTS]), PATIENTS)


@pytest.mark.parametrize("seed", range(5))
def test_ordinary_fields_are_neither_groups_nor_features(seed):
    random = np.random.RandomState(seed)
    fields = {
        "age": random.randint(40, 70, 60),
        "Alter": random.randint(40, 70, 60),
        "Patient age": random.randint(40, 70, 60),
        "donor sex": random.choice(list("FM"), 60),
        "stage": random.choice(["I", "IIA", "IIB", "IIIA", "IIIB", "IIIC", "IV"], 60),
        "extent": [f"T{t}N{n}M0" for t, n in random.randint(4, size=(60, 2))],
        "plate": np.arange(60) // 4,
        "Plate barcode": [f"X{i // 4}" for i in range(60)],
        "batch2": np.arange(60) // 6,
        "run": np.arange(60) % 10,
        "Sentrix_ID": 9_000_000 + np.arange(60) // 6,
        "tray": [f"PL{i // 10}" for i in range(60)],
        "well": [f"A{i % 12 + 1}" for i in range(60)],
        "drawn": [f"2019-03-{day:02}" for day in random.randint(1, 29, 60)],
        "CA125": random.uniform(5, 90, 60).round(),
        "tumour size": random.randint(10, 50, 60) / 10,
    }
    study = load(make_table(np.arange(60), **fields), label="class")
    assert study.groups is None and study.X.shape[1] == 12
    assert set(fields) < set(study.samples)


def test_patients_and_their_families_are_kept_together():
    frame = make_table(np.arange(8), patient=list("aabcdefg"), family=[1, None, 1, 2, 3, 3, 4, 5])
    assert_grouped(frame, np.array([0, 0, 0, 1, 2, 2, 3, 4]))


@pytest.mark.parametrize("word", ["control", "Healthy", "HC", "none", "-", "0", "[Not Available]"])
def test_a_placeholder_for_the_controls_ids_is_no_group(word):
    ids = [f"P{p}" if p % 2 else word for p in PATIENTS]
    assert_grouped(make_table(patient=ids), np.where(PATIENTS % 2, PATIENTS, 100 + np.arange(60)))


def test_one_id_for_all_controls_is_refused():
    frame = make_table(patient=[f"P{p}" if p % 2 else "X99" for p in PATIENTS])
    with pytest.raises(InputError, match="'X99'.*leave those cells empty") as error:
        load(frame, label="class")
    assert "--independent" not in str(error.value) + str(inspect(frame))


def test_a_few_rows_of_one_name_are_one_patient():
    patients = np.r_[0:8, 0]
    frame = make_table(patients, patient=patients).set_axis([f"S{p}" for p in patients])
    assert load(frame, label="class").groups[["S0", "S0 (2)"]].tolist() == ["0", "0"]


@pytest.mark.parametrize("suffix", ["_visit{}", "_d{}", "_{}"])
def test_visits_and_fractions_in_the_names_need_a_decision(suffix):
    markers = ["serum", "cells", "exosomes"] if suffix == "_{}" else [1, 2, 3]
    frame = make_table().set_axis(
        [f"P{p}" + suffix.format(markers[i // 20]) for i, p in enumerate(PATIENTS)]
    )
    with pytest.raises(InputError, match="--groups names"):
        load(frame, label="class")
    groups = load(frame, label="class", groups="names").groups
    assert pd.factorize(groups)[0].tolist() == PATIENTS.tolist()


def test_named_fields_stay_annotation():
    frame = make_table().assign(PSA=np.linspace(1, 9, 60), CEA=np.linspace(2, 7, 60))
    study = load(frame, label="class", fields=["psa", "absent"], ignore="CEA")
    assert study.X.shape[1] == 12 and {"PSA", "CEA"} < set(study.samples)


@pytest.mark.parametrize(
    "values",
    [
        np.linspace(0.5, 80, 60),
        30 + np.arange(60) // 3,
        [f"{n}+" if n % 2 else n for n in range(60)],
    ],
)
def test_a_numeric_label_is_out_of_scope(values):
    with pytest.raises(InputError, match="Continuous and survival outcomes are out of scope"):
        load(make_table(outcome=values), label="outcome")


def test_classes_may_be_numbered():
    assert load(make_table(tissue=np.arange(60) % 12 + 1), label="tissue").y.nunique() == 12
