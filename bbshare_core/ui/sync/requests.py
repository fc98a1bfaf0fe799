"""What the browser asks for directly: the history's status, Undo, Redo and the board's moves."""

from dataclasses import asdict, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from bbshare_core import paths
from bbshare_core.errors import InputError
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.valuation.ensemble import is_combined

_FEW = 12  # parties; the picture grows with their square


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
    predictions, method = deal.predictions, deal.terms.method
    if predictions and method and not is_combined(predictions, method):
        return None
    return _board(draft, request) if len(deal.source.parties) <= _FEW else None


def answer(request: DealRequest) -> dict[str, Any]:
    """Carry out a request, and return the history's status and, for the board, its picture."""
    workspace = Workspace(paths.home())
    if request.action == "undo" or request.action == "redo":
        workspace.step(request.deal, request.action, request.author, request.expected)
    elif request.action != "status":
        return _board(workspace.load(request.deal), request)
    return {"status": asdict(workspace.status(request.deal))}


def _board(draft: Draft, request: DealRequest) -> dict[str, Any]:
    deal = draft.deal.showing(request.scenario).in_force
    sliders = Sliders(deal)
    if request.action in ("nobody", "everybody"):
        change = sliders.all_moved(to_most=request.action == "everybody")
    else:
        change = sliders.moved({deal.current_name(name): x for name, x in request.edits})
    if request.action == "preview":
        sliders = sliders.after(change)
    else:
        draft = Workspace(paths.home()).apply(request.deal, replace(change, author=request.author))
        sliders = Sliders(draft.deal.showing(request.scenario))
    return {"status": asdict(draft.status)} | picture(sliders, request.held, netted=request.netted)
