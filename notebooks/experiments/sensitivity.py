# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: how much the reading matters
#
# The paper leaves some things unsaid, and its resamples are random. This notebook repeats the delta
# sweep on one study over several seeds, and with one choice changed at a time.
# {doc}`/book/results/sensitivity` draws the tables that it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only sensitivity`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0  # the first seed
n_seeds = 10
deltas = [0.90, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 1.00]
n_bootstraps = 50
n_clusters = 50
rbf_seeds = 2  # the RBF kernel is far slower, so it gets fewer seeds and resamples
rbf_bootstraps = 10

# %%
from functools import partial

from sklearn.svm import SVC

import rhsac
from rhsac.experiments import sensitivity
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_seeds", n_seeds)
check_count("rbf_seeds", rbf_seeds)
data = rhsac.load(study)
data

# %% [markdown]
# ## One sweep
#
# With only a seed, this is the sweep of {doc}`delta_sweep`. Each other argument changes one choice.


# %%
def run_sweep(seed, method=rhsac.RHSAC, accept_ties=True, shuffle=False, **options):
    X = sensitivity.shuffle_columns(data.X, seed) if shuffle else data.X
    tuned = (method(n_clusters, accept_ties=accept_ties), {"delta": deltas})
    options = {"n_bootstraps": n_bootstraps, "groups": bootstrap_groups(data), **options}
    return rhsac.error_curve(tuned, X, data.y, random_state=seed, **options)


# %% [markdown]
# ## The variants
#
# A seed gives every variant the same resamples. Standardising is learnt inside each resample. The
# RBF kernel is to be compared with the linear one on equally few resamples.

# %%
variants = {
    "baseline": run_sweep,
    "strict improvement": partial(run_sweep, accept_ties=False),
    "shuffled columns": partial(run_sweep, shuffle=True),
    "standardised": partial(run_sweep, method=sensitivity.StandardisedRHSAC),
    "few resamples": partial(run_sweep, n_bootstraps=rbf_bootstraps),
}
seeds = range(seed, seed + n_seeds)
sweeps = {name: sensitivity.repeat(variant, seeds) for name, variant in variants.items()}

rbf = partial(run_sweep, n_bootstraps=rbf_bootstraps, classifier=SVC(kernel="rbf"))
sweeps["RBF kernel"] = sensitivity.repeat(rbf, seeds[:rbf_seeds])

# %%
minima = sensitivity.selected_minima(sweeps)
minima.groupby("variant", sort=False)[["delta", "k", "b632plus"]].agg(["min", "median", "max"])

# %% [markdown]
# ## Save
#
# The baseline's curves are kept for every seed, so that the scorecard can tell whether a claim
# depends on it.

# %%
parameters = {
    "seed": seed,
    "n_seeds": n_seeds,
    "deltas": deltas,
    "n_bootstraps": n_bootstraps,
    "n_clusters": n_clusters,
    "rbf_seeds": rbf_seeds,
    "rbf_bootstraps": rbf_bootstraps,
}
tables = {
    "minima": minima,
    "curves": sensitivity.best_curves(sweeps["baseline"]),
    "profiles": sensitivity.profiles(sweeps["baseline"]),
}
results.save(out, data, experiment="sensitivity", parameters=parameters, tables=tables)
