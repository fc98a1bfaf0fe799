"""Checking a package without its deal, as far as its own files allow."""

import csv
import io
from collections.abc import Iterator
from math import fsum
from pathlib import Path
from typing import IO

from bbshare_core.deal.rewards import reward_order
from bbshare_core.reports.bundle import Bundle, open_bundle
from bbshare_core.reports.export_verification import Finding, packages_in, refuse_single_document
from bbshare_core.reports.package import READABLE, REWARD, STATEMENT, Statement
from bbshare_core.reports.statement_checks import arithmetic_problems
from bbshare_core.reports.verification import (
    MAX_TEXT_BYTES,
    checked_files,
    csv_rows,
    read_statement,
)
from bbshare_core.valuation.predictions import MAX_CLASSES, MAX_PROBABILITIES
from bbshare_core.version import __version__

NOT_CHECKED = (
    "Without the deal file, these cannot be checked: the share, what the others pay for it, the "
    "values in the rows, and whether the host really used a file whose digest the statement quotes."
)

_BYTES_PER_PROBABILITY = 30
_MOST_ROW_BYTES = _BYTES_PER_PROBABILITY * MAX_PROBABILITIES
_SUM_TOLERANCE = 1e-6


def verify_alone(source: Path | IO[bytes], place: str) -> list[Finding]:
    """Check a package, or each package of an export, zipped or not."""
    refuse_single_document(place)
    with open_bundle(source, place) as bundle:
        if STATEMENT in bundle or not (names := packages_in(bundle)):
            return [_check_package(bundle)]
        findings = []
        for name in names:
            content = io.BytesIO(bundle.read(name, _MOST_ROW_BYTES))
            with open_bundle(content, str(Path(place, name))) as package:
                findings.append(_check_package(package))
    sentence = "Only its packages were checked, one by one. The rest needs the deal file."
    return [*findings, Finding(place, True, sentence)]


def _check_package(package: Bundle) -> Finding:
    claimed = read_statement(package)
    # Each row has room for the most classes, and for as much again in its id.
    row_bytes = 2 * _BYTES_PER_PROBABILITY * MAX_CLASSES * max(claimed.reward_rows, 0)
    most_bytes = MAX_TEXT_BYTES + min(row_bytes, _MOST_ROW_BYTES)
    files, problems = checked_files(package, claimed, most_bytes)
    problems += [*arithmetic_problems(claimed), *_reward_problems(claimed, files.get(REWARD))]
    sentence = (
        f"It is intact, and its arithmetic holds: party '{claimed.party}', deal '{claimed.deal}', "
        f"scenario '{claimed.scenario}'."
    )
    if problems:
        sentence = f"It does NOT pass. {' '.join(problems)} Ask the host for it again."
    if claimed.written_by != __version__:
        sentence += (
            f" Another release of bbshare wrote it, so its guide and {READABLE} were not checked: "
            f"go by {STATEMENT}."
        )
    return Finding(package.place, not problems, sentence, {claimed.party: claimed.sent_files})


def _reward_problems(claimed: Statement, content: bytes | None) -> Iterator[str]:
    if claimed.has_rows and content is not None:
        try:
            yield from _table_problems(claimed, csv_rows(content))
        except csv.Error:
            yield f"{REWARD} is not a table."
    elif claimed.has_rows:
        yield f"It lacks {REWARD}."
    elif content is not None:
        yield f"It holds {REWARD}, but its statement says that it has no rows."


def _table_problems(claimed: Statement, rows: Iterator[list[str]]) -> Iterator[str]:
    width, ids = len(next(rows, [])), []
    for line, row in enumerate(rows, 2):
        if len(row) != width or not _are_probabilities(row[1:]):
            yield f"Line {line:,} of {REWARD} is not an id with probabilities that sum to 1."
            return
        ids.append(row[0])
    if len(ids) != claimed.reward_rows:
        yield f"{REWARD} has {len(ids):,} rows, but the statement gives {claimed.reward_rows:,}."
    # A leading apostrophe may be part of an id, or may have been added to disarm a formula.
    ids = [case for case in ids if not case.startswith("'")]
    if len(set(ids)) < len(ids):
        yield f"{REWARD} repeats a case."
    elif reward_order(ids, claimed.seed).tolist() != list(range(len(ids))):
        yield f"The cases in {REWARD} are not in the order that the seed {claimed.seed} gives."


def _are_probabilities(cells: list[str]) -> bool:
    try:
        values = list(map(float, cells))
        return abs(fsum(values) - 1) <= _SUM_TOLERANCE and min(values) >= 0
    except (ValueError, OverflowError):
        return False
