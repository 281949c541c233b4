"""Format numbers, names and links for the book's Markdown."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from rhsac.claims import paper
from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.formatting import join_words
from rhsac.publish.results import Result


def format_number(value: float, spec: str = "+z.1f") -> str:
    """Format ``value`` with a typographic minus sign."""
    return format(value, spec).replace("-", "\u2212")


def format_threshold(delta: float) -> str:
    """Format a delta or a weight with two decimals, or up to six if it needs them."""
    return np.format_float_positional(round(float(delta), 6), min_digits=2)


def format_share(flags: Iterable[object], noun: str = "") -> str:
    """Format how many of ``flags`` are true.

    >>> format_share([True, False], "studies"), format_share([True] * 3), format_share([False] * 2)
    ('1 of the 2 studies', 'all 3', 'none of the 2')
    """
    values = [bool(flag) for flag in flags]
    count, total = sum(values), len(values)
    share = f"all {total}" if count == total > 2 else f"{count or 'none'} of the {total}"
    return f"{share} {noun}".strip()


def format_range(values: Iterable[float], spec: str | Callable[[float], str] = ".3f") -> str:
    """Format the minimum and maximum of ``values``, or one number if they format equally.

    >>> format_range([0.2, 0.1]), format_range([7, 7], "d")
    ('0.100 to 0.200', '7')
    """
    numbers = list(values)
    bounds = min(numbers), max(numbers)
    texts = (spec(bound) if callable(spec) else format_number(bound, spec) for bound in bounds)
    return " to ".join(dict.fromkeys(texts))


def format_interval(row: pd.Series, unit: str = "", spec: str = "+z.1f") -> str:
    """Format ``mean (low to high)``. With a ``unit``, also state the confidence level."""
    mean, low, high = (format_number(row[key], spec) for key in ("mean", "low", "high"))
    return f"{mean} {unit} (95% interval {low} to {high})" if unit else f"{mean} ({low} to {high})"


def format_parameter(results: Mapping[str, Result], parameter: str, noun: str = "") -> str:
    """Format a notebook parameter's value or range over ``results``, with ``noun`` pluralised."""
    value = format_range((result.parameters[parameter] for result in results.values()), "g")
    return f"{value} {noun}{'s' * (value != '1')}" if noun else value


def format_link(text: str, target: str) -> str:
    """Link to a label on any page of the book, or to a source path that starts with a slash."""
    return f"[{text}]({target if target.startswith('/') else '#' + target})"


def format_study_link(study: str) -> str:
    """Link a study's name to its page, or to the list of atlas cohorts."""
    is_atlas_cohort = ALL_RECIPES[study].kind == "atlas"
    return format_link(f"`{study}`", "studies-atlas" if is_atlas_cohort else f"study-{study}")


def format_study_label(study: str) -> str:
    """Return the study's name, with a dagger if its recipe has a caveat."""
    return f"{study}\u00a0\u2020" if ALL_RECIPES[study].caveat else study


def format_method_label(method: str) -> str:
    """Return the method's name, marked if it is our method or a control."""
    if method == paper.COMPACT_METHOD:
        return f"{method} (ours)"
    return f"{method} (control)" if method in paper.CONTROLS else method


def format_flagged_studies(flags: pd.Series) -> str:
    """List the studies whose flag is true.

    >>> format_flagged_studies(pd.Series({"a": True, "b": False, "c": True}))
    '`a` and `c`'
    """
    return join_words((f"`{study}`" for study in flags.index[flags.to_numpy(bool)]), "no study")


def format_admonition(title: str, css_class: str, markdown: str) -> str:
    """Wrap ``markdown`` in an HTML admonition, since Jupyter would show a MyST one as code."""
    opening = f'<div class="admonition {css_class}"><p class="admonition-title">{title}</p>'
    return f"{opening}\n\n{markdown}\n\n</div>"


def format_takeaways(*takeaways: str) -> str:
    """Format a chapter's key takeaways as a list in an admonition."""
    items = "\n".join(f"- {' '.join(takeaway.split())}" for takeaway in takeaways)
    return format_admonition("Key takeaways", "tip", items)
