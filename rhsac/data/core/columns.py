"""Interpretation of column headings, by the word lists in ``columns.toml``."""

import re
import tomllib
from collections.abc import Sequence
from enum import Flag, auto
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import Any

from rhsac.data.core.feature_names import find_control_features, has_mirna_majority, is_feature_name


class ColumnRole(Flag):
    """What a heading suggests about its column. A heading may have several roles, or none."""

    NONE = 0
    SAMPLE_NAME = auto()
    FEATURE_NAME = auto()
    GENERIC_NAME = auto()  # "id" or "name", of samples or of features
    NAME = SAMPLE_NAME | FEATURE_NAME | GENERIC_NAME
    SAMPLE_ALIAS = auto()  # another name by which a sample sheet may list a sample
    SAMPLE_TITLE = auto()  # another name, which may encode the subject
    DESCRIPTION = auto()  # free text about a sample

    FEATURE_ANNOTATION = auto()  # not a sample, even if it holds numbers
    FEATURE_CLASS = auto()  # such as "Code Class", whose values may mark controls
    CONTROL_FLAG = auto()
    ISOFORM = auto()
    PRECURSOR = auto()

    SAMPLE_ANNOTATION = auto()  # not a feature, even if it holds numbers
    POSSIBLE_ANNOTATION = auto()  # or else the name of a sample or a gene: Pool1, ID2, KIT
    GENE_SYMBOL = auto()  # a word for annotation that is also a gene's symbol
    COMMON_FIELD = auto()  # such as "Age": never a sample's name, so it shows the orientation
    SUBJECT = auto()  # identifies the patient, pair or animal
    IDENTIFIER = auto()  # "id", "barcode"
    POSSIBLE_IDENTIFIER = auto()  # those, and "name", "number", "accession"
    SHARED_VALUE = auto()  # unrelated samples share its values, so it identifies no subject
    LABEL = auto()
    COVARIATE = auto()  # seldom the label
    TECHNICAL = auto()  # how or when the samples were handled
    AMOUNT = auto()  # if technical, its numbers are quantities and not batch numbers
    DEPTH = auto()  # an amount that acts on a logarithmic scale


def _index_roles(groups: list[dict[str, Any]]) -> dict[str, ColumnRole]:
    return {
        entry: reduce(or_, (ColumnRole[name] for name in group["roles"]), ColumnRole.NONE)
        for group in groups
        for entry in group["entries"].split()
    }


_RULES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
_HEADING_ROLES = _index_roles(_RULES["headings"])
_WORD_ROLES = _index_roles(_RULES["words"])
_WORD_CONTEXTS = {
    word: group.get("context") for group in _RULES["words"] for word in group["entries"].split()
}
_PATTERNS = {
    ColumnRole[name]: re.compile(pattern.format_map(_RULES["pattern_parts"]))
    for name, pattern in _RULES["patterns"].items()
}
_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])(?<!\bmi)(?<!\b[cq])")  # not in miRNA or cDNA
_TOKEN = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[^\W\d]+|\d+")
_GEO_CHANNEL = re.compile(r"[:.]ch1$")
_NUMBERED_NAME = re.compile(r"(?!dv.?200)[a-z]+[-_. ]?\d+", re.I)  # DV200 is a measure of RNA
_TITLE_CASE_SYMBOL = re.compile(r"[A-Z][a-z][a-z\d]*")
_PROSE_OR_UNIT = re.compile(r"^\D+$|%|\(\w+/\w+\)")  # tumour size, Ki67 (%), CA125 (U/ml)
_ANY_ANNOTATION = ColumnRole.SAMPLE_ANNOTATION | ColumnRole.POSSIBLE_ANNOTATION


