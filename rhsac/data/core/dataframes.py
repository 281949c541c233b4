"""Conversion of other libraries' DataFrames."""

from typing import Any

import pandas as pd


def convert_polars(source: Any) -> Any:
    """Return a polars DataFrame as a pandas one, and any other ``source`` unchanged."""
    source_type = type(source)
    if not (source_type.__module__.startswith("polars.") and source_type.__name__ == "DataFrame"):
        return source
    # to_pandas would need pyarrow.
    return pd.DataFrame({column.name: column.to_numpy() for column in source})
