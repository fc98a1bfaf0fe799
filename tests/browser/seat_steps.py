"""What a party does on its own page."""

from playwright.sync_api import expect

from tests.support.live_app import new_page

PHONE = (390, 844)


def open_seat(browser, url):
    page = new_page(browser, size=PHONE)
    page.goto(url)
    return page


def answered(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    answered(page)


def send(page, sent):
    file = {"name": sent[0], "mimeType": "", "buffer": sent[1]}
    page.locator("input[type=file]").set_input_files(file)
    answered(page)


def pay(page, amount):
    page.get_by_label("Your payment, as a number").fill(str(amount))
    tap(page, "Set")


def fetch(page, name, folder):
    with page.expect_download() as pending:
        page.get_by_role("button", name=name).click()
    path = folder / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
