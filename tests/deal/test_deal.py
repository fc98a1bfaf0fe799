"""Changes to a deal: what the user chose is kept, and what applies is derived."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given

from bbshare_core import InputError, Method, Terms, make_predictions, new_deal, settle, typed_shares
from bbshare_core.deal.changes import (
    DeleteScenario,
    DuplicateScenario,
    RenameScenario,
    ReplaceSource,
    SetBoundInputs,
)
from bbshare_core.deal.comparison import compare
from bbshare_core.deal.term_changes import (
    SetAmounts,
    SetMethod,
    SetPrice,
    SetTerms,
    UseDefaultMethod,
)
from bbshare_core.reports.summary import largest_change
from bbshare_core.valuation.generator import generate_predictions
from tests.strategies import settlements
from tests.support.deals import with_terms

LABELLED = generate_predictions(cases=200)
UNLABELLED = make_predictions(LABELLED.probabilities)


def after(deal, *changes):
    return reduce(lambda deal, change: change.apply(deal), changes, deal)


def shares(renames=None, **values):
    return ReplaceSource(typed_shares(values), renames or {})


@pytest.fixture
def deal():
    first = new_deal("d", typed_shares({"a": 0.25, "b": 0.75}, 600), Terms(price=100))
    return with_terms(first, Terms(price=100, payments={"a": 25}), "Two")


def test_scenarios_are_duplicated_renamed_in_place_and_deleted(deal):
    first, second = (chosen.id for chosen in deal.choices.values())
    renamed = after(deal, RenameScenario(first, " One "), DuplicateScenario(second))
    assert list(renamed.scenarios) == ["One", "Two", "Offer 3"]
    left = after(renamed, DeleteScenario(first), DeleteScenario(second))
    assert (left.active, left.terms.payments) == ("Offer 3", {"a": 25})
    with pytest.raises(InputError, match="only one"):
        after(left, DeleteScenario(left.chosen.id))
    with pytest.raises(InputError, match="deleted"):
        after(left, SetPrice(first, 5))


@pytest.mark.parametrize("name", ["First offer", "  ", "x" * 121])
def test_a_bad_scenario_name_is_refused(deal, name):
    with pytest.raises(InputError, match="scenario name"):
        after(deal, RenameScenario(deal.chosen.id, name))


def test_comparison_gives_each_partys_difference_in_rows_and_money(deal):
    found = compare(deal, ["First offer", "Two"])
    assert found.row_changes.tolist() == [[0, 0], [200, 0]]
    assert found.payoff_changes[1] == pytest.approx([-25, 25])
    assert "for a under “Two”: 200 more rows, and −25.00 in" in largest_change(found)
    assert "the same rows" in largest_change(compare(deal, ["Two", "Two"]))
    with pytest.raises(InputError, match="different currencies"):
        compare(with_terms(deal, Terms(currency="EUR")), ["First offer", "Two"])


def test_a_capped_payment_returns_when_the_cap_does():
    deal = new_deal("d", LABELLED, Terms(payments={"Party 1": 0.1}))
    averaged = after(deal, SetMethod(deal.chosen.id, {"name": "average"}))
    assert averaged.terms.payments == {"Party 1": 0}
    assert averaged.adjustments == [
        "'Party 1' chose to pay 0.1000, which is capped at 0.0000, its maximal payment."
    ]
    assert after(averaged, SetMethod(deal.chosen.id, {"name": "learned"})).terms == deal.terms


def test_a_dropped_partys_amounts_wait_for_it(deal):
    dropped = after(deal, shares(y=0.25, b=0.75))
    assert dropped.terms.payments == {} and "'a' are kept" in dropped.adjustments[0]
    assert after(dropped, shares(a=0.25, b=0.75)).terms.payments == {"a": 25}


def test_amounts_follow_their_parties_through_a_swap_of_names(deal):
    deal = after(
        deal,
        SetAmounts(deal.chosen.id, "budgets", {"b": 2}),
        SetBoundInputs({"a": {"own_rows": 7}}),
    )
    swapped = after(deal, shares({"a": "b", "b": "a"}, b=0.25, a=0.75))
    assert (swapped.terms.payments, swapped.terms.budgets) == ({"b": 25}, {"a": 2})
    assert swapped.bound_inputs == {"b": {"own_rows": 7}}


def test_a_change_built_before_a_renaming_still_finds_its_party_and_scenario(deal):
    late = SetAmounts(deal.chosen.id, "payments", {"a": 7})
    renamings = shares({"a": "x"}, x=1, b=3), shares({"x": "y"}, y=1, b=3)
    deal = after(deal, *renamings, RenameScenario(deal.chosen.id, "Final"))
    assert late.describe(deal) == "Set the payment of 'y' to 7.00 in 'Final'"
    assert after(deal, late).scenarios["Final"].payments == {"y": 7}


def test_payments_are_paused_while_parties_reinvest_and_no_budget_is_invented():
    terms = Terms(price=10_000, payments={"a": 500, "b": 100}, budgets={"a": 4_000})
    deal = new_deal("d", typed_shares({"a": 1, "b": 2, "c": 7}), terms)
    scenario = deal.chosen.id
    reinvesting = after(deal, SetTerms(scenario, {"reinvest": True}))
    assert (reinvesting.terms.payments, reinvesting.terms.budgets) == ({}, {"a": 4_000})
    moved = after(reinvesting, SetAmounts(scenario, "own_money", {"a": "max", "b": 30}))
    assert moved.terms.budgets == {"a": 4_000, "b": 30}
    assert after(moved, SetTerms(scenario, {"reinvest": False})).terms == terms


@given(settlements())
def test_a_new_price_buys_the_same_rows(settlement):
    deal = new_deal("d", settlement.contributions, settlement.terms)
    again = settle(deal.source, after(deal, SetPrice(deal.chosen.id, 42)).terms)
    np.testing.assert_allclose(again.rewards, settlement.rewards, atol=1e-12)


def test_the_default_method_follows_the_labels_but_a_chosen_one_stays():
    deal, add_labels = new_deal("d", UNLABELLED), ReplaceSource(LABELLED)
    assert deal.terms.method.name == "knowledge"
    assert after(deal, add_labels).terms.method.name == "learned"
    by_hand = after(deal, SetMethod(deal.chosen.id, {"name": "knowledge"}), add_labels)
    assert by_hand.terms.method.name == "knowledge"
    assert after(by_hand, UseDefaultMethod(deal.chosen.id)).terms.method.name == "learned"


def test_a_chosen_method_that_needs_labels_waits_for_them():
    deal = new_deal("d", LABELLED, Terms(Method("optimal", tolerance=0.2)))
    without = after(deal, ReplaceSource(UNLABELLED))
    assert without.terms.method.name == "knowledge" and "true labels" in without.adjustments[0]
    assert after(without, ReplaceSource(LABELLED)).terms == deal.terms
