"""The roles of column headings."""

import tomllib
from pathlib import Path

import pytest

from rhsac.data.core import columns
from rhsac.data.core.columns import (
    ColumnRole,
    classify_column,
    find_annotation_among_mirnas,
    find_sample_annotation,
    has_role,
)

TECHNICAL = (
    "batch|Plate no|RunID|lane|chip_id|flow cell|flowCell_ID|Scan date|processing_date|RIN|DV200|"
    "Sentrix_ID|date|operator|hybridization date|library prep batch|Lot|Pool|Kit|kit:ch1|"
    "miRNA concentration|cDNA input|scan date (2)|urine batch"
)
BIOLOGICAL = (
    "subtype|platelet count|date of birth|tumour site|KIT mutation|bone scan|age|time|day|running|"
    "germinal center"
)
MIRNAS = [f"hsa-miR-{number}" for number in range(20)]


@pytest.mark.parametrize(
    ("role", "matches", "non_matches"),
    [
        (ColumnRole.TECHNICAL, TECHNICAL, BIOLOGICAL),
        (ColumnRole.SAMPLE_ANNOTATION, TECHNICAL, "KIT|Pool1|pool_2|RIN1|ID2|CARD9|miR-21 score"),
        (ColumnRole.AMOUNT, "RIN|RNA conc.|DV200|library size|Hemolysis", "urine batch|batch"),
        (ColumnRole.DEPTH, "read depth|Total reads|library_size", "RIN|spreadsheet"),
        (ColumnRole.SUBJECT, "Patient|SubjID:ch1|case_submitter_id|mouse no", "patient age|case"),
        (ColumnRole.SAMPLE_NAME, "Sample ID|geo_accession", "sample type|name"),
        (ColumnRole.NAME, "Sample ID|ID_REF|miRNA|name", "age|N1"),
        (ColumnRole.FEATURE_ANNOTATION, "log2FoldChange|Length|ControlType", "Control|N1"),
        (ColumnRole.ISOFORM, "isomiR|Read sequence", "reads"),
        (ColumnRole.PRECURSOR, "pre-miRNA|Derives_from", "preparation"),
    ],
)
def test_headings_are_matched_by_whole_words(role, matches, non_matches):
    assert [heading for heading in matches.split("|") if not has_role(heading, role)] == []
    assert [heading for heading in non_matches.split("|") if has_role(heading, role)] == []


@pytest.mark.parametrize("name", ["hsa-miR-21-5p", "ENSG00000157404", "GAPDH", "", "?"])
def test_feature_names_have_no_role(name):
    assert classify_column(name) is ColumnRole.NONE


@pytest.mark.parametrize(
    ("features", "annotation"),
    [
        (MIRNAS, ["Lot", "Pool", "Kit", "Batch"]),
        ([f"Gene{number}" for number in range(20)], ["Lot", "Pool", "Kit", "Batch"]),
        (["ACTB", "KIT", "PREP", "RIN1", "CARD9", "ID2", "TP53"], ["LOT", "Kit"]),
        (["Actb", "Kit", "Prep", "Rin1", "Card9", "Id2", "Trp53"], ["Lot", "kit"]),
    ],
)
def test_technical_headings_are_annotation_but_gene_symbols_are_not(features, annotation):
    assert find_sample_annotation([*annotation, *features]) == set(annotation)


def test_prose_is_annotation_only_among_mirnas():
    names = ["tumour size", "Ki67 (%)", "batch2", "RNU44", "blank"]
    assert find_annotation_among_mirnas([*names, *MIRNAS]) == set(names[:3])
    assert find_annotation_among_mirnas(names) == set()


@pytest.mark.parametrize("section", ["headings", "words"])
def test_no_entry_is_listed_twice(section):
    rules = tomllib.loads(Path(columns.__file__).with_suffix(".toml").read_text())
    entries = [entry for group in rules[section] for entry in group["entries"].split()]
    assert len(entries) == len(set(entries))
