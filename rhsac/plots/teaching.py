"""Figures for the theory chapters: class intervals, flags, slider frames and error estimates."""

from collections.abc import Mapping
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rhsac.arrays import FloatArray
from rhsac.hypercuboid import class_intervals, confusion_vector, partition_matrix
from rhsac.methods.rhsac import RHSAC
from rhsac.plots.layout import create_axes, create_stacked_axes, hide_y_spine
from rhsac.plots.style import BLUE, COLOURS, GREEN, GREY, MARKERS, NARROW, apply_style, escape_tex

OVERLAP_COLOUR = "0.85"
#: Samples are labelled in a figure that has at most this many.
MAX_LABELLED_SAMPLES = 12


def _find_overlaps(x: ArrayLike, y: ArrayLike) -> list[tuple[FloatArray, ...]]:
    """Return the lower and upper corner of each intersection of two classes' ranges."""
    lower, upper = class_intervals(x, y)
    pairs = [list(pair) for pair in combinations(range(len(lower)), 2)]
    corners = [(lower[pair].max(axis=0), upper[pair].min(axis=0)) for pair in pairs]
    return [(low, high) for low, high in corners if np.all(low <= high)]


def _draw_samples(
    ax: Axes, points: pd.DataFrame, y: ArrayLike, confused: ArrayLike, label_offset: float = 0
) -> None:
    """Draw two columns as points: shape and colour by class, hollow where confused."""
    show_labels = len(points) <= MAX_LABELLED_SAMPLES
    size, edge_width = (55, 1.5) if show_labels else (22, 1)
    for index, label in enumerate(np.unique(y)):
        in_class, colour = np.asarray(y) == label, COLOURS[index]
        faces = np.where(np.asarray(confused)[in_class], "white", colour)
        horizontal, vertical = points[in_class].T.to_numpy()
        markers = ax.scatter(horizontal, vertical, s=size, marker=MARKERS[index])
        markers.set(facecolor=faces, edgecolor=colour, linewidth=edge_width, zorder=3)
    if show_labels:
        for position, coincident in points.groupby(list(points.columns)):
            names = escape_tex(",".join(coincident.index.astype(str)))
            offset = label_offset, 6
            ax.annotate(names, position, offset, textcoords="offset points", ha="center", size=9)


def _add_legend(figure: Figure, classes: ArrayLike = ()) -> None:
    handles: list[Artist] = [
        Line2D([], [], ls="", marker=MARKERS[i], color=COLOURS[i], label=escape_tex(label))
        for i, label in enumerate(np.asarray(classes))
    ]
    hollow = Line2D([], [], ls="", marker="o", c="k", mfc="white", label="hollow: in the overlap")
    handles += [Patch(color=OVERLAP_COLOUR, label="overlap"), hollow]
    figure.legend(handles=handles, loc="outside lower center", ncols=2, columnspacing=1)


@apply_style
def plot_intervals(
    features: pd.DataFrame, y: ArrayLike, xlabel: str = "expression", sharex: bool = True
) -> Figure:
    """Plot each class's range on each feature, a panel for each, titled by the column's name."""
    classes, codes = np.unique(y, return_inverse=True)
    height = 0.8 + features.shape[1] * (0.6 + 0.36 * len(classes))
    figure, axes = create_stacked_axes(features.shape[1], height, sharex)
    for ax, (name, x) in zip(axes, features.items(), strict=True):
        for low, high in _find_overlaps(x, y):
            ax.axvspan(float(low), float(high), color=OVERLAP_COLOUR, lw=3)
        lower, upper = class_intervals(x, y)
        ax.hlines(range(len(classes)), lower, upper, colors=COLOURS[: len(classes)], lw=3)
        points = pd.DataFrame({"value": x, "row": codes})
        _draw_samples(ax, points, y, confusion_vector(partition_matrix(x, y)))
        ax.set_yticks(range(len(classes)), [escape_tex(label) for label in classes])
        ax.set(title=escape_tex(name), ylim=(len(classes) - 0.6, -0.8))
        ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
        ax.tick_params(labelbottom=True)
        hide_y_spine(ax)
    axes[-1].set_xlabel(xlabel)
    _add_legend(figure)
    return figure


@apply_style
def plot_rectangles(pair: pd.DataFrame, y: ArrayLike) -> Axes:
    """Plot each class's rectangle on two features, and where the rectangles overlap."""
    figure, ax = plt.subplots(figsize=(NARROW, 4.1))
    for low, high in _find_overlaps(pair, y):
        ax.add_patch(Rectangle(tuple(low), *(high - low), color=OVERLAP_COLOUR, zorder=1.5))
    for colour, low, high in zip(COLOURS, *class_intervals(pair, y), strict=False):
        fill = to_rgba(colour, 0.07)
        ax.add_patch(Rectangle(tuple(low), *(high - low), fc=fill, ec=colour, lw=1.8, zorder=2))
    _draw_samples(ax, pair, y, confusion_vector(partition_matrix(pair, y)), label_offset=9)
    ax.margins(0.1)
    xlabel, ylabel = (f"expression of {escape_tex(name)}" for name in pair)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    _add_legend(figure, np.unique(y))
    return ax


