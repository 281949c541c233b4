"""Axes, strips and legends that several figures share."""

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter
from numpy.typing import ArrayLike

from rhsac.plots.style import NARROW, escape_tex


def create_axes(height: float, width: float = NARROW) -> Axes:
    """Create a figure of that size in inches, and return its Axes."""
    return plt.subplots(figsize=(width, height))[1]


def create_stacked_axes(
    count: int, height: float, sharex: bool = True
) -> tuple[Figure, list[Axes]]:
    """Create a narrow figure with a column of ``count`` Axes."""
    figure, axes = plt.subplots(count, figsize=(NARROW, height), sharex=sharex, squeeze=False)
    return figure, list(axes[:, 0])


def create_row_axes(
    names: Iterable[object], width: float = NARROW, margin: float = 0.7, row_height: float = 0.3
) -> Axes:
    """Create an Axes with a labelled, banded row for each name; row 0 is at the top."""
    labels = [escape_tex(name) for name in names]
    ax = create_axes(margin + row_height * len(labels), width)
    for row in range(0, len(labels), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.95", lw=0, zorder=0)
    ax.set_yticks(range(len(labels)), labels, fontsize=9)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    hide_y_spine(ax)
    return ax


def hide_y_spine(ax: Axes) -> None:
    """Hide the left spine and its tick marks, and keep the tick labels."""
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def set_log_scale(ax: Axes, axis_name: str, ticks: Sequence[float] | None = None) -> None:
    """Make axis "x" or "y" logarithmic with decimal labels, and with only ``ticks`` if given."""
    ax.set(**{f"{axis_name}scale": "log"})
    axis = getattr(ax, f"{axis_name}axis")
    axis.set(major_formatter="{x:,g}", minor_formatter=NullFormatter())
    if ticks is not None:
        axis.set_ticks(ticks)
        axis.minorticks_off()


def draw_strip(ax: Axes, row: float, values: ArrayLike, colour: str, **options: Any) -> None:
    """Draw ``values`` along a row, offset vertically by index so that equal values all show."""
    points = np.asarray(values)
    offsets = np.linspace(-0.25, 0.25, len(points)) if len(points) > 1 else np.zeros(len(points))
    ax.plot(points, row + offsets, "o", color=colour, ms=3.5, mew=0, **{"alpha": 0.8, **options})


def add_legend_below(ax: Axes, ncols: int) -> None:
    """Replace the legend of ``ax`` by one below its figure, with one entry for each label."""
    if legend := ax.get_legend():
        legend.remove()
    entries: dict[str, Any] = {}
    for handle, label in zip(*ax.get_legend_handles_labels(), strict=True):
        entries.setdefault(label, handle)
    spacing = {"columnspacing": 0.9, "handlelength": 1.4, "handletextpad": 0.4}
    ax.figure.legend(entries.values(), entries, loc="outside lower center", ncols=ncols, **spacing)
