"""The upload that the page shows, and how the page changes it or starts a deal from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import streamlit as st

from bbshare_core.deal.deal import checked_name
from bbshare_core.importing.changes import UploadChange, names_of_amounts
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import Upload, Uploads, read_upload, uploads_of
from bbshare_core.importing.waiting import suggested_name, withdraw_files
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.ui import state
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.notices import errors_noted, notify, working


@dataclass(frozen=True)
class View:
    """An upload and what was understood of it."""

    upload: Upload
    reading: Reading
    is_own: bool  # the current deal is read from it; otherwise it waits to become a deal

    def change(
        self, kind: Callable[..., UploadChange], *fields: object, description: str = ""
    ) -> UploadChange:
        """Build a change of this `kind` to the upload, from the fields that it adds."""
        return kind(state.files(), self.is_own, *fields, description=description)


def view_of(upload: Upload, *, is_own: bool) -> View:
    """Read the upload, with a progress bar if that takes long."""
    with working("Reading the files"), progress_bar("") as progress:
        return View(upload, read_upload(state.files(), upload, progress), is_own)


@errors_noted()
def start_deal(view: View, name_key: str) -> None:
    """Open the waiting files as a new deal, named as in the widget with `name_key`."""
    origin, store = state.current_draft().id, state.files()
    # The click may also have ended a correction, which the page has not shown yet.
    upload = uploads_of(state.latest_draft().deal).waiting or view.upload
    reading = read_upload(store, upload)
    typed = st.session_state.get(name_key, "").strip()
    name = checked_name(typed or suggested_name(upload, reading), "deal")
    deal = replace(state.deal_on(name, reading.result()), sent_files=reading.sent_files)
    deal = with_attachment(deal, Uploads(own=upload, parties=names_of_amounts(reading)))
    state.open_new(deal, [store.get(file.digest, file.place) for file in upload.files])
    withdraw_files(state.workspace(), origin, state.author())
    notify("success", f"Started the deal '{name}'.")
