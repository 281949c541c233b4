"""Formats that are not read get advice on how to export a table."""

import pytest

from rhsac import InputError, inspect


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("labels.txt", "4 2 1\n# a b\n0 0 1 1\n", "CLS.*sample sheet"),
        ("lane.txt", "<Header>\n</Header>\n<Code_Summary>\n", "RCC.*one table"),
        ("cells.h5ad", b"\x89HDF\r\n\x1a\n\xff", "AnnData.*Export"),
        ("cells.bin", b"\x89HDF\r\n\x1a\n\xff", "HDF5.*Export"),
        (
            "lc.txt",
            "Experiment: x\nInclude\tColor\tPos\tName\tCp\nTrue\t2\tA1\ts\t20\n",
            "LightCyc",
        ),
        ("chip.csv", "Chip Run Info,x\nExport Type,Heat Map Results\n", "Fluidigm.*Table Results"),
        ("run.eds", b"PK\x03\x04\xff", "QuantStudio.*Export"),
        ("GSE1_RAW.tar", b"\xff", "archive.*Unpack"),
    ],
    ids=range(8),
)
def test_an_unsupported_format_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        inspect(write(content, name))
