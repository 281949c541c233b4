# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A panel
#
# A hospital laboratory will measure five miRNAs, not five hundred. It has no whole array to normalise them by, and no two tubes hold the same amount of RNA.
#
# This chapter turns the signed cluster into a test for that laboratory. **The method is ours, not the paper's**, and plays no part in our verdicts on the paper.
#
# **Can a few miRNAs give an answer with no normalisation at all?**
#
# ```{admonition} Key takeaways
# :class: tip
# - A score ignores the amount of RNA exactly when {ref}`its weights sum to zero <panel-balance>`. A panel is one signed cluster whose two sides balance.
# - The best such weights, and {ref}`what the balance costs <panel-weights>`, each take one line of algebra.
# - Members must be {ref}`reliably detected <panel-trust>`, and abundant ones are trusted more.
# - A panel always looks good on the samples that chose it. So its {ref}`probabilities and cut-off <panel-calibration>` come from samples that did not.
# - {doc}`On real cohorts </book/results/panel>` we test it against the lasso, a standard way to pick a few features, and carry it from one platform to another.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.methods.panel.estimator import find_substitutes
from rhsac.plots.teaching import plot_intervals
from rhsac.toy import running_example
from scipy.special import expit

X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# (panel-balance)=
# ## Two sides that balance
#
# Put twice as much RNA in a tube, and every miRNA in it doubles. On the log scale that adds one constant $t$ to all of the sample's values. Sequencing depth and a scanner's brightness do the same.
#
# In the running example, RH-SAC's first cluster is A − B + D + E, and the {doc}`compact cluster <12_compact>` is E − B. Both separate the classes. Now let the tubes be filled unevenly.

# %%
amount = np.array([4, 0, 2, 3, -3, 0, -2, -4])
uneven = X.add(amount, axis=0)
cluster, pair = "A - B + D + E", "E - B"

# %% tags=["hide-input"]
sums = pd.DataFrame(
    {
        "A − B + D + E": X.eval(cluster),
        "A − B + D + E, uneven tubes": uneven.eval(cluster),
        "E − B, even or uneven": uneven.eval(pair),
    }
)
assert uneven.eval(pair).equals(X.eval(pair))
assert (rhsac.relevance(sums, y) == 1).tolist() == [True, False, True]
show(
    plot_intervals(sums, y, "signed sum", sharex=False),
    "Two signed sums of the running example. Each row has its own scale.",
    "The sum of four miRNAs separates the classes until the tubes are uneven, and then they overlap. E minus B separates them either way.",
)

# %% [markdown]
# The first sum has three plus signs and one minus, so it moves by $2t$. The second has one of each, and does not move.
#
# Give member $j$ any weight $w_j$, in place of a sign. A sample with log values $x$ gets the score $w^\top x + b$.
#
# ```{prf:proposition} Balance
# :label: panel-zero-sum
# The score is the same for every amount of RNA if and only if $\sum_j w_j = 0$.
# ```
#
# ```{prf:proof}
# Adding $t$ to every value adds $t \sum_j w_j$ to the score.
# ```
#
# We call such a set of members and weights a {term}`panel`. Its score is the log of a ratio: the members with positive weights, over those with negative ones. Each side is the other's reference.
#
# The constraint is not ours. It is that of {cite:t}`lin2014`, as cited by the R package zeroSum {cite:p}`altenbuchinger2017`, which uses it for molecular data.
#
# A compact cluster does not balance in general, even with as many plus signs as minus. It adds z-scores, so its weights on the log values are $\pm 1 / \mathrm{sd}_j$.
#
# (panel-weights)=
# ## The best balanced weights
#
# We keep {ref}`the compact cluster's ratio <compact-ratio>`. Let $d$ hold the members' gaps between the class means, and $W$ their covariances within the classes, now on the log values themselves. Each class counts for half of $W$, whatever its size.
#
# $$
# J(w) = \frac{(w^\top d)^2}{w^\top W w}.
# $$
#
# Scaling $w$ does not change $J$. So we may as well maximise $2 w^\top d - w^\top W w$, whose greatest value along any direction is that direction's $J$.
#
# With free weights the answer is Fisher's, $w = W^{-1} d$. To make them balance, subtract $2 \mu \, \mathbf{1}^\top w$ with a Lagrange multiplier $\mu$, where $\mathbf{1}$ is a vector of ones. Setting the gradient to zero gives
#
# $$
# w = W^{-1} (d - \mu \mathbf{1}), \qquad \mu = \frac{\mathbf{1}^\top W^{-1} d}{\mathbf{1}^\top W^{-1} \mathbf{1}}.
# $$
#
# Here $\mu$ is a weighted mean of the gaps. It is the part of the class difference that all the members share, which no panel can tell from a fuller tube. The ratio becomes
#
# $$
# J = d^\top W^{-1} d \; - \; \mu^2 \, \mathbf{1}^\top W^{-1} \mathbf{1}.
# $$
#
# The first term is Fisher's. The second is the price of the balance.


