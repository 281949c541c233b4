# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Compact clusters
#
# A colleague asks which miRNAs to measure in the next hundred patients. A cluster of hundreds is no answer. Nor is a list that changes when you sort the spreadsheet.
#
# We met both faults in {doc}`the algorithm <08_algorithm>`. This chapter mends them. **The method here is ours, not the paper's**, and it plays no part in our verdicts on the paper.
#
# **Can a cluster be small, the same in any order and any units, and still predict?**
#
# ```{admonition} Key takeaways
# :class: tip
# - We {ref}`standardise the features <compact-standardise>` and add {ref}`the best candidate <compact-ratio>` at each step, so order and units no longer matter.
# - A good member adds signal, or {ref}`cancels noise <compact-noise>` that the others share.
# - The confusion vector still has two jobs: it {ref}`says where to stop, and what to attend to next <compact-later>`.
# - Its estimated error is {ref}`lower on average than that of Pelora <compact-peers>`, an older method, but by less than we aimed for.
# - It is built to predict. Its clusters are {ref}`predictors, not pathways <compact-recovery>`.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import numpy as np
import pandas as pd
import rhsac
from rhsac.claims.paper import drop_duplicate_series
from rhsac.claims.phrases import (
    format_flagged_studies,
    format_share,
    format_study_label,
)
from rhsac.claims.text import describe_caveats, describe_missing_studies
from rhsac.display import check, say, show, table
from rhsac.experiments.recovery import score_recovery
from rhsac.figures.comparison import plot_error_ratios
from rhsac.formatting import join_words
from rhsac.output.tables import read_csv
from rhsac.plots.teaching import plot_intervals
from rhsac.publish import results, sources
from rhsac.toy import running_example
from scipy.stats import gmean

X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (compact-standardise)=
# ## Give every miRNA the same voice
#
# RH-SAC adds features as they stand, so the one with the widest spread is the loudest. We first turn each into a z-score, with its mean $\bar x$ and standard deviation $\mathrm{sd}$ in the training samples:
#
# $$
# z = \frac{x - \bar x}{\mathrm{sd}}.
# $$
#
# A {term}`representative` is still a signed, equally weighted mean, now of z-scores. You can read it as "add these, subtract those".

# %%
Z = (X - X.mean()) / X.std(ddof=0)

# %% [markdown]
# (compact-ratio)=
# ## A score that seldom ties
#
# {term}`Relevance <relevance>` counts samples, so it moves in steps. Many candidates leave it where it was, and those ties let the {term}`passengers <passenger>` in.
#
# We need a score that notices every change. We take Fisher's: the squared gap between the class means, over the variance within the classes.
#
# In this chapter $j$ counts features, not samples, and some other letters have {ref}`new meanings <notation-compact>`.
#
# Let $d_j$ be the gap for feature $j$. Take each sample's own class mean away from it, and call what is left its *residual*. Let $W$ be the covariance matrix of the residuals.
#
# A cluster is a vector $s$ of signs, with 0 for the features outside it. Its signed sum has the gap $s^\top d$ and the variance $s^\top W s$. So its **ratio** is
#
# $$
# J(s) = \frac{(s^\top d)^2}{s^\top W s}.
# $$
#
# Dividing $s$ by the cluster's size changes nothing, so the mean has the ratio of the sum.
#
# We add $1/n$ to each variance. Otherwise a count that happens to be constant within each class would score infinity.


# %%
def split_class_means(Z, y):
    means = Z.groupby(y).mean()
    return means.iloc[1] - means.iloc[0], Z - means.loc[y].to_numpy()


d, residuals = split_class_means(Z, y)
W = residuals.cov(ddof=0) + np.eye(6) / len(Z)

# %% tags=["hide-input"]
alone = pd.DataFrame(
    {"gap": d, "variance": np.diag(W), "ratio": d**2 / np.diag(W)}
)
alone["relevance"] = rhsac.relevance(X, y)
assert (
    alone["ratio"].idxmax() == "E"
    and alone["relevance"]["A"] == alone["relevance"]["E"]
)
table(alone.T, "Each miRNA of the running example, taken alone.")

