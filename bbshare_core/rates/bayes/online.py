"""The online procedure: in each round, estimate Fisher information, find rates and request rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError
from bbshare_core.rates.bayes.forecast import WORK_LIMIT, Forecast, game_work, valuation_work
from bbshare_core.rates.bayes.limiting_game import (
    determinant_rule_rates,
    equalising_rates,
    gaps,
    has_limit,
)
from bbshare_core.rates.bayes.normal import Normal
from bbshare_core.rates.bayes.planning_game import counts_for_total, planning_values
from bbshare_core.rates.bayes.samples import Estimator, PartySample
from bbshare_core.rates.bayes.valuation import estimate_fisher, value_samples

Rule = Literal["equal", "determinant", "solver"]

RULES: dict[Rule, str] = {
    "equal": "Equal counts",
    "determinant": "Determinant rule",
    "solver": "Our solver",
}


@dataclass(frozen=True)
class Schedule:
    """How many rounds are played, and how many rows are requested in each."""

    rounds: int = 50
    start: int = 20  # rows of each party before the first round
    step: int = 10  # rows per round from the party that needs fewest
    cap: int = 60  # the most rows per round from any party


@dataclass(frozen=True, eq=False)
class RuleHistory:
    """What happened under one rule, from round 0 on."""

    counts: Ints  # (rounds + 1, parties), cumulative
    gaps: Floats  # (rounds + 1, parties): Shapley values minus their mean, in nats

    @property
    def final_spread(self) -> float:
        """The highest Shapley value minus the lowest after the last round, in nats."""
        return float(np.ptp(self.gaps[-1]))


@dataclass(frozen=True, eq=False)
class OnlineRun:
    """The rounds played under each rule, and warnings about them."""

    histories: dict[Rule, RuleHistory]
    warnings: tuple[str, ...]


def next_counts(counts: Ints, rates: Floats, step: int, cap: int) -> Ints:
    """Return the counts (parties,) after one more round.

    The party with the smallest rate adds `step` rows. The others add what brings their counts into
    proportion with the `rates`, up to `cap`.
    """
    leader = int(np.argmax(rates <= rates.min() * (1 + 1e-12)))
    goals = np.floor((counts[leader] + step) * rates / rates[leader] + 0.5)
    added: Ints = np.clip(goals - counts, 0, cap).astype(np.int64)
    return counts + added


def run_online(
    forecast: Forecast, schedule: Schedule, estimator: Estimator = "model", seed: int = 0
) -> OnlineRun:
    """Play the rounds under each of the three rules, on the same simulated rows."""
    _check(schedule, len(forecast.theta))
    rounds, realised, notes = _affordable(forecast, schedule)
    streams = forecast.draw(schedule.start + rounds * schedule.cap, np.random.default_rng(seed))
    prior, truth = forecast.prior, forecast.fisher

    def held(counts: Ints) -> list[PartySample]:
        return [stream.first(count) for stream, count in zip(streams, counts, strict=True)]

    def values(counts: Ints, samples: Sequence[PartySample]) -> Floats:
        if realised:
            return value_samples(samples, prior).shapley
        return planning_values(truth, prior, counts)

    histories = {}
    for rule in RULES:
        counts = [np.full(len(streams), schedule.start)]
        samples = held(counts[0])
        shapley = [values(counts[0], samples)]
        for _ in range(rounds):
            rates = _rates(rule, estimate_fisher(samples, prior, estimator), prior, counts[-1])
            counts.append(next_counts(counts[-1], rates, schedule.step, schedule.cap))
            samples = held(counts[-1])
            shapley.append(values(counts[-1], samples))
        histories[rule] = RuleHistory(np.array(counts), gaps(np.array(shapley)))
    needed = _rates("solver", truth, prior, histories["solver"].counts[-1])
    return OnlineRun(histories, (*notes, *_warnings(forecast, schedule, needed)))


def _rates(rule: Rule, fisher: Floats, prior: Normal, counts: Ints) -> Floats:
    """Return a rule's rates. With singular information, the determinant rule gives equal ones."""
    equal = np.full(len(fisher), 1 / len(fisher))
    if rule == "equal" or not fisher.any(axis=(1, 2)).all():
        return equal
    if not has_limit(fisher):
        total = float(counts.sum())
        return counts_for_total(fisher, prior, equal, total) / total if rule == "solver" else equal
    if rule == "determinant":
        return determinant_rule_rates(fisher)
    return equalising_rates(fisher, tolerance=1e-4)


def _check(schedule: Schedule, parameters: int) -> None:
    if schedule.start <= parameters:
        raise InputError(
            "rows at the start",
            f"{schedule.start} rows cannot determine {parameters} parameters and the noise.",
            f"Start with {parameters + 1} or more.",
        )
    if not 1 <= schedule.step <= schedule.cap:
        raise InputError(
            "rows per round",
            f"the minimum is {schedule.step:,} and the maximum is {schedule.cap:,}.",
            "Give a minimum of 1 or more, and a maximum that is no smaller.",
        )


def _affordable(forecast: Forecast, schedule: Schedule) -> tuple[int, bool, list[str]]:
    """Return the rounds that fit the work limit, whether drawn rows can be valued, and notes."""
    parties, k = len(forecast.samples), len(forecast.theta)

    def work(rounds: int, realised: bool) -> float:
        rows = parties * (schedule.start + rounds * schedule.cap / 3)
        measuring = valuation_work(forecast.model, parties if realised else 1, k, rows)
        return rounds * (3 * measuring + 20 * game_work(parties, k))

    rounds, notes = schedule.rounds, []
    realised = forecast.model != "logistic" or work(rounds, True) <= WORK_LIMIT
    if not realised:
        notes.append(
            "Refitting every group of parties in every round would take too long, so the gaps "
            "shown are the expected ones at each round's counts."
        )
    while rounds > 1 and work(rounds, realised) > 2 * WORK_LIMIT:
        rounds -= 1
    if rounds < schedule.rounds:
        notes.append(f"A game of this size is slow, so only the first {rounds} rounds are played.")
    return rounds, realised, notes


def _warnings(forecast: Forecast, schedule: Schedule, rates: Floats) -> Iterator[str]:
    if not has_limit(forecast.fisher):
        yield (
            "Some party's rows cannot determine the whole model, so the determinant rule has no "
            "answer and asks for equal counts. Our solver makes a new plan each round."
        )
    needed = schedule.step * rates.max() / rates.min()
    if needed > schedule.cap * (1 + 1e-9):
        yield (
            f"'{forecast.samples[int(rates.argmax())].party}' can never catch up: it needs about "
            f"{np.ceil(needed):,.0f} rows per round, and the maximum is {schedule.cap:,}. Raise "
            "the maximum rows per round, or lower the minimum."
        )
