"""Each rule on synthetic results for which it should hold, fail and be inconclusive."""

import numpy as np
import pandas as pd
import pytest

from devtools.shared_files import get_data_file
from rhsac.claims import paper, rules
from rhsac.claims.rules import ClaimVerdict
from rhsac.claims.scorecard import CLAIMS

HOLDS, FAILS, INCONCLUSIVE, NOT_RUN = ClaimVerdict
REPORTED = paper.ReportedResult(delta=0.95, k=43, n_pathways=2, pathways=["A", "B"])
RULES = {key: claim.rule for key, claim in CLAIMS.items()}
ABOVE, BELOW, TIE = (0.01, 0.2), (-0.2, -0.01), (-0.01, 0.2)


def make_size_tables(*by_resample, n_clusters=10):
    rows = [
        (resample, delta, n_clusters, n_clusters * size)
        for resample, means in enumerate(by_resample)
        for delta, size in zip((0.9, 0.95, 1.0), means, strict=False)
    ]
    columns = ["resample", "delta", "n_clusters", "n_members"]
    return {"resampled_sizes": pd.DataFrame(rows, columns=columns)}


@pytest.mark.parametrize(
    ("by_resample", "verdict"),
    [
        ([(20, 20, 1)] * 10, HOLDS),
        ([(20, 25, 1), (20, 15, 1)] * 5, HOLDS),
        ([(20, 25, 1)] * 10, FAILS),
        ([(5, 5, 5)] * 10, FAILS),
        ([(1, 1, 9)] * 10, FAILS),
        ([(5, 5, 4), (5, 5, 6)] * 5, INCONCLUSIVE),
        ([(5,)] * 10, NOT_RUN),
    ],
)
def test_cluster_sizes_must_fall_as_delta_rises(by_resample, verdict):
    assert rules.judge_cluster_sizes(make_size_tables(*by_resample)).verdict == verdict


@pytest.mark.parametrize(
    ("counts", "verdict"), [([43, 50], HOLDS), ([10, 42], FAILS), ([30, 50], INCONCLUSIVE)]
)
def test_the_resamples_must_give_k_clusters(counts, verdict):
    tables = make_size_tables(*[(1, 1, 1)] * 10, n_clusters=50)
    table = tables["resampled_sizes"]
    table.loc[table["delta"] == 0.95, "n_clusters"] = counts * 5
    assert rules.judge_cluster_count(tables, REPORTED).verdict == verdict
    assert rules.judge_cluster_count(tables, REPORTED._replace(delta=0.97)).verdict == NOT_RUN


@pytest.mark.parametrize(
    ("rule", "unaffected_rule", "rate", "value"),
    [
        (RULES["between"], RULES["chance"], "apparent", 0.15),
        (RULES["between"], RULES["chance"], "b632plus", 0.2),
        (RULES["chance"], RULES["between"], "no_information", 0.2),
    ],
)
@pytest.mark.parametrize(
    ("seeds", "verdict"), [([], HOLDS), ([1], INCONCLUSIVE), ([0, 1, 2], FAILS)]
)
def test_one_k_out_of_order_breaks_a_seed(rule, unaffected_rule, rate, value, seeds, verdict):
    curves = pd.DataFrame({"seed": np.repeat([0, 1, 2], 4), "k": [1, 2, 3, 4] * 3})
    curves = curves.assign(apparent=0.0, b632plus=0.1, b1=0.2, no_information=0.5)
    curves.loc[curves["seed"].isin(seeds) & (curves["k"] == 3), rate] = value
    judgement = rule({"curves": curves})
    assert judgement.verdict == verdict
    assert ("k = 3" in judgement.evidence) == bool(seeds)
    assert unaffected_rule({"curves": curves}).verdict == HOLDS


def make_comparison_tables(intervals=None, tuned=(), always=()):
    """Build tables in which RH-SAC beats every comparator and their AE is 0, except as given."""
    intervals = {paper.METHOD: (np.nan, np.nan), **(intervals or {})}
    rows = []
    for method in (*paper.METHODS, paper.COMPACT_METHOD, *paper.CONTROLS):
        is_extra_method = method not in paper.METHODS
        low, high = intervals.get(method, BELOW if is_extra_method else ABOVE)
        rows.append(
            {
                "method": method,
                "b632plus": 0.3 + np.nan_to_num(low + high) / 2,
                "difference_low": low,
                "difference_high": high,
                "apparent": 0.1 * (is_extra_method or method in (*tuned, *always)),
                "least_apparent": 0.1 * (is_extra_method or method in always),
            }
        )
    table = pd.DataFrame(rows)
    return {"minima": table, "curves": table, "nested": table.rename(columns={"b632plus": "error"})}


@pytest.mark.parametrize(
    ("rule", "name"), [(RULES["lowest"], "minima"), (RULES["nested"], "nested")]
)
@pytest.mark.parametrize(
    ("intervals", "verdict"),
    [
        ({}, HOLDS),
        ({"Golub": TIE}, INCONCLUSIVE),
        ({"Golub": (0, 0)}, INCONCLUSIVE),
        ({"Golub": TIE, "mRMR": BELOW}, FAILS),
    ],
)
def test_the_lowest_error_rule_uses_only_the_papers_comparators(rule, name, intervals, verdict):
    judgement = rule({name: make_comparison_tables(intervals)[name]})
    assert judgement.verdict == verdict
    assert paper.COMPACT_METHOD not in judgement.evidence
    assert ("Clearly below: mRMR." in judgement.evidence) == (verdict == FAILS)


