"""What the parties sign besides rows and money. It is the same in all of a deal's scenarios."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from bbshare_core.errors import InputError, check_choice, check_text

# The limits on passing rows on: {name: the term sheet's clause}.
PASSING_ON: Mapping[str, str] = {
    "forbidden": "A party may use its rows only to train and test its own models. It may not give "
    "or sell them to anyone, including the other parties.",
    "group": "A party may share its rows with the other members of its own corporate group, who "
    "are bound by this limit too. It may not give or sell them to anyone else, including the "
    "other parties.",
    "allowed": "A party may pass its rows on without limit.",
}
MAX_LINE_LENGTH = 300
MAX_CLAUSES_LENGTH = 20_000  # of all clauses together


@dataclass(frozen=True)
class Agreement:
    """The particulars of the term sheet. It leaves a line to fill in for each one that is blank."""

    host: str = ""
    task: str = ""  # what the models predict
    due: date | None = None  # for the transfers and the packages
    passing_on: str | None = None  # a key of PASSING_ON
    clauses: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("host", "task"):
            object.__setattr__(self, name, _tidy(name, getattr(self, name), MAX_LINE_LENGTH))
        if self.passing_on is not None:
            check_choice("limit on passing rows on", self.passing_on, PASSING_ON)
        _tidy("clauses", " ".join(self.clauses), MAX_CLAUSES_LENGTH)
        clauses = (" ".join(clause.split()) for clause in self.clauses)
        object.__setattr__(self, "clauses", tuple(filter(None, clauses)))

    @property
    def blanks(self) -> list[str]:
        """What has still to be filled in, in words."""
        parts = {
            "the host": self.host,
            "the task": self.task,
            "the due date": self.due,
            "the limit on passing rows on": self.passing_on,
        }
        return [name for name, value in parts.items() if not value]


def _tidy(place: str, text: str, most: int) -> str:
    check_text(place, text)
    text = " ".join(text.split())
    if len(text) > most:
        raise InputError(place, f"it has {len(text):,} characters.", f"Give at most {most:,}.")
    return text
