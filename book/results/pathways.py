# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What the clusters mean
#
# A classifier that works is not yet biology. Which miRNAs are behind it, and do they point to any pathway that random miRNAs would not?

# %% tags=["remove-input"]
from pathlib import Path

import numpy as np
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
)
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import check, escape_markdown, say, show, table
from rhsac.figures.bias import plot_null_strips
from rhsac.figures.studies import plot_methods_by_study
from rhsac.formatting import join_words
from rhsac.plots.pathways import plot_neighbours

pathway_results = collect_real_results("pathways")
tested = {study: result for study, result in pathway_results.items() if "pathways" in result}
neighbour_tests = {
    format_study_label(study): result["neighbours"]
    for study, result in pathway_results.items()
    if "neighbours" in result
}
summary = pd.DataFrame(
    [result["summary"].iloc[0] for result in pathway_results.values()], index=list(pathway_results)
)


def flag_significant_pairs(relation, order):
    condition = f"relation == {relation!r} and method == 'RHSAC' and order == {order!r}"
    tests = (counts.query(condition)["p"] for counts in neighbour_tests.values())
    return [p.item() < 0.05 for p in tests if len(p)]


if pathway_results:
    always_share = summary["n_always"] / summary["n_features"]
    takeaways = [
        f"""The miRNAs {format_link("selected in every resample", "pathways-stability")} are
        {format_range(always_share, ".0%")} of the array, depending on the study."""
    ]
    if tested:
        tested_summary = summary.loc[list(tested)]
        takeaways += [
            f"""The usual test finds {format_range(tested_summary["n_usual"], "g")} pathways for the selected miRNAs. For as many
            {format_link("*random* miRNAs", "pathways-chance")}, its median is {format_range(tested_summary["random_usual_median"], "g")}.""",
            f"""Measured against random miRNAs, {format_link("at least one pathway remains", "pathways-figure")}
            in {format_share(tested_summary["n_empirical"] > 0, "studies")}.""",
        ]
    if flag_significant_pairs("neighbours", "as given"):
        takeaways.append(
            f"""{format_link("Neighbours on the genome", "pathways-neighbours")} share a cluster beyond chance in
            {format_share(flag_significant_pairs("neighbours", "as given"), "studies")}, and in
            {format_share(flag_significant_pairs("neighbours", "shuffled"))} once the columns are shuffled."""
        )
    say(format_takeaways(*takeaways))
    say(f"{describe_missing_studies('pathways')} {describe_caveats(pathway_results)}")
    for method, studies in summary.query("method != 'RHSAC'").groupby("method").groups.items():
        say(
            f"On {join_words(map(format_study_link, studies))} the method was {escape_markdown(method)}, not RH-SAC."
        )
    if untested := [format_study_link(study) for study in pathway_results if study not in tested]:
        say(f"Pathways could not be tested on {join_words(untested)}.")
else:
    say(describe_missing_experiment("pathways"))

# %% [markdown]
# (pathways-stability)=
# ## Which miRNAs keep being chosen?
#
# Section 3.4 of {cite:t}`paul2015` takes the miRNAs that are selected in every resample. In our {doc}`experiment </notebooks/experiments/pathways>`, that means being in one of the first $k^\star$ clusters at $\delta^\star$.
#
# If that picks much of the array, no pathway can stand out. So when the set is empty or over a fifth of the array, we take the miRNAs that are most often a cluster's {term}`seed`. That is our choice, not the paper's.

# %% tags=["remove-input"]
if pathway_results:
    rules = summary["set_used"].map({"always": ", the paper's", "seeds": " seeds"})
    columns = {
        "Always selected": summary["n_always"].astype(str) + always_share.map(" ({:.0%})".format),
        "Set tested": summary["set_size"].astype(str) + rules,
    }
    table(
        pd.DataFrame(columns).rename(format_study_label),
        f"The miRNAs selected in all {format_parameter(pathway_results, 'n_bootstraps', 'resample')}, with their share of the array.",
    )

