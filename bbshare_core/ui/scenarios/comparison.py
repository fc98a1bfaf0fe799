"""Two to four scenarios side by side."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from bbshare_core.charts.parties import grouped_bars
from bbshare_core.deal import comparison as scenarios
from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.deal.comparison import (
    MOST_COMPARED,
    Comparison,
    comparable,
    compare,
    first_choice,
    in_first_currency,
)
from bbshare_core.deal.deal import Deal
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
    if deal.frozen:
        since = changes_since_agreed(deal)
        after = f"Since then, {since}; it stays as it was." if since else ""
        lead(f"“{deal.active}” is agreed, and frozen. {after} Duplicate it to try other terms.")
    elif len(deal.scenarios) == 1:
        lead("This deal has one scenario. Duplicate it, change the copy, and compare the two here.")
    else:
        lead(f"This deal has {len(deal.scenarios)} scenarios; every page shows “{deal.active}”.")


def side_by_side(deal: Deal) -> None:
    """Compare the scenarios that the user picks."""
    deals = comparable(deal)
    names = list(deals)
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
    if len(names) == MOST_COMPARED and (rest := [n for n in deals if n not in names]):
        alert(
            "info",
            f"Not compared: {listing(rest)}. Only {MOST_COMPARED} scenarios fit side by side, so "
            "remove one above to add another.",
        )
    shown = scenarios.side_by_side(deal, names)
    cards = zip(cells(len(names), 220), names, shown.settlements, strict=True)
    for column, name, settlement in cards:
        terms = settlement.terms
        usual = basis_text(settlement), terms.money(terms.price), scheme_text(settlement)
        agreed = ["Agreed and frozen"] if deals[name].frozen else []
        facts = " · ".join([*agreed, *usual, *other_terms(terms)])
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
    _table(shown, comparison.names)
    _charts(shown, comparison.names)


def _table(shown: Comparison, same_currency: Sequence[str]) -> None:
    columns = {"Party": list(shown.parties)}
    for at, name in enumerate(shown.names):
        money, takes_part = shown.settlements[at].terms.money, shown.takes_part[at]
        rows = (
            f"{own:,} ({change:+,})".replace("-", "−") if change else f"{own:,}"
            for own, change in zip(shown.rows[at], shown.row_changes[at], strict=True)
        )
        changes = shown.payoff_changes[at] if name in same_currency else np.zeros(len(takes_part))
        payoffs = (
            money(payoff, signed=True)
            + (f" ({money(change, signed=True)})" if money(change) != money(0) else "")
            for payoff, change in zip(shown.payoffs[at], changes, strict=True)
        )
        figures = {"Rows": rows, "Net payoff": payoffs}
        if not np.allclose(shown.shares, shown.shares[0]):
            figures = {"Share": (f"{share:.1%}" for share in shown.shares[at])} | figures
        for title, texts in figures.items():
            pairs = zip(texts, takes_part, strict=True)
            columns[f"{title}: {name}"] = [text if is_in else "no part" for text, is_in in pairs]
    table(columns)


def _charts(shown: Comparison, same_currency: Sequence[str]) -> None:
    left, right = cells()
    # A scenario's colour follows from its place, so those in both charts come first.
    places = {name: shown.names.index(name) for name in (*same_currency, *shown.names)}
    with left:
        rows = {name: shown.rows[at].astype(np.float64) for name, at in places.items()}
        chart(grouped_bars(shown.parties, rows, None), "Reward rows")
    with right:
        payoffs = {name: shown.payoffs[places[name]] for name in same_currency}
        if np.any([*payoffs.values()]):
            caption = "Other currencies are left out." if len(payoffs) < len(places) else ""
            money = shown.settlements[0].terms.money
            chart(grouped_bars(shown.parties, payoffs, money), "Net payoff", caption)
        elif not shown.payoffs.any():
            alert("info", "No money flows yet. Drag a slider on the Payments page.")