# %% [markdown]
# A and E tie on relevance. The ratio tells them apart, and E is the {term}`seed`.
#
# Now we try *every* feature left, with both signs, and add the one that gives the highest ratio. There is no short list, so there is no $\delta$ to tune. There is no visiting order either.
#
# We stop when nothing raises the ratio, or at 16 members.


# %%
def compute_ratios(clusters, d, W):
    """J of each cluster. One that points the wrong way scores 0."""
    s = np.nan_to_num(pd.DataFrame(clusters, columns=d.index, dtype=float))
    gaps, variances = s @ d.to_numpy(), (s @ np.asarray(W) * s).sum(axis=1)
    return np.maximum(gaps, 0) ** 2 / variances


# %%
def grow_cluster(d, W, max_size=16):
    """The members' signs, in order of joining."""
    signs = {}
    while len(signs) < min(max_size, len(d)):
        remaining = [j for j in d.index if j not in signs]
        trials = [signs | {j: sign} for j in remaining for sign in (1, -1)]
        J = compute_ratios(trials, d, W)
        if signs and J.max() <= compute_ratios([signs], d, W)[0]:
            break
        signs = trials[J.argmax()]
    return signs


# %%
grow_cluster(d, W)

# %% [markdown]
# (compact-noise)=
# ## Members that cancel noise
#
# Look at what adding feature $j$, with sign $\pm$, does to the ratio. Write $D = s^\top d$ for the sum's gap, $S = s^\top W s$ for its variance, and $c_j = (Ws)_j$ for its covariance with the newcomer:
#
# $$
# J = \frac{(D \pm d_j)^2}{S \pm 2 c_j + W_{jj}}.
# $$
#
# There are two ways to help. A feature can widen the gap. Or it can shrink the variance, by moving with the cluster's noise and joining with a minus sign.
#
# Laboratories use the second way every day. Suppose that the amount of RNA varies between samples. A marker rises with the disease and with the amount. A reference rises with the amount alone.

# %%
random = np.random.RandomState(0)
state = pd.Series(np.repeat(["healthy", "tumour"], 20))
amount = random.normal(size=40)
pair = pd.DataFrame(
    {"marker": amount + (state == "tumour"), "reference": amount}
)
pair += random.normal(scale=0.1, size=(40, 2))

model = rhsac.CompactRHSAC(1).fit(pair, state)
model.summary()["members"].item()

# %% tags=["hide-input"]
assert model.summary()["members"].item() == "+marker -reference"
assert model.cluster_relevance_[0] == 1 and model.relevance_.max() < 0.5
panels = (pair - model.center_) / model.scale_
panels["(marker − reference) / 2"] = model.transform(pair)
show(
    plot_intervals(panels, state, "z-score", sharex=False),
    "A made-up marker and reference, and the cluster of the two. Each panel has its own scale.",
    "The classes overlap widely on the marker and on the reference. On their difference they do not overlap at all.",
)

# %% [markdown]
# The reference says nothing about the disease, yet it turns a poor marker into a perfect one. A method that ranks features one at a time has no reason to pick it. Here too, {ref}`a sign is not a direction <algorithm-sign>`.
#
# ## Believe the data a little less
#
# With dozens of samples and hundreds of features, some gaps are wide by luck, and some noise cancels by luck. A greedy search finds all of that luck. We guard against it in three ways.
#
# **Shrink the gaps.** Each moves towards zero by its own standard error, and stops there. With $n_1$ and $n_2$ samples in the classes,
#
# $$
# \tilde d_j = \operatorname{sign}(d_j) \, \max\left(|d_j| - \sqrt{W_{jj} \left(\tfrac{1}{n_1} + \tfrac{1}{n_2}\right)},\; 0\right).
# $$
#
# **Keep only the noise that hides the signal.** Weight the features by their shrunken gaps, and sum their residuals. That gives one number for each sample: the noise in the obvious predictor. It is our first *factor*.
#
# Each feature has a covariance with that factor, its *loading*. Weight the features by their loadings, sum again, and take away what the first factor already holds. That is the second factor. We keep eight. Numerical analysts know this as Lanczos's iteration.
#
# **Shrink the covariances.** Scale each factor to variance 1, and put the loadings in a matrix $L$, a row for each factor. Then $L^\top L$ is the part of the covariances that the factors account for. We believe 70% of it:
#
# $$
# \tilde W_{jk} = 0.7 \, (L^\top L)_{jk} \quad \text{for } j \ne k, \qquad \tilde W_{jj} = W_{jj}.
# $$


