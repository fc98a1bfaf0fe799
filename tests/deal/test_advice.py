"""Surpluses, best payments and suggested terms."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbshare_core import Terms, new_deal, settle, typed_shares
from bbshare_core.deal.advice import advise
from bbshare_core.deal.changes import AddSuggestion
from bbshare_core.deal.gain_curve import gain_curve
from bbshare_core.deal.surplus import market_of, stakes_of
from bbshare_core.reports.advice_text import verdict
from tests.reference import reference
from tests.strategies import contributions

CASES = reference("worth")["cases"]
measured = st.lists(
    st.tuples(st.integers(1, 400), st.floats(-5, 30).map(lambda x: round(x, 2))), max_size=5
)


def reference_market(case, **terms):
    names = "ABCD"[: len(case["shares"])]
    shares, gains, values, costs = (
        dict(zip(names, case[key], strict=True))
        for key in ("shares", "gains", "point_values", "costs")
    )
    stated = Terms(price=case["price"], currency="USD", free=case["free"], **terms)
    deal = new_deal("Case", typed_shares(shares, case["cases"]), stated)
    curves = {name: gain_curve(points) for name, points in gains.items()}
    return deal, market_of(deal, stakes_of(names, curves, values, costs))


@st.composite
def markets(draw):
    source = draw(contributions(most=4))
    amounts = st.sampled_from([0, 1, 30, 500])
    budgets = draw(st.dictionaries(st.sampled_from(source.parties), amounts))
    terms = Terms(
        price=draw(st.sampled_from([1, 100, 5_000])),
        budgets=budgets,
        free=draw(st.sampled_from([0, 0.3, 1])),
        host_fee=draw(amounts),
    )
    curves = {name: gain_curve(draw(measured)) for name in source.parties}
    values, costs = ({name: draw(amounts) for name in source.parties} for _ in range(2))
    return market_of(
        new_deal("Any", source, terms), stakes_of(source.parties, curves, values, costs)
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    _, market = reference_market(case)
    assert market.stated_play.payments == pytest.approx(case["best_payments"], abs=0.01)
    assert market.stated_play.surpluses == pytest.approx(case["surpluses"], abs=0.01)
    advice = advise(market)
    assert advice.suits_everyone == bool(case["suggested"])
    if case["suggested"]:
        mean = np.exp(np.log(advice.play.surpluses).mean())
        assert mean >= case["suggested"]["mean_surplus_at_least"] - 0.01


@given(measured)
def test_a_curve_is_the_least_concave_rising_one_over_its_points(points):
    curve = gain_curve(points)
    assert (curve.slopes > 0).all() and (np.diff(curve.slopes) < 1e-12).all()
    assert all(curve.at(rows) >= gain - 1e-9 for rows, gain in points)
    assert set(zip(curve.rows, curve.points, strict=True)) <= {(0, 0), *points}


@pytest.mark.parametrize(("top", "rows"), [(10, 95), (50, 98), (0, 0)])
def test_enough_rows_leave_neither_a_point_nor_a_twentieth(top, rows):
    assert gain_curve([(100, top), (400, top)]).enough_rows == rows


@given(markets())
def test_no_other_payment_serves_a_party_better(market):
    """Surpluses come from `settle` here, and so not from the formulas that found the payments."""
    start, best = market.settlement, market.stated_play
    paid = dict(zip(start.parties, best.payments.tolist(), strict=True))

    def surpluses(payments):
        return market.stakes.surpluses(
            settle(start.contributions, replace(start.terms, payments=payments))
        )

    assert surpluses(paid) == pytest.approx(best.surpluses, abs=1e-6)
    for party, name in enumerate(start.parties):
        most = min(start.max_payments[party], start.budgets[party])
        nearby = np.clip(paid[name] + most * np.array([-1e-3, 1e-3]), 0, most)
        for other in (*np.linspace(0, most, 15), *nearby):
            assert surpluses(paid | {name: other})[party] <= best.surpluses[party] + 1e-6


@settings(max_examples=25)
@given(markets())
def test_no_terms_on_another_grid_beat_the_advice(market):
    advice = advise(market)
    others = market.best_play(
        np.geomspace(0.01, 1e7, 301), np.linspace(0, 1, 11)[:, None]
    ).surpluses
    if advice.suits_everyone:
        product = np.where(others.min(axis=-1) > 0, others.prod(axis=-1), 0).max()
        assert advice.play.surpluses.prod() >= product * (1 - 1e-3)
        for low, high in advice.price_ranges():
            ends = [low or advice.price, min(high, 1e12)]
            assert market.best_play(ends, advice.free).surpluses.min() > 0
    else:
        least = others.min(axis=-1).max()
        assert advice.play.surpluses.min() >= least - 1e-3 * abs(least) - 1e-6
    assert verdict(advice).startswith("Everyone" if advice.suits_everyone else "No terms")


def test_a_buyer_that_cannot_be_made_whole_falls_least_short_at_a_token_price():
    deal = new_deal("Two", typed_shares({"A": 0.75, "B": 0.25}, 100), Terms(currency="USD"))
    stakes = stakes_of("AB", {"B": gain_curve([(100, 5)])}, {"B": 1_000}, {"B": 6_000})
    advice = advise(market_of(deal, stakes))
    assert advice.price == 0.01
    assert advice.play.surpluses[1] == pytest.approx(-1_000, abs=0.01)


def test_the_sentence_gives_the_range_or_who_falls_short():
    assert verdict(advise(reference_market(CASES[0])[1])) == (
        "Everyone gains at prices from $50,100 to $130,000, with no free rows; we suggest "
        "$100,000. Some other prices suit everyone too."
    )
    assert "A is $62,800.02 short and D is" in verdict(advise(reference_market(CASES[2])[1]))


@pytest.mark.parametrize("terms", [{}, {"reinvest": True, "budgets": {"A": 500, "D": 20_000}}])
def test_the_suggested_scenario_gives_the_promised_surpluses(terms):
    deal, market = reference_market(CASES[0], host_fee=400, **terms)
    advice = advise(market)
    change = AddSuggestion(deal.chosen.id, advice.price, advice.free, advice.payments)
    taken = change.apply(deal).showing(change.copy_id)
    assert (taken.active, taken.adjustments) == ("Suggested terms", [])
    assert taken.scenarios["First offer"] == deal.terms
    found = market.stakes.surpluses(settle(taken.source, taken.terms))
    assert found == pytest.approx(advice.play.surpluses, abs=0.05) and found.min() > 0
