"""Carrying out changes to uploaded files, after showing what they would do to the money."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from bbshare_core.importing.changes import (
    AddFiles,
    MergeParties,
    RenameParty,
    ReplaceFile,
    TakeProposal,
    UploadChange,
)
from bbshare_core.importing.effects import Effect, effect_of
from bbshare_core.importing.proposals import Proposal, proposals_in
from bbshare_core.importing.uploads import read_upload, uploads_of
from bbshare_core.ui import state
from bbshare_core.ui.notices import alert, errors_noted, notify, working
from bbshare_core.ui.questions import ask, is_asking
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import scoped, table

Reviewed = UploadChange | MergeParties

_QUICK_BYTES = 2_000_000  # less than this is read before anybody would look for a spinner
_MOST_NOTES = 3


def submit(change: Reviewed) -> None:
    """Apply `change`, or ask first if it would move shares or money. Call it in a callback.

    A callback can show no progress, so a change that may take long waits for `review_submitted`.
    """
    upload = change.target(uploads_of(state.current_deal()))
    is_large = upload and sum(file.size for file in upload.files) > _QUICK_BYTES
    _queue().append(change)
    if not (is_large or isinstance(change, AddFiles | ReplaceFile)):
        _review_queue()


def submit_button(label: str, change: Reviewed, key: str = "", **options: Any) -> None:
    """Show a button that submits `change`. `options` go to `st.button`."""
    on_click = errors_noted()(submit)
    st.button(label, scoped(key or label), on_click=on_click, args=(change,), **options)


def review_submitted() -> None:
    """Work through the changes that are waiting, and redraw. Call it at the end of the page."""
    if _queue() and not is_asking():
        with working("Reading the files and working out the shares"):
            _review_queue()
        st.rerun()


def _queue() -> list[Reviewed]:
    queue: list[Reviewed] = st.session_state.setdefault(
        f"submitted to {state.current_draft().id}", []
    )
    return queue


def _review_queue() -> None:
    """A change leaves the queue only afterwards, because a click elsewhere interrupts the work."""
    queue = _queue()
    while queue and not is_asking():
        try:
            with errors_noted():
                _review(queue[0])
        except Exception:  # Streamlit's interruptions are not among these
            queue.clear()
            raise
        del queue[0]


def _review(change: Reviewed) -> None:
    draft = state.latest_draft()
    before = draft.deal
    if state.scenario_id() in (chosen.id for chosen in before.choices.values()):
        before = before.showing(state.scenario_id())
    if not (change.is_own and (effect := effect_of(before, change.apply(before)))):
        _apply(change)
        return
    moved = "the shares and the money" if effect.moves_money else "the shares, but no payment,"
    where = f"in the scenario '{effect.scenario}'"
    if len(before.choices) > 1:
        where += ". The other scenarios are worked out again too"
    ask(
        f"{change.describe(before)}?",
        f"This changes {moved} {where}.",
        {"Apply this change": partial(_accept, change, draft.status.revision)},
        partial(_show_effect, effect),
    )


def _show_effect(effect: Effect) -> None:
    table(effect.columns)
    if effect.notes:
        alert("warning", _few(effect.notes))


def _accept(change: Reviewed, revision: int) -> None:
    if state.latest_draft().status.revision == revision:
        state.apply(change)
    else:
        notify("news", "The deal was changed meanwhile, so the effect was worked out again.")
        submit(change)


def _apply(change: Reviewed) -> None:
    """Store the change, and repeat in view whatever it adds to the report further up the page."""
    old = change.target(uploads_of(state.latest_draft().deal))
    state.apply(change)
    new = change.target(uploads_of(state.latest_draft().deal))
    if new is None or isinstance(change, RenameParty):
        return
    reading = read_upload(change.store, new)
    if new == old and isinstance(change, AddFiles | ReplaceFile):
        notify("info", "Nothing changed: what you uploaded is here already.")
    elif reading.problem:
        kept = " Until then, the deal keeps the predictions that it had." if change.is_own else ""
        if proposals := proposals_in(reading.problem):
            _ask_for_reading(change, f"{reading.problem}{kept}", proposals)
        else:
            notify("error", f"{reading.problem}{kept}")
    elif old and reading.predictions:
        known = read_upload(change.store, old).warnings
        if added := tuple(note for note in reading.predictions.warnings if note not in known):
            notify("warning", _few(added))


def _ask_for_reading(change: Reviewed, question: str, proposals: Sequence[Proposal]) -> None:
    """Put a question about the files in view. If it is cancelled, it stays beside the files."""

    def show() -> None:
        for number, each in enumerate(proposals, 1):
            text = f"**{number}\\. {literal(each.title)}.** {literal(each.outcome)}"
            st.markdown(text, anchors=False)

    take = partial(TakeProposal, change.store, change.is_own)
    answers = {f"Take reading {n}": partial(submit, take(x)) for n, x in enumerate(proposals, 1)}
    ask("How should the files be read?", question, answers, show)


def _few(notes: tuple[str, ...]) -> str:
    more = f" And {len(notes) - _MOST_NOTES} more notes." if len(notes) > _MOST_NOTES + 1 else ""
    return " ".join(notes[:_MOST_NOTES] if more else notes) + more
