"""The linear SVM (C = 1) of two classes, solved exactly for the first 1, 2, ... k columns.

With beta = alpha * y, the dual problem is: minimise ``|w|^2 / 2 - y . beta``, where
``w = sum_i beta_i z_i``, subject to ``sum(beta) = 0`` and each beta lying between 0 and y times
its row's weight. An active-set method solves it. The *free* rows sit on the margin, and all
others are fixed at a bound. Each step solves the free rows' equations, then frees the fixed row
that most violates its margin. Each k starts from the solution for the k before, which is a few
steps away.

The free rows' Gram matrix, plus 1 in every entry, is kept as a Cholesky factor. Adding 1 changes
nothing while ``sum(beta) = 0``, and makes the matrix positive definite exactly when the equations
have one solution.
"""

import numpy as np

from rhsac.arrays import FloatArray, IndexArray
from rhsac.jit import compile_inline, compile_kernel, compile_subroutine, select_max, select_min

#: A margin may be violated by this much at the solution. ``SVC`` allows 1e-3.
_TOLERANCE = 1e-8
#: A row depends linearly on the free rows if its relative squared residual is at most this.
_RANK_TOLERANCE = 1e-11


@compile_subroutine
def _solve_lower(factor: FloatArray, size: int, x: FloatArray) -> None:
    """Replace x by the solution of ``L x = b``. The diagonal of ``factor`` holds reciprocals."""
    for a in range(size):
        residual = x[a]
        for b in range(a):
            residual -= factor[a, b] * x[b]
        x[a] = residual * factor[a, a]


@compile_subroutine
def _solve_upper(factor: FloatArray, size: int, x: FloatArray) -> None:
    """Replace x by the solution of ``L' x = b``."""
    for a in range(size - 1, -1, -1):
        x[a] = value = x[a] * factor[a, a]
        for b in range(a):
            x[b] -= factor[a, b] * value


@compile_subroutine
def _add_outer_product(factor: FloatArray, start: int, size: int, x: FloatArray) -> None:
    """Add ``x x'`` to the matrix factorised by ``factor[start:size, start:size]``."""
    for a in range(start, size):
        diagonal = 1 / factor[a, a]
        factor[a, a] = inverse = 1 / np.sqrt(diagonal * diagonal + x[a] * x[a])
        cos, sin = diagonal * inverse, x[a] * inverse
        for b in range(a + 1, size):
            factor[b, a], x[b] = cos * factor[b, a] + sin * x[b], cos * x[b] - sin * factor[b, a]


@compile_subroutine
def _remove_free_row(
    factor: FloatArray, free: IndexArray, size: int, index: int, work: FloatArray
) -> None:
    """Remove ``free[index]`` from the free set and from its factor."""
    for a in range(index, size - 1):
        free[a], work[a] = free[a + 1], factor[a + 1, index]
        for b in range(a + 1):
            factor[a, b] = factor[a + 1, b + (b >= index)]
    _add_outer_product(factor, index, size - 1, work)


@compile_subroutine
def _compute_gram_entry(z: FloatArray, i: int, j: int, k: int) -> float:
    product = 0.0
    for c in range(k):
        product += z[i, c] * z[j, c]
    return 1 + product


@compile_subroutine
def _take_step(
    beta: FloatArray, bounds: FloatArray, free: IndexArray, size: int, d: FloatArray, length: float
) -> int:
    """Add ``length * d`` to the free betas, stopping at a bound. Return its index, or -1."""
    blocking = -1
    for a in range(size):
        distance = bounds[int(d[a] > 0), free[a]] - beta[free[a]]
        if abs(d[a]) > 1e-12 and abs(distance) < length * abs(d[a]):
            length, blocking = abs(distance / d[a]), a
    for a in range(size):
        beta[free[a]] += length * d[a]
    if blocking >= 0:
        beta[free[blocking]] = bounds[int(d[blocking] > 0), free[blocking]]
    return blocking


@compile_inline
def _compute_intercept(beta: FloatArray, bounds: FloatArray, gradient: FloatArray) -> float:
    """Return the midpoint of the optimal intercepts, as LIBSVM does."""
    lower, upper = -np.inf, np.inf
    for i in range(len(beta)):
        if beta[i] < bounds[1, i] - _TOLERANCE and -gradient[i] > lower:
            lower = -gradient[i]
        if beta[i] > bounds[0, i] + _TOLERANCE and -gradient[i] < upper:
            upper = -gradient[i]
    return (lower + upper) / 2


