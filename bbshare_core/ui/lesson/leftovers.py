"""What becomes of a step's deal afterwards: it is deleted, unless it holds the visitor's work."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from bbshare_core.deal.changes import RenameDeal
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import BBShareError
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.visitors import Memory
from bbshare_core.ui import state
from bbshare_core.ui.lesson import deals, shipped
from bbshare_core.ui.lesson.steps import STEPS, deal_name
from bbshare_core.ui.notices import errors_noted, notify
from bbshare_core.ui.visitor import visitor
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.predictions import Predictions


def tidy(left: str | None) -> None:
    """Delete the deal that this tab has just `left`, and other steps' deals that nobody edited.

    One that holds own work stays with its step, so that going back there finds it.
    """
    others = set(visitor().recall().lesson_steps) - {state.current_draft().id}
    for draft, number in _drafts(sorted(others)):
        if draft.id != left and draft.status.revision > 1:
            continue
        if not _holds_own_work(draft, number):
            with errors_noted():
                state.discard(draft.id)
        elif draft.id == left:
            _say_kept(draft.deal.name)


def release(deal_ids: Sequence[str]) -> None:
    """Delete these deals of the lesson. One that holds own work becomes an ordinary deal."""
    for draft, number in _drafts(deal_ids):
        visitor().remember(partial(Memory.outside_lesson, deal_id=draft.id))
        with errors_noted():
            if not _holds_own_work(draft, number):
                state.discard(draft.id)
                continue
            if (name := draft.deal.name) == deal_name(number):
                name = f"Your work from lesson step {number}"
                state.workspace().apply(draft.id, RenameDeal(name, author=state.author()))
            _say_kept(name)


def _drafts(deal_ids: Sequence[str]) -> Iterator[tuple[Draft, int]]:
    """Yield each of the deals that belongs to a step and can be read, with the step's number."""
    steps = visitor().recall().lesson_steps
    for deal_id in deal_ids:
        if steps.get(deal_id) in range(1, len(STEPS) + 1):
            with suppress(BBShareError):
                yield state.workspace().load(deal_id), steps[deal_id]


def _say_kept(name: str) -> None:
    notify("news", f"What you added is kept in the deal “{name}”, in the sidebar's list.")


def _holds_own_work(draft: Draft, number: int) -> bool:
    """Return whether the visitor did more than try other terms, which the steps invite."""
    from bbshare_core.jobs.runs import runs_of

    if not all(map(shipped.is_shipped, runs_of(state.workspace(), draft.id))):
        return True
    if draft.status.revision == 1:
        return False
    deal, step = draft.deal, STEPS[number - 1]
    fresh = step.deal()
    sources = [fresh.source, *([deals.cheating(on=True).source] if step.has_cheat_switch else [])]
    return (
        deal.name != deal_name(number)
        or list(deal.choices) != list(fresh.choices)
        or _identity(deal.source) not in map(_identity, sources)
        or deal.agreement != fresh.agreement
        or bool(deal.features or deal.flag_notes)
        or _has_attachments(deal)
    )


def _identity(source: Source) -> object:
    if isinstance(source, Predictions):
        return source.digest
    return source.parties, source.cases, source.shares.round(12).tolist()


def _has_attachments(deal: Deal) -> bool:
    """Files that have moved on to a deal of their own leave an empty record, which is no work."""
    from bbshare_core.importing.uploads import Uploads

    return bool(set(deal.attachments.values()) - {Uploads().model_dump_json()})
