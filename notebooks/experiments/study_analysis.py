# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: one method on one study
#
# This notebook asks whether a study's classes can be told apart, and by which features. It does
# what `rhsac analyze` does, and saves the tables that {doc}`/book/howto/own_study` shows.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only study_analysis`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
method = "CompactRHSAC"  # a clustering method or a selector
max_k = 10  # the most clusters, or selected features, that the classifier may use
n_permutations = 999

# %%
import pandas as pd

import rhsac
from rhsac.display import table
from rhsac.publish import results

data = rhsac.load(study)
data

# %% [markdown]
# ## Is there anything to find?
#
# Each sample is tested by models that never saw it, nor any sample of its group. Then the features
# and those held-out scores are tested against permuted labels, adjusting for confounders.

# %%
analysis = rhsac.analyze(data, method=method, max_k=max_k, permutations=n_permutations, seed=seed)
print(analysis)

# %% [markdown]
# ## Does anything else predict the class?

# %%
quality = analysis.tables["quality"]
table(quality, "Each quality measure and annotation field against the class.", index=False)

# %% [markdown]
# ## Which features?
#
# A method returns clusters whatever it is given, so members are listed only if something was found.

# %%
table(analysis.members, "The members.", index=False)

# %% [markdown]
# ## Save

# %%
parameters = {"seed": seed, "method": method, "max_k": max_k, "n_permutations": n_permutations}
table_names = ("summary", "held_out", "quality", "members", "sizes")
tables = {name: analysis.tables[name] for name in table_names if name in analysis.tables}
tables["verdict"] = pd.DataFrame({"line": str(analysis).splitlines()})
results.save(out, data, experiment="study_analysis", parameters=parameters, tables=tables)
