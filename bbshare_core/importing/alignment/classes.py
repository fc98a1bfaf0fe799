"""Matching classes: the deal's list of them, and the class of each party's columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.label_classes import DealClasses
from bbshare_core.importing.alignment.single_columns import classes_from_labels
from bbshare_core.importing.class_names import counts_from_zero, distinct_names, match_names
from bbshare_core.importing.corrections import encoding_remedy
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.cells import folded
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.vocabulary import natural_key

Names = tuple[str, ...]


def match_classes(
    rows: Mapping[Submission, Ints], labels: Sequence[str], listed: Names | None, notes: Notes
) -> tuple[DealClasses, dict[Submission, Names]]:
    """Return the deal's classes, and the classes of each party that has one column per class.

    `rows` has each party's positions of the deal's cases. `labels` are the values of the true
    labels, and `listed` are those in a file of class names.
    """
    submissions = list(rows)
    _refuse_misread_encodings(submissions)
    full = [submission for submission in submissions if submission.width]
    if not full:
        classes = classes_from_labels(submissions, labels, listed)
        if any(submission.hard for submission in submissions) and not listed:
            notes.add(f"The classes are the labels that occur: {listing(classes.names, most=12)}.")
        return classes, {}
    named = {s: s.classes for s in full if s.classes}
    if listed:
        fitting = (s for s in full if s.width == len(listed) and not s.classes_stated)
        named |= {s: listed for s in fitting if counts_from_zero(s.classes or ())}
    named = _without_default_headers(named, labels)
    if not named:
        numbers = tuple(map(str, range(Counter(s.width for s in full).most_common(1)[0][0])))
        _check_widths(full, numbers)
        notes.add(f"No class column has a name, so the classes are 0 to {numbers[-1]}, in order.")
        classes = DealClasses(numbers, are_named=False, order_agreed=True)
        return classes, dict.fromkeys(full, numbers)
    names, named = _unite_spellings(named, notes)
    unnamed = [submission for submission in full if submission not in named]
    _check_widths(unnamed, names)
    _refuse_unrelated_classes(named, labels)
    orders = {s: _likeliest_order(s, names, named, rows) for s in unnamed}
    for submission, order in orders.items():
        note = f"Its class columns have no names, and were taken for {listing(order)}, in order."
        notes.add(note, submission.party)
    order_agreed = names in named.values() and all(order == names for order in orders.values())
    for submission, own in named.items():
        has = set(own)
        order_agreed = order_agreed and list(own) == [name for name in names if name in has]
        if lacking := [name for name in names if name not in has]:
            note = f"It has no column for class {listing(lacking)}, which gets probability 0."
            notes.add(note, submission.party)
    if len(names) > 1:
        return DealClasses(names, are_named=True, order_agreed=order_agreed), named | orders
    classes = classes_from_labels(submissions, labels, listed)
    if not (found := match_names(names, classes.names)):
        cause = f"its class, '{names[0]}', is not among {listing(classes.names)}."
        raise _naming_error(full[0], cause)
    return classes, dict.fromkeys(named, (found[names[0]],))


def _naming_error(submission: Submission, cause: str) -> InputError:
    fix = "Name the class of each of its columns, in order."
    return InputError(submission.place, cause, fix, Remedy("classes", "PARTY=A,B,..."))


def _refuse_misread_encodings(submissions: Sequence[Submission]) -> None:
    """Refuse a guessed encoding that gives other accented names than a file in another encoding."""
    accented = {s: {folded(n) for n in s.class_names if not n.isascii()} for s in submissions}
    for guessed in (s for s in submissions if s.guessed_encoding):
        for other in (s for s in submissions if s.guessed_encoding != guessed.guessed_encoding):
            ours, theirs = accented[guessed] - accented[other], accented[other] - accented[guessed]
            if ours and theirs:
                cause = (
                    f"read as {guessed.guessed_encoding}, it has class {listing(sorted(ours))}, "
                    f"where '{other.party}' has {listing(sorted(theirs))}."
                )
                fix = "State the encoding that it was saved in."
                raise InputError(guessed.place, cause, fix, encoding_remedy(guessed.file))


def _without_default_headers(
    named: Mapping[Submission, Names], labels: Sequence[str]
) -> dict[Submission, Names]:
    """Leave out the parties with pandas' default headers 0, 1, 2 if the others have real names."""
    others = distinct_names(n for own in named.values() if not counts_from_zero(own) for n in own)
    are_numbers = all(name.isdecimal() for name in others)
    kept = dict(named)
    for submission, own in named.items():
        if submission.classes_stated or not counts_from_zero(own) or not others:
            continue
        all_match = len(match_names(own, others, distinct=True)) == len(own)
        if all_match or (are_numbers and len(others) != len(own)):
            continue
        are_shifted = set(others) == {str(number + 1) for number in range(len(own))}
        if not are_numbers or (labels and set(labels) <= set(others)):
            del kept[submission]
        elif are_shifted and not {"0", str(len(own))} <= set(labels):
            cause = f"its classes count from 0, and another party's from 1: {listing(others)}."
            raise _naming_error(submission, cause)
    return kept


