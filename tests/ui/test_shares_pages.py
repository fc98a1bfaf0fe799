import json

import numpy as np
import pytest

from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import Terms
from bbshare_core.paths import APP_ROOT
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.contributions import typed_shares
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import make_predictions
from tests.support.labels import with_labels
from tests.ui.widgets import labelled

GENERATED = generate_predictions(3, 200, 3)
SOURCES = {
    "few labels": with_labels(GENERATED, 30, 0),
    "one label": with_labels(GENERATED, 1, 0),
    "two without labels": make_predictions(GENERATED.probabilities[:2], parties=["<b>x</b>", "0"]),
    "one case": generate_predictions(3, 1, 2),
    "fifty": generate_predictions(50, 30, 3),
}


def stored(app):
    return app.session_state["visit"].draft.deal


def open_tabs(app, key, titles):
    for title in titles:
        app.session_state[key] = title
        app.run()
        assert not app.exception
        assert not app.error
        assert labelled(app.tabs, title).children


@pytest.mark.slow
@pytest.mark.parametrize("name", SOURCES)
def test_every_view_of_contributions_draws(open_page, name):
    app = open_page("contributions", new_deal(name, SOURCES[name]))
    open_tabs(app, "contributions view", [tab.label for tab in app.tabs][-5:])


@pytest.mark.parametrize("name", SOURCES)
def test_every_view_of_the_audit_draws(open_page, name):
    app = open_page("audit", new_deal(name, SOURCES[name]))
    if not app.tabs:
        labelled(app.button, "Run the audit").click().run()
    open_tabs(
        app, "audit view", ["By party", "By method", "A party with no model", "Without a party"]
    )


@pytest.mark.parametrize("page", ["contributions", "audit"])
def test_typed_shares_are_explained(open_page, page):
    app = open_page(page, new_deal("Typed", typed_shares({"A": 1, "B": 3})))
    assert "typed in" in app.main.markdown[0].value
    assert not app.error


def test_a_method_and_its_setting_reach_the_deal_and_the_chart(open_page):
    app = open_page("contributions", new_deal("Made", GENERATED))
    labelled(app.button_group, "Method").set_value("optimal").run()
    labelled(app.number_input, "Regulariser").set_value(0.3).run()
    method = Method("optimal", regulariser=0.3)
    assert stored(app).terms.method == method
    bars = json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]
    np.testing.assert_allclose(bars["x"], settle(GENERATED, Terms(method)).shares)
    assert "upper bound" in app.metric[0].label
    assert app.metric[0].value.startswith("at most")


def test_a_method_that_lowers_a_cap_says_that_the_payment_is_capped(open_page):
    app = open_page("contributions", new_deal("Made", GENERATED, Terms(payments={"Party 1": 0.01})))
    labelled(app.button_group, "Method").set_value("average").run()
    assert stored(app).terms.payments == {"Party 1": 0}
    assert "capped" in app.toast[0].value


def test_merging_copies_changes_the_deal_and_can_be_undone(open_page, home):
    twice = make_predictions(
        GENERATED.probabilities[[0, 1, 2, 1]], GENERATED.labels, parties="ABCD"
    )
    app = open_page("audit", new_deal("Twice", twice, Terms(price=500, payments={"A": "max"})))
    labelled(app.button, "Merge into one party").click().run()
    assert stored(app).source.parties == tuple("ABCD")
    labelled(app.button, "Apply this change").click().run()
    deal = stored(app)
    assert (deal.name, deal.source.parties) == ("Twice", ("A", "B + D", "C"))
    assert (deal.terms.price, deal.terms.payments) == (500, {"A": "max"})
    (deal_id,) = Workspace(home).ids()
    assert Workspace(home).status(deal_id).undo == "Merge 'B' and 'D'"
    assert not any("copies" in warning.value for warning in app.warning)


def test_a_dismissed_flag_no_longer_warns_on_the_audit_or_at_the_handover(open_page, home):
    modest = generate_predictions(3, 200, 3, confidence=0.3)
    twice = make_predictions(modest.probabilities[[0, 1, 1]], modest.labels, parties="ABC")
    app = open_page("handover", new_deal("Twice", twice, Terms(Method("average"))))
    assert labelled(app.metric, "Audit flags").value == "1 open"
    app.switch_page(str(APP_ROOT / "pages" / "audit.py")).run()
    labelled(app.button, "Dismiss the flag").click().run()
    assert "blank" in app.error[0].value
    app.text_area[0].set_value("Agreed *by all*")
    labelled(app.button, "Dismiss the flag").click().run()
    assert not app.warning
    assert any(r"Agreed \*by all\*" in text.value for text in app.markdown)
    (deal_id,) = Workspace(home).ids()
    assert Workspace(home).status(deal_id).undo == "Dismiss the flag on 'B' and 'C'"
    app.switch_page(str(APP_ROOT / "pages" / "handover.py")).run()
    assert labelled(app.metric, "Audit flags").value == "1 dismissed"
    assert not app.warning


def test_the_recommended_method_is_one_click_away(open_page):
    app = open_page("audit", new_deal("Made", GENERATED, Terms(Method("optimal"))))
    labelled(app.button, "Use learned").click().run()
    assert stored(app).terms.method.name == "learned"


def test_a_shared_server_limits_the_number_of_audited_parties(open_page, monkeypatch):
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    app = open_page("audit", new_deal("Fifty", SOURCES["fifty"]))
    assert app.multiselect[0].max_selections == len(app.multiselect[0].value) == 10
