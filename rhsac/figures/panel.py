"""Figures of the panel: AUC against size, AUC by cohort, and scores in another cohort."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rhsac.plots import layout
from rhsac.plots.style import BLUE, GREY, apply_style, escape_tex, get_series_style


@apply_style
def plot_auc_by_size(mean_aucs: pd.DataFrame, reference_auc: float, reference_name: str) -> Axes:
    """Plot each row's mean AUC against the panel sizes in the columns, with a reference line."""
    ax = layout.create_axes(3.4)
    ax.axhline(reference_auc, color=GREY, ls="--", lw=1.2, label=reference_name)
    for index, (name, row) in enumerate(mean_aucs.iterrows()):
        ax.plot(row, label=escape_tex(name), **get_series_style(index))
    layout.set_log_scale(ax, "x", list(mean_aucs.columns))
    ax.set(xlabel="miRNAs, at most", ylabel="mean held-out AUC")
    ax.legend(loc="lower right")
    return ax


@apply_style
def plot_auc_by_cohort(aucs: pd.DataFrame) -> Axes:
    """Plot each row's AUCs, with a marker for each column; the last column's is a grey bar."""
    ax, rows = layout.create_row_axes(aucs.index, margin=1.3, row_height=0.22), np.arange(len(aucs))
    ax.axvline(0.5, color="0.4", lw=1)
    for index, name in enumerate(aucs.columns[:-1]):
        fill = BLUE if index == 0 else "none"
        ax.plot(aucs[name], rows, ls="", mfc=fill, ms=5.5, label=name, **get_series_style(index))
    ax.plot(aucs.iloc[:, -1], rows, "|", color="0.3", ms=11, mew=1.8, label=aucs.columns[-1])
    ax.set_xlabel("held-out AUC")
    layout.add_legend_below(ax, 2)
    return ax


@apply_style
def plot_transfer_scores(scores: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot each table's ``score`` by ``label``, with the cut-off at zero."""
    figure, axes = layout.create_stacked_axes(len(scores), 0.4 + 1.45 * len(scores), sharex=False)
    random = np.random.RandomState(0)
    for ax, (title, table) in zip(axes, scores.items(), strict=True):
        classes = {escape_tex(name): rows["score"] for name, rows in table.groupby("label")}
        for row, values in enumerate(classes.values()):
            jitter = random.uniform(-0.28, 0.28, len(values))
            ax.plot(values, row + jitter, ls="", ms=3.5, alpha=0.6, mew=0, **get_series_style(row))
        ax.axvline(0, color="black", lw=1.2)
        ax.set_yticks(range(len(classes)), list(classes))
        ax.set_ylim(-0.5, len(classes) - 0.5)
        ax.set_title(escape_tex(title), fontsize=10)
    axes[-1].set_xlabel("the panel's score")
    return figure
