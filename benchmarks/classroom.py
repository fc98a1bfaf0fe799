"""A class on one server: by default 100 visitors, each moving a slider every one to two seconds.

A move is two answers in mid-drag and a release, which is saved. After one move in ten a visitor
also has the whole page redrawn, and all the while it asks for changes from other tabs.

    python -m benchmarks.classroom [MINUTES [VISITORS]]

With BBSHARE_DATA_DIR set the retraining is of MNIST; otherwise of the digits, which ends early.
"""

import asyncio
import os
import random
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from bbshare_core.jobs import runs, submit
from bbshare_core.retraining.question import MAX_SEEDS, Question
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace
from benchmarks.visitor import Visitor
from tests.support.live_app import Server, serving

MOST_VISITORS = 100
MOVES_PER_REDRAW = 10


async def play(
    visitor: Visitor, seed: int, until: float, waits: list[float], redraws: list[float]
) -> None:
    rng = random.Random(seed)
    due = time.monotonic() + rng.uniform(0, 2)
    watching = asyncio.create_task(visitor.watch())
    while due < until:
        await asyncio.sleep(due - time.monotonic())
        party = rng.randrange(4)
        for release in (False, False, True):
            amount = round(rng.uniform(0, 0.99 * visitor.board["parties"][party]["cap"]))
            start = time.monotonic()
            await visitor.move(party, amount, release=release)
            waits.append(time.monotonic() - start)
            await asyncio.sleep(0.07)
        if rng.random() < 1 / MOVES_PER_REDRAW:
            start = time.monotonic()
            await visitor.redraw()
            redraws.append(time.monotonic() - start)
        due += rng.uniform(1, 2)
    watching.cancel()


async def measure_period(
    visitors: list[Visitor], server: Server, title: str, seconds: float
) -> None:
    waits: list[float] = []
    redraws: list[float] = []
    until = time.monotonic() + seconds
    players = (play(v, hash((at, until)), until, waits, redraws) for at, v in enumerate(visitors))
    await asyncio.wait_for(asyncio.gather(*players), seconds + 120)
    middle, high = np.percentile(waits, [50, 95]) * 1000
    memory = psutil.Process(server.pid).memory_info().rss / 1e6
    print(
        f"{title:22} {len(waits):5} answers  median {middle:4.0f} ms  95th {high:4.0f} ms  "
        f"redraws: median {np.median(redraws):.2f} s, 95th {np.percentile(redraws, 95):.2f} s  "
        f"server {memory:4.0f} MB",
        flush=True,
    )


async def lesson(server: Server, minutes: int, count: int) -> None:
    visitors = [await Visitor.arrive(server.url, "preset=mnist") for _ in range(count)]
    for minute in range(1, minutes + 1):
        await measure_period(visitors, server, f"minute {minute}", 60)
    workspace = Workspace(server.home)
    key = "mnist" if os.environ.get("BBSHARE_DATA_DIR") else "digits"
    draft = workspace.create(sample_deal(key), "teacher")
    submit.submit_retraining(workspace, draft, Question(seeds=MAX_SEEDS))
    try:
        await measure_period(visitors, server, f"retraining {key}", 45)
        print(f"at the end, the retraining is {runs.runs_of(workspace, draft.id)[0].state}")
    finally:
        runs.delete_runs_of(workspace, draft.id)
    for visitor in visitors:
        with suppress(TimeoutError):
            await asyncio.wait_for(visitor.socket.close(), 0.1)


def main() -> None:
    minutes = min(60, int(sys.argv[1])) if len(sys.argv) > 1 else 10
    count = min(MOST_VISITORS, int(sys.argv[2])) if len(sys.argv) > 2 else MOST_VISITORS
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Path(folder) / "home", "--shared") as server,
    ):
        asyncio.run(lesson(server, minutes, count))


if __name__ == "__main__":
    main()
