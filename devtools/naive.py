"""RH-SAC and its error rates in plain NumPy with ``SVC``: the baseline, and the tests' oracle.

Relevance and psi are vectorised over all features, and a candidate's two signs are scored
together. The loop over candidates is not, since each step depends on the one before. Nothing
here comes from the library.
"""

import numpy as np
from sklearn.svm import SVC


def compute_partitions(table, starts):
    """Return H for every row of a features-by-samples table whose samples are sorted by class."""
    lower = np.minimum.reduceat(table, starts, axis=1)[:, :, None]
    upper = np.maximum.reduceat(table, starts, axis=1)[:, :, None]
    return (lower <= table[:, None]) & (table[:, None] <= upper)


def count_confused(h):
    return (h.sum(axis=1) > 1).sum(axis=1)


def fit_clusters(X, y, n_clusters=50, delta=0.99, accept_ties=True):
    """Return each cluster as a list of (column, sign)."""
    order = np.argsort(y, kind="stable")
    table, starts = np.ascontiguousarray(X[order].T), np.unique(y[order], return_index=True)[1]
    h = compute_partitions(table, starts)
    single_counts, pool = count_confused(h), np.flatnonzero(np.ptp(X, axis=0) > 0)
    signs, result = np.array([[1.0], [-1.0]]), []
    while len(result) < n_clusters and pool.size:
        seed = pool[single_counts[pool].argmin()]
        pool = pool[pool != seed]
        joint_counts = count_confused(h[pool] & h[seed])
        kappa = (single_counts[seed] + single_counts[pool] - 2 * joint_counts) / (2 * len(y))
        cluster, total, current_count = [(seed, 1)], table[seed], single_counts[seed]
        for j in pool[1 / np.sqrt(kappa**2 + 1) >= delta]:
            candidate_sums = total + signs * table[j]
            counts = count_confused(compute_partitions(candidate_sums, starts))
            best = counts.argmin()
            if counts[best] < current_count + accept_ties:
                total, current_count = candidate_sums[best], counts[best]
                cluster.append((j, 1 - 2 * best))
        pool = np.setdiff1d(pool, [j for j, _ in cluster])
        result.append(cluster)
    return result


def predict_by_size(X, y, rows, n_clusters, delta):
    """Predict every sample for each k, fitting one SVC for each k that has a cluster."""
    fitted = [np.array(c).T for c in fit_clusters(X[rows], y[rows], n_clusters, delta)]
    means = np.column_stack([X[:, members] @ signs / len(signs) for members, signs in fitted])
    scales = means[rows].std(axis=0)
    z = (means - means[rows].mean(axis=0)) / np.where(scales > 0, scales, 1)
    predicted = [
        SVC(kernel="linear", C=1).fit(z[rows, :k], y[rows]).predict(z[:, :k])
        for k in range(1, len(fitted) + 1)
    ]
    return np.array(predicted + predicted[-1:] * (n_clusters - len(fitted)))


def compute_error_curve(X, y, resamples, n_clusters=50, delta=0.99):
    """Return B.632+ for each k."""
    resubstitution = predict_by_size(X, y, np.arange(len(y)), n_clusters, delta)
    apparent = (resubstitution != y).mean(axis=1)
    gamma = sum((y == c).mean() * (resubstitution != c).mean(axis=1) for c in np.unique(y))
    error_counts, test_counts = np.zeros(resubstitution.shape), np.zeros(len(y))
    for rows in resamples:
        is_test = np.bincount(rows, minlength=len(y)) == 0
        error_counts += (predict_by_size(X, y, rows, n_clusters, delta) != y) & is_test
        test_counts += is_test
    b1 = (error_counts[:, test_counts > 0] / test_counts[test_counts > 0]).mean(axis=1)
    capped = np.minimum(b1, gamma)
    overfitted = (b1 > apparent) & (gamma > apparent)
    r = np.divide(capped - apparent, gamma - apparent, out=np.zeros(len(b1)), where=overfitted)
    return 0.368 * apparent + 0.632 * b1 + (capped - apparent) * 0.368 * 0.632 * r / (1 - 0.368 * r)


def compute_delta_sweep(X, y, resamples):
    return np.array([compute_error_curve(X, y, resamples, delta=d / 100) for d in range(90, 101)])
