"""Detection of the header among rows of text, and validation of the rows below it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path
from statistics import median_low
from typing import NamedTuple, NoReturn

from rhsac.data.core.feature_names import is_feature_name
from rhsac.data.core.strings import clean_text
from rhsac.errors import InputError
from rhsac.formatting import format_count, format_names

type Row = tuple[int, list[str]]  # the line number, from 1, and the cells
type HeaderTest = Callable[[list[str]], object]

MAX_TITLE_ROWS = 200


class GctShape(NamedTuple):
    """The sizes on line 2 of a GCT file. Version 1.2 has one annotation column, Description."""

    feature_count: int
    sample_count: int
    annotation_column_count: int = 1
    annotation_row_count: int = 0


@dataclass(frozen=True)
class Rows:
    """A table's header, and an iterator over the rows below it."""

    path: Path
    header: list[str]
    lines: Iterator[Row]  # of any width
    preview: Sequence[list[str]] = ()  # the cells of the first lines
    title_rows: Sequence[list[str]] = ()  # the rows above the header
    has_merged_header: bool = False
    gct: GctShape | None = None

    @property
    def body(self) -> Iterator[Row]:
        """The lines without comments, each padded or trimmed to the header's width."""
        width = len(self.header)
        min_width = max((j for j, heading in enumerate(self.header, 1) if heading), default=width)
        for line_number, cells in self.lines:
            if cells[0].startswith("#") and _count_filled(cells) == 1:
                continue
            if _count_filled(cells[width:]):
                cause = "A cell may contain the separator, or a row above is not the header."
                self.reject_row(line_number, cells, cause)
            if len(cells) < min_width:
                cause = "Give it a cell for every column, empty or not, or delete it."
                if next(self.lines, None) is None:
                    cause = "The file may be cut off, or this last line is not part of the table."
                self.reject_row(line_number, cells, cause)
            yield line_number, resize_row(cells, width)

    def reject_row(self, line_number: int, cells: list[str], cause: str) -> NoReturn:
        """Raise InputError for a line with too few or too many cells."""
        raise InputError(
            f"{self.path.name}, line {line_number}: {format_count(len(cells), 'cell')}, starting "
            f"{cells[0][:40]!r}, where the header has {len(self.header)}. {cause}"
        )


def resize_row(cells: list[str], width: int) -> list[str]:
    """Return ``cells`` truncated, or padded with empty cells, to ``width``."""
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def _count_filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def split_header(path: Path, rows: Iterator[Row], is_header: HeaderTest) -> Rows:
    """Split at the first row that passes ``is_header``, or else at the first full-width row."""
    rows = _select_section(path, (row for row in rows if any(map(str.strip, row[1]))), is_header)
    first_rows: list[Row] = []
    for row_count, row in enumerate(rows, 1):
        first_rows.append(row)
        if row_count >= 1000 or (row_count >= 60 and row_count * len(row[1]) > 200_000):
            break
    if not first_rows:
        raise InputError(f"{path.name} is empty.")
    preview = [cells for _, cells in first_rows]
    gct = _parse_gct_shape(preview)
    matches = (i for i, cells in enumerate(preview[:MAX_TITLE_ROWS]) if is_header(cells))
    known_index = 2 if gct else next(matches, None)
    header_index = _infer_header_index(preview) if known_index is None else known_index
    *title_rows, header = (list(map(clean_text, cells)) for cells in preview[: header_index + 1])
    body_start = header_index + 1
    if len(header) == 2 and is_feature_name(header[0]) and header[1].isdecimal():
        header, body_start = ["feature", "count"], header_index  # HTSeq writes no header
    preview = preview[body_start:]
    if not preview:
        raise InputError(f"{path.name} has no rows of data below its header.")

    extra_cells = [cells[-1] for cells in preview if len(cells) == len(header) + 1]
    if header[0] and 2 * len(extra_cells) > len(preview) and _count_filled(extra_cells):
        header.insert(0, "")  # R's write.table omits the heading of the row names
    elif known_index is not None and len(preview[0]) in map(len, title_rows):
        header += [""] * (len(preview[0]) - len(header))  # a title row names the samples
    lines: Iterator[Row] = chain(first_rows[body_start:], rows)
    if gct:
        header = header[: max((j for j, heading in enumerate(header, 1) if heading), default=1)]
        lines = _check_gct_shape(path, lines, len(header), gct)
    return Rows(path, header, lines, preview, title_rows, gct=gct)


