"""Putting all parties' predictions into one array, on the same cases and classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.cases import MatchedCases, match_cases
from bbshare_core.importing.alignment.classes import Names, match_classes
from bbshare_core.importing.alignment.evidence import (
    ReadParty,
    check_against_labels,
    check_own_file,
    check_units,
)
from bbshare_core.importing.alignment.keys import check_keys
from bbshare_core.importing.alignment.label_classes import DealClasses, class_indices
from bbshare_core.importing.alignment.odd_classes import check_class_names
from bbshare_core.importing.alignment.single_columns import flags_as_scores, single_column_class
from bbshare_core.importing.alignment.true_labels import (
    LabelSource,
    add_labels,
    combine_labels,
    labels_from_file,
    one_class_note,
)
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.proposals import propose_for_gaps, switch_on
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.limits import check_deal_limits
from bbshare_core.tables.remarks import Remark
from bbshare_core.valuation.predictions import UNLABELLED, unanswered_note


@dataclass(frozen=True, eq=False)
class AlignedPredictions:
    """All parties' probabilities and the true labels, on the same cases and classes."""

    probabilities: Floats  # (parties, cases, classes); 0 where there is no answer
    answered: Bools  # (parties, cases)
    labels: Ints  # (cases,)
    cases: MatchedCases
    classes: Names
    column_classes: dict[str, Names]  # by party, the class of each of its score columns
    chances: Floats | None  # (cases,)


def align(
    submissions: Sequence[Submission],
    label_files: Sequence[LabelFile],
    listed: Names | None,
    corrections: Corrections,
    notes: Notes,
) -> AlignedPredictions:
    """Match the parties' cases, classes and labels. `listed` is from a file of class names."""
    check_keys([*submissions, *(f for f in label_files if f.chances is None and not f.adds)])
    cases = match_cases(submissions, corrections, notes)
    label_map = corrections.label_map
    class_names = [name for submission in submissions for name in submission.class_names]
    sources, added = (
        [labels_from_file(f, cases, class_names, notes) for f in label_files if f.adds == adds]
        for adds in (False, True)
    )
    for index, own in enumerate(submissions):
        if own.labels:
            values = own.labels.take_or_blank(cases.rows[index])
            by_position = own.party in cases.by_position
            maybe = index if own.labels_may_be_predicted else None
            chances = None if own.chances is None else own.chances[cases.rows[index]]
            sources.append(
                LabelSource(own.party, own.place, values, by_position, False, maybe, chances)
            )
    _check_map_applies(label_map, [*sources, *added], submissions)
    mapped = (label_map.get(name, name) for source in sources for name in source.values.present)
    label_names = [name for name in dict.fromkeys(mapped) if name]
    true_names = {name for source in sources for name in source.values.names}
    kept_votes = set() if corrections.partial else true_names  # these are only left unlabelled
    for_votes = {old: new for old, new in label_map.items() if new or old not in kept_votes}
    submissions = [_with_mapped_labels(s, for_votes, label_names) for s in submissions]
    submissions = flags_as_scores(submissions, label_names, corrections.allows_gaps)
    rows = {s: _without_blanks(s, own) for s, own in zip(submissions, cases.rows, strict=True)}
    classes, columns = match_classes(rows, label_names, listed, notes)
    check_deal_limits("predictions", len(rows), cases.count, len(classes.names))

    probabilities = np.zeros((len(rows), cases.count, len(classes.names)))
    parties = _fill(probabilities, rows, columns, classes, corrections, notes)
    column_classes = {party.sent.party: party.columns for party in parties if party.columns}
    tables = dict(zip(rows, probabilities, strict=True))
    check_class_names(tables, column_classes, classes.names, sources, label_map)
    for party in parties:
        check_own_file(party)
    first = combine_labels(sources, probabilities, cases, classes, label_map, notes)
    known = add_labels(first, added, probabilities, cases, classes, label_map, notes)
    notes.extend(one_class_note(known.labels, classes.names))
    check_units(parties, first.at_random(), notes)
    indexed = _indexed(label_names, classes.names)
    check_against_labels(parties, first.labels, indexed, Notes() if added else notes)
    if added:  # labels that join a deal later may cast doubt on a party, but are not held up by it
        check_against_labels(parties, known.labels, {}, notes, asks=False)
    answered = np.zeros(probabilities.shape[:2], dtype=bool)
    for flags, party in zip(answered, parties, strict=True):
        flags[party.cases] = True
    aligned = AlignedPredictions(
        probabilities, answered, known.labels, cases, classes.names, column_classes, known.chances
    )
    aligned = _only_answered(aligned, corrections.partial, notes)
    for party, flags in zip(parties, aligned.answered, strict=True):
        if not flags.all():
            note = Remark(f"It answered {flags.sum():,} of the {len(flags):,} cases.")
            notes.add(note, party.sent.party)
    return aligned


