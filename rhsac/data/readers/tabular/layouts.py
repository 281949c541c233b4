"""Recognition of the layouts that known tools write, which ``layouts.toml`` lists."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rhsac.data.core.columns import ColumnRole, list_headings
from rhsac.data.core.feature_names import is_feature_name
from rhsac.data.core.strings import normalize_heading
from rhsac.data.core.table import DuplicateRule

_MAX_HEADINGS = 200  # later headings do not identify a layout


@dataclass(frozen=True)
class ToolLayout:
    """The columns of a tool's table. Of alternative headings, the first that is present is used.

    With a sample column, there is a row for each sample and feature. With only a value column, the
    file holds one sample. With neither, each column that is not listed is a sample.
    """

    tool: str
    feature_headings: tuple[str, ...]
    sample_headings: tuple[str, ...] = ()
    value_headings: tuple[str, ...] = ()
    required_headings: tuple[str, ...] = ()
    optional_headings: tuple[str, ...] = ()
    scale: str | None = None  # "counts", "ct" or "delta-ct"; None if the values must show it
    duplicate_rule: DuplicateRule | None = None
    is_sparse: bool = False  # a feature without reads has no row

    @property
    def is_long(self) -> bool:
        """Whether all values are in one column."""
        return bool(self.value_headings)

    @property
    def known_headings(self) -> set[str]:
        """The tool's own headings, which are not sample names."""
        annotation = self.required_headings + self.optional_headings
        return {*self.feature_headings, *self.value_headings, *annotation}

    def accepts_header(self, keys: set[str]) -> bool:
        """Return whether a header with the normalised headings ``keys`` has this layout."""
        alternatives = (self.feature_headings, self.sample_headings, self.value_headings)
        if any(headings and keys.isdisjoint(headings) for headings in alternatives):
            return False
        # Beside the columns of a single sample, an unknown column may be another sample.
        if self.is_long and not self.sample_headings and not keys <= self.known_headings:
            return False
        return keys.issuperset(self.required_headings)


def _parse_layout(record: dict[str, Any]) -> ToolLayout:
    def expand_roles(entries: list[str]) -> tuple[str, ...]:
        groups = (list_headings(ColumnRole[text]) if text.isupper() else [text] for text in entries)
        return tuple(heading for group in groups for heading in group)

    record = record | {key: expand_roles(record[key]) for key in record if "_headings" in key}
    return ToolLayout(**record)


_DEFINITIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
LAYOUTS = tuple(map(_parse_layout, _DEFINITIONS["layout"]))
OMITTED_WELLS = {key: re.compile(text, re.I) for key, text in _DEFINITIONS["omitted_wells"].items()}
CLASS_HEADINGS: dict[str, str] = _DEFINITIONS["class_headings"]
_FEATURE_HEADINGS = {heading for layout in LAYOUTS for heading in layout.feature_headings}


def normalize_header(header: Sequence[str]) -> list[str]:
    """Normalise the headings, and number the repeated ones.

    >>> normalize_header(["#miRNA", "Name", "read_count", "Name"])
    ['mirna', 'name', 'readcount', 'name2']
    """
    counts: Counter[str] = Counter()
    keys = []
    for key in map(normalize_heading, header[:_MAX_HEADINGS]):
        counts[key] += 1
        keys.append(f"{key}{counts[key]}" if key and counts[key] > 1 else key)
    return keys


def find_column(header: Sequence[str], headings: Sequence[str]) -> int | None:
    """Return the index in ``header`` of the first of the normalised ``headings`` that it has."""
    keys = normalize_header(header)
    return next((keys.index(heading) for heading in headings if heading in keys), None)


def detect_layout(header: Sequence[str]) -> ToolLayout | None:
    """Return the first layout that matches ``header``, or None."""
    keys = set(normalize_header(header)) - {""}
    if keys.isdisjoint(_FEATURE_HEADINGS) or any(map(is_feature_name, header[:_MAX_HEADINGS])):
        return None
    return next((layout for layout in LAYOUTS if layout.accepts_header(keys)), None)
