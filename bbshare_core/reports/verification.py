"""Checking that a package is what a deal gives that party, by recomputing the deal."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import IO

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import damaged, listing
from bbshare_core.reports.bundle import Bundle, open_bundle
from bbshare_core.reports.package import (
    CHECKSUMS,
    GUIDE,
    READABLE,
    REWARD,
    STATEMENT,
    Statement,
    changed_files,
    checksums,
    guide_files,
    readable_statement,
    statement_of,
)
from bbshare_core.reports.reward_file import reward_of
from bbshare_core.reports.spreadsheet import Row, escape_formula
from bbshare_core.storage.versioned import parse_document
from bbshare_core.version import __version__

MAX_TEXT_BYTES = 10_000_000  # of any file but the rows

_TOLERANCE = 1e-7  # on shares and probabilities, whose last digits vary between machines
_UNCHECKED_FIELDS = {"format", "version", "written_by", "deal", "scenario"}
_FIELD_NAMES = {"sent_files": "digest of the sent file"}
_OTHER_INPUTS = "It was made from other predictions or shares."
# Before format version 3, these could be rounded to whole units, as is usual for their cash.
_ONCE_WHOLE = "AFN ALL COP HUF IDR IQD IRR KPW LAK LBP MGA MMK RSD SOS SYP YER"


@dataclass(frozen=True)
class Verdict:
    """The result of checking one package."""

    party: str
    scenario: str  # the scenario that matches, or else the closest one
    problems: tuple[str, ...]  # empty if the package belongs to the deal
    rounded_otherwise: bool = False  # than a package that is exported now
    sent_files: tuple[str, ...] = ()  # the digests that the deal holds for this party

    @property
    def sentence(self) -> str:
        """The result in words, with every problem that was found."""
        if self.problems:
            return f"It does NOT belong to this deal. {' '.join(self.problems)}"
        sentence = f"It belongs to this deal: party '{self.party}', scenario '{self.scenario}'."
        if self.rounded_otherwise:
            sentence += (
                " An earlier bbshare rounded its amounts differently, so do not mix it with "
                "documents that are exported now."
            )
        return sentence


def verify_package(deal: Deal, package: Path | IO[bytes], place: str) -> Verdict:
    """Return whether `package`, a zip file or an unpacked folder, belongs to `deal`.

    `place` names the package in errors.
    """
    with open_bundle(package, place) as bundle:
        return verify_bundle(deal, bundle)


def verify_bundle(deal: Deal, bundle: Bundle, first: str | None = None) -> Verdict:
    """Return the verdict on an open package.

    Scenarios may have been renamed since the export, so all are tried: `first`, then the one that
    the package names, and then the others.
    """
    claimed = read_statement(bundle)
    files, problems = checked_files(bundle, claimed, most_reward_bytes(deal))
    deals = deal.each_in_force()
    names = [name for name in deals if claimed.party in deals[name].source.parties]
    if not names:
        return Verdict(claimed.party, deal.active, (*problems, "The deal has no such party."))
    found = {}
    for name in sorted(names, key=lambda x: (x != first, x != claimed.scenario)):
        found[name] = _differences(deals[name], claimed, files)
        if not found[name]:
            break
    # A scenario on other inputs has only one problem, yet is the farthest.
    closest = min(found, key=lambda name: (_OTHER_INPUTS in found[name], len(found[name])))
    deal = deals[closest]
    now = statement_of(deal, settle(deal.source, deal.terms), _position(deal, claimed))
    differs = (now.pays, now.receives, now.transfers) != (
        claimed.pays,
        claimed.receives,
        claimed.transfers,
    )
    return Verdict(claimed.party, closest, (*problems, *found[closest]), differs, now.sent_files)


def checked_files(
    bundle: Bundle, claimed: Statement, most_row_bytes: int
) -> tuple[dict[str, bytes], list[str]]:
    """Return a package's files, and a sentence on each fault in its checksums, page or guide."""
    limits = dict.fromkeys([STATEMENT, READABLE, CHECKSUMS, *GUIDE], MAX_TEXT_BYTES)
    limits[REWARD] = most_row_bytes
    files = {name: bundle.read(name, most) for name, most in limits.items() if name in bundle}
    problems = []
    unexpected = [name for name in bundle if name not in limits]
    if (listed := files.pop(CHECKSUMS, b"")) != checksums(files) or unexpected:
        problems.append("Its files do not match their checksums.")
        if listed and (changed := changed_files(files, listed)):
            problems.append(f"Something was changed or saved again in {listing(changed)}.")
    if unexpected:
        problems.append(f"It holds unexpected files: {listing(unexpected)}.")
    # Another version may word the page differently; its statement.json is the record.
    if claimed.written_by == __version__ and files.get(READABLE) != readable_statement(claimed):
        problems.append(f"{READABLE} does not say what {STATEMENT} says.")
    altered = [name for name, text in guide_files().items() if files.get(name, text) != text]
    if claimed.written_by == __version__ and altered:
        problems.append(f"bbshare did not write what is in {listing(altered)}.")
    return files, problems