def _infer_header_index(rows: list[list[str]]) -> int:
    # A header may lack one cell: the heading of the row names.
    min_filled = max(2, median_low(map(_count_filled, rows[len(rows) // 2 :])) - 1)

    def is_full_width(cells: list[str]) -> bool:
        return _count_filled(cells) >= min_filled or (len(cells) == 2 and not cells[0].strip())

    index = next((i for i, cells in enumerate(rows) if is_full_width(cells)), 0)
    cells = rows[index]
    # cBioPortal describes its columns in four rows of comments.
    if comments := list(takewhile(lambda row: row[0].startswith("#"), rows[index:-1])):
        return index + len(comments) if 1 < len(comments) <= 6 else index
    if index + 2 < len(rows) and _is_class_row(cells[1:], rows[index + 1][1:]):
        return index + 1
    # If the header lacks the headings of several annotation columns, this row is already data.
    has_values = _count_filled(cells) > 4 and cells[-1][-1:].isdecimal()
    if index and has_values and any(map(is_feature_name, cells[:4])):
        previous = rows[index - 1]
        return index - 1 if len(previous) == len(cells) and previous[-1].strip() else index
    return index


def _is_class_row(cells: list[str], next_cells: list[str]) -> bool:
    """Return whether ``cells`` repeat a few values above unique names such as N1 and T2."""
    are_names = all(re.match(r"\s*[^\W\d]", cell) and re.search(r"\d", cell) for cell in next_cells)
    return are_names and 2 * len(set(cells)) <= len(cells) == len(set(next_cells))


def _is_section_title(cells: list[str]) -> bool:
    return cells[0][:1] == "[" and cells[0].rstrip().endswith("]") and _count_filled(cells) == 1


def _select_section(path: Path, rows: Iterator[Row], is_header: HeaderTest) -> Iterator[Row]:
    """Of a file in [sections], keep the first that has a known header, or else the longest."""
    first_rows = list(islice(rows, 60))
    while 0 < len(first_rows) < MAX_TITLE_ROWS and len(first_rows[-1][1]) < 100:
        if (row := next(rows, None)) is None:
            break
        first_rows.append(row)
    rows = chain(first_rows, rows)
    if not any(_is_section_title(cells) for _, cells in first_rows):
        return rows
    sections: list[list[Row]] = [[]]
    titles = []
    for line_number, cells in rows:
        if _is_section_title(cells):
            titles.append(cells[0].strip())
            sections.append([])
        elif not sections[-1] or "Cycle" not in sections[-1][0][1]:  # skip amplification curves
            sections[-1].append((line_number, cells))
    recognized = [
        section
        for section in sections
        if any(is_header(cells) for _, cells in section[:MAX_TITLE_ROWS])
    ]
    if recognized:  # an export of several plates repeats the section
        _, first_cells = recognized[0][0]
        return chain(*(section for section in recognized if section[0][1] == first_cells))
    if {"[Sample Setup]", "[Amplification Data]"} & set(titles):
        raise InputError(
            f"{path.name} has the sections {format_names(titles)}, but none with Sample, Target "
            "and Ct columns. Export the run again with its Results."
        )
    longest: list[Row] = max(sections, key=len)
    return iter(longest)


def _parse_gct_shape(rows: list[list[str]]) -> GctShape | None:
    if len(rows) < 3 or rows[0][0].strip() not in ("#1.2", "#1.3"):
        return None
    sizes = " ".join(rows[1]).split()
    is_valid = len(sizes) in (2, 4) and all(map(str.isdecimal, sizes))
    return GctShape(*map(int, sizes)) if is_valid else None


def _check_gct_shape(path: Path, rows: Iterator[Row], width: int, gct: GctShape) -> Iterator[Row]:
    """Yield ``rows``, then raise InputError if the table's shape differs from ``gct``."""
    feature_count = -gct.annotation_row_count
    sample_count = width - 1 - gct.annotation_column_count
    for row in rows:
        feature_count += 1
        yield row
    if (feature_count, sample_count) != (gct.feature_count, gct.sample_count):
        hint = " It may be cut off." if feature_count < gct.feature_count else ""
        raise InputError(
            f"Line 2 of {path.name} states {gct.feature_count} features and {gct.sample_count} "
            f"samples, but there are {feature_count} and {sample_count}.{hint}"
        )