# %% [markdown]
# A method that takes nearly everything agrees with itself for no good reason. The index of {cite:t}`nogueira2018` allows for that. Let $p_f$ be the share of the $B$ resamples that select feature $f$, and $\bar p$ its mean over the $m$ features. Then
#
# $$
# \Phi = 1 - \frac{\frac{1}{m} \sum_f \frac{B}{B - 1}\, p_f (1 - p_f)}{\bar p\,(1 - \bar p)}.
# $$
#
# The top is how much the choices vary, and the bottom how much they would vary at random. So 1 means the same features every time, and 0 means chance. On the simulated study:

# %%
from rhsac.evaluation.stability import stability

study = rhsac.load("simulated")
counts = stability(rhsac.RHSAC(5, delta=0.97), study.X, study.y)
selected = counts.labels[1:] >= 0  # resamples by features
p, B = selected.mean(axis=0), len(selected)
phi = 1 - B / (B - 1) * (p * (1 - p)).mean() / (p.mean() * (1 - p.mean()))

assert np.isclose(phi, counts.indices()["index_members"].iloc[-1])
print(f"{phi:.2f}")

# %% tags=["remove-input"]
curves = {
    study: result["methods"].query("k <= 10")
    for study, result in pathway_results.items()
    if "methods" in result
}
if curves:
    index = pd.DataFrame(
        {
            study: curve.groupby("method", sort=False)["index_members"].last()
            for study, curve in curves.items()
        }
    )
    show(
        plot_methods_by_study(index, "Stability index"),
        "The stability of the miRNAs behind each method's first ten outputs, or all that it has. "
        f"On average {index.mean(axis=1).idxmax()} is the most stable, at {index.mean(axis=1).max():.2f}; "
        f"RH-SAC has {index.loc['RH-SAC'].mean():.2f}. Only the method under study is tuned.",
        "A row for each method, with a marker at its stability index for each study.",
    )

# %% [markdown]
# (pathways-chance)=
# ## Random miRNAs find cancer pathways
#
# The usual test pools the target genes of the chosen miRNAs. For each pathway, Fisher's exact test then asks whether it holds more of them than *random genes* would give.
#
# But targets are not random genes. A much-studied gene has more known miRNAs, and it is also in more pathways.
#
# That alone is enough to fool the test. Let us make up 2,000 genes, some more famous than others, and 200 miRNAs that have no function at all.

# %%
rng = np.random.RandomState(0)
fame = rng.lognormal(size=2000)
targets = rng.rand(200, 2000) < 0.01 * fame  # miRNAs by genes
famous = rng.rand(2000) < 0.04 * fame  # a pathway of much-studied genes
ordinary = rng.rand(2000) < 0.06  # a pathway of any genes
pathways = np.array([famous, ordinary])

# %% [markdown]
# Now test 1,000 random sets of 20 of them. A fair test would pass about 5%.

# %%
from scipy.stats import hypergeom


def compute_usual_p(mirnas):
    pooled = targets[mirnas].any(axis=0)
    hits = (pathways & pooled).sum(axis=1)
    return hypergeom.sf(hits - 1, 2000, pathways.sum(axis=1), pooled.sum())


draws = [rng.choice(200, 20, replace=False) for _ in range(1000)]
null = np.array([compute_usual_p(mirnas) for mirnas in draws])

# %% tags=["remove-input"]
false_positive_rates = (null < 0.05).mean(axis=0)
assert false_positive_rates[0] > 0.5 and false_positive_rates[1] < 0.15
say(
    f'The famous pathway is "significant" for {false_positive_rates[0]:.0%} of them, and the ordinary one for {false_positive_rates[1]:.0%}.'
)

# %% [markdown]
# The cure is to compare with random *miRNAs*. The empirical p-value is the share of random sets that do at least as well as ours:
#
# $$
# p_\text{emp} = \frac{1 + \#\{\text{draws with } p \le p_\text{observed}\}}{1 + \#\text{draws}}.
# $$


# %%
def compute_empirical_p(mirnas):
    return (1 + (null <= compute_usual_p(mirnas)).sum(axis=0)) / (1 + len(null))


new_draws = [rng.choice(200, 20, replace=False) for _ in range(400)]
new_p_values = np.array([compute_empirical_p(mirnas) for mirnas in new_draws])
print("Share of new random sets that pass:", (new_p_values < 0.05).mean(axis=0))

# %% [markdown]
# The library does the same sums, with its own draws.

# %% tags=["hide-input"]
from scipy.sparse import csr_array

from rhsac.pathways.statistics import IncidenceMatrices

