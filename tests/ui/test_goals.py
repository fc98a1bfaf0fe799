from bbshare_core import Terms, new_deal, settle, typed_shares
from bbshare_core.storage.workspace import Workspace
from tests.ui.widgets import labelled, text

THREE = typed_shares({"a": 0.2, "b": 0.3, "c": 0.5}, cases=1000)


def goals_tab(open_page, **terms):
    app = open_page("payments", new_deal("d", THREE, Terms(price=1000, currency="USD", **terms)))
    return in_goals(app)


def in_goals(app):
    app.session_state["payments view"] = "Goals"
    return app.run()


def stored_rows(home):
    deal = Workspace(home).load(Workspace(home).ids()[0]).deal
    return settle(deal.source, deal.terms).reward_rows[0]


def test_a_goal_is_reached_while_reinvesting(open_page, home):
    app = goals_tab(open_page, reinvest=True, budgets={"b": 100})
    labelled(app.number_input, "Reward rows").set_value(800)
    in_goals(app)
    assert "800 rows for $257.15; it gets 440 free or with its income." in text(app.markdown)
    next(button for button in app.button if button.label.startswith("Add")).click()
    in_goals(app)
    assert stored_rows(home) == 800


def test_a_goal_above_the_budget_offers_only_the_budget(open_page, home):
    app = goals_tab(open_page, budgets={"a": 100}, payments={"a": 0})
    assert "above its budget of $100.00, which gets it 525 rows" in text(app.warning)
    (offer,) = (button for button in app.button if button.label.startswith("Pay"))
    offer.click()
    in_goals(app)
    assert stored_rows(home) == 525 and not app.error
