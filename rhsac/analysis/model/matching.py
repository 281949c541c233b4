"""Matching of one table's features to another's, across spellings, miRBase releases and arms."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from rhsac.arrays import FloatArray
from rhsac.data.core.feature_names import is_mirna_name
from rhsac.data.core.strings import list_spellings
from rhsac.errors import InputError, Unavailable
from rhsac.formatting import format_count, format_names
from rhsac.pathways import mirbase
from rhsac.pathways.names import resolve_names

_ARM_SUFFIX = re.compile(r"(?i)([-._][35]p|[*#]|[-._]star)")
_SPECIES_PREFIX = re.compile(r"(?i)^[a-z]{3,4}[-._](?=mir|let)")
_HUMAN_NAME = re.compile(r"(?i)hsa[-._]|MIMAT\d")

#: Each feature's name, and its abundance.
type Abundances = Mapping[str, float]
#: Each feature's name, and the keys under which it may be matched.
type MatchKeys = Mapping[str, set[str]]


class MatchRule(StrEnum):
    """How two names were matched."""

    SAME = "same name"
    SPELLING = "spelling"
    ACCESSION = "accession"
    PRECURSOR = "precursor"


@dataclass
class FeatureMatch:
    """The available feature that stands for each required one. None stands for two."""

    pairs: dict[str, str] = field(default_factory=dict)
    rules: dict[str, MatchRule] = field(default_factory=dict)
    #: Why miRBase could not be consulted, if it was needed.
    lookup_error: str = ""

    def list_unmatched(
        self, required: Iterable[str], available: Iterable[str]
    ) -> tuple[list[str], list[str]]:
        """Return the names on each side that are not yet paired."""
        paired = set(self.pairs.values())
        unmatched = [name for name in required if name not in self.pairs]
        return unmatched, [name for name in available if name not in paired]

    def pair_by_keys(self, required: MatchKeys, available: MatchKeys, rule: MatchRule) -> None:
        """Pair the unmatched names that share a key with each other and with no third."""
        required_names, available_names = self.list_unmatched(required, available)
        names_by_key, claimants = defaultdict(set), defaultdict(list)
        for name in available_names:
            for key in available[name]:
                names_by_key[key].add(name)
        for name in required_names:
            candidates = set().union(*(names_by_key[key] for key in required[name]))
            if len(candidates) == 1:
                claimants[candidates.pop()].append(name)
        for candidate, names in claimants.items():
            if len(names) == 1:
                self.pairs[names[0]], self.rules[names[0]] = candidate, rule

    def require_features(self, names: Iterable[str], table_name: str) -> None:
        """Raise InputError if any of ``names`` is unmatched."""
        if missing := [name for name in names if name not in self.pairs]:
            raise InputError(
                f"{table_name} lacks {format_count(len(missing), 'feature')} that the model needs: "
                f"{format_names(missing, 200)}. {self.lookup_error}To choose among the features "
                "that both tables measure, run rhsac analyze again with --for and this table."
            )

    def describe_matches(self, names: Sequence[str]) -> list[str]:
        """Return notes on those of ``names`` that were matched through miRBase."""
        descriptions = {
            MatchRule.ACCESSION: "through their miRBase accessions",
            MatchRule.PRECURSOR: "between mature miRNA and precursor, which counts both arms",
        }
        return [
            f"Matched {format_count(len(pairs), 'name')} {description}: {format_names(pairs)}."
            for rule, description in descriptions.items()
            if (pairs := [f"{n} as {self.pairs[n]}" for n in names if self.rules.get(n) == rule])
        ]


def _is_precursor_table(names: Iterable[str]) -> bool:
    """Return whether the names are precursors', as TCGA's are: lower-case "mir", and no arms."""
    mirnas = [name for name in names if is_mirna_name(name)]
    is_lower_case = 2 * sum("mir" in n for n in mirnas) > sum("mir" in n.lower() for n in mirnas)
    return is_lower_case and sum(bool(_ARM_SUFFIX.search(n)) for n in mirnas) <= len(mirnas) / 50


def _make_precursor_test(names: Abundances) -> Callable[[str], bool]:
    """Return a test for a precursor's name. Some arrays have both kinds, told apart by case."""
    if _is_precursor_table(names):
        return is_mirna_name
    if not any("miR" in name for name in names):
        return lambda name: False
    return lambda name: "mir" in name and is_mirna_name(name) and not _ARM_SUFFIX.search(name)


def _resolve_mature_accessions(names: Iterable[str]) -> MatchKeys:
    spellings = {name: name.replace("mir", "miR").replace("#", "*") for name in names}
    if not spellings:
        return {}
    accessions = resolve_names(spellings.values(), species="human")["accession"].dropna().to_dict()
    return {name: {accessions[form]} for name, form in spellings.items() if form in accessions}


def _resolve_hairpin_accessions(names: Iterable[str]) -> MatchKeys:
    hairpins, aliases, accessions = set(mirbase.load_loci()["hairpin"]), mirbase.load_aliases(), {}
    for name in names:
        full_name = name if _SPECIES_PREFIX.match(name) else f"hsa-{name}"
        candidates = aliases.get(re.sub(r"[._]", "-", full_name).lower(), set()) & hairpins
        if len(candidates) == 1:
            accessions[name] = candidates
    return accessions


