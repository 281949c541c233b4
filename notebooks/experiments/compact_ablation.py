# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: what each part of the compact method adds
#
# The compact method is ours, not the paper's. This notebook switches off its parts, one at a time,
# and estimates the error of each variant on one study. {doc}`/notebooks/theory/12_compact` explains
# the parts and draws the table that is saved here.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only compact_ablation`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
n_bootstraps = 100
n_clusters = 10

# %%
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rhsac
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.publish import results

data = rhsac.load(study)
X, y = data.X, data.y
data

# %% [markdown]
# ## The variants
#
# Each of these lacks one part. "The ratio alone" lacks them all but the limit on size.

# %%
ablations = {
    "no shared noise": {"n_factors": 0},
    "covariances not shrunk": {"shrinkage": 0},
    "differences not shrunk": {"threshold": 0},
    "no trimming": {"trim": False},
    "no sample weights": {"focus": 1},
    "no pair weights": {"weight_pairs": False},
}
ablations["the ratio alone"] = {k: v for change in ablations.values() for k, v in change.items()}
ablations["no limit on size"] = {"max_size": X.shape[1]}

variants = {"compact": rhsac.CompactRHSAC(n_clusters)}
variants |= {name: rhsac.CompactRHSAC(n_clusters, **change) for name, change in ablations.items()}

# %% [markdown]
# Two more show where we started: the paper's method at its default $\delta$, on the values as given
# and on standardised ones.

# %%
variants["RH-SAC, standardised"] = make_pipeline(StandardScaler(), rhsac.RHSAC(n_clusters))
variants["RH-SAC"] = rhsac.RHSAC(n_clusters)

# %% [markdown]
# ## Errors
#
# Every variant is fitted again in every resample, and all see the same resamples. The empty `{}`
# says that nothing is tuned.

# %%
errors = rhsac.compare(
    X,
    y,
    methods={name: (method, {}) for name, method in variants.items()},
    n_bootstraps=n_bootstraps,
    groups=bootstrap_groups(data),
    random_state=seed,
)
errors = errors[["method", "k", "apparent", "b1", "b632plus", "n_features"]]
errors.pivot(index="method", columns="k", values="b632plus").loc[list(variants)].round(3)

# %% [markdown]
# A pipeline does not report how many features it uses, so we count those of its last step.

# %%
name = "RH-SAC, standardised"
pipeline = rhsac.make_model(variants[name], n_clusters).fit(X, y)["method"].transformer_
sizes = pipeline[-1].summary()["size"].cumsum().to_numpy()
errors.loc[errors["method"] == name, "n_features"] = sizes

# %% [markdown]
# ## Save

# %%
parameters = {"seed": seed, "n_bootstraps": n_bootstraps, "n_clusters": n_clusters}
tables = {"errors": errors.assign(n_classes=y.nunique())}
results.save(out, data, experiment="compact_ablation", parameters=parameters, tables=tables)
