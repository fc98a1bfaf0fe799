"""The current deal of one browser tab. Its id and the scenario being viewed stay in the URL.

Edit the deal with `apply`, either in a widget's callback or followed by `st.rerun()`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from bbshare_core import paths
from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, new_deal, new_deal_by_skill
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.storage.allowance import check_allowance, is_shared
from bbshare_core.storage.drafts import Draft, deal_size
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Workspace, new_id
from bbshare_core.ui.news import news_between
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.visitor import visitor
from bbshare_core.valuation.contributions import Source


@dataclass
class _Visit:
    """What one browser tab remembers."""

    draft: Draft  # as the page shows it, with the viewed scenario active
    scenario: str  # the id of the scenario that the user asked to see, which Redo may bring back
    author: str  # marks this tab's changes in the history


def workspace() -> Workspace:
    """Return the workspace that this server uses."""
    return Workspace(paths.home())


def has_deal() -> bool:
    """Return whether this tab has opened a deal yet."""
    return "visit" in st.session_state


def current_draft() -> Draft:
    """Return the current deal with its id, its owner and the status of its history."""
    return _visit().draft


def current_deal() -> Deal:
    """Return the current deal. Its active scenario is the one that this tab is viewing.

    On a page about one scenario, an agreed scenario comes as it was frozen.
    """
    deal = current_draft().deal
    return deal.in_force if st.session_state.get("page is about a scenario") else deal


def set_subject(*, one_scenario: bool) -> None:
    """Say whether the page being drawn is about the viewed scenario, or about the whole deal."""
    st.session_state["page is about a scenario"] = one_scenario


def current_settlement() -> Settlement:
    """Settle the scenario that this tab is viewing."""
    deal = current_deal()
    return settle(deal.source, deal.terms)


def scenario_id() -> str:
    """Return the id of the scenario that this tab is viewing."""
    return current_deal().chosen.id


def author() -> str:
    """Return the name under which this tab's changes are recorded."""
    return _visit().author


def reachable_ids() -> list[str]:
    """Return the deals that this visitor may list: on a shared server, those that they opened."""
    if not is_shared():
        return workspace().ids()
    return list(filter(workspace().holds, reversed(visitor().recall().deals)))


def begin() -> None:
    """Open the deal in the URL, or else the current one, the latest one, or a sample."""
    wanted, scenario = st.query_params.get("deal"), st.query_params.get("scenario")
    if wanted and not (has_deal() and wanted == current_draft().id):
        with errors_noted():
            _open(workspace().load(wanted), scenario)
    elif scenario and has_deal() and scenario != _visit().scenario:
        view_scenario(scenario)
    if has_deal():
        _catch_up()
    else:
        with errors_noted():  # a latest deal that cannot be opened must not vanish silently
            for deal_id in reachable_ids()[:1]:
                switch_to(deal_id)
    if not has_deal():
        _open_latest()
    _show_link()


def restore_link() -> None:
    """Put the current deal back into a URL that a page switch has emptied."""
    if has_deal() and not st.query_params:
        _show_link()


def hide_link(hidden: bool) -> None:
    """Say whether the URL of the page being drawn must leave out the deal."""
    st.session_state["link is hidden"] = hidden


def latest_draft() -> Draft:
    """Return the current deal as it is stored now, with any change since the page was drawn."""
    return workspace().load(current_draft().id)


def apply(change: Change) -> None:
    """Store `change` in the current deal's history. The next page that is drawn shows it."""
    before = current_draft()
    after = limited_workspace().apply(before.id, replace(change, author=author())).deal
    is_frozen = current_deal() is not before.deal
    if is_frozen and (after.source, after.flag_notes) != (
        before.deal.source,
        before.deal.flag_notes,
    ):
        notify("info", "The deal has changed, but this page shows the scenario as it was agreed.")


def files() -> FileStore:
    """Return the store of the current deal's large files."""
    return limited_workspace().files(current_draft().id)


def view_scenario(scenario: str) -> None:
    """Show the scenario with this id in this tab. The deal itself does not change."""
    _visit().scenario = st.query_params["scenario"] = scenario
    _note_work()


def switch_to(deal_id: str) -> None:
    """Make a stored deal the current one."""
    _open(workspace().load(deal_id))


def open_new(deal: Deal, attached: Sequence[bytes] = (), *, lesson_step: int | None = None) -> None:
    """Store `deal`, with the `attached` files that it refers to, and make it the current one."""
    check_allowance(workspace(), visitor().id, deal_size(deal) + sum(map(len, attached)))
    draft = workspace().create(deal, visitor().id, attached)
    if lesson_step:
        step = {draft.id: lesson_step}
        visitor().remember(lambda memory: memory.edited(lesson_steps=memory.lesson_steps | step))
    _open(draft)


