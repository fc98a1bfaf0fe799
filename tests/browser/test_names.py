"""Users' text stays text on every page and in every chart."""

import pytest

from bbshare_core import Terms, make_predictions, new_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_predictions
from tests.browser.steps import go_to, settled, visit
from tests.strategies import HOSTILE_NAMES
from tests.support.deals import with_terms

pytestmark = pytest.mark.browser

NAMES = [*HOSTILE_NAMES, "%{x}", "$z$ :smile:"]
PAGES = ["Parties", "Contributions", "Payments", "Guarantee", "Audit", "Scenarios", "Hand-over"]

# Markup that one of the names would have turned into.
RENDERED = """() => [...document.querySelectorAll("b, strong, tspan[style*=bold], .katex")]
    .map(element => element.textContent)
    .filter(text => ["x", "a", "zzz"].includes(text))"""


def test_names_stay_text(page, server):
    made = generate_predictions(len(NAMES), 120, 3)
    predictions = make_predictions(
        made.probabilities, made.labels, parties=NAMES, classes=NAMES[:3]
    )
    terms = Terms(price=100, currency="USD", payments=dict.fromkeys(NAMES, "max"))
    deal = with_terms(new_deal(NAMES[0], predictions, terms), terms, NAMES[1])
    visit(page, f"{server.url}/?deal={Workspace(server.home).create(deal, 'me').id}")
    for title in PAGES:
        go_to(page, title)
        shown = ""
        for tab in range(1 if title == "Parties" else max(1, page.get_by_role("tab").count())):
            if tab:
                page.get_by_role("tab").nth(tab).click()
                settled(page)
            page.wait_for_function(
                """[...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
                    .every(chart => chart.querySelector(".main-svg"))"""
            )
            assert page.evaluate(RENDERED) == [], title
            shown += page.get_by_role("main").text_content()
        assert [name for name in NAMES if name not in shown] == [], title
        assert "😄" not in shown and "&lt;" not in shown and "&#3" not in shown, title
