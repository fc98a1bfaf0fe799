"""Alignment of cases: by id where there are ids, and by position where there are none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import CorrectableError
from bbshare_core.importing.names import folded
from bbshare_core.importing.report import Notes
from bbshare_core.importing.scale.submissions import Ids, Submission
from bbshare_core.tables.cells import text_array

_COMMON = "or keep only the cases that every party has once (--common-cases)."
_LOOSER: tuple[tuple[Callable[[str], str], str], ...] = (
    (lambda text: re.sub(r"^0+(?=\d+$)", "", folded(text)), "letter case and leading zeros"),
    (lambda text: re.sub(r"^.*[/\\]|\.[a-z]{2,4}$", "", folded(text)), "folders and extensions"),
)


@dataclass(frozen=True, eq=False)
class Cases:
    ids: Ids | None
    rows: tuple[Ints, ...]  # for each party, the position of each case among its own rows
    by_position: frozenset[str]  # the parties that nothing but their order ties to the others
    file_length: int | None  # the rows of each party's file, if all are in one order

    @property
    def count(self) -> int:
        return len(self.rows[0])

    def names(self) -> list[str]:
        return self.ids.text.to_pylist() if self.ids else list(map(str, range(self.count)))


def match_cases(submissions: Sequence[Submission], common: bool, notes: Notes) -> Cases:
    keyed = _with_useful_ids(submissions)
    loose = [s for s in submissions if s not in keyed]
    unsure = frozenset(s.party for s in submissions if s in loose or keyed[s].says_nothing)
    if not keyed:
        _check_lengths(submissions, None)
        if len(submissions) > 1:
            notes.add("There are no ids, so the cases were matched by their order.")
        count = len(submissions[0].rows)
        return Cases(None, (np.arange(count),) * len(submissions), unsure, count)
    codes, names = _encode([ids.text for ids in keyed.values()], notes)
    in_step = all(np.array_equal(own, codes[0]) for own in codes)
    if loose:
        _check_lengths([*keyed, *loose] if in_step else loose, next(iter(keyed)))
        if not in_step:
            raise InputError(
                loose[0].place,
                "it has no ids, and the files that have them list different cases or orders.",
                "Give it an id column.",
            )
        for submission in loose:
            notes.add("It has no ids, so its rows were matched by their order.", submission.party)
    kept = _common_cases(list(keyed), codes, names, common, notes)
    order = _usual_order([own[kept[own]] for own in codes], [s.party for s in keyed], names)
    rows = {}
    for submission, own in zip(keyed, codes, strict=True):
        position = np.empty(len(names), dtype=np.int64)
        position[own] = np.arange(len(own))
        rows[submission] = position[order]
    first = next(iter(rows.values()))
    ids = Ids(names.take(order), all(ids.is_index for ids in keyed.values()))
    length = len(codes[0]) if in_step else None
    return Cases(ids, tuple(rows.get(s, first) for s in submissions), unsure, length)


def find_ids(wanted: pa.Array, among: pa.Array, notes: Notes) -> Ints:
    """The position of each wanted id among the others, or −1."""
    (theirs, ours), names = _encode([among, wanted], notes)
    position = np.full(len(names), -1)
    position[theirs] = np.arange(len(theirs))
    found: Ints = position[ours]
    return found


def _with_useful_ids(submissions: Sequence[Submission]) -> dict[Submission, Ids]:
    """Row numbers that a tool added are no ids where another file numbers its rows otherwise."""
    keyed = {s: s.ids for s in submissions if s.ids}
    if not keyed:
        return {}
    best = min(keyed.values(), key=lambda ids: (ids.says_nothing, ids.counts_from or 0))

    def is_useful(ids: Ids) -> bool:
        if not ids.says_nothing or ids.counts_from == best.counts_from:
            return True
        found = pc.is_in(ids.text, best.text)
        return best.counts_from is None and bool(pc.all(found).as_py())

    return {submission: ids for submission, ids in keyed.items() if is_useful(ids)}


def _check_lengths(submissions: Sequence[Submission], keyed: Submission | None) -> None:
    lengths = Counter(len(submission.rows) for submission in submissions)
    usual = len(submissions[0].rows) if keyed in submissions else lengths.most_common(1)[0][0]
    for odd in (submission for submission in submissions if len(submission.rows) != usual):
        other = next(submission for submission in submissions if len(submission.rows) == usual)
        hint = ", and check whether row one is a header" if abs(len(odd.rows) - usual) == 1 else ""
        raise InputError(
            odd.place,
            f"'{odd.party}' has {len(odd.rows):,} cases and '{other.party}' has {usual:,}, and "
            "there are no ids to match them by.",
            f"Give every file an id column, or the same cases in the same order{hint}.",
        )


def _encode(arrays: Sequence[pa.Array], notes: Notes) -> tuple[list[Ints], pa.Array]:
    """Each id as a position in one list of them all. Spellings are merged only if that helps."""
    distinct: list[pa.Array] = []
    which = []
    for array in arrays:
        which.append(next((i for i, d in enumerate(distinct) if d.equals(array)), len(distinct)))
        distinct += [array] if which[-1] == len(distinct) else []
    encoded = pa.chunked_array(distinct).dictionary_encode()
    names = encoded.chunks[-1].dictionary
    codes = [chunk.indices.to_numpy().astype(np.int64) for chunk in encoded.chunks]
    for key, what in _LOOSER:
        counts = [np.count_nonzero(np.bincount(own)) for own in codes]
        if max(counts) == len(names):
            break
        merged = text_array([key(name) for name in names.to_pylist()]).dictionary_encode()
        moves = merged.indices.to_numpy().astype(np.int64)
        apart = counts == [np.count_nonzero(np.bincount(moves[own])) for own in codes]
        if apart and len(merged.dictionary) < len(names):
            codes = [moves[own] for own in codes]
            names = names.take(np.unique(moves, return_index=True)[1])
            notes.add(f"Ids were matched without regard to {what}.")
    return [codes[index] for index in which], names


def _common_cases(
    submissions: Sequence[Submission],
    codes: Sequence[Ints],
    names: pa.Array,
    common: bool,
    notes: Notes,
) -> np.ndarray:
    """Which ids every party has exactly once."""
    once, holders = np.ones(len(names), dtype=bool), np.zeros(len(names), dtype=np.int64)
    for own in codes:
        counts = np.bincount(own, minlength=len(names))
        once &= counts == 1
        holders += counts > 0

    def some(mask: np.ndarray) -> str:
        return listing(names.filter(mask).to_pylist())

    if once.all():
        return once
    if not (holders == len(codes)).any():
        examples = (
            f"'{s.party}' has '{names[int(own[0])]}'"
            for s, own in zip(submissions[:3], codes, strict=False)
        )
        raise InputError(
            "ids",
            f"no case is in every file: {', '.join(examples)}.",
            "Use the same ids in every file, or choose another id column (--column NAME=id).",
        )
    if common and once.any():
        notes.add(
            f"As asked, only the {once.sum():,} cases that every party has once were kept. "
            f"Left out: {some(~once)}."
        )
        return once
    for submission, own in zip(submissions, codes, strict=True):
        counts = np.bincount(own, minlength=len(names))
        if (counts > 1).any():
            rows = submission.rows[own == (counts > 1).argmax()].tolist()
            place = f"{submission.place}, rows {listing(rows)}"
            cause = f"'{submission.party}' repeats id {some(counts > 1)}."
            if not once.any():
                fix = "Give each case its own id, or ignore the column (--column NAME=ignore)."
                raise InputError(place, cause, fix)
            raise CorrectableError(place, cause, f"Give each case once, {_COMMON}", "common_cases")
    absent = [np.bincount(own, minlength=len(names)) == 0 for own in codes]
    worst = max(range(len(codes)), key=lambda party: holders[absent[party]].sum())
    holder = next(
        s for s, lacks in zip(submissions, absent, strict=True) if not lacks[absent[worst].argmax()]
    )
    others = [s.party for s, lacks in zip(submissions, absent, strict=True) if lacks.any()]
    others.remove(submissions[worst].party)
    raise CorrectableError(
        submissions[worst].place,
        f"'{submissions[worst].party}' lacks {absent[worst].sum():,} of the {len(names):,} cases, "
        f"which '{holder.party}' or others have: id {some(absent[worst])}."
        + (f" Cases are also missing from {listing(others)}." if others else ""),
        f"Ask for the missing rows, {_COMMON}",
        "common_cases",
    )


def _usual_order(orders: Sequence[Ints], parties: Sequence[str], names: pa.Array) -> Ints:
    """The commonest order of the cases, whichever file came first; sorted order wins a tie."""
    keys = [hash(order.tobytes()) for order in orders]
    if len(set(keys)) == 1:
        return orders[0]
    table = pa.table({"length": pc.utf8_length(names), "id": names})
    rank = np.argsort(pc.sort_indices(table, [("length", "ascending"), ("id", "ascending")]))
    best = min(
        range(len(orders)),
        key=lambda i: (-keys.count(keys[i]), (np.diff(rank[orders[i]]) < 0).any(), parties[i]),
    )
    return orders[best]
