"""Opening and closing the parties' submissions."""

from functools import partial

import streamlit as st

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import counted, listing
from bbshare_core.importing.uploads import Sent, uploads_of
from bbshare_core.negotiation.host import Overview, why_no_submissions
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.questions import ask
from bbshare_core.ui.seats.hosting import current_host
from bbshare_core.ui.widgets import scoped

_REOPENING = (
    "A party that has seen its share can send its file again with one case changed, and read that "
    "case's label off the change in its share. Each time that you reopen submissions and show the "
    "shares again, every party can probe the labels in that way. Reopen only for a real "
    "correction or a new party. Terms that are not agreed leave the table, and their "
    "acceptances are void. An agreement stands, but its packages are hidden until you close again."
)


def opening_button(deal: Deal) -> None:
    """Show the button that lets the parties send files, after a warning if they did before."""
    why_not = why_no_submissions(deal)
    st.button(
        "Reopen submissions" if uploads_of(deal).own else "Open submissions",
        scoped("open submissions"),
        help=why_not and why_not.capitalize(),
        disabled=why_not is not None,
        on_click=_ask_to_open,
    )


@errors_noted()
def _ask_to_open() -> None:
    if state.current_deal().predictions:
        ask("Reopen submissions?", _REOPENING, {"Reopen": current_host().open_submissions})
    else:
        current_host().open_submissions()


def closing(overview: Overview) -> None:
    """Show the box for the host's labels, and the button that closes submissions."""
    about = (
        "Until you close them, a party sees only what was understood of its own file. Closing "
        "reads all files together. No party sees a share before you put a scenario on the table."
    )
    with st.card("Submissions", caption=about, border=True):
        file = st.file_uploader(
            "Your true labels, if you have any: a file with the columns id and label",
            key=scoped("host's labels"),
        )
        labels = (file.name, file.getvalue()) if file else None
        st.button(
            "Close submissions",
            scoped("close submissions"),
            type="primary",
            on_click=_ask_to_close,
            args=(overview, labels),
        )


@errors_noted()
def _ask_to_close(overview: Overview, labels: Sent | None) -> None:
    missing = overview.awaited
    if missing and len(overview.seats) - len(missing) >= 2:
        text = f"No file has come from {listing(missing)}, who will have no part in the deal."
        ask("Close submissions?", text, {"Close them": partial(_close, labels)})
    else:
        _close(labels)


def _close(labels: Sent | None) -> None:
    current_host().close_submissions(labels)
    deal = state.latest_draft().deal
    if deal.predictions and uploads_of(deal).applied:
        cases, labelled = counted(deal.source.cases, "case"), deal.predictions.label_count
        parties = len(deal.source.parties)
        notify("success", f"The deal has {parties} parties and {cases}, {labelled:,} with a label.")
