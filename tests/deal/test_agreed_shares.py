from dataclasses import replace

import numpy as np
import pytest

from bbshare_core import InputError, Terms, new_deal, settle, typed_shares
from bbshare_core.assurance.agreed import against_measured, sides
from bbshare_core.assurance.audit import audit
from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.deal.goals import both_schemes, break_even
from bbshare_core.deal.term_changes import AgreeShares, SetAmounts, UseMeasuredShares
from bbshare_core.importing.changes import MergeParties
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.sliders import Sliders
from tests.support.agreed_deal import AGREED, agreed_deal, complete

FRACTIONS = pytest.approx([0.4, 0.35, 0.25])


@pytest.mark.parametrize(
    "others",
    [{"payments": {"東京": "max"}, "free": 0.5}, {"reinvest": True}, {"scheme": "baseline"}],
)
def test_money_is_that_of_typed_shares_and_rows_are_those_of_the_method(others):
    source, terms = complete(), Terms(price=100, **others)
    agreed = settle(source, replace(terms, shares=dict(reversed(AGREED.items()))))
    typed, measured = settle(typed_shares(AGREED, source.cases), terms), settle(source, terms)
    for name in ("shares", "reward_rows", "max_payments", "flow"):
        assert getattr(agreed, name) == pytest.approx(getattr(typed, name))
    assert agreed.contributions.ensemble is measured.contributions.ensemble
    assert agreed.measured_shares == pytest.approx(measured.shares)
    assert typed.measured_shares is None


@pytest.mark.parametrize(("scale", "warned"), [(1, False), (0.01, False), (0.2, True)])
def test_only_fractions_and_percentages_are_scaled_silently(scale, warned):
    settlement = settle(complete(), Terms(shares={n: x * scale for n, x in AGREED.items()}))
    assert settlement.shares == FRACTIONS
    assert any("sum to 20, so they were scaled" in w for w in settlement.warnings) == warned


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ({"North": 1}, "none is given for '=South' and '東京'"),
        (AGREED | {"West": 1}, "there is no party 'West'"),
        (AGREED | {"North": -1}, "share of 'North': it is -1"),
        (AGREED | {"North": np.nan}, "it is nan"),
        (AGREED | {"North": "max"}, "it is max"),
        (dict.fromkeys(AGREED, 0), "they sum to 0"),
        (dict.fromkeys(AGREED, 1e308), "they sum to inf"),
    ],
)
def test_shares_that_cannot_apply_are_refused(shares, message):
    deal = agreed_deal()
    with pytest.raises(InputError, match=message):
        settle(deal.source, Terms(shares=shares))
    with pytest.raises(InputError, match=message):
        AgreeShares(deal.chosen.id, shares).apply(deal)


def test_typed_shares_cannot_be_overridden():
    with pytest.raises(InputError, match="no measured ones to replace"):
        settle(typed_shares(AGREED), Terms(shares=AGREED))
    deal = new_deal("Typed", typed_shares(AGREED), Terms(shares=AGREED))
    assert not deal.terms.shares and "paused" in deal.adjustments[0]


def test_caps_sliders_and_goals_follow_the_agreed_shares():
    deal = agreed_deal()
    deal = SetAmounts(deal.chosen.id, "payments", {"東京": 900}).apply(deal)
    assert deal.terms.payments == {"東京": pytest.approx(281.25)}
    assert Sliders(deal).caps == pytest.approx([0, 81.25, 281.25])
    settlement = settle(deal.source, deal.terms)
    assert all(each.shares == FRACTIONS for each in both_schemes(settlement))
    typed = settle(typed_shares(AGREED, 400), replace(deal.terms, shares={}))
    assert break_even(settlement, 1) == break_even(typed, 1)
    assert UseMeasuredShares(deal.chosen.id).apply(deal).terms.payments["東京"] < 100


def test_an_agreed_share_follows_its_renamed_party():
    deal = agreed_deal()
    renamed = replace(deal.source, parties=("=South", "North", "Tokyo"))
    names = dict(zip(AGREED, renamed.parties, strict=True))
    deal = ReplaceSource(renamed, names).apply(deal)
    assert settle(deal.source, deal.terms).shares == FRACTIONS
    late = AgreeShares(deal.chosen.id, {"=South": 1, "North": 1, "東京": 2}).apply(deal)
    assert late.terms.shares["Tokyo"] == 2


def test_an_agreement_is_paused_while_the_parties_are_others():
    deal = agreed_deal()
    two = deal.source.of_parties(np.array([0, 2]))
    dropped = ReplaceSource(two).apply(deal)
    assert (dropped.terms.shares, dropped.chosen.shares) == ({}, AGREED)
    assert "they include '=South', no longer in the deal" in dropped.adjustments[0]
    assert ReplaceSource(deal.source).apply(dropped).terms == deal.terms
    again = AgreeShares(deal.chosen.id, {"North": 1, "東京": 0}).apply(dropped)
    assert settle(two, again.terms).shares.tolist() == [1, 0]
    joined = ReplaceSource(deal.source).apply(again)
    assert not joined.terms.shares and "they leave out '=South'" in joined.adjustments[0]


def test_merging_pauses_an_agreement_and_undo_restores_it(home):
    workspace = Workspace(home)
    draft = workspace.create(agreed_deal(), "me")
    for change in (
        MergeParties(workspace.files(draft.id), ("North", "=South")),
        UseMeasuredShares(draft.deal.chosen.id),
    ):
        workspace.apply(draft.id, change)
        assert not workspace.load(draft.id).deal.terms.shares
        workspace.step(draft.id, "undo", "me", workspace.status(draft.id).undo)
        assert workspace.load(draft.id).deal.terms == draft.deal.terms


def test_agreed_shares_are_compared_with_the_measured_intervals():
    deal = agreed_deal()
    settlement = settle(deal.source, deal.terms)
    assert sides(settlement) == ["above", "below", "below"]
    assert "for 'North', and below it for '=South' and '東京'" in against_measured(settlement)
    same = dict(zip(AGREED, settlement.measured_shares, strict=True))
    settlement = settle(deal.source, replace(deal.terms, shares=same))
    assert against_measured(settlement).startswith("Every agreed share lies within")


def test_the_audit_is_that_of_the_measured_shares_and_says_so():
    deal = agreed_deal()
    agreed, measured = (
        audit(settle(deal.source, replace(deal.terms, shares=shares)), [0])
        for shares in (AGREED, {})
    )
    assert agreed.gains["majority"].money == pytest.approx(measured.gains["majority"].money)
    assert "describe the measured shares" in agreed.notes[0]
    assert agreed.notes[1:] == measured.notes
