"""A permutation test of whether clusters join genomic neighbours, or members of one family."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rhsac.arrays import IndexArray
from rhsac.errors import InputError
from rhsac.evaluation.resampling import check_seed
from rhsac.pathways import mirbase
from rhsac.pathways.names import check_human_names, check_name_list, resolve_names
from rhsac.validation import check_count

BATCH_SIZE = 500


def neighbour_test(
    names: Iterable[str],
    labels: ArrayLike,
    *,
    species: str | None = None,
    distance: int = 10_000,
    n_draws: int = 10_000,
    random_state: int = 0,
) -> pd.DataFrame:
    """Count the related pairs of miRNAs that share a cluster, and compare with chance.

    The null distribution permutes the cluster labels among the array's miRNAs, so the array and the
    size of every cluster are fixed. Names that :func:`resolve_names` cannot resolve are excluded,
    and of several names for one miRNA only the first counts.

    Parameters
    ----------
    names : iterable of str
        Every feature of the array, in order.
    labels : array-like of int of shape (n_features,)
        Each feature's cluster, or -1 for none: a fitted method's ``labels_``.
    species : str, optional
        Pass ``"human"`` to accept names that lack the ``hsa-`` prefix.
    distance : int
        The largest gap between the hairpins of neighbours, in bases.

    Returns
    -------
    DataFrame
        A row for each ``relation`` (neighbours, family, hairpin): its ``pairs`` on the array, those
        ``observed`` in one cluster, the number ``expected``, their ``ratio``, and one-sided ``p``.
    """
    check_count("distance", distance, minimum=0)
    check_count("n_draws", n_draws)
    names, codes = check_name_list(names, "names"), np.asarray(labels)
    check_human_names(names, "names", species)
    if codes.shape != (len(names),) or codes.dtype.kind not in "iu":
        raise InputError(
            f"labels must hold an integer for each of the {len(names)} names; "
            f"got {codes.dtype} of shape {codes.shape}."
        )
    mirnas = resolve_names(names, species=species).loc[names].assign(label=codes)
    mirnas = mirnas.dropna(subset="accession").drop_duplicates("accession").sort_values("accession")
    if len(mirnas) < 2:
        raise InputError("Fewer than two of the names have a genomic position.")
    codes = mirnas["label"].to_numpy()
    relations = find_related_pairs(mirnas["accession"].tolist(), distance)

    def count_clustered_pairs(batch: IndexArray) -> IndexArray:
        pair_labels = ((batch[:, first], batch[:, second]) for first, second in relations.values())
        return np.array([((a == b) & (a >= 0)).sum(axis=1) for a, b in pair_labels])

    observed = count_clustered_pairs(codes[None])
    random, n_as_extreme = np.random.RandomState(check_seed(random_state)), np.zeros(len(relations))
    for start in range(0, n_draws, BATCH_SIZE):
        batch = [random.permutation(codes) for _ in range(min(BATCH_SIZE, n_draws - start))]
        n_as_extreme += (count_clustered_pairs(np.array(batch)) >= observed).sum(axis=1)
    sizes = np.unique(codes[codes >= 0], return_counts=True)[1]
    same_cluster_probability = (sizes * (sizes - 1)).sum() / (len(codes) * (len(codes) - 1))
    table = pd.DataFrame({"relation": list(relations), "observed": observed[:, 0]})
    table.insert(1, "pairs", [pairs.shape[1] for pairs in relations.values()])
    table["expected"] = same_cluster_probability * table["pairs"]
    table["ratio"] = table["observed"] / table["expected"]
    return table.assign(p=(1 + n_as_extreme) / (1 + n_draws))


def find_related_pairs(accessions: list[str], distance: int = 10_000) -> dict[str, IndexArray]:
    """Return each relation's pairs, as indices into ``accessions`` of shape (2, n_pairs).

    ``hairpin``: the two arms of one hairpin. They are trivially close and of one family, so they
    count under no other relation. ``neighbours``: some copy of one lies within ``distance`` of some
    copy of the other, on either strand. ``family``: their hairpins share a miRBase family.
    A pair counts once, however many copies the genome holds.
    """
    loci = mirbase.load_loci()
    loci = loci.assign(
        index=pd.Index(accessions).get_indexer(loci["accession"]),
        family=loci["hairpin"].map(mirbase.load_families()),
    ).query("index >= 0")

    def join_loci(column: str) -> pd.DataFrame:
        annotated = loci.dropna(subset=column)
        return annotated.merge(annotated, on=column).query("index_x < index_y")

    def collect_pairs(joined: pd.DataFrame) -> set[tuple[int, int]]:
        return set(zip(joined["index_x"], joined["index_y"], strict=True))

    syntenic = join_loci("chromosome")
    gaps = syntenic[["start_x", "start_y"]].max(axis=1) - syntenic[["end_x", "end_y"]].min(axis=1)
    arms = collect_pairs(join_loci("hairpin"))
    relations = {
        "neighbours": collect_pairs(syntenic[gaps - 1 <= distance]) - arms,
        "family": collect_pairs(join_loci("family")) - arms,
        "hairpin": arms,
    }
    return {name: np.array(sorted(p), np.intp).reshape(-1, 2).T for name, p in relations.items()}
