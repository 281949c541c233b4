"""The results chapters and the studies' pages, on results with non-default parameters."""

import re
import shutil
import warnings
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest

import rhsac
import rhsac.links
from devtools.shared_files import get_data_file, load_prepared_table
from rhsac.claims import tables
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources
from rhsac.data.catalog.recipes import RECIPES
from rhsac.figures import study_page
from rhsac.figures.comparison import plot_nested_errors
from rhsac.publish import results, sources
from tests.book.pages import QUICK_PARAMETERS, read_cells, run_experiment

STORED = results.STORED
CHAPTERS = [
    f"results/{name}"
    for name in ("delta_sweep", "comparison", "sensitivity", "pathways", "optimism")
]
#: Numbers that the default parameters give: resamples, clusters, estimates, deltas, permutations.
DEFAULT_NUMBERS = r"(?<![\d.,])(50|550|99)(?![\d%])|0\.90\b|\b(10|5) (draws|folds)"


def assert_no_default_numbers(text):
    executed_sections = (
        r"The least of \d+ estimates is|## Exercises.*## Conclusion"  # run by the page itself
    )
    text = re.sub(rf"<(img|div)[^>]*>|{executed_sections}", "", text)
    assert not re.findall(DEFAULT_NUMBERS, text)
    assert not re.search(r"\bnan\b|<NA>", text, re.IGNORECASE)


@pytest.mark.parametrize(
    "page", [*CHAPTERS, "studies/stomach", "studies/serum_qpcr", "studies/prostate_raw"]
)
def test_a_page_with_no_results_says_so_and_not_why(render_page, tmp_path, page):
    text = render_page(page, tmp_path)
    assert "not run" in text and "rhsac reproduce" not in text and "<table" not in text


def test_the_overview_states_once_why_results_are_missing(render_page, tmp_path):
    reasons = dict.fromkeys(
        sources.list_experiment_names(), "The host cannot be reached. Try later."
    )
    results.record_reasons(tmp_path / "stomach", reasons)
    shutil.copytree(STORED, tmp_path / "stored")
    text = render_page("studies/overview", tmp_path)
    assert text.count("cannot be reached") == 1
    assert "`cervical` | companion | stored" in text and "`stomach` | paper | not run" in text


@pytest.mark.parametrize(
    ("page", "phrases"),
    [
        ("results/delta_sweep", ["3 resamples and δ at 0.925 to 1.00", "stomach, patients whole"]),
        ("results/comparison", ["The paper's series (3)", "(ours)", "1 split into 2 folds"]),
        (
            "results/sensitivity",
            ["2 draws of 3 resamples", "A red bar is the paper", "the 4 asked"],
        ),
        ("results/pathways", ["in all 3 resamples", "could not be tested on `blood_ms`"]),
        ("results/optimism", ["split on `prostate` and `stomach`", "with 3 shuffles"]),
        (
            "studies/stomach",
            ["reports $\\delta^\\star = 0.95$ and $k^\\star = 43$", "the 12 settings"],
        ),
    ],
)
def test_a_page_follows_the_parameters_of_its_results(render_page, synthetic_series, page, phrases):
    text = render_page(page, synthetic_series)
    for phrase in phrases:
        assert phrase in text
    assert_no_default_numbers(text)


def test_a_short_sweep_is_no_evidence_on_the_papers_k(render_page, synthetic_series):
    assert "needs 43 clusters" not in render_page("results/sensitivity", synthetic_series)
    assert stack_sweep_tables("sizes").empty
    assert "other parameters: `blood_ms`, `prostate`" in rhsac.links.resolve_links(
        describe_sweep_sources()
    )


def test_the_pathways_follow_the_method_and_the_gene_sets(render_page, tmp_path, monkeypatch):
    monkeypatch.setenv("RHSAC_DATA", str(get_data_file("annotation")))
    study = rhsac.simulate(24, 40)
    names = load_prepared_table("blood")[0].columns[:40]
    study = replace(
        study, X=study.X.set_axis(names, axis=1), truth=None, name="blood_ms", kind="paper"
    )
    genes = tmp_path / "mine.gmt"
    genes.write_text(
        "Growth\t\tMYC\tCCND1\tKRAS\tE2F1\tCDK6\nDeath\t\tTP53\tBCL2\tPTEN\tBAX\tMCL1\n"
    )
    run_experiment(
        "pathways", study, tmp_path, method="Golub", delta=None, gene_sets=str(genes), n_shuffles=0
    )
    chapter, study_text = (
        render_page("results/pathways", tmp_path),
        render_page("studies/blood_ms", tmp_path),
    )
    assert "was Golub, not RH-SAC" in chapter and "The mine.gmt pathways" in chapter
    assert "miRNAs of Golub" in study_text and "Of 2 pathways" in study_text
    for text in (chapter, study_text):
        assert "KEGG" not in text
        assert_no_default_numbers(text)


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_opens_with_its_answer_and_ends_with_a_conclusion(page):
    opening, answer, *remaining_cells = read_cells(f"book/{page}")
    assert len(opening.source.split()) < 70 and "takeaways(" in answer.source
    prose = "\n".join(cell.source for cell in remaining_cells if cell.cell_type == "markdown")
    assert re.findall(r"^## (.+)", prose, re.MULTILINE)[-1] == "Conclusion"


