"""Asking about a class name that only one party uses, before it becomes a class of the deal."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.alignment.fit import best_pairs, mean_answer
from bbshare_core.importing.alignment.true_labels import LabelSource
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.corrections import NAME_CLASSES, LabelMapRemedy, encoding_remedy
from bbshare_core.importing.proposals import (
    by_title,
    propose,
    propose_map,
    propose_no_answer,
)
from bbshare_core.importing.submissions import Submission

Names = tuple[str, ...]
_FEWEST_VOTES = 20  # in fewer, a class may well be absent by chance
_EXPECTED_LABELS = 5  # a class that is voted for this often among the labelled cases should occur
_RENAME, _KEEP = "Read them as the others' classes", "Keep them as classes of their own"


def check_class_names(
    tables: Mapping[Submission, Floats],
    columns: Mapping[str, Names],
    classes: Names,
    sources: Sequence[LabelSource],
    stated: Mapping[str, str],
) -> None:
    """Raise `InputError` for names that neither another party nor the labels have.

    `tables` has each party's probabilities (cases, classes), with 0 for no answer, and `columns`
    the classes of its columns. `stated` is the user's map from labels to classes.
    """
    groups: dict[frozenset[str], list[Submission]] = defaultdict(list)
    for own, table in tables.items():
        if own.width:
            groups[frozenset(columns[own.party])].append(own)
        elif own.hard and table.any(axis=1).sum() >= _FEWEST_VOTES:
            groups[frozenset(np.array(classes)[table.any(axis=0)].tolist())].append(own)
    # Where two groups differ, the smaller is asked, or the one whose encoding was a guess.
    for has in sorted(groups, key=lambda g: (not groups[g][0].guessed_encoding, len(groups[g]))):
        members, others = groups[has], [names for names in groups if names != has]
        outside = [s for s in sources if all(s.owner != member.party for member in members)]
        labelled = _classes_in(outside or ([] if others else sources), classes, stated)
        odd = [n for n in classes if n in has and n not in labelled.union(*others, stated)]
        shared = frozenset.intersection(*others) if others else labelled
        lacking = [name for name in classes if name in shared and name not in has]
        are_numbers = all(map(str.isdecimal, [*odd, *lacking]))
        is_unrelated = len(odd) == len(has) and len(labelled) > 1
        is_respelled = odd and lacking and not are_numbers
        if others and (is_respelled or is_unrelated) and not members[0].classes_stated:
            pairs = _likeliest_pairs(odd, lacking, members, tables, classes)
            raise _respelling_error(members, odd, pairs, columns, classes)
    if not any(own.width for own in tables):
        _check_votes(tables, classes, sources, stated)


def _classes_in(
    sources: Sequence[LabelSource], classes: Names, stated: Mapping[str, str]
) -> frozenset[str]:
    """Return the classes that occur among the labels, after the `stated` mapping."""
    labels = ([stated.get(name, name) for name in source.values.present] for source in sources)
    return frozenset(name for own in labels for name in match_names(own, classes).values())


def _likeliest_pairs(
    odd: Sequence[str],
    lacking: Sequence[str],
    members: Sequence[Submission],
    tables: Mapping[Submission, Floats],
    classes: Names,
) -> dict[str, str]:
    """Pair the `odd` names with the `lacking` ones whose probabilities move most like theirs."""
    cases = np.flatnonzero(tables[members[0]].any(axis=1))[:2000]
    others, shared = mean_answer(
        np.array([t[cases] for s, t in tables.items() if s not in members])
    )
    if not shared.any():
        return {}
    ours = tables[members[0]][cases[shared]][:, list(map(classes.index, odd))]
    fit = (ours - ours.mean(axis=0)).T @ others[shared][:, list(map(classes.index, lacking))]
    return {odd[row]: lacking[column] for row, column in best_pairs(fit).items()}


def _respelling_error(
    members: Sequence[Submission],
    odd: Sequence[str],
    pairs: Mapping[str, str],
    columns: Mapping[str, Names],
    classes: Names,
) -> InputError:
    first, proposals = members[0], []
    for own in members:
        for title, new in ((_RENAME, pairs), (_KEEP, {name: name for name in odd})):
            if own.hard and new:
                proposals.append(propose_map(title, new, keeps=title == _KEEP))
            elif new:
                names = tuple(new.get(name, name) for name in columns[own.party])
                proposals.append(propose(title, own.file, keeps=title == _KEEP, classes=names))
    cause = f"'{first.party}' has class {listing(odd)}, which no label and no other party has."
    cause += f" The others have {listing(pairs.values())} instead." if pairs else ""
    fix, remedies = "Say which classes are meant.", [NAME_CLASSES]
    if first.hard:
        remedies = [LabelMapRemedy(labels=tuple(odd), classes=classes)]
    if first.guessed_encoding:
        cause += f" Its text was read as {first.guessed_encoding}, which may be wrong."
        fix = "Say which classes are meant, or state the encoding that it was saved in."
        remedies.append(encoding_remedy(first.file))
    return InputError(first.place, cause, fix, *by_title(proposals), *remedies)


def _check_votes(
    tables: Mapping[Submission, Floats],
    classes: Names,
    sources: Sequence[LabelSource],
    stated: Mapping[str, str],
) -> None:
    """Ask about a predicted label that the true labels never have, and that may mean no answer."""
    labelled = _classes_in(sources, classes, stated)
    count = max((source.count for source in sources), default=0)
    for own, table in tables.items() if len(labelled) > 1 else ():
        for name, rate in zip(classes, table.mean(axis=0), strict=True):
            is_telling = rate * count >= _EXPECTED_LABELS or (rate and name == "-1")
            if not own.hard or not is_telling or name in labelled or name in stated:
                continue
            unused = [classes[index] for index in np.flatnonzero(table.sum(axis=0) == 0)]
            meant = [propose_map(f"Read '{name}' as '{c}'", {name: c}) for c in unused[:2]]
            raise InputError(
                own.place,
                f"'{own.party}' predicts '{name}' for {rate:.0%} of the cases, but none of the "
                f"{count:,} labels is '{name}'. It may mean no answer.",
                "Say what it means.",
                *meant,
                *propose_no_answer([name], rate),
                propose_map(f"Keep '{name}' as a class", {name: name}, keeps=True),
                LabelMapRemedy(labels=(name,), classes=classes),
            )
