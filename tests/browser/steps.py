"""What a user does on every page."""

import re

from playwright.sync_api import expect

from tests.importing.samples import as_bytes
from tests.support.live_app import wait_until_idle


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


def press(page, name, exact=False):
    page.get_by_role("button", name=name, exact=exact).click()
    settled(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()
    settled(page)  # scrolling closes an open list
    box.click()
    page.get_by_role("option", name=option, exact=True).click(timeout=15_000)
    settled(page)


def upload(page, label, files):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]")
    box.set_input_files(
        [{"name": name, "mimeType": "", "buffer": as_bytes(text)} for name, text in files.items()]
    )


def answer(page, label="Apply this change"):
    """Press a button in the dialog that an upload or a correction opens."""
    button = page.get_by_role("dialog").get_by_role("button", name=label, exact=True)
    button.click()
    expect(button).to_have_count(0)
    settled(page)


def type_in_grid(page, x, row, text):
    """Edit the cell of the last data editor that is `x` pixels from its left edge."""
    grid = page.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    settled(page)
    box = grid.bounding_box()
    page.mouse.dblclick(box["x"] + x, box["y"] + 33 * (row + 1.5), delay=80)
    page.locator("#portal").locator("textarea, input").fill(text)
    settled(page)  # the grid drops an edit if Enter follows it within milliseconds
    page.keyboard.press("Enter")
    settled(page)


def board_settled(page):
    """The board has no move that the server has not saved."""
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator(".board")).to_have_attribute("aria-busy", "false")
    settled(page)


def type_amount(page, party, amount):
    box = page.get_by_role("spinbutton", name=f"of {party}, as a number")
    box.fill(str(amount))
    box.press("Enter")
    board_settled(page)


def grab_and_move(page, party, fraction):
    drag(page, page.get_by_role("slider", name=f"of {party}"), fraction)


def drag(page, slider, fraction):
    """Take hold of a slider and move it, without letting go."""
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + 8, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * fraction, middle, steps=12)


def heatmap(page):
    return page.locator(".board canvas").evaluate("canvas => canvas.toDataURL()")


def board_numbers(page):
    """By party: payment, reward rows, net payoff and utility, as the board shows them."""
    rows = page.locator(".rows .party").evaluate_all(
        """rows => rows.map(row => [
            row.querySelector(".name").textContent,
            row.querySelector("[type=number]").value,
            ...[...row.querySelectorAll("output")].map(output => output.textContent),
        ])"""
    )
    return {
        name: [float(re.sub(r"[^\d.-]", "", text.replace("−", "-"))) for text in texts]
        for name, *texts in rows
    }


def download(page, name, folder):
    with page.expect_download() as pending:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=name).click()
    path = folder / pending.value.suggested_filename
    pending.value.save_as(path)
    return path


def upload_deal(page, files, parties):
    """On the Parties page."""
    page.locator("input[type=file]").first.set_input_files(files)
    page.get_by_role("button", name="Use these predictions").click()
    expect(page.get_by_text(f"{parties} parties each sent")).to_be_visible()
    settled(page)
