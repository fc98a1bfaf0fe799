"""Alignment of classes: the deal's list of them, and the class of each party's columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.cases import Cases
from bbshare_core.importing.alignment.labels import Classes
from bbshare_core.importing.alignment.lone_columns import classes_without_columns
from bbshare_core.importing.names import counts_from_zero, folded, match_names
from bbshare_core.importing.report import Notes
from bbshare_core.importing.scale.submissions import Submission
from bbshare_core.tables.limits import check_at_most
from bbshare_core.tables.words import natural_key

Names = tuple[str, ...]

_NAME_THEM = "Name its columns' classes in order (--classes PARTY=A,B,...)."


def match_classes(
    submissions: Sequence[Submission],
    cases: Cases,
    labels: Sequence[str],
    listed: Names | None,
    notes: Notes,
) -> tuple[Classes, dict[Submission, Names]]:
    """The classes, and those of each party that has one column a class.

    `labels` are the values that the true labels take, and `listed` is from a file of class names.
    """
    tables = [submission for submission in submissions if submission.width]
    own = {s: s.classes for s in tables if s.classes}
    if listed:
        counted = (s for s in tables if s.width == len(listed) and not s.stated)
        own |= {s: listed for s in counted if not s.classes or counts_from_zero(s.classes)}
    own = _without_default_headers(own, labels)
    if not tables:
        classes = classes_without_columns(submissions, labels, listed)
        if any(submission.hard for submission in submissions) and not listed:
            notes.add(f"The classes are the labels that occur: {listing(classes.names, most=12)}.")
        return classes, {}
    if not own:
        numbers = tuple(map(str, range(Counter(s.width for s in tables).most_common(1)[0][0])))
        _check_widths(tables, numbers)
        notes.add(f"No class column has a name, so the classes are 0 to {numbers[-1]}, in order.")
        return Classes(numbers, False, True), dict.fromkeys(tables, numbers)
    names, own = _united(own, notes)
    agreed = all(list(found) == [n for n in names if n in set(found)] for found in own.values())
    agreed = agreed and names in own.values()
    unnamed = [submission for submission in tables if submission not in own]
    _check_widths(unnamed, names)
    _check_strangers(own, labels)
    rows = dict(zip(submissions, cases.rows, strict=True))
    orders = {s: _likelier_order(s, names, own, rows) for s in unnamed}
    for submission, order in orders.items():
        text = f"Its class columns have no names, and were taken for {listing(order)}, in order."
        notes.add(text, submission.party)
    agreed = agreed and all(order == names for order in orders.values())
    for submission, found in own.items():
        if lacking := [name for name in names if name not in set(found)]:
            text = f"It has no column for class {listing(lacking)}, which gets probability 0."
            notes.add(text, submission.party)
    if len(names) < 2:
        classes = classes_without_columns(submissions, labels, listed)
        if not (spelled := match_names(names, classes.names)):
            cause = f"its class, '{names[0]}', is not among {listing(classes.names)}."
            raise InputError(tables[0].place, cause, _NAME_THEM)
        return classes, dict.fromkeys(own, (spelled[names[0]],))
    return Classes(names, True, agreed), own | orders


def _without_default_headers(
    own: Mapping[Submission, Names], labels: Sequence[str]
) -> dict[Submission, Names]:
    """pandas heads any columns 0, 1, 2: those are no names where the other parties have others."""
    others = list(
        dict.fromkeys(n for names in own.values() if not counts_from_zero(names) for n in names)
    )
    others = list({folded(name): name for name in others}.values())
    kept = dict(own)
    for submission, names in own.items():
        if submission.stated or not counts_from_zero(names) or not others:
            continue
        found = match_names(names, others, distinct=True)
        numeric = all(name.isdecimal() for name in others)
        if len(found) == len(names) or (numeric and len(others) != len(names)):
            continue
        if not numeric or (labels and set(labels) <= set(others)):
            del kept[submission]
        elif set(others) == {str(n + 1) for n in range(len(names))} and not {
            "0",
            str(len(names)),
        } <= set(labels):
            raise InputError(
                submission.place,
                f"its classes count from 0, and another party's from 1: {listing(others)}.",
                _NAME_THEM,
            )
    return kept


def _united(own: Mapping[Submission, Names], notes: Notes) -> tuple[Names, dict[Submission, Names]]:
    """Every class in one spelling, in the usual order, whichever file came first."""
    counts = Counter(own.values())

    def precedence(submission: Submission) -> tuple[int, int, bool, str]:
        names = own[submission]
        is_sorted = list(names) == sorted(names, key=natural_key)
        return -len(names), -counts[names], not is_sorted, submission.party

    known: list[str] = []
    united = {}
    for submission in sorted(own, key=precedence):
        found = match_names(own[submission], known, distinct=True)
        united[submission] = tuple(found.get(name, name) for name in own[submission])
        known += [name for name in own[submission] if name not in found]
        check_at_most(submission.place, classes=len(known))
        if respelled := [f"'{old}' as '{new}'" for old, new in found.items() if old != new]:
            text = f"Its classes were matched to the others': {', '.join(respelled[:4])}."
            notes.add(text, submission.party)
    whole = tuple(known) in united.values()
    return tuple(known if whole else sorted(known, key=natural_key)), {s: united[s] for s in own}


def _check_widths(unnamed: Iterable[Submission], names: Names) -> None:
    for submission in unnamed:
        if submission.width != len(names):
            raise InputError(
                submission.place,
                f"'{submission.party}' has {submission.width} class columns without names, and "
                f"the deal has {len(names)} classes, so it is not known which is which. "
                "scikit-learn gives no column to a class that it never saw.",
                _NAME_THEM,
            )


def _check_strangers(own: Mapping[Submission, Names], labels: Sequence[str]) -> None:
    """A party that shares no class with another or with the labels has other words for them."""
    holders = Counter(name for names in own.values() for name in names)
    labelled = set(match_names(labels, list(holders)).values())
    for submission, names in own.items():
        alone = len(own) > 1 and all(holders[name] == 1 for name in names)
        if alone and len(labelled) > 1 and labelled.isdisjoint(names):
            raise InputError(
                submission.place,
                f"none of its classes, {listing(names)}, is a label or another party's class.",
                _NAME_THEM,
            )


def _likelier_order(
    submission: Submission,
    names: Names,
    own: Mapping[Submission, Names],
    rows: Mapping[Submission, np.ndarray],
) -> Names:
    """Unnamed columns are in another party's order or, as scikit-learn has them, sorted."""
    orders = {found for found in own.values() if len(found) == len(names)}
    orders |= {names, tuple(sorted(names)), tuple(sorted(names, key=natural_key))}
    if len(orders) == 1:
        return names

    def centred(of: Submission) -> np.ndarray:
        assert of.scores is not None
        sample: np.ndarray = of.scores[rows[of][:2000]]
        sample -= sample.mean(axis=0)
        return sample

    position = {name: index for index, name in enumerate(names)}
    ours, agreement = centred(submission), np.zeros((len(names), len(names)))
    for other, found in own.items():
        agreement[:, [position[name] for name in found]] += ours.T @ centred(other)
    return max(
        sorted(orders, key=lambda order: (order != names, order)),
        key=lambda order: np.trace(agreement[:, [position[name] for name in order]]),
    )
