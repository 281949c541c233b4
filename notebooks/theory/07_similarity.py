# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The similarity ψ
#
# To cluster miRNAs, we must say when two of them are alike.
#
# Correlation would call them alike when they rise and fall together, for whatever reason. The pathologist wants something narrower.
#
# **Do these two miRNAs tell me the same thing about the diagnosis?**
#
# ```{admonition} Key takeaways
# :class: tip
# - Two miRNAs are similar when {ref}`neither adds much to the other <similarity-definition>`.
# - With two classes, that just {ref}`counts the samples on which their confusion vectors differ <similarity-hamming>`.
# - With two classes, ψ is {ref}`never below 0.894 <similarity-range>`. The paper's lower value, 0.707, needs at least four classes.
# - {ref}`Two useless miRNAs are very similar <similarity-wrong>`, even if they are independent.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_live_figure
from rhsac.plots.style import BLUE, GREEN, GREY, NARROW, use_style
from rhsac.plots.teaching import plot_flags
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (similarity-definition)=
# ## From significance to similarity
#
# If $a$ adds nothing to $b$, and $b$ adds nothing to $a$, they are interchangeable. The more that each adds, the further apart they are.
#
# So {doc}`significance <06_significance>` is almost a distance. But it depends on the order, so the paper averages the two orders, and calls the result $\kappa$ (kappa).
#
# Then it turns that distance into a {term}`similarity`, $\psi$ (psi), which is 1 at distance 0 and falls as the distance grows:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# \begin{aligned} \kappa(a, b) &= \frac{\sigma(a \mid b) + \sigma(b \mid a)}{2}, \\[8pt] \psi(a, b) &= \frac{1}{\sqrt{\kappa^2 + 1}}. \end{aligned} \tag{11}
# \end{equation*}
# ```
#
# For A and B we found significances of $2/8$ and $1/8$. So $\kappa = 3/16$, and $\psi = 16 / \sqrt{265} \approx 0.983$.


# %%
def compute_psi(a, b, y):
    """Eq. 11."""
    kappa = (rhsac.significance(a, b, y) + rhsac.significance(b, a, y)) / 2
    return 1 / np.sqrt(kappa**2 + 1)


assert np.isclose(compute_psi(X["A"], X["B"], y), 16 / np.sqrt(265))

similarities = pd.DataFrame(
    {a: {b: compute_psi(X[a], X[b], y) for b in X} for a in X}
)
library = [[rhsac.similarity(X[a], X[b], y) for b in X] for a in X]
assert np.allclose(similarities, library)

# %% tags=["remove-input"]
table(similarities, "The similarity of each pair of miRNAs.")

# %% [markdown]
# The table is symmetric, with ones down the diagonal. It is also oddly flat: every entry is above 0.9. We shall explain all three facts.

# %% tags=["remove-cell"]
assert similarities.min(axis=None) > 0.9

# %% [markdown]
# First, put $\kappa$ in terms of counts. Let $V_a$, $V_b$ and $V_{ab}$ be the numbers of samples confused by $a$, by $b$ and by the pair. Equation 9 says that $\sigma(a \mid b) = (V_b - V_{ab}) / n$, so
#
# $$
# \kappa = \frac{V_a + V_b - 2 V_{ab}}{2n}.
# $$
#
# ```{prf:proposition} Symmetry
# :label: similarity-symmetry
# $\psi(a, b) = \psi(b, a)$. And $\psi(a, b) = 1$ exactly when $a$, $b$ and the pair all confuse the same samples. In particular, $\psi(a, a) = \psi(a, -a) = 1$.
# ```
#
# ```{prf:proof}
# The product in Eq. 8 does not depend on the order, so neither does $V_{ab}$, nor $\kappa$.
#
# $\psi = 1$ means $\kappa = 0$. Neither significance is negative, so both must be 0: the pair rescues nobody from $a$ and nobody from $b$.
#
# The features $a$ and $-a$ have the same partition matrix, by {prf:ref}`dependency-invariance`, and multiplying it by itself changes nothing.
# ```
#
# (similarity-hamming)=
# ## Two classes: count the disagreements
#
# The **Hamming distance** between two lists is the number of places in which they differ.
#
# ```{prf:proposition} With two classes, κ is a Hamming distance
# :label: similarity-distance
# If $c = 2$, then $\kappa = d / (2n)$, where $d$ is the Hamming distance between the two confusion vectors.
# ```
#
# ```{prf:proof}
# By {prf:ref}`significance-and`, sample $j$ adds this to the numerator of $\kappa$:
#
# $$
# v_j(a) + v_j(b) - 2\,v_j(a)\,v_j(b).
# $$
#
# That is $\bigl(v_j(a) - v_j(b)\bigr)^2$, since 0 and 1 are their own squares. It is 1 where the vectors differ and 0 where they agree.
# ```


