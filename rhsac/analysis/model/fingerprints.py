"""Recognition of a training sample in another table, without storing any sample's values.

A sample's signature is a few hundred bits, each saying whether one feature lies further above its
median than another. Rounding, another level or another library size flips few of them.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from rhsac.analysis.model.matching import compute_feature_means, match_features
from rhsac.arrays import BoolArray, FloatArray, IndexArray
from rhsac.data.study import Study

_FEATURE_COUNT, _PAIRS_PER_FEATURE, _HASHED_MEMBER_COUNT = 64, 4, 8
#: Signatures distinguish samples only if near neighbours differ in this many bits.
_MIN_NEIGHBOUR_DISTANCE = 12
#: A copy differs from its original by at most this fraction of the neighbours' excess distance.
_MAX_COPY_DISTANCE = 0.15
#: Keeps a tie between rounded values from being decided by their last bits.
_TIE_OFFSET = 0.000123


@dataclass(frozen=True)
class Fingerprints:
    """The signatures and member hashes of one study's samples, sorted so as to hide their order."""

    #: The features behind the signatures, with their medians.
    medians: dict[str, float]
    #: In hexadecimal.
    signatures: list[str]
    hashes: list[str]

    @classmethod
    def fit(cls, X: pd.DataFrame, members: Sequence[str], values: FloatArray) -> Self:
        """Fit to some ``members``, whose ``values`` are given, and the most abundant features."""
        X = X.rename(columns=str)
        priorities = X.mean()[X.max() > X.min()] - 100 * X.isna().mean()
        abundant = priorities.nlargest(_FEATURE_COUNT).dropna().index
        X = X[list(dict.fromkeys([*members[: _FEATURE_COUNT // 4], *abundant]))[:_FEATURE_COUNT]]
        medians = X.median().fillna(0).round(4)
        bits = _compute_signature_bits((X - medians).to_numpy())
        signatures = sorted(np.packbits(row).tobytes().hex() for row in bits)
        return cls(medians.to_dict(), signatures, sorted(_hash_members(values)))

    def match_signatures(self, study: Study) -> BoolArray | None:
        """Flag the copies among the study's samples; None if too few features are shared."""
        medians = pd.Series(self.medians)
        pairs = match_features(self.medians, compute_feature_means(study.X), study.species).pairs
        X = study.X.rename(columns=str)[list(pairs.values())].set_axis(list(pairs), axis=1)
        bits = _compute_signature_bits((X.reindex(columns=medians.index) - medians).to_numpy(float))
        first, second = _list_feature_pairs(len(medians))
        is_shared = medians.index.isin(X.columns)
        usable_bits = np.flatnonzero(is_shared[first] & is_shared[second])
        packed = np.array([list(bytes.fromhex(text)) for text in self.signatures], dtype=np.uint8)
        stored = np.unpackbits(packed, axis=1)[:, usable_bits]
        # The third neighbour, since the study may itself hold a sample twice.
        rank = min(3, len(stored) - 1)
        typical_distance = np.median(_sort_hamming_distances(stored, stored)[:, rank])
        if typical_distance < 1.5 * _MIN_NEIGHBOUR_DISTANCE:
            return None
        distances = _sort_hamming_distances(bits[:, usable_bits], stored)
        # Some samples, such as poor ones, are all alike.
        neighbour_distances = np.minimum(distances[:, rank], typical_distance)
        limits = _MAX_COPY_DISTANCE * (neighbour_distances - _MIN_NEIGHBOUR_DISTANCE)
        return distances[:, 0] <= limits

    def match_hashes(self, study: Study, values: FloatArray) -> BoolArray | None:
        """Flag exact copies by the members' ``values``; None if chance could give a match."""
        hashed = values[:, :_HASHED_MEMBER_COUNT]
        differences = pd.DataFrame(np.diff(hashed))
        resolution = 0.001
        for step in (0.01, 0.1, 1):
            rounding_errors = ((differences / step).round() * step - differences).abs()
            resolution = resolution if rounding_errors.gt(1e-5).any(axis=None) else step
        spreads = 2.5 * differences.std().fillna(0) + 1e-12
        collision_probability = np.prod(np.minimum(resolution / spreads, 1))
        if collision_probability * len(differences) * len(self.hashes) > 0.01:
            return None
        # Gaps, and values at a floor, are the same in many samples.
        is_distinctive = pd.DataFrame(hashed).nunique(axis=1).to_numpy() == hashed.shape[1]
        is_copy = np.isin(_hash_members(values), self.hashes) & is_distinctive
        # Counts that are prepared without their library are too far from the study's to match.
        return is_copy if is_copy.any() or study.preprocessor.scale != "counts" else None


def flag_training_copies(
    fingerprints: Sequence[Fingerprints], study: Study, values: FloatArray
) -> BoolArray | None:
    """Flag the study's samples that any of ``fingerprints`` holds; None if that is undecidable."""
    is_copy, is_conclusive = np.zeros(len(values), dtype=bool), bool(fingerprints)
    for known in fingerprints:
        results = (known.match_signatures(study), known.match_hashes(study, values))
        decided = [flags for flags in results if flags is not None]
        is_copy, is_conclusive = (
            np.any([is_copy, *decided], axis=0),
            is_conclusive and bool(decided),
        )
    return is_copy if is_conclusive or is_copy.any() else None


def _list_feature_pairs(feature_count: int) -> tuple[IndexArray, IndexArray]:
    first = np.tile(np.arange(feature_count), _PAIRS_PER_FEATURE)
    offsets = np.arange(1, _PAIRS_PER_FEATURE + 1).repeat(feature_count)
    return first, (first + offsets) % feature_count


def _compute_signature_bits(deviations: FloatArray) -> BoolArray:
    first, second = _list_feature_pairs(deviations.shape[1])
    return deviations[:, first] - deviations[:, second] > _TIE_OFFSET


def _hash_members(values: FloatArray) -> list[str]:
    """Hash the differences between a few members, for tables that hold no other feature."""
    differences = np.diff(values[:, :_HASHED_MEMBER_COUNT]) + _TIE_OFFSET
    rounded = (np.nan_to_num(differences, nan=99).round(3) + 0.0).astype("<f8")
    return [hashlib.sha256(row.tobytes()).hexdigest()[:10] for row in rounded]


def _sort_hamming_distances(first: np.ndarray, second: np.ndarray) -> FloatArray:
    agreement = np.where(first, 1.0, -1.0) @ np.where(second, 1.0, -1.0).T
    return np.sort((first.shape[1] - agreement) / 2, axis=1)
