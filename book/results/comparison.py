# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # RH-SAC against other methods
#
# Would a simpler method have done as well? The paper's Table 2 says no. Here we rebuild it study by study; {doc}`the atlas <atlas>` pools many more studies, and so sees smaller differences.

# %% tags=["remove-input"]
import pandas as pd

from rhsac.claims import paper, tables
from rhsac.claims.cohorts import rank_paper_methods
from rhsac.claims.collection import collect_real_results, gather_column
from rhsac.claims.phrases import (
    format_flagged_studies,
    format_link,
    format_method_label,
    format_parameter,
    format_range,
    format_share,
    format_study_label,
    format_study_link,
    format_takeaways,
)
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import escape_markdown, say, show, table
from rhsac.figures.studies import plot_methods_by_study
from rhsac.formatting import join_words

comparisons = collect_real_results("method_comparison")


def describe_outcomes(methods, subject, noun):
    """Say how RH-SAC's nested error fares against some methods, if they were run."""
    selected_signs = signs[signs.index.isin(methods)].stack().dropna()
    sentences = [
        f"It is {outcome} in {flags.sum()}, on {format_flagged_studies(flags.groupby(level=-1, sort=False).any())}."
        for outcome, flags in {"better": selected_signs > 0, "worse": selected_signs < 0}.items()
        if flags.any()
    ]
    return (
        [" ".join([f"{subject} in {format_share(selected_signs == 0, noun)}.", *sentences])]
        if len(selected_signs)
        else []
    )


if comparisons:
    signs = tables.tabulate_nested_signs(comparisons)
    ranks = {
        "Selected minimum": rank_paper_methods(gather_column(comparisons, "minima", "b632plus")).T,
        "Nested error": rank_paper_methods(gather_column(comparisons, "nested", "error")).T,
    }
    is_first = ranks["Selected minimum"].loc[paper.METHOD] == ranks["Selected minimum"].min()
    nested = format_link("nested error", "comparison-nested")
    say(
        format_takeaways(
            f"""By the paper's measure, the selected minimum, RH-SAC {format_link("ranks first", "comparison-ranks")}
            of the paper's methods in {format_share(is_first, "studies")}.""",
            *describe_outcomes(
                paper.COMPARATORS, f"By {nested}, it ties with a comparator", "comparisons"
            ),
            *describe_outcomes(["All features"], "It ties with using every miRNA", "studies"),
            *describe_outcomes(
                ["Random features"], "It ties with miRNAs picked at random", "studies"
            ),
        )
    )
    say(f"{describe_missing_studies('method_comparison')} {describe_caveats(comparisons)}")
else:
    say(describe_missing_experiment("method_comparison"))

# %% [markdown]
# (comparison-nested)=
# ## The nested error
#
# The {doc}`experiment </notebooks/experiments/method_comparison>` gives every method the same resamples, folds and classifier. One cell of it adds a method of your own.
#
# The paper reports a {term}`selected minimum`, which is biased low, and the more so for a tuned method. The {term}`nested estimate` tunes inside each training fold. **This book says "better" only from the nested error**, and of one study only when the paired 95% interval of the difference leaves out zero.
#
# RSMRMS, muHEM and FR-SAC are {term}`reconstructed`, so a win over one is weak evidence. {doc}`Compact RH-SAC </notebooks/theory/12_compact>` and the controls take no part in any verdict on the paper.

# %% tags=["remove-input"]
if comparisons:
    classifiers = {
        result.parameters["classifier"] or "a linear SVM" for result in comparisons.values()
    }
    table(
        tables.tabulate_nested_errors(comparisons),
        f"Nested error with {join_words(sorted(classifiers))}, over {format_parameter(comparisons, 'n_splits', 'split')} into "
        f"{format_parameter(comparisons, 'n_folds', 'fold')}. ▼ is better than RH-SAC, ▲ is worse, and the rest tie. "
        "The intervals are not corrected for their number, so chance may mark one cell in twenty.",
    )
    differences = 100 * gather_column(comparisons, "nested", "difference").T.drop(paper.METHOD)
    if len(differences):
        show(
            plot_methods_by_study(differences, "Points of error, less RH-SAC's"),
            "The same errors, as differences. Left of the line, the other method made fewer mistakes.",
            "A row for each method, with a marker for each study. The table above has the errors.",
        )
    say(
        f"Table 2 in full, with its intervals, is on the page of {join_words(map(format_study_link, comparisons))}."
    )

# %% [markdown]
# (comparison-ranks)=
# ## Ranks
#
# Ranks pool studies whose errors differ in scale.

# %% tags=["remove-input"]
if comparisons:
    kinds = pd.Series({study: result.kind for study, result in comparisons.items()})
    means = {
        (f"{title} ({(kinds == kind).sum()})", measure): rank.loc[:, kinds == kind].mean(axis=1)
        for kind, title in {"paper": "The paper's series", "companion": "Companions"}.items()
        if (kinds == kind).any()
        for measure, rank in ranks.items()
    }
    table(
        pd.DataFrame(means).rename_axis(None),
        "Mean rank among the paper's methods; 1 is the lowest error. The number of studies is in brackets.",
        digits=1,
    )

# %% [markdown]
# (comparison-sizes)=
# ## How many miRNAs?
#
# The paper sets $k$ clusters against $k$ single miRNAs. But a cluster can hold hundreds, and a laboratory would have to measure them all.

# %% tags=["remove-input"]
if comparisons:
    sizes = gather_column(comparisons, "minima", "n_features").T
    counts = sizes.reindex([paper.METHOD, paper.COMPACT_METHOD, "FR-SAC"]).dropna(how="all")
    selectors = sizes[sizes.index.isin(paper.COMPARATORS)].drop(counts.index, errors="ignore")
    counts = counts.T.rename(columns=format_method_label)
    if len(selectors):
        counts["Other comparators"] = [
            format_range(selectors[study].dropna(), ".0f") for study in comparisons
        ]
    table(
        counts.rename(format_study_label).rename_axis(columns=None),
        "The miRNAs that each model uses at its selected minimum.",
        digits=0,
    )
    if paper.COMPACT_METHOD in sizes.index:
        say(f"""
            Compact RH-SAC limits each cluster's size, and not their number. At its least error it uses
            more miRNAs than RH-SAC in {format_share(sizes.loc[paper.COMPACT_METHOD] > sizes.loc[paper.METHOD], "studies")}.
        """)

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
if comparisons:
    comparator_signs = signs[signs.index.isin(paper.COMPARATORS)]
    mean = ranks["Nested error"].mean(axis=1).round(9)
    say(f"""
        By nested error RH-SAC beats all the paper's comparators in
        {format_share((comparator_signs > 0).all() & (len(comparator_signs) > 0), "studies")}, and loses to at least one in {format_share((comparator_signs < 0).any())}.
        The lowest mean rank goes to {join_words(map(escape_markdown, mean.index[mean == mean.min()]))}.
    """)

# %% [markdown]
# A tie does not show that two methods are equal, only that one study cannot tell them apart. The {doc}`scorecard <scorecard>` turns these tables into verdicts.
