"""The grid in which a sheet is filled in on the page, beside the cases' features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from bbshare_core.arrays import Ints
from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.errors import InputError, counted
from bbshare_core.importing.uploads import Sent
from bbshare_core.reports.label_sheet import label_rows_bytes
from bbshare_core.retraining.feature_table import feature_table_of
from bbshare_core.storage.samples import sample_table
from bbshare_core.tables.features import open_user_table
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.widgets import Edits, editable_table, scoped
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.sheet import Sheet

_MOST_COLUMNS = 50
_CASE, _LABEL = "Case", "Label"

_Columns = dict[str, list[Any]]


def label_grid(predictions: Predictions, sheet: Sheet, add: Callable[[Sent], None]) -> None:
    """Show the sheet's cases to label, and a button that hands the typed labels to `add`."""
    # {case id: (label, chance)}. It outlasts a page switch, and a change to the sheet.
    typed: dict[str, tuple[str, float]] = st.session_state.setdefault(
        f"typed labels of {state.current_draft().id}", {}
    )
    ids = [predictions.case_ids[case] for case in sheet.cases.tolist()]
    columns: _Columns = {_CASE: ids, _LABEL: [typed[c][0] if c in typed else None for c in ids]}
    for name, cells in _features(state.current_deal(), predictions, sheet.cases).items():
        columns[unused_name(name, columns)] = cells

    def note(edits: Edits) -> None:
        for row, edit in edits.items():
            typed.pop(ids[row], None)
            if edit.get(_LABEL) is not None:
                typed[ids[row]] = edit[_LABEL], float(sheet.chances[row])

    @errors_noted()
    def submit() -> None:
        if not typed:
            raise InputError("labels", "none has been typed.", "Choose some in the grid first.")
        add(("typed labels.csv", label_rows_bytes((c, *given) for c, given in typed.items())))
        typed.clear()

    choice = st.column_config.SelectboxColumn(options=predictions.classes, pinned=True, width=140)
    editable_table(
        "label grid",
        columns,
        note,
        disabled=[title for title in columns if title != _LABEL],
        column_config={_CASE: st.column_config.TextColumn(pinned=True), _LABEL: choice},
        placeholder="",
        width="stretch" if len(columns) > 2 else 420,
    )
    st.caption(
        "Double-click a label to choose it, or paste a column. Work from the top, and skip a case "
        "only for a reason that has nothing to do with its label. A reload loses labels that you "
        "have not added yet."
    )
    if hidden := len(typed.keys() - set(ids)):
        st.caption(
            f"{counted(hidden, 'label')} that you typed on an earlier sheet will be added too."
        )
    if not state.current_deal().features:
        navigation.link("retraining", "Add the cases' features, to see them in this grid")
    words = f"Add {counted(len(typed), 'label')}" if typed else "Add the labels"
    st.button(words, scoped("add typed labels"), type="primary", on_click=submit)


def _features(deal: Deal, predictions: Predictions, cases: Ints) -> _Columns:
    """Return the features as they were uploaded or, if their table is gone, as numbers."""
    if not (features := deal.features):
        return {}
    table = feature_table_of(deal)

    def content() -> bytes | None:
        if table and table.digest:
            return state.files().get(table.digest, features.name)
        return sample_table(features)

    try:
        encoding = table.encoding if table else None
        found = _cells(features, predictions, tuple(cases.tolist()), encoding, content)
    except InputError:
        st.caption("The features do not cover these cases, so they are not shown.")
        return {}
    used = [name for name in found if not table or name in table.offered]
    return {name: found[name] for name in used[:_MOST_COLUMNS]}


@cached_by_digest(16)
def _cells(
    features: Features,
    predictions: Predictions,
    cases: tuple[int, ...],
    encoding: str | None,
    content: Callable[[], bytes | None],
) -> _Columns:
    from bbshare_core.retraining.case_features import case_cells  # imports Arrow, which is slow

    if uploaded := content():
        table = open_user_table(features.name, uploaded, encoding)
        return {**case_cells(table, predictions, np.array(cases))}
    values = features.of(tuple(predictions.case_ids[case] for case in cases))
    return {f"Feature {number}": [f"{x:g}" for x in own] for number, own in enumerate(values.T, 1)}
