import pytest
from playwright.sync_api import expect

from bbshare_core.deal.deal import new_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import make_predictions
from tests.browser.steps import answer, go_to, press, settled, visit

pytestmark = pytest.mark.browser


def test_a_host_tries_a_method_audits_it_and_merges_a_copy(server, page):
    generated = generate_predictions(3, 300, 4)
    names = ["<b>x</b>", "**a**", "2024-01", "東京"]
    source = make_predictions(
        generated.probabilities[[0, 1, 2, 1]], generated.labels, parties=names
    )
    draft = Workspace(server.home).create(new_deal("Copied", source), "owner")
    visit(page, f"{server.url}/contributions?deal={draft.id}")
    expect(page.locator(".ytick text").first).to_have_text("<b>x</b>")
    page.get_by_role("radio", name="optimal").click()
    expect(page.get_by_text("Ensemble accuracy, upper bound")).to_be_visible()
    page.get_by_role("tab", name="Why this share").click()
    expect(page.get_by_text("For comparison only")).to_be_visible()
    settled(page)

    go_to(page, "Audit")
    expect(page.get_by_text("'**a**' and '東京' are copies")).to_be_visible()
    press(page, "Merge into one party")
    answer(page)
    expect(page.get_by_role("button", name="Merge '**a**' and '東京'")).to_be_visible()
    press(page, "Use learned")
    expect(page.get_by_text("This deal already uses it.")).to_be_visible()
