# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How few miRNAs will do?
#
# A {term}`panel` is a handful of miRNAs that needs no normalisation. How much accuracy does that give up, and does it still work in another laboratory?
#
# {doc}`The method </notebooks/theory/14_panel>` is ours, so nothing here is a verdict on the paper.

# %% tags=["remove-input"]
import numpy as np
import pandas as pd

from rhsac.claims.cohorts import compute_mean_interval
from rhsac.claims.paper import RAW_STUDY
from rhsac.claims.phrases import (
    format_interval,
    format_number,
    format_parameter,
    format_range,
    format_share,
    format_study_label,
    format_study_link,
    format_takeaways,
)
from rhsac.claims.text import (
    describe_caveats,
    describe_missing_experiment,
    describe_missing_studies,
)
from rhsac.display import escape_markdown, render_table_html, say, show, show_collapsed, table
from rhsac.experiments.panel_sizes import ABESS, BLIND, GOALS, LASSO, PANEL, RESERVED, RIDGE
from rhsac.figures.panel import plot_auc_by_cohort, plot_auc_by_size, plot_transfer_scores
from rhsac.formatting import join_words
from rhsac.publish import results

size_results, transfers = results.collect("panel_size"), results.collect("panel_transfer")


def format_mean_difference(values):
    """Format the mean over cohorts, with its 95% t interval if there are several."""
    row = compute_mean_interval(values.to_frame()).iloc[0]
    return (
        format_interval(row, spec="+z.3f") if row["n"] > 1 else format_number(row["mean"], "+z.3f")
    )


takeaways = []
if size_results:
    # A row for each cohort, and a column for each method and size that all of them ran.
    aucs = pd.DataFrame(
        {
            study: result["auc"].set_index(["method", "size"])["auc"]
            for study, result in size_results.items()
        }
    )
    aucs = aucs.dropna().sort_index().T
    peers = [name for name in (LASSO, ABESS) if name in aucs]
    ridge_aucs, sizes = aucs[RIDGE, 0], list(aucs[PANEL])
    means = aucs.mean().unstack().loc[[PANEL, *peers], sizes]
    # The sizes of the text: the one nearest five, and the lasso's nearest twice that.
    panel_size = min(sizes, key=lambda size: abs(size - 5))
    double_size = min(sizes, key=lambda size: abs(size - 2 * panel_size))
    goals = pd.Series(GOALS).reindex(sizes).dropna()
    # The goals were set for the cohorts other than RAW_STUDY, so only those are held to them.
    achieved = aucs[PANEL].drop(index=RAW_STUDY, errors="ignore").mean()
    missed = goals[achieved[goals.index] < goals]
    takeaways.append(
        f"""Over {len(size_results)} cohorts, [a panel of {panel_size}](#panel-sizes) has a mean AUC of
        {means.loc[PANEL, panel_size]:.3f}. The lasso has {means.loc[LASSO, panel_size]:.3f} with as many miRNAs,
        and {means.loc[LASSO, double_size]:.3f} with {double_size}. All the miRNAs together reach
        {ridge_aucs.mean():.3f}."""
    )
    if len(goals):
        takeaways.append(
            f"""We met {format_share(~goals.index.isin(missed.index), "goals")} for the panel. But most of
            the cohorts [helped to design it](#panel-design), which flatters these figures."""
        )
if transfers:
    internal, external = (
        pd.concat({study: result[part] for study, result in transfers.items()}).droplevel(1)
        for part in ("home", "away")
    )
    takeaways += [
        f"""On another platform a panel's [ranking](#panel-transfer) has an AUC of
        {format_range(external["auc"], ".2f")}, against {format_range(internal["auc"], ".2f")} at home.""",
        f"""Its [cut-off](#panel-cut-off) gives a balanced error of
        {format_range(external["balanced_error"], ".2f")} there. A new cut-off gives
        {format_range(external["recalibrated_balanced_error"], ".2f")}.""",
    ]
if takeaways:
    say(format_takeaways(*takeaways))

# %% [markdown]
# (panel-sizes)=
# ## Accuracy against size
#
# We set the panel beside two other ways to pick a few miRNAs. Neither has to balance its weights, so both rely on the whole table having been normalised.
#
# - **The lasso** is scikit-learn's, on the class indicators with the classes weighted equally. We take the last of 200 steps that stays within the size.
# - **abess** {cite:p}`zhu2022` searches for the best subset for a logistic model. We give it a small ridge, of 0.02 for each sample.
#
# A ridge regression on all the miRNAs shows what is there to be found. Every method chooses afresh in each fold, and is judged by its {term}`AUC` on the fold's samples. With more than two classes, that is the mean over pairs of classes.

