"""The uncertainty of shares and payoffs, for the Contributions and Payments pages."""

import streamlit as st

from bbshare_core.assurance.agreed import IF_MEASURED
from bbshare_core.assurance.intervals import Intervals, intervals
from bbshare_core.assurance.repricing import as_measured
from bbshare_core.assurance.tables import chance_text, interval_columns, percent
from bbshare_core.charts.shares import interval_bars
from bbshare_core.charts.style import money_axis
from bbshare_core.deal.settlement import Settlement
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.share_warnings import share_noun
from bbshare_core.ui.widgets import cells, chart, lead, table
from bbshare_core.valuation.ensemble import Ensemble


def uncertainty(ensemble: Ensemble) -> None:
    """Show a table of each party's 95% intervals under the current terms."""
    if _always_equal(ensemble):
        shares = f"Under '{ensemble.method.name}' the {share_noun()}s"
        lead(f"{shares} are always equal, so they are certain.")
        return
    settlement = state.current_settlement()
    spread = intervals(_measured(settlement))
    top = int(spread.top_chance.argmax())
    lead(
        f"{settlement.parties[top]} is the top contributor with a chance of "
        f"{chance_text(spread.top_chance[top])}. {_how_to_narrow(ensemble)}"
    )
    table(interval_columns(settlement, spread))
    basis = "under the current payments" if spread.net_payoffs.any() else "while nobody pays"
    st.caption(
        f"95% intervals {basis}. They allow for the choice of cases and for missing labels, and "
        "assume that every label either came from a sheet or was picked at random."
    )


def payoff_intervals() -> None:
    """Show charts of the current rewards and net payoffs with their 95% intervals."""
    settlement = state.current_settlement()
    ensemble = settlement.contributions.ensemble
    if ensemble is None:
        alert(
            "info", "Typed shares are not based on cases, so their uncertainty cannot be measured."
        )
        return
    if _always_equal(ensemble):
        uncertainty(ensemble)
        return
    under = " under the measured shares" if settlement.is_agreed else ""
    settlement = _measured(settlement)
    spread = intervals(settlement)
    lead(f"{_widest_interval(settlement, spread, under)} {_how_to_narrow(ensemble)}")
    parties, money = settlement.parties, settlement.terms.money
    left, right = cells()
    with left:
        bars = interval_bars(parties, settlement.rewards, spread.rewards)
        caption = "The fraction of the ensemble's rows that each party gets."
        chart(bars, f"Reward{under}, with its 95% interval", caption)
    with right:
        payoffs = settlement.net_payoffs
        bars = interval_bars(parties, payoffs, spread.net_payoffs, money, money_axis(money))
        caption = "Payments stay as chosen, unless other shares would lower a maximal payment."
        chart(bars, f"Net payoff{under}, with its 95% interval", caption)


def _always_equal(ensemble: Ensemble) -> bool:
    """With partial answers, equal weights give shares that depend on the cases."""
    return ensemble.method.definition.gives_equal_shares and not ensemble.predictions.is_partial


def _measured(settlement: Settlement) -> Settlement:
    """Return the settlement that the intervals describe, and say so if it is not the deal's."""
    if settlement.is_agreed:
        alert("info", IF_MEASURED)
    return as_measured(settlement)


def _widest_interval(settlement: Settlement, spread: Intervals, under: str) -> str:
    paying = settlement.payments.any()
    ends = spread.net_payoffs if paying else spread.rewards
    widest = int((ends[:, 1] - ends[:, 0]).argmax())
    low, high = map(settlement.terms.money if paying else percent, ends[widest])
    return (
        f"With other cases or labels, the {'net payoff' if paying else 'reward'} of "
        f"{settlement.parties[widest]}{under} could lie anywhere from {low} to {high}."
    )


def _how_to_narrow(ensemble: Ensemble) -> str:
    predictions = ensemble.predictions
    if ensemble.method.definition.needs_labels and predictions.label_count < predictions.cases:
        return (
            "More labels would narrow the intervals; 'What more labels would settle', on the "
            "Contributions page, says how many to get."
        )
    return f"About {3 * predictions.cases:,} more cases would halve the intervals."
