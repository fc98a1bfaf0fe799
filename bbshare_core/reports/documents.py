"""All the documents that the host hands over."""

from collections.abc import Callable
from functools import partial

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.reports.file_names import numbered_file_name
from bbshare_core.reports.package import CHECKSUMS, checksums, package_bytes
from bbshare_core.reports.spreadsheet import Row, csv_bytes, xlsx_bytes
from bbshare_core.reports.tables import ledger_sheets
from bbshare_core.reports.term_sheet import term_sheet

PACKAGES = "packages"
TERM_SHEET = "term-sheet.html"
WORKBOOK = "ledger.xlsx"
CSV_FILES = {"ledger.csv": "Ledger", "transfers.csv": "Transfers"}  # {name: the workbook's sheet}
SHARED = (TERM_SHEET, WORKBOOK, *CSV_FILES)


def documents(deal: Deal) -> dict[str, Callable[[], bytes]]:
    """Return, by file name, a function that makes each document when it is called.

    An agreed scenario's documents are made from the deal as it was agreed.
    """
    deal = deal.in_force

    def sheets() -> dict[str, list[Row]]:
        return ledger_sheets(settle(deal.source, deal.terms))

    def table(title: str) -> bytes:
        return csv_bytes(sheets()[title])

    return {
        TERM_SHEET: partial(term_sheet, deal),
        WORKBOOK: lambda: xlsx_bytes(sheets()),
        **{name: partial(table, title) for name, title in CSV_FILES.items()},
        **{
            f"{PACKAGES}/{package_name(deal, party)}": partial(package_bytes, deal, party)
            for party in range(len(deal.source.parties))
        },
    }


def export_files(deal: Deal) -> dict[str, Callable[[], bytes]]:
    """Return `documents`, followed by the checksums of those that have none of their own."""
    makers = documents(deal)
    shared = {name: makers[name]() for name in SHARED}
    shared[CHECKSUMS] = checksums(shared)
    return makers | {name: partial(shared.__getitem__, name) for name in shared}


def package_name(deal: Deal, party: int) -> str:
    """Return the file name of the package of the party at position `party`."""
    return f"{numbered_file_name(party, deal.in_force.source.parties[party])}.zip"
