"""The Upload tab: take files, show what was understood of them, and start or correct a deal."""

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.importing.examples import templates
from bbshare_core.importing.report import FileReport
from bbshare_core.importing.uploads import Sent
from bbshare_core.importing.wording import class_mapping, summary
from bbshare_core.ui.notices import alert, errors_noted, errors_shown
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload import session
from bbshare_core.ui.upload.file_card import file_card, show_notes
from bbshare_core.ui.upload.remedies import dropped_parties, remedies
from bbshare_core.ui.upload.session import View

_MOST_NOTES = 6


def upload_panel() -> None:
    store = session.store()
    try:
        kept = store.load()
    except BBShareError as error:
        alert("error", str(error))
        st.button("Forget the uploaded files", on_click=store.clear)
        return

    def add(sent: list[Sent]) -> None:
        store.change(waiting=store.with_added(store.load().waiting, sent))

    label = "Prediction files for a new deal" if kept.own else "Prediction files"
    session.uploader(
        "Add more files" if kept.waiting else label, "new", add, accept_multiple_files=True
    )
    _help()
    if kept.waiting:
        _waiting(session.view_of(kept.waiting, is_own=False))
    elif kept.own:
        view = session.view_of(kept.own, is_own=True)
        if not kept.applied and not view.reading.problem:
            with errors_shown():
                session.apply_to_deal(view)
                st.rerun()
        _own(view)


def _help() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            "One file a party, as its own tool wrote it, and a file of labels if you have one: "
            "CSV, xlsx, Parquet, JSON or NumPy, or a zip of the whole folder.",
            width="stretch",
        )
        with st.popover("Templates", icon=":material/download:"):
            st.caption("One row a case, with an id, an optional label and one column a class.")
            for name, (about, content) in templates().items():
                st.download_button(about, content, name, on_click="ignore", width="stretch")


def _waiting(view: View) -> None:
    st.markdown("**What was understood**")
    _verdict(view, "The deal at hand is unchanged.")
    _overview(view)
    with st.container(horizontal=True):
        st.button(
            "Use these predictions",
            type="primary",
            disabled=view.reading.problem is not None,
            on_click=session.start_deal,
            args=(view,),
        )
        discard = errors_noted()(lambda: session.store().change(waiting=None))
        st.button("Discard these files", on_click=discard)
    _corrections(view)


def _own(view: View) -> None:
    st.markdown("**The files of this deal**")
    st.caption("A correction changes the deal at once, and keeps its payments and scenarios.")
    _verdict(view, "Until this is mended, the deal keeps the predictions that it had.")
    _overview(view)
    _corrections(view)

    def add(sent: list[Sent]) -> None:
        view.save(session.store().with_added(view.upload, sent))

    session.uploader("Add a party or labels to this deal", "more", add, accept_multiple_files=True)


def _verdict(view: View, consequence: str) -> None:
    if view.reading.problem:
        alert("error", str(view.reading.problem))
        st.caption(f"{consequence} Correct, replace or drop a file below.")
    else:
        st.success(literal(summary(view.reading)), icon=":material/check_circle:")
    remedies(view)
    notes = view.reading.warnings
    if len(notes) > _MOST_NOTES:  # the others show with their files
        notes = (*view.reading.notes, "More was inferred of single files: check each below.")
    show_notes(notes)


def _overview(view: View) -> None:
    rows = [row for file in view.reading.files for row in _rows(file)]
    if rows:
        st.dataframe(rows, hide_index=True, height="content" if len(rows) <= 12 else 420)
    dropped_parties(view)


def _rows(file: FileReport) -> list[dict[str, str]]:
    """One for each party in the file, or one for the file if it has none."""
    notes = f"{len(file.notes)} note{'s' if len(file.notes) > 1 else ''}" if file.notes else "read"
    what = {"labels": "(true labels)", "classes": "(class names)"}.get(file.holds, file.name)
    return [
        {
            "Party": party.name if party else what,
            "Status": "refused" if file.problem else notes,
            "Id column": file.column_for("id") or "–",
            "Label column": file.column_for("label") or "–",
            "Classes": class_mapping(file, 3) or "–",
            "Scale": party.scale if party else "–",
            "Cases matched": f"{party.cases:,} of {party.rows:,}" if party and party.cases else "–",
            "Accuracy": f"{party.accuracy:.1%}" if party and party.accuracy is not None else "–",
        }
        for party in file.parties or [None]
    ]


def _corrections(view: View) -> None:
    files = {file.name: file for file in view.reading.files}
    if not files:
        return
    problem, key = view.reading.problem, "upload file"
    faulty = [f.name for f in files.values() if problem and problem.place.startswith(f.place)]
    is_new = faulty and st.session_state.get("upload faulty") != faulty[0]
    if is_new or st.session_state.get(key) not in files:
        st.session_state[key] = next(iter(faulty or files))
    st.session_state["upload faulty"] = faulty[0] if faulty else None
    with st.container(border=True):
        name = st.selectbox("Check or correct a file", list(files), key=key, width=420)
        file_card(view, files[name])
