# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The delta sweep
#
# How well do RH-SAC's clusters predict the class of a new sample, and which threshold $\delta$ and number of clusters $k$ predict best?

# %% tags=["remove-input"]
import pandas as pd

import rhsac
from rhsac.claims.collection import collect_real_results
from rhsac.claims.phrases import (
    format_flagged_studies,
    format_link,
    format_parameter,
    format_range,
    format_share,
    format_study_label,
    format_study_link,
    format_takeaways,
    format_threshold,
)
from rhsac.claims.tables import build_table1
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import say, show, table
from rhsac.figures.studies import plot_best_curves
from rhsac.formatting import join_words

sweeps = collect_real_results("delta_sweep")


def measure_sweeps(measure):
    return pd.Series({study: measure(result) for study, result in sweeps.items()})


if sweeps:
    best = pd.DataFrame(
        [rhsac.selected_minimum(result["errors"]) for result in sweeps.values()], index=list(sweeps)
    )
    feature_counts = measure_sweeps(lambda result: result["facts"]["n_features"].item())
    all_singletons, uses_majority = (
        best["n_features"] == best["n_outputs"],
        best["n_features"] > feature_counts / 2,
    )
    min_cluster_counts = measure_sweeps(
        lambda result: result["sizes"].query("accept_ties and swept")["n_clusters"].min()
    )
    is_exhausted = min_cluster_counts < measure_sweeps(
        lambda result: result.parameters["n_clusters"]
    )
    say(
        format_takeaways(
            f"""The {format_link("selected minimum", "sweep-table")} of B.632+ is {format_range(best["b632plus"])},
            depending on the study. It is the least of many estimates, so it is biased low.""",
            f"""In {format_share(all_singletons, "studies")}, {format_link("every cluster of the best model", "sweep-clusters")}
            is a single miRNA. In {format_share(uses_majority)}, that model uses more than half of the array.""",
            f"""Asked for {format_parameter(sweeps, "n_clusters", "cluster")}, the fit runs out of miRNAs at some
            $\\delta$ in {format_share(is_exhausted, "studies")}.""",
        )
    )
    say(f"{describe_missing_studies('delta_sweep')} {describe_caveats(sweeps)}")
else:
    say(describe_missing_experiment("delta_sweep"))

# %% [markdown]
# (sweep-table)=
# ## Table 1, for every study
#
# The {doc}`experiment </notebooks/experiments/delta_sweep>` repeats sections 3.1 and 3.2 of {cite:t}`paul2015`. It fits RH-SAC afresh in each resample, and trains a linear SVM on the first $k$ representatives. {doc}`/notebooks/theory/09_bootstrap` explains the four error rates.
#
# The best threshold $\delta^\star$ is the one that holds the least B.632+ (Eq. 15), and $k^\star$ is where that least lies.

# %% tags=["remove-input"]
if sweeps:
    deltas = [delta for result in sweeps.values() for delta in result.parameters["deltas"]]
    table(
        build_table1(sweeps),
        f"The least error of each kind at δ*, with its k in brackets, from {format_parameter(sweeps, 'n_bootstraps')} "
        f"resamples and δ at {format_range(deltas, format_threshold)}. AE is the apparent error, B1 the error on "
        "samples left out, and γ the no-information rate.",
    )
    show(
        plot_best_curves({study: result["errors"] for study, result in sweeps.items()}),
        "B.632+ at each study's δ*. Where a curve is flat, k* could lie almost anywhere along it.",
        "A line for each study, of the error against the number of clusters.",
    )
    say(f"""
        At the best model the apparent error is zero in {format_share(best["apparent"] == 0, "studies")}.
        Fitting the training samples is not the same as predicting new ones.

        Figure 1, with all four curves, is on the page of {join_words(map(format_study_link, sweeps))}.
    """)

# %% [markdown]
# ```{warning}
# This B.632+ is a {term}`selected minimum`: do not quote it as the error of the method. {doc}`optimism` measures its bias, and {doc}`sensitivity` shows how far $\delta^\star$ and $k^\star$ move with the resamples.
# ```
#
# (sweep-clusters)=
# ## What the best model is made of
#
# A low $\delta$ lets a cluster swallow much of the array. At $\delta = 1$ a cluster is nearly always one miRNA.

# %% tags=["remove-input"]
if sweeps:
    first_sizes = measure_sweeps(
        lambda result: (
            result["sizes"]
            .query("accept_ties and swept")
            .nsmallest(1, "delta")["first_size"]
            .item()
        )
    )
    columns = {
        "Clusters": best["n_outputs"],
        "Their miRNAs": best["n_features"],
        "On the array": feature_counts,
        "First cluster, lowest δ": first_sizes,
        "Fewest clusters": min_cluster_counts,
    }
    table(
        pd.DataFrame(columns).rename(format_study_label),
        "The best model's clusters, and the miRNAs in them. The last two columns range over the "
        "sweep: the first cluster's size at the lowest δ, and the fewest clusters that any δ gives.",
    )

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
if sweeps:
    if all_singletons.any():
        say(f"""
            On {format_flagged_studies(all_singletons)} the best model clusters nothing: RH-SAC has only ranked the miRNAs
            by relevance.
        """)
    if uses_majority.any():
        say(f"""
            On {format_flagged_studies(uses_majority)} it uses more than half of the array. Such a model may predict well, but
            it gives a biologist no short list to follow up.
        """)
    say(f"""
        The method aims at real clusters, with most of the array left out. Its
        best model is of that kind in {format_share(~all_singletons & ~uses_majority, "studies")}.
    """)

# %% [markdown]
# An error rate means little until it stands beside another. {doc}`The next chapter <comparison>` sets RH-SAC against other methods.
