"""The `skill` method: shares are Shapley values of explained variance, and rows are the stack."""

from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import counted, listing
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.methods.base import (
    AccuracyKind,
    Combination,
    EnsembleMethod,
    Settings,
    ShareDetails,
)
from bbshare_core.valuation.methods.learned.weights import Learned
from bbshare_core.valuation.methods.skill.evidence import LEVEL
from bbshare_core.valuation.methods.skill.valuation import (
    SkillValuation,
    SkillValues,
    skill_values,
    value_skill,
)
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised

MAX_PARTIES_TIMES_CLASSES = 5_000


class Skill(EnsembleMethod):
    name = "skill"
    advice = (
        "Use it for real deals with some labels, above all if a class is rare: it pays for what "
        "predictions explain, so a party with no model gets nothing."
    )
    rule = (
        "A group of parties is worth the part of the labels' variation that its predictions "
        "explain together. If the parties joined one at a time, each would add some of that, and "
        "its share is what it adds on average over every possible order. The ensemble is a model "
        "that combines the predictions, fitted to the known labels."
    )
    needs_labels = True
    accuracy_kind: AccuracyKind = "cross-validated"

    def labels_wanted(self, predictions: Predictions) -> int:
        return Learned().labels_wanted(predictions)

    def lacks(self, predictions: Predictions) -> str | None:
        wanted, count = self.labels_wanted(predictions), predictions.label_count
        if (
            size := len(predictions.parties) * len(predictions.classes)
        ) > MAX_PARTIES_TIMES_CLASSES:
            return (
                f"parties times classes to be at most {MAX_PARTIES_TIMES_CLASSES:,}, not {size:,}"
            )
        if count < wanted:
            return f"at least {wanted} labels, and the deal has {count or 'none'}"
        if (rates := base_rates(predictions)).max() == 1:
            only = predictions.classes[int(rates.argmax())]
            return f"labels of at least two classes, and all {count:,} are '{only}'"
        return None

    def combine(self, predictions: Predictions, settings: Settings) -> Combination:
        parties, classes = len(predictions.parties), len(predictions.classes)
        if (valuation := value_skill(predictions)) is None:
            rows = np.tile(base_rates(predictions), (predictions.cases, 1))
            shares, none = np.full(parties, 1 / parties), np.zeros((parties, parties))
            details = ShareDetails(np.full((parties, classes), np.nan), none, none, none)
            warning = "Every party gives all cases the same answer, so the shares are equal."
            return Combination(rows, shares, details=details, warnings=(warning,))
        warnings = [_copies_warning(predictions, team) for team in valuation.teams if len(team) > 1]
        if not shows_skill(valuation):
            warnings.append(_no_skill_warning(predictions, valuation))
        covariances = _covariances(valuation, predictions.label_count, predictions.cases)
        split, shares = valuation.split(parties), _player_shares(valuation)
        details = ShareDetails(
            split @ _by_class(valuation, classes), *(split @ each @ split.T for each in covariances)
        )
        return Combination(valuation.rows, split @ shares, None, details, tuple(warnings))

    def shares(self, predictions: Predictions, settings: Settings) -> Floats:
        parties = len(predictions.parties)
        if (values := skill_values(predictions)) is None:
            return np.full(parties, 1 / parties)
        return values.split(parties) @ _player_shares(values)


def shows_skill(valuation: SkillValues) -> bool:
    """Return whether the shares are the game's values, rather than equal for want of evidence."""
    return valuation.evidence.is_significant and bool((valuation.values > 0).any())


def _player_shares(valuation: SkillValues) -> Floats:
    paid = np.maximum(valuation.values, 0) if shows_skill(valuation) else valuation.evidence.has_say
    return normalised(paid, axis=0)


def _covariances(valuation: SkillValuation, labels: int, cases: int) -> Sequence[Floats]:
    """Return the covariances of the players' shares, in the order of `ShareDetails`."""
    players = len(valuation.teams)
    if shows_skill(valuation):
        total = np.maximum(valuation.values, 0).sum()
        slopes = (np.eye(players) - _player_shares(valuation)[:, None]) / total
        from_cases, *from_labels = valuation.noise.of(slopes, labels, cases)
        from_orders = slopes * valuation.groups.sampling_variances(valuation.worths) @ slopes.T
        return from_cases + from_orders, *from_labels
    anything = (np.eye(players) - 1 / players) / players**2  # any split is plausible
    return [anything * scale for scale in (labels / cases, 1 - labels / cases, labels)]


def _by_class(valuation: SkillValuation, classes: int) -> Floats:
    """Return the players' shares of what is explained of each class, or NaN if nothing is."""
    values = np.maximum(valuation.by_class, 0) * shows_skill(valuation)
    totals = values.sum(axis=0)
    shares = np.divide(values, totals, out=np.full(values.shape, np.nan), where=totals > 0)
    return np.broadcast_to(shares, (len(shares), classes))


def _copies_warning(predictions: Predictions, team: tuple[int, ...]) -> str:
    names = listing(predictions.parties[party] for party in sorted(team))
    return (
        f"The parties {names} put the cases in the same order, so they count as one model and "
        "split its share equally."
    )


def _no_skill_warning(predictions: Predictions, valuation: SkillValuation) -> str:
    speaking = zip(valuation.teams, valuation.evidence.has_say, strict=True)
    paid = {party for team, has_say in speaking if has_say for party in team}
    unpaid = [name for party, name in enumerate(predictions.parties) if party not in paid]
    sentence = (
        f"On {counted(predictions.label_count, 'label')}, what the parties explain together is not "
        f"significant at {LEVEL:.0%}, so the shares are equal"
    )
    if unpaid:
        sentence += (
            f", apart from {listing(unpaid)}, whose predictions are unrelated to the others'"
        )
    more = predictions.label_count < predictions.cases
    return f"{sentence}. More labels may show who has skill." if more else f"{sentence}."
