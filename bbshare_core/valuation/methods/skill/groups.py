"""The groups whose worth is computed: all of them, or those met in sampled orders of joining."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.shapley import coalitions, shapley_weights

_FITS = 10_240  # regressions that are quick: all groups of 10 players and 10 classes
_ALWAYS_EXACT = 6
_EARLY = 8  # the first places in an order, where a player adds most and fits are cheapest
_FEWEST_EARLY = 4  # squares of them


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of players, with the weights that turn their worths into Shapley values."""

    members: Bools  # (groups, players)
    weights: Floats  # (players, groups)
    # Of a sample: the groups without and with a player (players, steps, 2), in the order of its
    # places, and the weight of each step.
    steps: tuple[Ints, Floats] | None = None

    @property
    def is_complete(self) -> bool:
        """Whether these are all groups, indexed by bitmask, so that the values are exact."""
        return self.steps is None

    def sampling_variances(self, worths: Floats) -> Floats:
        """Return each value's variance, judged by how much its neighbouring steps differ."""
        if self.steps is None:
            return np.zeros(len(self.weights))
        groups, weights = self.steps
        random = groups[0, :, 0] > 0  # joining nobody is the same in every order
        added = np.diff(worths[groups[:, random]])[..., 0]
        variances: Floats = np.diff(added) ** 2 / 2 @ weights[random][1:] ** 2
        return variances


def choose_groups(players: int, classes: int) -> Groups:
    """Return every group if that is quick for this many regressed classes, and else a sample."""
    if players <= _ALWAYS_EXACT or 2**players * classes <= _FITS:
        return Groups(coalitions(players), shapley_weights(players))
    whole, early = (_FITS // (places * players * classes) for places in (2 * players, _EARLY))
    return sample_groups(players, max(whole, 1), max(early, _FEWEST_EARLY), thin=not whole)


def sample_groups(players: int, whole: int, early: int, *, thin: bool = False) -> Groups:
    """Return the groups of `whole` Latin squares of orders, and of the start of `early` more.

    In one square, every player joins once in every place. The sample is fixed, so the players must
    come in an order that depends only on their predictions. With `thin`, one late place stands for
    several of its neighbours.
    """
    rng, counts = np.random.default_rng(0), _place_counts(players, thin=thin)
    positions = {0: 0}  # by bitmask
    steps = []  # a player, its place, and the groups without and with it
    for length in [players] * whole + [min(_EARLY, players)] * early:
        names, offsets = rng.permutation(players), rng.permutation(players)[:length]
        for start in range(players):
            order = names[(start + offsets) % players].tolist()
            masks = [*accumulate((1 << player for player in order), initial=0)]
            for place in filter(counts.get, range(length)):
                ends = [positions.setdefault(m, len(positions)) for m in masks[place : place + 2]]
                steps.append((order[place], place, *ends))
    # A stable sort keeps each player's steps at one place in their random order.
    table = np.reshape(sorted(steps, key=lambda step: step[:2]), (players, -1, 4))
    places, groups = table[0, :, 1], table[..., 2:]
    per_step = np.array([counts[place] for place in places]) / np.bincount(places)[places] / players
    weights = np.zeros((players, len(positions)))
    for own, met in zip(weights, groups, strict=True):
        np.add.at(own, met, np.outer(per_step, [-1, 1]))
    members = np.array([[mask >> bit & 1 for bit in range(players)] for mask in positions])
    return Groups(members.astype(np.bool_), weights, (groups, per_step))


def _place_counts(players: int, *, thin: bool) -> dict[int, int]:
    """Return the places that are used, each with the number of places that it stands for."""
    counts, first = {}, 0
    while first < players:
        width = min(first // 2 if thin and first >= _EARLY else 1, players - first)
        counts[first + (width - 1) // 2] = width
        first += width
    return counts
