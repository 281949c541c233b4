"""The colours, markers, widths and Matplotlib settings of every figure."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import matplotlib as mpl
from cycler import cycler

#: Okabe and Ito's colour-blind-safe colours, with a grey and a wine added for nine classes.
COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00",
    "#56B4E9", "#000000", "#882255", "#777777",
)  # fmt: skip
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK, WINE, GREY = COLOURS
#: Classes differ in shape as well as colour.
MARKERS = "osD^vP*Xh"
#: The width of the page's text column, in inches.
WIDTH = 7.2
#: The widest figure whose 9-point labels can be read on a phone without scrolling.
NARROW = 4.5
#: The width of a figure that stands beside another, and above it on a phone.
PANEL = WIDTH / 2

# Figures have a white background, so that they look the same in the light and dark themes.
STYLE: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.4),
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "image.cmap": "viridis",
}


def use_style() -> None:
    """Apply the book's style to every later figure; for notebooks that call Matplotlib."""
    mpl.rcParams.update(STYLE)


def apply_style[**P, R](plot: Callable[P, R]) -> Callable[P, R]:
    """Make ``plot`` use the book's style without changing the caller's Matplotlib settings."""

    @wraps(plot)
    def plot_with_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with mpl.rc_context(STYLE):
            return plot(*args, **kwargs)

    return plot_with_style


def get_series_style(index: int) -> dict[str, Any]:
    """Return the ``color`` and ``marker`` of a series. The markers shift when colours repeat."""
    cycle, position = divmod(index, len(COLOURS))
    return {"color": COLOURS[position], "marker": MARKERS[(position + cycle) % len(MARKERS)]}


def escape_tex(text: object) -> str:
    """Escape dollar signs, so that Matplotlib does not parse a user's text as TeX."""
    return str(text).replace("$", r"\$")
