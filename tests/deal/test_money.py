"""Budgets, reinvesting, the ledger and goal seeking."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Terms, settle, typed_shares
from bbshare_core.deal import goals
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.money import money_in
from tests.reference import reference
from tests.strategies import settlements

SCHEMES = {
    "baseline": {"scheme": "baseline"},
    "own_scheme_reinvesting": {"reinvest": True},
    "own_scheme_no_reinvestment_paying_min_of_budget_and_max": {},
}
THREE = typed_shares({"a": 0.2, "b": 0.3, "c": 0.5}, cases=1000)


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("case", reference("budgets")["additive_cases"], ids=lambda c: c["name"])
def test_reference_budgets(case, scheme):
    source = typed_shares({f"p{i}": share for i, share in enumerate(case["input"]["phi"])})
    budgets = {
        f"p{i}": "max" if b is None else b for i, b in enumerate(case["input"]["net_budget"])
    }
    found = settle(source, Terms(budgets=budgets, **SCHEMES[scheme]))
    expected = case["expected"][scheme]
    close(found.flow, expected["flow_row_pays_column"])
    close(found.payments, expected["gross_paid"])
    close(found.net_payoffs, expected["net_payoff"])
    close(found.rewards, expected["reward"])
    close(found.utilities, expected["utility"])
    close(goals.utility_per_share(found), np.array(expected["utility_over_phi"], dtype=float))
    assert (found.checks["shapley_fairness"].status == "holds") == expected["shapley_fair"]
    if SCHEMES[scheme]:
        close(found.netted_flow, case["expected"]["netted_flow_same_for_both"])


def test_it_says_what_binds_and_what_stays_unspent():
    found = settle(THREE, Terms(price=100, budgets={"a": 10, "b": 50}))
    assert found.limits == ("budget", "maximum", "maximum")
    close(found.unspent[:2], [0, 22])
    assert settle(THREE, Terms(budgets={"a": 0.2}, payments={"a": 0.1})).limits[0] == "choice"


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"budgets": {"a": 0.1}, "payments": {"a": 0.2}}, "above its budget of 0.1"),
        ({"reinvest": True, "payments": {"a": 0.1}}, "cannot be chosen"),
        ({"budgets": {"z": 1}}, "budget of 'z': there is no party 'z'"),
        ({"payments": {"a": -1}}, "Give 0 or more"),
        ({"payments": {"a": float("nan")}}, "Give 0 or more"),
        ({"price": 0}, "price"),
        ({"price": float("nan")}, "price"),
        ({"currency": "DOLLARS"}, "not a currency code"),
        ({"scheme": "other"}, "scheme"),
    ],
)
def test_bad_terms_are_refused(terms, message):
    with pytest.raises(InputError, match=message):
        settle(THREE, Terms(**terms))


@given(settlements(reinvesting=True))
def test_every_ledger_balances_and_its_transfers_settle_it(settlement):
    ledger = ledger_of(settlement)
    unit = 10.0**-ledger.decimals
    assert sum(ledger.net) == 0
    assert (ledger.units >= 0).all() and not ledger.units.diagonal().any()
    noise = settlement.terms.price * 1e-15
    assert np.abs(ledger.units * unit - settlement.flow).max() < unit + noise
    assert (
        np.abs(np.array(ledger.paid, float) - settlement.payments).max() <= 0.501 * unit + 4 * noise
    )
    left = dict(zip(ledger.parties, ledger.net, strict=True))
    for transfer in ledger.transfers:
        assert transfer.amount > 0
        left[transfer.payer] += transfer.amount
        left[transfer.payee] -= transfer.amount
    assert not any(left.values())
    assert len(ledger.transfers) < len(ledger.parties)


@given(settlements(reinvesting=True))
def test_nobody_spends_more_than_its_budget(settlement):
    assert (-settlement.net_payoffs <= settlement.budgets + 1e-9 * settlement.terms.price).all()


def test_the_odd_yen_goes_by_name_whatever_the_order():
    terms = Terms(price=1000, currency="JPY", payments={"a": 100})
    for names in ("abcd", "dcba"):
        ledger = ledger_of(settle(typed_shares({n: int(n != "a") for n in names}), terms))
        assert dict(zip(names, ledger.net, strict=True)) == {"a": -100, "b": 34, "c": 33, "d": 33}


def test_amounts_are_written_as_people_read_them():
    assert money_in("USD", 1)(-1234.5) == "−$1,234.50"
    assert money_in("JPY", 1)(Decimal(300), signed=True) == "+¥300"
    assert money_in("CHF", 1)(-0.001) == "CHF\N{NO-BREAK SPACE}0.00"
    assert money_in(None, 1)(0.70231) == "0.7023"


@given(settlements(), st.data())
def test_the_payment_for_so_many_rows_buys_them(settlement, data):
    party = data.draw(st.integers(0, len(settlement.parties) - 1))
    rows = data.draw(st.integers(settlement.free_rows[party], settlement.contributions.cases))
    payment = goals.payment_for_rows(settlement, party, rows)
    terms = replace(settlement.terms, payments={settlement.parties[party]: payment})
    bought = settle(settlement.contributions, terms).reward_rows[party]
    assert bought >= rows
    if 2 * 10.0**-terms.money.decimals < goals.row_prices(settlement)[party]:
        assert bought == rows


def test_breaking_even():
    payment = goals.break_even(settle(THREE, Terms(payments={"a": 0.4})), 1)
    close(settle(THREE, Terms(payments={"a": 0.4, "b": payment})).net_payoffs[1], 0)
    assert goals.break_even(settle(THREE, Terms(payments={"a": 0.4})), 2) is None


def test_the_exchange_rate_in_words():
    settlement = settle(THREE, Terms(price=10_000, currency="USD"))
    assert [goals.exchange_rate(settlement, i) for i in (0, 2)] == ["$1,000 buys 125 rows", ""]


def test_the_utility_gap_is_one_multiple_of_the_share_gap_but_not_under_the_baseline():
    fair, baseline = goals.both_schemes(settle(THREE, Terms(payments={"a": 0.1})))
    gap = goals.pair_gap(fair, 0, 1)
    close([gap.ratio, gap.lowest_ratio, gap.highest_ratio], [fair.utilities.sum()] * 3)
    gap = goals.pair_gap(baseline, 0, 1)
    assert gap.highest_ratio - gap.lowest_ratio > 0.1


def test_utility_lines_pass_through_real_settlements():
    payments, utilities = goals.utility_lines(settle(THREE, Terms(price=9, payments={"b": 1})), 0)
    for payment, expected in zip(payments, utilities, strict=True):
        close(settle(THREE, Terms(price=9, payments={"a": payment, "b": 1})).utilities, expected)
