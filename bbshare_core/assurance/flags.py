"""Checks for suspicious predictions. A flag is a reason to ask, not proof of bad faith."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Literal

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.assurance.copies import copy_groups, describe_copies
from bbshare_core.assurance.scoring import wilson_interval
from bbshare_core.errors import listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.votes import is_top, votes

FlagKind = Literal["copy", "constant", "chance", "overconfident", "leak"]

_MIN_CASES = 20  # no check is reliable on fewer cases, labelled or not
_STANDARD_ERRORS = 4.0  # how far from chance a statistic must be to raise a flag
_OVERCONFIDENCE = 0.15  # how far mean confidence may exceed the accuracy's upper limit
_MIN_SHIFT = 0.1  # the smallest change in behaviour that counts as a sign of leaked labels


@dataclass(frozen=True)
class Flag:
    """One finding, with the parties that it concerns and a sentence that explains it."""

    kind: FlagKind
    parties: tuple[str, ...]
    sentence: str


@cached_by_digest(64)
def flags(predictions: Predictions) -> tuple[Flag, ...]:
    """Return the findings of every check that these predictions allow."""
    if predictions.cases < _MIN_CASES:
        return ()
    constant = tuple(_constant(predictions))
    named = {name for flag in constant for name in flag.parties}
    varying = [party for party, name in enumerate(predictions.parties) if name not in named]
    return (
        *_copies(predictions),
        *constant,
        *_chance(predictions, varying),
        *_leaks(predictions),
        *_overconfident(predictions),
    )


def blind_spots(predictions: Predictions) -> list[str]:
    """Return sentences about the checks that cannot be made on these predictions."""
    if predictions.cases < _MIN_CASES:
        return [f"Fewer than {_MIN_CASES} cases are too few to check."]
    if predictions.label_count < _MIN_CASES:
        return [f"Checking for overconfidence and leaked labels needs {_MIN_CASES} labels."]
    if not _can_check_leaks(predictions):
        return ["Checking for leaked labels needs unlabelled cases to compare with."]
    return []


def _can_check_leaks(predictions: Predictions) -> bool:
    """A leak shows as a difference between labelled and unlabelled cases, so it needs both."""
    labels = predictions.label_count
    return min(labels, predictions.cases - labels) >= _MIN_CASES


def _copies(predictions: Predictions) -> Iterator[Flag]:
    for group in copy_groups(predictions):
        names = tuple(predictions.parties[party] for party in group.parties)
        yield Flag("copy", names, describe_copies(group, predictions.parties))


def _constant(predictions: Predictions) -> Iterator[Flag]:
    for name, table in zip(predictions.parties, predictions.probabilities, strict=True):
        top = is_top(table)
        if (top == top[0]).all():
            choice = listing(predictions.classes[k] for k in np.flatnonzero(top[0]).tolist())
            same = np.ptp(table, axis=0).max() < 1e-6
            finding = "sends the same probabilities" if same else f"votes for class {choice}"
            sentence = (
                f"'{name}' {finding} on every case. A constant vote needs no model, but it still "
                "earns a share wherever it happens to be right."
            )
            yield Flag("constant", (name,), sentence)


def _chance(predictions: Predictions, parties: list[int]) -> Iterator[Flag]:
    """Flag parties that are no better than chance.

    If there are too few labels to tell, a party is flagged when its votes are unrelated to those of
    the others.
    """
    labels = predictions.labels[predictions.labelled]
    scores, total = party_scores(predictions), predictions.probabilities.sum(axis=0)
    for party in parties:
        name, table = predictions.parties[party], predictions.probabilities[party]
        unrelated = predictions.cases >= 10 * _MIN_CASES and not _related(table, total - table)
        if scores is None or len(labels) < _MIN_CASES:
            suspect = unrelated
            sentence = (
                f"The votes of '{name}' are unrelated to those of the other parties, as noise "
                "would be. Labels would show whether they are at chance level."
            )
        else:
            accuracy = float(scores.accuracy[party])
            chance = float(votes(table[predictions.labelled]).mean(axis=0)[labels].mean())
            low, high = wilson_interval(accuracy, len(labels), z=3.0)
            suspect = low <= chance and (unrelated or high <= chance + 0.05)
            sentence = (
                f"'{name}' is at chance level: it is right on {accuracy:.1%} of the labelled "
                f"cases, and its votes in random order would be right on {chance:.1%}."
            )
        if suspect:
            yield Flag("chance", (name,), sentence)


def _related(first: Floats, second: Floats) -> bool:
    """Return whether two tables' top classes are related, by Pearson's chi-squared test.

    They count as related if the test cannot be made.
    """
    tops = is_top(first), is_top(second)
    decided = (tops[0].sum(axis=1) == 1) & (tops[1].sum(axis=1) == 1)
    rows, columns = (np.unique(top[decided].argmax(axis=1), return_inverse=True)[1] for top in tops)
    row_totals, column_totals = np.bincount(rows), np.bincount(columns)
    if min(len(row_totals), len(column_totals)) < 2:
        return True
    expected = np.outer(row_totals, column_totals) / len(rows)
    seen: Ints = np.bincount(rows * len(column_totals) + columns, minlength=expected.size)
    statistic = float(((seen - expected.ravel()) ** 2 / expected.ravel()).sum())
    degrees = (len(row_totals) - 1) * (len(column_totals) - 1)
    return statistic > degrees + _STANDARD_ERRORS * sqrt(2 * degrees)


def _overconfident(predictions: Predictions) -> Iterator[Flag]:
    scores, count = party_scores(predictions), predictions.label_count
    if scores is None or count < _MIN_CASES:
        return
    confidence = predictions.probabilities.max(axis=2)[:, predictions.labelled].mean(axis=1)
    upper_limits = np.array([wilson_interval(accuracy, count)[1] for accuracy in scores.accuracy])
    gap = confidence - upper_limits
    if names := tuple(predictions.parties[p] for p in np.flatnonzero(gap > _OVERCONFIDENCE)):
        worst = int(gap.argmax())
        who = f"'{predictions.parties[worst]}'" if len(names) > 1 else "it"
        paying = [name for name, method in METHODS.items() if method.pays_for_confidence]
        sentence = (
            f"Confidence is far above accuracy for {listing(names, most=5)}: {who} is "
            f"{confidence[worst]:.0%} sure on average and right on {scores.accuracy[worst]:.0%} of "
            f"the labelled cases. Overconfidence earns a larger share under {listing(paying)}."
        )
        yield Flag("overconfident", names, sentence)


def _leaks(predictions: Predictions) -> Iterator[Flag]:
    """Flag an accurate party whose behaviour, unlike the others', changes on labelled cases."""
    scores = party_scores(predictions)
    if scores is None or not _can_check_leaks(predictions):
        return
    labelled = predictions.labelled
    behaviour = _behaviour(predictions.probabilities)
    on_labelled, on_others = (
        behaviour[..., labelled].mean(axis=2),
        behaviour[..., ~labelled].mean(axis=2),
    )
    error = behaviour.std(axis=2) * sqrt(1 / labelled.sum() + 1 / (~labelled).sum())
    shift = on_labelled - on_others
    for party, name in enumerate(predictions.parties):
        own = shift[party] - np.maximum(np.median(np.delete(shift, party, axis=0), axis=0), 0)
        changed = (own > np.maximum(_STANDARD_ERRORS * error[party], _MIN_SHIFT)).any()
        accuracy = scores.accuracy[party]
        if changed and accuracy >= np.median(scores.accuracy):
            sentence = (
                f"'{name}' may have seen the labels: it is right on {accuracy:.0%} of the labelled "
                "cases, but predicts differently on the rest, where the other parties agree with "
                f"{on_others[party, 0]:.0%} of its votes."
            )
            yield Flag("leak", (name,), sentence)


def _behaviour(probabilities: Floats) -> Floats:
    """Return three measures of each prediction, from 0 to 1, without labels: (parties, 3, cases).

    They are the other parties' agreement with the vote, how rarely this party casts that vote, and
    the rank of the prediction's confidence among this party's predictions.
    """
    parties, cases, _ = probabilities.shape
    cast = sum(map(votes, probabilities))
    behaviour = np.empty((parties, 3, cases))
    for measures, table in zip(behaviour, probabilities, strict=True):
        own, confidence = votes(table), table.max(axis=1)
        measures[0] = (own * (cast - own)).sum(axis=1) / (parties - 1)
        measures[1] = 1 - own @ own.mean(axis=0)
        measures[2] = np.searchsorted(np.sort(confidence), confidence) / cases
    return behaviour
