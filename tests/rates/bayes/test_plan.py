import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.limiting_game import equalising_rates, has_limit, limiting_gaps
from bbshare_core.rates.bayes.normal import make_prior, standard_prior
from bbshare_core.rates.bayes.plan import Standing, make_plan

SEEDS = st.integers(0, 10**6)


def random_standing(seed):
    rng = np.random.default_rng(seed)
    n, k = rng.integers(2, 7), rng.integers(1, 5)
    roots = rng.normal(size=(n, k, k + 3)) * rng.uniform(0.3, 3, (n, k, 1))
    prior = make_prior(None, np.diag(rng.uniform(0.1, 10, k)))
    return Standing(tuple("ABCDEF"[:n]), roots @ roots.mT, prior, rng.integers(20, 500, n))


def standing_of(fisher, counts):
    fisher = np.array(fisher, dtype=float)
    names = tuple("ABC"[: len(fisher)])
    return Standing(names, fisher, standard_prior(fisher.shape[-1]), np.array(counts))


@given(SEEDS)
def test_the_smallest_top_up_equalises_and_leaves_someone_with_nothing_to_add(seed):
    plan = make_plan(random_standing(seed))
    assert plan.shares_after == pytest.approx(plan.targets, abs=0.005)
    assert (plan.counts_after >= plan.counts_today).all()
    assert plan.extra.min() == 0
    assert plan.lasting


@given(SEEDS)
def test_chosen_shares_are_met_at_the_total_and_the_rates_hold_them_for_a_while(seed):
    today = random_standing(seed)
    standing = Standing(today.parties, today.fisher, today.prior, 0 * today.counts)
    weights = np.random.default_rng(seed).uniform(1, 1.5, len(today.parties))
    plan = make_plan(standing, dict(zip(today.parties, weights, strict=True)), 10**9)
    assert 0 <= plan.counts_after.sum() - 10**9 <= len(weights)
    assert plan.shares_after == pytest.approx(weights / weights.sum(), abs=1e-3)
    assert not plan.lasting
    later = standing.shares_at(plan.counts_after + 10**7 * plan.rates)
    in_proportion = standing.shares_at(plan.counts_after * 1.01)
    assert abs(later - plan.shares_after).max() < abs(in_proportion - plan.shares_after).max() / 5


@given(SEEDS)
def test_rates_equalise_whatever_the_order_of_parties_and_the_units(seed):
    fisher = random_standing(seed).fisher
    rates = equalising_rates(fisher)
    assert rates.sum() == pytest.approx(1)
    assert limiting_gaps(fisher, rates) == pytest.approx(0, abs=1e-10)
    units = np.diag(10.0 ** np.random.default_rng(seed).integers(-8, 8, fisher.shape[-1]))
    rescaled = units @ fisher[::-1] @ units
    assert has_limit(rescaled)
    assert equalising_rates(rescaled) == pytest.approx(rates[::-1], rel=1e-8)


def test_singular_information_has_a_plan_but_no_lasting_rates():
    plan = make_plan(standing_of([[[1, 0], [0, 0]], np.eye(2)], [0, 0]), total=1_000)
    assert plan.counts_after.tolist() == [970, 31]
    assert not plan.lasting
    assert plan.rates[0] > 0.97


def test_a_target_of_zero_means_no_data():
    plan = make_plan(standing_of([1 * np.eye(1)] * 3, [10, 20, 30]), {"A": 1, "B": 1, "C": 0})
    assert plan.counts_after.tolist() == [20, 20, 0]
    assert plan.extra.tolist() == [10, 0, 0]
    assert plan.rates == pytest.approx([0.5, 0.5, 0])
    assert "leaves out the rows of 'C'" in plan.warnings[0]


def test_one_party_can_have_everything():
    plan = make_plan(standing_of([np.eye(2)] * 2, [10, 20]), {"A": 1, "B": 0})
    assert plan.shares_after.tolist() == [1, 0]


def test_a_total_that_would_take_rows_back_is_raised_with_a_warning():
    plan = make_plan(standing_of([np.eye(2)] * 2, [100, 10]), total=150)
    assert plan.counts_after.tolist() == [100, 100]
    assert "cannot be met at 150 rows" in plan.warnings[0]


def test_unequal_and_distant_plans_warn():
    plan = make_plan(standing_of([np.eye(2)] * 2, [100, 100]), {"A": 75, "B": 25})
    assert "hold only at" in plan.warnings[0]
    assert "rough guide" in plan.warnings[1]


@pytest.mark.parametrize(
    ("shares", "total", "cause"),
    [
        ({"A": 99, "B": 1, "C": 0}, None, "out of reach"),
        (None, None, "party 'C': its rows say nothing"),
        ({"A": 1, "B": 1}, None, "none is given for 'C'"),
        ({"A": 1, "B": 1, "C": 0, "D": 1}, None, "no party 'D'"),
        ({"A": -1, "B": 1, "C": 0}, None, "it is -1"),
        ({"A": 0, "B": 0, "C": 0}, None, "all 0"),
        ({"A": 1, "B": 1, "C": 0}, 0, "total rows: it is 0"),
    ],
)
def test_impossible_targets_are_refused(shares, total, cause):
    with pytest.raises(InputError, match=cause):
        make_plan(standing_of([[[1]], [[1]], [[0]]], [100, 100, 100]), shares, total)
