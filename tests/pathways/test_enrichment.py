import csv

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rhsac
from rhsac.pathways import enrichment, names
from rhsac.pathways.enrichment import PathwayTest, UnusedNamesWarning
from rhsac.pathways.targets import load_targets

MIRNAS = ["hsa-miR-21-5p", "hsa-miR-155-5p", "hsa-miR-29a-3p", "hsa-miR-145-5p", "hsa-miR-16-5p"]


def test_at_least_90_of_100_random_sets_find_nothing(kegg, array_names):
    random = np.random.RandomState(2015)
    lists = [random.choice(kegg.pool, 20, replace=False) for _ in range(100)]
    tables = kegg.run_many(lists)
    assert (~tables.groupby("draw")["significant"].any()).sum() >= 90
    # The same sets are false positives of the usual test.
    assert (tables.query("pathway == 'Pathways in cancer'")["q"] < 0.05).sum() >= 70
    # Testing them in a batch equals calling the public function on each.
    single_result = rhsac.enrich(lists[7], universe=array_names).set_index("pathway")
    batch_result = tables.query("draw == 7").drop(columns="draw").set_index("pathway")
    pd.testing.assert_frame_equal(single_result, batch_result, check_like=True)


def test_the_most_enriched_mirnas_find_their_pathway(kegg):
    p = kegg.each_mirna(kegg.pool[:400])
    p = pd.concat([p, kegg.each_mirna(kegg.pool[400:])])
    hits = kegg.incidence.targets @ kegg.incidence.pathways.T
    eligible = p.columns[(kegg.incidence.sizes >= 15) & ((hits > 0).sum(axis=0) >= 20)]
    assert len(eligible) > 250
    tables = kegg.run_many(p[pathway].nsmallest(20).index for pathway in eligible)
    matching_rows = tables[tables["pathway"] == eligible[tables["draw"]]]
    assert len(matching_rows) == len(eligible)
    assert matching_rows["significant"].mean() >= 0.9


def test_p_and_q_match_scipy_on_the_independently_parsed_files(annotation, array_names):
    targets = {}
    with (annotation / "hsa_MTI.csv").open(encoding="utf-8-sig") as file:
        for _, mirna, _, gene, *_, support, _ in csv.reader(file):
            if support.startswith("Functional"):
                targets.setdefault(mirna, set()).add(gene.replace("orf", "ORF"))
    current_names = names.resolve_names(targets).dropna().index
    lines = (annotation / "KEGG_2021_Human.gmt").read_text(encoding="utf-8").splitlines()
    sets = {line.split("\t")[0]: set(line.split("\t")[2:]) for line in lines}
    background = set().union(*sets.values()) & set().union(*(targets[m] for m in current_names))

    def compute_fisher_p(genes, pathway):
        genes, members = genes & background, sets[pathway] & background
        parts = [genes & members, genes - members, members - genes, background - genes - members]
        return stats.fisher_exact(np.reshape([*map(len, parts)], (2, 2)), "greater").pvalue

    union = rhsac.enrich(MIRNAS, universe=array_names, n_draws=1)
    expected = [
        compute_fisher_p(set().union(*map(targets.get, MIRNAS)), name) for name in union["pathway"]
    ]
    np.testing.assert_allclose(union["p"], expected, rtol=1e-8)
    np.testing.assert_allclose(union["q"], stats.false_discovery_control(expected), rtol=1e-8)

    merged = rhsac.enrich(MIRNAS, universe=array_names, n_draws=1, merge="fisher").iloc[::16]
    singles = [
        [compute_fisher_p(targets[mirna], name) for mirna in MIRNAS] for name in merged["pathway"]
    ]
    np.testing.assert_allclose(
        merged["p"], stats.combine_pvalues(singles, axis=1).pvalue, rtol=1e-7
    )


