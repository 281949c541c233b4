# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: seeds, normalisations and slides
#
# The paper's prostate arrays reach this book through our preprocessing. This notebook tests how much
# the results depend on that, on the seed, and on the slides that the arrays lie on.
# {doc}`/book/studies/prostate_raw` draws the tables that it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce prostate_raw --only series_robustness`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0  # the first seed
n_seeds = 5
n_clusters = 50  # the most clusters or features that a method may give
n_bootstraps = 50
n_folds = 5  # outer folds of the nested error
n_splits = 3  # repeats of the split into folds
inner_bootstraps = 10  # resamples inside each outer fold

# %%
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

import rhsac
from rhsac.experiments import league, robustness
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.methods import registry
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_seeds", n_seeds)
check_count("n_splits", n_splits)
data = rhsac.load(study)
data

# %% [markdown]
# ## Table 2 for each seed and normalisation
#
# A seed gives the paper's seven methods the same resamples under every normalisation. No
# normalisation reads the labels.

# %%
methods = {entry.name: entry.make(n_clusters) for entry in registry.entries("paper", "comparator")}
options = {"methods": methods, "n_bootstraps": n_bootstraps, "groups": bootstrap_groups(data)}
runs = []
for normalisation, X in robustness.build_normalisations(data).items():
    for run_seed in range(seed, seed + n_seeds):
        errors, losses = rhsac.compare(
            X, data.y, random_state=run_seed, return_losses=True, **options
        )
        minima = league.minima(errors, losses, random_state=run_seed)
        runs.append(minima.assign(normalisation=normalisation, seed=run_seed))
columns = ["normalisation", "seed", "method", "parameter", "k", "b632plus"]
tables = {"minima": pd.concat(runs)[[*columns, "difference_low", "difference_high"]]}
tables["minima"].pivot_table("b632plus", ["normalisation", "seed"], "method", sort=False)

# %% [markdown]
# ## The slides
#
# This part needs a study that records each sample's slide and scan date. A decision tree on the
# slide alone predicts the commonest class of the training samples on the same slide. RH-SAC is
# then tested twice: with whole patients held out, as in {doc}`method_comparison`, and with whole slides.

# %%
if {"slide", "scan date"} <= set(data.samples):
    tree, slides = DecisionTreeClassifier(random_state=seed), data.samples["slide"]
    indicators = pd.get_dummies(slides, dtype=float)
    predictors = {
        ("The slide alone", "patients"): (tree, indicators, data.groups),
        ("RH-SAC", "patients"): (methods["RH-SAC"], data.X, data.groups),
        ("RH-SAC", "slides"): (methods["RH-SAC"], data.X, slides),
    }
    options = {"n_folds": n_folds, "n_bootstraps": inner_bootstraps, "protocol": "paper"}
    counts = []
    for (predictor, held_out), (method, X, groups) in predictors.items():
        splits = [
            rhsac.nested_error(
                method, X, data.y, groups=groups, random_state=seed + split, **options
            )
            for split in range(n_splits)
        ]
        by_slide = robustness.count_errors(data, splits)
        counts.append(by_slide.assign(predictor=predictor, held_out=held_out))
    tables["slide_errors"] = pd.concat(counts)
    tables["slides"] = robustness.count_samples(data)

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "n_seeds": n_seeds,
    "n_clusters": n_clusters,
    "n_bootstraps": n_bootstraps,
    "n_folds": n_folds,
    "n_splits": n_splits,
    "inner_bootstraps": inner_bootstraps,
}
results.save(out, data, experiment="series_robustness", parameters=parameters, tables=tables)
