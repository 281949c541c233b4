# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (atlas)=
# # The atlas: RH-SAC across cohorts
#
# Does RH-SAC make fewer errors than other methods? One study of 100 samples cannot tell apart two methods that differ by two points. Twenty studies begin to. The paper used three.

# %% tags=["remove-input"]
import pandas as pd

from rhsac.claims import paper
from rhsac.claims.cohorts import (
    Atlas,
    compute_mean_interval,
    judge_methods,
    pool_differences,
    subtract_reference,
)
from rhsac.claims.paper import BASELINES, STRICT_METHOD
from rhsac.claims.phrases import (
    format_interval,
    format_link,
    format_parameter,
    format_range,
    format_share,
    format_takeaways,
    format_threshold,
)
from rhsac.claims.text import NOT_RUN_LINK, describe_method_verdicts, describe_raw_study
from rhsac.data.catalog.recipes import ALL_RECIPES, COHORTS
from rhsac.display import check, render_table_html, say, show, show_collapsed, table
from rhsac.experiments.atlas import UNTUNED
from rhsac.figures.atlas import plot_chosen_deltas, plot_error_by_size, plot_forest
from rhsac.formatting import join_words

atlas = Atlas.collect_results()
COMPARATORS = list(paper.COMPARATORS)
XLABEL = "Nested error less RH-SAC's (points)"

if atlas:
    errors, verdicts = atlas.tabulate_errors(), atlas.judge_methods()
    optimism = (errors - atlas.tabulate_errors("minimum")).dropna(axis=1, how="all")
    tuning = judge_methods(atlas.tabulate_errors(untuned=True)[[paper.METHOD, *UNTUNED]])
    balanced, feature_counts = (
        atlas.judge_methods("balanced_error"),
        atlas.tabulate_methods("n_features"),
    )
    worse_methods, better_methods = (
        verdicts.index[verdicts["verdict"] == side] for side in ("worse", "better")
    )
    better_when_balanced = [
        method for method in better_methods if balanced["verdict"][method] == "better"
    ]
    say(
        format_takeaways(
            f"""Over {len(atlas)} cohorts, RH-SAC {format_link("clearly beats", "atlas-verdicts")}
            {format_share((method in worse_methods for method in COMPARATORS), "comparators")} in the paper. Their error
            less its own averages {format_interval(pool_differences(errors, COMPARATORS), "points")}.""",
            f"""The methods that clearly beat RH-SAC:
            {join_words(f"{method}, by {-verdicts['mean'][method]:.1f} points" for method in better_methods).replace(" and ", "; and ")}.""",
            f"""Its model typically {format_link("uses", "atlas-sizes")} {feature_counts[paper.METHOD].median():,.0f}
            miRNAs, where mRMR's uses {feature_counts["mRMR"].median():,.0f}.""",
            f"""The paper's measure {format_link("flatters it", "atlas-optimism")} by
            {optimism[paper.METHOD].mean():.1f} points. Among the paper's seven methods, that measure puts
            it in place {atlas.compute_overall_rank("minimum")}, and held-out samples in place {atlas.compute_overall_rank()}.""",
        )
    )
else:
    say(f"The cohorts were {NOT_RUN_LINK}.")

# %% [markdown]
# (atlas-rule)=
# ## The cohorts and the rule
#
# A *cohort* is a study that, as far as is known, shares no patient with another. Each counts once, whatever its size. Ours are a convenience sample of what public repositories hold, from a search that favoured hard questions. Each had to have named miRNAs, at least 40 samples, and features not picked by the labels. None was chosen by how any method does on it, and a few have no signal at all. {ref}`Their sources and cautions <studies-atlas>` are in the reference.

# %% tags=["remove-input"]
if atlas:
    sizes, cohort_results = atlas.tabulate_cohorts(), atlas.results
    say(f"""
        They have {format_range(sizes["n_samples"], "d")} samples and {format_range(sizes["n_classes"], "d")} classes.
        In each, {format_link("the experiment", "/notebooks/experiments/atlas.py")} gives every method the
        same folds, with a patient's samples kept together: {format_parameter(cohort_results, "n_folds")} folds, dealt
        {format_parameter(cohort_results, "n_splits")} time{"s" * (format_parameter(cohort_results, "n_splits") != "1")}. Inside each, {format_parameter(cohort_results, "inner_bootstraps")} resamples
        choose the method's parameter and up to {format_parameter(cohort_results, "n_clusters")} clusters or miRNAs for
        the paper's SVM. The share of held-out samples that are wrong is the *nested error*. A
        *point* is one sample in a hundred.
    """)

