"""Figures that compare methods on one study, or as ratios of errors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.stats import gmean

from rhsac.claims import paper
from rhsac.claims.phrases import format_method_label
from rhsac.plots import style
from rhsac.plots.layout import add_legend_below, create_axes, create_row_axes, set_log_scale
from rhsac.plots.style import BLUE, GREY, PANEL, VERMILION, apply_style, escape_tex

_RATIO_TICKS = (0.1, 0.2, 0.5, 0.8, 1, 1.5, 2, 3, 5, 10)


@apply_style
def plot_error_by_feature_count(curves: pd.DataFrame) -> Axes:
    """Plot B.632+ against the miRNAs used, without the controls. A constant count is a star."""
    ax = create_axes(4, PANEL)
    highlights = {paper.METHOD: (style.BLACK, 2.4), paper.COMPACT_METHOD: (style.WINE, 2.0)}
    for method, curve in curves[~curves["method"].isin(paper.CONTROLS)].groupby("method"):
        colour, width = highlights.get(method, ("0.7", 1))
        label = format_method_label(method) if method in highlights else "each other method"
        sizes = curve["n_features"].astype(float)
        line_format = "*" if sizes.nunique() == 1 else "-"
        (line,) = ax.plot(sizes, curve["b632plus"], line_format, c=colour, lw=width, label=label)
        line.set_zorder(2 + width)
    set_log_scale(ax, "x")
    ax.set(xlabel="miRNAs used", ylabel="B.632+")
    ax.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    add_legend_below(ax, 2)
    return ax


@apply_style
def plot_nested_errors(nested: pd.DataFrame, minima: pd.DataFrame) -> Axes:
    """Plot each method's nested error with its interval, and its selected minimum."""
    ax, rows = create_row_axes(nested["method"], PANEL), np.arange(len(nested))
    ax.hlines(rows, nested["low"], nested["high"], color=BLUE, linewidth=1.2)
    ax.plot(nested["error"], rows, "o", color=BLUE, markersize=5, label="nested, 95% interval")
    selected_minima = minima.set_index("method").loc[nested["method"], "b632plus"]
    ax.plot(selected_minima, rows, "x", color=VERMILION, markersize=5, label="selected minimum")
    ax.axvline(nested["majority_error"].iloc[0], color=GREY, linestyle=":", label="commonest class")
    ax.set(xlabel="Error rate", xlim=(0, None))
    add_legend_below(ax, 2)
    return ax


@apply_style
def plot_error_ratios(ratios: pd.DataFrame, xlabel: str, mean: bool = False) -> Axes:
    """Plot each row's ratios on a log axis. With ``mean``, add a bar at their geometric mean."""
    ax = create_row_axes(ratios.index, margin=1.5 + 0.1 * len(ratios))
    rows = np.arange(len(ratios))
    ax.axvline(1, color="0.4", lw=1)
    for index, (name, values) in enumerate(ratios.items()):
        offset = 0.7 * ((index + 0.5) / ratios.shape[1] - 0.5)
        series_style = style.get_series_style(index)
        ax.plot(values, rows + offset, ls="", ms=5, label=escape_tex(name), **series_style)
    if mean:
        means = gmean(ratios, axis=1, nan_policy="omit")
        ax.plot(means, rows, "|", color="black", ms=20, mew=2, label="geometric mean")
    ax.set(xscale="log", xlabel=xlabel)
    low, high = ax.get_xlim()
    candidates = sorted([*_RATIO_TICKS, 0.6, 1.25]) if high / low < 4 else _RATIO_TICKS
    set_log_scale(ax, "x", [tick for tick in candidates if low <= tick <= high])
    add_legend_below(ax, 3)
    return ax