def _without_blanks(own: Submission, rows: Ints) -> Ints:
    """Return a party's row for each case, or −1 where it has none or one without scores."""
    return np.where(own.blank[rows], -1, rows) if own.hard is None and own.blank.any() else rows


def _only_answered(aligned: AlignedPredictions, partial: bool, notes: Notes) -> AlignedPredictions:
    """Keep the cases that everyone answered or, with `partial`, that anyone answered."""
    kept = aligned.answered.sum(axis=0) >= (1 if partial else len(aligned.answered))
    if kept.all():
        return aligned
    if not kept.any():
        cause = "no case is answered by everyone."
        raise InputError("predictions", cause, "Ask for more answers.", switch_on("partial"))
    if partial:
        notes.add(unanswered_note(list(compress(aligned.cases.names(), ~kept))))
    else:
        notes.add(
            f"As requested, only the cases that everyone answered were kept ({kept.sum():,})."
        )
    return replace(
        aligned,
        probabilities=aligned.probabilities[:, kept],
        answered=aligned.answered[:, kept],
        labels=aligned.labels[kept],
        cases=aligned.cases.only(kept),
        chances=None if aligned.chances is None else aligned.chances[kept],
    )


def _fill(
    probabilities: Floats,
    rows: Mapping[Submission, Ints],
    columns: Mapping[Submission, Names],
    classes: DealClasses,
    corrections: Corrections,
    notes: Notes,
) -> list[ReadParty]:
    """Fill `probabilities` (parties, cases, classes). A case that is not answered stays at 0."""
    parties = {}
    tables = dict(zip(rows, probabilities, strict=True))
    position = {name: index for index, name in enumerate(classes.names)}

    def is_doubtful(own: Submission) -> bool:
        """Such a party comes last, so that the others can suggest what its labels mean."""
        return own.hard is not None and not set(own.hard.names) <= set(classes.names)

    for own in sorted(rows, key=is_doubtful):
        names: Names = ()
        if own.hard:
            place, values = own.place, own.hard.take_or_blank(rows[own])
            chosen, found = class_indices(
                values, classes, place, "predicted label", {}, probabilities
            )
            notes.extend(found, own.party)
            answered = chosen != UNLABELLED
            _fill_from_labels(tables[own], own, rows[own], chosen, corrections, notes)
        else:
            answered = rows[own] >= 0
            names = columns.get(own) or (
                single_column_class(own, classes.names, bool(columns), notes),
            )
            _fill_from_scores(tables[own], own, rows[own], [position[name] for name in names])
        if not answered.any():
            cause = "it answered none of the cases that are kept."
            raise InputError(own.place, cause, "Ask for more answers, or leave the party out.")
        at = slice(None) if answered.all() else np.flatnonzero(answered)
        parties[own] = ReadParty(own, at, rows[own][at], tables[own][at], names, classes.names)
    return [parties[own] for own in rows]


