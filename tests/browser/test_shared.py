"""A class on one server: visitors do not meet."""

import pytest
from playwright.sync_api import expect

from bbshare_core.ui.navigation import PAGES
from tests.browser.steps import go_to, upload_deal, visit
from tests.support.live_app import new_page, serving

pytestmark = pytest.mark.browser

TABLE = b"id,label,cat,dog\na,cat,0.9,0.1\nb,dog,0.%d,0.%d\n"
FILES = [
    {"name": f"Secret {n}.csv", "mimeType": "text/csv", "buffer": TABLE % (n, 10 - n)}
    for n in (2, 7)
]


def listed_deals(page):
    page.get_by_role("combobox", name="Deal").click()
    expect(page.get_by_role("option").first).to_be_visible()
    names = page.get_by_role("option").all_inner_texts()
    page.keyboard.press("Escape")
    return names


def test_one_visitor_cannot_list_or_open_anothers_upload(browser, page, home):
    with serving(home, "--shared") as server:
        visit(page, server.url)
        upload_deal(page, FILES, parties=2)
        assert len(listed_deals(page)) == 2
        deal_id = page.url.split("deal=")[1]

        other = new_page(browser)
        visit(other, server.url)
        assert listed_deals(other) == ["Insurers sample"]
        for title, _ in PAGES.values():
            go_to(other, title)
            assert "Secret" not in other.content() and deal_id not in other.content()
        for guess in (deal_id[:-1], "*", f"../deals/{deal_id}"):
            visit(other, f"{server.url}/?deal={guess}")
            expect(other.get_by_text("this server has no such deal")).to_be_visible()
            assert "Secret" not in other.content()
        for path in (
            f"deals/{deal_id}/history.sqlite",
            f"app/static/deals/{deal_id}/history.sqlite",
        ):
            assert "Secret" not in other.request.get(f"{server.url}/{path}").text()

        visit(other, f"{server.url}/?deal={deal_id}")
        assert "Secret" in other.content() and len(listed_deals(other)) == 2
        other.context.close()


def test_a_browser_keeps_its_deals_over_a_reload_and_in_a_second_tab(browser, page, home):
    with serving(home, "--shared") as server:
        visit(page, server.url)
        upload_deal(page, FILES, parties=2)
        mine = listed_deals(page)
        visit(page, page.url)
        assert len(mine) == 2 and listed_deals(page) == mine
        second = page.context.new_page()
        visit(second, server.url)
        assert listed_deals(second) == mine and second.url == page.url
        assert "bbshare_visitor" not in second.evaluate("document.cookie")

        go_to(second, "Lesson")
        assert second.url == f"{server.url}/lesson"
        student = new_page(browser)
        visit(student, second.url)
        assert listed_deals(student) == ["Insurers sample"]
        student.context.close()
