# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How much the reading matters
#
# Two careful people could read the paper, write two programs, and draw different resamples. Would they report the same thing?

# %% tags=["remove-input"]
from inspect import signature

import pandas as pd

from rhsac.claims.collection import collect_real_results
from rhsac.claims.paper import REPORTED, get_series
from rhsac.claims.phrases import (
    format_flagged_studies,
    format_link,
    format_parameter,
    format_range,
    format_share,
    format_study_label,
    format_takeaways,
    format_threshold,
)
from rhsac.claims.tables import tabulate_variant_changes
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import say, show, table
from rhsac.experiments.diagnostics import fragility
from rhsac.figures.studies import plot_cluster_counts, plot_delta_profiles, plot_optimum_by_draw
from rhsac.formatting import join_words

sensitivity_results, sweeps = (
    collect_real_results("sensitivity"),
    collect_real_results("delta_sweep"),
)
gastric = REPORTED["stomach"]
# A sweep that asked for fewer clusters than the paper's k* cannot say whether so many form.
counts_with_ties, strict_counts = (
    pd.Series(
        {
            study: row.n_clusters
            for study, result in sweeps.items()
            if result.parameters["n_clusters"] >= gastric.k
            for row in result["sizes"].itertuples()
            if row.delta == gastric.delta and row.accept_ties == accept_ties
        }
    )
    for accept_ties in (True, False)
)

if sensitivity_results:
    baseline = {
        study: result["minima"].query("variant == 'baseline'")
        for study, result in sensitivity_results.items()
    }
    by_study = pd.concat(baseline).groupby(level=0, sort=False)[["delta", "k", "b632plus"]]
    ranges = by_study.max() - by_study.min()
    changes = tabulate_variant_changes(sensitivity_results)
    worst = changes.loc[changes["change"].abs().idxmax()]
    takeaways = [
        f"""{format_link("Another draw of the resamples", "sensitivity-seeds")} changes $\\delta^\\star$ in
        {format_share(ranges["delta"] > 0, "studies")}. It moves $k^\\star$ by up to {ranges["k"].max()}
        clusters, and the selected minimum by up to {ranges["b632plus"].max():.3f}.""",
        f"""{format_link("Another reading", "sensitivity-readings")} moves the selected minimum by
        {changes["change"].abs().median():.3f} at the median. The largest move is
        {abs(worst["change"]):.3f} ({worst["variant"]}, on `{worst["study"]}`).""",
    ]
    if len(counts_with_ties):
        takeaways.append(
            f"""One of the paper's optima needs {gastric.k} clusters at $\\delta = {gastric.delta}$.
            {format_link("The rule in its text", "sensitivity-ties")} gives that many in
            {format_share(counts_with_ties >= gastric.k, "studies")} here."""
        )
    say(format_takeaways(*takeaways))
    say(f"{describe_missing_studies('sensitivity')} {describe_caveats(sensitivity_results)}")
else:
    say(describe_missing_experiment("sensitivity"))

# %% [markdown]
# (sensitivity-seeds)=
# ## The draw alone
#
# The paper's resamples are not known. So the {doc}`experiment </notebooks/experiments/sensitivity>` repeats the {doc}`delta sweep <delta_sweep>` with nothing changed but the *draw*: the set of resamples that the random numbers give.

# %% tags=["remove-input"]
if sensitivity_results:
    show(
        [plot_optimum_by_draw(baseline, "delta", "δ*"), plot_optimum_by_draw(baseline, "k", "k*")],
        f"The best threshold and the best number of clusters, with a dot for each of {format_parameter(sensitivity_results, 'n_seeds')} "
        f"draws of {format_parameter(sensitivity_results, 'n_bootstraps', 'resample')}."
        + (
            " A red bar is the paper's value."
            if REPORTED.keys() & map(get_series, sensitivity_results)
            else ""
        ),
        [
            f"A row of dots for each study. Over the draws, δ* moves by {format_range(ranges['delta'], format_threshold)}.",
            f"A row of dots for each study. Over the draws, k* moves by {format_range(ranges['k'], 'd')}.",
        ],
    )

# %% [markdown]
# The position of a minimum is uncertain when the curve around it is flat. Where a band below is wider than its line rises and falls, the choice of $\delta^\star$ matters less than the draw does.

# %% tags=["remove-input"]
if sensitivity_results:
    show(
        plot_delta_profiles(
            {study: result["profiles"] for study, result in sensitivity_results.items()}
        ),
        "The least B.632+ at each δ. A line is the mean of the draws, and its band is their range.",
        "A line with a band for each study, of the least error against delta.",
    )

# %% [markdown]
# (sensitivity-readings)=
# ## Other readings
#
# Each variant changes one choice, and is compared with the baseline on the same draws.
#
# | Variant | What changes | Why try it |
# |---|---|---|
# | strict | A miRNA joins only if the relevance rises. | The text accepts ties, but see {ref}`below <sensitivity-ties>`. |
# | shuffled | The miRNAs come in a random order. | The paper gives no order for visiting them. |
# | standardised | Each miRNA is scaled, inside each resample. | The paper does not say whether it scaled. |
# | RBF | The SVM's kernel. | The paper names no kernel. |

