# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Significance
#
# We have settled on miRNA A, and there is money to measure one more.
#
# The next most relevant may be a poor buy. It might be clear about the very samples that A is already clear about.
#
# **What does a second miRNA add to the first?**
#
# ```{admonition} Key takeaways
# :class: tip
# - With two features, each class has {ref}`a rectangle <significance-rectangles>`, and the partition matrices combine by AND.
# - A feature's significance is {ref}`the share of samples that it rescues <significance-gain>` from confusion. It has nothing to do with a p-value.
# - It is {ref}`never negative <significance-never-negative>`, so {ref}`noise has some too <significance-wrong>`.
# - With two classes, a pair confuses {ref}`the samples that both members confuse <significance-two>`, and no others.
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
from rhsac.plots.teaching import plot_flags, plot_rectangles
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (significance-rectangles)=
# ## From intervals to rectangles
#
# Plot miRNA A across and miRNA B up. The healthy samples have A in $[1, 6]$ and B in $[3, 9]$, which makes a rectangle. The tumours have another.

# %% tags=["hide-input"]
show(
    plot_rectangles(X[["A", "B"]], y),
    "Each class's rectangle on miRNAs A and B.",
    "The healthy rectangle, upper left, and the tumour rectangle, lower right, overlap in a small square. Only s4 and s5 lie in the square, on its lower edge.",
)

# %% [markdown]
# Look at s3. Its value of A, 5, is within the tumour interval, so A alone confuses it. But it sits well above the tumour rectangle. B has rescued it.
#
# Only s4 and s5 lie in both rectangles.
#
# A point is in a rectangle when it is in the first interval *and* in the second. So we need no new geometry. The pair's partition matrix is the two single ones, multiplied entry by entry:
#
# $$
# h_{ij}(a, b) = h_{ij}(a)\, h_{ij}(b). \tag{8}
# $$
#
# More features mean more factors, and the rectangles become hypercuboids.

# %%
H_A = rhsac.partition_matrix(X["A"], y)
H_B = rhsac.partition_matrix(X["B"], y)
H_AB = H_A & H_B

assert np.array_equal(H_AB, rhsac.joint_partition(H_A, H_B))
assert np.array_equal(H_AB, rhsac.partition_matrix(X[["A", "B"]], y))

# %% [markdown]
# A sample lies in its own class's interval on each feature, so it lies in its own class's rectangle. Equation 3 still holds, and Eqs. 4 to 7 carry over unchanged.

# %%
v_A, v_B, v_AB = (1 * rhsac.confusion_vector(H) for H in (H_A, H_B, H_AB))
assert list(X.index[v_AB == 1]) == ["s4", "s5"]

# %% tags=["hide-input"]
show(
    plot_flags(
        pd.DataFrame(
            [v_A, v_B, v_AB], index=["A", "B", "A and B"], columns=X.index
        ),
        "miRNAs",
    ),
    "The confusion vectors of A, of B, and of the pair.",
    "A confuses s3, s4 and s5. B confuses s4, s5, s7 and s8. The pair confuses s4 and s5.",
)

# %% [markdown]
# (significance-gain)=
# ## Count the rescued samples
#
# The {term}`significance` of $a$, given $b$, is the dependency that we gain by adding $a$:
#
# $$
# \sigma(a \mid b) = \gamma(a, b) - \gamma(b).
# $$
#
# Put in the short form of Eq. 7 for each $\gamma$. The ones cancel, and we are left with the paper's equation:
#
# $$
# \sigma(a \mid b) = \frac{1}{n} \sum_{j=1}^n \bigl[ v_j(b) - v_j(a, b) \bigr]. \tag{9}
# $$
#
# Adding B to A rescues s3, so $\sigma(\mathrm{B} \mid \mathrm{A}) = 1/8$.
#
# Adding A to B rescues s7 and s8, so $\sigma(\mathrm{A} \mid \mathrm{B}) = 2/8$. The order matters.

# %%
assert (v_A - v_AB).mean() == rhsac.significance(X["B"], X["A"], y) == 1 / 8
assert (v_B - v_AB).mean() == rhsac.significance(X["A"], X["B"], y) == 2 / 8

# %% [markdown]
# Now we can advise the laboratory.

# %% tags=["hide-input"]
others = X.drop(columns="A")
contributions = pd.DataFrame(
    {
        "clear by itself": 8 * rhsac.relevance(others, y),
        "rescued from A": [
            8 * rhsac.significance(others[name], X["A"], y) for name in others
        ],
    },
    index=others.columns,
)
table(
    contributions.T,
    "Relevance, and significance given A, as numbers of samples.",
    digits=0,
)

