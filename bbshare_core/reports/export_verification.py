"""Checking that an export is complete, and that all of it comes from one scenario of a deal."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from decimal import Decimal
from math import isclose
from pathlib import Path
from typing import IO

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import Rounding, ledger_of
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import InputError, listing
from bbshare_core.reports.bundle import Bundle, open_bundle
from bbshare_core.reports.documents import CSV_FILES, PACKAGES, SHARED, TERM_SHEET, WORKBOOK
from bbshare_core.reports.fingerprints import agreement_digest, input_digest
from bbshare_core.reports.package import CHECKSUMS, STATEMENT, Statement, changed_files
from bbshare_core.reports.spreadsheet import Row
from bbshare_core.reports.tables import ledger_sheets
from bbshare_core.reports.verification import (
    MAX_TEXT_BYTES,
    first_wrong_line,
    most_reward_bytes,
    read_statement,
    settlement_for,
    statement_differences,
    verify_bundle,
)
from bbshare_core.storage.npz import open_zip


@dataclass(frozen=True)
class Finding:
    """What was found about a package, or about an export as a whole."""

    place: str
    passes: bool
    sentence: str
    # The digests of the files that were sent, for each party that the finding is about.
    sent_files: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def verify(deal: Deal, source: Path | IO[bytes], place: str) -> list[Finding]:
    """Check a package or a whole export, zipped or not. The last finding is about all of it."""
    refuse_single_document(place)
    with open_bundle(source, place) as bundle:
        names = packages_in(bundle)
        if STATEMENT not in bundle and (names or any(name in bundle for name in SHARED)):
            return _verify_export(deal, bundle, names)
        verdict = verify_bundle(deal, bundle)
    sent_files = {verdict.party: verdict.sent_files}
    return [Finding(place, not verdict.problems, verdict.sentence, sent_files)]


def refuse_single_document(place: str) -> None:
    """Raise an `InputError` if `place` is named like one file of a package or an export."""
    if place.lower().endswith((".html", ".csv", ".xlsx", ".json")):
        fix = "Give the zip of all documents, the folder of an export, or a party's package."
        raise InputError(place, "a single document cannot be checked.", fix)


def packages_in(export: Bundle) -> list[str]:
    """Return the names of the packages in an export."""
    return [name for name in export if re.fullmatch(rf"{PACKAGES}/[^/]+\.zip", name)]


def _verify_export(deal: Deal, export: Bundle, names: list[str]) -> list[Finding]:
    statements = {}
    for name in names:
        with suppress(InputError), _open_package(deal, export, name) as package:
            statements[name] = read_statement(package)
    deals = deal.each_in_force()
    scenario = _scenario_of(deals, list(statements.values()))
    findings = {name: _check_package(deal, scenario, export, name) for name in names}
    deal = deals[scenario]
    statements = {name: x for name, x in statements.items() if x.party in deal.source.parties}
    problems = [*_package_problems(deal, statements)]
    if failing := [name for name, finding in findings.items() if not finding.passes]:
        problems.append(f"Not every package passes: see {listing(failing)}.")
    problems += _document_problems(deal, export, next(iter(statements.values()), None))
    sentence = f"The export is complete, and all of it follows the scenario '{scenario}'."
    if problems:
        sentence = (
            f"It is NOT a whole export of the scenario '{scenario}', which comes closest. "
            f"{' '.join(problems)} Export it again before sending any part of it."
        )
    sent_files = {party: deal.sent_files.get(party, ()) for party in deal.source.parties}
    return [*findings.values(), Finding(export.place, not problems, sentence, sent_files)]


def _open_package(deal: Deal, export: Bundle, name: str) -> AbstractContextManager[Bundle]:
    content = export.read(name, most_reward_bytes(deal))
    return open_bundle(io.BytesIO(content), name)


def _scenario_of(deals: Mapping[str, Deal], statements: list[Statement]) -> str:
    """Return the scenario that the most statements follow, or of several the one that they name."""
    named = Counter(statement.scenario for statement in statements)

    def merit(name: str) -> tuple[int, int]:
        return sum(not statement_differences(deals[name], each) for each in statements), named[name]

    return max(deals, key=merit)


def _check_package(deal: Deal, scenario: str, export: Bundle, name: str) -> Finding:
    place = str(Path(export.place, name))
    try:
        with _open_package(deal, export, name) as package:
            verdict = verify_bundle(deal, package, scenario)
    except InputError as error:
        return Finding(place, False, f"{error.cause} {error.fix}")
    if verdict.problems or verdict.scenario == scenario:
        return Finding(place, not verdict.problems, verdict.sentence)
    return Finding(place, False, f"It is from '{verdict.scenario}', and NOT '{scenario}'.")


def _package_problems(deal: Deal, statements: dict[str, Statement]) -> Iterator[str]:
    parties = deal.source.parties
    counts = Counter(statement.party for statement in statements.values())
    if missing := [party for party in parties if not counts[party]]:
        yield f"It has no package for {listing(missing)}."
    if repeated := [party for party in parties if counts[party] > 1]:
        yield f"It has more than one package for {listing(repeated)}."
    for name, statement in statements.items():
        if not name.startswith(f"{PACKAGES}/{parties.index(statement.party) + 1:02}-"):
            yield f"{name} holds the package of '{statement.party}', which has another name."
    if len({statement.rounding for statement in statements.values()}) > 1:
        yield "Its packages come from releases of bbshare that round differently."


def _document_problems(deal: Deal, export: Bundle, sample: Statement | None) -> Iterator[str]:
    """`sample` is one of the export's statements, which shows how its amounts were rounded."""
    settlement = settlement_for(deal, sample) if sample else settle(deal.source, deal.terms)
    rounding = sample.rounding if sample else "net payoffs"
    is_current = rounding == "net payoffs"  # older exports have no checksums and no particulars
    wanted = (*SHARED, CHECKSUMS) if is_current else SHARED
    files = {name: export.read(name, MAX_TEXT_BYTES) for name in wanted if name in export}
    if missing := [name for name in wanted if name not in files]:
        yield f"It lacks {listing(missing)}."
    listed = files.pop(CHECKSUMS, None)
    if listed is not None and (changed := changed_files(files, listed)):
        yield f"The checksum does not match for {listing(changed)}."
    sheets = ledger_sheets(settlement, rounding)
    for name, title in CSV_FILES.items():
        if name in files and (line := first_wrong_line(files[name], sheets[title])):
            yield f"{name} differs from the deal at line {line:,}."
    if WORKBOOK in files and not _workbook_holds(files[WORKBOOK], sheets):
        yield f"{WORKBOOK} differs from the deal."
    if TERM_SHEET in files:
        page = files[TERM_SHEET].decode(errors="replace")
        if not _term_sheet_states(page, settlement, rounding):
            yield f"{TERM_SHEET} gives other inputs, rows or amounts than the deal."
        if is_current and agreement_digest(deal.agreement) not in page:
            yield f"{TERM_SHEET} gives another host, task, due date or clause than the deal."


