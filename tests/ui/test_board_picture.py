import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Terms, new_deal, settle, typed_shares
from bbshare_core.charts.flows import reward_flow_chart, sankey
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.moves import everybody_pays, moved, nobody_pays, slider_caps
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.preview import preview
from tests.strategies import settlements

THREE = typed_shares({"a": 0.2, "b": 0.31, "c": 0.49})


@given(settlements(), st.data())
def test_following_the_slopes_lands_on_the_servers_next_answer(settlement, data):
    held = data.draw(st.integers(0, len(settlement.parties) - 1))
    target = float(slider_caps(settlement)[held]) * data.draw(st.floats(0, 1))
    before = picture(settlement, held, netted=False)
    after = settle(settlement.contributions, moved(settlement, {held: target}))
    ahead = after.payments[held] - settlement.payments[held]
    slack = 10.0**-settlement.terms.money.decimals + 1e-5 * settlement.terms.price
    for key, expected in {"flow": after.flow.ravel(), "payoff": after.net_payoffs}.items():
        slopes = np.array(before["slopes"][key]) if before["slopes"] else 0
        np.testing.assert_allclose(before["values"][key] + slopes * ahead, expected, atol=slack)


def test_the_cap_as_shown_is_the_cap():
    settlement = settle(THREE, Terms(price=1000, currency="USD"))
    assert settlement.max_payments[0] < 473.47
    assert settle(THREE, moved(settlement, {0: 473.47})).reward_rows[0] == 5000


def test_the_buttons_respect_budgets():
    settlement = settle(THREE, Terms(budgets={"a": 0.1}))
    assert not settle(THREE, nobody_pays(settlement)).payments.any()
    assert settle(THREE, everybody_pays(settlement)).limits == ("budget", "maximum", "maximum")


@pytest.mark.parametrize("scheme", ["fair", "baseline"])
def test_when_reinvesting_the_sliders_set_budgets_that_reach_every_row(scheme):
    settlement = settle(THREE, Terms(reinvest=True, scheme=scheme))
    assert moved(settlement, {0: 0.1}).budgets == {"a": 0.1}
    assert settle(THREE, everybody_pays(settlement)).reward_rows.tolist() == [5000] * 3


def test_the_flow_charts_lose_nothing_when_small_parties_are_pooled():
    source = typed_shares({f"p{i}": i + 1 for i in range(50)})
    settlement = settle(source, everybody_pays(settle(source)))
    diagram = sankey(settlement, netted=False).data[0]
    assert len(diagram.node.label) == 24
    assert sum(diagram.link.value) == pytest.approx(settlement.payments.sum())
    bought = sum(sum(bars.x) for bars in reward_flow_chart(settlement).data)
    assert bought == pytest.approx(settlement.allocation.bought_rewards.sum() * 5000, abs=0.1)


def test_a_preview_saves_nothing_and_needs_the_deals_id(home):
    workspace = Workspace(home)
    deal_id = workspace.create(new_deal("d", THREE), "me").id
    shown = preview(json.dumps({"deal": deal_id, "edits": {"0": 0.1}, "held": 0}).encode())
    assert shown["values"]["payoff"][0] == -0.1
    assert workspace.load(deal_id).deal.terms.payments == {}
    for bad in (
        {"deal": "0" * 32},
        {"edits": {"3": 0}},
        {"held": -1},
        {"edits": {"0": 9}},
        {"edits": 1},
    ):
        with pytest.raises(InputError):
            preview(json.dumps({"deal": deal_id, **bad}).encode())
