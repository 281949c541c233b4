"""Tables with all values in one column: qPCR exports, tidy tables and single samples' files."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from rhsac.data.core.columns import ColumnRole, has_role
from rhsac.data.core.files import check_cell_count
from rhsac.data.core.non_detects import flag_non_detects
from rhsac.data.core.options import ReadOptions
from rhsac.data.core.strings import (
    clean_text,
    normalize_heading,
    normalize_label,
    parse_annotation_cell,
)
from rhsac.data.core.table import Layout, RawTable, build_annotation
from rhsac.data.readers.tabular import layouts
from rhsac.data.readers.tabular.cells import format_cell, is_missing_value, parse_number
from rhsac.data.readers.tabular.feature_annotation import find_marked_controls
from rhsac.data.readers.tabular.header import Rows, resize_row
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

_NO_TEMPLATE = re.compile(r"(ntc|h2o|water|blank|no ?template( control)?|no ?rt)[-_ ]?\d*", re.I)


def read_long_table(
    rows: Rows,
    layout: layouts.ToolLayout,
    decimal: str,
    options: ReadOptions,
    body: pd.DataFrame | None = None,
) -> RawTable:
    """Pivot to a row for each sample. Columns that are constant within samples are annotation.

    A DataFrame's ``body``, with its cells by line number and column index, replaces ``rows.lines``.
    """
    file_name, header, keys = rows.path.name, rows.header, layouts.normalize_header(rows.header)
    value_headings = [normalize_heading(options.measure)] if options.measure else None
    sample_index = layouts.find_column(header, layout.sample_headings)
    target_index = layouts.find_column(header, layout.feature_headings) or 0
    value_index = layouts.find_column(header, value_headings or layout.value_headings)
    if value_index is None:
        raise InputError(
            f"{file_name} has no measure {options.measure!r}. Its columns are "
            f"{format_names(header)}."
        )
    if body is None:
        body = _read_body(rows, max(sample_index or 0, target_index, value_index))

    is_qpcr = layout.scale in ("ct", "delta-ct")
    samples = file_name if sample_index is None else _map_cells(body[sample_index], clean_text)
    targets = _map_cells(body[target_index], clean_text)
    records = pd.DataFrame({"sample": samples, "target": targets})
    records = records[(records.to_numpy() != "").all(axis=1)]
    if is_qpcr:
        records = _drop_omitted_wells(records, body, keys)
    value_name = "Ct" if layout.scale == "ct" else "value"
    value_cells = body[value_index].loc[records.index]
    records = records.assign(value=_parse_values(file_name, value_cells, value_name, decimal))
    if "rconc" in keys:  # BioMark: a failed well with a Ct is unreliable, and is no non-detect
        has_failed = _map_cells(body[keys.index("call")], normalize_label)[records.index] == "fail"
        records = records[~(has_failed & records["value"].between(0, 999, inclusive="neither"))]
    if records.empty:
        raise InputError(f"{file_name} has no row with both a sample and a target.")
    check_cell_count(rows.path, records["sample"].nunique() * records["target"].nunique())

    description = f"{layout.tool}, a row for each {'well' if is_qpcr else 'feature'}"
    notes = [f"Read {file_name} as {description}: {format_count(len(records), 'row')}."]
    untested = None
    if is_qpcr:
        values = _average_wells(file_name, records, layout.scale)
        well_counts = records.groupby(["sample", "target"]).size()
        untested = well_counts.unstack().reindex_like(values).isna()
        if well_counts.max() > 1:
            notes.append("Averaged the replicate wells that gave a Ct.")
    else:
        by_sample = dict(list(records.set_index("target").groupby("sample", sort=False)["value"]))
        values = align_samples(list(by_sample.values()), list(by_sample), layout.is_sparse)
    if skipped_count := len(body) - len(records):
        notes.append(
            f"Left out {format_count(skipped_count, 'row')}: omitted or failed wells, standards, "
            "wells without template, and rows with no sample or target."
        )
        body = body.loc[records.index]

    used_indices = {sample_index, target_index, value_index}
    used_indices.update(j for j, key in enumerate(keys) if key.startswith("omit"))
    fields = [(name, body[j]) for j, name in enumerate(header) if name and j not in used_indices]
    fields = [] if sample_index is None else fields
    annotation = _collect_annotation(file_name, records["sample"], fields, options)
    classes = {
        heading: _map_cells(body[keys.index(key)], str.strip).tolist()
        for key, heading in layouts.CLASS_HEADINGS.items()
        if key in keys
    }
    has_scale = layout.scale in ("counts", "ct") and not options.measure
    table_layout = Layout(
        description,
        controls=find_marked_controls(records["target"].tolist(), classes),
        scale=layout.scale if has_scale else None,
        scale_evidence=f"they are in the column {header[value_index]!r}" if has_scale else "",
        mentions_delta_ct=layout.scale == "delta-ct",
        duplicate_rule=layout.duplicate_rule,
        is_sparse=layout.is_sparse,
    )
    return RawTable(file_name, values, annotation, table_layout, tuple(notes), untested)


def _read_body(rows: Rows, last_index: int) -> pd.DataFrame:
    """Return the records, padded, without the settings and summaries that follow them."""
    header = rows.header
    width = min_length = len(header)
    line_numbers, flat_cells, truncated_row = [], list[str](), None
    for line_number, cells in rows.lines:
        truncated_row = None
        starts_like_header = cells[0].lstrip("#") == header[0].lstrip("#")
        if starts_like_header and list(map(clean_text, cells)) == header:
            continue  # the next plate
        has_value = cells[min(last_index, len(cells) - 1)][-1:].isdecimal()
        if not has_value and layouts.detect_layout(cells):
            break  # the header of a summary table
        if len(cells) > width and any(map(str.strip, cells[width:])):
            rows.reject_row(line_number, cells, "A cell may contain the separator.")
        if len(cells) <= min(2, width - 3) or (cells[0].startswith("#") and len(cells) == 1):
            continue
        if len(cells) < min_length:
            min_length = len(cells)
            truncated_row = (line_number, cells) if len(cells) <= last_index + 1 else None
        line_numbers.append(line_number)
        flat_cells += map(sys.intern, resize_row(cells, width))  # shares the cells that repeat
    if truncated_row:  # the last row is the shortest, and ends at or before its value
        rows.reject_row(*truncated_row, "The file may be cut off.")
    matrix = np.array(flat_cells, dtype=object).reshape(-1, width)
    return pd.DataFrame(matrix, index=line_numbers, dtype=object, copy=False)


def _map_cells(column: pd.Series, function: Callable[[str], object]) -> pd.Series:
    """Apply ``function`` to the text of each distinct cell, and return a result for each cell."""
    codes, cells = pd.factorize(column.to_numpy(dtype=object), use_na_sentinel=False)
    results = np.array([function(format_cell(cell)) for cell in cells], dtype=object)
    return pd.Series(results[codes], index=column.index, dtype=object)


def _drop_omitted_wells(records: pd.DataFrame, body: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    patterns = layouts.OMITTED_WELLS
    if "rconc" in keys:  # BioMark's Type is other instruments' Task
        patterns = patterns | {"type": patterns["task"]}
    is_omitted = _map_cells(records["sample"], _NO_TEMPLATE.fullmatch).to_numpy(dtype=bool)
    rows = body.index.get_indexer(records.index)
    for key in patterns.keys() & keys:
        cells = _map_cells(body[keys.index(key)], str.strip)
        is_omitted |= _map_cells(cells, patterns[key].fullmatch).to_numpy(dtype=bool)[rows]
    return records[~is_omitted]


def _parse_values(file_name: str, cells: pd.Series, value_name: str, decimal: str) -> pd.Series:
    if pd.api.types.is_any_real_numeric_dtype(cells):
        return cells.astype(float)

    def parse_value(cell: str) -> float | None:
        number = parse_number(text := clean_text(cell), decimal)
        return np.nan if number is None and is_missing_value(text) else number

    values = _map_cells(cells, parse_value)
    if None in (numbers := values.tolist()):
        line_number = cells.index[numbers.index(None)]
        text = clean_text(cells[line_number])[:40]
        raise InputError(
            f"{file_name}, line {line_number}: the {value_name} {text!r} is not a number."
        )
    return values.astype(float)


def _average_wells(file_name: str, records: pd.DataFrame, scale: str | None) -> pd.DataFrame:
    samples, targets, ct = records["sample"], records["target"], records["value"]
    _check_spellings(file_name, "samples", samples.unique())
    _check_spellings(file_name, "targets", targets.unique())
    if scale == "ct":
        ct = ct.groupby(samples).transform(lambda wells: wells.mask(flag_non_detects(wells.values)))
    means = ct.groupby([samples, targets]).mean().unstack()
    means = means.reindex(index=list(samples.unique()), columns=list(targets.unique()))
    return means.rename_axis(columns="feature")


def _check_spellings(file_name: str, noun: str, names: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        if (first_name := spellings.setdefault(normalize_label(name).rstrip("."), name)) != name:
            raise InputError(
                f"{file_name} has the {noun} {first_name!r} and {name!r}. Spell them alike if they "
                "are the same, or rename one."
            )


def align_samples(
    samples: Sequence[pd.Series], names: Sequence[str], is_sparse: bool = False
) -> pd.DataFrame:
    """Align the samples' values by feature. Features that share a name stay separate, in order."""
    features = samples[0].index
    if all(sample.index.equals(features) for sample in samples):
        return pd.DataFrame(np.array(samples), index=names, columns=features.tolist())
    numbered = [
        sample.set_axis([sample.index.tolist(), sample.groupby(level=0).cumcount().to_numpy()])
        for sample in samples
    ]
    values = pd.concat(numbered, axis=1, keys=names, sort=False).droplevel(1).T
    return values.fillna(0) if is_sparse else values


