"""All that one party is told of a scenario, on its page or on its offer sheet.

An `Offer` holds only finished figures and sentences, so no template can reach the deal behind it.
"""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from bbshare_core.assurance.intervals import share_intervals
from bbshare_core.assurance.standing import standing
from bbshare_core.assurance.standing_text import SKILL_MEANING, share_reason
from bbshare_core.deal.agreement import PASSING_ON, Agreement
from bbshare_core.deal.goals import row_prices
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.money import Money
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.jobs.deal_gains import DealGains
from bbshare_core.negotiation.own_gain import OwnGain, own_gain
from bbshare_core.reports.file_names import numbered_file_name
from bbshare_core.reports.html import render
from bbshare_core.reports.summary import basis_text


@dataclass(frozen=True)
class Line:
    """What every party knows of one party. The amounts are those of the ledger."""

    party: str
    share: float
    rows: int
    pays: Decimal
    net_payoff: Decimal


@dataclass(frozen=True)
class Offer:
    """A scenario as it concerns one party."""

    deal: str
    scenario: str
    own: Line
    lines: tuple[Line, ...]
    money: Money
    price: float
    free: float
    cases: int
    free_rows: int
    row_price: str  # what one more row costs this party
    receives: Decimal
    fee: Decimal  # its part of the host's
    transfers: dict[str, Decimal]  # by the other party; negative where this one sends
    reinvests: bool
    is_baseline: bool  # if so, `free` and `row_price` do not describe its rows
    method: str
    seed: int
    why: tuple[str, ...]  # paragraphs on its share
    gain: OwnGain | None
    particulars: dict[str, str]  # by heading
    clauses: tuple[str, ...]
    sent_files: tuple[str, ...]  # the digests of its own files


def offer_of(gains: DealGains, party: str) -> Offer:
    """Return the active scenario of `gains.deal`, for the party with this name."""
    deal = gains.deal
    settlement, terms = settle(deal.source, deal.terms), deal.terms
    ledger, own = ledger_of(settlement), settlement.parties.index(party)
    shares, rows = settlement.shares.tolist(), settlement.reward_rows.tolist()
    lines = tuple(map(Line, settlement.parties, shares, rows, ledger.paid, ledger.net))
    return Offer(
        deal=deal.name,
        scenario=deal.active,
        own=lines[own],
        lines=lines,
        money=terms.money,
        price=terms.price,
        free=terms.free,
        cases=deal.source.cases,
        free_rows=int(settlement.free_rows[own]),
        row_price=_row_price(terms.money, row_prices(settlement)[own]),
        receives=ledger.received[own],
        fee=ledger.fees[own],
        transfers=ledger.transfers_of(party),
        reinvests=terms.derives_payments,
        is_baseline=terms.scheme == "baseline",
        method=basis_text(settlement),
        seed=terms.seed,
        why=_why(settlement, own),
        gain=own_gain(gains, party, rows[own]),
        particulars=_particulars(deal.agreement),
        clauses=deal.agreement.clauses,
        sent_files=deal.sent_files.get(party, ()),
    )


def offer_sheet(offer: Offer) -> bytes:
    """Return the offer as one self-contained HTML page. It holds no reward row."""
    return render("offer_sheet.html", o=offer, today=date.today())


def offer_name(position: int, party: str) -> str:
    """Return the file name of a party's offer sheet."""
    return f"{numbered_file_name(position, party)}-offer.html"


def _row_price(money: Money, amount: float) -> str:
    """Three decimals would look like thousands to a reader who writes a decimal comma."""
    finer = money.finer(amount)
    return replace(finer, decimals=4 if finer.decimals == 3 else finer.decimals)(amount)


def _why(settlement: Settlement, own: int) -> tuple[str, ...]:
    if not (ensemble := settlement.contributions.ensemble):
        return ("The host typed the shares in. They were not measured from predictions here.",)
    low, high = share_intervals(ensemble).shares[own]
    noun = "measured share" if settlement.is_agreed else "share"
    measured = (
        f"Your {noun} is {ensemble.shares[own]:.1%}, with a 95% interval of {low:.1%} to "
        f"{high:.1%}. It comes from the method '{ensemble.method.name}'."
    )
    if settlement.is_agreed:
        measured = f"The host entered the shares that apply as agreed ones. {measured}"
    found = standing(ensemble.predictions)
    if found is None or ensemble.method.name != "skill":  # otherwise the reason gives the rule
        measured += f" {ensemble.method.definition.rule}"
    if found is None:
        return (measured,)
    return measured, f"{share_reason(found, ensemble, own, noun)} {SKILL_MEANING}"


def _particulars(agreement: Agreement) -> dict[str, str]:
    due = agreement.due
    given = {
        "Host": agreement.host,
        "Task": agreement.task,
        "Due": f"{due.day} {due:%B %Y}" if due else "",
        "Passing rows on": PASSING_ON.get(agreement.passing_on or "", ""),
    }
    return {heading: text for heading, text in given.items() if text}
