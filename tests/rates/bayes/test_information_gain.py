"""The closed form against numerical integration of prior × likelihood, written out here."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.normal import make_prior, standard_prior
from bbshare_core.rates.bayes.planning_game import planning_game
from bbshare_core.rates.bayes.samples import PartySample
from bbshare_core.rates.bayes.valuation import joint_posterior, value_samples

MEAN, COVARIANCE = np.array([0.5, -0.3]), np.array([[2.0, 0.6], [0.6, 1.0]])
PRIOR = make_prior(MEAN, COVARIANCE)


def integrated_gain(log_likelihood):
    """KL(posterior ‖ prior) on a grid; `log_likelihood` takes points (n, 2)."""
    axis = np.linspace(-7, 7, 351)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    log_prior = stats.multivariate_normal(MEAN, COVARIANCE).logpdf(grid)

    def integral(values):
        return integrate.trapezoid(integrate.trapezoid(values.reshape(351, 351), axis), axis)

    log_posterior = log_prior + log_likelihood(grid)
    log_posterior -= log_posterior.max()
    log_posterior -= np.log(integral(np.exp(log_posterior)))
    return integral(np.exp(log_posterior) * (log_posterior - log_prior))


def test_gaussian_mean():
    points, noise = np.array([[1.0, 0], [2, -1], [0.5, 1]]), np.array([[2.0, -0.5], [-0.5, 1]])
    gain = value_samples([PartySample("A", "mean", points, np.zeros(3), noise)], PRIOR).gains[1]
    exact = integrated_gain(
        lambda grid: sum(stats.multivariate_normal(point, noise).logpdf(grid) for point in points)
    )
    assert gain == pytest.approx(exact, abs=1e-7)


def test_linear_regression_of_two_parties_with_different_noise():
    rng = np.random.default_rng(1)
    x, y, deviations = rng.normal(size=(10, 2)), rng.normal(size=10), np.repeat([0.7, 2.0], 5)
    samples = [
        PartySample("A", "linear", x[:5], y[:5], np.array([[0.7**2]])),
        PartySample("B", "linear", x[5:], y[5:], np.array([[2.0**2]])),
    ]
    exact = integrated_gain(lambda grid: stats.norm.logpdf(y, grid @ x.T, deviations).sum(axis=1))
    assert value_samples(samples, PRIOR).gains[3] == pytest.approx(exact, abs=1e-7)


def test_logistic_regression_is_close_at_100_rows():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(100, 2))
    y = (rng.random(100) < special.expit(x @ [1, -0.5])).astype(float)
    exact = integrated_gain(lambda grid: special.log_expit(grid @ x.T * (2 * y - 1)).sum(axis=1))
    gain = value_samples([PartySample("A", "logistic", x, y)], PRIOR).gains[1]
    assert abs(gain - exact) < 0.025


def test_logistic_modes_are_found_from_a_far_and_vague_prior():
    rng = np.random.default_rng(3)
    x = rng.normal(size=(40, 2))
    samples = [
        PartySample("separable", "logistic", x, (x[:, 0] > 0).astype(float)),
        PartySample("opposed", "logistic", x[:30], (x[:30, 0] < 0.3).astype(float)),
    ]
    prior = make_prior([30, -30], 1e4 * np.eye(2))
    for sample, posterior in zip(
        samples, value_samples(samples, prior).own_posteriors, strict=True
    ):
        pull = sample.x.T @ (sample.y - special.expit(sample.x @ posterior.mean))
        assert pull == pytest.approx(prior.precision @ (posterior.mean - prior.mean), abs=1e-6)
        assert posterior.mean == pytest.approx(joint_posterior([sample], prior).mean, rel=1e-5)


def test_the_planning_game_is_the_expected_gain():
    rng, noise, prior = np.random.default_rng(4), np.diag([1.0, 4.0]), standard_prior(2)
    gains = []
    for _ in range(3_000):
        points = rng.normal(size=2) + rng.normal(size=(5, 2)) * [1, 2]
        gains.append(
            value_samples([PartySample("A", "mean", points, points[:, 0], noise)], prior).gains[1]
        )
    expected = planning_game(np.linalg.inv(noise)[None], prior, np.array([5.0]))[1]
    assert np.mean(gains) == pytest.approx(expected, abs=4 * stats.sem(gains))


@pytest.mark.parametrize(
    ("mean", "covariance", "cause"),
    [
        (None, [[1, 2], [2, 1]], "not positive definite"),
        (None, [[1, 1], [1, 1]], "not positive definite"),
        (None, [[-1]], "not positive definite"),
        (None, [[1, 0.5], [0, 1]], "not symmetric"),
        (None, [[1, 0], [0]], "not a square matrix"),
        (None, [[float("nan")]], "not a square matrix"),
        ([0], [[1, 0], [0, 1]], "not a list of 2 numbers"),
    ],
)
def test_a_bad_prior_is_refused(mean, covariance, cause):
    with pytest.raises(InputError, match=cause):
        make_prior(mean, covariance)
