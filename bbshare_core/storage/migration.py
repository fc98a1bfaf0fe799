"""Upgrading a deal's folder from version 1 of the workspace format.

Version 1 kept three JSON records and three folders of files. The records become the first revision
of the history in one transaction; then the files are moved into the one store, and the records are
renamed, draft.json last. No step deletes anything and every step can be repeated, so a migration
that is killed simply continues when the deal is next opened. Runs need no change.
"""

import json
import os
from pathlib import Path
from typing import Any

from bbshare_core.storage import history
from bbshare_core.storage.deal_record import DealRecord
from bbshare_core.storage.versioned import Document, parse_document

DRAFT = "draft.json"

_ATTACHMENTS = {"bbshare uploads": "uploads/uploads.json", "bbshare data rates": "rates/setup.json"}
_FILE_FOLDERS = ("uploads", "rates/tables")


class _DraftRecord(Document):
    format: str = "bbshare workspace"
    version: int = 1
    owner: str
    revision: int
    deal: dict[str, Any]


def migrate(folder: Path, place: str) -> None:
    """Upgrade the deal in `folder` if it is in version 1. A damaged one is left as it is."""
    if not (folder / DRAFT).exists():
        return
    with history.open_history(folder, place, "create") as revisions:
        if not revisions.version:
            _import_records(folder, place, revisions)
    with history.open_history(folder, place, "write"):  # another process may be here too
        if (folder / DRAFT).exists():
            _move_files(folder)


def _import_records(folder: Path, place: str, revisions: history.History) -> None:
    draft = parse_document(_DraftRecord, (folder / DRAFT).read_bytes(), place)
    record = parse_document(DealRecord, json.dumps(draft.deal), place)
    # These are checked when they are used, so a damaged one does not keep the deal from opening.
    attachments = {
        kind: (folder / path).read_text("utf-8", "replace")
        for kind, path in _ATTACHMENTS.items()
        if (folder / path).exists()
    }
    state = record.name, record.model_dump_json(), json.dumps(attachments)
    revisions.start(draft.owner, *state, "Open a deal saved by an earlier release")


def _move_files(folder: Path) -> None:
    (folder / "files").mkdir(exist_ok=True)
    for name in _FILE_FOLDERS:
        for path in (folder / name).glob("[0-9a-f]" * 64):
            path.replace(folder / "files" / path.name)
    saved = (folder / DRAFT).stat().st_mtime  # deals are listed by the time of their last change
    os.utime(folder / history.FILE_NAME, (saved, saved))
    for path in (folder / name for name in (*_ATTACHMENTS.values(), DRAFT)):
        if path.exists():
            path.replace(path.with_suffix(".json.migrated"))
