"""Selection of one among several measures of each sample, such as counts and counts per million."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from rhsac.arrays import FloatArray
from rhsac.data.core.strings import clean_text, find_name, normalize_heading
from rhsac.data.readers.tabular.axes import Axes
from rhsac.data.readers.tabular.cells import parse_number
from rhsac.data.readers.tabular.header import Rows, resize_row
from rhsac.errors import InputError
from rhsac.formatting import format_names

#: The position of each name on an axis, by its measure and then by its stem (N1, for N1_count).
type Measures = dict[str, dict[str, int]]
type ValueGetter = Callable[[int], FloatArray]

# The words of measures' names by rank, the least processed first. A name takes the highest rank of
# its words, so "read count" comes before "reads per million".
_RANKED_WORDS = (
    "umis?|molecules?|dedup|deduplicated",
    "raw|total|counts?|reads?|unnormali[sz]ed|nonnormali[sz]ed|ct|cq",
    "signal|intensity|expression|expr?|values?|mean|avg|average",
    "norm|normali[sz]ed|normali[sz]ation|scaled|adj|adjusted|corrected|unique|tmm|deseq2?|quantile"
    "|rpm|rpmm|cpm|tpm|rpkm|fpkm|million|rq|relative",
    "log|log2|log10|vst|rlog|rma|zscore|dd?c[tq]|\u03b4+c[tq]|delta",
    "p|pval|pvalue|detection|detected|flags?|calls?|cross|sd|sem|se|std|stdev|stderr|dev|error|cv"
    "|nbeads|beads?|narrays|percent|pct|background|quality",
)
_PLAIN_RANK, _MAX_RAW_RANK, _UNKNOWN_RANK, _QUALITY_RANK = 1.5, 2, 2.5, len(_RANKED_WORDS) - 1
_NEUTRAL_WORDS = "per|mirnas?|mapped|lib|data|gene|of|abs|is|g"
_RANK_GROUPS = "|".join(f"(?P<rank{rank}>{words})" for rank, words in enumerate(_RANKED_WORDS))
_ANY_WORD = "|".join([*_RANKED_WORDS, _NEUTRAL_WORDS])
_NEXT_WORD = re.compile(rf"(?:{_RANK_GROUPS}|{_NEUTRAL_WORDS})(?=(?:{_ANY_WORD}){{0,6}}$)")
# Other words may mean normal tissue (norm), a control (CT) or a patient (P), so the values must
# confirm them.
_UNAMBIGUOUS_WORD = re.compile(
    r"(?i:umi|raw|count|read|normali[sz]|[rct]pm|[rf]pkm|million|signal|intensity|expression|log2"
    r"|p.?val|detection|flag|vst|tmm|dedup|uniq|mean|d\W?c[tq]|delta|\u0394)|\bC[tq]\b"
)
_STATISTIC = re.compile("mean|av|sd|se|cv|dev", re.I)
_AFFIX_BOUNDARY = re.compile(r"[\W_]+|(?<=\d)(?=[^\W\d_]{3})")
_LETTER = re.compile(r"[^\W\d_]")
_MERGED_HEADING = re.compile(r"(.+) \[(.+)\]")
_MAX_FEATURE_COUNT = 10_000  # a longer feature axis is not searched for measures


def _rank_measure(measure: str) -> float:
    if not measure:
        return _PLAIN_RANK
    key, position, ranks = normalize_heading(measure), 0, []
    while position < len(key) <= 60:
        if (match := _NEXT_WORD.match(key, position)) is None:
            return _UNKNOWN_RANK
        ranks += [int(match.lastgroup.removeprefix("rank"))] if match.lastgroup else []
        position = match.end()
    max_rank = max(ranks, default=_UNKNOWN_RANK)
    # A UMI count is UMIs, and a raw signal is raw.
    return min(ranks) if max_rank <= _MAX_RAW_RANK else max_rank


def _is_known_measure(measure: str) -> bool:
    return bool(measure) and _rank_measure(measure) != _UNKNOWN_RANK


def merge_header_rows(rows: Rows) -> Rows:
    """Merge two header rows that name the samples and the measures, as in "N1 [count]"."""
    header, next_row = rows.header, list(map(clean_text, rows.preview[0]))
    if all(not cell or parse_number(cell) is None for cell in next_row):
        # R appends .1, .2 and so on to repeated headings.
        headings = set(header)
        stems = [re.sub(r"\.\d$", "", name) if name[:-2] in headings else name for name in header]
        may_have_measures = len(set(stems)) < len(stems) or all(
            map(_is_known_measure, next_row[1:])
        )
        if may_have_measures and (merged := _merge_headings(stems, next_row)):
            lines, preview = islice(rows.lines, 1, None), rows.preview[1:] or rows.preview
            return replace(
                rows, header=merged, lines=lines, preview=preview, has_merged_header=True
            )
    has_duplicates = any(name and count > 1 for name, count in Counter(header[1:]).items())
    if rows.title_rows and has_duplicates:
        *title_rows, previous_row = rows.title_rows
        if merged := _merge_headings(previous_row, header):
            return replace(rows, header=merged, title_rows=title_rows, has_merged_header=True)
    return rows


def _merge_headings(upper: list[str], lower: list[str]) -> list[str] | None:
    upper = resize_row(upper, len(lower))
    filled = upper.copy()  # a merged cell has its text in its first column only
    for j in range(2, len(filled)):
        filled[j] = filled[j] or filled[j - 1]
    for samples, measures in ((filled, lower), (lower, filled)):
        repeated = {name for name, count in Counter(measures).items() if name and count > 1}
        known = list(filter(_is_known_measure, repeated))
        if any(map(_UNAMBIGUOUS_WORD.search, known)) and 2 * len(known) >= len(repeated):
            columns = enumerate(zip(samples, measures, strict=True))
            return [
                f"{sample} [{measure}]" if sample and measure in repeated else lower[j] or upper[j]
                for j, (sample, measure) in columns
            ]
    return None


def select_measure(axes: Axes, has_merged_header: bool, requested: str | None) -> tuple[Axes, str]:
    """Keep one measure, under the stems of its names. Return the axes and the measure's name."""
    file_name, in_rows = axes.grid.path.name, axes.has_samples_in_rows
    indices, names = list(axes.samples), list(axes.samples.values())

    def get_values(position: int) -> FloatArray:
        return axes.matrix[indices[position], list(axes.features)]

    axis, is_merged = "samples", has_merged_header and not in_rows
    measures = _parse_merged_names(names) if is_merged else _find_measures(names, get_values)
    if not measures and in_rows and len(axes.features) <= _MAX_FEATURE_COUNT:
        axis, indices, names = "features", list(axes.features), list(axes.features.values())
        measures = _parse_merged_names(names) if has_merged_header else _find_measures(names)
    if not measures:
        if requested:
            raise InputError(f"--measure was given, but {file_name} has one of each sample.")
        return axes, ""

    measure = _choose_measure(file_name, measures, requested)
    matched = {position for stems in measures.values() for position in stems.values()}
    unmatched = {indices[p]: name for p, name in enumerate(names) if p not in matched}
    selected = {indices[position]: stem for stem, position in measures[measure].items()}
    if axis == "features":
        selected |= unmatched
    elif unmatched:
        axes = axes.replace_with_note(f"Not read as samples: {format_names(unmatched.values())}.")
    selected = dict(sorted(selected.items()))
    axes = (
        replace(axes, samples=selected) if axis == "samples" else replace(axes, features=selected)
    )
    if unused := [name or "plain" for name in measures if name != measure]:
        description = repr(measure) if measure else "the one under its plain name"
        axes = axes.replace_with_note(
            f"Each sample has several measures. Read {description}, and left out "
            f"{format_names(unused)}; --measure chooses another."
        )
    return axes, measure


