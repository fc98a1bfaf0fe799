"""The groups whose worth is computed: all of them, or those met in sampled orders of joining."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.shapley import coalitions, shapley_weights

_FITS = 10_240  # regressions that are quick: all groups of 10 players and 10 classes
_ALWAYS_EXACT = 6
_EARLY = 4  # the first places in an order, where a player adds most and fits are cheapest


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of players, with the weights that turn their worths into Shapley values."""

    members: Bools  # (groups, players)
    weights: Floats  # (players, groups)
    is_complete: bool  # if so, the groups are indexed by bitmask and the values are exact


def choose_groups(players: int, classes: int) -> Groups:
    """Return every group if that is quick for this many regressed classes, and else a sample."""
    if players <= _ALWAYS_EXACT or 2**players * classes <= _FITS:
        return Groups(coalitions(players), shapley_weights(players), is_complete=True)
    whole = max(1, _FITS // (players * players * classes))
    return sample_groups(players, whole, _FITS // (2 * _EARLY * players * classes))


def sample_groups(players: int, whole: int, early: int) -> Groups:
    """Return the groups of `whole` Latin squares of orders, and of the start of `early` more.

    In one square, every player joins once in every place. The sample is fixed, so the players must
    come in an order that depends only on their predictions.
    """
    rng = np.random.default_rng(0)
    positions = {0: 0}  # by bitmask
    steps = []  # a player, the groups without and with it, and the weight of that step
    for length in [players] * whole + [_EARLY] * early:
        names, offsets = rng.permutation(players), rng.permutation(players)[:length]
        for start in range(players):
            order = names[(start + offsets) % players].tolist()
            masks = accumulate((1 << player for player in order), initial=0)
            met = [positions.setdefault(mask, len(positions)) for mask in masks]
            for place, player in enumerate(order):
                squares = whole + early * (place < _EARLY)
                steps.append((player, met[place], met[place + 1], 1 / (squares * players)))
    weights = np.zeros((players, len(positions)))
    for player, before, after, weight in steps:
        weights[player, before] -= weight
        weights[player, after] += weight
    members = np.array([[mask >> bit & 1 for bit in range(players)] for mask in positions])
    return Groups(members.astype(np.bool_), weights, is_complete=False)
