"""Combining the labels that files and parties give into one true label per case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.cases import MatchedCases, find_ids
from bbshare_core.importing.alignment.label_classes import DealClasses, class_indices
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.corrections import IGNORE_COLUMN, LabelMapRemedy
from bbshare_core.importing.proposals import propose
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import CaseIds
from bbshare_core.tables.table import CodedValues
from bbshare_core.valuation.predictions import UNLABELLED
from bbshare_core.valuation.votes import on_label

_FEWEST_CASES = 10  # on fewer cases, a model may well be right every time
_MOST_SLIPS = 6  # more cases with an unknown label are no slip of the hand
_ROUNDING = 0.01  # the part by which a spreadsheet may have changed a chance in saving it
ONE_CLASS = "The labels are of one class only"


@dataclass(frozen=True, eq=False)
class TrueLabels:
    """Each case's class index or UNLABELLED, and its chance of having been picked or NaN."""

    labels: Ints
    chances: Floats | None = None

    def updated(self, labels: Ints, chances: Floats | None) -> "TrueLabels":
        """Return these labels with newer ones on top. A chance that was only rounded stays."""
        given, kept = labels != UNLABELLED, self.chances
        if chances is not None:
            kept = np.full(len(labels), np.nan) if kept is None else kept
            is_new = given & np.isfinite(chances) & ~np.isclose(chances, kept, _ROUNDING, 0)
            kept = np.where(is_new, chances, kept)
        return TrueLabels(np.where(given, labels, self.labels), kept)

    def at_random(self) -> Ints:
        """Return the labels without those of cases that were chosen."""
        if self.chances is None:
            return self.labels
        return np.where(np.isnan(self.chances), self.labels, UNLABELLED)


@dataclass(frozen=True, eq=False)
class LabelSource:
    """The label that one party, or one file of labels, gives each of the deal's cases."""

    owner: str  # the name of the party or the file
    place: str
    values: CodedValues
    by_position: bool  # whether its rows were matched only by their order
    is_label_file: bool = True
    party: int | None = None  # the party's index, if the column may hold its predicted labels
    chances: Floats | None = None  # (cases,)

    @property
    def count(self) -> int:
        """The number of cases that it labels."""
        counts = np.bincount(self.values.codes, minlength=len(self.values.names))
        return int(counts[np.isin(self.values.names, self.values.present)].sum())


def labels_from_file(
    file: LabelFile, cases: MatchedCases, classes: Sequence[str], notes: Notes
) -> LabelSource:
    """Match a file of labels to the deal's cases, by id or else by position."""
    ids = file.ids
    if ids is None or _ids_are_unusable(ids, cases):
        if cases.file_length is None:
            cause = "it has no ids, and the parties' files list the cases in different orders."
            raise InputError(file.place, cause, "Give it an id column.")
        values, chances, inferred = file.by_position(cases.file_length, classes)
        notes.extend(inferred, file.file)
        if ids or cases.ids:
            notes.add("The labels were matched to the cases by their order.", file.file)
        rows = np.arange(cases.count) if cases.count == cases.file_length else cases.rows[0]
        chances = None if chances is None else chances[rows]
        return LabelSource(file.file, file.place, values.take(rows), True, chances=chances)
    positions = _case_positions(file, ids, cases, notes)
    known = positions >= 0
    if not known.any():
        cause = (
            f"none of its ids, such as '{ids.text[0]}', is a case, such as '{cases.names()[0]}'."
        )
        proposals = [
            propose(f"Match the labels by '{column.name}'", file.file, columns={column.name: "id"})
            for column in file.spare
            if column.distinct == len(column.cells)
        ]
        raise InputError(file.place, cause, "Use the same ids in every file.", *proposals[:3])
    if not known.all():
        unknown = listing(ids.text.filter(~known).to_pylist())
        notes.add(f"Labels were skipped for ids that are not in the deal: {unknown}.", file.file)
    names = (*file.values.names, "")
    codes = np.full(cases.count, len(names) - 1)
    if file.chances is not None:  # where sheets were joined, a case may recur with an empty label
        known &= np.array([name != "" for name in file.values.names])[file.values.codes]
    codes[positions[known]] = file.values.codes[known]
    if (conflicts := known & (codes[positions] != file.values.codes)).any():
        place = f"{file.place}, row {listing(file.rows[conflicts].tolist())}"
        cause = f"id {listing(ids.text.filter(conflicts).to_pylist())} recurs with another label."
        raise InputError(place, cause, "Give each case one label.")
    values = CodedValues(names, codes).renamed(names).take(np.arange(cases.count))
    chances = None
    if file.chances is not None:
        chances, chosen = np.full(cases.count, np.nan), known & np.isfinite(file.chances)
        chances[positions[chosen]] = file.chances[chosen]
    return LabelSource(file.file, file.place, values, cases.ids is None, chances=chances)


