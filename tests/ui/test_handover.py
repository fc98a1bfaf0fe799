from datetime import date

from bbshare_core import Terms, new_deal, typed_shares
from bbshare_core.deal.agreement import Agreement
from bbshare_core.deal.changes import SetAgreement
from bbshare_core.storage.workspace import Workspace
from tests.ui.widgets import labelled, press, text


def test_the_term_sheet_is_filled_in_on_the_page(open_page, home):
    app = open_page("handover", new_deal("d", typed_shares({"a": 1, "b": 3})))
    assert labelled(app.metric, "Term sheet").value == "4 blanks to fill in"
    press(app, "Fill in the blanks")
    labelled(app.text_input, "Host").set_value("Not this")
    press(app, "Cancel")
    press(app, "Fill in the blanks")
    assert labelled(app.text_input, "Host").value == ""
    (deal_id,) = Workspace(home).ids()
    Workspace(home).apply(deal_id, SetAgreement({"task": "Fraud"}))  # in another tab
    labelled(app.text_input, "Host").set_value("  The  Exchange ")
    app.date_input[0].set_value(date(2031, 3, 1))
    labelled(app.radio, "Passing rows on").set_value("group")
    app.text_area[0].set_value("One.\n\nTwo.")
    press(app, "Save")
    assert labelled(app.metric, "Term sheet").value == "Complete"
    stored = Workspace(home).load(deal_id).deal.agreement
    assert stored == Agreement("The Exchange", "Fraud", date(2031, 3, 1), "group", ("One.", "Two."))


def test_a_failing_check_is_mentioned(open_page):
    source = typed_shares({"a": 1, "b": 2, "c": 5})
    assert not open_page("handover", new_deal("d", source)).warning
    unfair = new_deal("d", source, Terms(budgets={"a": 0.1}, scheme="baseline"))
    assert "fail a fairness check" in text(open_page("handover", unfair).warning)
