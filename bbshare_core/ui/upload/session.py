"""The upload in view: where it is kept, its reading, and how it becomes or changes a deal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import Sent, Upload, UploadStore
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.text import literal

_READING, _UPLOADS, _REFUSAL = "upload reading", "uploads taken", "upload refusal"


def store() -> UploadStore:
    folder = state.workspace().folder(state.current_draft().id)
    return UploadStore(folder / "uploads", state.check_room)


@dataclass(frozen=True)
class View:
    """An upload and what was understood of it."""

    upload: Upload
    reading: Reading
    is_own: bool  # the deal in hand was read from it; else it waits to become a deal

    def save(self, upload: Upload) -> None:
        store().change(
            **({"own": upload, "applied": False} if self.is_own else {"waiting": upload})
        )

    def correct(self, **changes: Any) -> None:
        self.save(self.upload.corrected(**changes))


def view_of(upload: Upload, *, is_own: bool) -> View:
    """Read the files, unless this tab has just done so with the same corrections."""
    key = upload.model_dump_json(exclude={"name"})
    slot = st.empty()
    if st.session_state.get(_READING, ("",))[0] != key:
        from bbshare_core.importing.pipeline import read_files

        def progress(done: float, step: str) -> None:
            slot.progress(done, literal(step))

        files = store().files(upload)
        # A correction may outlive its party, as when the file is replaced.
        reading = read_files(files, upload.corrections, upload.skipped, progress, strict=False)
        st.session_state[_READING] = key, reading
        slot.empty()
    return View(upload, st.session_state[_READING][1], is_own)


def uploader(label: str, purpose: str, take: Callable[[list[Sent]], None], **options: Any) -> None:
    """A file box that empties itself once `take` has had its files, and shows a refusal below."""
    key = f"upload {purpose} {st.session_state.get(_UPLOADS, 0)}"

    def taken() -> None:
        chosen = st.session_state[key]
        files = chosen if isinstance(chosen, list) else [chosen] if chosen else []
        if files:
            st.session_state[_UPLOADS] = st.session_state.get(_UPLOADS, 0) + 1
            try:
                take([(file.name, file.getvalue()) for file in files])
            except BBShareError as error:
                st.session_state[f"{_REFUSAL} {purpose}"] = str(error)

    st.file_uploader(label, key=key, on_change=taken, **options)
    if refusal := st.session_state.pop(f"{_REFUSAL} {purpose}", None):
        alert("error", refusal)


@errors_noted()
def start_deal(view: View) -> None:
    before = store()
    state.start_deal(view.upload.name, view.reading.result())
    store().take_over(before, view.upload, _party_names(view))
    before.change(waiting=None)
    notify("success", f"Started the deal {view.upload.name}.")


def apply_to_deal(view: View) -> None:
    """Give the deal in hand the corrected predictions. Payments follow a party that is renamed."""
    before, names = store(), _party_names(view)
    old = before.load().parties
    state.set_source(
        view.reading.result(),
        {old[party]: name for party, name in names.items() if old.get(party, name) != name},
    )
    if store().folder == before.folder:
        before.change(applied=True, parties=names)
    else:  # another tab had changed the deal, so the correction went into a copy
        store().take_over(before, view.upload, names)
    notify("success", "The deal now uses the corrected files.")


def _party_names(view: View) -> dict[str, str]:
    return {party.original_name: party.name for party in view.reading.parties}
