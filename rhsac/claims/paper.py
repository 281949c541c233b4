"""The methods and results that Paul & Vera (2015) report in their text."""

from collections.abc import Mapping
from importlib.resources import files
from tomllib import loads
from typing import NamedTuple

from rhsac.methods.registry import names

(METHOD,) = names("paper")
COMPARATORS = names("comparator")
#: The seven methods of the paper's Table 2. No other method takes part in a verdict on the paper.
METHODS = (METHOD, *COMPARATORS)

# The methods that the book adds to the comparison.
COMPACT_METHOD = names("ours")[0]
(STRICT_METHOD,) = names("variant")
CONTROLS, BASELINES = names("control"), names("baseline")
ALL_FEATURES = "All features"

#: The prostate series as prepared here from its raw arrays, and as deposited in GEO.
RAW_STUDY, DEPOSITED_STUDY = "prostate_raw", "prostate"


class ReportedResult(NamedTuple):
    """The paper's results for one series; ``reported.toml`` describes the fields."""

    delta: float
    k: int
    n_pathways: int
    pathways: list[str]


_REPORTED_TOML = files(__package__).joinpath("reported.toml").read_text()
REPORTED = {series: ReportedResult(**fields) for series, fields in loads(_REPORTED_TOML).items()}


def get_series(study: str) -> str:
    """Return the key of :data:`REPORTED` for :data:`RAW_STUDY`, and any other name unchanged."""
    return DEPOSITED_STUDY if study == RAW_STUDY else study


def drop_duplicate_series[T](by_study: Mapping[str, T]) -> dict[str, T]:
    """Drop :data:`RAW_STUDY` if ``by_study`` also has :data:`DEPOSITED_STUDY`.

    >>> drop_duplicate_series({"prostate": 1, "prostate_raw": 2})
    {'prostate': 1}
    """
    duplicate = RAW_STUDY if DEPOSITED_STUDY in by_study else None
    return {study: value for study, value in by_study.items() if study != duplicate}
