# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Dependency and relevance
#
# The laboratory can afford to follow up only a few miRNAs.
#
# **Which are the best?** We need one number for each, so that we can put them in order.
#
# ```{admonition} Key takeaways
# :class: tip
# - A miRNA's relevance is {ref}`the share of samples that it does not confuse <dependency-count>`.
# - It depends {ref}`only on the order of the values <dependency-order>`, so units and logarithms do not change it.
# - {ref}`Noise scores above zero <dependency-noise>`, about $4/n$ with two equal classes.
# - {ref}`One outlier can halve it <dependency-wrong>`, and it falls as a study grows.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_live_figure
from rhsac.plots.style import GREEN, GREY, NARROW, use_style
from rhsac.plots.teaching import plot_intervals
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (dependency-count)=
# ## Count the certain samples
#
# A good miRNA leaves few samples in doubt. So let us score it by the share of the samples that it makes certain.
#
# We met this score in the chapter on {doc}`rough sets <02_rough_sets>`. It is the dependency: the share of samples that lie in some class's lower approximation.
#
# By Eq. 5, sample $j$ is in the lower approximation of class $i$ when $h_{ij} = 1$ and $v_j = 0$. That is, when $h_{ij}(1 - v_j) = 1$.
#
# So we add these products over all classes and samples, and divide by $n$. The paper gives this sum and a shorter form:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# \begin{aligned} \gamma &= \frac{1}{n} \sum_{i=1}^c \sum_{j=1}^n h_{ij}\,(1 - v_j) \\ &= 1 - \frac{1}{n} \sum_{j=1}^n v_j. \end{aligned} \tag{7}
# \end{equation*}
# ```
#
# ```{prf:proposition} The two forms of Eq. 7 agree
# :label: dependency-forms
# For each sample $j$, $\sum_i h_{ij}(1 - v_j) = 1 - v_j$.
# ```
#
# ```{prf:proof}
# If $v_j = 1$, both sides are 0.
#
# If $v_j = 0$, then Eq. 4 says that column $j$ of $H$ sums to exactly 1. Both sides are 1.
#
# Averaging over the samples turns the first form of Eq. 7 into the second.
# ```
#
# Write $V$ for the number of confused samples. Then $\gamma = 1 - V/n$, which lies between 0 and 1.
#
# miRNA A confuses three samples of eight, so its dependency is $5/8$.

# %%
H = rhsac.partition_matrix(X["A"], y)
v = rhsac.confusion_vector(H)

first_form = (H * (1 - v)).sum() / len(y)
second_form = 1 - v.mean()
assert first_form == second_form == rhsac.dependency(X["A"], y) == 5 / 8

# %% [markdown]
# The dependency of the class on a single feature $a$ is called that feature's {term}`relevance`:
#
# $$
# R(a) = \gamma(a). \tag{10}
# $$
#
# (Equations 8 and 9 are about pairs of features. They come in the next chapter.)

# %%
relevance = pd.Series(rhsac.relevance(X, y), index=X.columns)
assert list(8 * relevance) == [5, 4, 3, 1, 5, 0]

# %% tags=["hide-input"]
ranked = relevance.sort_values(ascending=False, kind="stable")
show(
    plot_intervals(
        X[ranked.index].rename(
            columns=lambda name: f"{name}: relevance {8 * ranked[name]:.0f}/8"
        ),
        y,
    ),
    "The six miRNAs in order of relevance. To find a relevance, count the samples outside the grey.",
    "Six panels, in the order A, E, B, C, D, F. The grey overlap takes in more samples from each to the next, until for F it holds all eight.",
)

# %% [markdown]
# A and E tie for first place. Ties are common, because relevance can take only $n + 1$ values.
#
# F comes last with 0. Its two intervals are the same.
#
# ## Move the samples
#
# Raise s5 to 7, and A is perfect. Now spoil one healthy sample by dragging it to the top. How much relevance is left?

# %% tags=["remove-input"]
show_live_figure("dependency")

