"""Printing the seats' cards, and making new links. Only this tab knows the links that it made."""

from collections import defaultdict

import streamlit as st

from bbshare_core.errors import counted
from bbshare_core.exercise.cards import cards_html
from bbshare_core.exercise.record import SEATS, Exercise
from bbshare_core.exercise.teacher import Teacher, Tokens
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.seats.links import seat_url, server_address
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import download_button, lazy_fold, lead, table


def held_tokens() -> defaultdict[str, Tokens]:
    """Return the tokens that this tab has made, by the id of their exercise. Updates are kept.

    Call it before making any: a second click stops a callback at its next use of Streamlit.
    """
    held: defaultdict[str, Tokens] = st.session_state.setdefault("tokens", defaultdict(dict))
    return held


def holds_every_card(exercise: Exercise) -> bool:
    """Return whether this tab could print a whole set, as it can just after the start."""
    return len(held_tokens()[exercise.id]) == SEATS * len(exercise.tables)


def seat_cards(teacher: Teacher, exercise: Exercise) -> None:
    """Offer the cards of the links that this tab has just made, and new links."""
    with st.expander("Cards", bool(held_tokens()[exercise.id]), key=f"cards of {exercise.id}"):
        _cards(teacher, exercise)


def _cards(teacher: Teacher, exercise: Exercise) -> None:
    if tokens := held_tokens()[exercise.id]:
        alert(
            "info",
            "Download the cards now, and print them. The server keeps no copy of the links, so "
            "they cannot be shown again after a reload.",
        )
        address = server_address()
        links = {seat: seat_url(address, token) for seat, token in sorted(tokens.items())}
    else:
        lead(
            "The cards cannot be printed again, but their links still work. If one is lost, or "
            "you did not download them, make new links."
        )
    if shared := [f"{party} at table {number}" for number, party in exercise.shared_seats]:
        lead(f"Two students share the seat of {', and of '.join(shared)}.")
    with st.container(horizontal=True):
        if tokens:
            download_button(
                literal(f"Download {counted(len(links), 'card')} for {address}"),
                lambda: cards_html(exercise, links),
                "seat-cards.html",
                type="primary",
            )
        _new_links(teacher, exercise)
    if tokens:
        lazy_fold("Show the links as text, to send them one by one", _links_table, links)


def _links_table(links: dict[tuple[int, str], str]) -> None:
    table({"Seat": [_title(seat) for seat in links], "Link": list(links.values())}, left=2)


def _new_links(teacher: Teacher, exercise: Exercise) -> None:
    numbers = range(1, len(exercise.tables) + 1)
    seats = {_title((n, party)): (n, party) for n in numbers for party in sorted(exercise.briefs)}
    choices: dict[str, tuple[int, str] | None] = {"Every seat": None, **seats}
    key = f"new links of {exercise.id}"

    @errors_noted()
    def renew(choice: str) -> None:
        held = held_tokens()[exercise.id]
        held.update(tokens := teacher.renew_links(exercise, choices[choice]))
        st.session_state[key] = False
        notify("success", f"Made {counted(len(tokens), 'new link')}.")

    with st.popover("Make new links", key=key, on_change="rerun"):
        choice = st.selectbox("Seat", choices, None, key=f"{key} seat", width=300)
        st.caption(
            "The old link stops working. The seat keeps its brief and its moves, but must accept "
            "again unless its table has agreed."
        )
        st.button(
            "Replace the link",
            f"{key} yes",
            on_click=renew,
            args=(choice,),
            type="primary",
            disabled=not choice,
        )


def _title(seat: tuple[int, str]) -> str:
    return f"Table {seat[0]}, {seat[1]}"
