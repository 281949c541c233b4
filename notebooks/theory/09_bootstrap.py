# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The bootstrap: from apparent error to B.632+
#
# We have clusters, and a classifier built on them. The pathologist asks her second question.
#
# **How often will it be wrong about the next patient?**
#
# The straight answer is to collect a few hundred new biopsies and count. She has sixty, and we have used them all.
#
# This chapter gets an answer from those sixty. It takes four attempts, and each repairs a fault in the one before.
#
# ```{admonition} Key takeaways
# :class: tip
# - The error on the training samples, {ref}`AE <bootstrap-apparent>`, is far too low.
# - {ref}`B1 <bootstrap-b1>` tests each sample only on models that never saw it. It tends to be too high.
# - {ref}`B.632+ <bootstrap-plus>` mixes the two, and trusts AE less the more the model overfits.
# - {ref}`Every step that saw the labels <bootstrap-leak>` must be repeated in each resample. No formula can repair a leak.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports, and the running example.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import rhsac
from rhsac.display import check, say, show, table
from rhsac.plots.style import BLUE, NARROW, VERMILION, use_style
from rhsac.plots.sweep import plot_error_curves
from rhsac.plots.teaching import plot_estimates
from rhsac.toy import running_example
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

use_style()
X, y = running_example()

# %% tags=["remove-cell"]
table(X.join(y), "The running example.")

# %% [markdown]
# ## The model
#
# The paper feeds the first $k$ representatives to a **support vector machine**, or SVM. Ours is linear: it draws the flat boundary that leaves the widest margin between the classes, allowing a few samples on the wrong side.
#
# By *the model* we mean the whole chain, from a table to a diagnosis.

# %%
model = rhsac.make_model(rhsac.RHSAC(delta=0.95), k=5)
list(model.named_steps)

# %% [markdown]
# It fills in any missing values, which we call *gaps*. Then it clusters, {term}`standardises <standardise>` each representative, and classifies.
#
# Its **true error** is the share of new patients that it would get wrong. That is what we want to estimate.
#
# An SVM is too much to fit on paper. So for the running example we use a simpler rule, on miRNA A alone: find each class's mean, and cut half-way between them.
#
# (bootstrap-apparent)=
# ## First attempt: the apparent error
#
# Fit the rule to all the samples, and count its mistakes on those same samples. This is the {term}`apparent error`, AE.
#
# The healthy mean of A is 3.5 and the tumour mean is 7, so the cut is at 5.25. That gets s4 and s5 wrong, and $\mathrm{AE} = 2/8$.

# %%
x, is_tumour = X["A"].to_numpy(), (y == "tumour").to_numpy()


def fit_cutoff(rows):
    """Half-way between the class means of the given rows."""
    values, tumour = x[rows], is_tumour[rows]
    return (values[tumour].mean() + values[~tumour].mean()) / 2


predicted = x > fit_cutoff(np.arange(8))
apparent = np.mean(predicted != is_tumour)
assert fit_cutoff(np.arange(8)) == 5.25 and apparent == 2 / 8

# %% [markdown]
# This is like setting an examination from the worked examples. The more flexible the model, the more it flatters. In the {ref}`first chapter <mirnas-price>`, RH-SAC did splendidly on the samples that it had seen, and they were pure noise.
#
# (bootstrap-b1)=
# ## Second attempt: test on samples left out
#
# We need samples that the model has not seen. The **bootstrap** makes some.
#
# Draw $n$ samples from our $n$, *with replacement*. This is a {term}`resample`. Some samples come up twice or more, and some not at all.
#
# Fit the model to the resample, and test it on the samples that were left out. Then do it again.
#
# Here are four resamples, written out by hand so that you can follow them.

# %%
drawn = [
    [1, 1, 2, 4, 5, 5, 7, 8],  # s1 twice, s2, s4, s5 twice, s7, s8
    [2, 3, 3, 4, 6, 7, 7, 8],
    [1, 3, 3, 3, 5, 6, 6, 8],
    [1, 2, 4, 4, 4, 6, 7, 7],
]
resamples = np.array(drawn) - 1  # NumPy counts rows from 0

