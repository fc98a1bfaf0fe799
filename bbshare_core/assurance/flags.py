"""Checks on the parties' predictions. A flag is a reason to ask, not a finding of bad faith."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Literal

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.assurance.copies import copy_groups, describe_copies, label_copies
from bbshare_core.deal.deal import Deal, FlagNote
from bbshare_core.errors import listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_answers
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scores import party_scores
from bbshare_core.valuation.scoring import wilson_interval
from bbshare_core.valuation.signal import MIN_CASES, MIN_CASES_TO_COMPARE, NoSignal, without_signal
from bbshare_core.valuation.votes import votes

FlagKind = Literal["copy", "constant", "chance", "overconfident", "leak"]

_STANDARD_ERRORS = 4.0  # how far from chance a statistic must be to raise a flag
_OVERCONFIDENCE = 0.15  # how far mean confidence may exceed the accuracy's upper limit
_MIN_SHIFT = 0.1  # the smallest change in behaviour that counts as a sign of leaked labels
_SURE = 0.75  # a party that gives one class this much on every case knows only that class


@dataclass(frozen=True)
class Flag:
    """One finding, with the parties that it concerns and a sentence that explains it."""

    kind: FlagKind
    parties: tuple[str, ...]
    sentence: str
    # Where its note is kept in `Deal.flag_notes`. Keys are made of the kind and the parties'
    # probabilities, so a note survives new names and labels, and lapses with new predictions.
    keys: tuple[str, ...]
    note: FlagNote | None = None

    @property
    def is_open(self) -> bool:
        """Whether it still counts as a warning, which it does until the host dismisses it."""
        return not (self.note and self.note.dismissed)

    @property
    def note_heading(self) -> str:
        """The words that introduce the host's note."""
        return "The host's answer" if self.is_open else "Dismissed by the host"


def flags(
    predictions: Predictions, notes: Mapping[str, FlagNote] | None = None
) -> tuple[Flag, ...]:
    """Return the findings of every check that these predictions allow, with the host's `notes`."""
    if predictions.cases < MIN_CASES:
        return ()
    notes = notes or {}
    found = (*_copies(predictions), *_findings(predictions), *_overconfident(predictions, notes))
    return _with_notes(found, notes)


def flags_of(deal: Deal) -> tuple[Flag, ...]:
    """Return the deal's flags with its notes. Typed shares have none."""
    return flags(deal.predictions, deal.flag_notes) if deal.predictions else ()


def copy_flags(deal: Deal) -> tuple[Flag, ...]:
    """Return only the flags on copies, with their notes, which is quicker than `flags_of`."""
    found = _copies(deal.predictions) if deal.predictions and deal.source.cases >= MIN_CASES else ()
    return _with_notes(found, deal.flag_notes)


def _with_notes(found: Sequence[Flag], notes: Mapping[str, FlagNote]) -> tuple[Flag, ...]:
    return tuple(replace(flag, note=notes.get(flag.keys[0])) for flag in found)


def blind_spots(predictions: Predictions) -> list[str]:
    """Return sentences about the checks that cannot be made on these predictions."""
    if predictions.cases < MIN_CASES:
        return [f"Fewer than {MIN_CASES} cases are too few to check."]
    spots = []
    if predictions.label_count < MIN_CASES:
        spots.append(f"Checking for overconfidence and leaked labels needs {MIN_CASES} labels.")
    elif not _can_check_leaks(predictions):
        spots.append("Checking for leaked labels needs unlabelled cases to compare with.")
    if predictions.cases < MIN_CASES_TO_COMPARE:
        spots.append(f"With fewer than {MIN_CASES_TO_COMPARE} cases, noise can pass for a model.")
    if predictions.is_partial:
        spots.append(
            "A party is checked only on the cases that it answered, and compared with another only "
            "if both answered 100 of the same."
        )
    return spots


def _can_check_leaks(predictions: Predictions) -> bool:
    """A leak shows as a difference between labelled and unlabelled cases, so it needs both."""
    labels = predictions.label_count
    return min(labels, predictions.cases - labels) >= MIN_CASES


