"""Classification of a grid's rows and columns as samples, features or annotation."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.core import feature_names
from rhsac.data.core.columns import ColumnRole, find_sample_annotation, has_role
from rhsac.data.core.options import ReadOptions
from rhsac.data.core.strings import normalize_heading
from rhsac.data.readers.tabular import orientation
from rhsac.data.readers.tabular.cells import is_missing_value
from rhsac.data.readers.tabular.grid import Grid
from rhsac.data.readers.tabular.header import GctShape
from rhsac.data.readers.tabular.layouts import ToolLayout, find_column
from rhsac.data.readers.tabular.summaries import find_named_summaries
from rhsac.errors import InputError
from rhsac.formatting import format_names

type NamesByIndex = dict[int, str]  # of rows or of columns, in ascending order
type Partition = tuple[NamesByIndex, NamesByIndex]  # values, and annotation

_DECIMAL = re.compile(r"-?\d+[.,]\d{2,}")
_MALFORMED_NUMBER = re.compile(r"[<>~(-]?\s*\d+([.,' ]\d{3})*([.,]\d+)?[)%-]?")


@dataclass(frozen=True)
class Axes:
    """A view of a grid as samples by features, with notes on how it was derived."""

    grid: Grid
    has_samples_in_rows: bool
    samples: NamesByIndex
    features: NamesByIndex
    sample_fields: NamesByIndex  # sample annotation, on the feature axis
    feature_fields: NamesByIndex  # feature annotation, on the sample axis
    notes: tuple[str, ...] = ()

    @property
    def matrix(self) -> FloatArray:
        """All of the grid's values, with the sample axis first."""
        return self.grid.values if self.has_samples_in_rows else self.grid.values.T

    def replace_with_note(self, note: str, **changes: Any) -> Self:
        """Return a copy with ``changes`` applied and ``note`` appended."""
        return replace(self, notes=(*self.notes, note), **changes)

    def get_sample_cells(self, field_index: int) -> list[str]:
        """Return each sample's text at an index of the feature axis."""
        return [self._get_cell(i, field_index) for i in self.samples]

    def get_feature_cells(self, field_index: int) -> list[str]:
        """Return each feature's text at an index of the sample axis."""
        return [self._get_cell(field_index, j) for j in self.features]

    def _get_cell(self, i: int, j: int) -> str:
        return self.grid.get_cell(i, j) if self.has_samples_in_rows else self.grid.get_cell(j, i)

    def select_values(self) -> FloatArray:
        """Return samples by features: a row-major copy, or a view if the grid allows one."""
        rows, columns = list(self.samples), list(self.features)
        block = self.matrix[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        is_view = self.grid.allows_view and block.shape == (len(rows), len(columns))
        return block if is_view else self.matrix[np.ix_(rows, columns)]


def classify_axes(
    grid: Grid, gct: GctShape | None, layout: ToolLayout | None, options: ReadOptions
) -> Axes:
    """Find the row names and the orientation, and separate the values from the annotation."""
    header = grid.header
    if all(np.isnan(row).all() for row in grid.values):
        raise InputError(
            f"{grid.path.name} holds no table of numbers. Its columns are {format_names(header)}."
        )
    if layout:
        name_index = find_column(header, layout.feature_headings)
    else:
        name_index = orientation.find_name_column(grid, options)
    if gct and (name_index is None or name_index > gct.annotation_column_count):
        name_index = 0
    row_names = _get_row_names(grid, name_index)
    if not layout:
        _check_header(grid, name_index, row_names)

    if layout or gct or options.orientation:
        in_rows = options.orientation == "rows" and not gct
    else:
        in_rows = orientation.has_samples_in_rows(grid, name_index, row_names, options)
    if gct:
        rows, columns = _partition_gct(grid, gct, name_index, row_names)
    else:
        sample_axis, feature_axis = (row_names, header) if in_rows else (header, row_names)
        feature_fields = _find_feature_fields(sample_axis, layout, options)
        sample_fields = _find_sample_fields(feature_axis, options)
        fields = (feature_fields, sample_fields) if in_rows else (sample_fields, feature_fields)
        rows, columns = _partition_grid(grid, name_index, row_names, *fields)
    columns = columns[0], {j: heading or f"column {j + 1}" for j, heading in columns[1].items()}
    samples, features = (rows, columns) if in_rows else (columns, rows)
    axes = Axes(grid, in_rows, samples[0], features[0], features[1], samples[1])
    if name_index is None:
        axes = axes.replace_with_note("No column holds names, so the rows were numbered.")
    return _reclassify_outer_features(axes, options)


def _get_row_names(grid: Grid, name_index: int | None) -> list[str]:
    if name_index is None:
        return [f"row {i + 1}" for i in range(len(grid.values))]
    names = grid.get_column(name_index)
    if name_index and 2 * sum(map(bool, names)) > len(names):
        # A row of annotation or of totals has its name in the first column.
        first_named = next(i for i, name in enumerate(names) if name)
        for i, first_cell in enumerate(grid.get_column(0)):
            if not names[i] and (i < first_named or find_named_summaries([first_cell])):
                names[i] = first_cell
    return names


def _check_header(grid: Grid, name_index: int | None, row_names: list[str]) -> None:
    """Raise InputError if the header is a row of data."""
    header = grid.header
    is_numeric = 2 * len(list(filter(_DECIMAL.fullmatch, header))) >= len(header)
    names_mirna = feature_names.is_mirna_name(header[name_index or 0])
    if is_numeric or (names_mirna and feature_names.has_mirna_majority(row_names)):
        raise InputError(
            f"{grid.path.name} has no header: its first full row is {format_names(header, 4)}. "
            "Add a row that names every column."
        )


def _find_sample_fields(names: list[str], options: ReadOptions) -> set[str]:
    inferred = {name for name in find_sample_annotation(names) if not options.has_feature(name)}
    return inferred.union(filter(options.has_field, names))


def _find_feature_fields(
    names: list[str], layout: ToolLayout | None, options: ReadOptions
) -> set[str]:
    fields = {name for name in names if has_role(name, ColumnRole.FEATURE_ANNOTATION)}
    if layout:
        fields.update(name for name in names if normalize_heading(name) in layout.known_headings)
    return {name for name in fields if not options.has_sheet_cell(name)}


def _partition_gct(
    grid: Grid, gct: GctShape, name_index: int | None, row_names: list[str]
) -> tuple[Partition, Partition]:
    row_count, column_count = gct.annotation_row_count, gct.annotation_column_count + 1
    value_rows = dict(enumerate(row_names[row_count:], row_count))
    annotation_rows = dict(enumerate(grid.get_column(0)[:row_count]))
    value_columns = dict(enumerate(grid.header[column_count:], column_count))
    annotation_columns = {j: grid.header[j] for j in range(column_count) if j != name_index}
    return (value_rows, annotation_rows), (value_columns, annotation_columns)


def _partition_grid(
    grid: Grid,
    name_index: int | None,
    row_names: list[str],
    row_fields: Collection[str],
    column_fields: Collection[str],
) -> tuple[Partition, Partition]:
    """Partition the columns, and then the rows by their cells in the columns of values."""
    is_number = ~np.isnan(grid.values)
    # A mistyped number does not make its column annotation: it is reported later.
    text_cells = [
        (i, j)
        for (i, j), text in grid.texts.items()
        if j != name_index and not (is_missing_value(text) or _MALFORMED_NUMBER.fullmatch(text))
    ]
    number_counts = is_number.sum(axis=0)
    columns = _partition_axis(grid.header, column_fields, [j for _, j in text_cells], number_counts)
    value_columns, annotation_columns = columns
    excluded = list(annotation_columns)
    if name_index is not None:
        value_columns.pop(name_index, None)
        annotation_columns.pop(name_index, None)
        excluded.append(name_index)
    if value_columns.get(0) == "" and orientation.has_row_numbers(grid):
        del value_columns[0]  # the row numbers that R and pandas add
        excluded.append(0)
    is_number[:, excluded] = False
    text_rows = [i for i, j in text_cells if j not in annotation_columns]
    number_counts = is_number.sum(axis=1)
    return _partition_axis(row_names, row_fields, text_rows, number_counts), columns


def _partition_axis(
    names: Sequence[str],
    fields: Collection[str],
    text_indices: list[int],
    number_counts: IndexArray,
) -> Partition:
    """Take ``fields`` and what is mostly text as annotation. Omit what is unnamed and empty."""
    text_counts = np.bincount(text_indices, minlength=len(names))
    is_text = (text_counts > number_counts).tolist()
    values, annotation = {}, {}
    for i, name in enumerate(names):
        if name in fields or (is_text[i] and not feature_names.is_feature_name(name)):
            annotation[i] = name
        elif name or number_counts[i] or text_counts[i]:
            values[i] = name
    return values, annotation


def _reclassify_outer_features(axes: Axes, options: ReadOptions) -> Axes:
    """Among miRNAs, take the numbers that annotation separates from them as annotation too."""
    if not axes.sample_fields:
        return axes
    mirna_indices = [j for j, name in axes.features.items() if feature_names.is_mirna_name(name)]
    if 2 * len(mirna_indices) <= len(axes.features):
        return axes
    start = max((j for j in axes.sample_fields if j < mirna_indices[0]), default=-1)
    stop = min((j for j in axes.sample_fields if j > mirna_indices[-1]), default=np.inf)
    outer = {
        j: name
        for j, name in axes.features.items()
        if (j < start or (j > stop and not feature_names.is_gene_symbol(name)))
        and not (feature_names.is_feature_name(name) or options.has_feature(name))
    }
    if not outer:
        return axes
    controls = feature_names.find_control_features(list(axes.features.values()))
    fields = {j: name for j, name in outer.items() if name not in controls}
    features = {j: name for j, name in axes.features.items() if j not in fields}
    return replace(axes, features=features, sample_fields=axes.sample_fields | fields)
