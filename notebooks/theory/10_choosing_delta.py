# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Choosing δ
#
# RH-SAC has two dials: the threshold $\delta$, and the number of clusters $k$ that go to the classifier.
#
# The natural plan is to try every setting, estimate its error, and keep the best.
#
# **Which setting wins? And may we quote its error as the error of the method?**
#
# The first question is easy. The answer to the second is no.
#
# ```{admonition} Key takeaways
# :class: tip
# - The paper {ref}`picks the δ and k with the least B.632+ <delta-sweep>`, out of hundreds of settings.
# - The least of many estimates is {ref}`too low on average <delta-bias>`, even if each one is fair.
# - {ref}`Which setting wins <delta-position>` is partly luck.
# - To get an honest error, {ref}`make the choice without the test samples <delta-nested>`.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.interactive import show_slider
from rhsac.plots.teaching import plot_estimates, plot_sweep_frame
from rhsac.toy import running_example

X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# ## What the dial does
#
# The paper tries $\delta$ from 0.90 to 1.00. We go in steps of 0.01, which makes eleven values.
#
# With two classes, $\psi \ge \delta$ means that two confusion vectors differ on {ref}`few enough samples <similarity-hamming>`. Solving Eq. 11 for that number $d$ gives
#
# $$
# d \le 2n \sqrt{1/\delta^2 - 1}.
# $$

# %% tags=["hide-input"]
rows = {}
for delta in rhsac.DELTAS:
    members = rhsac.RHSAC(delta=delta).fit(X, y).summary()["members"]
    rows[f"{delta:.2f}"] = (
        int(2 * 8 * np.sqrt(1 / delta**2 - 1)),
        " ".join("(" + members + ")"),
    )

thresholds = pd.DataFrame(rows, index=["greatest d", "clusters"]).T.rename_axis(
    columns="δ"
)
assert thresholds["clusters"].nunique() == 5
table(thresholds, "The running example at each threshold.")

# %% [markdown]
# Eleven thresholds give only five different results. The dial is uneven too: it does nothing over its lower half, and a great deal in its last two steps.
#
# (delta-sweep)=
# ## Try them all
#
# The paper keeps the threshold with the least {doc}`B.632+ error <09_bootstrap>`:
#
# $$
# \delta^\star = \arg\min_\delta \, \{ \mathrm{B.632}{+} \}. \tag{15}
# $$
#
# Each $\delta$ has a whole curve of errors, one for each $k$ up to 50. So the minimum is really over both, and gives a $k^\star$ as well.
#
# `rhsac.delta_sweep` computes them all, on the same 50 resamples. Equation 15 is then a sort. In a tie we prefer fewer clusters, and then the higher threshold.

# %%
study = rhsac.simulate()
errors = rhsac.delta_sweep(study.X, study.y)

assert len(errors) == 11 * 50

order = ["b632plus", "k", "delta"]
best = errors.sort_values(order, ascending=[True, True, False]).iloc[0]
assert best.name == rhsac.selected_minimum(errors).name  # the same row

# %% [markdown]
# The slider shows what lies behind each curve. Drag it, or select it and use the arrow keys.

# %% tags=["hide-input"]
planted = (study.truth["cluster"] >= 0).to_numpy()
models = {
    delta: rhsac.RHSAC(delta=delta).fit(study.X, study.y)
    for delta in rhsac.DELTAS
}
sizes = {delta: model.summary()["size"] for delta, model in models.items()}
y_max = max(size.max() for size in sizes.values()) + 2
frames = {}
for delta, model in models.items():
    minimum = rhsac.selected_minimum(errors[errors["delta"] == delta])
    caption = (
        f"At δ = {delta:.2f}, the simulated study has {len(sizes[delta])} clusters that hold {sizes[delta].sum()} features. "
        f"The least B.632+ is {minimum['b632plus']:.3f}, at k = {minimum['k']}."
    )
    alt = "Above: a bar for each cluster, split into planted and other features. Below: error against the number of clusters, with this threshold's curve picked out."
    frames[f"{delta:.2f}"] = (
        plot_sweep_frame(model, planted, errors, y_max),
        caption,
        alt,
    )
