"""The prior over the model's parameters: a product of Dirichlets (section 4.3 of Jurčíček et al. 2011)."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma

from dialog_manager.compiled import Floats, Ints, kernel

# At α = 0.005, 2% of gamma draws are exactly 0 and their logarithm is −∞. At this bound, one in 1e30.
LOG_ALPHA_RANGE = (np.log(0.1), np.log(1e6))


class DirichletPrior:
    """Parameterised by log α, so that α stays positive. The natural gradient is the same direction in α."""

    def __init__(self, log_alpha: Floats, row_sizes: Ints) -> None:
        self.alpha = np.exp(log_alpha)
        self._sizes = row_sizes
        self._totals = np.repeat(np.add.reduceat(self.alpha, np.cumsum(row_sizes) - row_sizes), row_sizes)

    def mean(self) -> Floats:
        return self.alpha / self._totals

    def sample(self, generator: np.random.Generator, count: int) -> Floats:
        """[draw, parameter]."""
        draws = generator.standard_gamma(self.alpha, (count, len(self.alpha)))
        normalise_rows(draws, self._sizes, 0.0)
        return draws

    def score(self, draws: Floats) -> NDArray[np.float64]:
        """∇ log p(τ; α) with respect to log α, which is α (log τ − ψ(α) + ψ(Σα))."""
        score = np.log(draws)
        score -= digamma(self.alpha) - digamma(self._totals)
        score *= self.alpha
        return score


@kernel
def normalise_rows(draws: Floats, row_sizes: Ints, floor: float) -> None:
    """Scale each multinomial of each draw to sum to 1, and then raise what is below the floor."""
    for draw in draws:
        start = 0
        for size in row_sizes:
            total = 0.0
            for at in range(start, start + size):
                total += draw[at]
            for at in range(start, start + size):
                draw[at] = max(draw[at] * (1 / total), floor)
            start += size
