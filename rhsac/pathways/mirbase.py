"""miRBase's names, genomic positions and families. Each file is parsed once per process."""

import gzip
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import pandas as pd

from rhsac.data.remote.download import locate_file
from rhsac.pathways.annotation_files import ALIASES, FAMILIES, POSITIONS

#: A mature miRNA's accession and name, then its hairpin's accession and position.
LOCUS_COLUMNS = ["accession", "name", "hairpin", "chromosome", "start", "end"]


def load_aliases() -> dict[str, set[str]]:
    """Map each past or current name of a human hairpin or mature miRNA to its accessions."""
    return _read_aliases(locate_file(ALIASES))


def load_loci() -> pd.DataFrame:
    """Return the ``LOCUS_COLUMNS`` of each genomic copy of each current mature miRNA."""
    return _read_loci(locate_file(POSITIONS))


def load_families() -> dict[str, str]:
    """Map each human hairpin that has a family, by accession, to the family's name."""
    return _read_families(locate_file(FAMILIES))


@cache
def _read_aliases(path: Path) -> dict[str, set[str]]:
    accessions_by_name = defaultdict(set)
    with gzip.open(path, "rt") as lines:
        for accession, names in (line.split() for line in lines if "hsa-" in line):
            for name in names.rstrip(";").split(";"):
                accessions_by_name[name].add(accession)
    return dict(accessions_by_name)


@cache
def _read_loci(path: Path) -> pd.DataFrame:
    rows = []
    for line in path.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        chromosome, _, feature_type, start, end, *_, attribute_text = line.split("\t")
        attributes = dict(re.findall(r"(\w+)=([^;]+)", attribute_text))
        # Copies of a hairpin share one accession, so Derives_from cannot distinguish them;
        # each hairpin's line directly precedes those of its arms.
        if feature_type == "miRNA_primary_transcript":
            hairpin = (attributes["Alias"], chromosome, int(start), int(end))
        else:
            rows.append((attributes["Alias"], attributes["Name"], *hairpin))
    return pd.DataFrame(rows, columns=LOCUS_COLUMNS)


@cache
def _read_families(path: Path) -> dict[str, str]:
    families = {}
    with gzip.open(path, "rt") as lines:
        for key, *values in map(str.split, lines):
            if key == "ID":
                family = values[0]
            elif key == "MI" and values[1].startswith("hsa-"):
                families[values[0]] = family
    return families
