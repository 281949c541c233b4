"""Markdown sentences about the results, for the book's pages and the README."""

from collections.abc import Iterable

import pandas as pd

from rhsac.claims import paper, phrases, tables
from rhsac.claims.cohorts import METHOD_VERDICTS, WORSE, Atlas, pool_differences
from rhsac.claims.collection import collect_default_sweeps, collect_real_results
from rhsac.claims.phrases import format_link, format_share, format_study_link, format_threshold
from rhsac.claims.rules import ClaimVerdict, compute_difference_signs
from rhsac.data.catalog.recipes import ALL_RECIPES, RECIPES
from rhsac.display import escape_markdown
from rhsac.evaluation.curves import selected_minimum
from rhsac.formatting import format_count, join_words
from rhsac.publish import plan, results
from rhsac.publish.results import Result

NOT_RUN_LINK = format_link("not run here", "studies-run")
NOT_RUN_SENTENCE = f"This was {NOT_RUN_LINK}."
REPORTED_RESULTS_CAPTION = (
    "The best threshold, the best number of clusters, and the pathways that pass the usual test. "
    "In brackets is the range over draws of the resamples. The paper's count for prostate is "
    "approximate, and comes from other pathway and target databases than ours."
)
_RAW_DESCRIPTION = "the paper's prostate arrays under our preprocessing"
_STUDY_KINDS = {
    "paper": "one of the paper's three series",
    "companion": "a companion study, and not one of the paper's",
    "simulated": "no evidence about any disease",
}
_SELECTION_RULES = {"always": "selected in every resample", "seeds": "most often a cluster's seed"}


def describe_raw_study(studies: Iterable[str]) -> str:
    """Describe ``prostate_raw``, if it is among ``studies``."""
    if paper.RAW_STUDY not in studies:
        return ""
    return f"{format_study_link(paper.RAW_STUDY)} is {_RAW_DESCRIPTION}."


def describe_caveats(studies: Iterable[str]) -> str:
    """Return the footnote for the daggers in the labels of ``studies``."""
    flagged = [study for study in studies if ALL_RECIPES[study].caveat]
    links = [format_study_link(study) for study in flagged if study != paper.RAW_STUDY]
    reference = f"Read the caveat on {join_words(links)}." if links else ""
    sentences = f"{describe_raw_study(flagged)} {reference}".strip()
    return f"\u2020 {sentences}" if flagged else ""


def describe_missing_studies(experiment: str) -> str:
    """State which planned studies have no results, with a link to the page that explains why."""
    available, planned = results.collect(experiment), plan.list_studies(experiment)
    missing = [study for study in planned if study not in available]
    if not missing:
        return ""
    if missing == list(paper.REPORTED):
        return f"The matrices that GEO holds for the paper's three series were {NOT_RUN_LINK}."
    verb = "was" if len(missing) == 1 else "were"
    return f"{len(missing)} of the {len(planned)} studies {verb} {NOT_RUN_LINK}."


def describe_missing_experiment(experiment: str) -> str:
    """State that ``experiment`` has no results on a real study."""
    link = format_link("not run", "studies-run")
    return f"The experiment `{experiment}` was {link} on any real study."


def describe_sweep_sources() -> str:
    """Return the caveats and omissions of the sweeps that the theory chapters show."""
    sweeps = collect_default_sweeps()
    sentences = [describe_caveats(sweeps), describe_missing_studies("delta_sweep")]
    if excluded := [study for study in collect_real_results("delta_sweep") if study not in sweeps]:
        links = join_words(map(format_study_link, excluded))
        sentences.append(f"Left out, since the sweep had other parameters: {links}.")
    return " ".join(sentences).strip()


def describe_claim_verdicts(verdicts: pd.Series) -> str:
    """Count the verdicts on one claim.

    >>> describe_claim_verdicts(pd.Series(["does not hold", "holds", "holds"]))
    'holds on 2, does not hold on 1'
    """
    counts = {verdict: count for verdict in ClaimVerdict if (count := (verdicts == verdict).sum())}
    if list(counts) == [ClaimVerdict.NOT_RUN] or len(verdicts) == 1:
        return str(verdicts.iloc[0])
    prefix = "all " if len(counts) == 1 else ""
    return ", ".join(f"{verdict} on {prefix}{count}" for verdict, count in counts.items())


