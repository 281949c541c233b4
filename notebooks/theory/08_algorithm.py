# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The clustering algorithm
#
# Think of picking a team. You start with the best player left. You draw up a short list of those who play the same way. Then you try each in turn, and keep anyone who does not make the team worse.
#
# That is RH-SAC, *rough hypercuboid based supervised attribute clustering*. {doc}`Relevance <05_dependency>` says who is best, and {doc}`similarity <07_similarity>` draws up the short list.
#
# **Which miRNAs should be averaged together, and with which signs?**
#
# ```{admonition} Key takeaways
# :class: tip
# - A cluster grows from {ref}`the most relevant miRNA left <algorithm-seed>`. Only miRNAs with $\psi \ge \delta$ are tried.
# - Each {ref}`joins with a plus or a minus sign <algorithm-grow>` if the relevance of the average does not fall.
# - Ties are accepted, so {ref}`clusters fill up with miRNAs that add nothing <algorithm-ties>`.
# - The clusters depend on {ref}`the order of the columns, their units and rounding <algorithm-fragile>`.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_slider
from rhsac.plots.style import BLUE, GREEN, NARROW, VERMILION, use_style
from rhsac.plots.teaching import plot_intervals, plot_threshold
from rhsac.toy import running_example

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (algorithm-seed)=
# ## Pick a seed and a short list
#
# We build the running example's first cluster by hand, with the threshold $\delta = 0.96$.
#
# All six miRNAs start in the **pool**. The most relevant one becomes the {term}`seed`. A and E tie at $5/8$, and we take the one further left, A.
#
# The short list, which the paper calls the {term}`coarse cluster`, is every other miRNA $b$ in the pool that is similar enough to the seed:
#
# $$
# \{\, b : \psi(\text{seed}, b) \ge \delta \,\}. \tag{12}
# $$

# %%
to_seed = X.apply(rhsac.similarity, args=(X["A"], y))
assert list(X.columns[to_seed < 0.96]) == ["F"]

# %% tags=["remove-input"]
table(to_seed.to_frame("ψ to A"), "The similarity of each miRNA to the seed.")

# %% [markdown]
# F falls short. B, C, D and E will be tried, in the order of their columns.
#
# (algorithm-grow)=
# ## Try each candidate both ways
#
# The cluster's {term}`representative` is the signed average of its members. So far that is just A.
#
# Say that the cluster has $r$ members, whose signed sum is $S$. A candidate $b$ could join with either sign, so there are two new averages to consider:
#
# $$
# M^{+} = \frac{S + b}{r + 1}, \qquad M^{-} = \frac{S - b}{r + 1}. \tag{13}
# $$
#
# We take the more relevant of the two. Plus wins a tie:
#
# ```{math}
# :nowrap:
# \begin{equation*}
# M = \begin{cases} M^{+} & \text{if } R(M^{+}) \ge R(M^{-}), \\ M^{-} & \text{otherwise.} \end{cases} \tag{14}
# \end{equation*}
# ```
#
# The candidate joins if $R(M)$ is **at least** the relevance that the cluster already has.
#
# Dividing by $r + 1$ changes no relevance, by {prf:ref}`dependency-invariance`. So we can work with sums, and stay in whole numbers.
#
# Try B with a minus sign. The sum A − B is −8, −7, −2, 3 in the healthy samples and 1, 5, 4, 4 in the tumours. The overlap runs from 1 to 3 and holds only s4 and s5, so six samples are clear.
#
# The same test for each candidate in turn is a short loop.

# %% tags=["remove-cell"]
assert list(X["A"] - X["B"]) == [-8, -7, -2, 3, 1, 5, 4, 4]


# %%
def grow_cluster(X, y, seed, candidates):
    """Eqs. 13 and 14: the sign of each member, in order of joining."""
    signs, total = {seed: 1}, X[seed]
    for name in candidates:
        plus = rhsac.relevance(total + X[name], y)
        minus = rhsac.relevance(total - X[name], y)
        if max(plus, minus) >= rhsac.relevance(total, y):
            signs[name] = 1 if plus >= minus else -1
            total = total + signs[name] * X[name]
    return signs


first = grow_cluster(X, y, "A", ["B", "C", "D", "E"])
first


# %% tags=["hide-input"]
def count_unconfused(x):
    return round(8 * rhsac.relevance(x, y))