left_out = np.array([~np.isin(np.arange(8), rows) for rows in resamples])
wrong = np.array([(x > fit_cutoff(rows)) != is_tumour for rows in resamples])

# %% tags=["hide-input"]
figure, ax = plt.subplots(figsize=(NARROW, 2.7))
ax.pcolormesh(
    np.where(left_out, 0, 0.15), cmap="Greys", vmin=0, vmax=1, ec="white", lw=2
)
for (b, j), out in np.ndenumerate(left_out):
    word, colour = ("wrong", VERMILION) if wrong[b, j] else ("right", BLUE)
    text = word if out else f"×{(resamples[b] == j).sum()}"
    ax.text(
        j + 0.5,
        b + 0.5,
        text,
        ha="center",
        va="center",
        c=colour if out else "0.3",
        size=9,
    )
ax.set_xticks(
    np.arange(8) + 0.5,
    [f"{name}\nA={value}" for name, value in X["A"].items()],
)
ax.set_yticks(
    np.arange(4) + 0.5,
    [f"cut {fit_cutoff(rows):.1f}" for rows in resamples],
)
ax.set(
    ylim=(4, 0),
    xlabel="sample (s1 to s4 healthy, s5 to s8 tumour)",
    ylabel="resample",
)
ax.tick_params(length=0)
ax.spines[:].set_visible(False)
assert fit_cutoff(resamples[0]) == 4.375
show(
    figure,
    "Four resamples. A grey cell says how often a sample was drawn. A white cell is a sample left out, with the result of its test.",
    "A grid of four resamples by eight samples. When left out, s4 and s5 are always wrong, s3 is wrong once in two, and the rest are right.",
)

# %% [markdown]
# Follow the first row. Its healthy values are 1, 1, 2, 6 and its tumour values are 4, 4, 8, 9. Their means are 2.5 and 6.25, so the cut is at 4.375. Of the two samples left out, s3 is wrongly called a tumour and s6 is right.
#
# Now read down the columns. Sample s3 was tested twice and was wrong once, so its error is $1/2$. Samples s4 and s5 were always wrong, and the others never.
#
# The mean of these eight errors is the *leave-one-out bootstrap* error, {term}`B1`:
#
# $$
# \mathrm{B1} = \frac{1}{n} \sum_{j=1}^n \frac{\text{tests that } s_j \text{ failed}}{\text{tests of } s_j}.
# $$

# %%
per_sample = (wrong & left_out).sum(axis=0) / left_out.sum(axis=0)
b1 = per_sample.mean()

assert list(per_sample) == [0, 0, 0.5, 1, 1, 0, 0, 0] and b1 == 2.5 / 8
assert wrong[left_out].mean() == 4 / 10  # pooling the tests differs

