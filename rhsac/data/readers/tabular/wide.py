"""Tables with a row or a column for each sample."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.options import ReadOptions
from rhsac.data.core.strings import normalize_heading, parse_annotation_cell, strip_file_path
from rhsac.data.core.table import Layout, RawTable, build_annotation
from rhsac.data.readers.tabular import feature_annotation, summaries
from rhsac.data.readers.tabular.axes import Axes, classify_axes
from rhsac.data.readers.tabular.cells import QPCR_NON_DETECTS, is_missing_value, parse_number
from rhsac.data.readers.tabular.grid import Grid
from rhsac.data.readers.tabular.header import Rows, resize_row
from rhsac.data.readers.tabular.layouts import ToolLayout
from rhsac.data.readers.tabular.measures import select_measure
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

type Field = tuple[str, list[str]]  # a heading and its cells

# DCT and Dct are a gene.
_DELTA_CT = re.compile(r"(?<![A-Za-z])(dd?C|(?i:(delta|[\u0394\u2206])[-_ ]?C))[TtQq](?![a-z])")
_CT = re.compile(r"(?<![\w\u0394-])(?<![Dd]elta )C[tq](?![a-z])")
_LOG2 = re.compile(r"log ?2(?!\d| ?f)", re.I)
_PRECURSOR_AND_MATURE = re.compile(r"(?:\w+-)?(?:mir|let)-[^:]+:((?:\w+-)?(?:miR|let)-[^:]+)")


def read_wide_table(
    rows: Rows, grid: Grid, layout: ToolLayout | None, options: ReadOptions
) -> RawTable:
    """Read a table of either orientation. A known ``layout`` replaces inference."""
    layout = None if options.orientation == "rows" else layout
    axes = classify_axes(grid, rows.gct, layout, options)
    if not layout:
        _reject_long_table(axes)
    title_fields = [] if axes.has_samples_in_rows or rows.gct else _find_title_fields(rows, axes)
    axes = _number_duplicate_samples(_name_numbered_samples(axes, title_fields, options))
    if layout:
        stems = {i: strip_file_path(name) for i, name in axes.samples.items()}
        axes = replace(axes, samples=stems) if len(set(stems.values())) == len(stems) else axes
    axes, measure = select_measure(axes, rows.has_merged_header, options.measure)
    axes = _drop_named_summaries(axes, options)
    non_detect_text = _check_cells(axes)

    description = f"samples in {'rows' if axes.has_samples_in_rows else 'columns'}"
    description = f"{layout.tool}'s table" if layout else description
    notes = [f"Read {grid.path.name} {'as' if layout else 'with'} {description}."]
    if grid.decimal == ",":
        notes.append("Read commas as decimal marks.")
    notes += axes.notes

    names = list(axes.features.values())
    feature_fields = {name: axes.get_feature_cells(i) for i, name in axes.feature_fields.items()}
    is_repeated = feature_annotation.flag_repeated_isoforms(names, feature_fields)
    duplicate_rule = feature_annotation.infer_duplicate_rule(names, feature_fields)
    if mature_names := _strip_precursors(names, options):
        names, duplicate_rule = mature_names, "max"
    controls = feature_annotation.find_marked_controls(names, feature_fields)
    values = pd.DataFrame(axes.select_values(), list(axes.samples.values()), names, copy=False)
    if any(is_repeated):
        values = values.loc[:, ~np.array(is_repeated)]
        isoform_count = format_count(sum(is_repeated), "isoform")
        notes.append(f"Counted once {isoform_count} listed under two precursors.")

    fields = [(name, [cells[i] for i in axes.samples]) for name, cells in title_fields]
    fields += [(name, axes.get_sample_cells(j)) for j, name in axes.sample_fields.items()]
    if not (layout or rows.gct):
        values, numeric_fields = _split_numeric_fields(values, controls, options)
        fields += numeric_fields
    annotation = build_annotation(fields, values.index)
    if fields:
        notes.append(f"Read as annotation, not as features: {format_names(dict(fields), 30)}.")
    if headings := list(feature_fields):
        if rows.has_merged_header:
            headings = [heading.split(" [")[-1].rstrip("]") for heading in headings]
        notes.append(f"Not read as samples: {format_names(dict.fromkeys(headings), 30)}.")

    non_samples = {} if axes.has_samples_in_rows or rows.gct else summaries.find_non_samples(values)
    ignored_names = [name for name in non_samples if not _is_requested(name, options)]
    notes += [
        f"Not read as a sample: {name!r}, which is {non_samples[name]}." for name in ignored_names
    ]
    title_text = " ".join(cell for cells in rows.title_rows for cell in cells)
    scale_text = measure or title_text
    scale, evidence = None, ""
    if non_detect_text:
        scale, evidence = "ct", f"some cells say {non_detect_text!r}"
    elif _CT.search(scale_text):
        scale, evidence = "ct", f"the {'headings' if measure else 'lines above the header'} say so"
    elif layout and layout.scale == "counts" and not (options.measure and measure):
        scale, evidence = "counts", f"{layout.tool} writes counts"
    all_text = "\n".join([scale_text, *values.index.tolist(), *values.columns.tolist()])
    table_layout = Layout(
        description,
        controls=controls,
        scale=scale,
        scale_evidence=evidence,
        mentions_delta_ct="C" in all_text.upper() and bool(_DELTA_CT.search(all_text)),
        log_base=2 if _LOG2.search(scale_text) else None,
        duplicate_rule=(layout.duplicate_rule if layout else None) or duplicate_rule,
        ignored_names=(*feature_fields, *ignored_names),
    )
    if ignored_names:
        values, annotation = values.drop(ignored_names), annotation.drop(ignored_names)
    return RawTable(grid.path.name, values, annotation, table_layout, tuple(notes))


def _is_requested(name: str, options: ReadOptions) -> bool:
    return options.has_sheet_cell(name) or options.has_feature(name)


def _reject_long_table(axes: Axes) -> None:
    """Reject a row for each sample and feature, under headings that no known layout has."""
    if axes.has_samples_in_rows:
        return
    names = list(axes.features.values())
    feature_count = len(set(names))
    if 2 * feature_count > len(names):
        return
    sample_ids = {i: name for i, name in axes.samples.items() if re.search(r"(?i)sample\D*$", name)}
    fields = {
        name: axes.get_feature_cells(i) for i, name in (axes.feature_fields | sample_ids).items()
    }
    if feature_annotation.infer_duplicate_rule(names, fields):
        return
    for heading, cells in fields.items():
        pair_count, level_count = len(set(zip(names, cells, strict=True))), len(set(cells))
        if level_count > 2 and pair_count >= 0.8 * level_count * feature_count > level_count:
            raise InputError(
                f"{axes.grid.path.name} seems to have a row for each feature and each {heading!r}. "
                "To read it so, name three of its columns Sample, Target and Ct (or Count, or "
                "Value)."
            )


def _find_title_fields(rows: Rows, axes: Axes) -> list[Field]:
    """Return the rows above the header that have a cell for most samples."""
    indices, fields = list(axes.samples), []
    for row_number, cells in enumerate(rows.title_rows, 1):
        cells = resize_row(cells, len(rows.header))
        if len(indices) > 2 and 2 * sum(bool(cells[i]) for i in indices) > len(indices):
            fields.append((next(filter(None, cells[: indices[0]]), f"row {row_number}"), cells))
    return fields


def _name_numbered_samples(axes: Axes, title_fields: list[Field], options: ReadOptions) -> Axes:
    """If the samples' headings are all numbers, take their names from a row of names."""
    if axes.has_samples_in_rows or None in map(parse_number, axes.samples.values()):
        return axes
    fields = {heading: [cells[i] for i in axes.samples] for heading, cells in title_fields}
    fields |= {heading: axes.get_sample_cells(j) for j, heading in axes.sample_fields.items()}
    candidates = [
        heading
        for heading, cells in fields.items()
        if has_role(heading, ColumnRole.SAMPLE_NAME | ColumnRole.SAMPLE_ALIAS)
        and not has_role(heading, ColumnRole.SAMPLE_TITLE)
        and len(set(cells) - {""}) == len(cells)
    ]
    in_sheet = [name for name in candidates if all(map(options.has_sheet_cell, fields[name]))]
    if not candidates or (not in_sheet and all(map(options.has_sheet_cell, axes.samples.values()))):
        return axes  # no row has names, or the sample sheet uses the numbers
    heading = min(in_sheet or candidates, key=_rank_name_heading)
    samples = dict(zip(axes.samples, fields[heading], strict=True))
    note = f"Took the sample names from the row {heading!r}."
    return axes.replace_with_note(note, samples=samples)


