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
    # A budget loses its fraction of a unit, and so do those whom it would have reached.
    slack = (
        1 + np.count_nonzero(settlement.budgets[np.isfinite(settlement.budgets)] / unit % 1)
    ) * unit
    for rounded, exact in (
        (ledger.units * unit, settlement.flow),
        (ledger.paid, settlement.payments),
        (ledger.net, settlement.net_payoffs),
    ):
        assert np.abs(np.array(rounded, float) - exact).max() < slack + 4 * noise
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


@pytest.mark.parametrize("scheme", SCHEMES.values(), ids=SCHEMES)
@pytest.mark.parametrize("digits", [2, 3], ids=["whole cents", "fractions of a cent"])
def test_no_ledger_passes_a_budget_or_moves_money_of_a_party_that_breaks_even(scheme, digits):
    rng = np.random.default_rng(0)
    for _ in range(60):
        shares = {f"p{i}": share for i, share in enumerate(rng.random(rng.integers(3, 12)))}
        budgets = {name: round(500 * rng.random(), digits) for name in shares if rng.random() < 0.6}
        terms = Terms(price=10_000, currency="USD", budgets=budgets, **scheme)
        settlement = settle(typed_shares(shares), terms)
        ledger = ledger_of(settlement)
        net = np.array(ledger.net, float)
        assert ((-net if scheme else np.array(ledger.paid, float)) <= settlement.budgets).all()
        assert not net[np.abs(settlement.net_payoffs) < 1e-9].any()
        if digits == 2:
            assert np.abs(net - settlement.net_payoffs).max() < 0.01
            assert np.abs(np.array(ledger.paid, float) - settlement.payments).max() < 0.01
        backwards = ledger_of(settle(typed_shares(dict(reversed(shares.items()))), terms))
        np.testing.assert_array_equal(backwards.units[::-1, ::-1], ledger.units)


def test_a_party_that_pays_its_income_has_no_transfer():
    source = typed_shares({"a": 1, "b": 2, "c": 3, "d": 7, "e": 11})
    for paid in np.linspace(100, 400, 20).round(2):
        terms = Terms(price=1000, currency="USD", payments={"a": paid, "b": 333.33})
        payments = {**terms.payments, "c": goals.break_even(settle(source, terms), 2)}
        transfers = ledger_of(settle(source, replace(terms, payments=payments))).transfers
        assert transfers and not any("c" in (each.payer, each.payee) for each in transfers)


def test_the_odd_yen_goes_by_name_whatever_the_order():
    terms = Terms(price=1000, currency="JPY", payments={"a": 100})
    for names in ("abcd", "dcba"):
        ledger = ledger_of(settle(typed_shares({n: int(n != "a") for n in names}), terms))
        assert dict(zip(names, ledger.net, strict=True)) == {"a": -100, "b": 34, "c": 33, "d": 33}


def test_currencies_have_the_digits_of_iso_4217():
    digits = {"HUF": 2, "IDR": 2, "COP": 2, "IQD": 3, "JPY": 0, "CLF": 4, "XAU": 2, "ITL": 0}
    assert {code: money_in(code, 1).decimals for code in digits} == digits


def test_a_refusal_gives_a_limit_that_can_be_typed():
    terms = Terms(price=14_467.618, currency="USD", payments={"a": 6944.46})
    with pytest.raises(InputError, match=r"above its maximal payment of \$6,944\.45\. "):
        settle(THREE, terms)
    assert settle(THREE, replace(terms, payments={"a": 6944.45})).reward_rows[0] == 1000


def test_amounts_are_written_as_people_read_them():
    assert money_in("USD", 1)(-1234.5) == "−$1,234.50"
    assert money_in("JPY", 1)(Decimal(300), signed=True) == "+¥300"
    assert money_in("CHF", 1)(-0.001) == "CHF\N{NO-BREAK SPACE}0.00"
    assert money_in(None, 1)(0.70231) == "0.7023"


@given(settlements(reinvesting=True), st.data())
def test_the_payment_for_so_many_rows_buys_them(settlement, data):
    party = data.draw(st.integers(0, len(settlement.parties) - 1))
    terms, unit = settlement.terms, 10.0**-settlement.terms.money.decimals

    def rows_for(amount):
        kind = "budgets" if terms.derives_payments else "payments"
        amounts = {**getattr(terms, kind), settlement.parties[party]: amount}
        paying = replace(terms, **{kind: amounts})
        return settle(settlement.contributions, paying).reward_rows[party]

    rows = data.draw(st.integers(rows_for(0), settlement.contributions.cases))
    payment = goals.payment_for_rows(settlement, party, rows)
    assert goals.rows_for_payment(settlement, party, payment) == rows_for(payment) >= rows
    if rows_for(payment) > rows:
        assert rows_for(max(payment - unit, 0)) < rows


def test_a_goal_buys_exactly_its_rows_where_a_row_costs_just_over_a_cent():
    settlement = settle(typed_shares({"a": 0.2, "b": 0.8}), Terms(price=70, currency="USD"))
    for rows in range(4_100, 4_140):
        payment = goals.payment_for_rows(settlement, 0, rows)
        assert goals.rows_for_payment(settlement, 0, payment) == rows


def test_breaking_even_while_reinvesting():
    settlement = settle(THREE, Terms(budgets={"a": 0.1, "b": 0.01}, reinvest=True))
    assert [goals.break_even(settlement, party) for party in range(3)] == [0, 0, None]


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