# %% [markdown]
# We average within each sample first, so that every patient counts once, however often chance left them out. A sample that was never left out is skipped.
#
# ```{note}
# {term}`Cross-validation <cross-validation>` also tests on samples left out, and we use it in the next chapter. But one round of it tests each sample only once. The bootstrap tests each many times, with many different models, which gives a steadier answer in a small study.
# ```
#
# ## Third attempt: why 0.632?
#
# B1 is honest, but it tests a handicapped model.
#
# ```{prf:proposition} A resample holds about 63% of the samples
# :label: bootstrap-share
# The chance that a given sample is in a resample is $1 - (1 - 1/n)^n$, which tends to $1 - 1/e \approx 0.632$.
# ```
#
# ```{prf:proof}
# Each draw misses the sample with chance $1 - 1/n$, and the $n$ draws are independent. The limit is the standard one, $(1 - 1/n)^n \to 1/e$.
# ```
#
# So each of B1's models learns from about two thirds of the patients. It will tend to do worse than the model that learns from them all.
#
# AE is too low and B1 is too high, so the truth should lie between them. But where?
#
# A test is easy when the sample is close to some training sample. AE's tests are at distance zero.
#
# B1's tests are too far away. A resample has only 0.632 times as many different samples as the study, so they lie further apart. On a line, a new patient would be about 0.632 times as far from the study as a sample left out is from its resample.
#
# If error grows in step with that distance, we should go that share of the way from AE to B1 {cite:p}`efron1997`:
#
# $$
# \mathrm{B.632} = 0.368\,\mathrm{AE} + 0.632\,\mathrm{B1}.
# $$
#
# That argument is a rule of thumb, not a theorem, and it is easy to break.
#
# Take the *nearest neighbour* rule, which gives a sample the label of the closest training sample. Each training sample is its own nearest neighbour, so AE is 0.
#
# Now let the labels be coin tosses. The true error is $1/2$, and so is B1. But $\mathrm{B.632} = 0.632 \times 0.5 = 0.316$. It reports skill where there is none.
#
# (bootstrap-plus)=
# ## Fourth attempt: measure the overfitting
#
# The fault is that AE kept its weight when it had nothing to say. To notice that, we need to know what *no skill* looks like.
#
# Suppose that the model's answers had nothing to do with the labels. Let $p_i$ be the share of the samples in class $i$, and $q_i$ the share that the full model assigns to class $i$.
#
# A sample is in class $i$ with chance $p_i$, and is then called something else with chance $1 - q_i$. So the error would be
#
# $$
# \hat\gamma = \sum_{i=1}^c p_i\,(1 - q_i).
# $$
#
# This is the {term}`no-information rate`. The paper calls it $\gamma$; we add a hat, because it is unrelated to the dependency $\gamma$ of Eq. 7.
#
# Now we have a scale. A model *overfits* when it learns accidents of its own samples, which will not come again. If B1 equals AE, the model has not overfitted at all. If B1 is as bad as $\hat\gamma$, all its apparent skill was overfitting. The **relative overfitting rate** says where we are between the two:
#
# $$
# \rho = \frac{\mathrm{B1} - \mathrm{AE}}{\hat\gamma - \mathrm{AE}}.
# $$
#
# The scale shows what was wrong with the third attempt. Error cannot go on growing in step with distance, because it levels off at $\hat\gamma$.
#
# So suppose instead that the *odds* $\rho / (1 - \rho)$ grow in step with distance. They have no ceiling. A new patient is 0.632 times as far away as B1's tests, and so has odds of $0.632\,\rho / (1 - \rho)$.
#
# Odds of $o$ mean a share of $o / (1 + o)$. So a new patient's place on the scale is
#
# $$
# \frac{0.632\,\rho}{1 - \rho + 0.632\,\rho} = w \rho,
# $$
#
# where
#
# $$
# w = \frac{0.632}{1 - 0.368\,\rho}.
# $$
#
# This is Efron and Tibshirani's weight. It is 0.632 when $\rho = 0$, and 1 when $\rho = 1$. The argument with odds is our own way to reach it, and is still a rule of thumb.
#
# B1's own place is $\rho$, so we go a share $w$ of the way from AE to B1. The estimate is called {term}`B.632+`:
#
# $$
# \mathrm{B.632}{+} = (1 - w)\,\mathrm{AE} + w\,\mathrm{B1}.
# $$
#
# For the nearest neighbour on coin tosses, $\rho = 1$ and $w = 1$. The estimate is $1/2$, as it should be.
#
# In the running example, half the samples are in each class, and the rule calls half of them tumours. So $\hat\gamma = 1/2$. Then $\rho = (0.3125 - 0.25) / (0.5 - 0.25) = 1/4$, the weight is 0.696, and B.632+ is 0.294.

# %%
p, q = is_tumour.mean(), predicted.mean()
no_information = p * (1 - q) + (1 - p) * q

rho = (b1 - apparent) / (no_information - apparent)
w = 0.632 / (1 - 0.368 * rho)
estimate = (1 - w) * apparent + w * b1
assert rho == 1 / 4 and round(w, 3) == 0.696 and round(estimate, 3) == 0.294

# %% [markdown]
# The library does all of this in one call. `AllFeatures` passes A on as it is, and our rule is scikit-learn's `NearestCentroid`.

# %%
rates = ["apparent", "b1", "no_information", "b632plus"]
curve = rhsac.error_curve(
    rhsac.AllFeatures(),
    X[["A"]],
    y,
    resamples=resamples,
    classifier=NearestCentroid(),
)

