"""The debrief, which reveals the briefs and what each table made of them."""

import streamlit as st

from bbshare_core.errors import counted
from bbshare_core.exercise.record import Exercise
from bbshare_core.exercise.results import Debrief, TableResult, debrief_of, results_csv
from bbshare_core.storage.workspace import Workspace
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.widgets import chart, download_button, lead, table


def debrief_fold(workspace: Workspace, exercise: Exercise) -> None:
    """Offer the debrief. It starts closed for each exercise, and nothing is sent while it is."""
    title = "Debrief (this reveals every brief)"
    fold = st.expander(title, key=f"debrief of {exercise.id}", on_change="rerun")
    if fold.open:
        with fold, errors_shown():
            _debrief(workspace, exercise)


def _debrief(workspace: Workspace, exercise: Exercise) -> None:
    from bbshare_core.charts.debrief import agreements_map

    debrief = debrief_of(workspace, exercise)
    lead(_verdict(debrief))
    chart(
        agreements_map(debrief),
        "Where the tables ended",
        "Numbers are tables. In the green area everyone gains if each pays what is best for "
        "itself. Its edge drops at each price at which a buyer takes fewer rows. A table that paid "
        "otherwise can gain outside it, or lose inside it.",
    )
    lead(
        "Each party's surplus. Without an agreement it is 0. The total is larger when more rows "
        "are handed out, but it counts only if nobody would walk away. The suggestion assumes that "
        "each pays what is best for itself, so a table that promises each other more can beat it."
    )
    _surpluses(debrief)
    lead(
        "The briefs, which were the same at every table. The shares come from real models, while "
        "the briefs and the gains are set for the exercise."
    )
    _briefs(debrief)
    download_button(
        "Download the results",
        lambda: results_csv(debrief_of(workspace, exercise)),
        "exercise-results.csv",
    )


def _verdict(debrief: Debrief) -> str:
    agreed = [result for result in debrief.tables if result.is_agreed]
    good = sum(not debrief.without_gain(result) for result in agreed)
    advice, opening = debrief.advice, debrief.advice.market.settlement
    found = f"Everyone gains in {good} of {counted(len(agreed), 'agreement')}."
    losses = zip(opening.parties, debrief.opening_surpluses, strict=True)
    losers = [f"{name} loses {opening.terms.money(-x)}" for name, x in losses if x < 0]
    return (
        f"{found if agreed else 'No table has agreed yet.'} Under the paper's terms, at which "
        f"the tables began, {' and '.join(losers)}. The suggested terms are a price of "
        f"{opening.terms.money(advice.price)} and a free part of {advice.free:.0%}."
    )


def _surpluses(debrief: Debrief) -> None:
    advice, opening = debrief.advice, debrief.advice.market.settlement
    money = opening.terms.money
    lines = [
        ("Opening terms", "", opening.terms.price, opening.terms.free, debrief.opening_surpluses),
        ("Suggested terms", "", advice.price, advice.free, advice.play.surpluses),
        *(
            (
                f"Table {t.number}",
                _outcome(debrief, t),
                t.terms.price,
                t.terms.free,
                debrief.surpluses(t),
            )
            for t in debrief.tables
        ),
    ]
    titles = ("Terms", "Outcome", "Price", "Free part", *opening.parties, "Total")
    rows = [
        [name, outcome, money(price), f"{100 * free:.3g}%"]
        + [money(x, signed=True) for x in (*surpluses, surpluses.sum())]
        for name, outcome, price, free, surpluses in lines
    ]
    table(dict(zip(titles, zip(*rows, strict=True), strict=True)), left=2)


def _outcome(debrief: Debrief, result: TableResult) -> str:
    if not result.is_agreed:
        return "Not agreed"
    losers = debrief.without_gain(result)
    return f"Loses or gains nothing: {', '.join(losers)}" if losers else "All gain"


def _briefs(debrief: Debrief) -> None:
    opening = debrief.advice.market.settlement
    briefs, money = (
        [debrief.exercise.briefs[party] for party in opening.parties],
        opening.terms.money,
    )
    curves = debrief.advice.market.stakes.curves
    table(
        {
            "Party": opening.parties,
            "Share": [f"{share:.1%}" for share in opening.shares],
            "Points gained from all rows": [f"{curve.points[-1]:g}" for curve in curves],
            "Value of a point": [money(brief.point_value or 0) for brief in briefs],
            "Cost of taking part": [money(brief.cost or 0) for brief in briefs],
            "Budget": [money(brief.budget or 0) for brief in briefs],
        }
    )
