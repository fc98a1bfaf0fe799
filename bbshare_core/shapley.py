"""Exact Shapley values of any small game.

    phi_i = Σ_{S ∌ i} |S|! (n − |S| − 1)! / n! · (v(S ∪ {i}) − v(S))

A coalition is written as a bitmask in which bit i marks party i, so a game is an array of 2ⁿ
values. Time and memory grow as n·2ⁿ, which limits this to about 20 parties.
"""

from functools import lru_cache
from math import comb

import numpy as np

from bbshare_core.arrays import Bools, Floats, read_only


@lru_cache(maxsize=4)
def coalitions(parties: int) -> Bools:
    """Return which parties belong to each coalition, indexed by bitmask: (2ⁿ, parties)."""
    return read_only((np.arange(1 << parties)[:, None] >> np.arange(parties)) & 1 == 1)


@lru_cache(maxsize=4)
def shapley_weights(parties: int) -> Floats:
    """Return the weight of each coalition in each party's Shapley value: (parties, 2ⁿ)."""
    members = coalitions(parties).T
    size = members.sum(axis=0)
    weight = np.array([1 / (parties * comb(parties - 1, k)) for k in range(parties)] + [0.0])
    return read_only(np.where(members, weight[size - 1], -weight[size]))


def shapley_values(values: Floats) -> Floats:
    """Return the Shapley values (parties, ...) of one or more games.

    `values` (2ⁿ, ...) holds the value of every coalition, indexed by bitmask.
    """
    parties = len(values).bit_length() - 1
    if len(values) != 1 << parties:
        raise ValueError(f"a game has 2ⁿ values, not {len(values)}")
    return np.tensordot(shapley_weights(parties), values, axes=1)
