"""A study's groups and confounders, and the permutation test that respects them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rhsac.analysis.confounding.confounders import (
    SIGNIFICANCE_LEVEL,
    Confounder,
    build_confounders,
    compute_association_p_value,
    compute_quality_metrics,
)
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.study import Study
from rhsac.errors import InputError
from rhsac.evaluation import association
from rhsac.evaluation.permutation import compute_min_p_value, permute_labels
from rhsac.evaluation.reruns import find_reruns, merge_groups
from rhsac.evaluation.resampling import encode_samples
from rhsac.formatting import format_names
from rhsac.validation import check_table

#: With fewer groups than this, a confounder whose p-value is above SCREENING_ALPHA is not adjusted
#: for. It could not cause a finding, and would use one of the few degrees of freedom.
SMALL_STUDY_GROUP_COUNT, SCREENING_ALPHA = 20, 0.25
#: A quantity with at most this p-value is binned into strata of about STRATUM_SIZE samples.
STRATIFICATION_ALPHA, STRATUM_SIZE = 0.01, 10


@dataclass(frozen=True)
class PermutationTestResult:
    """The result of one permutation test."""

    p_value: float
    #: The smallest p-value that the design allows.
    min_p_value: float
    #: The score of the true labels, then that of each permutation.
    scores: FloatArray


def _discretize_quantity(values: FloatArray, codes: IndexArray, groups: IndexArray) -> IndexArray:
    """Return each sample's stratum. A group's samples of one class share a stratum."""
    units = pd.Series(values).groupby([groups, codes])
    ranks = units.mean().rank(method="first") - 1
    strata = ranks * np.clip(len(ranks) // STRATUM_SIZE, 1, 20) // len(ranks)
    # A pair can swap labels only within a stratum, and few pairs fall in one. So each pair in the
    # closer half is moved into one.
    rank_ranges = ranks.groupby(level=0).agg(np.ptp)
    rank_ranges = rank_ranges[rank_ranges > 0]
    closest_groups = rank_ranges.nsmallest(max(STRATUM_SIZE, len(rank_ranges) // 2)).index
    is_close = ranks.index.get_level_values(0).isin(closest_groups)
    strata = strata.mask(is_close, strata.groupby(level=0).transform("first"))
    return strata.to_numpy(dtype=np.intp)[units.ngroup()]


def _tabulate_reruns(study: Study, specimens: IndexArray) -> pd.DataFrame:
    table = pd.DataFrame({"specimen": specimens, "sample": study.X.index, "label": study.y})
    table = table[table["specimen"].duplicated(keep=False)].reset_index(drop=True)
    table["specimen"] = table["specimen"].factorize()[0] + 1
    return table.sort_values("specimen", kind="stable", ignore_index=True)


@dataclass(frozen=True)
class StudyDesign:
    """A study's values and class codes, with the structure that a valid test must respect."""

    X: FloatArray
    codes: IndexArray
    #: The study's groups, merged where the values show reruns.
    groups: IndexArray
    #: A row for each ``sample`` that is one of several runs of a ``specimen``.
    reruns: pd.DataFrame
    quality_metrics: pd.DataFrame
    confounders: list[Confounder]

    @classmethod
    def from_study(cls, study: Study, batch: Sequence[str] = ()) -> Self:
        """Detect the reruns and confounders. ``batch`` names additional technical fields."""
        X = check_table(study.X, allow_nan=True)
        classes, codes, declared_groups = encode_samples(study.y, study.groups, study.X)
        specimens = find_reruns(X)
        groups = merge_groups(declared_groups, specimens)
        for code, label in enumerate(classes):
            if np.ptp(groups[codes == code]) == 0:
                raise InputError(
                    f"The samples of class {str(label)!r} are as similar as reruns of one "
                    f"specimen: {format_names(study.X.index[codes == code])}. One specimen cannot "
                    "serve for both training and testing. Add others, or omit the class with "
                    "--classes."
                )
        metrics = compute_quality_metrics(study)
        confounders = build_confounders(study, metrics, codes, len(np.unique(groups)), batch)
        return cls(X, codes, groups, _tabulate_reruns(study, specimens), metrics, confounders)

    @cached_property
    def _p_values(self) -> list[float]:
        return [compute_association_p_value(c.test_terms, self.codes) for c in self.confounders]

    def find_associated_confounders(self, alpha: float = SIGNIFICANCE_LEVEL) -> list[Confounder]:
        """Return the confounders associated with the class at ``alpha``, smallest p-value first."""
        order = np.argsort(self._p_values, kind="stable")
        return [self.confounders[index] for index in order if self._p_values[index] <= alpha]

    @property
    def adjustment_set(self) -> list[Confounder]:
        """The confounders that the tests adjust for."""
        is_small = len(np.unique(self.groups)) < SMALL_STUDY_GROUP_COUNT
        return self.find_associated_confounders(SCREENING_ALPHA if is_small else 1)

    def _choose_strata(self, confounders: Sequence[Confounder]) -> IndexArray | None:
        """Return the batches or bins of the first confounder that is associated with the class.

        Regression relies on a fitted curve. Labels permuted within strata are as confounded as the
        true ones, so they gain as much from whatever the curve missed.
        """
        for confounder in confounders:
            p_value = compute_association_p_value(confounder.test_terms, self.codes)
            if confounder.batches is not None and p_value <= SCREENING_ALPHA:
                return confounder.batches
            if confounder.batches is None and p_value <= STRATIFICATION_ALPHA:
                return _discretize_quantity(confounder.test_terms[:, 0], self.codes, self.groups)
        return None

    def draw_labelings(self, count: int, seed: int, strata: IndexArray | None = None) -> IndexArray:
        """Return the true class codes, then ``count`` rows of permuted ones."""
        return np.vstack([self.codes, permute_labels(self.codes, self.groups, count, seed, strata)])

    def run_permutation_test(
        self, count: int, seed: int, held_out: FloatArray | None = None, *, adjust: bool = True
    ) -> PermutationTestResult:
        """Test the association of the class with the features, or with ``held_out`` class scores.

        With ``adjust``, test residuals on the adjustment set, and permute within strata.
        """
        confounders = self.adjustment_set if adjust else []
        terms = np.hstack([np.empty((len(self.X), 0)), *(c.test_terms for c in confounders)])
        strata = self._choose_strata(confounders)
        labelings = self.draw_labelings(count, seed, strata)
        if held_out is None:
            scores = association.score_feature_association(self.X, labelings, self.groups, terms)
        else:
            scores = association.score_held_out_association(held_out, labelings, terms)
        residual_df = len(self.X) - association.compute_covariate_basis(terms).shape[1]
        minimum = compute_min_p_value(self.codes, self.groups, strata) if residual_df > 1 else 1.0
        p_value = max(association.compute_permutation_p_value(scores), minimum)
        return PermutationTestResult(p_value, minimum, scores)
