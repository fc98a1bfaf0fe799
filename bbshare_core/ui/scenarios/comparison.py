"""Two to four scenarios side by side."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from bbshare_core.charts.parties import grouped_bars
from bbshare_core.deal.comparison import (
    MOST_COMPARED,
    Comparison,
    compare,
    first_choice,
    in_first_currency,
)
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import listing
from bbshare_core.reports.summary import (
    basis_text,
    largest_change,
    other_terms,
    outcome,
    scheme_text,
)
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, lead, scoped, table


def summary(deal: Deal) -> None:
    """Say how many scenarios there are, and which one this tab shows."""
    if len(deal.scenarios) == 1:
        lead("This deal has one scenario. Duplicate it, change the copy, and compare the two here.")
    else:
        lead(f"This deal has {len(deal.scenarios)} scenarios; every page shows “{deal.active}”.")


def side_by_side(deal: Deal) -> None:
    """Compare the scenarios that the user picks."""
    names = list(deal.scenarios)
    if len(names) > 1:
        names = st.multiselect(
            "Compare (differences are from the first)",
            names,
            first_choice(deal),
            max_selections=MOST_COMPARED,
            key=scoped(f"compared {hash(tuple(names))}"),
        )
    if not names:
        alert("info", "Choose two to four scenarios.")
        return
    if len(names) == MOST_COMPARED and (rest := [n for n in deal.scenarios if n not in names]):
        alert(
            "info",
            f"Not compared: {listing(rest)}. Only {MOST_COMPARED} scenarios fit side by side, so "
            "remove one above to add another.",
        )
    settlements = {name: settle(deal.source, deal.scenarios[name]) for name in names}
    for column, (name, settlement) in zip(cells(len(names), 220), settlements.items(), strict=True):
        terms = settlement.terms
        usual = basis_text(settlement), terms.money(terms.price), scheme_text(settlement)
        facts = " · ".join([*usual, *other_terms(terms)])
        with column.card(literal(name), caption=literal(facts), border=True):
            lead(outcome(settlement))
    comparison = compare(deal, in_first_currency(deal, names))
    foreign = [name for name in names if name not in comparison.names]
    if len(comparison.names) > 1:
        lead(
            largest_change(comparison)
            + (" Other currencies are left out of that." if foreign else "")
        )
    if foreign:
        alert(
            "info",
            f"The currency of {listing(foreign)} is not that of '{names[0]}', so only rows are "
            "compared between them. The table gives each net payoff in its own currency.",
        )
    _table(settlements, comparison)
    _charts(settlements, comparison)


def _table(settlements: Mapping[str, Settlement], comparison: Comparison) -> None:
    first = comparison.settlements[0]
    payoff_changes = dict(zip(comparison.names, comparison.payoff_changes, strict=True))
    columns = {"Party": list(first.parties)}
    for name, settlement in settlements.items():
        money, rows = settlement.terms.money, settlement.reward_rows
        columns[f"Rows: {name}"] = [
            f"{own:,} ({change:+,})".replace("-", "−") if change else f"{own:,}"
            for own, change in zip(rows, rows - first.reward_rows, strict=True)
        ]
        changes = payoff_changes.get(name, np.zeros(len(rows)))
        columns[f"Net payoff: {name}"] = [
            money(payoff, signed=True)
            + (f" ({money(change, signed=True)})" if money(change) != money(0) else "")
            for payoff, change in zip(settlement.net_payoffs, changes, strict=True)
        ]
    table(columns)


def _charts(settlements: Mapping[str, Settlement], comparison: Comparison) -> None:
    first = comparison.settlements[0]
    left, right = cells()
    # A scenario's colour follows from its place, so those in both charts come first.
    names = dict.fromkeys([*comparison.names, *settlements])
    with left:
        rows = {name: settlements[name].reward_rows.astype(np.float64) for name in names}
        chart(grouped_bars(first.parties, rows, None), "Reward rows")
    with right:
        if comparison.payoffs.any():
            payoffs = dict(zip(comparison.names, comparison.payoffs, strict=True))
            caption = "Other currencies are left out." if len(payoffs) < len(names) else ""
            chart(grouped_bars(first.parties, payoffs, first.terms.money), "Net payoff", caption)
        elif not any(settlement.net_payoffs.any() for settlement in settlements.values()):
            alert("info", "No money flows yet. Drag a slider on the Payments page.")