# %%
def compute_loadings(residuals, weights, n_factors=8):
    R, factors = residuals.to_numpy() / np.sqrt(len(residuals)), []
    for _ in range(min(n_factors, np.linalg.matrix_rank(R))):
        factor = R @ weights
        factor -= sum((factor @ earlier) * earlier for earlier in factors)
        factors.append(factor / np.linalg.norm(factor))
        weights = factors[-1] @ R
    return np.array(factors) @ R


# %%
def fit_first_cluster(X, y):
    d, residuals = split_class_means((X - X.mean()) / X.std(ddof=0), y)
    variances = residuals.var(ddof=0) + 1 / len(X)
    error = np.sqrt(variances * (1 / y.value_counts()).sum())
    d = np.sign(d) * np.maximum(abs(d) - error, 0)
    L = compute_loadings(residuals, d.to_numpy())
    W = 0.7 * L.T @ L
    np.fill_diagonal(W, variances)
    return grow_cluster(d, W)


# %%
fit_first_cluster(X, y)

# %% tags=["remove-cell"]
assert list(grow_cluster(d, W)) == ["E", "B", "C"] and fit_first_cluster(
    X, y
) == {
    "E": 1,
    "B": -1,
}
assert rhsac.relevance(Z["E"] - Z["B"], y) == 1

# %% [markdown]
# C no longer gets in. E − B alone separates the classes, where RH-SAC used four miRNAs.
#
# The library agrees, here and on the simulated study. It always gives the seed a plus sign, so a whole cluster may come out the other way up.

# %%
study = rhsac.simulate()
for features, classes in [(X, y), (study.X, study.y)]:
    model = rhsac.CompactRHSAC(1, trim=False).fit(features, classes)
    ours, members = fit_first_cluster(features, classes), model.clusters_[0]
    assert list(ours) == list(features.columns[members])
    assert abs(model.signs_[members] @ list(ours.values())) == len(members)

# %% [markdown]
# The library never forms $\tilde W$, which would have $m^2$ entries. It needs only $\tilde W s$, and gets that from the eight rows of $L$. So its {doc}`time </book/reference/speed>` and memory grow in step with the table.
#
# (compact-later)=
# ## Where to stop, and what to do next
#
# The ratio chooses the members. The paper's {term}`confusion vector` does the rest.
#
# **Trim.** We count the confused samples after each member joins, and cut the cluster back to the last size at which that count was least. So a representative is never less relevant than its seed.
#
# **Weight the samples.** The members leave the pool, and we start again. But a second cluster should not merely repeat the first. We find the samples that the clusters so far, taken together, still confuse (Eq. 8). Each counts four times in the next cluster's means and variances.
#
# **Weight the pairs of classes.** With more than two classes there is no single gap, and one mean cannot part them all. So each cluster takes on one *contrast*.
#
# Let $\Delta_{ab}$ be the sum of the earlier clusters' ratios for classes $a$ and $b$. A pair that is already far apart gets little weight:
#
# $$
# w_{ab} = \frac{n_a n_b}{(1 + \Delta_{ab})^2}.
# $$
#
# Let $g_{abj}$ be feature $j$'s gap between those two classes. The seed is the feature with the highest $\sum_{a<b} w_{ab} \, g_{abj}^2 / W_{jj}$. Every feature is then judged on the seed's own pattern:
#
# $$
# d_j = \sum_{a<b} w_{ab} \, g_{ab,\text{seed}} \; g_{abj}.
# $$
#
# With two classes this is the plain gap, times a constant.
#
# Here are four simulated classes. Three of them have a planted cluster each.

