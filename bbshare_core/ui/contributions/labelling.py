"""What the missing labels leave uncertain, and the sheet of cases to label next."""

from functools import partial

import streamlit as st

from bbshare_core.assurance.label_need import label_need, need_sentences
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import counted, listing
from bbshare_core.importing.labelling import AddLabels, changed_labels
from bbshare_core.importing.uploads import Sent
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.reports.label_sheet import sheet_bytes
from bbshare_core.ui import state
from bbshare_core.ui.contributions.label_grid import label_grid
from bbshare_core.ui.file_widgets import file_box
from bbshare_core.ui.notices import notify
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, cells, download_button, lazy_fold, lazy_tabs, lead
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.sheet import Sheet, choose_cases

_USUAL_LENGTH, _LONGEST = 75, 5_000
_FOLD = "Label the cases that matter most"


def labelling(settlement: Settlement, predictions: Predictions) -> None:
    """Show the money that depends on missing labels, and a fold in which to add some."""
    if predictions.labelled.all():
        return
    with st.card("What more labels would settle", border=True, height="content"):
        lead(need_sentences(settlement, need := label_need(settlement)))
        if need and need.labels_to_halve is None:  # labels are this deal's next step
            st.session_state.setdefault(f"fold {_FOLD}", True)
        lazy_fold(_FOLD, _next_sheet, predictions)


def _next_sheet(predictions: Predictions) -> None:
    most = min(predictions.cases - predictions.label_count, _LONGEST)
    count = min(st.session_state.get("sheet length", _USUAL_LENGTH), most)

    def set_length(length: int) -> None:
        st.session_state["sheet length"] = length

    with st.container(horizontal=True, vertical_alignment="bottom"):
        tie = bound("cases on the sheet", count, set_length)
        st.number_input("Cases on the next sheet", 1, most, step=25, width=190, **tie)
        st.caption(
            "The sheet favours cases on which the parties disagree. Each sheet learns from the "
            "labels before it, so a few short ones do more than one long one."
        )
    with st.spinner("Choosing cases"):
        sheet = choose_cases(predictions, count)
    grid = partial(label_grid, add=_add)
    lazy_tabs(
        "way of labelling", {"In a spreadsheet": _as_file, "On this page": grid}, predictions, sheet
    )


def _as_file(predictions: Predictions, sheet: Sheet) -> None:
    left, right = cells()
    with left:
        so_far = "the labels so far, and below them " if predictions.label_count else ""
        st.markdown(
            literal(
                f"The sheet lists {so_far}the cases to label. Write the true class in each empty "
                f"cell of the column 'label'; the classes are {listing(predictions.classes, 12)}. "
                "Leave 'chance' as it is. Rows that stay empty are passed over."
            )
        )
        total = predictions.label_count + len(sheet.cases)
        name = f"{safe_file_name(state.current_deal().name)} labels {total}.csv"
        download_button("Download the sheet", partial(sheet_bytes, predictions, sheet), name)
    with right:
        file_box("The sheet, filled in", "filled sheet", lambda sent: _add(sent[0]))


def _add(sent: Sent) -> None:
    """Add a file's labels to the deal, and say what they did."""
    before = state.latest_draft().deal.showing(state.scenario_id())
    state.apply(AddLabels(state.files(), sent))
    after = state.latest_draft().deal.showing(state.scenario_id())
    old, new, method = before.predictions, after.predictions, after.terms.method
    assert old and new and method
    if changed := changed_labels(old, new):
        notify("warning", f"{changed} If it was an outdated one, use Undo.")
    if (added := new.label_count - old.label_count) <= 0:
        return
    text = f"The deal now has {counted(new.label_count, 'label')}."
    if (unmarked := added - (new.chosen_count - old.chosen_count)) > 0:
        text += (
            f" Of the new ones, {unmarked:,} came without a chance and so count as random picks."
        )
    if method != before.terms.method:
        text += f" Its method is now '{method.name}'."
    was, now = (label_need(settle(deal.source, deal.terms)) for deal in (before, after))
    if was and now:
        money = after.terms.money
        text += f" The uncertain money went from {money(was.money)} to {money(now.money)}."
    notify("news", text)
