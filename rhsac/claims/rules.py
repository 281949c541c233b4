"""The rules that turn result tables into a verdict on one claim.

A rule for one study takes the tables by name, as its experiment saved them, and the paper's results
for the series if it needs them. A rule whose name ends in ``_over_cohorts`` takes the atlas.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rhsac.arrays import TIE_TOLERANCE
from rhsac.claims import paper
from rhsac.claims.cohorts import ALPHA, BETTER, LEVEL, METHOD_VERDICTS, WORSE, Atlas
from rhsac.claims.paper import ReportedResult
from rhsac.claims.phrases import format_range, format_share
from rhsac.formatting import format_count, join_words

type Tables = Mapping[str, pd.DataFrame]


class ClaimVerdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"
    NOT_RUN = "not run"


class Judgement(NamedTuple):
    """A verdict, and its supporting numbers in plain text."""

    verdict: ClaimVerdict
    evidence: str


def _make_judgement(holds: object, fails: object, evidence: str) -> Judgement:
    if fails:
        return Judgement(ClaimVerdict.FAILS, evidence)
    return Judgement(ClaimVerdict.HOLDS if holds else ClaimVerdict.INCONCLUSIVE, evidence)


def _skip_claim(reason: str) -> Judgement:
    return Judgement(ClaimVerdict.NOT_RUN, reason)


def _skip_if_methods_missing(
    tables: Iterable[pd.DataFrame], methods: Iterable[str] = paper.METHODS
) -> Judgement | None:
    for table in tables:
        if missing := [method for method in methods if method not in set(table["method"])]:
            return _skip_claim(f"The comparison lacks {join_words(missing)}.")
    return None


def judge_majority(flags: pd.Series, detail: str = "") -> Judgement:
    """Judge whether a claim is true of most cohorts, by the exact 95% interval of their share."""
    low, high = stats.binomtest(int(flags.sum()), len(flags)).proportion_ci()
    evidence = f"True in {format_share(flags, 'cohorts')}.{detail}"
    return _make_judgement(low > 0.5, high < 0.5, evidence)


def _format_median_sizes(sizes: pd.DataFrame) -> str:
    """Format the median cluster size at the lowest delta and at the two highest."""
    medians = sizes.median()[sorted(set(sizes.columns[[0, -2, -1]]))]
    return join_words(f"{size:.1f} at δ = {delta:.2f}" for delta, size in medians.items())


def judge_cluster_sizes(tables: Tables) -> Judgement:
    """Judge whether clusters shrink as delta rises, by intervals over the resamples."""
    counts = tables["resampled_sizes"].query("n_clusters > 0")
    counts = counts.assign(size=counts["n_members"] / counts["n_clusters"])
    sizes = counts.pivot(index="resample", columns="delta", values="size")
    if sizes.shape[1] < 2:
        return _skip_claim("Only one δ was tried.")
    low, high = (sizes.iloc[:, -1] - sizes.iloc[:, 0]).quantile([0.025, 0.975])
    increases = [f"{delta:.2f}" for delta in sizes.columns[sizes.diff(axis=1).quantile(0.025) > 0]]
    evidence = f"Mean size {_format_median_sizes(sizes)}."
    if increases:
        evidence += f" It grows on the step to {join_words(increases)}."
    return _make_judgement(high < 0, low >= 0 or increases, evidence)


def judge_cluster_sizes_over_cohorts(atlas: Atlas) -> Judgement:
    """Judge whether clusters are smaller at the highest delta than at the lowest."""
    sizes = atlas.tabulate_cluster_sizes()
    detail = f" The median size is {_format_median_sizes(sizes)}."
    return judge_majority(sizes.iloc[:, -1] < sizes.iloc[:, 0], detail)


def _flag_increasing_rates(curves: pd.DataFrame, rates: list[str]) -> pd.Series:
    return (curves[rates].diff(axis=1).iloc[:, 1:] > TIE_TOLERANCE).all(axis=1)


def judge_rate_order(tables: Tables, rates: list[str]) -> Judgement:
    """Judge whether ``rates`` are in increasing order at every k, at each draw's delta*."""
    curves = tables["curves"]
    ordered = _flag_increasing_rates(curves, rates)
    by_draw = ordered.groupby(curves["seed"]).all()
    evidence = f"True at every k with {format_share(by_draw, 'draws')}."
    if violations := sorted(set(curves["k"][~ordered])):
        summary = f"{len(violations)} values from {violations[0]} up"
        listing = join_words(violations) if len(violations) <= 4 else summary
        evidence += f" It breaks at k = {listing}."
    return _make_judgement(by_draw.all(), not by_draw.any(), evidence)


