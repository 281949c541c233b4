# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The six comparators
#
# An error rate means little by itself. Perhaps a much simpler method would have done as well.
#
# The paper compares RH-SAC with six others. **What does each of them look for in a miRNA?**
#
# The {doc}`contest itself </book/results/comparison>` comes later.
#
# ```{admonition} Key takeaways
# :class: tip
# - Golub and InfoGain {ref}`score each miRNA alone <comparators-alone>`.
# - mRMR, RSMRMS and μHEM {ref}`also ask what it adds <comparators-greedy>` to those already picked.
# - {ref}`FR-SAC <comparators-frsac>` is RH-SAC's own loop with a fuzzy score.
# - RSMRMS, μHEM and FR-SAC are {ref}`our reconstructions <comparators-standing>`. Our FR-SAC has a blunt score, so beating it is weak evidence.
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
from sklearn.metrics import mutual_info_score

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# | Method | Sees a miRNA as | Gives | Standing |
# |---|---|---|---|
# | Golub | class means and deviations | single miRNAs | standard |
# | InfoGain | three states | single miRNAs | standard |
# | mRMR | three states | single miRNAs | standard |
# | RSMRMS | three states | single miRNAs | **reconstructed** |
# | μHEM | class intervals | single miRNAs | **reconstructed** |
# | FR-SAC | three fuzzy sets | signed averages | **reconstructed** |
#
# {term}`Reconstructed <reconstructed>` means that the paper only cites the method, and that we had neither the cited text in full nor its authors' code. We follow the published idea, and do not claim to match their program.
#
# Three rules hold throughout. Scores within $10^{-12}$ of each other are tied. The leftmost column wins a tie. A constant feature is never picked.

# %% [markdown]
# (comparators-alone)=
# ## Score each miRNA alone
#
# ### Golub: signal over noise
#
# We start with the simplest {cite:p}`golub1999`. A good miRNA has class means that are far apart, compared with the spread inside the classes:
#
# $$
# \frac{\lvert \bar x_1 - \bar x_2 \rvert}{\mathrm{sd}_1 + \mathrm{sd}_2}.
# $$
#
# Here $\bar x_i$ and $\mathrm{sd}_i$ are the mean and the sample standard deviation of class $i$. For A, that is $(7 - 3.5) / (2.38 + 2.16) = 0.77$.

# %%
by_class = X.groupby(y)
golub = by_class.mean().diff().iloc[-1].abs() / by_class.std().sum()

assert list(by_class.std()["A"].round(2)) == [2.38, 2.16]
assert round(golub["A"], 2) == 0.77
assert np.allclose(golub, rhsac.Golub().fit(X, y).relevance_)

# %% [markdown]
# With more classes, we score each class against the rest and take the largest. If the denominator is 0, the miRNA comes first when the means differ, and scores 0 when they do not. A class of one sample has deviation 0.
#
# ### InfoGain: how much doubt is removed
#
# InfoGain, mRMR and RSMRMS need discrete values, or *states*. We cut each miRNA into *low*, *middle* and *high*, at its mean less and plus half a standard deviation. (This deviation divides by $n$. A value on a cut is *middle*.)

# %%
z = (X - X.mean()) / X.std(ddof=0)
states = (z > 0.5).astype(int) - (z < -0.5)

# %% tags=["remove-input"]
table(states.T, "The three states: −1 is low, 0 middle and 1 high.")

# %% [markdown]
# Doubt about the class is measured by its **entropy**, $-\sum_i p_i \ln p_i$, where $p_i$ is the share of class $i$. With two equal classes that is $\ln 2 = 0.693$.
#
# Now learn the state of A. If it is low or high, no doubt is left. If it is middle, as in three samples of eight, the shares are $2/3$ and $1/3$ and the entropy is 0.637.
#
# So on average the doubt falls by $0.693 - \tfrac38 \times 0.637 = 0.454$. This fall is the **mutual information** $I(a; y)$ between the miRNA and the class. InfoGain ranks by it.

