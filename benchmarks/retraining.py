"""Time a retraining as a user sees it: `python -m benchmarks.retraining`.

It measures the time from the click on "Retrain every party" to the finished result, on the digits
sample under `optimal`, with a worker that starts cold. It then measures how quickly the Payments
page answers a change, while the machine is idle and while a long run takes every core.
"""

import re
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page

from bbshare_core.jobs import runs
from bbshare_core.jobs.submit import submit_retraining
from bbshare_core.retraining.question import MAX_SEEDS, Question
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.methods.choice import Method
from tests.support.deals import with_terms
from tests.support.live_app import chromium, new_page, serving, wait_until_idle

TARGET_SECONDS = 15
_CHANGES = 20


def click_to_result(page: Page) -> float:
    start = time.perf_counter()
    page.get_by_role("button", name="Retrain every party").click()
    page.get_by_text(re.compile("^Every party improves")).wait_for(timeout=300_000)
    return time.perf_counter() - start


def change_to_saved(page: Page, workspace: Workspace, deal_id: str) -> float:
    """Return the median time from a click on the board until the server has saved the change."""
    seconds = []
    for change in range(_CHANGES):
        name = re.compile("nobody pays" if change % 2 else "everybody pays", re.IGNORECASE)
        revision, start = workspace.status(deal_id).revision, time.perf_counter()
        page.get_by_role("button", name=name).dispatch_event("click")
        while workspace.status(deal_id).revision == revision:
            if time.perf_counter() - start > 60:
                raise RuntimeError("the board did not answer")
            time.sleep(0.005)
        seconds.append(time.perf_counter() - start)
        wait_until_idle(page)
    return statistics.median(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace, deal = Workspace(Path(folder) / "home"), sample_deal("digits")
        deal = with_terms(deal, replace(deal.terms, method=Method("optimal")))
        draft = workspace.create(deal, "benchmark")
        with serving(workspace.root) as server, chromium() as browser:
            page = new_page(browser)
            page.goto(f"{server.url}/retraining")
            wait_until_idle(page)
            print(f"click to result: {click_to_result(page):.1f} s (target: {TARGET_SECONDS} s)")

            page.goto(f"{server.url}/payments")
            wait_until_idle(page)
            idle = change_to_saved(page, workspace, draft.id)
            submit_retraining(workspace, draft, Question("method", seeds=MAX_SEEDS))
            try:
                while (run := runs.runs_of(workspace, draft.id)[0]).active and not run.answer():
                    time.sleep(0.2)
                busy = change_to_saved(page, workspace, draft.id)
                if not runs.runs_of(workspace, draft.id)[0].active:
                    raise RuntimeError("the run ended before the board was measured")
            finally:
                runs.delete_runs_of(workspace, draft.id)
            print(
                f"the board answers in {1000 * idle:.0f} ms, and {1000 * busy:.0f} ms during a run"
            )


if __name__ == "__main__":
    main()
