"""Interactive HTML figures that need no kernel and no network: draggable samples, and a slider."""

import html
import json
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from IPython.display import HTML, display

from rhsac.display import render_figure_html
from rhsac.errors import InputError
from rhsac.plots.style import BLUE, VERMILION
from rhsac.toy import running_example

#: In the book's order. The figure for one concept also shows those before it.
CONCEPTS = ("partition", "confusion", "dependency", "significance", "similarity")
# The handler finds its frames from the input, so that a page can hold any number of sliders.
_SLIDER_HANDLER = (
    "const box = this.closest('.rhsac-slider');"
    "const frames = box.querySelectorAll('[data-value]');"
    "frames.forEach((frame, i) => { frame.hidden = i !== this.valueAsNumber; });"
    "const value = frames[this.valueAsNumber].dataset.value;"
    "box.querySelector('b').textContent = value;"
    "this.setAttribute('aria-valuetext', value);"
)


def show_live_figure(concept: str) -> None:
    """Display the running example with draggable samples, and recompute up to ``concept``."""
    if concept not in CONCEPTS:
        raise InputError(f"There is no figure for {concept!r}. Choose from: {', '.join(CONCEPTS)}.")
    X, y = running_example()
    script, style = ((files(__package__) / name).read_text() for name in ("live.js", "live.css"))
    setup = {
        "concepts": CONCEPTS[: CONCEPTS.index(concept) + 1],
        "values": X.to_dict("list"),
        "samples": list(X.index),
        "classes": list(y),
        "colours": [BLUE, VERMILION],
        "style": style,
    }
    # Without the second attribute, JupyterLab would capture the arrow keys.
    markup = (
        f'<rhsac-live data-setup="{html.escape(json.dumps(setup))}" data-lm-suppress-shortcuts>'
        "This figure needs JavaScript. In a notebook, run its cell.</rhsac-live>"
        f"<script>{script}</script>"
    )
    display(HTML(markup))


def render_slider_html(name: str, frames: Mapping[str, tuple[Any, str, str]], start: str) -> str:
    """Render a range input and its frames: for each value, a figure, a caption and alt text."""
    figures = "".join(
        f'<div data-value="{html.escape(value)}"{"" if value == start else " hidden"}>'
        f"{render_figure_html(*frame)}</div>"
        for value, frame in frames.items()
    )
    name, position, start = html.escape(name), list(frames).index(start), html.escape(start)
    return (
        '<div class="rhsac-slider">'
        '<label style="display:flex;align-items:center;gap:1em;max-width:36em;margin:auto">'
        f'<span style="white-space:nowrap">{name} = <b>{start}</b></span>'
        f'<input type="range" min="0" max="{len(frames) - 1}" value="{position}" '
        f'aria-label="{name}" aria-valuetext="{start}" autocomplete="off" '
        f'style="flex:1;min-width:0;height:2.5em" oninput="{_SLIDER_HANDLER}">'
        f"</label>{figures}</div>"
    )


def show_slider(name: str, frames: Mapping[str, tuple[Any, str, str]], start: str) -> None:
    """Display the frames under a slider, beginning at the one whose value is ``start``."""
    display(HTML(render_slider_html(name, frames, start)))
