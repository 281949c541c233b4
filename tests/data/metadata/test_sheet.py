"""Joining a sample sheet by name."""

import pytest

from rhsac import InputError, load
from tests.data.metadata.sheets import format_sheet


def test_a_sheet_is_joined_by_name_whatever_its_order(load_study):
    study = load_study("My samples\n\nclass;tube\nb;s4\na;S2\nb;S3\nz;S9\na; S1 \n")
    assert study.y.to_dict() == {"S1": "a", "S2": "a", "S3": "b", "S4": "b"}
    assert study.X["miR-1"].tolist() == [0.5, 1.5, 2.5, 3.5]
    assert any("matched no sample: 'S9'" in note for note in study.notes)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"class": "a a b b"}, "never by position"),
        ({"sample": "S1 S1 S3 S4", "class": "a a b b"}, "repeats sample names in 'sample': 'S1'"),
        ({"x": "S1 S2 S3 S4", "y": "S4 S3 S2 S1", "class": "a a b b"}, "could each hold"),
        ({"sample": "S1 S2 S3 S4", "class": "a a A a"}, r"only one class, a \(4\)"),
        ({"sample": "S1 S2 S3 S4", "class": "a a a b"}, "only one sample: 'b'"),
        ({"sample": "S1 S2 S3 S4", "dx": "a a b b"}, r"no field 'class'.*\n  dx: a \(2\), b \(2\)"),
        (
            {"sample": "S1 S2 S3 S4", "class": "a a b b", "patient": "p p q r"},
            "the class 'a' is only one group",
        ),
    ],
)
def test_an_invalid_sheet_is_refused_with_its_cause(load_study, columns, message):
    with pytest.raises(InputError, match=message):
        load_study(format_sheet(**columns))


def test_invalid_sources_are_refused():
    with pytest.raises(InputError, match="one of the studies: blood_ms"):
        load("breast")
    with pytest.raises(InputError, match="no file absent.csv"):
        load("absent.csv", label="class")
    with pytest.raises(InputError, match="takes no --label"):
        load("simulated", label="class")
    with pytest.raises(InputError, match="is a directory"):
        load("absent.csv", samples=".", label="class")


@pytest.mark.parametrize(
    ("table_names", "sheet_names"),
    [
        ("X1.a X2.a S.3 S4", "S4 S-3 2-a 1-a"),
        ("1-a 2-a S-3 S4", "S4 S.3 X2.a X1.a"),
        ("098 099 100 101", "101 100 99 98"),
    ],
)
def test_names_that_r_or_a_spreadsheet_changed_are_joined(load_study, table_names, sheet_names):
    text = format_sheet(sample=sheet_names, class_="b a b a")
    assert load_study(text, table_names, independent=True).y.tolist() == list("abab")


@pytest.mark.parametrize(
    ("table_names", "columns"),
    [
        ("A+ B+ C+ D+", {"sample": "A- B- C- D-"}),
        ("A+ A- B+ B-", {"sample": "A. B. C D"}),
        ("X1 X2 X3 X4", {"row": "1 2 3 4"}),
    ],
)
def test_names_that_are_only_similar_are_not_joined(load_study, table_names, columns):
    with pytest.raises(InputError, match="never by position"):
        load_study(format_sheet(**columns, class_="a a b b"), table_names)


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    "pattern",
    [
        "bam/{}.sorted.bam",
        "C:\\reads\\{}.fastq.gz",
        "out/{}/Aligned.sortedByCoord.out.bam",
        "X.data.bam.{}.sorted.bam",
        "{}_S7_L001_R1_001.fastq.gz",
        "{}_trimmed_mature",
        "chip.{}",
    ],
)
def test_names_that_differ_by_a_path_or_a_suffix_are_joined(load_study, pattern, swapped):
    plain = ["A1", "A10", "B-2", "B-21"]
    names, sheet_names = [plain, [pattern.format(name) for name in plain]][:: -1 if swapped else 1]
    text = format_sheet(library=" ".join(sheet_names[::-1]), class_="b a b a")
    assert load_study(text, " ".join(names), independent=True).y.tolist() == list("abab")


@pytest.mark.parametrize(
    ("table_names", "sheet_names"),
    [
        ("N_1 N_2 N_3 N_4", "T_1 T_2 T_3 T_4"),
        ("a/S1.bam b/S1.bam a/S2.bam b/S2.bam", "S1 S2 S3 S4"),
    ],
)
def test_a_match_that_is_not_one_to_one_is_no_match(load_study, table_names, sheet_names):
    with pytest.raises(InputError, match="never by position"):
        load_study(format_sheet(sample=sheet_names, class_="a a b b"), table_names)
