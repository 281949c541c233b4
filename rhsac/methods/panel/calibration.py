"""A panel's scale and cut-off, estimated by a cross-validation that repeats the member search."""

from collections.abc import Sequence

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.methods.compact.scatter import SCORE_TOLERANCE
from rhsac.methods.panel.candidates import PanelCandidates
from rhsac.methods.panel.search import compute_moments, fit_panel_weights
from rhsac.model_selection.calibration import MIN_SLOPE, calibrate_scores
from rhsac.model_selection.cross_validation import Split, cross_validate, make_fold_splits

N_FOLDS = 3
#: Uncalibrated scores are already on the log-odds scale, so a larger slope only amplifies noise.
MAX_SLOPE = 8.0
#: Overfitting falls as 1 / n, and the final panel is fitted to more samples than the folds' panels.
OFFSET_SHRINKAGE = 1 - 1 / N_FOLDS


def assign_folds(sort_keys: FloatArray, codes: IndexArray, groups: IndexArray | None) -> IndexArray:
    """Assign each class's groups to folds round-robin by ``sort_keys``, so no seed is needed.

    Duplicate rows have equal keys, and share a fold. Groups that contain several classes form one
    more stratum. A class that would lie in a single fold is never held out: its fold is -1.
    """
    strata, n_classes = codes, codes.max() + 1
    if groups is not None:
        group_sizes, group_classes = np.bincount(groups)[groups], groups * n_classes + codes
        sort_keys = np.bincount(groups, sort_keys)[groups] / group_sizes
        is_single_class = np.bincount(group_classes)[group_classes] == group_sizes
        strata = np.where(is_single_class, codes, n_classes)
    order = np.lexsort((sort_keys, strata))
    sort_keys, strata = sort_keys[order], strata[order]
    ranks, folds = np.zeros((2, len(codes)), dtype=np.intp)
    np.cumsum(sort_keys[1:] > sort_keys[:-1] * (1 + SCORE_TOLERANCE), out=ranks[1:])
    folds[order] = (ranks - ranks[np.searchsorted(strata, strata)]) % N_FOLDS
    class_folds = codes * N_FOLDS + folds
    return np.where(np.bincount(class_folds)[class_folds] < np.bincount(codes)[codes], folds, -1)


def estimate_calibrations(
    candidates: PanelCandidates, codes: IndexArray, groups: IndexArray | None, sizes: Sequence[int]
) -> list[tuple[float, FloatArray]]:
    """Return ``(slope, shifts)`` for each size: calibrated scores are ``slope * (raw + shifts)``.

    The shifts matter because the search overfits the smallest class most, so that new samples
    score too low for that class.
    """

    def predict_split(split: Split) -> FloatArray:
        moments = compute_moments(candidates.Z, codes, folds != split.fold)
        fits = [fit_panel_weights(candidates, moments, size) for size in sizes]
        return np.stack([sums[split.test] + intercepts for _, _, intercepts, sums in fits], axis=1)

    folds = assign_folds(candidates.sample_keys, codes, groups)
    is_held_out, n_classes = folds >= 0, codes.max() + 1
    held_out_classes, held_out_codes = np.unique(codes[is_held_out], return_inverse=True)
    if len(held_out_classes) < 2:
        return [(MIN_SLOPE, np.zeros(n_classes))] * len(sizes)
    [scores] = cross_validate(predict_split, make_fold_splits(folds)).assemble_held_out()
    calibrations = []
    for size_scores in scores[is_held_out][..., held_out_classes].swapaxes(0, 1):
        slope, offsets = calibrate_scores(size_scores, held_out_codes)
        # The offsets of a subset of the classes say nothing of the remaining classes' boundaries.
        shifts = OFFSET_SHRINKAGE * offsets / slope if is_held_out.all() else np.zeros(n_classes)
        calibrations.append((min(slope, MAX_SLOPE), shifts))
    return calibrations
