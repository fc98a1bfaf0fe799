"""All the documents that the host hands over."""

from collections.abc import Callable
from functools import partial

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.reports.package import package_bytes
from bbshare_core.reports.spreadsheet import Row, csv_bytes, xlsx_bytes
from bbshare_core.reports.tables import ledger_sheets
from bbshare_core.reports.term_sheet import term_sheet

PACKAGES = "packages"


def documents(deal: Deal) -> dict[str, Callable[[], bytes]]:
    """Return, by file name, a function that makes each document when it is called."""

    def sheets() -> dict[str, list[Row]]:
        return ledger_sheets(settle(deal.source, deal.terms))

    shared: dict[str, Callable[[], bytes]] = {
        "term-sheet.html": partial(term_sheet, deal),
        "ledger.xlsx": lambda: xlsx_bytes(sheets()),
        "ledger.csv": lambda: csv_bytes(sheets()["Ledger"]),
        "transfers.csv": lambda: csv_bytes(sheets()["Transfers"]),
    }
    return shared | {
        f"{PACKAGES}/{package_name(deal, party)}": partial(package_bytes, deal, party)
        for party in range(len(deal.source.parties))
    }


def package_name(deal: Deal, party: int) -> str:
    """Return the file name of the package of the party at position `party`.

    It starts with a number, which keeps apart names that differ only in case or punctuation.
    """
    return f"{party + 1:02}-{safe_file_name(deal.source.parties[party])}.zip"