def describe_method_verdicts(verdicts: pd.Series) -> str:
    """List the methods that have each verdict."""
    clauses = [
        f"{join_words(methods)} {'is' if len(methods) == 1 else 'are'} {verdict}"
        for verdict in METHOD_VERDICTS
        if len(methods := verdicts.index[verdicts == verdict])
    ]
    return "; ".join(clauses) + "."


def describe_atlas_comparison(atlas: Atlas) -> str:
    """Summarise how RH-SAC compares over the cohorts, for a reader new to the subject."""
    errors, verdicts = atlas.tabulate_errors(), atlas.judge_methods()
    comparators = list(paper.COMPARATORS)
    difference = phrases.format_interval(pool_differences(errors, comparators), "points")
    win_count = (verdicts.loc[comparators, "verdict"] == WORSE).sum()
    return (
        f"Over {len(atlas)} independent studies, RH-SAC got {errors[paper.METHOD].mean():.1f}% of "
        "unseen samples wrong, and the paper's six rival methods "
        f"{errors[comparators].mean(axis=None):.1f}%, a difference of {difference}. It clearly "
        f"beat {win_count or 'none'} of the six, and using every microRNA ungrouped got "
        f"{errors[paper.ALL_FEATURES].mean():.1f}% wrong, a difference from RH-SAC of "
        f"{phrases.format_interval(verdicts.loc[paper.ALL_FEATURES])}."
    )


def describe_confounding(robustness: Result) -> str:
    """State how many samples of the smaller class are on slides that hold no other class."""
    slides = tables.tabulate_slides(robustness)
    benign = slides[slides.sum().idxmin()]
    unmixed = benign[benign == slides.sum(axis=1)]
    return (
        f"{unmixed.sum()} of the {benign.sum()} benign samples lie on {len(unmixed)} slides "
        "that hold no tumour"
    )


def describe_raw_results() -> list[str]:
    """Return three paragraphs on ``prostate_raw``, or none if an experiment has no results."""
    names = ("delta_sweep", "method_comparison", "pathways", "series_robustness")
    sweep, comparison, pathways, robustness = (results.find(n, paper.RAW_STUDY) for n in names)
    if not (sweep and comparison and pathways and robustness):
        return []
    best, reported = selected_minimum(sweep["errors"]), paper.REPORTED[paper.DEPOSITED_STUDY]
    minima = comparison["minima"].set_index("method")["b632plus"]
    nested = comparison["nested"].set_index("method")["error"]
    runs, comparators = tables.summarise_runs(robustness["minima"]), list(paper.COMPARATORS)
    clear_win_count = (runs["n_clear"] == len(comparators)).sum()
    slide_errors = tables.summarise_slide_errors(robustness["slide_errors"])["error"]
    summary, pathway_sentence = pathways["summary"].iloc[0], "Pathways were not tested."
    if summary["tested"]:
        pathway_sentence = (
            f"We find {summary['n_usual']} pathways to its {reported.n_pathways}; random miRNAs "
            f"give {pathways['random_sets']['n_usual'].median():g}."
        )
    return [
        f"On {_RAW_DESCRIPTION} (GSE21036), RH-SAC's B.632+, the paper's measure, is "
        f"{minima[paper.METHOD]:.3f}, and its best rival's {minima[comparators].min():.3f}. It is "
        f"the lowest of the seven in {format_share(runs['lowest'], 'runs')} over seeds and "
        f"normalisations, and clearly below all six rivals in {clear_win_count or 'none'}. On "
        f"unseen patients it got {nested[paper.METHOD]:.1%} wrong, and its best rival "
        f"{nested[comparators].min():.1%}.",
        f"The best threshold δ\\* is {format_threshold(best['delta'])} and the best number of "
        f"clusters k\\* is {best['k']}, where the paper has {format_threshold(reported.delta)} and "
        f"{reported.k}. {pathway_sentence}",
        f"{describe_confounding(robustness)}. The slide alone gets "
        f"{slide_errors['The slide alone', 'patients']:.1%} wrong, and RH-SAC "
        f"{slide_errors[paper.METHOD, 'slides']:.1%} on unseen slides.",
    ]