# %%
def flag_confused(x, y):
    return rhsac.confusion_vector(rhsac.partition_matrix(x, y))


confused = X.apply(flag_confused, args=(y,))
distance = confused.ne(confused["A"], axis=0).sum()

assert distance.to_dict() == {"A": 0, "B": 3, "C": 4, "D": 4, "E": 2, "F": 5}
assert np.allclose(similarities["A"], 1 / np.sqrt((distance / 16) ** 2 + 1))

# %% tags=["hide-input"]
rows = pd.DataFrame(
    {
        "A confuses": confused["A"],
        "B confuses": confused["B"],
        "they differ": confused["A"] != confused["B"],
    }
)
show(
    plot_flags(rows.T, ""),
    "The distance between A and B is the number of dark cells in the last row.",
    "The confusion vectors of A and B differ at s3, s7 and s8.",
)

# %% [markdown]
# A and B differ on three samples, which gives $\kappa = 3/16$ again.
#
# (similarity-live)=
# ## Move the samples
#
# Here is the whole chain, from the intervals to $\psi$. How low can you push $\psi$? It helps to start from A and F.

# %% tags=["remove-input"]
show_live_figure("similarity")

# %% [markdown]
# (similarity-range)=
# ## How low can ψ go?
#
# The paper says that two "totally uncorrelated" miRNAs have $\psi = 1/\sqrt{2} \approx 0.707$. That is the value at $\kappa = 1$. Can $\kappa$ get there?
#
# ```{prf:proposition} The range of ψ
# :label: similarity-bounds
# 1. With two classes, $2/\sqrt{5} \le \psi \le 1$, and both ends are reached. The lower one is about 0.894.
# 2. With three classes, $1/\sqrt{2} < \psi \le 1$. The lower end is approached as $n$ grows, but never reached.
# 3. With four or more, $1/\sqrt{2} \le \psi \le 1$, and both ends are reached.
# ```
#
# ```{prf:proof}
# Each significance lies between 0 and 1, so $\kappa$ does too, and $1/\sqrt{2} \le \psi \le 1$. The top is reached by $b = a$.
#
# *Two classes.* Two lists of length $n$ differ in at most $n$ places, so $\kappa \le 1/2$. A perfect feature and one of relevance 0 differ in all $n$.
# ```
#
# ```{admonition} The proof for more classes
# :class: dropdown
# *Four or more.* $\kappa = 1$ needs each feature to confuse every sample, and the pair to confuse none. Put four classes at the four corners of a square. On either axis each class coincides with another, but in the plane all are apart.
#
# For each further class, add a point further along the line of the top edge, and stretch the bottom right class until it reaches beneath that point. The new point then shares its value on one axis with that class, and on the other with the top two. The rectangles are still apart.
#
# *Three classes.* Put one sample at $(1, 0)$, one of a second class at $(0, 1)$, and the whole third class at $(0, 0)$. Each feature confuses all but one sample and the pair confuses none, so $\kappa = 1 - 1/n$.
#
# Now suppose that $\kappa = 1$, so that $a$ and $b$ each confuse every sample and the pair confuses none. The least value of $a$ is confused, so two of the three classes reach it. Two reach the greatest value too. So some class $P$ reaches both, and its interval on $a$ holds every sample. Likewise some class $Q$ spans the whole of $b$.
#
# No class can span both features, or its rectangle would confuse every sample of the other classes. So $P \ne Q$; call the third class $S$.
#
# A sample of $P$ is in $Q$'s interval on $b$, so it must be outside $Q$'s interval on $a$. Something confuses it on $a$, and only $S$ is left. This holds for the samples of $P$ at both ends, so $S$ spans $a$. By the same argument $S$ spans $b$, which we have just ruled out.
# ```
#
# The corners of a square reach both lower ends, with two classes and with four.

# %%
across, up = [0, 0, 1, 1], [0, 1, 0, 1]  # the corners of a square

assert np.isclose(compute_psi(across, up, ["p", "p", "q", "q"]), 2 / np.sqrt(5))
assert np.isclose(compute_psi(across, up, ["p", "q", "r", "s"]), 1 / np.sqrt(2))

