"""What a tab tells its user about changes to the deal since it last drew a page."""

from bbshare_core.errors import counted
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.negotiation import SEAT_AUTHOR
from bbshare_core.storage.workspace import Workspace

_MOST_ANNOUNCED = 3  # at once, of changes and of adjustments


def news_between(workspace: Workspace, before: Draft, now: Draft, author: str) -> list[str]:
    """Return sentences on what has happened to a deal, for the tab that is known as `author`."""
    news = _history_news(workspace, before, now, author)
    if before.deal.chosen.id not in (chosen.id for chosen in now.deal.choices.values()):
        news.append(f"'{before.deal.active}' is gone, so this tab now shows '{now.deal.active}'.")
    elif now.deal.chosen.id == before.deal.chosen.id and now.status != before.status:
        known = before.deal.adjustments
        news += _first_few(
            [note for note in now.deal.adjustments if note not in known], "more note"
        )
    return news


def _history_news(workspace: Workspace, before: Draft, now: Draft, author: str) -> list[str]:
    """Describe every undo and redo, and every change that another tab made."""
    seen, latest = before.status.revision, now.status.revision
    steps = workspace.revisions(now.id, latest - seen + _MOST_ANNOUNCED) if latest > seen else []
    news, when = [], ""
    for step in (step for step in steps if seen < step.number <= latest):  # the newest first
        if step.author != author:
            where = "At the table" if step.author.startswith(SEAT_AUTHOR) else "In another tab"
            news.append(f"{where}{when}: {step.description}.")
        elif step.is_change:
            when = ", just before your change"
        else:
            news.append(f"{step.description}.")
    return _first_few(news, "earlier change")


def _first_few(messages: list[str], noun: str) -> list[str]:
    if (hidden := len(messages) - _MOST_ANNOUNCED) <= 0:
        return messages
    return [*messages[:_MOST_ANNOUNCED], f"And {counted(hidden, noun)}."]
