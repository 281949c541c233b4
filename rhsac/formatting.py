"""Counts and lists of names, formatted for messages."""

from collections.abc import Iterable

lazy import pandas as pd


def join_words(items: Iterable[object], empty: str = "none") -> str:
    """Join ``items`` with commas and a final "and".

    >>> join_words("abc"), join_words("a"), join_words("")
    ('a, b and c', 'a', 'none')
    """
    *leading, last = [str(item) for item in items] or [empty]
    return f"{', '.join(leading)} and {last}" if leading else last


def format_names(names: Iterable[object], limit: int = 12) -> str:
    """Quote the first ``limit`` names, and count the others.

    >>> format_names("abcd", limit=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(name)) for name in names]
    suffix = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + suffix


def format_value_counts(values: pd.Series, limit: int = 8) -> str:
    """List the ``limit`` most frequent values with their counts."""
    counts = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    suffix = f", and {len(counts) - limit} more" if len(counts) > limit else ""
    return ", ".join(f"{value} ({count})" for value, count in counts.iloc[:limit].items()) + suffix


def format_count(count: float, noun: str) -> str:
    """Format a number with its noun, in the singular or plural.

    >>> format_count(1, "row"), format_count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"
