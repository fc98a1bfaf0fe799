"""One file: what was understood of it, each part of which can be corrected in place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from bbshare_core.deal.deal import checked_name
from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import SCALES, FileCorrections
from bbshare_core.importing.report import FileReport, PartyReport
from bbshare_core.importing.uploads import Sent
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.upload import session
from bbshare_core.ui.upload.session import View
from bbshare_core.ui.widgets import bound

_ROLES = {
    "class": "a class's score",
    "id": "the case's id",
    "label": "the true label",
    "party": "the party",
    "prediction": "the predicted label",
    "confidence": "its confidence",
    "ignore": "not used",
}
_HOLDS = {"predictions": "predictions", "labels": "true labels", "classes": "class names"}
_HEADER = {"detect": None, "the header": True, "a case": False}
_NONE = "(none)"


def file_card(view: View, file: FileReport) -> None:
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

    def swap(sent: list[Sent]) -> None:
        view.save(session.store().with_replaced(view.upload, file.name, sent[0]))

    session.uploader("Replace this file, and keep the rest", "replacement", swap)
    with st.container(horizontal=True):
        if len(file.parties) != 1:
            _drop_button(view, "Drop this file", file.name)
        if file.name in view.upload.corrections.files:
            forget = errors_noted()(lambda: view.save(view.upload.with_file(file.name)))
            st.button("Undo its corrections", icon=":material/undo:", on_click=forget)


def show_notes(notes: Sequence[str]) -> None:
    if notes:
        st.warning("  \n".join(map(literal, notes)), icon=":material/warning:")


def _said(view: View, file: FileReport) -> FileCorrections:
    return view.upload.corrections.files.get(file.name, FileCorrections())


def _say(view: View, file: FileReport, **changes: Any) -> None:
    said = replace(_said(view, file), **changes)
    view.correct(files={**view.upload.corrections.files, file.name: said})


def _set_roles(view: View, file: FileReport, roles: Mapping[str, str]) -> None:
    """A role that only one column can have is taken from the column that had it."""
    single = set(roles.values()) & {"id", "label", "party", "confidence"}
    freed = {column.name: "ignore" for column in file.columns if column.role in single}
    kept = {name: role for name, role in _said(view, file).columns.items() if role not in single}
    _say(view, file, columns={**kept, **freed, **roles})


def _party(view: View, file: FileReport, party: PartyReport) -> None:
    def rename(text: str) -> None:
        name = checked_name(text, "party")
        if any(other.name == name and other is not party for other in view.reading.parties):
            raise InputError("party name", f"'{name}' is taken.", "Choose another.")
        view.correct(rename={**view.upload.corrections.rename, party.original_name: name})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"upload name {party.original_name}"
        st.text_input("Party name", width=320, **bound(key, party.name, rename))
        _drop_button(
            view, "Drop this party", party.original_name if len(file.parties) > 1 else file.name
        )


def _drop_button(view: View, label: str, name: str) -> None:
    drop = errors_noted()(lambda: view.correct(drop=(*view.upload.corrections.drop, name)))
    st.button(label, key=f"upload {label} {name}", icon=":material/delete:", on_click=drop)


def _settings(view: View, file: FileReport) -> None:
    said = _said(view, file)

    def choose(label: str, options: list[str], value: str, apply: Callable[[str], None]) -> None:
        st.selectbox(label, options, **bound(f"upload {label} {file.name}", value, apply))

    def set_holds(text: str) -> None:
        holds = next(key for key, words in _HOLDS.items() if words == text)
        view.save(view.upload.with_file(file.name, holds=holds, stated=holds != "predictions"))

    def set_column(role: str, name: str) -> None:
        now = file.column_for(role)
        _set_roles(view, file, {name: role} if name != _NONE else {now: "ignore"} if now else {})

    def set_scale(text: str) -> None:
        _say(view, file, scale=text if text in SCALES else None)

    def set_header(text: str) -> None:
        _say(view, file, header=_HEADER[text], columns={})

    with st.container(horizontal=True):
        choose("The file holds", list(_HOLDS.values()), _HOLDS[file.holds], set_holds)
        names = [_NONE, *(column.name for column in file.columns)]
        for role in ("id", "label") if file.columns and file.holds != "classes" else ():
            now = file.column_for(role) or _NONE
            choose(f"{role.capitalize()} column", names, now, partial(set_column, role))
        if file.holds == "predictions":
            found = {party.scale for party in file.parties}
            auto = f"detect: {found.pop()}" if len(found) == 1 and not said.scale else "detect"
            choose("Scale", [auto, *SCALES], said.scale or auto, set_scale)
        if "text" in file.form or file.form in ("workbook", ""):
            now = next(text for text, header in _HEADER.items() if header is said.header)
            choose("Row one is", list(_HEADER), now, set_header)


def _columns(view: View, file: FileReport) -> None:
    # The key changes with the report, so that the editor never holds an edit of an older one.
    key = f"upload columns {file.name} {hash(file.columns)} {hash(str(_said(view, file)))}"

    @errors_noted()
    def edited() -> None:
        roles = {}
        for position, change in st.session_state[key]["edited_rows"].items():
            role = next((r for r, text in _ROLES.items() if text == change.get("Read as")), "class")
            name = (change.get("Class") or "").strip()
            roles[file.columns[int(position)].name] = f"class:{name}" if name else role
        _set_roles(view, file, roles)

    st.data_editor(
        {
            "Column": [column.name for column in file.columns],
            "First cells": [" · ".join(map(_short, column.examples)) for column in file.columns],
            "Read as": [_ROLES[column.role] for column in file.columns],
            "Class": [column.class_name or "" for column in file.columns],
        },
        column_config={
            "Read as": st.column_config.SelectboxColumn(
                options=list(_ROLES.values()), required=True
            ),
            "Class": st.column_config.TextColumn(),
        },
        disabled=["Column", "First cells"],
        hide_index=True,
        key=key,
        on_change=edited,
    )
    st.caption("Double-click a cell under “Read as” or “Class” to change it.")


def _short(cell: str) -> str:
    try:
        return f"{float(cell):.4g}" if len(cell) > 8 and "." in cell else cell
    except ValueError:
        return cell if len(cell) <= 24 else f"{cell[:23]}…"
