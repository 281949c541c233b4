# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How optimistic is the error?
#
# You test a signature on samples that it was not trained on, and it gets nine in ten right. Will it do as well on next year's patients?
#
# Only if nothing about the test samples shaped it. There are three easy ways to break that rule. This chapter breaks it in each way, on purpose, and measures the damage.

# %% tags=["remove-input"]
import pandas as pd

from rhsac.claims.collection import collect_real_results
from rhsac.claims.phrases import (
    format_flagged_studies,
    format_link,
    format_parameter,
    format_range,
    format_share,
    format_study_label,
    format_takeaways,
)
from rhsac.claims.tables import tabulate_error_estimates
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import say, show, table
from rhsac.experiments.optimism import (
    INDEPENDENT,
    LEAKED,
    MATCHED,
    MINIMUM,
    NESTED,
    REPLICATES,
    SPLIT,
)
from rhsac.figures.bias import plot_noise_estimates, plot_null_strips
from rhsac.plots.style import PANEL
from rhsac.publish import results

study_results = collect_real_results("optimism")
means = tabulate_error_estimates(study_results, collect_real_results("method_comparison")).round(3)
simulated = results.find("optimism", "simulated")
noise = simulated["noise"] if simulated else None

takeaways = []
if noise is not None:
    by_estimate = noise.groupby(["design", "estimate"], sort=False)["error"]
    noise_means = by_estimate.mean()
    takeaways += [
        f"""On noise the true error is 0.5. {format_link("Clustering before resampling", "optimism-leak")} reports
        {noise_means[INDEPENDENT, LEAKED]:.2f}.""",
        f"""The paper's {format_link("selected minimum", "optimism-minimum")} reports
        {noise_means[INDEPENDENT, MINIMUM]:.2f}, and the nested error {noise_means[INDEPENDENT, NESTED]:.2f}.""",
        f"""{format_link("Splitting a patient's samples", "optimism-patients")} takes the selected minimum on noise from
        {noise_means[REPLICATES, MINIMUM]:.2f} to {noise_means[REPLICATES, SPLIT]:.2f} for replicates, and from
        {noise_means[MATCHED, MINIMUM]:.2f} to {noise_means[MATCHED, SPLIT]:.2f} for matched pairs.""",
    ]
if study_results:
    gap = means[NESTED] - means[MINIMUM]
    takeaways.append(
        f"""The selected minimum is below the nested error in
        {format_link(format_share(gap > 0, "studies"), "optimism-studies")}. The median gap is {gap.median():.3f}."""
    )
if takeaways:
    say(format_takeaways(*takeaways))
say(
    f"{describe_missing_studies('optimism')} {describe_caveats(study_results)}"
    if study_results
    else describe_missing_experiment("optimism")
)

# %% [markdown]
# ## Start from noise
#
# To see whether an estimate is honest, we need a table whose true error is known. Pure noise is one. Its values have nothing to do with its two equal classes, so every classifier gets half of all new samples wrong.

# %%
import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import rhsac
from rhsac.display import check

X = np.random.RandomState(0).randn(40, 200).round(6)
y = np.repeat(["healthy", "tumour"], 20)

# %% [markdown]
# (optimism-leak)=
# ## Clustering before resampling
#
# Here is the first mistake. Find the clusters once, on all the samples. Then cross-validate a classifier on their representatives.

# %%
method = rhsac.RHSAC(n_clusters=10, delta=0.95)
representatives = method.fit_transform(X, y)
svm = SVC(kernel="linear")
leaky = 1 - cross_val_score(svm, representatives, y, cv=10).mean()

# %% [markdown]
# The classifier never sees a test sample. But the clusters did, labels and all. The cure is to put the clustering inside the model, so that each fold finds its own.

# %%
model = rhsac.make_model(method, k=10)
fair = 1 - cross_val_score(model, X, y, cv=10).mean()

# %% tags=["remove-input"]
assert leaky < fair
say(f"The first error is **{leaky:.2f}**, on noise. The second is **{fair:.2f}**.")

