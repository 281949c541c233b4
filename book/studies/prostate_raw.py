# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# (study-prostate_raw)=
# # Prostate cancer (GSE21036), from the raw arrays

# %% tags=["remove-input", "sections"]
from rhsac.figures.study_page import show_study_page

show_study_page("prostate_raw")

# %% [markdown]
# (raw-robustness)=
# ## Another seed, another normalisation
#
# We know neither the authors' resamples nor exactly how their table was prepared. So {doc}`an experiment </notebooks/experiments/series_robustness>` repeats Table 2 with other random seeds, under three normalisations of the same log2 values: *quantile*, which the rest of this page uses; *median*, which shifts every array to the same median; and *none*.

# %% tags=["remove-input"]
import pandas as pd

from rhsac.claims import paper
from rhsac.claims.phrases import format_link, format_range, format_share, format_threshold
from rhsac.claims.tables import summarise_runs, summarise_slide_errors, tabulate_slides
from rhsac.claims.text import NOT_RUN_SENTENCE, describe_confounding
from rhsac.display import escape_markdown, render_table_html, say, show, show_collapsed, table
from rhsac.figures.bias import plot_slides
from rhsac.formatting import join_words
from rhsac.publish import results

result = results.find("series_robustness", paper.RAW_STUDY)
reported = paper.REPORTED[paper.DEPOSITED_STUDY]

if result:
    runs = summarise_runs(result["minima"])
    rows = {
        normalisation: {
            "RH-SAC is lowest": f"{rows_by_seed['lowest'].sum()} of {len(rows_by_seed)}",
            "Its B.632+": format_range(rows_by_seed["b632plus"]),
            "Best comparator's": format_range(rows_by_seed["rival_b632plus"]),
            "δ*": format_range(rows_by_seed["parameter"], format_threshold),
            "k*": format_range(rows_by_seed["k"], "d"),
        }
        for normalisation, rows_by_seed in runs.groupby("normalisation", sort=False)
    }
    table(
        pd.DataFrame(rows).T,
        f"The selected minimum of B.632+ under each normalisation, over {result.parameters['n_seeds']} "
        f"draws of {result.parameters['n_bootstraps']} resamples. The paper has δ* = "
        f"{format_threshold(reported.delta)} and k* = {reported.k}.",
    )
    nearest = (runs["k"] - reported.k).abs().idxmin()
    winners = runs.loc[~runs["lowest"], "rival"].value_counts()
    losses = join_words(f"{method} in {count}" for method, count in winners.items())
    say(f"""
        **The lowest B.632+.** RH-SAC has it in {format_share(runs["lowest"], "runs")}.
        {f"It is beaten or matched by {losses}." if len(winners) else ""}
        The best comparator's error less RH-SAC's is
        {format_range(runs["rival_b632plus"] - runs["b632plus"], "+z.4f")}. By paired 95% intervals, RH-SAC is
        clearly below all six comparators in {format_share(runs["n_clear"] == len(paper.COMPARATORS))}.
        The runs share their samples, so they show how steady the result is on this series, and
        add no evidence about other patients.

        **The best parameters.** $\\delta^\\star$ is the paper's in
        {format_share(runs["parameter"] == reported.delta, "runs")}, and $k^\\star$ in
        {format_share(runs["k"] == reported.k)}. The run whose $k^\\star$ comes nearest (normalisation
        *{nearest[0]}*, seed {nearest[1]}) has $\\delta^\\star = {format_threshold(runs["parameter"][nearest])}$
        and $k^\\star = {runs["k"][nearest]}$.
    """)
    every_run = result["minima"].pivot_table(
        "b632plus", ["normalisation", "seed"], "method", sort=False
    )
    every_run = every_run.assign(**{"δ*": runs["parameter"].map(format_threshold), "k*": runs["k"]})
    every_run.index = [f"{normalisation}, {seed}" for normalisation, seed in every_run.index]
    show_collapsed(
        "Every run",
        render_table_html(
            every_run.rename_axis(columns=None),
            "Each method's selected minimum, by normalisation and random seed. δ* and k* are RH-SAC's.",
        ),
    )
else:
    say(NOT_RUN_SENTENCE)

