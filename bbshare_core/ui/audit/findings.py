"""The audit's flags on the current deal's predictions, and the host's notes on them."""

from collections.abc import Sequence

import streamlit as st

from bbshare_core.assurance.flags import Flag, blind_spots
from bbshare_core.deal.changes import SetFlagNote
from bbshare_core.deal.deal import MAX_NOTE_LENGTH, FlagNote
from bbshare_core.errors import BBShareError
from bbshare_core.importing.changes import MergeParties
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload.review import submit_button
from bbshare_core.ui.widgets import change_button, scoped
from bbshare_core.valuation.predictions import Predictions

_MOST_UNFOLDED = 4


def findings(predictions: Predictions, flags: Sequence[Flag]) -> None:
    """Show each flag with its note and what the host can do about it, open flags first."""
    st.subheader("Flags on these files", anchor=False)
    found = sorted(flags, key=lambda flag: not flag.is_open)
    if not found:
        alert("success", "Nothing was flagged.")
    for flag in found[:_MOST_UNFOLDED]:
        _flag(predictions, flag)
    if rest := found[_MOST_UNFOLDED:]:
        with st.expander(f"{len(rest)} more"):
            for flag in rest:
                _flag(predictions, flag)
    remarks = ["A flag is a reason to ask, and often has an innocent cause."] if found else []
    if caption := " ".join([*remarks, *blind_spots(predictions)]):
        st.caption(literal(caption))


def _flag(predictions: Predictions, flag: Flag) -> None:
    with st.container(border=True):
        alert("warning" if flag.is_open else "info", flag.sentence)
        if flag.note:
            st.markdown(f"**{flag.note_heading}:** {literal(flag.note.text)}", anchors=False)
        with st.container(horizontal=True):
            _note_editor(flag)
            if flag.note:
                removal = SetFlagNote(flag.keys, flag.parties, None)
                change_button("Remove the note", removal, key=f"remove note {flag.keys[0]}")
            if flag.kind == "copy":
                _merge_button(predictions, flag)


def _note_editor(flag: Flag) -> None:
    # A new note gives new keys, which closes the editor and shows the stored text in it.
    key = scoped(f"note {flag.keys[0]} {hash(flag.note)}")

    def save(dismissed: bool) -> None:
        note = FlagNote(st.session_state[f"{key} text"], dismissed)
        try:
            state.apply(SetFlagNote(flag.keys, flag.parties, note))
        except BBShareError as error:
            st.session_state[f"{key} error"] = str(error)

    label = "Edit the note" if flag.note else "Answer or dismiss"
    with (
        st.popover(label, icon=":material/edit_note:", key=key),
        st.form(f"{key} form", border=False),
    ):
        st.text_area(
            "Your note, which the term sheet prints for every party",
            flag.note.text if flag.note else "",
            max_chars=MAX_NOTE_LENGTH,
            key=f"{key} text",
            width=420,
        )
        with st.container():
            if error := st.session_state.pop(f"{key} error", None):
                alert("error", error)
        with st.container(horizontal=True):
            st.form_submit_button("Answer, and keep it open", on_click=save, args=(False,))
            st.form_submit_button("Dismiss the flag", on_click=save, args=(True,))


def _merge_button(predictions: Predictions, flag: Flag) -> None:
    everybody = len(flag.parties) == len(predictions.parties)
    submit_button(
        "Merge into one party",
        MergeParties(state.files(), flag.parties),
        key=f"merge {predictions.parties.index(flag.parties[0])}",
        icon=":material/merge:",
        disabled=everybody,
        help="A deal needs two parties."
        if everybody
        else "They become one party, with the mean of their predictions. Undo separates them.",
    )