# %%
def balance_weights(d, W):
    """The best weights that sum to zero, and their ratio."""
    free = np.linalg.solve(W, d)
    level = np.linalg.solve(W, np.ones(len(d)))
    w = free - level * free.sum() / level.sum()
    return w, w @ d


# %% [markdown]
# Try it by hand on three independent miRNAs of variance 1, with gaps 3, 2 and 1. Then $\mu = 2$ and $w = (1, 0, -1)$. Fisher's ratio is $9 + 4 + 1 = 14$, the price is $4 \times 3 = 12$, and only 2 is left.
#
# Turn the last gap round, to $-1$, and Fisher's ratio is still 14. But far more of it survives.

# %%
for gaps in [(3, 2, 1), (3, 2, -1)]:
    w, J = balance_weights(np.array(gaps), np.eye(3))
    print(f"gaps {gaps}: weights {w.round(2)}, ratio {J:.2f}")

# %% [markdown]
# So the best markers one by one need not make the best panel. It needs miRNAs that move in opposite directions, or some that stay still.
#
# (panel-trust)=
# ## Which miRNAs to trust
#
# **A member must be detected.** A count of zero, or a well that never amplified, sits on the table's floor. Doubling the RNA does not lift it by one, so it breaks the balance. We take a floor to be the least value of a miRNA or of a sample, if it occurs there more than once. A member must be above it in 80% of some class, and in half of all samples.
#
# **Weights are shrunk.** Among hundreds of miRNAs, some cancel each other's noise by luck. So we add a *ridge* to each variance in $W$, as if every miRNA had more noise of its own than it showed. For a panel of $p$ members and $n$ samples,
#
# $$
# \begin{aligned}
# \tilde W_{jj} &= W_{jj} + \lambda \, v_j \, e^{-0.6 \, a_j}, \\
# \lambda &= (0.3 + 0.04 \, p) \sqrt{100 / n}.
# \end{aligned}
# $$
#
# Here $v_j$ is the miRNA's variance over all the samples, once each sample's level is taken away. That level is a mean of its values in which steady miRNAs count for most.
#
# **Abundant miRNAs are shrunk less.** A miRNA near the limit of detection is mostly noise, and tables hold many such. A wide gap in one of them is more likely to be luck. So $a_j$ is the miRNA's mean log value, as a z-score among all the table's values, and held within ±2.


# %%
def compute_ridge(X, p):
    v = pd.Series(1.0, X.columns)
    for _ in range(2):
        X = X.sub(np.average(X, axis=1, weights=1 / v), axis=0)
        v = X.var(ddof=0)
    means = X.mean()
    a = (means - means.mean()) / X.to_numpy().std()
    strength = (0.3 + 0.04 * p) * np.sqrt(100 / len(X))
    return strength * v * np.exp(-0.6 * a.clip(-2, 2))


# %% [markdown]
# ## Choosing the members
#
# As before, we add the candidate that gives the highest ratio, and repeat. But one miRNA cannot balance, so the best {term}`seed` alone may lead nowhere. We grow three members from each of the five best seeds, and go on from the best of those trios.
#
# In a panel of five or fewer, one poor member matters. So each member in turn then steps out, and the best candidate takes its place. That is often the same one.


# %%
def grow_panel(members, size, d, W):
    def compute_ratio(trial):
        return balance_weights(d[trial], W[np.ix_(trial, trial)])[1]

    while len(members) < size:
        others = np.setdiff1d(range(len(d)), members)
        members = max(([*members, j] for j in others), key=compute_ratio)
    return compute_ratio(members), members


