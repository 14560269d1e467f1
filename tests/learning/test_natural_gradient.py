"""The prior and the critic, on problems whose answers are known."""

import numpy as np
import pytest
from scipy import special, stats

from dialog_manager.domain.index import index_of
from dialog_manager.learning.contrasts import Contrasts, Expansion
from dialog_manager.learning.prior import LOG_ALPHA_RANGE, DirichletPrior
from dialog_manager.learning.regression import Regression, add_sparse_moments, design, joined, moments
from dialog_manager.policy.softmax import SoftmaxPolicy

ROWS = np.array([3, 2])


def critic(scores, rewards):
    matrix = design(*scores.shape)
    matrix[:, :-2], matrix[:, -1] = scores, rewards
    half = len(matrix) // 2  # as two workers would
    return Regression(moments(matrix[:half]) + moments(matrix[half:]))


def test_the_priors_score_matches_finite_differences():
    generator = np.random.default_rng(0)
    log_alpha = generator.normal(size=5)
    prior = DirichletPrior(log_alpha, ROWS)
    (draw,) = draws = prior.sample(generator, 1)

    def density(at):
        return stats.dirichlet.logpdf(draw[:3], np.exp(at[:3])) + stats.dirichlet.logpdf(
            draw[3:], np.exp(at[3:])
        )

    numeric = [(density(log_alpha + step) - density(log_alpha - step)) / 2e-6 for step in 1e-6 * np.eye(5)]
    np.testing.assert_allclose(prior.score(draws)[0], numeric, atol=1e-6)


def test_draws_have_the_priors_mean_and_a_finite_score_at_the_smallest_alpha():
    prior = DirichletPrior(np.array([LOG_ALPHA_RANGE[0], 0, 2, LOG_ALPHA_RANGE[0], LOG_ALPHA_RANGE[1]]), ROWS)
    draws = prior.sample(np.random.default_rng(0), 200_000)
    np.testing.assert_allclose(draws.mean(axis=0), prior.mean(), atol=2e-3)
    assert np.isfinite(prior.score(draws)).all() and draws.min() < np.finfo(np.float32).smallest_subnormal


def test_enacs_step_is_the_inverse_fisher_times_the_gradient():
    """Two turns of a bandit with three actions, whose F and ∇J are sums over the nine trajectories."""
    generator, features = np.random.default_rng(0), np.array([[1.0, 0], [0, 1], [-1, 0.5]])
    policy = special.softmax(features @ [0.3, -0.2])
    rewards, one = generator.normal(0, 3, (3, 3)).ravel(), features - policy @ features
    chances, scores = np.outer(policy, policy).ravel(), (one[:, None] + one[None]).reshape(9, 2)
    gradient, fisher = (chances * rewards) @ scores, scores.T @ (chances[:, None] * scores)
    drawn = generator.choice(9, 400_000, p=chances)
    regression = critic(scores[drawn], rewards[drawn])
    np.testing.assert_allclose(regression.gradient, gradient, atol=0.02)
    np.testing.assert_allclose(regression.weights(1e-6), np.linalg.solve(fisher, gradient), atol=0.02)


def test_nbc_finds_the_optimum_from_an_uninformative_prior():
    generator, best, log_alpha = np.random.default_rng(0), np.array([0.7, 0.2, 0.1, 0.35, 0.65]), np.zeros(5)
    for _ in range(100):
        prior = DirichletPrior(log_alpha, ROWS)
        draws = prior.sample(generator, 2000)
        rewards = -20 * ((draws - best) ** 2).sum(axis=1) + generator.normal(0, 0.3, len(draws))
        log_alpha += 0.1 * critic(prior.score(draws), rewards).weights(1e-3)
    assert DirichletPrior(log_alpha, ROWS).mean() == pytest.approx(best, abs=0.02)


@pytest.mark.parametrize("alpha", [0.1, 0.9, 1.0, 3.0, 1e5])
def test_a_draw_of_two_outcomes_is_beta_distributed(alpha):
    prior = DirichletPrior(np.log([alpha, 2.0]), np.array([2]))
    draws = prior.sample(np.random.default_rng(0), 100_001)
    assert stats.kstest(draws[:, 0], stats.beta(alpha, 2.0).cdf).pvalue > 0.01


def test_sparse_columns_give_the_same_moments_as_the_whole_product():
    generator, matrix = np.random.default_rng(0), design(150, 12)
    matrix[:, :-2], matrix[:, -1] = generator.normal(size=(150, 12)), generator.normal(size=150)
    matrix[:, :8] *= generator.random((150, 8)) < np.linspace(0, 0.7, 8)
    (sparse, dense), sums = map(np.ascontiguousarray, np.hsplit(matrix, [8])), np.zeros((8, 14), np.float32)
    add_sparse_moments(sparse, dense, sums)
    np.testing.assert_allclose(joined(sums, moments(dense)), matrix.T @ matrix, atol=1e-4)


def test_contrasts_give_the_step_that_the_policys_own_scores_do(town):
    generator, policy = np.random.default_rng(0), SoftmaxPolicy.create(index_of(town))
    contrasts, actions, rewards = Contrasts.of(policy), len(policy.first_term) - 1, generator.normal(size=200)
    levels = np.ones(len(policy.features), int)
    levels[policy.terms["feature"]] = policy.terms["levels"]
    own, short = (np.zeros((200, width), np.float32) for width in (len(policy.theta), contrasts.width))
    for row in range(200):
        features, taken = generator.integers(levels).astype(np.float32), int(generator.integers(actions))
        probabilities = generator.dirichlet(np.ones(actions)).astype(np.float32)
        policy.add_score(features, probabilities, taken, own[row])
        contrasts.add_score(features, probabilities, taken, short[row])
    expansion, expected, found = Expansion(contrasts), critic(own, rewards), critic(short, rewards)
    np.testing.assert_allclose(expansion.gradient(found.gradient), expected.gradient, atol=1e-5)
    step = expansion.weights(found.weights(0.01, expansion.penalty))
    np.testing.assert_allclose(step, expected.weights(0.01), atol=1e-4)