def judge_rate_order_over_cohorts(atlas: Atlas, rates: list[str]) -> Judgement:
    """Judge whether ``rates`` are in increasing order at every k, at each cohort's delta*."""
    curves = (result["curve"] for result in atlas.results.values())
    return judge_majority(pd.Series(_flag_increasing_rates(curve, rates).all() for curve in curves))


def judge_zero_apparent_error(tables: Tables) -> Judgement:
    """Judge whether at most one of the paper's methods misses an apparent error of 0."""
    if skipped := _skip_if_methods_missing([tables["minima"]]):
        return skipped
    tuned_errors = tables["curves"].groupby("method")["apparent"].min()[list(paper.METHODS)]
    misses = tuned_errors[tuned_errors > 0]
    over_all_parameters = tables["minima"].set_index("method")["least_apparent"][misses.index]
    evidence = f"Reached by {format_share(tuned_errors == 0, 'methods')}."
    if len(misses):
        details = (f"{method} ({error:.3f})" for method, error in misses.items())
        evidence += f" Missed by {join_words(details)}."
    return _make_judgement(len(misses) <= 1, (over_all_parameters > 0).sum() > 1, evidence)


def judge_zero_apparent_error_over_cohorts(atlas: Atlas) -> Judgement:
    """Judge whether at most one of the paper's methods misses an apparent error of 0."""
    misses = atlas.tabulate_methods("apparent")[list(paper.METHODS)] > 0
    return judge_majority(misses.sum(axis=1) <= 1)


def compute_difference_signs(table: pd.DataFrame) -> pd.Series:
    """Return +1 for a method whose interval is above RH-SAC's error, -1 if below, else 0."""
    rows = table.set_index("method").drop(paper.METHOD)
    return 1 * (rows["difference_low"] > 0) - 1 * (rows["difference_high"] < 0)


def judge_lowest_error(tables: Tables, table_name: str, rate: str) -> Judgement:
    """Judge whether RH-SAC's ``rate`` is below all six comparators', by paired intervals."""
    table = tables[table_name]
    if skipped := _skip_if_methods_missing([table]):
        return skipped
    signs = compute_difference_signs(table)[list(paper.COMPARATORS)]
    errors = table.set_index("method")[rate]
    best = errors[signs.index].idxmin()
    evidence = (
        f"RH-SAC {errors[paper.METHOD]:.3f}; lowest comparator {best}, {errors[best]:.3f}. "
        f"Clearly above RH-SAC: {join_words(signs.index[signs > 0])}. "
        f"Clearly below: {join_words(signs.index[signs < 0])}."
    )
    return _make_judgement((signs > 0).all(), (signs < 0).any(), evidence)


def judge_lowest_error_over_cohorts(atlas: Atlas, rate: str = "error") -> Judgement:
    """Judge whether all six comparators are worse than RH-SAC by ``rate``."""
    verdicts = atlas.judge_methods(rate).loc[list(paper.COMPARATORS), "verdict"]
    evidence = (
        f"RH-SAC's place of seven, by mean rank, is {atlas.compute_overall_rank(rate)}. "
        f"It is first or joint first in {format_share(atlas.flag_first_rank(rate), 'cohorts')}."
    )
    for verdict in METHOD_VERDICTS:
        if len(methods := verdicts.index[verdicts == verdict]):
            evidence += f" {verdict.capitalize()}: {join_words(methods)}."
    holds, fails = (verdicts == WORSE).all(), verdicts.isin([BETTER, LEVEL]).any()
    return _make_judgement(holds, fails, evidence)


def judge_reported_optimum(tables: Tables, reported: ReportedResult, parameter: str) -> Judgement:
    """Judge whether the paper's ``delta`` or ``k`` gives the lowest error, over the draws."""
    value = getattr(reported, parameter)
    value_text = f"{value:.2f}" if parameter == "delta" else str(value)
    profiles = tables["profiles"][tables["profiles"]["held"] == parameter]
    errors = profiles[np.isclose(profiles["value"], value)].set_index("seed")["b632plus"]
    if errors.empty:
        return _skip_claim(f"The sweep did not try {value_text}.")
    minima = profiles.groupby("seed")["b632plus"].min()
    attained = errors <= minima + TIE_TOLERANCE
    evidence = (
        f"The paper's {value_text} gives the least error with {format_share(attained, 'draws')}. "
        f"The error there is {format_range(errors)}, and the least is {format_range(minima)}."
    )
    return _make_judgement(attained.all(), errors.min() > minima.max() + TIE_TOLERANCE, evidence)


