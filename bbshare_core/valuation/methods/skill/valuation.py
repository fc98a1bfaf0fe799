"""From predictions to Shapley values of skill: teams, the stack, the game, and their noise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bbshare_core.arrays import Floats, Ints, read_only
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import LabelledCases, labelled_cases, variance_factors
from bbshare_core.valuation.methods.learned.posterior import estimate_posterior
from bbshare_core.valuation.methods.learned.sampling import choose_sample
from bbshare_core.valuation.methods.skill.evidence import Evidence, weigh_evidence
from bbshare_core.valuation.methods.skill.game import Game, set_up_game
from bbshare_core.valuation.methods.skill.groups import Groups, choose_groups
from bbshare_core.valuation.methods.skill.noise import Noise, SampledCases
from bbshare_core.valuation.methods.skill.players import Team, form_teams
from bbshare_core.valuation.methods.skill.ranks import class_ranks
from bbshare_core.valuation.methods.skill.stack import (
    Stack,
    base_rate,
    corrected,
    expected_weights,
    stack_of_two,
)
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised

_CACHE_BYTES = 1_000_000_000

# The chances (regressed classes, cases), the ensemble's rows, and the stack if there is only one.
_Estimate = tuple[Floats, Floats, Stack | None]


@dataclass(frozen=True, eq=False)
class SkillValues:
    """The Shapley values in the game of some predictions. Its players are the `teams`."""

    teams: tuple[Team, ...]
    evidence: Evidence
    by_class: Floats  # (players, regressed classes): parts of the Shapley values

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


@dataclass(frozen=True, eq=False)
class SkillValuation(SkillValues):
    """The Shapley values, with the game that gave them and their noise."""

    rows: Floats  # (cases, classes): the stack
    game: Game
    groups: Groups
    worths: Floats  # (groups,)
    noise: Noise  # of the Shapley values
    sample: SampledCases


@dataclass(frozen=True, eq=False)
class _Setup:
    """A game that is ready to be played."""

    evidence: Evidence
    rows: Floats
    game: Game
    groups: Groups
    sample: SampledCases


def _bytes_held(valuation: SkillValuation | None) -> int:
    if valuation is None:
        return 1_000
    moments = [regression.covariances for regression in valuation.game.regressions]
    held = valuation.rows, valuation.groups.weights, valuation.sample.ranks, *moments
    stack = 16 * len(valuation.rows) * len(valuation.teams) if valuation.sample.doubt else 0
    return stack + sum(array.nbytes for array in held)


@cached_by_digest(_CACHE_BYTES, _bytes_held, wait=True)
def value_skill(predictions: Predictions) -> SkillValuation | None:
    """Play the game of `predictions`. Return None if every party is a constant."""
    teams, leaders, ranks = _players(predictions)
    if not teams:
        return None
    setup = _set_up(predictions, leaders, ranks)
    game, groups, sample = setup.game, setup.groups, setup.sample
    explained, noise = sample.play(game, groups.members, groups.weights)
    worths, by_class = explained.sum(axis=1), groups.weights @ explained
    rows = read_only(setup.rows)
    return SkillValuation(
        teams, setup.evidence, by_class, rows, game, groups, worths, noise, sample
    )


def skill_values(predictions: Predictions) -> SkillValues | None:
    """Return only the values that `value_skill` finds.

    Deals that differ only by copies or constants have the same game, which is played once.
    """
    teams, leaders, ranks = _players(predictions)
    if not teams:
        return None
    players, order = predictions.of_parties(np.sort(leaders)), leaders.argsort().argsort()
    return SkillValues(teams, *_play(players, tuple(order), lambda: ranks))


def _players(predictions: Predictions) -> tuple[tuple[Team, ...], Ints, Floats]:
    """Return the teams, the positions of the parties that stand for them, and those ones' ranks."""
    ranks = class_ranks(predictions.probabilities, predictions.answered)
    teams = tuple(form_teams(predictions.probabilities, ranks))
    leaders = np.array([team[0] for team in teams], dtype=np.int64)
    return teams, leaders, ranks[..., leaders]


@cached_by_digest(64, wait=True)
def _play(
    players: Predictions, order: tuple[int, ...], ranks: Callable[[], Floats]
) -> tuple[Evidence, Floats]:
    setup = _set_up(players, np.array(order), ranks())
    return setup.evidence, setup.groups.weights @ setup.game.worth_by_class(setup.groups.members)


def _set_up(predictions: Predictions, leaders: Ints, ranks: Floats) -> _Setup:
    """Return the game of the parties at `leaders`, whose `ranks` are in that order."""
    labelled = predictions.labelled
    regressed = np.arange(len(predictions.classes))[-len(ranks) :]
    outcomes = (predictions.labels == regressed[:, None]).astype(np.float64)
    evidence = weigh_evidence(ranks, labelled, outcomes[:, labelled])

    speaking = leaders[evidence.has_say]
    if len(ranks) > 1 and not predictions.is_partial:
        # Their order does not matter here, and in the deal's own they share `learned`'s cached fit.
        speaking = np.sort(speaking)
    speakers = predictions.of_parties(speaking)
    cases = choose_sample(speakers).cases
    known = labelled_cases(speakers, cases)
    estimate = _of_two_classes if len(ranks) == 1 else _of_more_classes
    chances, rows, stack = estimate(speakers, ranks[..., evidence.has_say], known)
    outcomes[:, ~labelled] = chances[:, ~labelled]

    game = set_up_game(ranks, outcomes)
    groups = choose_groups(len(leaders), len(ranks))
    doubt = partial(stack.doubt, cases) if stack else None
    sample = SampledCases(
        ranks[:, cases],
        outcomes[:, cases],
        chances[:, cases],
        labelled[cases],
        variance_factors(speakers, known.cases),
        doubt,
    )
    return _Setup(evidence, rows, game, groups, sample)


def _of_two_classes(speakers: Predictions, ranks: Floats, known: LabelledCases) -> _Estimate:
    """Estimate the labels from ranks alone, so that no party gains by changing its confidence.

    The ensemble's rows pay nobody, so they can also use the mean prediction, which holds what the
    parties' confidence says.
    """
    rate = base_rate(known)
    weights = expected_weights(ranks[0], known, rate)
    stack = stack_of_two(ranks[0], weights, known, rate)
    with_mean = np.hstack([ranks[0], class_ranks(speakers.probabilities.mean(axis=0)[None])[0]])
    for_rows = stack_of_two(with_mean, np.append(weights, 1) / 2, known, rate)
    second = for_rows.chances()
    second[known.cases] = for_rows.fit.comparable
    return stack.chances()[None], np.column_stack([1 - second, second]), stack


def _of_more_classes(speakers: Predictions, ranks: Floats, known: LabelledCases) -> _Estimate:
    estimates = estimate_posterior(speakers, every_case=True).probabilities
    chances = np.empty(ranks.shape[:2])
    for k, own in enumerate(ranks):
        outcome = (known.labels == k).astype(np.float64)
        chances[k] = corrected(estimates[:, k], own, known.cases, outcome).chances()
    return chances, np.ascontiguousarray(normalised(chances, axis=0).T), None