show_slider("δ", frames, start="0.95")

# %% tags=["remove-input"]
assert (
    sizes[0.9].sum() == study.X.shape[1]
    and planted[models[0.9].clusters_[0]].mean() < 0.5
)
assert sizes[1].mean() < sizes[0.9].mean()
say(f"""
At the low end, {len(sizes[0.9])} clusters use up every feature, and most members of even the first were not planted. Once they have run out in every resample too, a larger k changes nothing, so the curve goes flat.

At the high end, the mean size of a cluster has fallen from {sizes[0.9].mean():.0f} to {sizes[1].mean():.1f}.

The winner is δ = {best["delta"]:.2f} with k = {best["k"]:.0f}, where B.632+ is {best["b632plus"]:.3f}.
""")
if sizes[best["delta"]].mean() < 1.5:
    say(
        "So in this study the best *clustering* is hardly a clustering at all. It is a ranking of single features."
    )

# %% [markdown]
# We call the winner's error the {term}`selected minimum`. It is the kind of figure that the paper reports for every method.
#
# (delta-bias)=
# ## The winner is lucky
#
# Take two settings that are equally good, each with a true error of 0.3. Suppose that each estimate comes out as 0.2 or 0.4, on the toss of its own coin. Both estimates are fair.
#
# Now report the lower one. It is 0.4 only if both coins fall badly, which is one time in four. So on average we report
#
# $$
# \tfrac34 \times 0.2 + \tfrac14 \times 0.4 = 0.25.
# $$
#
# Nothing was wrong with either estimate. The bias came from choosing.
#
# ```{prf:proposition} The least estimate is biased low
# :label: delta-minimum
# Let $\hat e_1, \dots, \hat e_N$ be estimates whose means are the true errors $e_1, \dots, e_N$. Then
#
# $$
# \mathbb{E}\bigl[\min_i \hat e_i\bigr] \le \min_i e_i.
# $$
# ```
#
# ```{prf:proof}
# Let setting $b$ be the truly best one. Whatever the data, $\min_i \hat e_i \le \hat e_b$. Take the mean of both sides.
# ```
#
# So on average we report no more, and usually less, than the error of the *best* setting, let alone the one that we happened to pick. The gap grows with the number of settings and with the noise in each estimate.
#
# This comes on top of any bias that B.632+ has of its own, which can go either way.
#
# (delta-nested)=
# ## Choose without the test samples
#
# This is the previous chapter's lesson again. Choosing $\delta$ and $k$ is a step that looks at the labels, so it belongs inside the loop.
#
# 1. Split the samples into ten **folds**.
# 2. Set one fold aside. On the other nine, run the whole sweep and pick $\delta^\star$ and $k^\star$.
# 3. Fit that model to the nine folds, and test it on the one set aside.
# 4. Do this for each fold, and count the mistakes.
#
# The result is a {term}`nested estimate`. The outer loop, over folds, is {term}`cross-validation`. The inner one is the bootstrap, with only 20 resamples to save time.


# %%
def estimate_error(X, y, fold):
    """Test each fold on a model that was tuned and fitted without it."""
    predicted = y.copy()
    for number in np.unique(fold):
        train, test = fold != number, fold == number
        sweep = rhsac.delta_sweep(X[train], y[train], n_bootstraps=20)
        best = rhsac.selected_minimum(sweep)
        model = rhsac.make_model(rhsac.RHSAC(delta=best["delta"]), best["k"])
        predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    return np.mean(predicted != y)


# %% [markdown]
# The library's `nested_error` does the same when told to tune as the paper does, and gives the same answer on the same folds.

# %%
result = rhsac.nested_error(rhsac.RHSAC(), study.X, study.y, protocol="paper")
fold = result.predictions["fold"].to_numpy()
assert np.isclose(result.error, estimate_error(study.X, study.y, fold))

# %% tags=["remove-input"]
say(f"""
For the simulated study the nested estimate is {result.error:.3f}, against a selected minimum of {best["b632plus"]:.3f}. But it is a count of mistakes in only {len(study.y)} samples, so even a simple 95% interval runs from {result.low:.2f} to {result.high:.2f}. One small study cannot measure the bias.
""")

