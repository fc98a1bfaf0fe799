"""Measure the board in Chromium: a drag, and the wait for another editor's change.

Frames are also given as a ratio to those of the same page at rest. The other editor is this
process, which stores 20 changes at random moments. The target for each to show is 2 s. Each deal is
measured without gains, and then with a gain curve and a point value for every party.
"""

import random
import time
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from bbshare_core import Terms, new_deal, typed_shares
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import SetStake, TypeGains
from tests.support.live_app import chromium, new_page, serving, wait_until_idle

SECONDS = 5
_GAINS = {30: 2.0, 200: 5.0, 600: 7.0, 2_000: 8.0, 5_000: 8.5}

# A frame counts only if the board's numbers changed in it. The thumb moves once per frame.
_MEASURE = """(board, [seconds, drag]) => new Promise(resolve => {
    const slider = board.querySelector("[type=range]");
    const payoff = board.querySelector(".payoff output");
    const [start, answers] = [performance.now(), Number(board.dataset.answers)];
    let [frames, shown] = [0, null];
    const frame = () => {
        const elapsed = (performance.now() - start) / 1000;
        if (!drag || payoff.textContent !== shown) frames++;
        shown = payoff.textContent;
        const answered = board.dataset.answers - answers;
        if (elapsed >= seconds) return resolve([frames / elapsed, answered / elapsed]);
        if (drag) {
            slider.value = slider.max * (0.05 + 0.9 * Math.abs((elapsed % 2) - 1));
            slider.dispatchEvent(new Event("input"));
        }
        requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
})"""


def measure(page: Page) -> tuple[float, float, float]:
    """Return frames per second at rest and during a drag, and answers per second."""
    board = page.locator(".board")
    resting, _ = board.evaluate(_MEASURE, [2, False])
    page.get_by_role("slider").first.hover()
    page.mouse.down()
    frames, answers = board.evaluate(_MEASURE, [SECONDS, True])
    page.mouse.up()
    return resting, frames, answers


def wait_for_change(page: Page, workspace: Workspace, deal_id: str, amount: int) -> float:
    """Store a payment from outside the page, and return the seconds until the board shows it."""
    page.wait_for_timeout(random.Random(amount).uniform(0, 1000))
    scenario_id = workspace.load(deal_id).deal.chosen.id
    box = page.get_by_role("spinbutton", name="of Party 1, as a number").element_handle()
    start = time.perf_counter()
    workspace.apply(deal_id, SetAmounts(scenario_id, "payments", {"Party 1": amount}))
    page.wait_for_function("([box, amount]) => Number(box.value) === amount", arg=[box, amount])
    return time.perf_counter() - start


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        serving(Path(folder) / "home") as server,
        chromium() as browser,
    ):
        for parties, with_gains in product((5, 20, 50), (False, True)):
            shares = {f"Party {i}": float(i + parties // 2) for i in range(1, parties + 1)}
            terms = Terms(price=10_000, currency="USD", payments=dict.fromkeys(shares, "max"))
            workspace = Workspace(server.home)
            deal = new_deal("Drag", typed_shares(shares), terms)
            for name in shares if with_gains else ():
                deal = SetStake("point_values", name, 1_000).apply(
                    TypeGains({name: _GAINS}).apply(deal)
                )
            draft = workspace.create(deal, "")
            page = new_page(browser)
            page.goto(f"{server.url}/payments?deal={draft.id}")
            page.locator(".js-plotly-plot").last.wait_for()
            wait_until_idle(page)
            resting, frames, answers = measure(page)
            waits = [wait_for_change(page, workspace, draft.id, amount) for amount in range(1, 21)]
            print(
                f"{parties:2} parties, {'with' if with_gains else 'no'} gains: "
                f"{frames:4.1f} frames/s ({frames / resting:.2f} of the page at rest), "
                f"{answers:4.1f} answers/s; another editor's change shows after "
                f"{median(waits):.2f} s, at worst {max(waits):.2f} s"
            )
            page.context.close()


if __name__ == "__main__":
    main()
