from dataclasses import replace

import pytest

from bbshare_core import InputError, Method, Terms, make_predictions, new_deal, typed_shares
from bbshare_core.deal import deal as deals
from bbshare_core.deal.comparison import compare
from bbshare_core.reports.summary import largest_change
from bbshare_core.valuation.generator import generate_predictions


@pytest.fixture
def deal():
    first = new_deal("d", typed_shares({"a": 0.25, "b": 0.75}, 600), Terms(price=100))
    return deals.with_terms(
        deals.duplicate_scenario(first, "Two"), Terms(price=100, payments={"a": 25})
    )


def test_scenarios_are_duplicated_renamed_in_place_and_deleted(deal):
    renamed = deals.rename_scenario(replace(deal, active="First offer"), " One ")
    assert list(renamed.scenarios) == ["One", "Two"]
    left = deals.delete_scenario(renamed)
    assert (left.active, left.terms.payments) == ("Two", {"a": 25})
    with pytest.raises(InputError, match="only one"):
        deals.delete_scenario(left)


@pytest.mark.parametrize("name", ["First offer", "  ", "x" * 121])
def test_a_bad_scenario_name_is_refused(deal, name):
    with pytest.raises(InputError, match="scenario name"):
        deals.rename_scenario(deal, name)


def test_comparison_gives_each_partys_difference_in_rows_and_money(deal):
    found = compare(deal, ["First offer", "Two"])
    assert found.row_changes.tolist() == [[0, 0], [200, 0]]
    assert found.payoff_changes[1] == pytest.approx([-25, 25])
    assert "for a under “Two”: 200 more rows, and −25.00 in" in largest_change(found)
    assert "the same rows" in largest_change(compare(deal, ["Two", "Two"]))
    with pytest.raises(InputError, match="different currencies"):
        compare(deals.with_terms(deal, Terms(currency="EUR")), ["First offer", "Two"])


def test_new_inputs_keep_payments_and_report_those_that_cannot_stay(deal):
    kept, notes = deals.with_source(deal, typed_shares({"x": 0.25, "b": 0.75}), {"a": "x"})
    assert (kept.terms.payments, notes) == ({"x": 25}, [])
    dropped, notes = deals.with_source(deal, typed_shares({"y": 0.25, "b": 0.75}))
    assert dropped.terms.payments == {}
    assert "'a' were dropped" in notes[0]


def test_the_default_method_follows_the_labels_but_a_chosen_one_stays():
    labelled = generate_predictions()
    unlabelled = make_predictions(labelled.probabilities)
    deal, notes = deals.with_source(new_deal("d", unlabelled), labelled)
    assert deal.terms.method.name == "learned"
    assert "now 'learned'" in notes[0]
    deal, _ = deals.with_source(new_deal("d", unlabelled, Terms(Method("mwu"))), labelled)
    assert deal.terms.method.name == "mwu"
