# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Rough sets in brief
#
# Suppose that the laboratory does not report numbers. For each miRNA it says only *low*, *medium* or *high*.
#
# Two biopsies with the same report now look alike, even if one is a tumour and the other is not.
#
# **Which diagnoses can we still make for certain?**
#
# Rough set theory {cite:p}`pawlak1991` is a way to answer this by counting. It needs no probabilities and no model. The paper borrows four ideas from it: granules, approximations, dependency and significance.
#
# ```{admonition} Key takeaways
# :class: tip
# - Samples that look alike form a {ref}`granule <rough-granules>`.
# - A class lies between its {ref}`lower and upper approximations <rough-approximations>`: the samples certainly in it, and those possibly in it.
# - {ref}`Dependency <rough-dependency>` is the share of samples whose class is certain.
# - On measured values the answer {ref}`depends on where we cut <rough-cuts>`. The paper's method is a way to avoid choosing cuts.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.style import BLUE, GREEN, GREY, NARROW, VERMILION, use_style
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (rough-granules)=
# ## Samples that look alike
#
# We take the running example, and call 1 to 3 low, 4 to 6 medium, and 7 to 9 high.

# %%
level_names = ["low", "medium", "high"]
report = X.apply(pd.cut, bins=[0, 3, 6, 9], labels=level_names).astype(str)

# %% tags=["remove-input"]
table(report.join(y), "The running example, as a coarse report.")

# %% [markdown]
# Read only column A. Samples s3, s4 and s5 are all *medium*, so A cannot tell them apart. We call them **indiscernible**.
#
# Indiscernibility is an equivalence relation, so it splits the samples into groups that do not overlap. Each group is a {term}`granule`, or equivalence class.

# %% tags=["hide-input"]
figure, ax = plt.subplots(figsize=(NARROW, 2.5))
verdicts = {
    "low": "certainly\nhealthy",
    "medium": "cannot\ntell",
    "high": "certainly\ntumour",
}
for index, (level, verdict) in enumerate(verdicts.items()):
    members = y[report["A"] == level]
    assert verdict.endswith(
        members.iloc[0] if members.nunique() == 1 else "tell"
    )
    ax.bar(
        index,
        1,
        width=0.92,
        color="0.85" if members.nunique() > 1 else "white",
        ec=GREY,
    )
    ax.text(index, 0.2, verdict, ha="center", va="center")
    for offset, (name, label) in enumerate(members.items()):
        position = index + 0.26 * (offset - (len(members) - 1) / 2)
        colour, marker = (BLUE, "o") if label == "healthy" else (VERMILION, "s")
        ax.scatter(
            position,
            0.6,
            s=90,
            c=colour,
            marker=marker,
            label=label if name in ("s1", "s8") else None,
        )
        ax.text(position, 0.75, name, ha="center")
ax.set_xticks(range(3), verdicts)
ax.set(xlabel="report on miRNA A", yticks=[])
ax.spines[:].set_visible(False)
figure.legend(loc="outside upper center", ncols=2)
show(
    figure,
    "The three granules of miRNA A.",
    "Three boxes. Low holds healthy s1 and s2. Medium holds healthy s3 and s4 and tumour s5. High holds tumours s6, s7 and s8.",
)

# %% [markdown]
# The outer granules are *pure*: each holds one class. The middle one is mixed.
#
# A granule is the finest thing that we can see. Whatever we say of one of its samples, we must say of all of them.
#
# (rough-approximations)=
# ## Certainly, and possibly
#
# We would like to describe the set of tumours, {s5, s6, s7, s8}, using whole granules. We cannot, because s5 comes with two healthy samples attached.
#
# So we describe it twice, once from inside and once from outside.
#
# ```{prf:definition} Approximations
# :label: rough-definition
# Let $\beta$ be a class, and write $[s]$ for the granule that holds sample $s$.
#
# - The **lower approximation** is the set of samples whose granule lies wholly in the class: $[s] \subseteq \beta$.
# - The **upper approximation** is the set of samples whose granule touches the class: $[s] \cap \beta \neq \emptyset$.
# - The **boundary** is the upper approximation less the lower.
# ```
#
# For the tumours, the lower approximation is the *high* granule, {s6, s7, s8}. The upper one adds the *medium* granule, {s3, s4, s5}, which is therefore the boundary.
#
# In code, we ask whether *all* of a sample's granule are tumours, or *any*.

