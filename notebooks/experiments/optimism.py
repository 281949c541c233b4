# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: how optimistic is the error?
#
# This notebook estimates RH-SAC's error on one study in up to four ways, two of them wrong on
# purpose, and tests it against permuted labels. {doc}`/book/results/optimism` draws the tables that
# it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only optimism`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0  # the first seed
n_repeats = 5  # seeds for each estimate
n_clusters = 50
n_bootstraps = 50
n_folds = 10  # outer folds of the nested error
inner_bootstraps = 10  # resamples inside each outer fold, and for each permutation of the labels
n_permutations = 99
n_noise_tables = 40  # only with a simulated study

# %%
import pandas as pd

import rhsac
from rhsac.experiments import optimism
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_repeats", n_repeats)
data = rhsac.load(study)
data

# %% [markdown]
# ## The estimates
#
# - **Clustered first**: RH-SAC sees every sample, and only the classifier is resampled.
# - **Patients split**: resamples draw samples, so one patient can be on both sides. Only a study
#   with several samples from a patient has this row.
# - **Selected minimum**: the least B.632+ over $\delta$ and $k$, with patients kept whole.
# - **Nested**: $\delta$ and $k$ are chosen without the samples that test them.

# %%
estimator = optimism.Estimates(
    data.X, data.y, data.groups, n_clusters, n_bootstraps, n_folds, inner_bootstraps
)
estimates = pd.concat(estimator.table(repeat) for repeat in range(seed, seed + n_repeats))
estimates.groupby("estimate", sort=False)["error"].agg(["min", "mean", "max"])

# %% [markdown]
# ## Permuted labels
#
# Every permutation repeats the whole sweep, and takes its own selected minimum.

# %%
test = rhsac.permutation_test(
    rhsac.RHSAC(n_clusters),
    data.X,
    data.y,
    groups=data.groups,
    n_permutations=n_permutations,
    n_bootstraps=inner_bootstraps,
    protocol="paper",
    random_state=seed,
)
tables = {
    "estimates": estimates,
    "permutation": pd.DataFrame({"observed": [test.observed], "p_value": [test.p_value]}),
    "null": pd.DataFrame({"error": test.null}),
}
test

# %% [markdown]
# ## Pure noise
#
# Noise has a known error: one half. These tables owe nothing to the study, so they are drawn only
# with the simulated one.

# %%
if data.kind == "simulated":
    tables["noise"] = optimism.on_noise(n_noise_tables, seed)

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "n_repeats": n_repeats,
    "n_clusters": n_clusters,
    "n_bootstraps": n_bootstraps,
    "n_folds": n_folds,
    "inner_bootstraps": inner_bootstraps,
    "n_permutations": n_permutations,
    "n_noise_tables": n_noise_tables,
}
results.save(out, data, experiment="optimism", parameters=parameters, tables=tables)
