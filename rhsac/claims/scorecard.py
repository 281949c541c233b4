"""Judge every claim of the paper on every study that has results."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import pandas as pd

from rhsac.claims import paper, rules
from rhsac.claims.cohorts import Atlas
from rhsac.claims.phrases import format_study_label
from rhsac.claims.rules import ClaimVerdict, Judgement
from rhsac.claims.tables import PAPER_STUDIES
from rhsac.data.catalog.recipes import RECIPES
from rhsac.publish import results

#: The scopes of a claim.
ANY_STUDY, EACH_SERIES, ALL_SERIES = "any study", "each series", "the three series"
_NOT_RUN = Judgement(ClaimVerdict.NOT_RUN, "")


class Claim(NamedTuple):
    """A claim, the experiment that tests it, and the rules that judge it."""

    statement: str
    experiment: str
    #: The rule for one study, or for the three series together.
    rule: Callable[..., Judgement]
    #: The rule over all the cohorts, if the atlas tests the claim.
    cohort_rule: Callable[[Atlas], Judgement] | None = None
    scope: str = ANY_STUDY


def _make_rate_order_claim(statement: str, rates: list[str]) -> Claim:
    rule = partial(rules.judge_rate_order, rates=rates)
    cohort_rule = partial(rules.judge_rate_order_over_cohorts, rates=rates)
    return Claim(statement, "sensitivity", rule, cohort_rule)


def _make_optimum_claim(statement: str, parameter: str) -> Claim:
    rule = partial(rules.judge_reported_optimum, parameter=parameter)
    return Claim(statement, "sensitivity", rule, scope=EACH_SERIES)


def _make_pathway_claim(statement: str, column: str) -> Claim:
    return Claim(statement, "pathways", partial(rules.judge_any_pathway, column=column))


_SWEEP, _COMPARISON = "delta_sweep", "method_comparison"
#: A stricter test is our harder form of the preceding claim. The paper did not make it.
CLAIMS = {
    "lowest": Claim(
        "RH-SAC has the lowest B.632+",
        _COMPARISON,
        partial(rules.judge_lowest_error, table_name="minima", rate="b632plus"),
        partial(rules.judge_lowest_error_over_cohorts, rate="minimum"),
    ),
    "nested": Claim(
        "RH-SAC has the lowest nested error (stricter test)",
        _COMPARISON,
        partial(rules.judge_lowest_error, table_name="nested", rate="error"),
        rules.judge_lowest_error_over_cohorts,
    ),
    "sparser": Claim(
        "A higher δ gives smaller clusters",
        _SWEEP,
        rules.judge_cluster_sizes,
        rules.judge_cluster_sizes_over_cohorts,
    ),
    "between": _make_rate_order_claim("AE < B.632+ < B1", ["apparent", "b632plus", "b1"]),
    "chance": _make_rate_order_claim(
        "B1 is below the no-information rate", ["b1", "no_information"]
    ),
    "zero": Claim(
        "Almost every method reaches AE = 0",
        _COMPARISON,
        rules.judge_zero_apparent_error,
        rules.judge_zero_apparent_error_over_cohorts,
    ),
    "pathways": _make_pathway_claim("Its miRNAs point to pathways", "n_usual"),
    "empirical": _make_pathway_claim(
        "A pathway beats random miRNAs (stricter test)", "n_empirical"
    ),
    "delta": _make_optimum_claim("The reported δ* is best", "delta"),
    "k": _make_optimum_claim("The reported k* is best", "k"),
    "enough": Claim(
        "There are k* clusters at δ*", _SWEEP, rules.judge_cluster_count, scope=EACH_SERIES
    ),
    "named": Claim(
        "The named pathways are significant",
        "pathways",
        rules.judge_named_pathways,
        scope=EACH_SERIES,
    ),
    "rsmrms": Claim(
        "RSMRMS misses AE = 0 twice", _COMPARISON, rules.judge_rsmrms_misses, scope=ALL_SERIES
    ),
    "exception": Claim(
        "RH-SAC loses at most once, to muHEM",
        _COMPARISON,
        rules.judge_single_loss,
        scope=ALL_SERIES,
    ),
}


def judge_claims_over_cohorts(atlas: Atlas) -> pd.DataFrame:
    """Return the ``statement``, ``verdict`` and ``evidence`` of each claim with a cohort rule."""
    rows = {
        key: (claim.statement, *(claim.cohort_rule(atlas) if atlas else _NOT_RUN))
        for key, claim in CLAIMS.items()
        if claim.cohort_rule
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["statement", "verdict", "evidence"])


def _select_studies(studies: Collection[str], experiment: str) -> list[str]:
    """Keep one of the two prostate studies: the raw one only if it alone has results."""
    use_raw = paper.RAW_STUDY in paper.drop_duplicate_series(results.collect(experiment))
    duplicate = paper.DEPOSITED_STUDY if use_raw else paper.RAW_STUDY
    return [study for study in studies if study != duplicate]


def _judge_claim(claim: Claim, study: str) -> Judgement:
    required = _select_studies(PAPER_STUDIES, claim.experiment) if study == ALL_SERIES else [study]
    tables = {}
    for name in required:
        if not (result := results.find(claim.experiment, name)):
            return _NOT_RUN
        tables[name] = result.tables
    if claim.scope == EACH_SERIES:
        return claim.rule(tables[study], paper.REPORTED[paper.get_series(study)])
    return claim.rule(tables if claim.scope == ALL_SERIES else tables[study])


def build_scorecard(studies: Collection[str] | None = None) -> pd.DataFrame:
    """Judge each claim on ``studies``; by default on all, with the prostate series counted once.

    The columns are ``claim`` (a key of :data:`CLAIMS`), ``statement``, ``study``, ``kind``,
    ``verdict`` and ``evidence``, which is empty where the experiment has no results.
    """
    scopes = {ANY_STUDY: list(RECIPES), EACH_SERIES: PAPER_STUDIES, ALL_SERIES: [ALL_SERIES]}
    rows = []
    for key, claim in CLAIMS.items():
        in_scope = scopes[claim.scope]
        selected = _select_studies(in_scope, claim.experiment) if studies is None else studies
        for study in in_scope:
            if study in selected:
                kind = "paper" if study == ALL_SERIES else RECIPES[study].kind
                rows.append((key, claim.statement, study, kind, *_judge_claim(claim, study)))
    return pd.DataFrame(rows, columns=["claim", "statement", "study", "kind", *Judgement._fields])


def tabulate_evidence(scorecard: pd.DataFrame, claim: str) -> pd.DataFrame:
    """Return one claim's verdict and evidence for each study that has results."""
    rows = scorecard[(scorecard["claim"] == claim) & (scorecard["evidence"] != "")]
    labels = [name if name == ALL_SERIES else format_study_label(name) for name in rows["study"]]
    verdicts = [verdict.replace(" ", "\u00a0") for verdict in rows["verdict"]]
    return pd.DataFrame({"Study": labels, "Verdict": verdicts, "Evidence": list(rows["evidence"])})