# %%
def choose_members(p, d, W):
    seeds = np.argsort(-(d**2) / np.diag(W))[:5]
    _, members = max(grow_panel([seed], 3, d, W) for seed in seeds)
    _, members = grow_panel(members, p, d, W)
    for _ in range(p if p <= 5 else 0):
        _, members = grow_panel(members[1:], p, d, W)
    return members


# %% [markdown]
# Here it is on the simulated study, whose classes are of equal size.

# %%
study = rhsac.simulate()
means = study.X.groupby(study.y).mean()
d = (means.iloc[1] - means.iloc[0]).to_numpy()
residuals = study.X - means.loc[study.y].to_numpy()
W = np.cov(residuals.T, ddof=0) + np.diag(compute_ridge(study.X, 5))

members = choose_members(5, d, W)
w, _ = balance_weights(d[members], W[np.ix_(members, members)])

# %% [markdown]
# The library chooses the same members, and gives them the same weights up to one factor.

# %%
panel = rhsac.Panel(n_features=5).fit(study.X, study.y)
weights = pd.Series(panel.coef_[0], panel.selected_)

assert set(members) == set(panel.selected_)
factors = weights[members] / w
assert np.allclose(factors, factors.mean(), rtol=1e-3)

# %% tags=["remove-input"]
names = study.X.columns
codes = np.unique(study.y, return_inverse=True)[1]
substitutes = find_substitutes(
    study.X.to_numpy(copy=True), codes, panel.selected_, count=1
)
table(
    pd.DataFrame(
        {
            "weight": weights.to_numpy(),
            "gap": d[panel.selected_],
            "best stand-in": names[substitutes["stand_in"]],
            "fit kept": substitutes["kept"].map("{:.0%}".format).to_numpy(),
        },
        index=names[panel.selected_].rename(None),
    ),
    "The simulated study's panel. The last column is the share of the fit that is kept when the stand-in replaces the member.",
    digits=2,
)
assert substitutes["kept"].min() > 0.9
say(f"""
No member is indispensable: each has a stand-in that keeps at least {np.floor(100 * substitutes["kept"].min()):.0f}% of the fit. That helps when an assay fails in the laboratory. It also warns us that other patients would have given other members.
""")

# %% [markdown]
# The library never forms all of $W$. Each new member costs one pass over the table, which updates every candidate's ratio at once. So its {doc}`time </book/reference/speed>` grows in step with the number of miRNAs.
#
# With more than two classes there is still one set of members. Each class gets its own balanced weights, with its mean in place of $d$, and the highest score wins. The search then maximises the share of the classes' variance that the members explain. With two classes that share is $J / (J + 4)$, so it is the same search.
#
# (panel-calibration)=
# ## From a score to a probability
#
# If the classes were normal, with the covariances $\tilde W$ that we measured, then $w^\top x$ less its value midway between the class means would be the log odds. But we chose the members *because* their gaps were wide.
#
# See what that does on pure noise, where the right answer is always one half.

# %%
noise = rhsac.simulate(260, 1000, effect=0, n_blocks=0)
known = np.r_[:15, -15:0]
old, labels = noise.X.iloc[known], noise.y.iloc[known]
new = noise.X.drop(old.index)
panel = rhsac.Panel(n_features=5).fit(old, labels)

# %% tags=["hide-input"]
chosen = old.columns[panel.selected_]
centres = old[chosen].groupby(labels).mean()
spread = (old[chosen] - centres.loc[labels].to_numpy()).cov(ddof=0)
plain, _ = balance_weights(
    centres.diff().iloc[1], spread + np.diag(compute_ridge(old, 5)[chosen])
)
naive = expit((new[chosen] - centres.mean()) @ plain)
confidence = np.maximum(naive, 1 - naive).mean()
calibrated = panel.predict_proba(new).max(axis=1).mean()
accuracy = panel.score(new, noise.y[new.index])
assert calibrated < 0.6 < confidence and abs(accuracy - 0.5) < 0.1
say(f"""
The panel gets {panel.score(old, labels):.0%} of its own {len(old)} samples right, and {accuracy:.0%} of the {len(new)} new ones. The formula above would be {confidence:.0%} sure of its answers on those, on average. The library's probabilities are **{calibrated:.0%}** sure.
""")

