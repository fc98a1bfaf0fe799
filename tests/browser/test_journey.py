"""A new user's first visit, from a zip of files to a retraining."""

import pytest
from playwright.sync_api import expect

from bbshare_core.reports.package import zip_bytes
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_predictions
from tests.browser.steps import (
    board_numbers,
    board_settled,
    go_to,
    grab_and_move,
    heatmap,
    settled,
    upload_deal,
    visit,
)

pytestmark = pytest.mark.browser

PARTIES = ["North", "South", "West"]


def zip_of_predictions(path):
    made = generate_predictions(3, 300, 3)
    classes = ["cat", "dog", "fox"]
    files = {
        f"{name}.csv": csv_bytes(
            [("id", *classes), *((f"c{i}", *row) for i, row in enumerate(rows))]
        )
        for name, rows in zip(PARTIES, made.probabilities.tolist(), strict=True)
    }
    labels = [(f"c{i}", classes[label]) for i, label in enumerate(made.labels)]
    path.write_bytes(zip_bytes(files | {"labels.csv": csv_bytes([("id", "label"), *labels])}))
    return path


def test_from_a_zip_to_a_retraining(page, server, tmp_path, cli):
    archive = zip_of_predictions(tmp_path / "pilot.zip")
    visit(page, server.url)
    upload_deal(page, archive, parties=3)
    deal_id = page.url.split("deal=")[1]

    go_to(page, "Contributions")
    page.get_by_text("optimal", exact=True).first.click()
    expect(page.get_by_text("Under 'optimal', West contributes most")).to_be_visible()

    go_to(page, "Payments")
    board_settled(page)
    before = heatmap(page)
    grab_and_move(page, "North", 0.6)
    expect(page.locator(".sentence")).to_contain_text("North pays")
    assert heatmap(page) != before
    page.mouse.up()
    board_settled(page)
    shown = board_numbers(page)
    payment = f"--pay=North={shown['North'][0]}"
    printed = cli("settle", archive, "--method=optimal", "--price=10000", payment, "--json").json
    assert shown == {
        party["name"]: [
            round(party[k], 2) for k in ("payment", "reward_rows", "net_payoff", "utility")
        ]
        for party in printed["parties"]
    }
    assert shown["North"][0] > 0

    page.reload()
    board_settled(page)
    assert board_numbers(page) == shown

    go_to(page, "Retraining")
    page.get_by_role("button", name="Retrain without features").click()
    expect(page.get_by_text("This is only a floor")).to_be_visible(timeout=240_000)
    expect(page.locator("td", has_text="South").first).to_be_attached()
    settled(page)
    assert Workspace(server.home).load(deal_id).deal.terms.payments == {"North": shown["North"][0]}


def test_a_method_that_lowers_a_cap_says_so(page, server):
    visit(page, f"{server.url}/payments?preset=digits")
    page.get_by_role("button", name="Everybody pays the most").click()
    board_settled(page)
    go_to(page, "Contributions")
    page.get_by_text("average", exact=True).first.click()
    expect(
        page.get_by_text("'[0]' chose to pay $7,810.00, which is capped at $0.00")
    ).to_be_visible()
    go_to(page, "Payments")
    expect(page.locator(".sentence")).to_contain_text("'average' gives every party the same share")