# %% [markdown]
# (dependency-order)=
# ## Only the order matters
#
# Should we take logarithms before computing relevance? It makes no difference.
#
# ```{prf:proposition} What relevance is invariant to
# :label: dependency-invariance
# Let $f$ be strictly increasing or strictly decreasing. Replacing each value $x_j$ of a feature by $f(x_j)$ leaves its partition matrix, and so its relevance, unchanged.
#
# Relevance is also unchanged by reordering the samples or renaming the classes.
# ```
#
# ```{prf:proof}
# Equation 2 says that $h_{ij} = 1$ when class $i$ has a value at or below $x_j$, and a value at or above it.
#
# An increasing $f$ keeps both statements as they are. A decreasing $f$ swaps them. Either way, both hold afterwards exactly when both held before.
#
# Reordering the samples permutes the columns of $H$, and renaming the classes permutes its rows. Neither changes how many columns sum to more than 1.
# ```

# %%
for changed in (np.log2(X), 2.0**X, 100 * X + 7, -X, X.rank()):
    assert np.array_equal(rhsac.relevance(changed, y), relevance)

# %% [markdown]
# The case $f(x) = -x$ says that relevance is blind to direction. A miRNA that falls in tumours is as good as one that rises.
#
# The proposition has limits. It is about one feature, with the same $f$ for every sample. Rounding can change relevance, because it makes ties. Normalising each *sample* by its own total can change it too, because it can reorder the samples.
#
# And it says nothing about *sums* of features. That gap will matter in {doc}`the algorithm <08_algorithm>`.
#
# (dependency-noise)=
# ## What does noise score?
#
# Before we admire a relevance, we should know what a useless feature would get.
#
# Take two classes, and sort the samples by their value. Suppose that there are no ties, and that the labels (H for healthy, T for tumour) read
#
# $$
# \underbrace{\mathrm{H\,H}}_{\text{clear}}\;\mathrm{T\,H\,H}\;\underbrace{\mathrm{T\,T\,T}}_{\text{clear}}
# $$
#
# as they do for miRNA A. A sample is clear when it lies below all of the other class, or above all of it. So the clear samples are the opening run of one label and the closing run.
#
# Those runs are never empty. So without ties, even noise scores at least $2/n$. (F gets its 0 from ties.)
#
# ```{prf:proposition} The relevance of noise
# :label: dependency-expected
# Let two classes have $n_1$ and $n_2$ samples, all drawn independently from one continuous distribution. Then the expected relevance is
#
# $$
# \frac{2}{n} \left( \frac{n_1}{n_2 + 1} + \frac{n_2}{n_1 + 1} \right).
# $$
# ```
#
# ```{prf:proof}
# Take one sample of the first class, together with the $n_2$ samples of the second. It is clear exactly when it is the least or the greatest of these $n_2 + 1$ values. By symmetry, that has chance $2 / (n_2 + 1)$.
#
# There are $n_1$ such samples. Add the like term for the second class, and divide by $n$.
# ```
#
# With equal classes this is a little under $4/n$. Let us see it in the simulated study.

# %%
study = rhsac.simulate()
planted = (study.truth["cluster"] >= 0).to_numpy()
scores = rhsac.relevance(study.X, study.y)

n1, n2 = study.y.value_counts()
expected = 2 / (n1 + n2) * (n1 / (n2 + 1) + n2 / (n1 + 1))

# %% tags=["hide-input"]
figure, axes = plt.subplots(2, figsize=(NARROW, 3.8), sharex=True)
edges = (np.arange(round(scores.max() * len(study.y)) + 3) - 0.5) / len(study.y)
for ax, (title, rows, colour) in zip(
    axes,
    [("Planted features", planted, GREEN), ("Other features", ~planted, GREY)],
    strict=True,
):
    ax.hist(scores[rows], edges, color=colour, rwidth=0.85)
    ax.axvline(
        expected, color="black", ls="--", lw=1, label="expected of noise"
    )
    ax.set(title=title, ylabel="features")
    ax.yaxis.get_major_locator().set_params(integer=True)