@apply_style
def plot_flags(flags: pd.DataFrame, ylabel: str) -> Axes:
    """Plot a small table of 0 and 1, with a column for each sample, as a shaded grid."""
    ax = create_axes(0.7 + 0.36 * len(flags))
    cells = flags.to_numpy(dtype=int)
    ax.pcolormesh(cells, cmap=ListedColormap(["0.95", "0.3"]), vmin=0, vmax=1, ec="white", lw=2)
    for (i, j), flag in np.ndenumerate(cells):
        ax.text(j + 0.5, i + 0.5, flag, ha="center", va="center", c="white" if flag else "0.3")
    ax.set_xticks(np.arange(cells.shape[1]) + 0.5, map(escape_tex, flags.columns))
    ax.set_yticks(np.arange(len(cells)) + 0.5, map(escape_tex, flags.index))
    ax.set(xlabel="sample", ylabel=ylabel, ylim=(len(cells), 0))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


@apply_style
def plot_threshold(similarities: pd.Series, model: RHSAC) -> Figure:
    """Plot each feature's similarity to the first seed against delta, beside the clusters."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(NARROW, 2.9), sharey=True)
    rows = np.arange(len(similarities))
    left.axvspan(model.delta, 1.01, color=BLUE, alpha=0.12, lw=0)
    left.axvline(model.delta, color=BLUE)
    faces = np.where(similarities >= model.delta, "black", "white")
    left.scatter(similarities, rows, s=50, facecolors=faces, edgecolors="black", zorder=3)
    left.set_yticks(rows, map(escape_tex, similarities.index))
    left.set(title="Who is tried", xlabel="ψ to the first seed", ylabel="miRNA")
    left.set(xlim=(0.89, 1.01), xticks=[0.9, 0.95, 1], ylim=(len(rows) - 0.5, -0.5))
    for row, label, sign in zip(rows, model.labels_, model.signs_, strict=True):
        right.scatter(label + 1, row, s=260, marker="s", color="0.25")
        symbol = "−" if sign < 0 else "+"
        right.text(label + 1, row, symbol, c="white", size=14, ha="center", va="center")
    right.set(title="Who joins, with its sign", xlabel="cluster")
    right.set(xlim=(0.4, len(rows) + 0.6), xticks=rows + 1)
    for ax in (left, right):
        ax.grid(axis="y", color="0.9")
        ax.set_axisbelow(True)
    return figure


@apply_style
def plot_sweep_frame(model: RHSAC, planted: ArrayLike, errors: pd.DataFrame, y_max: int) -> Figure:
    """Plot one delta's cluster sizes, on an axis up to ``y_max``, above its error curve."""
    figure, (size_ax, error_ax) = create_stacked_axes(2, 4.6)
    numbers = np.arange(len(model.clusters_)) + 1
    n_planted = np.array([np.asarray(planted)[cluster].sum() for cluster in model.clusters_])
    n_unplanted = np.array([len(cluster) for cluster in model.clusters_]) - n_planted
    size_ax.bar(numbers, n_planted, color=GREEN, label="planted")
    size_ax.bar(numbers, n_unplanted, bottom=n_planted, color="0.8", label="other")
    size_ax.set(title="The size of cluster k", ylabel="features", ylim=(0, y_max))
    size_ax.legend(loc="upper right")
    by_delta = errors.pivot(index="k", columns="delta", values="b632plus")
    error_ax.plot(by_delta, color=GREY, lw=0.8, alpha=0.5)[0].set_label("the other values of δ")
    error_ax.plot(by_delta[model.delta], color=BLUE, lw=2.5, label=f"δ = {model.delta:.2f}")
    error_ax.set(title="The error with the first k clusters", xlabel="k", ylabel="B.632+")
    error_ax.set(xlim=(0, by_delta.index.max() + 1), ylim=(0, None))
    error_ax.legend(loc="lower left", ncols=2)
    return figure


@apply_style
def plot_estimates(panels: Mapping[str, pd.DataFrame], truth: float, xlabel: str) -> Figure:
    """Plot a panel for each table: a strip of points for each column, with a bar at its mean."""
    figure, axes = create_stacked_axes(len(panels), 0.6 + 1.8 * len(panels))
    for ax, (title, estimates) in zip(axes, panels.items(), strict=True):
        rows = np.arange(estimates.shape[1])
        ax.scatter(estimates, rows + np.linspace(-0.2, 0.2, len(estimates))[:, None], 14, GREY)
        ax.vlines(estimates.mean(), rows - 0.38, rows + 0.38, color=BLUE, lw=3)
        ax.axvline(truth, color="black", lw=1)
        ax.set_yticks(rows, estimates.columns)
        ax.set(title=title, ylim=(len(rows) - 0.4, -0.6))
    axes[-1].set_xlabel(xlabel)
    return figure
