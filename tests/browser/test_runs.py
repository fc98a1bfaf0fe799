import re

import psutil
import pytest
from playwright.sync_api import expect

from bbshare_core.jobs import runs
from bbshare_core.storage.workspace import Workspace
from tests.browser.steps import visit
from tests.support.live_app import serving

pytestmark = pytest.mark.browser


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def worker_of(run):
    found = re.findall(r"process (\d+)", (run.folder / runs.LOG).read_text())
    return psutil.Process(int(found[-1]))


@pytest.fixture
def workspace(home):
    yield Workspace(home)
    for run in runs.all_runs(Workspace(home)):
        runs.cancel(run)


def test_a_run_outlives_the_server_is_lost_restarts_and_is_cancelled(page, home, workspace):
    training = page.get_by_text(re.compile(r"Training on the .*%, about .* left"))
    with serving(home) as server:
        visit(page, f"{server.url}/retraining?preset=digits")
        page.get_by_role("radio", name="Methods").click()
        expect(page.get_by_role("button", name="Try every method")).to_be_visible()
        click(page, "Settings")
        page.get_by_label("Seeds", exact=True).fill("30")
        page.keyboard.press("Enter")
        page.keyboard.press("Escape")
        click(page, "Try every method")
        expect(training).to_be_visible()
    with serving(home) as server:
        page.goto(f"{server.url}/retraining")
        expect(training).to_be_visible()
        expect(page.get_by_text("So far, from unfinished work")).to_be_visible()

        (run,) = runs.all_runs(workspace)
        worker_of(run).kill()
        expect(page.get_by_text("was lost")).to_be_visible()
        click(page, "Restart")
        expect(training).to_be_visible()

        worker = worker_of(run)
        click(page, "Cancel")
        expect(page.get_by_text("was cancelled")).to_be_visible()
        assert not psutil.wait_procs([worker], timeout=60)[1]
        click(page, "Discard")
        expect(page.get_by_text("was cancelled")).to_be_hidden()
        assert not runs.all_runs(workspace)
    assert "Traceback" not in home.with_suffix(".log").read_text()


def test_a_table_is_simulated_and_two_retrainings_are_compared(page, server, workspace):
    rows = [
        f"{row % 3 + row / 1000},{'uv'[row % 2]},{'AB'[row % 3 > 0]},{row % 3}"
        for row in range(120)
    ]
    table = "\n".join(["size,kind,site,label", *rows]).encode()
    visit(page, server.url)
    page.get_by_role("tab", name="Simulate").click()
    page.get_by_role("combobox", name="Data set").click()
    page.get_by_role("option", name="Your own table").click()
    page.locator("input[type=file]").set_input_files(
        {"name": "table.csv", "mimeType": "text/csv", "buffer": table}
    )
    expect(page.get_by_text("120 rows, 3 features and 3 classes")).to_be_visible()
    page.get_by_role("button", name=re.compile(r"Simulate$")).click()
    expect(page.get_by_text("2 parties each")).to_be_visible()

    page.get_by_test_id("stSidebarNav").get_by_role("link", name="Retraining").click()
    page.get_by_role("button", name="Retrain every party").click()
    page.get_by_text("Runs of this deal").click()
    expect(page.get_by_text("Run 1: Retraining")).to_be_visible()
    click(page, "Retrain every party")
    expect(page.get_by_text("done", exact=True)).to_have_count(2)
    for number in (1, 2):
        page.get_by_text(f"Run {number}: Retraining").click()
    expect(page.get_by_text("Each cell: the reward")).to_be_visible()
    click(page, "Delete")
    expect(page.get_by_text("Run 2: Retraining")).to_be_hidden()
