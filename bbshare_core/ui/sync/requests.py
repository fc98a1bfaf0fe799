"""What the browser asks for directly: the history's status, Undo, Redo and the board's moves."""

from dataclasses import asdict, replace
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from bbshare_core import paths
from bbshare_core.errors import InputError
from bbshare_core.storage.drafts import deal_size, recent_draft
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders

_FEW_PARTIES, _SMALL_BYTES = 12, 5_000_000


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


def is_quick(request: DealRequest) -> bool:
    """Return whether the request only reads, and its deal is small and already in memory."""
    if request.action not in ("status", "preview"):
        return False
    draft = recent_draft(Workspace(paths.home()).folder(request.deal))
    if draft is None or request.action == "status":
        return draft is not None
    return len(draft.deal.source.parties) <= _FEW_PARTIES and deal_size(draft.deal) <= _SMALL_BYTES


def answer(request: DealRequest) -> dict[str, Any]:
    """Carry out a request, and return the history's status and, for the board, its picture."""
    workspace = Workspace(paths.home())
    if request.action == "undo" or request.action == "redo":
        workspace.step(request.deal, request.action, request.author, request.expected)
    elif request.action != "status":
        return _board(workspace, request)
    return {"status": asdict(workspace.status(request.deal))}


def _board(workspace: Workspace, request: DealRequest) -> dict[str, Any]:
    draft = workspace.load(request.deal)
    deal = draft.deal.showing(request.scenario).in_force
    sliders = Sliders(deal)
    if request.action in ("nobody", "everybody"):
        change = sliders.all_moved(to_most=request.action == "everybody")
    else:
        change = sliders.moved({deal.current_name(name): x for name, x in request.edits})
    if request.action == "preview":
        sliders = sliders.after(change)
    else:
        draft = workspace.apply(request.deal, replace(change, author=request.author))
        sliders = Sliders(draft.deal.showing(request.scenario))
    return {"status": asdict(draft.status)} | picture(sliders, request.held, netted=request.netted)