# %%
information = states.apply(mutual_info_score, args=(y,))

assert round(information["A"], 3) == 0.454
assert np.allclose(information, rhsac.InfoGain().fit(X, y).relevance_)

# %% [markdown]
# (comparators-greedy)=
# ## Ask what each one adds
#
# A ranking has a blind spot. If the best miRNA has ten near copies, they fill the next ten places and add nothing.
#
# mRMR, RSMRMS and μHEM pick one miRNA at a time. The first pick is the best alone. After that, a candidate's score is its own merit plus its mean *gain* over the set $P$ of those already picked:
#
# $$
# \text{merit}(a) + \frac{1}{\lvert P \rvert} \sum_{b \in P} \text{gain}(a, b).
# $$
#
# They differ only in what they mean by merit and gain, so one loop serves all three.


# %%
def select_greedily(relevance, gain):
    """Pick columns one at a time. A gain of NaN drops a candidate."""
    picked, scores = [], relevance
    while len(scores):
        picked.append(scores.round(12).idxmax())
        remaining = relevance.drop(picked)
        gains = [np.mean([gain(a, b) for b in picked]) for a in remaining.index]
        scores = (remaining + gains).dropna()
    return picked


def list_selected(selector):
    return list(selector.fit(X, y).get_feature_names_out())


# %% [markdown]
# ### mRMR: penalise repetition
#
# *Minimum redundancy, maximum relevance* {cite:p}`ding2005` takes $I(a; y)$ as the merit. Its gain is a penalty, $-I(a; b)$: the information that the candidate shares with a miRNA that we already have.


# %%
def score_redundancy(a, b):
    return -mutual_info_score(states[a], states[b])


assert select_greedily(information, score_redundancy) == list_selected(
    rhsac.MRMR()
)

# %% [markdown]
# ### RSMRMS: reward what is rescued
#
# *Rough set maximum relevance, maximum significance* follows the idea of {cite:t}`majipaul2011`. It uses {ref}`Pawlak's dependency <rough-dependency>` $\gamma$ on the three states: the share of samples whose granule holds one class.
#
# The merit is $\gamma(a)$, and the gain is the significance, $\gamma(a, b) - \gamma(b)$.
#
# In a real study {ref}`most of these dependencies are 0 <rough-cuts>`, so ties are everywhere. We break them by mutual information before we fall back on column order.


# %%
def score_pawlak(*names):
    granules = y.groupby([states[name] for name in names])
    return (granules.transform("nunique") == 1).mean()


tie_order = (-information.round(12)).sort_values(kind="stable").index
alone = pd.Series({name: score_pawlak(name) for name in tie_order})

rsmrms = select_greedily(
    alone, lambda a, b: score_pawlak(a, b) - score_pawlak(b)
)
assert rsmrms == list_selected(rhsac.RSMRMS())

# %% [markdown]
# ### μHEM: the same, with hypercuboids
#
# μHEM, after {cite:t}`paul2013`, is named for the hypercuboid equivalence partition matrix, and needs no states. It uses RH-SAC's own {doc}`relevance <05_dependency>` and {doc}`significance <06_significance>`, with a weight $\omega$ between them.
#
# The first pick is the most relevant miRNA. After that, the merit is $\omega R(a)$ and the gain is $(1 - \omega)\,\sigma(a \mid b)$. A candidate that adds nothing to some picked miRNA is dropped for good.
#
# The default is $\omega = 0.5$. In the contest it is tuned over 0, 0.1, …, 1 by least B.632+, and the larger wins a tie.


# %%
def score_significance(a, b):
    sigma = rhsac.significance(X[a], X[b], y)
    return 0.5 * sigma if sigma > 0 else np.nan


