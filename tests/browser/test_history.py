"""What users chose stays chosen: across methods, files, tabs, reloads and Undo."""

import pytest
from playwright.sync_api import expect

from bbshare_core import Terms, new_deal, settle, typed_shares
from bbshare_core.deal.changes import DeleteScenario
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.navigation import PAGES
from bbshare_core.valuation.generator import generate_predictions
from tests.browser.steps import (
    answer,
    board_numbers,
    board_settled,
    choose,
    download,
    go_to,
    grab_and_move,
    press,
    settled,
    type_amount,
    type_in_grid,
    upload,
    visit,
)
from tests.importing.samples import csv
from tests.support.deals import uploaded_deal, with_terms

pytestmark = pytest.mark.browser

MADE = generate_predictions(4, 120, 4, seed=2)
NAMES = ("Ash", "Birch", "Cedar", "Dogwood")
SHARES = typed_shares({"a": 0.1, "b": 0.2, "c": 0.7})
DOLLARS = Terms(price=10_000, currency="USD")


def party_file(party, order=slice(None), ids=True):
    columns = {f"p{k}": MADE.probabilities[party, order, k] for k in range(4)}
    return csv({"id": MADE.case_ids[order], **columns} if ids else columns).encode()


BACKWARDS = slice(None, None, -1)
FILES = {f"{name}.csv": party_file(party) for party, name in enumerate(NAMES)}
LABELS = {"labels.csv": csv({"id": MADE.case_ids, "label": MADE.labels}).encode()}


@pytest.fixture
def start(page, server):
    """Open a page on a deal or on uploaded files, and return a function that loads the deal."""
    workspace = Workspace(server.home)

    def open_deal(deal, name="payments"):
        uploaded = isinstance(deal, dict)
        draft = uploaded_deal(workspace, deal, DOLLARS) if uploaded else workspace.create(deal, "")
        visit(page, f"{server.url}/{name}?deal={draft.id}")
        return lambda: workspace.load(draft.id).deal

    return open_deal


def second_tab(page, *, watching=True):
    """Without `watching`, the tab never learns of changes by itself, and so stays out of date."""

    def drop_polls(route):
        route.abort() if '"action":"status"' in route.request.post_data else route.continue_()

    other = page.context.new_page()
    if not watching:
        other.route("**/deal-sync", drop_polls)
    visit(other, page.url)
    return other


def history_button(page, name):
    return page.get_by_role("group", name="History").locator(f"[value={name.lower()}]")


def choose_method(page, name):
    page.get_by_role("radio", name=name, exact=True).click()
    settled(page)


def toast(page, text):
    return page.get_by_test_id("stToast").filter(has_text=text)


def test_payments_return_with_the_first_method(page, start):
    start(new_deal("d", MADE, DOLLARS))
    type_amount(page, "Party 1", 200)
    before = board_numbers(page)
    go_to(page, "Contributions")
    choose_method(page, "average")
    go_to(page, "Payments")
    expect(page.get_by_text("Chose $200.00, capped at $0.00")).to_be_visible()
    go_to(page, "Contributions")
    choose_method(page, "learned")
    go_to(page, "Payments")
    assert board_numbers(page) == before


def test_payments_return_with_the_corrected_file_and_every_step_can_be_undone(page, start):
    stored = start(FILES | LABELS)
    for name, cap in zip(NAMES, settle(stored().source, DOLLARS).max_payments, strict=True):
        if cap:
            type_amount(page, name, int(cap))
    before = stored()
    go_to(page, "Parties")
    choose(page, "Check or correct a file", "Dogwood")
    upload(page, "Replace this file", {"mixed.csv": party_file(3, BACKWARDS, ids=False)})
    answer(page)
    expect(history_button(page, "Undo")).to_contain_text("'Dogwood' with 'mixed.csv'")
    settled(page)
    cut = stored().terms
    assert sum(cut.payments.values()) < sum(before.terms.payments.values())
    upload(page, "Replace this file", {"fixed.csv": FILES["Dogwood.csv"]})
    answer(page)
    expect(history_button(page, "Undo")).to_contain_text("fixed.csv")
    assert stored().terms == before.terms
    for terms in (cut, before.terms):
        history_button(page, "Undo").click()
        settled(page)
        assert stored().terms == terms