def _choose_measure(file_name: str, measures: Measures, requested: str | None) -> str:
    """Return the ``requested`` measure, or else the least processed one if that is clear."""
    choices = {measure or "plain": measure for measure in measures}
    if requested is not None:
        if (choice := find_name(requested, choices)) is None:
            raise InputError(
                f"{file_name} has no measure {requested!r}. It has {format_names(choices)}."
            )
        return choices[choice]
    best_rank, *higher_ranks = sorted(map(_rank_measure, measures))
    if higher_ranks and best_rank in (higher_ranks[0], _UNKNOWN_RANK, _QUALITY_RANK):
        raise InputError(
            f"{file_name} holds several measures of each sample: {format_names(choices)}. Choose "
            "one with --measure, the least processed if you can."
        )
    return min(measures, key=_rank_measure)


def _parse_merged_names(names: Sequence[str]) -> Measures:
    measures: Measures = defaultdict(dict)
    for position, match in enumerate(map(_MERGED_HEADING.fullmatch, names)):
        if match and measures[match[2]].setdefault(match[1], position) != position:
            return {}  # a duplicate sample name, which is reported later
    return measures


def _find_measures(names: Sequence[str], get_values: ValueGetter | None = None) -> Measures:
    """Group the names by measure, if most are a stem and an affix. Values can confirm a guess."""
    candidates = _group_by_affix(names, is_suffix=True) + _group_by_affix(names, is_suffix=False)
    candidates.sort(key=lambda group: (-sum(map(len, group.values())), -len("".join(group))))
    for measures in candidates:
        known = list(filter(_is_known_measure, measures))
        is_certain = any(map(_UNAMBIGUOUS_WORD.search, known)) and len(known) + ("" in measures) > 1
        if is_certain or (get_values and _is_derived_measure(measures, get_values)):
            return measures
    return {}


