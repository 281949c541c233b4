"""Tables as people save them give the clean file's values, or a message that names the cause."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rhsac import InputError, load
from rhsac.data.core import files
from rhsac.data.readers.tabular import grid, rows

ROWS = """\
sample,class,miR-1,miR-2,miR-3
S1,case,1.5,-2.25,3
S2,case,4.5,5.75,6
S3,control,7.5,,9
S4,control,10.5,11.25,12
"""
COLUMNS = """\
miRNA,S1,S2,S3,S4
class,case,case,control,control
miR-1,1.5,4.5,7.5,10.5
miR-2,-2.25,5.75,,11.25
miR-3,3,6,9,12
"""
VALUES = [[1.5, -2.25, 3], [4.5, 5.75, 6], [7.5, np.nan, 9], [10.5, 11.25, 12]]


def assert_clean(study):
    assert study.X.index.tolist() == ["S1", "S2", "S3", "S4"]
    assert study.X.columns.tolist() == ["miR-1", "miR-2", "miR-3"]
    np.testing.assert_array_equal(study.X, VALUES)
    assert study.y.tolist() == ["case", "case", "control", "control"]


def map_lines(transform):
    return lambda table: "".join(transform(line) + "\n" for line in table.splitlines())


def convert_to_semicolons(table):
    return table.replace(",", ";").replace(".", ",")


VARIANTS = {
    "plain": str,
    "tabs": lambda t: t.replace(",", "\t"),
    "spaces": lambda t: t.replace(",,", ",NA,").replace(",", "   "),
    "semicolons and decimal commas": convert_to_semicolons,
    "tabs and decimal commas": lambda t: convert_to_semicolons(t).replace(";", "\t"),
    "quoted": map_lines(lambda line: ",".join(f'"{cell}"' for cell in line.split(","))),
    "spaces around cells": lambda t: t.replace(",", " , "),
    "byte-order mark": lambda t: "\ufeff" + t,
    "Windows line ends": lambda t: t.replace("\n", "\r\n"),
    "old Mac line ends": lambda t: t.replace("\n", "\r"),
    "title rows": lambda t: "My study\nExported,2020\n\n" + t,
    "padded title": lambda t: "My study,,,,\n,,,,\n" + t,
    "Excel's separator line": lambda t: "sep=;\n" + convert_to_semicolons(t),
    "empty rows": lambda t: t.replace("\n", "\n\n,,,,\n"),
    "empty last column": map_lines(lambda line: line + ","),
    "no corner": lambda t: t[t.index(",") :],
    "R's short header": lambda t: t[t.index(",") + 1 :],
    "NA": lambda t: t.replace(",,", ",NA,"),
    "null": lambda t: t.replace(",,", ",Null,"),
    "dash": lambda t: t.replace(",,", ",-,"),
    "typographic minus": lambda t: t.replace("-2.25", "\u22122.25"),
    "exponents": lambda t: t.replace("10.5", "1.05E+01"),
    "case and spaces in labels": lambda t: "Con trol".join(t.rsplit("control", 1)),
    "totals row": lambda t: t + "Total,,24,15,30\n",
    "row numbers": lambda t: "".join(f"{i or ''},{x}\n" for i, x in enumerate(t.splitlines())),
    "notes column": lambda t: map_lines(lambda x: x + ",fine")(t).replace("fine", "remark", 1),
}


@pytest.mark.parametrize("table", [ROWS, COLUMNS], ids=["rows", "columns"])
@pytest.mark.parametrize("form", VARIANTS)
def test_ordinary_forms_give_the_clean_result(write, table, form):
    assert_clean(load(write(VARIANTS[form](table)), label="Class"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4.5", "about 4", "line 3, column 'miR-1': 'about 4' is not a number"),
        ("4.5", "#DIV/0!", "'#DIV/0!' is not a number"),
        ("4.5", '"1,234.5"', "'1,234.5' is not a number"),
        ("4.5", "4_5", "'4_5' is not a number"),
        ("4.5", "1,234.5", "line 3: 6 cells"),
        ("4.5", "-inf", "infinite value, first for 'miR-1' in sample 'S2'"),
        (",11.25,12\n", "", "line 5: 3 cells.*cut off"),
        ("S2", "S1", "repeats sample names: 'S1'"),
        ("S2", "", "line 3 has values but no name"),
        ("miR-2", "", "column 4 has values but no heading"),
        ("sample,class,miR-1,miR-2,miR-3\n", "", "no field 'class'"),
        (ROWS, "miR-1,1.25,2.25\nmiR-2,3.25,4.25\n", "has no header"),
        (ROWS, "", "is empty"),
        (ROWS, "sample,class,miR-1\n", "no rows of data"),
        (ROWS, "<html>\n<p>Gone</p>\n</html>\n", "no table of numbers"),
    ],
)
def test_an_invalid_table_gets_a_specific_message(write, old, new, message):
    with pytest.raises(InputError, match=message):
        load(write(ROWS.replace(old, new)), label="class")


@pytest.mark.parametrize("mark", ",.")
@pytest.mark.parametrize("separator", "\t;")
def test_thousands_are_not_taken_for_decimals(write, mark, separator):
    table = "miRNA|S1|S2|S3|S4\nclass|a|a|b|b\nmiR-1|1_204|12|7_350|800\nmiR-2|75|2_500|3|9_999\n"
    path = write(table.replace("|", separator).replace("_", mark))
    with pytest.raises(InputError, match="decimals or thousands"):
        load(path, label="class")
    assert load(path, label="class", decimal=mark, scale="log").X.iloc[0].tolist() == [1.204, 75]


def test_a_sample_full_of_separated_thousands_is_not_dropped_as_text(write):
    table = "id\tS1\tS2\n" + "".join(f"g{i}\t{i}.5\t1,00{i}.5\n" for i in range(5))
    with pytest.raises(InputError, match="'1,000.5' is not a number"):
        load(write(table), label="class")


def test_gzip_is_read_and_corrupt_bytes_are_rejected(write):
    compressed = gzip.compress(ROWS.encode())
    assert_clean(load(write(compressed, "T.CSV.GZ"), label="class"))
    with pytest.raises(InputError, match="cut off"):
        load(write(compressed[:-12], "t.csv.gz"), label="class")
    with pytest.raises(InputError, match="not UTF-8"):
        load(write(ROWS.encode("utf-16")), label="class")
    with pytest.raises(InputError, match="cannot be read as an Excel workbook"):
        load(write(ROWS, "t.xlsx"), label="class")


def test_a_workbook_is_read_by_worksheet(write, tmp_path):
    frame, path = pd.read_csv(write(ROWS)), tmp_path / "book.xlsx"
    frame.to_excel(path, index=False, startrow=2, startcol=1)
    assert_clean(load(path, label="class"))
    with pd.ExcelWriter(path) as workbook:
        frame[["sample", "class"]].to_excel(workbook, sheet_name="People", index=False)
        frame.drop(columns="class").to_excel(workbook, sheet_name="Values", index=False)
    with pytest.raises(InputError, match="'People', 'Values'. Choose one with --worksheet"):
        load(path, label="class")
    assert_clean(load(path, label="class", worksheet="values", samples_worksheet="People"))


def test_numbers_that_describe_samples_are_not_features(write):
    frame = pd.read_csv(write(ROWS)).assign(
        **{"Age (years)": [50, 61, 47, 70], "classCode": [1, 1, 0, 0], "PSA": [7.1, 7.2, 7.3, 7.4]}
    )
    path = write(frame.to_csv(index=False))
    assert any("not named like miRNAs: 'PSA'" in note for note in load(path, label="class").notes)
    study = load(path, label="class", ignore="psa")
    assert_clean(study)
    assert study.samples["Age (years)"].tolist() == ["50", "61", "47", "70"]


def test_coded_columns_beside_fractions_are_annotation(by_rows):
    values = np.column_stack([[0, 0, 1, 1], np.arange(48).reshape(4, 12) / 7 + 0.01, [3, 1, 2, 1]])
    study = load(by_rows(values, ["relapse", *"ABCDEFGHIJKL", "ward"]), label="class")
    assert study.X.columns.tolist() == list("ABCDEFGHIJKL")
    assert study.samples["relapse"].tolist() == list("0011")


def test_numbers_that_describe_features_are_not_samples(write):
    table = "Geneid,Chr,Length,S1,S2,S3,S4\nclass,,,a,a,b,b\ng1,1,22,90,0,5,1\ng2,X,21,10,7,5,3\n"
    study = load(write(table + "__no_feature,,,900,900,900,900\n"), label="class")
    assert study.quality["depth"].to_dict() == {"S1": 100, "S2": 7, "S3": 10, "S4": 4}


def test_names_and_labels_stay_text(write):
    table = "id,dx,=A1,<b>$x$\n007,01,1.5,2\n7,01,3.5,4\n1e3,1,5.5,6\n1_0,1,7.5,8\n"
    study = load(write(table), label="dx")
    assert study.X.index.tolist() == ["007", "7", "1e3", "1_0"]
    assert study.X.columns.tolist() == ["=A1", "<b>$x$"]
    assert study.y.tolist() == ["01", "01", "1", "1"]


def test_rows_without_names_are_numbered(write):
    table = "Patient,tissue,a,b\nP1,x,1.5,2\nP1,y,3.5,4\nP2,x,5.5,6\nP2,y,7.5,8\n"
    study = load(write(table), label="tissue")
    assert study.groups.to_dict() == {"row 1": "P1", "row 2": "P1", "row 3": "P2", "row 4": "P2"}


def test_repeated_features_are_averaged_at_the_first_index(write):
    study = load(write(ROWS.replace("miR-3", "miR-2")), label="class")
    assert study.X.to_dict("list") == {
        "miR-1": [1.5, 4.5, 7.5, 10.5],
        "miR-2": [0.375, 5.875, 9, 11.625],
    }


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    values=arrays(float, (4, 3), elements=st.floats(-1e9, 1e9)),
    separator=st.sampled_from(",;\t "),
    transposed=st.booleans(),
)
def test_values_are_read_exactly(write, values, separator, transposed):
    frame = pd.DataFrame(values, index=list("wxyz"), columns=list("pqr")).assign(k=list("aabb"))
    path = write((frame.T if transposed else frame).to_csv(sep=separator, index_label="id"))
    np.testing.assert_array_equal(load(path, label="k", scale="log", decimal=".").X, values)


def test_too_large_a_table_is_rejected_before_it_is_parsed(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", 25)
    assert_clean(load(write(ROWS), label="class"))
    monkeypatch.setattr(rows, "split_header", lambda *_: pytest.fail("the table was parsed"))
    with pytest.raises(InputError, match="more than 25 cells"):
        load(write(ROWS + "S5,case,1,2,3\n"), label="class")
    with pytest.raises(InputError, match="more than 4 lines"):
        files.check_text_size(write(ROWS), ",", max_lines=4)


def test_too_large_a_workbook_is_rejected(write, monkeypatch):
    monkeypatch.setattr(rows, "MAX_WORKBOOK_BYTES", 10)
    with pytest.raises(InputError, match="Save the table as CSV"):
        load(write(ROWS, "t.xlsx"), label="class")


def test_a_table_of_text_is_rejected_early(write, monkeypatch):
    monkeypatch.setattr(grid, "MAX_TEXT_CELLS", 3)
    with pytest.raises(InputError, match=re.escape("such as 'case' on line 3")):
        load(write(ROWS), label="class")


@pytest.mark.parametrize("transposed", [False, True])
def test_prose_headings_among_mirnas_are_annotation(write, transposed):
    counts = {f"miR-{j}": [100, 200, 300, 100 * j] for j in range(1, 9)}
    annotation = {
        "tumour size": [1.5, 2, 3.25, 4],
        "ER": [0, 1, 1, 0],
        "Ki67 (%)": [10, 80, 20, 30],
    }
    features = {"PTEN": [50, 0, 0, 0], "novel_7": [0, 1, 0, 1], "bantam": [0, 0, 5, 0]}
    frame = pd.DataFrame(
        {"class": list("aabb"), **annotation, **counts, **features}, index=list("wxyz")
    )
    study = load(write((frame.T if transposed else frame).to_csv()), label="class")
    assert study.X.columns.tolist() == [*counts, *features]
    assert study.quality["depth"].tolist() == [850, 1601, 2405, 3601]
    assert study.samples["tumour size"].tolist() == ["1.5", "2", "3.25", "4"]


def test_a_named_reference_is_never_annotation(by_rows):
    path = by_rows([[20.5, 22, 18], [21, 25, 19.5]] * 2, ["miR-1", "miR-2", "beta actin"])
    assert load(path, label="class", reference="Beta actin").X.iloc[0, :2].tolist() == [-2.5, -4]


def test_a_copy_of_the_label_among_counts_is_left_out(by_rows):
    values = [[100, 0, 900, 7], [300, 0, 200, 7], [50, 1, 50, 7], [70, 1, 80, 7]]
    study = load(by_rows(values, ["TP53", "malignant", "EGFR", "KRAS"]), label="class")
    assert study.X.columns.tolist() == ["TP53", "EGFR", "KRAS"]
    assert "Left out what repeats the class as a number: 'malignant'." in study.notes


@pytest.mark.parametrize("name", ["Total reads", "library_size", "Unassigned", "N_unmapped", "*"])
def test_totals_are_not_features(by_rows, name):
    values = [[100, 900, 1000], [300, 200, 500], [50, 50, 100], [70, 80, 150]]
    study = load(by_rows(values, ["TP53", "EGFR", name]), label="class")
    assert study.quality["depth"].tolist() == [1000, 500, 100, 150]


def test_a_class_s_mean_is_not_a_sample(write):
    table = "miRNA,N1,N2,N mean,T3,T4,T_SD\nmiR-1,1.5,2.5,2,4.5,6.5,1.4\nmiR-2,3,5,4,7,9,1.4\n"
    study = load(write(table), label="names")
    assert study.y.to_dict() == {"N1": "N", "N2": "N", "T3": "T", "T4": "T"}


GENE_COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(100, 5000, (6, 6)),
    index=["Pool1", "Pool2", "pool_3", "pool_4", "Lot5", "Kit6"],
    columns=["TP53", "KIT", "EGFR", "KRAS", "MYC", "PTEN"],
)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("heading", ["Batch", "Lot", "Pool", "Kit"])
def test_a_technical_column_among_counts_is_annotation(write, heading, transposed):
    frame = GENE_COUNTS.assign(**{"class": list("aaabbb"), heading: [1, 2, 3, 1, 2, 3]})
    study = load(write((frame.T if transposed else frame).to_csv()), label="class")
    assert study.X.columns.tolist() == GENE_COUNTS.columns.tolist()
    assert study.X.index.tolist() == GENE_COUNTS.index.tolist()
    assert study.samples[heading].tolist() == list("123123")
    assert study.quality["depth"].tolist() == GENE_COUNTS.sum(axis=1).tolist()


@pytest.mark.parametrize("transposed", [False, True])
def test_kit_among_mouse_genes_is_a_feature(write, transposed):
    frame = GENE_COUNTS.rename(columns=str.title).assign(**{"class": list("aaabbb")})
    study = load(write((frame.T if transposed else frame).to_csv()), label="class")
    assert study.X.columns.tolist() == ["Tp53", "Kit", "Egfr", "Kras", "Myc", "Pten"]
