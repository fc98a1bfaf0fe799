"""Matching the parties' cases: by id where there are ids, and otherwise by position."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Bools, Ints
from bbshare_core.errors import InputError, Remedy, counted, listing
from bbshare_core.importing.alignment.id_codes import code_positions, coded_ids, sorted_order
from bbshare_core.importing.alignment.keys import other_keys
from bbshare_core.importing.alignment.overlap import (
    Held,
    linked_parts,
    overlap_notes,
    rows_around_blank_lines,
)
from bbshare_core.importing.corrections import IGNORE_COLUMN, Corrections
from bbshare_core.importing.proposals import Proposal, propose_for_gaps, switch_on
from bbshare_core.importing.report import Notes
from bbshare_core.importing.submissions import CaseIds, Submission
from bbshare_core.tables.cells import folded
from bbshare_core.tables.table import RawColumn, text_array

# {what is ignored: an id without it}, tried in this order when the ids do not match as written.
_LOOSER_IDS: dict[str, Callable[[str], str]] = {
    "letter case and leading zeros": lambda text: re.sub(r"^0+(?=\d+$)", "", folded(text)),
    "folders and extensions": lambda text: re.sub(r"^.*[/\\]|\.[a-z]{2,4}$", "", folded(text)),
}


@dataclass(frozen=True, eq=False)
class MatchedCases:
    """The deal's cases, and where each party has them."""

    ids: CaseIds | None
    rows: tuple[Ints, ...]  # for each party, the position of each case among its rows, or −1
    by_position: frozenset[str]  # the parties that were matched only by the order of their rows
    file_length: int | None  # the number of rows in each file, if all files are in one order

    @property
    def count(self) -> int:
        """The number of cases."""
        return len(self.rows[0])

    def names(self) -> list[str]:
        """Return the ids, or numbers from 0 if there are none."""
        return self.ids.text.to_pylist() if self.ids else list(map(str, range(self.count)))

    def only(self, kept: Bools) -> "MatchedCases":
        """Return only the `kept` cases, under the names that they have."""
        ids = CaseIds(text_array(self.names()).filter(kept), is_index=False)
        return replace(self, ids=ids, rows=tuple(rows[kept] for rows in self.rows))


def match_cases(
    submissions: Sequence[Submission], stated: Corrections, notes: Notes
) -> MatchedCases:
    """Match the parties' rows. Cases that some party lacks are refused, left out or kept."""
    keyed = _usable_ids(submissions)
    unkeyed = [s for s in submissions if s not in keyed]
    by_position = frozenset(
        s.party for s in submissions if s in unkeyed or keyed[s].are_row_numbers
    )
    if not keyed:
        spaced = rows_around_blank_lines(submissions)
        if spaced and stated.partial:
            notes.add("There are no ids, so each blank line was read as a case without an answer.")
            return MatchedCases(None, tuple(spaced), by_position, len(spaced[0]))
        _check_lengths(submissions, *([switch_on("partial")] if spaced else []))
        if len(submissions) > 1:
            notes.add("There are no ids, so the cases were matched by their order.")
        count = len(submissions[0].rows)
        return MatchedCases(None, (np.arange(count),) * len(submissions), by_position, count)
    encoded, names = _encode_ids([ids.text for ids in keyed.values()], notes)
    codes = dict(zip(keyed, encoded, strict=True))
    same_order = all(np.array_equal(own, encoded[0]) for own in encoded)
    if unkeyed and not same_order:
        _check_lengths(unkeyed)
        cause = "it has no ids, and the files that have ids differ in their cases or their order."
        raise InputError(unkeyed[0].place, cause, "Give it an id column.")
    for submission in unkeyed:
        _check_lengths([next(iter(keyed)), submission])
        notes.add("It has no ids, so its rows were matched by their order.", submission.party)
    kept = _kept_cases(codes, names, stated, notes)
    orders = {s.party: own[kept[own]] for s, own in codes.items()}
    count = kept.sum()
    whole = {party: order for party, order in orders.items() if len(order) == count}
    order = _commonest_order(whole, names) if whole else sorted_order(names)
    rows = {s: code_positions(own, len(names))[order] for s, own in codes.items()}
    first = next(iter(rows.values()))
    ids = CaseIds(names.take(order), all(ids.is_index for ids in keyed.values()))
    length = len(encoded[0]) if same_order else None
    return MatchedCases(ids, tuple(rows.get(s, first) for s in submissions), by_position, length)


