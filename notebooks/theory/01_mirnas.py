# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # miRNAs, and why to cluster with labels
#
# A pathologist has a freezer of biopsies. Some are from tumours and some are from healthy tissue.
#
# A laboratory measures a few hundred small molecules, called miRNAs, in each one.
#
# The pathologist asks: **which miRNAs, taken together, tell a tumour from healthy tissue? And how often would they be wrong about the next patient?**
#
# This book follows one answer, by {cite:t}`paul2015`, which we call *the paper*. We derive each of its equations, run each in a few lines of NumPy, and then test whether its claims hold.
#
# ```{admonition} Key takeaways
# :class: tip
# - A study is {ref}`a wide table <mirnas-table>`: few samples and many miRNAs.
# - {ref}`An average of miRNAs <mirnas-average>`, each with the right sign, can separate classes that no single one does.
# - {ref}`Clustering without labels <mirnas-unsupervised>` finds the largest pattern in the table, which need not be the disease.
# - {ref}`Clustering with labels <mirnas-price>` finds a pattern even in noise, so it must be tested on samples that it has not seen.
# ```
#
# ## What a miRNA is
#
# To make a protein, a cell first copies a gene into a working message, the messenger RNA.
#
# A **microRNA**, or {term}`miRNA`, is a strand of RNA about 22 letters long that makes no protein. It sticks to messages that partly match it, and silences them.
#
# One miRNA can turn down many genes. So the mix of miRNAs in a tissue says a good deal about what its cells are doing, and the mix changes in disease.
#
# The amount of a miRNA in a sample is its **expression**. It is usually given as a logarithm to base 2, so one unit more means twice as much.
#
# miRNAs often act in groups. Many sit side by side on a chromosome and are copied together, so they rise and fall together. That is the reason to look for *clusters* of miRNAs, and not only for single ones.
#
# (mirnas-table)=
# ## A study is a table
#
# First, the tools. `rhsac` is this book's library. Its helpers `show`, `table` and `say` put figures, tables and computed sentences on the page, and `check` marks your exercises.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.style import BLUE, PANEL, VERMILION, use_style
from rhsac.plots.teaching import plot_intervals
from rhsac.toy import running_example

use_style()

# %% [markdown]
# Here is the smallest study that will serve us. We made it up, and every chapter keeps it at hand as the *running example*.

# %%
X, y = running_example()

# %% tags=["remove-input"]
table(
    X.join(y),
    "The running example: the expression of miRNAs A to F in eight samples.",
)

# %% [markdown]
# Each row is a **sample**. Each column is a miRNA, or in the language of machine learning a {term}`feature`. The last column is the sample's **class**, or label.
#
# In code, `X` is a pandas table of the features, and `y` holds the classes. They work like NumPy arrays whose rows and columns have names.
#
# We write $n$ for the number of samples, $m$ for the number of features and $c$ for the number of classes. Here $n = 8$, $m = 6$ and $c = 2$.
#
# A real study has the opposite shape: tens of samples and hundreds of features. Most of this book's difficulties come from that.
#
# (mirnas-average)=
# ## An average can beat its members
#
# Look down column A. It tends to be higher in tumours, but healthy s4 has 6 and tumour s5 has only 4. No cut-off on A gets every sample right.
#
# E also tends to be higher in tumours, and B tends to be lower. Neither is perfect.
#
# Now average the three, with B turned upside down so that all point the same way.

# %%
average = (X["A"] - X["B"] + X["E"]) / 3

assert average[y == "healthy"].max() < average[y == "tumour"].min()

# %% [markdown]
# An `assert` line states a claim in code. If the claim were false, the page would stop with an error.

# %% tags=["hide-input"]
compared = X[["A", "B", "E"]].assign(**{"(A − B + E) / 3": average})
show(
    plot_intervals(compared, y, sharex=False),
    "Three miRNAs and their signed average. A bar spans each class's values, and grey marks where the two bars overlap.",
    "Four panels. For A, B and E the healthy and tumour ranges overlap. For their signed average the ranges are apart.",
)

# %% [markdown]
# In each of the first three panels the bars overlap, and the hollow samples could belong to either class. In the last panel there is a gap.
#
# Why should averaging help? Suppose that each of $r$ miRNAs differs between the classes by $\Delta$, and has its own independent noise with standard deviation $s$.
#
# Their signed average still differs by $\Delta$. But a sum of $r$ independent noises has variance $r s^2$, so their average has variance $s^2 / r$. The ratio of signal to noise is
#
# $$
# \frac{\Delta}{s / \sqrt{r}} = \sqrt{r}\,\frac{\Delta}{s}.
# $$
#
# Nine such miRNAs are three times as sharp as one.
#
# The hard part is to find which miRNAs to average, and with which signs.
#
# (mirnas-unsupervised)=
# ## Clustering without labels misses the classes
#
# The usual tool for finding groups is **unsupervised** clustering. It puts together the things that are closest, and never looks at the labels.
#
# To judge it we need a study in which we know the truth. So we simulate one.

