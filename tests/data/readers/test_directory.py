"""Directories with a file for each sample."""

import gzip

import pandas as pd
import pytest

from rhsac import InputError, inspect, load
from rhsac.data.readers import directory
from tests.data.readers.example_counts import (
    CLASSES,
    COUNTS,
    SAMPLES,
    assert_counts,
)

FILES = {
    "GDC": ("miRNA_ID,read_count,reads_per_million_miRNA_mapped,cross-mapped\n", "{0},{1},1.5,N\n"),
    "GDC isoforms": (
        "miRNA_ID,isoform_coords,read_count,reads_per_million_miRNA_mapped,cross-mapped\n",
        "{0},a,{2},1.5,N\n{0},b,7,1.5,N\n",
    ),
    "miRDeep2": ("#miRNA,read_count,precursor\n", "{0},{1},a\n{0},7,b\n"),
    "sRNAbench": ("name,unique reads,read count,RPM (lib),RPM (total)\n", "{0},3,{1},1.5,0.5\n"),
    "exceRpt": (
        "ReferenceID,uniqueReadCount,totalReadCount,multimapAdjustedReadCount,"
        "multimapAdjustedBarcodeCount\n",
        "{0},3,{2},{1}.0,0.0\n",
    ),
    "HTSeq": ("", "{0},{1}\n"),
    "any two columns": ("miRNA,reads\n", "{0},{1}\n"),
}


def write_directory(root, tool, pattern="{}.counts.txt", counts=COUNTS):
    header, row = FILES[tool]
    for sample, column in counts.items():
        rows = [row.format(name, n, n - 7) for name, n in column.items() if n]
        path = root / pattern.format(sample)
        path.parent.mkdir(exist_ok=True)
        text = (header + "".join(rows)).replace(",", "\t").encode()
        path.write_bytes(gzip.compress(text) if pattern.endswith(".gz") else text)
    return root


@pytest.mark.parametrize("tool", FILES)
def test_a_directory_with_a_file_for_each_sample(tmp_path, tool):
    assert_counts(write_directory(tmp_path, tool))


@pytest.mark.parametrize("pattern", ["{}/expressed.csv", "{}_mirna_counts.tsv.gz"])
def test_samples_are_named_by_what_differs_between_the_paths(tmp_path, pattern):
    assert_counts(write_directory(tmp_path, "GDC", pattern))


def test_a_mirna_without_a_row_has_no_reads(tmp_path):
    counts = COUNTS.copy()
    counts.iat[3, 2] = 0
    assert_counts(write_directory(tmp_path, "GDC isoforms", counts=counts), counts)


def test_a_gdc_download_joins_its_sample_sheet(tmp_path, monkeypatch):
    write_directory(tmp_path, "GDC", "id-{0}/{0}.mirbase21.mirnas.quantification.txt")
    (tmp_path / "MANIFEST.txt").write_text("id\tfilename\n")
    (tmp_path / "id-N01" / "annotations.txt").write_text("id\tnotes\n")
    names = [f"{name}.mirbase21.mirnas.quantification.txt" for name in SAMPLES]
    sheet = {"File Name": names, "Case ID": list("abcabc"), "Sample Type": CLASSES}
    pd.DataFrame(sheet).iloc[::-1].to_csv(tmp_path / "mine.tsv", sep="\t", index=False)
    study = load(tmp_path, samples=tmp_path / "mine.tsv", label="sample type")
    assert study.y.tolist() == CLASSES and study.groups.tolist() == list("abcabc")
    with pytest.raises(InputError, match="mine.tsv.*\nEach file in the directory"):
        inspect(tmp_path)
    with pytest.raises(InputError, match="holds one sample.*each sample has a file"):
        load(tmp_path / "id-N01" / names[0], label="names")
    monkeypatch.setattr(directory, "MAX_FILES", 5)
    with pytest.raises(InputError, match="more than 5 files"):
        inspect(tmp_path)
