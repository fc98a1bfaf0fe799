import pytest
from playwright.sync_api import expect

from tests.browser.steps import (
    board_numbers,
    board_settled,
    choose,
    download,
    go_to,
    press,
    settled,
    type_amount,
    visit,
)
from tests.support.live_app import serving

pytestmark = pytest.mark.browser


def test_two_scenarios_are_compared_downloaded_and_reopened_elsewhere(page, server, tmp_path, cli):
    visit(page, f"{server.url}/payments?preset=digits")
    type_amount(page, "[0]", 1000)
    first = board_numbers(page)
    go_to(page, "Scenarios")
    press(page, "Duplicate")
    page.get_by_label("Name of this scenario").fill("**Generous**")
    page.keyboard.press("Enter")
    expect(page.get_by_text("every page shows “**Generous**”")).to_be_visible()
    go_to(page, "Payments")
    type_amount(page, "[0]", 4000)
    second = board_numbers(page)
    go_to(page, "Scenarios")
    rows = int(second["[0]"][1])
    for cell in (f"{rows} (+{rows - int(first['[0]'][1])})", "−$4,000.00 (−$3,000.00)"):
        expect(page.locator("td", has_text=cell)).to_be_attached()
    file = download(page, "Download the deal", tmp_path)

    go_to(page, "Hand-over")
    assert "$4,000.00" in download(page, "Term sheet", tmp_path).read_text()
    package = download(page, "Its package", tmp_path)
    assert "scenario '**Generous**'" in cli("verify", file, package).out

    with serving(tmp_path / "empty") as elsewhere:
        visit(page, f"{elsewhere.url}/?preset=fig4")
        go_to(page, "Parties")
        page.get_by_role("tab", name="Open a deal file").click()
        uploader = page.get_by_role("tabpanel", name="Open a deal file").locator("input[type=file]")
        uploader.set_input_files({"name": "x.bbshare", "mimeType": "", "buffer": b"not a deal"})
        expect(page.get_by_text("it is damaged")).to_be_visible()
        settled(page)
        uploader.set_input_files(file)
        expect(page.get_by_role("combobox", name="Scenario")).to_be_visible()
        go_to(page, "Payments")
        board_settled(page)
        assert board_numbers(page) == second
        choose(page, "Scenario", "First offer")
        board_settled(page)
        assert board_numbers(page) == first