# %%
study = rhsac.simulate()
planted = study.truth["cluster"] >= 0
in_block = study.truth["block"] >= 0

# %% tags=["remove-input"]
say(f"""
The simulated study has {len(study.X)} samples and {study.X.shape[1]} features, of three kinds:

- {planted.sum()} are **planted**, in {study.truth["cluster"][planted].nunique()} clusters: they rise or fall a little with the disease.
- {in_block.sum()} belong to large **blocks** that move together for other reasons. In a real study these would be age, the mix of cell types, or the day of the measurement.
- The other {(~planted & ~in_block).sum()} are independent noise.
""")

# %% [markdown]
# A standard choice is Ward's method, which keeps merging the two closest groups. We ask it to split the *samples* into two. If the disease were the main pattern, the groups would be the classes.

# %%
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

group = AgglomerativeClustering(n_clusters=2).fit_predict(study.X)
agreement = adjusted_rand_score(study.y, group)
counts = pd.crosstab(study.y, group + 1)

# %% tags=["remove-input"]
table(
    counts.add_prefix("group ").rename_axis(index=None, columns=None),
    "How the classes fall into the two groups that are found without labels.",
)

# %% tags=["remove-input"]
assert agreement < 0.2 and (counts > 0).all(axis=None)
say(f"""
Both groups are a mixture. The adjusted Rand index, which is 1 when two groupings agree and about 0 when they are unrelated, is {agreement:.2f}.
""")

# %% [markdown]
# Clustering the *features* is closer to what we want. We ask for two clusters of them and average each. Then we do the same with the paper's method, {term}`RH-SAC`, which is given the labels. (Its setting `delta` can wait for {doc}`the algorithm <08_algorithm>`.)

# %%
from sklearn.cluster import FeatureAgglomeration

centred = study.X - study.X.mean()
without_labels = FeatureAgglomeration(n_clusters=2).fit_transform(centred)
supervised = rhsac.RHSAC(n_clusters=2, delta=0.95)
with_labels = supervised.fit_transform(centred, study.y)

# %% tags=["hide-input"]
axes = [plt.subplots(figsize=(PANEL, 3.3))[1] for _ in range(2)]
for ax, means, title in zip(
    axes,
    (without_labels, with_labels),
    ("Without labels", "With labels"),
    strict=True,
):
    for label, colour, marker in (
        ("control", BLUE, "o"),
        ("disease", VERMILION, "s"),
    ):
        ax.scatter(
            *means[study.y == label].T,
            c=colour,
            marker=marker,
            s=22,
            label=label,
        )
    ax.set(
        title=title,
        xlabel="average of cluster 1",
        ylabel="average of cluster 2",
    )
    ax.figure.legend(loc="outside lower center", ncols=2)
assert (
    rhsac.relevance(without_labels, study.y).max() < 0.3
    and rhsac.relevance(with_labels, study.y).min() > 0.8
)
show(
    axes,
    "The simulated samples, placed by the averages of two clusters of features.",
    [
        "Without labels, the control and disease samples are mixed.",
        "With labels, they form two separate clouds.",
    ],
)

# %% [markdown]
# Without labels the classes are mixed. Ward's method did its job: it found features that move together. They just have nothing to do with the disease.
#
# With labels the classes are apart. Building clusters so that their averages predict the class is called **supervised clustering** {cite:p}`dettling2002`.
#
# ### In real studies
#
# Our simulation was built to make this point, so we should ask whether real tables behave like it. The {doc}`studies </book/reference/studies>` below were analysed in advance.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.phrases import format_share
from rhsac.claims.text import describe_sweep_sources

facts = stack_sweep_tables("facts")
if len(facts):
    names = {
        "n_samples": "samples",
        "n_features": "miRNAs",
        "n_classes": "classes",
        "unsupervised_ari": "adjusted Rand index",
    }
    table(
        facts[list(names)].rename(columns=names).round(2) + 0,
        "How well Ward's groups of samples match the classes.",
        digits=2,
    )
    low_ari_share = format_share(facts["unsupervised_ari"] < 0.5, "studies")
    say(
        f"In {low_ari_share} the index is below one half. Nothing obliges the classes to be the largest pattern in a table."
    )
say(describe_sweep_sources())