def known_cases(ids: Sequence[str]) -> MatchedCases:
    """Return the cases of predictions that were read earlier, with ids as a file gives them."""
    text = RawColumn("id", text_array(ids)).text
    return MatchedCases(CaseIds(text, False), (np.arange(len(ids)),), frozenset(), len(ids))


def find_ids(wanted: pa.Array, among: pa.Array, notes: Notes) -> Ints:
    """Return the position of each `wanted` id in `among`, or −1 if it is not there."""
    (theirs, ours), names = _encode_ids([among, wanted], notes)
    return code_positions(theirs, len(names)).take(ours)


def _usable_ids(submissions: Sequence[Submission]) -> dict[Submission, CaseIds]:
    """Return the parties' ids, except row numbers that do not fit another file's ids."""
    keyed = {s: s.ids for s in submissions if s.ids}
    if not keyed:
        return {}
    best = min(keyed.values(), key=lambda ids: (ids.are_row_numbers, ids.counts_from or 0))

    def is_usable(ids: CaseIds) -> bool:
        if not ids.are_row_numbers or ids.counts_from == best.counts_from:
            return True
        is_filtered = best.is_index and len(best.text) < len(ids.text)  # pandas keeps the numbers
        few, many = (best, ids) if is_filtered else (ids, best)
        return best.counts_from is None and bool(pc.all(pc.is_in(few.text, many.text)).as_py())

    return {submission: ids for submission, ids in keyed.items() if is_usable(ids)}


def _check_lengths(submissions: Sequence[Submission], *remedies: Remedy) -> None:
    """Refuse the first party that does not have the commonest number of rows."""
    lengths = [len(submission.rows) for submission in submissions]
    usual = Counter(lengths).most_common(1)[0][0]
    other = submissions[lengths.index(usual)].party
    for odd, length in zip(submissions, lengths, strict=True):
        if length != usual:
            cause = f"'{odd.party}' has {length:,} cases and '{other}' has {usual:,}."
            fix = "Give every file an id column, or the same cases in the same order."
            if abs(length - usual) == 1:
                fix += " Check whether the first row is a header."
            raise InputError(
                odd.place, f"{cause} There are no ids to match them by.", fix, *remedies
            )


def _encode_ids(arrays: Sequence[pa.Array], notes: Notes) -> tuple[list[Ints], pa.Array]:
    """Return each array's ids as positions in a list of all the ids, and that list.

    Different spellings are merged only if that matches more ids between files, and joins none
    within a file.
    """
    firsts = [next(i for i, other in enumerate(arrays) if other.equals(own)) for own in arrays]
    distinct = sorted(set(firsts))  # equal arrays are encoded once
    joined, names = coded_ids(pa.chunked_array([arrays[i] for i in distinct]))
    codes = np.split(joined, np.cumsum([len(arrays[i]) for i in distinct])[:-1])
    for ignored, simplify in _LOOSER_IDS.items():
        counts = [np.count_nonzero(np.bincount(own)) for own in codes]
        if max(counts) == len(names):
            break
        merged = text_array([simplify(name) for name in names.to_pylist()]).dictionary_encode()
        new_code = merged.indices.to_numpy().astype(np.int64)
        stay_apart = counts == [np.count_nonzero(np.bincount(new_code[own])) for own in codes]
        if stay_apart and len(merged.dictionary) < len(names):
            codes = [new_code[own] for own in codes]
            names = names.take(np.unique(new_code, return_index=True)[1])
            notes.add(f"Ids were matched without regard to {ignored}.")
    return [codes[distinct.index(first)] for first in firsts], names


def _kept_cases(
    codes: Mapping[Submission, Ints], names: pa.Array, stated: Corrections, notes: Notes
) -> Bools:
    """Return which ids are the deal's cases. By default, every party must have each one once."""
    once, holders = np.ones(len(names), dtype=bool), np.zeros(len(names), dtype=np.int64)
    for own in codes.values():
        counts = np.bincount(own, minlength=len(names))
        once &= counts == 1
        holders += counts > 0
    if once.all():
        return once
    held = {s: np.bincount(own, minlength=len(names)) > 0 for s, own in codes.items()}
    if not (holders == len(codes)).any():
        are_linked = all(linked_parts(held).values())
        if not (stated.partial and are_linked):
            raise _unrelated_ids_error(codes, names, holders, stated.partial, are_linked)
    if stated.partial:
        _refuse_repeated_ids(codes, names, offers_common=False)
        notes.extend(overlap_notes(held, names))
        return holders > 0
    if not stated.common_cases or not once.any():
        _refuse_repeated_ids(codes, names, offers_common=bool(once.any()))
        raise _missing_ids_error(held, names, holders)
    kept = f"As requested, only the cases that every party has once were kept ({once.sum():,})."
    notes.add(f"{kept} Left out: {listing(names.filter(~once).to_pylist())}.")
    return once