# %% [markdown]
# The methods are RH-SAC, {doc}`its six comparators and three controls </notebooks/theory/11_comparators>`, {doc}`our compact variant </notebooks/theory/12_compact>`, and four more. *Strict RH-SAC* admits a miRNA only if it improves the cluster, which {ref}`may be what the authors ran <sensitivity-ties>`. The other three are classifiers in common use, from scikit-learn: ridge and the elastic net, both fitted by least squares with their penalties tuned inside each fold, and a random forest.
#
# For each method, take its nested error less RH-SAC's in each cohort. Give the mean with a 95% $t$ interval, and Wilcoxon's signed-rank $p$, with Holm's correction over the methods. The method is
#
# - **better** or **worse** than RH-SAC if the corrected $p$ is at most 0.05;
# - else **level** if the interval lies within 2 points of zero;
# - else **unsettled**.
#
# The rule and the list of cohorts were fixed before this run, with the provision that each of the paper's series joins once it has been run. Its prostate series counts once: as deposited if that has been run, and otherwise from the raw arrays. A rough run with one split came first, so none of this is pre-registered.
#
# (atlas-verdicts)=
# ## The verdicts


# %% tags=["remove-input"]
def render_verdict_table(judged):
    columns = {
        "Verdict": judged["verdict"],
        "Difference": judged.apply(format_interval, axis=1),
        "Corrected p": judged["p"].map(lambda p: f"{p:.3f}" if p >= 0.001 else "< 0.001"),
        "Lower in": judged["lower"],
        "Higher in": judged["higher"],
    }
    return render_table_html(pd.DataFrame(columns))


def describe_verdict_changes(alternative):
    clauses = [
        f"{method} is {verdict}"
        for method, verdict in alternative["verdict"].items()
        if verdict != verdicts["verdict"].get(method, verdict)
    ]
    return f"{join_words(clauses)}; no other verdict changes" if clauses else "no verdict changes"


if atlas:
    sections = {
        "The paper's comparators": COMPARATORS,
        "In common use": BASELINES,
        "Variants of RH-SAC": [STRICT_METHOD, paper.COMPACT_METHOD],
        "Controls": paper.CONTROLS,
    }
    show(
        plot_forest(verdicts, sections, XLABEL),
        f"Each method against RH-SAC, whose mean error is {errors[paper.METHOD].mean():.1f}%. Left "
        "of the line is better. Bars are 95% intervals, and the band is two points each way.",
        f"A forest plot. {describe_method_verdicts(verdicts['verdict'])}",
    )
    strict = atlas.judge_methods(reference=STRICT_METHOD)
    say(f"""
        An interval is not corrected for the number of methods, and a verdict is. So a bar can miss
        zero and still be unsettled.

        **With the classes weighed equally.** The *balanced error* is the mean of the classes' own
        error rates, here from the same predictions. By it, {describe_verdict_changes(balanced)}.

        **With the other reading of the paper.** Against strict RH-SAC the six comparators average
        {format_interval(pool_differences(errors, COMPARATORS, STRICT_METHOD))}. With it as the reference,
        {describe_verdict_changes(strict)}.
    """)
    show_collapsed("The figures behind the plot", render_verdict_table(verdicts))
    show_collapsed("By balanced error", render_verdict_table(balanced))
    show_collapsed("Against strict RH-SAC", render_verdict_table(strict))
    show_collapsed(
        "Every method on every cohort",
        render_table_html(
            errors.assign(**{"Commonest class": 100 * sizes["majority_error"]}),
            "Nested error in percent. The last column is that of always giving the commonest class.",
            digits=1,
        ),
    )

# %% [markdown]
# Three of the comparators are {term}`reconstructed`, and may be weaker than their authors' programs. That is above all true of FR-SAC.

