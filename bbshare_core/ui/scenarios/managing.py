"""Naming, duplicating, deleting and downloading scenarios and deals."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from bbshare_core.deal.changes import DeleteScenario, DuplicateScenario, RenameDeal, RenameScenario
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import counted
from bbshare_core.jobs.runs import runs_of
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.storage.deal_file import SUFFIX, deal_bytes
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.widgets import bound, confirmed_button, download_button, table

_MOST_LISTED = 50
# The attachments that a user would miss, by format.
_NOT_IN_THE_FILE = {
    "bbshare worth": "the inputs of the Advice page",
    "bbshare data rates": "the tables and inputs of the Data rates page",
}


@errors_noted()
def duplicate_scenario() -> None:
    """Copy the viewed scenario, and view the copy."""
    change = DuplicateScenario(state.scenario_id())
    state.apply(change)
    state.view_scenario(change.copy_id)
    notify("success", "You are now viewing the copy. Change it on the Payments page.")


def scenario_controls(deal: Deal) -> None:
    """Show the controls that rename, duplicate and delete the scenario being viewed."""

    def rename(name: str) -> None:
        state.apply(RenameScenario(deal.chosen.id, name))

    is_frozen = deal.frozen is not None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Name of this scenario",
            width=320,
            disabled=is_frozen,
            **bound("scenario name", deal.active, rename),
        )
        st.button(
            "Duplicate", icon=":material/content_copy:", type="primary", on_click=duplicate_scenario
        )
        delete = partial(state.apply, DeleteScenario(deal.chosen.id))
        question = f"Delete “{deal.active}”? Undo can bring it back."
        if _is_on_table(deal):
            question += " It is on the table, and Undo does not bring acceptances back."
        must_stay = is_frozen or len(deal.scenarios) == 1
        confirmed_button("Delete scenario", question, delete, disabled=must_stay)


def _is_on_table(deal: Deal) -> bool:
    negotiation = state.workspace().load_with_negotiation(state.current_draft().id)[1]
    return negotiation.scenario == deal.chosen.id


def latest_deal() -> Callable[[], Deal]:
    """Return a function that loads the viewed scenario as it is stored when it is called.

    Downloads use it, so that a page that has not been redrawn yet never hands out old figures.
    """
    workspace, deal_id, scenario = state.workspace(), state.current_draft().id, state.scenario_id()
    return lambda: workspace.load(deal_id).deal.showing(scenario)


def download_deal(deal: Deal) -> None:
    """Show the button that downloads the `.bbshare` file, and say what the file leaves out."""
    _download_button(deal)
    _say_left_out(deal)


def _download_button(deal: Deal) -> None:
    latest = latest_deal()
    download_button(
        "Download the deal", lambda: deal_bytes(latest()), safe_file_name(deal.name) + SUFFIX
    )


def _say_left_out(deal: Deal) -> None:
    done = [run for run in runs_of(state.workspace(), state.current_draft().id) if run.answer()]
    parts = [what for name, what in _NOT_IN_THE_FILE.items() if name in deal.attachments]
    if done:
        curves = " and the measured curves" if any(run.spec.with_curves for run in done) else ""
        parts.insert(0, f"the results of {counted(len(done), 'run')}{curves}")
    if parts:
        fix = " Download the results on the Retraining page to keep them." if done else ""
        alert("info", f"The deal file leaves out {'; '.join(parts)}.{fix}")


def history() -> None:
    """List the latest steps in the deal's history, with a button to clear it."""
    workspace, deal_id = state.workspace(), state.current_draft().id
    steps = workspace.revisions(deal_id, _MOST_LISTED)
    times = [time.strftime("%d %b %H:%M", time.localtime(step.time)) for step in steps]
    table({"When": times, "What": [step.description for step in steps]}, left=2)
    st.caption(
        "The history keeps replaced and discarded files, so that Undo can bring them back. "
        "Clearing it deletes them and frees their space. The deal stays as it is now."
    )
    clear = partial(workspace.clear_history, deal_id, state.author())
    confirmed_button("Clear the history", "No earlier change can be undone afterwards.", clear)


def deal_controls(deal: Deal) -> None:
    """Show the controls that rename, download and delete the deal."""

    def rename(name: str) -> None:
        state.apply(RenameDeal(name))

    about = (
        "It is saved as you work. The download holds every scenario and every party's predictions, "
        "and any table that they were simulated from, so it is for the host alone. Open it from "
        "the Parties page, on any machine."
    )
    card = st.card("The whole deal", caption=about, border=True)
    with card.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name of the deal", width=320, **bound("deal name", deal.name, rename))
        _download_button(deal)
        question = f"Delete “{deal.name}”, its scenarios and its runs permanently?"
        confirmed_button("Delete the deal", question, state.delete_deal)
    with card:
        _say_left_out(deal)
