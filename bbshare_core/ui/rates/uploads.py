"""The upload of users' own tables, and the choice of their columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from bbshare_core.errors import listing
from bbshare_core.importing.files.names import versions_note
from bbshare_core.rates.bayes.samples import MODELS
from bbshare_core.rates.changes import AddTables, RemoveTable, earlier_table, read_tables, setup_of
from bbshare_core.rates.columns import RATES_ENCODER, common_columns
from bbshare_core.rates.presets import example_table
from bbshare_core.rates.setup import ColumnChoice, RatesInputs
from bbshare_core.rates.tables import open_table, party_of_file
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.file_store import sha256
from bbshare_core.tables.features import UserTable
from bbshare_core.ui import state
from bbshare_core.ui.file_widgets import encoding_box, file_box
from bbshare_core.ui.notices import alert, errors_noted, errors_shown, notify
from bbshare_core.ui.questions import ask
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, change_button, download_button, lazy_fold

_MAX_MB = 50  # per table


def uploads(chosen: RatesInputs) -> None:
    """Draw the upload box, the stored tables and the choice of their columns."""
    box, encoding = st.container(), encoding_box("Encoding of the next text files", width=240)

    def add(files: list[tuple[str, bytes]]) -> None:
        readable = []
        for name, content in files:
            with errors_noted():  # a file that cannot be read gets an error, and the rest are kept
                open_table(name, content, encoding=encoding)
                readable.append((name, content))
        _add(chosen, AddTables(state.files(), readable, encoding))

    with box:
        label = "One table per party, named after the party, or one table with a party column"
        file_box(label, "rates", add, accept_multiple_files=True, max_upload_size=_MAX_MB)
    if not chosen.tables:
        download_button(
            "Download an example table", lambda: csv_bytes(example_table()), "farms.csv"
        )
        return
    with st.container(horizontal=True):
        for position, table in enumerate(chosen.tables):
            change_button(
                literal(table.name),
                RemoveTable(state.files(), table),
                key=f"rates remove {position}",
                help="Remove this table",
                icon=":material/close:",
                icon_position="right",
                size="small",
            )
    for note in versions_note([party_of_file(table.name) for table in chosen.tables]):
        alert("warning", note)
    with errors_shown():
        _columns(read_tables(state.files(), chosen.tables), chosen.columns)


def _add(chosen: RatesInputs, adding: AddTables) -> None:
    """Add tables, after asking about any that is named like an earlier one."""
    versions = [
        party_of_file(old.name)
        for name, content in adding.files
        if (old := earlier_table(chosen.tables, name)) and old.digest != sha256(content)
    ]
    if not versions:
        _store(adding)
        return
    shown = listing(dict.fromkeys(versions), 3)
    ask(
        f"Replace the table of {shown}?",
        f"There is already a table for {shown}, with other content. If you keep both, each counts "
        "as a party of its own, and gets its own share.",
        {
            "Replace": partial(_store, replace(adding, replacing=True)),
            "Keep both": partial(_store, adding),
        },
    )


def _store(adding: AddTables) -> None:
    """Store tables, and raise any refusal of them here too: the page's own may be out of view."""
    if adding.files:
        before = setup_of(state.latest_draft().deal).inputs.tables
        state.apply(adding)
        latest = setup_of(state.latest_draft().deal).inputs
        if latest.tables == before:
            notify("info", "Nothing changed: what you uploaded is here already.")
        elif len(latest.tables) > 1:
            inputs.study_of(latest)


def _columns(tables: Sequence[UserTable], columns: ColumnChoice) -> None:
    names, is_mean = common_columns(tables), columns.model == "mean"
    taken = (columns.party, None if is_mean else columns.target)
    free = [name for name in names if name not in taken]

    def choose(**changes: object) -> None:
        after = columns.edited(**changes)
        if after.features is not None:
            roles = (after.party, None if after.model == "mean" else after.target)
            after = after.edited(features=[name for name in after.features if name not in roles])
        inputs.change(columns=after)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Party column",
            names,
            index=None,
            placeholder="None: each table is a party",
            **bound("rates party", columns.party, lambda name: choose(party=name), required=False),
        )
        binding = bound("rates model", columns.model or "linear", lambda model: choose(model=model))
        st.selectbox("Model", MODELS, format_func=MODELS.__getitem__, **binding)
        if not is_mean:
            binding = bound(
                "rates target", columns.target, lambda name: choose(target=name), required=False
            )
            targets = dict.fromkeys(filter(None, [*names, columns.target]))  # a table may lack it
            st.selectbox("Target (the column to predict)", targets, index=None, **binding)
            binding = bound("rates intercept", columns.intercept, lambda on: choose(intercept=on))
            st.toggle("Intercept", help="The prediction for a row of average features.", **binding)
    features = columns.features
    if features is None:
        features, _ = RATES_ENCODER.default_columns(tables, taken, columns.party)
    shown = [name for name in features if name in free]
    st.multiselect(
        "Measurements to average" if is_mean else "Features (the columns to predict it from)",
        free,
        **bound("rates features", shown, lambda some: choose(features=some)),
    )
    lazy_fold("The first rows, as read", _preview, tables)


def _preview(tables: Sequence[UserTable]) -> None:
    for table in tables:
        st.caption(literal(f"{table.name}: {len(table.frame):,} rows"))
        st.dataframe(table.frame.head(5), hide_index=True, alt="The table's first rows")
