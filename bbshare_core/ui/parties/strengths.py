"""Each party's accuracy, overall and by class.

It is drawn in HTML, because this is the first page and Plotly is slow to load.
"""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.charts.style import heat_colour, party_colour
from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.valuation.contributions import Contributions, Source
from bbshare_core.valuation.scores import party_scores, vote_fractions

_MAX_COLUMNS = 16  # with more classes, only each party's highest and lowest are named
_NAMED_CLASSES = 3


def strengths(source: Source) -> None:
    """Show each party's accuracy by class, or its votes without labels, or its typed share."""
    if isinstance(source, Contributions):
        with st.card("Shares as typed", border=True):
            _table(source.parties, ("Share", source.shares), (), np.empty((len(source.parties), 0)))
    elif scores := party_scores(source):
        about = "How often each party is right alone, on all labelled cases and on each class."
        with st.card("Accuracy and strengths by class", caption=about, border=True):
            bars = ("Accuracy", scores.accuracy)
            _table(source.parties, bars, source.classes, scores.accuracy_by_class)
    else:
        about = "The fraction of its votes for each class. Add labels to see who is right."
        with st.card("What each party predicts", caption=about, border=True):
            _table(source.parties, None, source.classes, vote_fractions(source))


def _table(
    parties: Sequence[str], bars: tuple[str, Floats] | None, classes: Sequence[str], values: Floats
) -> None:
    """Show a row per party, with an optional titled column of `bars` and a cell per class.

    `values` is (parties, classes), with NaN where a class has no labelled case.
    """
    few = len(classes) <= _MAX_COLUMNS
    headers = [("Party", "words")]
    if bars:
        headers.append((bars[0], "words"))
    if few:
        headers += [(name, "heat") for name in classes]
    else:
        headers += [("Highest classes", "words"), ("Lowest classes", "words")]
    rows = []
    for party, name in enumerate(parties):
        row = [cell(name, "words", f"border-left: 4px solid {party_colour(party)}")]
        if bars:
            row.append(_bar(party, bars[1]))
        rows.append(row + (_heat(values[party]) if few else _extremes(classes, values[party])))
    show_table(headers, rows)


def _bar(party: int, fractions: Floats) -> str:
    width = 68 * fractions[party] / (fractions.max() or 1)
    colour = party_colour(party)
    bar = f'<span class="bar" style="width: {width:.1f}%; background: {colour}"></span>'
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
    ranked = [k for k in np.argsort(-values, kind="stable").tolist() if not np.isnan(values[k])]
    return [
        cell(", ".join(f"{classes[k]} ({values[k]:.0%})" for k in end[:_NAMED_CLASSES]), "words")
        for end in (ranked, ranked[::-1])
    ]