# %% [markdown]
# Many studies of pure noise can, because there the truth is exactly one half.


# %%
def run_on_noise(draw):
    noise = rhsac.simulate(40, 100, effect=0, n_blocks=0, random_state=draw)
    errors = rhsac.delta_sweep(noise.X, noise.y, n_clusters=20)
    fixed = errors.query("delta == 0.95 and k == 10")["b632plus"].item()
    quick = {"n_folds": 5, "n_bootstraps": 10, "protocol": "paper"}
    nested = rhsac.nested_error(rhsac.RHSAC(20), noise.X, noise.y, **quick)
    return fixed, errors["b632plus"].min(), nested.error


kinds = ["a fixed setting", "selected minimum", "nested estimate"]
estimates = pd.DataFrame(
    [run_on_noise(draw) for draw in range(20)], columns=kinds
)

# %% tags=["hide-input"]
ax = plot_estimates(
    {"": estimates}, truth=0.5, xlabel="estimated error (the truth is 0.5)"
)
show(
    ax,
    "Three estimates of the error on pure noise. A point is one study, and a bar is the mean.",
    "The selected minimum lies mostly to the left of one half. The nested estimate scatters widely on both sides of it.",
)

# %% tags=["remove-input"]
fixed, selected, nested = estimates.mean()
assert (
    selected < fixed - 0.03
    and abs(nested - 0.5) < 0.05
    and estimates.std().idxmax() == estimates.columns[2]
)
say(f"""
One fixed setting averages {fixed:.2f}. The selected minimum averages {selected:.2f}, and is below one half in {(estimates[kinds[1]] < 0.5).sum()} of the {len(estimates)} studies: a method that seems to work, on nothing.

The nested estimate averages {nested:.2f}. It scatters more widely, since it tests each sample only once, but it scatters around the truth.
""")

# %% [markdown]
# The nested estimate has a small bias of its own, in the safe direction: its models learn from a little less than the whole study.
#
# One split into folds can be lucky, so without `protocol` the library averages over several. It also takes the fewest features that do nearly as well as the best, and keeps two runs of one specimen in the same fold.
#
# So use Eq. 15 to *choose* a model, and the nested estimate to say *how good* it is. A {doc}`later chapter </book/results/optimism>` measures the gap in real studies. For a study of your own, {doc}`rhsac analyze </book/howto/own_study>` does the nesting for you.
#
# (delta-position)=
# ## What can go wrong
#
# It is tempting to read meaning into the winner: "this disease needs 31 clusters". Let us keep the data as they are, and only draw the resamples again.

# %%
repeats = [
    rhsac.delta_sweep(study.X, study.y, random_state=s) for s in range(6)
]
winners = pd.DataFrame(rhsac.selected_minimum(sweep) for sweep in repeats)

# %% tags=["hide-input"]
optima = (
    winners[["delta", "k", "b632plus"]]
    .infer_objects()
    .set_axis(["δ*", "k*", "selected minimum"], axis=1)
)
optima["δ*"] = optima["δ*"].map("{:.2f}".format)
table(
    optima.reset_index(drop=True).rename_axis(columns="draw"),
    "The winning setting in the simulated study, for six draws of the resamples.",
)

# %% tags=["remove-input"]
near = (errors["b632plus"] <= best["b632plus"] + 1 / len(study.y)).sum()
assert winners["k"].nunique() > 3
deltas = sorted(set(winners["delta"]))
delta_range = (
    f"stays at {deltas[0]:.2f}"
    if len(deltas) == 1
    else f"runs from {deltas[0]:.2f} to {deltas[-1]:.2f}"
)
say(f"""
The winning k runs from {winners["k"].min()} to {winners["k"].max()}, and the winning δ {delta_range}. The valley is flat: in our first sweep, {near} settings came within one sample's worth of error, 1/{len(study.y)}, of the best.
""")

# %% [markdown]
# ### In real studies
#
# We count the close settings in the same way.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

