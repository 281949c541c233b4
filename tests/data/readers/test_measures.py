"""Of several measures of each sample, one is read."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rhsac import InputError, inspect, load
from tests.data.readers.example_counts import (
    CLASSES,
    COUNTS,
    CT,
    MIRNAS,
    RPM,
    SAMPLES,
    assert_counts,
    format_headings,
    format_tsv,
)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("raw", "processed"),
    [
        ("{}", "{}(norm)"),
        ("{}", "{}.norm."),
        ("{}", "norm.{}"),
        ("{}", "{}norm"),
        ("{}", "{} anything"),
        ("{}-UMIs", "{}-READs"),
        ("{}_count", "{}_TPM"),
        ("{}.readcount", "{}.tpm"),
        ("{} (raw)", "{} (normalized)"),
        ("{} - Total counts", "{} - CPM"),
        ("Raw {}", "Normalised {}"),
        ("read_count_{}", "reads_per_million_miRNA_mapped_{}"),
        ("{}|read count", "{}|RPM (lib)"),
        ("{}_counts", "{}_log2CPM"),
        ("{}_count", "{}_norm_count"),
        ("{} - Expression values", "{} - Normalized expression values"),
        ("{}_dedup", "{}_total"),
        ("{}", "{}.1"),
    ],
)
def test_the_least_processed_of_two_measures_is_read(raw, processed, transposed):
    table = pd.concat([format_headings(RPM, processed), format_headings(COUNTS, raw)], axis=1)
    study = assert_counts(table.T.rename_axis(columns=None) if transposed else table)
    assert any("several measures" in note for note in study.notes)


def test_another_measure_can_be_requested():
    table = pd.concat(
        [format_headings(COUNTS, "{}-UMIs"), format_headings(COUNTS + 99, "{}-READs")], axis=1
    )
    assert_counts(table, COUNTS + 99, measure="reads")
    with pytest.raises(InputError, match="no measure 'TPM'.*'UMIs', 'READs'"):
        load(table, label="names", measure="TPM")
    with pytest.raises(InputError, match="one of each sample"):
        load(COUNTS, label="names", measure="TPM")


@pytest.mark.parametrize("pair", [("{}_first", "{}_second"), ("{}_TPM", "{}_RPM")])
def test_measures_of_no_known_order_need_a_choice(pair):
    table = pd.concat([format_headings(COUNTS, pair[0]), format_headings(RPM, pair[1])], axis=1)
    for call in (inspect, lambda source: load(source, label="names")):
        with pytest.raises(InputError, match="several measures.*--measure"):
            call(table)
    assert_counts(table, measure=pair[0][3:])


def test_a_signal_is_read_and_not_its_p_value():
    p_values = format_headings(RPM.rank() / 100, "{}.Detection Pval")
    study = load(
        pd.concat([format_headings(RPM, "{}.AVG_Signal"), p_values], axis=1), label="names"
    )
    assert_allclose(study.X.T, np.log2(RPM + 1), atol=1e-6)


@pytest.mark.parametrize(
    "affixes",
    [
        ("_norm", "_tum"),
        ("_norm", ""),
        ("_CT", "_AD"),
        ("_a", "_b"),
        ("_adj", ""),
        ("_P", "_CT"),
        ("_GP", "_PP"),
    ],
)
def test_a_patient_s_two_tissues_are_no_measures(affixes):
    names = [f"P{i}{affix}" for affix in affixes for i in range(3)]
    sheet = pd.Series(CLASSES, index=names, name="class")
    study = load(COUNTS.set_axis(names, axis=1), samples=sheet, label="class", independent=True)
    assert study.X.index.tolist() == names


@pytest.mark.parametrize("word", ["VS", "Std", "SD", "Exp"])
def test_a_class_s_short_name_is_no_summary(word):
    names = [f"{affix}_{i}" for affix in (word, "CT") for i in range(3)]
    study = load(COUNTS.set_axis(names, axis=1), label="names", independent=True)
    assert study.X.index.tolist() == names


def test_a_normalised_copy_is_detected_in_a_table_of_few_mirnas():
    assert_counts(
        pd.concat([COUNTS, format_headings(RPM, "{}(norm)")], axis=1).iloc[:4], COUNTS.iloc[:4]
    )


def test_measures_of_each_assay_in_a_table_of_samples():
    table = pd.concat(
        [format_headings(CT.T, "{} Ct"), format_headings(CT.T - 20, "{} dCt")], axis=1
    )
    study = load(table, label="names", reference=MIRNAS[0])
    assert_allclose(study.X[MIRNAS[1]], CT.iloc[0] - CT.iloc[1], atol=1e-6)


@pytest.mark.parametrize("form", ["repeated", "merged", "numbered by R", "measure first", "blocks"])
def test_a_second_header_row_names_the_measures(write, form):
    both = pd.concat({"count": COUNTS, "RPM": RPM}, axis=1)
    if form not in ("measure first", "blocks"):
        both = both.swaplevel(axis=1)[SAMPLES]
    upper, lower = (list(level) for level in zip(*both.columns, strict=True))
    if form in ("merged", "blocks"):
        upper = [name * (name != last) for name, last in zip(upper, ["", *upper], strict=False)]
    if form == "numbered by R":
        upper = [name + ".1" * (i % 2) for i, name in enumerate(upper)]
    header = "\t".join(["", *upper]) + "\n" + "\t".join(["miRNA", *lower]) + "\n"
    assert_counts(
        write(header + format_tsv(both, header=False).replace("miRNA" + "\t" * 12 + "\n", ""))
    )
