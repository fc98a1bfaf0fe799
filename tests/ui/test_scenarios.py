"""Comparing scenarios, and finding one's way back to them."""

from bbshare_core import Terms, new_deal, typed_shares
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.storage.workspace import Workspace
from tests.support.deals import with_terms
from tests.ui.tables import tables
from tests.ui.tabs import draft_of, new_tab
from tests.ui.widgets import labelled, press, text


def offers(*currencies):
    """In scenario number n, from 0, party 'a' pays 10 n."""
    deal = new_deal("d", typed_shares({"a": 0.2, "b": 0.8}, 1000), Terms(None, 100, "USD"))
    for number, currency in enumerate(currencies, 1):
        terms = Terms(None, 100, currency, payments={"a": 10 * number})
        deal = with_terms(deal, terms, f"No {number}")
    return deal


def test_the_viewed_fifth_scenario_is_compared_and_the_one_left_out_is_named(open_page):
    app = open_page("scenarios", offers(*["USD"] * 4))
    assert "Rows: No 4" in tables(app)[0]
    assert "Not compared: 'No 3'." in text(app.info)


def test_another_currency_is_compared_in_rows_only(open_page):
    app = open_page("scenarios", offers("USD", "EUR"))
    table = tables(app)[0]
    assert table["Rows: No 2"][0] == "500 (+250)"
    assert table["Net payoff: No 1"][0] == "−$10.00 (−$10.00)"
    assert table["Net payoff: No 2"][0] == "−€20.00"
    assert "currency of 'No 2'" in text(app.info) and not app.error
    assert len(app.get("plotly_chart")) == 2


def test_a_new_tab_opens_the_scenario_last_worked_on(open_page, home):
    first = open_page("scenarios", offers())
    press(first, "Duplicate")
    second = new_tab()
    assert draft_of(second).deal.active == "Offer 2"
    labelled(second.sidebar.selectbox, "Scenario").select("First offer").run()
    assert draft_of(new_tab()).deal.active == "First offer"
    draft, author = draft_of(first), first.session_state["visit"].author
    change = SetAmounts(draft.deal.chosen.id, "payments", {"a": 5}, author=author)
    Workspace(home).apply(draft.id, change)
    first.run(), second.run()
    assert draft_of(new_tab(deal=draft.id)).deal.active == "Offer 2"


def test_a_damaged_record_of_the_visitor_costs_only_that_memory(open_page, home):
    press(open_page("scenarios", offers()), "Duplicate")
    (home / "visitors" / "local.json").write_text("{")
    app = new_tab()
    assert draft_of(app).deal.active == "First offer" and not app.exception
