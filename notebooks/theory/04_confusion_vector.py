# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The confusion vector
#
# A biopsy's value for some miRNA falls in the tumour range, and in no other. That is a clear reading.
#
# Another biopsy's value falls in both the tumour range and the healthy range. That reading settles nothing.
#
# **Which samples does a miRNA leave in doubt?**
#
# ```{admonition} Key takeaways
# :class: tip
# - A sample is {ref}`confused <confusion-vector>` if it lies in the intervals of more than one class.
# - The confused samples are {ref}`the boundary <confusion-approximations>` of a rough set, and the others make up the lower approximations.
# - With two classes, the confused samples are those in {ref}`one stretch of the axis <confusion-overlap>`.
# - Confused {ref}`does not mean misclassified <confusion-wrong>`.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_live_figure
from rhsac.plots.style import NARROW, use_style
from rhsac.plots.teaching import plot_flags, plot_intervals
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (confusion-vector)=
# ## Count the intervals that claim a sample
#
# We start from the {doc}`partition matrix <03_partition_matrix>` of miRNA A, and add up each column.

# %%
H = rhsac.partition_matrix(X["A"], y).astype(int)

# %% tags=["hide-input"]
rows = pd.DataFrame(
    [*H, H.sum(axis=0)], index=["healthy", "tumour", "sum"], columns=X.index
)
table(rows, "The partition matrix of A, and its column sums.")

# %% [markdown]
# Every sum is at least 1, because a sample always lies in its own class's interval. Take that 1 away, and what is left counts the *rival* classes that claim the sample.
#
# We only care whether there is a rival, not how many. So we cap the count at 1:
#
# $$
# v_j = \min\Bigl\{1,\; \sum_{i=1}^c h_{ij} - 1\Bigr\}. \tag{4}
# $$
#
# The list $v = (v_1, \dots, v_n)$ is the {term}`confusion vector`. We call a sample **confused** if $v_j = 1$, and **clear** if $v_j = 0$. (This has nothing to do with the *confusion matrix* of a classifier.)
#
# For A, subtracting 1 from the sums gives $(0, 0, 1, 1, 1, 0, 0, 0)$. With two classes the cap has no work to do.

# %%
v = np.minimum(1, H.sum(axis=0) - 1)

assert list(v) == [0, 0, 1, 1, 1, 0, 0, 0]
assert np.array_equal(v, rhsac.confusion_vector(H))

# %% [markdown]
# Here are the confusion vectors of all six miRNAs. The next three chapters do little more than count the cells of this picture.


# %%
def flag_confused(x, y):
    return rhsac.confusion_vector(rhsac.partition_matrix(x, y))


confused = X.apply(flag_confused, args=(y,))

# %% tags=["hide-input"]
assert confused["F"].all() and confused.loc["s5"].all()
assert confused.sum().nsmallest(2, keep="all").to_dict() == {"A": 3, "E": 3}
show(
    plot_flags(confused.T, "miRNA"),
    "The confusion vector of each miRNA. A dark cell is a confused sample.",
    "A grid of six miRNAs by eight samples. A and E have three dark cells, B four, C five, D seven and F eight. Column s5 is all dark.",
)

# %% [markdown]
# A and E confuse the fewest samples, three each. F confuses all eight.
#
# Now read down the columns. Sample s5 is confused by every miRNA. It is a tumour that never leaves the healthy range.
#
# (confusion-approximations)=
# ## Back to rough sets
#
# In the chapter on {doc}`rough sets <02_rough_sets>` we described a class from inside and from outside. We can do the same with intervals.
#
# A sample is *possibly* in class $i$ if it lies in that class's interval. It is *certainly* in class $i$ if it also lies in no other. These give the two approximations. A bar below marks the lower one, and a bar above the upper:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# \begin{aligned} \underline{\beta_i} &= \{ s_j : h_{ij} = 1,\ v_j = 0 \}, \\[6pt] \overline{\beta_i} &= \{ s_j : h_{ij} = 1 \}. \end{aligned} \tag{5}
# \end{equation*}
# ```
#
# What is left between them is the boundary:
#
# $$
# \mathrm{BN}(\beta_i) = \{ s_j : h_{ij} = 1,\ v_j = 1 \}. \tag{6}
# $$

