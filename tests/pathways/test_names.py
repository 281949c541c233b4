import pandas as pd
import pytest

import rhsac
from devtools.shared_files import load_prepared_table
from rhsac.pathways import names
from rhsac.pathways.names import resolve_names

EXPECTED_NAMES = {
    "hsa-miR-21": "hsa-miR-21-5p",
    "hsa-miR-21*": "hsa-miR-21-3p",
    "hsa-miR-21-5p": "hsa-miR-21-5p",
    " HSA-MIR-21-5P ": "hsa-miR-21-5p",
    "hsa.miR.21.5p": "hsa-miR-21-5p",
    "hsa-miR-21-star_st": "hsa-miR-21-3p",
    "hsa-miR-18a#": "hsa-miR-18a-3p",
    "hsa-miR-18a#-002423": "hsa-miR-18a-3p",
    "hsa.miR.18a.": "hsa-miR-18a-3p",
    "hsa-miR-21-000397": "hsa-miR-21-5p",
    "hsa-miR-21-4373090": "hsa-miR-21-5p",
    "hsa.miR.21.000397": "hsa-miR-21-5p",
    "hsa-miR-21-5p_477975_mir": "hsa-miR-21-5p",
    "hsa-miR-21_v10.1": "hsa-miR-21-5p",
    "hsa-miR-21-5p|0.028": "hsa-miR-21-5p",
    "hsa-miR-21-5p:MIMAT0000076:Homo:sapiens:miR-21-5p": "hsa-miR-21-5p",
    "hsa-mir-21:hsa-miR-21-3p": "hsa-miR-21-3p",
    "hsa-miR-21,hsa-miR-21-5p": "hsa-miR-21-5p",
    "MIMAT0000076": "hsa-miR-21-5p",
    "hsa-let-7b": "hsa-let-7b-5p",
    "hsa-miR-375": "hsa-miR-375-3p",
    "hsa-miR-299-5p": "hsa-miR-299-5p",  # current, though another miRNA once had this name
}
EXPECTED_REASONS = {
    "hsa-miR-34b": names.AMBIGUOUS,
    "hsa-miR-923": names.WITHDRAWN,
    "hsa-miR-801_v10.1": names.WITHDRAWN,
    "hsa-miR-20a-5p+hsa-miR-20b-5p": names.MULTIPLE,
    "hsa-miR-106a-5p+hsa-miR-17-5p|0": names.MULTIPLE,
    "hsa-miR-17-5p/106a-5p": names.MULTIPLE,
    "hsa-mir-21": names.HAIRPIN,
    "hsa-let-7a-1": names.HAIRPIN,
    "mmu-miR-21a-5p": names.NOT_HUMAN,
    "kshv-miR-K12-3": names.NOT_HUMAN,
    "ath-miR156a": names.NOT_HUMAN,
    "miR-21": names.NO_SPECIES,
    "hsa-miR-99999": names.UNKNOWN,
    "MIR21": names.NOT_MIRNA,
    "U6": names.NOT_MIRNA,
    "": names.NOT_MIRNA,
}


def test_old_names_and_other_spellings_resolve(annotation):
    resolved = resolve_names(EXPECTED_NAMES)
    assert resolved["current"].to_dict() == EXPECTED_NAMES
    assert resolved.loc["hsa-miR-299-5p", "accession"] == "MIMAT0002890"
    assert (resolved["reason"] == "").all()


def test_nothing_is_guessed(annotation):
    resolved = resolve_names(EXPECTED_REASONS)
    assert resolved["reason"].to_dict() == EXPECTED_REASONS
    assert resolved["accession"].isna().all()


def test_aliases_recover_most_of_an_old_array(array_names):
    resolved = resolve_names(array_names)
    assert (resolved["current"] == resolved.index).mean() < 0.45
    assert resolved["accession"].notna().mean() > 0.97


def test_the_prefix_is_added_only_for_a_known_species(annotation):
    unprefixed_names = load_prepared_table("cervical")[0].columns
    assert resolve_names(unprefixed_names)["accession"].isna().all()
    resolved = resolve_names(unprefixed_names, species="Homo sapiens")
    assert resolved.loc["miR-21", "current"] == "hsa-miR-21-5p"
    assert resolved.loc["Candidate-2", "reason"] == names.NOT_MIRNA


@pytest.mark.parametrize(
    ("mirnas", "message"),
    [
        ([], "mirnas is empty"),
        (["TP53", "BRCA1", "HLA-A", "MIR21"], "look like gene symbols"),
        (["Trp53", "Brca1"], "look like gene symbols"),
        (["mmu-miR-21a-5p", "rno-let-7a-5p"], "another species"),
        (["miR-21", "let-7a"], "--species human"),
        (["1007_s_at", "sim-001"], "not miRNA names"),
        ([3, 7], "not miRNA names"),
        ("hsa-miR-21", "must be a list"),
        (None, "must be a list"),
        (pd.DataFrame({"mirna": ["hsa-miR-21"]}), "must be a list"),
    ],
)
def test_bad_lists_are_explained_before_any_file_is_needed(mirnas, message):
    with pytest.raises(rhsac.InputError, match=message):
        rhsac.enrich(mirnas, universe=["hsa-miR-21"])


def test_another_species_is_rejected():
    with pytest.raises(rhsac.InputError, match="human miRNAs only.*Mus musculus"):
        rhsac.enrich(["miR-21"], universe=["miR-21"], species="Mus musculus")
