# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The partition matrix
#
# A blood test comes back with a *reference range* printed beside it: the values that have been seen in healthy people.
#
# Why not print a range for each class? Then we could ask of any sample: **whose ranges does it fall in?**
#
# The answers, for all the samples, make a table of noughts and ones. Everything else in the method is computed from that table.
#
# ```{admonition} Key takeaways
# :class: tip
# - Each class gets {ref}`an interval <partition-intervals>`, from its least value to its greatest. There is nothing to tune.
# - The {ref}`partition matrix <partition-matrix>` records which samples lie in which intervals.
# - Every sample lies {ref}`in its own class's interval <partition-axioms>`, and may lie in others too.
# - An interval {ref}`rests on just two samples <partition-wrong>`, and a new sample may fall outside it.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_live_figure
from rhsac.plots.teaching import plot_flags, plot_intervals
from rhsac.toy import running_example

X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (partition-intervals)=
# ## One interval for each class
#
# In the running example, miRNA A has the values 1, 2, 5 and 6 in healthy samples. So the healthy interval is $[1, 6]$.
#
# In tumours it has 4, 7, 8 and 9, so the tumour interval is $[4, 9]$.

# %% tags=["hide-input"]
show(
    plot_intervals(X[["A"]], y),
    "The class intervals of miRNA A.",
    "The healthy interval runs from 1 to 6 and the tumour interval from 4 to 9. Samples s3, s4 and s5 lie in the overlap.",
)

# %% [markdown]
# The intervals overlap from 4 to 6. Samples s3, s4 and s5 lie in both.
#
# In general, number the classes $\beta_1, \dots, \beta_c$, and write $x_j$ for the feature's value in sample $s_j$. Class $i$ has the interval $[L_i, U_i]$, where
#
# $$
# L_i = \min_{s_j \in \beta_i} x_j, \qquad U_i = \max_{s_j \in \beta_i} x_j.
# $$
#
# These intervals take the place of the granules in the {doc}`previous chapter <02_rough_sets>`. The labels chose the cuts, so we did not have to.
#
# With two features, a class's two intervals make a rectangle. With three they make a box. The word for any number is {term}`hypercuboid`. We stay with one feature until the chapter on {doc}`significance <06_significance>`.
#
# (partition-matrix)=
# ## Who lies in which interval
#
# Make a table with a row for each class and a column for each sample. The paper calls it the *hypercuboid equivalence partition matrix*. We say {term}`partition matrix`, and we keep the paper's equation numbers.
#
# ```{math}
# :nowrap:
# \begin{equation*}
# H = \begin{pmatrix} h_{11} & \cdots & h_{1n} \\ \vdots & & \vdots \\ h_{c1} & \cdots & h_{cn} \end{pmatrix} \tag{1}
# \end{equation*}
# ```
#
# An entry is 1 if the sample lies in the class's interval, ends included:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# h_{ij} = \begin{cases} 1 & \text{if } L_i \le x_j \le U_i, \\ 0 & \text{otherwise.} \end{cases} \tag{2}
# \end{equation*}
# ```
#
# When we need to name the feature, we write $H(a)$ and $h_{ij}(a)$.
#
# Try s3 by hand. Its value is 5, and both $1 \le 5 \le 6$ and $4 \le 5 \le 9$ hold, so its column is $(1, 1)$.
#
# Sample s6 has 7, which is above the healthy interval, so its column is $(0, 1)$.
#
# Here are both equations in NumPy.


# %%
def build_partition(x, y):
    """Eqs. 1 and 2: a row for each class, a column for each sample."""
    x, y = np.asarray(x), np.asarray(y)
    lower = np.array([x[y == label].min() for label in np.unique(y)])
    upper = np.array([x[y == label].max() for label in np.unique(y)])
    return (lower[:, None] <= x) & (x <= upper[:, None])


H = build_partition(X["A"], y)

# %% tags=["hide-input"]
assert H[:, 2].all() and list(H[:, 5]) == [0, 1]
show(
    plot_flags(
        pd.DataFrame(H, index=np.unique(y), columns=X.index), "interval"
    ),
    "The partition matrix of miRNA A.",
    "A grid of two rows and eight columns. The healthy row is 1 for s1 to s5. The tumour row is 1 for s3 to s8.",
)

# %% [markdown]
# Read along a row to see who lies in one interval. Read down a column to see which classes could claim one sample.
#
# The library's function gives the same matrix, for every miRNA.

# %%
for name in X:
    assert (
        build_partition(X[name], y) == rhsac.partition_matrix(X[name], y)
    ).all()

# %% [markdown]
# ## Move the samples
#
# Each sample stands above its column of $H$, and the bands are the intervals. Which samples can you move by one step without changing $H$? Can you make a column that is all noughts?

# %% tags=["remove-input"]
show_live_figure("partition")