steps, total = {}, X["A"]
for name in "BCDE":
    verdict = {1: "joins, +", -1: "joins, −", 0: "turned down"}[
        first.get(name, 0)
    ]
    steps[name] = [
        count_unconfused(total),
        count_unconfused(total + X[name]),
        count_unconfused(total - X[name]),
        verdict,
    ]
    total = total + first.get(name, 0) * X[name]
steps = pd.DataFrame(steps, index=["before", "with +", "with −", "verdict"]).T
assert first == {"A": 1, "B": -1, "D": 1, "E": 1} and list(steps["before"]) == [
    5,
    6,
    6,
    6,
]
assert list(steps.loc["D"])[:3] == [6, 6, 6] and steps.loc["E", "with +"] == 8
table(
    steps,
    "Each candidate's trial, as the number of clear samples out of eight.",
)

# %% [markdown]
# Each row shows one of the things that can happen.
#
# - **B** falls in tumours, so subtracting it helps. Relevance rises from $5/8$ to $6/8$.
# - **C** does harm with either sign. It is turned down, and stays in the pool.
# - **D** makes no difference with either sign. No worse is good enough, so it joins, and plus wins the tie.
# - **E** takes the relevance to 1.
#
# Here is the representative after each member joins.

# %% tags=["hide-input"]
signed = X[list(first)] * pd.Series(first)
means = signed.cumsum(axis=1) / np.arange(1, 5)
titles = ["A", "(A − B) / 2", "(A − B + D) / 3", "(A − B + D + E) / 4"]
means.columns = [
    f"{title}: relevance {count_unconfused(means[name])}/8"
    for title, name in zip(titles, first, strict=True)
]
show(
    plot_intervals(means, y, "value of the representative", sharex=False),
    "The first cluster, growing member by member. Each panel has its own scale.",
    "Four panels. The overlap holds three samples, then two, then the same two, and in the last panel there is none.",
)

# %% [markdown]
# B frees s3. D moves the points about but frees nobody. E pulls s4 and s5 past each other, and the overlap is gone.
#
# ## Then start again
#
# The seed and the members leave the pool. Everything else stays, candidates that were turned down included. We repeat until the pool is empty or we have as many clusters as we want.


# %%
def find_clusters(X, y, delta):
    """The whole algorithm. A cluster is a dict of its members' signs."""
    pool, clusters = list(X.columns), []
    while pool:
        seed = max(pool, key=lambda name: rhsac.relevance(X[name], y))
        psi = {name: rhsac.similarity(X[seed], X[name], y) for name in pool}
        coarse = [name for name in pool if name != seed and psi[name] >= delta]
        clusters.append(grow_cluster(X, y, seed, coarse))
        pool = [name for name in pool if name not in clusters[-1]]
    return clusters


find_clusters(X, y, delta=0.96)

# %% [markdown]
# C seeds the second cluster, and F joins it with a minus sign. The pool is then empty.
#
# ```{prf:proposition} What the algorithm guarantees
# :label: algorithm-guarantees
# It stops after at most $m$ clusters. No feature is in two clusters. On the samples that it was given, each representative is at least as relevant as each of its members.
# ```
#
# ```{prf:proof}
# Each round takes at least its seed out of the pool, and only features in the pool can join. That gives the first two claims.
#
# The representative starts as the seed, and changes only when its relevance does not fall. The seed was the most relevant feature in the pool, from which all the members came.
# ```
#
# It does not promise the *best* signed average. It is greedy: each candidate gets one trial, and no member is ever dropped.
#
# The library's `RHSAC` is the same algorithm, compiled, in the form of a scikit-learn transformer: `fit` finds the clusters, and `transform` gives their representatives.

# %%
for delta in rhsac.DELTAS:
    model = rhsac.RHSAC(delta=delta).fit(X, y)
    signs = pd.Series(model.signs_, index=X.columns)
    fitted = [signs.iloc[members].to_dict() for members in model.clusters_]
    assert fitted == find_clusters(X, y, delta)

model = rhsac.RHSAC(delta=0.96).fit(X, y)

# %% tags=["remove-input"]
table(
    model.summary().rename_axis(None),
    "The library's clusters at δ = 0.96. It counts them from 0.",
)

# %% [markdown]
# To use the clusters on a new sample, we take the same signed averages of its values. No label is needed.

# %%
new = pd.DataFrame([[8, 2, 5, 7, 7, 3]], columns=X.columns)
assert np.allclose(model.transform(new), [(8 - 2 + 7 + 7) / 4, (5 - 3) / 2])