def read_statement(bundle: Bundle) -> Statement:
    """Return the statement of an open package."""
    if STATEMENT not in bundle:
        raise damaged(bundle.place, f"it holds no {STATEMENT}")
    return parse_document(Statement, bundle.read(STATEMENT, MAX_TEXT_BYTES), bundle.place)


def most_reward_bytes(deal: Deal) -> int:
    """Return more than any reward.csv of this deal can need."""
    sources = {each.predictions for each in deal.each_in_force().values()}
    sizes = (
        4 * sum(map(len, each.case_ids + each.classes)) + 30 * each.cases * len(each.classes)
        for each in filter(None, sources)
    )
    return MAX_TEXT_BYTES + max(sizes, default=0)


def settlement_for(deal: Deal, claimed: Statement) -> Settlement:
    """Settle the active scenario, in whole units if a package of that age would have been."""
    was_whole = claimed.rounding == "payments" and claimed.currency in _ONCE_WHOLE.split()
    digits = 0 if was_whole and claimed.digits == 0 else deal.terms.digits
    return settle(deal.source, replace(deal.terms, digits=digits))


def statement_differences(deal: Deal, claimed: Statement) -> list[str]:
    """Return a sentence on each way in which a statement departs from the active scenario."""
    if claimed.party not in deal.source.parties:
        return [_OTHER_INPUTS]
    settlement = settlement_for(deal, claimed)
    expected = statement_of(deal, settlement, _position(deal, claimed), claimed.rounding)
    if claimed.input_digest != expected.input_digest:
        return [_OTHER_INPUTS]
    if abs(claimed.share - expected.share) <= _TOLERANCE:
        claimed = claimed.model_copy(update={"share": expected.share})
    if not claimed.sent_files:  # it may be older than the deal's digests
        expected = expected.model_copy(update={"sent_files": ()})
    stated = claimed.model_dump(mode="json", exclude=_UNCHECKED_FIELDS)
    computed = expected.model_dump(mode="json")
    return [
        f"Its {_FIELD_NAMES.get(field, field.replace('_', ' '))} is {_text(stated[field])}, "
        "but the deal gives "
        f"{_text(computed[field])}."
        for field in stated
        if getattr(claimed, field) != getattr(expected, field)
    ]


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{amount} with '{name}'" for name, amount in value.items()) or "none"
    if isinstance(value, list):
        return " and ".join(value) or "none"
    return "none" if value is None else str(value)


def _position(deal: Deal, claimed: Statement) -> int:
    return deal.source.parties.index(claimed.party)


def _differences(deal: Deal, claimed: Statement, files: dict[str, bytes]) -> list[str]:
    settlement, problems = settle(deal.source, deal.terms), statement_differences(deal, claimed)
    if _OTHER_INPUTS in problems:
        return problems
    if ensemble := settlement.contributions.ensemble:
        reward = reward_of(settlement, ensemble, _position(deal, claimed))
        content = files.get(REWARD, b"")
        if not reward.is_plainly_in(content, _TOLERANCE) and (
            wrong := first_wrong_line(content, reward.rows())
        ):
            problems.append(f"{REWARD} differs from the deal's reward rows at line {wrong:,}.")
    elif REWARD in files:
        problems.append(f"It holds {REWARD}, but the deal has no predictions.")
    return problems


def csv_rows(content: bytes) -> Iterator[list[str]]:
    """Return the rows of a CSV file that bbshare wrote. Reading them may raise `csv.Error`."""
    return csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace", newline=""))


def first_wrong_line(content: bytes, rows: Iterable[Row]) -> int | None:
    """Return the number of the first line at which a CSV file departs from `rows`, if it does."""
    try:
        pairs = enumerate(zip_longest(csv_rows(content), rows), 1)
        return next((number for number, pair in pairs if not _same_row(*pair)), None)
    except csv.Error:
        return 1


def _same_row(found: list[str] | None, wanted: Row | None) -> bool:
    if found is None or wanted is None or len(found) != len(wanted):
        return False
    try:
        return all(map(_same_cell, found, wanted))
    except (ValueError, ArithmeticError):
        return False


def _same_cell(text: str, cell: object) -> bool:
    if isinstance(cell, float):
        return abs(float(text) - cell) <= _TOLERANCE
    if isinstance(cell, Decimal):
        return Decimal(text) == cell
    return text == escape_formula(str(cell))
