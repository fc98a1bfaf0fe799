"""The Audit page's costly part: cheating, absences, and the advice that follows from them."""

import numpy as np
import streamlit as st

from bbshare_core.assurance import tables
from bbshare_core.assurance.audit import Audit, audit, is_quick
from bbshare_core.assurance.breakdown import rival_methods
from bbshare_core.assurance.gaming import SHARPENING_POWER
from bbshare_core.charts.shares import gains_chart
from bbshare_core.deal.settlement import Settlement
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui.contributions.method import change_method
from bbshare_core.ui.contributions.waiting import progress_bar
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import chart, lazy_tabs, lead, pick_party, table
from bbshare_core.valuation.ensemble import Ensemble

_MOST_BY_DEFAULT = 10  # parties; on a shared server, the most of all
_ASKED = "audit asked for"


def run_trials(settlement: Settlement, ensemble: Ensemble) -> Audit | None:
    """None until asked for, unless the deal is so small that nobody would notice the wait."""
    st.subheader("What cheating would gain", anchor=False)
    parties = _chosen_parties(settlement)
    request = (ensemble.predictions.digest, rival_methods(ensemble), parties)
    if not parties or not (is_quick(ensemble) or st.session_state.get(_ASKED) == request):
        st.markdown(
            "The audit lets each party cheat in four ways under every method, and re-prices the "
            "deal without it."
        )
        st.button(
            "Run the audit",
            type="primary",
            disabled=not parties,
            on_click=st.session_state.update,
            args=({_ASKED: request},),
        )
        return None
    with progress_bar("Trying each way of cheating") as progress:
        return audit(settlement, parties, progress)


def results(report: Audit) -> None:
    panels = {"By party": _by_party, "By method": _by_method, "Without a party": _absences}
    lazy_tabs("audit view", panels, report)
    if report.notes:
        st.caption(literal(" ".join(report.notes)))
    with st.expander("The four ways of cheating"):
        st.markdown(
            f"- **Sharpening:** it raises its probabilities to the power {SHARPENING_POWER}.\n"
            "- **Rounding:** it sends 1 for its top class and 0 for the rest.\n"
            "- **Entering twice:** it sends its file again under another name, which pays nothing. "
            "No method stops this, so copies are flagged. It can win share and still lose money, "
            "since each of the two names earns fewer free rows.\n"
            "- **Noise:** it sends random probabilities, and needs no model.\n\n"
            "The others stay honest. Money is utility: the net payoff, plus the reward at the "
            "ensemble's price."
        )
    _recommendation(report)


def _chosen_parties(settlement: Settlement) -> list[int]:
    names = settlement.parties
    if len(names) <= _MOST_BY_DEFAULT:
        return list(range(len(names)))
    by_share = settlement.shares.argsort()
    ends = np.sort([*by_share[: _MOST_BY_DEFAULT // 2], *by_share[-_MOST_BY_DEFAULT // 2 :]])
    chosen = st.multiselect(
        "Parties to test",
        names,
        [names[party] for party in ends],
        max_selections=_MOST_BY_DEFAULT if is_shared() else None,
        key=f"audited {hash(names)}",
        help="At first, those with the smallest and the largest shares.",
    )
    return sorted(map(names.index, chosen))


def _by_party(report: Audit) -> None:
    method = st.segmented_control("Under", list(report.gains), default=report.method, required=True)
    gains, money = report.gains[method], report.honest.terms.money
    texts = [
        [tables.gain_text(share, amount, money) for share, amount in zip(*row, strict=True)]
        for row in zip(gains.shares, gains.money, strict=True)
    ]
    chart(
        gains_chart(report.tested, tables.TRICK_TITLES, gains.shares, texts),
        f"Each party's gain under '{method}'",
        "In points of share, and in money. Orange is a gain for the cheat, blue a loss.",
        key="gains by party",
    )


def _by_method(report: Audit) -> None:
    most = np.array([gains.shares.max(axis=0) for gains in report.gains.values()])
    texts = [[tables.points(gain) for gain in row] for row in most]
    chart(
        gains_chart(list(report.gains), tables.TRICK_TITLES, most, texts),
        "The most that any party gains under each method",
        "In points of share. Orange is a gain for the cheat, blue a loss.",
    )


def _absences(report: Audit) -> None:
    if not report.absences:
        alert("info", "With two parties, there is no deal without either.")
        return
    whole = f", against {tables.accuracy_text(report.quality)} with all" if report.quality else ""
    lead(f"The ensemble under '{report.method}' as each party leaves{whole}.")
    table(tables.absence_columns(report))
    missing = pick_party("The deal re-priced without", "absent", report.tested)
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
