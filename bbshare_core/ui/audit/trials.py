"""The part of the Audit page that tries cheating, removes each party, and recommends a method."""

import numpy as np
import streamlit as st

from bbshare_core.arrays import Floats
from bbshare_core.assurance import tables
from bbshare_core.assurance.audit import Audit, audit, is_quick
from bbshare_core.assurance.breakdown import comparable_methods
from bbshare_core.assurance.gaming import SHARPENING_POWER, TRICKS
from bbshare_core.assurance.trials import FULLY_TESTED
from bbshare_core.charts.style import gain_colour
from bbshare_core.deal.settlement import Settlement
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui.contributions.method import change_method
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.html_table import heat_table
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import lazy_tabs, lead, pick_party, table
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import Measure

_REQUEST_KEY = "audit request"


def run_trials(settlement: Settlement, ensemble: Ensemble, measure: Measure) -> Audit | None:
    """Return the audit, or None until the user starts it. A quick audit starts by itself."""
    st.subheader("What cheating would gain", anchor=False)
    parties = _chosen_parties(settlement)
    request = (ensemble.predictions.digest, comparable_methods(ensemble), parties)
    if not parties or not (is_quick(ensemble) or st.session_state.get(_REQUEST_KEY) == request):
        st.markdown(
            "The audit lets each party cheat in four ways under every method, lets a party "
            "with no model join, and settles the deal again without each party."
        )
        st.button(
            "Run the audit",
            type="primary",
            disabled=not parties,
            on_click=st.session_state.update,
            args=({_REQUEST_KEY: request},),
        )
        return None
    with progress_bar("Trying each way of cheating") as progress:
        return audit(settlement, parties, progress, measure)


def results(report: Audit) -> None:
    """Show the gains from cheating, the deal without each party, and the recommended method."""
    panels = {
        "By party": _by_party,
        "By method": _by_method,
        "A party with no model": _newcomers,
        "Without a party": _absences,
    }
    lazy_tabs("audit view", panels, report)
    if report.notes:
        st.caption(literal(" ".join(report.notes)))
    with st.expander("The four ways in which a party can cheat"):
        st.markdown(
            f"- **Sharpening:** It raises its probabilities to the power {SHARPENING_POWER}.\n"
            "- **Rounding:** It sends 1 for its top class and 0 for the rest.\n"
            "- **Entering twice:** It sends its file again under another name, which pays nothing. "
            "Only 'skill' counts the two as one, and not if noise is added to the copy, so copies "
            "are flagged. It can win share and still lose money, since each of the two names earns "
            "fewer free rows.\n"
            "- **Noise:** It sends random probabilities, and needs no model.\n\n"
            "The others stay honest. A gain in money is a gain in utility: the net payoff, plus "
            "the reward valued at the ensemble's price."
        )
    _recommendation(report)


def _chosen_parties(settlement: Settlement) -> list[int]:
    names = settlement.parties
    if len(names) <= FULLY_TESTED:
        return list(range(len(names)))
    by_share = settlement.shares.argsort()
    extremes = np.sort([*by_share[: FULLY_TESTED // 2], *by_share[-FULLY_TESTED // 2 :]])
    chosen = st.multiselect(
        "Parties to test",
        names,
        [names[party] for party in extremes],
        max_selections=FULLY_TESTED if is_shared() else None,
        key=f"audited {hash(names)}",
    )
    st.caption(
        f"Testing takes time, so it starts with the {FULLY_TESTED} parties that have the smallest "
        "and the largest shares."
    )
    return sorted(map(names.index, chosen))


def _by_party(report: Audit) -> None:
    method = st.segmented_control("Under", list(report.gains), default=report.method, required=True)
    gains, texts = report.gains[method], tables.gain_texts(report, method)
    caption = "In points of share, and in money. Orange gains the party money; blue loses it money."
    with st.card(literal(f"Each party's gain under '{method}'"), caption=caption, border=True):
        colours = _colours(report, gains.money)
        heat_table("Party", report.tested, tables.TRICK_TITLES, _two_lines(texts), colours)


def _two_lines(texts: list[list[str]]) -> list[list[str]]:
    """Put the money, which is in brackets, under the share."""
    return [[text.replace(" (", "\n(") for text in row] for row in texts]


def _colours(report: Audit, amounts: Floats) -> list[list[str]]:
    """Every table has the same scale, which ends at the price of the ensemble."""
    terms = report.honest.terms
    gains = amounts.round(terms.money.decimals) / terms.price
    return [[gain_colour(gain) for gain in row] for row in gains]


def _by_method(report: Audit) -> None:
    terms, methods = report.honest.terms, list(report.gains)
    best = [[gains.most_profitable(trick) for trick in TRICKS] for gains in report.gains.values()]
    texts = [[tables.gain_text(*x, terms.money) if x else "no gain" for x in row] for row in best]
    amounts = np.array([[x[1] if x else 0.0 for x in row] for row in best])
    colours = _colours(report, amounts)
    title = "The most money that any party gains under each method"
    caption = (
        "In points of share, and in money. A larger share that brings no money counts as no gain."
    )
    with st.card(title, caption=caption, border=True):
        heat_table("Method", methods, tables.TRICK_TITLES, _two_lines(texts), colours)


def _newcomers(report: Audit) -> None:
    amounts = np.array([[x.money for x in kinds.values()] for kinds in report.newcomers.values()])
    colours, texts = _colours(report, amounts), _two_lines(tables.newcomer_texts(report))
    title = "What a party with no model gets by joining and paying nothing"
    caption = (
        "Its share, and the value of its free rows and its income. It sends the commonest class, "
        "random probabilities, or clusters of similar cases that are named after classes at "
        "random. The parties' predictions stand in for the features that it would cluster."
    )
    with st.card(title, caption=caption, border=True):
        heat_table("Method", list(report.newcomers), tables.NEWCOMER_TITLES, texts, colours)


def _absences(report: Audit) -> None:
    if not report.absences:
        alert("info", "With only two parties, no deal remains if one of them leaves.")
        return
    sentence = f"Each row shows the deal under '{report.method}' after one party leaves."
    if report.quality:
        sentence += f" With all parties, the {report.measure.noun} is {report.quality.text}."
    lead(sentence)
    table(tables.absence_columns(report))
    missing = pick_party("Show the deal without", "absent", report.tested)
    table(tables.repriced_columns(report, report.absences[missing]))


def _recommendation(report: Audit) -> None:
    advice = report.recommendation
    with st.card("Recommended method", icon=":material/recommend:", border=True, height="content"):
        st.markdown(literal(advice.sentence))
        if advice.method == report.method:
            st.caption("This deal already uses it.")
        else:
            st.button(
                f"Use {advice.method}",
                type="primary",
                on_click=errors_noted()(change_method),
                kwargs={"name": advice.method},
            )
