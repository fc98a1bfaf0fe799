import csv
import io
import re

import pytest
from playwright.sync_api import expect

from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import download, go_to, press, settled, upload, visit
from tests.support.live_app import serving
from tests.support.rare_deals import linear_models, rare_deal

pytestmark = pytest.mark.browser

FULL = rare_deal(linear_models(), 0.1, 2.0, 300, seed=3, cases=1_500)
CLASSES = ("fine", "fraud")
FILES = {
    f"bank {party}.csv": "id,fine,fraud\n"
    + "".join(f"c{case},{row[0]},{row[1]}\n" for case, row in enumerate(table.tolist()))
    for party, table in zip("ABCD", FULL.probabilities, strict=True)
}


def truth(case_id):
    return CLASSES[FULL.labels[int(case_id[1:])]]


def filled(path):
    """The sheet as a spreadsheet in Europe saves it, with every label written in."""
    _, *rows = csv.reader(io.StringIO(path.read_text()))
    lines = [f"{case};{truth(case)};{chance.replace('.', ',')}" for case, _, chance in rows]
    return "\ufeffid;label;chance\r\n" + "\r\n".join(lines)


def uncertain_money(page):
    text = page.get_by_text("the missing labels leave about").inner_text()
    return float(re.search(r"about \D*([\d,.]+) uncertain", text)[1].replace(",", ""))


def open_grid(page):
    page.get_by_text("Label the cases that matter most").click()
    settled(page)
    page.get_by_role("tab", name="On this page").click()
    grid = page.get_by_test_id("stDataFrame").last
    expect(grid.locator("th", has_text="impact_speed_kmh")).to_be_attached()
    grid.scroll_into_view_if_needed()
    settled(page)
    return grid


def test_a_host_goes_from_no_labels_to_skill_through_two_sheets(page, home, tmp_path):
    with serving(home) as server:
        visit(page, server.url)
        upload(page, "Prediction files", FILES)
        press(page, "Use these predictions")
        page.get_by_role("link", name="Get a sheet of the cases").click()
        expect(page.get_by_text("any split is plausible")).to_be_visible()
        expect(page.get_by_text("Under 'knowledge'")).to_be_visible()
        settled(page)

        first = download(page, "Download the sheet", tmp_path)
        upload(page, "The sheet, filled in", {"still empty.csv": first.read_text()})
        expect(page.get_by_text("it has no label that the deal lacks")).to_be_visible()
        settled(page)
        upload(page, "The sheet, filled in", {"first.csv": filled(first)})
        expect(page.get_by_text("Its method is now 'skill'")).to_be_visible()
        settled(page)
        before = uncertain_money(page)

        length = page.get_by_role("spinbutton", name="Cases on the next sheet")
        length.fill("150")
        length.press("Enter")
        settled(page)
        second = download(page, "Download the sheet", tmp_path)
        assert second.read_text().count(",,") == 150
        upload(page, "The sheet, filled in", {"second.csv": filled(second)})
        expect(page.get_by_text("225 of 1,500")).to_be_visible()
        settled(page)
        assert uncertain_money(page) < before

        page.reload()
        expect(page.get_by_text("Under 'skill', the missing labels")).to_be_visible()
        deal = Workspace(home).load(re.search(r"deal=(\w+)", page.url)[1]).deal
        assert deal.predictions.chosen_count == 225


def test_labels_typed_beside_the_features_outlast_a_page_switch(page, home):
    with serving(home) as server:
        visit(page, f"{server.url}/contributions")
        grid = open_grid(page)
        for row in range(2):
            box = grid.bounding_box()
            page.mouse.dblclick(box["x"] + 150, box["y"] + 33 * (row + 1.5), delay=80)
            page.get_by_role("option", name="survived").click()
            settled(page)
        go_to(page, "Payments")
        go_to(page, "Contributions")
        open_grid(page)
        press(page, "Add 2 labels")
        expect(page.get_by_text("302 of 3,000")).to_be_visible()
        press(page, "Undo")
        expect(page.get_by_text("300 of 3,000")).to_be_visible()
