"""Figures that compare studies. A study has the same colour and marker in all of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from rhsac.claims.paper import REPORTED, get_series
from rhsac.claims.phrases import format_study_label
from rhsac.data.catalog.recipes import RECIPES
from rhsac.evaluation.curves import select_best_curve
from rhsac.plots import style
from rhsac.plots.layout import add_legend_below, create_axes, create_row_axes, draw_strip
from rhsac.plots.style import GREY, PANEL, apply_style, escape_tex

_LABELS = [format_study_label(study) for study in RECIPES]


def _get_hue_options(studies: Iterable[str]) -> dict[str, Any]:
    """Return seaborn's options that colour a ``study`` column of labels."""
    colours = dict(zip(_LABELS, style.COLOURS, strict=False))
    palette = {label: colours[label] for label in map(format_study_label, studies)}
    return {"hue": "study", "palette": palette}


def _draw_study_lines(
    ax: Axes, tables: Mapping[str, pd.DataFrame], x: str, y: str, errorbar: Any = None
) -> None:
    labelled = (table.assign(study=format_study_label(study)) for study, table in tables.items())
    rows = pd.concat(labelled, ignore_index=True)
    sns.lineplot(rows, x=x, y=y, errorbar=errorbar, ax=ax, **_get_hue_options(tables))


@apply_style
def plot_best_curves(errors: Mapping[str, pd.DataFrame]) -> Axes:
    """Plot each study's B.632+ against k at its delta*, from the sweeps' ``errors`` tables."""
    ax = create_axes(3.6)
    curves = {study: select_best_curve(table, "delta") for study, table in errors.items()}
    _draw_study_lines(ax, curves, "k", "b632plus")
    ax.set(ylabel="B.632+", ylim=(0, None))
    add_legend_below(ax, 3)
    return ax


@apply_style
def plot_delta_profiles(profiles: Mapping[str, pd.DataFrame]) -> Axes:
    """Plot each study's minimum B.632+ against delta: the mean and range over the draws."""
    ax = create_axes(3.8)
    by_delta = {study: table.query("held == 'delta'") for study, table in profiles.items()}
    _draw_study_lines(ax, by_delta, "value", "b632plus", errorbar=("pi", 100))
    ax.set(xlabel="δ", ylabel="Least B.632+ over k", ylim=(0, None))
    add_legend_below(ax, 3)
    return ax


@apply_style
def plot_cluster_counts(sizes: Mapping[str, pd.DataFrame], accept_ties: bool) -> Axes:
    """Plot the number of clusters against delta under one tie rule, with the paper's optima."""
    ax = create_axes(3.6, PANEL)
    counts = {study: table[table["accept_ties"] == accept_ties] for study, table in sizes.items()}
    _draw_study_lines(ax, counts, "delta", "n_clusters")
    optima = pd.DataFrame(REPORTED.values())
    ax.plot(optima["delta"], optima["k"], "*", color=style.BLACK, ms=9, label="the paper")
    title = "Ties accepted" if accept_ties else "Strict improvement"
    ax.set(title=title, xlabel="δ", ylabel="Clusters found", ylim=(0, None))
    add_legend_below(ax, 2)
    return ax


@apply_style
def plot_optimum_by_draw(minima: Mapping[str, pd.DataFrame], column: str, xlabel: str) -> Axes:
    """Plot the optimal ``delta`` or ``k`` of each draw, with a bar at the paper's value."""
    ax = create_row_axes(map(format_study_label, minima), PANEL)
    for row, (study, draws) in enumerate(minima.items()):
        draw_strip(ax, row, draws[column], style.BLUE)
        if reported := REPORTED.get(get_series(study)):
            ax.vlines(getattr(reported, column), row - 0.45, row + 0.45, color=style.VERMILION)
    ax.set_xlabel(xlabel)
    return ax


@apply_style
def plot_methods_by_study(values: pd.DataFrame, xlabel: str) -> Axes:
    """Plot a table of methods by studies: a row for each method, and a marker for each study."""
    ax = create_row_axes(values.index, margin=1.3)
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    points = values.rename(columns=format_study_label).melt(var_name="study")
    study_index, method_index = np.divmod(np.arange(len(points)), len(values))
    points["row"] = method_index + 0.07 * study_index - 0.035 * (values.shape[1] - 1)
    markers = dict(zip(_LABELS, style.MARKERS, strict=False))
    options = _get_hue_options(values.columns) | {"style": "study", "markers": markers}
    sns.scatterplot(points, x="value", y="row", s=70, ax=ax, **options)
    ax.set(xlabel=xlabel, ylabel="")
    add_legend_below(ax, 3)
    return ax


@apply_style
def plot_relevance(relevance: pd.DataFrame) -> Axes:
    """Plot each study's distribution of relevance, with its true and with permuted labels."""
    studies = relevance.index.unique()
    ax = create_axes(1.1 + 0.55 * len(studies))
    for column, label, colour, marker, offset in (
        ("relevance", "true labels", style.GREEN, "o", -0.17),
        ("shuffled", "shuffled labels", GREY, "s", 0.17),
    ):
        quantiles = relevance.groupby(level=0)[column].describe().loc[studies]
        rows = np.arange(len(studies)) + offset
        ax.hlines(rows, quantiles["min"], quantiles["max"], color=colour, lw=1.5)
        ax.hlines(rows, quantiles["25%"], quantiles["75%"], color=colour, lw=7)
        ax.plot(quantiles["50%"], rows, marker, color=colour, mfc="white", ms=6, label=label)
    ax.set_yticks(range(len(studies)), map(escape_tex, studies))
    ax.set(xlabel="relevance", xlim=(-0.01, 1.01), ylim=(len(studies) - 0.5, -0.5))
    add_legend_below(ax, 2)
    return ax
