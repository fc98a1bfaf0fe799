"""Two to four scenarios side by side."""

import numpy as np
import streamlit as st

from bbshare_core.charts.parties import grouped_bars
from bbshare_core.deal.comparison import MOST_COMPARED, Comparison, compare
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.reports.summary import (
    largest_change,
    method_text,
    other_terms,
    outcome,
    scheme_text,
)
from bbshare_core.ui.notices import alert
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import cells, chart, lead, table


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
            names[:MOST_COMPARED],
            max_selections=MOST_COMPARED,
            key=f"compared {hash(tuple(names))}",
        )
    if not names:
        alert("info", "Choose two to four scenarios.")
        return
    for column, name in zip(cells(len(names), 220), names, strict=True):
        settlement = settle(deal.source, deal.scenarios[name])
        terms = settlement.terms
        usual = method_text(terms.method), terms.money(terms.price), scheme_text(settlement)
        facts = " · ".join([*usual, *other_terms(terms)])
        with column.card(literal(name), caption=literal(facts), border=True):
            lead(outcome(settlement))
    comparison = compare(deal, names)
    if len(names) > 1:
        lead(largest_change(comparison))
    _tables(comparison)
    _charts(comparison)


def _tables(comparison: Comparison) -> None:
    first = comparison.settlements[0]
    columns = {"Party": list(first.parties)}
    for at, name in enumerate(comparison.names):
        money = comparison.settlements[at].terms.money
        columns[f"Rows: {name}"] = [
            f"{rows:,} ({change:+,})".replace("-", "−") if change else f"{rows:,}"
            for rows, change in zip(comparison.rows[at], comparison.row_changes[at], strict=True)
        ]
        columns[f"Net payoff: {name}"] = [
            money(payoff, signed=True)
            + (f" ({money(change, signed=True)})" if money(change) != money(0) else "")
            for payoff, change in zip(
                comparison.payoffs[at], comparison.payoff_changes[at], strict=True
            )
        ]
    table(columns)


def _charts(comparison: Comparison) -> None:
    first = comparison.settlements[0]
    left, right = cells()
    with left:
        rows = dict(zip(comparison.names, comparison.rows.astype(np.float64), strict=True))
        chart(grouped_bars(first.parties, rows, None), "Reward rows")
    with right:
        if comparison.payoffs.any():
            payoffs = dict(zip(comparison.names, comparison.payoffs, strict=True))
            chart(grouped_bars(first.parties, payoffs, first.terms.money), "Net payoff")
        else:
            alert("info", "No money flows yet. Drag a slider on the Payments page.")
