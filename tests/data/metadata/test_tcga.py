"""TCGA barcodes."""

import pandas as pd
import pytest

from tests.data.metadata.sheets import format_sheet

BARCODES = "TCGA.A1.AAAA.01A.7 TCGA.B2.BBBB.01B.8 TCGA.C3.CCCC.01A.9 TCGA.D4.DDDD.01A.4"
PATIENTS = "TCGA-D4-DDDD TCGA-C3-CCCC TCGA-B2-BBBB TCGA-A1-AAAA"


@pytest.mark.parametrize("suffix", ["", "-01"])
def test_tcga_barcodes_join_their_patient_or_sample(load_study, suffix):
    ids = " ".join(name + suffix for name in PATIENTS.lower().split())
    study = load_study(format_sheet(id=ids, class_="b a b a"), BARCODES + " TCGA.A1.AAAA.11A.4")
    assert study.y.tolist() == list("abab" if suffix else "ababa")
    assert suffix or study.groups.nunique() == 4


def test_a_patient_s_rows_give_what_they_agree_on(load_study):
    text = format_sheet(id=f"{PATIENTS} {PATIENTS}", drug="x x x x y y y y", class_="b a " * 4)
    study = load_study(text, BARCODES)
    assert study.y.tolist() == list("abab") and study.samples["drug"].isna().all()


def test_barcodes_give_the_sample_type_and_the_patient(load_study):
    study = load_study(None, f"{BARCODES} {BARCODES.replace('.01', '.11')}", label="sample type")
    assert study.y.tolist() == ["tumour"] * 4 + ["normal"] * 4
    assert pd.factorize(study.groups)[0].tolist() == [0, 1, 2, 3] * 2