# %% [markdown]
# ## Move the threshold
#
# Drag the slider, or select it and use the arrow keys.

# %% tags=["hide-input"]
frames = {}
for delta in rhsac.DELTAS:
    model = rhsac.RHSAC(delta=delta).fit(X, y)
    caption = f"At δ = {delta:.2f} the clusters are ({'), ('.join(model.summary()['members'])})."
    alt = "Left: each miRNA's similarity to A, and the threshold. Right: its cluster and sign."
    frames[f"{delta:.2f}"] = plot_threshold(to_seed, model), caption, alt
assert all(
    find_clusters(X, y, delta) == find_clusters(X, y, 0.9)
    for delta in rhsac.DELTAS[:6]
)
assert len(find_clusters(X, y, 1)) == 6
show_slider("δ", frames, start="0.96")

# %% [markdown]
# Nothing changes from 0.90 to 0.95, because everyone is already on the short list. Then the line passes one miRNA after another. At 1.00 each is a cluster by itself, and all that is left of the method is a ranking by relevance.
#
# ## At full size
#
# We simulate twice our usual number of samples. We grow a cluster on half of them, and watch its relevance in both halves.

# %%
large = rhsac.simulate(n_samples=120)
seen, unseen = slice(0, None, 2), slice(1, None, 2)
model = rhsac.RHSAC(n_clusters=1, delta=0.9)
model.fit(large.X[seen], large.y[seen])

members = model.clusters_[0]
sums = (large.X.iloc[:, members] * model.signs_[members]).cumsum(axis=1)
on_seen = rhsac.relevance(sums[seen], large.y[seen])
on_unseen = rhsac.relevance(sums[unseen], large.y[unseen])

# %% tags=["hide-input"]
planted = large.truth["cluster"].to_numpy()[members] >= 0
count = np.arange(len(members)) + 1
figure, ax = plt.subplots(figsize=(NARROW, 3.5))
ax.plot(count, on_seen, color=BLUE, label="samples that it was grown on")
ax.plot(count, on_unseen, color=VERMILION, ls="--", label="fresh samples")
ax.plot(
    count[planted],
    on_seen[planted],
    "D",
    color=GREEN,
    ms=5,
    label="a planted feature joins",
)
ax.plot(
    count[~planted],
    on_seen[~planted],
    "o",
    color="0.4",
    mfc="white",
    ms=4,
    label="another feature joins",
)
ax.set(
    xscale="log",
    xlabel="number of members",
    ylabel="relevance of the representative",
    ylim=(0, 1.05),
)
ax.xaxis.set_major_formatter("{x:.0f}")
figure.legend(loc="outside lower center", ncols=2)
show(
    figure,
    "A simulated cluster, growing member by member.",
    "On the samples that the cluster was grown on, relevance only rises. On fresh samples it rises at first and then falls far below.",
)

# %% tags=["remove-input"]
ties = (np.diff(on_seen) == 0).sum()
assert (
    on_unseen[-1] < on_unseen.max() < on_seen[-1] == 1 and planted.mean() < 0.5
)
assert on_unseen.argmax() > on_seen.argmax()
say(f"""
The solid line never falls, as content_length. It reaches {on_seen[-1]:.2f} with {on_seen.argmax() + 1} members, and yet the cluster grows to {len(members)}. Of those, {ties} joined on a tie, and only {planted.sum()} were planted.

On fresh samples, the first few of those extra members still help: the dashed line peaks at {on_unseen.max():.2f}, with {on_unseen.argmax() + 1} members. But a score that is stuck at its ceiling cannot say when to stop, and by the end the average has been diluted to {on_unseen[-1]:.2f}.
""")

# %% [markdown]
# ## What can go wrong
#
# (algorithm-ties)=
# ### Ties let passengers in
#
# Relevance sees only the order of the samples. As a sum gains members, its values spread out, and one more feature is less likely to change the order where it matters.
#
# So the larger a cluster is, the more easily it takes another member, as it took D. We call a member that joined on a tie a {term}`passenger`.
#
# The obvious cure is to demand that relevance *rises*. The library offers this as `accept_ties=False`.


# %%
def list_members(X, **options):
    model = rhsac.RHSAC(delta=0.96, **options).fit(X, y)
    return list(model.summary()["members"])


assert list_members(X)[0] == "+A -B +D +E"
assert list_members(X, accept_ties=False)[0] == "+A -B +E"

