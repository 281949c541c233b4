"""Label permutations that respect groups and strata, and the least p-value that they allow."""

from collections import Counter, defaultdict
from math import exp, inf, lgamma
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rhsac.arrays import IndexArray
from rhsac.evaluation.resampling import list_group_rows


class _Exchangeability(NamedTuple):
    """Which labels a design allows to be exchanged. A unit is a group's samples of one class."""

    #: The unit of each sample.
    sample_units: IndexArray
    #: The class code of each unit.
    unit_codes: IndexArray
    #: The block of each unit. Labels are exchanged only within a block.
    unit_blocks: IndexArray


def _find_exchangeable_units(
    codes: IndexArray, groups: IndexArray, strata: IndexArray | None
) -> _Exchangeability:
    unit_indices: dict[tuple[int, int], int] = {}
    sample_units = np.empty(len(codes), np.intp)
    unit_strata = defaultdict(set)
    # The order of units and blocks fixes the random stream, on which stored results depend.
    for row in np.argsort(groups, kind="stable").tolist():
        unit = unit_indices.setdefault((groups[row], codes[row]), len(unit_indices))
        sample_units[row] = unit
        unit_strata[unit].add(0 if strata is None else strata[row])
    class_counts = Counter(group for group, _ in unit_indices)
    # A group with several classes is a block. The other groups share the blocks that sort last.
    block_keys = [
        (group if class_counts[group] > 1 else inf, *sorted(unit_strata[unit]))
        for (group, _), unit in unit_indices.items()
    ]
    block_indices = {key: index for index, key in enumerate(sorted(set(block_keys)))}
    unit_codes = np.array([code for _, code in unit_indices])
    unit_blocks = np.array([block_indices[key] for key in block_keys])
    return _Exchangeability(sample_units, unit_codes, unit_blocks)


def permute_labels(
    codes: IndexArray,
    groups: IndexArray,
    n_permutations: int,
    seed: int,
    strata: IndexArray | None = None,
) -> IndexArray:
    """Return permutations of the class ``codes``, of shape (n_permutations, n_samples).

    Groups of one class exchange labels with each other. A group with several classes, such as a
    patient's tumour and normal tissue, permutes its own, and its samples of one class move
    together. No label moves between ``strata``, such as batches.
    """
    sample_units, unit_codes, unit_blocks = _find_exchangeable_units(codes, groups, strata)
    random, columns = np.random.RandomState(seed), np.arange(n_permutations)
    compact_codes = unit_codes.astype(np.min_scalar_type(unit_codes.max()))  # to fit in the cache
    labels = np.repeat(compact_codes[:, None], n_permutations, axis=1)
    flat_labels = labels.ravel()
    # The Fisher-Yates shuffle of RandomState.permutation, for all permutations at once.
    for block in list_group_rows(unit_blocks):
        offsets = block * n_permutations
        for position in range(len(block) - 1, 0, -1):
            unit = block[position]
            partners = offsets[random.randint(position + 1, size=n_permutations)] + columns
            labels[unit], flat_labels[partners] = flat_labels[partners], labels[unit].copy()
    return labels[sample_units].T.astype(np.intp, order="C")


def compute_min_p_value(
    codes: IndexArray, groups: IndexArray, strata: IndexArray | None = None
) -> float:
    """Return the least p-value that a test on :func:`permute_labels` can attain.

    It is the fraction of the allowed labelings that partition the samples as ``codes`` does. Five
    pairs have 32 labelings, and exchanging the two classes keeps the partition, so it is 2 / 32.
    """
    _, unit_codes, unit_blocks = _find_exchangeable_units(codes, groups, strata)
    counts = np.zeros((unit_blocks.max() + 1, unit_codes.max() + 1), dtype=int)
    np.add.at(counts, (unit_blocks, unit_codes), 1)
    log_labelings = gammaln(counts.sum(axis=1) + 1).sum() - gammaln(counts + 1).sum()
    log_symmetries = sum(lgamma(n + 1) for n in Counter(map(tuple, counts.T)).values())
    # Nine digits remove the rounding error of the logarithms.
    return float(f"{exp(log_symmetries - log_labelings):.9g}")
