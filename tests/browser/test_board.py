import re

import pytest
from playwright.sync_api import expect

from bbshare_core import Terms, new_deal, settle, typed_shares
from bbshare_core.deal.goals import pair_gap
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import (
    board_numbers,
    board_settled,
    grab_and_move,
    heatmap,
    press,
    settled,
    type_amount,
    visit,
)
from tests.support.live_app import serving

pytestmark = pytest.mark.browser

SHARES = typed_shares({"a": 0.1, "b": 0.15, "c": 0.2, "d": 0.25, "e": 0.3}, cases=900)


def open_board(page, server):
    deal = new_deal("Five", SHARES, Terms(price=1000, currency="USD"))
    deal_id = Workspace(server.home).create(deal, "me").id
    visit(page, f"{server.url}/payments?deal={deal_id}")
    board_settled(page)
    return lambda: Workspace(server.home).load(deal_id).deal.terms


def test_the_board_is_live_in_a_drag_and_saves_on_release(page, server):
    terms = open_board(page, server)
    box = page.locator(".board").bounding_box()
    assert box["y"] + box["height"] <= 768
    empty = heatmap(page)
    grab_and_move(page, "a", 1.2)
    expect(page.locator(".sentence")).to_contain_text("a pays $600.00 for 600 more rows")
    assert heatmap(page) != empty and terms().payments == {}
    page.mouse.up()
    board_settled(page)
    assert terms().payments == {"a": pytest.approx(600)}
    assert board_numbers(page)["e"] == [0, 900, 200, 1200]
    page.get_by_text("Where the money goes", exact=True).scroll_into_view_if_needed()
    expect(page.locator(".sankey .node-label").first).to_have_text("a $600.00")


def test_a_press_on_another_sliders_track_saves_nothing_until_it_is_released(page, server):
    terms = open_board(page, server)
    grab_and_move(page, "a", 1.2)
    page.mouse.up()
    board_settled(page)
    page.get_by_role("slider", name="Payment of b").hover()
    page.mouse.down()
    expect(page.locator(".sentence")).to_contain_text("2 parties pay")
    page.wait_for_timeout(500)
    assert list(terms().payments) == ["a"]
    page.mouse.up()
    board_settled(page)
    assert list(terms().payments) == ["a", "b"]


def test_the_reward_flow_and_the_chosen_pair_are_live_in_a_drag(page, server):
    terms = open_board(page, server)
    page.get_by_role("button", name="Rows", exact=True).click()
    page.get_by_label("One party to compare").select_option("a")
    page.get_by_label("The other party to compare").select_option("e")
    expect(page.locator(".gaps")).to_contain_text("20.00 points of share and $666.67 of utility")
    empty = heatmap(page)
    grab_and_move(page, "a", 1.2)
    gap = pair_gap(settle(SHARES, Terms(price=1000, payments={"a": 600})), 4, 0)
    expect(page.locator(".gaps")).to_contain_text(
        f"${gap.utility_gap:.2f} of utility: ${gap.ratio / 100:.2f} a point, like every pair."
    )
    assert heatmap(page) != empty and terms().payments == {}
    page.mouse.up()
    page.locator(".board canvas").press("ArrowRight")
    expect(page.locator(".tip")).to_have_text("a buys 120 rows' worth from c")
    page.locator(".board canvas").press("ArrowLeft")
    page.locator(".board canvas").press("ArrowLeft")
    expect(page.locator(".tip")).to_have_text("a gets 60 rows' worth of its own, free")


def test_a_refusal_ends_with_another_try_or_a_change_to_the_deal(page, server):
    open_board(page, server)
    type_amount(page, "b", 10)
    for end_it in (
        lambda: page.get_by_role("spinbutton", name="of a, as a number").fill("6"),
        page.get_by_role("button", name="Undo").click,
    ):
        type_amount(page, "a", 601)
        expect(page.locator(".problem")).to_be_visible()
        end_it()
        expect(page.locator(".problem")).to_be_hidden()


def test_keys_boxes_buttons_and_undo(page, server):
    terms = open_board(page, server)
    slider = page.get_by_role("slider", name="Payment of b")
    for _ in range(5):
        slider.press("ArrowRight")
    board_settled(page)
    assert 0 < terms().payments["b"] == board_numbers(page)["b"][0] < 50

    type_amount(page, "a", 90)
    type_amount(page, "a", 601)
    expect(page.locator(".problem")).to_contain_text(
        "$601.00 is above its maximal payment of $600.00."
    )
    assert board_numbers(page)["a"][0] == terms().payments["a"] == 90

    page.locator(".board canvas").press("ArrowRight")
    expect(page.locator(".tip")).to_have_text("a pays c $20.00")

    for button, payers in [("Everybody pays", 4), ("Nobody pays", 0), ("Undo", 4), ("Redo", 0)]:
        page.get_by_role("button", name=re.compile(rf"^\W*{button}")).click()
        board_settled(page)
        assert len(terms().payments) == payers
        assert sum(numbers[0] > 0 for numbers in board_numbers(page).values()) == payers


def test_price_reinvesting_and_the_baseline(page, server):
    terms = open_board(page, server)
    type_amount(page, "a", 90)
    press(page, "Price of the ensemble")
    page.get_by_label("Price of the whole ensemble").fill("2000")
    page.keyboard.press("Enter")
    expect(page.locator(".sentence")).to_contain_text("a pays $180.00 for 90 more rows")
    page.keyboard.press("Escape")
    press(page, "Budgets")
    page.get_by_text("Baseline, reinvesting", exact=True).click()
    expect(page.locator("[data-status=fails]").first).to_contain_text("Shapley fairness")
    page.keyboard.press("Escape")
    settled(page)
    type_amount(page, "b", 50)
    assert (terms().budgets, terms().payments) == ({"b": 50}, {})


def test_the_deal_outlives_the_server_and_nothing_is_fetched_from_outside(page, home):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with serving(home) as first:
        open_board(page, first)
        type_amount(page, "c", 33)
        page.goto("about:blank")
    with serving(home) as second:
        visit(page, f"{second.url}/payments")
        board_settled(page)
        assert board_numbers(page)["c"][0] == 33
    assert {url.split("/")[2].split(":")[0] for url in requests if url[:4] == "http"} == {
        "127.0.0.1"
    }
