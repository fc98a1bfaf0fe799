"""Matching classes: the deal's list of them, and the class of each party's columns."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.fit import best_pairs
from bbshare_core.importing.alignment.label_classes import DealClasses
from bbshare_core.importing.alignment.single_columns import classes_from_labels
from bbshare_core.importing.class_names import counts_from_zero, distinct_names, match_names
from bbshare_core.importing.corrections import NAME_CLASSES
from bbshare_core.importing.proposals import propose
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.cells import folded
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.table import sample_rows
from bbshare_core.tables.vocabulary import natural_key

Names = tuple[str, ...]


def match_classes(
    rows: Mapping[Submission, Ints], labels: Sequence[str], listed: Names | None, notes: Notes
) -> tuple[DealClasses, dict[Submission, Names]]:
    """Return the deal's classes, and the classes of each party that has one column per class.

    `rows` has each party's positions of the deal's cases, or −1 where it has no answer. `labels`
    are the values of the true labels, and `listed` are those in a file of class names.
    """
    submissions = list(rows)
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
    shown = {s: _shown_by_own_labels(s) for s in full if not s.classes_stated}
    if all(counts_from_zero(own) and not s.classes_stated for s, own in named.items()):
        # Only numbers name the columns so far, so the files' own predicted labels may do it.
        own_names = {s: _with_rest(own, s.width, labels) for s, own in shown.items() if own}
        # Where all parties agree and nothing else has names, the classes stay numbers.
        is_needed = len(own_names) < len(submissions) or len(set(own_names.values())) > 1
        for submission, own in own_names.items():
            if own and (match_names(own, labels) if labels else is_needed):
                named[submission] = own
                notes.add(_shown_note(submission, own), submission.party)
        named = _without_default_headers(named, labels)
    if not named:
        numbers = tuple(map(str, range(Counter(s.width for s in full).most_common(1)[0][0])))
        _check_widths(full, numbers, {s: numbers for s in full if s.width == len(numbers)}, rows)
        notes.add(f"No class column has a name, so the classes are 0 to {numbers[-1]}, in order.")
        classes = DealClasses(numbers, are_named=False, order_agreed=True)
        return classes, dict.fromkeys(full, numbers)
    names, named = _unite_spellings(named, notes)
    unnamed = [submission for submission in full if submission not in named]
    _check_widths(unnamed, names, named, rows)
    orders = {}
    for own_file in unnamed:
        order = _likeliest_order(own_file, names, named, rows)
        note = f"Its class columns have no names, and were taken for {listing(order)}, in order."
        found = match_names(list((seen := shown.get(own_file, {})).values()), names, distinct=True)
        if seen and len(found) == len(seen):
            order = _with_rest({i: found[name] for i, name in seen.items()}, len(names), order)
            note = _shown_note(own_file, order)
        orders[own_file] = order
        notes.add(note, own_file.party)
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


def _naming_error(submission: Submission, cause: str, likely: Names = ()) -> InputError:
    fix, title = "Name the class of each of its columns, in order.", "Take the classes that fit"
    proposals = [propose(title, submission.file, classes=likely)] if likely else []
    return InputError(submission.place, cause, fix, *proposals, NAME_CLASSES)


def _shown_by_own_labels(submission: Submission) -> dict[int, str]:
    """Return the class of each column that is ever the top one, if the file itself proves it."""
    if submission.predicted is None or submission.scores is None:
        return {}
    values = submission.predicted.values
    spelling = {folded(name): name for name in values.names[::-1]}
    values = values.renamed(spelling[folded(name)] for name in values.names)
    rows = np.flatnonzero(~submission.blank)
    rows = rows[sample_rows(len(rows), 5000)]
    scores, codes = submission.scores[rows], values.codes[rows]
    is_clear = (scores == scores.max(axis=1, keepdims=True)).sum(axis=1) == 1
    top, codes = scores.argmax(axis=1)[is_clear], codes[is_clear]
    counts = {int(column): np.bincount(codes[top == column]) for column in np.unique(top)}
    shown = {column: values.names[own.argmax()] for column, own in counts.items()}
    is_consistent = sum(own.max() for own in counts.values()) >= 0.95 * len(top)
    are_distinct = len(set(shown.values()) & set(values.present)) == len(shown)
    return shown if is_consistent and are_distinct else {}


def _with_rest(shown: Mapping[int, str], width: int, known: Sequence[str]) -> Names:
    """Return the classes `shown`, and the other `known` ones in the gaps, if these fill them."""
    matched = match_names(list(shown.values()), known).values()
    rest = [name for name in known if name not in matched] if len(shown) < width else []
    if len(shown) + len(rest) != width:
        return ()
    return tuple(shown.get(column) or rest.pop(0) for column in range(width))


def _shown_note(submission: Submission, order: Names) -> str:
    assert submission.predicted is not None
    column = submission.predicted.name
    return f"Its predicted label, '{column}', shows that its class columns are {listing(order)}."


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
            raise _naming_error(submission, cause, tuple(str(int(name) + 1) for name in own))
    return kept


def _unite_spellings(
    named: Mapping[Submission, Names], notes: Notes
) -> tuple[Names, dict[Submission, Names]]:
    """Return all the classes, and each party's, in one spelling.

    The spelling and the order are the commonest ones, whichever file came first.
    """
    counts = Counter(named.values())
    is_unsorted = {own: list(own) != sorted(own, key=natural_key) for own in counts}

    def precedence(submission: Submission) -> tuple[int, int, bool, str]:
        own = named[submission]
        return -len(own), -counts[own], is_unsorted[own], submission.party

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


def _check_widths(
    unnamed: Iterable[Submission],
    names: Names,
    named: Mapping[Submission, Names],
    rows: Mapping[Submission, Ints],
) -> None:
    for submission in unnamed:
        if submission.width != len(names):
            pairs = best_pairs(_agreement(submission, names, named, rows))
            likely = tuple(names[index] for index in pairs.values())
            raise _naming_error(
                submission,
                f"'{submission.party}' has {submission.width} class columns without names, and "
                f"the deal has {len(names)} classes, so it is not known which is which. "
                "scikit-learn writes no column for a class that it never saw.",
                likely if len(likely) == submission.width else (),
            )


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
    agreement = _agreement(submission, names, named, rows)
    index = {name: position for position, name in enumerate(names)}
    candidates = sorted(orders, key=lambda order: (order != names, order))
    return max(candidates, key=lambda order: np.trace(agreement[:, [index[n] for n in order]]))


def _agreement(
    submission: Submission,
    names: Names,
    named: Mapping[Submission, Names],
    rows: Mapping[Submission, Ints],
) -> Floats:
    """Return how each of a party's columns moves with each class of the `named` parties."""

    def centred(party: Submission, cases: Ints) -> Floats:
        assert party.scores is not None
        sample: Floats = party.scores[rows[party][cases]]
        sample -= sample.mean(axis=0)
        return sample

    index = {name: position for position, name in enumerate(names)}
    agreement = np.zeros((submission.width, len(names)))
    for other, own in named.items():
        if len(cases := np.flatnonzero((rows[submission] >= 0) & (rows[other] >= 0))[:2000]):
            products = centred(submission, cases).T @ centred(other, cases)
            agreement[:, [index[name] for name in own]] += products
    return agreement
