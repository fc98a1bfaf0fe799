"""What a party does at the table."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest

from bbshare_core.deal.term_changes import SetAmounts, SetFreePart, SetPrice, SetTerms
from bbshare_core.errors import InputError
from bbshare_core.jobs.deal_gains import gains_of
from bbshare_core.negotiation import actions
from bbshare_core.negotiation.actions import MAX_NOTE_LENGTH, Holder
from bbshare_core.negotiation.links import DeadLinkError
from bbshare_core.negotiation.page import seat_page
from bbshare_core.negotiation.party import RefusedError, host_preview
from bbshare_core.storage.deal_file import deal_bytes, read_deal
from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.worth import worth_of
from tests.support.seats import NAMES

PRIVATE = Entries(budget=123.45, point_value=876.54, cost=345.67)


def test_a_token_is_stored_only_as_a_digest_and_holds_nothing_of_the_deal(table, home):
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    names = " ".join(map(str, home.rglob("*")))
    for seat in table.seats:
        assert len(seat.token) == 40 and table.host.deal_id[:8] not in seat.token
        assert seat.token.encode() not in stored and seat.token not in names


def test_renewing_ends_the_old_link_with_its_acceptance_and_entries(table):
    table.seats[0].enter(PRIVATE)
    table.accept(0, 1)
    renewed = Holder(table.host.workspace, table.host.make_link(NAMES[0]))
    with pytest.raises(DeadLinkError):
        table.seats[0].pay(1)
    assert renewed.party().view().table.entries == Entries()
    assert table.accepted == [NAMES[1]]


def test_undo_neither_revives_a_revoked_link_nor_ends_a_new_one(table):
    table.change(SetPrice(table.scenario, 900))
    table.host.revoke(NAMES[0])
    renewed = Holder(table.host.workspace, table.host.make_link(NAMES[1]))
    table.step("undo")
    for dead in table.seats[:2]:
        with pytest.raises(DeadLinkError):
            dead.party()
    assert renewed.party().view().table.offer.price == 1000


def test_a_party_undoes_its_own_moves_and_nobody_elses(table):
    first, second, _ = table.seats
    first.pay(10), first.pay(20), second.pay(30)
    table.change(SetPrice(table.scenario, 2000))
    first.undo()
    assert table.deal.terms.payments == {NAMES[0]: 20, NAMES[1]: 60}
    first.undo()
    assert table.deal.terms.payments == {NAMES[1]: 60} and table.deal.terms.price == 2000
    with pytest.raises(RefusedError, match="no move"):
        first.undo()


def test_moves_made_at_once_all_hold(table):
    table.change(SetFreePart(table.scenario, 0.5))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seat: [seat.pay(x) for x in range(1, 9)], table.seats))
    assert table.deal.terms.payments == dict.fromkeys(NAMES, 8)


@pytest.mark.parametrize("amount", [-1, 1e9, float("nan"), float("inf")])
def test_an_impossible_payment_is_refused(table, amount):
    with pytest.raises(RefusedError, match="Give an amount from 0"):
        table.seats[0].pay(amount)


def test_a_preview_gives_what_the_move_would_and_stores_nothing(table):
    shown = table.seats[0].preview(50).table.offer
    assert table.deal.terms.payments == {}
    table.seats[0].pay(50)
    assert table.seen_by(0).offer == shown and shown.own.pays == 50


def test_nobody_chooses_a_payment_while_parties_reinvest(table):
    table.change(SetTerms(table.scenario, {"reinvest": True}))
    table.seats[0].enter(PRIVATE)
    assert table.seen_by(0).worth.best_payment is None
    assert b'type="range"' not in seat_page(table.seats[0].party().view())
    with pytest.raises(RefusedError):
        table.seats[0].pay(1)


def test_a_private_budget_limits_its_own_slider_and_nothing_else(table):
    table.accept(1)
    before = table.deal.terms, table.seen_by(1)
    table.seats[0].enter(Entries(budget=12))
    assert (table.deal.terms, table.seen_by(1)) == before
    with pytest.raises(RefusedError, match=r"€12\.00, which is your budget"):
        table.seats[0].pay(13)
    table.seats[0].pay(12)
    table.change(SetPrice(table.scenario, 2000))
    assert table.seen_by(0).is_over_budget and table.deal.terms.budgets == {}


def test_entries_stay_out_of_the_history_the_hosts_view_and_the_deal_file_until_shared(table):
    workspace, deal_id = table.host.workspace, table.host.deal_id
    table.seats[0].enter(PRIVATE)

    def hosts():
        preview = seat_page(host_preview(workspace, deal_id, NAMES[0], table.scenario))
        return f"{workspace.revisions(deal_id, 99)} {table.host.overview().seats} {preview}"

    assert not any(str(amount) in hosts() for _, amount in PRIVATE)
    table.seats[0].share()
    assert all(str(amount) in hosts() for _, amount in PRIVATE)
    assert gains_of(workspace, deal_id, table.deal).stakes.budgets[0] == PRIVATE.budget
    assert table.deal.terms.budgets == {}
    assert worth_of(read_deal(BytesIO(deal_bytes(table.deal)), "file")).point_values == {}


@pytest.mark.parametrize(
    "entries",
    [Entries(point_value=v, cost=50, budget=b) for v in (60, 400, 2000) for b in (None, 40)],
)
def test_the_best_payment_is_the_best_of_all_on_the_slider(table, entries):
    table.change(SetFreePart(table.scenario, 0.2))
    table.change(SetAmounts(table.scenario, "payments", {NAMES[1]: 100}))
    table.seats[0].enter(entries)
    seen = table.seen_by(0)
    amounts = [seen.worth.best_payment, *np.linspace(0, seen.most, 9)]
    best, *others = (table.seats[0].preview(x).table.worth.surplus for x in amounts)
    assert best == pytest.approx(seen.worth.best_surplus) and best >= max(others) - 1e-9


def test_the_surplus_is_the_worth_of_the_gain_with_the_payoff_less_the_cost(table):
    table.seats[0].pay(round(table.seen_by(0).most, 2))
    table.seats[0].enter(Entries(point_value=100, cost=30))
    seen = table.seen_by(0)
    assert seen.worth.surplus == pytest.approx(5 * 100 - seen.most - 30)


def test_entries_for_another_currency_are_pointed_out(table):
    table.seats[0].enter(PRIVATE)
    assert not table.seen_by(0).entries_outdated
    table.change(SetTerms(table.scenario, {"currency": "JPY"}))
    assert table.seen_by(0).entries_outdated


def test_a_proposal_waits_for_the_host_unless_it_lets_them_apply(table):
    table.seats[0].propose(500, 40, " <i>Too\n dear</i> ")
    (shown,) = table.seen_by(1).proposals
    assert shown.proposal.note == "<i>Too dear</i>" and table.deal.terms.price == 1000
    assert b"&lt;i&gt;Too dear" in seat_page(table.seats[1].party().view())
    table.seats[0].propose(600, 40, "")
    with pytest.raises(InputError, match="just been changed"):
        table.host.adopt(NAMES[0], shown.proposal)
    table.host.adopt(NAMES[0], table.seen_by(1).proposals[0].proposal)
    assert (table.deal.terms.price, table.deal.terms.free) == (600, 0.4)
    table.host.let_proposals_apply(True)
    table.seats[2].propose(700, 10, "")
    assert (table.deal.terms.price, table.deal.terms.free) == (700, 0.1)


@pytest.mark.parametrize(
    "proposal",
    [
        (0, 50, ""),
        (0.001, 50, ""),
        (5, 101, ""),
        (5, 50, "x" * (MAX_NOTE_LENGTH + 1)),
        (5, 50, "\ud800"),
    ],
)
def test_an_impossible_proposal_is_refused(table, proposal):
    with pytest.raises(RefusedError):
        table.seats[0].propose(*proposal)
    assert table.seen_by(0).proposals == ()


def test_a_seat_that_has_used_its_changes_can_still_accept(table, monkeypatch):
    monkeypatch.setattr(actions, "MAX_CHANGES", 2)
    table.seats[0].pay(1), table.seats[0].pay(2)
    with pytest.raises(RefusedError, match="2 changes"):
        table.seats[0].pay(3)
    table.seats[1].pay(3)
    table.accept(0)
    assert table.accepted == [NAMES[0]]


def test_a_brief_fixes_the_entries_and_binds_the_budget(table):
    table.host.give_brief(NAMES[0], Entries(budget=10, point_value=5), "You are careful.")
    with pytest.raises(RefusedError, match="fixed"):
        table.seats[0].enter(PRIVATE)
    table.seats[0].pay(10)
    table.change(SetPrice(table.scenario, 2000))
    with pytest.raises(RefusedError, match="above your budget"):
        table.accept(0)


def test_sharing_again_withdraws_a_budget_that_was_emptied(table):
    for entries in (PRIVATE, Entries(cost=1)):
        table.seats[0].enter(entries)
        table.seats[0].share()
    assert worth_of(table.deal).budgets == {}
