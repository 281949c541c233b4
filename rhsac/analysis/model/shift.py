"""Detection of a cohort that lies apart from the study, whatever its mix of classes."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import optimize, stats

from rhsac.analysis.model.linear import LinearModel
from rhsac.arrays import FloatArray
from rhsac.data.study import Study

#: A cohort may lie this many standard deviations from the study, beyond what chance explains.
_TOLERATED_SHIFT = 0.35


class Shift(NamedTuple):
    """A cohort's distance from the study, in the members' within-class standard deviations."""

    size: float = np.nan
    limit: float = np.nan

    @property
    def is_significant(self) -> bool:
        return self.size > self.limit


@dataclass(frozen=True)
class TrainingProfile:
    """The distribution of the members' terms in the training samples."""

    study_title: str
    group_count: int
    #: Of shapes (n_classes, n_members) and (n_members,).
    class_means: list[list[float]]
    within_class_sd: list[float]
    #: The number of independent members that the correlated ones are equivalent to.
    effective_member_count: float

    @classmethod
    def fit(cls, model: LinearModel, values: FloatArray, study: Study) -> Self:
        """Summarize the members' ``values`` in ``study``."""
        terms = pd.DataFrame(model.compute_terms(values))
        by_class = terms.groupby(study.y.to_numpy())
        residuals = (terms - by_class.transform("mean")).to_numpy()
        sd = np.sqrt((residuals**2).sum(axis=0) / max(len(terms) - by_class.ngroups, 1))
        # A member that is constant within classes is still allowed some noise.
        sd = np.maximum(sd, 0.2 * terms.std(ddof=0).to_numpy()) + 1e-9
        eigenvalues = np.linalg.svd(residuals / sd, compute_uv=False) ** 2 + 1e-12
        return cls(
            study.title,
            len(terms) if study.groups is None else int(study.groups.nunique()),
            by_class.mean().to_numpy().tolist(),
            sd.tolist(),
            float(eigenvalues.sum() ** 2 / (eigenvalues**2).sum()),
        )

    def measure_shift(self, model: LinearModel, values: FloatArray, group_count: int) -> Shift:
        """Return the distance of the members' means from the nearest mix of the class means.

        The size is a root mean square over the members. The limit adds the tolerated shift to what
        ``group_count`` samples from the study's population exceed once in a thousand times.
        """
        terms = pd.DataFrame(model.compute_terms(values)).mask(np.isnan(values))
        means = terms.mean().to_numpy()
        if not (is_measured := ~np.isnan(means)).any():
            return Shift()
        distances = ((self.class_means - means) / self.within_class_sd)[:, is_measured].T
        # The last equation constrains the mixing weights to sum to 1.
        system = np.vstack([distances, np.ones(distances.shape[1])])
        mix = optimize.nnls(system, np.eye(len(system))[-1])[0]
        size = np.sqrt(np.mean((distances @ mix / mix.sum()) ** 2))
        degrees = self.effective_member_count
        quantile = stats.f.ppf(0.999, degrees, degrees * max(self.group_count - len(mix), 1))
        variance = 1 / group_count + 1 / self.group_count
        return Shift(float(size), float(np.sqrt(_TOLERATED_SHIFT**2 + quantile * variance)))
