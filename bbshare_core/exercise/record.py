"""The stored record of an exercise: who sits where, and which deals are its tables."""

from datetime import datetime

from pydantic import Field

from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.versioned import Document

SEATS = 4
MAX_STUDENTS = 120  # 30 tables, which leaves 20 of the deals that a visitor may keep


class Exercise(Document):
    """One class's exercise. It holds no link."""

    format: str = "bbshare exercise"
    version: int = 1
    id: str = Field(pattern="^[0-9a-f]{32}$")
    started: datetime
    students: int = Field(ge=SEATS)
    briefs: dict[str, Entries]  # by party, in the order in which seats get a second student
    tables: tuple[str, ...] = ()  # the ids of their deals
    is_complete: bool = False  # it stays False if the server stops while it makes the tables

    @property
    def shared_seats(self) -> list[tuple[int, str]]:
        """The table's number and the party of each seat that two students share."""
        numbers = range(1, self.students // SEATS + 1)
        seats = [(number, party) for party in self.briefs for number in numbers]
        return seats[: self.students % SEATS]
