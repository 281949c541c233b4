import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from rhsac.output.atomic import replace_atomically
from rhsac.output.tables import read_csv, write_csv


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.text("=+-@'\", \t\n01.eNAnaifTru\u00e9", max_size=4)
            | st.sampled_from(["NA", "nan", "True", "1e3", "007"]),
            st.floats(),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_csv_round_trip(tmp_path, rows):
    frame = pd.DataFrame(rows, columns=["=name", "value"])
    write_csv(frame, tmp_path / "t.csv")
    assert_frame_equal(read_csv(tmp_path / "t.csv"), frame, check_exact=True)
    raw = pd.read_csv(tmp_path / "t.csv", dtype=str, keep_default_na=False).iloc[:, 0]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in [raw.name, *raw])


def test_csv_keeps_the_types_of_columns(tmp_path):
    frame = pd.DataFrame(
        {"k": [1, 2], "ok": [True, False], "x": [1.0, np.nan], "text": ["a", None], "no": np.nan}
    )
    write_csv(frame, tmp_path / "t.csv")
    assert_frame_equal(read_csv(tmp_path / "t.csv"), frame)


def test_an_interrupted_write_leaves_what_was_there(tmp_path):
    directory = tmp_path / "out"
    with replace_atomically(directory / "a") as partial:
        partial.write_text("first")
    with pytest.raises(KeyboardInterrupt), replace_atomically(directory / "a") as partial:
        partial.write_text("third")
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [directory, directory / "a"]
    assert (directory / "a").read_text() == "first"
