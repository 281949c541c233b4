# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does RH-SAC hold up?
#
# MicroRNAs are small molecules whose levels can tell diseased tissue from healthy. **RH-SAC**, rough hypercuboid supervised attribute clustering, averages them in groups to classify samples. {cite:t}`paul2015` report that it beats six other methods.

# %% tags=["remove-input"]
from rhsac.claims import paper
from rhsac.claims.cohorts import Atlas
from rhsac.claims.paper import ALL_FEATURES, BASELINES
from rhsac.claims.phrases import format_link
from rhsac.claims.rules import ClaimVerdict, judge_lowest_error_over_cohorts
from rhsac.claims.text import NOT_RUN_LINK, describe_atlas_comparison, describe_raw_results
from rhsac.display import say, show
from rhsac.figures.atlas import plot_forest

atlas = Atlas.collect_results()
if atlas:
    headlines = {
        ClaimVerdict.HOLDS: "On unseen samples it does.",
        ClaimVerdict.FAILS: "On unseen samples it does not.",
        ClaimVerdict.INCONCLUSIVE: "Our tests cannot confirm that.",
    }
    say(
        f"**{headlines[judge_lowest_error_over_cohorts(atlas).verdict]}** {describe_atlas_comparison(atlas)}"
    )
    show(
        plot_forest(
            atlas.judge_methods().drop(columns="verdict").rename({ALL_FEATURES: "Every microRNA"}),
            {
                "The paper's rival methods": paper.COMPARATORS,
                "Everyday classifiers": BASELINES,
                "The paper's classifier, with no grouping": ["Every microRNA"],
            },
            "Errors per 100 samples, compared with RH-SAC",
        ),
        "Left of the line is better than RH-SAC. Bars are 95% intervals.",
        f"Each method's difference from RH-SAC. {describe_atlas_comparison(atlas)}",
    )
else:
    say(f"The studies that would test this were {NOT_RUN_LINK}.")

# %% [markdown]
# - {doc}`See the evidence <results/atlas>`, {doc}`claim by claim <results/scorecard>`
# - {doc}`Learn the method </notebooks/theory/01_mirnas>`
# - {doc}`Analyse your own study <howto/own_study>`
# - {doc}`Teach from this book <teaching>`
#
# ## On the paper's own data

# %% tags=["remove-input"]
if findings := describe_raw_results():
    say("\n".join(f"- {finding}" for finding in findings))
    say(
        f"{format_link('Its Figures 1 and 2 and Tables 1 and 2', 'study-prostate_raw')} are rebuilt here."
    )
if missing_count := len(paper.REPORTED) - len(atlas.paper_series):
    verb = "was" if missing_count == 1 else "were"
    say(f"Of its three studies, {missing_count} {verb} {NOT_RUN_LINK}.")