def _indexed(labels: Sequence[str], classes: Names) -> dict[str, str]:
    """Return the class of each label, if the labels were taken for the positions of columns."""
    numbers = [name for name in labels if name != "-1"]
    if len(match_names(numbers, classes)) == len(numbers) or not all(map(str.isdecimal, numbers)):
        return {}
    return {name: classes[int(name)] for name in numbers if int(name) < len(classes)}


def _check_map_applies(
    label_map: Mapping[str, str], sources: Sequence[LabelSource], submissions: Sequence[Submission]
) -> None:
    columns = [source.values for source in sources] + [
        s.votes or s.hard for s in submissions if s.hard
    ]
    seen = {name for values in columns for name in values.names}
    if label_map and seen.isdisjoint(label_map):
        fix = f"Choose from {listing(sorted(seen))}." if seen else "Leave it out."
        raise InputError("label map", f"no file has the label {listing(label_map)}.", fix)


def _with_mapped_labels(
    submission: Submission, label_map: Mapping[str, str], labels: Sequence[str]
) -> Submission:
    """Apply the label map to predicted labels too, unless they already are its classes."""
    hard = submission.hard
    if (
        hard is None
        or submission.classes_stated
        or set(hard.names) <= {*label_map.values(), *labels}
    ):
        return submission
    return replace(submission, hard=hard.renamed(label_map.get(n, n) for n in hard.names))


def _fill_from_scores(table: Floats, own: Submission, rows: Ints, classes: list[int]) -> None:
    """Fill one party's `table` (cases, classes). `classes` has the class of each score column."""
    assert own.scores is not None
    if classes == list(range(table.shape[1])):
        own.scores.take(rows, axis=0, out=table, mode="wrap")  # the default fills a copy first
    else:
        table[:, classes] = own.scores.take(rows, axis=0)
    if not own.width:
        table[:, 1 - classes[0]] = 1 - table[:, classes[0]]
    table[rows < 0] = 0


def _fill_from_labels(
    table: Floats, own: Submission, rows: Ints, chosen: Ints, stated: Corrections, notes: Notes
) -> None:
    """Fill one party's `table` from its `chosen` classes, and its confidence if it gave one."""
    blank = chosen == UNLABELLED
    if blank.any() and (blank.all() or not stated.allows_gaps):
        place = f"{own.place}, row {listing(own.rows[rows[blank & (rows >= 0)]].tolist())}"
        fix = "Give every case a prediction, or say what becomes of those that have none."
        raise InputError(
            place, "there is no predicted label.", fix, *propose_for_gaps(blank.mean())
        )
    cases, rows, chosen = np.flatnonzero(~blank), rows[~blank], chosen[~blank]
    if (bare := own.blank[rows]).any():
        place = f"{own.place}, row {listing(own.rows[rows[bare]].tolist())}"
        cause = f"the predicted label has no confidence in '{own.columns[0]}'."
        raise InputError(place, cause, "Give both, or leave both blank.")
    if own.scores is not None and table.shape[1] == 2:
        confidence = own.scores[rows, 0]
        table[cases, chosen], table[cases, 1 - chosen] = confidence, 1 - confidence
        note = f"Column '{own.columns[0]}' was read as the probability of the predicted class."
        notes.add(note, own.party)
        if (confidence < 0.5).any():
            notes.add("Some confidences are under 0.5. Are there more than two classes?", own.party)
    elif own.scores is not None and not stated.hard_labels:
        raise InputError(
            f"{own.place}, column '{own.columns[0]}'",
            f"it gives only the confidence in the top label, and with {table.shape[1]} "
            "classes that leaves the other probabilities unknown.",
            "Ask for the full table, with one column per class, or use only the top label.",
            Remedy("hard_labels"),
        )
    else:
        table[cases, chosen] = 1
        notes.add("Its hard labels were read as one-hot: probability 1 for that class.", own.party)
