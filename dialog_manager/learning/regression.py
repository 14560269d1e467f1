"""The critic: ridge regression of returns on score vectors, from sums that workers can add up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from dialog_manager.compiled import Floats, Ints, Singles, jitable, kernel

_NEGLIGIBLE = 1e-6  # a score below what single precision keeps of its sum, as of an action never taken
_CACHED_ROWS = 125  # of a design, which stay in the processor's cache together


def design(rows: int, features: int) -> Singles:
    """Zeros for the features, then a column of ones and a column for the target."""
    matrix = np.zeros((rows, features + 2), np.float32)
    matrix[:, -2] = 1
    return matrix


def moments(matrix: Singles) -> Singles:
    """The Gram matrix of a filled `design`. It holds the right-hand side and the count as well."""
    return matrix.T @ matrix


def add_sparse_moments(sparse: Singles, dense: Singles, sums: Singles) -> None:
    """For a design with columns in front that are mostly zeros: add their rows of its `moments`.

    Their products with each other are found once, below the diagonal. `joined` completes them.
    """
    columns = sparse.shape[1]
    lists = _Lists(np.empty((columns, _CACHED_ROWS), np.uint8), *np.empty((2, columns), np.int64))
    for start in range(0, len(sparse), _CACHED_ROWS):
        rows = slice(start, start + _CACHED_ROWS)
        _add_products(sparse[rows], dense[rows], lists, sums)


class _Lists(NamedTuple):
    """Where the sparse columns are not zero."""

    rows: NDArray[np.uint8]
    """[column, entry]."""
    entries: Ints
    """[column]: how many."""
    columns: Ints
    """Working space, for those of one row."""


@kernel
def _add_products(sparse: Singles, dense: Singles, lists: _Lists, sums: Singles) -> None:
    lists.entries[:] = 0
    for row in range(len(sparse)):
        count = 0
        for column in range(len(sums)):
            lists.columns[count] = column
            count += abs(sparse[row, column]) > _NEGLIGIBLE
        for column in lists.columns[:count]:
            lists.rows[column, lists.entries[column]] = row
            lists.entries[column] += 1
    for column in range(len(sums)):
        rows, times = lists.rows[column, : lists.entries[column]], sparse[:, column]
        _add_rows(sparse, rows, times, sums[column, : column + 1])
        _add_rows(dense, rows, times, sums[column, len(sums) :])


@jitable
def _add_rows(
    matrix: Singles,
    rows: NDArray[np.uint8],
    times: Singles,
    total: Singles,
) -> None:
    """total += Σ times[row] matrix[row]. Four at a time, since writing `total` costs the most."""
    for at in range(0, len(rows) - 3, 4):
        a, b, c, d = matrix[rows[at]], matrix[rows[at + 1]], matrix[rows[at + 2]], matrix[rows[at + 3]]
        w, x, y, z = times[rows[at]], times[rows[at + 1]], times[rows[at + 2]], times[rows[at + 3]]
        for j in range(len(total)):
            total[j] += w * a[j] + x * b[j] + y * c[j] + z * d[j]
    for row in rows[len(rows) - len(rows) % 4 :]:
        a, w = matrix[row], times[row]
        for j in range(len(total)):
            total[j] += w * a[j]


def joined(sparse: Singles, dense: Singles) -> Singles:
    """The whole design's `moments`, from the sums of `add_sparse_moments` and the dense part's own."""
    lower, cross = np.hsplit(sparse, [len(sparse)])
    square = lower + lower.T
    np.fill_diagonal(square, lower.diagonal())
    return np.block([[square, cross], [cross.T, dense]])


def plain_moments(matrix: Singles) -> Singles:
    """The last two rows of `moments`: all that `plain_gradient` needs, at a small part of the cost."""
    return matrix[:, -2:].T @ matrix


def plain_gradient(sums: Singles) -> Floats:
    """The covariance of the features with the target: for scores, ∇J with the mean return as its baseline."""
    means, products = sums[-2:] / max(float(sums[-2, -2]), 1.0)
    gradient: Floats = (products - means[-1] * means)[:-2].astype(np.float64)
    return gradient


class Regression:
    """target ≈ w · features + C. With scores as the features, w is the natural gradient F⁻¹∇J."""

    def __init__(self, sums: Singles) -> None:
        count = max(float(sums[-2, -2]), 1.0)
        means = sums[-2] / count
        self.means = means.astype(np.float64)
        self.fisher = sums[:-2, :-2] / count
        self.fisher -= np.outer(means[:-2], means[:-2])
        self.gradient = plain_gradient(sums)

    def weights(self, ridge: float, penalty: Floats | None = None) -> Floats:
        return self.solve(self.gradient, ridge, penalty)

    def solve(self, gradient: Floats, ridge: float, penalty: Floats | None = None) -> Floats:
        """F⁻¹ times a gradient. NaN if the sums have no solution, which the training loop reports.

        The ridge is on the sum of the weights' squares, or for the first ones on the form `penalty`.
        """
        damped, first = self.fisher.copy(), 0
        if penalty is not None:
            first = len(penalty)
            damped[:first, :first] += ridge * penalty
        rest = np.arange(first, len(damped))
        damped[rest, rest] += ridge
        try:
            factor = cho_factor(damped.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            return np.full(len(damped), np.nan)
        return cho_solve(factor, gradient.astype(np.float32), check_finite=False).astype(np.float64)

    def reach(self, direction: Floats, divergence: float) -> float:
        """The multiple of a direction that changes the distribution by this KL divergence."""
        return float(np.sqrt(divergence / max(float(direction @ (self.fisher @ direction)) / 2, 1e-12)))

    def constant(self, weights: Floats) -> float:
        return float(self.means[-1] - self.means[:-2] @ weights)
