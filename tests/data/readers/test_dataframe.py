"""A DataFrame is read by the same rules as a file."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

from rhsac import InputError, inspect, load
from rhsac.data.readers.tabular import dataframe, rows
from rhsac.data.sources import read_table

VALUES = pd.DataFrame(
    np.random.RandomState(0).normal(6, 1, (6, 3)),
    index=[f"S{i}" for i in range(6)],
    columns=["miR-1", "miR-2", "miR-3"],
)
VALUES.iloc[1, 1] = np.nan
FRAME = VALUES.assign(**{"class": list("aaabbb"), "age": [50, 61, 47, 70, 33, 58]})


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.T,
        FRAME.reset_index(),
        FRAME.reset_index(names="sample").set_axis([3, 9, 4, 1, 0, 7]),
        FRAME.convert_dtypes(),
        FRAME.astype({"class": "category"}),
        FRAME.set_index("class", append=True),
    ],
)
def test_a_frame_gives_its_values_exactly(frame):
    before = frame.copy()
    study = load(frame, label="class")
    pd.testing.assert_frame_equal(study.X, VALUES, check_names=False, check_exact=True)
    assert study.y.tolist() == list("aaabbb")
    assert study.samples["age"].tolist() == ["50", "61", "47", "70", "33", "58"]
    pd.testing.assert_frame_equal(frame, before)


def test_numbered_samples_keep_their_numbers():
    frame = FRAME.set_axis([7, 3, 9, 12, 1, 5]).assign(**{"class": [0, 0, np.nan, 1, 1, 1]})
    assert load(frame, label="class").y.to_dict() == {
        "7": "0", "3": "0", "12": "1", "1": "1", "5": "1"
    }  # fmt: skip


@pytest.mark.parametrize(
    "sheet", [FRAME[["class"]], FRAME["class"], FRAME[["class"]].reset_index()]
)
def test_the_sheet_can_be_a_frame(sheet):
    assert load(VALUES.T, samples=sheet.iloc[::-1], label="class").y.tolist() == list("aaabbb")


def test_an_array_or_an_empty_frame_is_rejected():
    with pytest.raises(InputError, match="DataFrame, not a"):
        load(VALUES.to_numpy(), label="class")
    with pytest.raises(InputError, match="empty"):
        load(pd.DataFrame(), label="class")


def test_an_inspection_fits_on_a_screen():
    fields = {f"field {j} " + "long " * 30: list("ababab") for j in range(80)}
    inspection = inspect(FRAME.assign(**fields))
    lines = repr(inspection).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 100
    assert "6 samples by 3 features" in repr(inspection) and "field 79" in str(inspection)


def test_polars_frames_are_sources_and_sheets():
    values = pl.DataFrame({"sample": VALUES.index.tolist(), **VALUES.to_dict("list")})
    sheet = pl.DataFrame({"sample": VALUES.index.tolist(), "class": list("aaabbb")}).reverse()
    study = load(values, samples=sheet, label="class")
    np.testing.assert_array_equal(study.X, VALUES)
    assert study.y.tolist() == list("aaabbb")


@pytest.mark.parametrize("dtype", [bool, "boolean"])
def test_booleans_are_annotation(dtype):
    frame = VALUES.assign(ill=pd.Series([True] * 3 + [False] * 3, VALUES.index, dtype))
    study = load(frame, label="ill")
    np.testing.assert_array_equal(study.X, VALUES)
    assert study.y.tolist() == ["True"] * 3 + ["False"] * 3


@pytest.mark.parametrize("dtype", ["Int64", "UInt8", "Float32", object])
def test_a_nullable_column_gives_nan(dtype):
    column = pd.Series([1, 2, pd.NA, 4, 5, 6], VALUES.index, dtype)
    values = read_table(VALUES.assign(**{"miR-4": column})).values
    np.testing.assert_array_equal(values["miR-4"], [1, 2, np.nan, 4, 5, 6])


def test_empty_rows_and_comments_are_skipped():
    frame = VALUES.reindex([None, *VALUES.index[:3], "# second plate", "", *VALUES.index[3:]])
    pd.testing.assert_frame_equal(read_table(frame).values, VALUES, check_names=False)


def test_a_second_level_of_columns_names_the_measures():
    frame = pd.concat({"count": VALUES.T, "RPM": 3 * VALUES.T}, axis=1).swaplevel(axis=1)
    pd.testing.assert_frame_equal(read_table(frame).values, VALUES, check_names=False)


def test_text_among_the_values_is_located():
    frame = FRAME.astype(object)
    frame.loc["S2", "miR-3"] = "high"
    with pytest.raises(InputError, match="line 4, column 'miR-3': 'high' is not a number"):
        load(frame, label="class")


@pytest.mark.parametrize("frame", [VALUES, VALUES.T, VALUES.reset_index(names="sample")])
def test_the_table_shares_no_memory_with_the_frame(frame):
    values = read_table(frame).values.to_numpy()
    assert not np.shares_memory(values, frame.iloc[:, -1].to_numpy())


def test_numeric_columns_are_copied_once_and_never_formatted(monkeypatch):
    values = np.random.default_rng(0).normal(6, 1, (1000, 1000))
    frame = pd.DataFrame(values).add_prefix("S", axis=0).add_prefix("miR-", axis=1)
    frame["class"] = "a"
    for module in (dataframe, rows):
        monkeypatch.setattr(module, "format_cell", lambda cell: cell + "")  # a number raises
    tracemalloc.start()
    table = read_table(frame)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(table.values, values)
    assert peak_bytes < 1.6 * values.nbytes
