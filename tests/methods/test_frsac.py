import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rhsac
from tests.tables import generate_tables


def compute_memberships(x):
    medium = x.mean()
    low, high = x[x < medium].mean(), x[x > medium].mean()
    r_low, r_high = 2 * (medium - low), 2 * (high - medium)
    r_medium = 1.5 * (r_low * (medium - low) + r_high * (high - medium)) / (high - low)
    d = np.abs(x - [[low], [medium], [high]]) / [[r_low], [r_medium], [r_high]]
    sets = np.select([d <= 0.5, d <= 1], [1 - 2 * d**2, 2 * (1 - d) ** 2], 0)
    return sets / np.where(sets.sum(axis=0) > 0, sets.sum(axis=0), 1)


def compute_dependency(y, x, given=None):
    if np.ptp(x) == 0:
        return 0
    sets = compute_memberships(x)
    if given is not None:
        sets = [np.minimum(f, g) for f in sets for g in compute_memberships(given)]
    lower = [np.minimum(f, (1 - f[y != b]).min()) for f in sets for b in np.unique(y)]
    return np.max(lower, axis=0).mean()


def cluster_naively(X, y, n_clusters, delta):
    relevance = [compute_dependency(y, x) for x in X.T]
    pool, clusters = list(np.flatnonzero(np.ptp(X, axis=0))), []
    while pool and len(clusters) < n_clusters:
        seed = min(j for j in pool if relevance[j] >= max(relevance[i] for i in pool) - 1e-12)
        pool.remove(seed)
        total, cluster = X[:, seed], [(seed, 1)]
        for j in list(pool):
            joint = compute_dependency(y, X[:, seed], X[:, j])
            if 1 - (max(joint - relevance[j], 0) + max(joint - relevance[seed], 0)) / 2 < delta:
                continue
            plus, minus = (
                compute_dependency(y, total + X[:, j]),
                compute_dependency(y, total - X[:, j]),
            )
            if max(plus, minus) >= compute_dependency(y, total) - 1e-12:
                sign = 1 if plus >= minus - 1e-12 else -1
                total = total + sign * X[:, j]
                cluster.append((j, sign))
                pool.remove(j)
        clusters.append(cluster)
    return relevance, clusters


@settings(max_examples=25)
@given(generate_tables(), st.sampled_from([0.9, 0.97, 0.99]))
def test_clusters_match_the_naive_implementation(table, delta):
    X, y = table
    relevance, clusters = cluster_naively(X, y, 3, delta)
    model = rhsac.FRSAC(3, delta).fit(X, y)
    assert model.relevance_ == pytest.approx(relevance)
    assert [[(j, model.signs_[j]) for j in c] for c in model.clusters_] == clusters


def test_relevance_matches_the_hand_computed_value():
    # Centres -1, 0, 1 and radii 2, 3, 2. At -1 the memberships are (1, 7/9, 0), or (9, 7, 0) / 16
    # once normalised. Low holds no sample of the second class, so each sample scores 9/16.
    model = rhsac.FRSAC().fit([[-1], [-1], [1], [1]], list("aabb"))
    assert model.relevance_[0] == pytest.approx(9 / 16)
