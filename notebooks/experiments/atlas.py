# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: one cohort of the atlas
#
# This notebook scores every method on one cohort, by the paper's selected minimum and by nested
# error. {doc}`/book/results/atlas` judges them over all the cohorts.
#
# Change the parameters and run it here, or run `rhsac reproduce --only atlas` for every cohort.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
n_clusters = 50  # the most clusters, features or components that a method may give
n_bootstraps = 50  # resamples of the selected minimum
n_folds = 5  # outer folds of the nested error
n_splits = 3  # repeats of the split into folds
inner_bootstraps = 10  # resamples inside each outer fold

# %%
from functools import partial

import rhsac
from rhsac.experiments import atlas
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.methods import registry
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_splits", n_splits)
data = rhsac.load(study)
methods = atlas.contenders(n_clusters)
data

# %% [markdown]
# ## As the paper does it
#
# Every method sees the same resamples. The three baselines are left out here: they tune themselves,
# so there is no minimum to select.

# %%
errors = rhsac.compare(
    data.X,
    data.y,
    methods={name: m for name, m in methods.items() if name not in registry.names("baseline")},
    n_bootstraps=n_bootstraps,
    groups=bootstrap_groups(data),
    random_state=seed,
)

# %% [markdown]
# ## With the tuning inside the test
#
# Every method gets the same outer folds, and is tuned again inside each. A patient's samples always
# share a fold.

# %%
compute_nested_error = partial(
    rhsac.nested_error,
    X=data.X,
    y=data.y,
    groups=data.groups,
    n_folds=n_folds,
    n_bootstraps=inner_bootstraps,
    protocol="paper",
)
nested_results = {
    name: [compute_nested_error(method, random_state=seed + split) for split in range(n_splits)]
    for name, method in methods.items()
}
rows = atlas.fold_rows(nested_results).merge(atlas.minimum_rows(errors), on="method", how="left")
rows

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "n_clusters": n_clusters,
    "n_bootstraps": n_bootstraps,
    "n_folds": n_folds,
    "n_splits": n_splits,
    "inner_bootstraps": inner_bootstraps,
}
sweep = errors[errors["method"] == "RH-SAC"]
tables = {
    "methods": rows,
    "deltas": atlas.delta_rows(sweep, nested_results["RH-SAC"]),
    "curve": atlas.curve_rows(sweep),
    "size": atlas.size_row(data),
}
results.save(out, data, experiment="atlas", parameters=parameters, tables=tables)
