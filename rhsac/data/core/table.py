"""What every reader returns: raw values and annotation, before labels or preprocessing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from rhsac.data.core.strings import parse_annotation_cell
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

#: How features that share a name are merged.
type DuplicateRule = Literal["sum", "max", "mean"]


@dataclass(frozen=True)
class Layout:
    """What a file's format, headings or title rows state about its values."""

    description: str = ""
    title: str | None = None
    platform: str | None = None
    #: The features that the platform marks as controls.
    controls: tuple[str, ...] = ()
    #: "ct", "counts" or "intensity" if the file indicates one, and how it does.
    scale: str | None = None
    scale_evidence: str = ""
    mentions_delta_ct: bool = False
    log_base: int | None = None
    duplicate_rule: DuplicateRule | None = None
    #: Whether a feature without reads has no row.
    is_sparse: bool = False
    #: The rows or columns that were not read as samples, such as feature annotation.
    ignored_names: tuple[str, ...] = ()
    supplementary_urls: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class RawTable:
    """Raw values, samples by features, and the samples' annotation as text."""

    #: The file's name, for messages.
    name: str
    values: pd.DataFrame
    samples: pd.DataFrame
    layout: Layout = Layout()
    notes: Sequence[str] = ()
    #: Flags the qPCR wells that were never run, as opposed to non-detects.
    untested: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        names = self.values.index
        if names.has_duplicates:
            duplicates = format_names(names[names.duplicated()].unique())
            is_doubled = names.duplicated(keep=False).all()
            raise InputError(
                f"{self.name} repeats sample names: {duplicates}. Give each sample a unique name"
                + (", or if it is there in two measures, keep one." if is_doubled else ".")
            )
        values = self.values.rename_axis(index="sample", columns="feature")
        object.__setattr__(self, "notes", tuple(self.notes))
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "samples", self.samples.rename_axis(index="sample"))

    def add_notes(self, *notes: str) -> Self:
        """Return the table with ``notes`` appended to its own."""
        return replace(self, notes=(*self.notes, *notes))

    def select_samples(self, is_kept: pd.Series, reason: str) -> Self:
        """Return the flagged samples, with a note that lists the others and the ``reason``."""
        if is_kept.all():
            return self
        dropped = is_kept.index[~is_kept]
        note = f"Left out {format_count(len(dropped), 'sample')} {reason}: "
        table = replace(self, values=self.values[is_kept], samples=self.samples[is_kept])
        return table.add_notes(f"{note}{format_names(dropped, 100)}.")

    def check_finite(self) -> None:
        """Raise InputError, naming the first infinite value, if there is one."""
        is_infinite = np.isinf(self.values.to_numpy())
        if is_infinite.any():
            row, column = np.argwhere(is_infinite)[0]
            raise InputError(
                f"{self.name} has {format_count(is_infinite.sum(), 'infinite value')}, first for "
                f"{self.values.columns[column]!r} in sample {self.values.index[row]!r}. "
                "The logarithm of zero is a common cause; leave such cells empty."
            )


def build_annotation(
    fields: Iterable[tuple[str, Sequence[object]]], index: Sequence[str]
) -> pd.DataFrame:
    """Return a frame of text. Fields of one name are merged if they agree, and else numbered."""
    columns: dict[str, list[str | None]] = {}
    for name, cells in fields:
        texts = [parse_annotation_cell(cell) for cell in cells]
        unique_name, suffix = name, 1
        while _has_conflict(columns.get(unique_name, texts), texts):
            suffix += 1
            unique_name = f"{name} ({suffix})"
        pairs = zip(columns.get(unique_name, texts), texts, strict=True)
        columns[unique_name] = [old or new for old, new in pairs]
    return pd.DataFrame(columns, index=pd.Index(index), dtype=object)


def _has_conflict(first: Sequence[str | None], second: Sequence[str | None]) -> bool:
    return any(None not in pair and pair[0] != pair[1] for pair in zip(first, second, strict=True))
