"""From uploaded predictions to terms that suit everyone."""

import re

import pytest
from playwright.sync_api import expect

from bbshare_core.reports.spreadsheet import csv_bytes
from tests.browser.steps import (
    board_numbers,
    board_settled,
    download,
    go_to,
    grab_and_move,
    settled,
    upload,
    upload_deal,
    visit,
)
from tests.support.add_on_deal import add_on_deal, features_csv

pytestmark = pytest.mark.browser


def write_files(folder, predictions):
    ids = predictions.case_ids
    tables = {"labels": [("id", "label"), *list(zip(ids, predictions.labels, strict=True))[:300]]}
    for name, table in zip(("Weak", "Strong"), predictions.probabilities.tolist(), strict=True):
        tables[name] = [
            ("id", "p0", "p1", "p2"),
            *((i, *row) for i, row in zip(ids, table, strict=True)),
        ]
    for name, rows in tables.items():
        (folder / f"{name}.csv").write_bytes(csv_bytes(rows))
    return [folder / f"{name}.csv" for name in tables]


def test_upload_retrain_take_the_advice_and_read_the_term_sheet(page, server, tmp_path):
    deal = add_on_deal(cases=600)
    visit(page, server.url)
    upload_deal(page, write_files(tmp_path, deal.source), parties=2)
    go_to(page, "Retraining")
    upload(page, "The shared cases' features", {"features.csv": features_csv(deal)})
    page.get_by_role("button", name="Retrain every party").click()
    expect(page.get_by_text("Weak gains most")).to_be_visible(timeout=240_000)
    settled(page)

    go_to(page, "Advice")
    for label, amount in (("Point value of Weak", 200), ("Cost of Strong", 2000)):
        page.get_by_role("spinbutton", name=label).fill(str(amount))
        page.keyboard.press("Enter")
        settled(page)
    sentence = page.get_by_text("Everyone gains at").inner_text()
    free, price = re.search(
        r"with (?:a free part of (\d+%)|no free rows); we suggest (\$[\d,]+)", sentence
    ).groups()
    promised = page.locator("table", has_text="Best payment").first.locator("tr", has_text="Weak")
    _, payment, *_, surplus = promised.locator("td").all_inner_texts()
    page.get_by_role("button", name="Make this a new scenario").click()
    expect(page.locator(".heading .surplus")).to_be_visible()
    board_settled(page)
    shown = board_numbers(page)
    assert shown["Weak"][-1] == pytest.approx(float(re.sub("[$,]", "", surplus)), abs=0.1)
    assert shown["Strong"][-1] > 0

    row = page.locator(".rows .party", has_text="Weak")
    expect(row.locator(".enough")).to_be_visible()
    before = float(row.locator(".gain").inner_text().split()[1])
    grab_and_move(page, "Weak", 0)
    expect(row.locator(".gain")).not_to_contain_text(f"+{before:.1f} ")  # while it is still held
    assert float(row.locator(".gain").inner_text().split()[1]) < before
    page.mouse.up()
    board_settled(page)
    page.keyboard.press("Control+z")
    expect(row.locator(".gain")).to_contain_text(f"+{before:.1f} ")
    board_settled(page)

    go_to(page, "Hand-over")
    sheet = download(page, "Term sheet", tmp_path).read_text("utf-8")
    for words in (
        "Suggested terms",
        f"Ensemble price<b>{price}",
        f"free part</b> is {free or '0%'}",
        payment,
    ):
        assert words in sheet
