"""The options that every reader receives."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rhsac.data.core.strings import normalize_heading, normalize_label
from rhsac.errors import InputError
from rhsac.output.atomic import PathLike

type Source = PathLike | pd.DataFrame


@dataclass(frozen=True, kw_only=True, eq=False)
class ReadOptions:
    """How to read a source. The first seven are :func:`load`'s options of the same names."""

    samples: Source | None = None
    samples_worksheet: str | None = None
    platform: str | None = None
    worksheet: str | None = None
    orientation: str | None = None
    decimal: str | None = None
    measure: str | None = None

    fields: Collection[str] = ()  # headings that are annotation, even over numbers
    features: Collection[str] = ()  # reference assays, or the features of an earlier study
    sheet_cells: Collection[str] = ()  # the sample sheet's cells, which include the sample names

    def __post_init__(self) -> None:
        if self.orientation not in (None, "rows", "columns"):
            raise InputError(f"--orientation must be rows or columns; got {self.orientation!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ','; got {self.decimal!r}.")

    @cached_property
    def _field_keys(self) -> set[str]:
        return set(map(normalize_heading, self.fields))

    @cached_property
    def _feature_keys(self) -> set[str]:
        return set(map(normalize_label, self.features))

    @cached_property
    def _sheet_keys(self) -> set[str]:
        return set(map(normalize_label, self.sheet_cells))

    def has_field(self, heading: str) -> bool:
        """Return whether ``heading`` is in ``fields``, ignoring case, spaces and punctuation."""
        return bool(self._field_keys) and normalize_heading(heading) in self._field_keys

    def has_feature(self, name: str) -> bool:
        """Return whether ``name`` is in ``features``, ignoring case and spaces."""
        return bool(self._feature_keys) and normalize_label(name) in self._feature_keys

    def has_sheet_cell(self, name: str) -> bool:
        """Return whether ``name`` is in ``sheet_cells``, ignoring case and spaces."""
        return bool(self._sheet_keys) and normalize_label(name) in self._sheet_keys