@compile_kernel
def fit_svm_path(
    z: FloatArray, y: FloatArray, weights: FloatArray, ks: IndexArray
) -> tuple[FloatArray, FloatArray]:
    """Fit to the first k columns of z for each k of ``ks``, which ascends.

    ``y`` is +1 or -1, and a row of weight 3 counts as three rows. Return the coefficients, of
    shape (len(ks), n_columns) and zero past k, and the intercepts.
    """
    n, width = z.shape
    capacity, columns = min(n, width + 1) + 1, np.empty((width, n))
    w, intercepts = np.zeros((len(ks), width)), np.empty(len(ks))
    bounds, beta, gradient = np.empty((2, n)), np.zeros(n), np.empty(n)
    for i in range(n):
        limit = y[i] * weights[i]
        bounds[0, i], bounds[1, i] = select_min(limit, 0.0), select_max(limit, 0.0)
        for c in range(width):
            columns[c, i] = z[i, c]
    factor, free = np.empty((capacity, capacity)), np.zeros(capacity, np.intp)
    d, ones = np.empty(capacity), np.empty(capacity)
    factor[0, 0], size, k = 1.0, 1, 0
    for index in range(len(ks)):
        for c in range(k, ks[index]):
            for a in range(size):
                d[a] = z[free[a], c]
            _add_outer_product(factor, 0, size, d)
        k = ks[index]
        for step in range(1000 * (n + 10)):
            for c in range(k):
                w[index, c] = 0.0
            for i in range(n):
                gradient[i] = -y[i]
                if beta[i] != 0:
                    for c in range(k):
                        w[index, c] += beta[i] * z[i, c]
            for c in range(k):
                for i in range(n):
                    gradient[i] += w[index, c] * columns[c, i]

            offset, margin_error = -gradient[free[0]], 0.0
            for a in range(size):
                d[a], ones[a] = -gradient[free[a]] - offset, 1.0
                margin_error = max(margin_error, abs(d[a]))
            if margin_error > _TOLERANCE / 2:
                # Newton's step puts every free row on the margin, keeping sum(beta) = 0.
                _solve_lower(factor, size, d)
                _solve_lower(factor, size, ones)
                projection, norm = 0.0, 0.0
                for a in range(size):
                    projection, norm = projection + d[a] * ones[a], norm + ones[a] * ones[a]
                for a in range(size):
                    d[a] -= projection / norm * ones[a]
                _solve_upper(factor, size, d)
                blocking = _take_step(beta, bounds, free, size, d, 1.0)
                if blocking >= 0:
                    _remove_free_row(factor, free, size, blocking, d)
                    size -= 1
                continue

            row, max_violation = -1, _TOLERANCE
            for i in range(n):
                slope = gradient[i] + offset
                violation = max(slope * (beta[i] > bounds[0, i]), -slope * (beta[i] < bounds[1, i]))
                if violation > max_violation:
                    row, max_violation = i, violation
                    if step > 50 * (n + 10):  # Taking the first violator ends any cycle.
                        break
            if row < 0:
                break
            direction = -1.0 if gradient[row] + offset > 0 else 1.0
            diagonal = _compute_gram_entry(z, row, row, k)
            while True:
                for a in range(size):
                    d[a] = _compute_gram_entry(z, row, free[a], k)
                _solve_lower(factor, size, d)
                residual, free[size] = diagonal, row
                for a in range(size):
                    residual, factor[size, a] = residual - d[a] * d[a], d[a]
                if residual > _RANK_TOLERANCE * diagonal and size <= k:
                    factor[size, size] = 1 / np.sqrt(residual)
                    size += 1
                    break
                # The row depends on the free rows. Moving weight between it and them leaves w
                # unchanged and lowers the objective, until one of them reaches a bound.
                _solve_upper(factor, size, d)
                for a in range(size):
                    d[a] *= -direction
                d[size] = direction
                blocking = _take_step(beta, bounds, free, size + 1, d, np.inf)
                if blocking == size:
                    break
                _remove_free_row(factor, free, size, blocking, d)
                size -= 1
        else:
            raise ArithmeticError("The SVM did not converge.")
        intercepts[index] = _compute_intercept(beta, bounds, gradient)
    return w, intercepts
