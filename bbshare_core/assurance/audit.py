"""What each party could gain by cheating, what the deal is without it, and which method to use.

A gain in money is a gain in utility: the net payoff plus the reward at the ensemble's price.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.assurance.breakdown import rival_ensembles
from bbshare_core.assurance.flags import Flag, flags
from bbshare_core.assurance.gaming import CONFIDENCE_TRICKS, TRICKS, alias_of, entered_twice
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.assurance.recommendation import Recommendation, recommend
from bbshare_core.assurance.repricing import measured, resettle
from bbshare_core.assurance.trials import Outcomes, audited_cases, cheating, leaving
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.terms import Terms
from bbshare_core.progress import Progress, ignore_progress, stage
from bbshare_core.valuation.ensemble import Ensemble, combine

_QUICK_PROBABILITIES = 400_000


@dataclass(frozen=True, eq=False)
class Gains:
    """Under one method. Both arrays are (tested parties, tricks), in the order of `TRICKS`."""

    shares: Floats
    money: Floats

    def most(self, trick: str) -> float:
        """The most share that any party gains by `trick`."""
        return float(self.shares[:, list(TRICKS).index(trick)].max())

    @property
    def from_confidence(self) -> float:
        """The most share that any party gains by sharpening or rounding."""
        return max(0.0, *map(self.most, CONFIDENCE_TRICKS))


@dataclass(frozen=True, eq=False)
class Absence:
    """The deal re-priced among the others."""

    party: str
    settlement: Settlement
    quality: Quality | None


@dataclass(frozen=True, eq=False)
class Audit:
    method: str  # the one in use
    tested: tuple[str, ...]
    honest: Settlement  # what gains and absences are compared with
    quality: Quality | None  # of the honest ensemble
    flags: tuple[Flag, ...]
    gains: Mapping[str, Gains]  # by method
    absences: tuple[Absence, ...]  # none where there are only two parties
    recommendation: Recommendation
    notes: tuple[str, ...]  # what the figures assume


def audit(
    settlement: Settlement,
    parties: Sequence[int] | None = None,
    progress: Progress = ignore_progress,
) -> Audit:
    """Test every party, or those at the positions `parties`."""
    whole = measured(settlement, "audit")
    ensemble = combine(audited_cases(whole.predictions), whole.method)
    names, cases = settlement.parties, whole.predictions.cases
    tested = list(range(len(names)) if parties is None else parties)
    terms, notes = settlement.terms, []
    if not settlement.payments.any() and not terms.derives_payments:
        terms = replace(terms, payments=dict.fromkeys(names, "max"))
        notes.append("Nobody pays yet, so money is worked out with everybody paying the most.")
    if ensemble.predictions.cases < cases:
        notes.append(f"Gains and absences come from {ensemble.predictions.cases:,} sampled cases.")
    if len(tested) < len(names):
        notes.append(f"Only {len(tested)} of the {len(names)} parties were tested.")

    stages = len(tested) + 1
    outcomes, absences = [], []
    for position, party in enumerate(tested):
        outcomes.append(cheating(ensemble, party, stage(progress, position, stages)))
        if len(names) > 2:
            shares, quality_without = leaving(ensemble, party)
            repriced = resettle(names[:party] + names[party + 1 :], shares, terms, cases)
            absences.append(Absence(names[party], repriced, quality_without))
        progress((position + 1) / stages)
    rivals = list(rival_ensembles(ensemble, stage(progress, len(tested), stages)))
    gains = {rival.method.name: _gains(rival, terms, tested, outcomes) for rival in rivals}
    return Audit(
        ensemble.method.name,
        tuple(names[party] for party in tested),
        resettle(names, ensemble.shares, terms, cases),
        quality(ensemble),
        flags(whole.predictions),
        gains,
        tuple(absences),
        recommend(rivals, {name: gain.from_confidence for name, gain in gains.items()}),
        tuple(notes),
    )


def is_quick(ensemble: Ensemble) -> bool:
    """Whether a whole audit takes so little that nobody needs to ask for it."""
    predictions = ensemble.predictions
    fits = 1 if predictions.label_count in (0, predictions.cases) else len(TRICKS) + 1
    work = len(predictions.parties) * max(predictions.probabilities.size, 20_000) * fits
    return work <= _QUICK_PROBABILITIES and not ensemble.method.regulariser


def _gains(
    honest: Ensemble, terms: Terms, tested: Sequence[int], outcomes: Sequence[Outcomes]
) -> Gains:
    names, cases = honest.predictions.parties, honest.predictions.cases
    before = resettle(names, honest.shares, terms, cases)
    shares, money = np.empty((2, len(tested), len(TRICKS)))
    for row, (party, outcome) in enumerate(zip(tested, outcomes, strict=True)):
        for column, trick in enumerate(TRICKS):
            # A second entry pays nothing and collects its income. Rewards are nested, so the
            # party's two sets of rows are worth only the larger.
            twice = TRICKS[trick] is entered_twice
            entries = [party, len(names)] if twice else [party]
            entrants = (*names, alias_of(names, party)) if twice else names
            after = resettle(entrants, outcome[honest.method.name, trick], terms, cases)
            utility = after.rewards[entries].max() * terms.price + after.net_payoffs[entries].sum()
            shares[row, column] = after.shares[entries].sum() - before.shares[party]
            money[row, column] = utility - before.utilities[party]
    return Gains(shares.round(12) + 0.0, (money / terms.price).round(12) * terms.price + 0.0)
