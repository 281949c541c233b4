"""Look up annotation fields, and parse them as numbers or categories."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rhsac.data.core.strings import find_name, is_placeholder
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.formatting import format_names

#: Integers with at most this many distinct values, such as batches 1 to 4, are categories.
MAX_CATEGORY_COUNT = 12


def get_annotation(study: Study) -> pd.DataFrame:
    """Return the study's fields, except those that hold its labels and its groups."""
    excluded = [vector.name for vector in (study.y, study.groups) if vector is not None]
    return study.samples.drop(columns=excluded, errors="ignore")


def resolve_field_names(study: Study, names: Iterable[str], option: str) -> list[str]:
    """Return the distinct fields that match ``names``, in any letter case."""
    fields, matches = study.samples.columns.drop([study.y.name], errors="ignore"), []
    for name in names:
        if (match := find_name(name, fields)) is None:
            hint = f"The fields are {format_names(fields, 30)}" if len(fields) else "There are none"
            raise InputError(f"{option} names {name!r}, which is not a field. {hint}.")
        matches.append(match)
    return list(dict.fromkeys(matches))


def is_numeric(values: pd.Series) -> bool:
    """Return whether :func:`parse_field` parsed ``values`` as numbers."""
    return values.dtype.kind == "f"


def parse_field(field: pd.Series, max_category_count: int = MAX_CATEGORY_COUNT) -> pd.Series:
    """Return floats if ``field`` is a quantity, and otherwise text. Placeholders become missing."""
    text = field.astype("string").str.strip()
    text = text.mask(text.isin(list(filter(is_placeholder, text.dropna().unique()))))
    # A laboratory writes "<2" or ">1000" at the limits of its assay.
    digits = text.str.replace(",", ".").str.lstrip("<>=\u2264\u2265 ")
    numbers = pd.to_numeric(digits, errors="coerce").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    is_quantity = numbers.count() >= 0.9 * text.count() > 0 and numbers.nunique() > 2
    has_few_values = numbers.nunique() <= min(max_category_count, numbers.count() / 2)
    is_integer_code = has_few_values and not (numbers % 1).any()
    return numbers if is_quantity and not is_integer_code else text
