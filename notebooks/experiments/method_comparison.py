# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: the method comparison
#
# This notebook repeats section 3.3 of {cite:t}`paul2015` on one study, and adds controls and a
# nested error for every method. {doc}`/book/results/comparison` draws the tables that it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only method_comparison`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
n_clusters = 50  # the most clusters, features or components that a method may give
n_bootstraps = 50
n_folds = 5  # outer folds of the nested error
n_splits = 3  # repeats of the split into folds
inner_bootstraps = 10  # resamples inside each outer fold

# %%
from functools import partial

import rhsac
from rhsac.experiments import league
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_splits", n_splits)
data = rhsac.load(study)
data

# %% [markdown]
# ## The methods and the classifier
#
# This is the one cell to edit. Add any scikit-learn transformer whose outputs come best first, or a
# selector that has `scores_`. To tune one of its parameters, give a pair such as
# `(transformer, {"alpha": [0.1, 1, 10]})`. Keep `"RH-SAC"`: every difference is measured from it.

# %%
methods = rhsac.default_methods(n_clusters)
classifier = None  # the exact solution of SVC(kernel="linear", C=1)

# from sklearn.feature_selection import SelectKBest
# methods["F test"] = SelectKBest(k=20)

# from sklearn.neighbors import KNeighborsClassifier
# classifier = KNeighborsClassifier()

# %% [markdown]
# ## As the paper does it
#
# Every method sees the same resamples. Its parameter and its $k$ are those with the least B.632+.

# %%
errors, losses = rhsac.compare(
    data.X,
    data.y,
    methods=methods,
    n_bootstraps=n_bootstraps,
    groups=bootstrap_groups(data),
    classifier=classifier,
    random_state=seed,
    return_losses=True,
)
minima = league.minima(errors, losses, random_state=seed)
minima

# %% [markdown]
# ## With the tuning inside the test
#
# Every method gets the same outer folds, and is tuned again inside each. One split into folds can
# flatter a method, so there are several. A patient's samples always share a fold, even in a study
# whose resamples ignore patients.

# %%
compute_nested_error = partial(
    rhsac.nested_error,
    X=data.X,
    y=data.y,
    groups=data.groups,
    n_folds=n_folds,
    n_bootstraps=inner_bootstraps,
    protocol="paper",
    classifier=classifier,
)
nested_results = {
    name: [compute_nested_error(method, random_state=seed + split) for split in range(n_splits)]
    for name, method in methods.items()
}
nested = league.nested_rows(nested_results)
nested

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
    "classifier": classifier if classifier is None else repr(classifier),
}
tables = {"minima": minima, "nested": nested, "curves": league.tuned_curves(errors)}
results.save(out, data, experiment="method_comparison", parameters=parameters, tables=tables)
