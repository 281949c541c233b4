import gzip
import zipfile

import pytest

from rhsac import InputError, Unavailable
from rhsac.pathways.annotation_files import ANNOTATION_FILES, KEGG, REACTOME
from rhsac.pathways.gene_sets import load_gene_sets

GMT_CONTENT = b"A, b\tabout\tTP53\tC9orf72\nC\t\tMYC\n"
EXPECTED_SETS = {"A, b": {"TP53", "C9ORF72"}, "C": {"MYC"}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.gmt", GMT_CONTENT),
        ("packed.gmt.gz", gzip.compress(GMT_CONTENT, mtime=0)),
        ("excel.txt", b'\xef\xbb\xbf"A, b"\tabout\tTP53\tC9orf72\r\nC\t\tMYC\t\r\n\t\t\t\r\n'),
        ("weights.gmt", b"# made by hand\nA, b\t\tTP53,1.0\tC9ORF72,0.5\t\nC\t\tMYC \tMYC"),
    ],
)
def test_common_variants_of_a_gmt_file_give_the_same_sets(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_gene_sets(tmp_path / name) == load_gene_sets(str(tmp_path / name)) == EXPECTED_SETS


def test_a_zip_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.gmt", GMT_CONTENT)
    assert load_gene_sets(tmp_path / "a.zip") == EXPECTED_SETS
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.gmt", GMT_CONTENT)
    with pytest.raises(InputError, match="holds 2 files"):
        load_gene_sets(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gmt", b"A,about,TP53,MYC\n", "Line 1 .* separated by tabs"),
        ("a.gmt", GMT_CONTENT + b"C\t\tKRAS\n", "two gene sets named 'C'"),
        ("a.gmt", GMT_CONTENT.decode().encode("utf-16"), "UTF-8"),
        ("a.gmt.gz", gzip.compress(GMT_CONTENT, mtime=0)[:-12], "cannot be read"),
        ("a.zip", GMT_CONTENT, "cannot be read"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_gene_sets(tmp_path / name)


@pytest.mark.parametrize("source", ["GO", None, ["TP53"], {"A": "TP53"}])
def test_other_sources_are_rejected(source):
    with pytest.raises(InputError, match="gene_sets must be"):
        load_gene_sets(source)


def test_a_missing_library_says_where_to_get_it():
    with pytest.raises(Unavailable, match="KEGG_2021_Human.gmt.*RHSAC_DATA"):
        load_gene_sets("kegg")


def test_every_file_has_terms_and_passes_its_own_check(annotation):
    for file in ANNOTATION_FILES:
        assert file.terms
        assert file.sha256 or file.validate
        assert file.has_expected_checksum(annotation / file.name)
    for file in (KEGG, REACTOME):
        file.validate(annotation / file.name)


@pytest.mark.parametrize("content", [GMT_CONTENT, b"<html>Service unavailable</html>"])
def test_a_download_that_is_not_the_library_is_rejected(tmp_path, content):
    (tmp_path / KEGG.name).write_bytes(content)
    with pytest.raises(InputError):
        KEGG.validate(tmp_path / KEGG.name)
