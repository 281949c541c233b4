"""The wide layouts that pipelines write give back their known values."""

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


@pytest.mark.parametrize(
    "extra",
    [
        {"N_mean": COUNTS.iloc[:, :3].mean(axis=1), "Mean T": COUNTS.iloc[:, 3:].mean(axis=1)},
        {"Group1 mean": RPM["N01"], "Group2 mean": RPM["T04"], "log2(fold change)": -1.5},
        {"log2FC": -0.5, "p.value": 0.5, "adj.P.Val": 0.7, "FC": 1.2, "T1_vs_T0": 2.5, "%CV": 9.5},
        {"N": COUNTS.iloc[:, :3].mean(axis=1).round(2), "T": COUNTS.iloc[:, 3:].sum(axis=1)},
        {"Hairpin energy": -(np.arange(14) % 3)},
        {"Avg Count": 5.5, "Min Count": 1, "Max Count": 9, "StdDev": 2.5},
    ],
)
def test_summaries_are_no_samples(extra):
    assert_counts(COUNTS.assign(**extra))


def test_a_sample_can_be_ignored():
    study = load(COUNTS.assign(X99=COUNTS["N01"] + 5), label="names", ignore="X99")
    assert study.X.index.tolist() == SAMPLES


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_a_gct_file_is_read_in_its_stated_shape(write, version):
    table = COUNTS.reset_index(drop=True).set_axis([f"p{j}" for j in range(14)])
    table.insert(0, "code", range(100, 114))
    lines = format_tsv(table, index_label="id").splitlines(keepends=True)
    if version == "1.3":
        lines.insert(1, "qc\tna\t" + "\t".join("123456") + "\n")
    text = f"#{version}\n14\t6" + "\t1\t1" * (version == "1.3") + "\n" + "".join(lines)
    assert_counts(write(text, "data.gct"), table[SAMPLES])
    with pytest.raises(InputError, match="states 14 features.*there are 13.*cut off"):
        load(write(text.removesuffix(lines[-1]), "data.gct"), label="names")


@pytest.mark.parametrize(
    ("heading", "endogenous", "controls"),
    [
        ("CodeClass", "Endogenous1", ["Positive", "Ligation", "Housekeeping", "SpikeIn"]),
        ("Class Name", "Endogenous", ["Negative", "Housekeeping"]),
        ("Probe type", "miRNA", ["endogenous control", "spike-in", "Reference"]),
        ("ControlType", 0, [1, -1]),
    ],
)
def test_a_column_marks_the_controls(heading, endogenous, controls):
    names = [f"hsa-miR-{i + 1}" for i in range(len(controls))]
    table = pd.concat([pd.DataFrame(9000, index=names, columns=SAMPLES), COUNTS])
    table.insert(0, heading, controls + [endogenous] * 14)
    assert_counts(table.reset_index(names="Name"))


def test_controls_are_recognised_by_name():
    names = ["POS_A(128)", "NEG_B", "LIG_POS_A", "CTRL_ANT1", "HK_RNY3", "B2M", "cel-miR-39-3p"]
    assert_counts(pd.concat([pd.DataFrame(9000, index=names, columns=SAMPLES), COUNTS]))


def append_second_rows(second):
    """Return the table with a second row for each of the first three miRNAs."""
    return pd.concat([COUNTS, second.iloc[:3]])


