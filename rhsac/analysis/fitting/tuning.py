"""Nested cross-validation, in which the inner scores choose the size and set the cut-off.

A fit that holds out two folds serves both: its scores on either one tune the model that is tested
on the other. So five folds, each with four inner folds, take 15 fits and not 25.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from rhsac.arrays import TIE_TOLERANCE, FloatArray, IndexArray
from rhsac.evaluation.candidates import EncodedSamples
from rhsac.evaluation.resampling import folds
from rhsac.model_selection.calibration import calibrate_scores
from rhsac.model_selection.cross_validation import CrossValidationResult, Split

FOLD_COUNT = 5


def draw_repeated_folds(samples: EncodedSamples, repeats: int | None, seed: int) -> IndexArray:
    """Return each sample's fold in each repeat. By default a small study gets more repeats."""
    repeat_count = repeats or int(np.clip(round(2000 / len(samples.X)), 2, 20))
    seeds = np.random.RandomState(seed).randint(2**31 - 1, size=repeat_count)
    return np.array([folds(samples.codes, samples.groups, FOLD_COUNT, seed) for seed in seeds])


def make_nested_splits(fold_indices: IndexArray) -> list[Split]:
    """Return the splits that hold out each fold, and each pair of folds, of each repeat."""
    splits = []
    for repeat, sample_folds in enumerate(fold_indices):
        for pair in combinations_with_replacement(range(sample_folds.max() + 1), 2):
            is_test = np.isin(sample_folds, pair)
            splits.append(Split(np.flatnonzero(~is_test), np.flatnonzero(is_test), repeat, pair[0]))
    return splits


@dataclass(frozen=True)
class HeldOutScores:
    """Each sample's scores from fits that excluded it, in each repeat."""

    hyperparameters: pd.DataFrame
    #: (n_repeats, n_samples)
    fold_indices: IndexArray
    #: (n_repeats, n_grid_points, n_samples, n_classes), uncalibrated.
    grid_scores: FloatArray
    #: (n_repeats, n_folds): the grid point that each fold's training samples selected.
    selected_indices: IndexArray
    #: (n_repeats, n_folds, n_samples, n_classes), calibrated, at that grid point: a test sample's
    #: from the fold's own fit, and a training sample's from an inner fit (NaN if there is none).
    fold_scores: FloatArray

    @property
    def scores(self) -> FloatArray:
        """(n_repeats, n_samples, n_classes): each sample's calibrated score in its test fold."""
        test_folds = self.fold_indices[:, None, :, None]
        return np.take_along_axis(self.fold_scores, test_folds, axis=1)[:, 0]

    @property
    def final_index(self) -> int:
        """The grid point of the final fit: the folds' median k, at its most frequent parameter."""
        ks = self.hyperparameters["k"].iloc[self.selected_indices.ravel()]
        median_k = ks.quantile(0.5, interpolation="lower")
        return int(ks.index[ks == median_k].to_series().mode().iloc[-1])

    def calibrate_weights(
        self, weights: FloatArray, intercepts: FloatArray, codes: IndexArray
    ) -> tuple[FloatArray, FloatArray]:
        """Apply the mean calibration of the final grid point to the final fit's coefficients."""
        fits = [calibrate_scores(scores, codes) for scores in self.grid_scores[:, self.final_index]]
        slope, offsets = (np.mean(values, axis=0) for values in zip(*fits, strict=True))
        return slope * weights, slope * intercepts + offsets

    def compute_grid_errors(self, codes: IndexArray) -> pd.DataFrame:
        """Return each grid point's ``balanced_error``, at a cut-off set on these same scores."""
        errors = [[_compute_losses(s, codes).sum() for s in repeat] for repeat in self.grid_scores]
        return self.hyperparameters.assign(balanced_error=np.mean(errors, axis=0))


def _compute_losses(scores: FloatArray, codes: IndexArray) -> FloatArray:
    """Return each sample's contribution to the balanced error, after calibrating ``scores``."""
    slope, offsets = calibrate_scores(scores, codes)
    class_sizes = np.bincount(codes)
    is_wrong = (slope * scores + offsets).argmax(axis=1) != codes
    return is_wrong / (len(class_sizes) * class_sizes[codes])


def _select_grid_point(
    grid_scores: FloatArray, codes: IndexArray, groups: IndexArray, order: IndexArray
) -> int:
    """Return the first index in ``order`` whose error is within one standard error of the best."""
    if len(order) == 1:
        return int(order[0])
    losses = np.array([_compute_losses(scores, codes) for scores in grid_scores[order]])
    excesses = losses - losses[losses.sum(axis=1).argmin()]
    standard_errors = [np.linalg.norm(np.bincount(groups, row - row.mean())) for row in excesses]
    is_close = excesses.sum(axis=1) <= np.array(standard_errors) + TIE_TOLERANCE
    return int(order[is_close.argmax()])


def tune_folds(
    result: CrossValidationResult[FloatArray],
    hyperparameters: pd.DataFrame,
    samples: EncodedSamples,
    fold_indices: IndexArray,
) -> HeldOutScores:
    """Select and calibrate a grid point in each fold, from the scores of the nested splits."""
    (n_repeats, n_samples), n_folds = fold_indices.shape, fold_indices.max() + 1
    codes, n_classes = samples.codes, len(samples.classes)
    # nested[repeat, fold] holds scores from fits that excluded that fold and the sample's own.
    nested = np.full((n_repeats, n_folds, len(hyperparameters), n_samples, n_classes), np.nan)
    for split, scores in zip(result.splits, result.predictions, strict=True):
        test_folds = fold_indices[split.repeat, split.test]
        first, last = test_folds.min(), test_folds.max()
        for outer_fold, inner_fold in {(first, last), (last, first)}:
            is_inner = test_folds == inner_fold
            nested[split.repeat, outer_fold][:, split.test[is_inner]] = scores[:, is_inner]

    simplest_first = np.lexsort((-hyperparameters["parameter"].fillna(0), hyperparameters["k"]))
    selected_indices = np.full((n_repeats, n_folds), simplest_first[0])
    fold_scores = np.empty((n_repeats, n_folds, n_samples, n_classes))
    for repeat, fold in np.ndindex(n_repeats, n_folds):
        scores, index = nested[repeat, fold], simplest_first[0]
        rows = np.flatnonzero((fold_indices[repeat] != fold) & ~np.isnan(scores[0, :, 0]))
        slope, offsets = 1.0, np.zeros(n_classes)
        if len(np.unique(codes[rows])) == n_classes:
            groups = samples.groups[rows]
            index = _select_grid_point(scores[:, rows], codes[rows], groups, simplest_first)
            slope, offsets = calibrate_scores(scores[index, rows], codes[rows])
        selected_indices[repeat, fold] = index
        fold_scores[repeat, fold] = slope * scores[index] + offsets
    grid_scores = np.take_along_axis(nested, fold_indices[:, None, None, :, None], axis=1)[:, 0]
    return HeldOutScores(hyperparameters, fold_indices, grid_scores, selected_indices, fold_scores)
