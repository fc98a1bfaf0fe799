"""Every table's progress, kept up to date. It suits a projector: it shows nothing of the briefs."""

import streamlit as st

from bbshare_core.errors import counted
from bbshare_core.exercise.record import Exercise
from bbshare_core.exercise.results import TableResult, read_tables
from bbshare_core.negotiation.host import SeatStatus
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import lead

_REFRESH_SECONDS = 2
_DONE, _EMPTY = "background: rgba(0,158,115,0.22)", "opacity: 0.55"


@st.fragment(run_every=_REFRESH_SECONDS)
def live_tables(workspace: Workspace, exercise: Exercise) -> None:
    """Say how far the class is, and show each table's terms and seats."""
    tables, problems = read_tables(workspace, exercise)
    agreed, key = sum(table.is_agreed for table in tables), f"tables of {exercise.id}"
    now = [(table.is_agreed, table.terms.price, table.terms.free) for table in tables]
    before, st.session_state[key] = st.session_state.get(key, now), now
    if before != now and st.session_state.get(f"debrief of {exercise.id}"):
        st.rerun()  # so that the open debrief shows the same
    seats = [seat for table in tables for seat in table.seats]
    lead(
        f"Agreed: {agreed} of {counted(len(exercise.tables), 'table')}. "
        f"Seats taken: {sum(seat.has_opened for seat in seats)} of {len(seats)}."
    )
    for number, problem in problems.items():
        alert("warning", f"Table {number} is left out. {problem}")
    if tables:
        headers = [("Table", "words"), ("Price", "number"), ("Free part", "number")]
        headers += [(seat.party, "heat") for seat in tables[0].seats]
        show_table(headers, map(_row, tables))


def _row(table: TableResult) -> list[str]:
    name = f"{table.number}: agreed" if table.is_agreed else str(table.number)
    style = _DONE if table.is_agreed else ""
    return [
        cell(name, "words", style),
        cell(table.terms.money(table.terms.price), "number", style),
        cell(f"{100 * table.terms.free:.3g}%", "number", style),
        *map(_seat_cell, table.seats),
    ]


def _seat_cell(seat: SeatStatus) -> str:
    if seat.has_accepted:
        return cell("accepted", "heat", _DONE)
    if not seat.has_opened:
        return cell("empty", "heat", _EMPTY)
    return cell("bargaining" if seat.has_moved or seat.proposal else "seated", "heat")
