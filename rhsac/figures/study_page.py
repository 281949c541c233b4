"""Lay out one study's page: the paper's figures and tables, in its order and under its names."""

import html
from contextlib import suppress

from rhsac.claims import paper, tables, text
from rhsac.claims.phrases import format_admonition, format_link, format_range
from rhsac.claims.scorecard import build_scorecard
from rhsac.data.catalog.recipes import RECIPES
from rhsac.data.loading import load
from rhsac.display import escape_markdown, render_table_html, say, show, show_collapsed, table
from rhsac.errors import InputError, Unavailable
from rhsac.evaluation.curves import selected_minimum
from rhsac.figures.comparison import plot_error_by_feature_count, plot_nested_errors
from rhsac.figures.stability import plot_seeds
from rhsac.plots.pathways import plot_heat_map
from rhsac.plots.sweep import plot_cluster_sizes, plot_representatives, plot_sweep
from rhsac.publish.results import Result, find


def show_study_page(study: str) -> None:
    """Display all the results of the book's experiments on ``study``."""
    say(text.describe_study(study))
    if caveat := RECIPES[study].caveat:
        say(format_admonition("\u2020 Caveat", "warning", escape_markdown(caveat)))
    if reported := paper.REPORTED.get(paper.get_series(study)):
        say(text.describe_reported_result(reported))
    results = [find(name, study) for name in ("delta_sweep", "method_comparison", "pathways")]
    if not (first_result := next(filter(None, results), None)):
        say(text.NOT_RUN_SENTENCE)
        return
    sweep, comparison, pathways = results
    if comparison:
        say(format_admonition("The answer", "tip", text.describe_nested_error(comparison)))
    if reported:
        table(tables.tabulate_reported_results([study]), text.REPORTED_RESULTS_CAPTION)
        _show_loading_notes(first_result)
    for title, result, show_section in (
        ("Figure 1", sweep, _show_figure1),
        ("Table 1", sweep, _show_table1),
        ("Table 2", comparison, _show_table2),
        ("Figure 2", pathways, _show_figure2),
    ):
        say(f"## {title}")
        if result:
            show_section(result)
        else:
            say(text.NOT_RUN_SENTENCE)
    say("## Verdicts")
    say(f"The {format_link('scorecard', 'scorecard')} gives the rule for each claim.")
    verdicts = build_scorecard([study])[["statement", "verdict", "evidence"]].astype(str)
    table(verdicts.set_axis(["Claim", "Verdict", "Evidence"], axis=1), index=False)


def _show_loading_notes(result: Result) -> None:
    """Display the study's notes, if its file is available and has the checksum of ``result``."""
    if RECIPES[result.study].needs_large_download:
        return
    with suppress(InputError, Unavailable):
        study = load(result.study)
        if study.checksum() == result.provenance["checksum"]:
            paragraphs = (f"<p>{html.escape(note)}</p>" for note in study.notes)
            show_collapsed("How the file was read", *paragraphs)


def _show_figure1(sweep: Result) -> None:
    errors, best = sweep["errors"], selected_minimum(sweep["errors"])
    say(text.describe_selected_minimum(errors))
    show(
        plot_sweep(errors),
        f"Figure 1, from {sweep.parameters['n_bootstraps']} resamples: the four error rates at "
        "δ*, and then B.632+ for every δ and k. A star is the selected minimum. Shading and "
        "hatching mark where most resamples have run out of clusters.",
        [
            f"Four error rates against k. The least B.632+ is {best['b632plus']:.3f}.",
            "A heat map of B.632+ by delta and k.",
        ],
    )


def _show_table1(sweep: Result) -> None:
    caption = (
        "Table 1: the least error of each kind at δ*, with its k in brackets. AE is the apparent "
        "error, B1 the error on samples left out, and γ the no-information rate."
    )
    if "grouped_errors" in sweep:
        caption += " The first row draws samples, as the paper does, and so splits patients."
    table(tables.build_table1({sweep.study: sweep}), caption)
    say(text.describe_best_model(sweep))
    show(
        [plot_cluster_sizes(sweep["sizes"]), plot_representatives(sweep["representatives"])],
        "The size of the clusters; a hollow point takes no part in choosing δ*. Then the first two "
        "clusters at δ*, in standard deviations: on the samples that they were fitted to, and "
        "fitted to one resample, on the samples that it left out.",
        ["Cluster size against delta.", "The classes on two clusters, in training and left out."],
    )


