"""The current deal's latest measured gains, for other pages."""

import streamlit as st

from bbshare_core.jobs.runs import Run
from bbshare_core.retraining import wording
from bbshare_core.retraining.simulated_deal import same_rewards
from bbshare_core.ui import state, widgets
from bbshare_core.ui.notices import alert
from bbshare_core.ui.retraining.activity import current_runs
from bbshare_core.ui.text import literal

OUTDATED = "The terms have changed since this was measured: the parties now get other rewards."


def is_outdated(run: Run) -> bool:
    """Return whether a run measured other rewards than the current deal gives.

    That includes a deal whose predictions were edited, since it then loses its simulation.
    """
    deal = state.current_deal()
    if run.spec.terms is None:
        return False
    if not (deal.simulation and deal.predictions):
        return True
    return not same_rewards(deal.predictions, run.spec.terms, deal.terms, run.question)


def latest_gains() -> None:
    """Show a compact table of the latest finished retraining, or a line saying there is none."""
    for run in current_runs():
        plain = run.spec.kind == "retraining" and not run.question.sweep
        if plain and run.state == "done" and (answer := run.answer()):
            if is_outdated(run):
                alert("warning", OUTDATED)
            columns = wording.answer_columns(answer, run.question, run.money)
            kept = ("Party", "Result", "Before", "After", "Gain, points")
            widgets.table({title: columns[title] for title in kept}, left=2)
            st.caption(literal(wording.accuracy_note(answer)))
            return
    st.caption("Nothing has been measured yet: no retraining of this deal has finished.")
