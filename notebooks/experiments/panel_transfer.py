# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: a panel in another cohort
#
# This notebook builds a panel on one cohort, and tests it on a second that asks the same question
# on another platform. {doc}`/book/results/panel` shows the results.
#
# Change the parameters and run it here, or run `rhsac reproduce --only panel_transfer`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
other = ""  # the cohort to test on, named as the study is; by default the study's partner
size = 5  # the most miRNAs in the panel

# %%
import rhsac
from rhsac.experiments.panel_transfer import get_partner, two_platforms
from rhsac.publish import results

data = rhsac.load(study)
data

# %% [markdown]
# ## The two cohorts
#
# A study with no partner is split in two, and each miRNA of the second half is shifted by a random
# amount, as if another platform had measured it.

# %%
other = other or get_partner(data.name)
first, second = (data, rhsac.load(other)) if other else two_platforms(data, seed)
second

# %% [markdown]
# ## Build, then test
#
# The panel is chosen among the miRNAs that both cohorts measure. None of the second cohort's labels
# is read until the panel is fixed.

# %%
analysis = rhsac.analyze(first, panel=size, for_study=second, seed=seed, n_jobs=1)
validation = rhsac.validate(analysis.model, second, recalibrate=True)
validation.summary.T

# %% [markdown]
# ## Save

# %%
rates = ["auc", "auc_low", "auc_high", "balanced_error"]
validation_columns = ["n_samples", *rates, "recalibrated_balanced_error", "shifted"]
tables = {
    "home": analysis.summary[rates].assign(n_samples=len(first.y), found=analysis.found),
    "away": validation.summary[validation_columns].assign(study=second.name),
    "scores": validation.held_out[["label", "score", "wrong"]].round(4),
    "members": validation.members[["feature", "matched", "change_in_study", "change"]].round(4),
}
parameters = {"seed": seed, "other": other, "size": size}
results.save(out, data, experiment="panel_transfer", parameters=parameters, tables=tables)
