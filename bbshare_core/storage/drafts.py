"""A deal as it stands in the workspace, and the cache of those that were read last."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from cachetools import LRUCache

from bbshare_core.deal.deal import Deal
from bbshare_core.storage.deal_record import DealRecord, deal_of
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.history import (
    Revision,
)
from bbshare_core.storage.versioned import parse_document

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
    tables = {x.predictions.digest: x.predictions for x in deal.with_agreed() if x.predictions}
    predictions = sum(table.probabilities.nbytes for table in tables.values())
    features = deal.features.values.nbytes if deal.features else 0
    return predictions + features + sum(map(len, deal.simulation.values()))


# The last draft read from each folder, because a drag needs its deal on every move.
_recent = LRUCache[Path, Draft](
    _CACHE_BYTES, lambda d: min(deal_size(d.deal) + 10**6, _CACHE_BYTES)
)
_recent_lock = Lock()


def recent_draft(folder: Path) -> Draft | None:
    """Return the draft that was last read from a deal's folder. It may be outdated."""
    with _recent_lock:
        return _recent.get(folder)


def remember(folder: Path, draft: Draft) -> Draft:
    """Keep `draft`, which must have been committed, as the folder's latest, and return it."""
    with _recent_lock:
        _recent[folder] = draft
    return draft


def rebuilt(state: Revision, files: FileStore, recent: Draft | None, place: str) -> Deal:
    """Return a revision's deal, without reading the large files that `recent` has in memory."""
    loaded = recent.deal.with_agreed() if recent else []
    tables = {x.predictions.digest: x.predictions for x in reversed(loaded) if x.predictions}
    features = {x.features.digest: x.features for x in loaded if x.features}
    deal = deal_of(
        parse_document(DealRecord, state.deal, place),
        place,
        lambda digest: tables.get(digest) or files.get_predictions(digest, place),
        lambda digest: features.get(digest) or files.get_features(digest, place),
        lambda digest: files.get(digest, place),
    )
    return replace(deal, attachments=json.loads(state.attachments))