assert np.allclose(curve[rates], [apparent, b1, no_information, estimate])

# %% [markdown]
# ### When B1 is out of range
#
# By chance, B1 can come out below AE or above $\hat\gamma$. The full definition keeps $\rho$ between 0 and 1.
#
# Let $\mathrm{B1}' = \min(\mathrm{B1}, \hat\gamma)$. Put $\rho = (\mathrm{B1}' - \mathrm{AE}) / (\hat\gamma - \mathrm{AE})$ if $\mathrm{B1}' > \mathrm{AE}$, and $\rho = 0$ otherwise. Then B.632+ is
#
# $$
# \mathrm{B.632} + (w - 0.632)\,(\mathrm{B1}' - \mathrm{AE}).
# $$
#
# When B1 is in range, this is the formula above, rearranged. One consequence will matter when we test the paper's claims.
#
# ```{prf:proposition} The order of the four rates
# :label: bootstrap-order
# If $\mathrm{AE} < \mathrm{B1} < \hat\gamma$, then $\mathrm{AE} < \mathrm{B.632}{+} < \mathrm{B1}$.
# ```
#
# ```{prf:proof}
# Here $0 < \rho < 1$, so $0.632 < w < 1$. A weighted mean with such a weight lies strictly between its two ends.
# ```
#
# The paper observes that B.632+ lies between AE and B1, and takes this to show that it corrects their biases. But it lies there by construction. To see whether it is *accurate*, we must compare it with the truth.
#
# ## At full size
#
# First, the four rates for the simulated study, with the paper's 50 resamples. RH-SAC is run afresh on each.

# %%
study = rhsac.simulate()
method = rhsac.RHSAC(n_clusters=20, delta=0.99)
curve = rhsac.error_curve(method, study.X, study.y)

# %% tags=["hide-input"]
show(
    plot_error_curves(curve),
    "The four error rates in the simulated study, at δ = 0.99, against the number of clusters k. The line marked γ is the no-information rate. The star marks the least B.632+.",
    "Four curves against the number of clusters. From the top: the no-information rate, flat at one half; B1; B.632+; and the apparent error, which falls to about 0.",
)

# %% tags=["remove-input"]
last = curve.iloc[-1]
assert last["apparent"] < 0.05 < last["b632plus"] < last["b1"]
say(f"""
The apparent error falls as clusters are added, and ends at {last["apparent"]:.2f}. The samples left out are less impressed: B1 ends at {last["b1"]:.2f}.

B.632+ runs between the two, nearer to B1, and ends at {last["b632plus"]:.2f}.
""")

# %% [markdown]
# ### Which is right?
#
# In a simulation we can find out. We make a population of 4,000 patients, and draw a study of 60 from it. We estimate the error from those 60, and then measure it on everybody else.

# %%
population = rhsac.simulate(n_samples=4000)


def measure_bias(method, draw):
    chosen = np.random.RandomState(draw).permutation(4000) < 60
    X, y = population.X[chosen], population.y[chosen]
    estimates = rhsac.error_curve(method, X, y, random_state=draw).iloc[-1]
    model = rhsac.make_model(method, k=method.n_clusters).fit(X, y)
    truth = 1 - model.score(population.X[~chosen], population.y[~chosen])
    return estimates[["apparent", "b1", "b632plus"]] - truth


# %% [markdown]
# We do this twenty times, for each of two thresholds.

# %%
biases = {}
for delta in (0.95, 0.99):
    method = rhsac.RHSAC(n_clusters=10, delta=delta)
    biases[delta] = pd.DataFrame(
        measure_bias(method, draw) for draw in range(20)
    )

# %% tags=["hide-input"]
names = {"apparent": "AE", "b1": "B1", "b632plus": "B.632+"}
panels = {
    f"δ = {delta}, ten clusters": bias.rename(columns=names)
    for delta, bias in biases.items()
}
show(
    plot_estimates(
        panels,
        truth=0,
        xlabel="estimate less true error (left of 0 is optimistic)",
    ),
    "How far each estimate misses the true error. A point is one simulated study, and a bar is the mean.",
    "The apparent error lies far left of zero in every study. B1 and B.632+ scatter around zero, with B.632+ to the left of B1.",
)