relevance = pd.Series(rhsac.relevance(X, y), index=X.columns)
muhem = select_greedily(0.5 * relevance, score_significance)
assert muhem == list_selected(rhsac.MuHEM()) == ["A", "E", "B", "C"]

# %% [markdown]
# D and F rescue nobody from A, so they are dropped, and μHEM stops at four.
#
# μHEM is the most telling comparator. It has RH-SAC's measures without the averaging, so the gap between the two shows what clustering is worth.
#
# (comparators-frsac)=
# ## FR-SAC: soften the cuts
#
# A value just below a cut and one just above it are nearly the same, yet they get different states. A **fuzzy set** avoids this by letting a value be *partly* low and *partly* middle.
#
# *Fuzzy-rough supervised attribute clustering*, after {cite:t}`maji2011`, is the method that RH-SAC was adapted from. It runs {doc}`the same loop <08_algorithm>`, with a relevance built on fuzzy sets.
#
# ### Three fuzzy sets
#
# Each set is a smooth bump with a centre and a radius. Let $t$ be a value's distance from the centre, in radii. Its membership is
#
# ```{math}
# :nowrap:
# \begin{equation*}
# \pi(t) = \begin{cases} 1 - 2t^2 & t \le 1/2, \\ 2(1 - t)^2 & 1/2 < t \le 1, \\ 0 & t > 1. \end{cases}
# \end{equation*}
# ```
#
# The *middle* set is centred on the mean. The *low* set is centred on the mean of the values below that, a distance $\ell$ away, and has radius $2\ell$. The *high* set is centred on the mean of the values above, a distance $u$ away, and has radius $2u$.
#
# The middle radius is a weighted mean of those two, widened by $\eta = 1.5$:
#
# $$
# \eta\, \frac{2\ell \cdot \ell + 2u \cdot u}{\ell + u}.
# $$
#
# Last, each sample's three memberships are divided by their sum, unless it is 0.


# %%
def compute_memberships(x, points):
    """Of the values `points`, in the three fuzzy sets of the feature `x`."""
    offset = x - x.mean()
    low, high = -offset[offset < 0].mean(), offset[offset > 0].mean()
    middle = 1.5 * (low**2 + high**2) / (low + high)
    centres = x.mean() + np.array([[-low], [0], [high]])
    radii = 2 * np.array([[low], [middle], [high]])
    t = np.abs(np.asarray(points) - centres) / radii
    bumps = np.where(t <= 0.5, 1 - 2 * t**2, 2 * np.maximum(1 - t, 0) ** 2)
    return bumps / np.where(bumps.any(axis=0), bumps.sum(axis=0), 1)


# %% tags=["hide-input"]
grid = np.linspace(1, 9, 200)
figure, ax = plt.subplots(figsize=(NARROW, 3.2))
for name, curve, dashes, index in zip(
    ("low", "middle", "high"),
    compute_memberships(X["A"], grid),
    ("--", "-", ":"),
    (20, 106, 185),
    strict=True,
):
    ax.plot(grid, curve, dashes, color="0.2")
    ax.annotate(
        name,
        (grid[index], curve[index]),
        (0, 6),
        textcoords="offset points",
        ha="center",
    )
for label, colour, marker in (
    ("healthy", BLUE, "o"),
    ("tumour", VERMILION, "s"),
):
    ax.plot(X["A"][y == label], [-0.07] * 4, marker, color=colour, label=label)
ax.set(xlabel="expression of A", ylabel="membership", ylim=(-0.14, 1))
figure.legend(loc="outside lower center", ncols=2)
assert (
    compute_memberships(X["A"], X["A"]).max() < 0.75
    and compute_memberships(X["A"], X["A"])[1].min() > 0.2
)
show(
    figure,
    "The three fuzzy sets of miRNA A, after dividing by their sum, so that none reaches 1. The samples are below them.",
    "The low curve falls, the high curve rises, and a broad middle curve spans the whole range. None comes near 1.",
)

