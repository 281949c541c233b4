"""GEO's formats and downloads, against a server on this computer."""

import gzip
import hashlib
import socket

import pytest
from numpy.testing import assert_array_equal

from rhsac import InputError, Unavailable, load
from rhsac.data.remote.download import RemoteFile, fetch_files, locate_file
from tests.geo_server import format_series_matrix, simulate_values
from tests.geo_server import geo as geo

VALUES = simulate_values(4, 3)
LINES = [
    ("title", ["w", "x", "y", "z"]),
    ("characteristics_ch1", ["State: ill", "age: 3", "state: well", "age: 5"]),
    ("characteristics_ch1", ["", "state: ill", "", "state: well"]),
]
MATRIX = format_series_matrix("GSE1234", VALUES, LINES)
PLATFORM = """\
^PLATFORM = GPL1
#ID = probe
#miRNA_ID = name
#ControlType = control
!platform_table_begin
ID\tmiRNA_ID\tControlType
1\tmiR-a\t0
2\tmiR-b\t0
3\t\t1
!platform_table_end
"""


def format_family(values, platforms=("GPL1",) * 4):
    text = "^SERIES = GSE1234\n" + "".join(f"!Series_sample_id = {s}\n" for s in values.index)
    text += PLATFORM
    for i, (name, row) in enumerate(values.iterrows()):
        text += (
            f"^SAMPLE = {name}\n!Sample_platform_id = {platforms[i]}\n"
            f"!Sample_characteristics_ch1 = state: {'ab'[i // 2]}\n#ID_REF = probe\n#VALUE = log\n"
            "!sample_table_begin\nID_REF\tVALUE\n"
            + "".join(f"{j}\t{value}\n" for j, value in enumerate(row, 1))
            + "!sample_table_end\n"
        )
    return text


def test_an_accession_is_downloaded_once(geo):
    geo.add_series("GSE1234", MATRIX)
    for _ in range(2):
        study = load("gse1234", label="state")
        assert_array_equal(study.X, VALUES)
        assert study.y.tolist() == ["ill", "ill", "well", "well"]
    assert geo.requests == ["/series/GSE1nnn/GSE1234/matrix/GSE1234_series_matrix.txt.gz"]


def test_several_platforms_need_a_choice(geo):
    geo.add_series("GSE1234", MATRIX, "GPL1")
    geo.add_series("GSE1234", format_series_matrix("GSE1234", -VALUES, LINES, "GPL2"), "GPL2")
    assert_array_equal(load("GSE1234", label="state", platform="gpl2").X, -VALUES)
    for platform in (None, "GPL3"):
        with pytest.raises(InputError, match="GPL1, GPL2.*--platform"):
            load("GSE1234", label="state", platform=platform)


def test_probes_are_named_through_the_platform(geo):
    geo.add_series(
        "GSE1234", format_series_matrix("GSE1234", VALUES.set_axis([1, 2, 3], axis=1), LINES)
    )
    unnamed = load("GSE1234", label="state")
    assert unnamed.X.columns.tolist() == ["1", "2", "3"]
    assert any("Probe ids were kept" in note for note in unnamed.notes)
    geo.pages["/query/acc.cgi?targ=self&acc=GPL1&form=text&view=full"] = PLATFORM.encode()
    assert load("GSE1234", label="state").X.columns.tolist() == ["miR-a", "miR-b"]


def test_a_series_without_values_lists_its_files_and_serves_as_a_sheet(geo, write):
    geo.add_series("GSE1234", format_series_matrix("GSE1234", VALUES.iloc[:, :0], LINES))
    with pytest.raises(InputError, match=r"no value table(?s:.*)_counts.txt.gz(?s:.*)GSE1234 for"):
        load("GSE1234", label="state")
    counts = write("gene,z,w,y,x\ng1,100,200,300,400\ng2,0,1,2,3\n")
    study = load(counts, samples="GSE1234", label="state")
    assert study.y.to_dict() == {"z": "well", "w": "ill", "y": "well", "x": "ill"}


COMPRESSED = gzip.compress(MATRIX.encode())


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (COMPRESSED[:-20], "cut off"),
        (
            lambda handler: handler.send_body(COMPRESSED[:-20], content_length=len(COMPRESSED)),
            "cut off",
        ),
        (gzip.compress(MATRIX[:-40].encode()), "cut off"),
        (gzip.compress(MATRIX[:100].encode()), "cut off"),
        (b"<html>Busy</html>", "not a gzip file"),
        (lambda handler: handler.send_error(503), "error 503"),
    ],
    ids=["gzip", "connection", "table", "header", "error page", "status"],
)
def test_a_bad_download_leaves_nothing_behind(geo, page, message):
    url = geo.add_series("GSE1234", MATRIX)
    geo.pages[url] = page
    with pytest.raises(Unavailable, match=message):
        load("GSE1234", label="state")
    assert not list(geo.cache.iterdir())
    geo.pages[url] = COMPRESSED
    assert_array_equal(load("GSE1234", label="state").X, VALUES)


def test_offline_opens_no_connection(monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    url = "https://ftp.ncbi.nlm.nih.gov/geo/series/GSE17nnn/GSE17846/matrix/GSE17846_series"
    with pytest.raises(Unavailable, match=f"RHSAC_OFFLINE.*{url}"):
        load("blood_ms")


def test_fetch_fills_a_directory_that_then_works_offline(geo, tmp_path, monkeypatch):
    geo.pages |= {"/good": b"right", "/changed": b"wrong"}
    digest = hashlib.sha256(b"right").hexdigest()
    files = [RemoteFile(name, f"{geo.url}/{name}", digest) for name in ("changed", "gone", "good")]
    outcome = fetch_files(tmp_path / "deep" / "data", files)
    assert "checksum" in str(outcome["changed"]) and "404" in str(outcome["gone"])
    assert list((tmp_path / "deep" / "data").iterdir()) == [outcome["good"]]
    monkeypatch.setenv("RHSAC_OFFLINE", "1")
    monkeypatch.setenv("RHSAC_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("RHSAC_DATA", str(tmp_path))
    assert locate_file(files[2]).read_bytes() == b"right"
    outcome["good"].write_bytes(b"edited")
    with pytest.raises(Unavailable, match="not the expected file"):
        locate_file(files[2])


def test_a_soft_family_is_read(write):
    study = load(write(format_family(VALUES), "any name.txt"), label="state")
    assert study.X.columns.tolist() == ["miR-a", "miR-b"]
    assert_array_equal(study.X, VALUES.iloc[:, :2])
    assert study.y.tolist() == list("aabb")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_family(VALUES)[:-25], "cut off"),
        (format_family(VALUES).rpartition("^SAMPLE")[0], "3 of its 4 samples"),
        (format_family(VALUES, ["GPL1", "GPL2"] * 2), "GPL1, GPL2. Choose one"),
        (format_family(VALUES).replace(str(VALUES.iat[0, 0]), "high"), "GSM900000.*'high'"),
        (PLATFORM, "no series or DataSet"),
        (MATRIX[:-40], "cut off"),
        (MATRIX.replace(str(VALUES.iat[0, 0]), "high"), "line 13, column 'GSM900000': 'high'"),
    ],
    ids=["table", "samples", "platforms", "text", "platform", "matrix", "matrix text"],
)
def test_corrupt_files_are_named(write, text, message):
    with pytest.raises(InputError, match=message):
        load(write(text, "file.txt"), label="state")
