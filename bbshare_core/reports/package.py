"""One party's package: its reward rows, a guide to them, its own statement, and checksums.

A package holds no labels, and names other parties only in this party's transfers.
"""

import io
import zipfile
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, model_validator

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import Rounding, ledger_of
from bbshare_core.deal.money import MAX_DIGITS, money_in
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.deal.terms import MAX_PRICE, Terms
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.html import render
from bbshare_core.reports.reward_file import reward_of
from bbshare_core.reports.summary import basis_text
from bbshare_core.storage.file_store import Digest, sha256
from bbshare_core.storage.versioned import Document
from bbshare_core.version import __version__

REWARD = "reward.csv"
STATEMENT = "statement.json"
READABLE = "statement.html"
CHECKSUMS = "SHA256SUMS"
GUIDE = ("how-to-train.txt", "train_sklearn.py", "train_pytorch.py")

_Amount = Annotated[
    Decimal,
    Field(gt=-(10**16), lt=10**16, decimal_places=12),
    PlainSerializer(lambda amount: f"{amount:f}", when_used="json"),  # never with an exponent
]


class Statement(Document):
    """What one party gets and pays, as stored in statement.json.

    Version 2 adds the free part and the host's fee, and its package holds the `GUIDE`. Version 3
    adds the budget and the currency's digits, and rounds net payoffs. Version 4 adds the digests of
    the files that this party sent.
    """

    format: str = "bbshare package"
    version: int = 4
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
    pays: _Amount
    receives: _Amount
    net_payoff: _Amount
    transfers: dict[str, _Amount]  # by the other party; negative where this party sends
    free: float = 1.0
    host_fee: _Amount = Decimal(0)  # this party's part of it
    budget: _Amount | None = None
    unspent: _Amount | None = None
    digits: int | None = None  # of the currency's minor unit
    rounding: Rounding = "net payoffs"
    sent_files: tuple[Digest, ...] = ()  # several for a merged party, and none if they are unknown

    @model_validator(mode="after")
    def _require_usable_money(self) -> Self:
        Terms(price=self.price, currency=self.currency, free=self.free, digits=self.digits)
        return self

    @classmethod
    def upgrade(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Before version 3, only the way in which amounts are written shows their digits."""
        if version == 2:
            digits = min(len(str(fields["pays"]).partition(".")[2]), MAX_DIGITS)
            fields |= {"rounding": "payments", "digits": digits if fields["currency"] else None}
        return fields


def statement_of(
    deal: Deal, settlement: Settlement, party: int, rounding: Rounding = "net payoffs"
) -> Statement:
    """Return the statement of the party at position `party`."""
    ledger, terms = ledger_of(settlement, rounding), settlement.terms
    ensemble, name = settlement.contributions.ensemble, settlement.parties[party]
    budget = unspent = None
    if rounding == "net payoffs" and terms.budgets.get(name, "max") != "max":
        units = terms.money.whole_units(min(settlement.budgets[party], MAX_PRICE))
        budget = Decimal(int(units)).scaleb(-ledger.decimals)
        spent = -ledger.net[party] if terms.derives_payments else ledger.paid[party]
        unspent = budget - max(spent, Decimal(0))
    return Statement(
        deal=deal.name,
        scenario=deal.active,
        party=name,
        input_digest=input_digest(settlement),
        method=basis_text(settlement),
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
        transfers=ledger.transfers_of(name),
        free=terms.free,
        host_fee=ledger.fees[party],
        budget=budget,
        unspent=unspent,
        digits=ledger.decimals if terms.currency else None,
        rounding=rounding,
        sent_files=deal.sent_files.get(name, ()),
    )


def readable_statement(statement: Statement) -> bytes:
    """Return statement.html. Verification compares it byte for byte, so it must not change."""
    money = money_in(statement.currency, statement.price, statement.digits)
    return render("statement.html", s=statement, money=money)


def guide_files() -> dict[str, bytes]:
    """Return the guide to training on the rows. Verification compares it like statement.html."""
    folder = Path(__file__).with_name("guide")
    return {name: (folder / name).read_text("utf-8").encode() for name in GUIDE}


def package_bytes(deal: Deal, party: int) -> bytes:
    """Return one party's zip file under the current scenario. The bytes are reproducible.

    `party` is its position in `deal.in_force`.
    """
    deal = deal.in_force
    settlement = settle(deal.source, deal.terms)
    statement = statement_of(deal, settlement, party)
    files = {READABLE: readable_statement(statement), STATEMENT: statement.to_bytes()}
    if ensemble := settlement.contributions.ensemble:
        files[REWARD] = reward_of(settlement, ensemble, party).to_bytes()
        files |= guide_files()
    return zip_bytes(files | {CHECKSUMS: checksums(files)})


def checksums(files: dict[str, bytes]) -> bytes:
    """Return the files' checksums, in the format that `sha256sum` checks."""
    return "".join(f"{sha256(files[name])}  {name}\n" for name in sorted(files)).encode()


def changed_files(files: dict[str, bytes], listed: bytes) -> list[str]:
    """Return the names of the files whose checksum is not among the `listed` ones."""
    lines = listed.splitlines(keepends=True)
    return [name for name in files if checksums({name: files[name]}) not in lines]


def zip_bytes(files: dict[str, bytes]) -> bytes:
    """Return a zip archive of `files`, without timestamps, so that the bytes are reproducible."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            # Digits compress little better at the default level, which takes five times as long.
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
