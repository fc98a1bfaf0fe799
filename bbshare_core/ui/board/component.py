"""Mount the board, and save what it sends.

Each answer names the message that it answers. A slider's save redraws only the board: the charts
under it cost several times as much, so the browser asks for them ("follow") once they are in view
or the user pauses. Pictures in mid-drag come from `route`.
"""

import json
from pathlib import Path
from typing import Literal

import streamlit as st
from pydantic import ValidationError

from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import BBShareError
from bbshare_core.ui import state
from bbshare_core.ui.board.moves import Moves, everybody_pays, moved, nobody_pays
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.route import PATH

_SCRIPTS = ("format.js", "link.js", "sliders.js", "heatmap.js", "board.js")


class _Message(Moves):
    id: str = ""
    action: Literal["nobody", "everybody", "undo", "redo", "net", "follow"] | None = None


def _asset(*names: str) -> str:
    return "\n".join((Path(__file__).parent / name).read_text("utf-8") for name in names)


_mount = st.components.v2.component(
    "bbshare_board", html=_asset("board.html"), css=_asset("board.css"), js=_asset(*_SCRIPTS)
)


@st.fragment
def board() -> None:
    settlement, deal_id = state.current_settlement(), state.current_draft().id
    message = _latest(settlement)
    problem, redraw = "", False
    try:
        if message.id and st.session_state.get("board saved") != message.id:
            st.session_state["board saved"] = message.id
            _save(settlement, message)
            settlement, redraw = state.current_settlement(), message.action is not None
    except BBShareError as error:
        problem = str(error)
    data = picture(settlement, message.held, netted=is_netted()) | {
        "deal": state.current_draft().id,
        "route": PATH,
        "answers": message.id,
        "problem": problem,
        "netted": is_netted(),
        "canUndo": state.can_undo(),
        "canRedo": state.can_redo(),
    }
    _mount(key="board", data=json.dumps(data), on_message_change=lambda: None)
    if redraw or (state.current_draft().id != deal_id):
        st.rerun()  # the board has its answer; now the rest of the page follows


def is_netted() -> bool:
    return bool(st.session_state.get("netted"))


def _latest(settlement: Settlement) -> _Message:
    """The board's last message, unless it is about parties that are no longer in hand."""
    try:
        message = _Message.model_validate(st.session_state.get("board", {}).get("message") or {})
    except ValidationError:
        return _Message()
    return message if message.fit(settlement) else _Message(id=message.id)


def _save(settlement: Settlement, message: _Message) -> None:
    if message.edits:
        terms = moved(settlement, message.edits)
        settlement = settle(settlement.contributions, terms)  # refuses a payment above its cap
        state.set_terms(terms)
    match message.action:
        case "nobody":
            state.set_terms(nobody_pays(settlement))
        case "everybody":
            state.set_terms(everybody_pays(settlement))
        case "undo":
            state.undo()
        case "redo":
            state.redo()
        case "net":
            st.session_state["netted"] = not is_netted()
