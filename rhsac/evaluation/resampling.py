"""Bootstrap resamples and folds, both of which keep a group's samples together.

Every draw comes from ``RandomState``, whose stream NumPy has frozen.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rhsac.arrays import IndexArray
from rhsac.errors import InputError
from rhsac.model_selection.cross_validation import Split
from rhsac.validation import check_count, encode_labels, encode_vector

_MAX_BOOTSTRAP_ATTEMPTS, _MAX_FOLD_ATTEMPTS = 10_000, 100


def check_seed(random_state: Any) -> int:
    """Return an integer seed: the one given, or one drawn from a RandomState or from entropy."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int((random_state or np.random.RandomState()).randint(2**31 - 1))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise InputError(f"The seed must be an integer from 0 to 2**32 - 1; got {random_state!r}.")
    return int(random_state)


def draw_seeds(seed: int, n_seeds: int) -> list[int]:
    """Return ``n_seeds`` seeds drawn from the stream of ``seed``."""
    return np.random.RandomState(seed).randint(2**31 - 1, size=n_seeds).tolist()


def encode_samples(y: Any, groups: Any, X: Any) -> tuple[NDArray[Any], IndexArray, IndexArray]:
    """Return the classes, the class codes and the group codes. Each class needs two groups."""
    classes, codes = encode_labels(y, X)
    if groups is not None and not hasattr(X, "loc"):
        encode_vector(groups, y, "groups")  # X has no index, so check the index against y's.
    groups = np.arange(len(codes)) if groups is None else encode_vector(groups, X, "groups")[1]
    for code, label in enumerate(classes):
        if len(np.unique(groups[codes == code])) < 2:
            unit = "sample" if (codes == code).sum() == 1 else "group"
            raise InputError(
                f"Class {str(label)!r} has only one {unit}, so it cannot be in both the training "
                f"and the test set. Every class needs at least two {unit}s."
            )
    return classes, codes, groups


def list_group_rows(groups: IndexArray) -> list[IndexArray]:
    """Return each group's row indices, in the order of the group codes."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def draw_bootstrap_rows(
    codes: IndexArray, groups: IndexArray, n_bootstraps: int, seed: int
) -> list[IndexArray]:
    """Draw as many groups as there are, with replacement; draw again if a class is missing."""
    check_count("n_bootstraps", n_bootstraps)
    random, members = np.random.RandomState(seed), list_group_rows(groups)
    n_classes, first_rows = codes.max() + 1, np.array([rows[0] for rows in members])
    is_grouped = len(members) < len(groups)

    def draw_resample() -> IndexArray:
        for _ in range(_MAX_BOOTSTRAP_ATTEMPTS):
            drawn = random.randint(len(members), size=len(members))
            rows = np.concatenate([members[g] for g in drawn]) if is_grouped else first_rows[drawn]
            if np.bincount(codes[rows], minlength=n_classes).all():
                return rows
        raise InputError("There are too many small classes for a resample to contain them all.")

    return [draw_resample() for _ in range(n_bootstraps)]


def draw_resamples(
    y: ArrayLike, n_bootstraps: int = 50, *, groups: ArrayLike | None = None, random_state: int = 0
) -> list[IndexArray]:
    """Draw the bootstrap resamples that :func:`error_curve` uses for the same arguments.

    Each is an array of training rows: n of the n samples, drawn with replacement, or with
    ``groups`` as many whole groups as there are. A resample that lacks a class is drawn again.

    Returns
    -------
    resamples : list of ndarray

    Examples
    --------
    >>> import rhsac
    >>> rhsac.draw_resamples(["a", "a", "b", "b"], 2)
    [array([0, 3, 1, 0]), array([1, 3, 1, 2])]
    """
    _, codes, groups = encode_samples(y, groups, y)
    return draw_bootstrap_rows(codes, groups, n_bootstraps, check_seed(random_state))


def check_resamples(
    resamples: Iterable[ArrayLike], codes: IndexArray, groups: IndexArray
) -> list[IndexArray]:
    """Return the resamples; raise if one is out of range, lacks a class or splits a group."""
    checked = []
    for index, resample in enumerate(resamples):
        rows, name = np.asarray(resample), f"Resample {index}"
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or not rows.size:
            raise InputError(f"{name} must be a one-dimensional array of integer row indices.")
        if rows.min() < 0 or rows.max() >= len(codes):
            raise InputError(f"{name} has a row index outside 0 to {len(codes) - 1}.")
        rows = rows.astype(np.intp)
        if not np.bincount(codes[rows], minlength=codes.max() + 1).all():
            raise InputError(f"{name} lacks a class; every resample must contain them all.")
        if np.isin(groups[make_split(rows, len(codes)).test], groups[rows]).any():
            raise InputError(f"{name} splits a group between its training and test rows.")
        checked.append(rows)
    if not checked:
        raise InputError("resamples is empty.")
    return checked


def make_split(train: IndexArray, n_samples: int) -> Split:
    """Return the split that trains on ``train`` and tests every other row."""
    return Split(train, np.flatnonzero(np.bincount(train, minlength=n_samples) == 0))


def folds(codes: IndexArray, groups: IndexArray, n_folds: int, seed: int) -> IndexArray:
    """Return each sample's fold. Groups are sorted by their classes and assigned round-robin.

    With fewer groups than ``n_folds``, each group is a fold.
    """
    check_count("n_folds", n_folds, 2)
    random, members = np.random.RandomState(seed), list_group_rows(groups)
    # A class is identified by its first row, so that renaming it changes no fold.
    class_keys = np.unique(codes, return_index=True)[1][codes]
    group_keys = [tuple(np.unique(class_keys[rows])) for rows in members]
    fold_indices = np.empty(len(codes), np.intp)
    for _ in range(_MAX_FOLD_ATTEMPTS):
        order = sorted(random.permutation(len(members)), key=lambda group: group_keys[group])
        for position, group in enumerate(order):
            fold_indices[members[group]] = position % n_folds
        if all(np.ptp(fold_indices[codes == code]) > 0 for code in np.unique(codes)):
            return fold_indices
    raise InputError(f"No split into {n_folds} folds leaves every class in every training set.")
