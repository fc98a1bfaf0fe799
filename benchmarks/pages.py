"""How long a visitor waits, in Chromium.

Targets: the first page is usable within 3 s of starting the server; a page switch takes under 0.7 s
on the MNIST sample.
"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from bbshare_core.ui.navigation import PAGES
from tests.support.live_app import chromium, new_page, serving, wait_until_idle

# The title is there, the script has ended, nothing of the last page is left, and charts are drawn.
_DRAWN = """title => document.querySelector("h1")?.textContent === title
    && document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')
    && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
        .every(chart => chart.querySelector(".main-svg"))"""


def first_page(browser: Browser, home: Path) -> float:
    page = new_page(browser)
    start = time.perf_counter()
    with serving(home) as server:
        page.goto(server.url)
        page.wait_for_function("document.querySelector('input[type=file]')")
        page.wait_for_function("document.querySelector('.bb-table')")
        page.wait_for_function(_DRAWN, arg="Parties")
        seconds = time.perf_counter() - start
        page.context.close()
    return seconds


def switch(page: Page, title: str) -> float:
    link = page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
    link.hover()
    start = time.perf_counter()
    link.click()
    page.wait_for_function(_DRAWN, arg=title)
    seconds = time.perf_counter() - start
    wait_until_idle(page)
    return seconds


def main() -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chromium() as browser:
        starts = [first_page(browser, Path(folder) / f"home{run}") for run in range(5)]
        print(f"start to first page: median {median(starts):.2f} s, worst {max(starts):.2f} s")
        with serving(Path(folder) / "home") as server:
            page = new_page(browser)
            page.goto(f"{server.url}/?preset=mnist")
            wait_until_idle(page)
            page.wait_for_timeout(3_000)  # a visitor reads the first page
            titles = [title for title, _ in PAGES.values()]
            titles.append(titles.pop(0))
            rounds = [[switch(page, title) for title in titles] for _ in range(4)]
            for title, (first, *later) in zip(titles, zip(*rounds, strict=True), strict=True):
                print(f"{title:14} first visit {first:.2f} s, later {median(later):.2f} s")


if __name__ == "__main__":
    main()