# %% [markdown]
# This is {term}`selection bias` {cite:p}`ambroise2002`. RH-SAC is prone to it, because it tries hundreds of miRNAs, with both signs, and keeps whichever suit the labels. The paper does not make this mistake: it clusters again in every resample.
#
# (optimism-minimum)=
# ## Reporting the best of many estimates
#
# The second mistake is quieter. Every B.632+ in a sweep is estimated without a leak. But each has some noise, and the paper reports the least of them. The winner is partly the luckiest.

# %%
best = rhsac.selected_minimum(rhsac.delta_sweep(X, y))
nested = rhsac.nested_error(rhsac.RHSAC(), X, y, protocol="paper")

# %% tags=["remove-input"]
say(f"""
    The least of {best["n_estimates"]} estimates is **{best["b632plus"]:.2f}**. The nested error is
    **{nested.error:.2f}**, with a 95% interval from {nested.low:.2f} to {nested.high:.2f}.
""")

# %% [markdown]
# The {term}`nested estimate` treats the choice of $\delta$ and $k$ as part of the training. It holds out a fold, runs the whole sweep on the rest, and lets the winner predict the fold.
#
# One table of 40 samples proves little. Look at the width of that interval: on a single table, either figure may be the lower. So the {doc}`experiment </notebooks/experiments/optimism>` draws many tables of this size. It gives each one fewer resamples and folds, to save time.

# %% tags=["remove-input"]
if noise is None:
    say(f"The tables of noise were {format_link('not run', 'studies-run')}.")
else:
    show(
        plot_noise_estimates(noise.query("design == @INDEPENDENT")),
        "Three estimates of an error that is known to be 0.5. A dot is one table of noise, and a "
        "black bar is the mean. 'Clustered first' is a selected minimum too, so it makes both mistakes.",
        f"Strip plots. The means are {noise_means[INDEPENDENT, LEAKED]:.2f} for clustering first, "
        f"{noise_means[INDEPENDENT, MINIMUM]:.2f} for the selected minimum and "
        f"{noise_means[INDEPENDENT, NESTED]:.2f} for the nested error.",
    )
    summary = by_estimate.agg(["mean", "sem", "size"]).loc[INDEPENDENT]
    for name, subject in ((NESTED, "The nested error"), (MINIMUM, "The selected minimum")):
        mean, sem, size = summary.loc[name]
        direction = "below" if mean < 0.5 else "above"
        comparison = (
            f"is clearly {direction}" if abs(mean - 0.5) > 2 * sem else "cannot be told from"
        )
        say(f"""
            {subject} averages {mean:.3f} over {size:.0f} tables, with a standard error of {sem:.3f}.
            That {comparison} the truth.
        """)

# %% [markdown]
# The choice of the least is not the only cause. B.632+ gives the apparent error some weight whenever B1 is below the no-information rate, and that too pulls it down on noise.
#
# (optimism-patients)=
# ## Splitting a patient's samples
#
# Two samples from one patient are alike, whatever their class. If one is in the training set and the other in the test set, the classifier can recognise the patient.
#
# What that does to the error depends on the design. In the noise below, each patient gives two samples that share half of their variance. **Replicates** have the same class. A **matched** pair has one of each class, like a tumour and the normal tissue beside it.

# %% tags=["remove-input"]
if noise is not None:
    show(
        [
            plot_noise_estimates(noise[noise["design"] == design], PANEL)
            for design in (REPLICATES, MATCHED)
        ],
        "The selected minimum on noise. In the upper row of each panel the resamples split patients, "
        "and in the lower they keep them whole.",
        "Strip plots for replicates and for matched pairs, each with patients split and kept whole.",
    )
    shift = {
        design: noise_means[design, SPLIT] - noise_means[design, MINIMUM]
        for design in (REPLICATES, MATCHED)
    }
    clauses = {
        design: f"{'lowers' if change < 0 else 'raises'} the estimate from {noise_means[design, MINIMUM]:.2f} to {noise_means[design, SPLIT]:.2f}"
        for design, change in shift.items()
    }
    say(f"Splitting replicates {clauses[REPLICATES]}. Splitting matched pairs {clauses[MATCHED]}.")