# %% tags=["remove-input"]
low, high = (bias.mean() for bias in biases.values())
pooled = pd.concat(biases)
assert (pooled["apparent"] < 0).all() and pooled["b1"].mean() > 0
say(f"""
The apparent error is too low in every study, by {-pooled["apparent"].mean():.2f} on average.

At δ = 0.95, B1 misses by {low["b1"]:+.3f} on average and B.632+ by {low["b632plus"]:+.3f}. At δ = 0.99 the figures are {high["b1"]:+.3f} and {high["b632plus"]:+.3f}. So B.632+ is a fair compromise, but it is not free of bias, and its bias depends on the model.

Look at the scatter too. From one study to the next, the miss of B.632+ has a standard deviation of {pooled["b632plus"].groupby(level=0).std().mean():.2f}. With sixty samples, the second decimal place of an error rate is mostly luck.
""")

# %% [markdown]
# ### In real studies
#
# Here we cannot know the true error. We can still see how much the apparent error leaves out.

# %% tags=["remove-input"]
from rhsac.claims.collection import stack_sweep_tables
from rhsac.claims.text import describe_sweep_sources

errors = stack_sweep_tables("errors")
if len(errors):
    fixed = errors[(errors["delta"] == 0.99) & (errors["k"] == 10)]
    table(
        fixed[["apparent", "b632plus", "b1", "no_information"]].rename(
            columns=names | {"no_information": "no information"}
        ),
        "The four rates at δ = 0.99 with ten clusters.",
    )
    gap = fixed["b632plus"] - fixed["apparent"]
    say(
        f"To report the apparent error in place of B.632+ would take from {gap.min():.2f} to {gap.max():.2f} off the error rate."
    )
say(describe_sweep_sources())

# %% [markdown]
# (bootstrap-leak)=
# ## What can go wrong
#
# ### Clustering once, outside the loop
#
# It would save time to cluster once, on all the samples, and resample only the classifier. Let us make that mistake on purpose, with pure noise. The true error is $1/2$.

# %%
noise = rhsac.simulate(effect=0, n_blocks=0)
method = rhsac.RHSAC(n_clusters=10, delta=0.95)

representatives = method.fit_transform(noise.X, noise.y)  # sees every label
leaky = rhsac.error_curve(rhsac.AllFeatures(), representatives, noise.y)

unbiased = rhsac.error_curve(method, noise.X, noise.y)

# %% tags=["remove-input"]
leaky, unbiased = leaky.iloc[-1], unbiased.iloc[-1]
assert leaky["b632plus"] < 0.15 and unbiased["b632plus"] > 0.4
say(f"""
The short cut gives a B.632+ of **{leaky["b632plus"]:.2f}**. Clustering afresh in each resample gives **{unbiased["b632plus"]:.2f}**.
""")

# %% [markdown]
# The samples that were "left out" had already helped to choose the clusters. This is {term}`selection bias`, and it has produced published error rates near zero {cite:p}`ambroise2002`.
#
# The paper avoids it, and so does `error_curve`. Filling gaps and standardising are learnt inside each resample too.
#
# ### Two samples from one patient
#
# Samples from one patient resemble each other. If one is drawn and its twin is left out, the test is not on a stranger.
#
# To see the effect, we list each noise sample twice.

# %%
twice = np.repeat(np.arange(len(noise.y)), 2)
X_twice, y_twice = noise.X.to_numpy()[twice], noise.y.to_numpy()[twice]

by_sample = rhsac.error_curve(method, X_twice, y_twice).iloc[-1]
by_patient = rhsac.error_curve(method, X_twice, y_twice, groups=twice).iloc[-1]

# %% tags=["remove-input"]
assert by_sample["b632plus"] < 0.3 and by_patient["b632plus"] > 0.4
say(f"""
Resampling samples gives {by_sample["b632plus"]:.2f}. With `groups`, whole patients are drawn, and the estimate goes back to {by_patient["b632plus"]:.2f}.
""")

