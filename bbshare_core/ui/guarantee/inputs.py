"""The bound's inputs: where they come from, and editing them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from bbshare_core.deal.bound import Bound
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.guarantee import bound_inputs, bound_of, common_inputs
from bbshare_core.deal.settlement import settle
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.ui import state
from bbshare_core.ui.notices import errors_noted
from bbshare_core.ui.widgets import bound

_COLUMNS = {
    "own_rows": ("Own rows", "%d", "Rows of the party's own training data."),
    "reward_rows": ("Reward rows", "%d", "As settled on the Payments page, unless you edit it."),
    "divergence": ("Divergence", "%.3f", "How unlike the shared cases its data is, from 0 to 2."),
    "vc_dim": ("VC dimension", "%.6g", "Its model's capacity: c × weights × layers."),
}
_COMMON = {
    "ensemble_error": ("Ensemble error", 0.01, "The mean of 1 − its probability for the label."),
    "delta": ("δ", 0.01, "The chance that one party's bound fails."),
    "vc_factor": ("VC factor c", 0.1, "Scales every VC dimension that you have not edited."),
}


def bounds_of(deal: Deal) -> list[Bound]:
    return [bound_of(*pair) for pair in zip(deal.source.parties, _inputs(deal), strict=True)]


def origin(deal: Deal) -> str:
    """Which inputs were measured and which were not, in a sentence or two."""
    if simulation_of(deal):
        text = "Own rows, divergence and VC dimension are estimated from the simulation."
    else:
        text = (
            "Own rows, divergence and VC dimension cannot be read from predictions or shares: "
            "they are assumed, so enter each party's own under Inputs."
        )
    if not (deal.predictions and deal.predictions.label_count):
        text += " Without labels, the ensemble's error is assumed too."
    return text + (" You have edited some inputs." if deal.bound_inputs else "")


def input_editor(deal: Deal) -> None:
    values = common_inputs(settle(deal.source, deal.terms), deal.bound_inputs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, (label, step, meaning) in _COMMON.items():
            tie = bound(f"bound {name}", values[name], partial(_edit_common, name))
            st.number_input(label, step=step, format="%.4g", help=meaning, **tie)
        st.button(
            "Forget my edits",
            disabled=not deal.bound_inputs,
            on_click=errors_noted()(lambda: state.set_deal(replace(deal, bound_inputs={}))),
        )
    inputs, draft = _inputs(deal), state.current_draft()
    key = f"bound inputs {draft.id} {draft.revision} {st.session_state.get('bound edits')}"
    st.data_editor(
        {"Party": list(deal.source.parties)} | {n: [row[n] for row in inputs] for n in _COLUMNS},
        key=key,
        on_change=_edit_parties,
        args=(key,),
        disabled=["Party"],
        column_config={
            name: st.column_config.NumberColumn(label, format=style, help=meaning, min_value=0)
            for name, (label, style, meaning) in _COLUMNS.items()
        },
    )
    st.caption("Double-click a number to edit it; clear it to go back to the estimate.")


def _inputs(deal: Deal) -> list[dict[str, float]]:
    estimates = None
    if found := simulation_of(deal):
        estimates = {
            "own_rows": found.own_rows,
            "divergence": found.divergences,
            "vc_dim": found.vc_dims,
        }
    return bound_inputs(settle(deal.source, deal.terms), estimates, deal.bound_inputs)


def _edit_common(name: str, value: float) -> None:
    _edit({"": {name: value}})


@errors_noted()
def _edit_parties(key: str) -> None:
    # A new key makes the table forget an edit that is refused.
    st.session_state["bound edits"] = st.session_state.get("bound edits", 0) + 1
    parties = state.current_deal().source.parties
    _edit({parties[int(row)]: cells for row, cells in st.session_state[key]["edited_rows"].items()})


def _edit(changes: Mapping[str, Mapping[str, float | None]]) -> None:
    deal = state.current_deal()
    edits = dict(deal.bound_inputs)
    for party, cells in changes.items():
        merged = {**edits.get(party, {}), **cells}
        edits[party] = {name: float(value) for name, value in merged.items() if value is not None}
    edited = replace(deal, bound_inputs={party: cells for party, cells in edits.items() if cells})
    bounds_of(edited)  # refuses a value out of range
    state.set_deal(edited)
