"""What looks wrong in the files at hand. A flag is a reason to ask, not proof of bad faith."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from threading import Lock
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, Ints
from bbshare_core.assurance.copies import copy_groups
from bbshare_core.assurance.quality import wilson_interval
from bbshare_core.errors import listing
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.votes import is_top, votes

Kind = Literal["copy", "constant", "chance", "overconfident", "leak"]

_LEAST_CASES = 20  # fewer say nothing, whether labelled or not
_CLEAR = 4.0  # standard errors
_OVERCONFIDENCE = 0.15
_LEAST_SHIFT = 0.1
_MOST_NAMED = 5


@dataclass(frozen=True)
class Flag:
    kind: Kind
    parties: tuple[str, ...]
    sentence: str


@cached(LRUCache(64), key=lambda predictions: predictions.digest, lock=Lock())
def flags(predictions: Predictions) -> tuple[Flag, ...]:
    if predictions.cases < _LEAST_CASES:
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
    """A sentence on each check that these files do not allow."""
    if predictions.cases < _LEAST_CASES:
        return [f"Fewer than {_LEAST_CASES} cases are too few to check."]
    if predictions.label_count < _LEAST_CASES:
        return [f"Overconfidence and leaked labels cannot be seen without {_LEAST_CASES} labels."]
    if not _can_see_leaks(predictions):
        return ["Leaked labels cannot be seen: that needs unlabelled cases to compare with."]
    return []


def _can_see_leaks(predictions: Predictions) -> bool:
    """A leak shows as a difference between labelled and unlabelled cases, so it needs both."""
    labels = predictions.label_count
    return min(labels, predictions.cases - labels) >= _LEAST_CASES


def _copies(predictions: Predictions) -> Iterator[Flag]:
    for group in copy_groups(predictions):
        names = tuple(predictions.parties[party] for party in group.parties)
        finding = (
            "are copies: their predictions are the same"
            if group.exact
            else f"are near copies: they vote alike on {group.agreement:.1%} of the cases"
        )
        yield Flag(
            "copy", names, f"{listing(names)} {finding}, so one model is paid more than once."
        )


def _constant(predictions: Predictions) -> Iterator[Flag]:
    for name, table in zip(predictions.parties, predictions.probabilities, strict=True):
        top = is_top(table)
        if (top == top[0]).all():
            choice = listing(predictions.classes[k] for k in np.flatnonzero(top[0]).tolist())
            same = np.ptp(table, axis=0).max() < 1e-6
            finding = "sends the same probabilities" if same else f"votes for class {choice}"
            yield Flag(
                "constant",
                (name,),
                f"'{name}' {finding} on every case: such a constant vote needs no model, yet it "
                "earns a share wherever it happens to be right.",
            )


def _chance(predictions: Predictions, parties: list[int]) -> Iterator[Flag]:
    """Votes that the labels do not bear out. With few labels, other parties can vouch for them."""
    labels = predictions.labels[predictions.labelled]
    scores, total = party_scores(predictions), predictions.probabilities.sum(axis=0)
    for party in parties:
        name, table = predictions.parties[party], predictions.probabilities[party]
        unrelated = predictions.cases >= 10 * _LEAST_CASES and not _related(table, total - table)
        if scores is None or len(labels) < _LEAST_CASES:
            if unrelated:
                yield Flag(
                    "chance",
                    (name,),
                    f"The votes of '{name}' are unrelated to the other parties', as noise would "
                    "be; labels would tell whether they are at chance level.",
                )
            continue
        accuracy = float(scores.accuracy[party])
        chance = float(votes(table[predictions.labelled]).mean(axis=0)[labels].mean())
        low, high = wilson_interval(accuracy, len(labels), z=3.0)
        if low <= chance and (unrelated or high <= chance + 0.05):
            yield Flag(
                "chance",
                (name,),
                f"'{name}' is at chance level: it is right on {accuracy:.1%} of the labelled "
                f"cases, and its votes shuffled would be right on {chance:.1%}.",
            )


def _related(first: Floats, second: Floats) -> bool:
    """Pearson's test on two tables' top classes. Where it cannot tell, they count as related."""
    tops = is_top(first), is_top(second)
    decided = (tops[0].sum(axis=1) == 1) & (tops[1].sum(axis=1) == 1)
    rows, columns = (np.unique(top[decided].argmax(axis=1), return_inverse=True)[1] for top in tops)
    row_totals, column_totals = np.bincount(rows), np.bincount(columns)
    if min(len(row_totals), len(column_totals)) < 2:
        return True
    expected = np.outer(row_totals, column_totals) / len(rows)
    seen: Ints = np.bincount(rows * len(column_totals) + columns, minlength=expected.size)
    statistic = float(((seen - expected.ravel()) ** 2 / expected.ravel()).sum())
    freedom = (len(row_totals) - 1) * (len(column_totals) - 1)
    return statistic > freedom + _CLEAR * sqrt(2 * freedom)


def _overconfident(predictions: Predictions) -> Iterator[Flag]:
    scores, count = party_scores(predictions), predictions.label_count
    if scores is None or count < _LEAST_CASES:
        return
    confidence = predictions.probabilities.max(axis=2)[:, predictions.labelled].mean(axis=1)
    at_best = np.array([wilson_interval(accuracy, count)[1] for accuracy in scores.accuracy])
    gap = confidence - at_best
    if names := tuple(predictions.parties[p] for p in np.flatnonzero(gap > _OVERCONFIDENCE)):
        worst = int(gap.argmax())
        many = len(names) > 1
        yield Flag(
            "overconfident",
            names,
            f"Confidence is far above accuracy for {listing(names, most=_MOST_NAMED)}: "
            f"{listing([predictions.parties[worst]]) if many else 'it'} is {confidence[worst]:.0%} "
            f"sure on average and right on {scores.accuracy[worst]:.0%} of the labelled cases. "
            "The methods 'knowledge' and 'optimal' pay for confidence.",
        )


def _leaks(predictions: Predictions) -> Iterator[Flag]:
    """An accurate party whose habits change on the labelled cases, as the others' do not."""
    scores = party_scores(predictions)
    if scores is None or not _can_see_leaks(predictions):
        return
    labelled = predictions.labelled
    habits = _habits(predictions.probabilities)
    inside, outside = habits[..., labelled].mean(axis=2), habits[..., ~labelled].mean(axis=2)
    error = habits.std(axis=2) * sqrt(1 / labelled.sum() + 1 / (~labelled).sum())
    shift = inside - outside
    for party, name in enumerate(predictions.parties):
        own = shift[party] - np.maximum(np.median(np.delete(shift, party, axis=0), axis=0), 0)
        changed = (own > np.maximum(_CLEAR * error[party], _LEAST_SHIFT)).any()
        accuracy = scores.accuracy[party]
        if changed and accuracy >= np.median(scores.accuracy):
            yield Flag(
                "leak",
                (name,),
                f"'{name}' may have seen the labels: it is right on {accuracy:.0%} of the labelled "
                f"cases, but predicts differently on the rest, where the other parties back "
                f"{outside[party, 0]:.0%} of its votes.",
            )


def _habits(probabilities: Floats) -> Floats:
    """Three marks of each prediction that need no label, from 0 to 1: (parties, 3, cases).

    They are the other parties' backing for the vote, the vote's rarity for this party, and the
    rank of its confidence among this party's.
    """
    parties, cases, _ = probabilities.shape
    cast = sum(map(votes, probabilities))
    habits = np.empty((parties, 3, cases))
    for marks, table in zip(habits, probabilities, strict=True):
        own, confidence = votes(table), table.max(axis=1)
        marks[0] = (own * (cast - own)).sum(axis=1) / (parties - 1)
        marks[1] = 1 - own @ own.mean(axis=0)
        marks[2] = np.searchsorted(np.sort(confidence), confidence) / cases
    return habits