sweeps = stack_sweep_tables("errors")
if len(sweeps):
    n_samples, rows = stack_sweep_tables("facts")["n_samples"], {}
    for name, sweep in sweeps.groupby(level=0, sort=False):
        winner = rhsac.selected_minimum(sweep)
        close = sweep[
            sweep["b632plus"] <= winner["b632plus"] + 1 / n_samples[name]
        ]
        rows[name] = {
            "δ*": f"{winner['delta']:.2f}",
            "k*": winner["k"],
            "selected minimum": winner["b632plus"],
            "close settings": len(close),
            "their δ": f"{close['delta'].min():.2f} to {close['delta'].max():.2f}",
        }
    near_optima = pd.DataFrame.from_dict(rows, orient="index")
    table(
        near_optima,
        "Each real study's winner, and the settings that come within one sample's worth of error of it.",
    )
    say(
        f"From {near_optima['close settings'].min()} to {near_optima['close settings'].max()} settings are that close, the winner included."
    )
say(describe_sweep_sources())

# %% [markdown]
# The {doc}`results </book/results/delta_sweep>` take these sweeps further.
#
# ## Stated or chosen?
#
# Equation 15, the range of $\delta$ and the limit of 50 are {term}`stated`. The paper calls $k$ the "number of miRNAs"; for RH-SAC we read it as the number of clusters.
#
# The step of 0.01 and the rule for ties are {term}`chosen`. The nested estimate is our addition.
#
# ## Exercises
#
# ```{exercise} More settings, more luck
# :label: delta-coins
# In the example with coins, take $N$ settings in place of two. What is the mean of the least estimate? Work it out for $N = 5$. Are our 550 settings like 550 coins?
# ```

# %%
answer = ...  # the mean for N = 5, to three decimal places
check(answer, exercise="delta-coins")

# %% [markdown]
# ```{solution-start} delta-coins
# :class: dropdown
# ```

# %% [markdown]
# The least estimate is 0.4 only if all $N$ coins fall badly. So its mean is $0.2 + 0.2 / 2^N$.
#
# Our 550 estimates are not independent, as the coins are. They share their samples and resamples, and neighbouring settings give nearly the same model. They behave like a much smaller number of coins.

# %%
solution = 0.2 + 0.2 / 2**5

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Does a higher δ always give a smaller cluster?
# :label: delta-sparser
# The paper says that a higher $\delta$ makes a cluster sparser. Prove that the first *coarse* cluster can only shrink as $\delta$ rises. Then list the size of the first *finished* cluster in the simulated study for each $\delta$. Does it ever grow?
# ```

# %%
answer = ...  # a list of eleven sizes
check(answer, exercise="delta-sparser")

# %% [markdown]
# ```{solution-start} delta-sparser
# :class: dropdown
# ```

# %% [markdown]
# The first seed does not depend on $\delta$. A feature that passes a higher threshold passes a lower one, so the coarse clusters are nested.

# %%
methods = [rhsac.RHSAC(delta=delta) for delta in rhsac.DELTAS]
fits = [method.fit(study.X, study.y) for method in methods]
solution = [len(fit.clusters_[0]) for fit in fits]
print(solution)
assert (np.diff(solution) > 0).any()

# %% [markdown]
# So it can grow. Leaving out one early member changes the sum that every later candidate meets. The paper's claim is a tendency, not a law.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A simpler winner
# :label: delta-simpler
# If many settings are nearly as good, we may as well take a simple one. In `errors`, find the least $k$ among the settings whose B.632+ is within 0.02 of the selected minimum. Is the error at that setting an honest estimate?
# ```

# %%
answer = ...  # the least k
check(answer, exercise="delta-simpler")

# %% [markdown]
# ```{solution-start} delta-simpler
# :class: dropdown
# ```

# %%
good_enough = errors[errors["b632plus"] <= best["b632plus"] + 0.02]
solution = good_enough["k"].min()
print(f"k = {solution}, in place of {best['k']:.0f}")

# %% [markdown]
# No. This setting too was picked by looking at the estimates. Any rule for choosing, however modest, must go inside the nested loop if its error is to be quoted.

# %% [markdown]
# ```{solution-end}
# ```
