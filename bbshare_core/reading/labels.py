"""True labels: from values to classes, and from several files to one label a case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.reading.cases import Cases, find_ids
from bbshare_core.reading.cells import Values, is_missing
from bbshare_core.reading.corrections import CorrectableError
from bbshare_core.reading.label_files import LabelFile
from bbshare_core.reading.names import match_names
from bbshare_core.reading.report import Notes
from bbshare_core.reading.submissions import Ids
from bbshare_core.reading.words import natural_key
from bbshare_core.sharing.predictions import UNLABELLED

_MAP = "Say which class each label means (--label-map LABEL=CLASS)"


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    named: bool  # by the files; else they are the numbers of unnamed columns
    order_agreed: bool  # so that a number can stand for a column


@dataclass(frozen=True, eq=False)
class Labels:
    """What one file says of each of the deal's cases."""

    owner: str  # a party, or a file of labels
    place: str
    values: Values
    by_position: bool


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


def class_positions(
    values: Values, classes: Classes, place: str, what: str, mapping: Mapping[str, str]
) -> tuple[Ints, list[str]]:
    """Each row's class, or UNLABELLED. `what` is "label" or "predicted label"."""
    names = classes.names
    found = {name: mapping[name] for name in values.names if name in mapping}
    targets = match_names([target for target in found.values() if target], names)
    if unknown := [target for target in found.values() if target and target not in targets]:
        raise InputError(
            "label map", f"there is no class {listing(unknown)}.", f"Choose from {listing(names)}."
        )
    found = {name: targets.get(target, "") for name, target in found.items()}
    found |= {name: name for name in values.names if name in names and name not in found}
    found |= match_names([n for n in values.names if n not in found and n and is_missing(n)], names)
    stated = set(mapping) & set(values.names)
    present = [name for name in values.present if name not in stated]
    notes = []
    if "-1" in present and "-1" not in names and (len(names) > 2 or set(present) != {"-1", "1"}):
        present.remove("-1")
        notes.append(f"A {what} of -1 was read as none.")
    matched = match_names(present, names)
    numbers = sorted(map(int, present)) if all(re.fullmatch(r"\d{1,9}", n) for n in present) else []
    in_range = bool(numbers) and numbers[-1] < len(names)
    from_one = bool(numbers) and numbers[0] > 0 and numbers[-1] <= len(names) and not stated
    if len(matched) == len(present) and (classes.named or not from_one or len(numbers) < 2):
        if respelled := [f"'{n}' as '{m}'" for n, m in matched.items() if n != m]:
            notes.append(f"The {what}s were matched to classes: {', '.join(respelled[:4])}.")
    elif in_range and not from_one and (not matched or len(numbers) == len(names)):
        if not classes.order_agreed:
            cause = f"the {what}s are numbers, and the parties order their classes differently."
            raise _asking(place, cause, f"{_MAP}.", present, classes)
        matched = {name: names[int(name)] for name in present}
        pairs = ", ".join(f"{number} is '{names[number]}'" for number in numbers[:4])
        notes.append(f"The {what}s were taken to index the class columns in order: {pairs}.")
    else:
        raise _unmatched(place, what, present, matched, from_one, classes)
    position = {name: index for index, name in enumerate(names)}
    moves = [position.get((found | matched).get(name, ""), UNLABELLED) for name in values.names]
    return np.array(moves, dtype=np.int64)[values.codes], notes


def merged_labels(
    sources: Sequence[Labels], positions: Sequence[Ints], cases: Cases, classes: Classes
) -> Ints:
    """One label a case. Two files that give a case different labels are refused."""
    labels, giver = np.full(cases.count, UNLABELLED), np.zeros(cases.count, dtype=np.int64)
    for index, (source, own) in enumerate(zip(sources, positions, strict=True)):
        both = (own != UNLABELLED) & (labels != UNLABELLED)
        if (clash := both & (own != labels)).any():
            case = int(clash.argmax())
            other = sources[giver[case]]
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


def _unmatched(
    place: str,
    what: str,
    present: Sequence[str],
    matched: Mapping[str, str],
    from_one: bool,
    classes: Classes,
) -> InputError:
    named = "" if classes.named else ", or name the class columns (--classes A,B,...)"
    known = f"the classes are {listing(classes.names)}"
    if from_one:
        ordered = listing(sorted(present, key=natural_key))
        cause = f"the {what}s {ordered} may count from 1 (1-based), while {known}."
        return _asking(place, cause, f"{_MAP}{named}.", present, classes)
    unknown = sorted((name for name in present if name not in matched), key=natural_key)
    cause = f"no class matches the {what} {listing(name[:40] for name in unknown)}; {known}."
    return _asking(place, cause, f"{_MAP}{named}.", unknown, classes)


def _asking(
    place: str, cause: str, fix: str, labels: Sequence[str], classes: Classes
) -> CorrectableError:
    ordered = tuple(sorted(labels, key=natural_key))
    return CorrectableError(place, cause, fix, "label_map", ordered, classes.names)
