"""The real data files and reference results, which are read in place and may be absent."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

DATA_DIRECTORY = Path(
    os.environ.get("RHSAC_DATA") or Path(__file__).parents[2] / "shared" / "data"
).resolve()
PREPARED_TABLES = [
    "breast_er",
    "prostate_mirna",
    "cervical",
    "serum_qpcr",
    "blood",
    "colon_genes",
    "srbct_genes",
    "nine_tissues",
]


def _require_path(path):
    if not path.exists():
        pytest.skip(f"{path.name} was not found; RHSAC_DATA names the real data directory")
    return path


def get_data_file(name):
    """Return a path under the data directory, such as ``tables/cervical.txt``."""
    return _require_path(DATA_DIRECTORY / name)


def get_reference_file(name):
    return _require_path(DATA_DIRECTORY.parent / "reference" / name)


def load_prepared_table(name):
    """Return a prepared table, as a DataFrame of features and a Series of labels."""
    path = get_data_file(f"prepared/{name}.csv.gz")
    table = pd.read_csv(path, index_col=0)
    return table.drop(columns="label"), table["label"]


def load_reference_resamples(name):
    return list(np.loadtxt(get_reference_file(f"resamples/{name}.txt"), dtype=int))