library = IncidenceMatrices(csr_array(1 * targets), csr_array(1 * pathways))
first = np.isin(np.arange(200), draws[0])[:, None]

log_p = library.compute_union_log_p(first).ravel()
assert np.allclose(log_p, np.log(compute_usual_p(draws[0])))
ranked = library.compute_empirical_p(first, 10_000, 0).ravel()
assert np.allclose(ranked, compute_empirical_p(draws[0]), atol=0.05)
assert (new_p_values < 0.05).mean(axis=0).max() < 0.1

# %% [markdown]
# (pathways-figure)=
# ## With real targets
#
# The paper used DIANA-miRPath 2.0 {cite}`vlachos2012`, a web service with its own predicted targets. Ours is a local analogue on miRTarBase's validated targets, so it cannot give the paper's exact lists. Both tests keep to a false discovery rate of 5%.

# %% tags=["remove-input"]
if tested:
    libraries = join_words(
        sorted({Path(result.parameters["gene_sets"]).name for result in tested.values()})
    )
    n_sets = format_range((len(result["random_sets"]) for result in tested.values()), "d")
    show(
        plot_null_strips(
            {
                study: (result["random_sets"]["n_usual"], tested_summary.loc[study, "n_usual"])
                for study, result in tested.items()
            },
            "Pathways found by the usual test",
            "a random set",
            "the selected set",
        ),
        f"The {libraries} pathways found for the selected miRNAs, and for {n_sets} sets of as many "
        "from the same array.",
        "A row of dots for each study, and a diamond at the selected set's count.",
    )

# %% [markdown]
# One more check is needed. A method may favour abundant miRNAs whatever the labels say, and those are also the best studied. So we shuffle the labels, take as many of the most frequent seeds, and test those.

# %% tags=["remove-input"]
if tested:
    matches_observed = {
        study: result["shuffled_sets"]["n_empirical"]
        >= max(tested_summary.loc[study, "n_empirical"], 1)
        for study, result in tested.items()
        if "shuffled_sets" in result
    }
    columns = {
        "Usual test": tested_summary["n_usual"].astype(int),
        "Empirical test": tested_summary["n_empirical"].astype(int),
        "Random sets with any": (1 - tested_summary["random_empirical_none"]).map("{:.0%}".format),
        "Shuffles with as many": {
            study: f"{flags.sum()} of {len(flags)}" for study, flags in matches_observed.items()
        },
    }
    table(
        pd.DataFrame(columns, index=tested_summary.index).rename(format_study_label),
        "The pathways found. The last two columns are checks on the empirical test; a shuffle "
        "counts only if it finds at least one.",
    )
    say(
        f"Figure 2, with the pathways' names, is on the page of {join_words(map(format_study_link, tested))}."
    )

# %% [markdown]
# (pathways-neighbours)=
# ## Are the members neighbours?
#
# The paper's motive is that miRNAs close together on a chromosome act together. So we count the pairs in one cluster that lie within 10 kb, and those of one family, leaving out the two arms of a hairpin. For chance, we deal the cluster labels out again.
#
# RH-SAC visits candidates in column order, and arrays often list relatives side by side. So we also fit it to shuffled columns.

# %% tags=["remove-input"]
if neighbour_tests:
    show(
        [plot_neighbours(neighbour_tests, relation) for relation in ("neighbours", "family")],
        "Related pairs in one cluster. A filled mark has p < 0.05, uncorrected. Where δ* is 1, nearly "
        "every cluster is one miRNA, so RH-SAC is shown just below it.",
        [
            f"A row for each study, with a mark for each fit's excess of {pairs}."
            for pairs in ("neighbours", "pairs from one family")
        ],
    )

# %% [markdown]
# Neighbours are often transcribed together, in any tissue. An excess shows that a method notices this, and not that they matter to the disease.
#
# ## Exercises
#
# ```{exercise} Agreement for nothing
# :label: pathways-greedy
# A method picks 90 of 100 features at random in each of 50 resamples. On average, what share of one pick is also in another? Predict its index $\Phi$, then simulate it.
# ```

# %%
answer = ...  # the shared part and the index, such as [0.5, 0.5]
check(answer, exercise="pathways-greedy")

# %% [markdown]
# ```{solution-start} pathways-greedy
# :class: dropdown
# ```

