import re

import pytest

from bbshare_core import Method, Terms, make_predictions, new_deal, settle
from bbshare_core.deal.changes import ReplaceSource
from bbshare_core.deal.deal import new_deal_by_skill
from bbshare_core.paths import APP_ROOT
from bbshare_core.storage.samples import sample_deal
from bbshare_core.valuation.generator import generate_predictions
from tests.support.labels import with_labels
from tests.support.rare_deals import copies_of, joined_by
from tests.ui.tables import tables
from tests.ui.test_shares_pages import open_tabs, stored
from tests.ui.widgets import labelled

RARE = generate_predictions(3, 600, 2, [0.2, 0.3, 0.5], base_rate=0.08)
SOURCES = {
    "two parties": make_predictions(RARE.probabilities[:2], RARE.labels, parties=["<b>", "$1$"]),
    "one positive": make_predictions(RARE.probabilities[:, :30], [1] + [0] * 29),
    "one model": make_predictions(RARE.probabilities[[0, 0]], RARE.labels),
    "constants": make_predictions([[[0.2, 0.3, 0.5]] * 30] * 2, [0, 1, 2] * 10),
    "an unlabelled class": make_predictions(
        generate_predictions(3, 60, 3).probabilities, [0, 1, -1] * 20
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_page_draws_under_skill(open_page, name):
    app = open_page("contributions", new_deal(name, SOURCES[name], Terms(Method("skill"))))
    open_tabs(app, "contributions view", [tab.label for tab in app.tabs])
    for page in ("audit", "payments", "guarantee", "handover", "scenarios"):
        app.switch_page(str(APP_ROOT / "pages" / f"{page}.py")).run()
        assert not app.exception and not app.error


def test_a_deal_takes_skill_as_soon_as_its_labels_suffice():
    deal = new_deal_by_skill("Mine", with_labels(RARE, 5, 0), Terms())
    assert (deal.terms.method.name, deal.adjustments) == ("knowledge", [])
    assert ReplaceSource(RARE).apply(deal).terms.method.name == "skill"
    assert new_deal("Released default", RARE).terms.method.name == "learned"
    assert sample_deal("digits").terms.method.name == "learned"


def test_one_measure_applies_to_every_page_and_changes_no_share(open_page):
    app = open_page("parties")
    assert "AUC" in tables(app)[0]
    labelled(app.selectbox, "Measure").set_value("Log loss").run()
    assert "Log loss" in tables(app)[0] and stored(app).terms == sample_deal().terms
    app.switch_page(str(APP_ROOT / "pages" / "contributions.py")).run()
    assert app.metric[0].label.startswith("Ensemble log loss")
    open_tabs(app, "contributions view", ["Scores"])
    assert len(tables(app)[0]["Log loss"]) == 5
    assert len(app.get("plotly_chart")) == 6


def test_the_explanation_ends_in_the_share_that_is_paid(open_page):
    app = open_page("contributions")
    who_needs_whom, rules = tables(app)
    assert list(rules)[1:5] == ["Shapley", "Leave-one-out", "Banzhaf", "Least core"]
    labelled(app.selectbox, "Party").set_value(rules["Party"][2]).run()
    text = next(m.value for m in app.markdown if "That is its share" in m.value).replace("\\", "")
    assert rules["Shapley"][2] in text and who_needs_whom["Skill alone"][2].rstrip("%") in text


@pytest.mark.parametrize("page", ["contributions", "payments", "handover"])
def test_a_misleading_method_is_one_click_from_skill(open_page, page):
    app = open_page(page, new_deal("Rare", RARE))
    assert "nearly equal" in app.warning[0].value
    labelled(app.button, "Switch to 'skill'").click().run()
    assert stored(app).terms.method.name == "skill"
    assert not any("nearly equal" in warning.value for warning in app.warning)


@pytest.mark.parametrize("page", ["contributions", "payments"])
def test_a_near_copy_is_priced_where_its_share_is_shown(open_page, page):
    twice = joined_by(RARE, copies_of(RARE.probabilities[2])["times 1 ± 5%"])
    app = open_page(page, new_deal("Twice", twice, Terms(Method("skill"))))
    honest = settle(RARE, Terms(Method("skill"))).shares[2]
    held, as_one = map(float, re.findall(r"([\d.]+)%", app.warning[0].value.replace("\\", "")))
    assert held > as_one + 5 and as_one == pytest.approx(100 * honest, abs=0.5)
