"""Studies built in Python, their checksum, and their saved form."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from rhsac import InputError, Study, load, simulate


def test_a_saved_study_is_reloaded_exactly(write, tmp_path):
    table = "id,dx,patient,=A1,007,NA\n1,01,p,90,,5\n01,01,q,7,3,1\n\u00e9,1,p,0,1,2\nx,1,,9,9,9\n"
    study = load(write(table), label="dx")
    reloaded = load(study.save(tmp_path / "saved"))
    assert_frame_equal(reloaded.X, study.X, check_exact=True)
    assert_frame_equal(reloaded.raw, study.raw, check_exact=True)
    assert_frame_equal(reloaded.quality, study.quality, check_exact=True)
    assert_frame_equal(reloaded.samples.fillna(""), study.samples.fillna(""), check_dtype=False)
    assert_series_equal(reloaded.y, study.y)
    assert_series_equal(reloaded.groups, study.groups)
    assert (reloaded.notes, reloaded.preparation) == (study.notes, study.preparation)
    assert reloaded.checksum() == study.checksum()


def test_a_study_made_in_python_keeps_its_types(tmp_path):
    study = Study(pd.DataFrame(np.eye(4) / 3), [0, 0, 1, 1])
    assert load(study.save(tmp_path / "saved")).y.tolist() == [0, 0, 1, 1]
    with pytest.raises(InputError, match="4 samples but y has 3"):
        Study(study.X, [0, 0, 1])


def test_the_checksum_follows_the_inputs():
    study = simulate(6, 24)
    nudged = study.X.copy()
    nudged.iat[0, 0] = np.nextafter(nudged.iat[0, 0], 99)
    changes = [{}, {"X": nudged}, {"y": study.y.tolist()[::-1]}, {"groups": list("abcabc")}]
    plates = study.samples.assign(plate=list("AABBCC"))
    changes += [{"X": study.X.add_prefix("x")}, {"quality": study.X.iloc[:, :1]}]
    changes += [{"samples": plates}, {"samples": plates, "batch": ["plate"]}]
    changes.append({"samples": plates.assign(plate=list("ABCABC"))})
    assert len({replace(study, **change).checksum() for change in changes}) == len(changes)
    assert replace(study, notes=[]).checksum() == study.checksum()


def test_saving_spares_other_files_and_loading_checks_the_directory(tmp_path, write):
    study, users_file = simulate(6, 24), write("users_file")
    with pytest.raises(InputError, match="not a saved study"):
        study.save(tmp_path)
    assert users_file.read_text() == "users_file"
    directory = study.save(study.save(tmp_path / "saved"))
    assert_frame_equal(load(directory).truth, study.truth)
    np.save(directory / "values.npy", study.X + 1)
    with pytest.raises(InputError, match="changed after it was saved"):
        load(directory)
    (directory / "study.json").write_text(json.dumps({"format": 4}))
    with pytest.raises(InputError, match="format 4"):
        load(directory)


def test_a_study_keeps_its_raw_values_with_the_controls(write):
    study = load(write("id,dx,miR-1,UniSp6\na,x,10,5\nb,x,200,6\nc,y,3,7\nd,y,40,8\n"), label="dx")
    assert study.raw.to_dict("list") == {"miR-1": [10, 200, 3, 40], "UniSp6": [5, 6, 7, 8]}
    subset = replace(study, X=study.X[1:], y=study.y[1:])
    assert subset.raw.index.tolist() == ["b", "c", "d"]


def test_a_simulated_study_with_fewer_features_is_saved_and_reloaded(tmp_path):
    study = simulate(6, 24)
    columns = study.X.columns[[20, 3, 7]]
    reloaded = load(replace(study, X=study.X[columns]).save(tmp_path / "saved"))
    assert_frame_equal(reloaded.truth, study.truth.loc[columns])


VALUES = np.array([[1, 2], [3, np.nan], [5, 6], [7, 8]])


@pytest.mark.parametrize(
    "X",
    [
        VALUES,
        VALUES.tolist(),
        pd.DataFrame(VALUES).convert_dtypes(),
        pl.DataFrame({"a": [1, 3, 5, 7], "b": [2, None, 6, 8]}),
    ],
)
@pytest.mark.parametrize(
    "y",
    [
        np.array([True, False, True, False]),
        np.array(list("abab")),
        pd.Series([1, 0, 1, 0], dtype="Int64"),
        pd.Series([True, False, True, False], dtype="boolean"),
        pd.Series(pd.Categorical(list("abab"), categories=list("abc"))),
        pl.Series("class", list("abab")),
    ],
)
def test_a_study_is_built_from_any_usual_table_and_labels(X, y, tmp_path):
    dates = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=4)})
    samples = dates.assign(age=pd.array([50, None, 61, 70], dtype="Int64"))
    quality = pd.DataFrame({"depth": [100, 200, 300, 400]})
    study = Study(X, y, np.arange(4), samples, positive=np.asarray(y)[0], quality=quality)
    for each in (study, load(study.save(tmp_path / "saved"))):
        assert set(each.X.dtypes) == {np.dtype(float)}
        np.testing.assert_array_equal(each.X, VALUES)
        assert each.y.tolist() == list(y) and each.y.value_counts().tolist() == [2, 2]
        assert each.positive == y[0] and each.checksum() == study.checksum()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (VALUES[:, 0], list("abab"), "samples by features"),
        (VALUES[:, :0], list("abab"), "must have samples and features"),
        (pd.DataFrame(VALUES).assign(dx="text"), list("abab"), "only numbers"),
        (pd.DataFrame(VALUES, columns=["a", "a"]), list("abab"), "repeats feature names: 'a'"),
        (VALUES, ["a", None, "b", "b"], "y is missing .* '1'"),
        (VALUES, ["a", 1, "a", 1], "mixes text and numbers"),
        (VALUES, np.eye(4), "one value a sample"),
    ],
)
def test_unusable_input_is_refused_when_the_study_is_built(X, y, message):
    with pytest.raises(InputError, match=message):
        Study(X, y)


def test_load_takes_a_polars_dataframe():
    columns = {
        "id": list("wxyz"),
        "dx": list("aabb"),
        "miR-1": [9, 80, None, 300],
        "miR-2": [7] * 4,
    }
    study, expected = (load(make(columns), label="dx") for make in (pl.DataFrame, pd.DataFrame))
    assert_frame_equal(study.X, expected.X)
    assert_series_equal(study.y, expected.y)
