import csv

import pytest
from playwright.sync_api import expect

from bbshare_core.rates.presets import example_table
from bbshare_core.reports.spreadsheet import csv_bytes
from tests.browser.steps import go_to, press, settled, visit
from tests.support.live_app import serving

pytestmark = pytest.mark.browser


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settled(page)


def choose(page, text):
    page.get_by_text(text, exact=True).click()
    settled(page)


def type_in_last_column(page, row, text):
    """Edit a cell of the first table on the page, which is drawn on a canvas."""
    table = page.get_by_test_id("stDataFrame").first
    table.scroll_into_view_if_needed()
    table.locator("td").first.wait_for(state="attached")
    box = table.bounding_box()
    line = box["height"] / table.locator("tr").count()
    page.mouse.click(box["x"] + box["width"] - 40, box["y"] + (row + 1.5) * line)
    expect(table.locator("td[aria-selected=true]")).to_have_count(1)
    page.keyboard.press("Enter")
    page.locator(".gdg-input").fill(text)
    page.wait_for_timeout(200)
    page.keyboard.press("Enter")
    page.wait_for_timeout(400)
    settled(page)


def test_uploaded_tables_give_a_plan_that_survives_a_restart(page, home, tmp_path, cli):
    header, *rows = example_table()
    files = [tmp_path / f"{name}.csv" for name in ("Hill farm", "River farm", "Glasshouse")]
    for file in files:
        file.write_bytes(csv_bytes([header[1:], *(r[1:] for r in rows if r[0] == file.stem)]))
    (tmp_path / "empty.csv").write_bytes(b"")
    expected = cli("rates", *files, "--target", "Yield", "--json").json["parties"]
    answer = f"ask Hill farm for {expected[0]['extra_rows']:,} more rows"

    with serving(home) as server:
        visit(page, f"{server.url}/data_rates")
        open_tab(page, "Data and prior")
        choose(page, "Upload")
        page.locator("input[type=file]").set_input_files(files)
        expect(page.get_by_text(answer)).to_be_visible()
        settled(page)
        page.locator("input[type=file]").set_input_files(tmp_path / "empty.csv")
        expect(page.get_by_test_id("stAlert")).to_contain_text("empty.csv")
        expect(page.get_by_text(answer)).to_be_visible()

        open_tab(page, "Plan")
        with page.expect_download() as download:
            press(page, "Download the plan")
        saved = csv.DictReader(download.value.path().read_text().splitlines())
        assert [float(row["share_today"]) for row in saved] == pytest.approx(
            [party["share_today"] for party in expected]
        )
        press(page, "Use today's shares in Payments")
        expect(page.locator("h1")).to_have_text("Payments")
        go_to(page, "Data rates")
        expect(page.get_by_text(answer)).to_be_visible()
        link = page.url.removeprefix(server.url)

    with serving(home) as server:
        visit(page, server.url + link)
        expect(page.get_by_text(answer)).to_be_visible()
    assert "Traceback" not in home.with_suffix(".log").read_text()


def test_targets_and_the_prior_are_edited_in_place(server, page):
    visit(page, f"{server.url}/data_rates")
    choose(page, "Chosen shares")
    type_in_last_column(page, 2, "29.7")
    type_in_last_column(page, 0, "40.6")
    expect(page.get_by_text("For the chosen shares, ask North lab")).to_be_visible()

    open_tab(page, "Data and prior")
    choose(page, "Prior: what is known before any rows")
    today = page.get_by_test_id("stMetricValue").first
    type_in_last_column(page, 0, "0")
    expect(page.get_by_text("no positive definite covariance")).to_be_visible()
    expect(today).to_have_text("29.7% to 40.7%")
    type_in_last_column(page, 0, "100")
    expect(today).not_to_have_text("29.7% to 40.7%")
    press(page, "Back to the default prior")
    expect(today).to_have_text("29.7% to 40.7%")
