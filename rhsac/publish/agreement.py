"""Compare two results of one experiment: names and counts exactly, floats within a tolerance."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from rhsac.errors import InputError
from rhsac.publish.results import Result

#: Allows for sums in another order. One sample classified differently changes a rate far more.
TOLERANCE = 1e-6
#: The method of ``panel_size`` that runs only if the package of the same name is installed.
OPTIONAL_METHOD = "abess"


def list_differences(stored: Result, recomputed: Result) -> list[str]:
    """Describe each difference. If abess is not installed, its stored rows are not compared."""
    provenance, tables = stored.provenance, stored.tables
    if _lacks_optional_method(recomputed) and not find_spec(OPTIONAL_METHOD):
        methods = [name for name in stored.parameters["methods"] if name != OPTIONAL_METHOD]
        provenance = provenance | {"parameters": stored.parameters | {"methods": methods}}
        is_required = tables["auc"]["method"] != OPTIONAL_METHOD
        tables = tables | {"auc": tables["auc"][is_required].reset_index(drop=True)}
    messages = [
        f"the {key} changed from {provenance[key]} to {recomputed.provenance[key]}"
        for key in ("checksum", "parameters")
        if provenance[key] != recomputed.provenance[key]
    ]
    if set(tables) != set(recomputed.tables):
        return [*messages, f"the tables were {list(tables)} and are {list(recomputed.tables)}"]
    for name, table in tables.items():
        messages += [f"{name}.csv: {line}" for line in _compare_tables(table, recomputed[name])]
    return messages


def check_storable(results: Iterable[Result]) -> None:
    """Raise ``InputError`` if storing one of ``results`` would drop the rows of abess."""
    if studies := [result.study for result in results if _lacks_optional_method(result)]:
        raise InputError(
            "Nothing was stored, because panel_size ran without abess. Install the bench extra, "
            f"run 'rhsac reproduce {' '.join(studies)} --only panel_size --force', and store again."
        )


def _lacks_optional_method(result: Result) -> bool:
    is_panel_size = result.provenance["experiment"] == "panel_size"
    return is_panel_size and OPTIONAL_METHOD not in result.parameters["methods"]


def _compare_tables(old: pd.DataFrame, new: pd.DataFrame) -> Iterator[str]:
    if list(old.columns) != list(new.columns):
        yield f"the columns were {list(old.columns)} and are {list(new.columns)}"
    elif len(old) != len(new):
        yield f"there were {len(old)} rows and are {len(new)}"
    else:
        for name in old.columns:
            rows = np.flatnonzero(~_match_values(old[name], new[name]))
            if len(rows) and not name.endswith("seconds"):
                yield (
                    f"{name} differs in {len(rows)} of {len(old)} rows; row {rows[0] + 1} was "
                    f"{old[name].iloc[rows[0]]} and is {new[name].iloc[rows[0]]}"
                )


def _match_values(old: pd.Series, new: pd.Series) -> np.ndarray:
    if is_float_dtype(old) and is_numeric_dtype(new):
        return np.isclose(new, old, rtol=0, atol=TOLERANCE, equal_nan=True)
    return ((old.astype(object) == new.astype(object)) | (old.isna() & new.isna())).to_numpy()
