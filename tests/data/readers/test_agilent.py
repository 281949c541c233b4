"""Agilent's files: small synthetic ones, and the real arrays of GSE21036."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from devtools.shared_files import get_data_file
from rhsac import InputError, load
from rhsac.cli import main
from rhsac.data.catalog.builder import load_raw_series
from rhsac.data.catalog.raw_series import normalise_signals
from rhsac.data.catalog.recipes import RECIPES
from rhsac.data.core.table import RawTable
from rhsac.data.readers.agilent import Array, read_array
from rhsac.publish import results

SIGNALS = np.random.default_rng(0).integers(-2, 20, size=(8, 6))
NAMES = [f"{label}_{letter}" for label in ("case", "control") for letter in "abcd"]
COLUMNS = "SystematicName\tControlType\tgTotalGeneSignal\tgTotalGeneError\tgIsGeneDetected\n"


def format_array(index, gene_view=False):
    rows = [f"hsa-miR-{j + 1}\t0\t{value}\t1\t1\n" for j, value in enumerate(SIGNALS[index])]
    rows.insert(0, "Marker\t1\t5\t1\t0\n")
    if gene_view:
        return "text\tinteger\tfloat\tfloat\tboolean\n" + COLUMNS + "".join(rows)
    return (
        "TYPE\ttext\ttext\nFEPARAMS\tScan_Date\tFeatureExtractor_Barcode\n"
        f"DATA\t05-09-2008 13:27:20\t25191181039{index % 2}_1_{index}\n*\n"
        "TYPE\tinteger\nSTATS\tTotalNumFeatures\nDATA\t14\n*\nTYPE\ttext\n"
        f"FEATURES\t{COLUMNS}" + "".join(f"DATA\t{row}" for row in rows * 2)
    )


def write_arrays(directory, suffix=".txt"):
    for index, name in enumerate(NAMES):
        content = format_array(index, "GeneView" in suffix).encode()
        content = gzip.compress(content) if suffix.endswith(".gz") else content
        (directory / f"{name}{suffix}").write_bytes(content)


@pytest.mark.parametrize(
    "suffixes", [[".txt"], [".txt.gz"], ["_GeneView.txt"], [".txt", "_GeneView.txt"]]
)
def test_a_directory_of_arrays_loads_as_intensities(tmp_path, suffixes):
    for suffix in suffixes:
        write_arrays(tmp_path, suffix)
    study = load(tmp_path, label="names", independent=True)
    assert study.X.index.tolist() == NAMES
    assert_allclose(study.X, np.log2(SIGNALS.clip(0) + 1), atol=1e-6)
    assert study.preparation["controls"] == ["Marker"]
    if "GeneView" not in suffixes[0]:
        assert study.samples["slide"].tolist() == ["251911810390", "251911810391"] * 4
        assert set(study.samples["scan date"]) == {"2008-05-09"}
    assert main(["inspect", str(tmp_path)]) == 0


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda text: "", "truncated or in another format: 'case_b.txt'"),
        (lambda text: text[:90], "case_b.txt is truncated"),
        (lambda text: text[:-4], "case_b.txt is truncated"),
        (lambda text: text[: text.rindex("DATA")], "truncated after 13 feature rows"),
        (lambda text: text.replace("miR-6", "miR-7"), "array designs differ"),
        (lambda text: text.replace("gTotalGeneSignal", "x"), "no column 'gTotalGeneSignal'"),
    ],
)
def test_an_invalid_file_is_named(tmp_path, alter, message):
    write_arrays(tmp_path)
    (tmp_path / "case_b.txt").write_text(alter(format_array(1)))
    with pytest.raises(InputError, match=message):
        load(tmp_path, label="names")


@pytest.mark.parametrize("gene_view", [False, True])
def test_a_single_file_gets_the_advice_to_name_the_directory(write, gene_view):
    with pytest.raises(InputError, match="Name the directory"):
        load(write(format_array(0, gene_view), "array.txt"))


@pytest.mark.parametrize(
    ("normalisation", "expected"),
    [
        ("none", [[0, 0, 4], [6, 2, 4]]),
        ("median", [[2, 2, 6], [4, 0, 2]]),
        ("quantile", [[1.5, 1.5, 5], [5, 1, 2]]),
    ],
)
def test_normalisation_matches_a_hand_calculation(normalisation, expected):
    table = RawTable("t", pd.DataFrame([[-3.0, 1, 16], [64, 4, 16]]), pd.DataFrame(index=[0, 1]))
    assert_allclose(normalise_signals(table, normalisation).values, expected)


def read_extracted_arrays():
    """Return GSE21036's arrays from the extracted tables, for load_raw_series."""
    signal, detected, files = (
        pd.read_csv(get_data_file(f"GSE21036_raw/{name}"), index_col=0)
        for name in ("total_gene_signal.csv.gz", "detected.csv.gz", "arrays.csv")
    )
    headers = files.rename(
        index=lambda name: name.removesuffix(".txt"),
        columns={"scan_date": "Scan_Date", "barcode": "FeatureExtractor_Barcode"},
    )[["Scan_Date", "FeatureExtractor_Barcode"]]
    signal, detected = signal.sort_index(), detected.sort_index()
    return {
        name: Array(signal[name], detected[name] == 1, header)
        for name, header in headers.to_dict("index").items()
    }


@pytest.mark.parametrize("name", ["GSM526419", "GSM526560"])
def test_whole_files_match_the_extracted_tables_and_the_pinned_checksums(name, tmp_path):
    path = get_data_file(f"GSE21036_raw/{name}.txt.gz")
    actual, expected = read_array(path), read_extracted_arrays()[name]
    assert actual.signal.drop(actual.controls).to_dict() == expected.signal.to_dict()
    assert actual.detected.drop(actual.controls).to_dict() == expected.detected.to_dict()
    assert expected.header.items() <= actual.header.items()
    files = {file.name: file for file in RECIPES["prostate_raw"].arrays}
    with gzip.open(path) as source, (tmp_path / name).open("wb") as target:
        shutil.copyfileobj(source, target)
    assert files[f"{name}.txt"].has_expected_checksum(tmp_path / name)
    checksums = pd.read_csv(get_data_file("GSE21036_raw/arrays.csv"), index_col=0)["sha256"]
    assert {name: file.sha256 for name, file in files.items()} == checksums.to_dict()


@pytest.fixture
def prostate_raw(monkeypatch):
    monkeypatch.setenv("RHSAC_DATA", str(get_data_file("geo")))
    return load_raw_series("prostate_raw", arrays=read_extracted_arrays())


def test_the_extracted_tables_give_the_papers_shape(prostate_raw):
    study = prostate_raw
    assert study.X.shape == (141, 373)
    assert (study.y.groupby(study.groups).nunique() == 2).sum() == 28
    assert study.samples["tumour type"].value_counts().tolist() == [99, 14]
    is_benign = study.y == "benign"
    assert is_benign.groupby(study.samples["slide"]).transform("all").sum() == 24


def test_the_stored_results_have_the_checksum_of_the_extracted_tables(prostate_raw):
    stored = (results.STORED / "prostate_raw").glob("*/")
    checksums = {results.read(path).provenance["checksum"] for path in stored}
    assert checksums == {prostate_raw.checksum()}
