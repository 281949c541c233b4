"""The compact method, naively from its definition: full matrices, and no running sums."""

from itertools import combinations

import numpy as np

import rhsac


def build_krylov_projection(residuals, signal, n_factors):
    """Project onto the span of R d, (R R') R d, (R R')^2 R d, ..."""
    basis, vector = np.zeros((len(residuals), 0)), residuals @ signal
    for _ in range(n_factors):
        if np.linalg.norm(vector - basis @ (basis.T @ vector)) < 1e-6:
            break
        basis = np.linalg.qr(np.column_stack([basis, vector]))[0]
        vector = residuals @ residuals.T @ basis[:, -1]
    return basis @ basis.T


def find_compact_clusters(X, y, n_clusters, max_size, n_factors, shrinkage, threshold, **options):
    """Return each cluster as a list of (column, sign). It has no rule for ties."""
    (n, m), sizes = X.shape, np.bincount(y)
    pool, classes = np.ptp(X, axis=0) > 0, np.eye(len(sizes))
    Z = (X - X.mean(axis=0)) / np.where(pool, X.std(axis=0), 1)
    separation = dict.fromkeys(combinations(range(len(sizes)), 2), 0.0)
    weights, clusters, sums = np.ones(n), [], []
    while pool.any() and len(clusters) < n_clusters:
        means = np.array([np.average(Z, 0, weights * (y == a)) for a in range(len(sizes))])
        residuals = (Z - means[y]) * np.sqrt(weights / weights.sum())[:, None]
        within = (residuals**2).sum(axis=0) + 1 / n
        pairs = {(a, b): sizes[a] * sizes[b] / (1 + separation[a, b]) ** 2 for a, b in separation}
        between = sum(w * (means[a] - means[b]) ** 2 for (a, b), w in pairs.items())
        seed = np.where(pool, between / within, -1).argmax()

        seed_means = means[:, seed]
        contrast = sum(
            w * (seed_means[a] - seed_means[b]) * (classes[a] - classes[b])
            for (a, b), w in pairs.items()
        )
        contrast /= np.linalg.norm(contrast)
        raw, error = contrast @ means, np.sqrt(within * (contrast**2 / sizes).sum())
        signal = pool * np.sign(raw) * np.maximum(abs(raw) - threshold * error, 0)
        projection = build_krylov_projection(residuals * pool, signal, n_factors)
        covariance = (1 - shrinkage) * residuals.T @ projection @ residuals
        np.fill_diagonal(covariance, within)

        path, members, best_ratio = [], [], -1
        candidates = [(seed, 1)]
        while candidates and len(members) < max_size:
            trials = [(path[-1] if path else 0) + sign * np.eye(m)[j] for j, sign in candidates]
            ratios = [max(s @ signal, 0) ** 2 / (s @ covariance @ s) for s in trials]
            best = np.argmax(ratios)
            if ratios[best] <= best_ratio + 1e-8:
                break
            path.append(trials[best])
            members.append(candidates[best])
            best_ratio = ratios[best]
            candidates = [(j, s) for j in np.flatnonzero(pool & (path[-1] == 0)) for s in (1, -1)]
        if options["trim"]:
            relevance = rhsac.relevance(Z @ np.transpose(path), y)
            members = members[: np.flatnonzero(relevance == relevance.max())[-1] + 1]
        signs = path[len(members) - 1]
        clusters.append(members)
        sums.append(Z @ signs)
        pool &= signs == 0

        confused = rhsac.confusion_vector(rhsac.partition_matrix(np.transpose(sums), y))
        weights = np.where(confused, options["focus"], 1)
        for a, b in separation if options["weight_pairs"] else ():
            separation[a, b] += ((means[a] - means[b]) @ signs) ** 2 / (signs @ covariance @ signs)
    return clusters
