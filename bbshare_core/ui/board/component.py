"""The board on the page. Its moves are previewed and saved through `bbshare_core.ui.sync`."""

import streamlit as st

from bbshare_core.ui import state
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.board.worth import legend, worth_tables
from bbshare_core.ui.gains import deal_gains
from bbshare_core.ui.notices import alert, errors_shown
from bbshare_core.ui.sync.component import live_component
from bbshare_core.ui.text import literal

_show = live_component(
    "board", "format.js", "link.js", "sliders.js", "heatmap.js", "pair.js", "board.js"
)


def board() -> None:
    """Show the sliders, the heatmap and the checks of the scenario being viewed."""
    deal, netted = state.current_deal(), is_netted()
    sliders, gains = Sliders(deal), None
    with errors_shown():
        gains = deal_gains()
    worth = worth_tables(gains, sliders.settlement) if gains else None
    data = picture(sliders, None, netted=netted)
    is_frozen = deal.frozen is not None
    _show(
        data | {"scenario": deal.chosen.id, "netted": netted, "worth": worth, "frozen": is_frozen},
        on_net_change=lambda: st.session_state.update(netted=not netted),
    )
    with st.container():
        if notes := deal.adjustments:
            st.caption(literal(" ".join(notes[:5])))
        if gains:
            if warning := " ".join(filter(None, [gains.outdated, gains.wrong_unit])):
                alert("warning", warning)
            st.caption(literal(legend(gains)))


def is_netted() -> bool:
    """Return whether the user wants flows shown after each pair has offset its debts."""
    return bool(st.session_state.get("netted"))