def test_a_dropped_party_gets_its_payment_back(page, start):
    stored = start(FILES | LABELS)
    type_amount(page, "Ash", 150)
    go_to(page, "Parties")
    press(page, "Drop this party")
    answer(page)
    assert "Ash" not in stored().source.parties
    press(page, "Bring back Ash")
    answer(page)
    assert stored().terms.payments == {"Ash": 150}


def test_a_renamed_typed_party_keeps_its_payment(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS))
    type_amount(page, "a", 150)
    go_to(page, "Parties")
    page.get_by_role("tab", name="Type shares").click()
    settled(page)
    type_in_grid(page, x=120, row=0, text="Alder")
    press(page, "Update this deal")
    assert stored().terms.payments == {"Alder": 150}


def test_reinvesting_on_and_off_leaves_payments_and_budgets_as_typed(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS))

    def spend(how):
        press(page, "Budgets:")
        page.get_by_text(how, exact=True).click()
        settled(page)
        page.keyboard.press("Escape")

    press(page, "Budgets:")
    type_in_grid(page, x=200, row=0, text="4000")
    page.locator("h1").click()
    type_amount(page, "a", 500)
    type_amount(page, "b", 100)
    spend("Reinvesting")
    for button, own_money in (("Nobody pays", 0), ("Everybody pays the most", 4_000)):
        press(page, button)
        assert board_numbers(page)["a"][0] == own_money
    spend("Chosen payments")
    assert (stored().terms.payments, stored().terms.budgets) == ({"a": 500, "b": 100}, {"a": 4_000})
    assert board_numbers(page)["a"][0] == 500


def test_a_method_chosen_by_hand_stays_when_labels_are_added(page, start):
    stored = start(FILES, "contributions")
    choose_method(page, "majority")
    choose_method(page, "knowledge")
    go_to(page, "Parties")
    upload(page, "Add a party or labels", LABELS)
    expect(history_button(page, "Undo")).to_contain_text("Upload 'labels.csv'")
    assert (stored().source.label_count, stored().terms.method.name) == (120, "knowledge")


def test_a_file_replaced_in_one_tab_and_a_party_renamed_in_another_both_hold(page, start):
    stored = start(FILES | LABELS, "")
    other = second_tab(page, watching=False)
    upload(page, "Replace this file", {"new.csv": party_file(0, BACKWARDS)})
    expect(history_button(page, "Undo")).to_contain_text("new.csv")
    other.get_by_role("textbox", name="Party name").fill("Alder")
    other.keyboard.press("Enter")
    for tab in (other, page):
        expect(tab.get_by_role("cell", name="Alder").first).to_be_attached()
        expect(tab.get_by_text("new.csv: ")).to_be_attached()
        assert tab.get_by_text("damaged").count() == 0
    assert stored().source.parties[0] == "Alder"


def test_two_tabs_set_different_payments_in_one_deal(page, start, server):
    stored = start(new_deal("d", SHARES, DOLLARS))
    other = second_tab(page, watching=False)
    type_amount(page, "a", 10)
    type_amount(other, "b", 20)
    assert stored().terms.payments == {"a": 10, "b": 20}
    expect(toast(other, "just before your change: Set the payment of 'a'")).to_be_visible()
    type_amount(other, "a", 30)
    expect(toast(page, "In another tab: Set the payment of 'a' to $30.00")).to_be_visible()
    board_settled(page)
    assert [numbers[0] for numbers in board_numbers(page).values()] == [30, 20, 0]
    assert len(Workspace(server.home).ids()) == 1 and page.url == other.url