def _unite_spellings(
    named: Mapping[Submission, Names], notes: Notes
) -> tuple[Names, dict[Submission, Names]]:
    """Return all the classes, and each party's, in one spelling.

    The spelling and the order are the commonest ones, whichever file came first.
    """
    counts = Counter(named.values())

    def precedence(submission: Submission) -> tuple[int, int, bool, str]:
        own = named[submission]
        return -len(own), -counts[own], list(own) != sorted(own, key=natural_key), submission.party

    known: list[str] = []
    united = dict(named)
    for submission in sorted(named, key=precedence):
        found = match_names(named[submission], known, distinct=True)
        united[submission] = tuple(found.get(name, name) for name in named[submission])
        known += [name for name in named[submission] if name not in found]
        check_deal_limits(submission.place, classes=len(known))
        if respelled := [f"'{old}' as '{new}'" for old, new in found.items() if old != new]:
            note = f"Its classes were matched to the other parties': {', '.join(respelled[:4])}."
            notes.add(note, submission.party)
    one_party_has_all = tuple(known) in united.values()
    return tuple(known if one_party_has_all else sorted(known, key=natural_key)), united


def _check_widths(unnamed: Iterable[Submission], names: Names) -> None:
    for submission in unnamed:
        if submission.width != len(names):
            raise _naming_error(
                submission,
                f"'{submission.party}' has {submission.width} class columns without names, and "
                f"the deal has {len(names)} classes, so it is not known which is which. "
                "scikit-learn writes no column for a class that it never saw.",
            )


def _refuse_unrelated_classes(named: Mapping[Submission, Names], labels: Sequence[str]) -> None:
    """Refuse a party that shares no class with another party or with the labels."""
    holders = Counter(name for own in named.values() for name in own)
    labelled = set(match_names(labels, list(holders)).values())
    for submission, own in named.items():
        is_alone = len(named) > 1 and all(holders[name] == 1 for name in own)
        if is_alone and len(labelled) > 1 and labelled.isdisjoint(own):
            cause = f"none of its classes, {listing(own)}, is a label or another party's class."
            raise _naming_error(submission, cause)


def _likeliest_order(
    submission: Submission,
    names: Names,
    named: Mapping[Submission, Names],
    rows: Mapping[Submission, Ints],
) -> Names:
    """Return the order of unnamed columns that agrees best with the parties that have names.

    The candidates are those parties' orders, and the sorted order that scikit-learn uses.
    """
    orders = {own for own in named.values() if len(own) == len(names)}
    orders |= {names, tuple(sorted(names)), tuple(sorted(names, key=natural_key))}
    if len(orders) == 1:
        return names

    def centred(party: Submission) -> Floats:
        assert party.scores is not None
        sample: Floats = party.scores[rows[party][:2000]]
        sample -= sample.mean(axis=0)
        return sample

    index = {name: position for position, name in enumerate(names)}
    ours, agreement = centred(submission), np.zeros((len(names), len(names)))
    for other, own in named.items():
        agreement[:, [index[name] for name in own]] += ours.T @ centred(other)
    candidates = sorted(orders, key=lambda order: (order != names, order))
    return max(candidates, key=lambda order: np.trace(agreement[:, [index[n] for n in order]]))
