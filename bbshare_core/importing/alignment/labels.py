"""From the values in a column of true or predicted labels to classes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import CorrectableError
from bbshare_core.importing.names import match_names
from bbshare_core.tables.cells import Values, is_missing
from bbshare_core.tables.words import natural_key
from bbshare_core.valuation.predictions import UNLABELLED

_MAP = "Say which class each label means (--label-map LABEL=CLASS)"


@dataclass(frozen=True)
class Classes:
    names: tuple[str, ...]
    named: bool  # by the files; else they are the numbers of unnamed columns
    order_agreed: bool  # so that a number can stand for a column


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
