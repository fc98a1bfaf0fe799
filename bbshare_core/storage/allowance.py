"""How much one visitor of a shared server, and all of them together, may store."""

import os
from contextlib import suppress
from pathlib import Path

from bbshare_core.errors import BBShareError, InputError
from bbshare_core.storage.workspace import Workspace

VISITOR_MB = 200
VISITOR_DEALS = 50
VISITOR_QUEUED_RUNS = 2
SERVER_MB = 20_000


def is_shared() -> bool:
    """Return whether this server was started for many visitors, who must be kept apart."""
    return os.environ.get("BBSHARE_SHARED") == "1"


def check_allowance(workspace: Workspace, owner: str, extra: int) -> None:
    """Raise if `extra` more bytes do not fit. A workspace that is not shared has no limit."""
    if not is_shared():
        return
    owned = []
    for deal_id in workspace.ids():
        with suppress(BBShareError):
            if workspace.revisions(deal_id)[0].owner == owner:
                owned.append(workspace.folder(deal_id))
    if len(owned) >= VISITOR_DEALS or sum(map(_size, owned)) + extra > VISITOR_MB * 10**6:
        raise InputError(
            "storage",
            f"each visitor of this server may keep {VISITOR_MB} MB in {VISITOR_DEALS} deals.",
            "On the Scenarios page, clear a deal's history or delete a deal. Or run bbshare on "
            "your own computer.",
        )
    if _size(workspace.root) + extra > SERVER_MB * 10**6:
        raise InputError("storage", "this server is full.", "Ask its owner to delete old deals.")


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size
    return total