def _rank_name_heading(heading: str) -> tuple[bool, bool, bool]:
    """Return a key that sorts Sample Name, Sample ID, Sample, File name and Barcode so."""
    is_name = has_role(heading, ColumnRole.SAMPLE_NAME)
    is_alias = has_role(heading, ColumnRole.SAMPLE_ALIAS)
    return not (is_name and is_alias), has_role(heading, ColumnRole.IDENTIFIER), not is_name


def _number_duplicate_samples(axes: Axes) -> Axes:
    """Number a few samples that share a name, if a subject field will keep them together."""
    names = pd.Series(axes.samples, dtype=object)
    if not 0 < 4 * names.duplicated().sum() < len(names):
        return axes
    occurrences = names.groupby(names).cumcount()
    for j, heading in axes.sample_fields.items():
        subjects = pd.Series(map(parse_annotation_cell, axes.get_sample_cells(j)), names.index)
        is_consistent = (subjects.groupby(names).transform("first") == subjects).all()
        if is_consistent and has_role(heading, ColumnRole.SUBJECT):
            samples = {
                i: f"{names[i]} ({n + 1})" if n else names[i] for i, n in occurrences.items()
            }
            duplicates = format_names(names[occurrences == 1])
            note = f"Numbered the samples that share a name: {duplicates}."
            return axes.replace_with_note(note, samples=samples)
    return axes


