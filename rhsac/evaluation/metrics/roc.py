"""The ROC curve and the area under it, as means over the repeats of a cross-validation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import optimize, stats

from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.evaluation.metrics.error_rates import compute_kish_size

_Z_CRITICAL = float(stats.norm.ppf(0.975))
#: The theoretical variance has the weight of this many misranked samples.
_PRIOR_WEIGHT = 8
#: In a cross-validation each sample also trains the models that score the others, so each pair of
#: samples contributes twice. That doubles the variance when the models learn mostly noise.
_CROSS_VALIDATION_VARIANCE_FACTOR = 2


@dataclass(frozen=True)
class AucEstimate:
    """An area under the ROC curve, with what its interval needs."""

    value: float
    #: (n_repeats, n_groups) each group's influence on the area.
    influence_values: FloatArray
    #: (n_classes, 2) the effective sizes of each class that was compared, and of the rest.
    sizes: FloatArray

    @classmethod
    def from_scores(cls, scores: FloatArray, in_class: BoolArray, groups: IndexArray) -> Self:
        """Compare the samples ``in_class`` with the rest, by (n_repeats, n_samples) ``scores``."""
        ranks = stats.rankdata(scores, axis=1)
        influence = np.zeros((len(scores), groups.max() + 1))
        for mask, sign in ((~in_class, -1), (in_class, 1)):
            # DeLong's placement value: the fraction of the other side with a lower score.
            placements = (ranks[:, mask] - stats.rankdata(scores[:, mask], axis=1)) / (~mask).sum()
            n_groups = len(np.unique(groups[mask]))
            weight = sign * np.sqrt(n_groups / max(n_groups - 1, 1)) / mask.sum()
            np.add.at(influence.T, groups[mask], weight * (placements.T - placements.mean(axis=1)))
        sizes = [[compute_kish_size(groups[in_class]), compute_kish_size(groups[~in_class])]]
        return cls(float(placements.mean()), influence, np.array(sizes))

    @classmethod
    def average_classes(cls, estimates: list[Self]) -> Self:
        """Average the areas of several classes, measured on the same samples."""
        return cls(
            float(np.mean([estimate.value for estimate in estimates])),
            np.mean([estimate.influence_values for estimate in estimates], axis=0),
            np.concatenate([estimate.sizes for estimate in estimates]),
        )

    @property
    def variance(self) -> float:
        """DeLong's variance of one repeat's area, summed by groups as Obuchowski does."""
        return float((self.influence_values**2).sum(axis=1).mean())

    def _compute_theoretical_variance(self, area: float) -> float:
        """Return Hanley and McNeil's variance at a true area, in Newcombe's symmetric form."""
        shape = (1 - area) / (2 - area) + area / (1 + area)
        by_class = (1 + (self.sizes.mean(axis=1) - 1) * shape) / self.sizes.prod(axis=1)
        return area * (1 - area) * float(by_class.mean()) / max(len(by_class) - 1, 1)

    def compute_interval(self, cross_validated: bool) -> tuple[float, float]:
        """Return the score interval: the true areas within 1.96 of their own standard errors.

        The variance follows the theoretical curve, scaled to match DeLong's at the estimate.
        DeLong's depends on the misranked samples, so the fewer they are, the lower its weight.
        """
        value, compute_variance = self.value, self._compute_theoretical_variance
        delong_weight = 4 * value * (1 - value) * float(2 * self.sizes.min(axis=1).mean() - 2)
        ratio = self.variance / compute_variance(value) if delong_weight > 0 else 0
        scale = (delong_weight * ratio + _PRIOR_WEIGHT) / (delong_weight + _PRIOR_WEIGHT)
        scale *= _CROSS_VALIDATION_VARIANCE_FACTOR if cross_validated else 1

        def compute_excess(area: float) -> float:
            return (area - value) ** 2 - _Z_CRITICAL**2 * scale * compute_variance(area)

        def find_limit(end: float) -> float:
            if abs(end - value) < 1e-9:
                return end
            return float(optimize.brentq(compute_excess, value + 1e-9 * np.sign(end - value), end))

        return find_limit(0.0), find_limit(1.0)

    def compute_difference(self, other: Self, cross_validated: bool) -> tuple[float, float, float]:
        """Return this area minus ``other``, on the same samples, and the paired interval.

        The two intervals' margins are added in quadrature, minus the covariance term.
        """
        deviation_product = np.sqrt(self.variance * other.variance)
        covariance = (self.influence_values * other.influence_values).sum(axis=1).mean()
        correlation = covariance / deviation_product if deviation_product else 0
        correlation *= 1 - 1 / self.sizes.min(axis=1).mean()  # A few samples can agree by chance.
        low, high = self.compute_interval(cross_validated)
        other_low, other_high = other.compute_interval(cross_validated)

        def combine_margins(first: float, second: float) -> float:
            return float(np.sqrt(first**2 + second**2 - 2 * correlation * first * second))

        difference = self.value - other.value
        below = combine_margins(self.value - low, other_high - other.value)
        above = combine_margins(high - self.value, other.value - other_low)
        return difference, max(difference - below, -1.0), min(difference + above, 1.0)


def compute_roc_curve(scores: FloatArray, in_class: BoolArray) -> tuple[FloatArray, FloatArray]:
    """Return false positive rates, and the mean sensitivity at each. Its area is the mean AUC."""
    n_negatives = int((~in_class).sum())
    false_positives = np.arange(1, 2 * n_negatives + 1) // 2  # before and after each negative
    true_positives = np.zeros(len(false_positives))
    for row in -scores:
        positives, negatives = np.sort(row[in_class]), np.sort(row[~in_class])
        thresholds = negatives.repeat(2)
        start, end = (positives.searchsorted(thresholds, side) for side in ("left", "right"))
        first, last = (negatives.searchsorted(thresholds, side) for side in ("left", "right"))
        # Tied scores are interpolated linearly.
        true_positives += start + (end - start) * (false_positives - first) / (last - first)
    sensitivities = true_positives / (len(scores) * in_class.sum())
    return np.r_[0, false_positives / n_negatives, 1], np.r_[0, sensitivities, 1]
