"""How much one visitor of a shared server, and all of them together, may store."""

import os
from contextlib import suppress
from pathlib import Path

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.storage.workspace import Workspace

VISITOR_MB = 200
VISITOR_DEALS = 50
VISITOR_QUEUED_RUNS = 2
SERVER_MB = 20_000


def is_shared() -> bool:
    return os.environ.get("BBSHARE_SHARED") == "1"


def deal_size(deal: Deal) -> int:
    """About how many bytes a deal takes on disk."""
    predictions = deal.predictions.probabilities.nbytes if deal.predictions else 0
    return predictions + sum(map(len, deal.simulation.values()))


def check_allowance(workspace: Workspace, owner: str, extra: int) -> None:
    """Refuse `extra` more bytes where they do not fit. One person's workspace has no limit."""
    if not is_shared():
        return
    owned = []
    for deal_id in workspace.ids():
        with suppress(BBShareError):
            if workspace.record(deal_id).owner == owner:
                owned.append(workspace.folder(deal_id))
    if len(owned) >= VISITOR_DEALS or sum(map(_size, owned)) + extra > VISITOR_MB * 10**6:
        raise InputError(
            "storage",
            f"each visitor of this server may keep {VISITOR_MB} MB in {VISITOR_DEALS} deals.",
            "Download and delete a deal, or run bbshare on your own computer.",
        )
    if _size(workspace.root) + extra > SERVER_MB * 10**6:
        raise InputError("storage", "this server is full.", "Ask its owner to delete old deals.")


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size
    return total