def combine_labels(
    sources: Sequence[LabelSource],
    probabilities: Floats,
    cases: MatchedCases,
    classes: DealClasses,
    label_map: Mapping[str, str],
    notes: Notes,
) -> TrueLabels:
    """Return the labels that the sources agree on. Any files of labels decide which have one."""
    given = {}
    for source in sources:
        # A sheet has the deal's own names for the classes, even where those are mere numbers.
        named = classes if source.chances is None else replace(classes, are_named=True)
        given[source], found = _indices(source, cases, named, label_map, probabilities)
        notes.extend(found)
    for source in [s for s in sources if _holds_own_predictions(s, given, probabilities)]:
        note = "Its label column repeats its own top class and differs from the other labels"
        notes.add(f"{note}, so it was read as the predicted label, not the true one.", source.owner)
        del given[source]
    labels = _agreed_labels(given, cases, classes)
    if from_files := {source: own for source, own in given.items() if source.is_label_file}:
        of_all, labels = labels, _agreed_labels(from_files, cases, classes)
        if (of_all != labels).any():
            notes.add("Only the file of labels was used, though the parties' files hold more.")
    agreed = TrueLabels(labels)
    for source, own in (from_files or given).items():
        if source.chances is not None:
            agreed = agreed.updated(own, source.chances)
    return agreed


def add_labels(
    known: TrueLabels,
    sources: Sequence[LabelSource],
    probabilities: Floats,
    cases: MatchedCases,
    classes: DealClasses,
    label_map: Mapping[str, str],
    notes: Notes,
) -> TrueLabels:
    """Return the `known` labels with those of each source on top.

    The sources were written for the deal as it is, so a label that names a class is not mapped.
    """
    named = replace(classes, are_named=True)
    for source in sources:
        own = match_names(source.values.names, classes.names)
        others = {old: new for old, new in label_map.items() if old not in own}
        labels, found = _indices(source, cases, named, others, probabilities)
        notes.extend(found, source.owner)
        known = known.updated(labels, source.chances)
    return known


def _indices(
    source: LabelSource,
    cases: MatchedCases,
    classes: DealClasses,
    label_map: Mapping[str, str],
    probabilities: Floats,
) -> tuple[Ints, list[str]]:
    """Return what `class_indices` does. If a few labels are refused, say which cases have them."""
    values = source.values
    try:
        return class_indices(values, classes, source.place, "label", label_map, probabilities)
    except InputError as error:
        asked = [x for r in error.remedies if isinstance(r, LabelMapRemedy) for x in r.labels]
        odd = np.flatnonzero(np.isin(values.names, asked)[values.codes]).tolist()
        if not (cases.ids and 0 < len(odd) <= _MOST_SLIPS):
            raise
        place = f"{error.place}, id {listing(cases.ids.text.take(odd).to_pylist())}"
        raise InputError(place, error.cause, error.fix, *error.remedies) from None


def one_class_note(labels: Ints, classes: Sequence[str]) -> list[str]:
    """Return a note if all the labels are of one class."""
    present = np.unique(labels[labels != UNLABELLED])
    consequence = "so they do not show how the parties do on the other classes"
    return [f"{ONE_CLASS}, '{classes[present[0]]}', {consequence}."] if len(present) == 1 else []


