"""The dashboard's folder of deals. docs/storage.md describes its layout.

A deal's id is 128 random bits, so on a shared server a link is the key to its deal.
"""

import json
import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

from cachetools import LRUCache

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, reconciled
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.storage import migration
from bbshare_core.storage.deal_record import DealRecord, deal_of, record_of
from bbshare_core.storage.deletion import delete_folder
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.history import (
    FILE_NAME,
    Direction,
    History,
    Mode,
    Revision,
    no_such_deal,
    open_history,
)
from bbshare_core.storage.versioned import parse_document
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import Predictions

KEPT_REVISIONS = 1_000  # older ones are deleted when there are a tenth more

_CACHE_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Status:
    """Where a deal's history stands."""

    revision: int
    undo: str  # the description of the change that Undo would take back, or ""
    redo: str


@dataclass(frozen=True)
class Draft:
    """A deal as it stands in the workspace."""

    id: str
    owner: str  # whose allowance it counts against on a shared server
    status: Status
    deal: Deal


def deal_size(deal: Deal) -> int:
    """Return roughly how many bytes a deal's predictions, features and simulation take."""
    predictions = deal.predictions.probabilities.nbytes if deal.predictions else 0
    features = deal.features.values.nbytes if deal.features else 0
    return predictions + features + sum(map(len, deal.simulation.values()))


# The last draft read from each folder, because a drag needs its deal on every move.
_recent = LRUCache[Path, Draft](
    _CACHE_BYTES, lambda d: min(deal_size(d.deal) + 10**6, _CACHE_BYTES)
)
_recent_lock = Lock()