# %% [markdown]
# The middle set is so broad that every sample belongs to it in part. So no sample is wholly anything.
#
# ### Fuzzy dependency
#
# For a crisp granule we asked, "is it pure?". Write $G(s)$ for sample $s$'s membership of a fuzzy set $G$. We ask *how* pure $G$ is for class $\beta$. One outsider who belongs strongly is enough to spoil it:
#
# $$
# \text{lower}(G, \beta) = \min_{s \notin \beta}\, \bigl(1 - G(s)\bigr).
# $$
#
# A sample is certain to the extent that it belongs to some set that is pure for some class:
#
# $$
# \max_{G,\, \beta}\; \min\bigl(G(s),\ \text{lower}(G, \beta)\bigr).
# $$
#
# The dependency, or relevance, is the mean of this over the samples. With memberships of only 0 and 1, it is Pawlak's dependency again.


# %%
def score_fuzzy_sets(sets, y):
    outsiders = [sets[:, y != label] for label in np.unique(y)]
    lower = [(1 - G).min(axis=1, keepdims=True) for G in outsiders]
    return np.minimum(sets, lower).max(axis=(0, 1)).mean()


fuzzy = X.apply(lambda x: score_fuzzy_sets(compute_memberships(x, x), y))
assert np.allclose(fuzzy, rhsac.FRSAC().fit(X, y).relevance_)

# %% [markdown]
# A pair of miRNAs has nine sets: the element-wise minimum of each set of one with each set of the other.
#
# Significance is the gain in dependency, as before, but taken as 0 if it is negative. The similarity is $\psi = 1 - \kappa$, with $\kappa$ the mean of the two significances. The threshold $\delta$ is tuned as it is for RH-SAC.
#
# ## Side by side

# %% tags=["hide-input"]
scores = {
    "Golub": golub,
    "InfoGain, mRMR": information,
    "RSMRMS": alone,
    "μHEM, RH-SAC": relevance,
    "FR-SAC": fuzzy,
}
table(
    pd.DataFrame(scores).T[X.columns],
    "How each method scores each miRNA alone. Compare along a row, not down a column.",
)
selectors = {
    "Golub": rhsac.Golub,
    "InfoGain": rhsac.InfoGain,
    "mRMR": rhsac.MRMR,
    "RSMRMS": rhsac.RSMRMS,
    "μHEM": rhsac.MuHEM,
}
clusterers = {"FR-SAC": rhsac.FRSAC, "RH-SAC": rhsac.RHSAC}
outputs = {name: list_selected(method()) for name, method in selectors.items()}
outputs |= {
    name: list("(" + method(delta=0.96).fit(X, y).summary()["members"] + ")")
    for name, method in clusterers.items()
}
assert all(
    set(outputs[name][:3]) == set("ABE") for name in selectors
) and outputs["Golub"][:3] == list("EBA")
assert (
    outputs["InfoGain"][1] == "B"
    and outputs["RSMRMS"][1] == "E"
    and score_pawlak("A", "E") == 1
)
assert (
    outputs["FR-SAC"][0] == "(+A -B +E)"
    and 0.4 < fuzzy.min() < fuzzy.max() < 0.55
)
table(
    pd.Series(outputs).str.join(", ").to_frame("outputs, in order"),
    "What each method hands to the classifier. The clusters are at δ = 0.96.",
)

# %% [markdown]
# All five selectors take A, B and E first, and differ on the order.
#
# Golub puts E first and A only third. It looks at means and spreads, where the others look at overlap.
#
# InfoGain takes B second, since B ties with A. RSMRMS takes E, because A and E together leave no mixed granule.
#
# The two clusterers pack those three into their *first* output. That is the point of clustering, but it makes $k$ an unfair yardstick: $k$ features need $k$ measurements, while $k$ clusters may need hundreds.
#
# Now look at FR-SAC's row of scores. From the best miRNA to the useless F, it hardly moves.
#
# ## At full size
#
# We give both relevances a harder test: sixty samples, and features whose classes are further and further apart.

