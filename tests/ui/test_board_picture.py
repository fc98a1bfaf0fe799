import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Method, Terms, new_deal, typed_shares
from bbshare_core.charts.flows import reward_flow_chart, sankey
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.sync.requests import answer, begin_save, board_of, parsed, quick_answer
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from tests.strategies import settlements

THREE = typed_shares({"a": 0.2, "b": 0.31, "c": 0.49})


def sliders_of(source, terms=None):
    return Sliders(new_deal("d", source, terms))


def all_moved(sliders, to_most):
    return sliders.after(sliders.all_moved(to_most=to_most))


@given(settlements(), st.data())
def test_following_the_slopes_lands_on_the_servers_next_answer(settlement, data):
    sliders = sliders_of(settlement.contributions, settlement.terms)
    held = data.draw(st.integers(0, len(settlement.parties) - 1))
    name, target = settlement.parties[held], float(sliders.caps[held]) * data.draw(st.floats(0, 1))
    before = picture(sliders, name, netted=False)
    after = sliders.after(sliders.moved({name: target})).settlement
    ahead = after.payments[held] - settlement.payments[held]
    slack = 10.0**-settlement.terms.money.decimals + 1e-5 * settlement.terms.price
    for key, expected in {"flow": after.flow.ravel(), "payoff": after.net_payoffs}.items():
        slopes = np.array(before["slopes"][key]) if before["slopes"] else 0
        np.testing.assert_allclose(before["values"][key] + slopes * ahead, expected, atol=slack)
    if before["slopes"]:  # a slider that spans only a few minor units has none
        rows = before["values"]["rewardFlow"] + np.array(before["slopes"]["rewardFlow"]) * ahead
        cases = settlement.contributions.cases
        expected = after.allocation.reward_flow.ravel() * cases
        np.testing.assert_allclose(rows, expected, atol=0.01 + 1e-5 * cases)


def test_the_reward_flow_divides_the_bought_rows_by_share_even_if_money_is_netted():
    sliders = sliders_of(THREE, Terms(price=1000, payments={"a": 160, "b": 69}))
    flow = picture(sliders, None, netted=True)["values"]["rewardFlow"]
    assert flow == [200, 310, 490, 100, 155, 245, 0, 0, 0]


@pytest.mark.parametrize(
    ("scheme", "status", "others"),
    [("fair", "holds", "like every pair"), ("baseline", "fails", "pairs range from")],
)
def test_semi_symmetry_is_judged_when_no_two_shares_are_equal(scheme, status, others):
    sliders = sliders_of(THREE, Terms(reinvest=True, scheme=scheme, budgets={"a": 0.1}))
    shown = picture(sliders, None, netted=False)
    assert {c["title"]: c["status"] for c in shown["checks"]}["Semi-symmetry"] == status
    assert shown["pair"]["closest"] == (1, 0) and others in shown["pair"]["others"]


def test_the_cap_as_shown_is_the_cap():
    sliders = sliders_of(THREE, Terms(price=1000, currency="USD"))
    assert sliders.caps[0] < 473.47
    assert sliders.after(sliders.moved({"a": 473.47})).settlement.reward_rows[0] == 5000


def test_a_capped_payment_says_what_was_chosen():
    sliders = sliders_of(THREE, Terms(price=1000, currency="USD", payments={"a": 2000}))
    note = picture(sliders, None, netted=False)["parties"][0]["note"]
    assert note == "Chose $2,000.00, capped at $473.47"


def test_the_buttons_respect_budgets():
    sliders = sliders_of(THREE, Terms(budgets={"a": 0.1}))
    assert not all_moved(sliders, False).settlement.payments.any()
    assert all_moved(sliders, True).settlement.limits == ("budget", "maximum", "maximum")


@pytest.mark.parametrize("scheme", ["fair", "baseline"])
def test_when_reinvesting_the_sliders_set_own_money_that_reaches_every_row(scheme):
    sliders = sliders_of(THREE, Terms(reinvest=True, scheme=scheme))
    assert sliders.after(sliders.moved({"a": 0.1})).deal.terms.budgets == {"a": 0.1}
    assert all_moved(sliders, True).settlement.reward_rows.tolist() == [5000] * 3


@pytest.mark.parametrize("to_most", [False, True])
def test_when_reinvesting_the_buttons_leave_typed_budgets_alone(to_most):
    moved = all_moved(sliders_of(THREE, Terms(budgets={"a": 0.1}, reinvest=True)), to_most)
    assert moved.deal.chosen.budgets == {"a": 0.1}
    assert moved.amounts[0] == (0.1 if to_most else 0)


def test_the_flow_charts_lose_nothing_when_small_parties_are_pooled():
    source = typed_shares({f"p{i}": i + 1 for i in range(50)})
    settlement = all_moved(sliders_of(source), True).settlement
    diagram = sankey(settlement, netted=False).data[0]
    assert len(diagram.node.label) == 24
    assert sum(diagram.link.value) == pytest.approx(settlement.payments.sum())
    bought = sum(sum(bars.x) for bars in reward_flow_chart(settlement).data)
    assert bought == pytest.approx(settlement.allocation.bought_rewards.sum() * 5000, abs=0.1)


def sent(request):
    return parsed(json.dumps(request).encode())


