"""The card that shows how one file was read, with controls to correct each part of that."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from bbshare_core.importing.changes import (
    CorrectFile,
    ListCorrection,
    RenameParty,
    ResetFile,
)
from bbshare_core.importing.corrections import SCALES, FileCorrections
from bbshare_core.importing.report import FileReport, PartyReport
from bbshare_core.tables.remarks import Remark
from bbshare_core.ui.file_widgets import encoding_box, file_box
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload.purpose import take_replacement
from bbshare_core.ui.upload.review import submit, submit_button
from bbshare_core.ui.upload.session import View
from bbshare_core.ui.widgets import Edits, bound, editable_table
from bbshare_core.valuation.predictions import coverage_text

_ROLES = {
    "class": "a class's score",
    "id": "the case's id",
    "label": "the true label",
    "party": "the party",
    "prediction": "the predicted label",
    "confidence": "its confidence",
    "chance": "the chance of being picked",
    "ignore": "not used",
}
_HOLDS = {"predictions": "predictions", "labels": "true labels", "classes": "class names"}
_HEADER = {"detect": None, "the header": True, "a case": False}
_NONE = "(none)"


def file_card(view: View, file: FileReport) -> None:
    """Draw the card of one file in the upload."""
    st.caption(
        literal(f"{file.place}: {file.form}, {file.rows:,} rows" if file.form else file.place)
    )
    if file.problem and file.problem is not view.reading.problem:
        alert("error", str(file.problem))
    show_notes(file.notes)
    for party in file.parties:
        _party(view, file, party)
    _settings(view, file)
    if file.columns and file.holds != "classes":
        _columns(view, file)
    file_box(
        "Replace this file, and keep the rest",
        "replacement",
        partial(take_replacement, view.upload, view.is_own, file.name),
    )
    with st.container(horizontal=True):
        if len(file.parties) != 1:
            _drop_button(view, "Drop this file", file.name)
        if file.name in view.upload.corrections.files:
            submit_button("Remove its corrections", view.change(ResetFile, file.name))


def show_notes(notes: Sequence[str]) -> None:
    """Draw the notes that need checking as one warning, and mere remarks as a caption."""
    if warnings := to_check(notes):
        st.warning("  \n".join(map(literal, warnings)), icon=":material/warning:")
    if remarks := [note for note in notes if note not in warnings]:
        st.caption(literal(" ".join(remarks)))


def to_check(notes: Sequence[str]) -> list[str]:
    """Return the notes that are more than remarks."""
    return [note for note in notes if not isinstance(note, Remark)]


def _stated(view: View, file: FileReport) -> FileCorrections:
    return view.upload.corrections.files.get(file.name, FileCorrections())


def _state(view: View, file: FileReport, **changes: Any) -> None:
    submit(view.change(CorrectFile, file.name, changes))


def _set_roles(view: View, file: FileReport, roles: Mapping[str, str]) -> None:
    """Set these columns' roles. A role that only one column can have is taken from any other."""
    single = set(roles.values()) & {"id", "label", "party", "confidence", "chance"}
    freed = {column.name: "ignore" for column in file.columns if column.role in single}
    kept = {name: role for name, role in _stated(view, file).columns.items() if role not in single}
    _state(view, file, columns={**kept, **freed, **roles})


def _party(view: View, file: FileReport, party: PartyReport) -> None:
    def rename(text: str) -> None:
        submit(view.change(RenameParty, party.original_name, text))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"upload name {party.original_name}"
        st.text_input("Party name", width=320, **bound(key, party.name, rename))
        _drop_button(
            view, "Drop this party", party.original_name if len(file.parties) > 1 else file.name
        )
        if view.reading.is_partial and party.coverage:
            st.caption(f"Coverage: {coverage_text(party.coverage)} of the cases", width="content")


def _drop_button(view: View, label: str, name: str) -> None:
    shown = view.upload.corrections.rename.get(name, name)
    drop = view.change(ListCorrection, "drop", name, True, description=f"Drop '{shown}'")
    submit_button(label, drop, key=f"upload {label} {name}", icon=":material/delete:")


def _settings(view: View, file: FileReport) -> None:
    stated = _stated(view, file)

    def choose(label: str, options: list[str], value: str, apply: Callable[[str], None]) -> None:
        st.selectbox(label, options, **bound(f"upload {label} {file.name}", value, apply))

    def set_holds(text: str) -> None:
        holds = next(key for key, words in _HOLDS.items() if words == text)
        submit(view.change(ResetFile, file.name, holds))

    def set_column(role: str, name: str) -> None:
        if name != _NONE:
            _set_roles(view, file, {name: role})
        elif current := file.column_for(role):
            _set_roles(view, file, {current: "ignore"})

    def set_scale(text: str) -> None:
        _state(view, file, scale=text if text in SCALES else None)

    def set_header(text: str) -> None:
        _state(view, file, header=_HEADER[text], columns={})

    def set_encoding(name: str | None) -> None:
        _state(view, file, encoding=name, columns={})

    with st.container(horizontal=True):
        choose("The file holds", list(_HOLDS.values()), _HOLDS[file.holds], set_holds)
        names = [_NONE, *(column.name for column in file.columns)]
        for role in ("id", "label") if file.columns and file.holds != "classes" else ():
            current = file.column_for(role) or _NONE
            choose(f"{role.capitalize()} column", names, current, partial(set_column, role))
        if file.holds == "predictions":
            found = {party.scale for party in file.parties}
            auto = f"detect: {found.pop()}" if len(found) == 1 and not stated.scale else "detect"
            choose("Scale", [auto, *SCALES], stated.scale or auto, set_scale)
        if file.takes_header:
            current = next(text for text, header in _HEADER.items() if header is stated.header)
            choose("The first row is", list(_HEADER), current, set_header)
        if file.takes_encoding:
            tie = bound(
                f"upload encoding {file.name}", stated.encoding, set_encoding, required=False
            )
            encoding_box("Text encoding", stated.encoding, **tie)


def _columns(view: View, file: FileReport) -> None:
    def edited(edits: Edits) -> None:
        roles = {}
        for position, change in edits.items():
            role = next((r for r, text in _ROLES.items() if text == change.get("Read as")), "class")
            name = (change.get("Class") or "").strip()
            roles[file.columns[position].name] = f"class:{name}" if name else role
        _set_roles(view, file, roles)

    editable_table(
        f"upload columns {file.name}",
        {
            "Column": [column.name for column in file.columns],
            "First cells": [
                " · ".join(map(_shortened, column.examples)) for column in file.columns
            ],
            "Read as": [_ROLES[column.role] for column in file.columns],
            "Class": [column.class_name or "" for column in file.columns],
        },
        edited,
        column_config={
            "Read as": st.column_config.SelectboxColumn(
                options=list(_ROLES.values()), required=True
            ),
            "Class": st.column_config.TextColumn(),
        },
        disabled=["Column", "First cells"],
    )
    st.caption("Double-click a cell under “Read as” or “Class” to change it.")


def _shortened(cell: str) -> str:
    try:
        return f"{float(cell):.4g}" if len(cell) > 8 and "." in cell else cell
    except ValueError:
        return cell if len(cell) <= 24 else f"{cell[:23]}…"
