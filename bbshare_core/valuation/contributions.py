"""Each party's share, either measured from an ensemble or typed in by the user."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import SupportsFloat

import numpy as np

from bbshare_core.arrays import Floats, read_only
from bbshare_core.errors import InputError
from bbshare_core.valuation.cautions import cautions
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.predictions import Predictions, check_size, checked_names

DEFAULT_CASES = 5_000


@dataclass(frozen=True, eq=False)
class Contributions:
    """The parties' shares, with the number of shared cases and the ensemble behind them."""

    parties: tuple[str, ...]
    shares: Floats  # (parties,), summing to 1; a scenario's agreed shares are not in here
    cases: int
    ensemble: Ensemble | None = None  # None for typed shares
    warnings: tuple[str, ...] = ()

    @property
    def cautions(self) -> tuple[str, ...]:
        """Warnings that the method does not suit these predictions."""
        return cautions(self.ensemble) if self.ensemble else ()


# A deal starts either from predictions or from shares that are already known.
Source = Predictions | Contributions


def contributions_of(source: Source, method: Method | None = None) -> Contributions:
    """Return the shares of `source`, measuring them first if it holds predictions.

    If `method` is None, the default method for the available labels is used.
    """
    if isinstance(source, Contributions):
        return source
    ensemble = combine(source, method or default_method(source))
    warnings = source.warnings + ensemble.warnings
    return Contributions(source.parties, ensemble.shares, source.cases, ensemble, warnings)


def typed_shares(shares: Mapping[str, float], cases: int = DEFAULT_CASES) -> Contributions:
    """Return contributions made from shares given by party name.

    The shares can come from any measure of contribution, and are normalised to sum to 1. `cases` is
    the number of rows in the whole ensemble.
    """
    check_size(len(shares), cases, 2, "shares")
    parties = checked_names(shares, len(shares), "parties")
    total = checked_total(shares)
    values = np.array(list(shares.values()), dtype=np.float64) / total
    warnings = []
    if abs(total - 1) > 1e-9:
        warnings.append(f"The shares sum to {total:.10g}, so they were normalised to sum to 1.")
    return Contributions(parties, read_only(values), cases, None, tuple(warnings))


def checked_total(shares: Mapping[str, float]) -> float:
    """Return the sum of shares given by party name, or raise if they cannot be normalised."""
    for name, share in shares.items():
        if not isinstance(share, SupportsFloat) or not isfinite(share) or share < 0:
            text = f"{share:g}" if isinstance(share, float) else share
            raise InputError(f"share of '{name}'", f"it is {text}.", "Give a number, 0 or more.")
    total = sum(shares.values())
    if not 0 < total < np.inf:
        fix = "Give at least one party a finite share above 0."
        raise InputError("shares", f"they sum to {total:g}.", fix)
    return total