def _show_table2(comparison: Result) -> None:
    classifier, minima = comparison.parameters["classifier"], comparison["minima"]
    table(
        tables.build_table2(comparison),
        "Table 2: each method's least error of each kind, at its tuned parameter, with its k in "
        f"brackets. B.632+ is the least of {format_range(minima['n_estimates'], 'd')} "
        "estimates, and the miRNAs are those used there. Judge a method by its nested error."
        + (f" The classifier was {classifier}." if classifier else ""),
    )
    nested, curves = comparison["nested"], comparison["curves"]
    show(
        [plot_nested_errors(nested, minima), plot_error_by_feature_count(curves)],
        "Each method's nested error beside its selected minimum, and what B.632+ it reaches with "
        "fewer miRNAs.",
        ["A row for each method, with both errors.", "B.632+ against the miRNAs used."],
    )
    differences = render_table_html(
        tables.tabulate_differences(comparison),
        "Each method's error less RH-SAC's, with a paired 95% interval. That for selected minima "
        "holds the fitted models fixed, so it is if anything too narrow.",
    )
    show_collapsed("Differences from RH-SAC", differences)


def _show_figure2(result: Result) -> None:
    say(text.describe_pathway_test(result))
    if "pathways" in result:
        _show_pathways(result)
    members = result["features"].query("cluster >= 0")
    opposite_count = (members["sign"] * members["difference"] < 0).sum()
    show(
        plot_seeds(result["features"], result["summary"]["positive"].item()),
        "The miRNAs that are most often a cluster's seed. A sign says how a member enters the "
        f"mean: in the fit to all samples, {opposite_count} of {len(members)} members have a sign "
        "opposite to their own change. That change is a difference of means, so a log2 fold change "
        "if the values are log2.",
        "Three bar charts with a row for each miRNA: how often it is a seed and a member, how "
        "often it has each sign, and its own difference between the classes.",
    )
    _show_related_pairs(result)


def _show_pathways(result: Result) -> None:
    show(
        plot_heat_map(result["heat_map"], result["pathways"]),
        "Figure 2: each miRNA's targets against each of the strongest pathways, both clustered by "
        "average linkage. A star marks a pathway that passes the empirical test. A dark row with "
        "a full bar and no star is what random miRNAs would give.",
        "A clustered heat map of pathways against miRNAs, with a bar beside each pathway for how "
        "often random sets find it.",
    )
    caption = "By empirical p-value. A q is corrected for the number of pathways."
    unused_names = result["names"].groupby("reason", as_index=False)["name"].agg(", ".join)
    show_collapsed(
        f"The strongest pathways, and the {len(result['names'])} names that could not be used",
        render_table_html(tables.tabulate_top_pathways(result["pathways"]), caption),
        render_table_html(unused_names.set_axis(["Reason", "Names"], axis=1), index=False),
    )


def _show_related_pairs(result: Result) -> None:
    fragments = []
    if len(pairs := result["pairs"].head()):
        pairs = pairs.set_axis(["miRNA", "Partner", "Together", "By chance", "Same sign"], axis=1)
        caption = (
            "The pairs that share a cluster most often beyond chance, as shares of resamples. "
            "They are the best of many thousands: leads, not findings."
        )
        fragments.append(render_table_html(pairs, caption, digits=2, index=False))
    if "neighbours" in result:
        counts = tables.tabulate_neighbour_tests(result["neighbours"])
        caption = "Related pairs in one cluster, observed / expected, by the order of the columns."
        fragments.append(render_table_html(counts, caption))
    if fragments:
        show_collapsed("Partners and neighbours", *fragments)