# %% tags=["remove-input"]
if size_results:
    show(
        plot_auc_by_size(means, ridge_aucs.mean(), RIDGE),
        f"The mean over {len(size_results)} cohorts, each with {format_parameter(size_results, 'n_splits', 'split')} into "
        f"{format_parameter(size_results, 'n_folds')} folds that keep patients whole.",
        f"A line for each method against the number of miRNAs. The panel's AUC runs from "
        f"{format_range(means.loc[PANEL])}, and ridge on all features is at {ridge_aucs.mean():.3f}.",
    )
    table(
        pd.concat(
            [means, pd.DataFrame({f"panel, without {RAW_STUDY}": achieved, "our goal": goals}).T]
        ).rename_axis(columns="miRNAs"),
        "Mean held-out AUC. The panel's goals were set beforehand, on other folds of the cohorts other than prostate_raw, and are judged on those.",
    )
    for size, goal in missed.items():
        say(f"**We missed the goal at {size}**: {achieved[size]:.4f}, against {goal}.")
    gains = {name: aucs[PANEL] - aucs[name] for name in peers}
    table(
        pd.DataFrame(
            {f"less {name}": gain.apply(format_mean_difference) for name, gain in gains.items()}
        )
        .rename_axis("miRNAs")
        .reset_index(),
        "The panel's AUC less each rival's at the same size: the mean over cohorts, with a 95% interval.",
        index=False,
    )
    say(f"""
        The goal behind those figures was the lasso's accuracy with half as many miRNAs. A panel of
        {panel_size} differs from a lasso of {double_size} by {format_mean_difference(aucs[PANEL, panel_size] - aucs[LASSO, double_size])}.
        It differs from all the miRNAs by {format_mean_difference(aucs[PANEL, panel_size] - ridge_aucs)}.

        A mean hides how unlike the cohorts are.
    """)
    cohort_aucs = {f"{name}, {panel_size}": aucs[name, panel_size] for name in (PANEL, LASSO)} | {
        RIDGE: ridge_aucs
    }
    cohort_aucs = pd.DataFrame(cohort_aucs).sort_values(RIDGE, ascending=False)
    beats_lasso, loss = (
        aucs[PANEL, panel_size] > aucs[LASSO, panel_size],
        ridge_aucs - aucs[PANEL, panel_size],
    )
    show(
        plot_auc_by_cohort(cohort_aucs.rename(format_study_label)),
        "Each cohort's AUC. The vertical line is guessing.",
        f"A dot plot with a row for each cohort. The panel's AUC runs from {format_range(aucs[PANEL, panel_size], '.2f')}.",
    )
    show_collapsed(
        "Every cohort's figures",
        render_table_html(aucs[[PANEL, *peers, RIDGE]].rename(columns={0: ""})),
    )
    say(f"""
        With {panel_size} miRNAs the panel is ahead of the lasso in {format_share(beats_lasso, "cohorts")}, and within 0.02
        of all the miRNAs, or above them, in {format_share(loss < 0.02)}. It gives up most on
        {format_study_link(loss.idxmax())}, {loss.max():.2f}. A \u2020 marks a cohort that has
        [a caveat](#studies-atlas).
    """)
say(
    describe_missing_studies("panel_size")
    if size_results
    else describe_missing_experiment("panel_size")
)

# %% [markdown]
# (panel-design)=
# ## How much of that is tuning?
#
# We designed the panel on these cohorts, so the figures above flatter it. To see by how much, we first set every third cohort aside, in alphabetical order. We tried about sixty variants on the rest and on two other tables, fixed the design, and only then ran the reserved cohorts. Two changes came after that, and neither affects the members. The cut-off takes two thirds of the drift, not all of it, because all of it overshot in simulations. And the scale and the cut-off come from the same calibrator as those of `rhsac analyze`.
#
# `prostate_raw`, the paper's prostate arrays under our preprocessing, joined the cohorts after the design was fixed, so it is in neither part.
#
# The reserve is not quite untouched. Our starting point, a forward search under the zero sum with a ridge, had been tried on every cohort of both parts, and the goals were set from that trial.

# %% tags=["remove-input"]
if size_results:
    parts = np.select(
        [aucs.index.isin(RESERVED), aucs.index == RAW_STUDY], ["reserved", RAW_STUDY], "design"
    )
    rivals = {name: aucs[PANEL] - aucs[name] for name in (*peers, BLIND)}
    rivals["no abundance"] = rivals.pop(BLIND)
    by_part = pd.concat({name: gain.groupby(parts).mean() for name, gain in rivals.items()})
    by_part.index = [f"{name}: {part}" for name, part in by_part.index]
    table(
        by_part.rename_axis(columns="miRNAs").map(lambda gain: format_range([gain], "+z.3f")),
        f"The panel's mean lead in AUC over each rival, in the {(parts == 'design').sum()} design "
        f"cohorts and the {(parts == 'reserved').sum()} reserved ones. 'No abundance' is the panel "
        "with the same ridge for rare and abundant miRNAs.",
    )
    if (parts == "reserved").any():
        abundance = rivals["no abundance"].mean(axis=1)
        leads = [
            f"{format_mean_difference(gains[name].mean(axis=1)[parts == 'reserved'])} over {name}"
            for name in peers
        ]
        say(f"""
            The reserved cohorts are the fairer guide, but they are few. Averaged over the sizes, the
            panel's lead there is {join_words(leads)}. Trusting abundant miRNAs more changes its AUC by
            {format_mean_difference(abundance[parts == "reserved"])} there, against
            {format_mean_difference(abundance)} over all the cohorts.
        """)

