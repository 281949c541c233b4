"""Render the macros of a report template, as HTML or as text for the terminal."""

import html
import re
from typing import Any

import jinja2

from rhsac.formatting import format_count, format_names, join_words

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    extensions=["jinja2.ext.do"],
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {
    "p_value": "{:.2g}".format,
    "percent": lambda rate, digits=0: f"{rate:.{digits}%}",
    "records": lambda frame: frame.to_dict("records"),
    "format_count": format_count,
    "format_names": format_names,
    "join_words": join_words,
}


def render_macro(template_name: str, macro_name: str, context: dict[str, Any]) -> str:
    """Return the HTML of one macro. All text in ``context`` is escaped."""
    module = _ENVIRONMENT.get_template(template_name).make_module(context)
    return str(getattr(module, macro_name)())


def convert_to_text(markup: str) -> str:
    """Return a line for each heading, paragraph and list item in ``markup``; items are indented."""
    lines = []
    for block in re.split("</(?:h2|p|li)>", markup):
        if words := re.sub("<[^>]*>", "", block).split():
            indent = "  " if "<li>" in block else ""
            lines.append(indent + html.unescape(" ".join(words)))
    return "\n".join(lines)
