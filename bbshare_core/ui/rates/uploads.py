"""The upload of users' own tables, and the choice of their columns."""

from collections.abc import Sequence
from itertools import count
from pathlib import PurePath

import streamlit as st

from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.matrices import MAX_PARTIES
from bbshare_core.rates.bayes.samples import MODELS
from bbshare_core.rates.columns import RATES_ENCODER, common_columns, suggest_columns
from bbshare_core.rates.presets import example_table
from bbshare_core.rates.setup import ColumnChoice, RatesInputs, StoredTable
from bbshare_core.rates.store import stored_table
from bbshare_core.rates.tables import check_rows
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.tables.features import UserTable
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted, errors_shown
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, lazy_fold

_MAX_MB = 50  # per table


def uploads(chosen: RatesInputs) -> None:
    """Draw the upload box, the stored tables and the choice of their columns."""
    # A new key empties the uploader once its files are stored.
    key = f"rates upload {st.session_state.get('rates uploads', 0)}"
    st.file_uploader(
        "One table per party, named after the party, or one table with a party column",
        accept_multiple_files=True,
        max_upload_size=_MAX_MB,
        key=key,
        on_change=_add,
        args=(key,),
    )
    if not chosen.tables:
        st.download_button(
            "Download an example table",
            lambda: csv_bytes(example_table()),
            "farms.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
        return
    with st.container(horizontal=True):
        for position, table in enumerate(chosen.tables):
            st.button(
                literal(table.name),
                key=f"rates remove {position}",
                help="Remove this table",
                icon=":material/close:",
                icon_position="right",
                size="small",
                on_click=_remove,
                args=(table,),
            )
    with errors_shown():
        _columns(inputs.tables_of(chosen.tables), chosen.columns)


def _add(key: str) -> None:
    """Store the uploaded files. One that cannot be read gets an error, and the others are kept."""
    st.session_state["rates uploads"] = st.session_state.get("rates uploads", 0) + 1
    with errors_noted():
        before = inputs.store().load().inputs
        tables, contents = list(before.tables), []
        for file in st.session_state[key] or ():
            with errors_noted():
                content = file.getvalue()
                if stored_table(file.name, content) not in tables:
                    tables.append(_accepted(file.name, content, tables))
                    contents.append(content)
        if contents:
            state.check_room(sum(map(len, contents)))
            _keep_tables(tables, before.columns, contents)


def _accepted(name: str, content: bytes, others: Sequence[StoredTable]) -> StoredTable:
    """Check a new table. Its file name is its party's name, so a repeated name gets a number."""
    if len(others) >= MAX_PARTIES:
        raise InputError(name, f"there are {MAX_PARTIES} tables already.", "Remove one first.")
    opened, path = [inputs.table_of(table) for table in others], PurePath(name)
    taken = {table.party for table in opened}
    if path.stem.strip() in taken:
        stem = next(s for number in count(2) if (s := f"{path.stem} ({number})") not in taken)
        name = stem + path.suffix
    table = stored_table(name, content)
    check_rows([*opened, inputs.table_of(table, content)], name)
    return table


@errors_noted()
def _remove(table: StoredTable) -> None:
    before = inputs.store().load().inputs
    _keep_tables([other for other in before.tables if other != table], before.columns)


def _keep_tables(
    tables: list[StoredTable], before: ColumnChoice, new: Sequence[bytes] = ()
) -> None:
    inputs.change_inputs(new, tables=tables)
    if tables:
        _keep_columns(before, suggest_columns(inputs.tables_of(tables), before))


def _keep_columns(before: ColumnChoice, after: ColumnChoice) -> None:
    """Store the choice of columns. A new model or target discards the edited prior and noise."""
    if (before.model, before.target) == (after.model, after.target):
        inputs.change_inputs(columns=after)
    else:
        inputs.change_inputs(columns=after, prior=None, noise=())


def _columns(tables: Sequence[UserTable], columns: ColumnChoice) -> None:
    names, is_mean = common_columns(tables), columns.model == "mean"
    taken = (columns.party, None if is_mean else columns.target)
    free = [name for name in names if name not in taken]

    def choose(**changes: object) -> None:
        after = columns.edited(**changes)
        if after.features is not None:
            roles = (after.party, None if after.model == "mean" else after.target)
            after = after.edited(features=[name for name in after.features if name not in roles])
        _keep_columns(columns, after)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Party column",
            names,
            index=None,
            placeholder="None: each table is a party",
            **bound("rates party", columns.party, lambda name: choose(party=name)),
        )
        binding = bound("rates model", columns.model or "linear", lambda model: choose(model=model))
        st.selectbox("Model", MODELS, format_func=MODELS.__getitem__, **binding)
        if not is_mean:
            binding = bound("rates target", columns.target, lambda name: choose(target=name))
            st.selectbox("Target (the column to predict)", names, index=None, **binding)
            binding = bound("rates intercept", columns.intercept, lambda on: choose(intercept=on))
            st.toggle("Intercept", help="The prediction for a row of average features.", **binding)
    features = columns.features
    if features is None:
        features, _ = RATES_ENCODER.default_columns(tables, taken)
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