def _workbook_holds(content: bytes, sheets: dict[str, list[Row]]) -> bool:
    from bbshare_core.tables.workbook import check_sheet_sizes, read_sheets

    try:
        with open_zip(io.BytesIO(content), WORKBOOK, "a workbook", MAX_TEXT_BYTES) as archive:
            check_sheet_sizes(WORKBOOK, archive, are_cases=False)
        found = read_sheets(WORKBOOK, content)
        return found.keys() == sheets.keys() and all(
            _same_value(*cells)
            for title, rows in sheets.items()
            for pair in zip(found[title], rows, strict=True)
            for cells in zip(*pair, strict=True)
        )
    except (InputError, ValueError):
        return False


def _same_value(text: str, wanted: object) -> bool:
    if isinstance(wanted, int | float | Decimal):
        slack = 1e-7 if isinstance(wanted, float) else 0  # only shares are floats
        return isclose(float(text), float(wanted), rel_tol=1e-15, abs_tol=slack)
    return text == wanted


def _term_sheet_states(page: str, settlement: Settlement, rounding: Rounding) -> bool:
    """Its wording changes between releases, so only its digest and its tables are compared."""
    ledger, money = ledger_of(settlement, rounding), settlement.terms.money
    lines = {
        tuple(html.unescape(re.sub("<[^<>]*>", "", cell)).strip() for cell in row.split("</td>"))
        for row in page.split("<tr>")
    }
    wanted = [
        (name, f"{rows:,}", money(paid), money(net, signed=True))
        for name, rows, paid, net in zip(
            ledger.parties, settlement.reward_rows, ledger.paid, ledger.net, strict=True
        )
    ]
    transfers = [(each.payer, each.payee, money(each.amount)) for each in ledger.transfers]
    return input_digest(settlement) in page and all(
        any(line[0] == first.strip() and {x.strip() for x in rest} <= set(line) for line in lines)
        for first, *rest in (*wanted, *transfers)
    )
