"""The current deal of one browser tab. Its id and the scenario being viewed stay in the URL.

Edit the deal with `apply`, either in a widget's callback or followed by `st.rerun()`.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from bbshare_core import paths
from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, new_deal, new_deal_by_skill
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError, InputError, counted
from bbshare_core.storage.allowance import check_allowance, is_shared
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Draft, Workspace, deal_size, new_id
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.valuation.contributions import Source

_MOST_ANNOUNCED = 3  # at once, of changes and of adjustments


@dataclass
class _Visit:
    """What one browser tab remembers."""

    draft: Draft  # as the page shows it, with the viewed scenario active
    scenario: str  # the id of the scenario that the user asked to see, which Redo may bring back
    author: str  # marks this tab's changes in the history
    opened: list[str] = field(default_factory=list)  # deal ids, the oldest first


def workspace() -> Workspace:
    """Return the workspace that this server uses."""
    return Workspace(paths.home())


def current_draft() -> Draft:
    """Return the current deal with its id, its owner and the status of its history."""
    return _visit().draft


def current_deal() -> Deal:
    """Return the current deal. Its active scenario is the one that this tab is viewing."""
    return current_draft().deal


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
    """Return the deals that this visitor may list: on a shared server, those opened in this tab."""
    if not is_shared():
        return workspace().ids()
    return list(dict.fromkeys(reversed(_visit().opened))) if "visit" in st.session_state else []


def begin() -> None:
    """Open the deal in the URL, or else the current one, the latest one, or a sample."""
    wanted, scenario = st.query_params.get("deal"), st.query_params.get("scenario")
    if wanted and not ("visit" in st.session_state and wanted == current_draft().id):
        with errors_noted():
            _open(workspace().load(wanted), scenario)
    elif scenario and "visit" in st.session_state:
        _visit().scenario = scenario
    if "visit" in st.session_state:
        _catch_up()
    else:
        with errors_noted():  # a latest deal that cannot be opened must not vanish silently
            for deal_id in reachable_ids()[:1]:
                switch_to(deal_id)
    if "visit" not in st.session_state:
        _open_latest()
    _show_link()


def restore_link(others: Mapping[str, str]) -> None:
    """Put the current deal, with `others`, back into a URL that a page switch has emptied."""
    if "visit" in st.session_state and not st.query_params:
        _show_link(others)


def apply(change: Change) -> None:
    """Store `change` in the current deal's history. The next page that is drawn shows it."""
    _limited_workspace().apply(current_draft().id, replace(change, author=author()))


def files() -> FileStore:
    """Return the store of the current deal's large files."""
    return _limited_workspace().files(current_draft().id)


def view_scenario(scenario: str) -> None:
    """Show the scenario with this id in this tab. The deal itself does not change."""
    _visit().scenario = st.query_params["scenario"] = scenario


def switch_to(deal_id: str) -> None:
    """Make a stored deal the current one."""
    _open(workspace().load(deal_id))


def open_new(deal: Deal, attached: Sequence[bytes] = ()) -> None:
    """Store `deal`, with the `attached` files that it refers to, and make it the current one."""
    owner = current_draft().owner if "visit" in st.session_state else new_id()
    check_allowance(workspace(), owner, deal_size(deal) + sum(map(len, attached)))
    _open(workspace().create(deal, owner, attached))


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
    discard(current_draft().id)
    _open_latest()


def discard(deal_id: str) -> None:
    """Delete a deal and its runs."""
    from bbshare_core.jobs.runs import delete_runs_of

    delete_runs_of(workspace(), deal_id)
    workspace().delete(deal_id)


def check_room(size: int) -> None:
    """Raise if a visitor of a shared server has no room for `size` more bytes."""
    _limited_workspace().check_room(size)


def _limited_workspace() -> Workspace:
    return Workspace(paths.home(), partial(check_allowance, workspace(), current_draft().owner))


def _visit() -> _Visit:
    visit: _Visit = st.session_state["visit"]
    return visit


def _open(draft: Draft, scenario: str | None = None) -> None:
    earlier: _Visit | None = st.session_state.get("visit")
    scenario = scenario or draft.deal.chosen.id
    author, opened = (earlier.author, earlier.opened) if earlier else (new_id(), [])
    st.session_state["visit"] = _Visit(
        _viewed(draft, scenario), scenario, author, [*opened, draft.id]
    )
    _show_link()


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


def _show_link(others: Mapping[str, str] | None = None) -> None:
    """Write the URL in one step, because each write adds an entry to the browser's history."""
    visit, shown = _visit(), st.query_params.to_dict()
    wanted = {**shown, "deal": visit.draft.id, "scenario": visit.scenario, **(others or {})}
    if len(visit.draft.deal.choices) == 1:
        del wanted["scenario"]
    if wanted != shown:
        st.query_params.from_dict(wanted)


def _catch_up() -> None:
    """Load the latest state, and tell the user what has happened to the deal meanwhile."""
    visit, before = _visit(), current_draft()
    try:
        now = _viewed(workspace().load(before.id), visit.scenario)
    except InputError as error:
        deleted = f"The deal '{before.deal.name}' was deleted in another tab."
        reason = str(error) if workspace().folder(before.id).exists() else deleted
        _open_latest()
        notify("warning", f"{reason} This tab now shows '{current_deal().name}'.")
        return
    news = _history_news(before, now)
    if before.deal.chosen.id not in (chosen.id for chosen in now.deal.choices.values()):
        news.append(f"'{before.deal.active}' is gone, so this tab now shows '{now.deal.active}'.")
    elif now.deal.chosen.id == before.deal.chosen.id and now.status != before.status:
        known = before.deal.adjustments
        news += _first_few(
            [note for note in now.deal.adjustments if note not in known], "more note"
        )
    visit.draft = now
    for message in news:
        notify("news", message)


def _history_news(before: Draft, now: Draft) -> list[str]:
    """Describe every undo and redo, and every change that another tab made."""
    seen, latest = before.status.revision, now.status.revision
    steps = workspace().revisions(now.id, latest - seen + _MOST_ANNOUNCED) if latest > seen else []
    news, when = [], ""
    for step in (step for step in steps if seen < step.number <= latest):  # the newest first
        if step.author != author():
            news.append(f"In another tab{when}: {step.description}.")
        elif step.is_change:
            when = ", just before your change"
        else:
            news.append(f"{step.description}.")
    return _first_few(news, "earlier change")


def _first_few(messages: list[str], noun: str) -> list[str]:
    if (hidden := len(messages) - _MOST_ANNOUNCED) <= 0:
        return messages
    return [*messages[:_MOST_ANNOUNCED], f"And {counted(hidden, noun)}."]