# %%
lower, upper, boundary = H * (1 - v), H, H * v

assert np.array_equal(lower, rhsac.lower_approximation(H))
assert np.array_equal(upper, rhsac.upper_approximation(H))
assert np.array_equal(boundary, rhsac.boundary_region(H))

# %% tags=["hide-input"]
regions = {"lower": lower, "boundary": boundary, "upper": upper}
listed = {
    name: [" ".join(X.index[row == 1]) for row in flags]
    for name, flags in regions.items()
}
table(
    pd.DataFrame(listed, index=np.unique(y)).T,
    "The approximations of each class by miRNA A.",
)

# %% [markdown]
# The words *certainly* and *possibly* need a proof. Could a healthy sample end up in the lower approximation of the tumours?
#
# ```{prf:proposition} The approximations enclose the class
# :label: confusion-enclose
# For every class, $\underline{\beta_i} \subseteq \beta_i \subseteq \overline{\beta_i}$.
# ```
#
# ```{prf:proof}
# A member of class $i$ lies in the interval of class $i$, by {prf:ref}`partition-own`. That is the second inclusion.
#
# For the first, take a sample in $\underline{\beta_i}$. It lies in the interval of class $i$ and in no other. But it lies in the interval of its own class. So its own class is $i$.
# ```
#
# (confusion-overlap)=
# ## Two classes: one stretch of doubt
#
# With two classes there is a short cut, which makes the work on paper much quicker.
#
# A sample is confused when it is in both intervals. That means that it is at or above both lower ends, and at or below both upper ends:
#
# $$
# \max(L_1, L_2) \le x_j \le \min(U_1, U_2).
# $$
#
# This stretch is the grey band in our pictures. The paper calls it the *implicit hypercuboid*.
#
# There are three ways for it to turn out, besides being empty.

# %% tags=["hide-input"]
cases = (
    X[["A", "C", "F"]]
    .assign(C=[2, 4, 6, 9, 4, 5, 7, 7])
    .set_axis(
        [
            "Shifted (miRNA A)",
            "Nested (a made-up miRNA)",
            "Identical (miRNA F)",
        ],
        axis=1,
    )
)
show(
    plot_intervals(cases, y),
    "Three ways for two intervals to overlap.",
    "Shifted intervals leave clear samples of both classes. Nested intervals leave clear samples of the outer class only. Identical intervals leave none.",
)

# %% [markdown]
# When the intervals are shifted, each class keeps some clear samples at its own end.
#
# When one is nested in the other, the whole inner class is confused. The outer class keeps its samples at *both* ends. So the method can reward a miRNA for a difference in spread, with no difference in level.
#
# When they are identical, every sample is confused.
#
# ## Move the samples
#
# A hollow sample is confused. Clear all eight by moving only one. Then try to leave exactly one confused.

# %% tags=["remove-input"]
show_live_figure("confusion")

# %% [markdown]
# ## At full size
#
# The grid of confusion vectors for the simulated study has a row for each of hundreds of features. We draw the planted ones, and as many of the others.

# %%
study = rhsac.simulate()
planted = study.truth["cluster"] >= 0
confused_at_size = study.X.apply(flag_confused, args=(study.y,))
share = confused_at_size.mean().groupby(planted).mean()

# %% tags=["hide-input"]
figure, axes = plt.subplots(2, figsize=(NARROW, 4.2), sharex=True)
for ax, (title, rows) in zip(
    axes,
    {"Planted features": planted, "Other features": ~planted}.items(),
    strict=True,
):
    ax.pcolormesh(
        confused_at_size.T[rows][: planted.sum()],
        cmap="Greys",
        vmin=-0.1,
        vmax=1.3,
    )
    ax.set(title=title, ylabel="feature", yticks=[])
ax.set_xlabel("sample (controls first, then disease)")
show(
    figure,
    "Confusion vectors in the simulated study, one to a row. A dark cell is a confused sample.",
    "Two mostly dark grids. The planted features have many more light cells than the other features.",
)

