"""The current deal's latest measured gains, for other pages."""

import streamlit as st

from bbshare_core.errors import InputError
from bbshare_core.jobs.runs import Run
from bbshare_core.retraining import wording
from bbshare_core.retraining.report import Report, report_in
from bbshare_core.retraining.simulated_deal import same_rewards
from bbshare_core.ui import state, widgets
from bbshare_core.ui.gains import latest_curves
from bbshare_core.ui.notices import alert
from bbshare_core.ui.retraining.activity import current_runs
from bbshare_core.ui.retraining.add_ons import add_on_sentence
from bbshare_core.ui.text import literal

OUTDATED = "The terms have changed since this was measured: the parties now get other rewards."


def report_of(run: Run) -> Report | None:
    """Return a run's measurements so far in the current deal's measure, or None without any."""
    answer = run.answer()
    return (
        report_in(answer, state.current_deal().measure) if answer and answer.measurements else None
    )


def is_outdated(run: Run) -> bool:
    """Return whether a run measured other rewards than the current deal gives.

    That includes a deal whose predictions were edited, since it then loses its simulation.
    """
    deal = state.current_deal()
    if run.spec.terms is None:
        return False
    if run.spec.kind == "add-ons":  # they hold for any reward
        answer = run.answer()
        return bool(answer and answer.curves and answer.curves.why_outdated(deal))
    if not (deal.simulation and deal.predictions):
        return True
    try:
        return not same_rewards(deal.predictions, run.spec.terms, deal.terms, run.question)
    except InputError:  # the run's terms do not even fit the deal
        return True


def latest_gains() -> None:
    """Show a compact table of the latest finished retraining, or a line saying there is none."""
    for run in current_runs():
        plain = run.spec.kind == "retraining" and not run.question.sweep
        if plain and run.state == "done" and (report := report_of(run)):
            if is_outdated(run):
                alert("warning", OUTDATED)
            if report.fallback:
                alert("info", report.fallback)
            columns = wording.answer_columns(report, run.question, run.money)
            kept = ("Party", "Result", "Before", "After", "Gain, points", "Change, points")
            widgets.table({title: columns[title] for title in kept if title in columns}, left=2)
            st.caption(literal(wording.score_note(report)))
            return
    if add_ons := latest_curves("add-on", "floor"):
        widgets.table(add_ons.columns, left=2)
        st.caption(literal(" ".join([add_on_sentence(add_ons), *add_ons.cautions])))
        return
    st.caption("Nothing has been measured yet: no retraining of this deal has a result.")