ax.set_xlabel("relevance")
ax.legend()
show(
    figure,
    "Relevance in the simulated study.",
    "Two histograms. The other features pile up around the dashed line at the left. The planted features spread from there far to the right.",
)

# %% tags=["remove-input"]
noise_max = scores[~planted].max()
beaten = (scores[planted] <= noise_max).sum()
independent = scores[~planted & (study.truth["block"] < 0).to_numpy()]
margin = independent.std(ddof=1) / np.sqrt(len(independent))
assert beaten > 0 and planted[scores.argmax()]
say(f"""
The proposition gives {expected:.3f} for noise. The {len(independent)} independent noise features average {independent.mean():.3f}, with a standard error of {margin:.3f}.

The best feature is a planted one, at {scores.max():.2f}. But the luckiest of the others reaches {noise_max:.2f}, which matches or beats {beaten} of the {planted.sum()} planted features.
""")

# %% [markdown]
# ### In real studies
#
# In a real study we do not know which miRNAs are noise. But we can make them all noise, by shuffling the labels.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.phrases import format_share
from rhsac.claims.text import describe_sweep_sources
from rhsac.figures.studies import plot_relevance

real_studies = stack_sweep_tables("relevance")
if len(real_studies):
    show(
        plot_relevance(real_studies),
        "The relevance of each miRNA in real studies, with the true labels and with shuffled ones. The point is the median, the thick bar holds the middle half of the miRNAs, and the line spans them all.",
        "Two ranges for each study, on an axis of relevance from 0 to 1.",
    )
    best, median = (
        real_studies.groupby(level=0).agg(statistic)
        for statistic in ("max", "median")
    )
    say(f"""
    In every study, the median miRNA has a relevance of at most {median["relevance"].max():.2f}. The best one has from {best["relevance"].min():.2f} to {best["relevance"].max():.2f}, depending on the study, and it beats the best under shuffled labels in {format_share(best["relevance"] > best["shuffled"], "studies")}.
    """)
say(describe_sweep_sources())

# %% [markdown]
# (dependency-wrong)=
# ## What can go wrong
#
# ### One outlier
#
# Take a feature that separates twenty samples perfectly. Then spoil one healthy measurement, and then one tumour measurement too.

# %%
labels = np.repeat(["healthy", "tumour"], 10)
perfect = np.r_[1:11, 13:23]
one_outlier = np.r_[25, perfect[1:]]
two_outliers = np.r_[one_outlier[:-1], -2]

variants = np.column_stack([perfect, one_outlier, two_outliers])
assert np.allclose(rhsac.relevance(variants, labels), [1, 10 / 20, 2 / 20])

# %% tags=["hide-input"]
assert ((two_outliers > 11) == (labels == "tumour")).sum() == 18
titles = ["No outlier", "One outlier", "Two outliers"]
titles = [
    f"{title}: relevance {score:g}"
    for title, score in zip(
        titles, rhsac.relevance(variants, labels), strict=True
    )
]
show(
    plot_intervals(pd.DataFrame(variants, columns=titles), labels),
    "What one stray value in each class does to a perfect feature.",
    "With no outlier the intervals are apart. One high healthy value stretches its interval over all the tumours. A low tumour value then leaves only the two outliers clear.",
)

# %% [markdown]
# The first outlier stretches the healthy interval over every tumour. Relevance falls to the healthy class's share of the samples.
#
# After the second, the only clear samples are the two outliers. A cut-off would still get 18 of the 20 right, yet the feature now scores no more than the least that noise can.
#
# ### More samples, lower relevance
#
# An interval can only grow as samples are added. If two classes can give the same values at all, then in time both intervals cover those values.

# %% tags=["hide-input"]
random = np.random.RandomState(0)
sizes = [10, 20, 50, 100, 200, 500, 1000, 2000]
by_size = pd.DataFrame(index=sizes, dtype=float)
for shift in (3, 2, 1, 0):
    for size in sizes:
        classes = np.arange(size) % 2
        features = random.randn(size, 300) + shift * classes[:, None]
        by_size.loc[size, str(shift)] = rhsac.relevance(
            features, classes
        ).mean()