# %% tags=["remove-input"]
assert 0.5 < share[True] < share[False]
say(f"""
Both panels are mostly dark. On average a planted feature confuses {share[True]:.0%} of the samples, and one of the others {share[False]:.0%}.

But the light cells of the planted features fall in *different* columns. One feature is clear where another is in doubt, which is why it will pay to combine them.
""")

# %% [markdown]
# ### In real studies
#
# Is a real miRNA any clearer?

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

real_studies = stack_sweep_tables("relevance")
if len(real_studies):
    confused_share = (1 - real_studies["relevance"]).groupby(
        level=0, sort=False
    )
    shares = pd.DataFrame(
        {
            "the median miRNA": confused_share.median(),
            "the best": confused_share.min(),
        }
    )
    table(
        shares.map("{:.0%}".format).rename_axis(None),
        "The share of a study's samples that one miRNA confuses.",
    )
    median, best = shares.min()
    say(f"""
    In every study the median miRNA confuses about {median:.0%} of the samples or more. The very best miRNA, over all the studies, confuses {best:.0%}.
    """)
say(describe_sweep_sources())

# %% [markdown]
# (confusion-wrong)=
# ## What can go wrong
#
# The paper calls the confused samples "misclassified". They are not, for no classifier has been built.
#
# A confuses three samples, yet the rule "tumour if A is above 6" gets only one wrong.

# %%
rule = np.where(X["A"] > 6, "tumour", "healthy")
assert (rule != y).sum() == 1 and v.sum() == 3

# %% [markdown]
# That one sample, s5, drags two healthy ones into doubt with it. Confusion is a much harsher measure than error.
#
# Nor is *certain* a promise about the next patient. It means only that no sample of another class has been seen there yet.
#
# ## Stated or chosen?
#
# Equations 4 to 6 are {term}`stated` in the paper. Nothing here is our choice.
#
# ## Exercises
#
# ```{exercise} Three classes
# :label: confusion-three
# Six samples have the values 1, 4, 3, 6, 4, 9. The first two are of class p, the next two of class q and the last two of class r.
#
# On paper, find the column sums of $H$ and the confusion vector. For which samples does the cap in Eq. 4 matter? Which class has an empty lower approximation?
# ```

# %%
answer = ...  # the confusion vector, as a list
check(answer, exercise="confusion-three")

# %% [markdown]
# ```{solution-start} confusion-three
# :class: dropdown
# ```

# %% [markdown]
# The intervals are $[1, 4]$, $[3, 6]$ and $[4, 9]$. The column sums are 1, 3, 2, 2, 3, 1.
#
# The two samples with the value 4 have two rivals each, so the cap matters for them. Both samples of q are confused, so its lower approximation is empty.

# %%
solution = [0, 1, 1, 1, 1, 0]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Never just one
# :label: confusion-one
# There are two classes, each with at least two samples. Prove that one feature cannot confuse exactly one sample.
# ```

# %% [markdown]
# ```{solution-start} confusion-one
# :class: dropdown
# ```

# %% [markdown]
# If any sample is confused, the stretch from $\max(L_1, L_2)$ to $\min(U_1, U_2)$ is not empty. Each of its ends is the value of a sample, and that sample is confused.
#
# If the ends differ, we have found two samples. If they are equal and come from different classes, we have found two again.
#
# If they are equal and come from one class, that class's interval is a single point. All its samples are there, and it has at least two.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} The hardest sample
# :label: confusion-hardest
# In the simulated study, which sample is confused by the most planted features? Use `confused_at_size` and `planted`. If several tie, give the first.
# ```

# %%
answer = ...  # the sample's name
check(answer, exercise="confusion-hardest")

# %% [markdown]
# ```{solution-start} confusion-hardest
# :class: dropdown
# ```

# %%
times_confused = confused_at_size.loc[:, planted].sum(axis=1)
solution = times_confused.idxmax()
print(f"{solution}, by {times_confused.max()} of {planted.sum()}")

# %% [markdown]
# In a real study, a sample that every good miRNA confuses is worth a second look. It may be a mild case, or its label may be wrong.

# %% [markdown]
# ```{solution-end}
# ```