def connection_to(workspace, draft):
    return sqlite3.connect(workspace.folder(draft.id) / "history.sqlite", isolation_level=None)


def saving(draft, amount=0.1):
    edits, scenario = [[draft.deal.source.parties[0], amount]], draft.deal.chosen.id
    return sent({"action": "save", "deal": draft.id, "scenario": scenario, "edits": edits})


def quickly_answered(draft):
    """The actions that are answered at once, while the server serves nobody else."""
    context = {"deal": draft.id, "scenario": draft.deal.chosen.id}
    requests = [sent(context | {"action": x}) for x in ("status", "preview", "save", "undo")]
    quick = [(request, found) for request in requests if (found := quick_answer(request))]
    assert all(found == answer(request) for request, found in quick)
    return [request.action for request, _ in quick]


def test_only_reads_of_a_small_deal_are_answered_at_once(home):
    many = typed_shares({f"p{number}": 1 for number in range(50)})
    small, large = (Workspace(home).create(new_deal("d", x), "me") for x in (THREE, many))
    assert quickly_answered(small) == ["status", "preview"]
    assert quickly_answered(large) == ["status"]


def test_nothing_that_must_be_loaded_computed_or_waited_for_is_answered_at_once(home):
    workspace = Workspace(home)
    draft = workspace.create(new_deal("d", generate_predictions(3, 40, 2)), "me")
    with closing(connection_to(workspace, draft)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        assert quickly_answered(draft) == []
    assert quickly_answered(draft) == ["status", "preview"]
    combine.cache_clear()
    assert quickly_answered(draft) == ["status"]
    changed = workspace.apply(draft.id, Sliders(draft.deal).all_moved(to_most=True))
    workspace.step(draft.id, "undo", "me", changed.status.undo)
    assert quickly_answered(draft) == []


def test_a_begun_save_is_stored_by_another_thread_once_the_readers_have_left(home):
    workspace = Workspace(home)
    draft, twin = (workspace.create(new_deal("d", THREE), "me") for _ in range(2))
    with closing(connection_to(workspace, draft)) as reader, ThreadPoolExecutor() as pool:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM revisions").fetchall()
        finish = begin_save(saving(draft))
        assert workspace.load(draft.id).status.revision == 1
        finished = pool.submit(finish)
        assert not wait([finished], 0.2).done
        reader.execute("COMMIT")
    assert board_of(finished.result(), saving(draft)) == answer(saving(twin))
    assert workspace.revisions(draft.id)[0].description == "Set the payment of 'a' to 0.1000"


def test_a_save_that_meets_another_waits_its_turn_and_both_count(home):
    workspace = Workspace(home)
    draft = workspace.create(new_deal("d", THREE), "me")
    finish = begin_save(saving(draft))
    assert begin_save(saving(draft, 0.2)) is None
    with ThreadPoolExecutor() as pool:
        second = pool.submit(answer, saving(draft, 0.2))
        finish()
    assert (second.result()["status"]["revision"], second.result()["amounts"][0]) == (3, 0.2)


def test_a_save_that_is_refused_or_abandoned_stores_nothing_and_leaves_no_lock(home):
    workspace = Workspace(home)
    draft = workspace.create(new_deal("d", THREE), "me")
    with pytest.raises(InputError):
        begin_save(saving(draft, -1))
    assert begin_save(saving(draft, 0.2))  # and never finished
    assert begin_save(saving(draft))().status.revision == 2


def test_a_save_is_not_begun_while_any_scenario_has_to_be_valued(home):
    predictions = generate_predictions(3, 40, 2)
    deal = new_deal("d", predictions, Terms(method=Method("majority")))
    deal = replace(deal, scenarios={**deal.scenarios, "B": Terms(method=Method("knowledge"))})
    draft = Workspace(home).create(deal, "me")
    combine.cache_clear()
    combine(predictions, Method("majority"))
    assert begin_save(saving(draft, 0)) is None
    combine(predictions, Method("knowledge"))
    assert begin_save(saving(draft, 0))().status.revision == 1


@given(settlements())
def test_the_fullest_outcome_is_that_of_moving_every_slider_to_its_end(settlement):
    sliders = sliders_of(settlement.contributions, settlement.terms)
    moved = all_moved(sliders, True).settlement
    np.testing.assert_allclose(sliders.fullest().flow, moved.flow, atol=1e-9 * moved.terms.price)


def test_a_preview_saves_nothing_and_needs_the_deals_id(home):
    workspace = Workspace(home)
    draft = workspace.create(new_deal("d", THREE), "me")
    request = {"action": "preview", "deal": draft.id, "scenario": draft.deal.chosen.id}
    shown = answer(sent(request | {"edits": [["a", 0.1]], "held": "a"}))
    assert shown["values"]["payoff"][0] == -0.1
    for action in ("preview", "save"):
        for bad in (
            {"deal": "0" * 32},
            {"scenario": "gone"},
            {"edits": [["z", 0]]},
            {"edits": [["a", 9]]},
            {"edits": [["a", -1]]},
            {"edits": [["a", float("nan")]]},
            {"edits": 1},
        ):
            with pytest.raises(InputError):
                answer(sent(request | {"action": action} | bad))
    assert workspace.status(draft.id) == draft.status
