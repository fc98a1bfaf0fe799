"""The alignment stage: all parties on the same cases and classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.cases import Cases, match_cases
from bbshare_core.importing.alignment.classes import Names, match_classes
from bbshare_core.importing.alignment.labels import Classes, class_positions
from bbshare_core.importing.alignment.lone_columns import with_sure_columns
from bbshare_core.importing.alignment.truth import Labels, labels_from_file, true_labels
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.corrections import CorrectableError, Corrections
from bbshare_core.importing.names import is_yes_or_no, match_names, positive_class
from bbshare_core.importing.report import Notes
from bbshare_core.importing.scale.submissions import Submission
from bbshare_core.tables.limits import check_at_most
from bbshare_core.valuation.predictions import UNLABELLED


@dataclass(frozen=True, eq=False)
class Aligned:
    probabilities: Floats  # (parties, cases, classes)
    labels: Ints
    cases: Cases
    classes: Names
    column_classes: tuple[Names, ...]  # for each party, the class of each of its score columns


def align(
    submissions: Sequence[Submission],
    files: Sequence[LabelFile],
    listed: Names | None,
    corrections: Corrections,
    notes: Notes,
) -> Aligned:
    cases = match_cases(submissions, corrections.common_cases, notes)
    named = [n for s in submissions for n in (s.hard.names if s.hard else s.classes or ())]
    sources = [labels_from_file(file, cases, named, notes) for file in files]
    sources += [
        Labels(
            s.party,
            s.place,
            s.labels.take(cases.rows[party]),
            s.party in cases.by_position,
            party if s.unsure_labels else None,
        )
        for party, s in enumerate(submissions)
        if s.labels
    ]
    mapping = corrections.label_map
    values = list(dict.fromkeys(name for source in sources for name in source.values.present))
    _check_map_is_used(corrections, sources, submissions)
    values = list(filter(None, dict.fromkeys(mapping.get(name, name) for name in values)))
    submissions = [_with_mapped_labels(s, corrections, values) for s in submissions]
    submissions = with_sure_columns(submissions, values)
    classes, columns = match_classes(submissions, cases, values, listed, notes)
    check_at_most("predictions", len(submissions), cases.count, len(classes.names))

    probabilities = np.zeros((len(submissions), cases.count, len(classes.names)))
    found: list[Names] = []
    for submission, rows, table in zip(submissions, cases.rows, probabilities, strict=True):
        if submission.hard:
            _fill_from_labels(table, submission, rows, classes, corrections, notes)
            found.append(())
        else:
            own = columns.get(submission) or (_lone_class(submission, classes, columns, notes),)
            _fill_from_scores(table, submission, rows, [classes.names.index(name) for name in own])
            found.append(own)
    labels = true_labels(sources, len(files), probabilities, cases, classes, mapping, notes)
    return Aligned(probabilities, labels, cases, classes.names, tuple(found))


def _check_map_is_used(
    corrections: Corrections, sources: Sequence[Labels], submissions: Sequence[Submission]
) -> None:
    columns = [source.values for source in sources] + [s.hard for s in submissions if s.hard]
    seen = {name for values in columns for name in values.names}
    if corrections.label_map and seen.isdisjoint(corrections.label_map):
        raise InputError(
            "label map",
            f"no file has the label {listing(corrections.label_map)}.",
            f"Choose from {listing(sorted(seen))}." if seen else "Leave it out.",
        )


def _with_mapped_labels(
    submission: Submission, corrections: Corrections, labels: Sequence[str]
) -> Submission:
    """The label map applies to predicted labels too, unless they are in its classes already."""
    hard, mapping = submission.hard, corrections.label_map
    if hard is None or set(hard.names) <= {*mapping.values(), *labels}:
        return submission
    return replace(submission, hard=hard.renamed(mapping.get(n) or n for n in hard.names))


def _fill_from_scores(
    table: Floats, submission: Submission, rows: Ints, columns: list[int]
) -> None:
    assert submission.scores is not None
    scores = submission.scores
    for column, position in enumerate(columns):
        table[:, position] = scores[:, column][rows]
    if not submission.width:
        table[:, 1 - columns[0]] = 1 - table[:, columns[0]]


def _lone_class(
    submission: Submission, classes: Classes, columns: dict[Submission, Names], notes: Notes
) -> str:
    """The class that one column of probabilities is for."""
    names, column = classes.names, submission.columns[0]
    if len(names) != 2:
        raise InputError(
            f"{submission.place}, column '{column}'",
            f"one column of probabilities serves two classes, and there are {len(names)}: "
            f"{listing(names)}.",
            "Give one column a class.",
        )
    said = (submission.classes or ())[-1:]
    found = match_names(said, names)
    in_words = columns and not all(map(is_yes_or_no, names))
    if said and not found and (submission.stated or in_words):
        raise InputError(
            f"{submission.place}, column '{column}'",
            f"'{said[0]}' is neither of the classes, {listing(names)}.",
            f"Say which it is for (--column '{column}=class:NAME').",
        )
    name = found[said[0]] if found else positive_class(names)
    if not submission.stated:
        other = names[1 - names.index(name)]
        notes.add(
            f"Its one column, '{column}', was taken for the probability of class '{name}', "
            f"and the rest for class '{other}'.",
            submission.party,
        )
    return name


def _fill_from_labels(
    table: Floats,
    submission: Submission,
    rows: Ints,
    classes: Classes,
    corrections: Corrections,
    notes: Notes,
) -> None:
    assert submission.hard is not None
    hard, party, cases = submission.hard.take(rows), submission.party, np.arange(len(rows))
    chosen, found = class_positions(hard, classes, submission.place, "predicted label", {})
    notes.extend(found, party)
    if (chosen == UNLABELLED).any():
        raise InputError(
            f"{submission.place}, row {listing(submission.rows[rows][chosen < 0].tolist())}",
            "there is no predicted label.",
            "Give every case a prediction.",
        )
    if submission.scores is not None and len(classes.names) == 2:
        confidence = submission.scores[rows, 0]
        table[cases, chosen], table[cases, 1 - chosen] = confidence, 1 - confidence
        text = (
            f"Column '{submission.columns[0]}' was read as the probability of the predicted class"
        )
        notes.add(f"{text}, whichever that is.", party)
        if (confidence < 0.5).any():
            notes.add("Some confidences are under a half. Are there more than two classes?", party)
        return
    if submission.scores is not None and not corrections.hard_labels:
        raise CorrectableError(
            f"{submission.place}, column '{submission.columns[0]}'",
            f"it gives only the confidence in the top label, and with {len(classes.names)} "
            "classes that leaves the other probabilities unknown.",
            "Ask for the full table, one column a class, or use the hard label (--hard-labels).",
            "hard_labels",
        )
    table[cases, chosen] = 1
    notes.add("It gives hard labels only, read as one-hot: probability 1 for that class.", party)
