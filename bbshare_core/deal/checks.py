"""The seven fairness checks, each computed from an allocation's own numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.deal.allocation import SLACK, Allocation
from bbshare_core.valuation.votes import TIE, is_top

Status = Literal["holds", "fails", "n/a"]

_PROBE = 1e-3  # the rise in one payment that is used to test monotonicity


class CheckText(NamedTuple):
    """The words that pages and documents use for a check."""

    title: str
    meaning: str
    exemption: str = ""  # why the check may not apply


CHECKS = {
    "shapley_fairness": CheckText(
        "Shapley fairness", "Free rewards, and gains from trade, are in proportion to shares."
    ),
    "payment_rationality": CheckText(
        "Payment rationality", "What a party buys is worth at least what it pays."
    ),
    "weak_efficiency": CheckText(
        "Weak efficiency", "Some party gets the whole ensemble without paying."
    ),
    "payoff_balance": CheckText(
        "Payoff balance", "All money paid for rows reaches the other parties."
    ),
    "dummy_payment": CheckText(
        "Dummy payment",
        "A party that contributes nothing gets just what it pays for.",
        "No share is 0.",
    ),
    "semi_symmetry": CheckText(
        "Semi-symmetry",
        "Equal shares give equal utilities, whatever each pays.",
        "No two shares are equal.",
    ),
    "strict_monotonicity": CheckText(
        "Strict monotonicity",
        "When one party pays more, every party with a share gains.",
        "Nobody can pay more.",
    ),
}


@dataclass(frozen=True)
class Check:
    """The result of one fairness check."""

    status: Status
    deviation: float = 0.0  # the largest departure from the rule, as a fraction of the price
    parties: tuple[str, ...] = ()  # the parties that fail it or, if none does, those it applies to
    reason: str = ""  # a sentence, if it fails because the terms were chosen so


def run_checks(
    parties: Sequence[str], allocation: Allocation, raised: Allocation | None
) -> dict[str, Check]:
    """Return the result of each check, by its key in `CHECKS`.

    `raised` is the same deal after one party pays a little more, or None if nobody can.
    """
    a = allocation
    everyone = np.ones(len(parties), dtype=bool)

    def judge(deviations: Floats, concerned: Bools, faulty: Bools | None = None) -> Check:
        if not concerned.any():
            return Check("n/a")
        faulty = concerned & (~(deviations <= SLACK) if faulty is None else faulty)
        named = np.flatnonzero(faulty if faulty.any() else concerned).tolist()
        status: Status = "fails" if faulty.any() else "holds"
        return Check(status, float(deviations[concerned].max()), tuple(parties[i] for i in named))

    gains = a.bought_rewards + a.net_payoffs
    unfair = np.maximum(_disproportion(a.base_rewards, a.shares), _disproportion(gains, a.shares))
    shortfall = np.abs(1 - a.rewards) + a.payments
    dummy = np.maximum(np.abs(a.utilities), np.abs(a.bought_rewards - a.payments))
    equal = np.abs(a.shares[:, None] - a.shares) <= TIE
    unequal = (np.abs(a.utilities[:, None] - a.utilities) * equal).max(axis=1)
    checks = {
        "shapley_fairness": judge(unfair, everyone),
        "payment_rationality": judge(np.maximum(a.payments - a.bought_rewards, 0), everyone),
        "weak_efficiency": judge(shortfall, is_top(-shortfall)),
        "payoff_balance": judge(np.full(len(parties), abs(a.net_payoffs.sum())), everyone),
        "dummy_payment": judge(dummy, a.shares <= TIE),
        "semi_symmetry": judge(unequal, equal.sum(axis=1) > 1),
        "strict_monotonicity": Check("n/a"),
    }
    if raised is not None:
        rise = raised.utilities - a.utilities
        # Leave out parties whose expected rise is too small to tell from rounding error.
        visible = a.shares * (raised.payments - a.payments).max() > 1e-14
        checks["strict_monotonicity"] = judge(np.maximum(-rise, 0), visible, ~(rise > 1e-15))
    return checks


def nudge(allocation: Allocation) -> Floats | None:
    """Return a small extra payment (parties,) for the party that is furthest below its maximum.

    The result is None if every party already pays its maximum.
    """
    room = allocation.max_payments - allocation.payments
    if room.max() <= SLACK:
        return None
    extra = np.zeros(len(room))
    extra[room.argmax()] = min(room.max(), _PROBE)
    return extra


def _disproportion(values: Floats, shares: Floats) -> Floats:
    """Return how far each value is from its proportional share of the total."""
    return np.abs(values - shares * float(values.sum() / shares.sum()))
