"""Figures, tables, computed sentences and self-checks that render alike in Jupyter and the book."""

import base64
import html
import io
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

lazy import matplotlib.pyplot as plt
lazy import pandas as pd
lazy from IPython.display import HTML, Markdown, display
lazy from matplotlib.text import Text

from rhsac import links
from rhsac.exercises import check as check

#: The minimum height of a figure's labels on any screen, in CSS pixels.
MIN_LABEL_PIXELS = 9


def _render_image_html(drawing: Any, alt: str) -> str:
    """Embed one figure, with a minimum width that keeps its smallest label legible; close it."""
    figure, image = drawing.figure, io.BytesIO()
    inches = figure.get_figwidth()
    figure.set_dpi(max(150, min(200, 800 // inches)))
    figure.savefig(image, format="png", dpi="figure")
    labels = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    label_fraction = min((text.get_fontsize() for text in labels), default=10) / 72 / inches
    plt.close(figure)
    width, min_width = round(inches * 115), math.ceil(MIN_LABEL_PIXELS / label_fraction)
    return (
        f'<div class="rhsac-panel" style="overflow-x:auto;flex:0 1 {width}px">'
        f'<img alt="{html.escape(alt)}" style="max-width:100%;min-width:{min_width}px" '
        f'width="{width}" data-smallest-label="{label_fraction:.5f}" '
        f'src="data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"></div>'
    )


def render_figure_html(drawing: Any, caption: str, alt: str | Sequence[str]) -> str:
    """Return the HTML that :func:`show` displays, and close the figures."""
    drawings = drawing if isinstance(drawing, list) else [drawing]
    alt_texts = [alt] * len(drawings) if isinstance(alt, str) else alt
    images = "".join(map(_render_image_html, drawings, alt_texts, strict=True))
    return (
        '<figure class="rhsac-figure">'
        f'<div class="rhsac-panels" style="display:flex;justify-content:center">{images}</div>'
        f"<figcaption>{html.escape(caption)}</figcaption></figure>"
    )


def show(drawing: Any, caption: str, alt: str | Sequence[str]) -> None:
    """Display a Figure or Axes, or a list of them side by side with an alt text for each.

    The caption and alt text are plain text. On a narrow screen the figures are stacked, and one
    that would be illegible at that width scrolls horizontally.
    """
    display(HTML(render_figure_html(drawing, caption, alt)))


def render_table_html(
    frame: pd.DataFrame, caption: str = "", digits: int = 3, index: bool = True
) -> str:
    """Return a table as HTML that scrolls horizontally on a narrow screen. Cells are escaped."""
    body = frame.to_html(
        index=index, border=0, na_rep="\u2013", float_format=lambda value: f"{value:.{digits}f}"
    )
    title = f'<p class="rhsac-caption">{html.escape(caption)}</p>' if caption else ""
    # The two ignore classes stop MathJax from reading a pair of dollar signs as TeX.
    return (
        f'<div class="rhsac-table tex2jax_ignore mathjax_ignore">{title}'
        f'<div class="rhsac-scroll" style="overflow-x:auto">{body}</div></div>'
    )


def table(frame: pd.DataFrame, caption: str = "", digits: int = 3, index: bool = True) -> None:
    """Display a table under a plain-text caption."""
    display(HTML(render_table_html(frame, caption, digits, index)))


def show_collapsed(title: str, *parts: str) -> None:
    """Display HTML fragments, collapsed under a plain-text title."""
    display(HTML(f"<details><summary>{html.escape(title)}</summary>{''.join(parts)}</details>"))


def say(markdown: str) -> None:
    """Display computed prose. Pass users' text through :func:`escape_markdown` first."""
    if text := textwrap.dedent(markdown).strip():
        display(Markdown(links.resolve_links(text)))


def escape_markdown(text: object) -> str:
    """Escape a name or label so that Markdown shows it literally.

    >>> escape_markdown("miR-21* <b>")
    'miR-21&#42; &#60;b&#62;'
    """
    return re.sub(r"[\\`*_{}\[\]<>#|$&~!\n]", lambda match: f"&#{ord(match[0])};", str(text))
