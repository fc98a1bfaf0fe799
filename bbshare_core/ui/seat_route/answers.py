"""A seat's requests, turned into calls on the core and its answers into responses."""

import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from threading import Lock
from typing import Literal
from urllib.parse import quote

from cachetools import TTLCache, cached
from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.responses import Response

from bbshare_core import paths
from bbshare_core.errors import BBShareError, RunError
from bbshare_core.negotiation import page
from bbshare_core.negotiation.actions import Holder, worded_for_the_party
from bbshare_core.negotiation.links import DeadLinkError
from bbshare_core.negotiation.offer import offer_name, offer_sheet
from bbshare_core.negotiation.party import Party, RefusedError
from bbshare_core.negotiation.submissions import MAX_FILE_BYTES, too_large
from bbshare_core.negotiation.typed_number import typed_number
from bbshare_core.storage.allowance import is_shared
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.workspace import Workspace

_MAX_REQUEST_BYTES = 8_000
_VIEW_SECONDS = 30  # a finished run's curves are outside the deal, and show after this long
_FAILURE = "The server could not do that, and nothing was changed. Try again, or tell the host."
_HTML, _JSON = "text/html", "application/json"


@dataclass(frozen=True)
class Asked:
    """A request without its body."""

    method: str
    token: str
    what: str  # the rest of its path
    query: Mapping[str, str]

    @property
    def most_bytes(self) -> int:
        """How long its body may be."""
        return MAX_FILE_BYTES if self.what == "file" else _MAX_REQUEST_BYTES

    @property
    def holder(self) -> Holder:
        """Links work only on a shared server, since any other shows everyone its workspace."""
        if not is_shared():
            raise DeadLinkError
        return Holder(Workspace(paths.home()), self.token)


class _Action(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    action: Literal[
        "preview",
        "pay",
        "undo",
        "enter",
        "share",
        "propose",
        "withdraw_proposal",
        "accept",
        "withdraw_acceptance",
    ]
    # A slider sends a number, and a field sends its text.
    amount: float | str = ""
    budget: float | str = ""
    point_value: float | str = ""
    cost: float | str = ""
    price: float | str = ""
    free: float | str = ""
    note: str = ""
    edition: int = -1

    def number(self, name: str, place: str) -> float:
        given: float | str = getattr(self, name)
        with worded_for_the_party():
            return typed_number(place, given) if isinstance(given, str) else given

    def entries(self) -> Entries:
        given = (name for name in Entries.model_fields if str(getattr(self, name)).strip())
        return Entries(**{x: self.number(x, f"Your {x.replace('_', ' ')}") for x in given})


def refusal_of_file(asked: Asked) -> Response | None:
    """Return the answer to an upload that need not even be received."""
    try:
        asked.holder.check_may_send()
    except (BBShareError, DeadLinkError) as error:
        return _failure(asked, error)
    return None


def answer(asked: Asked, body: bytes) -> Response:
    """Carry out a request."""
    try:
        return _carry_out(asked, body)
    except (BBShareError, DeadLinkError) as error:
        return _failure(asked, error)


def _carry_out(asked: Asked, body: bytes) -> Response:
    holder = asked.holder
    match "POST" if asked.method == "POST" else "GET", asked.what:
        case "GET", "":
            return _response(page.seat_page(holder.party().view()), _HTML)
        case "GET", "view":
            party = holder.party()
            if not party.seat.has_opened:  # a chat's link preview fetches the page, but not this
                with suppress(RunError):
                    holder.arrive()
            view = _view(party)
            return (
                _response(b"", _JSON, 204)
                if view["seen"] == asked.query.get("seen")
                else _json(view)
            )
        case "GET", "offer":
            offer = holder.party().offer()
            name = offer_name(offer.lines.index(offer.own), offer.own.party)
            return _download(name, offer_sheet(offer))
        case "GET", "package":
            return _download(*holder.party().package())
        case "POST", "file":
            name = asked.query.get("name", "")
            if len(body) > MAX_FILE_BYTES:
                raise RefusedError(*too_large(name).args)
            holder.send((name, body))
        case "POST", "act":
            request = _parsed(body)
            if request.action == "preview":
                moved = holder.preview(request.number("amount", "Your payment"))
                return _json({"sections": page.sections(moved, page.MOVING)})
            _act(holder, request)
        case _:
            raise DeadLinkError
    return _json(_view(holder.party()))


def _parsed(body: bytes) -> _Action:
    if len(body) <= _MAX_REQUEST_BYTES:
        with suppress(ValidationError):
            return _Action.model_validate_json(body)
    raise RefusedError("Your request", "it was not understood.", "Reload the page, and try again.")


def _act(holder: Holder, x: _Action) -> None:
    actions: dict[str, Callable[[], None]] = {
        "pay": lambda: holder.pay(x.number("amount", "Your payment")),
        "undo": holder.undo,
        "enter": lambda: holder.enter(x.entries()),
        "share": holder.share,
        "propose": lambda: holder.propose(
            x.number("price", "The price"), x.number("free", "The free part"), x.note
        ),
        "withdraw_proposal": holder.withdraw_proposal,
        "accept": lambda: holder.accept(x.edition),
        "withdraw_acceptance": holder.withdraw_acceptance,
    }
    actions[x.action]()


@cached(
    TTLCache(1_000, _VIEW_SECONDS),
    key=lambda party: (party.seat.link, party.draft.status, hash(party.negotiation.to_bytes())),
    lock=Lock(),
)
def _view(party: Party) -> dict[str, object]:
    """The digest is of what the seat is shown, so it changes with nothing that it may not see."""
    sections = page.sections(party.view())
    return {"seen": sha256(json.dumps(sections).encode())[:16], "sections": sections}


def _failure(asked: Asked, error: Exception) -> Response:
    if isinstance(error, DeadLinkError):
        return _response(page.dead_link_page(), _HTML, 404)
    if isinstance(error, RefusedError):
        text, status = str(error), 409
    else:
        logging.getLogger(__name__).warning("A seat's request failed: %s", error)
        text, status = _FAILURE, 503
    if asked.what in ("act", "file", "view"):
        return _json({"problem": text}, status)
    return _response(text.encode(), "text/plain", status)


def _json(content: object, status: int = 200) -> Response:
    return _response(json.dumps(content).encode(), _JSON, status)


def _download(name: str, content: bytes) -> Response:
    response = _response(content, "application/octet-stream")
    response.headers["content-disposition"] = f"attachment; filename*=utf-8''{quote(name)}"
    return response


def _response(content: bytes, media_type: str, status: int = 200) -> Response:
    headers = {
        "cache-control": "no-store",
        "content-security-policy": page.content_policy(),
        "referrer-policy": "no-referrer",  # the address holds the token
        "x-content-type-options": "nosniff",
        "x-robots-tag": "noindex",
    }
    return Response(content, status, headers, media_type)
