from itertools import permutations

import numpy as np
import pytest

from rhsac import InputError
from rhsac.pathways.names import resolve_names
from rhsac.pathways.neighbours import find_related_pairs, neighbour_test

HAIRPINS = [
    (1, "chr1", 1, "a", [1, 2]),  # two arms; ends at 100
    (2, "chr1", 10_101, "b", [3]),  # exactly 10,000 bases on
    (3, "chr1", 20_202, "a", [4]),  # one base too far from the last
    (4, "chr2", 1, None, [3]),  # a second copy of miRNA 3
    (5, "chr2", 500, None, [5]),
    (6, "chr2", 900, None, [5]),  # a second copy beside the first
    (7, "chr3", 1, None, [6]),
]
NAMES = [f"hsa-miR-{i}" for i in range(1, 7)]
EXPECTED_PAIRS = {
    "neighbours": [[0, 2], [1, 2], [2, 4]],
    "family": [[0, 3], [1, 3]],
    "hairpin": [[0, 1]],
}


def test_pairs_count_once_and_arms_count_separately(install_annotation):
    install_annotation(HAIRPINS)
    relations = find_related_pairs([f"MIMAT{i:07}" for i in range(1, 7)])
    assert {name: pairs.T.tolist() for name, pairs in relations.items()} == EXPECTED_PAIRS


def test_the_null_is_every_permutation_of_the_same_labels(install_annotation):
    install_annotation(HAIRPINS)
    labels = [0, 0, 0, 1, -1, -1]
    # A control and a second probe for one miRNA change nothing.
    table = neighbour_test([*NAMES, "U6", NAMES[0]], [*labels, 0, 1]).set_index("relation")
    for relation, pairs in EXPECTED_PAIRS.items():
        counts = np.array([sum(d[a] == d[b] >= 0 for a, b in pairs) for d in permutations(labels)])
        assert table.loc[relation, "observed"] == counts[0]
        assert table.loc[relation, "expected"] == pytest.approx(counts.mean())
        assert table.loc[relation, "p"] == pytest.approx((counts >= counts[0]).mean(), abs=0.015)


def test_clusters_of_one_leave_nothing_to_test(install_annotation):
    install_annotation(HAIRPINS)
    table = neighbour_test(NAMES, range(6), n_draws=10)
    assert table["ratio"].isna().all()
    assert (table["p"] == 1).all()


def test_the_mir_17_92_cluster_is_found_and_a_scattered_one_is_not(array_names):
    polycistron = [f"hsa-miR-{name}" for name in ("17", "18a", "19a", "20a", "19b", "92a")]
    scattered = [f"hsa-miR-{name}" for name in ("21", "155", "122", "126", "210", "31")]
    clustered, control = (
        neighbour_test(array_names, np.where(array_names.isin(members), 0, -1), n_draws=999).iloc[0]
        for members in (polycistron, scattered)
    )
    assert (clustered["observed"], clustered["p"]) == (15, 0.001)
    assert (control["observed"], control["p"]) == (0, 1)


def test_a_second_locus_counts(annotation):
    # miR-19b comes from chromosome 13 and from X; miR-106a only from X, miR-17 only from 13.
    accessions = resolve_names(["hsa-miR-19b", "hsa-miR-106a", "hsa-miR-17"])["accession"].tolist()
    relations = find_related_pairs(accessions)
    assert relations["neighbours"].T.tolist() == [[0, 1], [0, 2]]
    assert relations["family"].T.tolist() == [[1, 2]]


def test_labels_must_fit_the_names():
    with pytest.raises(InputError, match="each of the 6 names"):
        neighbour_test(NAMES, [0, 1])