def _collect_annotation(
    file_name: str, samples: pd.Series, fields: list[tuple[str, pd.Series]], options: ReadOptions
) -> pd.DataFrame:
    """Return the fields that have at most one value within each sample."""
    row_samples, names = samples.tolist(), samples.unique().tolist()
    constant_fields = []
    for heading, cells in fields:
        codes, levels = pd.factorize(cells.to_numpy(dtype=object), use_na_sentinel=False)
        texts: dict[str, dict[str, str]] = {name: {} for name in names}  # by their folded form
        for name, code in dict.fromkeys(zip(row_samples, codes.tolist(), strict=True)):
            if len(texts[name]) < 3 and (text := parse_annotation_cell(format_cell(levels[code]))):
                key = normalize_label(text)
                texts[name][key] = max(text, texts[name].get(key, ""))
        conflicts = [name for name in texts if len(texts[name]) > 1]
        if not conflicts:
            constant_fields.append((heading, [min(texts[n].values(), default=None) for n in names]))
        elif options.has_field(heading) or has_role(heading, ColumnRole.SUBJECT):
            raise InputError(
                f"{file_name}: the wells of sample {conflicts[0]!r} differ in {heading!r}: "
                f"{format_names(texts[conflicts[0]].values())}. Give each sample a unique name."
            )
    return build_annotation(constant_fields, names)
