"""Detect, from the values alone, the samples that are repeated measurements of one specimen."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from rhsac.arrays import FloatArray, IndexArray

#: Two samples are joined if their distance is under this ratio of that to the 8th nearest.
MAX_DISTANCE_RATIO, NEIGHBOR_RANK = 0.35, 8


def _normalize_profiles(X: FloatArray) -> FloatArray:
    """Centre samples, standardise features, and scale so that dot products are correlations."""
    is_present = ~np.isnan(X)
    Z = np.where(is_present, X, 0.0)
    # Features are centred first too, or a sample's mean would depend on which values it lacks.
    for axis in (0, 1, 0):
        counts = np.maximum(is_present.sum(axis=axis, keepdims=True), 1)
        np.subtract(Z, Z.sum(axis=axis, keepdims=True) / counts, out=Z, where=is_present)
    Z = normalize(Z, axis=0, copy=False)
    Z -= Z.mean(axis=1, keepdims=True)
    return normalize(Z, copy=False)


def find_reruns(X: ArrayLike) -> IndexArray:
    """Return each sample's specimen code, in order of first appearance. ``X`` may contain NaN."""
    table = np.asarray(X, dtype=float)
    table = table[:, np.fmin.reduce(table) < np.fmax.reduce(table)]
    n_samples, n_features = table.shape
    if n_samples < 4 or n_features < 8:  # So few values can agree by chance.
        return np.arange(n_samples)
    search = NearestNeighbors(n_neighbors=min(NEIGHBOR_RANK, n_samples - 2), algorithm="brute")
    euclidean, neighbors = search.fit(_normalize_profiles(table)).kneighbors()
    distances = euclidean**2 / 2  # 1 minus the correlation
    # With few features, unrelated samples are close by chance: limit that to 1% of the samples.
    ratio = min(MAX_DISTANCE_RATIO, (0.01 / NEIGHBOR_RANK) ** (2 / (n_features - 2)))
    # In a small study that neighbour may be of another class, and further than an unrelated sample.
    baseline = np.minimum(distances[:, -1:], distances[neighbors, -1]).clip(max=1)
    rows, ranks = np.nonzero(distances <= ratio * baseline + 1e-9)
    return _label_components(rows, neighbors[rows, ranks], n_samples)


def _label_components(sources: IndexArray, targets: IndexArray, n_nodes: int) -> IndexArray:
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), shape=(n_nodes, n_nodes))
    return connected_components(graph, directed=False)[1].astype(np.intp)


def merge_groups(groups: IndexArray, other_groups: IndexArray) -> IndexArray:
    """Join samples that share either code. If that joins none, return ``groups`` unchanged."""
    n_samples, first_rows = len(groups), []
    for codes in (groups, other_groups):
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        first_rows.append(first[inverse])
    rows = np.tile(np.arange(n_samples), 2)
    merged = _label_components(rows, np.concatenate(first_rows), n_samples)
    return groups if merged.max() + 1 == len(np.unique(groups)) else merged


def join_reruns(X: ArrayLike, groups: IndexArray) -> IndexArray:
    """Return group codes in which the reruns that :func:`find_reruns` detects are together too."""
    return merge_groups(groups, find_reruns(X))