# %%
granules = (y == "tumour").groupby(report["A"])
lower, upper = granules.transform("all"), granules.transform("any")

assert list(y.index[lower]) == ["s6", "s7", "s8"]
assert list(y.index[upper & ~lower]) == ["s3", "s4", "s5"]

# %% [markdown]
# A set with an empty boundary is *crisp*. A set with a boundary is *rough*, which gives the theory its name.
#
# (rough-dependency)=
# ## How much does the class depend on the report?
#
# Put the lower approximations of all the classes together. These are the samples that we can diagnose for certain, the **positive region**.
#
# Their share of all the samples is the {term}`dependency`:
#
# $$
# \gamma = \frac{\text{samples in pure granules}}{n}.
# $$
#
# For A the pure granules hold $2 + 3$ samples, so $\gamma = 5/8$.


# %%
def compute_dependency(reports, y):
    """The share of samples whose granule holds one class only."""
    granules = y.groupby([reports[name] for name in reports])
    return (granules.transform("nunique") == 1).mean()


assert compute_dependency(report[["A"]], y) == 5 / 8

# %% [markdown]
# Now read columns A and B together. Samples are indiscernible only if they agree on both.
#
# B is *high* in s3 and *low* in s4 and s5. So the mixed granule splits, and s3 becomes certain.

# %%
assert compute_dependency(report[["A", "B"]], y) == 6 / 8

# %% [markdown]
# The gain, here $1/8$, is the {term}`significance` of B given A. It is never negative.
#
# ```{prf:proposition} More features never lower the dependency
# :label: rough-monotone
# Adding a feature to the report leaves $\gamma$ the same or raises it.
# ```
#
# ```{prf:proof}
# Samples that agree on all the features, the new one included, agree on the old ones. So each new granule is part of an old one.
#
# Any part of a pure granule is pure. A sample that was certain therefore stays certain.
# ```
#
# (rough-cuts)=
# ## What can go wrong
#
# Expression does not come as low, medium and high. *We* chose the cuts, and they decide the answer.

# %%
two_levels = X[["A"]] > 5
every_value = X[["A"]]

assert compute_dependency(two_levels, y) == 0
assert compute_dependency(every_value, y) == 1

# %% [markdown]
# With one cut, between 5 and 6, both granules are mixed and A looks useless. With no rounding at all, each sample is alone in its granule and A looks perfect.
#
# So would any column of distinct numbers, such as the samples' bar codes.
#
# Is there a good number of levels in between? We try the simulated study, cutting each feature into levels that hold equally many samples.

# %%
study = rhsac.simulate()
planted = study.truth["cluster"] >= 0
ranks = study.X.rank(method="first") - 1


def average_dependency(columns, levels):
    reports = ranks[columns] * levels // len(ranks)
    scores = [compute_dependency(reports[[name]], study.y) for name in columns]
    return np.mean(scores)


# %% tags=["hide-input"]
levels = [2, 3, 4, 6, 10, 15, 20, 30, 60]
kinds = {
    "planted features": planted.index[planted],
    "other features": planted.index[~planted][: planted.sum()],
}
curves = pd.DataFrame(
    {
        kind: [average_dependency(columns, count) for count in levels]
        for kind, columns in kinds.items()
    },
    index=levels,
)
ax = curves.plot(
    style=["o-", "s--"], color=[GREEN, GREY], logx=True, figsize=(NARROW, 3.2)
)
ax.set_xticks(levels, levels)
ax.minorticks_off()
ax.set(xlabel="number of levels", ylabel="mean dependency")
show(
    ax,
    "Pawlak's dependency in the simulated study, for the features that follow the disease and as many that do not.",
    "Two curves rise from near 0 with two levels to 1 with sixty. The planted features lie above the others in between.",
)