# %% [markdown]
# Either way, the estimate answers the wrong question: new samples will come from new patients. Pass `groups=` to any of the library's estimates, and a patient is never on both sides. Two of the paper's three series hold matched pairs, and its text does not say that it kept them together.
#
# (optimism-studies)=
# ## On the studies
#
# On a real study the true error is unknown, and the nested error is our best guess at it. It is a little pessimistic, since each of its models is trained without one fold. So its gap to the selected minimum may overstate the optimism.

# %% tags=["remove-input"]
if study_results:
    table(
        means[[MINIMUM, NESTED, LEAKED, SPLIT]].rename(format_study_label),
        "Four estimates of RH-SAC's error. Only a study with paired samples can split patients; the "
        "other three estimates keep them whole.",
    )
    say(f"""
        Clustering first gives a lower figure than the selected minimum in
        {format_share(means[LEAKED] < means[MINIMUM], "studies")}. The selected minimum is in turn below the
        nested error in {format_share(gap > 0)}. The gap is widest on `{gap.idxmax()}`, at {gap.max():.3f}.
    """)
    repeats = pd.concat(
        result["estimates"].pivot(index="seed", columns="estimate", values="error")
        for result in study_results.values()
    )
    say(f"""
        The experiment repeats this with {format_parameter(study_results, "n_repeats", "draw")} of the resamples for each
        study, and {format_parameter(study_results, "n_folds", "fold")}. The selected minimum is the lower in
        {format_share(repeats[MINIMUM] < repeats[NESTED], "repeats")}.
    """)
    split = (means[SPLIT] - means[MINIMUM]).dropna()
    if len(split):
        say(f"""
            Patients can be split on {format_flagged_studies(split.notna())}. Doing so changes the selected minimum
            by {format_range(split, "+z.3f")}.
        """)

# %% [markdown]
# A nested estimate cannot undo a leak that happened before the table was saved. If the miRNAs in a file were chosen with its labels, every estimate here is optimistic.
#
# (optimism-permutation)=
# ## Is there anything there at all?
#
# A biased figure can still give a fair test. Shuffle the labels, run the whole sweep again, and take its selected minimum. That figure has the same bias, and no signal. Repeat, and see where the true labels fall.
#
# With $B$ shuffles, of which $b$ do at least as well as the true labels,
#
# $$
# p = \frac{1 + b}{1 + B}.
# $$

# %%
quick = {"n_permutations": 19, "n_bootstraps": 10, "protocol": "paper"}
test = rhsac.permutation_test(rhsac.RHSAC(), X, y, **quick)

# %% tags=["remove-input"]
say(f"""
    On our noise, with these fewer resamples, the true labels give {test.observed:.2f} and the shuffles {format_range(test.null, ".2f")}. So
    $p = {test.p_value:.2f}$.
""")
if study_results:
    tests = pd.concat(
        {study: result["permutation"] for study, result in study_results.items()}
    ).droplevel(1)
    show(
        plot_null_strips(
            {
                change: (result["null"]["error"], tests.loc[change, "observed"])
                for change, result in study_results.items()
            },
            "Selected minimum",
            "shuffled labels",
            "true labels",
        ),
        f"The selected minimum with {format_parameter(study_results, 'n_permutations', 'shuffle')} of the labels, and "
        f"with the true ones. Every sweep here has {format_parameter(study_results, 'inner_bootstraps', 'resample')}. "
        "Paired samples swap labels only within a patient.",
        "A row for each study of the errors with shuffled labels, and a diamond at the error "
        "with the true labels.",
    )
    say(f"""
        The p-value is {format_range(tests["p_value"], ".2f")}, and is below 0.05 in
        {format_share(tests["p_value"] < 0.05, "studies")}. It cannot go below $1 / (1 + B)$.
    """)