@pytest.mark.parametrize(
    "rule", [RULES["lowest"], RULES["nested"], rules.judge_zero_apparent_error]
)
def test_a_missing_comparator_is_no_win(rule):
    tables = {
        name: table.query("method != 'Golub'") for name, table in make_comparison_tables().items()
    }
    assert rule(tables) == (NOT_RUN, "The comparison lacks Golub.")


@pytest.mark.parametrize(
    ("misses", "verdict"),
    [
        ({}, HOLDS),
        ({"always": ["RSMRMS"]}, HOLDS),
        ({"always": ["RSMRMS"], "tuned": ["muHEM"]}, INCONCLUSIVE),
        ({"always": ["RSMRMS", "Golub"]}, FAILS),
    ],
)
def test_at_most_one_method_may_miss_zero_apparent_error(misses, verdict):
    assert rules.judge_zero_apparent_error(make_comparison_tables(**misses)).verdict == verdict


@pytest.mark.parametrize(("miss_count", "verdict"), [(1, FAILS), (2, HOLDS), (3, FAILS)])
def test_rsmrms_must_miss_zero_on_two_series(miss_count, verdict):
    series = {
        s: make_comparison_tables(always=["RSMRMS"] * (i < miss_count)) for i, s in enumerate("abc")
    }
    assert rules.judge_rsmrms_misses(series).verdict == verdict


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ({}, {}, HOLDS),
        ({"muHEM": BELOW}, {}, HOLDS),
        ({"muHEM": TIE}, {}, HOLDS),
        ({"muHEM": BELOW}, {"muHEM": TIE}, INCONCLUSIVE),
        ({"Golub": TIE}, {}, INCONCLUSIVE),
        ({"muHEM": BELOW}, {"muHEM": BELOW}, FAILS),
        ({"Golub": BELOW}, {}, FAILS),
    ],
)
def test_only_one_loss_to_muhem_is_permitted(first, second, verdict):
    series = {
        "a": make_comparison_tables(first),
        "b": make_comparison_tables(second),
        "c": make_comparison_tables(),
    }
    assert rules.judge_single_loss(series).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "parameter", "value"), [(RULES["delta"], "delta", 0.95), (RULES["k"], "k", 43)]
)
@pytest.mark.parametrize(
    ("reported_errors", "verdict"),
    [
        ([0.10, 0.11], HOLDS),
        ([0.10, 0.13], INCONCLUSIVE),
        ([0.11, 0.13], INCONCLUSIVE),
        ([0.13, 0.14], FAILS),
    ],
)
def test_the_reported_optimum_must_give_the_minimum(
    rule, parameter, value, reported_errors, verdict
):
    profiles = pd.DataFrame(
        {
            "seed": [0, 1] * 2,
            "value": [1, 1, value, value],
            "b632plus": [0.10, 0.12, *reported_errors],
        }
    )
    tables = {"profiles": profiles.assign(held=parameter)}
    assert rule(tables, REPORTED).verdict == verdict
    assert rule(tables, REPORTED._replace(delta=0.5, k=7)).verdict == NOT_RUN


def make_pathway_tables(q=(0.01, 0.01), **changes):
    summary = {"method": "RHSAC", "tested": True, "n_usual": 30, "n_empirical": 0} | changes
    sets = {"set_used": "seeds", "set_size": 20, "n_always": 400, "n_features": 470}
    return {
        "summary": pd.DataFrame([summary | sets]),
        "pathways": pd.DataFrame({"pathway": ["A", "B"], "q": q, "empirical_q": 0.5}),
        "random_sets": pd.DataFrame({"n_usual": [10, 25, 90], "n_empirical": 0}),
        "shuffled_sets": pd.DataFrame({"n_usual": [0, 30, 50], "n_empirical": 0}),
    }


def test_at_least_one_pathway_must_be_significant():
    usual = RULES["pathways"](make_pathway_tables())
    assert usual.verdict == HOLDS
    for figure in ("30 pathways", "median of 25", "2 of the 3 shuffles", "20 most frequent seeds"):
        assert figure in usual.evidence
    assert RULES["pathways"](make_pathway_tables(n_usual=0)).verdict == FAILS
    assert RULES["empirical"](make_pathway_tables()).verdict == FAILS
    assert RULES["empirical"](make_pathway_tables(n_empirical=1)).verdict == HOLDS


def test_every_named_pathway_must_be_significant():
    assert rules.judge_named_pathways(make_pathway_tables(), REPORTED).verdict == HOLDS
    assert (
        rules.judge_named_pathways(make_pathway_tables(q=(0.01, 0.05)), REPORTED).verdict == FAILS
    )
    with_unknown_pathway = REPORTED._replace(pathways=["A", "C"])
    assert rules.judge_named_pathways(make_pathway_tables(), with_unknown_pathway) == (
        NOT_RUN,
        "The gene sets lack C.",
    )


def test_untested_pathways_and_another_methods_give_no_verdict():
    assert RULES["pathways"](make_pathway_tables(tested=False, reason="No file.")) == (
        NOT_RUN,
        "No file.",
    )
    assert (
        rules.judge_named_pathways(make_pathway_tables(method="CompactRHSAC"), REPORTED).verdict
        == NOT_RUN
    )


def test_the_named_pathways_are_spelt_as_kegg_spells_them():
    lines = get_data_file("annotation/KEGG_2021_Human.gmt").read_text().splitlines()
    named = {name for reported in paper.REPORTED.values() for name in reported.pathways}
    assert named <= {line.split("\t")[0] for line in lines}
