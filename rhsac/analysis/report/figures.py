"""The figures of the analysis report."""

import textwrap
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rhsac.analysis.report.base import NamedPlots
from rhsac.data.study import Study
from rhsac.evaluation.metrics.accuracy import Accuracy
from rhsac.plots.accuracy import ACCURACY_PLOTS
from rhsac.plots.pathways import plot_heat_map
from rhsac.plots.style import BLUE, COLOURS, GREY, MARKERS, NARROW, WIDTH, apply_style, escape_tex
from rhsac.plots.sweep import plot_class_separation

MAX_HEAT_MAP_ROWS = 60


def _wrap_label(text: object, width: int = 20) -> str:
    return escape_tex(textwrap.fill(str(text), width, max_lines=2, placeholder="\u2026"))


@apply_style
def plot_permutation_scores(scores: pd.Series) -> Axes:
    """Draw the observed score, which is the first, on a histogram of the permutations' scores."""
    ax = plt.subplots(figsize=(NARROW, 2))[1]
    observed, *permuted = scores
    ax.stairs(*np.histogram(permuted, 25), fill=True, color=GREY, label="permuted")
    ax.axvline(observed, ymax=0.75, color=BLUE, label="true labels")
    ax.set(xlabel="Association of features and labels", ylabel="Permutations")
    ax.set_ylim(top=1.35 * ax.get_ylim()[1])
    ax.legend(loc="upper center", ncols=2, handlelength=1, borderaxespad=0)
    return ax


@apply_style
def plot_auc_intervals(comparison: pd.DataFrame) -> Axes:
    """Draw each method's AUC with its interval."""
    rows = np.arange(len(comparison))
    ax = plt.subplots(figsize=(NARROW, 0.7 + 0.24 * len(rows)))[1]
    ax.hlines(rows, comparison["auc_low"], comparison["auc_high"], color=BLUE, linewidth=1.2)
    ax.plot(comparison["auc"], rows, "o", color=BLUE, markersize=5)
    ax.axvline(0.5, color=GREY, linestyle=":")
    ax.set_yticks(rows, [escape_tex(name) for name in comparison["method"]])
    ax.set(xlabel="Held-out AUC", xlim=(None, 1.01), ylim=(len(rows) - 0.4, -0.6))
    return ax


@apply_style
def plot_errors_by_k(errors: pd.DataFrame, selected_k: int) -> Axes:
    """Draw the balanced error against the number of clusters or features."""
    ax = plt.subplots(figsize=(NARROW, 2.2))[1]
    ax.plot(errors["k"], errors["balanced_error"], ".-")
    ax.axvline(selected_k, color=GREY, linestyle=":")
    top = 1.15 * errors["balanced_error"].max() + 0.01
    ax.set(xlabel="k", ylabel="Balanced error", ylim=(0, top))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax


@apply_style
def plot_quality_metrics(metrics: pd.DataFrame, y: pd.Series) -> Figure:
    """Draw each sample's quality metrics by class, with each class's median."""
    classes, random = sorted(y.unique()), np.random.RandomState(0)
    size = (WIDTH, 0.9 + 0.45 * len(classes))
    figure, axes = plt.subplots(1, metrics.shape[1], sharey=True, squeeze=False, figsize=size)
    for ax, (name, metric) in zip(axes.flat, metrics.items(), strict=True):
        for row, (_, values) in enumerate(metric.groupby(y)):
            style = {"color": COLOURS[row % len(COLOURS)], "marker": MARKERS[row % len(MARKERS)]}
            jitter = random.uniform(-0.22, 0.22, len(values))
            ax.scatter(values, row + jitter, 12, alpha=0.7, **style)
            ax.vlines(values.median(), row - 0.35, row + 0.35, color="black")
        ax.set(xlabel=_wrap_label(name, 24), xscale="log" if name == "depth" else "linear")
    axes[0, 0].set_yticks(range(len(classes)), [_wrap_label(label) for label in classes])
    axes[0, 0].set_ylim(len(classes) - 0.5, -0.5)
    return figure


def _compute_block_centers(sizes: pd.Series) -> list[float]:
    return (sizes.cumsum() - sizes / 2 - 0.5).tolist()


@apply_style
def plot_members(X: pd.DataFrame, members: pd.DataFrame, y: pd.Series) -> Figure:
    """Draw a heat map of the members' standardised values, in blocks by cluster and by class."""
    members = members.head(MAX_HEAT_MAP_ROWS)
    class_sizes = y.groupby(y).size()
    cluster_sizes = members.groupby("cluster", sort=False).size()
    values = X[members["feature"]]
    z = ((values - values.mean()) / values.std(ddof=0)).iloc[y.argsort(kind="stable")]
    rotate_labels = len(class_sizes) > 3
    height = (1.6 if rotate_labels else 1.1) + 0.135 * max(len(members), 6)
    figure, ax = plt.subplots(figsize=(WIDTH, height))
    colormap = mpl.colormaps["RdBu_r"].with_extremes(bad="#999999")
    image = ax.imshow(z.T, cmap=colormap, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none")
    for sizes, draw_line in ((class_sizes, ax.axvline), (cluster_sizes, ax.axhline)):
        for boundary in sizes.cumsum().iloc[:-1]:
            draw_line(boundary - 0.5, color="black", linewidth=0.8)

    class_labels = [_wrap_label(label) for label in class_sizes.index]
    ax.set_xticks(_compute_block_centers(class_sizes), class_labels, rotation=45 * rotate_labels)
    ax.xaxis.tick_top()
    plt.setp(ax.get_xticklabels(), ha="left" if rotate_labels else "center", rotation_mode="anchor")
    cluster_labels = [str(index + 1) for index in range(len(cluster_sizes))]
    cluster_axis = ax.secondary_yaxis("right")
    cluster_axis.set_yticks(_compute_block_centers(cluster_sizes), cluster_labels, fontsize=8)
    signs = np.where(members["sign"] > 0, "+ ", "\u2212 ")
    member_labels = signs + members["feature"].str[:32].map(escape_tex)
    ax.set_yticks(range(len(members)), member_labels.tolist(), fontsize=7.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)
    layout: dict[str, Any] = {"shrink": 0.4, "aspect": 25, "pad": 0.1 / height}
    colorbar = figure.colorbar(image, location="bottom", extend="both", **layout)
    colorbar.set_label("Standard deviations from the feature's mean", fontsize=8)
    return figure


def draw_analysis_figures(
    study: Study, accuracy: Accuracy, tables: Mapping[str, pd.DataFrame], cluster_count: int
) -> NamedPlots:
    """Yield the name and the plot of each figure whose data is in ``tables``."""
    yield "verdict", plot_permutation_scores(tables["shuffles"]["score"])
    for name, plot in ACCURACY_PLOTS.items():
        yield name, plot(accuracy)
    if "sample_quality" in tables:
        yield "quality", plot_quality_metrics(tables["sample_quality"], study.y)
    if "members" in tables:
        yield "members", plot_members(study.X, tables["members"], study.y)
    if "errors" in tables:
        labels = study.y.astype(str).map(lambda label: textwrap.fill(label, 28))
        yield "separation", plot_class_separation(tables["scores"].drop(columns="label"), labels)
        yield "errors", plot_errors_by_k(tables["errors"], cluster_count)
    if len(tables.get("heat_map", ())):
        yield "pathways", plot_heat_map(tables["heat_map"], tables["pathways"])
    if "comparison_nested" in tables:
        yield "comparison", plot_auc_intervals(tables["comparison_nested"])
