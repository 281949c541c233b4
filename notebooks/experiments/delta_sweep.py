# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: the delta sweep
#
# This notebook repeats sections 3.1 and 3.2 of {cite:t}`paul2015` on one study. It estimates four
# error rates for every threshold $\delta$ and every number of clusters $k$, and describes the
# clusters. {doc}`/book/results/delta_sweep` draws the tables that it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only delta_sweep`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
deltas = [0.90, 0.91, 0.92, 0.93, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 1.00]
n_bootstraps = 50
n_clusters = 50

# %%
import rhsac
from rhsac.experiments import diagnostics
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.publish import results

data = rhsac.load(study)
X, y = data.X, data.y
data

# %% [markdown]
# ## The sweep
#
# RH-SAC is fitted again in every resample, and every $\delta$ sees the same resamples. If the study
# has groups, a resample draws whole groups.

# %%
resamples = rhsac.draw_resamples(y, n_bootstraps, groups=bootstrap_groups(data), random_state=seed)
errors = rhsac.delta_sweep(X, y, deltas=deltas, n_clusters=n_clusters, resamples=resamples)
tables = {"errors": errors}
best = rhsac.selected_minimum(errors)
best

# %% [markdown]
# The paper resamples samples even where two come from one patient. For such a study, sweep again
# with the patients kept whole.

# %%
if data.groups is not None and bootstrap_groups(data) is None:
    grouped = rhsac.draw_resamples(y, n_bootstraps, groups=data.groups, random_state=seed)
    tables["grouped_errors"] = rhsac.delta_sweep(
        X, y, deltas=deltas, n_clusters=n_clusters, resamples=grouped
    )

# %% [markdown]
# ## The clusters
#
# Their sizes are also measured at 0.995 and 0.999. Those two values take no part in the choice of
# $\delta^\star$.

# %%
model = rhsac.RHSAC(n_clusters, delta=best["delta"])
tables["representatives"] = diagnostics.representatives(model, X, y, resamples[0])
tables["resampled_sizes"] = diagnostics.resampled_sizes(X, y, resamples, deltas, n_clusters)
tables["sizes"] = diagnostics.cluster_sizes(X, y, deltas, n_clusters)
tables["sizes"].query("accept_ties")

# %% [markdown]
# ## The table itself
#
# The theory chapters use these: each feature's relevance beside its relevance by chance, the least
# similarity of two features, and what happens to the clusters after changes that ought not to
# matter.

# %%
tables["relevance"] = diagnostics.relevances(X, y, seed)
tables["facts"] = diagnostics.facts(X, y)
tables["fragility"] = diagnostics.fragility(X, y, random_state=seed)
tables["fragility"]

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "deltas": deltas,
    "n_bootstraps": n_bootstraps,
    "n_clusters": n_clusters,
}
results.save(out, data, experiment="delta_sweep", parameters=parameters, tables=tables)
