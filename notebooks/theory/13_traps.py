# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How a classifier fools you
#
# A lab measures 200 miRNAs in cases and controls. It cross-validates with care, and the classifier gets eight samples in ten right.
#
# **Has it found anything?**
#
# Not necessarily. Cross-validation shows that the classes differ in the table. It cannot show why.
#
# ```{admonition} Key takeaways
# :class: tip
# - {ref}`A sample that was run twice <traps-reruns>` gives away its twin's class. Keep the two in one fold.
# - {ref}`A batch <traps-batch>`, or {ref}`the amount of RNA <traps-measures>`, can stand in for the class. Shuffle labels only among samples that are alike in it.
# - {ref}`A small design <traps-small>` cannot pass a test, however clear the difference.
# - With {ref}`a rare class <traps-rare>`, a low error can hide that most cases are missed.
# ```

# %% tags=["hide-input"] mystnb={"code_prompt_show": "Show the set-up"}
# Imports.
import numpy as np
import pandas as pd
import rhsac
from rhsac.claims.collection import read_trust_measurements
from rhsac.display import check, say, show, table
from rhsac.evaluation.permutation import compute_min_p_value, permute_labels
from rhsac.evaluation.reruns import find_reruns
from rhsac.experiments.traps import simulate_trap
from rhsac.figures.bias import plot_null_histograms, plot_pair_distances
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import (
    StratifiedGroupKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# %% [markdown]
# Our studies are simulated, and their labels are dealt at random to their people. Unless we say otherwise, **no miRNA has anything to do with the class**, so an honest error is 50%, give or take the luck of a small study.
#
# Here is the careful lab. It scales inside each fold, and its error counts both classes equally.

# %%
classifier = make_pipeline(
    SimpleImputer(keep_empty_features=True),
    StandardScaler(),
    RidgeClassifier(20),
)


def estimate_error(study, groups=None):
    groups = np.arange(len(study.y)) if groups is None else groups
    options = {"groups": groups, "cv": StratifiedGroupKFold(5)}
    accuracies = cross_val_score(
        classifier, study.X, study.y, scoring="balanced_accuracy", **options
    )
    return 1 - accuracies.mean()


print(f"with no trap: {estimate_error(simulate_trap('no trap')):.0%}")

# %% [markdown]
# (traps-reruns)=
# ## A sample that was run twice
#
# Thirty specimens were each run one to three times, and every run has its own name. A held-out run then often has a twin among the training samples.

# %%
reruns = simulate_trap("reruns")
print(f"{len(reruns.y)} runs, error {estimate_error(reruns):.0%}")

# %% [markdown]
# The classifier has learnt to recognise people. The cure needs no sample sheet, because twins show in the values.
#
# Take out each sample's mean and standardise each miRNA. Then let $d_{ij}$ be one minus the correlation of samples $i$ and $j$. Join them if
#
# $$
# d_{ij} < 0.35 \, d_{i(8)},
# $$
#
# where $d_{i(8)}$ is the distance from $i$ to its eighth nearest neighbour. That yardstick adapts to the study, so samples of one tissue or one batch are not joined merely for being alike.

# %%
Z = reruns.X.sub(reruns.X.mean(axis=1), axis=0)
distance = 1 - np.corrcoef((Z - Z.mean()) / Z.std())
ratio = distance / np.sort(distance)[:, [8]]

specimens = find_reruns(reruns.X)
assert ((ratio < 0.35) == (specimens == specimens[:, None])).all()
print(
    f"{specimens.max() + 1} specimens, error {estimate_error(reruns, specimens):.0%}"
)

# %% tags=["hide-input"]
show(
    plot_pair_distances(ratio, specimens, 0.35),
    "Reruns lie far closer than any two strangers. The dotted line is the limit.",
    "A histogram of the distances between samples, with reruns near zero and strangers near one.",
)

# %% [markdown]
# With each specimen kept in one fold, the error is back near a half.
#
# Visits months apart are too unlike to be found this way. Only a field of the sample sheet can say that they are one patient's, so `rhsac.load` looks for repeats in any field that looks like an identifier.
#
# (traps-batch)=
# ## A batch
#
# Most cases were run on plates 3 and 4, and most controls on plates 1 and 2. Each plate moves each miRNA a little.

# %%
plates = simulate_trap("plates")
plate = plates.samples["plate"]
table(
    pd.crosstab(plates.y, plate).rename_axis(index=None),
    "Samples of each class on each plate.",
)
print(f"error {estimate_error(plates):.0%}")

# %% [markdown]
# The usual check is to shuffle the labels many times. The *p-value* is the share of labellings, the true one included, that part the classes at least as well as the true one. At 0.05 or less, we call it a finding.
#
# That does not expose a batch. A free shuffle breaks the link to the plates as well, so the true labels still stand out.
#
# The right question is whether the class shows **among samples of one plate**. Subtract each plate's mean from the class indicator $y$ and from each miRNA $x_j$. Then add up the squared correlations of what is left:
#
# $$
# T = \sum_j \operatorname{cor}(\tilde y, \tilde x_j)^2 .
# $$
#
# Compare $T$ with its values when labels are shuffled within each plate.


# %%
def compute_statistics(study, strata):
    codes, strata = 1 * (study.y == "case").to_numpy(), pd.factorize(strata)[0]
    permuted = permute_labels(codes, np.arange(len(codes)), 999, 0, strata)
    labels = np.vstack([codes, permuted])
    y, X = pd.DataFrame(labels.T), study.X.reset_index(drop=True)
    y, X = (part - part.groupby(strata).transform("mean") for part in (y, X))
    y, X = (part / np.linalg.norm(part, axis=0) for part in (y, X))
    return ((y.T @ X) ** 2).sum(axis=1).to_numpy()  # the true labels come first


free, within = (
    compute_statistics(plates, np.zeros(len(plate))),
    compute_statistics(plates, plate),
)

# %% tags=["hide-input"]
real = compute_statistics(simulate_trap("plates", signal=True), plate)
nulls = {
    "Plates ignored": free,
    "Within plates": within,
    "Within plates, with a real difference": real,
}
assert (free >= free[0]).mean() < 0.05 < (within >= within[0]).mean()
assert (real >= real[0]).mean() < 0.05
show(
    plot_null_histograms(nulls),
    "T for the true labels (line) and for 999 shuffles. Within plates the false finding goes, and a real one stays.",
    "Three histograms. The true labels stand out in the first and third, and not in the second.",
)

# %% [markdown]
# If no plate holds both classes, there is nothing to shuffle, and no statistics can help. Mix the classes before the plates are run.
#
# (traps-measures)=
# ## More RNA, more reads, fewer gaps
#
# No field records how much RNA went on an array, or how deeply a library was read. But the values do: in their overall level, their total, and the share that were detected.
#
# The cure is the same. `rhsac.analyze` subtracts a curve in each such measure, and shuffles among samples that are alike in it. It also sums higher powers of the correlations, so that one strong miRNA is not lost among hundreds.
#
# Here are five traps, and what `rhsac.analyze` makes of each. In *visits*, each patient gave three samples. In *drift*, the cases were run later, on an instrument that drifts. In *loading* they had more RNA, and in *depth* more reads.

# %%
rows = {}
for name in ["visits", "plates", "drift", "loading", "depth"]:
    study = simulate_trap(name)
    analysis = rhsac.analyze(study, repeats=2)
    cause = analysis.summary.at[0, "cause"].split(";")[0]
    rows[name] = f"{estimate_error(study):.0%}", f"{analysis.verdict} {cause}"

# %% tags=["hide-input"]
verdicts = pd.DataFrame(rows, index=["Careful lab's error", "Verdict"]).T
assert not (verdicts["Verdict"].str.strip() == "found").any()
table(verdicts, "Five studies with no biology in them.")

# %% [markdown]
# The measures move together, so the one that a verdict names need not be the root cause.
#
# In qPCR the trap is in the preparation. Its value, the {term}`Ct`, is higher the less there is of a miRNA. Suppose an assay that was not detected is given a Ct of 40, and is then set against the Ct of the sample's reference miRNAs. All that varies is the reference, which measures the RNA that went in.

# %%
random = np.random.RandomState(0)
case = np.arange(60) % 2
reference = 22 + 1.5 * case + random.randn(60)  # the cases had less RNA
never_detected = reference - 40
print(
    f"correlation with the class: {np.corrcoef(never_detected, case)[0, 1]:.2f}"
)

# %% [markdown]
# So `rhsac.load` gives every non-detect the same low value, whatever its sample's reference.
#
# (traps-small)=
# ## Too few to tell
#
# Five patients each give a tumour and a normal sample. A shuffle may swap the labels within a patient, so there are $2^5 = 32$ labellings. Swapping all five separates the samples exactly as well as the truth. So $p$ can never be below $2/32$.

# %%
for pairs in (5, 6):
    rows = np.arange(2 * pairs)
    min_p_value = compute_min_p_value(rows % 2, rows // 2)
    print(f"{pairs} pairs: p is at least {min_p_value}")

# %% [markdown]
# Such a study has not shown that the classes are alike. Its verdict is *too small to show*.
#
# (traps-rare)=
# ## A rare class
#
# This study does have a real difference, but only 10 cases among 100. To make it hard, we drop most of the miRNAs that differ.

# %%
rare = simulate_trap("rare class", signal=True)
ranked = rare.X.mean().sort_values().index
rare.X = rare.X[[*ranked[:40], *ranked[-5:]]]

wrong = cross_val_predict(classifier, rare.X, rare.y) != rare.y
print(
    f"error {wrong.mean():.0%}; cases missed {wrong[rare.y == 'case'].mean():.0%}"
)

# %% [markdown]
# The error looks good only because nine samples in ten are controls: calling everyone a control would give 10%. The {term}`balanced error` counts each class equally, so it is at least half the share of cases missed.
#
# Weighting the classes in the fit is only part of the cure. A fit separates its own ten cases better than it will separate new ones, so a {term}`cut-off` placed between the training scores is too strict. `rhsac.analyze` places it between held-out scores.

# %%
print(*str(rhsac.analyze(rare, repeats=5)).splitlines()[2:5], sep="\n")

# %% [markdown]
# (traps-measured)=
# ## How well do the cures work?

# %% tags=["remove-input"]
record = read_trust_measurements()
traps, seeds, coverage, draws = (
    record[part] for part in ("traps", "seeds", "coverage", "rare_class")
)
failures = traps.query("false > 5 or found < 32")
missed = "".join(
    f"; **{row.trap}** on {row.values} values does not, with {row.false} false and {row.found} found"
    for row in failures.itertuples()
)
say(f"""
Each trap was run {traps["runs"].max()} times with no real difference, and as often with one.
**{traps["false"].sum() / traps["runs"].sum():.1%} of the first kind gave a false finding,
and {traps["found"].sum() / traps["runs"].sum():.1%} of the second were found.**
The aim was at most 5 false findings in any trap, and at least 32 found:
{((traps["false"] <= 5) & (traps["found"] >= 32)).sum()} of the {len(traps)} traps meet it{missed}.
The traps on real values are this chapter's kinds, laid over people from four cohorts. The simulated ones come from a separate script, which is not distributed with the project.
""")
headings = {
    "trap": "Trap",
    "values": "Values",
    "false": "False",
    "found": "Found",
}
table(
    traps[list(headings)].rename(columns=headings),
    "False findings, and real differences found, with the default settings.",
    index=False,
)
covered = coverage["covered"] / coverage["runs"]
found = record["cohorts"].query("verdict == 'found'")["study"]
say(f"""
- Of {len(record["cohorts"])} real studies with their own labels, the verdict is *found* for {", ".join(f"`{name}`" for name in found)}.
- Over {len(seeds)} random seeds on `breast_er`, the balanced error runs from
  {seeds["balanced_error"].min():.1%} to {seeds["balanced_error"].max():.1%}.
- The 95% interval held the saved model's true error in {covered.min():.1%} to {covered.max():.1%} of
  {coverage["runs"].max()} runs: for 12 samples, 30 samples and 8 patients with 4 replicates, each on noise and with a difference.
- Trained on 10 against 90 tumours of `tcga_brca_er`, over {len(draws)} draws, the balanced error on the other
  tumours is {draws["ours"].mean():.1%}. A class-weighted ridge logistic model on every miRNA has {draws["ridge"].mean():.1%}.

Given that script and the data files, `python -m benchmarks.trust` measures all of these.
""")

# %% [markdown]
# ## Stated or chosen?
#
# None of this is in the paper, and the book's experiments keep the paper's protocol. These rules are ours, and {doc}`/book/reference/report` gives them in full.
#
# They can allow only for what is recorded or shows in a measure. A batch that nobody wrote down can still pass for biology, which is why a finding should be {doc}`validated in another cohort </book/howto/own_study>`.
#
# ## Exercises
#
# ```{exercise} The twin's share
# :label: traps-twins
# Fifty specimens were each run twice, and their labels are random. The 100 runs are dealt at random into five folds of 20. A classifier copies the label of a run's twin when that is among the training samples, and otherwise guesses. What error does cross-validation report, on average?
# ```

# %%
answer = ...  # the error, as a share of 1
check(answer, exercise="traps-twins")

# %% [markdown]
# ```{solution-start} traps-twins
# :class: dropdown
# ```

# %% [markdown]
# The twin is in the same fold with a chance of $19/99$. Only then can the classifier be wrong, and it is wrong half of those times.

# %%
solution = 19 / 99 / 2

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} One mixed plate
# :label: traps-mixed
# Plate 1 holds 20 cases, and plate 2 holds 20 controls. Plate 3 holds 2 cases and 3 controls. Labels are shuffled within plates. What is the least possible $p$?
# ```

# %%
answer = ...  # the least p
check(answer, exercise="traps-mixed")

# %% [markdown]
# ```{solution-start} traps-mixed
# :class: dropdown
# ```

# %% [markdown]
# Only plate 3 can be shuffled, in $\binom{5}{2} = 10$ ways, and none is the mirror image of the truth. The other 40 samples say nothing about the class.

# %%
codes, strata = (
    np.repeat([1, 0, 1, 0], [20, 20, 2, 3]),
    np.repeat([1, 2, 3], [20, 20, 5]),
)
solution = compute_min_p_value(codes, np.arange(45), strata)

# %% [markdown]
# ```{solution-end}
# ```

# %% [markdown]
# ```{exercise} A flattering error
# :label: traps-flattering
# A study has 10 cases and 90 controls. A classifier's error is 6%, and it calls one control a case. What is its balanced error?
# ```

# %%
answer = ...  # the balanced error, as a share of 1
check(answer, exercise="traps-flattering")

# %% [markdown]
# ```{solution-start} traps-flattering
# :class: dropdown
# ```

# %% [markdown]
# It makes six mistakes, so it misses five of the ten cases.

# %%
solution = (5 / 10 + 1 / 90) / 2

# %% [markdown]
# ```{solution-end}
# ```
