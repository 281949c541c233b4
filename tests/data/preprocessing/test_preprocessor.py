"""Scales, against values worked out by hand; and new samples, prepared alike."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rhsac import InputError, load, load_new

NAN = np.nan
COUNTS = [[10, 90, 0], [500, 250, 250], [1, 1, 2], [0, 700, 300]]
INTENSITIES = [[0.5, 1023, 70.5], [-3.2, 255, 900.5], [7, 15.5, NAN], [80.1, 99.9, 4000.2]]
CT = [[20, 24, 36.5], [21, 23, NAN], [25.5, 26.5, 30], [22, 30, 31]]
RAMP = np.linspace(3, 13, 12)
LONG = """\
* Instrument = made up

Well,Sample Name,Target Name,C\u0442,Omit,class
1,S1,miR-1,19.5,false,a
2,S1,miR-1,20.5,false,a
3,S1,miR-1,5,true,a
4,S1,miR-2,30.25,false,a
5,S1,miR-2,Undetermined,false,a
6,S2,miR-1,21,false,A
7,S2,miR-2,Undetermined,false,a
8,S3,miR-1,22,false,b
9,S4,miR-1,23,false,b
10,S4,miR-2,34.5,false,b
11,NTC,miR-1,38.5,false,
12,,,,false,
Analysis Type,Singleplex
"""


def test_counts_become_log_counts_per_million(by_rows):
    study = load(by_rows(COUNTS), label="class")
    assert_allclose(study.X.iloc[0], np.log2([100_001, 900_001, 1]), atol=1e-6)
    assert study.quality["depth"].tolist() == [100, 1000, 4, 1000]
    assert_allclose(study.quality["share detected"], [2 / 3, 1, 1, 2 / 3], atol=1e-6)


def test_spike_ins_are_neither_features_nor_part_of_the_library(by_rows):
    study = load(by_rows(COUNTS, ["miR-1", "miR-2", "UniSp6"]), label="class")
    assert study.X.columns.tolist() == ["miR-1", "miR-2"]
    assert study.quality["depth"].tolist() == [100, 750, 2, 700]


def test_intensities_are_logged_and_keep_their_gaps(by_rows):
    X = load(by_rows(INTENSITIES), label="class").X
    assert (X.iat[0, 1], X.iat[1, 0], X.iat[1, 1], X.iat[2, 0]) == (10, 0, 8, 3)
    assert np.isnan(X.iat[2, 2])


def test_small_quantities_are_not_flattened_by_adding_one(by_rows):
    study = load(by_rows(2.0 ** -np.array([[10], [9], [5], [4]])), label="class", scale="intensity")
    assert_allclose(study.X["miR-1"], np.log2([2, 3, 33, 65]) - 10, atol=1e-6)


@pytest.mark.parametrize("scale", ["log", "ct"])
def test_a_study_s_values_can_be_edited(by_rows, scale):
    study = load(by_rows(CT), label="class", scale=scale)
    study.X.iloc[0, 0] = 1.5
    assert study.X.iat[0, 0] == 1.5


def test_ct_or_log_is_asked_for(by_rows):
    path = by_rows(CT)
    with pytest.raises(InputError, match="cannot be told.*Ct values.*--scale"):
        load(path, label="class")
    assert_array_equal(load(path, label="class", scale="log").X, CT)
    assert_array_equal(load(path, label="class", scale="delta-ct").X, -np.array(CT))


@pytest.mark.parametrize("non_detect", [NAN, 0, 40, 999])
def test_ct_becomes_minus_delta_ct(by_rows, non_detect):
    study = load(by_rows(np.nan_to_num(CT, nan=non_detect)), label="class", scale="ct")
    assert_array_equal(study.X, [[2, -2, -14.5], [1, -1, -15], [0.5, -0.5, -4], [4, -4, -5]])
    assert_allclose(study.quality["mean Ct"] * 3, [80.5, 84, 82, 83], atol=1e-5)


def test_new_ct_values_are_held_to_the_floor(by_rows, write):
    record = load(by_rows(CT), label="class", scale="ct").preparation
    for ct, expected in [(35, -13), (38.5, -15)]:
        new = write(f"id,miR-1,miR-2,miR-3\nx,20.5,23.5,{ct}\n", "new.csv")
        assert load_new(new, record, ["miR-3"]).X.iat[0, 0] == expected


def simulate_ct(seed):
    """Ct values of 30 assays, of which the last five are never, and the next few seldom, seen."""
    random = np.random.RandomState(seed)
    ct = np.r_[np.linspace(22, 39, 25), [50] * 5] + random.normal(size=(8, 30))
    ct = (ct + random.uniform(0, 3, (8, 1))).round(2)
    return np.where(ct < 40, ct, random.choice([NAN, 40]))


def preprocess_ct(ct):
    frame = pd.DataFrame(ct, columns=[f"miR-{j}" for j in range(30)]).rename("S{}".format)
    study = load(frame.assign(state=list("abababab")[: len(ct)]), label="state", scale="ct")
    return study.X.reindex(columns=frame.columns, fill_value=-15), study.quality


@given(st.integers(0, 10_000))
def test_no_sample_changes_another_s_ct_values(seed):
    ct = simulate_ct(seed)
    other = np.r_[NAN, np.random.RandomState(seed).uniform(12, 45, 29)]
    for changed in (ct[:-1], np.vstack([ct[:-1], other])):
        for before, after in zip(preprocess_ct(ct), preprocess_ct(changed), strict=True):
            assert_array_equal(before[:7], after[:7])


def test_less_rna_changes_nothing_that_is_still_seen_nor_what_never_was():
    ct = np.where(simulate_ct(0) == 40, NAN, simulate_ct(0))
    ct[0, -1] = 25.5  # on in one sample, and off in the others
    less = np.where(ct + 4 < 40, ct + 4, NAN)
    (X, _), (poorer, _) = preprocess_ct(ct), preprocess_ct(less)
    same = np.isnan(ct) == np.isnan(less)
    assert not same.all()
    assert_allclose(X.to_numpy()[same], poorer.to_numpy()[same], atol=1e-5)
    assert X.iat[0, -1] > -3 and (X.iloc[1:, -1] == -15).all()


@pytest.mark.parametrize(
    ("source", "measured"), [("serum", True), ("tumour", False), ("ward 3", True)]
)
def test_haemolysis_is_measured_on_other_scales_unless_the_samples_are_cells(source, measured):
    values = {"hsa-miR-23a-3p": [5.5, 6, 7, 5], "hsa-miR-451a": [9, 8, 12.5, 7]}
    frame = pd.DataFrame(values | {"state": list("abab"), "source": source}, list("wxyz"))
    ratios = load(frame, label="state").quality.filter(like="haemolysis").to_numpy().ravel()
    assert ratios.tolist() == ([3.5, 2, 5.5, 2] if measured else [])


def test_undetermined_tells_the_scale(by_rows, write):
    text = by_rows(CT).read_text().replace(",\n", ",Undetermined\n")
    assert load(write(text), label="class").X.loc["S2"].tolist() == [1, -1, -15]


def test_a_repeat_without_signal_is_no_part_of_the_mean(by_rows):
    path = by_rows([[20, 30.5, 999], [20, 30, 32]] * 2, ["miR-1", "miR-2", "miR-2"])
    study = load(path, label="class", reference="miR-1")
    assert study.X["miR-2"].tolist() == [-10.5, -11, -10.5, -11]


def test_a_named_reference(by_rows):
    path = by_rows(CT, ["U6", "miR-2", "miR-3"])
    study = load(path, label="class", reference=["u6"])
    assert study.X.to_dict("list") == {"miR-2": [-4, -2, -1, -8], "miR-3": [-16.5, -20, -4.5, -9]}
    with pytest.raises(InputError, match="'miR-3' was not detected in 'S2'"):
        load(path, label="class", reference=["miR-3"])
    with pytest.raises(InputError, match="'RNU48' is not among"):
        load(path, label="class", reference=["RNU48"])


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (INTENSITIES, {"scale": "counts"}, "negative values"),
        (COUNTS, {"scale": "ct"}, "cannot be a Ct value"),
        (COUNTS, {"scale": "tpm"}, "must be one of"),
        (COUNTS, {"reference": "miR-2"}, "is for Ct values"),
        ([[0, 0, 0], *COUNTS], {}, "No reads in 'S1'"),
        ([[20.5, *[NAN] * 5], [21.5] * 6] * 2, {"scale": "ct"}, "not detected in 'S1', 'S3'"),
        ([[0, 0.5, 90.5], [0, 7000.5, 900.25]] * 2, {}, "estimated counts"),
        ([[0.01, 0.2, 3.5], [0.02, 0.1, 0.9]] * 2, {}, "relative quantities"),
        ([[5.5, 7.25, -999], [6.5, 7.5, 8]] * 2, {}, "-999 stands for a gap"),
        ([RAMP, 2**RAMP, RAMP + 1, 3 * 2**RAMP], {}, "'S1', 'S3' seem logged"),
    ],
)
def test_faults_are_named(by_rows, values, options, message):
    with pytest.raises(InputError, match=message):
        load(by_rows(values), label="class", **options)


@pytest.mark.parametrize("german", [False, True])
def test_long_layout(write, german):
    study = load(write(LONG.replace(",", ";").replace(".", ",") if german else LONG), label="class")
    assert study.y.to_dict() == {"S1": "a", "S2": "a", "S3": "b", "S4": "b"}
    # S2 is a non-detect, at the floor; S3 was never tested, which is a gap.
    assert_array_equal(study.X["miR-2"], [20 - 30.25, -15, NAN, 23 - 34.5])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("34.5", "high", "line 13: the Ct 'high' is not a number"),
        ("19.5,false,a", "19.5,false,b", "wells of sample 'S1' differ in 'class'"),
        ("2,S1", "2,s1", "samples 'S1' and 's1'"),
    ],
)
def test_long_layout_faults(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write(LONG.replace(old, new)), label="class")


@pytest.mark.parametrize(
    ("values", "scale"), [(COUNTS, "counts"), (INTENSITIES, "intensity"), (CT, "ct"), (CT, "log")]
)
def test_one_new_sample_gets_the_values_that_it_had_in_the_study(by_rows, write, values, scale):
    study = load(by_rows(values), label="class", scale=scale)
    record = json.loads(json.dumps(study.preparation))
    # Alone, the other way round, in another order and case, and with a feature more.
    lines = [f"MIR-{j + 1},{values[1][j]}\n" for j in (2, 0, 1)]
    path = write(",new\nmiR-9,33\n" + "".join(lines), "new.csv")
    new = load_new(path, record, ["miR-3", "miR-1"])
    assert new.X.index.tolist() == ["new"]
    assert_array_equal(new.X.iloc[0], study.X.loc["S2", ["miR-3", "miR-1"]])


@pytest.mark.parametrize(
    ("values", "scale", "new", "message"),
    [
        (CT, "log", "id,miR-3\nx,20.5\n", "lacks 1 feature that the model needs: 'miR-1'"),
        (CT, "ct", "id,miR-1\nx,20.5\n", "reference assays 'miR-2'"),
        (COUNTS, "counts", "id,miR-1,miR-3\nx,100,900\n", "of the study's reads.*'miR-2'"),
        (COUNTS, "counts", "id,miR-1,miR-2,miR-3\nx,1.5,9.5,4.5\n", "seem to be logarithms"),
        (COUNTS, "counts", "id,miR-1,miR-2,miR-3\nx,21.5,29.5,24.5\n", "on another scale"),
        (CT, "ct", "id,miR-1,miR-2,miR-3\nx,,,30.5\n", "reference assays.*not detected in 'x'"),
    ],
)
def test_new_samples_that_cannot_be_prepared_alike(by_rows, write, values, scale, new, message):
    study = load(by_rows(values), label="class", scale=scale)
    with pytest.raises(InputError, match=message):
        load_new(write(new, "new.csv"), study.preparation, ["miR-1"])


@pytest.mark.parametrize("heading", ["miR-2 dCt", "miR-2 (\u0394Ct)", "miR-2_delta_CT"])
def test_the_sign_of_delta_ct_is_asked_for(by_rows, heading):
    values = [[-2.5, 4.25], [1.5, 6.5]] * 2
    with pytest.raises(InputError, match="speaks of delta-Ct"):
        load(by_rows(values, ["miR-1", heading]), label="class")
    assert_array_equal(load(by_rows(values, ["Dct", "DCT"]), label="class").X, values)


def test_new_features_may_be_spelt_as_r_spells_them(by_rows, write):
    names = ["miR-1", "miR-1*", "miR-2"]
    study = load(by_rows(COUNTS, names), label="class")
    new = load_new(write("id,miR.2,miR.1.,miR.1\nx,0,90,10\n", "new.csv"), study.preparation, names)
    assert_array_equal(new.X.iloc[0], study.X.iloc[0])
