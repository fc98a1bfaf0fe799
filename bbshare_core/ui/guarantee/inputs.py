"""The bound's inputs: where they come from, and editing them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import streamlit as st

from bbshare_core.deal.bound import Bound
from bbshare_core.deal.changes import SetBoundInputs
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.guarantee import bound_inputs, bound_of, common_inputs
from bbshare_core.deal.settlement import settle
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.ui import state
from bbshare_core.ui.widgets import bound, change_button, editable_table, party_labels
from bbshare_core.valuation.label_weights import labelled_cases

PARTY_COLUMNS = {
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
    """Return each party's bound, from the estimates and the user's edits."""
    return [bound_of(*pair) for pair in zip(deal.source.parties, _inputs(deal), strict=True)]


def unedited_bounds(deal: Deal) -> list[Bound]:
    """Return each party's bound as it would be without the user's edits."""
    return bounds_of(replace(deal, bound_inputs={}))


def estimates_of(deal: Deal) -> list[dict[str, float]]:
    """Return the inputs that each party goes back to when its own edits are cleared."""
    return _inputs(_with_common_edits(deal))


def _with_common_edits(deal: Deal) -> Deal:
    return replace(deal, bound_inputs={"": deal.bound_inputs.get("", {})})


def marked(label: str, edited: bool) -> str:
    """Return an input's label, with a badge if the user has edited the input."""
    return f"{label} :orange-badge[edited]" if edited else label


def edited_inputs(deal: Deal) -> list[str]:
    """Return, for each party, the names of those of its own inputs that the user has edited."""
    return [
        ", ".join(label for key, (label, *_) in PARTY_COLUMNS.items() if key in edits)
        for edits in (deal.bound_inputs.get(party, {}) for party in deal.source.parties)
    ]


def forget_button(deal: Deal, key: str = "") -> None:
    """Show the button that takes back every edit of the inputs."""
    cleared = {party: dict.fromkeys(row) for party, row in deal.bound_inputs.items()}
    change = SetBoundInputs(cleared, description="Forget the edits of the bound")
    change_button("Forget my edits", change, key, disabled=not cleared)


def origin(deal: Deal) -> str:
    """Say which of the bound's inputs were measured, assumed or edited."""
    if simulation_of(deal):
        text = "Own rows, divergence and VC dimension are estimated from the simulation."
    else:
        text = (
            "Own rows, divergence and VC dimension cannot be read from predictions or shares: "
            "they are assumed, so enter each party's own."
        )
    if not (deal.predictions and deal.predictions.label_count):
        text += " Without labels, the ensemble's error is assumed too."
    elif labelled_cases(deal.predictions).weights is not None:
        text += " The ensemble's error weights the chosen labels, so that they stand for all cases."
    if deal.predictions and deal.predictions.is_partial:
        text += " The bound is about all the cases, including those that a party did not answer."
    if shared := [_COMMON[key][0] for key in _COMMON if key in deal.bound_inputs.get("", {})]:
        text += f" Edited under Inputs, for all parties: {', '.join(shared)}."
    return text


def input_editor(deal: Deal) -> None:
    """Show the bound's inputs for editing."""
    values = common_inputs(settle(deal.source, deal.terms), deal.bound_inputs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, (label, step, meaning) in _COMMON.items():
            tie = bound(f"bound {name}", values[name], partial(_edit_common, name))
            title = marked(label, name in deal.bound_inputs.get("", {}))
            st.number_input(title, step=step, format="%.4g", help=meaning, **tie)
        forget_button(deal, "forget under inputs")
    inputs, parties = _inputs(deal), deal.source.parties
    editable_table(
        "party bound inputs",
        {"Party": party_labels(parties)}
        | {name: [row[name] for row in inputs] for name in PARTY_COLUMNS}
        | {"Edited": edited_inputs(deal)},
        lambda edits: edit({parties[row]: cells for row, cells in edits.items()}),
        disabled=["Party", "Edited"],
        column_config={
            name: st.column_config.NumberColumn(label, format=style, help=meaning, min_value=0)
            for name, (label, style, meaning) in PARTY_COLUMNS.items()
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
    edit({"": {name: value}})


def edit(edits: Mapping[str, Mapping[str, float | None]]) -> None:
    """Store edits of the inputs, as `SetBoundInputs` takes them, or raise if one is not valid."""
    change = SetBoundInputs(edits)
    edited = change.apply(state.current_deal())
    for deal in (edited, _with_common_edits(edited)):  # a party's own edit may hide a bad factor
        bounds_of(deal)  # raises for a value that is out of range
    state.apply(change)