def _drop_named_summaries(axes: Axes, options: ReadOptions) -> Axes:
    for axis, names in (("samples", axes.samples), ("features", axes.features)):
        dropped = summaries.find_named_summaries(list(names.values()))
        if dropped := [name for name in dropped if not _is_requested(name, options)]:
            remaining = {index: name for index, name in names.items() if name not in dropped}
            note = f"Left out the summaries {format_names(dropped)}."
            axes = axes.replace_with_note(note, **{axis: remaining})
    return axes


def _check_cells(axes: Axes) -> str | None:
    """Reject text among the values, and unnamed values. Return a qPCR non-detect's text, if any."""
    grid = axes.grid
    rows, columns = axes.samples, axes.features
    if not axes.has_samples_in_rows:
        rows, columns = columns, rows
    if not rows or not columns:
        raise InputError(
            f"{grid.path.name} has no values left beside its annotation. Its columns are "
            f"{format_names(grid.header)}; if its samples are on the other axis, use --orientation."
        )
    texts = {(i, j): text for (i, j), text in grid.texts.items() if i in rows and j in columns}
    if invalid := [cell for cell, text in texts.items() if not is_missing_value(text)]:
        total = f" ({format_count(len(invalid), 'such cell')})" if len(invalid) > 1 else ""
        raise InputError(
            f"{grid.format_location(*invalid[0])}: {texts[invalid[0]][:40]!r} is not a "
            f"number{total}. Write numbers without a thousands separator or a unit, or leave the "
            "cell empty."
        )
    if unnamed := [j for j, heading in columns.items() if not heading]:
        raise InputError(
            f"{grid.path.name}: column {unnamed[0] + 1} has values but no heading. If the headings "
            "are one cell too far to the left, add a cell before them."
        )
    if unnamed := [grid.line_numbers[i] for i, name in rows.items() if not name]:
        raise InputError(f"{grid.path.name}, line {unnamed[0]} has values but no name.")
    last_first = reversed(texts.values())
    return next((text for text in last_first if normalize_heading(text) in QPCR_NON_DETECTS), None)


def _strip_precursors(names: list[str], options: ReadOptions) -> list[str] | None:
    """Return the mature names if most are like mir-16-1:miR-16-5p, and none is requested."""
    matches = filter(None, (_PRECURSOR_AND_MATURE.fullmatch(name) for name in names if ":" in name))
    mature_names = {match[0]: match[1] for match in matches}
    is_majority = 2 * sum(map(mature_names.__contains__, names)) > len(names)
    if is_majority and mature_names.keys().isdisjoint(options.features):
        return [mature_names.get(name, name) for name in names]
    return None


def _split_numeric_fields(
    values: pd.DataFrame, controls: Sequence[str], options: ReadOptions
) -> tuple[pd.DataFrame, list[Field]]:
    """Separate the numeric annotation under unknown headings from the features."""
    names = summaries.find_numeric_annotation(values)
    names = [name for name in names if name not in controls and not options.has_feature(name)]
    if not names:
        return values, []
    columns = values[names].items()
    fields = [(name, [f"{value:.15g}" for value in column]) for name, column in columns]
    return values.drop(columns=names), fields
