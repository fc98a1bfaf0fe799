"""The top of the Guarantee page: one party's curve of ε against α, with its inputs as sliders."""

from functools import partial

import numpy as np
import streamlit as st

from bbshare_core.charts.guarantee import mix_chart
from bbshare_core.deal.bound import Bound
from bbshare_core.deal.changes import SetBoundInputs
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.guarantee import small_model
from bbshare_core.ui import widgets
from bbshare_core.ui.guarantee import inputs
from bbshare_core.ui.guarantee.results import worst_party
from bbshare_core.ui.text import literal

_ROUND_SIZES = [digit * 10.0**power for power in range(7) for digit in (1, 2, 3, 5)]
_STOPS = {
    "vc_dim": [*_ROUND_SIZES, 1e7, 1e8, 1e9],
    "own_rows": _ROUND_SIZES[4:],
    "reward_rows": [0.0, *_ROUND_SIZES[4:]],
    "divergence": [step / 20 for step in range(41)],
}


def explorer(deal: Deal, bounds: list[Bound]) -> int:
    """Show the curve of a party that the user picks, beside its sliders. Return its position."""
    parties, unedited = deal.source.parties, inputs.unedited_bounds(deal)
    left, right = widgets.cells()
    with right.container(border=True, height="stretch", gap="xsmall"):
        party = widgets.pick_party("Party", "bound party", parties, worst_party(unedited))
        name, bound = parties[party], bounds[party]
        alpha = _alpha_slider(name, bound)
        grid = st.grid(2, min_column_width=150, gap=("xsmall", "medium"))
        estimates, edits = inputs.estimates_of(deal)[party], deal.bound_inputs.get(name, {})
        for key in _STOPS:
            with grid:
                _input_slider(name, key, getattr(bound, key), estimates[key], key in edits)
        _offers(deal, bounds)
    epsilon = float(bound.terms(np.array([alpha])).sum())
    caption = f"The diamond is the best mix, α* = {bound.alpha_star:.3f}: ε = {bound.epsilon:,.3f}."
    if alpha != bound.alpha_star:
        caption += f" The ring is your α = {alpha:.2f}: ε = {epsilon:,.3f}."
    with left:
        widgets.chart(
            mix_chart(party, bound, alpha, epsilon),
            f"How far the error of {name} can rise",
            f"{caption} {_in_retraining(deal, bound, unedited[party])}",
            key="mix",
        )
    return party


def _in_retraining(deal: Deal, bound: Bound, unedited: Bound) -> str:
    """Say which α a retraining takes by default. It reads the simulation, and no edit."""
    if not (deal.simulation and deal.predictions and deal.predictions.label_count):
        return ""
    if bound.alpha_star == unedited.alpha_star:
        return "Retraining uses α*, unless you give it another α."
    return f"Retraining ignores your edits: its α* is {unedited.alpha_star:.3f}."


def _alpha_slider(party: str, bound: Bound) -> float:
    """Ask for α. It is not part of the deal, and follows α* until the user moves it."""
    key, has_both = widgets.scoped(f"alpha of {party!r}"), len(bound.alphas()) > 1
    alpha: float = st.session_state.get(key, bound.alpha_star) if has_both else bound.alpha_star
    st.slider(
        "α, the weight of the reward rows in training",
        0.0,
        1.0,
        step=0.01,
        disabled=not has_both,
        help="It only moves the ring on the curve."
        if has_both
        else "With only one kind of rows, there is nothing to mix.",
        **widgets.bound(
            "alpha", round(alpha, 2), lambda x: st.session_state.update({key: x}), required=False
        ),
    )
    return alpha


def _input_slider(party: str, key: str, value: float, unedited: float, edited: bool) -> None:
    """Show a slider whose stops include the present and the unedited value."""
    label, _, meaning = inputs.PARTY_COLUMNS[key]
    stops = {_stop_text(key, x): float(x) for x in (*_STOPS[key], value, unedited)}
    st.select_slider(
        inputs.marked(label, edited),
        sorted(stops, key=stops.__getitem__),
        help=meaning + (f" Unedited, it is {_stop_text(key, unedited)}." if edited else ""),
        **widgets.bound(
            f"bound {key} of {party!r}",
            _stop_text(key, value),
            partial(_move, party, key, stops, unedited),
        ),
    )


def _move(party: str, key: str, stops: dict[str, float], unedited: float, stop: str) -> None:
    inputs.edit({party: {key: None if stops[stop] == unedited else stops[stop]}})


def _stop_text(key: str, value: float) -> str:
    if key == "divergence":
        return f"{value:.3f}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _offers(deal: Deal, bounds: list[Bound]) -> None:
    """Show the buttons that make every bound informative, and that take all edits back."""
    offer = small_model(bounds) if any(bound.vacuous for bound in bounds) else None
    with st.container(horizontal=True):
        if offer:
            edits = dict(zip(deal.source.parties, map(offer.edits, bounds), strict=True))
            change = SetBoundInputs(edits, description="Try a small model in the bound")
            widgets.change_button("Try a small model", change, type="primary")
        inputs.forget_button(deal)
    if offer:
        rows = f", and {offer.times:,} times its rows" if offer.times > 1 else ""
        st.caption(
            literal(
                f"It gives every party a VC dimension of {offer.vc_dim}, that of a linear model "
                f"on {offer.vc_dim - 1} features{rows}. Then no bound is vacuous."
            )
        )
