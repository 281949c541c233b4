"""Figures of biased error estimates, confounding and null distributions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rhsac.arrays import FloatArray, IndexArray
from rhsac.claims.phrases import format_study_label
from rhsac.experiments.optimism import LEAKED, MINIMUM, NESTED, SPLIT
from rhsac.plots import layout, style
from rhsac.plots.style import BLUE, GREY, NARROW, VERMILION, apply_style, escape_tex

_ESTIMATE_COLOURS = {LEAKED: VERMILION, SPLIT: style.PINK, MINIMUM: style.ORANGE, NESTED: BLUE}


@apply_style
def plot_noise_estimates(noise: pd.DataFrame, width: float = NARROW) -> Axes:
    """Plot each error estimate on the noise tables of one design, its mean, and the true 0.5."""
    estimates = dict(iter(noise.groupby("estimate", sort=False)["error"]))
    ax = layout.create_row_axes(estimates, width, margin=1.2)
    for row, (name, errors) in enumerate(estimates.items()):
        layout.draw_strip(ax, row, errors, _ESTIMATE_COLOURS[str(name)], clip_on=False)
        ax.vlines(errors.mean(), row - 0.38, row + 0.38, color="black", linewidth=1.5, zorder=3)
    ax.axvline(0.5, color=GREY, linestyle=":")
    ax.set(title=f"Noise: {noise['design'].iloc[0]}", xlabel="Estimated error", xlim=(0, 1))
    return ax


@apply_style
def plot_null_strips(
    tests: Mapping[str, tuple[pd.Series, float]], xlabel: str, null_label: str, observed_label: str
) -> Axes:
    """Plot each study's null distribution and observed value in a row."""
    ax = layout.create_row_axes(map(format_study_label, tests), margin=1.1)
    for row, (null, observed) in enumerate(tests.values()):
        layout.draw_strip(ax, row, null, GREY, alpha=0.5, label="" if row else null_label)
        ax.plot(observed, row, "D", color=VERMILION, ms=6, label="" if row else observed_label)
    ax.set_xlabel(xlabel)
    layout.add_legend_below(ax, 2)
    return ax


@apply_style
def plot_null_histograms(statistics: Mapping[str, FloatArray]) -> Figure:
    """Plot each permutation test's statistics. The first of each is that of the true labels."""
    figure, axes = layout.create_stacked_axes(len(statistics), 1.3 * len(statistics))
    for ax, (title, values) in zip(axes, statistics.items(), strict=True):
        sns.histplot(values[1:], color=GREY, bins=20, linewidth=0, ax=ax)
        ax.axvline(values[0], color=BLUE)
        ax.set(title=f"{title}: p = {(values >= values[0]).mean():.2g}", yticks=[], ylabel="")
    axes[-1].set_xlabel("T")
    return figure


@apply_style
def plot_pair_distances(distances: FloatArray, specimens: IndexArray, threshold: float) -> Axes:
    """Plot the relative distances of all pairs of samples, by whether they share a specimen."""
    first, second = np.triu_indices(len(distances), 1)
    relations = np.where(specimens[first] == specimens[second], "reruns", "strangers")
    ax, palette = layout.create_axes(2.3), {"reruns": BLUE, "strangers": GREY}
    sns.histplot(x=distances[first, second], hue=relations, palette=palette, bins=40, lw=0, ax=ax)
    sns.move_legend(ax, "upper left")
    ax.axvline(threshold, ymax=0.6, color="black", linestyle=":")
    ax.set(xlabel="Distance, over that to the eighth neighbour", ylabel="Pairs")
    return ax


@apply_style
def plot_slides(counts: pd.DataFrame) -> Axes:
    """Plot a marker for each sample in ``counts``, a table from ``tabulate_slides``."""
    ax = layout.create_row_axes(f"{date}   {slide}" for date, slide in counts.index)
    starts = counts.cumsum(axis=1) - counts
    for index, name in enumerate(counts):
        rows = np.repeat(np.arange(len(counts)), counts[name])
        columns = starts[name].to_numpy()[rows] + pd.Series(rows).groupby(rows).cumcount() + 1
        ax.plot(columns, rows, ls="", ms=9, label=escape_tex(name), **style.get_series_style(index))
    ax.set(xlabel="Samples on the slide", ylabel="Scan date and slide")
    layout.add_legend_below(ax, 2)
    return ax
