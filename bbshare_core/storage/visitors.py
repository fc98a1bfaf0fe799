"""What the workspace remembers of each visitor: the deals that they opened, and their lesson.

On a shared server a visitor is one browser. Any other workspace has a single visitor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from pydantic import Field

from bbshare_core.errors import InputError
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.in_use import read_when_free
from bbshare_core.storage.versioned import Document, parse_document

_lock = Lock()  # each tab runs in a thread


class Memory(Document):
    """One visitor's record."""

    format: str = "bbshare visitor"
    version: int = 1
    # {deal id: the scenario last worked on}, with the latest deal last.
    deals: dict[str, str] = Field(default_factory=dict)
    lesson_steps: dict[str, int] = Field(default_factory=dict)  # by the id of the step's deal
    guesses: dict[int, int] = Field(default_factory=dict)  # the choice made, by step
    lesson_page: str = ""  # the title of the page on which the lesson was last shown

    def working_on(self, deal_id: str, scenario: str) -> "Memory":
        """Return the record with this deal as the latest."""
        others = {known: viewed for known, viewed in self.deals.items() if known != deal_id}
        return self.edited(deals=others | {deal_id: scenario})

    def without(self, deal_id: str) -> "Memory":
        """Return the record with no trace of this deal."""
        deals = {known: viewed for known, viewed in self.deals.items() if known != deal_id}
        return self.outside_lesson(deal_id).edited(deals=deals)

    def outside_lesson(self, deal_id: str) -> "Memory":
        """Return the record with this deal as an ordinary one, which belongs to no step."""
        steps = {known: step for known, step in self.lesson_steps.items() if known != deal_id}
        return self.edited(lesson_steps=steps)


@dataclass(frozen=True)
class Visitor:
    """A visitor of the workspace at `root`. The `id` is also the owner of the deals they start."""

    root: Path
    id: str

    def recall(self) -> Memory:
        """Return the visitor's record. One that cannot be read counts as empty."""
        try:
            return parse_document(Memory, read_when_free(self._path), self._path.name)
        except (OSError, InputError):
            return Memory()

    def remember(self, edit: Callable[[Memory], Memory]) -> None:
        """Store what `edit` makes of the latest record, unless that is the same."""
        with _lock:
            before = self.recall()
            if (content := edit(before).to_bytes()) != before.to_bytes():
                write_atomically(self._path, content)

    @property
    def _path(self) -> Path:
        return self.root / "visitors" / f"{self.id}.json"