def is_id(text: str) -> bool:
    """Return whether `new_id` could have made `text`, so that it is safe to use in a path."""
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def new_id() -> str:
    """Return an id that cannot be guessed."""
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Workspace:
    """The deals under `root`. Any number of threads and processes may use them at once."""

    root: Path
    # Raises if the user has no room for so many more bytes.
    check_room: Callable[[int], None] = field(default=lambda size: None, compare=False)

    @property
    def runs_folder(self) -> Path:
        """The folder that `bbshare_core.jobs` keeps its runs in."""
        return self.root / "runs"

    def folder(self, deal_id: str) -> Path:
        """Return the folder that holds a deal's history and files."""
        if not is_id(deal_id):
            raise no_such_deal()
        return self.root / "deals" / deal_id

    def holds(self, deal_id: str) -> bool:
        """Return whether there is a deal with this id, even one that cannot be read."""
        return is_id(deal_id) and self.folder(deal_id).exists()

    def files(self, deal_id: str) -> FileStore:
        """Return the store of a deal's large files."""
        return FileStore(self.folder(deal_id) / "files", self.check_room)

    def ids(self) -> list[str]:
        """Return every deal's id, the most recently changed first."""
        saved = {}
        for name in (FILE_NAME, migration.DRAFT):
            for path in self.root.glob(f"deals/*/{name}"):
                with suppress(OSError):
                    saved[path.parent.name] = path.stat().st_mtime_ns
        return sorted(filter(is_id, saved), key=saved.__getitem__, reverse=True)

    def revisions(self, deal_id: str, count: int = 1) -> list[Revision]:
        """Return a deal's last `count` revisions, the newest first, without loading its files."""
        with self._history(deal_id, "read") as history:
            return history.latest(count)

    def status(self, deal_id: str) -> Status:
        """Return the number of a deal's latest revision, and what Undo and Redo would do."""
        with self._history(deal_id, "read") as history:
            return _status(history, history.latest()[0])

    def load(self, deal_id: str) -> Draft:
        """Return the latest state of a deal."""
        with self._history(deal_id, "read") as history:
            head = history.latest()[0]
            status = _status(history, head)
        return self._draft(deal_id, head, status)

    def create(self, deal: Deal, owner: str, files: Iterable[bytes] = ()) -> Draft:
        """Store a new deal, with the `files` that its attachments refer to."""
        deal, deal_id = reconciled(deal), new_id()
        try:
            for content in files:
                self.files(deal_id).put(content)
            state = self._store(deal_id, deal)
            with self._history(deal_id, "create") as history:
                history.start(owner, deal.name, *state, "Start the deal")
        except BBShareError:
            with suppress(BBShareError):
                self.delete(deal_id)
            raise
        return self._remember(Draft(deal_id, owner, Status(1, "", ""), deal))

    def apply(self, deal_id: str, change: Change) -> Draft:
        """Apply `change` to the latest state of a deal, in one transaction, and return the result.

        A change that alters nothing is not recorded.
        """
        with self._history(deal_id, "write") as history:
            head = history.latest()[0]
            before = self._draft(deal_id, head, _status(history, head))
            deal = change.apply(before.deal)
            record, attachments = self._store(deal_id, deal)
            if (record, attachments) == (head.deal, head.attachments):
                return before
            state = replace(head, name=deal.name, deal=record, attachments=attachments)
            description = change.describe(before.deal)
            history.append(
                replace(state, undo=head.number + 1, redo=None), change.author, description
            )
            is_long = len(history) > 1.1 * KEPT_REVISIONS
        if is_long:
            self._forget_before(deal_id, head.number + 1 - KEPT_REVISIONS)
        status = Status(head.number + 1, description, "")
        return self._remember(Draft(deal_id, head.owner, status, deal))

    def step(self, deal_id: str, direction: Direction, author: str, expected: str) -> None:
        """Undo or redo one change, provided that it is the one described as `expected`."""
        with self._history(deal_id, "write") as history:
            step = history.step(history.latest()[0], direction)
            if step is None or step[1] != expected:
                raise InputError(
                    direction.capitalize(),
                    "the deal has just been changed in another tab, so nothing was done.",
                    "Check what the button says now, and press it again.",
                )
            done = "Undone" if direction == "undo" else "Redone"
            history.append(step[0], author, f"{done}: {expected}")

    def clear_history(self, deal_id: str, author: str) -> None:
        """Keep only the current state, and delete the files that only earlier states needed."""
        with self._history(deal_id, "write") as history:
            head = history.latest()[0]
            history.append(replace(head, undo=None, redo=None), author, "Clear the history")
        self._forget_before(deal_id, head.number + 1)

    def delete(self, deal_id: str) -> None:
        """Delete a deal with its history and files, or raise a `RunError`."""
        delete_folder(self.folder(deal_id), self.root, "The deal")

    def _history(self, deal_id: str, mode: Mode) -> AbstractContextManager[History]:
        migration.migrate(self.folder(deal_id), _place(deal_id))
        return open_history(self.folder(deal_id), _place(deal_id), mode)

    def _draft(self, deal_id: str, head: Revision, status: Status) -> Draft:
        with _recent_lock:
            recent = _recent.get(self.folder(deal_id))
        if recent and recent.status == status:
            return recent
        files, place = self.files(deal_id), _place(deal_id)

        def predictions(digest: str) -> Predictions:
            loaded = recent.deal.predictions if recent else None
            return (
                loaded
                if loaded and loaded.digest == digest
                else files.get_predictions(digest, place)
            )

        def features(digest: str) -> Features:
            loaded = recent.deal.features if recent else None
            return (
                loaded if loaded and loaded.digest == digest else files.get_features(digest, place)
            )

        record = parse_document(DealRecord, head.deal, place)
        deal = deal_of(
            record, place, predictions, features, lambda digest: files.get(digest, place)
        )
        deal = replace(deal, attachments=json.loads(head.attachments))
        return self._remember(Draft(deal_id, head.owner, status, deal))

    def _remember(self, draft: Draft) -> Draft:
        with _recent_lock:
            _recent[self.folder(draft.id)] = draft
        return draft

    def _store(self, deal_id: str, deal: Deal) -> tuple[str, str]:
        """Write the deal's large files, and return its record and its attachments as JSON."""
        files = self.files(deal_id)
        if deal.predictions:
            files.put_predictions(deal.predictions)
        if deal.features:
            files.put_features(deal.features)
        for content in deal.simulation.values():
            files.put(content)
        return record_of(deal).model_dump_json(), json.dumps(deal.attachments)

    def _forget_before(self, deal_id: str, number: int) -> None:
        """The sweep has its own transaction, so that a kill cannot restore rows without files."""
        with self._history(deal_id, "write") as history:
            history.forget_before(number)
        with self._history(deal_id, "write") as history:
            self.files(deal_id).sweep(history.mentions)


def _status(history: History, head: Revision) -> Status:
    undo, redo = history.step(head, "undo"), history.step(head, "redo")
    return Status(head.number, undo[1] if undo else "", redo[1] if redo else "")


def _place(deal_id: str) -> str:
    return f"saved deal {deal_id[:8]}"
