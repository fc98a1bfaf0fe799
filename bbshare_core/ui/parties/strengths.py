"""Each party's score, and its accuracy by class.

It is drawn in HTML, because this is the first page and Plotly is slow to load.
"""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.assurance.quality import yardstick
from bbshare_core.charts.style import heat_colour, party_colour
from bbshare_core.ui.html_table import cell, show_table
from bbshare_core.ui.text import literal
from bbshare_core.valuation.contributions import Contributions, Source
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.predictions import Predictions, coverage_text
from bbshare_core.valuation.scores import party_scores, vote_fractions
from bbshare_core.valuation.scoring import base_rate_score, scores_alone

_MAX_COLUMNS = 16  # with more classes, only each party's highest and lowest are named
_NAMED_CLASSES = 3

_Columns = dict[tuple[str, str], list[str]]  # cells, by their column's title and kind


def strengths(source: Source, measure: Measure) -> None:
    """Show each party's score and strengths, or its votes without labels, or its typed share."""
    if isinstance(source, Contributions):
        bars = [_bar(party, source.shares, f"{x:.1%}") for party, x in enumerate(source.shares)]
        with st.card("Shares as typed", border=True):
            _table(source.parties, {("Share", "words"): bars})
    elif by_class := party_scores(source):
        columns = _score_columns(source, measure) | _coverage_column(source)
        about = (
            f"{measure.meaning} A class's column shows how many of its cases a party gets right."
        )
        with st.card(f"{measure.title} and strengths by class", caption=about, border=True):
            _table(source.parties, columns, source.classes, by_class.accuracy_by_class)
            st.caption(literal(yardstick(source, measure)))
    else:
        about = "The fraction of its votes for each class. Add labels to see who is right."
        with st.card("What each party predicts", caption=about, border=True):
            _table(source.parties, _coverage_column(source), source.classes, vote_fractions(source))


def _score_columns(predictions: Predictions, measure: Measure) -> _Columns:
    """Return the scores and intervals. Except in accuracy, bars start at the base rates' score."""
    scores = scores_alone(predictions, measure)
    start = 0 if measure is ACCURACY else base_rate_score(predictions, measure)
    lengths = np.nan_to_num([measure.sign * (each.score - start) for each in scores]).clip(0)
    return {
        (measure.title, "words"): [_bar(at, lengths, each.text) for at, each in enumerate(scores)],
        ("95% interval", "number"): [cell(each.interval_text, "number") for each in scores],
    }


def _coverage_column(predictions: Predictions) -> _Columns:
    cells = [cell(coverage_text(part), "number") for part in predictions.coverage.tolist()]
    return {("Cases answered", "number"): cells} if predictions.is_partial else {}


def _table(
    parties: Sequence[str],
    columns: _Columns,
    classes: Sequence[str] = (),
    values: Floats | None = None,
) -> None:
    """Show a row per party, with the cells in `columns` and then a cell per class.

    `values` is (parties, classes), with NaN where a class has no labelled case.
    """
    few = len(classes) <= _MAX_COLUMNS
    headers = [("Party", "words"), *columns]
    if few:
        headers += [(name, "heat") for name in classes]
    else:
        headers += [("Highest classes", "words"), ("Lowest classes", "words")]
    rows = []
    for party, name in enumerate(parties):
        row = [cell(name, "words", f"border-left: 4px solid {party_colour(party)}")]
        row += [column[party] for column in columns.values()]
        if values is not None:
            row += _heat(values[party]) if few else _extremes(classes, values[party])
        rows.append(row)
    show_table(headers, rows)


def _bar(party: int, lengths: Floats, text: str) -> str:
    width = 68 * lengths[party] / (lengths.max() or 1)
    colour = party_colour(party)
    bar = f'<span class="bar" style="width: {width:.1f}%; background: {colour}"></span>'
    style = "width: 26%; min-width: 12em; white-space: nowrap"
    return f'<td style="{style}">{bar}{text}</td>'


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