# %% tags=["hide-input"]
random = np.random.RandomState(0)
classes, shifts, by_shift = np.arange(60) % 2, [0, 1, 2, 3, 4, 6, 10], {}
for shift in shifts:
    features = random.randn(60, 100) + shift * classes[:, None]
    by_shift[shift] = {
        name: method(n_clusters=1).fit(features, classes).relevance_.mean()
        for name, method in clusterers.items()
    }
by_shift = pd.DataFrame(by_shift).T
ax = by_shift.plot(
    style=["s--", "o-"],
    color=[GREY, GREEN],
    figsize=(NARROW, 3.2),
    ylim=(0, 1.03),
)
ax.set(
    xlabel="gap between the classes, in standard deviations",
    ylabel="mean relevance",
)
show(
    ax,
    "The two relevances, from pure noise on the left to a perfect separator on the right.",
    "RH-SAC's relevance climbs from near 0 to 1. FR-SAC's stays in a narrow band around one half.",
)

# %% tags=["remove-input"]
span = by_shift.iloc[-1] - by_shift.iloc[0]
assert span["FR-SAC"] < span["RH-SAC"] / 4
say(f"""
RH-SAC's relevance goes from {by_shift["RH-SAC"].iloc[0]:.2f} to {by_shift["RH-SAC"].iloc[-1]:.2f}. FR-SAC's goes only from {by_shift["FR-SAC"].iloc[0]:.2f} to {by_shift["FR-SAC"].iloc[-1]:.2f}.
""")

# %% [markdown]
# A narrow range need not be fatal. To pick a seed or accept a candidate, we only ask which relevance is higher. So we also ask how well each relevance ranks the planted features of the simulated study.

# %%
study = rhsac.simulate()
planted = (study.truth["cluster"] >= 0).to_numpy()


def count_planted(method):
    scores = method().fit(study.X, study.y).relevance_
    order = np.argsort(-scores, kind="stable")
    return planted[order[: planted.sum()]].sum()


planted_counts = [
    count_planted(m) for m in (rhsac.Golub, rhsac.RHSAC, rhsac.FRSAC)
]

# %% tags=["remove-input"]
assert planted_counts[0] > planted_counts[1] > planted_counts[2]
say(f"""
There are {planted.sum()} planted features. Among its top {planted.sum()}, Golub's score has {planted_counts[0]} of them, RH-SAC's relevance {planted_counts[1]} and FR-SAC's {planted_counts[2]}.

Golub has the advantage here. Our simulated classes are normal and differ only in their means, which is just what its score assumes.
""")

# %% [markdown]
# Last, each method's error, with ten outputs and nothing tuned. All see the same resamples.

# %% tags=["hide-input"]
methods = selectors | clusterers
errors = pd.DataFrame(
    {
        name: rhsac.error_curve(method(10), study.X, study.y).iloc[-1]
        for name, method in methods.items()
    }
).T
summary = errors[["n_features", "b632plus"]].astype({"n_features": int})
table(
    summary.set_axis(["features used", "B.632+"], axis=1),
    "The seven methods on the simulated study, with ten outputs each.",
)

# %% tags=["remove-input"]
spread = np.ptp(errors["b632plus"].round(3))
say(f"""
From best to worst, the errors differ by {spread:.3f}. One sample in {len(study.y)} is {1 / len(study.y):.3f}, for comparison. To call a winner we need an interval for each difference, which the contest provides.
""")

