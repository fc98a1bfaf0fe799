"""The plan: how many more rows each party supplies for its target share, and at what rate after."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, check_known, check_range, listing
from bbshare_core.rates.bayes.limiting_game import equalising_rates, has_limit
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.planning_game import (
    MAX_COUNT,
    counts_for_total,
    marginal_rates,
    planning_values,
    smallest_top_up,
)

_FAR = 20  # a plan for more than this many times today's rows gets a warning


@dataclass(frozen=True, eq=False)
class Standing:
    """Each party's rows so far and the information in one of them. A plan needs nothing else."""

    parties: tuple[str, ...]
    fisher: Floats  # (parties, k, k), of one row
    prior: Normal
    counts: Ints

    def shares_at(self, counts: Ints) -> Floats:
        """Return the shares (parties,) that the parties would have with `counts` rows.

        They are the planning game's Shapley values over their sum, or all 0 without information.
        """
        informative = (counts > 0) & self.fisher.any(axis=(1, 2))
        values = planning_values(self.fisher, self.prior, counts).clip(min=0) * informative
        shares: Floats = values / (values.sum() or 1)
        return shares


@dataclass(frozen=True, eq=False)
class Plan:
    """Each array holds one number per party. Shares and values are those of the planning game."""

    parties: tuple[str, ...]
    counts_today: Ints
    shares_today: Floats
    values_today: Floats  # nats
    targets: Floats
    counts_after: Ints
    shares_after: Floats  # from the rounded counts
    values_after: Floats
    rates: Floats  # how to divide new rows once the plan is met; they sum to 1
    lasting: bool  # whether those rates keep the targets indefinitely, or only for a while
    warnings: tuple[str, ...]

    @property
    def extra(self) -> Ints:
        """The rows that each party must add."""
        extra: Ints = np.maximum(self.counts_after - self.counts_today, 0)
        return extra


def make_plan(
    standing: Standing, shares: Mapping[str, float] | None = None, total: int | None = None
) -> Plan:
    """Plan for the target `shares` by party (default: equal) at `total` rows (default: fewest)."""
    targets = target_shares(standing.parties, shares)
    _check(standing, targets, total)
    taking_part = targets > 0
    fisher, wanted = standing.fisher[taking_part], targets[taking_part]
    exact, notes = _counts(fisher, standing.prior, wanted, standing.counts[taking_part], total)
    counts, rates = np.zeros_like(standing.counts), np.zeros(len(targets))
    counts[taking_part] = np.maximum(np.ceil(exact - 1e-6), 1)
    lasting = bool(np.ptp(wanted) < 1e-12) and has_limit(fisher)
    rates[taking_part] = (
        equalising_rates(fisher) if lasting else marginal_rates(fisher, standing.prior, exact)
    )
    after = standing.shares_at(counts)
    return Plan(
        standing.parties,
        standing.counts,
        standing.shares_at(standing.counts),
        planning_values(standing.fisher, standing.prior, standing.counts),
        targets,
        counts,
        after,
        planning_values(standing.fisher, standing.prior, counts),
        rates,
        lasting,
        (*notes, *_warnings(standing, targets, counts, after)),
    )


def target_shares(parties: Sequence[str], shares: Mapping[str, float] | None) -> Floats:
    """Return `shares` in the parties' order, scaled to sum to 1. The default is equal shares."""
    if not shares:
        return np.full(len(parties), 1 / len(parties))
    check_known(shares, parties, "target shares")
    if missing := [party for party in parties if party not in shares]:
        raise InputError(
            "target shares", f"none is given for {listing(missing)}.", "Give every party one."
        )
    for party, share in shares.items():
        if not isfinite(share) or share < 0:
            raise InputError(
                f"target share of '{party}'", f"it is {share:g}.", "Give a number, 0 or more."
            )
    values = np.array([shares[party] for party in parties], dtype=np.float64)
    if not values.any():
        raise InputError("target shares", "they are all 0.", "Give some party more than 0.")
    values /= values.max()
    return values / float(values.sum())


def _check(standing: Standing, targets: Floats, total: int | None) -> None:
    for party, fisher, target in zip(standing.parties, standing.fisher, targets, strict=True):
        if target > 0 and not fisher.any():
            raise InputError(
                f"party '{party}'",
                "its rows say nothing about the model, so no number of them earns a share.",
                "Give it a target share of 0, or leave it out.",
            )
    check_range("total rows", total, 1, MAX_COUNT)
    if total is None and not standing.counts[targets > 0].any():
        raise InputError(
            "total rows", "no party has any rows yet.", "Say how many rows to plan for in all."
        )


def _counts(
    fisher: Floats, prior: Normal, shares: Floats, have: Ints, total: int | None
) -> tuple[Floats, list[str]]:
    if total is not None:
        counts = counts_for_total(fisher, prior, shares, total)
        if (counts >= have - 1e-6).all():
            return counts, []
    counts = smallest_top_up(fisher, prior, shares, have.astype(np.float64))
    if total is None:
        return counts, []
    return counts, [
        f"The targets cannot be met at {total:,} rows in all, because no party can take back rows "
        "that it has supplied. This plan is for the smallest total at which they can."
    ]


def _warnings(standing: Standing, targets: Floats, counts: Ints, after: Floats) -> Iterator[str]:
    parties = np.array(standing.parties, dtype=object)
    if len(dropped := parties[(targets == 0) & (standing.counts > 0)]):
        yield (f"A target of 0 means no data: the plan leaves out the rows of {listing(dropped)}.")
    if np.ptp(targets[targets > 0]) >= 1e-12:
        yield (
            f"Unequal shares hold only at the plan's {counts.sum():,} rows. At any fixed rates, "
            "percentages drift slowly towards equal, so plan again as the rows grow."
        )
    if len(off := parties[np.abs(after - targets) > 0.005]):
        yield (
            f"Row counts are rounded, so {listing(off)} would miss the target by over half a "
            "percentage point. A larger total comes closer."
        )
    if 0 < _FAR * standing.counts.sum() < counts.sum():
        yield (
            f"The plan needs {counts.sum() / standing.counts.sum():,.0f} times today's rows, so "
            "small errors in today's estimates move it a long way. Treat it as a rough guide."
        )
