import pytest
from playwright.sync_api import expect

from bbshare_core import Method, Terms, new_deal
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import board_numbers, go_to, press, type_amount, type_in_grid, visit
from tests.support.agreed_deal import AGREED, complete

pytestmark = pytest.mark.browser


def test_a_host_agrees_on_shares_trades_on_them_and_returns_to_the_measured_ones(server, page):
    workspace = Workspace(server.home)
    deal = new_deal("Pilot", complete(), Terms(Method("majority"), 1000, "EUR"))
    draft = workspace.create(deal, "owner")
    visit(page, f"{server.url}/contributions?deal={draft.id}")
    page.get_by_text("Agree on other shares").click()
    for row, share in enumerate(["40", "35", ""]):
        type_in_grid(page, 270, row, share)
    press(page, "Use these shares")
    expect(page.get_by_text("none is given for '東京'")).to_be_visible()
    type_in_grid(page, 270, 2, "25")
    press(page, "Use these shares")
    expect(page.get_by_text("above the measured share's 95% interval for 'North'")).to_be_visible()
    assert workspace.load(draft.id).deal.terms.shares == AGREED

    go_to(page, "Payments")
    expect(page.get_by_text("Party, agreed share")).to_be_visible()
    type_amount(page, "東京", 281.25)
    assert board_numbers(page)["東京"][:3] == [281.25, 400, -281.25]

    go_to(page, "Contributions")
    press(page, "Return to the measured shares")
    expect(page.get_by_text("contributes most")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("Agreed shares of 25.0% to 40.0% decide")).to_be_visible()