# %% [markdown]
# ```{admonition} What else we tried
# :class: dropdown
# On the design cohorts none of these gave a clear gain, so none is in the method.
#
# - Imitating a ridge regression on all the miRNAs, or a larger panel, in place of the labels.
# - Clipping outlying values, and shrinking the gaps as the compact method does.
# - Favouring miRNAs with large fold changes.
# - A stricter or a looser rule for detection.
# - Swapping members in larger panels, and a different ridge for the final weights.
# ```
#
# (panel-transfer)=
# ## Another platform: the ranking
#
# Cross-validation tests a panel on samples that one laboratory collected and measured. The harder test is another laboratory's cohort. Our studies hold two such pairs: oestrogen-receptor status in breast tumours, and prostate tumour against normal tissue. In each, one cohort was measured on arrays and the other by sequencing.
#
# We build a panel on one cohort, among the miRNAs that the other also measures, and apply it with nothing refitted. TCGA counts precursors where the arrays measure mature miRNAs, so a member and its match are not quite the same molecule.
#
# ```python
# analysis = rhsac.analyze(first, panel=5, for_study=second)
# rhsac.validate(analysis.model, second, recalibrate=True)
# ```

# %% tags=["remove-input"]
if transfers:
    transfer_labels = {
        study: f"{study} \u2192 {format_study_label(external.loc[study, 'study'])}"
        for study in transfers
    }

    def format_auc_intervals(rows):
        return rows.apply("{0.auc:.2f} ({0.auc_low:.2f} to {0.auc_high:.2f})".format, axis=1)

    table(
        pd.DataFrame(
            {
                "in the other cohort": format_auc_intervals(external),
                "at home": format_auc_intervals(internal),
            }
        ).rename(transfer_labels),
        f"The AUC of a panel of {format_parameter(transfers, 'size')}, with a 95% interval. At home, in the cohort that built it, it is cross-validated among the shared miRNAs.",
    )
    members = pd.concat(
        {transfer_labels[study]: result["members"] for study, result in transfers.items()}
    ).droplevel(1)
    same_direction = members["change"] * members["change_in_study"] > 0
    say(f"""
        The interval lies above guessing in {format_share(external["auc_low"] > 0.5, "validations")}. Of the
        members, {format_share(same_direction)} change in the same direction in both cohorts.
    """)
    headings = ["member", "its match", "log2 change at home", "in the other cohort"]
    show_collapsed("The members", render_table_html(members.set_axis(headings, axis=1), digits=2))
    say(describe_caveats(external["study"]))
say(
    describe_missing_studies("panel_transfer")
    if transfers
    else describe_missing_experiment("panel_transfer")
)

# %% [markdown]
# (panel-cut-off)=
# ## Another platform: the cut-off
#
# A laboratory needs an answer for each patient, not a ranking. That takes a {term}`cut-off`. The balance cancels a shift of the whole sample, but a new platform shifts each miRNA by its own amount, and so moves every score.

# %% tags=["remove-input"]
if transfers:
    show(
        plot_transfer_scores(
            {transfer_labels[study]: result["scores"] for study, result in transfers.items()}
        ),
        "Each sample's score in the other cohort. The line is the cut-off that was set at home.",
        "Strip plots of the scores of each class, against the cut-off. The table below gives the errors.",
    )
    errors = {
        "old cut-off": external["balanced_error"],
        "new cut-off": external["recalibrated_balanced_error"],
        "at home": internal["balanced_error"],
    }
    table(
        pd.DataFrame(errors).rename(transfer_labels),
        "Balanced error: the mean of the two classes' error rates. Guessing gives 0.5. The new "
        "cut-off is cross-validated in the other cohort.",
        digits=2,
    )
    worst = external["balanced_error"].idxmax()
    class_errors = transfers[worst]["scores"].groupby("label")["wrong"].mean()
    error_clauses = [
        f"{rate:.0%} of the {escape_markdown(name)} samples" for name, rate in class_errors.items()
    ]
    say(f"""
        At its worst, from `{worst}`, the old cut-off is wrong on {join_words(error_clauses)}. A new one lowers
        the error in {format_share(errors["new cut-off"] < errors["old cut-off"], "validations")}. Without
        reading a label, the library saw that the cohort had shifted in {format_share(external["shifted"])}.
    """)

# %% [markdown]
# ## Conclusion
#
# Choose the size from your own study: the report of `rhsac analyze` shows the same curve for it. Then test the panel in another cohort, and report its ranking and its cut-off apart. On a new platform, set the cut-off again from labelled samples before you use it on anyone.
