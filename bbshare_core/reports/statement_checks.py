"""The relations that hold between the figures of any one statement, whatever its deal."""

from collections.abc import Iterator
from decimal import Decimal

from bbshare_core.deal.allocation import SLACK
from bbshare_core.deal.money import Money, money_in
from bbshare_core.reports.package import Statement
from bbshare_core.valuation.predictions import MAX_CASES

_ROUNDED_UNITS = 2  # one for rounding a payment, and one for a budget with a fraction of a unit
_HALF_ROW = 0.5 + 1e-6


def arithmetic_problems(statement: Statement) -> list[str]:
    """Return a sentence on each way in which a statement contradicts itself."""
    money = money_in(statement.currency, statement.price, statement.digits)
    return list(_impossible_figures(statement, money)) or [
        *_balance_problems(statement, money),
        *_budget_problems(statement, money),
        *_row_problems(statement, money),
    ]


def _impossible_figures(s: Statement, money: Money) -> Iterator[str]:
    if not 0 <= s.share <= 1:
        yield f"Its share of {s.share:g} is not between 0 and 1."
    if not (0 <= s.free_rows <= s.reward_rows <= s.cases and 0 < s.cases <= MAX_CASES):
        yield (
            f"No deal gives {s.free_rows:,} free rows in a reward of {s.reward_rows:,} rows out of "
            f"{s.cases:,} cases."
        )
    totals = [s.pays, s.receives, s.host_fee, s.budget or Decimal(0), s.unspent or Decimal(0)]
    if min(totals) < 0:
        yield "A payment, receipt, fee or budget in it is negative."
    if any(amount.scaleb(money.decimals) % 1 for amount in (*totals, *s.transfers.values())):
        yield "An amount in it has a fraction of the smallest unit of money."


def _balance_problems(s: Statement, money: Money) -> Iterator[str]:
    net = money(s.net_payoff)
    if s.receives - s.pays != s.net_payoff:
        yield f"It receives {money(s.receives)} and pays {money(s.pays)}, which does not net {net}."
    if (total := sum(s.transfers.values())) != s.net_payoff:
        yield f"Its transfers add up to {money(total)}, and not to its net payoff of {net}."
    elif s.party in s.transfers or any(x * s.net_payoff <= 0 for x in s.transfers.values()):
        yield "It has a transfer that its net payoff does not call for."


def _budget_problems(s: Statement, money: Money) -> Iterator[str]:
    if s.budget is None or s.unspent is None:
        if s.budget != s.unspent:
            yield "It gives only one of its budget and what is unspent."
        return
    # While parties reinvest, which needs the whole free part, a budget limits net spending.
    spendings = [s.pays, max(-s.net_payoff, Decimal(0))] if s.free == 1 else [s.pays]
    if s.budget - s.unspent not in spendings:
        yield f"What it spends does not leave {money(s.unspent)} of a budget of {money(s.budget)}."


def _row_problems(s: Statement, money: Money) -> Iterator[str]:
    """A statement does not name its scheme, so its rows may follow either of the two."""
    row_price, bought = s.price / s.cases, s.reward_rows - s.free_rows
    # The top share is unknown, but it is at most this party's or all that the others hold.
    least = 1.0 if s.share == 1 else s.free * s.share / max(s.share, 1 - s.share)
    most = 1.0 if s.share == 1 else s.free if s.share else 0.0
    row_prices = []
    if least * s.cases - _HALF_ROW <= s.free_rows <= most * s.cases + _HALF_ROW:
        row_prices.append(row_price * (1 - s.share))
    if s.free == 1 and abs(s.free_rows - s.share * s.cases) <= _HALF_ROW:  # the baseline
        row_prices.append(row_price)
    slack = _ROUNDED_UNITS * 10**-money.decimals + SLACK * s.price
    if not row_prices:
        yield f"A share of {s.share:.2%} cannot earn {s.free_rows:,} free rows of {s.cases:,}."
    elif all(abs(float(s.pays) - bought * each) > each + slack for each in row_prices):
        yield (
            f"It pays {money(s.pays)} for {bought:,} bought rows, but at its share and the price "
            f"they cost about {money(bought * row_prices[0])}."
        )
