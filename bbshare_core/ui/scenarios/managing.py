"""Naming, duplicating, deleting and downloading scenarios and deals."""

from dataclasses import replace
from functools import partial
from itertools import count

import streamlit as st

from bbshare_core.deal.deal import (
    Deal,
    checked_name,
    delete_scenario,
    duplicate_scenario,
    rename_scenario,
)
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.storage.deal_file import SUFFIX, deal_bytes
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound


@errors_noted()
def _duplicate() -> None:
    deal = state.current_deal()
    names = (f"Offer {number}" for number in count(len(deal.scenarios) + 1))
    state.set_deal(duplicate_scenario(deal, next(n for n in names if n not in deal.scenarios)))
    notify("success", "The copy is now in hand. Change it on the Payments page.")


@errors_noted()
def _delete() -> None:
    name = state.current_deal().active
    state.set_deal(delete_scenario(state.current_deal()))
    notify("success", f"Deleted {name}. Undo brings it back.")


def scenario_controls(deal: Deal) -> None:
    def rename(name: str) -> None:
        state.set_deal(rename_scenario(state.current_deal(), name))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Name of this scenario", width=320, **bound("scenario name", deal.active, rename)
        )
        st.button("Duplicate", icon=":material/content_copy:", type="primary", on_click=_duplicate)
        st.button(
            "Delete scenario",
            icon=":material/delete:",
            disabled=len(deal.scenarios) == 1,
            on_click=_delete,
        )
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not state.can_undo(),
            on_click=errors_noted()(state.undo),
        )


def download_deal(deal: Deal) -> None:
    st.download_button(
        "Download the deal",
        partial(deal_bytes, deal),
        safe_file_name(deal.name) + SUFFIX,
        icon=":material/download:",
        on_click="ignore",
    )


def deal_controls(deal: Deal) -> None:
    def rename(name: str) -> None:
        state.set_deal(replace(state.current_deal(), name=checked_name(name, "deal")))

    about = (
        "It is saved as you work. The download holds every scenario and every party's predictions, "
        "and any table that they were simulated from, so it is for the host alone. Open it from "
        "the Parties page, on any machine."
    )
    with st.card("The whole deal", caption=about, border=True):
        row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        st.text_input("Name of the deal", width=320, **bound("deal name", deal.name, rename))
        download_deal(deal)
        with st.popover("Delete the deal", key=f"delete {state.current_draft().id}"):
            st.write(f"Delete **{literal(deal.name)}**, its scenarios and its runs for good?")
            st.button("Yes, delete it", type="primary", on_click=errors_noted()(state.delete_deal))
