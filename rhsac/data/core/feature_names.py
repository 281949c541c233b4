"""Recognition of miRNAs, genes, controls and species by their names."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_MIRNA = r"(?i:([a-z0-9]{3,5}[-_. ])?(mir[-_. ]?\d|mir[-_. ]\w|let[-_. ]?7|bantam))"
_GENE_OR_PROBE_ID = r"ENS[A-Z]*[GT]\d|MIMAT\d|ILMN_\d|A_\d+_P\d|\S+_at$"
_MIRNA_NAME = re.compile(_MIRNA)
_FEATURE_NAME = re.compile(f"{_MIRNA}|{_GENE_OR_PROBE_ID}")
_GENE_SYMBOL = re.compile(r"[A-Z][A-Za-z]{1,5}")  # PTEN or Gapdh
_CONTROL_PREFIX = re.compile(
    r"UniSp\d|ERCC[-_]\d{5}|AFFX-|(dmr|hur|mr)_\d|NC[12]_\d|(Dark|S|miRNABright)Corner|blank\b"
    r"|(POS|NEG)_[A-H](\W|$)|LIG_(POS|NEG)|(CTRL|HK)_|miRTC\b|PPC\b|NTC\b|Spike\b|miND-\d",
    re.I,
)
_CONTROL_WORD = re.compile(r"calibrator|spike[-_ ]?in|(negative|positive)[-_ ]?control")
# In a table of genes these are genes like any other; among miRNAs they are controls.
_REFERENCE_RNA = re.compile(
    r"(hsa[-_])?(U6|RNU\d|SNORD\d|snoRNA\d|MammU6|5S rRNA|18S\b|4\.5S|(U87|U47|Y1)(\W|$))"
    r"|(ACTB|B2M|GAPDH|RPL19|RPLP0|HPRT1?|PPIA|TBP|GUSB)(\W|$)",
    re.I,
)
_SPIKE_IN_SPECIES = re.compile(r"(cel|ath|osa)[-_.]", re.I)
# miRBase's prefixes for the viruses whose miRNAs human arrays also measure.
_VIRUS = re.compile(r"(ebv|kshv|hcmv|hsv\d|hhv\w+|hiv\d|bkv|jcv|mcv|sv40|mcmv|mghv|rlcv)[-_]", re.I)
_SPECIES_BY_PREFIX = {"hsa": "Homo sapiens", "mmu": "Mus musculus", "rno": "Rattus norvegicus"}


@lru_cache(maxsize=2**17)
def is_mirna_name(name: str) -> bool:
    """Return whether ``name`` has the form of a miRNA's name."""
    return bool(_MIRNA_NAME.match(name))


def is_viral_mirna(name: str) -> bool:
    """Return whether ``name`` starts with the miRBase prefix of a virus."""
    return bool(_VIRUS.match(name))


@lru_cache(maxsize=2**17)
def is_feature_name(name: str) -> bool:
    """Return whether ``name`` has the form of a miRNA's name, or of a gene's or a probe's id."""
    return bool(_FEATURE_NAME.match(name))


def is_gene_symbol(name: str) -> bool:
    """Return whether ``name`` is a few letters that could be a gene's symbol."""
    return bool(_GENE_SYMBOL.fullmatch(name))


def has_mirna_majority(names: Sequence[str]) -> bool:
    """Return whether over half of ``names`` are miRNA names."""
    return 2 * sum(map(is_mirna_name, names)) > len(names)


def find_control_features(names: Sequence[str]) -> list[str]:
    """List the control probes, spike-ins and reference RNAs among ``names``."""
    controls = set(filter(_CONTROL_PREFIX.match, names))
    if _CONTROL_WORD.search("\n".join(names).lower()):  # one search rules out most tables
        controls.update(name for name in names if _CONTROL_WORD.search(name.lower()))
    if has_mirna_majority(names):
        controls.update(filter(_REFERENCE_RNA.match, names))
        spike_ins = list(filter(_SPIKE_IN_SPECIES.match, names))
        if 4 * len(spike_ins) < len(names):  # otherwise the study is itself of worms or plants
            controls.update(spike_ins)
    return list(filter(controls.__contains__, names))


def infer_species(names: Sequence[str]) -> str | None:
    """Return the species whose miRBase prefix over half of ``names`` have, if there is one."""
    prefix_counts = Counter(name[:3].lower() for name in filter(is_mirna_name, names))
    majority = [prefix for prefix, count in prefix_counts.items() if 2 * count > len(names)]
    return _SPECIES_BY_PREFIX.get(majority[0]) if majority else None
