"""The atlas's tables against the library's own calls, and its stored results against the README."""

import re
from dataclasses import replace

import numpy as np
import pytest

import rhsac
from rhsac.claims.cohorts import Atlas
from rhsac.claims.text import describe_atlas_comparison
from rhsac.data.catalog.recipes import ALL_RECIPES, COHORTS
from rhsac.experiments.atlas import contenders
from rhsac.publish import parameters, results, runner, sources
from tests.book.pages import run_experiment


@pytest.fixture
def stored(monkeypatch, tmp_path):
    monkeypatch.setenv("RHSAC_RESULTS", str(tmp_path))
    return Atlas.collect_results()


def test_a_cohorts_rows_match_the_library_calls(tmp_path):
    study = rhsac.simulate(30, 30, n_classes=3)
    study.X.iloc[::5, 3] = np.nan
    study = replace(study, name="mine", kind="user", groups=np.arange(30) // 2)
    result = run_experiment("atlas", study, tmp_path, n_splits=2)
    rows, deltas = result["methods"].set_index("method"), result["deltas"].set_index("delta")
    data = {"X": study.X, "y": study.y, "groups": study.groups}

    options = {"n_folds": 2, "n_bootstraps": 2, "protocol": "paper"}
    splits = [rhsac.nested_error(rhsac.Golub(4), **data, **options, random_state=s) for s in (0, 1)]
    assert rows.loc["Golub", ["error", "balanced_error", "n_features"]].tolist() == pytest.approx(
        [
            np.mean([split.error for split in splits]),
            np.mean([split.balanced_error for split in splits]),
            np.median([split.folds["k"] for split in splits]),
        ]
    )

    sweep = rhsac.delta_sweep(**data, n_clusters=4, n_bootstraps=3)
    best = rhsac.selected_minimum(sweep)
    actual = rows.loc["RH-SAC", ["minimum", "parameter", "k"]].tolist()
    assert actual == best[["b632plus", "delta", "k"]].tolist()
    assert result["curve"]["b1"].tolist() == sweep[sweep["delta"] == best["delta"]]["b1"].tolist()
    assert rows.loc["RH-SAC at 1.00", "minimum"] == deltas.loc[1.0, "minimum"]
    assert deltas["n_folds"].sum() == 4
    full_fit = rhsac.RHSAC(4, 0.9).fit(study.X.fillna(study.X.median()), study.y)
    assert deltas.loc[0.9, "n_members"] == sum(map(len, full_fit.clusters_))
    assert rows.index[rows["minimum"].isna()].tolist() == ["Ridge", "Elastic net", "Random forest"]


def test_every_cohort_is_stored_with_every_method_and_the_default_protocol(stored):
    assert set(stored.results) == {*COHORTS, "prostate_raw"} and len(stored) == 23
    defaults = parameters.read_parameter_defaults(runner.read_experiment("atlas"))
    for study, result in stored.results.items():
        assert result.parameters == defaults
        assert result["methods"]["method"].tolist() == list(contenders())
        assert result["size"]["n_samples"].item() == sum(ALL_RECIPES[study].counts.values())


def test_the_atlas_and_the_comparison_agree_where_both_were_run(stored):
    comparisons = results.collect("method_comparison")
    shared_studies = set(comparisons) & set(stored.results)
    assert len(shared_studies) == 4
    for study in shared_studies:
        for table, comparison_column, atlas_column in (
            ("nested", "error", "error"),
            ("minima", "b632plus", "minimum"),
        ):
            expected = comparisons[study][table].set_index("method")[comparison_column]
            np.testing.assert_allclose(
                stored.tabulate_methods(atlas_column).loc[study, expected.index], expected
            )


def test_the_readme_quotes_the_stored_results(stored):
    readme = " ".join((sources.ROOT / "README.md").read_text().split())
    assert describe_atlas_comparison(stored) in readme.replace("**", "")
    optimism = (stored.tabulate_errors() - stored.tabulate_errors("minimum"))["RH-SAC"].mean()
    assert f"flatters RH-SAC by {optimism:.1f} points" in readme
    assert f"of the {len(stored)} studies" in readme and f"over {len(stored)} cohorts" in readme


def test_the_landing_page_has_one_figure_and_two_sections_of_150_words(
    render_page, tmp_path, monkeypatch
):
    monkeypatch.setattr(results, "STORED", sources.ROOT / "book" / "stored")
    page = render_page("index", tmp_path)
    assert page.count("<img") == 1 and "95% interval" in page
    sections = re.sub(r"<[^>]*>", " ", page).split("## On the paper's own data")
    answer_length, series_length = (len(re.findall(r"\S*\w\S*", text)) for text in sections)
    assert answer_length < 150 and series_length < 150
