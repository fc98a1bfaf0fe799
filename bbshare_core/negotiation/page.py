"""A seat's page as HTML. It is made from a `SeatView` alone."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from bbshare_core.negotiation import actions
from bbshare_core.negotiation.party import SeatView
from bbshare_core.negotiation.submissions import MAX_FILE_BYTES
from bbshare_core.negotiation.typed_number import field_text
from bbshare_core.reports.html import macros, render

# The parts that the browser replaces one by one, in the order of the page.
_SECTIONS = (
    "top",
    "brief",
    "upload",
    "file",
    "figures",
    "slider",
    "best",
    "parties",
    "accept",
    "worth",
    "entries",
    "proposals",
    "propose",
    "gain",
    "why",
    "terms",
)
MOVING = ("figures", "best", "parties", "worth", "gain")  # those that follow a slider in hand
_LIMITS = {
    "bytes": MAX_FILE_BYTES,
    "uploads": actions.MAX_UPLOADS,
    "changes": actions.MAX_CHANGES,
    "note": actions.MAX_NOTE_LENGTH,
}


def sections(view: SeatView, names: Sequence[str] = _SECTIONS) -> dict[str, str]:
    """Return the HTML of each part of the page. A part that does not apply is empty."""
    parts = macros("seat_sections.html", v=view, t=view.table, limits=_LIMITS, plain=field_text)
    return {name: str(getattr(parts, name)()).strip() for name in names}


def seat_page(view: SeatView, *, is_preview: bool = False) -> bytes:
    """Return the whole page. A preview has no script, and its controls are disabled."""
    return render(
        "seat.html",
        title=f"{view.party} · {view.deal}",
        parts={name: Markup(html) for name, html in sections(view).items()},
        style=_asset("seat.css"),
        script=None if is_preview else _asset("seat.js"),
    )


def dead_link_page() -> bytes:
    """Return the one page that every wrong or revoked link gets."""
    title = "This link does not work"
    return render("seat.html", title=title, parts=None, style=_asset("seat.css"), script=None)


@cache
def content_policy() -> str:
    """Return the policy under which a page runs its own script only, and talks to no other host."""
    script = b64encode(sha256(_asset("seat.js").encode()).digest()).decode()
    return (
        f"default-src 'none'; script-src 'sha256-{script}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )


@cache
def _asset(name: str) -> Markup:
    return Markup(Path(__file__).with_name(name).read_text("utf-8"))