# %% [markdown]
# (partition-axioms)=
# ## No row and no column is empty
#
# The paper asks two things of $H$. Every interval must hold a sample, and every sample must lie in an interval:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# \begin{aligned} 1 &\le \sum_{j=1}^n h_{ij} \le n \quad \text{for each } i, \\ 1 &\le \sum_{i=1}^c h_{ij} \le c \quad \text{for each } j. \end{aligned} \tag{3}
# \end{equation*}
# ```
#
# It calls these axioms, but we need not assume them. They follow from Eq. 2.
#
# ```{prf:proposition} A sample lies in its own class's interval
# :label: partition-own
# If $s_j$ belongs to class $i$, then $h_{ij} = 1$. Hence Eq. 3 holds for every feature.
# ```
#
# ```{prf:proof}
# $L_i$ and $U_i$ are the least and the greatest of a set of numbers that includes $x_j$. So $L_i \le x_j \le U_i$, and $h_{ij} = 1$.
#
# Every sample has a class, so every column holds a 1. Every class has a sample, so every row holds a 1.
#
# The upper bounds hold because a row has $n$ entries, a column has $c$, and none is more than 1.
# ```
#
# This small fact does most of the work in the proofs to come.
#
# Notice what Eq. 3 does not say. In a true partition each column would sum to exactly 1. Here it can sum to more, so despite its name $H$ describes a *cover* of the samples. The nearer that cover is to a partition, the better the feature.
#
# ## At full size
#
# Here are two features of the simulated study: the planted one whose class means differ most, and one that is noise.

# %%
study = rhsac.simulate()
difference = study.X.groupby(study.y).mean().diff().iloc[-1].abs()
planted = difference[study.truth["cluster"] >= 0].idxmax()
noise = study.truth.query("cluster < 0 and block < 0").index[0]

matrices = {name: build_partition(study.X[name], study.y) for name in study.X}
assert all(rhsac.satisfies_axioms(H) for H in matrices.values())

in_both = [matrices[name].all(axis=0).sum() for name in (planted, noise)]

# %% tags=["hide-input"]
pair = study.X[[planted, noise]].set_axis(
    ["A planted feature", "A noise feature"], axis=1
)
show(
    plot_intervals(pair, study.y, "expression (log2)", sharex=False),
    "Class intervals for two features of the simulated study.",
    "For the planted feature the two intervals are shifted but overlap. For the noise feature most samples lie in the overlap.",
)

# %% tags=["remove-input"]
assert len(study.X) / 4 < in_both[0] < in_both[1]
say(f"""
For the noise feature, {in_both[1]} of the {len(study.X)} samples lie in both intervals. The planted feature's intervals are shifted apart, yet {in_both[0]} samples still lie in both. At this size, overlap is the rule.
""")

# %% [markdown]
# ### In real studies
#
# A miRNA whose intervals do not overlap has a single 1 in every column of its matrix. How many real ones are like that?

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

real_studies = stack_sweep_tables("relevance")
if len(real_studies):
    separates = real_studies["relevance"].eq(1).groupby(level=0, sort=False)
    counts = {"miRNAs": separates.size(), "with no overlap": separates.sum()}
    table(pd.DataFrame(counts), "The miRNAs that set every class apart.")
    say(f"""
    Over these studies, the count is {separates.sum().sum()} in {len(real_studies):,}. The next chapter measures the overlap in the rest.
    """)
say(describe_sweep_sources())

# %% [markdown]
# (partition-wrong)=
# ## What can go wrong
#
# **An interval rests on two samples.** Only a class's least and greatest values matter. All the others could move about between them and the interval would not change. One faulty measurement can stretch it without limit.
#
# **Equation 3 holds only for the samples that made the intervals.** A new sample with A = 10 lies in neither interval. So $H$ is a way to score a feature on the samples in hand. It is not a classifier, and the paper uses a separate one to make predictions.
#
# ## Stated or chosen?
#
# Equations 1 to 3 are {term}`stated` in the paper. It does not say in which order the rows come. We sort the class names, which changes no later quantity.
#
# ## Exercises
#
# ```{exercise} The matrix of B
# :label: partition-b
# On paper, find the two intervals of miRNA B and write out $H(\mathrm{B})$, with the healthy row first. Take care with the samples at the ends of an interval.
# ```

# %%
answer = ...  # two lists of eight noughts and ones
check(answer, exercise="partition-b")

# %% [markdown]
# ```{solution-start} partition-b
# :class: dropdown
# ```

# %% [markdown]
# The healthy interval is $[3, 9]$ and the tumour interval is $[2, 5]$. Sample s5 has the value 3, on the very end of the healthy interval, and that counts as inside.

# %%
solution = [
    [1, 1, 1, 1, 1, 0, 1, 1],
    [0, 0, 0, 1, 1, 1, 1, 1],
]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Open intervals
# :label: partition-open
# Suppose that Eq. 2 used $<$ in place of $\le$. Show that Eq. 3 would then fail for every feature.
# ```

# %% [markdown]
# ```{solution-start} partition-open
# :class: dropdown
# ```

# %% [markdown]
# Take the sample with the least value of all. It is at or below every $L_i$, so $L_i < x_j$ is false for every class. Its column would be all noughts.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} The next patient
# :label: partition-new
# A class has $k$ samples, drawn independently from a continuous distribution. What is the chance that one more sample from the same class falls outside its interval? Work it out for $k = 19$, and test your answer by simulation.
# ```

# %%
answer = ...  # the chance for k = 19
check(answer, exercise="partition-new")

# %% [markdown]
# ```{solution-start} partition-new
# :class: dropdown
# ```

# %% [markdown]
# Of the $k + 1$ values, each is equally likely to be the greatest, and each to be the least. The new one is outside if it is either. So the chance is $2 / (k + 1)$, whatever the distribution.

# %%
draws = np.random.RandomState(0).exponential(size=(20_000, 20))
old, new = draws[:, :19], draws[:, 19]
outside = (new < old.min(axis=1)) | (new > old.max(axis=1))
print("simulated:", outside.mean())

solution = 2 / (19 + 1)

# %% [markdown]
# ```{solution-end}
# ```
