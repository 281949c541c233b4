"""Gene sets from KEGG, Reactome, a GMT file or a dictionary, and a pathway test's background."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from rhsac.data.remote.download import locate_file
from rhsac.errors import InputError
from rhsac.formatting import format_names
from rhsac.pathways.annotation_files import KEGG, REACTOME
from rhsac.pathways.gmt import GeneSets, normalize_symbol, read_gmt

GeneSetSource = str | os.PathLike[str] | Mapping[str, Iterable[str]]
LIBRARIES = {"kegg": KEGG, "reactome": REACTOME}


def load_gene_sets(source: GeneSetSource) -> GeneSets:
    """Return each set's gene symbols, from "KEGG", "Reactome", a GMT file or a dictionary."""
    if isinstance(source, Mapping):
        gene_sets = {}
        for name, genes in source.items():
            if isinstance(genes, str) or not isinstance(genes, Iterable):
                raise InputError("Each value of gene_sets must be a list of gene symbols.")
            gene_sets[str(name)] = frozenset(normalize_symbol(str(gene)) for gene in genes)
        return gene_sets
    if isinstance(source, str) and source.lower() in LIBRARIES:
        return read_gmt(locate_file(LIBRARIES[source.lower()]))
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        return read_gmt(Path(source))
    raise InputError(
        "gene_sets must be 'KEGG', 'Reactome', the path of a GMT file or a dictionary; "
        f"got {source!r:.200}."
    )


def restrict_to_background(
    gene_sets: GeneSets, targets: GeneSets, background: str
) -> tuple[GeneSets, dict[str, int]]:
    """Return the gene sets within the background, and each background gene's column index."""
    listed, targeted = frozenset().union(*gene_sets.values()), frozenset().union(*targets.values())
    if not listed:
        raise InputError("gene_sets holds no genes.")
    # About three in four human genes are targets; a few mouse symbols (C3, F2) match by chance.
    if 10 * len(listed & targeted) < len(listed):
        raise InputError(
            f"Under 10% of the genes in gene_sets ({format_names(sorted(listed - targeted), 3)}) "
            "are known miRNA targets. The sets must hold human gene symbols, such as TP53."
        )
    genes = targeted if background == "targets" else listed & targeted
    restricted = {
        name: common for name, members in gene_sets.items() if (common := members & genes)
    }
    if complete_sets := [name for name, members in restricted.items() if members == genes]:
        raise InputError(
            f"The gene set {complete_sets[0]!r} is the whole background, so it cannot be enriched. "
            "With few gene sets, pass background='targets'."
        )
    return restricted, {gene: column for column, gene in enumerate(sorted(genes))}


def build_gene_matrix(sets: Sequence[frozenset[str]], columns: dict[str, int]) -> sparse.csr_array:
    """Return a 0/1 matrix of ``sets`` by background genes."""
    rows = [sorted(columns[gene] for gene in members if gene in columns) for members in sets]
    indices = np.concatenate(rows).astype(np.int32)
    row_starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones_like(indices), indices, row_starts), (len(sets), len(columns)))
