"""The table in which shares are agreed, beside the measured ones."""

from math import isclose, isnan, nan

import numpy as np
import streamlit as st

from bbshare_core.assurance.agreed import against_measured, sides
from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.deal.agreed_shares import normalising_note
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.term_changes import AgreeShares, UseMeasuredShares
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.widgets import change_button, lazy_fold, lead, party_labels, scoped
from bbshare_core.valuation.ensemble import Ensemble

_AGREED = "Agreed, in %"


def agreed_shares(settlement: Settlement, ensemble: Ensemble) -> None:
    """Show the scenario's agreed shares or, if it has none, a closed fold in which to type them."""
    chosen = state.current_deal().chosen
    if not chosen.shares:
        lazy_fold("Agree on other shares", _editor, settlement, ensemble)
        return
    with st.card("Agreed shares", border=True, height="content"):
        if settlement.is_agreed:
            lead(against_measured(settlement))
        if note := normalising_note(settlement.terms.shares):
            alert("warning", note)
        _editor(settlement, ensemble)
        change_button("Return to the measured shares", UseMeasuredShares(chosen.id))


def _editor(settlement: Settlement, ensemble: Ensemble) -> None:
    """It is a form, because one edited share alone would move all the others."""
    parties, shown = settlement.parties, _percentages(settlement)
    ends = share_intervals(ensemble).shares
    columns = {
        "Party": party_labels(parties),
        _AGREED: shown,
        "Measured": [f"{share:.1%}" for share in ensemble.shares],
        "95% interval": [f"{low:.1%} to {high:.1%}" for low, high in ends],
    }
    if settlement.is_agreed:
        applied = zip(settlement.shares, sides(settlement), strict=True)
        columns["Applies as"] = [f"{share:.1%}, {side} the interval" for share, side in applied]
    key = scoped(f"agreed shares {hash(str((parties, state.current_deal().chosen.shares)))}")

    @errors_noted()
    def agree() -> None:
        edits = st.session_state.get(key, {}).get("edited_rows", {})
        typed = [edits.get(row, {}).get(_AGREED, old) for row, old in enumerate(shown)]
        given = zip(parties, typed, strict=True)
        shares = {name: x for name, x in given if x is not None and not isnan(x)}
        state.apply(AgreeShares(state.scenario_id(), shares))

    with st.form(f"{key} form", border=False):
        st.data_editor(
            columns,
            key=key,
            hide_index=True,
            disabled=[title for title in columns if title != _AGREED],
            column_config={_AGREED: st.column_config.NumberColumn(min_value=0.0, format="%.2f")},
            placeholder="none",
            width=720,
        )
        st.caption(
            "Double-click an agreed share to change it. In this scenario, agreed shares then "
            "decide the rewards and the money, and the method still makes the rows."
        )
        st.form_submit_button("Use these shares", type="primary", on_click=agree)


def _percentages(settlement: Settlement) -> list[float]:
    """Return the agreed shares as typed, even if paused, or else the measured ones, rounded."""
    if agreed := state.current_deal().chosen.shares:
        scale = 100 if isclose(sum(agreed.values()), 1) else 1
        return [scale * agreed.get(name, nan) for name in settlement.parties]
    running = (100 * settlement.shares.cumsum()).round(1)  # so that the parts sum to 100
    return list(map(float, np.diff(running, prepend=0).round(1)))