@cached_by_digest(64)
def _copies(predictions: Predictions) -> tuple[Flag, ...]:
    return tuple(
        _flag(predictions, "copy", group.parties, describe_copies(group, predictions.parties))
        for group in copy_groups(predictions)
    )


@cached_by_digest(64)
def _findings(predictions: Predictions) -> tuple[Flag, ...]:
    unskilled = {each.party: _no_signal(predictions, each) for each in without_signal(predictions)}
    by_party = unskilled | dict(_single_class(predictions))
    exact = label_copies(predictions.sent(), predictions.labels, predictions.parties)
    copied = [_flag(predictions, "leak", [party], sentence) for party, sentence in exact.items()]
    leaks = {flag.parties: flag for flag in (*copied, *_leaks(predictions))}
    return (*(by_party[party] for party in sorted(by_party)), *leaks.values())


def _flag(predictions: Predictions, kind: FlagKind, parties: Sequence[int], sentence: str) -> Flag:
    names = tuple(predictions.parties[party] for party in parties)
    return Flag(kind, names, sentence, (_key(predictions, kind, parties),))


def _key(predictions: Predictions, kind: FlagKind, parties: Sequence[int]) -> str:
    prints = _fingerprints(predictions)
    return " ".join([kind, *sorted(prints[party] for party in parties)])


@cached_by_digest(16)
def _fingerprints(predictions: Predictions) -> tuple[str, ...]:
    """Identify each party by its probabilities, in any order of cases. Equal ones are numbered."""
    order = np.argsort(predictions.case_ids)
    digests = [
        hashlib.sha256(table[order].astype("<f8").tobytes()).hexdigest()[:16]
        for table in predictions.sent(0.0)
    ]
    return tuple(f"{each}.{digests[:party].count(each)}" for party, each in enumerate(digests))


def _no_signal(predictions: Predictions, finding: NoSignal) -> Flag:
    name, auc = predictions.parties[finding.party], finding.auc
    if finding.evidence in ("same", "nearly same"):
        same = "the same" if finding.evidence == "same" else "nearly the same"
        sentence = (
            f"'{name}' sends {same} probabilities on every case, so they do not tell the cases "
            "apart. Ask whether this is the intended file."
        )
        return _flag(predictions, "constant", [finding.party], sentence)
    sentence = f"The scores of '{name}' are unrelated to those of every other party"
    if finding.evidence == "labels":
        sentence = f"The scores of '{name}' rank the labelled cases no better than chance"
    if auc:
        basis = "" if finding.evidence == "labels" else ", and the labels do not speak for them"
        sentence += f"{basis} (AUC {auc.text}; 95% interval {auc.interval_text})"
    sentence += ". Ask whether its rows and classes are in the right order."
    return _flag(predictions, "chance", [finding.party], sentence)


def _single_class(predictions: Predictions) -> Iterator[tuple[int, Flag]]:
    """Yield the parties that are always sure of one class, unless most cases are of that class."""
    rates = np.maximum(base_rates(predictions), predictions.probabilities.mean(axis=(0, 1)))
    for party, table in enumerate(predictions.probabilities):
        answered = predictions.answered[party]
        lowest = table.min(axis=0, where=answered[:, None], initial=1)
        if (
            answered.sum() >= MIN_CASES
            and lowest.max() >= _SURE
            and rates[k := int(lowest.argmax())] < 0.5
        ):
            own = "" if answered.all() else " that it answers"
            sentence = (
                f"'{predictions.parties[party]}' predicts class '{predictions.classes[k]}' on "
                f"every case{own}, although most cases are "
                "of other classes. A model that was trained on one class does this."
            )
            yield party, _flag(predictions, "constant", [party], sentence)