# %% tags=["remove-input"]
if sensitivity_results:
    cells = [
        f"{change:+z.3f}{'*' if s else ''}".replace("-", "\u2212")
        for change, s in changes[["change", "steady"]].values
    ]
    grid = changes.assign(cell=cells).pivot(index="study", columns="variant", values="cell")
    grid = grid.loc[list(sensitivity_results), changes["variant"].unique()]
    grid.insert(0, "draws", ranges["b632plus"])
    table(
        grid.rename(index=format_study_label, columns=lambda name: name.split()[0]).rename_axis(
            index=None, columns=None
        ),
        "The selected minimum's range over the draws, and its mean change under each variant. An "
        "asterisk marks a change whose paired 95% interval leaves out zero. The RBF kernel is slow, so "
        f"it and its baseline had {format_parameter(sensitivity_results, 'rbf_seeds', 'draw')} of {format_parameter(sensitivity_results, 'rbf_bootstraps', 'resample')}.",
    )
    large = changes[
        changes["change"].abs().to_numpy() > ranges.loc[changes["study"], "b632plus"].to_numpy()
    ]
    cases = [f"{variant} on `{study}`" for study, variant in large[["study", "variant"]].values]
    stricter = changes.query("variant == 'strict improvement'").set_index("study")
    say(f"""
        Strict improvement clearly lowers the selected minimum on {format_flagged_studies(stricter["steady"] & (stricter["change"] < 0))},
        and clearly raises it on {format_flagged_studies(stricter["steady"] & (stricter["change"] > 0))}.
        The changes that are larger than the range over the draws: {join_words(cases)}.
    """)

# %% [markdown]
# That is what a reading does to the reported figure, and not which reading would predict new samples better.
#
# A steady error need not mean steady clusters, so we also look inside the first one.

# %% tags=["remove-input"]
if sweeps:
    delta = signature(fragility).parameters["delta"].default
    overlap = pd.DataFrame(
        {
            format_study_label(s): result["fragility"].set_index("change")["first_overlap"]
            for s, result in sweeps.items()
        }
    )
    table(
        overlap.T[["shuffled columns", "standardised"]].rename_axis(columns=None),
        f"How much of the first cluster survives, at δ = {format_threshold(delta)}: the members that it "
        "has both before and after the change, as a share of those that it has in either.",
        digits=2,
    )
    say(f"""
        Reordering the columns, which changes no measurement, leaves an overlap of
        {format_range(overlap.loc["shuffled columns"], ".2f")}.
    """)

# %% [markdown]
# (sensitivity-ties)=
# ## Does the text agree with the paper's own results?
#
# The text lets a miRNA join a cluster when the relevance *does not fall*. Once a cluster separates the classes, almost anything can join without harm. Clusters grow large, and the miRNAs run out.
#
# A model cannot use more clusters than there are. So each reported $k^\star$ is also a claim that at least that many clusters formed.

# %% tags=["remove-input"]
if sweeps:
    sizes = {study: result["sizes"] for study, result in sweeps.items()}
    show(
        [plot_cluster_counts(sizes, accept_ties) for accept_ties in (True, False)],
        f"The clusters that form on all the samples, of the {format_parameter(sweeps, 'n_clusters')} asked for. "
        "Each star is the paper's δ* and k* for one of its own series.",
        [
            f"The number of clusters against delta, with a line for each study, {rule}."
            for rule in ("with ties accepted", "with strict improvement")
        ],
    )
if len(counts_with_ties):
    say(f"""
        For its gastric series the paper reports $k^\\star = {gastric.k}$ at $\\delta^\\star = {gastric.delta}$.
        At that $\\delta$, the text's rule gives {format_range(counts_with_ties, "d")} clusters here. Demanding a strict
        improvement gives {format_range(strict_counts, "d")}, and reaches {gastric.k} in {format_share(strict_counts >= gastric.k, "studies")}.
    """)
    say(
        f"On the gastric series itself, the two rules give {counts_with_ties['stomach']} and {strict_counts['stomach']}."
        if "stomach" in counts_with_ties
        else "There is no such count here for the gastric series itself, so this evidence is indirect."
    )

# %% [markdown]
# The authors may have demanded a strict improvement. Or their $k^\star$ may count something else: the text calls it a "number of miRNAs". We have not seen their program. This book follows the text, and `RHSAC(accept_ties=False)` gives the other reading.
#
# ## Conclusion

# %% tags=["remove-input"]
if sensitivity_results:
    say(f"""
        Two people who differ only in their resamples would be sure to report the same $\\delta^\\star$
        and $k^\\star$ in {format_share((ranges[["delta", "k"]] == 0).all(axis=1), "studies")}. Some reading
        of the text moves the error by more than the draws do in {format_share(ranges.index.isin(large["study"]))}.
    """)

# %% [markdown]
# Where the draws disagree, a reproduction that misses the paper's $\delta^\star$ or $k^\star$ has not refuted it, and one that hits them has been lucky in part. The {doc}`scorecard <scorecard>` asks instead whether the paper's values do clearly worse than the best.
