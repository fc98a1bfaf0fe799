"""The deal in hand. Every change is saved at once, and the deal's id stays in the URL.

Change it from widget callbacks, or call `st.rerun()` after the change.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import streamlit as st

from bbshare_core import paths
from bbshare_core.deal.deal import Deal, new_deal, with_source, with_terms
from bbshare_core.deal.editing import fit_terms
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError
from bbshare_core.storage.allowance import check_allowance, deal_size, is_shared
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.workspace import Draft, StaleDraftError, Workspace, new_id
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.valuation.contributions import Source

_UNDO_DEPTH = 100


@dataclass
class _Visit:
    """What one browser tab holds."""

    draft: Draft
    opened: list[str] = field(default_factory=list)  # ids, oldest first
    past: list[Deal] = field(default_factory=list)
    future: list[Deal] = field(default_factory=list)


def workspace() -> Workspace:
    return Workspace(paths.home())


def current_draft() -> Draft:
    return _visit().draft


def current_deal() -> Deal:
    return current_draft().deal


def current_settlement() -> Settlement:
    deal = current_deal()
    return settle(deal.source, deal.terms)


def reachable_ids() -> list[str]:
    """The deals that this visitor may list: on a shared server, only those opened in this tab."""
    return list(dict.fromkeys(reversed(_visit().opened))) if is_shared() else workspace().ids()


def begin() -> None:
    """Open the deal in the URL; else keep the one in hand; else the latest; else a sample."""
    wanted = st.query_params.get("deal")
    with errors_noted():
        if wanted and not ("visit" in st.session_state and wanted == current_draft().id):
            switch_to(wanted)
        elif "visit" in st.session_state:
            _catch_up()
        elif not is_shared() and (ids := workspace().ids()):
            switch_to(ids[0])
    if "visit" not in st.session_state:
        open_new(sample_deal())
    _show_link()


def switch_to(deal_id: str) -> None:
    _take(workspace().load(deal_id))


def open_new(deal: Deal) -> None:
    """Store `deal` beside the others and take it in hand. The deal before stays as it is."""
    owner = current_draft().owner if "visit" in st.session_state else new_id()
    check_allowance(workspace(), owner, deal_size(deal))
    _take(workspace().create(deal, owner))


def delete_deal() -> None:
    """Remove the deal in hand, and take the latest other one, or else the first sample."""
    discard(current_draft().id)
    for deal_id in reachable_ids():
        with suppress(BBShareError):
            switch_to(deal_id)
            return
    open_new(sample_deal())


def discard(deal_id: str) -> None:
    """Remove a deal with its runs."""
    from bbshare_core.jobs.runs import delete_runs_of

    delete_runs_of(workspace(), deal_id)
    workspace().delete(deal_id)


def start_deal(name: str, source: Source, simulation: Mapping[str, bytes] | None = None) -> None:
    """Open a new deal on `source`, at the price and in the currency of the deal in hand."""
    terms = current_deal().terms
    open_new(new_deal(name, source, Terms(price=terms.price, currency=terms.currency), simulation))


def set_terms(terms: Terms) -> None:
    """Change the scenario in hand, lowering any payment that no longer fits and saying so."""
    deal = current_deal()
    fitted, notes = fit_terms(deal.source, terms)
    if fitted != deal.terms:
        set_deal(with_terms(deal, fitted))
    _note(notes)


def set_source(source: Source, renames: Mapping[str, str] | None = None) -> None:
    """Correct the inputs of the deal in hand, keeping its scenarios. `renames` is {old: new}."""
    deal, notes = with_source(current_deal(), source, renames)
    check_room(deal_size(deal) - deal_size(current_deal()))
    _save(deal)
    _visit().past.clear()
    _visit().future.clear()
    _note(notes)


def set_deal(deal: Deal) -> None:
    """Any other change to the deal in hand. It can be undone."""
    before = current_deal()
    _save(deal)
    visit = _visit()
    visit.past, visit.future = [*visit.past[-_UNDO_DEPTH:], before], []


def check_room(size: int) -> None:
    """Refuse to store `size` more bytes for a visitor of a shared server who has no room left."""
    check_allowance(workspace(), current_draft().owner, size)


def can_undo() -> bool:
    return bool(_visit().past)


def can_redo() -> bool:
    return bool(_visit().future)


def undo() -> None:
    _step(_visit().past, _visit().future)


def redo() -> None:
    _step(_visit().future, _visit().past)


def _step(origin: list[Deal], target: list[Deal]) -> None:
    if origin:
        before = current_deal()
        _save(origin[-1])
        origin.pop()
        target.append(before)


def _visit() -> _Visit:
    visit: _Visit = st.session_state["visit"]
    return visit


def _take(draft: Draft) -> None:
    opened = _visit().opened if "visit" in st.session_state else []
    st.session_state["visit"] = _Visit(draft, [*opened, draft.id])
    _show_link()


def _show_link() -> None:
    if st.query_params.get("deal") != current_draft().id:
        st.query_params["deal"] = current_draft().id


def _save(deal: Deal) -> None:
    try:
        _visit().draft = workspace().save(current_draft(), deal)
    except StaleDraftError as error:
        origin = current_draft().id
        open_new(replace(deal, name=f"{deal.name} (copy)"))
        workspace().copy_subfolders(origin, current_draft().id)
        notify("warning", f"{error} So that nothing is lost, your change went into a copy of it.")


def _catch_up() -> None:
    draft = current_draft()
    if not workspace().holds(draft.id):
        open_new(draft.deal)
        notify("info", "This deal was deleted in another tab. You now have a copy of it.")
    elif workspace().record(draft.id).revision != draft.revision:
        switch_to(draft.id)
        notify("info", "This deal was changed in another tab. You now see that version.")


def _note(notes: list[str]) -> None:
    if notes:
        more = f" {len(notes) - 5} more changes of this kind were made." if len(notes) > 5 else ""
        notify("warning", " ".join(notes[:5]) + more)