def test_an_outdated_tab_downloads_the_latest_figures(page, start, tmp_path):
    start(new_deal("d", SHARES, DOLLARS))
    other = second_tab(page, watching=False)
    go_to(other, "Hand-over")
    type_amount(page, "a", 1234)
    expect(other.get_by_text("no money changes hands")).to_be_visible()
    assert "$1,234.00" in download(other, "Term sheet", tmp_path).read_text()
    assert "1234.00" in download(other, "Ledger CSV", tmp_path).read_text()


def test_another_tabs_change_appears_while_a_slider_is_held(page, start, server):
    stored = start(new_deal("d", SHARES, DOLLARS))
    grab_and_move(page, "a", 0.5)
    expect(page.locator(".sentence")).to_contain_text("a pays")
    held, workspace = board_numbers(page)["a"][0], Workspace(server.home)
    workspace.apply(workspace.ids()[0], SetAmounts(stored().chosen.id, "payments", {"b": 77}))
    expect(page.get_by_role("spinbutton", name="of b, as a number")).to_have_value("77.00")
    assert board_numbers(page)["a"][0] == held and stored().terms.payments == {"b": 77}
    page.mouse.up()
    board_settled(page)
    assert stored().terms.payments == {"a": held, "b": 77}


def test_undo_says_that_a_scenario_goes_and_redo_brings_it_back(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS), "scenarios")
    press(page, "Duplicate")
    go_to(page, "Payments")
    type_amount(page, "a", 40)
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+z")
    expect(toast(page, "Undone: Add the scenario 'Offer 2'")).to_be_visible()
    expect(toast(page, "this tab now shows 'First offer'")).to_be_visible()
    page.keyboard.press("Control+Shift+z")
    page.keyboard.press("Control+Shift+z")
    expect(page.get_by_role("spinbutton", name="of a, as a number")).to_have_value("40.00")
    assert stored().scenarios["Offer 2"].payments == {"a": 40}


def test_each_tab_views_its_own_scenario_and_keeps_it_over_a_reload(page, start):
    deal = with_terms(new_deal("d", SHARES, DOLLARS), Terms(payments={"a": 0.5}), "Two")
    stored = start(deal)
    other = second_tab(page)
    choose(page, "Scenario", "First offer")
    for tab, payment in ((page, 0), (other, 0.5)):
        visit(tab, tab.url)
        board_settled(tab)
        assert board_numbers(tab)["a"][0] == payment
    assert stored().active == "Two"
    expect(history_button(page, "Undo")).to_be_disabled()


def test_a_typed_value_is_kept_when_the_next_click_is_on_another_page(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS))
    for amount in range(11, 18):
        page.get_by_role("spinbutton", name="of a, as a number").fill(str(amount))
        go_to(page, "Hand-over")
        expect(page.get_by_text(f"${amount}.00 changes hands")).to_be_visible()
        go_to(page, "Scenarios")
        page.get_by_label("Name of the deal").fill(f"Deal {amount}")
        go_to(page, "Payments")
        assert stored().name == f"Deal {amount}"


def test_merged_copies_keep_their_files(page, start, tmp_path):
    stored = start(FILES | LABELS | {"Twin.csv": FILES["Ash.csv"]}, "audit")
    press(page, "Merge into one party")
    answer(page)
    assert stored().source.parties == ("Ash + Twin", *NAMES[1:])
    go_to(page, "Hand-over")
    sheet = download(page, "Term sheet", tmp_path).read_text()
    assert "were merged into one party" in sheet and "are copies" not in sheet
    go_to(page, "Parties")
    expect(page.get_by_text("The files of this deal")).to_be_visible()


def test_undo_and_redo_are_on_every_page_and_survive_a_reload(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS))
    type_amount(page, "a", 40)
    visit(page, page.url)
    for number, (title, _) in enumerate(PAGES.values()):
        go_to(page, title)
        button = history_button(page, "Redo" if number % 2 else "Undo")
        expect(button).to_contain_text("Set the payment of 'a' to $40.00")
        button.click()
        settled(page)
        assert stored().terms.payments == ({"a": 40} if number % 2 else {})


