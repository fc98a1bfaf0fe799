"""A table negotiates from its cards, while the teacher watches."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.steps import download, settled
from tests.support.exercise import links_on, start_in_browser
from tests.support.live_app import new_page, serving

pytestmark = pytest.mark.browser


def test_a_table_finds_better_terms_and_the_debrief_shows_them(browser, page, home, tmp_path):
    with serving(home, "--shared") as server, new_page(browser, size=(390, 844)).context as phones:
        seats = [phones.new_page() for _ in range(4)]
        for seat, link in zip(seats, links_on(start_in_browser(page, server.url, 5)), strict=True):
            seat.goto(link)
        anytown, bigcity, midville, tinytown = seats
        expect(bigcity.get_by_text("worse off than no deal")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Agreed: 0 of 1 table. Seats taken: 4 of 4.")).to_be_visible()
        expect(page.get_by_text("cannot be printed again")).to_be_attached()

        bigcity.get_by_label("Price").fill("12000")
        bigcity.get_by_label("Free part").fill("25")
        bigcity.get_by_role("button", name="Propose", exact=True).click()
        for seat in (anytown, midville, tinytown):
            expect(seat.locator("#top")).to_contain_text("$12,000")
            seat.get_by_role("button", name="Pay that").click()
            expect(seat.get_by_text("no other payment would serve you better")).to_be_visible()
        for seat in seats:
            seat.reload()  # so that it accepts the terms after the last payment
            seat.get_by_role("button", name="Accept these terms").click()
        expect(page.get_by_text("Agreed: 1 of 1 table.")).to_be_visible()
        settled(page)
        assert "urplus" not in page.locator("body").inner_text()

        page.get_by_text("Debrief (this reveals every brief)").click()
        expect(page.get_by_text("Everyone gains in 1 of 1 agreement.")).to_be_visible()
        settled(page)
        with download(page, "Download the results", tmp_path).open() as file:
            lines = list(csv.DictReader(file))
        assert [float(line["surplus"]) > 0 for line in lines] == [True] * 4
    assert "Traceback" not in home.with_suffix(".log").read_text()
