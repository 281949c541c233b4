"""Select the results that the book reports, and combine their tables across studies."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rhsac.claims.paper import drop_duplicate_series
from rhsac.claims.phrases import format_study_label
from rhsac.methods.clustering import DELTAS
from rhsac.methods.rhsac import RHSAC
from rhsac.publish.results import Result, collect
from rhsac.publish.sources import ROOT


def collect_real_results(experiment: str) -> dict[str, Result]:
    """Return the results of ``experiment`` by study, without simulated or duplicate studies."""
    results = drop_duplicate_series(collect(experiment))
    return {study: result for study, result in results.items() if result.kind != "simulated"}


def collect_default_sweeps() -> dict[str, Result]:
    """Return the sweeps with the default ``deltas`` and ``n_clusters``, which the prose quotes."""
    return {
        study: result
        for study, result in collect_real_results("delta_sweep").items()
        if np.array_equal(result.parameters["deltas"], DELTAS)
        and result.parameters["n_clusters"] == RHSAC().n_clusters
    }


def stack_sweep_tables(table_name: str) -> pd.DataFrame:
    """Concatenate one table of the default sweeps, indexed by study label; empty if none ran."""
    tables = [
        result[table_name].set_axis([format_study_label(study)] * len(result[table_name]))
        for study, result in collect_default_sweeps().items()
    ]
    return pd.concat(tables) if tables else pd.DataFrame()


def gather_column(
    results: Mapping[str, Result], table_name: str, column: str, key: str = "method"
) -> pd.DataFrame:
    """Return ``column`` of each result's table, as studies by the values of ``key``."""
    rows = [result[table_name].set_index(key)[column] for result in results.values()]
    return pd.DataFrame(rows, index=list(results)).rename_axis(columns=None)


def read_trust_measurements() -> dict[str, pd.DataFrame]:
    """Read the tables that ``python -m benchmarks.trust --store`` wrote."""
    tables = json.loads((ROOT / "book" / "reference" / "trust.json").read_bytes())
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}
