"""Figures of a delta sweep: its error rates, and the clusters behind them."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rhsac.evaluation.curves import select_best_curve, selected_minimum
from rhsac.plots import style
from rhsac.plots.layout import add_legend_below, create_axes, set_log_scale
from rhsac.plots.style import BLACK, GREEN, NARROW, PANEL, apply_style, escape_tex

_HEIGHT = 3.1  # inches
_RATE_STYLES = {
    "no_information": ("γ", style.GREY, ":"),
    "b1": ("B1", style.VERMILION, "--"),
    "b632plus": ("B.632+", style.BLUE, "-"),
    "apparent": ("AE", GREEN, "-."),
}
_STAR_STYLE: dict[str, Any] = {"marker": "*", "ms": 13, "mec": BLACK, "color": "white", "ls": ""}


def _find_exhausted_k(curve: pd.DataFrame) -> float:
    """Return the smallest k that exceeds the cluster count of most resamples, or NaN."""
    return curve.loc[curve["short_share"] > 0.5, "k"].min()


@apply_style
def plot_error_curves(errors: pd.DataFrame, width: float = NARROW) -> Axes:
    """Plot the paper's Figure 1 from one error curve: four error rates against k.

    A star marks the minimum B.632+. Shading marks where most resamples have fewer than k clusters.
    """
    ax, marker = create_axes(_HEIGHT, width), "o" if len(errors) == 1 else ""
    for rate, (label, colour, line_style) in _RATE_STYLES.items():
        ax.plot(errors["k"], errors[rate], line_style, color=colour, label=label, marker=marker)
    best = selected_minimum(errors)
    ax.plot(best["k"], best["b632plus"], **_STAR_STYLE)
    if (start := _find_exhausted_k(errors)) > 0:
        ax.axvspan(start - 0.5, errors["k"].max() + 0.5, color="#EBEBEB", zorder=0)
    ax.set(xlabel="k", ylabel="Error rate")
    ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    spacing = {"borderaxespad": 0, "columnspacing": 0.7, "handlelength": 1.5, "handletextpad": 0.3}
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, **spacing)
    return ax


@apply_style
def plot_error_map(errors: pd.DataFrame) -> Axes:
    """Plot B.632+ by delta and k, hatched where most resamples have fewer than k clusters."""
    ax = create_axes(_HEIGHT, PANEL)
    grid = errors.pivot(index="delta", columns="k", values="b632plus")
    end = grid.columns[-1] + 0.5
    extent = 0.5, end, -0.5, len(grid) - 0.5
    image = ax.imshow(grid, "viridis_r", aspect="auto", origin="lower", extent=extent)
    # The errors at the first few k are outliers that would dominate the colour scale.
    image.set(clim=(None, errors["b632plus"].quantile(0.95)), interpolation="nearest")
    for row, (_, curve) in enumerate(errors.groupby("delta")):
        if (start := _find_exhausted_k(curve) - 0.5) > 0:
            ax.barh(row, end - start, 1, start, fill=False, hatch="//", edgecolor="white", lw=0)
    best = selected_minimum(errors)
    ax.plot(best["k"], grid.index.get_loc(best["delta"]), clip_on=False, zorder=5, **_STAR_STYLE)
    ax.set_yticks(range(len(grid)), [f"{delta:.3f}".removesuffix("0") for delta in grid.index])
    ax.set(xlabel="k", ylabel="δ", xlim=extent[:2], ylim=extent[2:])
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    ax.figure.colorbar(image, ax=ax, label="B.632+", extend="max", pad=0.04)
    return ax


def plot_sweep(errors: pd.DataFrame) -> list[Axes]:
    """Plot the error curves at delta* and the error map, for display side by side."""
    return [plot_error_curves(select_best_curve(errors, "delta"), PANEL), plot_error_map(errors)]


@apply_style
def plot_cluster_sizes(sizes: pd.DataFrame) -> Axes:
    """Plot the mean and the first cluster's size against delta. Deltas not swept are hollow."""
    ax, rows = create_axes(_HEIGHT, PANEL), sizes[sizes["accept_ties"]]
    for label, size, colour, marker in (
        ("mean", rows["n_members"] / rows["n_clusters"], BLACK, "o"),
        ("first", rows["first_size"], GREEN, "s"),
    ):
        ax.plot(rows["delta"], size, color=colour, linewidth=1.2, label=label)
        faces = np.where(rows["swept"], colour, "white")
        ax.scatter(rows["delta"], size, 16, faces, marker=marker, edgecolors=colour, zorder=3)
    set_log_scale(ax, "y")
    ax.set(xlabel="δ", ylabel="miRNAs in a cluster")
    ax.legend(loc="lower left", handlelength=1)
    return ax


def _draw_class(ax: Axes, code: int, x: ArrayLike, y: ArrayLike, label: str) -> None:
    ax.plot(x, y, ms=4, ls="", alpha=0.8, mew=0, label=label, **style.get_series_style(code))


@apply_style
def plot_class_separation(scores: pd.DataFrame, y: ArrayLike) -> Axes:
    """Plot the samples on the first two columns, or in a strip for each class if there is one."""
    ax = plt.subplots()[1]
    classes, codes = np.unique(np.asarray(y), return_inverse=True)
    values, labels = scores.to_numpy(), [escape_tex(name) for name in classes]
    jitter = np.random.RandomState(0).uniform(-0.2, 0.2, len(codes))
    heights = values[:, 1] if values.shape[1] > 1 else codes + jitter
    for code, label in enumerate(labels):
        _draw_class(ax, code, values[codes == code, 0], heights[codes == code], label)
    ax.set_xlabel(escape_tex(scores.columns[0]))
    if values.shape[1] == 1:
        ax.set_yticks(range(len(classes)), labels)
    else:
        ax.set_ylabel(escape_tex(scores.columns[1]))
        ax.legend(ax.lines, labels, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


@apply_style
def plot_representatives(representatives: pd.DataFrame) -> Figure:
    """Plot the classes on the first two clusters, for training and for held-out samples."""
    figure, axes = plt.subplots(1, 2, figsize=(PANEL, _HEIGHT))
    classes = np.unique(representatives["label"])
    panels = {
        "Training": representatives[representatives["fit"] == "all samples"],
        "Left out": representatives[~representatives["seen"]],
    }
    for ax, (title, rows) in zip(axes, panels.items(), strict=True):
        # A class may have no held-out sample, and the other classes must keep their styles.
        for code, name in enumerate(classes):
            class_rows = rows[rows["label"] == name]
            _draw_class(ax, code, class_rows["first"], class_rows["second"], escape_tex(name))
        ax.set_xlabel("First cluster")
        ax.set_title(title, fontsize=10)
    axes[0].set_ylabel("Second cluster")
    add_legend_below(ax, 3 if len(classes) > 2 else 2)
    return figure