def _pair_arms_with_precursors(matures: Abundances, precursors: Iterable[str]) -> dict[str, str]:
    """Map each precursor's more abundant arm to it. An arm keeps its first precursor."""
    loci, aliases = mirbase.load_loci(), mirbase.load_aliases()
    # A star once marked the minor arm, of which a precursor's count says little.
    minor_arms = set().union(*(aliases[name] for name in aliases if name.endswith("*")))
    names = {accession: name for name, (accession,) in _resolve_mature_accessions(matures).items()}
    arms_by_hairpin = defaultdict(list)
    for hairpin, accession in zip(loci["hairpin"], loci["accession"], strict=True):
        if accession in names and accession not in minor_arms:
            arms_by_hairpin[hairpin].append(names[accession])
    pairs: dict[str, str] = {}
    for precursor, (hairpin,) in _resolve_hairpin_accessions(sorted(precursors)).items():
        if arms := arms_by_hairpin[hairpin]:
            pairs.setdefault(max(arms, key=matures.__getitem__), precursor)
    return pairs


def _match_through_mirbase(
    match: FeatureMatch, required: Abundances, available: Abundances
) -> None:
    matures, precursors = [], []
    for names in (required, available):
        is_precursor = _make_precursor_test(names)
        matures.append({name: names[name] for name in names if not is_precursor(name)})
        precursors.append(list(filter(is_precursor, names)))
    required_keys, available_keys = map(_resolve_mature_accessions, matures)
    match.pair_by_keys(required_keys, available_keys, MatchRule.ACCESSION)
    required_keys, available_keys = map(_resolve_hairpin_accessions, precursors)
    match.pair_by_keys(required_keys, available_keys, MatchRule.ACCESSION)
    if _is_precursor_table(available):
        keys = {a: {p} for a, p in _pair_arms_with_precursors(matures[0], precursors[1]).items()}
    elif _is_precursor_table(required):
        keys = {p: {a} for a, p in _pair_arms_with_precursors(matures[1], precursors[0]).items()}
    else:
        return
    match.pair_by_keys(keys, {name: {name} for name in available}, MatchRule.PRECURSOR)


def _match_by_spelling(
    match: FeatureMatch, required: Abundances, available: Abundances, rule: MatchRule
) -> None:
    """Match in any case and as R spells names; a precursor to a mature miRNA only by that rule."""

    def list_keys(table: Abundances, names: list[str], strip_species: bool) -> MatchKeys:
        is_precursor, keys = _make_precursor_test(table), {}
        for name in names:
            prefix = "precursor " if rule != MatchRule.PRECURSOR and is_precursor(name) else ""
            stem = _SPECIES_PREFIX.sub("", name) if strip_species else name
            keys[name] = {prefix + spelling for spelling in list_spellings(stem)}
        return keys

    # Only one side loses its species, so that "hsa-miR-21" never meets "mmu-miR-21".
    for strip_required, strip_available in ((False, False), (True, False), (False, True)):
        required_names, available_names = match.list_unmatched(required, available)
        if required_names and available_names:
            required_keys = list_keys(required, required_names, strip_required)
            available_keys = list_keys(available, available_names, strip_available)
            match.pair_by_keys(required_keys, available_keys, rule)


def match_features(
    required: Abundances, available: Abundances, species: str | None = None
) -> FeatureMatch:
    """Find each required feature among the available ones, by each :class:`MatchRule` in turn.

    miRBase is consulted only about human miRNAs, and only if some are unmatched.
    """
    shared = [name for name in required if name in available]
    match = FeatureMatch({name: name for name in shared}, dict.fromkeys(shared, MatchRule.SAME))
    _match_by_spelling(match, required, available, MatchRule.SPELLING)
    is_human = species == "Homo sapiens" or any(map(_HUMAN_NAME.match, [*required, *available]))
    if is_human and all(
        any(is_mirna_name(name) or _HUMAN_NAME.match(name) for name in names)
        for names in match.list_unmatched(required, available)
    ):
        try:
            _match_through_mirbase(match, required, available)
        except Unavailable as error:
            match.lookup_error = f"They may be there under other miRBase names, but {error} "
    _match_by_spelling(match, required, available, MatchRule.PRECURSOR)
    return match


def compute_feature_means(X: pd.DataFrame, is_ct: bool = False) -> dict[str, float]:
    """Return each feature's abundance, for :func:`match_features`. A lower Ct is more abundant."""
    means = -X.mean() if is_ct else X.mean()
    return {str(name): mean for name, mean in means.fillna(-np.inf).items()}


def select_feature_values(X: pd.DataFrame, features: Sequence[str]) -> FloatArray:
    """Return the columns of ``X`` that match ``features``, as finite numbers or NaN."""
    X = X.rename(columns=str)
    match = match_features(dict.fromkeys(features, 0.0), dict.fromkeys(X.columns.tolist(), 0.0))
    match.require_features(features, "The table")
    if MatchRule.PRECURSOR in match.rules.values():
        raise InputError(
            "One side names mature miRNAs and the other precursors. Pass the table through "
            "rhsac.load_new, which matches them and notes how."
        )
    columns = [match.pairs[name] for name in features]
    if duplicates := sorted(set(X.columns[X.columns.duplicated()]) & set(columns)):
        raise InputError(f"The table has more than one column for {', '.join(duplicates)}.")
    try:
        values = X[columns].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The model's features must hold numbers: {error}.") from None
    if (is_infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(f"There are infinite values in {format_names(X.index[is_infinite])}.")
    return values
