"""The briefs make a negotiation that is worth having."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.deal.advice import advise, suit_everyone
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import MAX_PRICE, MIN_PRICE
from bbshare_core.exercise.ready_deal import ROLES, opening_market, ready_deal
from bbshare_core.paths import APP_ROOT

BRIEFS = {party: role.entries for party, role in ROLES.items()}
DEAL = ready_deal("Table 1")
MARKET = opening_market(DEAL, BRIEFS)
BIGCITY, TINYTOWN = map(DEAL.source.parties.index, ("Bigcity Motor", "Tinytown Auto"))


def test_every_party_has_real_predictions_and_a_role():
    assert sorted(DEAL.predictions.parties) == sorted(ROLES) and len(ROLES) == 4
    assert DEAL.terms == MARKET.settlement.terms and DEAL.terms.free == 1


def test_the_papers_terms_leave_the_best_party_worse_off_at_any_price():
    drops = np.concatenate([MARKET.highest_prices(party) for party in range(4)])
    prices = np.concatenate([np.geomspace(MIN_PRICE, MAX_PRICE, 20_000), drops])
    assert MARKET.best_play(prices, 1).surpluses[:, BIGCITY].max() < -1_000


def test_the_opening_terms_cost_one_party_dearly_and_tempt_the_others():
    surpluses = MARKET.stakes.surpluses(MARKET.settlement)
    assert surpluses[BIGCITY] < -2_000
    assert (np.delete(surpluses - advise(MARKET).play.surpluses, BIGCITY) > 0).all()


def test_a_table_must_change_both_the_price_and_the_free_part():
    play = MARKET.best_play(DEAL.terms.price, np.linspace(0, 1, 101))
    assert not suit_everyone(MARKET, play).any()


def test_a_wide_region_of_terms_suits_everyone():
    prices, frees = np.arange(8_000, 18_001, 50), np.linspace(0, 0.3, 31)[:, None]
    assert suit_everyone(MARKET, MARKET.best_play(prices, frees)).all()


@pytest.mark.parametrize("price", [10_000, 12_000, 15_000])
@pytest.mark.parametrize("free", [0, 0.1, 0.25])
def test_round_terms_and_roughly_best_payments_suit_everyone(price, free):
    amounts = np.floor(MARKET.best_play(price, free).payments / 250) * 250
    payments = dict(zip(DEAL.source.parties, amounts.tolist(), strict=True))
    terms = replace(DEAL.terms, price=price, free=free, payments=payments)
    assert MARKET.stakes.surpluses(settle(DEAL.source, terms)).min() > 100


def test_the_smallest_insurer_is_held_by_its_budget():
    advice = advise(MARKET)
    rich = {party: brief.edited(budget=None) for party, brief in BRIEFS.items()}
    wanted = opening_market(DEAL, rich).best_play(advice.price, advice.free).payments[TINYTOWN]
    assert advice.play.payments[TINYTOWN] == BRIEFS["Tinytown Auto"].budget < wanted - 1_000


def test_the_manual_gives_the_present_briefs_and_figures():
    manual, advice = (APP_ROOT / "docs" / "teaching.md").read_text("utf-8"), advise(MARKET)
    dollars = replace(DEAL.terms.money, decimals=0)
    opening = MARKET.stakes.surpluses(MARKET.settlement)
    for at, party in enumerate(DEAL.source.parties):
        brief = BRIEFS[party]
        cells = [party, f"{MARKET.settlement.shares[at]:.1%}", f"{ROLES[party].gains[-1]:g}"]
        cells += map(dollars, (brief.point_value, brief.cost, brief.budget))
        cells += (dollars(x[at], signed=True) for x in (opening, advice.play.surpluses))
        assert " | ".join(cells) in manual
    assert f"The suggestion is {dollars(advice.price)} and {advice.free:.0%}." in manual
