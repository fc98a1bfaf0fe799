"""Finding the classes when parties give a single column: predicted labels, or one probability."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.label_classes import DealClasses, label_map_error
from bbshare_core.importing.class_names import (
    OPPOSITES,
    distinct_names,
    match_names,
    positive_class,
)
from bbshare_core.importing.corrections import column_remedy
from bbshare_core.importing.proposals import propose
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.cells import folded, is_missing
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.vocabulary import natural_key


def flags_as_scores(
    submissions: Sequence[Submission], labels: Sequence[str], allows_gaps: bool
) -> list[Submission]:
    """Return the submissions, with a column of 0 and 1 that is named after a class as its scores.

    Such a column was first taken for hard labels. `labels` are the values of the true labels.
    """
    known = [*labels, *(name for s in submissions for name in s.classes or ())]
    known += [name for s in submissions if s.hard and not s.flag_header for name in s.hard.names]
    known = distinct_names(known)
    flags = [s.hard.present for s in submissions if s.hard and s.flag_header]
    any_unnamed = any(s.scores is not None and not s.classes for s in submissions)
    all_ones = all(names == ["1"] for names in flags) and not any_unnamed

    def converted(submission: Submission) -> Submission:
        header, hard = submission.flag_header, submission.hard
        if not header or hard is None or (hard.present != list(hard.names) and not allows_gaps):
            return submission
        is_own_class = all_ones and (header.isdecimal() or "1" not in known)
        if not is_own_class and not match_names([header], known):
            return submission
        numbers = [np.nan if is_missing(name) else float(name) for name in hard.names]
        scores = np.array(numbers)[hard.codes, None]
        return replace(submission, hard=None, scores=scores, columns=(header,), classes=(header,))

    return list(map(converted, submissions))


def classes_from_labels(
    submissions: Sequence[Submission], labels: Sequence[str], listed: tuple[str, ...] | None
) -> DealClasses:
    """Return the classes when no party has a column for each of them.

    `labels` are the values of the true labels, and `listed` are those in a file of class names.
    """
    if listed:
        return DealClasses(listed, are_named=True, order_agreed=True)
    place = submissions[0].place
    name_lists = [
        [n for n in s.class_names if not s.hard or not is_missing(n) or folded(n) == "none"]
        for s in submissions
        if s.hard or s.width or s.classes_stated or len(s.class_names) == 2
    ]
    true = [name for name in labels if name != "-1" or "0" not in labels]
    for names in name_lists:
        _refuse_shifted_numbers(place, names, [true, *name_lists])
    known: list[str] = []
    # Words come first, because numbers beside them may only be their indices.
    for names in sorted(name_lists, key=lambda n: (all(map(str.isdecimal, n)), -len(n), sorted(n))):
        found = match_names(names, known)
        if found or not known or len(names) == 1 or all(map(str.isdecimal, [*known, *names])):
            known += distinct_names(name for name in names if name not in found)
    found = match_names(true, known)
    if found or len(known) < 2:
        known += distinct_names(name for name in true if name not in found)
    check_deal_limits("labels", classes=len(known))
    if not name_lists and set(known) <= {"0", "1", "2"} and len(known) < 3:
        return DealClasses(("0", "1"), are_named="2" not in known, order_agreed=True)
    if len(known) == 1 and folded(known[0]) in OPPOSITES:
        known.append(OPPOSITES[folded(known[0])])
    if len(known) < 2:
        cause = f"the files name only one class, '{known[0]}'." if known else "no class is named."
        fix = "Name both classes. If there is a single probability column, put its class last."
        raise InputError(place, cause, fix, Remedy("classes", "A,B"))
    names = sorted(known, key=natural_key)
    return DealClasses(tuple(names), are_named=True, order_agreed=False, have_columns=False)


def single_column_class(
    submission: Submission, classes: Sequence[str], from_headers: bool, notes: Notes
) -> str:
    """Return the class that a party's single column of probabilities is for.

    `from_headers` says that the `classes` come from other parties' class columns.
    """
    column = submission.columns[0]
    place = f"{submission.place}, column '{column}'"
    if len(classes) != 2:
        cause = f"one column serves two classes, and there are {len(classes)}: {listing(classes)}."
        fix = "Give one column of probabilities per class."
        raise InputError(place, cause, fix, Remedy("column", "NAME=prediction"))
    own = submission.class_names[-1:]
    found = match_names(own, classes)
    must_match = from_headers and not all(folded(name) in OPPOSITES for name in classes)
    if own and not found and (submission.classes_stated or must_match):
        cause = f"'{own[0]}' is neither of the classes, {listing(classes)}."
        remedy = column_remedy(column, "class:NAME")
        proposals = [
            propose(f"Read it as the probability of '{pair[1]}'", submission.file, classes=pair)
            for pair in permutations(classes, 2)
        ]
        raise InputError(place, cause, "Say which class the column is for.", *proposals, remedy)
    name = found[own[0]] if found else positive_class(classes)
    if not submission.classes_stated:
        other = classes[1 - classes.index(name)]
        note = f"Its only column, '{column}', was read as the probability of class '{name}'."
        notes.add(f"{note} Class '{other}' gets the rest.", submission.party)
    return name


def _refuse_shifted_numbers(
    place: str, names: Sequence[str], others: Iterable[Sequence[str]]
) -> None:
    """Refuse labels 0 to 2 beside labels 1 to 3, which are three classes and not four."""
    from_zero = [str(number) for number in range(len(names))]
    from_one = [str(number + 1) for number in range(len(names))]
    for other in others:
        pair = sorted((sorted(names, key=natural_key), sorted(other, key=natural_key)))
        if len(names) > 1 and pair == [from_zero, from_one]:
            cause = "one file counts the classes from 0, and another from 1 (1-based)"
            classes = DealClasses(tuple(from_zero), are_named=True, order_agreed=True)
            raise label_map_error(place, f"{cause}: {listing(from_one)}.", from_one, classes)
