"""Label leakage within a table: columns that encode the class, and duplicate samples."""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd

from rhsac.data.core.feature_names import is_feature_name
from rhsac.data.core.table import RawTable
from rhsac.errors import InputError
from rhsac.formatting import format_names

#: Two samples with fewer distinct values than this can be equal by chance.
_MIN_DISTINCT_VALUES = 10
#: Whole rows are compared only if they agree in about this many columns.
_SCREENING_COLUMN_COUNT = 200


def drop_label_columns(table: RawTable, y: pd.Series) -> RawTable:
    """Drop the columns that hold one integer throughout each class, such as 0 and 1."""
    values, class_codes = table.values.to_numpy(), pd.factorize(y)[0]
    class_values = values[np.unique(class_codes, return_index=True)[1]]
    is_integer = (class_values % 1 == 0).all(axis=0)
    columns = np.flatnonzero(is_integer & (np.ptp(class_values, axis=0) > 0))
    for row, class_code in enumerate(class_codes):
        columns = columns[values[row, columns] == class_values[class_code, columns]]
    names = [name for name in table.values.columns[columns] if not is_feature_name(name)]
    if not names:
        return table
    note = f"Left out what repeats the class as a number: {format_names(names)}."
    return replace(table, values=table.values.drop(columns=names)).add_notes(note)


def check_duplicate_samples(table: RawTable, y: pd.Series) -> RawTable:
    """Raise InputError for equal samples in different classes; note those within a class."""
    values = table.values.to_numpy()
    step = max(1, values.shape[1] // _SCREENING_COLUMN_COUNT)
    screening_keys = pd.Index([row.tobytes() for row in values[:, ::step]])
    first_name_by_digest: dict[bytes, str] = {}
    duplicates = []
    for row in np.flatnonzero(screening_keys.duplicated(keep=False)):
        name, digest = y.index[row], hashlib.sha256(values[row].tobytes()).digest()
        original = first_name_by_digest.setdefault(digest, name)
        if original == name or len(np.unique(values[row])) < _MIN_DISTINCT_VALUES:
            continue
        if y[original] != y[name]:
            raise InputError(
                f"The samples {original!r} and {name!r} have exactly the same values, but one is "
                f"{y[original]!r} and the other {y[name]!r}. One is mislabelled or was pasted "
                "twice: correct it, or exclude it with --ignore."
            )
        duplicates.append(f"{name} = {original}")
    note = f"Some samples have exactly the same values: {format_names(duplicates)}."
    return table.add_notes(note) if duplicates else table