SUMMED = COUNTS + (COUNTS // 3).iloc[:3].reindex(MIRNAS, fill_value=0)
SEQUENCES = [f"ACGT{'A' * j}" for j in range(17)]
FLAGS = dict.fromkeys(["iso_5p", "iso_3p", "iso_add3p", "iso_snp"], 0)


@pytest.mark.parametrize(
    ("columns", "name", "expected"),
    [
        ({"UID": SEQUENCES, "Read": SEQUENCES, "Variant": "NA", **FLAGS}, "miRNA", SUMMED),
        ({"seq": SEQUENCES, "mism": 0, "add": 0, "t5": 0, "t3": 0}, "mir", SUMMED),
        ({"Sequence": SEQUENCES}, "Name", SUMMED),
        ({}, "miRNA", SUMMED),
        ({"precursor": SEQUENCES, "read_count": 7, "total": 7}, "#miRNA", COUNTS),
        ({"Hairpin": [f"hsa-mir-{j}" for j in range(17)]}, "Mature", COUNTS),
        ({"precursor": SEQUENCES, "sequence": SEQUENCES[:14] + SEQUENCES[:3]}, "miRNA", COUNTS),
    ],
)
def test_rows_that_share_a_mirna_are_merged(columns, name, expected):
    table = append_second_rows(COUNTS // 3).reset_index(names=name)
    assert_counts(pd.concat([pd.DataFrame(columns, index=table.index), table], axis=1), expected)


def test_the_same_reads_under_two_precursors_count_once():
    assert_counts(append_second_rows(COUNTS - 2))
    table = append_second_rows(COUNTS // 3)
    assert_counts(table.set_axis([f"hsa-mir-{i}:{name}" for i, name in enumerate(table.index)]))


def test_an_isoform_under_two_precursors_counts_once():
    table = pd.concat([COUNTS, (COUNTS // 3).iloc[:3], COUNTS.iloc[:1]])
    assert_counts(
        table.assign(sequence=[*SEQUENCES, SEQUENCES[0]], precursor=[*"a" * 17, "b"]), SUMMED
    )


def format_line(*cells):
    return ",".join(map(str, cells)) + "\n"


@pytest.mark.parametrize(
    "header",
    [
        format_line("Sample ID", "", *SAMPLES) + format_line("Code Class", "Name", *COUNTS.sum()),
        format_line("Sample ID", "", *SAMPLES) + format_line("Code Class", "Name"),
        format_line("Sample ID", "", *[""] * 6)
        + format_line("File name", "", *SAMPLES)
        + format_line("Code Class", "Name", *[""] * 6),
        format_line("", "Sample ID", *range(6))
        + format_line("", "Sample Name", *SAMPLES)
        + format_line("", "Total Counts", *COUNTS.sum()),
        format_line("Sample", "", *SAMPLES) + format_line("Kind", "miRNA", *range(6)),
    ],
)
def test_sample_names_in_another_row_than_the_header(write, header):
    assert_counts(
        write(header + "".join(format_line("Endogenous", *row) for row in COUNTS.itertuples()))
    )


def test_a_header_that_names_only_the_samples(write):
    body = "".join(format_line(name, "MIMAT", "chr1", *row) for name, *row in COUNTS.itertuples())
    assert_counts(write(format_line("", "", "", *SAMPLES) + body))
    with pytest.raises(InputError, match="has no header"):
        load(write(body), label="names")


def test_featurecounts_paths_become_sample_names(write):
    table = format_headings(COUNTS, "/data/bam/{}.sorted.bam").reset_index(names="Geneid")
    for i, name in enumerate(["Chr", "Start", "End", "Strand", "Length"], 1):
        table.insert(i, name, 22)
    path = write("# Program:featureCounts\n" + format_tsv(table, index=False))
    assert_counts(path)
    sheet = pd.DataFrame({"bam": table.columns[6:], "class": CLASSES})
    assert load(path, samples=sheet, label="class").y.tolist() == CLASSES


def test_classes_in_a_row_above_the_names(write):
    study = load(write(format_line("Group", *CLASSES) + COUNTS.to_csv()), label="group")
    assert study.y.to_dict() == dict(zip(SAMPLES, CLASSES, strict=True))


@pytest.mark.parametrize(
    "names",
    [
        ["hsa-miR-16-5p", "hsa-miR-21-5p", "hsa-let-7b-5p", "hsa-miR-451a"],
        ["miR-16", "miR-21", "let-7a", "miR-223"],
        ["hsa.miR.16.000391", "hsa.miR.21.000397", "hsa.miR.24.000402", "hsa.miR.92a.000431"],
    ],
)
def test_delta_ct_is_not_taken_for_logarithms(names):
    delta = (CT - 24).set_axis(MIRNAS[:10] + names)
    with pytest.raises(InputError, match="usually abundant.*--scale"):
        load(delta, label="names")
    assert "--scale SCALE" in str(inspect(delta))
    assert_allclose(load(delta, label="names", scale="delta-ct").X.T, -delta)
    study = load(-delta, label="names")
    assert "A higher value was taken to mean more" in " ".join(study.notes)
    assert "base" not in study.preparation
    assert load(-delta, label="names", scale="log2").preparation["base"] == 2
