"""The four verdicts, and the tests that decide between them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rhsac.analysis.confounding.confounders import SIGNIFICANCE_LEVEL, Confounder
from rhsac.analysis.confounding.design import SCREENING_ALPHA, PermutationTestResult, StudyDesign
from rhsac.analysis.confounding.sensitivity import generate_sensitivity_analyses
from rhsac.arrays import FloatArray

#: The fewest permutations for the cheap tests: those of the held-out scores and of single fields.
MIN_PERMUTATION_COUNT = 999


class Verdict(StrEnum):
    """What an analysis concludes. Only the first is a finding."""

    FOUND = "found"
    CONFOUNDED = "cannot be told from"
    NOTHING_FOUND = "nothing found"
    TOO_SMALL = "too small to show"


@dataclass(frozen=True)
class VerdictResult:
    """A verdict, with the tests that support it."""

    verdict: Verdict
    #: The test of the features, with and without adjustment for the confounders.
    adjusted: PermutationTestResult
    unadjusted: PermutationTestResult
    #: Of the adjusted test of the classifier's held-out scores.
    held_out_p_value: float
    #: Those that may explain the difference, if the verdict is CONFOUNDED.
    confounders: list[Confounder]

    def to_summary_columns(self) -> dict[str, Any]:
        """Return the verdict's columns of the summary table."""
        return {
            "found": self.verdict is Verdict.FOUND,
            "verdict": self.verdict.value,
            "cause": "; ".join(confounder.name for confounder in self.confounders),
            "selection_p": self.adjusted.p_value,
            "held_out_p": self.held_out_p_value,
            "unadjusted_p": self.unadjusted.p_value,
            "least_p": self.unadjusted.min_p_value,
        }


def determine_verdict(
    design: StudyDesign, held_out: FloatArray, permutation_count: int, seed: int
) -> VerdictResult:
    """Run the tests. ``held_out`` is each sample's mean held-out score for each class.

    The test of the features alone limits false findings to 5%. The test of the scores would be too
    liberal by itself, since folds share training samples; it ensures that nothing is found unless
    the classifier's predictions support it.
    """
    variants = [design, *generate_sensitivity_analyses(design)]
    results = [variant.run_permutation_test(permutation_count, seed) for variant in variants]
    adjusted = unadjusted = max(results, key=lambda result: result.p_value)
    if design.adjustment_set:
        unadjusted = design.run_permutation_test(permutation_count, seed, adjust=False)

    def test_scores(adjust: bool) -> float:
        count = max(permutation_count, MIN_PERMUTATION_COUNT)
        return design.run_permutation_test(count, seed, held_out, adjust=adjust).p_value

    held_out_p_value = test_scores(adjust=True)
    candidates = design.find_associated_confounders()
    candidates = candidates or design.find_associated_confounders(SCREENING_ALPHA)[:1]
    verdict, confounders = Verdict.NOTHING_FOUND, []
    if unadjusted.min_p_value > SIGNIFICANCE_LEVEL:
        verdict = Verdict.TOO_SMALL
    elif max(adjusted.p_value, held_out_p_value) <= SIGNIFICANCE_LEVEL:
        verdict = Verdict.FOUND
    elif (
        candidates
        and unadjusted.p_value <= SIGNIFICANCE_LEVEL
        and (adjusted.p_value > SIGNIFICANCE_LEVEL or test_scores(False) <= SIGNIFICANCE_LEVEL)
    ):
        verdict = Verdict.CONFOUNDED
        # A batch also shifts the quality metrics, so fields are named first.
        confounders = sorted(candidates, key=lambda confounder: not confounder.is_field)
    return VerdictResult(verdict, adjusted, unadjusted, held_out_p_value, confounders)