def _unrelated_ids_error(
    codes: Mapping[Submission, Ints], names: pa.Array, holders: Ints, partial: bool, linked: bool
) -> InputError:
    """`linked` says that a chain of shared cases leads from each party to every other."""
    loneliest_first = sorted(codes.items(), key=lambda each: holders[each[1]].max())
    examples = [f"'{s.party}' has '{names[int(own[0])]}'" for s, own in loneliest_first]
    finding = "some files share no id with the rest" if partial else "no case is in every file"
    cause = f"{finding}: {', '.join(examples[:3])}."
    fix = "Use the same ids in every file, or choose another id column."
    if partial:
        fix += " If they did answer different cases, list the others' cases with blank scores."
    proposals, (odd, own) = other_keys(list(codes)), loneliest_first[0]
    proposals += [switch_on("partial")] if linked else []
    if 2 * len(own) < np.median(list(map(len, codes.values()))):
        cause += f" '{odd.party}' has only {counted(len(own), 'row')}, and may be no party."
        stated = Corrections(drop=(odd.party,))
        proposals.append(Proposal(title=f"Leave out '{odd.party}'", corrections=stated))
    return InputError("ids", cause, fix, *proposals, Remedy("column", "NAME=id"))


def _refuse_repeated_ids(
    codes: Mapping[Submission, Ints], names: pa.Array, *, offers_common: bool
) -> None:
    for submission, own in codes.items():
        repeated = np.bincount(own, minlength=len(names)) > 1
        if not repeated.any():
            continue
        rows = submission.rows[own == repeated.argmax()].tolist()
        place = f"{submission.place}, rows {listing(rows)}"
        cause = f"'{submission.party}' repeats id {listing(names.filter(repeated).to_pylist())}."
        if not offers_common:
            fix = (
                "Give each case its own id, or have the column ignored. If the file holds several "
                "epochs or runs, keep one."
            )
            raise InputError(place, cause, fix, IGNORE_COLUMN)
        fix = "Give each case once, or keep only the cases that every party has once."
        raise InputError(place, cause, fix, Remedy("common_cases"), Remedy("column", "NAME=id"))


def _missing_ids_error(held: Held, names: pa.Array, holders: Ints) -> InputError:
    """Blame the party that lacks the most widely held ids. `holders` counts parties per id."""
    absent = {submission: ~has for submission, has in held.items()}
    worst = max(absent, key=lambda submission: holders[absent[submission]].sum())
    missing = absent.pop(worst)
    holder = next(s.party for s, lacks in absent.items() if not lacks[missing.argmax()])
    cause = (
        f"'{worst.party}' lacks {missing.sum():,} of the {len(names):,} cases, which '{holder}' "
        f"or others have: id {listing(names.filter(missing).to_pylist())}."
    )
    if others := [s.party for s, lacks in absent.items() if lacks.any()]:
        cause += f" Cases are also missing from {listing(others)}."
    fix = "Ask for the missing rows, or say what becomes of those cases."
    return InputError(worst.place, cause, fix, *propose_for_gaps((holders < len(held)).mean()))


def _commonest_order(orders: Mapping[str, Ints], names: pa.Array) -> Ints:
    """Return the order of cases that most parties use, whichever file came first.

    A tie goes to the sorted order, and then to the party whose name comes first.
    """
    keys = {party: hash(order.tobytes()) for party, order in orders.items()}
    counts = Counter(keys.values())
    if len(counts) == 1:
        return next(iter(orders.values()))
    rank = code_positions(sorted_order(names), len(names))
    is_unsorted = {party: (np.diff(rank[order]) < 0).any() for party, order in orders.items()}
    return orders[min(orders, key=lambda party: (-counts[keys[party]], is_unsorted[party], party))]
