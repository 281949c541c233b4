# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The studies
#
# `rhsac.load(name)` makes each study from its public files, and stops if the classes are not the
# expected size. No data file is shipped with the project. Results and cautions are on
# {doc}`each study's page </book/studies/overview>`; the atlas's cohorts have their cautions below.
#
# | Kind | What it is | Its results |
# |---|---|---|
# | Paper | One of the three GEO series of {cite:t}`paul2015` | Computed when the book is built with a network |
# | Companion | Another real study, on which every experiment runs. It never stands in for a paper study | Stored with the book |
# | Atlas | A real study that serves the comparisons across cohorts | Stored with the book |
# | Simulated | Synthetic, so its truth is known | Computed in every build |

# %% tags=["remove-input"]
from html import escape

import pandas as pd

from rhsac import load
from rhsac.data.catalog.recipes import ALL_RECIPES, ATLAS, COHORTS
from rhsac.display import say, show_collapsed, table


def format_source(name, recipe):
    links = ", ".join(f'<a href="{file.url}">{escape(file.name)}</a>' for file in recipe.files)
    credit = recipe.credit or f"the submitters of {recipe.accession}"
    terms = "; ".join(dict.fromkeys(file.terms for file in recipe.files))
    text = escape(f"{recipe.title}. {recipe.description} Data: {credit}. Terms: {terms}.")
    return f'<p style="overflow-wrap: anywhere"><code>{name}</code>: {text} {links}</p>'


def show_studies(kind, caption):
    recipes = {name: recipe for name, recipe in ALL_RECIPES.items() if recipe.kind == kind}
    rows = {
        name + "\u00a0*" * bool(recipe.origin): {
            "classes": ", ".join(f"{label} {n}" for label, n in recipe.counts.items()),
            "specimen": recipe.specimen,
            "assay": recipe.technology,
        }
        for name, recipe in recipes.items()
    }
    table(pd.DataFrame(rows).T, caption)
    for origin in dict.fromkeys(recipe.origin for recipe in recipes.values() if recipe.origin):
        say(f"\\* {origin}")
    show_collapsed(
        "Descriptions, credit, terms and files", *(format_source(*item) for item in recipes.items())
    )


# %% [markdown]
# ## The paper's series

# %% tags=["remove-input"]
show_studies("paper", "The paper's series, with the samples in each class.")

# %% [markdown]
# The values are used as deposited, and those of GSE17846 are probably not logarithms. Control
# probes and viral miRNAs stay in; `study.notes` counts them, and says what the values seem to be.
# Samples are resampled one by one, as in the paper. Where they are paired, the book also reports
# the error with whole patients resampled.
#
# These recipes have been tested on synthetic series of the same shape, not on GEO's own files. They
# take the classes from a field that splits the samples into the expected counts and names at
# least one class, such as `HC` or `affected`. Initials, such as `N_1` and `T_1`, count only if
# both classes have them. The notes say which field it was. GEO edits its files, so an unexpected
# number of features is only noted.
#
# (studies-sheet)=
# ### If a series stops
#
# If no field gives the classes, or two disagree, the recipe stops and lists the fields. The rest of
# the book still builds. Settle it with a sample sheet:
#
# ```bash
# rhsac inspect GSE28700 --sheet sheets/GSE28700_samples.csv
# # Fill in its column "class" with the names above; a blank leaves a sample out.
# RHSAC_DATA=sheets rhsac book
# ```
#
# A file named `<accession>_samples.csv`, under `RHSAC_DATA` or in the cache, overrides GEO's
# annotation for every command. Its column `patient`, if filled in, gives the pairs. The counts
# may differ from the recipe's by two samples a class, as may those of annotation that names both
# classes in words; the study's notes report it.
# In Python, `rhsac.load("stomach", samples=...)` takes any sheet.
#
# (studies-raw)=
# ### GSE21036 from its raw arrays
#
# `prostate_raw` is the paper's arrays under our preprocessing, and its results come with the book.
# The arrays are the work of {cite:t}`taylor2010`.
# It takes `gTotalGeneSignal` from 142 Feature Extraction files, fixed by commit and checksum, and
# keeps the human miRNAs detected on at least 80% of them. It leaves out the cell line, floors the
# signals at 1, takes log2 and normalises quantiles, with tied values at their mean rank. No step
# uses the labels. Like a deposited matrix, the table is prepared once, before any resampling.
#
# The 845 MB are downloaded only when the study is named, as in `rhsac reproduce prostate_raw` or
# `rhsac fetch DIR prostate_raw`. Until they are on the computer, other commands skip it, and skip
# `panel_transfer` on `tcga_prad_tumour`, whose partner it is.
#
# ## The companions

