from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from bbshare_core import InputError, Method, Terms, settle, typed_shares
from bbshare_core.deal.allocation import allocate
from bbshare_core.deal.checks import CHECKS, nudge, run_checks
from bbshare_core.deal.rewards import reward_order
from bbshare_core.shapley import coalitions, shapley_values
from bbshare_core.valuation.generator import generate_predictions
from tests.reference import reference
from tests.strategies import seeds, settlements


def settled(shares, payments, **terms):
    names = [f"p{i}" for i in range(len(shares))]
    source = typed_shares(dict(zip(names, shares, strict=True)))
    return settle(source, Terms(payments=dict(zip(names, payments, strict=True)), **terms))


@pytest.mark.parametrize("case", reference("sharing")["allocations"], ids=lambda case: case["name"])
def test_reference_allocations(case):
    found = settled(case["shares"], case["payments"])
    for key, values in {
        "max_payment": found.max_payments,
        "reward": found.rewards,
        "net_payoff": found.net_payoffs,
        "utility": found.utilities,
        "flow": found.flow,
    }.items():
        np.testing.assert_allclose(values, case[key], rtol=0, atol=1e-8, err_msg=key)


@given(settlements())
def test_theorem_1_utilities_are_the_shapley_values_of_the_combined_game(settlement):
    shares, a = settlement.shares, settlement.allocation
    gamma = sum(p / (1 - share) for p, share in zip(a.payments, shares, strict=True) if p)
    game = coalitions(len(shares)) @ shares * (1 / shares.max() + gamma)
    np.testing.assert_allclose(a.utilities, shapley_values(game), atol=1e-9)
    np.testing.assert_allclose(a.flow.sum(axis=1), a.payments, atol=1e-12)
    np.testing.assert_allclose(a.reward_flow.sum(axis=1), a.bought_rewards, atol=1e-12)
    assert [key for key, check in settlement.checks.items() if check.status == "fails"] == []


def nudged(values, party, by=0.01):
    return values + by * (np.arange(len(values)) == party)


@pytest.mark.parametrize(
    ("key", "field", "party", "by"),
    [
        ("shapley_fairness", "base_rewards", 1, 0.01),
        ("shapley_fairness", "net_payoffs", 1, 0.01),
        ("payment_rationality", "bought_rewards", 1, -0.1),
        ("weak_efficiency", "base_rewards", 3, -0.01),
        ("weak_efficiency", "payments", 3, 0.01),
        ("payoff_balance", "net_payoffs", 2, 0.01),
        ("dummy_payment", "utilities", 0, 0.01),
        ("dummy_payment", "bought_rewards", 0, 0.01),
        ("semi_symmetry", "utilities", 2, 0.01),
        ("strict_monotonicity", "utilities", 2, 0.01),
        ("payoff_balance", "net_payoffs", 2, np.nan),
    ],
)
def test_each_check_fails_on_a_tampered_allocation(key, field, party, by):
    honest = settled([0, 0.2, 0.2, 0.6], [0.3, 0.2, 0, 0])
    assert {check.status for check in honest.checks.values()} == {"holds"}
    forged = replace(
        honest.allocation, **{field: nudged(getattr(honest.allocation, field), party, by)}
    )
    raised = allocate(forged.shares, forged.payments + nudge(forged))
    check = run_checks(honest.parties, forged, raised)[key]
    assert check.status == "fails"
    assert f"p{party}" in check.parties
    assert not check.deviation <= 1e-3


def test_checks_that_do_not_apply_say_so():
    checks = settled([0.2, 0.3, 0.5], ["max"] * 3).checks
    assert list(checks) == list(CHECKS)
    not_applicable = {key for key, check in checks.items() if check.status == "n/a"}
    assert not_applicable == {"dummy_payment", "semi_symmetry", "strict_monotonicity"}


def test_a_payment_just_above_its_cap_is_the_cap_and_a_larger_one_is_refused():
    assert settled([0.25, 0.75], [500 + 5e-7, 0], price=1000).payments[0] == pytest.approx(
        500, 1e-15
    )
    with pytest.raises(InputError, match=r"payment of 'p0': 500\.01 is above .* of 500\.00\. "):
        settled([0.25, 0.75], [500.01, 0], price=1000)


def test_half_a_row_rounds_up():
    assert settle(typed_shares({"a": 0.1, "b": 0.4}, cases=10)).reward_rows.tolist() == [3, 10]


def test_typed_shares_are_normalised_with_a_warning():
    settlement = settle(typed_shares({"a": 1, "b": 3}))
    assert settlement.shares.tolist() == [0.25, 0.75]
    assert "sum to 4" in settlement.warnings[0]


def test_under_average_a_warning_says_why_nobody_can_pay():
    settlement = settle(generate_predictions(parties=7), Terms(Method("average")))
    assert not settlement.max_payments.any()
    assert "'average' gives every party the same share" in settlement.warnings[-1]


@given(seeds)
def test_the_reward_order_is_a_permutation_that_ignores_the_order_of_rows(seed):
    ids = np.array([f"case {i}" for i in range(40)])
    shuffled = np.random.default_rng(seed).permutation(ids)
    handed_out = ids[reward_order(ids.tolist(), seed)]
    assert sorted(handed_out) == sorted(ids)
    assert handed_out.tolist() == shuffled[reward_order(shuffled.tolist(), seed)].tolist()
    assert handed_out.tolist() != ids[reward_order(ids.tolist(), seed + 1)].tolist()