# %%
from rhsac.evaluation.stability import stability_index

generator = np.random.RandomState(1)
picks = np.array([generator.permutation(100) < 90 for _ in range(50)])
solution = [(picks[1:] & picks[:-1]).sum(axis=1).mean() / 90, stability_index(picks)]
print(f"{solution[0]:.2f} {solution[1]:z.2f}")

# %% [markdown]
# Each feature of one pick has a chance of 0.9 of being in the next. The overlap looks excellent, and the index sees through it.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Fisher's test by hand
# :label: pathways-fisher
# The background has 10 genes, and 4 are in a pathway. A miRNA has 3 targets, and 2 of them are in it. What is the chance that 3 random genes put at least 2 there?
# ```

# %%
answer = ...
check(answer, exercise="pathways-fisher")

# %% [markdown]
# ```{solution-start} pathways-fisher
# :class: dropdown
# ```
#
# There are $\binom{10}{3} = 120$ ways to draw. Of these, $\binom{4}{2}\binom{6}{1} = 36$ give two hits, and $\binom{4}{3} = 4$ give three.

# %%
solution = (36 + 4) / 120

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A real signal
# :label: pathways-signal
# A test that never finds anything would look just as good on random sets. In the made-up annotation, take the 20 miRNAs with the largest share of their targets in the famous pathway. What is their empirical p-value for it?
# ```

# %%
answer = ...
check(answer, exercise="pathways-signal")

# %% [markdown]
# ```{solution-start} pathways-signal
# :class: dropdown
# ```

# %%
share = (targets & famous).sum(axis=1) / targets.sum(axis=1)
solution = compute_empirical_p(np.argsort(share)[-20:])[0]
print(solution)

# %% [markdown]
# The pathway that fooled the usual test can still be found, when the miRNAs really favour it. The empirical p-value cannot go below $1/1001$ with 1,000 draws.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Enough draws
# :label: pathways-draws
# You test 2,000 pathways, and only one is real. Benjamini and Hochberg's correction multiplies the smallest p-value by 2,000. What is the fewest draws that can bring it below 0.05?
# ```

# %%
answer = ...
check(answer, exercise="pathways-draws")

# %% [markdown]
# ```{solution-start} pathways-draws
# :class: dropdown
# ```
#
# With $D$ draws the smallest p-value is $1/(D + 1)$. We need $2000/(D + 1) < 0.05$, so $D + 1 > 40{,}000$. This is why `rhsac.enrich` takes 25 draws for each pathway, and never fewer than 10,000.

# %%
solution = 40_000

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Neighbours by chance
# :label: pathways-pairs
# An array has 100 miRNAs and 60 pairs of neighbours. One cluster has 70 members and another has 10. How many of the 60 pairs share a cluster by chance?
# ```

# %%
answer = ...
check(answer, exercise="pathways-pairs")

# %% [markdown]
# ```{solution-start} pathways-pairs
# :class: dropdown
# ```
#
# Of the $100 \times 99$ ordered pairs, $70 \times 69 + 10 \times 9$ lie in one cluster. That is about half, so a large cluster holds many neighbours whatever it means.

# %%
solution = 60 * (70 * 69 + 10 * 9) / (100 * 99)
print(round(solution, 1))

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ## Conclusion

# %% tags=["remove-input"]
if tested:
    has_pathway = tested_summary["n_empirical"] > 0
    text = f"A pathway stands out from random miRNAs on {format_flagged_studies(has_pathway)}."
    checked = {study: flags for study, flags in matches_observed.items() if has_pathway[study]}
    if checked:
        p_shuffled = pd.Series(
            {study: (1 + flags.sum()) / (1 + len(flags)) for study, flags in checked.items()}
        )
        text += f" Shuffled labels rarely find as many ($p \\le 0.05$) on {format_flagged_studies(p_shuffled <= 0.05)}."
    say(text)

# %% [markdown]
# A list of cancer pathways is no evidence until random miRNAs have failed to give it. Even then, pathways overlap, and a miRNA known to change in a disease has had its targets sought in that disease.
#
# To test your own miRNAs, call `rhsac.enrich`. {doc}`/book/reference/annotation` has its files and options, and {doc}`/book/reference/choices` says which steps are the paper's.