@lru_cache(maxsize=2**17)
def classify_column(heading: str) -> ColumnRole:
    """Return the roles of ``heading``, by whole words.

    >>> ColumnRole.TECHNICAL in classify_column("Scan date")
    True
    >>> ColumnRole.TECHNICAL in classify_column("bone scan")
    False
    """
    stem = heading.rstrip("0123456789")
    if stem != heading and stem.isalpha() and classify_column(stem) is ColumnRole.NONE:
        return ColumnRole.NONE  # a shortcut through the cache for families such as ZNF1 to ZNF900
    spaced = _CASE_BOUNDARY.sub(" ", _GEO_CHANNEL.sub("", heading).replace("_", " ")).casefold()
    words = _WORD.findall(spaced)
    phrase = " ".join(words)
    roles = _HEADING_ROLES.get("".join(words), ColumnRole.NONE)
    for role, pattern in _PATTERNS.items():
        if pattern.fullmatch(phrase):
            roles |= role
    if not roles and _WORD_ROLES.keys().isdisjoint(words):
        return roles

    is_annotation = bool(roles & (ColumnRole.SAMPLE_ANNOTATION | ColumnRole.SUBJECT))
    # A word that is joined to a number, as in the gene ID2, is not enough.
    is_annotation |= ColumnRole.SAMPLE_ANNOTATION in _combine_roles(_TOKEN.findall(spaced))
    roles |= _combine_roles(words)
    contexts = {_WORD_CONTEXTS.get(word) for word in words if not word.isdecimal()}
    if "handling" in contexts and None not in contexts:
        roles |= ColumnRole.TECHNICAL
    if ColumnRole.TECHNICAL in roles:
        is_symbol = ColumnRole.GENE_SYMBOL in roles and heading.isupper()
        is_annotation |= not (is_symbol or _NUMBERED_NAME.fullmatch(heading))

    is_possible = bool(roles & (ColumnRole.SAMPLE_ANNOTATION | ColumnRole.TECHNICAL))
    roles &= ~_ANY_ANNOTATION
    if is_feature_name(heading) or not (is_annotation or is_possible):
        return roles
    if is_annotation:
        return roles | ColumnRole.SAMPLE_ANNOTATION
    return roles | ColumnRole.POSSIBLE_ANNOTATION


def _combine_roles(words: list[str]) -> ColumnRole:
    return reduce(or_, (_WORD_ROLES.get(word, ColumnRole.NONE) for word in words), ColumnRole.NONE)


def has_role(heading: object, roles: ColumnRole) -> bool:
    """Return whether ``heading`` has at least one of ``roles``."""
    heading_roles = classify_column(str(heading))
    return heading_roles is not ColumnRole.NONE and bool(heading_roles & roles)


def list_headings(role: ColumnRole) -> list[str]:
    """List the whole headings that have ``role``, sorted, in lower case and without spaces."""
    return sorted(heading for heading, roles in _HEADING_ROLES.items() if roles & role)


def find_sample_annotation(names: Sequence[str]) -> set[str]:
    """Return the ``names`` on a table's feature axis that are sample annotation."""
    annotation = {
        name
        for name in names
        if not is_feature_name(name) and has_role(name, ColumnRole.SAMPLE_ANNOTATION)
    }
    # Among mouse genes, Kit is one of them.
    symbols = {
        name for name in annotation if name.istitle() and has_role(name, ColumnRole.GENE_SYMBOL)
    }
    if symbols and _has_title_case_symbols([name for name in names if name not in annotation]):
        return annotation - symbols
    return annotation


def _has_title_case_symbols(names: Sequence[str]) -> bool:
    """Return whether most names are written like mouse genes, and not like Gene1 and Gene2."""
    stems = {name.rstrip("0123456789") for name in filter(_TITLE_CASE_SYMBOL.fullmatch, names)}
    return 5 * len(stems) > len(names)


def find_annotation_among_mirnas(names: Sequence[str]) -> set[str]:
    """If most ``names`` are miRNAs, return those in prose or with a unit, other than controls."""
    if not has_mirna_majority(names):
        return set()
    annotation = {
        name
        for name in names
        if not is_feature_name(name)
        and (_PROSE_OR_UNIT.search(name) or has_role(name, _ANY_ANNOTATION))
    }
    return annotation.difference(find_control_features(names)) if annotation else annotation
