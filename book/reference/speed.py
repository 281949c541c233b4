# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed
#
# Every figure here is a ratio of two measurements from one run on one machine.

# %% tags=["remove-input"]
import json

import pandas as pd

from rhsac.display import escape_markdown, say, table
from rhsac.publish.sources import ROOT

record = json.loads((ROOT / "book" / "reference" / "speed.json").read_text())
ratios = pd.DataFrame(record["ratios"])
versions = ", ".join(f"{name} {number}" for name, number in record["versions"].items())
miss_count = ratios["met"].eq(False).sum()
say(f"""
The machine: {escape_markdown(record["hardware"])}, with {versions}.
Of the {ratios["met"].notna().sum()} rows with a target, {miss_count} {"misses" if miss_count == 1 else "miss"} it.
""")


def format_measurement(value, unit):
    if unit == "s" and value < 1:
        value, unit = 1000 * value, "ms"
    return f"{value:,.0f} {unit}" if value >= 100 or unit == "functions" else f"{value:.3g} {unit}"


def show_ratios(*parts):
    rows = [
        {
            "What": row.description,
            "Against": row.baseline,
            "Ours": format_measurement(row.value, row.unit).replace(" ", "\u00a0"),
            "Other": format_measurement(row.baseline_value, row.unit).replace(" ", "\u00a0"),
            "Ratio": f"{row.ratio:,.0f}" if row.ratio >= 100 else f"{row.ratio:.3g}",
            "Target": ""
            if row.met is None
            else f"{'≤' if row.is_upper_bound else '≥'}\u00a0{row.target:g}",
            "Met": {True: "yes", False: "NO", None: ""}[row.met],
        }
        for row in ratios[ratios["part"].isin(parts)].itertuples()
    ]
    table(pd.DataFrame(rows), index=False)


# %% [markdown]
# A target marked ≥ is a speed-up: the other time over ours. One marked ≤ is a cost: ours over the other.
#
# ## A whole analysis
#
# The command with its default settings, from a CSV file to the report, on simulated tables with a
# real difference. The time is that of all cores together, and includes starting Python.

# %% tags=["remove-input"]
show_ratios("analysis")

# %% [markdown]
# ## The delta sweep
#
# A sweep is 11 deltas, 50 resamples and k up to 50, on one core. The comparison is all the default
# methods with their tuning.

# %% tags=["remove-input"]
show_ratios("sweep")

# %% [markdown]
# ## One fit, and two cores
#
# A fit is 50 clusters at delta 0.99, from an array, with the checks on its input included. Those
# checks, and joblib's starting and polling of its threads, cost the same whatever the table, so
# they weigh most on the quickest jobs.

# %% tags=["remove-input"]
show_ratios("fit")

# %% [markdown]
# ## The other methods, and pathways

# %% tags=["remove-input"]
show_ratios("selectors", "compact", "panel", "enrichment")

# %% [markdown]
# ## Large tables
#
# Ten times the features or the samples, on normal noise in which one feature in a hundred shifts
# with the class. Trying one candidate takes time in proportion to the samples. But more samples
# also bring psi between noise features closer to 1, so RH-SAC has more candidates to try. And the
# largest table is far past the processor's cache, so each cluster reads it from memory again.

# %% tags=["remove-input"]
show_ratios("scaling")

# %% [markdown]
# ## The command line and the notebooks
#
# The three studies are simulated tables with the shapes of the paper's series. Their time includes
# starting Python and the kernels, and every method's nested error.

# %% tags=["remove-input"]
show_ratios("interfaces")

# %% [markdown]
# ## Method
#
# ```sh
# make bench                          # every ratio; about half an hour, nearly all of it the baselines
# python -m benchmarks fit scaling    # some parts
# python -m benchmarks --store        # every ratio, written to this page
# ```
#
# - A time is the least of as many runs as start within one to five seconds. A longer job runs once.
#   Compiling is left out, and every library is held to one thread. mrmrs has no wheel for Python
#   3.15, so uv runs it under 3.14, and its time is the least of 100 runs.
# - The baseline, `devtools/naive.py`, vectorises relevance and psi over all features, scores a
#   candidate's two signs together, and fits one `SVC` for each k that has a cluster. The benchmark
#   stops unless the two sweeps agree.
# - The eight tables are public miRNA and gene expression sets of 54 to 167 samples, 252 to 2,308
#   features and 2 to 9 classes, on a log scale with gaps filled. They are not distributed with the
#   project. The benchmarks read them from `prepared/` under the folder that `RHSAC_DATA` names, and
#   their resamples from `reference/` beside it.
#
# ## Why it is fast
#
# - A partition matrix is stored as bits, so psi between a seed and every feature is a few ANDs and
#   a bit count. No m by m matrix is built.
# - A row that a resample drew three times is scored once, with weight 3.
# - Raising delta changes nothing until it shuts out a feature that had joined a cluster, so a sweep
#   refits only at those deltas.
# - The classifier solves the linear SVM exactly, by an active-set method, and starts each k from the
#   solution for the k before.
# - `analyze` tests shuffled labels by one matrix product and refits nothing for them. A fit that
#   leaves out two folds serves as an inner fit for both.
# - Sums keep their order, with no fast-math reordering, since one rounding change can flip a tie.
#
# The first use on a computer compiles the kernels, which takes about half a minute. The machine code is
# kept in the user's cache folder, or under `NUMBA_CACHE_DIR` if that is set.
#
# ## More cores, and more machines
#
# `n_jobs` spreads resamples, folds or permutations over cores, and never changes a result. The work
# goes through joblib, so with the `dask` extra (`pip install ".[dask]"`) it can go to a cluster:
#
# ```python
# import joblib
# import rhsac
# from dask.distributed import Client
#
# if __name__ == "__main__":
#     study = rhsac.load("simulated")
#     with Client(), joblib.parallel_config(backend="dask"):  # or Client("scheduler:8786")
#         print(rhsac.analyze(study, compare=True))
# ```
#
# Every worker needs rhsac installed. Each task carries the table with it, so a worker that dies
# costs only its own tasks, which are run again.
