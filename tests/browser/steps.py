"""What a user does on every page."""

from playwright.sync_api import expect

from benchmarks.live_app import wait_until_idle


def settled(page):
    wait_until_idle(page)
    assert page.get_by_test_id("stException").count() == 0


def visit(page, url):
    page.goto(url)
    settled(page)


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.locator("h1")).to_have_text(title)
    settled(page)


def press(page, name):
    page.get_by_role("button", name=name).click()
    settled(page)
