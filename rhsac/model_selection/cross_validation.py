"""The one loop over training and test splits. A protocol is a splitter, an estimator and a metric.

A splitter lists :class:`Split` objects. An estimator fits to a split's training rows and returns
its prediction for the test rows. A metric scores one such prediction.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rhsac.arrays import IndexArray

#: Maps a task over its items in order, as the built-in ``map`` does.
type Executor = Callable[[Callable[[int], Any], Sequence[int]], Iterable[Any]]


class Split(NamedTuple):
    """The row indices of one training set and one test set."""

    train: IndexArray
    test: IndexArray
    repeat: int = 0
    fold: int = 0


def make_fold_splits(fold_indices: IndexArray) -> list[Split]:
    """Return the split that holds out each fold of each repeat.

    ``fold_indices`` has shape (n_samples,) or (n_repeats, n_samples). A sample whose fold is -1
    is in every training set.
    """
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold), repeat, fold)
        for repeat, folds in enumerate(np.atleast_2d(fold_indices))
        for fold in sorted(set(folds.tolist()) - {-1})
    ]


@dataclass(frozen=True)
class CrossValidationResult[Prediction]:
    """What the estimator returned for each split, in the order of the splits."""

    splits: Sequence[Split]
    predictions: list[Prediction]

    def assemble_held_out(
        self, select: Callable[[Prediction], NDArray[Any]] = np.asarray, fill_value: float = 0
    ) -> NDArray[Any]:
        """Return each sample's held-out prediction, of shape (n_repeats, n_samples, ...).

        ``select`` takes from a prediction the array whose first axis is the test rows. A sample
        that no split of a repeat tests gets ``fill_value``.
        """
        arrays = [select(prediction) for prediction in self.predictions]
        first, last = self.splits[0], self.splits[-1]
        shape = (last.repeat + 1, len(first.train) + len(first.test), *arrays[0].shape[1:])
        held_out = np.full(shape, fill_value, dtype=arrays[0].dtype)
        for split, array in zip(self.splits, arrays, strict=True):
            held_out[split.repeat, split.test] = array
        return held_out

    def score_splits[Score](self, metric: Callable[[Split, Prediction], Score]) -> list[Score]:
        """Return ``metric(split, prediction)`` for each split."""
        return list(map(metric, self.splits, self.predictions, strict=True))


def _predict_split[Prediction](
    estimator: Callable[[Split], Prediction], splits: Sequence[Split], index: int
) -> Prediction:
    return estimator(splits[index])


def cross_validate[Prediction](
    estimator: Callable[[Split], Prediction], splits: Sequence[Split], executor: Executor = map
) -> CrossValidationResult[Prediction]:
    """Call ``estimator`` on each of ``splits``, through ``executor``."""
    # Each task is only an index: joblib would scatter array arguments over a Dask cluster.
    predictions = executor(partial(_predict_split, estimator, splits), range(len(splits)))
    return CrossValidationResult(splits, list(predictions))
