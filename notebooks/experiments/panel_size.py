# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: how few miRNAs will do?
#
# This notebook measures, on one cohort, the held-out AUC of panels of several sizes and of the
# methods that they are compared with. {doc}`/book/results/panel` puts the cohorts together.
#
# Change the parameters and run it here, or run `rhsac reproduce --only panel_size` for every cohort.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
sizes = [3, 5, 10, 20]  # the most miRNAs that a method may use
n_folds = 5
n_splits = 3  # repeats of the split into folds

# %%
import rhsac
from rhsac.evaluation.resampling import encode_samples, folds
from rhsac.experiments.panel_sizes import auc_by_size, get_installed_contenders
from rhsac.publish import results
from rhsac.validation import check_count

check_count("n_splits", n_splits)
for size in sizes:
    check_count("each of sizes", size, 2)
data = rhsac.load(study)
data

# %% [markdown]
# ## The methods
#
# abess is not installed with rhsac. The `bench` extra adds it to the comparison, and needs a C++ compiler.

# %%
contenders = get_installed_contenders()
list(contenders)

# %% [markdown]
# ## Held-out AUC
#
# Every method gets the same folds, and chooses its miRNAs afresh in each. A patient's samples
# always share a fold. A size of 0 means no limit.

# %%
_, codes, groups = encode_samples(data.y, data.groups, data.X)
fold_indices = [folds(codes, groups, n_folds, seed + split) for split in range(n_splits)]
aucs = auc_by_size(data.X.to_numpy(float), codes, groups, fold_indices, sizes, contenders)
aucs.pivot(index="method", columns="size", values="auc").round(3)

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "sizes": sizes,
    "n_folds": n_folds,
    "n_splits": n_splits,
    "methods": list(contenders),
}
results.save(out, data, experiment="panel_size", parameters=parameters, tables={"auc": aucs})
