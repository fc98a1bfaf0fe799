"""Typing into tables, popovers and number fields loses nothing, and invents nothing."""

import pytest
from playwright.sync_api import expect

from bbshare_core import Terms, new_deal, typed_shares
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import go_to, press, settled, type_in_grid, visit

pytestmark = pytest.mark.browser


@pytest.fixture
def chosen(page, server):
    """Open the Payments page, and return a function that reads the stored choices."""
    shares = typed_shares({"a": 0.2, "b": 0.3, "c": 0.5})
    workspace = Workspace(server.home)
    deal = new_deal("Three", shares, Terms(price=1000, currency="USD", free=0.5))
    deal_id = workspace.create(deal, "me").id
    visit(page, f"{server.url}/payments?deal={deal_id}")
    return lambda: workspace.load(deal_id).deal.chosen


def test_a_table_takes_the_entry_typed_after_enter_and_follows_undo(page, chosen):
    press(page, "Budgets")
    type_in_grid(page, 200, 0, "100")
    page.keyboard.press("2")
    editor = page.locator("#portal").locator("textarea, input")
    editor.fill("200", timeout=15_000)
    editor.press("Enter")
    grid = page.get_by_test_id("stDataFrame")
    expect(page.get_by_role("button", name="Undo")).to_contain_text("'b'")
    assert chosen().budgets == {"a": 100, "b": 200}

    settled(page)
    page.keyboard.press("Control+Z")
    expect(grid.get_by_test_id("glide-cell-1-1")).not_to_contain_text("200")
    type_in_grid(page, 200, 2, "300")
    assert chosen().budgets == {"a": 100, "c": 300}


def test_the_price_stays_open_for_the_currency_and_an_emptied_field_changes_nothing(page, chosen):
    press(page, "Price of the ensemble")
    page.get_by_label("Price of the whole ensemble").fill("2000")
    currency = page.get_by_role("combobox", name="Currency")
    currency.click()
    expect(page.get_by_test_id("stPopoverButton").first).to_contain_text("2,000")
    settled(page)
    page.keyboard.press("Control+A")
    page.keyboard.type("EUR")
    page.get_by_role("option", name="EUR").click(timeout=15_000)
    expect(page.get_by_role("button", name="Price of the ensemble")).to_contain_text("€2,000")
    page.locator("h1").click()

    press(page, "Free part")
    field = page.get_by_role("spinbutton", name="Free part")
    field.fill("")
    field.press("Enter")
    settled(page)
    assert (field.input_value(), chosen().free) == ("50", 0.5)


def test_a_popover_that_is_first_opened_after_a_redraw_shows_and_keeps_its_values(page, chosen):
    def redraw(tab):
        page.get_by_role("tab", name=tab).click()
        settled(page)

    redraw("Table")
    press(page, "Price of the ensemble")
    expect(page.get_by_label("Price of the whole ensemble")).to_have_value("1000.00")
    expect(page.get_by_role("combobox", name="Currency")).to_have_value("USD")
    page.keyboard.press("Escape")
    redraw("Flows")
    press(page, "Free part")
    field = page.get_by_role("spinbutton", name="Free part")
    expect(field).to_have_value("50")
    assert (chosen().currency, chosen().price) == ("USD", 1000)

    field.fill("70")
    field.press("Enter")
    expect(page.get_by_role("button", name="Free part: 70%")).to_be_visible()
    page.locator("h1").click()
    press(page, "Undo")
    expect(page.get_by_role("button", name="Free part: 50%")).to_be_visible()
    redraw("Table")
    press(page, "Free part: 50%")
    expect(field).to_have_value("50")
    page.keyboard.press("Escape")
    redraw("Flows")
    assert chosen().free == 0.5


def test_an_old_toast_does_not_return_when_a_dialog_closes(page, server):
    amounts, shares = {"a": 100, "b": 100}, typed_shares({"a": 0.2, "b": 0.3, "c": 0.5})
    deal = new_deal("Capped", shares, Terms(price=1000, payments=amounts, budgets=amounts))
    visit(page, f"{server.url}/payments?deal={Workspace(server.home).create(deal, 'me').id}")
    press(page, "Price of the ensemble")
    page.get_by_label("Price of the whole ensemble").fill("2000")
    page.keyboard.press("Enter")
    toasts = page.get_by_test_id("stToast")
    expect(toasts).to_have_count(2)
    page.locator("h1").click()
    expect(toasts).to_have_count(0, timeout=30_000)
    go_to(page, "Hand-over")
    press(page, "Fill in the blanks")
    page.get_by_label("Host", exact=True).fill("The host")
    press(page, "Save", exact=True)
    assert toasts.count() == 0
