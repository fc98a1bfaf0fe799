"""How far shares and payoffs could be off. The Payments page shows the payoffs' part too."""

from collections.abc import Callable

import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.assurance.intervals import Intervals, intervals
from bbshare_core.charts.shares import PERCENT_AXIS, interval_bars
from bbshare_core.charts.style import money_axis
from bbshare_core.deal.settlement import Settlement
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import cells, chart, lead, table
from bbshare_core.valuation.ensemble import Ensemble


def uncertainty(ensemble: Ensemble) -> None:
    if ensemble.method.definition.gives_equal_shares:
        lead(f"Under '{ensemble.method.name}' the shares are always equal, so they are certain.")
        return
    settlement = state.current_settlement()
    spread, money = intervals(settlement), settlement.terms.money
    top = int(spread.top_chance.argmax())
    lead(
        f"{settlement.parties[top]} is the top contributor with a chance of "
        f"{_chance(spread.top_chance[top])}. {_narrowing(ensemble, spread)}"
    )
    columns = {
        "Party": list(settlement.parties),
        "Share": _ranges(spread.shares, "{:.1%}".format),
        "Chance of being top": [_chance(chance) for chance in spread.top_chance],
        "Reward": _ranges(spread.rewards, "{:.1%}".format),
    }
    basis = "while nobody pays"
    if spread.net_payoffs.any():
        columns["Net payoff"] = _ranges(spread.net_payoffs, money)
        basis = "under the current payments"
    table(columns)
    st.caption(
        f"95% intervals {basis}. They allow for the choice of cases and for missing labels, and "
        "assume that the labelled cases were picked at random."
    )


def payoff_intervals() -> None:
    settlement = state.current_settlement()
    ensemble = settlement.contributions.ensemble
    if ensemble is None:
        alert("info", "Typed shares come from no cases, so their uncertainty cannot be measured.")
        return
    if ensemble.method.definition.gives_equal_shares:
        uncertainty(ensemble)
        return
    spread = intervals(settlement)
    lead(f"{_at_stake(settlement, spread)} {_narrowing(ensemble, spread)}")
    parties, money = settlement.parties, settlement.terms.money
    left, right = cells()
    with left:
        chart(
            interval_bars(
                parties, settlement.rewards, spread.rewards, "{:.1%}".format, PERCENT_AXIS
            ),
            "Reward, with its 95% interval",
            "The part of the ensemble's rows that each party gets.",
        )
    with right:
        chart(
            interval_bars(
                parties, settlement.net_payoffs, spread.net_payoffs, money, money_axis(money)
            ),
            "Net payoff, with its 95% interval",
            "Payments stay as chosen, unless other shares would lower a maximal payment.",
        )


def _at_stake(settlement: Settlement, spread: Intervals) -> str:
    paying = settlement.payments.any()
    ends = spread.net_payoffs if paying else spread.rewards
    widest = int((ends[:, 1] - ends[:, 0]).argmax())
    low, high = map(settlement.terms.money if paying else "{:.1%}".format, ends[widest])
    return (
        f"With other cases or labels, the {'net payoff' if paying else 'reward'} of "
        f"{settlement.parties[widest]} could lie anywhere from {low} to {high}."
    )


def _narrowing(ensemble: Ensemble, spread: Intervals) -> str:
    predictions = ensemble.predictions
    if spread.labels_to_halve:
        return f"About {spread.labels_to_halve:,} more labels would halve the intervals."
    if ensemble.method.definition.needs_labels and predictions.label_count < predictions.cases:
        return "More labels would narrow the intervals, but halving them takes more cases too."
    return f"About {3 * predictions.cases:,} more cases would halve the intervals."


def _chance(chance: float) -> str:
    """Draws cannot show certainty."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


def _ranges(ends: Floats, text: Callable[[float], str]) -> list[str]:
    return [" to ".join(dict.fromkeys(map(text, pair))) for pair in ends]
