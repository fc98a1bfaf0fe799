import numpy as np
import pytest

from bbshare_core.rates.bayes.limiting_game import (
    determinant_rule_rates,
    equalising_rates,
    gaps,
    limiting_game,
    limiting_gaps,
)
from bbshare_core.rates.bayes.normal import make_prior
from bbshare_core.rates.bayes.online import next_counts
from bbshare_core.rates.bayes.plan import Standing
from bbshare_core.rates.bayes.planning_game import (
    counts_for_total,
    planning_game,
    smallest_top_up,
)
from bbshare_core.rates.bayes.samples import PartySample
from bbshare_core.rates.bayes.valuation import estimate_fisher, value_samples
from bbshare_core.shapley import shapley_values
from tests.reference import reference


def cases(section):
    listed = reference("bayes")[section]
    return pytest.mark.parametrize(
        ("given", "expected"),
        [pytest.param(c["input"], c["expected"], id=c["name"]) for c in listed],
    )


def assert_all(expected, **found):
    """Every expected value is compared, so none can be forgotten."""
    assert set(found) == set(expected)
    for key, value in expected.items():
        assert found[key] == pytest.approx(np.array(value), abs=1e-7, rel=1e-6), key


def prior_of(given):
    return make_prior(given.get("prior_mean"), given["prior_cov"])


def floats(given, *keys):
    return [np.array(given[key], dtype=float) for key in keys]


def assert_conjugate(expected, valuation):
    assert_all(
        expected,
        value_by_bitmask=valuation.gains,
        shapley=valuation.shapley,
        grand_posterior_mean=valuation.joint_posterior.mean,
        grand_posterior_cov=valuation.joint_posterior.covariance,
    )


@cases("gaussian_mean")
def test_gaussian_mean(given, expected):
    samples = []
    for party in given["parties"]:
        points, noise = floats(party, "observations", "noise_cov")
        points = points.reshape(-1, len(noise))
        samples.append(PartySample("", "mean", points, np.zeros(len(points)), noise))
    assert_conjugate(expected, value_samples(samples, prior_of(given)))


@cases("linear_regression")
def test_linear_regression(given, expected):
    samples = [
        PartySample("", "linear", *floats(party, "X", "y"), np.array([[party["noise_variance"]]]))
        for party in given["parties"]
    ]
    assert_conjugate(expected, value_samples(samples, prior_of(given)))


@cases("logistic_laplace")
def test_logistic_regression(given, expected):
    samples = [PartySample("", "logistic", *floats(party, "X", "y")) for party in given["parties"]]
    prior = prior_of(given)
    valuation = value_samples(samples, prior)
    assert_all(
        expected,
        value_by_bitmask=valuation.gains,
        shapley=valuation.shapley,
        grand_map=valuation.joint_posterior.mean,
        fisher_score_outer_product_at_grand_map=estimate_fisher(samples, prior, "scores"),
        fisher_model_based_at_grand_map=estimate_fisher(samples, prior, "model"),
    )


@cases("limiting_game_and_rates")
def test_limiting_game_and_rates(given, expected):
    fisher = np.array(given["fisher"])
    game, rule = limiting_game(fisher, np.ones(len(fisher))), determinant_rule_rates(fisher)
    assert_all(
        expected,
        value_by_bitmask_at_one_point_each=game,
        shapley_at_one_point_each=shapley_values(game),
        determinant_rule_rates=rule,
        shapley_minus_mean_under_determinant_rule=limiting_gaps(fisher, rule),
        equalising_rates=equalising_rates(fisher),
    )


@cases("target_gaps")
def test_target_gaps(given, expected):
    fisher, wanted = floats(given, "fisher", "target_shapley_minus_mean")
    assert_all(expected, rates=equalising_rates(fisher, wanted))


@cases("planning_game")
def test_planning_game(given, expected):
    fisher, counts = floats(given, "fisher", "counts")
    game = planning_game(fisher, prior_of(given), counts)
    shares = Standing((), fisher, prior_of(given), counts).shares_at(counts)
    assert_all(expected, value_by_bitmask=game, shapley=shapley_values(game), shares=shares)


@cases("counts_for_target_shares")
def test_counts_for_target_shares(given, expected):
    (fisher, shares), prior = floats(given, "fisher", "target_shares"), prior_of(given)
    counts = counts_for_total(fisher, prior, shares, given["total_count"])
    assert_all(expected, counts=counts, grand_value=planning_game(fisher, prior, counts)[-1])


@cases("smallest_top_up")
def test_smallest_top_up(given, expected):
    fisher, shares, have = floats(given, "fisher", "target_shares", "counts_already_supplied")
    counts = smallest_top_up(fisher, prior_of(given), shares, have)
    value = planning_game(fisher, prior_of(given), counts)[-1]
    assert_all(expected, final_counts=counts, extra_counts=counts - have, grand_value=value)


@cases("online_steps_with_fixed_rates")
def test_online_steps(given, expected):
    counts, rates = np.array(given["start_counts"]), np.array(given["rates"])
    for after in expected["counts_after_each_round"]:
        counts = next_counts(counts, rates, given["leader_increment"], given["max_increment"])
        assert counts.tolist() == after


@cases("noise_free_convergence")
def test_noise_free_convergence(given, expected):
    fisher, theta = floats(given, "fisher", "theta")
    for step in expected["by_count"]:
        points = np.tile(theta, (step["count_each"], 1))
        samples = [
            PartySample("", "mean", points, points[:, 0], np.linalg.inv(one)) for one in fisher
        ]
        shapley = value_samples(samples, prior_of(given)).shapley
        assert_all(step, count_each=len(points), shapley=shapley, shapley_minus_mean=gaps(shapley))
    limit = limiting_gaps(fisher, np.ones(len(fisher)))
    assert limit == pytest.approx(expected["limit_shapley_minus_mean"], abs=1e-7)