def judge_cluster_count(tables: Tables, reported: ReportedResult) -> Judgement:
    """Judge whether the resamples give at least k* clusters at the paper's delta*."""
    sizes = tables["resampled_sizes"]
    counts = sizes.loc[np.isclose(sizes["delta"], reported.delta), "n_clusters"]
    if counts.empty:
        return _skip_claim(f"The sweep did not try {reported.delta:.2f}.")
    low, high = counts.quantile([0.025, 0.975])
    evidence = (
        f"At δ = {reported.delta:.2f} the resamples give {format_range(counts, '.0f')} clusters; "
        f"the paper's k* is {reported.k}."
    )
    return _make_judgement(low >= reported.k, high < reported.k, evidence)


def _skip_if_pathways_untested(summary: pd.Series) -> Judgement | None:
    if summary["method"] != "RHSAC":
        return _skip_claim(f"The pathways are those of {summary['method']}.")
    return None if summary["tested"] else _skip_claim(summary["reason"])


def _describe_tested_set(summary: pd.Series) -> str:
    size = summary["set_size"]
    if summary["set_used"] == "always":
        return f"Tested: the {format_count(size, 'miRNA')} selected in every resample."
    return (
        f"Tested: the {size} most frequent seeds, since the paper's rule keeps "
        f"{summary['n_always']} of {summary['n_features']} miRNAs."
    )


def judge_any_pathway(tables: Tables, column: str) -> Judgement:
    """Judge whether the test counted in ``n_usual`` or ``n_empirical`` finds any pathway."""
    summary = tables["summary"].iloc[0]
    if skipped := _skip_if_pathways_untested(summary):
        return skipped
    count, random_counts = summary[column], tables["random_sets"][column]
    evidence = (
        f"{format_count(count, 'pathway')}; random miRNAs give a median of "
        f"{random_counts.median():g}, and pass this rule in {(random_counts > 0).mean():.0%} of "
        "draws. "
    )
    if count and len(tables.get("shuffled_sets", ())):
        share = format_share(tables["shuffled_sets"][column] >= count, "shuffles")
        evidence += f"The method finds as many with {share} of the labels. "
    return _make_judgement(count > 0, count == 0, evidence + _describe_tested_set(summary))


def judge_named_pathways(tables: Tables, reported: ReportedResult) -> Judgement:
    """Judge whether a miRPath-style test finds every pathway that the paper names."""
    summary = tables["summary"].iloc[0]
    if skipped := _skip_if_pathways_untested(summary):
        return skipped
    pathways = tables["pathways"].set_index("pathway")
    if missing := [name for name in reported.pathways if name not in pathways.index]:
        return _skip_claim(f"The gene sets lack {join_words(missing)}.")
    significant = pathways.loc[reported.pathways, ["q", "empirical_q"]] < ALPHA
    evidence = (
        f"Significant by the usual test: {format_share(significant['q'])}; against random miRNAs: "
        f"{format_share(significant['empirical_q'])}. {_describe_tested_set(summary)}"
    )
    return _make_judgement(significant["q"].all(), not significant["q"].all(), evidence)


def judge_rsmrms_misses(series: Mapping[str, Tables]) -> Judgement:
    """Judge whether RSMRMS misses an apparent error of 0 on exactly two series."""
    minima = {study: tables["minima"] for study, tables in series.items()}
    if skipped := _skip_if_methods_missing(minima.values(), ["RSMRMS"]):
        return skipped
    misses = [
        study
        for study, table in minima.items()
        if table.set_index("method").loc["RSMRMS", "least_apparent"] > 0
    ]
    evidence = f"It misses zero on {join_words(misses)}."
    return _make_judgement(len(misses) == 2, len(misses) != 2, evidence)


def judge_single_loss(series: Mapping[str, Tables]) -> Judgement:
    """Judge whether RH-SAC's selected minimum is the lowest, except for one loss to muHEM."""
    minima = {study: tables["minima"] for study, tables in series.items()}
    if skipped := _skip_if_methods_missing(minima.values()):
        return skipped
    by_study = {study: compute_difference_signs(table) for study, table in minima.items()}
    signs = pd.DataFrame(by_study).loc[list(paper.COMPARATORS)]

    def is_permitted(lost: pd.DataFrame) -> bool:
        return lost.loc["muHEM"].sum() <= 1 and not lost.drop("muHEM").any(axis=None)

    losses = [f"{method} on {study}" for (method, study), sign in signs.stack().items() if sign < 0]
    ties = format_share(signs.stack() == 0, "comparisons")
    evidence = f"Clearly below RH-SAC: {join_words(losses)}. Ties: {ties}."
    return _make_judgement(is_permitted(signs <= 0), not is_permitted(signs < 0), evidence)
