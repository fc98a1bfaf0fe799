"""An exercise on one server: ten tables of four, with the teacher's page open in Chromium.

Each seat asks for its view as its page does, and acts every 5 to 15 seconds: it drags its slider
for a second and releases it, proposes, or accepts. At the end every table agrees, and every seat
downloads its package. The baseline is the server's health route, asked during the same run.

    python -m benchmarks.seats [SECONDS]
"""

import json
import random
import re
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier, Event
from urllib.parse import urlsplit

import numpy as np

from tests.support.exercise import links_on, start_in_browser
from tests.support.live_app import chromium, new_page, serving

TABLES, SEATS = 10, 4
POLL_SECONDS, DRAG_SECONDS, PREVIEW_SECONDS = 0.8, 1.0, 0.125
PATIENCE_SECONDS = 60
SEEN, BASELINE = "a move is seen", "health route"

Waits = dict[str, list[float]]  # seconds, by kind of request


@dataclass
class Table:
    # The seat that made each move and when, by the amount as a page writes it.
    moves: dict[str, tuple[int, float]] = field(default_factory=dict)
    together: Barrier = field(default_factory=lambda: Barrier(SEATS, timeout=PATIENCE_SECONDS))


class Client:
    """One connection that is kept open, and that times its requests."""

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        self.connection = HTTPConnection(address.netloc, timeout=PATIENCE_SECONDS)
        self.path, self.refusals = address.path, 0
        self.waits: Waits = defaultdict(list)

    def ask(self, kind: str, path: str, request: dict[str, object] | None = None) -> bytes:
        start, body = time.monotonic(), json.dumps(request).encode() if request else None
        self.connection.request("POST" if body else "GET", self.path + path, body)
        response = self.connection.getresponse()
        content = response.read()
        self.waits[kind].append(time.monotonic() - start)
        if response.status == 409:  # another seat changed the terms a moment before
            self.refusals += 1
        elif response.status not in (200, 204):
            raise RuntimeError(f"{kind}: the server answered {response.status}")
        return content


class Student(Client):
    """A seat's page without a browser."""

    def __init__(self, link: str, number: int, table: Table) -> None:
        super().__init__(link)
        self.number, self.table, self.random = number, table, random.Random(number)
        self.seen = ""
        self.sections: dict[str, str] = {}
        self.seen_moves: set[str] = set()

    def play(self, until: float) -> None:
        with closing(self.connection):
            time.sleep(self.random.uniform(0, 5))
            self.ask("page", "")
            while time.monotonic() < until:
                self.watch(self.random.uniform(5, 15))
                self.random.choices([self.drag, self.propose, self.accept], [6, 2, 2])[0]()
            for step in (self.drag, self.accept, self.download):
                self.wait_for_the_table()
                self.watch(self.random.uniform(5, 15))
                step()

    def watch(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while True:
            self.show(self.ask("poll", f"/view?seen={self.seen}"))
            if time.monotonic() + POLL_SECONDS > until:
                return
            time.sleep(POLL_SECONDS)

    def wait_for_the_table(self) -> None:
        with ThreadPoolExecutor(1) as pool:
            waiting = pool.submit(self.table.together.wait)
            while not waiting.done():
                time.sleep(POLL_SECONDS)
                self.watch(0)
            waiting.result()

    def drag(self) -> None:
        """Like the page, send one preview at a time, up to eight a second, and do not poll."""
        end = re.search(r'max="([\d.]+)"', self.sections["slider"])
        if not end:  # the top party has no slider while all of its rows are free
            return
        amount, start = round(self.random.uniform(0.1, 0.9) * float(end[1]), 2), time.monotonic()
        while (part := (time.monotonic() - start) / DRAG_SECONDS) < 1:
            self.act("preview", amount=round(part * amount, 2))
            time.sleep(max(start + part * DRAG_SECONDS + PREVIEW_SECONDS - time.monotonic(), 0))
        self.table.moves[f"${amount:,.2f}"] = self.number, time.monotonic()
        self.act("pay", amount=amount)

    def propose(self) -> None:
        price, free = self.random.randrange(6_000, 20_000, 500), self.random.randrange(0, 80, 5)
        self.act("propose", price=price, free=free, note="Would this suit you?")

    def accept(self) -> None:
        (edition, *_) = re.findall(r'data-edition="(\d+)"', self.sections["accept"])
        self.act("accept", edition=int(edition))

    def download(self) -> None:
        if not self.ask("package", "/package").startswith(b"PK"):
            raise RuntimeError("a table did not agree, so its package was refused")

    def act(self, action: str, **fields: object) -> None:
        self.show(self.ask(action, "/act", {"action": action, **fields}))

    def show(self, content: bytes) -> None:
        answer = json.loads(content or "{}")
        self.seen = answer.get("seen", self.seen)
        self.sections = answer.get("sections", self.sections)
        for text, (mover, sent) in self.table.moves.copy().items():
            is_new = mover != self.number and text not in self.seen_moves
            if is_new and text in self.sections.get("parties", ""):
                self.seen_moves.add(text)
                self.waits[SEEN].append(time.monotonic() - sent)


def ask_for_health(client: Client, stop: Event) -> None:
    with closing(client.connection):
        while not stop.wait(0.2):
            client.ask(BASELINE, "/_stcore/health")


def report(students: list[Student], health: Client) -> None:
    waits: Waits = defaultdict(list)
    for student in students:
        for kind, own in student.waits.items():
            waits[kind] += own
    seen = waits.pop(SEEN)
    every = [wait for own in waits.values() for wait in own]
    for kind, own in {**waits, "every request": every, **health.waits, SEEN: seen}.items():
        middle, high = np.percentile(own, [50, 95]) * 1000
        print(f"{kind:16} {len(own):6,}  median {middle:5.0f} ms  95th {high:5.0f} ms")
    refusals = sum(student.refusals for student in students)
    print(f"{refusals} requests were refused, as after another seat's change of the terms.")


def main() -> None:
    seconds = min(600, int(sys.argv[1])) if len(sys.argv) > 1 else 120
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Path(folder) / "home", "--shared") as server,
        chromium() as browser,
        ThreadPoolExecutor(TABLES * SEATS + 1) as pool,
    ):
        page, tables = new_page(browser), [Table() for _ in range(TABLES)]
        links = links_on(start_in_browser(page, server.url, TABLES * SEATS))
        students = [Student(link, at, tables[at // SEATS]) for at, link in enumerate(links)]
        health, stop, until = Client(server.url), Event(), time.monotonic() + seconds
        baseline = pool.submit(ask_for_health, health, stop)
        try:
            list(pool.map(lambda student: student.play(until), students))
        finally:
            stop.set()
        baseline.result()
        page.get_by_text(f"Agreed: {TABLES} of {TABLES} tables").wait_for()
        report(students, health)


if __name__ == "__main__":
    main()
