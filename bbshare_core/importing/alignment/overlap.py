"""Telling parties that answered different cases from files whose ids or rows do not match."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Bools, Ints
from bbshare_core.errors import counted
from bbshare_core.importing.report import Doubt
from bbshare_core.importing.submissions import Submission

Held = Mapping[Submission, Bools]  # which of all the ids each party has
_ENOUGH = 0.5  # of the smaller side's ids, to show that both sides write them alike
_STRAY_ROWS = 0.1  # the part of the rows that blank lines without a meaning may displace


def linked_parts(held: Held) -> dict[Submission, float]:
    """Return how far each party's ids overlap those of the parties before it, from 0 to 1.

    The order begins with the largest party, and goes on with those that overlap most.
    """
    first, *waiting = sorted(held, key=lambda own: (-held[own].sum(), own.party))
    reached, found = held[first].copy(), {first: 1.0}
    while waiting:
        parts = {own: float(reached[held[own]].mean()) for own in waiting}
        joining = [own for own in waiting if parts[own] >= _ENOUGH]
        for own in joining or [max(waiting, key=parts.__getitem__)]:
            found[own] = parts[own]
            reached |= held[own]
            waiting.remove(own)
    return found


def overlap_notes(held: Held, names: pa.Array) -> Iterator[str]:
    """Yield a note on each party whose missing cases may really be a fault in its ids."""
    holders, parts = np.sum(list(held.values()), axis=0), linked_parts(held)
    largest, lacks = next(iter(parts)), {own: 1 - has.mean() for own, has in held.items()}
    for own, has in held.items():
        if has.all():
            continue
        alone = has & (holders == 1)
        # Unrelated gaps leave some cases to one party. Of two parties, that tells nothing.
        by_luck = has.sum() * np.prod([part for other, part in lacks.items() if other is not own])
        is_odd = alone.sum() > (2 * by_luck if len(held) > 2 else 0)
        if own.ids and own.ids.are_row_numbers:
            yield Doubt(
                f"The ids of '{own.party}' only count its rows, so it was taken to answer the "
                f"first {counted(int(has.sum()), 'case')}. If it answered others, give their ids."
            )
        elif own is not largest and (is_odd or parts[own] < _ENOUGH):
            strange = alone if alone.any() else has & ~held[largest]
            who = "no other party has" if alone.any() else f"'{largest.party}' lacks"
            note = (
                f"'{own.party}' has {counted(int(strange.sum()), 'id')} that {who}, such as "
                f"'{names[int(strange.argmax())]}', and lacks {(~has).sum():,}, such as "
                f"'{names[int(has.argmin())]}'. Check that all files write the ids alike."
            )
            yield Doubt(note) if parts[own] < _ENOUGH else note


def rows_around_blank_lines(submissions: Sequence[Submission]) -> list[Ints] | None:
    """Return each party's row for each case, or −1, if blank lines stand for unanswered cases.

    That is so for files without ids that line up with their blank lines, and hardly without them.
    """
    if not any(own.lines for own in submissions):
        return None
    places = [
        own.rows - own.lines.start if own.lines else np.arange(len(own.rows)) for own in submissions
    ]
    count = max(int(own[-1]) for own in places) + 1
    if any(len(own.lines or own.rows) < count for own in submissions):
        return None
    rows = [np.full(count, -1) for _ in submissions]
    for own, cases in zip(rows, places, strict=True):
        own[cases] = np.arange(len(cases))
    differ = max(((own < 0) != (rows[0] < 0)).mean() for own in rows) > _STRAY_ROWS
    return rows if differ or len(set(map(len, places))) > 1 else None
