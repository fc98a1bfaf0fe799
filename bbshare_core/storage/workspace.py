"""The dashboard's folder of deals, each saved as it is edited.

    deals/<id>/draft.json     owner, revision and the deal's record: replaced atomically
    deals/<id>/files/         predictions and simulation files, named by digest: written once
    runs/<id>/                see `bbshare_core.jobs`

An id is 128 random bits, so on a shared server a link is the key to its deal.
"""

import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import BBShareError, InputError, RunError
from bbshare_core.storage.atomic import replacing, write_atomically
from bbshare_core.storage.deal_record import DealRecord, deal_of, record_of
from bbshare_core.storage.npz import read_npz, write_npz
from bbshare_core.storage.versioned import Document, damaged, parse_document
from bbshare_core.valuation.predictions import Predictions

# The drafts that some tab holds, by folder and revision: a drag loads its deal on every move.
_held: WeakValueDictionary[tuple[Path, int], "Draft"] = WeakValueDictionary()


class StaleDraftError(BBShareError):
    """Someone else saved or deleted the deal after this copy of it was read."""


class DraftRecord(Document):
    format: str = "bbshare workspace"
    version: int = 1
    owner: str
    revision: int
    deal: DealRecord


@dataclass(frozen=True)
class Draft:
    """A deal as it stands in the workspace."""

    id: str
    owner: str  # whose allowance it counts against on a shared server
    revision: int
    deal: Deal


def is_id(text: str) -> bool:
    """Whether `new_id` could have made it, so that it is safe in a path."""
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def new_id() -> str:
    return secrets.token_hex(16)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def runs_folder(self) -> Path:
        return self.root / "runs"

    def folder(self, deal_id: str) -> Path:
        """A deal's own folder. Other parts may keep subfolders in it, which go when it goes."""
        if not is_id(deal_id):
            raise _no_such_deal()
        return self.root / "deals" / deal_id

    def ids(self) -> list[str]:
        """Every deal's id, the most recently saved first."""
        saved = {}
        for path in self.root.glob("deals/*/draft.json"):
            with suppress(OSError):
                saved[path.parent.name] = path.stat().st_mtime_ns
        return sorted(filter(is_id, saved), key=saved.__getitem__, reverse=True)

    def holds(self, deal_id: str) -> bool:
        return (self.folder(deal_id) / "draft.json").is_file()

    def record(self, deal_id: str) -> DraftRecord:
        """What is known of a deal without loading its predictions."""
        try:
            content = (self.folder(deal_id) / "draft.json").read_bytes()
        except OSError as error:
            raise _no_such_deal() from error
        return parse_document(DraftRecord, content, _place(deal_id))

    def load(self, deal_id: str) -> Draft:
        record, folder, place = self.record(deal_id), self.folder(deal_id), _place(deal_id)
        if held := _held.get((folder, record.revision)):
            return held
        files = folder / "files"

        def predictions(digest: str) -> Predictions:
            return read_npz(files / f"{digest}.npz", place)

        try:
            deal = deal_of(record.deal, place, predictions, lambda sha: (files / sha).read_bytes())
        except OSError as error:
            raise damaged(place, "a part of it is missing") from error
        draft = _held[folder, record.revision] = Draft(deal_id, record.owner, record.revision, deal)
        return draft

    def create(self, deal: Deal, owner: str) -> Draft:
        draft = Draft(new_id(), owner, 1, deal)
        try:
            self._write(draft)
        except RunError:
            self.delete(draft.id)
            raise
        return draft

    def save(self, draft: Draft, deal: Deal) -> Draft:
        """Store `deal` as the revision after `draft`, unless another writer got there first."""
        saved = Draft(draft.id, draft.owner, draft.revision + 1, deal)
        if not self.holds(draft.id):
            raise StaleDraftError("This deal was deleted in another tab.")
        try:
            with FileLock(self.folder(draft.id) / "lock", timeout=30):
                if self.record(draft.id).revision != draft.revision:
                    raise StaleDraftError("This deal was changed in another tab.")
                self._write(saved)
        except OSError as error:
            raise RunError(f"The deal could not be saved ({error.strerror}). Try again.") from error
        return saved

    def copy_subfolders(self, origin_id: str, target_id: str) -> None:
        """Give a copy of a deal what other parts keep beside it, such as uploaded files."""
        with suppress(OSError):
            for path in self.folder(origin_id).iterdir():
                if path.is_dir() and path.name != "files":
                    shutil.copytree(path, self.folder(target_id) / path.name, dirs_exist_ok=True)

    def delete(self, deal_id: str) -> None:
        shutil.rmtree(self.folder(deal_id), ignore_errors=True)

    def _write(self, draft: Draft) -> None:
        """New files first, then the record that names them, then the sweep of unnamed ones."""
        folder, deal = self.folder(draft.id), draft.deal
        record, files = record_of(deal), folder / "files"
        named = {files / digest for digest in record.simulation.values()}
        for name, digest in record.simulation.items():
            if not (files / digest).exists():
                write_atomically(files / digest, deal.simulation[name])
        if deal.predictions:
            named.add(path := files / f"{deal.predictions.digest}.npz")
            if not path.exists():
                with replacing(path) as file:
                    write_npz(file, deal.predictions)
        stored = DraftRecord(owner=draft.owner, revision=draft.revision, deal=record)
        write_atomically(folder / "draft.json", stored.to_bytes())
        _held[folder, draft.revision] = draft
        for path in set(files.glob("*")) - named:
            with suppress(OSError):
                path.unlink()


def _place(deal_id: str) -> str:
    return f"saved deal {deal_id[:8]}"


def _no_such_deal() -> InputError:
    return InputError(
        "deal link", "this server has no such deal.", "Check the link; the deal may be deleted."
    )