def _holds_own_predictions(
    source: LabelSource, given: Mapping[LabelSource, Ints], probabilities: Floats
) -> bool:
    """Return whether a label column holds the party's own predictions instead of true labels.

    Labels that differ from the others only in their order point to misordered rows instead.
    """
    own = given[source]
    if source.party is None:
        return False
    table = probabilities[source.party]
    for rows in blocks(len(table), 4096):  # the first block usually settles it
        if (on_label(table[rows], own[rows].clip(0)) < table[rows].max(axis=1)).any():
            return False
    answered = table.any(axis=1)
    if answered.sum() < _FEWEST_CASES or (own[answered] == UNLABELLED).any():
        return False
    own, others = own[answered], (other[answered] for other in given.values())
    differing = [other for other in others if ((other != own) & (other >= 0)).any()]
    are_shuffled = all(np.array_equal(np.sort(own), np.sort(other)) for other in differing)
    return bool(differing) and not (source.by_position and are_shuffled)


def _agreed_labels(
    given: Mapping[LabelSource, Ints], cases: MatchedCases, classes: DealClasses
) -> Ints:
    """Return the labels that any source gives. Two that label a case differently are refused."""
    labels = np.full(cases.count, UNLABELLED)
    for source, own in given.items():
        both = (own != UNLABELLED) & (labels != UNLABELLED)
        if (conflicts := both & (own != labels)).any():
            case = int(conflicts.argmax())
            other = next(other for other in given if given[other][case] != UNLABELLED)
            where = f"id '{cases.names()[case]}'" if cases.ids else f"case number {case + 1:,}"
            cause = (
                f"the labels of '{source.owner}' and '{other.owner}' disagree on "
                f"{conflicts.sum():,} of {both.sum():,} cases: {where} is "
                f"'{classes.names[own[case]]}' in one and '{classes.names[labels[case]]}' in the "
                "other."
            )
            fix = "Agree on the labels."
            if source.by_position or other.by_position:
                cause += " The rows are probably not in the same order."
                fix = "Give every file an id column, or the same order."
            fix += " If a column is not the true label, have it ignored."
            raise InputError(source.place, cause, fix, IGNORE_COLUMN)
        labels = np.where(labels == UNLABELLED, own, labels)
    return labels


def _ids_are_unusable(ids: CaseIds, cases: MatchedCases) -> bool:
    """Return whether a label file has a row for every case, but ids that cannot be matched."""
    if len(ids.text) != cases.file_length:
        return False
    if cases.ids and not cases.ids.are_row_numbers:
        return ids.are_row_numbers and not set(cases.names()) <= set(ids.text.to_pylist())
    is_numbering = ids.is_index or ids.counts_from is not None
    return is_numbering or set(ids.text.to_pylist()) != set(cases.names())


def _case_positions(file: LabelFile, ids: CaseIds, cases: MatchedCases, notes: Notes) -> Ints:
    """Return the position of each of a label file's ids among the cases, or −1 if it is absent."""
    if cases.ids:
        ours, theirs = ids.counts_from, cases.ids.counts_from
        if {ours, theirs} == {0, 1} and len(ids.text) == cases.count:
            cause = f"its ids count from {ours}, and the parties' ids from {theirs}."
            raise InputError(file.place, cause, "Use the same ids in every file.")
        return find_ids(ids.text, cases.ids.text, notes)
    texts, count = ids.text.to_pylist(), cases.count
    if not all(re.fullmatch(r"\d{1,9}", text) and int(text) < count for text in texts):
        cause = (
            f"it labels {len(texts):,} of {count:,} cases by id, but the predictions have no ids."
        )
        fix = f"Give them an id column, or use row numbers from 0 to {count - 1} as the ids here."
        raise InputError(file.place, cause, fix)
    notes.add("The predictions have no ids, so these were read as row numbers from 0.", file.file)
    return np.array(texts, dtype=np.int64)