assert (by_size.diff().dropna() < 0).all(axis=None)
ax = by_size.plot(
    style=["o-", "s-", "D-", "^--"],
    logx=True,
    figsize=(NARROW, 3.2),
    ylim=(0, 1.02),
)
ax.set(xlabel="number of samples", ylabel="mean relevance")
ax.legend(title="shift", loc="upper left", bbox_to_anchor=(1, 1))
show(
    ax,
    "The mean relevance of a normal feature whose two classes are shifted apart by 0 to 3 standard deviations.",
    "Four curves, all falling as the number of samples grows from 10 to 2000. Larger shifts lie higher.",
)

# %% [markdown]
# Every curve falls, though the feature is as informative as ever.
#
# So relevance describes a feature *in a given set of samples*. Use it to rank the features of one study. Do not compare it between studies of different sizes.
#
# ## Stated or chosen?
#
# Equations 7 and 10 are {term}`stated`. The paper writes $\cap$ for the product in Eq. 7; for noughts and ones they are the same.
#
# It also says that when $\gamma = 0$ the class "does not depend" on the feature. That holds only in the rough-set sense that no sample is certain, as the first exercise shows.
#
# ## Exercises
#
# ```{exercise} Useful, with no relevance
# :label: dependency-zero
# Make up a feature for five healthy samples and five tumours that has relevance 0, though a cut-off classifies eight of the ten correctly. Could this happen with sequencing counts, where many values are exactly 0?
# ```

# %%
answer = ...  # ten values, the healthy ones first
check(answer, exercise="dependency-zero")

# %% [markdown]
# ```{solution-start} dependency-zero
# :class: dropdown
# ```

# %% [markdown]
# The two classes must share their least value and their greatest. Everything between is free.

# %%
solution = [0, 0, 0, 0, 9, 0, 9, 9, 9, 9]
assert rhsac.relevance(solution, np.repeat(["healthy", "tumour"], 5)) == 0

# %% [markdown]
# With counts, both classes often share the least value, 0. Then the low end clears nobody, and the relevance comes from the high end alone.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Unequal classes
# :label: dependency-unequal
# A study has 95 tumours and 5 healthy samples. What relevance should we expect of noise? Compare it with 50 and 50, and check by simulation.
# ```

# %%
answer = ...  # the expected relevance with 95 and 5
check(answer, exercise="dependency-unequal")

# %% [markdown]
# ```{solution-start} dependency-unequal
# :class: dropdown
# ```

# %%
solution = 2 / 100 * (95 / 6 + 5 / 96)

noise = np.random.RandomState(0).randn(100, 5000)
simulated = rhsac.relevance(noise, np.arange(100) < 5).mean()
print(f"formula {solution:.3f}, simulated {simulated:.3f}")
print(f"with equal classes {2 / 100 * 2 * 50 / 51:.3f}")

# %% [markdown]
# Five samples span a short interval, so many tumours fall outside it by luck. A small class makes every feature look relevant.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Normalising the samples
# :label: dependency-normalise
# Laboratories often subtract each sample's mean from its row. Do so for the running example, and count each miRNA's clear samples. Why does this not contradict {prf:ref}`dependency-invariance`?
# ```

# %%
answer = ...  # six counts, for A to F
check(answer, exercise="dependency-normalise")

# %% [markdown]
# ```{solution-start} dependency-normalise
# :class: dropdown
# ```

# %%
normalised = X.sub(X.mean(axis=1), axis=0)
solution = 8 * rhsac.relevance(normalised, y)
print("before:", 8 * relevance.to_numpy(), "after:", solution)
assert not np.allclose(solution, 8 * relevance)

# %% [markdown]
# Each sample is shifted by a different amount, so the samples can change order. The proposition needs one function for all of them.

# %% [markdown]
# ```{solution-end}
# ```
