"""Every page, and every tab of the pages about money, on every kind of deal."""

import pytest

from bbshare_core import Method, Terms, make_predictions, new_deal, typed_shares
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.navigation import PAGES
from bbshare_core.valuation.generator import generate_predictions
from tests.strategies import HOSTILE_NAMES
from tests.ui.widgets import labelled

MANY = [f"A very long name of the {n}th organisation in this consortium" for n in range(50)]
DEALS = {
    "the first sample": lambda: None,
    "one has everything": lambda: new_deal(
        "d", typed_shares({"a": 1, "b": 0}, cases=1), Terms(payments={"b": "max"})
    ),
    "no labels, equal shares": lambda: new_deal(
        "d", make_predictions([[[0.5, 0.5]]] * 7, parties=HOSTILE_NAMES), Terms(Method("average"))
    ),
    "fifty under the baseline": lambda: new_deal(
        "d",
        make_predictions(generate_predictions(50, 60, 40).probabilities, [1] * 60, parties=MANY),
        Terms(Method("mwu"), 1e9, "JPY", budgets={MANY[0]: 5}, scheme="baseline"),
    ),
}


@pytest.mark.parametrize("deal", DEALS)
@pytest.mark.parametrize("name", PAGES)
def test_every_page_opens(open_page, name, deal):
    app = open_page(name, DEALS[deal]())
    assert app.title[0].value == PAGES[name][0]
    assert not app.error


@pytest.mark.parametrize("deal", DEALS)
@pytest.mark.parametrize(
    ("name", "key"),
    [("parties", "source"), ("payments", "payments view"), ("handover", "handover view")],
)
def test_every_tab_opens(open_page, name, key, deal):
    app = open_page(name, DEALS[deal]())
    for position, title in enumerate([tab.label for tab in app.tabs]):
        app.session_state[key] = title
        app.run()
        assert not app.exception and not app.error, title
        assert app.tabs[position].children, title


def saved(app, home):
    return Workspace(home).load(app.session_state["visit"].draft.id).deal


def submit(app, tab, label):
    app.session_state["source"] = tab
    app.run()
    labelled(app.button, label).click()
    app.session_state["source"] = tab
    return app.run()


def test_generating_or_typing_starts_a_new_deal_at_the_same_price(open_page, home):
    app = submit(open_page("parties"), "Generate", "Generate predictions")
    assert (saved(app, home).source.cases, saved(app, home).terms.currency) == (2000, "USD")
    submit(app, "Type shares", "Start a deal with these shares")
    assert saved(app, home).predictions is None
    assert len(Workspace(home).ids()) == 3


def test_a_bad_input_of_the_bound_is_refused_and_a_good_one_is_kept(open_page, home):
    app = open_page("guarantee")
    for value, mark in ((1e-9, ""), (-1.0, " :orange-badge[edited]")):
        app.session_state["bound inputs"] = True
        labelled(app.run().number_input, f"VC factor c{mark}").set_value(value)
        app.session_state["bound inputs"] = True
        app.run()
    assert "vc dim" in app.error[0].value
    assert saved(app, home).bound_inputs == {"": {"vc_factor": 1e-9}}


def test_deleting_the_last_deal_opens_a_fresh_sample(open_page, home):
    app = open_page("scenarios", new_deal("Mine", typed_shares({"a": 1, "b": 2})))
    labelled(app.button, "Yes, delete the deal").click().run()
    assert saved(app, home).name == "Insurers sample"
    assert len(Workspace(home).ids()) == 1
