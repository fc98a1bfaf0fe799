"""The dialog on the Hand-over page that fills in the term sheet.

Fields on the page itself are only stored when the user leaves them, and a click on a download
button could overtake the last one.
"""

from dataclasses import asdict
from datetime import date

import streamlit as st

from bbshare_core.deal.agreement import MAX_CLAUSES_LENGTH, MAX_LINE_LENGTH, PASSING_ON, Agreement
from bbshare_core.deal.changes import SetAgreement
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.widgets import cells, scoped

_PASSING_ON_TITLES = {
    "": "Leave it blank",
    "forbidden": "Not allowed",
    "group": "Only within a party's group",
    "allowed": "Allowed",
}


def agreement_button(agreement: Agreement) -> None:
    """Show the button that opens the dialog, and the dialog until it is saved or cancelled."""
    key = scoped("agreement being edited")
    label = "Fill in the blanks" if agreement.blanks else "Edit the particulars"
    if st.button(label, icon=":material/edit_note:"):
        st.session_state[key] = agreement
    if key in st.session_state:
        _dialog(key)


@st.dialog("Fill in the term sheet", width="medium", dismissible=False)
def _dialog(key: str) -> None:
    before: Agreement = st.session_state[key]
    with st.form("agreement", border=False, enter_to_submit=False):
        left, right = cells(2, 200)
        host = left.text_input("Host", before.host, MAX_LINE_LENGTH)
        due = right.date_input("Rows and money are due by", before.due, date.min, date.max)
        task = st.text_input("Task: what the models predict", before.task, MAX_LINE_LENGTH)
        passing_on = st.radio(
            "Passing rows on",
            _PASSING_ON_TITLES,
            list(_PASSING_ON_TITLES).index(before.passing_on or ""),
            _PASSING_ON_TITLES.__getitem__,
            captions=[PASSING_ON.get(name, "") for name in _PASSING_ON_TITLES],
        )
        clauses = st.text_area(
            "Further clauses, one to a line",
            "\n".join(before.clauses),
            max_chars=MAX_CLAUSES_LENGTH,
        )
        st.caption(
            "These apply to every scenario. What stays blank gets a line to fill in by hand. "
            "Have the wording checked before anyone signs: bbshare gives no legal advice."
        )
        with st.container(horizontal=True):
            saved = st.form_submit_button("Save", type="primary")
            cancelled = st.form_submit_button("Cancel")
    with errors_shown():
        if saved:
            now = Agreement(host, task, due, passing_on or None, tuple(clauses.splitlines()))
            # Only what was edited here, so that another tab's edits to the rest stay.
            edits = {name: x for name, x in asdict(now).items() if x != getattr(before, name)}
            state.apply(SetAgreement(edits))
        if saved or cancelled:
            del st.session_state[key]
            st.rerun()
