"""Why each party has its share, and what it or the group would lose if it left.

Every figure is a worth in the game of the `skill` method: the fraction of the labels' variance that
a group's predictions explain together.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.assurance.other_values import banzhaf_values, least_core
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.methods.skill.method import shows_skill
from bbshare_core.valuation.methods.skill.valuation import SkillValuation, value_skill
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import Z95

NEGLIGIBLE = 0.0005  # a worth that is shown as 0.0%
_LEAST_TO_COMPARE = 0.03  # of everyone's worth; the overlap of a party with less is mostly noise


@dataclass(frozen=True, eq=False)
class Standing:
    """The worth of the groups that explain the shares. Margins are halves of 95% intervals."""

    parties: tuple[str, ...]
    is_significant: bool  # whether the labels show any skill at all
    together: float  # the worth of everyone
    pairs: Floats  # (parties, parties); the diagonal holds each party's worth alone
    alone_margins: Floats  # (parties,): of what each falls short of everyone
    loss_margins: Floats  # (parties,): of `losses`
    smallest_group: tuple[int, ...]  # the fewest parties that do as well as all, within noise
    shortfall: float  # of that group's worth
    shortfall_margin: float
    tried_every_group: bool  # if not, parties joined in the order of their shares
    values: Mapping[str, Floats]  # by rule; "banzhaf" and "least_core" need every group

    @property
    def alone(self) -> Floats:
        """Each party's worth on its own."""
        return self.pairs.diagonal()

    @property
    def losses(self) -> Floats:
        """What everyone's worth falls by without each party."""
        return self.values["leave_one_out"]

    def best_partner(self, party: int) -> int:
        """Return the other party with which `party` explains most."""
        others = np.delete(np.arange(len(self.parties)), party)
        return int(others[self.pairs[party, others].argmax()])

    @property
    def novelty(self) -> Floats:
        """For each pair, the fraction of the weaker party's worth that it adds to the stronger.

        0 means that they overlap entirely, and 1 that they complement each other. It is NaN on the
        diagonal, and where the weaker one explains next to nothing.
        """
        weaker = np.minimum.outer(self.alone, self.alone)
        added = np.maximum(self.pairs - np.maximum.outer(self.alone, self.alone), 0)
        known = weaker > max(_LEAST_TO_COMPARE * self.together, NEGLIGIBLE)
        np.fill_diagonal(known, val=False)
        fractions: Floats = np.divide(added, weaker, out=np.full(added.shape, np.nan), where=known)
        return fractions


@cached_by_digest(32)
def standing(predictions: Predictions) -> Standing | None:
    """Return the parties' standing, or None if `skill` cannot run or every party is a constant."""
    if METHODS["skill"].lacks(predictions) or not (valuation := value_skill(predictions)):
        return None
    parties = len(predictions.parties)
    split, each = valuation.split(parties), np.eye(parties, dtype=np.bool_)
    teams = split > 0  # a product with it turns groups of parties into groups of players

    pairs, (first, second) = np.empty((parties, parties)), np.triu_indices(parties)
    pairs[first, second] = valuation.game.worth((each[first] | each[second]) @ teams)
    pairs[second, first] = pairs[first, second]

    candidates = _best_of_each_size(valuation)
    gaps, margins = _gaps(valuation, predictions, np.vstack([~each @ teams, teams, candidates]))
    losses, _, shortfalls = np.split(gaps, [parties, 2 * parties])
    loss_margins, alone_margins, shortfall_margins = np.split(margins, [parties, 2 * parties])
    size = int((shortfalls <= np.maximum(shortfall_margins, NEGLIGIBLE)).argmax())
    smallest = sorted(valuation.teams[player][0] for player in np.flatnonzero(candidates[size]))

    values = {"shapley": split @ valuation.values, "leave_one_out": losses}
    if valuation.groups.is_complete:
        values["banzhaf"] = split @ banzhaf_values(valuation.worths)
        values["least_core"] = split @ least_core(valuation.worths)
    return Standing(
        parties=predictions.parties,
        is_significant=shows_skill(valuation),
        together=float(valuation.game.worth(candidates[-1:])[0]),
        pairs=pairs,
        alone_margins=alone_margins,
        loss_margins=loss_margins,
        smallest_group=tuple(smallest),
        shortfall=float(shortfalls[size]),
        shortfall_margin=float(shortfall_margins[size]),
        tried_every_group=valuation.groups.is_complete,
        values=values,
    )


def _best_of_each_size(valuation: SkillValuation) -> Bools:
    """Return the best group of one player, of two, and so on: (players, players)."""
    players, members = len(valuation.teams), valuation.groups.members
    if not valuation.groups.is_complete:
        places = np.argsort(np.argsort(-valuation.values, kind="stable"))
        return places <= np.arange(players)[:, None]
    of_size = members.sum(axis=1) == np.arange(1, players + 1)[:, None]
    best: Bools = members[np.where(of_size, valuation.worths, -np.inf).argmax(axis=1)]
    return best


def _gaps(
    valuation: SkillValuation, predictions: Predictions, groups: Bools
) -> tuple[Floats, Floats]:
    """Return by how much each of `groups` falls short of everyone, and the margins."""
    with_everyone = np.vstack([np.ones_like(groups[:1]), groups])
    differences = np.column_stack([np.ones(len(groups)), -np.eye(len(groups))])
    explained, noise = valuation.sample.play(valuation.game, with_everyone, differences)
    cases, labels, _ = noise.of(np.eye(len(groups)), predictions.label_count, predictions.cases)
    variances = np.maximum((cases + labels).diagonal(), 0)
    return differences @ explained.sum(axis=1), Z95 * np.sqrt(variances)