# %% tags=["remove-input"]
if atlas:
    without_frsac = pool_differences(
        errors, [method for method in COMPARATORS if method != "FR-SAC"]
    )
    say(f"Without FR-SAC, the other five average {format_interval(without_frsac)} against RH-SAC.")
    if missing := [
        study
        for study in COHORTS
        if study not in atlas.results and paper.get_series(study) not in atlas.results
    ]:
        say(
            f"{len(missing)} of the {len(COHORTS)} cohorts were {format_link('not run', 'studies-run')}."
        )
    similar_cohorts = [study for study in atlas.results if ALL_RECIPES[study].paper_question]
    for studies, caption in (
        (atlas.paper_series, "The paper's own series, which are also counted above."),
        (similar_cohorts, "The cohorts that ask the paper's own questions, in other patients."),
    ):
        if studies:
            method_errors = errors.loc[studies, [*paper.METHODS, *BASELINES]].T
            table(method_errors, f"{caption} Nested error in percent.", digits=1)
            say(describe_raw_study(studies))

# %% [markdown]
# (atlas-sizes)=
# ## Error against the number of miRNAs
#
# The paper sets $k$ clusters against $k$ single miRNAs. A laboratory would have to measure every member of every cluster.

# %% tags=["remove-input"]
if atlas:
    median_counts = feature_counts.median()
    smaller_methods = [
        method
        for method in verdicts.index
        if median_counts[method] < median_counts[paper.METHOD] and verdicts["mean"][method] <= 0
    ]
    summary = (
        f"RH-SAC's model typically uses {median_counts[paper.METHOD]:.0f} miRNAs, and "
        f"{format_range(feature_counts[paper.METHOD], ',.0f')} from cohort to cohort. The methods that use fewer, "
        f"with a mean error that is no higher: {join_words(smaller_methods)}."
    )
    show(
        plot_error_by_size(errors, feature_counts),
        "Each method's mean error over the cohorts, against the median number of miRNAs behind its "
        "models.",
        f"A scatter plot of the methods. {summary}",
    )
    say(summary)

# %% [markdown]
# (atlas-optimism)=
# ## Would the paper's measure have put RH-SAC first?
#
# The paper reports the {term}`selected minimum`: the least of many estimates, which {doc}`is too low <optimism>`. RH-SAC, FR-SAC and muHEM also tune a parameter, so they have more estimates to pick from than the rest.

# %% tags=["remove-input"]
if atlas:
    minima = atlas.tabulate_errors("minimum")
    optimism_difference = pool_differences(-optimism, COMPARATORS)
    summary = f"RH-SAC's selected minimum lies {optimism[paper.METHOD].mean():.1f} points below its nested error."
    show(
        plot_forest(
            compute_mean_interval(optimism).loc[optimism.mean().sort_values(ascending=False).index],
            {"": optimism.mean().sort_values(ascending=False).index},
            "Nested error less selected minimum (points)",
        ),
        f"How far the selected minimum, from {format_parameter(cohort_results, 'n_bootstraps')} resamples, lies below "
        "the nested error. Bars are 95% intervals over the cohorts.",
        f"The gap for each method. {summary}",
    )
    overall_ranks = {rate: atlas.compute_overall_rank(rate) for rate in ("minimum", "error")}
    say(f"""
        {summary} Not all of that is selection: with all features nothing is selected, and the gap
        between the two estimates is {optimism["All features"].mean():.1f}.

        What matters for a ranking is the difference between the gaps. It moves the six comparators by
        {format_interval(optimism_difference, "points")} against RH-SAC, where a plus is in RH-SAC's favour.
    """)
    table(
        pd.DataFrame(
            {
                title: {
                    "RH-SAC's place of seven, by mean rank": f"{overall_ranks[rate]}",
                    "Cohorts where it is first": f"{atlas.flag_first_rank(rate).sum()} of {len(atlas)}",
                    "Comparators less RH-SAC": format_interval(
                        pool_differences(points, COMPARATORS)
                    ),
                }
                for title, rate, points in (
                    ("Selected minimum", "minimum", minima),
                    ("Nested error", "error", errors),
                )
            }
        ),
        "RH-SAC among the paper's seven methods, by each measure. A shared first place counts.",
    )
    say(
        "So the paper's measure would not have put RH-SAC first."
        if overall_ranks["minimum"] > 1
        else "So RH-SAC comes first by both measures."
        if overall_ranks["error"] == 1
        else "So the paper's measure alone would have put RH-SAC first."
    )

# %% [markdown]
# (atlas-delta)=
# ## Where δ\* falls, and what tuning it buys

