"""Cleaning and comparison of cells, names and headings."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from rhsac.output.tables import unescape_cell

MISSING_MARKERS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null"})

_PLACEHOLDER = re.compile(
    r"'?--+|\?+|\.|n\.a\.?|-666|\[(not .+|completed)\]|[\[(<]?(unknown|missing|pending|discrepancy|"
    r"unspecified|no[ _]data|not[ _.]?(available|applicable|reported|evaluated|assessed|collected|"
    r"provided|specified|recorded|performed|determined|tested|known|done|allowed.*))[])>]?",
    re.I,
)
_FILE_SUFFIX = re.compile(
    r"([._](sorted|sort|srt|aligned|sortedbycoord|out|trimmed|trim|dedup|mapped|counts?))*"
    r"\.(bam|sam|cram|fastq|fq|fa|fasta|txt|tsv|csv|tab|cel|rcc|gpr|counts?|sf)(\.gz)?$",
    re.I,
)
_GEO_CHANNEL = re.compile(r"[:.]ch1$")  # GEOquery's suffix for a characteristic
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_WORD = re.compile(r"[^\W_]+")


def clean_text(cell: object) -> str:
    """Return a cell as one line of text, without outer spaces or unprintable characters."""
    text = unicodedata.normalize("NFC", str(cell))
    if " " in text or not text.isprintable():
        text = " ".join(_UNPRINTABLE.sub("", text).split())
    return unescape_cell(text)


def parse_annotation_cell(cell: object) -> str | None:
    """Return a cell of annotation as clean text, or None if it is missing."""
    text = clean_text(cell)
    return None if cell is None or is_placeholder(text) else text


def is_placeholder(text: str) -> bool:
    """Return whether ``text`` marks a missing entry, as NA, [Not Available] and '-- do."""
    return text.casefold() in MISSING_MARKERS or bool(_PLACEHOLDER.fullmatch(text))


def normalize_label(text: str) -> str:
    """Return the form in which labels are compared: without case or spaces."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def list_spellings(name: str) -> set[str]:
    """Return the folded forms of a name: unchanged, after R's read.csv, and after a spreadsheet.

    >>> sorted(list_spellings("007")), sorted(list_spellings("miR-21*"))
    (['007', '7', 'x007'], ['mir-21*', 'mir.21.'])
    """
    r_name = re.sub(r"^(?=\d)", "X", re.sub(r"\W", ".", name))
    return {
        normalize_label(name),
        normalize_label(r_name),
        re.sub(r"^0+(?=\d+$)", "", normalize_label(name)),
    }


def strip_file_path(name: str) -> str:
    """Remove the directories and suffixes from a file's path. Other names are unchanged.

    >>> strip_file_path("bam/N01.sorted.bam"), strip_file_path("12/2019")
    ('N01', '12/2019')
    """
    return _FILE_SUFFIX.sub("", re.split(r"[/\\]", name)[-1]) if _FILE_SUFFIX.search(name) else name


def find_common_prefix(texts: Iterable[str]) -> str:
    """Return the longest string with which all ``texts`` start."""
    shared = takewhile(lambda characters: len(set(characters)) == 1, zip(*texts, strict=False))
    return "".join(characters[0] for characters in shared)


def split_words(text: str) -> list[str]:
    """Split ``text`` into lower-case words."""
    return _WORD.findall(text.casefold())


def make_word_set(text: str) -> frozenset[str]:
    """Return the distinct words of ``text``."""
    return frozenset(split_words(text))


@lru_cache(maxsize=2**17)
def normalize_heading(text: str) -> str:
    """Return the form in which headings are compared: without case, spaces or punctuation."""
    return "".join(split_words(text)) or text


def _normalize_geo_heading(text: str) -> str:
    return normalize_heading(_GEO_CHANNEL.sub("", text))


def find_name(name: str, candidates: Iterable[str]) -> str | None:
    """Return the one candidate that equals ``name``, exactly or else ignoring case and spacing."""
    candidates, name = list(dict.fromkeys(candidates)), clean_text(name)
    for normalize in (str, normalize_label, normalize_heading, _normalize_geo_heading):
        key = normalize(name)
        if matches := [candidate for candidate in candidates if normalize(candidate) == key]:
            return matches[0] if len(matches) == 1 else None
    return None
