"""The seats: who has sent, moved and accepted, their links, and a preview of their pages."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from bbshare_core.negotiation.host import Overview, SeatStatus
from bbshare_core.negotiation.links import digest_of
from bbshare_core.negotiation.page import seat_page
from bbshare_core.negotiation.party import host_preview
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.questions import ask
from bbshare_core.ui.seats.hosting import current_host
from bbshare_core.ui.seats.links import needs_shared_server, seat_url, server_address
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import numbered, pick_party, replace_widget, scoped, table

_ENDING = (
    "Its present link stops working at once. Its acceptance is void, unless the terms are frozen, "
    "and the figures that it entered in private are erased. Its file and its payment stay."
)


def seats(overview: Overview) -> None:
    """Show each seat's status, and the controls for links."""
    if not is_shared():
        needs_shared_server()
        return
    statuses = overview.seats
    with st.card("The parties", border=True):
        _status_table(overview, statuses)
        for seat in statuses:
            if seat.file and seat.file.doubt and seat.file_waits:
                alert(
                    "warning",
                    f"The file of '{seat.party}' will need a correction. {seat.file.doubt}",
                )
        if lacking := [seat.party for seat in statuses if not seat.has_link]:
            label = "Make a link for each party" + (
                " without one" if len(lacking) < len(statuses) else ""
            )
            st.button(
                label, scoped("make links"), type="primary", on_click=_make_links, args=(lacking,)
            )
        with st.container():
            _new_links(overview)
        with st.expander("Renew or revoke a link, or add or remove a party"):
            _one_seat(overview, statuses)
            _another_seat(overview)


def preview(overview: Overview) -> None:
    """Show a party's page as it sees it, without the entries that are private to it."""
    parties = [seat.party for seat in overview.seats]
    party = parties[pick_party("Party", "previewed party", parties)]
    note = "Its private figures are left out, and the controls do nothing here."
    if overview.table is None and not overview.negotiation.takes_files:
        note = f"This is what it would see with “{overview.deal.active}” on the table. {note}"
    st.caption(literal(note))
    view = host_preview(state.workspace(), state.current_draft().id, party, state.scenario_id())
    st.iframe(seat_page(view, is_preview=True).decode(), height=640, alt="The party's page")


def _status_table(overview: Overview, statuses: Sequence[SeatStatus]) -> None:
    def link(seat: SeatStatus) -> str:
        return "opened" if seat.has_opened else "not opened yet" if seat.has_link else "none"

    def file(seat: SeatStatus) -> str:
        if seat.file is None:
            return "from the host" if overview.deal.has_predictions_of(seat.party) else "none"
        cases = seat.file.facts.get("Cases")
        return f"sent {seat.file.name}" + (f", {cases} cases" if cases else "")

    columns = {
        "Party": [seat.party for seat in statuses],
        "Link": list(map(link, statuses)),
        "Predictions": list(map(file, statuses)),
    }
    if overview.table:
        columns["Moved its payment"] = ["yes" if seat.has_moved else "no" for seat in statuses]
        columns["Accepted"] = [
            "✓ yes" if seat.has_accepted else "no" if seat.is_on_table else "has no part"
            for seat in statuses
        ]
    table(columns, left=len(columns))


def _tokens() -> dict[str, str]:
    """The tokens that this tab has made, by their digests. Nothing else keeps them."""
    tokens: dict[str, str] = st.session_state.setdefault("tokens of seats", {})
    return tokens


@errors_noted()
def _make_links(parties: Sequence[str]) -> None:
    """A party that another tab has just given a link keeps it."""
    linked = [seat.party for seat in current_host().overview().seats if seat.has_link]
    for party in parties:
        if party not in linked:
            _make_link(party)


def _make_link(party: str) -> None:
    token = current_host().make_link(party)
    _tokens()[digest_of(token)] = token


def _new_links(overview: Overview) -> None:
    known = [seat for seat in overview.negotiation.seats if seat.link in _tokens()]
    if not known:
        return
    alert(
        "info",
        "Send each party its own link now. Links are not stored, so a reload hides them for good. "
        "Never send the address of this page, which opens the whole deal.",
    )
    address = server_address()
    for seat in known:
        name, link = st.columns((1, 4), vertical_alignment="center")
        name.markdown(literal(seat.party), anchors=False)
        link.code(seat_url(address, _tokens()[seat.link or ""]), language=None, wrap_lines=True)


def _one_seat(overview: Overview, statuses: Sequence[SeatStatus]) -> None:
    host = current_host()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seat = statuses[pick_party("Seat", "managed seat", [each.party for each in statuses])]
        actions = {
            "Renew": partial(_make_link, seat.party),
            "Revoke": partial(host.revoke, seat.party),
        }
        for verb, act in actions.items():
            question = f"{verb} the link of {seat.party}?", _ENDING, {f"{verb} it": act}
            key = scoped(f"{verb} {seat.party!r}")
            st.button(
                f"{verb} its link", key, disabled=not seat.has_link, on_click=ask, args=question
            )
        deal = overview.deal
        if overview.negotiation.awaits_files(deal) or seat.party not in deal.source.parties:
            text = "Its link stops working, and any file that waits at this seat is deleted."
            remove = {"Remove it": partial(host.remove_seat, seat.party)}
            question = f"Remove the seat of {seat.party}?", text, remove
            st.button(
                "Remove the seat", scoped(f"remove {seat.party!r}"), on_click=ask, args=question
            )


def _another_seat(overview: Overview) -> None:
    key, is_open = scoped(numbered("new seat")), overview.negotiation.takes_files

    @errors_noted()
    def add() -> None:
        current_host().add_seat(st.session_state[key])
        replace_widget("new seat")

    with st.form(scoped("add seat"), border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        row.text_input("Another party", key=key, width=380, disabled=not is_open)
        row.form_submit_button("Add its seat", on_click=add, disabled=not is_open)
    if not is_open:
        st.caption("A party can be added while submissions are open.")