# %% tags=["hide-input"]
kappa = np.linspace(0, 1, 201)
curve = 1 / np.sqrt(kappa**2 + 1)
figure, ax = plt.subplots(figsize=(NARROW, 3.3))
ax.plot(
    kappa[100:],
    curve[100:],
    color=GREY,
    ls="--",
    label="needs more than two classes",
)
ax.plot(kappa[:101], curve[:101], color=BLUE, label="possible with two classes")
ax.plot(distance / 16, similarities["A"], "o", color=BLUE)
for d, names in distance.groupby(distance).groups.items():
    ax.annotate(
        ", ".join(names),
        (d / 16, similarities["A"][names[0]]),
        (2, 6),
        textcoords="offset points",
    )
for index in (100, 200):
    ax.plot(kappa[index], curve[index], "D", color="black", ms=5)
    ax.annotate(
        f"{curve[index]:.3f}",
        (kappa[index], curve[index]),
        (-34, -10),
        textcoords="offset points",
    )
ax.set(xlabel="distance κ", ylabel="similarity ψ", ylim=(0.68, 1.03))
ax.legend(loc="lower left")
show(
    figure,
    "Equation 11. The round points are the six miRNAs, at their distances from A.",
    "A curve that starts flat at 1, passes 0.894 at a distance of one half and ends at 0.707. All six miRNAs lie on its upper part.",
)

# %% [markdown]
# All three of the paper's studies have two classes, so only the solid part of the curve is in play.
#
# The curve is flat at the top, which makes $\psi$ hard to read. A similarity of 0.99 sounds like near identity. The first exercise shows that it is not.
#
# The curve also only ever falls. So it ranks pairs exactly as $\kappa$ does, and a threshold on $\psi$ is just a threshold on $\kappa$. The paper says that this transformation detects non-linear dependence, but it cannot detect anything that $\kappa$ has not.
#
# ## At full size
#
# With the Hamming form, all the pairs in the simulated study take two matrix products.

# %%
study = rhsac.simulate()
v = study.X.apply(flag_confused, args=(study.y,)).to_numpy(dtype=float)

differing = v.T @ (1 - v) + (1 - v).T @ v
all_psi = 1 / np.sqrt((differing / (2 * len(v))) ** 2 + 1)
assert np.allclose(
    all_psi[0], study.X.apply(compute_psi, args=(study.X.iloc[:, 0], study.y))
)

# %% [markdown]
# We pick out two kinds of pair: members of one planted cluster, and independent noise features.

# %%
cluster = study.truth["cluster"].to_numpy()
noise = study.truth.eval("cluster < 0 and block < 0").to_numpy()
upper_triangle = np.triu(np.ones_like(all_psi, dtype=bool), 1)

same_cluster = all_psi[
    upper_triangle & (cluster[:, None] == cluster) & (cluster >= 0)
]
both_noise = all_psi[upper_triangle & noise[:, None] & noise]

# %% tags=["hide-input"]
figure, axes = plt.subplots(2, figsize=(NARROW, 3.8), sharex=True)
panels = [
    ("Two members of one planted cluster", same_cluster, GREEN),
    ("Two independent noise features", both_noise, GREY),
]
for ax, (title, values, colour) in zip(axes, panels, strict=True):
    ax.hist(values, np.linspace(0.95, 1, 26), color=colour, rwidth=0.85)
    ax.set(title=title, ylabel="pairs")
ax.set_xlabel("similarity ψ")
show(
    figure,
    "The similarity of pairs of features in the simulated study.",
    "Two histograms. Pairs of noise features crowd against 1. Pairs from one planted cluster lie further to the left.",
)

# %% tags=["remove-input"]
assert (
    np.median(both_noise) > np.median(same_cluster)
    and same_cluster.min() > 0.95
)
say(f"""
The least similarity in the whole table is {all_psi.min():.3f}.

And the picture is the wrong way round. Features that were planted *as a cluster* have a median similarity of {np.median(same_cluster):.3f}. Independent noise features are more alike, at {np.median(both_noise):.3f}.
""")

