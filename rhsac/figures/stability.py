"""Figures of the stability of feature selection over resamples."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rhsac.plots.layout import hide_y_spine
from rhsac.plots.style import BLUE, NARROW, VERMILION, apply_style, escape_tex


@apply_style
def plot_seeds(features: pd.DataFrame, positive_class: object, count: int = 15) -> Figure:
    """Plot the most frequent seeds' selection frequency, signs and difference between classes."""
    top = features.head(count)
    rows, size = np.arange(len(top)), (NARROW, 1.4 + 0.2 * len(top))
    figure, (share_ax, sign_ax, change_ax) = plt.subplots(1, 3, sharey=True, figsize=size)
    share_ax.barh(rows, top["member_share"], color="#CCCCCC", label="member")
    share_ax.barh(rows, top["seed_share"], color="#333333", height=0.45, label="seed")
    share_ax.set(xlim=(0, 1), xlabel="Share of\nresamples", ylim=(len(top) - 0.4, -0.6))
    labels = [escape_tex(name).removeprefix("hsa-") for name in top["feature"]]
    share_ax.set_yticks(rows, labels, fontsize=9)

    plus_share = top["member_share"] * top["plus_share"]
    sign_ax.barh(rows, plus_share - top["member_share"], color=BLUE, label="minus")
    sign_ax.barh(rows, plus_share, color=VERMILION, label="plus")
    sign_ax.set(xlim=(-1, 1), xlabel="Share with\neach sign")
    sign_ax.set_xticks([-1, 0, 1], ["1", "0", "1"])

    change_ax.barh(rows, top["difference"], color=np.where(top["difference"] > 0, VERMILION, BLUE))
    change_ax.set_xlabel("Own\nchange")
    class_name = escape_tex(textwrap.fill(str(positive_class), 12))
    change_ax.set_title(f"{class_name}\nless the rest", fontsize=9)
    for ax in (share_ax, sign_ax):
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, handlelength=1)
    for ax in (sign_ax, change_ax):
        ax.axvline(0, color="black", linewidth=0.8)
        hide_y_spine(ax)
    return figure