# %%
multiclass = rhsac.simulate(n_samples=80, n_classes=4, effect=2)
model = rhsac.CompactRHSAC(3).fit(multiclass.X, multiclass.y)
outputs = pd.DataFrame(
    model.transform(multiclass.X),
    multiclass.X.index,
    model.get_feature_names_out(),
)

# %% tags=["hide-input"]
centres = outputs.groupby(multiclass.y).mean()
assert (centres - centres.median()).abs().idxmax().is_unique
assert rhsac.dependency(outputs, multiclass.y) > model.cluster_relevance_.max()
show(
    plot_intervals(outputs, multiclass.y, "value of the representative"),
    "The first three compact clusters of a simulated study with four classes, on the samples that they were fitted to.",
    "Three panels of four class ranges. In each panel a different class stands furthest from the others.",
)

# %% tags=["remove-input"]
say(f"""
Each cluster sets a different class furthest from the rest. None has a relevance above {model.cluster_relevance_.max():.2f}, but together their dependency is {rhsac.dependency(outputs, multiclass.y):.2f}.
""")

# %% [markdown]
# ## Order and units no longer matter
#
# ```{prf:proposition} Invariance
# :label: compact-invariance
# Shuffle the rows or the columns, rename the classes, or replace any feature $x$ by $ax + b$ with $a \ne 0$. If no step is tied, each representative stays the same, up to its sign.
# ```
#
# ```{prf:proof}
# Replacing $x$ by $ax + b$ leaves $z$ alone if $a > 0$, and negates it if $a < 0$. Both signs of each candidate are tried, so the same sums are on offer. Negating a seed negates its contrast, and so the whole cluster.
#
# Every score is built from sums over samples, over features and over pairs of classes, or from the classes' ranges. None of those depends on an order or a name.
#
# So each step picks the same feature, and leaves the same weights for the next.
# ```
#
# Counts do tie. Two rare miRNAs may each be seen in one tumour only. The library treats scores within $10^{-8}$ as equal, and settles the tie by how those samples look in the rest of the table. Column order decides only if that ties too, as it does for two copies of one feature.
#
# We try all the changes at once.

# %%
changed = (study.X * random.uniform(-50, 50, 300) + 7).sample(
    frac=1, axis=1, random_state=0
)
renamed = study.y.map({"control": "b", "disease": "a"})

before = rhsac.CompactRHSAC().fit_transform(study.X, study.y)
after = (
    rhsac.CompactRHSAC().fit(changed[::-1], renamed[::-1]).transform(changed)
)
assert np.allclose(before, after * np.sign((before * after).sum(axis=0)))

# %% [markdown]
# (compact-ablation)=
# ## What does each part add?
#
# An {doc}`experiment </notebooks/experiments/compact_ablation>` switches off one part at a time. Every variant gets the same resamples and the same classifier. We read its {term}`B.632+` at three clusters, a number fixed beforehand.
#
# In its labels, *differences* are the gaps between class means, and *no shared noise* means no factors: every covariance between features is taken as 0. *The ratio alone* keeps only the search and the limit on size.