# %% [markdown]
# Here are both rules on real studies.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.phrases import format_share
from rhsac.claims.text import describe_sweep_sources

sizes, facts = stack_sweep_tables("sizes"), stack_sweep_tables("facts")
if len(sizes):
    accepted, strict = (
        sizes[(sizes["delta"] == 0.95) & (sizes["accept_ties"] == ties)]
        for ties in (True, False)
    )
    compared = pd.DataFrame(
        {
            "miRNAs": facts["n_features"],
            "first cluster": accepted["first_size"],
            "first cluster, strict": strict["first_size"],
            "clusters": accepted["n_clusters"],
            "clusters, strict": strict["n_clusters"],
        }
    )
    table(
        compared,
        "Real studies at δ = 0.95: the size of the first cluster, and how many of the 50 clusters asked for were found.",
    )
    worst = (compared["first cluster"] / compared["miRNAs"]).idxmax()
    say(f"""
    In `{worst}`, the first cluster alone takes {compared.loc[worst, "first cluster"]} of the {compared.loc[worst, "miRNAs"]} miRNAs. With ties accepted, the pool runs dry before 50 clusters in {format_share(accepted["n_clusters"] < 50, "studies")}. With the strict rule it does so in {format_share(strict["n_clusters"] < 50)}.
    """)

# %% [markdown]
# This leaves a puzzle. The paper's text accepts ties. Yet on its stomach study it reports a best result at $\delta = 0.95$ with 43 "miRNAs", which we take to mean 43 representatives. That is hard to reach if the pool runs dry so soon. Its authors may have run the strict rule. We follow the text, and {doc}`measure the difference </book/results/sensitivity>`.
#
# (algorithm-sign)=
# ### A sign is not a direction
#
# It is tempting to read a minus sign as "lower in tumours". For B that happens to be true. But in the second cluster, C has a plus and is lower in tumours, while F has a minus and is higher.
#
# A seed always gets a plus, whichever way it moves. So a sign can at most say whether a member moves *with* its representative.
#
# Even that fails for passengers. Their sign is whichever did no harm at that moment, and a tie gives plus. To learn which way a miRNA moves, look at its own class means.

# %% tags=["remove-cell"]
change = X.groupby(y).mean().diff().iloc[-1]
assert change["B"] < 0 and change["C"] < 0 < change["F"]

# %%
study = rhsac.simulate()
model = rhsac.RHSAC(delta=0.95).fit(study.X, study.y)
members = model.clusters_[0]

class_means = study.X.groupby(study.y).mean()
change = class_means.loc["disease"] - class_means.loc["control"]
signed_change = change.iloc[members] * model.signs_[members]
opposed = (signed_change * signed_change.sum() < 0).sum()

# %% tags=["remove-input"]
assert opposed > 0
say(
    f"In the simulated study, {opposed} of the first cluster's {len(members)} members, once signed, move *against* their own representative."
)
if len(sizes) and accepted["first_opposed"].notna().any():
    worst = accepted["first_opposed"].idxmax()
    say(
        f"In `{worst}`, {accepted.loc[worst, 'first_opposed']:.0f} of {accepted.loc[worst, 'first_size']} do."
    )

# %% [markdown]
# (algorithm-fragile)=
# ### Order, units and rounding
#
# Here are three changes that alter no miRNA's relevance, and no pair's similarity.

# %%
changes = {
    "nothing": X,
    "swap columns B and E": X[["A", "E", "C", "D", "B", "F"]],
    "multiply B by 10": X.assign(B=10 * X["B"]),
    "divide everything by 10": X / 10,
}
firsts = pd.Series({name: list_members(changes[name])[0] for name in changes})
assert firsts.is_unique

# %% tags=["remove-input"]
table(
    firsts.to_frame("first cluster"),
    "The running example's first cluster after each change.",
)

# %% [markdown]
# Each gives a different cluster.
#
# **Order** matters because each candidate meets the sum of those before it.
#
# **Units** matter because the features are added as they stand. The one with the widest spread has the loudest voice.
#
# The last change should not matter at all: in exact arithmetic every sum is just divided by 10. But a computer cannot hold tenths exactly.
#
# In A − B − C, healthy s4 and tumour s7 both have −2, so s7 is confused. In tenths the two differ in their **last bits**, s7 steps out of the healthy interval, and C gets in.

