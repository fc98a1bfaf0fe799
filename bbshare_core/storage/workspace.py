"""The dashboard's folder of deals. docs/storage.md describes its layout.

A deal's id is 128 random bits, so on a shared server a link is the key to its deal.
"""

import json
import re
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock

from cachetools import TTLCache, cached

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, reconciled
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.storage import migration
from bbshare_core.storage.deal_record import record_of
from bbshare_core.storage.deletion import delete_folder
from bbshare_core.storage.drafts import Draft, Status, rebuilt, recent_draft, remember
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
from bbshare_core.storage.negotiation import Negotiation
from bbshare_core.storage.versioned import parse_document

KEPT_REVISIONS = 1_000  # older ones are deleted when there are a tenth more
_TRUSTED_SECONDS = 3  # a file's time can be too coarse to show every write


def is_id(text: str) -> bool:
    """Return whether `new_id` could have made `text`, so that it is safe to use in a path."""
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def new_id() -> str:
    """Return an id that cannot be guessed."""
    return secrets.token_hex(16)


@dataclass
class Transaction:
    """A deal and its negotiation while they are locked. See `Workspace.transaction`."""

    draft: Draft
    negotiation: Negotiation  # assign another to have it stored
    append: Callable[[Draft, Change], Draft]

    def apply(self, change: Change) -> None:
        """Apply `change` and record it in the history, unless it alters nothing."""
        before, self.draft = self.draft, self.append(self.draft, change)
        self.negotiation = self.negotiation.following(before.deal, self.draft.deal)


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

    def at_hand(self, deal_id: str) -> Draft | None:
        """Return what `load` would if that is already in memory, and else None. It never waits."""
        folder = self.folder(deal_id)
        if recent := recent_draft(folder):
            with suppress(BBShareError, OSError):
                written = (folder / FILE_NAME).stat().st_mtime_ns
                return recent if recent.status == _peeked_status(folder, written) else None
        return None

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
        with self.transaction(deal_id) as transaction:
            transaction.apply(change)
        return transaction.draft

    def begin(self, deal_id: str, change: Change) -> Callable[[], Draft]:
        """Do the part of `apply` that needs no wait, or raise a `RunError` if the deal is locked.

        The deal stays locked until some thread calls the returned function, which does the rest.
        """
        with ExitStack() as stack:
            transaction = stack.enter_context(self.transaction(deal_id, "try"))
            transaction.apply(change)
            unfinished = stack.pop_all()

        def finish() -> Draft:
            unfinished.close()
            return transaction.draft

        return finish

    @contextmanager
    def transaction(self, deal_id: str, mode: Mode = "write") -> Iterator[Transaction]:
        """Lock a deal, to change it and its negotiation together. An exception stores nothing."""
        with self._history(deal_id, mode) as history:
            head, stored = history.latest()[0], _negotiation(history, deal_id)
            before = self._draft(deal_id, head, _status(history, head))
            transaction = Transaction(before, stored, partial(self._append, history))
            yield transaction
            after = transaction.draft
            negotiation = transaction.negotiation.following(after.deal, after.deal)
            if negotiation != stored:
                history.store_negotiation(negotiation.model_dump_json())
            is_long = after is not before and len(history) > 1.1 * KEPT_REVISIONS
        if is_long:
            self._forget_before(deal_id, after.status.revision - KEPT_REVISIONS)
        self._remember(after)

    def load_with_negotiation(self, deal_id: str) -> tuple[Draft, Negotiation]:
        """Return the latest state of a deal, and its negotiation at the same moment."""
        with self._history(deal_id, "read") as history:
            head, negotiation = history.latest()[0], _negotiation(history, deal_id)
            status = _status(history, head)
        return self._draft(deal_id, head, status), negotiation

    def sweep(self, deal_id: str) -> None:
        """Delete the files that neither the history nor the negotiation needs."""
        with self._history(deal_id, "write") as history:
            self.files(deal_id).sweep(history.mentions)

    def step(self, deal_id: str, direction: Direction, author: str, expected: str) -> None:
        """Undo or redo one change, provided that it is the one described as `expected`."""
        with self._history(deal_id, "write") as history:
            head = history.latest()[0]
            step = history.step(head, direction)
            if step is None or step[1] != expected:
                raise InputError(
                    direction.capitalize(),
                    "the deal has just been changed in another tab, so nothing was done.",
                    "Check what the button says now, and press it again.",
                )
            done = "Undone" if direction == "undo" else "Redone"
            history.append(step[0], author, f"{done}: {expected}")
            if history.negotiation():
                deals = self._deal(deal_id, head), self._deal(deal_id, step[0])
                negotiation = _negotiation(history, deal_id).following(*deals)
                history.store_negotiation(negotiation.model_dump_json())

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

    def _append(self, history: History, before: Draft, change: Change) -> Draft:
        head, deal = history.latest()[0], change.apply(before.deal)
        record, attachments = self._store(before.id, deal)
        if (record, attachments) == (head.deal, head.attachments):
            return before
        description, number = change.describe(before.deal), head.number + 1
        is_final = len(deal.agreed) > len(before.deal.agreed)  # Undo stops at an agreement
        state = replace(head, name=deal.name, deal=record, attachments=attachments)
        state = replace(state, undo=None if is_final else number, redo=None)
        history.append(state, change.author, description)
        return replace(
            before, status=Status(number, "" if is_final else description, ""), deal=deal
        )

    def _draft(self, deal_id: str, head: Revision, status: Status) -> Draft:
        recent = recent_draft(self.folder(deal_id))
        if recent and recent.status == status:
            return recent
        return self._remember(Draft(deal_id, head.owner, status, self._deal(deal_id, head)))

    def _deal(self, deal_id: str, state: Revision) -> Deal:
        recent = recent_draft(self.folder(deal_id))
        return rebuilt(state, self.files(deal_id), recent, _place(deal_id))

    def _remember(self, draft: Draft) -> Draft:
        return remember(self.folder(draft.id), draft)

    def _store(self, deal_id: str, deal: Deal) -> tuple[str, str]:
        """Write the deal's large files, and return its record and its attachments as JSON."""
        files = self.files(deal_id)
        for each in deal.with_agreed():
            if each.predictions:
                files.put_predictions(each.predictions)
            if each.features:
                files.put_features(each.features)
            for content in each.simulation.values():
                files.put(content)
        return record_of(deal).model_dump_json(), json.dumps(deal.attachments)

    def _forget_before(self, deal_id: str, number: int) -> None:
        """The sweep has its own transaction, so that a kill cannot restore rows without files."""
        with self._history(deal_id, "write") as history:
            history.forget_before(number)
        self.sweep(deal_id)


def _status(history: History, head: Revision) -> Status:
    undo, redo = history.step(head, "undo"), history.step(head, "redo")
    return Status(head.number, undo[1] if undo else "", redo[1] if redo else "")


@cached(TTLCache(1_000, _TRUSTED_SECONDS), lock=Lock())
def _peeked_status(folder: Path, written: int) -> Status:
    """Return the status of a history whose file has the time `written`, for pages that poll."""
    with open_history(folder, _place(folder.name), "peek") as history:
        return _status(history, history.latest()[0])


def _negotiation(history: History, deal_id: str) -> Negotiation:
    return _parsed_negotiation(history.negotiation(), _place(deal_id))


@lru_cache(maxsize=256)  # every seat asks for it more than once a second
def _parsed_negotiation(text: str, place: str) -> Negotiation:
    return parse_document(Negotiation, text, place) if text else Negotiation()


def _place(deal_id: str) -> str:
    return f"saved deal {deal_id[:8]}"
