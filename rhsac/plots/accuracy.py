"""Figures of diagnostic accuracy. Each is as wide as a phone, so two fit side by side."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rhsac.evaluation.metrics.accuracy import Accuracy
from rhsac.plots import style
from rhsac.plots.layout import draw_strip
from rhsac.plots.style import BLUE, GREY, PANEL, VERMILION, apply_style, escape_tex

_TICKS = (0, 0.25, 0.5, 0.75, 1)


def _create_unit_axes(title: str, xlabel: str, ylabel: str, n_entries: int) -> tuple[Figure, Axes]:
    """Create 0-100% axes above space for a legend. Fixed margins halve the drawing time."""
    legend_height = 0.21 * math.ceil(n_entries / 2) if n_entries > 1 else 0
    height = PANEL - 0.2 + legend_height
    figure = plt.figure(figsize=(PANEL, height), layout="none")
    ax = figure.add_axes((0.21, (0.5 + legend_height) / height, 0.725, (PANEL - 1) / height))
    ax.set_title(title, y=1)
    ax.set(xlabel=xlabel, ylabel=ylabel, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(_TICKS, [f"{tick:.0%}" for tick in _TICKS])
    return figure, ax


def _iterate_classes(table: pd.DataFrame) -> Iterator[tuple[Any, pd.DataFrame, dict[str, Any]]]:
    for index, (label, rows) in enumerate(table.groupby("class", sort=False)):
        yield label, rows, style.get_series_style(index)


def _add_legend(figure: Figure, lines: dict[Any, Any]) -> None:
    if len(lines) > 1:
        names = (textwrap.fill(str(name), 20, max_lines=1, placeholder="\u2026") for name in lines)
        labels = [escape_tex(name) for name in names]
        figure.legend(lines.values(), labels, loc="lower center", ncols=2, borderaxespad=0)


@apply_style
def plot_roc(accuracy: Accuracy) -> Figure:
    """Plot the ROC curve, and on it the sensitivity and specificity at the model's cut-off."""
    title = "AUC {auc:.2f} ({auc_low:.2f} to {auc_high:.2f})".format(**accuracy.summary)
    n_curves, lines = accuracy.roc["class"].nunique(), {}
    xlabel = "False positives (1 \u2212 specificity)"
    figure, ax = _create_unit_axes(title, xlabel, "Sensitivity", n_curves)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    for label, rows, options in _iterate_classes(accuracy.roc):
        metrics = accuracy.classes.loc[label]
        x, y = 1 - metrics["specificity"], metrics["sensitivity"]
        ax.plot(1 - rows["specificity"], rows["sensitivity"], color=options["color"])
        if n_curves == 1:
            bar: dict[str, Any] = {"color": "black", "linewidth": 0.8}
            ax.plot([x, x], metrics[["sensitivity_low", "sensitivity_high"]], **bar)
            ax.plot(1 - metrics[["specificity_low", "specificity_high"]], [y, y], **bar)
        (lines[label],) = ax.plot(x, y, markeredgecolor="black", **options)
    _add_legend(figure, lines)
    return figure


@apply_style
def plot_calibration(accuracy: Accuracy) -> Figure:
    """Plot the observed class frequency against the predicted probability."""
    title = f"Calibration (Brier score {accuracy.summary['brier']:.2f})"
    n_curves, lines = accuracy.calibration["class"].nunique(), {}
    figure, ax = _create_unit_axes(title, "Probability given", "Share truly in the class", n_curves)
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1)
    for label, rows, options in _iterate_classes(accuracy.calibration):
        if n_curves == 1:
            ax.vlines(rows["probability"], rows["low"], rows["high"], "black", linewidth=0.8)
        (lines[label],) = ax.plot(rows["probability"], rows["observed"], linewidth=1.2, **options)
    _add_legend(figure, lines)
    return figure


@apply_style
def plot_predictive_values(accuracy: Accuracy) -> Figure:
    """Plot the positive and negative predictive values against prevalence."""
    table = accuracy.predictive_values
    lines: dict[Any, Any] = {}
    n_curves = table["class"].nunique()
    title = "Predictive values" if n_curves == 1 else "PPV (solid) and NPV (dashed)"
    figure, ax = _create_unit_axes(title, "Prevalence", "Answers that are right", max(n_curves, 2))
    for label, rows, options in _iterate_classes(table):
        for name, side, colour, dashes in (
            ("ppv", "positive", BLUE, "-"),
            ("npv", "negative", VERMILION, "--"),
        ):
            colour = colour if n_curves == 1 else options["color"]
            (line,) = ax.plot(rows["prevalence"], rows[name], dashes, color=colour)
            lines.setdefault(f"{side} ({name.upper()})" if n_curves == 1 else label, line)
            if n_curves == 1:
                band = rows[f"{name}_low"], rows[f"{name}_high"]
                ax.fill_between(rows["prevalence"], *band, color=colour, alpha=0.13, linewidth=0)
    _add_legend(figure, lines)
    return figure


@apply_style
def plot_scores(held_out: pd.DataFrame) -> Figure:
    """Plot each sample's signed score, by its true class, beside the cut-off."""
    figure, ax = plt.subplots(figsize=(1.2 * PANEL, 1.9))
    by_class = dict(iter(held_out.groupby("label")["score"]))
    for row, scores in enumerate(by_class.values()):
        draw_strip(ax, row, scores, style.COLOURS[row])
    ax.axvline(0, color="black", linewidth=1)
    ax.annotate("cut-off", (0, 1.02), xycoords=ax.get_xaxis_transform(), ha="center")
    labels = [escape_tex(textwrap.fill(str(name), 12, max_lines=2)) for name in by_class]
    ax.set_yticks([0, 1], labels)
    ax.set(xlabel="Score", ylim=(-0.5, 1.5))
    return figure


#: The figures that the report's section on accuracy embeds, by name.
ACCURACY_PLOTS = {
    "roc": plot_roc,
    "calibration": plot_calibration,
    "predictive_values": plot_predictive_values,
}
