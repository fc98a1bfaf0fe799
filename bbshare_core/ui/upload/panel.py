"""The Upload tab: take files, show what was understood of them, and start or correct a deal."""

from functools import partial

import streamlit as st

from bbshare_core.errors import BBShareError, counted
from bbshare_core.importing.changes import DiscardFiles, SetCorrections
from bbshare_core.importing.files.names import versions_note
from bbshare_core.importing.proposals import proposals_in
from bbshare_core.importing.report import FileReport, PartyReport, Reading
from bbshare_core.importing.uploads import Uploads, uploads_of
from bbshare_core.importing.waiting import suggested_name
from bbshare_core.importing.wording import class_mapping, summary
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.attachments import DiscardAttachment
from bbshare_core.tables.remarks import Remark
from bbshare_core.ui import state
from bbshare_core.ui.file_widgets import file_box
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload import session
from bbshare_core.ui.upload.file_card import file_card, show_notes, to_check
from bbshare_core.ui.upload.purpose import take_for_new_deal, take_more
from bbshare_core.ui.upload.remedies import dropped_parties, remedies
from bbshare_core.ui.upload.review import submit_button
from bbshare_core.ui.upload.session import View
from bbshare_core.ui.widgets import change_button, download_button, scoped
from bbshare_core.valuation.measures import ACCURACY, AUC, Measure
from bbshare_core.valuation.predictions import coverage_text

TEMPLATES = {
    "one-file-per-party.zip": "One CSV per party, and the labels",
    "all-parties.csv": "One long CSV for all parties",
    "all-parties.npz": "NumPy arrays (NPZ)",
}
_MOST_NOTES = 6


def upload_panel() -> None:
    """Show the file box, and the waiting files or else the current deal's own."""
    try:
        kept = uploads_of(state.current_deal())
    except BBShareError as error:
        alert("error", str(error))
        change_button("Forget the uploaded files", DiscardAttachment(Uploads))
        return

    add = partial(take_for_new_deal, kept)
    label = "Prediction files for a new deal" if kept.own else "Prediction files"
    file_box("Add more files" if kept.waiting else label, "new", add, accept_multiple_files=True)
    _help()
    if kept.waiting:
        if kept.own:
            alert("info", "This deal's own files show again once these are used or discarded.")
        _waiting(session.view_of(kept.waiting, is_own=False))
    elif kept.own:
        _own(session.view_of(kept.own, is_own=True), applied=kept.applied)


def _help() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "One file per party, as its own tool wrote it, and a file of labels if you have one: "
            "CSV, xlsx, Parquet, JSON or NumPy, or a zip of the whole folder.",
            width="stretch",
        )
        with st.popover("Templates", icon=":material/download:"):
            st.caption("One row per case, with an id, an optional label and one column per class.")
            for name, about in TEMPLATES.items():
                content = (SAMPLE_DATA / "templates" / name).read_bytes
                download_button(about, content, name, width="stretch")


def _waiting(view: View) -> None:
    st.markdown("**What was understood**")
    _verdict(view, "The current deal is unchanged.")
    _overview(view)
    suggested, key = suggested_name(view.upload, view.reading), scoped("new deal name")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name of the new deal", key=key, placeholder=suggested, width=320)
        st.button(
            "Use these predictions",
            type="primary",
            disabled=view.reading.problem is not None,
            on_click=session.start_deal,
            args=(view, key),
        )
        change_button("Discard these files", DiscardFiles(description="Discard the uploaded files"))
    _corrections(view)


def _own(view: View, *, applied: bool) -> None:
    st.markdown("**The files of this deal**")
    st.caption(
        "A correction keeps the deal's payments and scenarios. If it would change a share or an "
        "amount, you see how before it applies."
    )
    _verdict(view, "Until this is corrected, the deal keeps the predictions that it had.")
    if not applied and not view.reading.problem:  # an earlier release refused these files
        label = "Use the corrected files"
        submit_button(label, view.change(SetCorrections, {}, description=label))
    _overview(view)
    _corrections(view)
    add = partial(take_more, view.upload, True)
    file_box("Add a party or labels to this deal", "more", add, accept_multiple_files=True)


def _verdict(view: View, consequence: str) -> None:
    if proposals_in(view.reading.problem):
        alert("warning", str(view.reading.problem))
        st.caption(f"{consequence} Choose how to read the files.")
    elif view.reading.problem:
        alert("error", str(view.reading.problem))
        st.caption(f"{consequence} Correct, replace or drop a file below.")
    else:
        st.success(literal(summary(view.reading)), icon=":material/check_circle:")
    remedies(view)
    reading = view.reading
    notes = reading.predictions.warnings if reading.predictions else reading.notes
    if view.is_own:  # the deal's own warnings lead the page
        notes = tuple(note for note in notes if note not in state.current_deal().source.warnings)
    if len(notes) > _MOST_NOTES:  # the others show with their files
        notes = (*reading.notes, "There are more notes on single files: check each one below.")
    remarks = [x for x in reading.notes if isinstance(x, Remark) and x not in notes]
    show_notes([*notes, *remarks, *versions_note([party.name for party in reading.parties])])


def _overview(view: View) -> None:
    by_auc = any(party.auc is not None for party in view.reading.parties)
    measure = AUC if by_auc else ACCURACY
    rows = [row for file in view.reading.files for row in _rows(view.reading, file, measure)]
    if rows:
        st.dataframe(rows, hide_index=True, height="content" if len(rows) <= 12 else 420)
    dropped_parties(view)


def _rows(reading: Reading, file: FileReport, measure: Measure) -> list[dict[str, str]]:
    """Return a row for each party in the file, or one for the file if it has no party."""
    status = counted(len(notes), "note") if (notes := to_check(file.notes)) else "read"
    if reading.problem:
        stopped = "in question" if proposals_in(reading.problem) else "refused"
        status = stopped if reading.refuses(file) else "on hold"
    what = {"labels": f"(true labels: {file.name})", "classes": "(class names)"}.get(
        file.holds, file.name
    )
    return [
        {
            "Party": party.name if party else what,
            "Status": status,
            "Id column": file.id_text or "–",
            "Label column": file.column_for("label") or "–",
            "Classes": class_mapping(file, 3) or "–",
            "Scale": party.scale if party else "–",
            "Cases matched": f"{party.cases:,} of {party.rows:,}" if party and party.cases else "–",
            **({"Coverage": _coverage(party)} if reading.is_partial else {}),
            measure.title: _score(party, measure),
        }
        for party in file.parties or [None]
    ]


def _coverage(party: PartyReport | None) -> str:
    return coverage_text(party.coverage) if party and party.coverage else "–"


def _score(party: PartyReport | None, measure: Measure) -> str:
    score = (party.auc if measure is AUC else party.accuracy) if party else None
    return "–" if score is None else measure.text(score)


def _corrections(view: View) -> None:
    files = {file.name: file for file in view.reading.files}
    if not files:
        return
    key = "upload file"
    faulty = [file.name for file in files.values() if view.reading.refuses(file)]
    is_new = faulty and st.session_state.get("upload faulty") != faulty[0]
    kept = st.session_state.get(key)  # it is set again, so that a new title does not clear it
    st.session_state[key] = next(iter(faulty or files)) if is_new or kept not in files else kept
    st.session_state["upload faulty"] = faulty[0] if faulty else None
    renamed = view.upload.corrections.rename
    titles = {name: f"{name} (now {renamed[name]})" if name in renamed else name for name in files}
    with st.container(border=True):
        name = st.selectbox("Check or correct a file", files, 0, titles.__getitem__, key, width=420)
        file_card(view, files[name])
