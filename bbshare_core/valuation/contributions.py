"""Each party's share of the whole, whether measured from an ensemble or typed in."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import numpy as np

from bbshare_core.arrays import Floats, read_only
from bbshare_core.errors import InputError
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions, check_size, checked_names

DEFAULT_CASES = 5_000


@dataclass(frozen=True, eq=False)
class Contributions:
    parties: tuple[str, ...]
    shares: Floats  # (parties,), summing to 1
    cases: int
    ensemble: Ensemble | None = None  # None for typed shares
    warnings: tuple[str, ...] = ()


# What a deal starts from: predictions still to be weighed, or shares that are already known.
Source = Predictions | Contributions


def contributions_of(source: Source, method: Method | None = None) -> Contributions:
    """Measure the shares with `method`, or with the default for the labels at hand."""
    if isinstance(source, Contributions):
        return source
    ensemble = combine(source, method or default_method(source))
    return Contributions(source.parties, ensemble.shares, source.cases, ensemble, source.warnings)


def typed_shares(shares: Mapping[str, float], cases: int = DEFAULT_CASES) -> Contributions:
    """Shares by party name, from any measure of contribution. They are scaled to sum to 1."""
    check_size(len(shares), cases, 2, "shares")
    parties = checked_names(shares, len(shares), "parties")
    for name, share in shares.items():
        if not isfinite(share) or share < 0:
            raise InputError(f"share of '{name}'", f"it is {share:g}.", "Give a number, 0 or more.")
    total = sum(shares.values())
    if not 0 < total < np.inf:
        raise InputError(
            "shares", f"they sum to {total:g}.", "Give at least one party a finite share above 0."
        )
    values = np.array(list(shares.values()), dtype=np.float64) / total
    warnings = []
    if abs(total - 1) > 1e-9:
        warnings.append(f"The shares sum to {total:.10g}, so they were normalised to sum to 1.")
    return Contributions(parties, read_only(values), cases, None, tuple(warnings))