def _index_affixes(names: Sequence[str], is_suffix: bool) -> Measures:
    """Index every split of each name into a stem and an affix, ignoring case."""
    index: Measures = defaultdict(dict)
    spellings: dict[str, str] = {}

    def get_spelling(text: str) -> str:
        return spellings.setdefault(text.casefold(), text)

    for position, name in enumerate(names):
        index[""][get_spelling(name)] = position
        for boundary in _AFFIX_BOUNDARY.finditer(name):
            left, right = name[: boundary.start()], name[boundary.end() :]
            stem, affix = (left, right) if is_suffix else (right, left)
            if affix.count("(") < affix.count(")") or affix.count("[") < affix.count("]"):
                affix = affix[:-1]
            if stem and (_LETTER.search(affix) or name == f"{left}.1"):  # R's suffix for a repeat
                index[get_spelling(affix)][get_spelling(stem)] = position
    return index


def _group_by_affix(names: Sequence[str], is_suffix: bool) -> list[Measures]:
    """Return the groups of affixes that are attached to the same stems."""
    index = _index_affixes(names, is_suffix)
    if len(index[""]) < len(names):
        return []
    frequent = {affix: stems for affix, stems in index.items() if 12 * len(stems) >= len(names)}
    groups = []
    for first_affix, first_stems in frequent.items():
        if not first_affix or (len(first_stems) < 2 and not _is_known_measure(first_affix)):
            continue
        group = {
            affix: stems
            for affix, stems in frequent.items()
            if 5 * len(first_stems.keys() & stems.keys()) >= 4 * len(first_stems)
        }
        covered: set[int] = set()  # longest first: N1_norm_count is no count of a sample N1_norm
        for affix in sorted(group, key=len, reverse=True):
            group[affix] = {stem: p for stem, p in group[affix].items() if p not in covered}
            covered.update(group[affix].values())
        group = {affix: stems for affix, stems in group.items() if stems}
        # Beside a few samples, "Normal mean" and "Tumour SD" are summaries, not measures.
        min_covered = len(names) if all(map(_STATISTIC.search, group)) else len(names) // 2 + 1
        if len(group) > 1 and len(covered) >= min_covered:
            groups.append(group)
    return groups


def _is_derived_measure(measures: Measures, get_values: ValueGetter) -> bool:
    """Return whether the first two measures agree more closely than two samples could."""
    first, second = islice(measures.values(), 2)
    stems = [stem for stem in first if stem in second][:20]
    matches = [_is_rescaling(get_values(first[stem]), get_values(second[stem])) for stem in stems]
    return bool(matches) and bool(np.mean(matches) >= 0.8)


def _is_rescaling(first_values: FloatArray, second_values: FloatArray) -> bool:
    """Return whether two different vectors are proportional, or have the same ranks."""
    is_present = ~np.isnan(first_values + second_values)
    first, second = pd.Series(first_values[is_present]), pd.Series(second_values[is_present])
    distinct_count = min(first.nunique(), second.nunique())
    if distinct_count < 3 or first.equals(second):
        return False
    if distinct_count >= 30 and first.rank().corr(second.rank()) > 0.9995:
        return True
    rounding = 0.51 if (pd.concat([first, second]) % 1 == 0).all() else 0.051
    smaller, larger = sorted((first, second), key=lambda values: values.abs().sum())
    rescaled = larger * smaller.abs().sum() / larger.abs().sum()
    return np.allclose(smaller, rescaled, rtol=0.002, atol=rounding * (smaller.max() > 60))