# %% [markdown]
# A small p-value says that the table knows something about the labels. It does not say what. A batch effect that follows the classes passes this test just as biology does, unless {ref}`the shuffles keep to the batches <traps-batch>`.
#
# (which-error)=
# ## Which error is the error?
#
# One method on one study has up to three figures in this book. They answer different questions.
#
# | Figure | Where | What it is |
# |---|---|---|
# | Selected minimum | Table 1, Table 2 | The paper's own figure: the least B.632+ of a sweep. It is there to be compared with the paper. |
# | Nested error | Table 2, and the atlas | The share of held-out samples that are wrong, with the paper's SVM and the paper's tuning done inside each fold: `protocol="paper"`. |
# | The report's error | {doc}`rhsac analyze </book/howto/own_study>` | Also held out, but it is not bound to the paper's protocol. It has its own classifier, tuning and repeated folds, and weighs the classes equally. |
#
# The last two belong to different models, and so they differ, most of all when one class is rare.
#
# ## Exercises
#
# ```{exercise} The luckiest of a thousand
# :label: optimism-luckiest
#
# Suppose that 1,000 classifiers each guess the classes of 40 samples by tossing a coin. What is the expected error of the best of them? Simulate it, or use the binomial distribution. Why is a real sweep's selected minimum on noise not as low?
# ```

# %%
answer = ...
check(answer, exercise="optimism-luckiest")

# %% [markdown]
# ```{solution-start} optimism-luckiest
# :class: dropdown
# ```

# %%
mistakes = np.random.RandomState(0).binomial(40, 0.5, size=(2000, 1000))
solution = mistakes.min(axis=1).mean() / 40
print(f"{solution:.3f}")

# %% [markdown]
# These guesses are independent. A sweep's estimates are not: neighbouring settings share most of their clusters, and all share the resamples. Each also averages over many resamples. So a sweep has far fewer real chances to be lucky.
#
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Find the leak
# :label: optimism-find-leak
#
# A colleague picks the ten best miRNAs by Golub's score, and is pleased with the error below. Change the code so that the estimate is fair. Keep the ten folds, and use `rhsac.make_model`.
# ```

# %%
top_ten = rhsac.Golub(10).fit_transform(X, y)
print(round(1 - cross_val_score(svm, top_ten, y, cv=10).mean(), 2))

answer = ...
check(answer, exercise="optimism-find-leak")

# %% [markdown]
# ```{solution-start} optimism-find-leak
# :class: dropdown
# ```
#
# Golub's score reads the labels, so it belongs inside each fold.

# %%
pipeline = rhsac.make_model(rhsac.Golub(), k=10)
solution = 1 - cross_val_score(pipeline, X, y, cv=10).mean()
print(f"{solution:.3f}")

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A p-value by hand
# :label: optimism-p-value
#
# `test.observed` holds the error with the true labels, and `test.null` the errors of the shuffles. Compute the p-value from them. Why does the formula add 1 above and below?
# ```

# %%
answer = ...
check(answer, exercise="optimism-p-value")

# %% [markdown]
# ```{solution-start} optimism-p-value
# :class: dropdown
# ```

# %%
solution = (1 + (test.null <= test.observed).sum()) / (1 + len(test.null))
print(f"{solution:.3f}")

# %% [markdown]
# If the labels mean nothing, the true ones are just one more shuffle, so they are counted too. Without the 1, a few shuffles could give $p = 0$, which no finite test can show.
#
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} Worse than guessing
# :label: optimism-matched
#
# Take noise in matched pairs, and let the resamples split them. A nearest-neighbour classifier then gets almost every test sample wrong whose partner is in the training set. Why? What does it do with replicates?
# ```
#
# ```{solution} optimism-matched
# :class: dropdown
#
# A test sample's nearest neighbour is its partner, since they come from one patient. In a matched pair the partner always has the other class, so the answer is wrong. A replicate's partner always has the same class, so the answer is right. In both cases the classifier has recognised the patient, and learnt nothing about the disease.
# ```

# %% [markdown]
# ## Conclusion
#
# Use the selected minimum to choose $\delta$ and $k$, and for nothing else. Report:
#
# 1. A held-out error and its interval, with all tuning inside the folds and patients kept whole.
# 2. Beside it, the error of guessing.
# 3. The permutation p-value, if the two are close.
