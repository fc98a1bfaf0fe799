"""One party's package: its reward rows, a guide to them, its own statement, and checksums.

A package holds no labels, and names other parties only in this party's transfers.
"""

import io
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.money import money_in
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.html import render
from bbshare_core.reports.spreadsheet import Row, csv_bytes
from bbshare_core.reports.summary import method_text
from bbshare_core.reports.tables import ensemble_rows
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.versioned import Document
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.version import __version__

REWARD = "reward.csv"
STATEMENT = "statement.json"
READABLE = "statement.html"
CHECKSUMS = "SHA256SUMS"
GUIDE = ("how-to-train.txt", "train_sklearn.py", "train_pytorch.py")


class Statement(Document):
    """What one party gets and pays, as stored in statement.json.

    Version 2 adds the free part and the host's fee, and its package holds the `GUIDE`.
    """

    format: str = "bbshare package"
    version: int = 2
    written_by: str = __version__
    deal: str
    scenario: str
    party: str
    input_digest: str
    method: str
    seed: int
    price: float
    currency: str | None
    cases: int
    share: float
    free_rows: int
    reward_rows: int
    has_rows: bool  # False for typed shares, which come without predictions
    pays: Decimal
    receives: Decimal
    net_payoff: Decimal
    transfers: dict[str, Decimal]  # by the other party; negative where this party sends
    free: float = 1.0
    host_fee: Decimal = Decimal(0)  # this party's part of it


def statement_of(deal: Deal, settlement: Settlement, party: int) -> Statement:
    """Return the statement of the party at position `party`."""
    ledger, terms, name = ledger_of(settlement), settlement.terms, settlement.parties[party]
    ensemble = settlement.contributions.ensemble
    return Statement(
        deal=deal.name,
        scenario=deal.active,
        party=name,
        input_digest=input_digest(settlement),
        method=method_text(ensemble.method if ensemble else None),
        seed=terms.seed,
        price=terms.price,
        currency=terms.currency,
        cases=settlement.contributions.cases,
        share=float(settlement.shares[party]),
        free_rows=int(settlement.free_rows[party]),
        reward_rows=int(settlement.reward_rows[party]),
        has_rows=ensemble is not None,
        pays=ledger.paid[party],
        receives=ledger.received[party],
        net_payoff=ledger.net[party],
        transfers={t.payee: -t.amount for t in ledger.transfers if t.payer == name}
        | {t.payer: t.amount for t in ledger.transfers if t.payee == name},
        free=terms.free,
        host_fee=ledger.fees[party],
    )


def readable_statement(statement: Statement) -> bytes:
    """Return statement.html. Verification compares it byte for byte, so it must not change."""
    money = money_in(statement.currency, statement.price)
    return render("statement.html", s=statement, money=money)


def guide_files() -> dict[str, bytes]:
    """Return the guide to training on the rows. Verification compares it like statement.html."""
    folder = Path(__file__).with_name("guide")
    return {name: (folder / name).read_text("utf-8").encode() for name in GUIDE}


def reward_table(settlement: Settlement, ensemble: Ensemble, party: int) -> Iterator[Row]:
    """Return the rows of the party's reward.csv, starting with the header."""
    order = reward_order(ensemble.predictions.case_ids, settlement.terms.seed)
    return ensemble_rows(ensemble, order[: settlement.reward_rows[party]])


def package_bytes(deal: Deal, party: int) -> bytes:
    """Return one party's zip file under the current scenario. The bytes are reproducible."""
    settlement = settle(deal.source, deal.terms)
    statement = statement_of(deal, settlement, party)
    files = {READABLE: readable_statement(statement), STATEMENT: statement.to_bytes()}
    if ensemble := settlement.contributions.ensemble:
        files[REWARD] = csv_bytes(reward_table(settlement, ensemble, party))
        files |= guide_files()
    return zip_bytes(files | {CHECKSUMS: checksums(files)})


def checksums(files: dict[str, bytes]) -> bytes:
    """Return the files' checksums, in the format that `sha256sum` checks."""
    return "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()


def zip_bytes(files: dict[str, bytes]) -> bytes:
    """Return a zip archive of `files`, without timestamps, so that the bytes are reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
