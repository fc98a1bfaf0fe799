"""One deal's history: a SQLite table with a row for every change, undo and redo.

Each row holds the whole state after its step, so undoing restores a state exactly. Rows are only
appended. Two pointers in each row form the undo and redo stacks. A deal with seats has a second
table, whose one row is outside those stacks.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from bbshare_core.errors import InputError, RunError, damaged
from bbshare_core.storage.versioned import check_version

FILE_NAME = "history.sqlite"
VERSION = 3  # of the format "bbshare workspace", in SQLite's user_version

_LOCK_WAIT_SECONDS = 120  # a change that reads large files holds the lock until it is done
_SCHEMA = """CREATE TABLE revisions (
    number INTEGER PRIMARY KEY, time REAL, author TEXT, description TEXT, undo INTEGER,
    redo INTEGER, owner TEXT, name TEXT, deal TEXT, attachments TEXT)"""
_NEGOTIATION_SCHEMA = "CREATE TABLE negotiation (document TEXT)"
_WITHOUT_NEGOTIATION = 2  # the version of a history until it gets that table

Direction = Literal["undo", "redo"]
# "peek" reads and "try" writes, but they fail rather than wait for their turn.
Mode = Literal["peek", "read", "try", "write", "create"]


@dataclass(frozen=True)
class Revision:
    """One step in a deal's history, and the state that it left."""

    number: int
    time: float  # seconds since 1970
    author: str
    description: str
    undo: int | None  # the number of the change that Undo would take back
    redo: int | None  # the number of the revision that Redo would restore
    owner: str  # whose allowance the deal counts against on a shared server
    name: str  # of the deal, so that deals can be listed without parsing their records
    deal: str  # a `DealRecord`, as JSON
    attachments: str  # `Deal.attachments`, as JSON

    @property
    def is_change(self) -> bool:
        """Whether this step is a change, as opposed to an undo, a redo or the history's start."""
        return self.undo == self.number


def no_such_deal() -> InputError:
    """Return the error for an id that names no stored deal."""
    return InputError(
        "deal link", "this server has no such deal.", "Check the link; the deal may be deleted."
    )


@dataclass(frozen=True)
class History:
    """The revisions of one deal, within a transaction. See `open_history`."""

    connection: sqlite3.Connection

    @property
    def version(self) -> int:
        """The format version, or 0 if nothing has been stored yet."""
        return int(self.connection.execute("PRAGMA user_version").fetchone()[0])

    def start(self, owner: str, name: str, deal: str, attachments: str, description: str) -> None:
        """Create the table, and store the first revision."""
        self.connection.execute(_SCHEMA)
        self.connection.execute(f"PRAGMA user_version = {_WITHOUT_NEGOTIATION}")
        self._insert(
            Revision(1, time.time(), "", description, None, None, owner, name, deal, attachments)
        )

    def latest(self, count: int = 1) -> list[Revision]:
        """Return the last `count` revisions, the newest first."""
        query = "SELECT * FROM revisions ORDER BY number DESC LIMIT ?"
        return [Revision(*row) for row in self.connection.execute(query, (count,))]

    def append(self, state: Revision, author: str, description: str) -> None:
        """Store the deal and pointers of `state` as the next revision."""
        number, now = self.latest()[0].number + 1, time.time()
        self._insert(
            replace(state, number=number, time=now, author=author, description=description)
        )

    def step(self, head: Revision, direction: Direction) -> tuple[Revision, str] | None:
        """Return the state that Undo or Redo leads to from `head`, and the change that it names."""
        if direction == "undo":
            change = self._get(head.undo)
            before = self._get(change.number - 1) if change else None
            target = replace(before, redo=head.number) if before else None
        else:
            target = self._get(head.redo)
            change = self._get(target.undo) if target else None
        return (target, change.description) if target and change else None

    def forget_before(self, number: int) -> None:
        """Delete older revisions, after which their changes can no longer be undone."""
        self.connection.execute("DELETE FROM revisions WHERE number < ?", (number,))

    def mentions(self, digest: str) -> bool:
        """Return whether any revision, or the negotiation, needs the file with this digest."""
        if digest in self.negotiation():
            return True
        query = "SELECT 1 FROM revisions WHERE instr(deal, :x) OR instr(attachments, :x) LIMIT 1"
        return self.connection.execute(query, {"x": digest}).fetchone() is not None

    def negotiation(self) -> str:
        """Return the negotiation as JSON, or "" if the deal has never had one."""
        if self.version <= _WITHOUT_NEGOTIATION:
            return ""
        return str(self.connection.execute("SELECT document FROM negotiation").fetchone()[0])

    def store_negotiation(self, document: str) -> None:
        """Replace the negotiation's JSON."""
        if self.version <= _WITHOUT_NEGOTIATION:
            self.connection.execute(_NEGOTIATION_SCHEMA)
            self.connection.execute("INSERT INTO negotiation VALUES ('')")
            self.connection.execute(f"PRAGMA user_version = {VERSION}")
        self.connection.execute("UPDATE negotiation SET document = ?", (document,))

    def __len__(self) -> int:
        return int(self.connection.execute("SELECT count(*) FROM revisions").fetchone()[0])

    def _get(self, number: int | None) -> Revision | None:
        query = "SELECT * FROM revisions WHERE number = ?"
        row = self.connection.execute(query, (number,)).fetchone()
        return Revision(*row) if row else None

    def _insert(self, revision: Revision) -> None:
        self.connection.execute(
            f"INSERT INTO revisions VALUES ({', '.join('?' * 10)})", astuple(revision)
        )


@contextmanager
def open_history(folder: Path, place: str, mode: Mode) -> Iterator[History]:
    """Open the history in a deal's folder for one transaction, which an exception rolls back.

    Writers, in any process, take turns. Readers see the last committed state and hardly wait.
    """
    path = folder / FILE_NAME
    # Not `as_uri`: it writes the server of a Windows network path as a host, which SQLite refuses.
    address = f"file:{quote(bytes(path), safe='')}?mode={'rwc' if mode == 'create' else 'rw'}"
    try:
        if mode == "create":
            folder.mkdir(parents=True, exist_ok=True)
        wait = 0 if mode in ("peek", "try") else _LOCK_WAIT_SECONDS
        connection = sqlite3.connect(
            address, timeout=wait, isolation_level=None, check_same_thread=False, uri=True
        )
        with closing(connection), connection:
            connection.execute("BEGIN" if mode in ("peek", "read") else "BEGIN IMMEDIATE")
            if mode == "try":  # the commit has to wait for readers
                connection.execute(f"PRAGMA busy_timeout = {1000 * _LOCK_WAIT_SECONDS}")
            history = History(connection)
            check_version(place, history.version, VERSION)
            if not history.version and mode != "create":
                raise no_such_deal()
            yield history
    except (sqlite3.OperationalError, OSError) as error:
        if mode != "create" and not path.exists():
            raise no_such_deal() from error
        raise RunError(
            f"{place}: its history could not be read or written ({error}). Nothing was changed. "
            "Check the workspace's permissions and free space, and try again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise damaged(place, str(error)) from error
