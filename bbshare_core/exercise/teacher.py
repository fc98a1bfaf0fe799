"""Starting, listing and deleting one teacher's exercises, and making their seats' links."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import BBShareError, InputError, check_range, damaged
from bbshare_core.exercise.ready_deal import ROLES, ready_deal
from bbshare_core.exercise.record import MAX_STUDENTS, SEATS, Exercise
from bbshare_core.negotiation import links
from bbshare_core.negotiation.host import Host
from bbshare_core.storage.allowance import check_allowance
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.deletion import not_deleted
from bbshare_core.storage.drafts import deal_size
from bbshare_core.storage.in_use import delete_when_free, read_when_free
from bbshare_core.storage.versioned import parse_document
from bbshare_core.storage.workspace import Workspace, new_id

Tokens = dict[tuple[int, str], str]  # by the table's number and the party


@dataclass(frozen=True)
class Teacher:
    """The exercises of the visitor `owner`, against whose allowance their tables count."""

    workspace: Workspace
    owner: str

    def start(self, students: int) -> tuple[Exercise, Tokens]:
        """Make a table for every four students, or else nothing. The tokens are not stored."""
        check_range("class size", students, SEATS, MAX_STUDENTS)
        briefs = {party: role.entries for party, role in ROLES.items()}
        exercise = Exercise(
            id=new_id(), started=datetime.now(UTC), students=students, briefs=briefs
        )
        try:
            for number in range(1, students // SEATS + 1):
                deal = ready_deal(f"Table {number}")
                self._check_room(deal)
                deal_id = self.workspace.create(deal, self.owner).id
                exercise = exercise.edited(tables=(*exercise.tables, deal_id))
                # Stored after each table, so that those of a server that stops can be deleted.
                self._save(exercise)
                _lay_table(Host(self.workspace, deal_id), deal)
            tokens = self.renew_links(exercise)
            self._save(exercise := exercise.edited(is_complete=True))
            return exercise, tokens
        except BaseException:
            with suppress(BBShareError):
                self.delete(exercise)
            raise

    def exercises(self) -> tuple[list[Exercise], list[InputError]]:
        """Return the exercises, the newest first, and an error for each that cannot be read."""
        found, errors = [], []
        for path in self._folder.glob("*.json"):
            place = f"saved exercise {path.stem[:8]}"
            try:
                found.append(parse_document(Exercise, read_when_free(path), place))
            except OSError as error:
                errors.append(damaged(place, error.strerror or "not readable"))
            except InputError as error:
                errors.append(error)
        return sorted(found, key=lambda exercise: exercise.started, reverse=True), errors

    def renew_links(self, exercise: Exercise, seat: tuple[int, str] | None = None) -> Tokens:
        """Make a new link for one seat, or for all. The old ones stop working."""
        return {
            (number, party): Host(self.workspace, deal_id).make_link(party)
            for number, deal_id in enumerate(exercise.tables, 1)
            for party in sorted(exercise.briefs)
            if seat == (number, party) or (seat is None and self.workspace.holds(deal_id))
        }

    def delete(self, exercise: Exercise) -> None:
        """Delete the tables and then the record, so that a failure can be tried again."""
        for deal_id in exercise.tables:
            with suppress(BBShareError):  # a table that cannot be read is deleted all the same
                for seat in Host(self.workspace, deal_id).overview().negotiation.seats:
                    if seat.link:
                        links.forget(self.workspace, seat.link)
            self.workspace.delete(deal_id)
        try:
            delete_when_free(self._path(exercise.id))
        except OSError as error:
            raise not_deleted("The exercise's record", error) from error

    def _save(self, exercise: Exercise) -> None:
        write_atomically(self._path(exercise.id), exercise.to_bytes())

    def _check_room(self, deal: Deal) -> None:
        try:
            check_allowance(self.workspace, self.owner, deal_size(deal))
        except InputError as error:
            raise InputError(
                "class size",
                f"its tables do not fit, because {error.cause}",
                "Each table is one deal. Delete an earlier exercise, or a deal on the Scenarios "
                "page, and start again.",
            ) from error

    @property
    def _folder(self) -> Path:
        return self.workspace.root / "exercises" / self.owner

    def _path(self, exercise_id: str) -> Path:
        return self._folder / f"{exercise_id}.json"


def _lay_table(host: Host, deal: Deal) -> None:
    host.put_on_table(deal.chosen.id)
    host.let_proposals_apply(True)
    for party, role in ROLES.items():
        host.give_brief(party, role.entries, role.brief)
