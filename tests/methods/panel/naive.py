"""A naive panel: every candidate set is solved from scratch, in code zero-sum basis."""

import numpy as np
from scipy.linalg import null_space


class NaivePanel:
    def __init__(self, X, y, size):
        self.size, n_classes = size, y.max() + 1
        weights = 1 / (n_classes * np.bincount(y)[y])
        variances = np.ones(X.shape[1])
        for _ in range(2):
            X = X - np.average(X, axis=1, weights=1 / variances)[:, None]
            variances = np.average((X - weights @ X) ** 2, axis=0, weights=weights)
            variances += 1e-4 * variances.mean()
        levels = weights @ X
        abundance = (levels - levels.mean()) / np.sqrt(levels.var() + variances.mean())
        strength = (0.3 + 0.04 * size) * np.sqrt(100 / len(X))
        penalties = np.diag(strength * variances * np.exp(-0.6 * np.clip(abundance, -2, 2)))
        self.means = np.array([X[y == code].mean(axis=0) for code in range(n_classes)]) - levels
        self.between = self.means.T @ self.means / n_classes
        self.total = np.cov(X.T, aweights=weights, ddof=0) + penalties

    @staticmethod
    def _invert_zero_sum(matrix, members):
        basis = null_space(np.ones((1, len(members))))
        return basis @ np.linalg.inv(basis.T @ matrix[np.ix_(members, members)] @ basis) @ basis.T

    def compute_objective(self, members):
        return np.trace(
            self._invert_zero_sum(self.total, members) @ self.between[np.ix_(members, members)]
        )

    def grow_panel(self, members, size):
        while len(members) < size:
            extensions = [[*members, j] for j in range(len(self.total)) if j not in members]
            members = max(extensions, key=self.compute_objective)
        return members

    def select_members(self):
        seeds = np.argsort(-np.diag(self.between) / np.diag(self.total))[:5]
        triples = [self.grow_panel([seed], min(self.size, 3)) for seed in seeds]
        best = max(map(self.compute_objective, triples))
        members = self.grow_panel(
            next(triple for triple in triples if self.compute_objective(triple) > best - 1e-9),
            self.size,
        )
        for _ in range(self.size if self.size <= 5 else 0):
            members = self.grow_panel(members[1:], self.size)
        return members

    def compute_weights(self, members):
        return self._invert_zero_sum(self.total - self.between, members) @ self.means[:, members].T