# %% tags=["remove-cell"]
assert list(contributions["rescued from A"]) == [1, 1, 0, 1, 0]

# %% [markdown]
# E is the most relevant of the five, but it adds no more to A than the weak C does. D and F add nothing. The paper calls such features *dispensable*.
#
# ## Move the samples
#
# Lower s3 on B until B no longer rescues it. Then choose other pairs. Can you make a significance negative?

# %% tags=["remove-input"]
show_live_figure("significance")

# %% [markdown]
# (significance-never-negative)=
# ## A second feature never hurts
#
# Could a bad second feature confuse a sample that the first had cleared?
#
# ```{prf:proposition} Significance is never negative
# :label: significance-sign
# For any features and any number of classes, $0 \le \sigma(a \mid b) \le 1 - R(b)$.
# ```
#
# ```{prf:proof}
# Multiplying by $h_{ij}(a)$, which is 0 or 1, cannot raise an entry. So no column of $H(a, b)$ has a greater sum than the same column of $H(b)$.
#
# By Eq. 4, $v_j(a, b) \le v_j(b)$. Every term of Eq. 9 is therefore at least 0.
#
# Every term is also at most $v_j(b)$, and the mean of those is $1 - R(b)$.
# ```
#
# The upper bound is common sense: only a confused sample can be rescued. Given a perfect feature, nothing is significant.
#
# (significance-two)=
# ## Two classes: confused by both
#
# In the last picture, the bottom row is dark just where both rows above it are. That is no accident.
#
# ```{prf:proposition} With two classes, confusion vectors multiply
# :label: significance-and
# If $c = 2$, then $v_j(a, b) = v_j(a)\, v_j(b)$.
# ```
#
# ```{prf:proof}
# A sample always lies in its own class's interval and rectangle. So it is confused exactly when it lies in those of the *other* class.
#
# It lies in that class's rectangle when it lies in that class's interval on $a$ and on $b$. That is, when $a$ confuses it and $b$ confuses it.
# ```
#
# With three classes this can fail. One feature may confuse a sample with the second class, and the other with the third. Then no rival holds it on both, and the pair is clear where neither member was.

# %%
a, b, three_classes = [0, 0, 1], [0, 1, 0], ["p", "q", "r"]

first_sample = [
    rhsac.confusion_vector(rhsac.partition_matrix(x, three_classes))[0]
    for x in (a, b, np.column_stack([a, b]))
]
assert first_sample == [True, True, False]

# %% [markdown]
# ## At full size
#
# In the simulated study, we take the most relevant feature and ask what each other feature adds.

# %%
study = rhsac.simulate()
relevance = pd.Series(rhsac.relevance(study.X, study.y), index=study.X.columns)

best = relevance.idxmax()
gain = study.X.apply(rhsac.significance, args=(study.X[best], study.y))
partner = gain.idxmax()

# %% tags=["hide-input"]
show(
    plot_rectangles(study.X[[best, partner]], study.y),
    "The most relevant simulated feature, and the one that adds most to it.",
    "Two overlapping rectangles around the control and disease samples. The hollow samples in the overlap are a minority.",
)

# %% tags=["remove-input"]
joint_dependency = rhsac.dependency(study.X[[best, partner]], study.y)
assert 0.5 < joint_dependency < 1
say(f"""
Alone, `{best}` has a dependency of {relevance[best]:.2f}. Its best partner adds {gain[partner]:.2f}, to make {joint_dependency:.2f}. The hollow samples are those that neither feature can clear.
""")

# %% [markdown]
# ### In real studies
#
# We ask the same of each real study: what does a second miRNA add to the most relevant one?

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

real_studies = stack_sweep_tables("relevance")
if len(real_studies):
    studies = real_studies.groupby(level=0, sort=False)
    added = studies["significance"]
    columns = {
        "the best miRNA alone": studies["relevance"].max(),
        "its median partner adds": added.median(),
        "its best partner adds": added.max(),
    }
    table(pd.DataFrame(columns), "Dependency and significance.", digits=2)
    say(f"""
    The best partner adds from {added.max().min():.2f} to {added.max().max():.2f}. It is the best of hundreds, so some of that is luck. The median partner adds at most {added.median().max():.2f}.
    """)
say(describe_sweep_sources())

# %% [markdown]
# (significance-wrong)=
# ## What can go wrong
#
# ### Noise is significant too
#
# A noise feature clears a few samples by luck, and a cleared sample stays cleared. So if we keep adding noise, the dependency can only climb.