def test_every_unused_name_is_reported(array_names):
    mirnas = ["hsa-miR-21", "hsa-miR-21-5p", "hsa-miR-34b", "TP53", "hsa-miR-12136"]
    with pytest.warns(UnusedNamesWarning, match="4 of 5 names.*hsa-miR-34b.*TP53"):
        result = rhsac.enrich(mirnas, universe=[*array_names, "hsa-miR-923"], n_draws=1)
    assert result.attrs["used"] == ["hsa-miR-21"]
    assert result.attrs["unused"] == {
        "hsa-miR-21-5p": "the same miRNA as hsa-miR-21",
        "hsa-miR-34b": names.AMBIGUOUS,
        "TP53": names.NOT_MIRNA,
        "hsa-miR-12136": enrichment.NO_TARGET,
    }
    assert result.attrs["unused_universe"]["hsa-miR-923"] == names.WITHDRAWN


def test_order_changes_nothing_and_options_change_their_own_columns(array_names):
    base = rhsac.enrich(MIRNAS, universe=array_names, n_draws=300)
    pd.testing.assert_frame_equal(
        base, rhsac.enrich(MIRNAS[::-1], universe=array_names[::-1], n_draws=300)
    )
    variant = rhsac.enrich(
        MIRNAS, universe=array_names, n_draws=300, ease=True, decide="usual", alpha=0.01
    )
    assert variant["significant"].tolist() == (variant["q"] < 0.01).tolist()
    assert variant["p"].is_monotonic_increasing
    variant = variant.set_index("pathway").loc[base["pathway"]].reset_index()
    assert (variant["empirical_p"] == base["empirical_p"]).all()
    assert (variant["p"] > base["p"])[base["hits"] > 0].all()


def test_reactome_gets_enough_draws_for_a_single_enriched_pathway(array_names):
    test = PathwayTest(array_names, "Reactome")
    assert test.n_draws == 25 * len(test.pathways) > 50_000
    assert "Cell Cycle" in test.pathways


def test_a_single_custom_gene_set_needs_the_targets_background(array_names):
    custom_sets = {"miR-21's targets": load_targets()["MIMAT0000076"]}
    with pytest.raises(rhsac.InputError, match="whole background.*background='targets'"):
        rhsac.enrich(MIRNAS, universe=array_names, gene_sets=custom_sets)
    result = rhsac.enrich(
        MIRNAS[:2], universe=array_names, gene_sets=custom_sets, background="targets"
    )
    assert result["significant"].tolist() == [True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"universe": MIRNAS}, "leave nothing to compare"),
        ({"universe": MIRNAS[1:]}, "universe lacks 'hsa-miR-21-5p'"),
        ({"universe": ["hsa-miR-923"]}, "No name in universe.*withdrawn"),
        ({"mirnas": ["hsa-mir-21"]}, "No name in mirnas.*hairpin"),
        ({"gene_sets": {"a": ["7157", "4609"]}}, "human gene symbols"),
        ({"gene_sets": {"a": ["Trp53", "Myc"]}}, "human gene symbols"),
        ({"gene_sets": {}}, "no genes"),
        ({"merge": "sum"}, "merge must be"),
        ({"alpha": 5}, "alpha must be"),
        ({"alpha": 0}, "alpha must be"),
        ({"n_draws": 0}, "n_draws must be"),
    ],
)
def test_bad_input_names_the_cause(annotation, options, message):
    with pytest.raises(rhsac.InputError, match=message):
        rhsac.enrich(**{"mirnas": MIRNAS, "universe": [*MIRNAS, "hsa-miR-1"], **options})


def test_only_supported_human_targets_count(install_annotation):
    human = "Homo sapiens"
    install_annotation(
        [(1, "chr1", 100, None, [1, 2])],
        [
            f"hsa-miR-1,{human},TP53,{human},Functional MTI",
            f"hsa-miR-1,{human},TP53,{human},Functional MTI (Weak)",
            f"hsa-miR-1,{human},C9orf72,{human},Functional MTI (Weak)",
            f"hsa-miR-1,{human},MYC,{human},Non-Functional MTI (Weak)",
            f"hsa-miR-2,{human},KRAS,Mus musculus,Functional MTI",
            f"hsa-miR-3,{human},KRAS,{human},Functional MTI",
        ],
    )
    assert load_targets() == {"MIMAT0000001": {"TP53", "C9ORF72"}}
    assert load_targets() is load_targets()
