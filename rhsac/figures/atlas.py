"""Figures of the comparison over cohorts. Each is narrow enough for a phone."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rhsac.claims.cohorts import BETTER, EQUIVALENCE_MARGIN, LEVEL, UNSETTLED, WORSE
from rhsac.claims.paper import METHOD
from rhsac.claims.phrases import format_number, format_threshold
from rhsac.plots.layout import create_axes, hide_y_spine, set_log_scale
from rhsac.plots.style import BLACK, BLUE, GREEN, GREY, VERMILION, apply_style

_VERDICT_COLOURS = {BETTER: BLUE, WORSE: VERMILION, LEVEL: GREEN, UNSETTLED: BLACK}


@apply_style
def plot_forest(table: pd.DataFrame, sections: Mapping[str, Sequence[str]], xlabel: str) -> Axes:
    """Plot each row's ``mean`` with its interval from ``low`` to ``high``.

    ``sections`` lists the rows under each heading. If the table has a ``verdict``, it is printed
    beside each row, and the equivalence margin is shaded.
    """
    labels: list[str] = []
    headings = {}
    for heading, names in sections.items():
        present = [name for name in names if name in table.index]
        if heading and present:
            headings[len(labels)] = heading
            labels.append("")
        labels += present
    ax = create_axes(0.75 + 0.235 * len(labels))
    ax.set_yticks(range(len(labels)), labels, fontsize=9)
    if "verdict" in table:
        ax.axvspan(-EQUIVALENCE_MARGIN, EQUIVALENCE_MARGIN, color="0.92", lw=0)
    ax.axvline(0, color=GREY, lw=0.8)
    for y, name in enumerate(labels):
        if y in headings:
            ax.axhspan(y - 0.5, y + 0.5, color="white", lw=0, zorder=2.1)
            text = ax.annotate(headings[y], (0.01, y + 0.1), xycoords=("figure fraction", "data"))
            text.set(va="center", fontsize=9, fontweight="bold", in_layout=False)
            continue
        row = table.loc[name]
        colour = _VERDICT_COLOURS[row.get("verdict", UNSETTLED)]
        ax.plot([row["low"], row["high"]], [y, y], color=colour)
        ax.plot(row["mean"], y, "o", color=colour, ms=5)
        if "verdict" in row:
            transform = ax.get_yaxis_transform()
            ax.text(1.03, y, row["verdict"], transform=transform, va="center", c=colour, size=9)
    ax.set_ylim(len(labels) - 0.4, -0.5)
    ax.figure.supxlabel(xlabel, fontsize=9)
    ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(lambda x, _: format_number(x, "+g") if x else "0")
    ax.tick_params(axis="x", labelsize=9)
    hide_y_spine(ax)
    return ax


@apply_style
def plot_error_by_size(errors: pd.DataFrame, sizes: pd.DataFrame) -> Axes:
    """Plot each method's mean error against its median number of miRNAs, over the cohorts."""
    points = pd.DataFrame({"size": sizes.median().clip(lower=1), "error": errors.mean()}).dropna()
    ax = create_axes(4.4)
    min_size, max_size = points["size"].min(), points["size"].max()
    label_spacing, transform = np.ptp(points["error"]) / 22, ax.get_yaxis_transform()
    # The labels form a column on each side, and each is raised until it clears the one below.
    in_right_half = points["size"] ** 2 > min_size * max_size
    for is_right, half in points.sort_values("error").groupby(in_right_half):
        label_x, alignment = (0.66, "left") if is_right else (0.3, "right")
        arrow = {"arrowstyle": "-", "color": "0.75", "relpos": (1 - is_right, 0.5)}
        label_y = -np.inf
        for name, x, y in half.itertuples():
            label_y = max(y, label_y + label_spacing)
            ax.plot(x, y, "o", color=VERMILION if name == METHOD else BLUE, ms=5, zorder=3)
            text = ax.annotate(name, (x, y), (label_x, label_y), "data", transform, arrow)
            text.set(ha=alignment, va="center", size=9, c=VERMILION if name == METHOD else BLACK)
    ticks = [10**power for power in range(6) if min_size / 10 < 10**power < max_size * 3]
    log_margin = 1.25 * max(np.log(max_size / min_size), 1)
    ax.set_xlim(min_size / np.exp(log_margin), max_size * np.exp(1.15 * log_margin))
    set_log_scale(ax, "x", ticks)
    ax.set(xlabel="miRNAs used", ylabel="Nested error (%)")
    return ax


@apply_style
def plot_chosen_deltas(cohort_counts: pd.Series, fold_counts: pd.Series) -> Axes:
    """Plot the share of cohorts, and of training folds, that chose each delta."""
    counts = pd.DataFrame({"On all samples": cohort_counts, "In a training fold": fold_counts})
    shares = (100 * counts.fillna(0) / counts.sum()).sort_index().rename(format_threshold).stack()
    deltas, sources = (shares.index.get_level_values(level) for level in (0, 1))
    ax = create_axes(2.6)
    sns.barplot(x=deltas, y=shares.to_numpy(), hue=sources, palette=[BLUE, GREY], ax=ax)
    ax.set(xlabel="δ chosen", ylabel="Share of choices (%)")
    ax.legend(title=None)
    ax.tick_params(axis="x", labelsize=9, rotation=45)
    return ax
