"""From the labels that files and parties give to one true label a case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.cases import Cases, find_ids
from bbshare_core.importing.alignment.labels import Classes, class_positions
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.report import Notes
from bbshare_core.importing.scale.submissions import Ids
from bbshare_core.tables.cells import Values
from bbshare_core.valuation.predictions import UNLABELLED

_FEWEST_CASES = 10  # on fewer, a model may well be right every time


@dataclass(frozen=True, eq=False)
class Labels:
    """What one file says of each of the deal's cases."""

    owner: str  # a party, or a file of labels
    place: str
    values: Values
    by_position: bool
    party: int | None = None  # whose column this is, if it may hold its predicted labels


def labels_from_file(file: LabelFile, cases: Cases, classes: Sequence[str], notes: Notes) -> Labels:
    ids = file.ids
    if ids is None or _is_in_step(ids, cases):
        if cases.file_length is None:
            raise InputError(
                file.place,
                "it has no ids, and the parties' files list the cases in different orders.",
                "Give it an id column.",
            )
        values, found = file.fitted(cases.file_length, classes)
        if ids or cases.ids:
            found.append("The labels were matched to the cases by their order.")
        notes.extend(found, file.file)
        return Labels(file.file, file.place, values.take(cases.rows[0]), True)
    if cases.ids:
        if {ids.counts_from, cases.ids.counts_from} == {0, 1} and len(ids.text) == cases.count:
            raise InputError(
                file.place,
                f"its ids count from {ids.counts_from}, and the parties' from "
                f"{cases.ids.counts_from}.",
                "Use the same ids in every file.",
            )
        positions = find_ids(ids.text, cases.ids.text, notes)
    else:
        positions = _row_numbers(file, ids, cases.count, notes)
    known = positions >= 0
    if not known.any():
        raise InputError(
            file.place,
            f"none of its ids, such as '{ids.text[0]}', is a case of the parties, "
            f"such as '{cases.names()[0]}'.",
            "Use the same ids in every file.",
        )
    if not known.all():
        strangers = listing(ids.text.filter(~known).to_pylist())
        notes.add(f"Labels were skipped for ids that are not in the deal: {strangers}.", file.file)
    names = (*file.values.names, "")
    codes = np.full(cases.count, len(names) - 1)
    codes[positions[known]] = file.values.codes[known]
    if (clash := known & (codes[positions] != file.values.codes)).any():
        raise InputError(
            f"{file.place}, row {listing(file.rows[clash].tolist())}",
            f"id {listing(ids.text.filter(clash).to_pylist())} comes again with another label.",
            "Give each case one label.",
        )
    values = Values(names, codes).renamed(names).take(np.arange(cases.count))
    return Labels(file.file, file.place, values, cases.ids is None)


def true_labels(
    sources: Sequence[Labels],
    from_files: int,
    probabilities: Floats,
    cases: Cases,
    classes: Classes,
    mapping: Mapping[str, str],
    notes: Notes,
) -> Ints:
    """One label a case. The first `from_files` sources are files of labels."""
    given = {}
    for source in sources:
        given[source], found = class_positions(
            source.values, classes, source.place, "label", mapping
        )
        notes.extend(found)
    for source in [source for source in sources if _is_echo(source, given, probabilities)]:
        text = "Its label column repeats its own top class and differs from the others', so it was"
        notes.add(f"{text} read as the predicted label, not the true one.", source.owner)
        del given[source]
    labels = _merged(given, cases, classes)
    if from_files:
        filed = _merged({source: given[source] for source in sources[:from_files]}, cases, classes)
        if (filed != labels).any():
            notes.add("Only the file of labels was used, though the parties' files hold more.")
        labels = filed
    present = np.unique(labels[labels != UNLABELLED])
    if len(present) == 1:
        notes.add(
            f"The labels are of one class only, '{classes.names[present[0]]}', so they say "
            "nothing of how the parties do on the others."
        )
    return labels


def _is_echo(source: Labels, given: Mapping[Labels, Ints], probabilities: Floats) -> bool:
    """Labels that only differ from the others' by their order are no echo, but rows out of step."""
    own = given[source]
    if source.party is None or len(own) < _FEWEST_CASES or (own == UNLABELLED).any():
        return False
    table = probabilities[source.party]
    if (table[np.arange(len(own)), own] < table.max(axis=1)).any():
        return False
    differing = [other for other in given.values() if ((other != own) & (other >= 0)).any()]
    shuffled = all(np.array_equal(np.sort(own), np.sort(other)) for other in differing)
    return bool(differing) and not (source.by_position and shuffled)


def _merged(given: Mapping[Labels, Ints], cases: Cases, classes: Classes) -> Ints:
    """Two files that give a case different labels are refused."""
    labels, giver = np.full(cases.count, UNLABELLED), np.zeros(cases.count, dtype=np.int64)
    for index, (source, own) in enumerate(given.items()):
        both = (own != UNLABELLED) & (labels != UNLABELLED)
        if (clash := both & (own != labels)).any():
            case = int(clash.argmax())
            other = list(given)[giver[case]]
            unordered = source.by_position or other.by_position
            where = f"id '{cases.names()[case]}'" if cases.ids else f"case number {case + 1:,}"
            raise InputError(
                source.place,
                f"the labels of '{source.owner}' and '{other.owner}' disagree on {clash.sum():,} "
                f"of {both.sum():,} cases: {where} is '{classes.names[own[case]]}' in one and "
                f"'{classes.names[labels[case]]}' in the other."
                + (" The rows are probably not in the same order." if unordered else ""),
                ("Give every file an id column, or one order. " if unordered else "Agree on them. ")
                + "If a column is not the true label, ignore it (--column NAME=ignore).",
            )
        new = (own != UNLABELLED) & ~both
        labels[new], giver[new] = own[new], index
    return labels


def _is_in_step(ids: Ids, cases: Cases) -> bool:
    """Whether a label file's ids are of no use, though it has a row for every case."""
    if len(ids.text) != cases.file_length:
        return False
    if cases.ids and not cases.ids.says_nothing and not ids.says_nothing:
        return False
    ours = set(cases.names())
    if cases.ids and not cases.ids.says_nothing:
        return not ours <= set(ids.text.to_pylist())
    return ids.is_index or ids.counts_from is not None or set(ids.text.to_pylist()) != ours


def _row_numbers(file: LabelFile, ids: Ids, count: int, notes: Notes) -> Ints:
    """Cases without ids are numbered from 0."""
    texts = ids.text.to_pylist()
    if not all(re.fullmatch(r"\d{1,9}", text) and int(text) < count for text in texts):
        raise InputError(
            file.place,
            f"it labels {len(texts):,} of {count:,} cases by id, but the predictions have no ids.",
            f"Give them an id column, or use row numbers from 0 to {count - 1} as the ids here.",
        )
    notes.add("The predictions have no ids, so these were read as row numbers from 0.", file.file)
    return np.array(texts, dtype=np.int64)
