"""Columns that encode the class, and duplicate samples."""

import numpy as np
import pandas as pd
import pytest

from rhsac import InputError, load
from rhsac.data.core.table import RawTable
from rhsac.data.metadata.leaks import check_duplicate_samples, drop_label_columns

NAMES = ["S1", "S2", "S3", "S4"]
Y = pd.Series(list("aabb"), NAMES)


def make_table(values):
    return RawTable("table", pd.DataFrame(values, NAMES), pd.DataFrame(index=NAMES))


def make_frame(offsets):
    values = {f"miR-{j + 1}": np.add(offsets, j / 7) for j in range(12)}
    return pd.DataFrame({"class": Y, **values})


def test_a_duplicate_is_noted_within_a_class():
    assert "'S2 = S1'" in " ".join(load(make_frame((3, 3, 4, 5)), label="class").notes)


@pytest.mark.parametrize("independent", [False, True])
def test_a_duplicate_is_refused_across_classes(independent):
    with pytest.raises(InputError, match="'S1' and 'S3' have exactly the same.*mislabelled"):
        load(make_frame((3, 4, 3, 5)), label="class", independent=independent)


def test_wide_samples_that_differ_in_one_value_are_no_duplicates():
    values = np.tile(np.arange(5000.0), (4, 1))
    values[:, 1] = [7, 8, 9, 9]
    (note,) = check_duplicate_samples(make_table(values), Y).notes
    assert note.endswith(": 'S4 = S3'.")


def test_only_integer_columns_that_encode_the_class_are_dropped():
    columns = {
        "code": [0, 0, 1, 1],
        "constant": [2, 2, 2, 2],
        "fraction": [0.5, 0.5, 1, 1],
        "noisy": [0, 0, 1, 2],
        "incomplete": [0, np.nan, 1, 1],
        "miR-1": [0, 0, 1, 1],
    }
    assert list(drop_label_columns(make_table(columns), Y).values) == list(columns)[1:]
