"""The upload that the page shows, and how the page changes it or starts a deal from it."""

from collections.abc import Callable
from dataclasses import dataclass

from bbshare_core.deal.changes import Change
from bbshare_core.importing.changes import DiscardFiles, names_of_amounts
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import Upload, Uploads, read_upload
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.ui import state
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.notices import errors_noted, notify


@dataclass(frozen=True)
class View:
    """An upload and what was understood of it."""

    upload: Upload
    reading: Reading
    is_own: bool  # the current deal is read from it; otherwise it waits to become a deal

    def change(self, kind: Callable[..., Change], *fields: object, description: str = "") -> Change:
        """Build an `UploadChange` of this `kind` to the upload, from the fields that it adds."""
        return kind(state.files(), self.is_own, *fields, description=description)


def view_of(upload: Upload, *, is_own: bool) -> View:
    """Read the upload, with a progress bar if that takes long."""
    with progress_bar("Reading the files") as progress:
        return View(upload, read_upload(state.files(), upload, progress), is_own)


@errors_noted()
def start_deal(view: View) -> None:
    """Open the waiting files as a new deal, and remove them from the current one."""
    upload, origin, store = view.upload, state.current_draft().id, state.files()
    deal = state.deal_on(upload.name, view.reading.result())
    deal = with_attachment(deal, Uploads(own=upload, parties=names_of_amounts(view.reading)))
    state.open_new(deal, [store.get(file.digest, file.place) for file in upload.files])
    moved = DiscardFiles(description="Move the uploaded files to a new deal", author=state.author())
    state.workspace().apply(origin, moved)
    notify("success", f"Started the deal '{upload.name}'.")
