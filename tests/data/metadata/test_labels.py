"""Class labels."""

import pytest

from rhsac import InputError
from tests.data.metadata.sheets import format_sheet


def test_samples_without_a_label_are_left_out_and_listed(load_study):
    text = format_sheet(sample="S1 S2 S3 S4 S5", class_="a a NA b b")
    study = load_study(text, "S1 S2 S3 S4 S5 S6")
    assert study.X["miR-1"].to_dict() == {"S1": 0.5, "S2": 1.5, "S4": 3.5, "S5": 4.5}
    assert "Left out 2 samples without a label: 'S3', 'S6'." in study.notes


def test_signs_and_the_word_none_are_labels(load_study):
    text = format_sheet(sample="S1 S2 S3 S4 S5 S6", class_="ER+ ER+ ER- ER- None None")
    assert load_study(text, "S1 S2 S3 S4 S5 S6").y.unique().tolist() == ["ER+", "ER-", "None"]


def test_classes_are_chosen_in_any_spelling(load_study):
    text = format_sheet(sample="S1 S2 S3 S4 S5", class_="Cancer Cancer odd Normal Normal")
    study = load_study(text, "S1 S2 S3 S4 S5", classes=["cancer", "normal"])
    assert study.y.index.tolist() == ["S1", "S2", "S4", "S5"]
    assert study.positive == "Cancer"
    with pytest.raises(InputError, match="no class 'tumour'"):
        load_study(text, "S1 S2 S3 S4 S5", classes=["tumour", "normal"])


def test_classes_can_come_from_the_names(load_study):
    study = load_study(None, "ctl1 ctl2 ms3 ms4", label="names")
    assert study.y.tolist() == ["ctl", "ctl", "ms", "ms"]
    assert study.groups is None


@pytest.mark.parametrize(("case", "control"), [("ER+", "ER-"), ("drug", "none"), ("high", "low")])
def test_the_positive_class_is_the_case(load_study, case, control):
    text = format_sheet(sample="S1 S2 S3 S4", class_=f"{case} {case} {control} {control}")
    assert load_study(text).positive == case


@pytest.mark.parametrize(
    "word", ["[Not Available]", "[Not Evaluated]", "[Discrepancy]", "'--", "not reported", "?"]
)
def test_placeholders_are_no_labels(load_study, word):
    rows = zip(range(1, 7), ["a", "a", word, word, "b", "b"], strict=True)
    text = "sample,class\n" + "".join(f"S{i},{label}\n" for i, label in rows)
    assert load_study(text, "S1 S2 S3 S4 S5 S6").y.index.tolist() == ["S1", "S2", "S5", "S6"]
