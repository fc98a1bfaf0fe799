"""The fields on the Hand-over page that fill in the term sheet."""

from collections.abc import Callable
from datetime import date
from typing import Any

import streamlit as st

from bbshare_core.deal.agreement import MAX_CLAUSES_LENGTH, MAX_LINE_LENGTH, PASSING_ON, Agreement
from bbshare_core.deal.changes import SetAgreement
from bbshare_core.ui import state
from bbshare_core.ui.widgets import bound, cells

_PASSING_ON_TITLES = {
    "forbidden": "Not allowed",
    "group": "Within the party's group",
    "allowed": "Allowed",
}


def agreement_fields(agreement: Agreement) -> None:
    """Show the term sheet's particulars in an expander. Each edit is stored at once."""
    title = "Fill in the term sheet: host, task, due date and clauses"
    with st.expander(title, icon=":material/edit_note:"):
        host, task, due, passing_on = cells(4, 190)
        host.text_input("Host", max_chars=MAX_LINE_LENGTH, **_field("host", agreement.host))
        task.text_input(
            "Task",
            max_chars=MAX_LINE_LENGTH,
            placeholder="What the models predict",
            **_field("task", agreement.task),
        )
        due.date_input(
            "Rows and money are due by",
            None,
            date.min,
            date.max,
            format="YYYY-MM-DD",
            **_field("due", agreement.due),
        )
        passing_on.selectbox(
            "Passing rows on",
            PASSING_ON,
            None,
            _PASSING_ON_TITLES.__getitem__,
            **_field("passing_on", agreement.passing_on),
        )
        if agreement.due and agreement.due < date.today():
            due.caption("This date has passed.")
        if agreement.passing_on:
            st.caption(f"The term sheet says: “{PASSING_ON[agreement.passing_on]}”")
        st.text_area(
            "Further clauses, one to a line",
            max_chars=MAX_CLAUSES_LENGTH,
            **_field("clauses", "\n".join(agreement.clauses), str.splitlines),
        )
        st.caption(
            "These apply to every scenario. Whatever stays blank gets a line to fill in by hand. "
            "bbshare gives no legal advice, so have the wording checked before anyone signs."
        )


def _field(name: str, value: object, read: Callable[[Any], object] = lambda x: x) -> dict[str, Any]:
    return bound(f"agreement {name}", value, lambda x: state.apply(SetAgreement({name: read(x)})))
