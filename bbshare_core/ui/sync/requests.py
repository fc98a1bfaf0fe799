"""What the browser asks for directly: the history's status, Undo, Redo and the board's moves."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from bbshare_core import paths
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError, RunError
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.valuation.ensemble import is_combined

_FEW = 12  # parties; the picture grows with their square
_FEW_BYTES = 1_000_000  # of a simulation, which every save hashes


class DealRequest(BaseModel):
    """One request of a page."""

    action: Literal["status", "undo", "redo", "preview", "save", "nobody", "everybody"]
    deal: str
    author: str = Field("", max_length=32)
    expected: str = ""  # the change that the Undo or Redo button named
    scenario: str = ""
    edits: list[tuple[str, float]] = Field(default_factory=list)  # (party, its slider's amount)
    held: str | None = None  # the party whose slider moved last
    netted: bool = False


def parsed(body: bytes) -> DealRequest:
    """Return the request that a browser sent."""
    try:
        return DealRequest.model_validate_json(body)
    except ValidationError as error:
        raise InputError("page", "its request was not understood.", "Reload it.") from error


def quick_answer(request: DealRequest) -> dict[str, Any] | None:
    """Return the answer to a request that only reads, if it needs no wait and no long work."""
    if request.action not in ("status", "preview"):
        return None
    if (draft := Workspace(paths.home()).at_hand(request.deal)) is None:
        return None
    if request.action == "status":
        return {"status": asdict(draft.status)}
    deal = draft.deal.showing(request.scenario).in_force
    return _preview(draft, request) if _is_light(deal, [deal.terms]) else None


def begin_save(request: DealRequest) -> Callable[[], Draft] | None:
    """Start a save that needs no long work, and return the function that waits for the disk.

    Return None for any other request, and if the deal is locked.
    """
    workspace = Workspace(paths.home())
    if request.action != "save" or (draft := workspace.at_hand(request.deal)) is None:
        return None
    deal = draft.deal
    hashed = sum(map(len, deal.simulation.values()))
    if hashed > _FEW_BYTES or not _is_light(deal, deal.scenarios.values()):
        return None
    with suppress(RunError):
        return workspace.begin(request.deal, _change(_sliders(draft, request), request))
    return None


def answer(request: DealRequest) -> dict[str, Any]:
    """Carry out a request, and return the history's status and, for the board, its picture."""
    workspace = Workspace(paths.home())
    if request.action == "undo" or request.action == "redo":
        workspace.step(request.deal, request.action, request.author, request.expected)
    elif request.action == "preview":
        return _preview(workspace.load(request.deal), request)
    elif request.action != "status":
        change = _change(_sliders(workspace.load(request.deal), request), request)
        return board_of(workspace.apply(request.deal, change), request)
    return {"status": asdict(workspace.status(request.deal))}


def board_of(draft: Draft, request: DealRequest, sliders: Sliders | None = None) -> dict[str, Any]:
    """Return a draft's status, and the board's picture of it or else of `sliders`."""
    sliders = sliders or _sliders(draft, request)
    return {"status": asdict(draft.status)} | picture(sliders, request.held, netted=request.netted)


def _is_light(deal: Deal, scenarios: Iterable[Terms]) -> bool:
    """Return whether a deal is small, and already valued under the methods of `scenarios`."""
    return len(deal.source.parties) <= _FEW and all(
        is_combined(deal.predictions, terms.method)
        for terms in scenarios
        if deal.predictions and terms.method
    )


def _preview(draft: Draft, request: DealRequest) -> dict[str, Any]:
    sliders = _sliders(draft, request)
    return board_of(draft, request, sliders.after(_change(sliders, request)))


def _sliders(draft: Draft, request: DealRequest) -> Sliders:
    return Sliders(draft.deal.showing(request.scenario).in_force)


def _change(sliders: Sliders, request: DealRequest) -> SetAmounts:
    if request.action in ("nobody", "everybody"):
        change = sliders.all_moved(to_most=request.action == "everybody")
    else:
        change = sliders.moved({sliders.deal.current_name(name): x for name, x in request.edits})
    return replace(change, author=request.author)
