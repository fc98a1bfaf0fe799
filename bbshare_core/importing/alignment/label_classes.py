"""Finding the class that each value in a column of true or predicted labels stands for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.fit import best_pairs, fit_by_label, mean_answer
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.corrections import LabelMapRemedy
from bbshare_core.importing.proposals import Proposal, propose, propose_map, propose_no_answer
from bbshare_core.tables.cells import is_missing
from bbshare_core.tables.table import CodedValues, sample_rows
from bbshare_core.tables.vocabulary import natural_key
from bbshare_core.valuation.predictions import UNLABELLED


@dataclass(frozen=True)
class DealClasses:
    """The classes of a deal, and how far the files agree on them."""

    names: tuple[str, ...]
    are_named: bool  # by the files; otherwise they are the numbers of unnamed columns
    order_agreed: bool  # if so, a numeric label can stand for a column
    have_columns: bool = True  # whether any party has one column for each


def class_indices(
    values: CodedValues,
    classes: DealClasses,
    place: str,
    what: str,
    label_map: Mapping[str, str],
    evidence: Floats,
) -> tuple[Ints, list[str]]:
    """Return each row's class index or UNLABELLED, and notes on what was inferred.

    `what` is "label" or "predicted label", for messages. `label_map` is the user's correction.
    `evidence` (parties, cases, classes) serves only to propose a mapping if one is needed.
    """
    names = classes.names
    stated = {name: label_map[name] for name in values.names if name in label_map}
    targets = match_names([target for target in stated.values() if target], names)
    if unknown := [target for target in stated.values() if target and target not in targets]:
        cause = f"there is no class {listing(unknown)}."
        raise InputError("label map", cause, f"Choose from {listing(names)}.")
    found = {name: name for name in values.names if name in names}
    found |= {name: targets.get(target, "") for name, target in stated.items()}
    found |= match_names([n for n in values.names if n not in found and n and is_missing(n)], names)
    present = [name for name in values.present if name not in stated]
    notes = []
    if "-1" in present and "-1" not in names and (len(names) > 2 or set(present) != {"-1", "1"}):
        present.remove("-1")
        notes.append(f"A {what} of -1 was read as missing.")
    matched = match_names(present, names)
    numbers = sorted(map(int, present)) if all(re.fullmatch(r"\d{1,9}", n) for n in present) else []
    in_range = bool(numbers) and numbers[-1] < len(names)
    from_one = bool(numbers) and numbers[0] > 0 and numbers[-1] <= len(names) and not stated
    known = f"the classes are {listing(names)}"

    def question(cause: str, asked: Sequence[str]) -> InputError:
        taken = {match for name, match in (found | matched).items() if name not in asked}
        free = [name for name in names if name not in taken]
        proposals = _likely_maps(values, asked, free, names, evidence)
        if what == "label" and len(asked) < len(present):
            proposals.append(propose_map("Leave those cases unlabelled", dict.fromkeys(asked, "")))
        elif len(asked) < len(present):
            codes = list(map(values.names.index, asked))
            proposals += propose_no_answer(asked, np.isin(values.codes, codes).mean())
        return label_map_error(place, cause, asked, classes, *proposals)

    if len(matched) == len(present) and (classes.are_named or not from_one or len(numbers) < 2):
        if respelled := [f"'{n}' as '{m}'" for n, m in matched.items() if n != m]:
            notes.append(f"The {what}s were matched to classes: {', '.join(respelled[:4])}.")
    elif from_one:
        ordered = listing(sorted(present, key=natural_key))
        cause = f"the {what}s {ordered} may count from 1 (1-based), while {known}."
        raise question(cause, present)
    elif not in_range or (matched and len(numbers) != len(names)):
        unknown = sorted((name for name in present if name not in matched), key=natural_key)
        cause = f"no class matches the {what} {listing(name[:40] for name in unknown)}; {known}."
        raise question(cause, unknown)
    elif not classes.order_agreed:
        cause = f"the {what}s are numbers, and the parties order their classes differently."
        if not classes.have_columns:
            cause = f"the {what}s are numbers, {known}, and no file says which number is which."
        raise question(cause, present)
    else:
        matched = {name: names[int(name)] for name in present}
        pairs = ", ".join(f"{number} is '{names[number]}'" for number in numbers[:4])
        notes.append(f"The {what}s were taken to index the class columns in order: {pairs}.")
    found |= matched
    index = {name: position for position, name in enumerate(names)}
    indices = [index.get(found.get(name, ""), UNLABELLED) for name in values.names]
    return np.array(indices, dtype=np.int64)[values.codes], notes


def _likely_maps(
    values: CodedValues,
    asked: Sequence[str],
    free: Sequence[str],
    classes: Sequence[str],
    evidence: Floats,
) -> list[Proposal]:
    """Return the mapping of the `asked` labels to `free` classes that fits the predictions best."""
    if len(asked) > len(free):
        return []
    rows = sample_rows(len(values.codes), 5000)
    mean, answered = mean_answer(evidence[:, rows])
    if not answered.any():
        return []
    fit = fit_by_label(mean[answered], values.codes[rows][answered], len(values.names))
    fit = fit[np.ix_(list(map(values.names.index, asked)), list(map(classes.index, free)))]
    pairs = {asked[row]: free[column] for row, column in best_pairs(fit).items()}
    return [propose_map("Take the classes that fit the predictions", pairs)] if fit.any() else []


def label_map_error(
    place: str, cause: str, labels: Iterable[str], classes: DealClasses, *proposals: Proposal
) -> InputError:
    """Return the error that asks which class each of these `labels` means."""
    labels = tuple(sorted(labels, key=natural_key))
    if len(labels) == len(classes.names):
        pairs = dict(zip(labels, classes.names, strict=True))
        if all(proposal.corrections.label_map != pairs for proposal in proposals):
            proposals = (*proposals, propose_map("Pair them with the classes in order", pairs))
    if not classes.are_named and not all(map(str.isdecimal, labels)):
        proposals = tuple(_as_names(proposal, classes.names) for proposal in proposals)
    remedies = (*proposals, LabelMapRemedy(labels=labels, classes=classes.names))
    if classes.are_named:
        return InputError(place, cause, "Say which class each label means.", *remedies)
    fix = "Say which class each label means, or name the class columns."
    return InputError(place, cause, fix, *remedies, Remedy("classes", "A,B,..."))


def _as_names(proposal: Proposal, numbers: Sequence[str]) -> Proposal:
    """Turn a mapping of words onto all the unnamed columns into names for those columns."""
    words = {number: word for word, number in proposal.corrections.label_map.items()}
    if set(words) != set(numbers):
        return proposal
    return propose(proposal.title, classes=tuple(words[number] for number in numbers))