# %% tags=["remove-input"]
show_studies("companion", "The companions, with the samples in each class.")

# %% [markdown]
# They are the work of {cite:t}`enerly2011`, {cite:t}`witten2010` and the
# submitters of GSE41922. Each, like each study of the atlas, is {ref}`prepared <input-scale>` as
# your own file would be, from files that are fixed by commit and checksum. Samples of one patient,
# or of one matched pair, are resampled together.
#
# (studies-atlas)=
# ## The atlas

# %% tags=["remove-input"]
companions = ", ".join(f"`{name}`" for name in COHORTS if name not in ATLAS)
say(f"""
These {len(ATLAS)} studies and the companions {companions} make {len(COHORTS)} cohorts that, as far
as is known, share no patient. `breast_subtype` repeats the tumours of `breast_er`, so it does not
count. `prostate_raw` is one more cohort, counted once with `prostate`.
""")
show_studies("atlas", "The atlas, with the samples in each class.")
say("Some need a caution:")
say("\n".join(f"- `{name}`: {recipe.caveat}" for name, recipe in ATLAS.items() if recipe.caveat))

# %% [markdown]
# ## The simulated study

# %% tags=["remove-input"]
study = load("simulated")
truth, variance = study.truth, study.X.var()
planted, in_block = truth["cluster"] >= 0, truth["block"] >= 0
say(f"""
It has {len(study.X)} samples and {len(truth)} features, on a log2 scale.
{planted.sum()} features form {truth["cluster"].max() + 1} planted clusters that follow the classes,
and {(truth["sign"] < 0).sum()} of them fall where the rest of their cluster rises.
Another {in_block.sum()} form {truth["block"].max() + 1} blocks that have nothing to do with the
classes, yet carry {variance[in_block].sum() / variance.sum():.0%} of the variance.
The rest are noise. `study.truth` says which is which.
""")

# %% [markdown]
# `rhsac.simulate` makes others, of any size, with more classes or another effect.
# `rhsac.simulate(effect=0, n_blocks=0)` is pure noise.
#
# ## Where files are found
#
# A file is looked for by name under the directory `RHSAC_DATA`, then in the cache, and is otherwise
# downloaded. A download enters the cache only when it is whole. A file that cannot be had costs
# only its own study, whose stored results still show. To work offline, run `rhsac fetch DIR` on a
# connected computer, and set `RHSAC_DATA` to a copy of `DIR`.
#
# A download is tried four times if it times out, is cut off, or meets the status 408, 429 or 5xx.
# The delays double, or follow `Retry-After` up to two minutes. A slow download may take as long as
# it needs. A host that never answers is not tried again for 30 seconds; without a network, finding that
# out takes seconds.
#
# `RHSAC_GEO_URL` names a mirror to use in place of `https://ftp.ncbi.nlm.nih.gov/geo`.
# {doc}`cli` lists the other environment variables.
#
# ## Adding a cohort
#
# Add an entry to `rhsac/data/catalog/recipes.toml`, with its repository's commit and terms at the end of
# that file, and run `rhsac reproduce NAME --store`. The class `Steps`, in `recipes.py`, lists the
# steps that an entry may take.
#
# ```toml
# [studies.serum_example]
# title = "An example, serum"
# kind = "atlas"
# description = "Read counts from the serum of cases and controls."
# credit = "its authors"
# specimen = "serum"
# technology = "sequencing"
# scale = "counts"
# positive = "case"
# classes.case = { n = 30, pattern = '^stage' }  # a regular expression for the label
# classes.control = { n = 28 }  # the label is "control"
# batch = ["run"]
# steps.join = "Sample"  # the sheet's column of sample names
# steps.label = "Diagnosis"
# steps.groups = "Patient"
# steps.fields = { age = "Age", run = "Run" }
# values = { repository = "OWNER/NAME", path = "counts.tsv", sha256 = "..." }
# sheet = { repository = "OWNER/NAME", path = "samples.tsv", sha256 = "..." }
# ```