def deal_on(name: str, source: Source, simulation: Mapping[str, bytes] | None = None) -> Deal:
    """Return a new deal on `source`, at the current deal's price and in its currency.

    A simulation keeps the paper's methods, and any other deal takes `skill` if it can.
    """
    terms = Terms(price=current_deal().terms.price, currency=current_deal().terms.currency)
    if simulation:
        return new_deal(name, source, terms, simulation)
    return new_deal_by_skill(name, source, terms)


def start_deal(name: str, source: Source, simulation: Mapping[str, bytes] | None = None) -> None:
    """Open a new deal on `source`. The current deal stays in the workspace as it is."""
    open_new(deal_on(name, source, simulation))


def delete_deal() -> None:
    """Delete the current deal, and open the latest other one or else a sample."""
    try:
        discard(current_draft().id)
    finally:
        open_another_if_deleted()


def open_another_if_deleted() -> None:
    """After this tab has deleted deals, make sure that it shows one that exists."""
    if workspace().holds(current_draft().id):
        _show_link()
    else:
        _open_latest()


def discard(deal_id: str) -> None:
    """Delete a deal and its runs. If the deal cannot be deleted, its runs stay too."""
    from bbshare_core.jobs.runs import delete_runs_of

    try:
        workspace().delete(deal_id)
    finally:
        if not workspace().holds(deal_id):
            delete_runs_of(workspace(), deal_id)
            with suppress(BBShareError):
                visitor().remember(lambda memory: memory.without(deal_id))


def check_room(size: int) -> None:
    """Raise if a visitor of a shared server has no room for `size` more bytes."""
    limited_workspace().check_room(size)


def limited_workspace() -> Workspace:
    """Return the workspace, within the allowance of the current deal's owner."""
    return Workspace(paths.home(), partial(check_allowance, workspace(), current_draft().owner))


def _visit() -> _Visit:
    visit: _Visit = st.session_state["visit"]
    return visit


def _open(draft: Draft, scenario: str | None = None) -> None:
    """Without a `scenario`, the deal opens at the one that this visitor last worked on."""
    if not scenario:
        scenario = _viewed(draft, visitor().recall().deals.get(draft.id, "")).deal.chosen.id
    tab = author() if has_deal() else new_id()
    st.session_state["visit"] = _Visit(_viewed(draft, scenario), scenario, tab)
    _note_work()
    _show_link()


def _note_work() -> None:
    visit = _visit()
    with suppress(BBShareError):  # a full disk must not keep anyone from reading a deal
        visitor().remember(lambda memory: memory.working_on(visit.draft.id, visit.scenario))


def _open_latest() -> None:
    for deal_id in reachable_ids():
        with suppress(BBShareError):
            switch_to(deal_id)
            return
    open_new(sample_deal())


def _viewed(draft: Draft, scenario: str) -> Draft:
    """A scenario that no longer exists gives way to the deal's default one."""
    with suppress(InputError):
        return replace(draft, deal=draft.deal.showing(scenario))
    return draft


def _show_link() -> None:
    """Write the URL in one step. A lesson's deal appears only as its step, never by its id."""
    visit, shown = _visit(), st.query_params.to_dict()
    wanted = {key: text for key, text in shown.items() if key not in ("deal", "lesson", "scenario")}
    if not st.session_state.get("link is hidden"):
        step = visitor().recall().lesson_steps.get(visit.draft.id)
        wanted |= {"lesson": str(step)} if step else {"deal": visit.draft.id}
        if len(visit.draft.deal.choices) > 1:
            wanted["scenario"] = visit.scenario
    if wanted != shown:
        st.query_params.from_dict(wanted)


def _catch_up() -> None:
    """Load the latest state, and tell the user what has happened to the deal meanwhile."""
    visit, before = _visit(), current_draft()
    try:
        now = _viewed(workspace().load(before.id), visit.scenario)
    except InputError as error:
        deleted = f"The deal '{before.deal.name}' was deleted in another tab."
        reason = str(error) if workspace().holds(before.id) else deleted
        _open_latest()
        notify("warning", f"{reason} This tab now shows '{current_deal().name}'.")
        return
    visit.draft = now
    if now.status != before.status and workspace().revisions(now.id)[0].author == visit.author:
        _note_work()
    for message in news_between(workspace(), before, now, visit.author):
        notify("news", message)