# %% [markdown]
# The library deals the training samples into three folds. It chooses a panel afresh without each fold, and scores the samples left out. A logistic regression on those scores, with the classes weighted equally and the labels softened as in Platt's method, settles two things.
#
# - **The scale.** This is the regression's slope, which we keep above zero and at most 8. On noise it is small, and the probabilities stay near one half.
# - **The {term}`cut-off`.** The search overfits the smaller class more, so new samples drift towards the larger one. The regression's offset measures that drift. We take away two thirds of it, since overfitting falls as $1 / n$ and the folds' panels had two thirds of the samples.
#
# Neither changes how two classes are ranked. The folds' panels are a little worse than the final one, so the probabilities err towards doubt.
#
# ## What can go wrong
#
# **Only a shift of the whole sample cancels.** Another platform also moves each miRNA by its own amount, since no two probes bind alike. The last exercise shows what survives that.
#
# **The values must be logs, as measured.** On raw counts a fuller tube multiplies, and does not add. Standardising each miRNA first destroys the balance and hides its abundance. For {term}`Ct` values, give their negatives.
#
# **The probabilities assume equally common classes.** In screening, where the disease is rare, most positive calls may be false.
#
# **Replicates fool the calibration**, as they fool any {term}`cross-validation`. Pass `groups=` to `fit`.
#
# ## Stated or chosen?
#
# The paper states the signed cluster, grown from a seed. Everything else here is our own choice. The results chapter says {ref}`how the constants were set <panel-design>`.
#
# ## Exercises
#
# ```{exercise} The price of a reference
# :label: panel-price
# A marker has a gap of 2. Each of $r$ references has none. All are independent, with variance 1 within classes, and there is no ridge. Alone, the marker's ratio is 4. What is the best balanced ratio with one reference, and with four?
# ```

# %%
answer = ...  # the two ratios, as a list
check(answer, exercise="panel-price")

# %% [markdown]
# ```{solution-start} panel-price
# :class: dropdown
# ```

# %% [markdown]
# The mean gap is $\mu = 2 / (r + 1)$, so $J = 4 - 4 / (r + 1)$. One reference costs half of the ratio, since it adds as much noise as the marker has. Four share the negative weight, and their noise averages out.

# %%
solution = [
    balance_weights(np.r_[2, np.zeros(r)], np.eye(r + 1))[1] for r in (1, 4)
]

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Fisher finds the balance
# :label: panel-limit
# Take three independent miRNAs of variance 1, with gaps 3, 2 and 1. Let the amount of RNA add a variance $\tau$ that they all share, so that $W = I + \tau \mathbf{1}\mathbf{1}^\top$. What is the sum of Fisher's *free* weights, $W^{-1} d$, at $\tau = 1$? What happens to those weights as $\tau$ grows?
# ```

# %%
answer = ...  # the sum of the free weights at tau = 1
check(answer, exercise="panel-limit")

# %% [markdown]
# ```{solution-start} panel-limit
# :class: dropdown
# ```

# %% [markdown]
# Since $W \mathbf{1} = (1 + 3 \tau) \mathbf{1}$, the weights sum to $6 / (1 + 3 \tau)$. As $\tau$ grows that falls to zero, and they tend to the panel's $(1, 0, -1)$. A panel is Fisher's discriminant for someone who knows nothing of the amount of RNA.

# %%
solution = np.linalg.solve(np.eye(3) + 1, [3, 2, 1]).sum()

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Another platform
# :label: panel-platform
# A panel has the weights $(1.5, -0.5, -1)$. A second platform reads its members higher by 3, 1 and 2, in every sample. By how much does each score change? What happens to the {term}`AUC`, and to the number of samples that are called positive?
# ```

# %%
answer = ...  # the change in each score
check(answer, exercise="panel-platform")

# %% [markdown]
# ```{solution-start} panel-platform
# :class: dropdown
# ```

# %% [markdown]
# Every score rises by the same 2. The order of the samples stays, and so does the AUC. But the odds are multiplied by $e^2$, and more samples pass the cut-off. So a panel that moves to another platform can keep its ranking, yet {ref}`needs a new cut-off <panel-transfer>`.

# %%
solution = np.dot([1.5, -0.5, -1], [3, 1, 2])

# %% [markdown]
# ```{solution-end}
# ```
