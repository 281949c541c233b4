import os
import shlex

import pandas as pd
import pytest

from rhsac import InputError, load
from rhsac.data.inspection import inspect
from tests.geo_server import format_series_matrix, simulate_values

PAIRED = "miRNA,N1,N2,T1,T2\nmiR-1,20.5,21,22,\nmiR-2,30,31,32,33\n"


@pytest.fixture
def write_table(tmp_path):
    def write_table(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write_table


def test_the_report_describes_the_table_and_ends_with_a_command(write_table):
    table = "id,sex,Patient's status,miR-1\nw,f,ill,100\nx,m,ill,0\ny,f,well,\nz,m,well,7\n"
    path = write_table(table, "my $data.csv")
    report = str(inspect(path))
    for fact in ("4 samples by 1 feature", "in rows", "raw counts", "1 (25.0%", "f (2), m (2)"):
        assert fact in report
    expected = ["rhsac", "analyze", str(path), "--label", "Patient's status", "--out", "report"]
    assert inspect(path).suggest_commands()[0][1] == expected
    assert os.name == "nt" or shlex.split(report.splitlines()[-1]) == expected


def test_ambiguous_scale_and_groups_are_left_to_the_user(write_table):
    commands = [
        " ".join(arguments[3:]) for _, arguments in inspect(write_table(PAIRED)).suggest_commands()
    ]
    assert commands == [
        "--label names --scale SCALE --groups names --out report",
        "--label names --scale SCALE --independent --out report",
    ]


def test_the_sheet_can_be_filled_in_and_used(write_table, tmp_path):
    path, sheet = write_table("miRNA,=A1,007,\u00e9,x\nmiR-1,1.5,2,3,4\n"), tmp_path / "sheet.csv"
    inspection = inspect(path)
    assert "--sheet samples.csv" in str(inspection)
    inspection.write_sheet(sheet)
    assert inspection.suggest_commands()[0][1][3:7] == ["--samples", str(sheet), "--label", "class"]
    blank = pd.read_csv(sheet)
    assert blank["sample"].tolist() == ["'=A1", "'007", "\u00e9", "x"]
    blank.assign(**{"class": list("aabb")}).to_csv(sheet, index=False)
    study = load(path, samples=sheet, label="class")
    assert study.y.to_dict() == {"=A1": "a", "007": "a", "\u00e9": "b", "x": "b"}
    with pytest.raises(InputError, match="exists already"):
        inspection.write_sheet(sheet)


def test_a_series_without_values_shows_its_fields_and_files(write_table):
    lines = [("characteristics_ch1", [f"state: {state}" for state in "aabb"])]
    inspection = inspect(
        write_table(format_series_matrix("GSE1234", simulate_values(4, 3) * float("nan"), lines))
    )
    assert "state: a (2), b (2)" in str(inspection) and "GSE1234_counts.txt.gz" in str(inspection)
    assert inspection.suggest_commands() == []


def test_an_ambiguous_orientation_is_asked_for(write_table):
    path = write_table(",p,q\nw,1.5,2\nx,3,4\ny,5,6\n")
    with pytest.raises(InputError, match="--orientation rows or --orientation columns"):
        inspect(path)
    assert inspect(path, orientation="columns").table.values.index.tolist() == ["p", "q"]
    assert inspect(path, orientation="rows").table.values.index.tolist() == ["w", "x", "y"]
