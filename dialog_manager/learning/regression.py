"""The critic: ridge regression of returns on score vectors, from sums that workers can add up."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from dialog_manager.compiled import Floats, Ints, jitable, kernel

_NEGLIGIBLE = 1e-6  # a score below what single precision keeps of its sum, as of an action never taken
_CACHED_ROWS = 64  # of a design, which stay in the processor's cache together


def design(rows: int, features: int) -> NDArray[np.float32]:
    """Zeros for the features, then a column of ones and a column for the target."""
    matrix = np.zeros((rows, features + 2), np.float32)
    matrix[:, -2] = 1
    return matrix


def moments(matrix: NDArray[np.float32], sparse: int = 0) -> NDArray[np.float32]:
    """The Gram matrix of a filled `design`. It holds the right-hand side and the count as well.

    The first `sparse` columns are mostly zeros. Their products are found once, and `mirrored` completes them.
    """
    if not sparse:
        return matrix.T @ matrix
    sums, dense = np.zeros((matrix.shape[1],) * 2, np.float32), matrix[:, sparse:]
    sums[sparse:, sparse:] = dense.T @ dense
    for start in range(0, len(matrix), _CACHED_ROWS):
        _add_products(matrix[start : start + _CACHED_ROWS], sums[:sparse], np.empty(_CACHED_ROWS, np.int64))
    return sums


@kernel
def _add_products(matrix: NDArray[np.float32], sums: NDArray[np.float32], filled: Ints) -> None:
    """sums[i, j] += Σ matrix[row, i] matrix[row, j], for j ≤ i and for the dense j. `filled` is for rows."""
    sparse = len(sums)
    for column in range(sparse):
        count = 0
        for row in range(len(matrix)):
            filled[count] = row
            count += abs(matrix[row, column]) > _NEGLIGIBLE
        _add_rows(matrix, filled[:count], column, 0, sums[column, : column + 1])
        _add_rows(matrix, filled[:count], column, sparse, sums[column, sparse:])


@jitable
def _add_rows(
    matrix: NDArray[np.float32], rows: Ints, column: int, start: int, total: NDArray[np.float32]
) -> None:
    """Each from `start` on, times its entry in `column`. Four at a time: writing `total` costs the most."""
    for at in range(0, len(rows) - 3, 4):
        a, b, c, d = matrix[rows[at]], matrix[rows[at + 1]], matrix[rows[at + 2]], matrix[rows[at + 3]]
        times_a, times_b, times_c, times_d = a[column], b[column], c[column], d[column]
        a, b, c, d = a[start:], b[start:], c[start:], d[start:]
        for j in range(len(total)):
            total[j] += times_a * a[j] + times_b * b[j] + times_c * c[j] + times_d * d[j]
    for at in range(len(rows) - len(rows) % 4, len(rows)):
        a, times_a = matrix[rows[at], start:], matrix[rows[at], column]
        for j in range(len(total)):
            total[j] += times_a * a[j]


def mirrored(sums: NDArray[np.float32], sparse: int) -> NDArray[np.float32]:
    """Sums of `moments`, completed."""
    sums = sums.copy()
    sums[:sparse, :sparse] += np.tril(sums[:sparse, :sparse], -1).T
    sums[sparse:, :sparse] = sums[:sparse, sparse:].T
    return sums


def plain_moments(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """The last two rows of `moments`: all that `plain_gradient` needs, at a small part of the cost."""
    return matrix[:, -2:].T @ matrix


def plain_gradient(sums: NDArray[np.float32]) -> Floats:
    """The covariance of the features with the target: for scores, ∇J with the mean return as its baseline."""
    means, products = sums[-2:] / max(float(sums[-2, -2]), 1.0)
    gradient: Floats = (products - means[-1] * means)[:-2].astype(np.float64)
    return gradient


class Regression:
    """target ≈ w · features + C. With scores as the features, w is the natural gradient F⁻¹∇J."""

    def __init__(self, sums: NDArray[np.float32]) -> None:
        count = max(float(sums[-2, -2]), 1.0)
        means = sums[-2] / count
        covariance = sums / count - np.outer(means, means)
        self.means = means.astype(np.float64)
        self.fisher = covariance[:-2, :-2]
        self.gradient = plain_gradient(sums)

    def weights(self, ridge: float | Floats) -> Floats:
        return self.solve(self.gradient, ridge)

    def solve(self, gradient: Floats, ridge: float | Floats) -> Floats:
        """F⁻¹ times a gradient. NaN if the sums have no solution, which the training loop reports."""
        damped = self.fisher.copy()
        damped[np.diag_indices_from(damped)] += ridge
        try:
            factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            return np.full(len(damped), np.nan)
        return cho_solve(factor, gradient.astype(np.float32), check_finite=False).astype(np.float64)

    def reach(self, direction: Floats, divergence: float) -> float:
        """The multiple of a direction that changes the distribution by this KL divergence."""
        return float(np.sqrt(divergence / max(direction @ (self.fisher @ direction) / 2, 1e-12)))

    def constant(self, weights: Floats) -> float:
        return float(self.means[-1] - self.means[:-2] @ weights)
