"""The landing page, the atlas and the scorecard, on synthetic series under the paper's names."""

import re

import pytest

import rhsac
from rhsac.claims import scorecard
from rhsac.claims.rules import ClaimVerdict
from rhsac.claims.tables import tabulate_reported_results
from rhsac.publish import results


@pytest.mark.parametrize("page", ["index", "results/atlas", "results/scorecard"])
def test_a_page_with_no_results_says_so(render_page, tmp_path, page):
    assert "were not run" in render_page(page, tmp_path)


@pytest.mark.parametrize(
    ("page", "phrases"),
    [
        ("index", ["Over 3 independent studies"]),
        (
            "results/atlas",
            ["own series, which are also counted", "2 folds, dealt 1 time", "up to 4"],
        ),
        ("results/scorecard", ["the paper's k* is 43", "The sweep did not try 43"]),
    ],
)
def test_a_page_reports_the_papers_series(render_page, synthetic_series, page, phrases):
    text = render_page(page, synthetic_series)
    for phrase in phrases:
        assert phrase in text
    assert not re.search(r"\bnan\b|<NA>", text, re.IGNORECASE)


def test_the_scorecard_judges_only_what_was_run(render_page, synthetic_series, monkeypatch):
    monkeypatch.setenv("RHSAC_RESULTS", str(synthetic_series))
    verdicts = scorecard.build_scorecard()
    judged = verdicts[verdicts["verdict"] != ClaimVerdict.NOT_RUN]
    assert set(judged["kind"]) == {"paper"}
    assert set(scorecard.CLAIMS) - set(judged["claim"]) == {"k", "pathways", "empirical", "named"}
    assert set(judged.loc[judged["claim"] == "enough", "verdict"]) == {ClaimVerdict.FAILS}
    best = rhsac.selected_minimum(results.find("delta_sweep", "stomach")["errors"])
    reported_k = tabulate_reported_results()["k*"]
    assert reported_k["stomach, paper"] == "43"
    assert reported_k["stomach, here"].startswith(f"{best['k']} (")
    assert scorecard.build_scorecard(["stomach"]).to_numpy().tolist() == (
        verdicts[verdicts["study"] == "stomach"].to_numpy().tolist()
    )
