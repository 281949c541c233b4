"""miRTarBase's experimentally supported targets. The file is parsed once per process."""

from functools import cache
from pathlib import Path

import pandas as pd

from rhsac.data.remote.download import locate_file
from rhsac.pathways.annotation_files import TARGETS
from rhsac.pathways.gmt import GeneSets, normalize_symbol
from rhsac.pathways.names import resolve_names

_SPECIES_COLUMNS = ["Species (miRNA)", "Species (Target Gene)"]


def load_targets() -> GeneSets:
    """Map the accession of each current human miRNA that has targets to their gene symbols."""
    return _read_targets(locate_file(TARGETS))


@cache
def _read_targets(path: Path) -> GeneSets:
    columns = ["miRNA", "Target Gene", "Support Type", *_SPECIES_COLUMNS]
    rows = pd.read_csv(path, encoding="utf-8-sig", usecols=columns, dtype="category")
    is_human = (rows[_SPECIES_COLUMNS] == "Homo sapiens").all(axis=1)
    rows = rows[is_human & ~rows["Support Type"].str.startswith("Non-Functional")]
    accessions = rows["miRNA"].map(resolve_names(rows["miRNA"].cat.categories)["accession"])
    genes = rows["Target Gene"].map(normalize_symbol).astype(object)
    return {str(key): frozenset(group.tolist()) for key, group in genes.groupby(accessions)}