# %% tags=["remove-input"]
ablations = drop_duplicate_series(results.collect("compact_ablation"))
if ablations:
    runs = pd.concat(
        {name: run["errors"] for name, run in ablations.items()},
        names=["study"],
    )
    at_k3 = runs.query("k <= 3").groupby(["study", "method"], sort=False).last()
    errors, sizes = (
        at_k3[column]
        .unstack("study")
        .loc[runs["method"].unique(), list(ablations)]
        for column in ("b632plus", "n_features")
    )
    relative = (errors / errors.loc["compact"]).loc[:, errors.min() > 0]
    means = relative.apply(gmean, axis=1)
    show(
        plot_error_ratios(
            relative.drop("compact").rename(columns=format_study_label),
            "B.632+, relative to the full method",
            mean=True,
        ),
        "Each variant's error, divided by that of the full method. To the right of the line, the variant's estimate is higher.",
        "A dot plot with a row for each variant and a marker for each study. The table below gives each row's geometric mean.",
    )
    table(
        pd.DataFrame(
            {
                "error ratio": means,
                "studies where it is higher": (relative.round(9) > 1).sum(
                    axis=1
                ),
                "features": sizes.median(axis=1).round().astype(int),
            }
        ).rename_axis(None),
        f"Three clusters on {relative.shape[1]} studies: the geometric mean of the ratios, and the median number of features used.",
        digits=2,
    )
    parts = means.drop(
        ["compact", "the ratio alone", "RH-SAC", "RH-SAC, standardised"]
    )
    minor_parts = join_words(
        (f"“{part}”" for part in parts.index[abs(parts - 1) < 0.05]),
        "no variant",
    )
    many = runs.groupby("study", sort=False)["n_classes"].first() > 2
    say(f"""
    RH-SAC at its default $\\delta$ has {means["RH-SAC"]:.2f} times the error of the compact method, and {means["RH-SAC, standardised"]:.2f} times on standardised features. Its three clusters use {sizes.loc["RH-SAC"].median():.0f} features at the median, against {sizes.loc["compact"].median():.0f}. The ratio alone has {means["the ratio alone"]:.2f} times the error.

    The costliest single loss is “{parts.idxmax()}”, at {parts.max():.2f}. The mean moves by less than 5% for {minor_parts}. These studies are too small to say whether such a part helps. Pair weights act only with more than two classes, so here only in {format_flagged_studies(many)}.

    With no limit on size, the three clusters hold {sizes.loc["no limit on size"].median():.0f} features at the median, against {sizes.loc["compact"].median():.0f}.
    """)
    say(describe_caveats(ablations))
say(describe_missing_studies("compact_ablation"))

# %% [markdown]
# These are estimates on studies that overlap with the tables on which the method was designed. For a verdict against RH-SAC, see the nested errors in {doc}`the atlas </book/results/atlas>`.
#
# (compact-recovery)=
# ## Does it find what was planted?
#
# The simulation plants three clusters of eight features. We give each clustering method three clusters, and each selector 24 features. Then we ask:
#
# - **precision**: what share of the features that it uses were planted?
# - **recall**: what share of the planted features does it use?
# - **match**: how alike are a planted cluster and the nearest found one? We divide the members that they share by the members of either.
# - **signs**: where two features are rightly together, how often is their relative sign right?

# %% tags=["hide-input"]
methods = {
    "Compact RH-SAC": rhsac.CompactRHSAC(3),
    "RH-SAC, δ = 0.99": rhsac.RHSAC(3, delta=0.99),
    "RH-SAC, δ = 0.95": rhsac.RHSAC(3, delta=0.95),
    "FR-SAC, δ = 0.99": rhsac.FRSAC(3, delta=0.99),
    "FR-SAC, δ = 0.95": rhsac.FRSAC(3, delta=0.95),
}
others = ["Golub", "InfoGain", "mRMR", "RSMRMS", "muHEM"]
methods |= {name: rhsac.default_methods(24)[name] for name in others}

scores = {}
for n_classes in (2, 4):
    studies = [
        rhsac.simulate(n_classes=n_classes, random_state=draw)
        for draw in range(10)
    ]
    by_method = {
        name: pd.DataFrame(
            [score_recovery(method.fit(s.X, s.y), s.truth) for s in studies]
        ).mean()
        for name, method in methods.items()
    }
    scores[n_classes] = pd.DataFrame(by_method).T.rename({"muHEM": "μHEM"})
    table(
        scores[n_classes].round({"features": 0}).astype({"features": int}),
        f"Recovery with {n_classes} classes: the mean of {len(studies)} simulated studies.",
        digits=2,
    )