def test_every_study_has_a_page():
    pages = sources.find_pages(sources.ROOT)
    assert [name for name in pages if name.startswith("book/studies/")] == [
        f"book/studies/{name}" for name in ("overview", *RECIPES)
    ]
    for name in RECIPES:
        title, call, *_ = read_cells(f"book/studies/{name}")
        assert f"(study-{name})=" in title.source and f'study_page("{name}")' in call.source


def test_a_studys_page_has_the_papers_order_and_its_caveat_once(render_page, tmp_path, monkeypatch):
    monkeypatch.setattr(results, "STORED", STORED)
    text = render_page("studies/serum_qpcr", tmp_path)
    titles = ["Figure 1", "Table 1", "Table 2", "Figure 2", "Verdicts"]
    assert re.findall(r"## (\w+(?: \d)?)", text) == titles
    assert text.count("haemolysis") == 1
    assert not re.search(r"\d seeds\b", text), "A seed is a cluster's, and never a random one."


def test_a_series_page_has_the_notes_of_the_file_that_gave_its_results(
    render_page, tmp_path, monkeypatch
):
    study = replace(rhsac.simulate(24, 30), name="stomach", kind="paper", notes=["<3> are viral."])
    run_experiment("pathways", study, tmp_path)
    for loaded, is_displayed in ((study, True), (replace(study, X=study.X + 1), False)):
        monkeypatch.setattr(study_page, "load", lambda name, loaded=loaded: loaded)
        assert ("&lt;3&gt; are viral." in render_page("studies/stomach", tmp_path)) == is_displayed


def test_one_study_has_one_error_of_each_kind(tmp_path, monkeypatch):
    monkeypatch.setenv("RHSAC_RESULTS", str(tmp_path))
    comparisons = results.collect("method_comparison")
    estimates = tables.tabulate_error_estimates(results.collect("optimism"), comparisons)
    assert len(estimates) == 5
    for study, row in estimates.iterrows():
        table1 = tables.build_table1({study: results.find("delta_sweep", study)})["B.632+"].str[:5]
        table2_row = tables.build_table2(comparisons[study]).iloc[0]
        # A paired series of the paper has two rows: patients split, then patients whole.
        names = ["patients split", "selected minimum"][-len(table1) :]
        assert [f"{row[name]:.3f}" for name in names] == table1.tolist()
        assert table1.iloc[0] == table2_row["B.632+"][:5]
        assert row["nested"] == table2_row["Nested"]
        if RECIPES[study].independent:
            pooled = results.find("atlas", study)["methods"].set_index("method")
            assert pooled.loc["RH-SAC", "error"] == pytest.approx(row["nested"])


def test_a_users_study_with_gaps_groups_and_a_custom_method(tmp_path):
    study = rhsac.simulate(36, 30, n_classes=3)
    study.X.iloc[::5, 3], study.X.iloc[:, 4] = np.nan, 1.0
    study = replace(study, name="mine", kind="user", groups=np.arange(36) // 2)

    def add_method(names):
        if "methods" in names:
            names["methods"] = {"RH-SAC": rhsac.RHSAC(3), "$F": SelectKBest(k=2)}

    with warnings.catch_warnings(action="ignore"):  # The F test warns of the constant feature.
        by_experiment = {
            name: run_experiment(name, study, tmp_path, after_cell=add_method)
            for name in QUICK_PARAMETERS
        }
    assert by_experiment["delta_sweep"]["facts"][["n_features", "n_classes"]].values.tolist() == [
        [29, 3]
    ]
    assert "patients split" in set(by_experiment["optimism"]["estimates"]["estimate"])
    comparison = by_experiment["method_comparison"]
    assert (
        tables.build_table2(comparison).index[1]
        == tables.tabulate_differences(comparison).index[0]
        == "$F"
    )
    assert (
        plot_nested_errors(comparison["nested"], comparison["minima"])
        .get_yticklabels()[1]
        .get_text()
        == r"\$F"
    )
