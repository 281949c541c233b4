"""The paper's Figure 2, and the test of genomic neighbours."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.cluster import hierarchy

from rhsac.plots.layout import add_legend_below, create_row_axes
from rhsac.plots.style import BLUE, GREEN, GREY, PANEL, VERMILION, apply_style, escape_tex

#: The heat map's darkest colour represents this -log10 p and all larger values.
MAX_LOG_P = 6
#: The heat map shows at most this many miRNAs: those with the smallest p-values.
MAX_MIRNA_COUNT = 30


@apply_style
def plot_heat_map(heat_map: pd.DataFrame, pathways: pd.DataFrame) -> Figure:
    """Plot the paper's Figure 2: miRNAs against pathways, each clustered, darker for a smaller p.

    ``heat_map`` has ``mirna``, ``pathway`` and ``p``, with a row for each cell. ``pathways`` has
    ``pathway``, ``significant`` (drawn as a star) and ``random_share`` (drawn as a bar).
    """
    p = heat_map.pivot(index="pathway", columns="mirna", values="p")
    log_p = -np.log10(p.clip(lower=10.0**-MAX_LOG_P))
    log_p = log_p[log_p.sum().nlargest(MAX_MIRNA_COUNT).index]
    height = 0.165 * max(len(log_p), 6)
    width = 0.15 * max(log_p.shape[1], 6)
    figure, axes = plt.subplot_mosaic(
        [[".", "top", "."], ["left", "cells", "bars"]],
        figsize=(width + 3.5, height + 1.9),
        width_ratios=[0.3, width, 0.45],
        height_ratios=[0.45, height],
        gridspec_kw={"wspace": 0, "hspace": 0},
    )
    rows = _draw_dendrogram(axes["left"], log_p.to_numpy(), "left")
    columns = _draw_dendrogram(axes["top"], log_p.to_numpy().T, "top")
    log_p = log_p.iloc[rows, columns]
    annotations = pathways.set_index("pathway").loc[log_p.index]

    cells = axes["cells"]
    mesh = cells.pcolormesh(
        log_p, cmap="YlOrRd", vmin=0, vmax=MAX_LOG_P, edgecolors="white", linewidth=0.4
    )
    names = [escape_tex(name).removeprefix("hsa-") for name in log_p.columns]
    cells.set_xticks(np.arange(len(names)) + 0.5, names, rotation=90, fontsize=8)
    cells.set_yticks([])
    cells.spines[:].set_visible(False)

    bars, centres = axes["bars"], np.arange(len(annotations)) + 0.5
    bars.barh(centres, 1, color="#EEEEEE")
    bars.barh(centres, annotations["random_share"], color=GREY)
    labels = [
        "\u2605 " * bool(starred)
        + escape_tex(textwrap.shorten(str(name), 46, placeholder="\u2026"))
        for name, starred in annotations["significant"].items()
    ]
    bars.set_yticks(centres, labels, fontsize=8)
    bars.set(xlim=(0, 1), ylim=(0, len(annotations)), xticks=[1])
    bars.xaxis.set_major_formatter(PercentFormatter(1))
    bars.set_xlabel("Found by\nrandom\nsets", fontsize=8)
    bars.tick_params(left=False, labelleft=False, labelright=True, labelsize=8)
    bars.spines["left"].set_visible(False)

    bounds = (figure.get_figwidth() - 1.6, figure.get_figheight() - 0.36, 1.3, 0.1)
    colorbar_ax = axes["top"].inset_axes(bounds, transform=figure.dpi_scale_trans)
    colorbar_ax.set_in_layout(False)
    figure.colorbar(mesh, colorbar_ax, orientation="horizontal", extend="max", ticks=[0, 3, 6])
    colorbar_ax.set_xlabel("\u2212log$_{10}$ p of one miRNA", fontsize=8)
    colorbar_ax.xaxis.set_label_position("top")
    colorbar_ax.tick_params(labelsize=8, length=2, pad=1)
    return figure


def _draw_dendrogram(ax: Axes, values: np.ndarray, side: str) -> list[int]:
    """Draw the average-linkage tree of the rows, and return their order."""
    ax.set_axis_off()
    if len(values) < 2 or not np.ptp(values, axis=0).any():
        return list(range(len(values)))
    linkage = hierarchy.linkage(values, "average", optimal_ordering=True)
    with plt.rc_context({"lines.linewidth": 0.7}):
        tree = hierarchy.dendrogram(
            linkage, ax=ax, orientation=side, no_labels=True, link_color_func=lambda _: "black"
        )
    return tree["leaves"]


@apply_style
def plot_neighbours(tables: dict[str, pd.DataFrame], relation: str = "neighbours") -> Axes:
    """Plot each table's ratio of observed to expected related pairs, filled where p < 0.05."""
    titles = {"neighbours": "Within 10 kb", "family": "One family", "hairpin": "One hairpin"}
    fits = {
        ("RHSAC", "as given"): ("RH-SAC", BLUE, "o"),
        ("RHSAC", "shuffled"): ("RH-SAC, shuffled", VERMILION, "s"),
        ("CompactRHSAC", "as given"): ("Compact RH-SAC", GREEN, "D"),
    }
    stacked = pd.concat(table.assign(row=row) for row, table in enumerate(tables.values()))
    ax = create_row_axes(tables, PANEL, margin=1.8)
    ax.axvline(1, color=GREY, linewidth=0.8)
    for index, (fit, (label, colour, marker)) in enumerate(fits.items()):
        rows = stacked[(stacked[["method", "order", "relation"]] == [*fit, relation]).all(axis=1)]
        faces = np.where(rows["p"] < 0.05, colour, "white")
        heights = rows["row"] + 0.26 * (index - 1)
        ax.scatter(rows["ratio"], heights, 26, faces, marker=marker, edgecolors=colour, zorder=2)
        ax.plot([], [], marker, color=colour, label=label)
    ax.set(title=titles[relation], xlabel="Observed over expected")
    add_legend_below(ax, 2)
    return ax
