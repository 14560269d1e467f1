"""The critic: ridge regression of returns on score vectors, from sums that workers can add up."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from dialog_manager.compiled import Floats


def design(rows: int, features: int) -> NDArray[np.float32]:
    """Zeros for the features, then a column of ones and a column for the target."""
    matrix = np.zeros((rows, features + 2), np.float32)
    matrix[:, -2] = 1
    return matrix


def moments(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    """The Gram matrix of a filled `design`. It holds the right-hand side and the count as well."""
    return matrix.T @ matrix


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
