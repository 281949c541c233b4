"""Cross-validate any classifier on one study's folds."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from rhsac.analysis.choices import Choices
from rhsac.analysis.confounding.confounders import Confounder
from rhsac.analysis.fitting import classifiers, tuning
from rhsac.analysis.fitting.executor import CheckpointedExecutor
from rhsac.analysis.model.linear import build_prediction_table
from rhsac.arrays import FloatArray, IndexArray
from rhsac.data.study import Study
from rhsac.evaluation.candidates import Candidate, EncodedSamples
from rhsac.methods.baselines import Ridge
from rhsac.methods.registry import get_entry
from rhsac.model_selection.cross_validation import (
    CrossValidationResult,
    Split,
    cross_validate,
    make_fold_splits,
)


def _score_split(
    grid: classifiers.ClassifierGrid,
    samples: EncodedSamples,
    confounders: list[Confounder],
    split: Split,
) -> FloatArray:
    """Return the test rows' scores at every grid point; NaN if the training rows lack a class."""
    if len(np.unique(samples.codes[split.train])) < len(samples.classes):
        return np.full((1, len(split.test), 1), np.nan)
    return grid.predict_scores(*classifiers.prepare_split(samples, confounders, split))


@dataclass(frozen=True)
class ModelEvaluator:
    """A study with its confounders and folds, which all the compared models share."""

    study: Study
    samples: EncodedSamples
    confounders: list[Confounder]
    choices: Choices
    executor: CheckpointedExecutor
    _cache: dict[str, tuning.HeldOutScores] = field(default_factory=dict)

    @cached_property
    def fold_indices(self) -> IndexArray:
        """(n_repeats, n_samples): each sample's fold in each repeat."""
        return tuning.draw_repeated_folds(self.samples, self.choices.repeats, self.choices.seed)

    @cached_property
    def full_training_set(self) -> classifiers.TrainingSet:
        """All the samples, for the final fit."""
        rows = np.arange(len(self.samples.X))
        return classifiers.prepare_split(self.samples, self.confounders, Split(rows, rows[:0]))[0]

    def make_grid(self, method_name: str) -> classifiers.ClassifierGrid:
        """Return the grid of a method in the registry, or of the panel that ``choices`` sets."""
        if method_name == "Panel" and self.choices.panel:
            return classifiers.PanelGrid((self.choices.panel,))
        entry = get_entry(method_name)
        method = entry.make(self.choices.max_k)
        if entry.role == "baseline":
            return classifiers.BaselineGrid(method.set_params(class_weight="balanced"))
        candidate = Candidate.from_method(method, self.samples, None, self.choices.seed)
        return classifiers.DiscriminantGrid(candidate)

    def _score_splits(
        self, grid: classifiers.ClassifierGrid, label: str, splits: list[Split]
    ) -> CrossValidationResult[FloatArray]:
        # scikit-learn's own models hold the GIL and reset the warning filters, so need processes.
        classifier = getattr(grid, "classifier", None)
        threads = classifier is None or isinstance(classifier, Ridge)
        estimator = partial(_score_split, grid, self.samples, self.confounders)
        executor = partial(self.executor.map_tasks, label, threads=threads)
        return cross_validate(estimator, splits, executor)

    def evaluate_tuned(self, method_name: str, repeats: int | None = None) -> tuning.HeldOutScores:
        """Run nested cross-validation. A method's first result is reused, with all its repeats."""
        if method_name not in self._cache:
            grid, fold_indices = self.make_grid(method_name), self.fold_indices[:repeats]
            result = self._score_splits(grid, method_name, tuning.make_nested_splits(fold_indices))
            held_out = tuning.tune_folds(result, grid.hyperparameters, self.samples, fold_indices)
            self._cache[method_name] = held_out
        return self._cache[method_name]

    def evaluate_untuned(
        self, grid: classifiers.ClassifierGrid, label: str, repeats: int
    ) -> FloatArray:
        """Return uncalibrated scores, of shape (n_grid_points, n_repeats, n_samples, n_classes)."""
        result = self._score_splits(grid, label, make_fold_splits(self.fold_indices[:repeats]))
        return np.moveaxis(result.assemble_held_out(lambda scores: scores.swapaxes(0, 1)), 2, 0)

    def tabulate_predictions(self, scores: FloatArray) -> pd.DataFrame:
        """Convert (n_repeats, n_samples, n_classes) scores to the input of ``compute_accuracy``."""
        (n_repeats, n_samples, n_classes), samples = scores.shape, self.samples
        identifiers = {
            "sample": np.tile(np.arange(n_samples), n_repeats),
            "group": np.tile(samples.groups, n_repeats),
            "repeat": np.repeat(np.arange(n_repeats), n_samples),
            "fold": self.fold_indices[:n_repeats].ravel(),
            "label": np.tile(samples.classes[samples.codes], n_repeats),
        }
        priors = np.bincount(samples.codes) / n_samples
        predictions = build_prediction_table(
            scores.reshape(-1, n_classes), samples.classes.tolist(), self.study.positive, priors
        )
        return pd.concat([pd.DataFrame(identifiers), predictions], axis=1)
