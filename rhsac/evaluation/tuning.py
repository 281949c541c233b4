"""The estimator of a nested cross-validation: a method that is tuned on its training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from rhsac.arrays import IndexArray
from rhsac.evaluation.bootstrap import BootstrapResult, run_bootstrap
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.evaluation.resampling import folds
from rhsac.model_selection.cross_validation import (
    CrossValidationResult,
    Executor,
    Split,
    cross_validate,
    make_fold_splits,
)

Protocol = Literal["careful", "paper"]


class FoldPrediction(NamedTuple):
    """The class codes predicted for one outer fold, and its row of ``NestedError.folds``."""

    codes: IndexArray
    record: dict[str, Any]


@dataclass(frozen=True)
class TuningProcedure:
    """Any method or classifier, with the rule that chooses its parameter and k by bootstrap."""

    method: Any
    classifier: Any
    n_bootstraps: int
    protocol: Protocol

    def make_candidate(self, samples: EncodedSamples, seed: int) -> Candidate:
        return Candidate.from_method(self.method, samples, self.classifier, seed)

    def score_settings(
        self, candidate: Candidate, samples: EncodedSamples, seed: int
    ) -> BootstrapResult:
        splits = samples.make_bootstrap_splits(self.n_bootstraps, seed)
        return run_bootstrap(candidate, samples, splits)

    def tune_candidate(self, samples: EncodedSamples, seed: int) -> tuple[Candidate, float]:
        """Return a candidate with one setting and k, and its B.632+; NaN if there was no choice."""
        candidate = self.make_candidate(samples, seed)
        if len(candidate.settings) == len(candidate.ks) == 1:
            return candidate, np.nan
        result = self.score_settings(candidate, samples, seed)
        select = result.select_minimum if self.protocol == "paper" else result.select_sparsest
        setting_index, k_index, error = select()
        setting = candidate.settings[setting_index]
        return replace(candidate, settings=(setting,), ks=candidate.ks[[k_index]]), error

    def predict_split(
        self, samples: EncodedSamples, seeds: Sequence[int], split: Split
    ) -> FoldPrediction:
        """Tune and fit on the training rows, with the seed of the split's repeat, and predict."""
        candidate, minimum = self.tune_candidate(
            samples.select_rows(split.train), seeds[split.repeat]
        )
        fit = candidate.fit(samples, split, count_features=True)
        record = {
            "fold": split.fold,
            "parameter": candidate.values[0],
            "k": int(candidate.ks[0]),
            "selected_minimum": minimum,
            "error": (fit.predicted[0, 0] != samples.codes[split.test]).mean(),
            "n_features": fit.n_features[0, 0],
            "repeat": split.repeat,
        }
        return FoldPrediction(fit.predicted[0, 0], record)

    def run_folds(
        self, samples: EncodedSamples, n_folds: int, seeds: Sequence[int], executor: Executor = map
    ) -> CrossValidationResult[FoldPrediction]:
        """Cross-validate once for each of ``seeds``. The folds do not depend on the method."""
        fold_indices = np.array([folds(samples.codes, samples.groups, n_folds, s) for s in seeds])
        estimator = partial(self.predict_split, samples, seeds)
        return cross_validate(estimator, make_fold_splits(fold_indices), executor)
