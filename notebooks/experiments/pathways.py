# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Experiment: stability, pathways and neighbours
#
# This notebook repeats section 3.4 of {cite:t}`paul2015` on one study. It finds the miRNAs that the
# method keeps choosing, tests their targets against pathways, and asks whether the members of a
# cluster are neighbours on the genome. {doc}`/book/results/pathways` draws the tables that it saves.
#
# Change the parameters and run it here, or run `rhsac reproduce STUDY --only pathways`.

# %% tags=["parameters"]
study = "simulated"  # a study's name, or a directory written by Study.save
out = None  # the output directory; None means a new one under results/mine
seed = 0
method = "RHSAC"  # or CompactRHSAC, FRSAC, InfoGain, MRMR, Golub, RSMRMS, MuHEM
delta = None  # the method's tuned parameter (for MuHEM, its weight); None picks by least B.632+
k = None  # the number of clusters or features; None picks by least B.632+
n_bootstraps = 50
gene_sets = "KEGG"  # or "Reactome", or the absolute path of a GMT file
n_shuffles = 20  # repeats of the pathway test on permuted labels; 0 skips them
compare_methods = True  # also give every method's stability index

# %%
import pandas as pd

import rhsac
from rhsac.evaluation.stability import stability
from rhsac.experiments.pathways import describe, index_curves, neighbours, tuned
from rhsac.experiments.protocol import bootstrap_groups
from rhsac.methods.base import Clusterer
from rhsac.pathways.findings import pathway_findings
from rhsac.pathways.gene_sets import LIBRARIES, load_gene_sets
from rhsac.publish import results

if str(gene_sets).lower() not in LIBRARIES:
    load_gene_sets(gene_sets)  # a misspelt name or a bad file should stop the run now
data = rhsac.load(study)
X, y = data.X, data.y
resamples = rhsac.draw_resamples(y, n_bootstraps, groups=bootstrap_groups(data), random_state=seed)
data

# %% [markdown]
# ## The model
#
# Whatever the parameters leave open is picked as the paper picks it, by least B.632+ on these
# resamples.

# %%
model = tuned(method, data, resamples, k, delta)
model

# %% [markdown]
# ## Stability
#
# The paper's set is the miRNAs selected in every resample. When that set is empty, or over a fifth
# of the array, we take the 20 most frequent seeds instead.

# %%
selection = stability(model, X, y, positive=data.positive, resamples=resamples)
_, chosen = selection.chosen()
features = selection.features()
features["chosen"] = features["feature"].isin(chosen)
if data.truth is not None:
    features["planted"] = data.truth["cluster"].loc[features["feature"]].to_numpy() >= 0
tables = {"features": features, "pairs": selection.pairs()}
features.head(10)

# %% [markdown]
# Every method gets the same index on the same resamples. The one under study keeps its setting
# from above, and the others have their defaults.

# %%
if compare_methods:
    tables["methods"] = index_curves(model, data, resamples)

# %% [markdown]
# ## Pathways
#
# From here on the names must be human miRNAs, and the annotation files must be at hand. If they
# are not, the summary records why, and the tables above are still saved. Random sets of the same
# size show what each test finds when there is nothing to find.

# %%
findings = pathway_findings(data, chosen, gene_sets=gene_sets, random_state=seed)
findings.summary

# %% [markdown]
# So do the sets that the method itself gives when the labels are permuted.

# %%
findings = findings.with_control(
    model, data, n_shuffles=n_shuffles, n_bootstraps=n_bootstraps, random_state=seed
)
tables |= findings.tables

# %% [markdown]
# ## Neighbours on the genome
#
# RH-SAC visits candidates in column order, and arrays often list relatives side by side. So the
# test is repeated on fits to shuffled columns. At $\delta = 1$ nearly every cluster is one miRNA,
# so the comparison of methods takes RH-SAC at 0.99 instead.

# %%
if findings.summary["tested"] and isinstance(model, Clusterer):
    try:
        tables["neighbours"] = neighbours(model, data, compare_methods, seed)
    except rhsac.Unavailable as error:
        print("Neighbours were not tested.", error)

# %% [markdown]
# ## Save

# %%
parameters = {
    "seed": seed,
    "method": method,
    "delta": delta,
    "k": k,
    "n_bootstraps": n_bootstraps,
    "gene_sets": gene_sets,
    "n_shuffles": n_shuffles,
    "compare_methods": compare_methods,
}
tables = {"summary": pd.DataFrame([describe(model, selection) | findings.summary]), **tables}
results.save(out, data, experiment="pathways", parameters=parameters, tables=tables)
tables["summary"].T
