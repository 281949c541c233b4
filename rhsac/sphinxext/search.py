"""Let the site's search find "B.632+", "miR-21" and "Figure 1". Sphinx would drop their numbers."""

import re

from sphinx.search.en import SearchEnglish

# Used by Python and by JavaScript, so it must mean the same in both.
_NUMBERED_NAME = r"\b(?:(?:figure|table|eq\.) \d+|[a-z0-9]+(?:[.-]\d+[a-z]?)+\+?)"


class English(SearchEnglish):
    """English, in which a name and its number are one word."""

    js_splitter_code = rf"""
var splitQuery = (query) =>
  query
    .replace(/(^|\s)(b|0?\.)?632\b/i, "$1B.632")
    .match(/{_NUMBERED_NAME}|[\p{{L}}\p{{N}}_]+/giu) ?? [];
"""

    def split(self, input: str) -> list[str]:
        """Return the usual words, and each numbered name with and without a trailing plus."""
        names = re.findall(_NUMBERED_NAME, " ".join(input.split()), re.IGNORECASE)
        return [*super().split(input), *names, *(name.rstrip("+") for name in names)]
