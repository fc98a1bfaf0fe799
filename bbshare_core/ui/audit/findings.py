"""The audit's flags on the current deal's predictions."""

import streamlit as st

from bbshare_core.assurance.flags import Flag, blind_spots, flags
from bbshare_core.importing.changes import MergeParties
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import change_button
from bbshare_core.valuation.predictions import Predictions

_MOST_UNFOLDED = 4


def findings(predictions: Predictions) -> None:
    """Show each flag, with a button to merge parties that are copies."""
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
    remarks = ["A flag is a reason to ask, not proof of bad faith."] if found else []
    if caption := " ".join([*remarks, *blind_spots(predictions)]):
        st.caption(literal(caption))


def _flag(predictions: Predictions, flag: Flag) -> None:
    if flag.kind != "copy":
        alert("warning", flag.sentence)
        return
    everybody = len(flag.parties) == len(predictions.parties)
    with st.container(horizontal=True, vertical_alignment="center"):
        alert("warning", flag.sentence)
        change_button(
            "Merge into one party",
            MergeParties(state.files(), flag.parties),
            key=f"merge {predictions.parties.index(flag.parties[0])}",
            icon=":material/merge:",
            disabled=everybody,
            help="A deal needs two parties."
            if everybody
            else "They become one party, with the mean of their predictions. Undo separates them.",
        )
