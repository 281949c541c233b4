import numpy as np
import pandas as pd
import pytest

import rhsac
from rhsac.pathways.findings import pathway_findings
from rhsac.pathways.names import resolve_names
from rhsac.pathways.targets import load_targets


def make_study(names):
    X = pd.DataFrame(np.random.RandomState(0).randn(20, len(names)), columns=names)
    return rhsac.Study(X, pd.Series(np.arange(20) % 2))


@pytest.mark.parametrize(
    ("names", "reason"),
    [(["TP53", "EGFR"], "gene symbols"), (["hsa-miR-21", "hsa-miR-16"], "not on this computer")],
)
def test_what_cannot_be_tested_gives_a_reason(names, reason):
    findings = pathway_findings(make_study(names), names[:1], method=rhsac.Golub(1))
    assert not findings.summary["tested"]
    assert reason in findings.summary["reason"]
    assert not findings.tables


@pytest.mark.filterwarnings("ignore::rhsac.pathways.enrichment.UnusedNamesWarning")
def test_the_table_is_that_of_enrich_and_no_control_is_run_for_no_finding(array_names):
    chosen = list(array_names[::100])
    findings = pathway_findings(make_study(array_names), chosen, method=rhsac.Golub(3))
    expected = rhsac.enrich(chosen, universe=array_names)
    pd.testing.assert_frame_equal(findings.tables["pathways"][expected.columns], expected)
    assert findings.summary["n_usable"] == len(expected.attrs["used"])
    assert findings.summary["n_empirical"] == 0
    assert findings.tables["random_sets"]["draw"].tolist() == list(range(100))
    assert "shuffled_sets" not in findings.tables


def test_a_planted_pathway_passes_and_permuted_labels_do_not_find_it(array_names):
    targets, accessions = load_targets(), resolve_names(array_names)["accession"].dropna()
    chosen = [name for name, a in accessions.items() if 50 < len(targets.get(a, ())) < 150][:4]
    genes = sorted(set().union(*targets.values()))
    sets = {f"other {i}": genes[i::20] for i in range(10)}
    sets["planted"] = set().union(*(targets[accessions[name]] for name in chosen))
    findings = pathway_findings(
        make_study(array_names), chosen, method=rhsac.Golub(3), gene_sets=sets
    )
    assert findings.tables["pathways"].query("significant")["pathway"].tolist() == ["planted"]
    permuted_counts = findings.tables["shuffled_sets"]["n_empirical"]
    assert len(permuted_counts) == 20
    assert (permuted_counts > 0).sum() <= 4
