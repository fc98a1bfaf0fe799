"""The flags on the files at hand."""

from dataclasses import replace

import streamlit as st

from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import Flag, blind_spots, flags
from bbshare_core.deal.deal import MAX_NAME_LENGTH, with_source
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.text import literal
from bbshare_core.valuation.predictions import Predictions

_MOST_UNFOLDED = 4


def findings(predictions: Predictions) -> None:
    st.subheader("Flags on these files", anchor=False)
    found = flags(predictions)
    if not found:
        alert("success", "Nothing was flagged.")
    for flag in found[:_MOST_UNFOLDED]:
        _flag(predictions, flag)
    if rest := found[_MOST_UNFOLDED:]:
        with st.expander(f"{len(rest)} more"):
            for flag in rest:
                _flag(predictions, flag)
    remarks = ["A flag is a reason to ask, not proof of bad faith."] * bool(found)
    if caption := " ".join([*remarks, *blind_spots(predictions)]):
        st.caption(literal(caption))


def _flag(predictions: Predictions, flag: Flag) -> None:
    if flag.kind != "copy":
        alert("warning", flag.sentence)
        return
    everybody = len(flag.parties) == len(predictions.parties)
    with st.container(horizontal=True, vertical_alignment="center"):
        alert("warning", flag.sentence)
        st.button(
            "Merge into one party",
            key=f"merge {predictions.parties.index(flag.parties[0])}",
            icon=":material/merge:",
            disabled=everybody,
            help="A deal needs two parties."
            if everybody
            else "Opens a new deal in which they send the mean of their predictions.",
            on_click=_merge,
            args=(predictions, flag),
        )


@errors_noted()
def _merge(predictions: Predictions, flag: Flag) -> None:
    deal = state.current_deal()
    source, joint = merged(predictions, flag.parties)
    fewer, notes = with_source(deal, source, {flag.parties[0]: joint})
    name = deal.name.removesuffix(" (merged)")[: MAX_NAME_LENGTH - 9] + " (merged)"
    state.open_new(replace(fewer, name=name))
    done = f"'{joint}' is now one party, in a new deal; '{deal.name}' stays as it was."
    notify("info", " ".join([done, *notes[:5]]))
