"""Finding a table's id, label and party among the columns that have no role yet."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow.compute as pc

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.tables.cells import folded
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.table import RawColumn, RawTable, text_array
from bbshare_core.tables.vocabulary import Meaning, meaning, words

# By role, the meanings of a header that leave no doubt about it.
_PLAIN_MEANINGS = {"id": ("id", "key"), "label": ("truth", "label"), "party": ("party",)}
_TIMES = ("date", "time", "timestamp")  # of the case, which makes a key, or of the prediction


class ColumnPool:
    """A table's columns while their roles are being assigned.

    `stated` has the roles that the user or the file itself gave, and `free` the columns that have
    no role yet.
    """

    def __init__(self, table: RawTable, corrections: FileCorrections) -> None:
        given, names = corrections.columns, {column.name for column in table.columns}
        declared = table.declared_roles.items()
        exact = {name: role for role, name in declared if role not in given.values()} | dict(given)
        loose = {folded(name): role for name, role in given.items() if name not in names}
        roles = {c: exact.get(c.name) for c in table.columns}
        if loose:
            roles = {c: role or loose.get(folded(c.name)) for c, role in roles.items()}
        self.table = table
        self.stated = {column: role for column, role in roles.items() if role}
        self.free = [column for column, role in roles.items() if not role]

    def stated_as(self, role: str) -> list[RawColumn]:
        """Return the columns that were given this role."""
        return [c for c, given in self.stated.items() if given.partition(":")[0] == role]

    def stated_once(self, role: str) -> RawColumn | None:
        """Return the column that was given this role, which only one column can have."""
        columns = self.stated_as(role)
        if len(columns) > 1:
            cause = f"columns {listing(column.name for column in columns)} are each the {role}."
            raise InputError(self.table.place, cause, "Choose one.")
        return columns[0] if columns else None

    def stated_id(self) -> RawColumn | None:
        """Return the stated id. Several columns are joined, in the order of their headers."""
        columns = sorted(self.stated_as("id"), key=lambda column: folded(column.header))
        return joined(columns) if len(columns) > 1 else next(iter(columns), None)

    def spare(self, used: Collection[RawColumn]) -> tuple[RawColumn, ...]:
        """Return the unused columns of words or whole numbers, which may yet be evidence."""
        times = [c for c in self.named_like("metadata") if folded(c.header) in _TIMES]
        columns = [*self.named_like(None, "key", "id", "index"), *times]
        return tuple(column for column in columns if column not in used)[:12]

    def unused_note(self, used: Collection[RawColumn]) -> list[str]:
        """Return a note that names every column without a role, if there are any."""
        columns = [c for c in self.table.columns if c not in used and c not in self.stated]
        names = dict.fromkeys(column.vector or column.name for column in columns)
        return [f"Columns not used: {listing(names, most=len(names))}."] if names else []

    def named_like(self, *kinds: Meaning | None) -> list[RawColumn]:
        """Return the free columns of words or whole numbers whose headers have these meanings."""
        columns = [c for c in self.free if not (c.vector or c.is_fractional or c.is_empty)]
        return [column for kind in kinds for column in columns if meaning(column.header) == kind]

    def claim(self, columns: Collection[RawColumn]) -> None:
        """Remove these columns from the free ones."""
        self.free = [column for column in self.free if column not in columns]

    def claim_first(self, candidates: Sequence[RawColumn]) -> RawColumn | None:
        """Claim and return the first of the candidates, if there are any."""
        self.claim(candidates[:1])
        return candidates[0] if candidates else None

    def role_note(self, column: RawColumn | None, usual_name: str, role: str) -> list[str]:
        """Return a note on a column's inferred role, unless it has the usual name for it."""
        if column is None or column not in self.table.columns or column in self.stated:
            return []
        if folded(column.header) == usual_name:
            return []
        note = f"Column '{column.name}' was read as {role}."
        return [Remark(note) if meaning(column.header) in _PLAIN_MEANINGS[usual_name] else note]


def joined(columns: Sequence[RawColumn]) -> RawColumn:
    """Return one column whose cells hold those of all these columns."""
    name = " / ".join(column.name for column in columns)
    texts = [text_array(column.values.names).take(column.values.codes) for column in columns]
    return RawColumn(name, pc.binary_join_element_wise(*texts, " / "), name)


def unique_key(columns: Sequence[RawColumn]) -> list[RawColumn]:
    """Return as many of the first columns as it takes to tell all rows apart, or else none.

    A column that tells no more rows apart is passed over.
    """
    key: list[RawColumn] = []
    distinct = 0
    for column in columns[:8]:
        if (count := joined([*key, column]).distinct) > distinct:
            key, distinct = [*key, column], count
        if distinct == len(column.cells):
            return key
    return []


def id_candidates(pool: ColumnPool, party: RawColumn | None) -> list[RawColumn]:
    """Return the possible id columns, the best first: by name, a row index, or without repeats."""
    parties = party.distinct if party else 1

    def is_distinct(column: RawColumn, fraction: float = 1.0) -> bool:
        return column.distinct >= fraction * len(column.cells) / parties

    named = [c for c in pool.free if meaning(c.header) == "id" and not c.is_empty]
    keys = sorted(pool.named_like("key"), key=lambda c: (not is_distinct(c), folded(c.header)))
    if found := named or [column for column in keys if is_distinct(column, 0.5)]:
        return found
    if len(pool.table.columns) == 1:
        return []
    unknown, edges = pool.named_like(None), pool.free[:1] + pool.free[-1:]
    varied = [c for c in unknown if len(c.cells) > 2 and is_distinct(c, 0.9)]
    indexes = [*pool.named_like("index"), *(c for c in varied if not c.header and c in edges)]
    unique = list(filter(is_distinct, varied))
    codes = [c for c in unique if not c.is_numeric and len(c.cell(0).split()) == 1]
    first = [c for c in unique if c is pool.free[0] and not (c.numbers < 0).any()]
    unnamed = [c for c in unknown if c is pool.free[0] and not c.header and is_distinct(c)]
    return [*indexes, *codes, *first, *unnamed]


def label_candidates(pool: ColumnPool, scores: Sequence[RawColumn] = ()) -> list[RawColumn]:
    """Return the possible columns of true labels, the best first.

    Of `label` and `label_name`, the better is the one whose values occur in the scores' headers.
    """
    headers = " ".join(folded(column.header) for column in scores)

    def rank(column: RawColumn) -> tuple[bool, bool, bool, int]:
        is_foreign = not all(folded(name) in headers for name in column.values.present[:20])
        name = column.header
        return meaning(name) != "truth", is_foreign, folded(name) != "label", len(name)

    return sorted(pool.named_like("truth", "label"), key=rank)


def party_candidates(pool: ColumnPool) -> list[RawColumn]:
    """Return the possible party columns, the best first.

    A column called `model` may be a feature. It names parties only if the ids repeat or, without
    ids, if each of its values has equally many rows.
    """
    ids = pool.named_like("id", "key")
    found = []
    for column in pool.named_like("party"):
        counts = np.bincount(column.values.codes)
        repeats = (
            ids[0].distinct <= 0.75 * counts.sum() if ids else counts.min() == counts.max() > 1
        )
        if (len(counts) > 1 and repeats) or words(column.header)[0] == "party":
            found.append(column)
    return sorted(found, key=lambda column: words(column.header)[0] != "party")
