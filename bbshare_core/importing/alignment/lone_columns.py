"""The classes of parties that give one column: predicted labels, or one probability."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.labels import Classes
from bbshare_core.importing.corrections import CorrectableError
from bbshare_core.importing.names import counts_from_zero, folded, match_names, opposite
from bbshare_core.importing.scale.submissions import Submission
from bbshare_core.tables.cells import is_missing
from bbshare_core.tables.limits import check_at_most
from bbshare_core.tables.words import natural_key


def with_sure_columns(submissions: Sequence[Submission], labels: Sequence[str]) -> list[Submission]:
    """A lone column of ones that is named after a class is that class's, and no hard label."""
    known = [
        *labels,
        *(name for s in submissions for name in s.classes or ()),
        *(name for s in submissions if s.hard and not s.flags_header for name in s.hard.names),
    ]
    known = list({folded(name): name for name in known}.values())
    flags = [s.hard.names for s in submissions if s.hard and s.flags_header]
    unnamed = any(s.scores is not None and not s.classes for s in submissions)
    all_ones = all(names == ("1",) for names in flags) and not unnamed

    def converted(submission: Submission) -> Submission:
        header, hard = submission.flags_header, submission.hard
        if not header or hard is None:
            return submission
        own_class = all_ones and (header.isdecimal() or "1" not in known)
        if not own_class and not match_names([header], known):
            return submission
        scores = np.array(hard.names, dtype=float)[hard.codes, None]
        return replace(submission, hard=None, scores=scores, columns=(header,), classes=(header,))

    return list(map(converted, submissions))


def classes_without_columns(
    submissions: Sequence[Submission], labels: Sequence[str], listed: tuple[str, ...] | None
) -> Classes:
    """The classes where parties give only predicted labels, or one column for two classes."""
    if listed:
        return Classes(listed, True, True)
    vocabularies = [
        [name for name in s.hard.names if not is_missing(name) or folded(name) == "none"]
        if s.hard
        else list(s.classes or ())
        for s in submissions
        if s.hard or s.width or s.stated or len(s.classes or ()) == 2
    ]
    true = [name for name in labels if name != "-1" or "0" not in labels]
    for vocabulary in vocabularies:
        _check_shift(submissions[0].place, vocabulary, [true, *vocabularies])
    known: list[str] = []
    # Words first: numbers beside them may only index them.
    for vocabulary in sorted(
        vocabularies, key=lambda v: (all(map(str.isdecimal, v)), -len(v), sorted(v))
    ):
        found = match_names(vocabulary, known)
        if (
            found
            or not known
            or len(vocabulary) == 1
            or all(map(str.isdecimal, [*known, *vocabulary]))
        ):
            known += {folded(name): name for name in vocabulary if name not in found}.values()
    found = match_names(true, known)
    if found or not known or len(known) == 1:
        known += {folded(name): name for name in true if name not in found}.values()
    check_at_most("labels", classes=len(known))
    if not vocabularies and set(known) <= {"0", "1", "2"} and len(known) < 3:
        return Classes(("0", "1"), "2" not in known, True)
    if len(known) == 1 and (other := opposite(known[0])):
        known.append(other)
    if len(known) < 2:
        raise InputError(
            submissions[0].place,
            f"the files name only one class{f', {listing(known)}' if known else ''}.",
            "Name both, with last the one that a lone column is for (--classes A,B).",
        )
    return Classes(tuple(sorted(known, key=natural_key)), True, False)


def _check_shift(place: str, names: Sequence[str], others: Iterable[Sequence[str]]) -> None:
    """Predicted labels 0 to 2 beside labels 1 to 3 are three classes, not four."""
    for other in others:
        pair = sorted((sorted(names, key=natural_key), sorted(other, key=natural_key)))
        shifted = [str(number + 1) for number in range(len(names))]
        if (
            len(names) > 1
            and counts_from_zero(pair[0])
            and len(pair[0]) == len(names)
            and pair[1] == shifted
        ):
            raise CorrectableError(
                place,
                "one file counts the classes from 0, and another from 1 (1-based): "
                f"{listing(shifted)}.",
                "Say which class each of the latter means (--label-map LABEL=CLASS).",
                "label_map",
                tuple(shifted),
                tuple(pair[0]),
            )