# %% tags=["remove-input"]
if atlas:
    best, fold_counts = (
        atlas.tabulate_methods("parameter")[paper.METHOD],
        atlas.tabulate_deltas("n_folds"),
    )
    summary = (
        f"δ* is 0.99 or 1.00 in {format_share(best >= 0.99, 'cohorts')}. Within one cohort, the training "
        f"folds choose a median of {(fold_counts > 0).sum(axis=1).median():g} different values."
    )
    show(
        plot_chosen_deltas(best.value_counts(), fold_counts.sum()),
        "The threshold with the least B.632+. A tie goes to the larger.",
        f"A bar chart of the thresholds chosen. {summary}",
    )
    fixed_delta_clauses = [
        f"at {format_threshold(delta)} changes the nested error by {format_interval(tuning.loc[name])}, "
        f"which is {tuning['verdict'][name]}"
        for name, delta in UNTUNED.items()
    ]
    say(f"""
        {summary.replace("*", "&#42;")}

        Tuning {"buys something" if (tuning["verdict"] == "worse").any() else "is not shown to buy anything"}.
        Holding δ {". Holding it ".join(fixed_delta_clauses)}. At 1.00 the median cohort has
        {atlas.tabulate_cluster_sizes()[1.0].median():.1f} miRNAs to a cluster. With one to a cluster, RH-SAC is a ranking of
        single miRNAs.
    """)

# %% [markdown]
# (atlas-kinds)=
# ## Does any kind of study favour RH-SAC?
#
# This section is **exploratory**. The groups are small, they overlap, and their intervals are not corrected for there being ten.

# %% tags=["remove-input"]
if atlas:
    subgroups = {
        f"{name} ({flags.sum()})": flags
        for name, flags in atlas.split_cohorts().items()
        if flags.sum() > 2
    }
    by_kind = (
        {
            title: compute_mean_interval(
                pd.DataFrame({name: change[flags] for name, flags in subgroups.items()})
            )
            for title, methods in (
                ("The six comparators", COMPARATORS),
                ("The three in common use", BASELINES),
            )
            for change in [subtract_reference(errors)[list(methods)].mean(axis=1)]
        }
        if subgroups
        else {}
    )
    subgroup_sentences = [
        f"Against {title.lower()}, the kinds whose interval lies wholly in RH-SAC's favour: "
        f"{join_words(rows.index[rows['low'] > 0].str.lower())}."
        for title, rows in by_kind.items()
    ]
    if by_kind:
        show(
            [plot_forest(rows, {title: rows.index}, XLABEL) for title, rows in by_kind.items()],
            "The mean of the other methods against RH-SAC, by kind of study. Right of the line "
            "favours RH-SAC. The number of cohorts is in brackets, and a cohort is easier if all "
            "the methods' mean error is lower.",
            subgroup_sentences,
        )
    say(" ".join(subgroup_sentences) or "There are too few cohorts to split.")

# %% [markdown]
# ## Exercises
#
# ```{exercise} Three studies
# :label: atlas-three
#
# Suppose that one method has the lower error on all three of the paper's series. What is the two-sided $p$ of the signed-rank test?
# ```

# %%
answer = ...  # the p-value
check(answer, exercise="atlas-three")

# %% [markdown]
# ```{solution-start} atlas-three
# :class: dropdown
# ```
#
# If the methods are alike, each of the $2^3$ patterns of wins and losses is as likely as another. Two of them are this one-sided. So three studies can never give a small $p$.

# %%
solution = 2 / 2**3

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise} How many would do?
# :label: atlas-enough
#
# RH-SAC is to be shown better than six comparators, and it beats each in every cohort. With Holm's correction, the least $p$ is multiplied by six. How many cohorts does it take to reach 0.05?
# ```

# %%
answer = ...  # the least number of cohorts
check(answer, exercise="atlas-enough")

# %% [markdown]
# ```{solution-start} atlas-enough
# :class: dropdown
# ```
#
# With $n$ cohorts, each $p$ is $2 / 2^n$. A method that sometimes loses needs many more.

# %%
solution = next(n for n in range(1, 30) if 6 * 2 / 2**n <= 0.05)
solution

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Conclusion

# %% tags=["remove-input"]
if atlas:
    say(f"""
        On new studies, RH-SAC is shown to be better than
        {format_share((method in worse_methods for method in COMPARATORS), "comparators")} that the paper chose. Of all
        the methods here it beats {join_words(worse_methods)}, and is beaten by {join_words(better_methods)}; with the
        classes weighed equally, that stands for {join_words(better_when_balanced)}. The
        {format_link("scorecard", "/book/results/scorecard.py")} applies this to the paper's claims.
    """)