# %% tags=["remove-input"]
two_class_scores = scores[2]
compact, loose, tight = (
    two_class_scores.iloc[0],
    two_class_scores.loc["RH-SAC, δ = 0.95"],
    two_class_scores.loc["RH-SAC, δ = 0.99"],
)
assert max(by_method["match"].max() for by_method in scores.values()) < 0.5
assert two_class_scores.loc["Golub", "precision"] > compact["precision"]
say(f"""
With two classes, the compact method finds {compact["recall"]:.0%} of the planted features among the {compact["features"]:.0f} that it uses. RH-SAC finds {loose["recall"]:.0%} among {loose["features"]:.0f} at $\\delta = 0.95$, and {tight["recall"]:.0%} among {tight["features"]:.0f} at 0.99.

But only {compact["precision"]:.0%} of the compact method's members were planted. If all you want is a list of features that differ, Golub's plain ranking is cleaner, at {two_class_scores.loc["Golub", "precision"]:.0%}.

And no method recovers the *grouping*: the best match is {max(by_method["match"].max() for by_method in scores.values()):.2f}.
""")

# %% [markdown]
# For the compact method that is by design. Members of one planted cluster share their noise, and a sum gains most from members that do not. So read a compact cluster as a set of markers that work well together, not as miRNAs that are regulated together.
#
# (compact-peers)=
# ## Beside Pelora and Wilma
#
# Wilma {cite}`dettling2002` and Pelora {cite}`dettling2004` also build clusters whose means predict the class. They come in the R package supclust.
#
# The book does not run R. Their figures are **quoted** from runs of supclust 1.1-1, with its defaults and five groups, refitted on each resample without its constant features. The first $k$ group values went to the same linear SVM as ours. The figure for that SVM on all features is quoted from the same runs.
#
# We ran our methods on the same eight prepared tables and the same 50 resamples, which draw samples, not patients. The tables are on a log scale, with missing values filled beforehand by medians. So these errors differ from those elsewhere in the book. Given those files, `python -m benchmarks.peers` computes our columns again.
#
# ### How the method was chosen
#
# Before any run we split the tables into a *development* half and a *held-out* half. We tried some two hundred settings on the first half, on tasks made from it, and on simulations. That fixed the design and its constants: 16 members, 8 factors, 70% of each covariance, one standard error, the fourfold weight, and the square in $w_{ab}$.
#
# Then we looked at the held-out half, once. It is not quite untouched: our starting point, Fisher's ratio with shrunken covariances, had been tried on these tables before the split, and our goals were set from that trial.
#
# ### The figures

# %% tags=["remove-input"]
peers = read_csv(sources.ROOT / "book" / "reference" / "against_peers.csv")
peers = peers.sort_values("half", kind="stable")
headings = {
    "compact": "compact",
    "rhsac": "RH-SAC",
    "pelora": "Pelora",
    "wilma": "Wilma",
    "all_features": "all features",
}
for half, rows in peers.groupby("half"):
    formatted = rows[["k", *headings]].rename(columns=headings)
    shape = rows["samples"].astype(str) + " × " + rows["features"].astype(str)
    formatted.insert(
        0,
        "table",
        (rows["data"] + ", " + shape).mask(rows["data"].duplicated(), ""),
    )
    table(
        formatted,
        f"{half.capitalize()}: B.632+ with k clusters, on tables of samples × features. RH-SAC is at δ = 0.99.",
        index=False,
    )

# %% [markdown]
# Pelora and Wilma handle two classes only. Pelora did not finish `blood` in 40 minutes, and Wilma breaks down on the tied counts of `cervical`. The miRNAs of `prostate_mirna` were chosen using the labels, which flatters every method.
#
# `colon_genes` and `srbct_genes` hold genes, not miRNAs, and come from the R package plsgenomics. `nine_tissues` comes from the R package msgl, and `blood` from GSE61741. The others are prepared from {doc}`the companion studies </book/reference/studies>`.