# %% [markdown]
# (mirnas-price)=
# ## What can go wrong
#
# That last picture should make you suspicious. The method saw the labels, and then we admired how well it matched them.
#
# Let us give it a table of pure noise, in which there is nothing to find. We keep half of the samples back, to play the next patients.
#
# From the other half we learn five clusters and a **classifier**: a rule that turns a sample's five averages into a diagnosis.

# %%
noise = rhsac.simulate(n_samples=60, effect=0, n_blocks=0)
seen, unseen = slice(0, None, 2), slice(1, None, 2)

model = rhsac.make_model(rhsac.RHSAC(delta=0.9), k=5)
model.fit(noise.X[seen], noise.y[seen])
error_seen = 1 - model.score(noise.X[seen], noise.y[seen])
error_unseen = 1 - model.score(noise.X[unseen], noise.y[unseen])

# %% tags=["remove-input"]
assert error_seen < 0.1 and error_unseen > 0.3
say(f"""
The classifier gets {error_seen:.0%} of the samples it has seen wrong, and {error_unseen:.0%} of the others. A tossed coin would get about half wrong.
""")

# %% [markdown]
# With hundreds of features to choose from, some signed average will match *any* labels.
#
# So the pathologist's two questions need two tools. The last chapters ask what it takes to use the answers.
#
# | Question | Tool | Chapters |
# |---|---|---|
# | Which miRNAs? | a score for how well they separate the classes, and a search | {doc}`rough sets <02_rough_sets>` to {doc}`the algorithm <08_algorithm>` |
# | How often wrong? | an error estimate that the search cannot fool | {doc}`the bootstrap <09_bootstrap>` and {doc}`choosing δ <10_choosing_delta>` |
# | Could a laboratory use it? | a short list, checked for false leads | {doc}`compact clusters <12_compact>` to {doc}`a panel <14_panel>` |
#
# The paper does not give every detail. So each later chapter ends by saying what is {term}`stated` in it, and what we have {term}`chosen`.
#
# ## Exercises
#
# ```{exercise} The sign matters
# :label: mirnas-sign
# On paper, work out A + B + E for the eight samples of the running example. Can a cut-off separate the classes? Why not?
# ```

# %% [markdown]
# ```{solution-start} mirnas-sign
# :class: dropdown
# ```

# %% [markdown]
# B falls where A and E rise. Adding it cancels part of their signal, and keeps all of its noise.

# %%
wrong_sign = X["A"] + X["B"] + X["E"]
print(wrong_sign.tolist())

assert wrong_sign["s5"] < wrong_sign["s3"] < wrong_sign["s8"]

# %% [markdown]
# Healthy s3 lies between the tumours s5 and s8, so no cut-off works.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} When noise is shared
# :label: mirnas-shared
# miRNAs that are copied together share some of their noise. Suppose that every two of $r$ noises have correlation $\rho$, and each has standard deviation $s$.
#
# Find the variance of their average. By what factor does averaging raise the ratio of signal to noise when $r = 16$ and $\rho = 0.2$? What is the limit for large $r$?
# ```

# %%
answer = ...  # the factor for r = 16 and rho = 0.2
check(answer, exercise="mirnas-shared")

# %% [markdown]
# ```{solution-start} mirnas-shared
# :class: dropdown
# ```

# %% [markdown]
# The variance of the sum has $r$ terms $s^2$ and $r(r-1)$ terms $\rho s^2$. Dividing by $r^2$ gives
#
# $$
# s^2 \left( \rho + \frac{1 - \rho}{r} \right).
# $$
#
# So the factor is one over the square root of the bracket. It never passes $1 / \sqrt{\rho}$: shared noise does not average away.

# %%
r, rho = 16, 0.2
solution = 1 / np.sqrt(rho + (1 - rho) / r)
print(f"factor {solution:.2f}, limit {1 / np.sqrt(rho):.2f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Give Ward's method a chance
# :label: mirnas-ward
# Repeat the clustering of the samples, using only the planted features, `study.X.loc[:, planted]`. What is the adjusted Rand index now? Could you do this in a real study?
# ```

# %%
answer = ...  # the adjusted Rand index
check(answer, exercise="mirnas-ward")

# %% [markdown]
# ```{solution-start} mirnas-ward
# :class: dropdown
# ```

# %%
group = AgglomerativeClustering(n_clusters=2).fit_predict(
    study.X.loc[:, planted]
)
solution = adjusted_rand_score(study.y, group)
print(f"{solution:.2f}, against {agreement:.2f} with every feature")
assert solution > agreement + 0.5

# %% [markdown]
# The classes were in the table all along, drowned by the other features. In a real study nobody hands us the list of planted features. Only the labels can point to them.

# %% [markdown]
# ```{solution-end}
# ```
