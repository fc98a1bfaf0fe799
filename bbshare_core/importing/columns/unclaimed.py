"""The search for a table's id, label and party among the columns that have no role yet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.outputs import Group
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.names import folded
from bbshare_core.tables.cells import Column, Table
from bbshare_core.tables.words import Meaning, meaning, words


@dataclass
class Unclaimed:
    """The columns that have no role yet, and those whose role the user gave."""

    place: str
    width: int  # of the whole table
    free: list[Column] = field(default_factory=list)
    stated: dict[Column, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, corrections: FileCorrections) -> "Unclaimed":
        found, names = (
            cls(table.place, len(table.columns)),
            {column.name for column in table.columns},
        )
        loose = {folded(n): role for n, role in corrections.columns.items() if n not in names}
        said = set(corrections.columns.values())
        exact = {name: role for role, name in table.marked.items() if role not in said}
        exact |= corrections.columns
        for column in table.columns:
            if role := exact.get(column.name) or loose.get(folded(column.name)):
                found.stated[column] = role
            else:
                found.free.append(column)
        return found

    def said(self, role: str) -> list[Column]:
        return [c for c, given in self.stated.items() if given.partition(":")[0] == role]

    def one(self, role: str) -> Column | None:
        columns = self.said(role)
        if len(columns) > 1:
            raise InputError(
                self.place,
                f"columns {listing(column.name for column in columns)} are each called the {role}.",
                "Choose one.",
            )
        return columns[0] if columns else None

    def called(self, *kinds: Meaning | None) -> list[Column]:
        """Free columns of names or whole numbers whose headers mean this, the best first."""
        columns = [c for c in self.free if not (c.vector or c.is_fractional or c.is_empty)]
        return [column for kind in kinds for column in columns if meaning(column.header) == kind]

    def claim(self, columns: Sequence[Column]) -> Column | None:
        """Take the first of `columns`, if there is one."""
        self.free = [column for column in self.free if column not in columns[:1]]
        return columns[0] if columns else None


def id_columns(columns: Unclaimed, party: Column | None) -> list[Column]:
    """Candidates, the best first: by name, then a row index, then any column without repeats."""
    parties = party.distinct if party else 1

    def distinct(column: Column, part: float = 1.0) -> bool:
        return column.distinct >= part * len(column.cells) / parties

    named = [c for c in columns.free if meaning(c.header) == "id" and not c.is_empty]
    keys = sorted(columns.called("key"), key=lambda c: (not distinct(c), folded(c.header)))
    if found := named or [column for column in keys if distinct(column, 0.5)]:
        return found
    if columns.width == 1:
        return []
    others = [c for c in columns.called(None) if len(c.cells) > 2 and distinct(c, 0.9)]
    edges = columns.free[:1] + columns.free[-1:]
    indexes = [*columns.called("index"), *(c for c in others if not c.header and c in edges)]
    texts = [c for c in others if not c.is_numeric and distinct(c) and len(c.cell(0).split()) == 1]
    firsts = [
        c for c in others if c is columns.free[0] and distinct(c) and not (c.numbers < 0).any()
    ]
    blank = [
        c for c in columns.called(None)[:1] if not c.header and c is columns.free[0] and distinct(c)
    ]
    return [*indexes, *texts, *firsts, *blank]


def label_columns(columns: Unclaimed, groups: Sequence[Group] = ()) -> list[Column]:
    """Of `label` and `label_name`, the one whose values are in the class columns' names."""
    headers = " ".join(folded(column.header) for group in groups[:1] for column in group)
    return sorted(
        columns.called("truth", "label"),
        key=lambda column: (
            meaning(column.header) != "truth",
            not all(folded(name) in headers for name in column.values.present[:20]),
            folded(column.header) != "label",
            len(column.header),
        ),
    )


def party_columns(columns: Unclaimed) -> list[Column]:
    """A column called `model` may be a feature: a party's rows are as many as another's."""
    ids = columns.called("id", "key")
    found = []
    for column in columns.called("party"):
        counts = np.bincount(column.values.codes)
        even = len(counts) > 1 and counts.min() == counts.max() > 1
        repeats = len(counts) > 1 and ids[0].distinct <= 0.75 * counts.sum() if ids else even
        if repeats or words(column.header)[0] == "party":
            found.append(column)
    return sorted(found, key=lambda column: words(column.header)[0] != "party")
