"""Checking that a package is what a deal gives that party, by recomputing the deal."""

import csv
import io
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import IO

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import listing
from bbshare_core.reports.package import (
    CHECKSUMS,
    GUIDE,
    READABLE,
    REWARD,
    STATEMENT,
    Statement,
    checksums,
    guide_files,
    readable_statement,
    reward_table,
    statement_of,
)
from bbshare_core.reports.spreadsheet import Row, escape_formula
from bbshare_core.storage.npz import open_zip
from bbshare_core.storage.versioned import damaged, parse_document
from bbshare_core.version import __version__

_TOLERANCE = 1e-7  # on shares and probabilities, whose last digits vary between machines
_UNCHECKED_FIELDS = {"format", "version", "written_by", "deal", "scenario"}


@dataclass(frozen=True)
class Verdict:
    """The result of checking one package."""

    party: str
    scenario: str  # the scenario that matches, or else the closest one
    problems: tuple[str, ...]  # empty if the package belongs to the deal

    @property
    def sentence(self) -> str:
        """The result in words, with every problem that was found."""
        if self.problems:
            return f"It does NOT belong to this deal. {' '.join(self.problems)}"
        return f"It belongs to this deal: party '{self.party}', scenario '{self.scenario}'."


def verify_package(deal: Deal, package: Path | IO[bytes], place: str) -> Verdict:
    """Return whether `package`, a zip file or an unpacked folder, belongs to `deal`.

    It is compared with every scenario, since scenarios may have been renamed after the export.
    `place` names the package in errors.
    """
    files = _unpack(package, place)
    claimed = parse_document(Statement, files[STATEMENT], place)
    problems = []
    if files.pop(CHECKSUMS, b"") != checksums(files):
        problems.append("Its files do not match their checksums.")
    if unexpected := sorted(set(files) - {STATEMENT, READABLE, REWARD, *GUIDE}):
        problems.append(f"It holds unexpected files: {listing(unexpected)}.")
    # Another version may word the page differently; its statement.json is the record.
    if claimed.written_by == __version__ and files.get(READABLE) != readable_statement(claimed):
        problems.append(f"{READABLE} does not say what {STATEMENT} says.")
    altered = [name for name, text in guide_files().items() if files.get(name, text) != text]
    if claimed.written_by == __version__ and altered:
        problems.append(f"bbshare did not write what is in {listing(altered)}.")
    if claimed.party not in deal.source.parties:
        return Verdict(claimed.party, deal.active, (*problems, "The deal has no such party."))
    names = sorted(deal.scenarios, key=lambda name: name != claimed.scenario)
    found = {name: _differences(replace(deal, active=name), claimed, files) for name in names}
    closest = min(names, key=lambda name: len(found[name]))
    return Verdict(claimed.party, closest, (*problems, *found[closest]))


def _unpack(package: Path | IO[bytes], place: str) -> dict[str, bytes]:
    if isinstance(package, Path) and package.is_dir():
        files = {path.name: path.read_bytes() for path in package.glob("[!.]*") if path.is_file()}
    else:
        with open_zip(package, place, "a package") as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    if STATEMENT not in files:
        raise damaged(place, f"it holds no {STATEMENT}")
    return files


def _differences(deal: Deal, claimed: Statement, files: dict[str, bytes]) -> list[str]:
    settlement = settle(deal.source, deal.terms)
    party = settlement.parties.index(claimed.party)
    expected = statement_of(deal, settlement, party)
    if claimed.input_digest != expected.input_digest:
        return ["It was made from other predictions or shares."]
    if abs(claimed.share - expected.share) <= _TOLERANCE:
        claimed = claimed.model_copy(update={"share": expected.share})
    stated = claimed.model_dump(mode="json", exclude=_UNCHECKED_FIELDS)
    computed = expected.model_dump(mode="json")
    problems = [
        f"Its {field.replace('_', ' ')} is {stated[field]}, but the deal gives {computed[field]}."
        for field in stated
        if getattr(claimed, field) != getattr(expected, field)
    ]
    if ensemble := settlement.contributions.ensemble:
        text = files.get(REWARD, b"").decode("utf-8-sig", "replace")
        found = csv.reader(io.StringIO(text, newline=""))
        pairs = zip_longest(found, reward_table(settlement, ensemble, party))
        try:
            wrong = next((n for n, pair in enumerate(pairs, 1) if not _same_row(*pair)), None)
        except csv.Error:
            wrong = 1
        if wrong:
            problems.append(f"{REWARD} differs from the deal's reward rows at line {wrong:,}.")
    elif REWARD in files:
        problems.append(f"It holds {REWARD}, but the deal has no predictions.")
    return problems


def _same_row(found: list[str] | None, wanted: Row | None) -> bool:
    if found is None or wanted is None or len(found) != len(wanted):
        return False
    try:
        return all(
            abs(float(text) - cell) <= _TOLERANCE
            if isinstance(cell, float)
            else text == escape_formula(str(cell))
            for text, cell in zip(found, wanted, strict=True)
        )
    except ValueError:
        return False