# %%
tenths = X / 10
(tenths["A"] - tenths["B"] - tenths["C"])[["s4", "s7"]].tolist()

# %% tags=["remove-cell"]
trial = tenths["A"] - tenths["B"] - tenths["C"]
assert (
    trial["s4"] < trial["s7"]
    and np.allclose(trial[["s4", "s7"]], -0.2)
    and count_unconfused(trial) == 6
)

# %% [markdown]
# We made changes of the same three kinds to the real studies. For units, we {term}`standardised <standardise>` each miRNA, to mean 0 and standard deviation 1.

# %% tags=["remove-input"]
fragility = stack_sweep_tables("fragility")
if len(fragility):
    overlap = fragility.pivot(columns="change", values="first_overlap").loc[
        facts.index, fragility["change"].unique()
    ]
    table(
        overlap.rename_axis(columns=None),
        "Real studies at δ = 0.95: of the miRNAs in the first cluster before or after a change, the share that are in it both times.",
        digits=2,
    )
    moved = (~fragility["same"]).groupby(fragility["change"]).sum()
    say(f"""
    The table is about the first cluster. Counting the later ones too, shuffling the columns changes a cluster in {moved["shuffled columns"]} of the {len(overlap)} studies. Standardising the features does so in {moved["standardised"]}, and moving values by their last bit in {moved["last bit"]}.
    """)
say(describe_sweep_sources())

# %% [markdown]
# So do not take a cluster's list of members as a finding about biology. Its average may still predict well, and the {doc}`next chapter <09_bootstrap>` shows how to find out. A {doc}`later one <12_compact>` sets out to cure these faults.
#
# ## Stated or chosen?
#
# The loop, Eqs. 12 to 14 and the acceptance of ties are {term}`stated`.
#
# The paper is silent on the rest, so these are {term}`chosen`: the leftmost column wins a tie between seeds; candidates are tried in column order; a member keeps its sign in later sums; values are not rescaled; and constant features are left out. The {doc}`full list </book/reference/choices>` gives our reasons.
#
# ## Exercises
#
# ```{exercise} A higher threshold
# :label: algorithm-higher
# On paper, find the first cluster at $\delta = 0.99$, and its relevance. Use the table of similarities above.
# ```

# %%
answer = ...  # the representative's relevance
check(answer, exercise="algorithm-higher")

# %% [markdown]
# ```{solution-start} algorithm-higher
# :class: dropdown
# ```

# %% [markdown]
# Only E has $\psi \ge 0.99$. The sum A + E is 2, 5, 12, 7 in the healthy samples and 10, 16, 16, 16 in the tumours. The overlap runs from 10 to 12, and holds s3 and s5.
#
# That beats A's $5/8$, and A − E does worse. So the cluster is A + E.

# %%
assert list(X["A"] + X["E"]) == [2, 5, 12, 7, 10, 16, 16, 16]
assert rhsac.relevance(X["A"] - X["E"], y) < 6 / 8
solution = 6 / 8

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A quiet feature always gets in
# :label: algorithm-quiet
# Suppose that the values of the sum $S$ are all different, and that the least gap between two of them is $g$. A candidate's greatest and least values differ by less than $g$. Prove that it joins, with a plus sign, whatever its own relevance.
# ```

# %% [markdown]
# ```{solution-start} algorithm-quiet
# :class: dropdown
# ```

# %% [markdown]
# Take two samples. Their values of $S$ differ by at least $g$. Adding or subtracting the candidate changes that difference by less than $g$, so it keeps its sign.
#
# So $S + b$ and $S - b$ put the samples in the same order as $S$, and all three have the same relevance. The tie is accepted, and plus wins it.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Every order
# :label: algorithm-orders
# Keep A as the first column, and try all 120 orders of the other five. How many different first clusters are there at $\delta = 0.96$? Count two as the same if they have the same members with the same signs.
# ```

# %%
from itertools import permutations

answer = ...  # the number of different first clusters
check(answer, exercise="algorithm-orders")

# %% [markdown]
# ```{solution-start} algorithm-orders
# :class: dropdown
# ```

# %%
orders = [["A", *others] for others in permutations("BCDEF")]
fitted = [list_members(X[order])[0].split() for order in orders]
outcomes = pd.Series(" ".join(sorted(members)) for members in fitted)
solution = outcomes.nunique()
print(outcomes.value_counts().to_string())

# %% [markdown]
# ```{solution-end}
# ```
