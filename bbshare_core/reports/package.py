"""One party's package: its reward rows, its own statement, and their checksums.

It names other parties only as the other end of this party's transfers, and holds no labels.
"""

import io
import zipfile
from decimal import Decimal

from bbshare_core.arrays import Ints
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.money import money_in
from bbshare_core.deal.rewards import reward_order
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.html import render
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.reports.summary import method_text
from bbshare_core.reports.tables import ensemble_rows
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.versioned import Document
from bbshare_core.version import __version__

REWARD, STATEMENT, READABLE, CHECKSUMS = (
    "reward.csv",
    "statement.json",
    "statement.html",
    "SHA256SUMS",
)


class Statement(Document):
    format: str = "bbshare package"
    version: int = 1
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
    has_rows: bool  # False where the shares were typed, so that there are no predictions to give
    pays: Decimal
    receives: Decimal
    net_payoff: Decimal
    transfers: dict[str, Decimal]  # by the other party; negative where this party sends


def statement_of(deal: Deal, settlement: Settlement, party: int) -> Statement:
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
    )


def readable_statement(statement: Statement) -> bytes:
    return render(
        "statement.html", s=statement, money=money_in(statement.currency, statement.price)
    )


def reward_cases(settlement: Settlement, case_ids: tuple[str, ...], party: int) -> Ints:
    return reward_order(case_ids, settlement.terms.seed)[: settlement.reward_rows[party]]


def package_bytes(deal: Deal, party: int) -> bytes:
    """The zip for one party, under the scenario in hand. The same deal gives the same bytes."""
    settlement = settle(deal.source, deal.terms)
    statement = statement_of(deal, settlement, party)
    files = {READABLE: readable_statement(statement), STATEMENT: statement.to_bytes()}
    if ensemble := settlement.contributions.ensemble:
        cases = reward_cases(settlement, ensemble.predictions.case_ids, party)
        files[REWARD] = csv_bytes(ensemble_rows(ensemble, cases))
    return zip_bytes(files | {CHECKSUMS: checksums(files)})


def checksums(files: dict[str, bytes]) -> bytes:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()


def zip_bytes(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