def _overconfident(predictions: Predictions, notes: Mapping[str, FlagNote]) -> Iterator[Flag]:
    """Yield one flag for all overconfident parties, or one for each note that they have.

    New labels can add a party, which a note on the others must not cover.
    """
    groups: dict[FlagNote | None, dict[int, str]] = {}
    found = _confidence_gaps(predictions)
    for party in found:
        key = _key(predictions, "overconfident", [party])
        groups.setdefault(notes.get(key), {})[party] = key
    paying = [name for name, method in METHODS.items() if method.pays_for_confidence]
    for keys in groups.values():
        names = tuple(predictions.parties[party] for party in keys)
        worst = max(keys, key=lambda party: found[party][0] - found[party][1])
        who = f"'{predictions.parties[worst]}'" if len(names) > 1 else "it"
        sentence = (
            f"Confidence is far above accuracy for {listing(names, most=5)}: {who} is "
            f"{found[worst][0]:.0%} sure on average and right on {found[worst][1]:.0%} of the "
            f"labelled cases. Higher confidence earns a larger share under {listing(paying)}."
        )
        yield Flag("overconfident", names, sentence, tuple(keys.values()))


@cached_by_digest(64)
def _confidence_gaps(predictions: Predictions) -> dict[int, tuple[float, float]]:
    """Return the mean confidence and the accuracy of each overconfident party, by position."""
    if (scores := party_scores(predictions)) is None:
        return {}
    gaps = {}
    for party, table in enumerate(predictions.probabilities):
        if len((own := labelled_answers(predictions, party)).cases) >= MIN_CASES:
            sure, right = float(own.mean(table[own.cases].max(axis=1))), scores.accuracy[party]
            if sure - wilson_interval(right, own.effective_count)[1] > _OVERCONFIDENCE:
                gaps[party] = sure, right
    return gaps


def _leaks(predictions: Predictions) -> Iterator[Flag]:
    """Flag an accurate party whose behaviour, unlike the others', changes on labelled cases."""
    scores = party_scores(predictions)
    if scores is None or not _can_check_leaks(predictions):
        return
    on_labelled, on_others, error = np.zeros((3, len(predictions.parties), 3))
    for party, measures in enumerate(_behaviour(predictions.probabilities, predictions.answered)):
        known, answered = labelled_answers(predictions, party), predictions.answered[party]
        others = answered & ~predictions.labelled
        if min(len(known.cases), others.sum()) >= MIN_CASES:
            on_labelled[party] = known.mean(measures[:, known.cases])
            on_others[party] = measures[:, others].mean(axis=1)
            per_case = 1 / known.effective_count + 1 / others.sum()
            error[party] = measures[:, answered].std(axis=1) * sqrt(per_case)
    shift = on_labelled - on_others
    for party, name in enumerate(predictions.parties):
        own = shift[party] - np.maximum(np.median(np.delete(shift, party, axis=0), axis=0), 0)
        changed = (own > np.maximum(_STANDARD_ERRORS * error[party], _MIN_SHIFT)).any()
        accuracy = scores.accuracy[party]
        if changed and accuracy >= np.nanmedian(scores.accuracy):
            sentence = (
                f"'{name}' is right on {accuracy:.0%} of the labelled cases, but predicts "
                "differently on the rest, where the other parties agree with "
                f"{on_others[party, 0]:.0%} of its votes. Ask whether the labelled cases were "
                "among its training data."
            )
            yield _flag(predictions, "leak", [party], sentence)


def _behaviour(probabilities: Floats, answered: Bools) -> Floats:
    """Return three measures of each prediction, from 0 to 1, without labels: (parties, 3, cases).

    They are the other parties' agreement with the vote, how rarely this party casts that vote, and
    the rank of the prediction's confidence among this party's predictions.
    """
    parties, cases, _ = probabilities.shape
    pairs = list(zip(probabilities, answered, strict=True))
    cast = sum(votes(table) * given[:, None] for table, given in pairs)
    behaviour, others = np.empty((parties, 3, cases)), np.maximum(answered.sum(axis=0) - 1, 1)
    for measures, (table, given) in zip(behaviour, pairs, strict=True):
        own, confidence, count = votes(table), table.max(axis=1), max(given.sum(), 1)
        measures[0] = (own * (cast - own)).sum(axis=1) / others
        measures[1] = 1 - own @ (own[given].sum(axis=0) / count)
        measures[2] = np.searchsorted(np.sort(confidence[given]), confidence) / count
    return behaviour
