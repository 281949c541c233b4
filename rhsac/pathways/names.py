"""Resolution of the miRNA names on arrays to miRBase accessions, without guessing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import pandas as pd

from rhsac.errors import InputError
from rhsac.formatting import format_names
from rhsac.pathways import mirbase

HUMAN = ("human", "hsa", "homo sapiens")
# Plants' names have no hyphen before the number, and four animal genes are older than "miR".
_MIRNA = re.compile(r"(?:(?P<species>[a-z][a-z0-9]{2,4})-)?(?:mir-?\w|let-7|lin-4|lsy-6|bantam)")
_ACCESSION = re.compile(r"mimat\d{7}")
# NanoString's a+b, a platform's list, or miRge's hsa-miR-17-5p/106a-5p.
_NAME_SEPARATOR = re.compile(r"\s*(?:[+,;/]+|\|(?![\d.]+(?:$|\s|\()))\s*(?=\w)")
_PLATFORM_AFFIX = re.compile(
    r"(?:_[xs])?_st$"  # Affymetrix
    r"|[-_. ]+\(?\d{6,7}(?:_mir)?\)?$"  # TaqMan's assay number
    r"|_v\d+(?:\.\d)?$"  # Agilent: the last release of miRBase that had it
    r"|\|[\d.]+$|\s*\(\+\+\+.*\)$"  # NanoString's background factor
    r"|[:_ ]MIMAT\d{7}.*$"  # the accession, from a FASTA heading
    r"|^[\w-]+:(?=\w+-(?:miR|let)-)"  # the precursor
)
_GENE_SYMBOL = re.compile(r"[A-Z][A-Za-z0-9]{1,14}(-[A-Z0-9]+)?")

# The reasons why a name cannot be used. They are written to result tables.
AMBIGUOUS = "ambiguous: this old name has stood for more than one miRNA"
HAIRPIN = "a hairpin's name, which does not say which arm"
NO_SPECIES = "no species prefix, and the species is not known"
NOT_HUMAN = "not human"
NOT_MIRNA = "not a miRNA name"
MULTIPLE = "one probe or row for several miRNAs"
UNKNOWN = "not among miRBase's human miRNAs"
WITHDRAWN = "withdrawn from miRBase, or without a place on the genome"


def resolve_names(names: Iterable[str], *, species: str | None = None) -> pd.DataFrame:
    """Find the current miRBase accession and name of each human mature miRNA.

    A current name resolves to its current accession. An old name resolves only if exactly one
    accession has had it. Case is ignored, except that ``mir`` marks a hairpin.

    Parameters
    ----------
    names : iterable of str
        Names from any release of miRBase, or MIMAT accessions, also as Affymetrix, Agilent,
        NanoString, TaqMan or R spell them.
    species : str, optional
        Pass ``"human"`` to accept names that lack the ``hsa-`` prefix.

    Returns
    -------
    DataFrame
        Indexed by the distinct names as given. ``accession`` and ``current`` are missing where
        a name cannot be used, and ``reason`` then says why; otherwise it is empty.
    """
    names = list(dict.fromkeys(check_name_list(names, "names")))
    loci = mirbase.load_loci()
    current_names = dict(zip(loci["accession"], loci["name"], strict=True))
    accessions_by_name: dict[str, set[str]] = defaultdict(set)
    hairpin_names = set()
    for name, accessions in mirbase.load_aliases().items():
        for accession in accessions:
            if accession.startswith("MIMAT"):
                accessions_by_name[name.lower()].add(accession)
                accessions_by_name[accession.lower()].add(accession)
            elif "-miR-" not in name:
                hairpin_names.add(name)
    for accession, name in current_names.items():
        accessions_by_name[name.lower()] = accessions_by_name[accession.lower()] = {accession}

    def resolve_single_name(name: str) -> tuple[str | None, str | None, str]:
        name = _normalize_name(name, species)
        if reason := _find_syntax_problem(name):
            return None, None, reason
        matches = accessions_by_name.get(name.lower(), set())
        # "hsa-let-7b" has named both a hairpin and its miRNA; elsewhere case distinguishes them.
        if name in hairpin_names and not (matches and "-let-" in name):
            return None, None, HAIRPIN
        if len(matches) != 1:
            return None, None, AMBIGUOUS if matches else UNKNOWN
        [accession] = matches
        if accession not in current_names:
            return None, None, WITHDRAWN
        return accession, current_names[accession], ""

    resolutions = (set(map(resolve_single_name, _NAME_SEPARATOR.split(name))) for name in names)
    rows = [parts.pop() if len(parts) == 1 else (None, None, MULTIPLE) for parts in resolutions]
    return pd.DataFrame(rows, pd.Index(names, name="name"), ["accession", "current", "reason"])


def check_name_list(names: Iterable[str], parameter: str) -> list[str]:
    """Return ``names`` as a non-empty list of strings, or raise an error about ``parameter``."""
    if isinstance(names, str | bytes | pd.DataFrame) or not isinstance(names, Iterable):
        raise InputError(
            f"{parameter} must be a list of miRNA names, such as ['hsa-miR-21-5p'] or "
            f"study.X.columns; got a {type(names).__name__}."
        )
    if not (names := list(map(str, names))):
        raise InputError(f"{parameter} is empty; pass at least one miRNA name.")
    return names


def check_human_names(names: Iterable[str], parameter: str, species: str | None) -> list[str]:
    """Return the distinct names, or raise InputError if none can be a human miRNA.

    This reads no file, so that a table of genes never starts a download.
    """
    names = list(dict.fromkeys(check_name_list(names, parameter)))
    if species is not None and str(species).lower() not in HUMAN:
        raise InputError(f"The annotation covers human miRNAs only; the species is {species!r}.")
    problems = {name: _find_syntax_problem(_normalize_name(name, species)) for name in names}
    if not all(problems.values()):
        return names
    [(problem, _)] = Counter(problems.values()).most_common(1)
    examples = [name for name in names if problems[name] == problem]
    if problem == NOT_HUMAN:
        diagnosis = "are another species' miRNAs; only human ones (hsa-) are covered"
    elif problem == NO_SPECIES:
        diagnosis = "have no species prefix. If they are human, use --species human"
    elif 2 * sum(bool(_GENE_SYMBOL.fullmatch(name)) for name in examples) > len(examples):
        diagnosis = "look like gene symbols, not miRNA names such as hsa-miR-21-5p"
    else:
        diagnosis = "are not miRNA names such as hsa-miR-21-5p"
    raise InputError(f"The names in {parameter} ({format_names(examples, 3)}) {diagnosis}.")


def _normalize_name(name: str, species: str | None) -> str:
    """Undo the changes that platforms and R make to a name; add ``hsa-`` for a human study."""
    name = _PLATFORM_AFFIX.sub("", name.strip())
    if "-" not in name:
        name = re.sub(r"[._]", "-", name)
    name = re.sub(r"(-star|#|-)$", "*", name)  # TaqMan writes #, and R a dot
    lacks_prefix = re.match(r"(mir|let)-", name, re.IGNORECASE)
    return f"hsa-{name}" if lacks_prefix and str(species).lower() in HUMAN else name


def _find_syntax_problem(name: str) -> str:
    """Return why a normalised name cannot be a human miRNA's, or "" if it can."""
    if _ACCESSION.fullmatch(name.lower()):
        return ""
    match = _MIRNA.match(name.lower())
    # MIR21 and MIRLET7B are gene symbols.
    if match is None or "-" not in name:
        return NOT_MIRNA
    return {"hsa": "", None: NO_SPECIES}.get(match["species"], NOT_HUMAN)
