"""The audit: what cheating would gain, how the deal looks without each party, and advice.

A gain in money is a gain in utility, which is the net payoff plus the reward valued at the
ensemble's price.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import call

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.assurance.breakdown import comparable_methods
from bbshare_core.assurance.gaming import CONFIDENCE_TRICKS, TRICKS, entered_twice
from bbshare_core.assurance.newcomers import NEWCOMERS
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.assurance.recommendation import Recommendation, recommend
from bbshare_core.assurance.repricing import (
    as_measured,
    require_ensemble,
    resettle,
    terms_if_all_paid,
)
from bbshare_core.assurance.trials import (
    FULLY_TESTED,
    SharesByMethod,
    audit_sample,
    newcomer_shares,
    result_without,
    trick_shares,
)
from bbshare_core.deal.deal import unused_name
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.terms import Terms
from bbshare_core.parallel import in_parallel
from bbshare_core.progress import Progress, ignore_progress, parts
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.methods.choice import Method

_QUICK_PROBABILITIES = 400_000
_MOST_WITH_SKILL = 12  # parties; with more, each trial under `skill` takes seconds


@dataclass(frozen=True, eq=False)
class Gains:
    """What cheating gains under one method. Arrays are (tested parties, `TRICKS`)."""

    shares: Floats
    money: Floats

    def most_profitable(self, *tricks: str) -> tuple[float, float] | None:
        """Return the share and the money that the best use of `tricks` gains; None if none pays."""
        shares, money = self.shares[:, _columns(tricks)], self.money[:, _columns(tricks)]
        best = money.argmax()
        return (float(shares.flat[best]), float(money.flat[best])) if money.max() > 0 else None

    @property
    def from_confidence(self) -> float:
        """The largest share that any party gains by sharpening or rounding."""
        return max(0.0, float(self.shares[:, _columns(CONFIDENCE_TRICKS)].max()))


@dataclass(frozen=True)
class Takings:
    """What a party with no model gets by joining the deal and paying nothing."""

    share: float
    reward_rows: int
    money: float


@dataclass(frozen=True, eq=False)
class Absence:
    """The deal settled again without one party."""

    party: str
    settlement: Settlement
    quality: Quality | None  # in the audit's measure
    margin: float  # of the change in that score, at 95%
    accuracy: float | None


@dataclass(frozen=True, eq=False)
class Audit:
    """The results of an audit."""

    method: str  # the method that the deal uses
    measure: Measure
    tested: tuple[str, ...]
    honest: Settlement  # the settlement in which nobody cheats or leaves
    quality: Quality | None  # of the honest ensemble
    gains: Mapping[str, Gains]  # by method
    newcomers: Mapping[str, Mapping[str, Takings]]  # by method, and then as in `NEWCOMERS`
    absences: tuple[Absence, ...]  # empty if there are only two parties
    recommendation: Recommendation
    notes: tuple[str, ...]  # the assumptions behind the figures


def audit(
    settlement: Settlement,
    parties: Sequence[int] | None = None,
    progress: Progress = ignore_progress,
    measure: Measure = ACCURACY,
) -> Audit:
    """Return the audit of a settlement, testing every party or those at the positions `parties`.

    Ensembles are scored and compared in `measure`.
    """
    whole = require_ensemble(settlement, "audit")
    names, cases = settlement.parties, whole.predictions.cases
    tested = list(range(len(names)) if parties is None else parties)
    sample, definition = audit_sample(whole.predictions, 0, len(tested)), whole.method.definition
    if definition.lacks(sample):
        sample = audit_sample(whole.predictions, definition.labels_wanted(sample), len(tested))
    ensemble = combine(sample, whole.method)
    terms, notes = settlement.terms, []
    if settlement.is_agreed:
        notes.append(
            "The figures describe the measured shares. No file can change the agreed shares, but "
            "the parties may have relied on the measured ones when they agreed."
        )
    if assumed := terms_if_all_paid(as_measured(settlement)):
        terms = assumed
        notes.append("Nobody pays yet, so the amounts assume that all pay their maximum.")
    if ensemble.predictions.cases < cases:
        notes.append(f"The figures are based on {ensemble.predictions.cases:,} sampled cases.")
        if len(tested) > FULLY_TESTED:
            notes.append(f"More cases are used when at most {FULLY_TESTED} parties are tested.")
    if len(tested) < len(names):
        verb = "was" if len(tested) == 1 else "were"
        notes.append(f"Only {len(tested)} of the {len(names)} parties {verb} tested.")
    if whole.predictions.is_partial:
        notes.append(
            "A cheating party answers the same cases as now, and a newcomer answers all. A party "
            "that leaves takes with it the cases that nobody else answered."
        )

    methods = _tried_methods(ensemble)
    if len(methods) < len(comparable_methods(ensemble)):
        notes.append("With this many parties 'skill' is slow, so it is tried only if it is in use.")
    elif ensemble.method.name == "skill" and len(names) > _MOST_WITH_SKILL:
        notes.append("With this many parties, gains under 'skill' include some sampling noise.")

    ensembles = [combine(sample, method) for method in methods]
    tries, leaving = list(product(tested, TRICKS)), tested if len(names) > 2 else []
    # The newcomers go first, because one of them waits for a slow import.
    trials = [partial(newcomer_shares, sample, methods, kind) for kind in NEWCOMERS]
    trials += [partial(trick_shares, sample, methods, *each) for each in tries]
    trying, left = parts(progress, [len(trials), len(leaving)])
    tried = in_parallel(call, trials, trying)
    absences = in_parallel(partial(_absence, whole, ensemble, terms, measure), leaving, left)
    joined = dict(zip(NEWCOMERS, tried, strict=False))
    outcomes = dict(zip(tries, tried[len(joined) :], strict=True))
    gains = {each.method.name: _gains(each, terms, tested, outcomes) for each in ensembles}
    from_confidence = {name: each.from_confidence for name, each in gains.items()}
    return Audit(
        method=ensemble.method.name,
        measure=measure,
        tested=tuple(names[party] for party in tested),
        honest=resettle(names, ensemble.shares, terms, cases),
        quality=quality(ensemble, measure),
        gains=gains,
        newcomers={
            method: {
                kind: _takings(names, shares[method], terms, cases)
                for kind, shares in joined.items()
            }
            for method in gains
        },
        absences=tuple(absences),
        recommendation=recommend(whole, ensembles, from_confidence, measure),
        notes=tuple(notes),
    )


def is_quick(ensemble: Ensemble) -> bool:
    """Return whether a full audit is fast enough to run without being asked for."""
    predictions, methods = ensemble.predictions, comparable_methods(ensemble)
    fits = 1 if predictions.label_count in (0, predictions.cases) else len(TRICKS) + 1
    fits *= max(1, sum(method.definition.accuracy_kind == "cross-validated" for method in methods))
    work = len(predictions.parties) * max(predictions.probabilities.size, 20_000) * fits
    slow = any(method.definition.is_slow(method.settings) for method in methods)
    return work <= _QUICK_PROBABILITIES and not slow


def _tried_methods(ensemble: Ensemble) -> tuple[Method, ...]:
    few = len(ensemble.shares) <= _MOST_WITH_SKILL
    methods = comparable_methods(ensemble)
    return tuple(m for m in methods if few or m.name != "skill" or m == ensemble.method)


def _columns(tricks: Sequence[str]) -> list[int]:
    return [list(TRICKS).index(trick) for trick in tricks]


def _absence(
    whole: Ensemble, sampled: Ensemble, terms: Terms, measure: Measure, party: int
) -> Absence:
    names, (shares, scores) = whole.predictions.parties, result_without(sampled, party)
    cases = int(np.delete(whole.predictions.answered, party, axis=0).any(axis=0).sum())
    repriced = resettle(names[:party] + names[party + 1 :], shares, terms, cases)
    accuracy = known.score if (known := scores[ACCURACY.name][0]) else None
    return Absence(names[party], repriced, *scores[measure.name], accuracy)


def _takings(names: tuple[str, ...], shares: Floats, terms: Terms, cases: int) -> Takings:
    after = resettle((*names, unused_name("Newcomer", names)), shares, terms, cases)
    return Takings(float(shares[-1]), int(after.reward_rows[-1]), float(after.utilities[-1]))


def _gains(
    honest: Ensemble,
    terms: Terms,
    tested: Sequence[int],
    outcomes: Mapping[tuple[int, str], SharesByMethod],
) -> Gains:
    names, cases = honest.predictions.parties, honest.predictions.cases
    before = resettle(names, honest.shares, terms, cases)
    shares, money = np.empty((2, len(tested), len(TRICKS)))
    for row, party in enumerate(tested):
        for column, trick in enumerate(TRICKS):
            # A second entry pays nothing and keeps its income. Rewards are nested, so only the
            # larger of the party's two rewards counts.
            twice = TRICKS[trick] is entered_twice
            entries = [party, len(names)] if twice else [party]
            entrants = (*names, unused_name(names[party], names)) if twice else names
            after = resettle(entrants, outcomes[party, trick][honest.method.name], terms, cases)
            utility = after.rewards[entries].max() * terms.price + after.net_payoffs[entries].sum()
            shares[row, column] = after.shares[entries].sum() - before.shares[party]
            money[row, column] = utility - before.utilities[party]
    return Gains(shares.round(12) + 0.0, (money / terms.price).round(12) * terms.price + 0.0)