# %% tags=["remove-input"]
paired = peers.dropna(subset="pelora")
by_table = paired.pivot(index=["half", "data"], columns="k", values="to_pelora")
drawn = by_table.set_axis([f"{data} ({half})" for half, data in by_table.index])
show(
    plot_error_ratios(
        drawn.add_prefix("k = "),
        "compact method's B.632+, relative to Pelora's",
    ),
    "The compact method against Pelora. To the left of the line, our estimate is lower.",
    f"A dot plot of five tables at three numbers of clusters. Of the {by_table.size} ratios, {(by_table < 1).sum().sum()} are below 1.",
)

at_three, at_ten = peers.query("k == 3"), peers.query("k == 10")
measures = {
    f"error against Pelora, k = {k}": (
        paired[paired["k"] == k],
        "to_pelora",
        gmean,
        goal,
    )
    for k, goal in [(1, 0.85), (3, 0.75), (5, 0.85)]
}
measures["features, k = 3"] = at_three, "compact_features", np.median, 50
measures["many classes, k = 10"] = at_ten, "to_all_features", np.max, 1.25
goals = pd.DataFrame(
    {
        name: {
            **rows.groupby("half")[column].apply(statistic),
            "both": statistic(rows[column]),
            "goal": goal,
        }
        for name, (rows, column, statistic, goal) in measures.items()
    }
).T
goals["verdict"] = np.where(goals["both"] <= goals["goal"], "met", "missed")
table(
    goals,
    "Our goals, each an upper limit. Errors against Pelora are geometric means of the ratios, and features are a median. With many classes, it is the worst ratio to the SVM on all features.",
    digits=2,
)

# %% tags=["remove-input"]
versus, third = goals.iloc[:3], goals.iloc[1]
both_three = paired.query("k == 3")
held_out = at_three.query("half == 'held out' and classes == 2").set_index(
    "data"
)
tissues = at_ten.set_index("data").loc["nine_tissues"]
assert tissues["compact"] < tissues["no_pair_weights"]
assert (versus["both"] < 1).all() and (versus["verdict"] == "missed").all()
assert (versus["held out"] > versus["development"]).all()
say(f"""
With three clusters, our estimate is {third["both"]:.2f} times Pelora's, and {gmean(both_three["to_all_features"]):.2f} times that of the SVM on all features, over the same {len(both_three)} tables. **We missed all three goals against Pelora.**

The held-out half is the fairer guide, and there the ratio is {third["held out"]:.2f}, against {third["development"]:.2f} in development. Some of that difference is the price of trying so many settings, and some is chance: it rests on {(both_three["half"] == "held out").sum()} tables.

On the held-out tables of two classes, three clusters have a higher estimate than Wilma's in {format_share(held_out["compact"] > held_out["wilma"])}, and than the SVM on all features in {format_share(held_out["to_all_features"] > 1)}. What they offer there is a short list: {held_out["compact_features"].min()} to {held_out["compact_features"].max()} features, out of {held_out["features"].min()} to {held_out["features"].max()}.

The nine classes of `nine_tissues` are what the pair weights are for. With ten clusters, the estimate there is {tissues["compact"]:.3f} with them and {tissues["no_pair_weights"]:.3f} without.
""")