def describe_study(study: str) -> str:
    """Introduce a study: its description, kind and class sizes."""
    recipe = RECIPES[study]
    classes = (f"{escape_markdown(name)} ({count})" for name, count in recipe.counts.items())
    return (
        f"{escape_markdown(recipe.description)} `{study}` is {_STUDY_KINDS[recipe.kind]}. "
        f"Its classes: {join_words(classes)}."
    )


def _format_optimum(delta: float, k: int) -> str:
    return f"$\\delta^\\star = {format_threshold(delta)}$ and $k^\\star = {k}$"


def describe_reported_result(reported: paper.ReportedResult) -> str:
    """State what the paper reports for one series."""
    return (
        f"The paper reports {_format_optimum(reported.delta, reported.k)}, and "
        f"{reported.n_pathways} pathways. The numbers in its tables were not available to us."
    )


def describe_nested_error(comparison: Result) -> str:
    """State RH-SAC's nested error on one study, and which methods differ from it."""
    signs = compute_difference_signs(comparison["nested"])
    row = comparison["nested"].set_index("method").loc[paper.METHOD]
    text = (
        f"RH-SAC's {format_link('nested error', 'which-error')} is **{row['error']:.3f}** (95% "
        f"interval {row['low']:.3f} to {row['high']:.3f}). Always answering the commonest class "
        f"gives {row['majority_error']:.3f}. "
        f"RH-SAC ties with {format_share(signs == 0, 'other methods')}."
    )
    for sign, outcome in ((1, "better"), (-1, "worse")):
        if len(labels := signs.index[signs == sign].map(phrases.format_method_label)):
            text += f" It is {outcome} than {join_words(map(escape_markdown, labels))}."
    return text


def describe_selected_minimum(errors: pd.DataFrame) -> str:
    """State a sweep's selected minimum, and how many settings come within 0.01 of it."""
    best = selected_minimum(errors)
    near_count = (errors["b632plus"] <= best["b632plus"] + 0.01).sum()
    return (
        f"The selected minimum of B.632+ is **{best['b632plus']:.3f}**, at "
        f"{_format_optimum(best['delta'], best['k'])}. The error is within 0.01 of it at "
        f"{near_count} of the {len(errors)} settings."
    )


def describe_best_model(sweep: Result) -> str:
    """State the size of a sweep's best model, and of the first cluster at the lowest delta."""
    best, n_features = selected_minimum(sweep["errors"]), sweep["facts"]["n_features"].item()
    lowest = sweep["sizes"].query("accept_ties and swept").nsmallest(1, "delta").iloc[0]
    return (
        f"The best model has {format_count(best['n_outputs'], 'cluster')}, holding "
        f"{best['n_features']} of the {n_features} miRNAs. At $\\delta = "
        f"{format_threshold(lowest['delta'])}$ the first cluster alone holds "
        f"{lowest['first_size']}."
    )


def describe_pathway_test(result: Result) -> str:
    """State which miRNAs were tested and how many pathways passed, or why there was no test."""
    summary, prefix = result["summary"].iloc[0], ""
    if summary["method"] != "RHSAC":
        method = escape_markdown(summary["method"])
        prefix = f"These are the miRNAs of {method}, and not of RH-SAC.\n\n"
    if "pathways" not in result:
        return f"{prefix}Pathways were not tested. {escape_markdown(summary['reason'])}"
    return (
        f"{prefix}We test the {format_count(summary['set_size'], 'miRNA')} "
        f"{_SELECTION_RULES[summary['set_used']]}, of which {summary['n_usable']} have usable "
        f"targets. Of {summary['n_pathways']} pathways, {summary['n_usual']} pass the usual test, "
        f"and **{summary['n_empirical']}** "
        f"{format_link('stand out from random miRNAs', 'pathways-chance')}."
    )
