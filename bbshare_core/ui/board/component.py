"""The board on the page. Its moves are previewed and saved through `bbshare_core.ui.sync`."""

import streamlit as st

from bbshare_core.ui import state
from bbshare_core.ui.board.picture import picture
from bbshare_core.ui.board.sliders import Sliders
from bbshare_core.ui.sync.component import live_component
from bbshare_core.ui.text import literal

_show = live_component("board", "format.js", "link.js", "sliders.js", "heatmap.js", "board.js")


def board() -> None:
    """Show the sliders, the heatmap and the checks of the scenario being viewed."""
    deal, netted = state.current_deal(), is_netted()
    data = picture(Sliders(deal), None, netted=netted)
    _show(
        data | {"scenario": deal.chosen.id, "netted": netted},
        on_net_change=lambda: st.session_state.update(netted=not netted),
    )
    if notes := deal.adjustments:
        st.caption(literal(" ".join(notes[:5])))


def is_netted() -> bool:
    """Return whether the user wants flows shown after each pair has offset its debts."""
    return bool(st.session_state.get("netted"))