# %% [markdown]
# (similarity-wrong)=
# ## What can go wrong
#
# **Useless features are all alike.** A noise feature confuses nearly every sample. So any two have nearly the same confusion vector, and $\psi$ is nearly 1. With two classes, two features of relevance 0 have $\psi = 1$ exactly. So the paper's statement about uncorrelated miRNAs is not right. Two noise features do tell us the same thing about the diagnosis, namely nothing.
#
# **Good features are far from the crowd.** A pair confuses no more samples than its better member, so $V_{ab} \le \min(V_a, V_b)$. Put that into the formula for $\kappa$:
#
# $$
# \kappa(a, b) \ge \frac{\lvert R(a) - R(b) \rvert}{2}.
# $$
#
# A feature that is much more relevant than the rest is thus similar to none of them. A high threshold on $\psi$ will leave it in a cluster by itself.
#
# ### In real studies
#
# How much of the possible range do real tables use? It matters, because the {doc}`next chapter <08_algorithm>` puts a threshold on $\psi$ to say which miRNAs may share a cluster.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

facts = stack_sweep_tables("facts")
if len(facts):
    names = {"n_classes": "classes", "least_psi": "least ψ"}
    table(
        facts[list(names)].rename(columns=names),
        "The least similarity between any two miRNAs.",
    )
    say(f"""
    The least of all is {facts["least_psi"].min():.3f}. Any threshold at or below a study's least ψ lets every miRNA through, so all such thresholds give the same clusters.
    """)
say(describe_sweep_sources())

# %% [markdown]
# ## Stated or chosen?
#
# Equation 11 is {term}`stated`, and we use it as it stands. We differ from the paper only in what we say about it: its range, and its value for unrelated miRNAs.
#
# ## Exercises
#
# ```{exercise} What does 0.99 mean?
# :label: similarity-radius
# The next chapter keeps the pairs with $\psi \ge \delta$. For two classes, turn this into a bound on the Hamming distance $d$. With 100 samples and $\delta = 0.99$, on how many samples may two miRNAs differ?
# ```

# %%
answer = ...  # the greatest whole number of samples
check(answer, exercise="similarity-radius")

# %% [markdown]
# ```{solution-start} similarity-radius
# :class: dropdown
# ```

# %% [markdown]
# Square both sides and solve for $\kappa = d / (2n)$:
#
# $$
# d \le 2n \sqrt{1/\delta^2 - 1}.
# $$

# %%
radius = {
    delta: int(200 * np.sqrt(1 / delta**2 - 1))
    for delta in (1, 0.99, 0.95, 0.9)
}
solution = radius[0.99]
radius

# %% [markdown]
# The first step down from 1 already lets two miRNAs differ on over a quarter of the samples.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Correlated, but not similar
# :label: similarity-correlation
# In the simulated study, find the two *planted* features with the highest correlation, ignoring its sign. What share of the pairs of noise features, `both_noise`, have a higher $\psi$ than they do?
# ```

# %%
planted = study.X.loc[:, study.truth["cluster"] >= 0]
answer = ...  # a share, from 0 to 1
check(answer, exercise="similarity-correlation")

# %% [markdown]
# ```{solution-start} similarity-correlation
# :class: dropdown
# ```

# %%
correlation = planted.corr().abs().where(lambda r: r < 0.999).stack()
first, second = correlation.idxmax()
pair_psi = compute_psi(planted[first], planted[second], study.y)

solution = (both_noise > pair_psi + 1e-12).mean()
print(f"correlation {correlation.max():.2f}, psi {pair_psi:.3f}")
print(f"share {solution:.3f}")
assert solution > 0.9

# %% [markdown]
# Nearly all pairs of noise features count as more alike than the two best-correlated planted ones. A cluster built on $\psi$ need not be a group of co-expressed miRNAs.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Is κ a distance?
# :label: similarity-triangle
# A distance should obey the triangle inequality, $\kappa(a, b) \le \kappa(a, z) + \kappa(z, b)$. Prove it for two classes. Then break it with four classes at the corners of a square and a constant feature $z$.
# ```

# %% [markdown]
# ```{solution-start} similarity-triangle
# :class: dropdown
# ```

# %% [markdown]
# With two classes, take a sample on which the confusion vectors of $a$ and $b$ differ. That of $z$ cannot agree with both. So the sample counts on the right-hand side too.
#
# On the square, $\kappa(a, b) = 1$. A constant feature has a partition matrix of ones, so it rescues nobody. Nor does $a$ or $b$ rescue anybody from it, since each confuses every sample. The right-hand side is 0.

# %%
z, corners = [0, 0, 0, 0], ["p", "q", "r", "s"]
assert compute_psi(across, z, corners) == compute_psi(z, up, corners) == 1
assert compute_psi(across, up, corners) < 1

# %% [markdown]
# ```{solution-end}
# ```
