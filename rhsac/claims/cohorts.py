"""Compare methods with RH-SAC over many cohorts: the statistical rule, and the atlas's results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats

from rhsac.claims.collection import gather_column
from rhsac.claims.paper import METHOD, METHODS, drop_duplicate_series
from rhsac.data.catalog.recipes import ALL_RECIPES
from rhsac.experiments.atlas import UNTUNED
from rhsac.publish.results import Result, collect

METHOD_VERDICTS = BETTER, LEVEL, UNSETTLED, WORSE = "better", "level", "unsettled", "worse"
#: The significance level, which is also the paper's.
ALPHA = 0.05
#: Two methods are level if their errors differ by at most this many percentage points.
EQUIVALENCE_MARGIN = 2
# Errors are rounded to this many decimals, so that equal counts tie in any order of summation.
_TIE_DECIMALS = 9


def compute_mean_interval(values: pd.DataFrame) -> pd.DataFrame:
    """Return each column's ``mean``, 95% t interval (``low``, ``high``) and non-missing ``n``."""
    mean, count = values.mean(), values.count()
    # Scaled here because SciPy returns NaN for scale=0, the standard error of a constant column.
    low, high = (mean + bound * values.sem() for bound in stats.t.interval(0.95, count - 1))
    return pd.DataFrame({"mean": mean, "low": low, "high": high, "n": count})


def adjust_holm(p_values: pd.Series) -> pd.Series:
    """Return Holm's step-down adjusted p-values, which SciPy does not provide."""
    scaled = p_values.sort_values() * np.arange(len(p_values), 0, -1)
    return scaled.cummax().clip(upper=1).reindex(p_values.index)


def subtract_reference(errors: pd.DataFrame, reference: str = METHOD) -> pd.DataFrame:
    """Return each other method's error minus the reference's, as cohorts by methods."""
    return errors.drop(columns=reference).sub(errors[reference], axis=0).round(_TIE_DECIMALS)


def pool_differences(
    errors: pd.DataFrame, methods: Sequence[str], reference: str = METHOD
) -> pd.Series:
    """Return the mean and interval of the mean error of ``methods`` minus the reference's."""
    pooled = subtract_reference(errors, reference)[list(methods)].mean(axis=1)
    return compute_mean_interval(pooled.to_frame()).iloc[0]


def rank_paper_methods(errors: pd.DataFrame) -> pd.DataFrame:
    """Rank the paper's methods in each row; 1 is the lowest error, and ties get their mean rank."""
    return errors.loc[:, errors.columns.isin(METHODS)].round(_TIE_DECIMALS).rank(axis=1)


def _run_signed_rank_test(differences: pd.Series) -> tuple[float, bool]:
    """Return Wilcoxon's two-sided p-value, and whether the signed ranks sum below zero."""
    nonzero = differences[differences.abs() > 0]
    if nonzero.empty:
        return 1.0, False
    signed_ranks = nonzero.abs().rank() * np.sign(nonzero)
    return stats.wilcoxon(nonzero).pvalue, signed_ranks.sum() < 0


def judge_methods(errors: pd.DataFrame, reference: str = METHOD) -> pd.DataFrame:
    """Judge each method against ``reference``, from percentage errors as cohorts by methods.

    A method is better or worse if its Holm-adjusted Wilcoxon ``p`` is at most :data:`ALPHA`, and
    otherwise level if its interval lies within :data:`EQUIVALENCE_MARGIN` of zero. Each row has
    the columns of :func:`compute_mean_interval` for the difference, ``p``, ``verdict``, and the
    numbers of cohorts in which the method's error is ``lower`` and ``higher``.
    """
    differences = subtract_reference(errors, reference)
    rows = [_run_signed_rank_test(differences[method]) for method in differences]
    tests = pd.DataFrame(rows, differences.columns, ["p", "is_lower"])
    table = compute_mean_interval(differences).assign(p=adjust_holm(tests["p"]))
    significant = table["p"] <= ALPHA
    equivalent = (table["low"] >= -EQUIVALENCE_MARGIN) & (table["high"] <= EQUIVALENCE_MARGIN)
    conditions = [significant & tests["is_lower"], significant, equivalent]
    table["verdict"] = np.select(conditions, [BETTER, WORSE, LEVEL], UNSETTLED)
    return table.assign(lower=(differences < 0).sum(), higher=(differences > 0).sum())


