"""The prior over the model's parameters: a product of Dirichlets (section 4.3 of Jurčíček et al. 2011)."""

import math

import numpy as np
from scipy.special import digamma

from dialog_manager.compiled import Floats, Ints, Singles, kernel

# At α = 0.005, 2% of gamma draws are exactly 0 and their logarithm is −∞. At this bound, one in 1e30.
LOG_ALPHA_RANGE = (np.log(0.1), np.log(1e6))
_LEAST_LOG = -80  # of a draw that single precision holds


class DirichletPrior:
    """Parameterised by log α, so that α stays positive. The natural gradient is the same direction in α."""

    def __init__(self, log_alpha: Floats, row_sizes: Ints) -> None:
        self.alpha = np.exp(log_alpha)
        self._sizes = row_sizes
        self._totals = np.repeat(np.add.reduceat(self.alpha, np.cumsum(row_sizes) - row_sizes), row_sizes)
        self._mean_log = (digamma(self.alpha) - digamma(self._totals)).astype(np.float32)

    def mean(self) -> Floats:
        return self.alpha / self._totals

    def sample(self, generator: np.random.Generator, count: int) -> Floats:
        """[draw, parameter]."""
        draws = _gammas(generator, self.alpha, count)
        _normalise_rows(draws, self._sizes)
        return draws

    def score(self, draws: Floats) -> Singles:
        """∇ log p(τ; α) with respect to log α, which is α (log τ − ψ(α) + ψ(Σα))."""
        with np.errstate(divide="ignore"):
            score: Singles = np.log(draws, dtype=np.float32)
        faint = np.flatnonzero(score < _LEAST_LOG)
        score.flat[faint] = np.log(draws.flat[faint])
        score -= self._mean_log
        score *= self.alpha.astype(np.float32)
        return score


def _gammas(generator: np.random.Generator, shapes: Floats, count: int) -> Floats:
    """[draw, shape], by the method of Marsaglia and Tsang (2000), at half the cost of numpy's own.

    Each entry gets one try from numbers that are drawn in bulk, and numpy makes good the few that fail.
    """
    small, size = shapes < 1, (count, len(shapes))
    raised, draws = shapes + small, np.empty(size)
    d = raised - 1 / 3
    _try_gammas(d, (9 * d) ** -0.5, _normals(generator, size), _uniforms(generator, size), draws)
    failed = np.flatnonzero(draws < 0)
    draws.flat[failed] = generator.standard_gamma(raised[failed % len(shapes)])
    draws[:, small] *= np.exp(generator.standard_exponential((count, small.sum())) / -shapes[small])
    return draws


def _uniforms(generator: np.random.Generator, size: tuple[int, ...]) -> Singles:
    """Those of `generator.random(size, np.float32)`, which makes them one by one."""
    count = math.prod(size)
    words = generator.bit_generator.random_raw((count + 1) // 2).view(np.uint32)[:count].reshape(size)
    words >>= 8
    uniforms = words.view(np.int32).astype(np.float32)
    uniforms *= 2**-24
    return uniforms


def _normals(generator: np.random.Generator, size: tuple[int, int]) -> Singles:
    """By Box and Muller's method, which numpy can vectorise."""
    pairs = _uniforms(generator, (2, (size[0] + 1) // 2, size[1]))
    radius, angle = np.sqrt(-2 * np.log(1 - pairs[0])), 2 * math.pi * pairs[1]
    np.cos(angle, out=pairs[0])
    np.sin(angle, out=pairs[1])
    pairs *= radius
    return pairs.reshape(-1, size[1])[: size[0]]


@kernel
def _try_gammas(d: Floats, c: Floats, normals: Singles, uniforms: Singles, draws: Floats) -> None:
    """A try that fails gives -1. `d` and `c` are the method's constants for each shape."""
    for draw in range(len(draws)):
        for at in range(len(d)):
            x, u = np.float64(normals[draw, at]), np.float64(uniforms[draw, at])
            root = 1 + c[at] * x
            v = root * root * root
            draws[draw, at] = d[at] * v
            # The remainder of the logarithm's series bounds the test below, and spares nearly all of them.
            if 108 * d[at] * min(1.0, root) * u <= (x * x) * (x * x):
                if v <= 0 or math.log(1 - u) >= x * x / 2 + d[at] * (1 - v + math.log(v)):
                    draws[draw, at] = -1.0


@kernel
def _normalise_rows(draws: Floats, row_sizes: Ints) -> None:
    """Scale each multinomial of each draw to sum to 1."""
    for draw in draws:
        start = 0
        for size in row_sizes:
            total = 0.0
            for at in range(start, start + size):
                total += draw[at]
            for at in range(start, start + size):
                draw[at] *= 1 / total
            start += size
