"""Uploading, correcting and replacing prediction files, as a host does."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import answer, choose, go_to, press, settled, upload, visit
from tests.importing.samples import THREE, clean, csv, zipped
from tests.strategies import HOSTILE_NAMES
from tests.support.live_app import serving

pytestmark = pytest.mark.browser

BOB = THREE["bob"]


def draft_of(page, home):
    return Workspace(home).load(re.search(r"deal=(\w+)", page.url)[1])


def test_a_refused_upload_is_corrected_used_and_corrected_again(page, home):
    with serving(home) as server:
        visit(page, server.url)
        sample = draft_of(page, home).id
        upload(page, "Prediction files", {"broken.zip": b"PK"})
        expect(page.get_by_text("not a whole zip")).to_be_visible()
        short = csv(BOB.frame()[1:])
        upload(page, "Prediction files", {"pets.zip": zipped(clean() | {"bob.csv": short})})
        expect(
            page.get_by_role("dialog").get_by_text("'bob' lacks 1 of the 40")
        ).to_be_in_viewport()
        assert draft_of(page, home).id == sample
        answer(page, "Take reading 1")
        expect(page.get_by_text("3 parties on 39 cases")).to_be_visible()
        go_to(page, "Payments")
        go_to(page, "Parties")
        press(page, "Use these predictions")
        expect(page.get_by_text("The files of this deal")).to_be_visible()
        draft = draft_of(page, home)
    assert draft.deal.name == "pets"
    Workspace(home).apply(draft.id, SetAmounts(draft.deal.chosen.id, "payments", {"bob": "max"}))

    with serving(home) as server:
        visit(page, f"{server.url}/?deal={draft.id}")
        choose(page, "Check or correct a file", "bob")
        page.get_by_role("textbox", name="Party name").fill("**Bob**")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Rename 'bob' to '**Bob**'")).to_be_visible()
        settled(page)
        upload(page, "Replace this file", {"second try.csv": clean()["bob.csv"]})
        answer(page)
        expect(page.get_by_text("3 parties on 40 cases")).to_be_visible()
        settled(page)
        deal = draft_of(page, home).deal
    assert (deal.source.parties, deal.source.cases) == (("ann", "**Bob**", "cyd"), 40)
    assert deal.terms.payments == {"**Bob**": "max"}
    assert "Traceback" not in home.with_suffix(".log").read_text()


def test_partial_answers_are_taken_by_a_button_and_give_way_to_common_cases(page, server):
    visit(page, server.url)
    upload(page, "Prediction files", clean() | {"bob.csv": csv(BOB.frame()[18:])})
    expect(page.get_by_role("dialog").get_by_text("Coverage: bob 55.0%")).to_be_visible()
    answer(page, "Cancel")
    expect(page.get_by_role("button", name="Use these predictions")).to_be_disabled()
    page.get_by_role("button", name="Read it this way").first.click()
    expect(page.get_by_role("button", name="Use these predictions")).to_be_enabled()
    choose(page, "Check or correct a file", "bob")
    expect(page.get_by_text("Coverage: 55.0% of the cases")).to_be_visible()
    partial = page.get_by_label("Let each party answer only some of the cases")
    expect(partial).to_be_checked()
    page.get_by_text("Keep only the cases that every party has", exact=True).click()
    expect(page.get_by_text("3 parties on 22 cases")).to_be_visible()
    expect(partial).not_to_be_checked()
    settled(page)


def test_names_stay_text_and_a_class_is_renamed_in_the_table(page, server):
    rows = [(name, case, 0.25, 0.75) for name in HOSTILE_NAMES for case in (1, 2)]
    visit(page, server.url)
    table = csv(rows, header=["party", "id", "<i>a</i>", "`b`"])
    upload(page, "Prediction files", {"all.csv": table})
    expect(page.get_by_text("in 2 classes: '<i>a</i>' and '`b`'")).to_be_visible()
    settled(page)
    boxes = page.get_by_role("textbox", name="Party name").all()
    assert [box.input_value() for box in boxes] == HOSTILE_NAMES
    expect(page.get_by_text("'<b>x</b>', '**a**', '=1+1', '0', '2024-01', '../x'")).to_be_visible()
    grid = page.get_by_test_id("stDataFrame").last
    grid.scroll_into_view_if_needed()
    size = grid.bounding_box()
    page.mouse.dblclick(size["x"] + size["width"] - 40, size["y"] + size["height"] - 15, delay=80)
    page.locator("#portal textarea").fill("bee")
    page.keyboard.press("Enter")
    expect(page.get_by_text("in 2 classes: '<i>a</i>' and 'bee'")).to_be_visible()


def test_a_doubtful_reading_is_a_question_with_a_preview(server, page):
    folder = Path(__file__).parents[1] / "importing/inputs/one-column-rare-class-first"
    visit(page, f"{server.url}/")
    page.locator("input[type=file]").first.set_input_files(sorted(folder.iterdir()))
    expect(page.get_by_role("dialog").get_by_text("Accuracy: A 97%, B 93%")).to_be_in_viewport()
    answer(page, "Take reading 2")
    press(page, "Remove them all")
    answer(page, "Cancel")
    expect(page.get_by_role("button", name="Use these predictions")).to_be_disabled()
    page.get_by_role("button", name="Read it this way").first.click()
    expect(page.get_by_role("button", name="Undo")).to_contain_text("Take the classes")
    press(page, "Use these predictions")
    expect(page.get_by_text("2 parties each sent")).to_be_visible()