# %% [markdown]
# (comparators-standing)=
# ## What can go wrong
#
# **A reconstruction can lose for our reasons.** Where we had to guess a detail, we may have guessed worse than the method's authors. That applies most to FR-SAC, whose score turns on the shapes of its fuzzy sets. *A win over this FR-SAC is weak evidence for RH-SAC.*
#
# **Tuning is an advantage.** RH-SAC, FR-SAC and μHEM each get eleven values of a parameter. The others get one. As in {prf:ref}`delta-minimum`, more tries mean a lower selected minimum, even for a method that is no better.
#
# **The simplest rivals are missing.** So we add three controls: an SVM on all the features, on the leading principal components, and on features picked at random. A method that cannot beat these has not earned its keep. {doc}`The atlas </book/results/atlas>` sets today's usual methods beside them.
#
# ## Stated or chosen?
#
# The paper {term}`states <stated>` only the six names and their sources. The three states, Golub's score for many classes and the rules for ties are {term}`chosen`.
#
# ## Exercises
#
# ```{exercise} RSMRMS's second pick
# :label: comparators-second
# RSMRMS has picked A. On paper, use the table of states to find the scores of B and of E for the second pick.
# ```

# %%
answer = ...  # the scores of B and of E
check(answer, exercise="comparators-second")

# %% [markdown]
# ```{solution-start} comparators-second
# :class: dropdown
# ```

# %% [markdown]
# A leaves s3, s4 and s5 in one mixed granule, so $\gamma(\mathrm{A}) = 5/8$.
#
# B alone has $5/8$, and splits off s3, which gains $1/8$. E alone has only $4/8$, but gives those three samples three different states, which gains $3/8$.

# %%
solution = [5 / 8 + 1 / 8, 4 / 8 + 3 / 8]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A copy
# :label: comparators-copy
# Add an exact copy of A to the table, as its last column. In which place do InfoGain and mRMR pick the copy? What does μHEM do with it? Predict first, then run.
# ```

# %%
with_copy = X.assign(copy=X["A"])
answer = ...  # its place for InfoGain and for mRMR, counting from 1
check(answer, exercise="comparators-copy")

# %% [markdown]
# ```{solution-start} comparators-copy
# :class: dropdown
# ```

# %%
orders = {}
for method in (rhsac.InfoGain, rhsac.MRMR, rhsac.MuHEM):
    fitted = method().fit(with_copy, y)
    orders[method.__name__] = list(fitted.get_feature_names_out())

solution = [orders[m].index("copy") + 1 for m in ("InfoGain", "MRMR")]
assert solution[0] < solution[1] and "copy" not in orders["MuHEM"]
orders

# %% [markdown]
# InfoGain ranks the copy level with A and B. mRMR puts it off, but still prefers it to the weak miRNAs. μHEM drops it, because it rescues nobody from A.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Which scores mind a change of scale?
# :label: comparators-scale
# Replace every value $x$ by $2^x$, as if we had forgotten to take logarithms. Of Golub, InfoGain and μHEM, which keep all their scores? Give a reason for each.
# ```

# %%
answer = ...  # three of True or False
check(answer, exercise="comparators-scale")

# %% [markdown]
# ```{solution-start} comparators-scale
# :class: dropdown
# ```

# %%
selector_types = rhsac.Golub, rhsac.InfoGain, rhsac.MuHEM
solution = [
    np.allclose(m().fit(X, y).relevance_, m().fit(2.0**X, y).relevance_)
    for m in selector_types
]
solution

# %% [markdown]
# Golub's score uses means and deviations, and so do InfoGain's cuts. The largest values now dominate both. μHEM uses only the order of the values, by {prf:ref}`dependency-invariance`.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} When μHEM stops at once
# :label: comparators-stop
# Prove that if one miRNA separates the classes, μHEM picks nothing else. Why might that hurt it in a small study?
# ```

# %% [markdown]
# ```{solution-start} comparators-stop
# :class: dropdown
# ```

# %% [markdown]
# The first pick has relevance 1. By {prf:ref}`significance-sign`, every significance given it is 0, so every candidate is dropped.
#
# In a small study, and more so in a resample of one, a miRNA can separate the classes by luck. The model then rests on that one measurement.

# %% [markdown]
# ```{solution-end}
# ```