def test_a_deal_deleted_in_another_tab_is_announced_and_stays_deleted(page, start, server):
    start(new_deal("Doomed", SHARES, DOLLARS))
    workspace = Workspace(server.home)
    workspace.delete(workspace.ids()[0])
    expect(page.get_by_text("'Doomed' was deleted in another tab")).to_be_visible()
    assert [workspace.load(deal_id).deal.name for deal_id in workspace.ids()] == ["Insurers sample"]


def two_scenarios():
    return with_terms(new_deal("d", SHARES, DOLLARS), DOLLARS, "Two")


def test_text_being_typed_never_reaches_the_scenario_that_replaces_a_deleted_one(
    page, start, server
):
    workspace = Workspace(server.home)
    for name, label in (("payments", "of a, as a number"), ("scenarios", "Name of this scenario")):
        stored = start(two_scenarios(), name)
        page.get_by_label(label).fill("66")
        workspace.apply(workspace.ids()[0], DeleteScenario(stored().chosen.id))
        expect(toast(page, "this tab now shows 'First offer'")).to_be_visible()
        settled(page)
        page.get_by_label(label).press("Enter")
        go_to(page, "Hand-over")
        assert {name: terms.payments for name, terms in stored().scenarios.items()} == {
            "First offer": {}
        }


def test_a_double_click_deletes_one_scenario(page, start):
    stored = start(with_terms(two_scenarios(), DOLLARS, "Three"), "scenarios")
    press(page, "Delete scenario")
    page.get_by_role("button", name="Yes, delete scenario").dblclick(delay=100)
    expect(history_button(page, "Undo")).to_contain_text("Delete the scenario 'Three'")
    settled(page)
    assert list(stored().scenarios) == ["First offer", "Two"]


def test_the_price_stays_open_for_the_currency(page, start):
    stored = start(new_deal("d", SHARES, DOLLARS))
    press(page, "Price of the ensemble")
    page.get_by_label("Price of the whole ensemble").fill("500")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Price of the ensemble: $500.00")).to_be_visible()
    settled(page)
    page.get_by_role("combobox", name="Currency").fill("EUR")
    page.get_by_role("option", name="EUR").click()
    settled(page)
    assert (stored().terms.price, stored().terms.currency) == (500, "EUR")


def test_a_renamed_party_stays_selected_and_undo_names_it(page, start):
    start(FILES | LABELS, "")
    choose(page, "Check or correct a file", "Cedar")
    for old, new in (("Cedar", "Elm"), ("Elm", "Fir")):
        page.get_by_role("textbox", name="Party name").fill(new)
        page.keyboard.press("Enter")
        expect(history_button(page, "Undo")).to_contain_text(f"Rename '{old}' to '{new}'")
        settled(page)
    picker = page.get_by_role("combobox", name="Check or correct a file")
    expect(picker).to_have_value("Cedar (now Fir)")


# Hands the page one message of the server at a time, as a busy server or a slow network does.
TRICKLE = """{
    const listen = WebSocket.prototype.addEventListener;
    let queue = Promise.resolve();
    WebSocket.prototype.addEventListener = function (type, listener) {
        const later = (event) => {
            queue = queue.then(() => new Promise((done) => setTimeout(done, 20)));
            queue.then(() => listener(event));
        };
        listen.call(this, type, type === "message" ? later : listener);
    };
}"""


def test_back_returns_to_the_previous_page_and_keeps_the_scenario(page, start):
    page.add_init_script(TRICKLE)
    start(two_scenarios())
    choose(page, "Scenario", "First offer")
    go_to(page, "Hand-over")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Payments")
    expect(page.get_by_role("combobox", name="Scenario")).to_have_value("First offer")