# %% tags=["hide-input"]
noise = np.random.RandomState(0).randn(len(study.y), 100)
counts = np.arange(1, noise.shape[1] + 1)
dependencies = np.array(
    [rhsac.dependency(noise[:, :count], study.y) for count in counts]
)
figure, ax = plt.subplots(figsize=(NARROW, 3))
ax.step(counts, dependencies, where="post", color=GREY, label="pure noise")
ax.axhline(joint_dependency, color=GREEN, ls="--", label="the pair above")
ax.set(
    xlabel="number of features in the set", ylabel="dependency", ylim=(0, 1.03)
)
ax.legend(loc="lower right")
show(
    figure,
    "The dependency of the simulated labels on a growing set of random features.",
    "A staircase that climbs from near 0 towards 1, passing the dashed line of the pair on the way.",
)

# %% tags=["remove-input"]
assert dependencies[-1] > joint_dependency
say(f"""
It takes {counts[dependencies >= joint_dependency][0]} columns of random numbers to match the pair above, and {counts[-1]} of them reach {dependencies[-1]:.2f}.
""")

# %% [markdown]
# A high dependency on many features therefore means little. RH-SAC avoids this particular trap. It uses rectangles only for pairs, and it scores a cluster by its average, which is one feature.
#
# ### Rectangles cannot tilt
#
# Their sides are parallel to the axes. If two classes lie along neighbouring diagonals, their rectangles almost coincide, however clean the gap between them. The last exercise builds such a case.
#
# ## Stated or chosen?
#
# Equations 8 and 9 are {term}`stated`. The paper writes $\sigma(a \mid b)$ as $\sigma_{\{a, b\}}(\mathbb{D}, a)$, where $\mathbb{D}$ stands for the labels.
#
# ## Exercises
#
# ```{exercise} B and E
# :label: significance-be
# B confuses s4, s5, s7 and s8. E confuses s3, s5 and s8. Without drawing any rectangle, find $\sigma(\mathrm{B} \mid \mathrm{E})$ and $\sigma(\mathrm{E} \mid \mathrm{B})$.
# ```

# %%
answer = ...  # the two significances, in that order
check(answer, exercise="significance-be")

# %% [markdown]
# ```{solution-start} significance-be
# :class: dropdown
# ```

# %% [markdown]
# By {prf:ref}`significance-and`, the pair confuses s5 and s8. So B rescues s3 from E, and E rescues s4 and s7 from B.

# %%
solution = [1 / 8, 2 / 8]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} How lopsided?
# :label: significance-lopsided
# Prove that $\sigma(a \mid b) - \sigma(b \mid a)$ is $R(a) - R(b)$. When is significance symmetric?
# ```

# %% [markdown]
# ```{solution-start} significance-lopsided
# :class: dropdown
# ```

# %% [markdown]
# The two significances are $\gamma(a, b) - R(b)$ and $\gamma(a, b) - R(a)$. Subtract, and the pair's dependency cancels.
#
# So they are equal exactly when the two features are equally relevant.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A diagonal gap
# :label: significance-diagonal
# The code below makes two features that share a large source of noise. Find the dependency on the pair, and the relevance of their difference. Draw the rectangles, and explain.
# ```

# %%
random = np.random.RandomState(0)
labels = np.repeat(["healthy", "tumour"], 20)
shared = random.uniform(0, 10, 40)
extra = (labels == "tumour") + random.rand(40) / 2
diagonal = pd.DataFrame({"P": shared, "Q": shared + extra})

answer = ...  # the dependency on the pair, then the relevance of Q - P
check(answer, exercise="significance-diagonal")

# %% [markdown]
# ```{solution-start} significance-diagonal
# :class: dropdown
# ```

# %%
solution = [
    rhsac.dependency(diagonal, labels),
    rhsac.relevance(diagonal["Q"] - diagonal["P"], labels),
]
assert solution[0] < 0.5 and solution[1] == 1

# %% tags=["hide-input"]
show(
    plot_rectangles(diagonal, labels),
    f"The pair has a dependency of {solution[0]:.2f}, but the difference has a relevance of {solution[1]:.0f}.",
    "Two parallel diagonal lines of points, whose rectangles overlap almost entirely.",
)

# %% [markdown]
# Subtracting cancels the shared noise. It amounts to looking along the diagonal, which no rectangle can do.
#
# The running example has a case of this. All six miRNAs together still confuse s5, yet A − B + E separates the classes.

# %%
assert rhsac.dependency(X, y) == 7 / 8
assert rhsac.relevance(X["A"] - X["B"] + X["E"], y) == 1

# %% [markdown]
# ```{solution-end}
# ```
