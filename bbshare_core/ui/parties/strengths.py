"""Each party's accuracy and its strengths by class. No Plotly here: this is the first page."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import heat_colour, party_colour
from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.valuation.contributions import Contributions, Source
from bbshare_core.valuation.scores import party_scores, vote_spread

_MOST_COLUMNS = 16  # with more classes, only each party's extremes are named
_NAMED = 3


def strengths(source: Source) -> None:
    if isinstance(source, Contributions):
        with st.card("Shares as typed", border=True):
            _table(source.parties, ("Share", source.shares), (), np.empty((len(source.parties), 0)))
    elif scores := party_scores(source):
        about = "How often each party is right alone, on all labelled cases and on each class."
        with st.card("Accuracy and strengths by class", caption=about, border=True):
            bars = ("Accuracy", scores.accuracy)
            _table(source.parties, bars, source.classes, scores.accuracy_by_class)
    else:
        about = "The part of its votes that goes to each class. Add labels to see who is right."
        with st.card("What each party predicts", caption=about, border=True):
            _table(source.parties, None, source.classes, vote_spread(source))


def _table(
    parties: Sequence[str], bars: tuple[str, Floats] | None, classes: Sequence[str], values: Floats
) -> None:
    """`values` is (parties, classes), and NaN where a class has no labelled case."""
    few = len(classes) <= _MOST_COLUMNS
    headers = [("Party", "words"), *([(bars[0], "words")] if bars else [])]
    headers += [(name, "heat") for name in classes if few]
    headers += [(title, "words") for title in ("Highest classes", "Lowest classes") if not few]
    rows = []
    for party, name in enumerate(parties):
        row = [cell(name, "words", f"border-left: 4px solid {party_colour(party)}")]
        if bars:
            row.append(_bar(party, bars[1]))
        rows.append(row + (_heat(values[party]) if few else _extremes(classes, values[party])))
    show_table(headers, rows)


def _bar(party: int, fractions: Floats) -> str:
    width = 68 * fractions[party] / (fractions.max() or 1)
    bar = (
        f'<span class="bar" style="width: {width:.1f}%; background: {party_colour(party)}"></span>'
    )
    style = "width: 26%; min-width: 12em; white-space: nowrap"
    return f'<td style="{style}">{bar}{fractions[party]:.1%}</td>'


def _heat(values: Floats) -> list[str]:
    return [
        cell("–", "heat")
        if np.isnan(x)
        else cell(f"{x:.0%}", "heat", f"background: {heat_colour(x)}")
        for x in values.tolist()
    ]


def _extremes(classes: Sequence[str], values: Floats) -> list[str]:
    falling = [k for k in np.argsort(-values, kind="stable").tolist() if not np.isnan(values[k])]
    return [
        cell(", ".join(f"{classes[k]} ({values[k]:.0%})" for k in end[:_NAMED]), "words")
        for end in (falling, falling[::-1])
    ]