# %% tags=["remove-input"]
assert (curves.loc[3] < 0.1).all() and (curves.loc[60] == 1).all()
say(f"""
With three levels, even the planted features average only {curves.loc[3, "planted features"]:.2f}. One stray sample spoils a whole granule of {len(study.X) // 3}.

With {levels[-1]} levels every feature scores 1. In between, the planted features lead, but the score says as much about our cuts as about the miRNA.
""")

# %% [markdown]
# ### In real studies
#
# Here each real miRNA is cut into three levels, at half a standard deviation on either side of its mean.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

real_studies = stack_sweep_tables("relevance")
if len(real_studies):
    zero = real_studies["pawlak"].eq(0).groupby(level=0, sort=False).mean()
    best = real_studies["pawlak"].groupby(level=0, sort=False).max()
    columns = {"miRNAs that score 0": zero.map("{:.0%}".format), "best": best}
    table(pd.DataFrame(columns), "Pawlak's dependency on one miRNA.", digits=2)
    say(f"""
    From {zero.min():.0%} to {zero.max():.0%} of a study's miRNAs score exactly 0, so the measure cannot put those in any order.
    """)
say(describe_sweep_sources())

# %% [markdown]
# The {doc}`next chapter <03_partition_matrix>` gets rid of this choice. It lets the classes place the cuts.
#
# ## Stated or chosen?
#
# The definitions here are standard. The cuts at 3 and 6 are ours, for teaching. RH-SAC does not use this form of dependency, but one of its {doc}`comparators <11_comparators>` does.
#
# ## Exercises
#
# ```{exercise} The granules of B
# :label: rough-b
# On paper, list the granules of B in the coarse report. Give the lower approximation, upper approximation and boundary of the *healthy* class. What is the dependency?
# ```

# %%
answer = ...  # the dependency on B
check(answer, exercise="rough-b")

# %% [markdown]
# ```{solution-start} rough-b
# :class: dropdown
# ```

# %% [markdown]
# The granules are *high* {s1, s2, s3}, *medium* {s7, s8} and *low* {s4, s5, s6}.
#
# The lower approximation of the healthy class is {s1, s2, s3}. The upper one adds the *low* granule, which is the boundary. The *high* and *medium* granules are pure.

# %%
solution = (3 + 2) / 8

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} One boundary
# :label: rough-complement
# Prove that with two classes, the lower approximation of one is everything outside the upper approximation of the other. Deduce that the two classes have the same boundary.
# ```

# %% [markdown]
# ```{solution-start} rough-complement
# :class: dropdown
# ```

# %% [markdown]
# A granule lies wholly in the first class exactly when it does not touch the second. That is the first claim.
#
# So a sample is in the boundary of the first class when its granule touches both classes. That condition is the same whichever class we start from.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} The smallest report
# :label: rough-reduct
# A set of features is a **reduct** if it has the same dependency as all the features together, and no smaller part of it does. Find the fewest miRNAs that give the coarse report's full dependency.
# ```

# %%
answer = ...  # how many miRNAs
check(answer, exercise="rough-reduct")

# %% [markdown]
# ```{solution-start} rough-reduct
# :class: dropdown
# ```

# %%
from itertools import combinations

full = compute_dependency(report, y)
sizes = range(1, 7)
subsets = [list(s) for r in sizes for s in combinations(report, r)]
reducts = [s for s in subsets if compute_dependency(report[s], y) == full]
solution = len(reducts[0])
print(f"dependency {full}:", [s for s in reducts if len(s) == solution])

# %% [markdown]
# We tried all $2^6 - 1$ subsets. With hundreds of features that is out of reach, so the methods in this book take one feature at a time, and never go back. Such a search is called *greedy*.

# %% [markdown]
# ```{solution-end}
# ```