# %% [markdown]
# None of this shows that one method is better than another. These are bootstrap estimates without intervals, and we have no nested errors for Pelora or Wilma.
#
# ```{admonition} What else we tried
# :class: dropdown
# In development, none of these gave a clear gain over the design above, so none is in the method.
#
# - Turning down each candidate that raises the confusion count, in place of trimming.
# - Demanding a least gain from each member, and dropping members that had become useless.
# - Scoring a cluster only on what earlier clusters leave unexplained.
# - Clipping outlying values, weighting outlying samples down, and scaling by the spread within classes.
# - Allowing a member only the sign of its own gap, and trying only the highest-ranked features.
# - The full covariance matrix, or its principal components, in place of the factors.
# - Shrinking the gaps by empirical Bayes, and imitating a discriminant that uses every feature.
# - With many classes, taking the worst pair or the leading eigenvector as the contrast.
# ```
#
# ## What can go wrong
#
# **It still fits noise.** Shrinking tempers the search, but a cluster's relevance on its own samples proves nothing. The last exercise shows how high it can go.
#
# **The same in any order is not the same in any study.** {prf:ref}`compact-invariance` is about one set of samples. Other patients may give another cluster.
#
# **Only linear changes of units are harmless.** Unlike relevance, the ratio changes if we take logarithms, so take them first.
#
# Two things still stand between a short cluster and a test that a laboratory can run. An honest error can measure the wrong thing, such as the day on which the samples were processed: that is {doc}`the next chapter <13_traps>`. And these z-scores need a whole normalised table, which a laboratory with five assays does not have. {doc}`A panel <14_panel>` does without one.
#
# ## Stated or chosen?
#
# The paper states the seed, the signed mean, the shrinking pool and the confusion vector. Everything else in this chapter is our own choice.
#
# ## Exercises
#
# ```{exercise} How good must a reference be?
# :label: compact-reference
# A marker and a reference each have variance 1 within classes, and their correlation there is $\rho > 0$. The reference has no gap. With no shrinkage, above what $\rho$ does subtracting it raise the ratio? What if we believe only 70% of the covariance?
# ```

# %%
answer = ...  # the two limits, as a list
check(answer, exercise="compact-reference")

# %% [markdown]
# ```{solution-start} compact-reference
# :class: dropdown
# ```

# %% [markdown]
# The gap stays the same, and the variance goes from 1 to $2 - 2\rho$. That is a fall when $\rho > 1/2$.
#
# With shrinkage the variance is $2 - 1.4\rho$, so we need $\rho > 5/7$. Equal weights are a blunt tool: a reference must be good to be worth its own noise.

# %%
solution = [1 / 2, 5 / 7]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} No more passengers
# :label: compact-passengers
# A cluster has $r$ independent members, each with gap $d$ and variance 1. A candidate is independent of them, with gap $td$ and variance 1. Above what $t$ does it raise the ratio? What is that limit for $r = 15$, and what happens as $r$ grows?
# ```

# %%
answer = ...  # the limit on t for r = 15
check(answer, exercise="compact-passengers")

# %% [markdown]
# ```{solution-start} compact-passengers
# :class: dropdown
# ```

# %% [markdown]
# The ratio goes from $r d^2$ to $(r + t)^2 d^2 / (r + 1)$. It rises when $t > \sqrt{r(r + 1)} - r$.
#
# That limit climbs towards $1/2$. However large the cluster, a newcomer must be about half as good as the members. In RH-SAC, by contrast, a larger cluster is easier to join.

# %%
solution = np.sqrt(15 * 16) - 15

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A cluster from nothing
# :label: compact-nothing
# Fit one compact cluster to the table of pure noise below. What is its relevance? Then estimate its error with `rhsac.error_curve`. Which of the two numbers would you report?
# ```

# %%
noise = rhsac.simulate(effect=0, n_blocks=0)
answer = ...  # the cluster's relevance
check(answer, exercise="compact-nothing")

# %% [markdown]
# ```{solution-start} compact-nothing
# :class: dropdown
# ```

# %%
method = rhsac.CompactRHSAC(1)
solution = method.fit(noise.X, noise.y).cluster_relevance_[0]
curve = rhsac.error_curve(method, noise.X, noise.y).iloc[0]

# %% tags=["remove-input"]
assert solution > 0.8 and curve["b1"] > 0.4
say(f"""
The relevance is {solution:.2f}, on noise. The error on left-out samples, B1, is {curve["b1"]:.2f}, about that of a coin.

Report only an error for which the clusters were fitted again without the test samples.
""")

# %% [markdown]
# ```{solution-end}
# ```
