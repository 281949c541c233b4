"""Printing and saving an analysis, for each kind of study that Python code can build."""

import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.analysis.result import lock_analysis_directory
from rhsac.output.tables import read_csv
from tests.analysis.studies import extract_text, make_study


@pytest.fixture(scope="module")
def analysis():
    return rhsac.analyze(make_study([25, 15], 1.0), repeats=1)


def test_an_analysis_prints_briefly_and_displays_as_its_report(analysis):
    headline, _, error, *class_rates = str(analysis).splitlines()
    assert len(repr(analysis)) < 160 and headline in repr(analysis)
    assert error.startswith("The balanced error is") and "<" not in str(analysis)
    assert [rate[:16] for rate in class_rates] == ["  0 (25 samples)", "  1 (15 samples)"]
    assert "The classes can be told apart" in analysis._repr_html_()


def test_saving_writes_every_figure_and_table_and_the_model(analysis, tmp_path):
    page = analysis.save(tmp_path / "report")
    assert {path.stem for path in page.parent.glob("figures/*")} == set(analysis.figures)
    assert {path.stem for path in page.parent.glob("tables/*")} == set(analysis.tables)
    assert "log₂" not in page.read_text()  # The base is not known.
    predictions = rhsac.read_model(page.parent).predict(analysis.study.X)
    assert predictions.equals(analysis.model.predict(analysis.study.X))
    with pytest.raises(rhsac.InputError, match="--force"):
        analysis.save(page.parent)


def test_a_concurrent_run_into_the_same_directory_is_refused(analysis, tmp_path):
    with (
        lock_analysis_directory(tmp_path, force=False),
        pytest.raises(rhsac.InputError, match="Another run"),
    ):
        rhsac.analyze(analysis.study, tmp_path, force=True)


@pytest.mark.parametrize("options", [{}, {"panel": 3}])
def test_boolean_labels_stay_booleans_through_both_reports(options, tmp_path):
    source, cohort = (make_study([20, 14], 2, seed, feature_count=30) for seed in (0, 1))
    rhsac.analyze(rhsac.Study(source.X, source.y == 1), tmp_path / "a", repeats=1, **options)
    text = extract_text((tmp_path / "a/report.html").read_text())
    assert "The classes can be told apart" in text and "Predicted True" in text
    assert "False (20 samples)" in text and "True (14 samples)" in text
    assert rhsac.load(tmp_path / "a/study").y.dtype == bool
    validation = rhsac.validate(tmp_path / "a", rhsac.Study(cohort.X, cohort.y == 1))
    assert validation.held_out["predicted"].dtype == bool
    assert "better than chance" in validation.save(tmp_path / "v").read_text()


def test_a_study_of_numpy_arrays_is_analysed_like_its_dataframe(analysis, tmp_path):
    X, y = analysis.study.X.to_numpy(), analysis.study.y.to_numpy()
    rhsac.analyze(rhsac.Study(X, y), tmp_path, repeats=1)
    scores = read_csv(tmp_path / "tables/held_out.csv")["score"]
    np.testing.assert_allclose(scores, analysis.held_out["score"])
    np.testing.assert_array_equal(rhsac.load(tmp_path / "study").X, X)
    assert "The classes can be told apart" in (tmp_path / "report.html").read_text()


def test_nullable_columns_are_analysed_like_plain_ones(tmp_path):
    source, indices = make_study([20, 20], 2, feature_count=30), np.arange(40)
    X = source.X.mask(np.random.RandomState(0).rand(40, 30) < 0.03)
    fields = pd.DataFrame(
        {"plate": indices % 3, "age": 40 + indices % 17, "smoker": indices % 4 < 1}
    )
    fields = fields.convert_dtypes().mask(pd.Series(indices == 5), axis=0)
    quality = pd.DataFrame({"depth": 1000 + 37 * indices % 101}).mask(
        pd.Series(indices == 7), axis=0
    )
    plain = rhsac.Study(X, source.y, samples=fields.astype(str), quality=quality)
    nullable = rhsac.Study(
        X.convert_dtypes(),
        source.y.astype("Int64"),
        samples=fields,
        quality=quality.convert_dtypes(),
    )
    expected = rhsac.analyze(plain, repeats=1, adjust=["age", "smoker"])
    rhsac.analyze(nullable, tmp_path, repeats=1, adjust=["age", "smoker"])
    for name, column in [("held_out", "score"), ("quality", "q"), ("adjusted", "auc")]:
        saved = read_csv(tmp_path / f"tables/{name}.csv")[column]
        np.testing.assert_allclose(saved, expected.tables[name][column])
    assert "Missing values were imputed" in (tmp_path / "report.html").read_text()
    saved_study = rhsac.load(tmp_path / "study")
    assert saved_study.X.equals(X) and saved_study.y.equals(source.y)
    assert saved_study.samples["age"].astype("Int64").equals(fields["age"])


def test_a_simulated_study_restricted_to_another_s_features_can_be_loaded_again(tmp_path):
    study = rhsac.load("simulated")
    target = rhsac.Study(study.X.iloc[:, ::4], study.y)
    analysis = rhsac.analyze(study, tmp_path, for_study=target, repeats=1, max_k=2)
    saved = rhsac.load(tmp_path / "study")
    assert saved.X.equals(target.X) and saved.truth.index.equals(target.X.columns)
    assert saved.checksum() == analysis.study.checksum()