# %% [markdown]
# There is a third way to fool ourselves, and it is the subject of the {doc}`next chapter <10_choosing_delta>`.
#
# ## Stated or chosen?
#
# The paper {term}`states <stated>` that it uses B.632+, an SVM and 50 resamples, and that it clusters each resample afresh.
#
# We {term}`chose <chosen>` the linear SVM, its penalty $C = 1$ for samples inside the margin, the standardising, and the handling of gaps and patients. A resample that lacks a class is drawn again. The {doc}`full list </book/reference/choices>` has the details.
#
# ## Exercises
#
# ```{exercise} B.632+ by hand
# :label: bootstrap-hand
# A model has AE = 0, B1 = 0.2 and a no-information rate of 0.5. Find $\rho$, $w$ and B.632+.
# ```

# %%
answer = ...  # B.632+, to three decimal places
check(answer, exercise="bootstrap-hand")

# %% [markdown]
# ```{solution-start} bootstrap-hand
# :class: dropdown
# ```

# %%
rho = (0.2 - 0) / (0.5 - 0)
w = 0.632 / (1 - 0.368 * rho)
solution = w * 0.2
print(f"rho {rho}, w {w:.3f}, B.632+ {solution:.3f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} No information is not always one half
# :label: bootstrap-unequal
# Show that with two equal classes, $\hat\gamma = 1/2$ whatever the model predicts.
#
# Then take 113 tumours and 28 healthy samples, as in the paper's prostate study, and a model with AE = 0. Find $\hat\gamma$. Is a B.632+ of 0.2 a good result there?
# ```

# %%
answer = ...  # the no-information rate
check(answer, exercise="bootstrap-unequal")

# %% [markdown]
# ```{solution-start} bootstrap-unequal
# :class: dropdown
# ```

# %% [markdown]
# With $p_1 = p_2 = 1/2$, the rate is $\tfrac12 (1 - q_1) + \tfrac12 (1 - q_2)$, and $q_1 + q_2 = 1$.
#
# If AE = 0 then $q_i = p_i$, so $\hat\gamma = 2 p_1 p_2$.

# %%
solution = 2 * (113 / 141) * (28 / 141)
print(f"no information {solution:.3f}, always tumour {28 / 141:.3f}")

# %% [markdown]
# An error of 0.2 is well below $\hat\gamma$, yet it is no better than calling every sample a tumour. Always compare with that rule too.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Break B.632
# :label: bootstrap-break
# Run the nearest neighbour rule, `KNeighborsClassifier(1)`, on all the features of `noise`. Work out B.632 from its AE and B1, and compare it with B.632+.
# ```

# %%
answer = ...  # B.632, without the plus
check(answer, exercise="bootstrap-break")

# %% [markdown]
# ```{solution-start} bootstrap-break
# :class: dropdown
# ```

# %%
every, rule = rhsac.AllFeatures(), KNeighborsClassifier(1)
curve = rhsac.error_curve(every, noise.X, noise.y, classifier=rule)
nearest = curve.iloc[0]
solution = 0.368 * nearest["apparent"] + 0.632 * nearest["b1"]
print(f"B.632 {solution:.2f}, B.632+ {nearest['b632plus']:.2f}")
assert abs(nearest["b632plus"] - 0.5) < abs(solution - 0.5)

# %% [markdown]
# B.632+ is much nearer to the true error of one half.

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Are 50 resamples enough?
# :label: bootstrap-enough
# With 100 samples and 50 resamples, how often is a given sample tested, on average? What is the chance that it is never tested?
# ```

# %%
answer = ...  # the mean number of tests
check(answer, exercise="bootstrap-enough")

# %% [markdown]
# ```{solution-start} bootstrap-enough
# :class: dropdown
# ```

# %%
out = (1 - 1 / 100) ** 100
solution = 50 * out
print(f"{solution:.1f} tests; none with chance {(1 - out) ** 50:.0e}")

# %% [markdown]
# So every sample gets a say. More resamples would steady the estimate from one draw of them to the next. They would not shrink the scatter between studies, which comes from having few patients.

# %% [markdown]
# ```{solution-end}
# ```