if comparison := results.find("method_comparison", paper.RAW_STUDY):
    minima = comparison["minima"].set_index("method")
    say(f"""
        **Against no selection.** In Table 2, RH-SAC's {minima["b632plus"]["RH-SAC"]:.3f} takes
        {minima["n_features"]["RH-SAC"]:.0f} miRNAs, where a comparator that picks single miRNAs may use at most
        {comparison.parameters["n_clusters"]}. The same classifier on all
        {minima["n_features"]["All features"]:.0f}, which the paper does not try, has
        {minima["b632plus"]["All features"]:.3f}.
    """)

# %% [markdown]
# (raw-slides)=
# ## The classes lie on different slides
#
# An Agilent slide carries eight arrays, which are hybridised, washed and scanned together. Each raw file records its slide. If a slide holds only one class, whatever happened to that slide looks like a difference between the classes.

# %% tags=["remove-input"]
if result:
    slides, confounding = (
        tabulate_slides(result),
        describe_confounding(result),
    )
    mixed = slides[(slides > 0).all(axis=1)]
    benign = slides.sum().idxmin()
    show(
        plot_slides(slides),
        f"The samples by slide. {confounding}, and only {len(mixed)} of the {len(slides)} slides "
        "hold both classes.",
        f"A row of markers for each slide, coloured by class. {confounding}.",
    )
    counts = result["slide_errors"]
    errors = summarise_slide_errors(counts)
    error_table = errors.set_axis(["Error", "Balanced error"], axis=1)
    error_table.index = [f"{predictor}, {unit} held out" for predictor, unit in errors.index]
    error_table.loc["Always the commonest class"] = [
        slides[benign].sum() / slides.sum(axis=None),
        0.5,
    ]
    table(
        error_table,
        f"Held-out errors, over {result.parameters['n_splits']} splits into "
        f"{result.parameters['n_folds']} folds. The balanced error is the mean of the two classes' "
        "error rates. Holding out slides can put a patient's two samples on opposite sides.",
    )
    slide_error, patient_error, unseen_error = (
        errors["error"][key]
        for key in (("The slide alone", "patients"), ("RH-SAC", "patients"), ("RH-SAC", "slides"))
    )
    mixed_counts = counts[
        (counts["held_out"] == "slides")
        & counts["slide"].isin(mixed.index.get_level_values("slide"))
    ]
    mixed_counts = mixed_counts.groupby("label")[["n_errors", "n_samples"]].sum()
    mistakes = join_words(
        f"{row.n_errors:.1f} of the {row.n_samples} {escape_markdown(row.Index)} samples"
        for row in mixed_counts.itertuples()
    )
    say(f"""
        **What it implies.** The slide alone, with no miRNA measured, gets {slide_error:.1%} of the
        samples of unseen patients wrong, where RH-SAC gets {patient_error:.1%}. So a low error on
        this series does not by itself show that a method has found the biology of the tumour. The
        paper's bootstrap draws single samples, so a test sample nearly always has others from its
        slide in training. With whole slides held out, RH-SAC's error is {unseen_error:.1%}.

        **What it does not imply.** No method is told the slide, and the layout alone does not show
        that the slides changed any value. On slides that it never saw, RH-SAC's balanced error is
        {errors["balanced_error"]["RH-SAC", "slides"]:.3f}, where guessing gives 0.5. On the
        {len(mixed)} slides that hold both classes it then gets {mistakes} wrong, as a mean over the
        splits. Nor is a change in error with slides held out all due to the slides: a fold that
        loses a benign slide also loses up to {slides[benign].max()} of the {slides[benign].sum()} benign
        samples from its training. And all seven methods face the same layout.
    """)
else:
    say(NOT_RUN_SENTENCE)

# %% tags=["remove-input"]
if analysis := results.find("study_analysis", paper.RAW_STUDY):
    verdict = " ".join(map(escape_markdown, analysis["verdict"]["line"].dropna().head(3)))
    say(f"""
        **Given the slide.** {format_link("`rhsac analyze`", "/book/howto/own_study.py")} reports a finding only
        if it holds beyond the recorded batches. On this series it says:

        > {verdict}
    """)

# %% [markdown]
# Only the few samples on shared slides can separate tissue from slide, and holding out one slide does not remove what the benign slides have in common. How much of the paper's error rate is owed to the layout cannot be measured from this series. That takes a cohort whose classes were spread over its slides.