@dataclass(frozen=True)
class Atlas:
    """The atlas experiment's results by cohort. It is false if there are fewer than two."""

    results: Mapping[str, Result]

    @classmethod
    def collect_results(cls) -> Self:
        """Collect the cohorts' results, with each of the paper's series at most once."""
        return cls(drop_duplicate_series(collect("atlas")))

    def __bool__(self) -> bool:
        return len(self) > 1

    def __len__(self) -> int:
        return len(self.results)

    @property
    def paper_series(self) -> list[str]:
        """The cohorts that are the paper's series."""
        return [study for study, result in self.results.items() if result.kind == "paper"]

    def tabulate_methods(self, column: str, *, untuned: bool = False) -> pd.DataFrame:
        """Return a column of the ``methods`` tables, as cohorts by the methods that have it."""
        table = gather_column(self.results, "methods", column).dropna(axis=1, how="all")
        return table if untuned else table.drop(columns=list(UNTUNED), errors="ignore")

    def tabulate_deltas(self, column: str) -> pd.DataFrame:
        """Return a column of the ``deltas`` tables, as cohorts by delta."""
        return gather_column(self.results, "deltas", column, key="delta")

    def tabulate_cluster_sizes(self) -> pd.DataFrame:
        """Return the mean cluster size, as cohorts by delta."""
        return self.tabulate_deltas("n_members") / self.tabulate_deltas("n_clusters")

    def tabulate_errors(self, rate: str = "error", *, untuned: bool = False) -> pd.DataFrame:
        """Return ``error``, ``balanced_error`` or ``minimum`` in percent, as cohorts by methods."""
        return 100 * self.tabulate_methods(rate, untuned=untuned)

    def tabulate_cohorts(self) -> pd.DataFrame:
        """Return each cohort's ``n_samples``, ``n_features``, ``n_classes``, ``majority_error``."""
        sizes = {study: result["size"] for study, result in self.results.items()}
        return pd.concat(sizes).droplevel(1)

    def judge_methods(self, rate: str = "error", reference: str = METHOD) -> pd.DataFrame:
        """Apply :func:`judge_methods` to a rate of :meth:`tabulate_errors`."""
        return judge_methods(self.tabulate_errors(rate), reference)

    def compute_overall_rank(self, rate: str = "error") -> int:
        """Return the rank of RH-SAC's mean rank among the paper's seven methods."""
        mean_ranks = rank_paper_methods(self.tabulate_errors(rate)).mean()
        return int(mean_ranks.rank(method="min")[METHOD])

    def flag_first_rank(self, rate: str = "error") -> pd.Series:
        """Flag the cohorts in which no comparator has a lower error than RH-SAC."""
        ranks = rank_paper_methods(self.tabulate_errors(rate))
        return ranks[METHOD] == ranks.min(axis=1)

    def split_cohorts(self) -> dict[str, pd.Series]:
        """Split the cohorts in two by five criteria, and return a mask for each subgroup."""
        cohorts, mean_errors = self.tabulate_cohorts(), self.tabulate_errors().mean(axis=1)
        cohorts["specimen"] = [ALL_RECIPES[study].specimen for study in self.results]
        cohorts["technology"] = [ALL_RECIPES[study].technology for study in self.results]
        median_size = int(cohorts["n_samples"].median())
        splits = {
            ("Tissue", "Blood, serum, plasma"): cohorts["specimen"] == "tissue",
            ("Sequencing", "Arrays, qPCR"): cohorts["technology"] == "sequencing",
            (f"Up to {median_size} samples", "More samples"): cohorts["n_samples"] <= median_size,
            ("Two classes", "More classes"): cohorts["n_classes"] == 2,
            ("The easier half", "The harder half"): mean_errors <= mean_errors.median(),
        }
        subgroups: dict[str, pd.Series] = {}
        for (name, complement_name), mask in splits.items():
            subgroups |= {name: mask, complement_name: ~mask}
        return subgroups
