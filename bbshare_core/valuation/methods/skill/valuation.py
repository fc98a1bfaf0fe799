"""From predictions to Shapley values of skill: teams, the stack, the game, and their noise."""

from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.methods.learned.posterior import estimate_posterior
from bbshare_core.valuation.methods.learned.sampling import choose_sample
from bbshare_core.valuation.methods.skill.evidence import Evidence, weigh_evidence
from bbshare_core.valuation.methods.skill.game import Game, set_up_game
from bbshare_core.valuation.methods.skill.groups import Groups, choose_groups
from bbshare_core.valuation.methods.skill.noise import Noise, SampledCases
from bbshare_core.valuation.methods.skill.players import Team, form_teams
from bbshare_core.valuation.methods.skill.ranks import class_ranks
from bbshare_core.valuation.methods.skill.stack import corrected, stack_of_two
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised

_CACHE_BYTES = 1_000_000_000


@dataclass(frozen=True, eq=False)
class SkillValuation:
    """The game of some predictions, played. Its players are the `teams`."""

    teams: tuple[Team, ...]
    evidence: Evidence
    rows: Floats  # (cases, classes): the stack
    game: Game
    groups: Groups
    worths: Floats  # (groups,)
    by_class: Floats  # (players, regressed classes): parts of the Shapley values
    noise: Noise  # of the Shapley values
    sample: SampledCases

    @property
    def values(self) -> Floats:
        """The players' Shapley values, in parts of the labels' variance."""
        values: Floats = self.by_class.sum(axis=1)
        return values

    def split(self, parties: int) -> Floats:
        """Return each party's part of each team: (parties, players)."""
        parts = np.zeros((parties, len(self.teams)))
        for player, team in enumerate(self.teams):
            parts[list(team), player] = 1 / len(team)
        return parts


def _bytes_held(valuation: SkillValuation | None) -> int:
    if valuation is None:
        return 1_000
    moments = [regression.covariances for regression in valuation.game.regressions]
    held = valuation.rows, valuation.groups.weights, valuation.sample.ranks, *moments
    return sum(array.nbytes for array in held)


@cached_by_digest(_CACHE_BYTES, _bytes_held, wait=True)
def value_skill(predictions: Predictions) -> SkillValuation | None:
    """Play the game of `predictions`. Return None if every party is a constant."""
    ranks = class_ranks(predictions.probabilities)
    if not (teams := form_teams(predictions.probabilities, ranks)):
        return None
    leaders = np.array([team[0] for team in teams])
    ranks = ranks[..., leaders]
    labelled = predictions.labelled
    regressed = np.arange(len(predictions.classes))[-len(ranks) :]
    outcomes = (predictions.labels == regressed[:, None]).astype(np.float64)
    evidence = weigh_evidence(ranks, labelled, outcomes[:, labelled])

    speakers = _of_parties(predictions, leaders[evidence.has_say])
    cases = choose_sample(speakers).cases
    chances = _stack(speakers, ranks[..., evidence.has_say], cases[labelled[cases]], outcomes)
    rows = np.vstack([1 - chances, chances]) if len(chances) == 1 else normalised(chances, axis=0)
    outcomes[:, ~labelled] = chances[:, ~labelled]

    game = set_up_game(ranks, outcomes)
    groups = choose_groups(len(teams), len(ranks))
    sample = SampledCases(ranks[:, cases], outcomes[:, cases], chances[:, cases], labelled[cases])
    explained, noise = sample.play(game, groups.members, groups.weights)
    rows = read_only(np.ascontiguousarray(rows.T))
    worths, by_class = explained.sum(axis=1), groups.weights @ explained
    return SkillValuation(
        tuple(teams), evidence, rows, game, groups, worths, by_class, noise, sample
    )


def _of_parties(predictions: Predictions, parties: Ints) -> Predictions:
    names = tuple(predictions.parties[party] for party in parties.tolist())
    return replace(predictions, probabilities=predictions.probabilities[parties], parties=names)


def _stack(speakers: Predictions, ranks: Floats, known: Ints, outcomes: Floats) -> Floats:
    """Return the chances (regressed classes, cases), fitted on the labels at `known`."""
    if len(ranks) == 1:
        return stack_of_two(ranks[0], known, outcomes[0, known])[None]
    estimates = estimate_posterior(speakers, every_case=True).probabilities.T
    return np.array(
        [
            corrected(estimate, own, known, outcome[known])
            for estimate, own, outcome in zip(estimates, ranks, outcomes, strict=True)
        ]
    )
