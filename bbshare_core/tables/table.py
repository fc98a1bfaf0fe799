"""The table that every format is read into: columns of cells, kept as they were written."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.tables.cells import (
    FORMULA_GUARD,
    is_missing,
    is_number,
    parse_numbers,
    plain_name,
)

FileKind = Literal["delimited", "json", "workbook", "binary"]
_PADDING = " \t\n\xa0\u200b\ufeff\u3000"


@dataclass(frozen=True, eq=False)
class CodedValues:
    """One name per row, stored as the distinct names and each row's position among them."""

    names: tuple[str, ...]
    codes: Ints  # (rows,)

    def take(self, rows: Ints) -> "CodedValues":
        """Return the values of these rows, without the names that none of them has."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.names)) > 0
        names = tuple(name for name, kept in zip(self.names, used, strict=True) if kept)
        return CodedValues(names, (np.cumsum(used) - 1)[codes])

    def take_or_blank(self, rows: Ints) -> "CodedValues":
        """Return the values of these rows, with a blank where the row is −1."""
        if rows.min() >= 0:
            return self.take(rows)
        names = (*self.names, "")
        return CodedValues(names, np.r_[self.codes, len(self.names)]).renamed(names).take(rows)

    def renamed(self, names: Iterable[str]) -> "CodedValues":
        """Return the values with a new name for each old one. Equal new names are merged."""
        position: dict[str, int] = {}
        new_codes = [position.setdefault(name, len(position)) for name in names]
        return CodedValues(tuple(position), np.array(new_codes, dtype=np.int64)[self.codes])

    @property
    def present(self) -> list[str]:
        """The names that do not stand for a missing value."""
        return [name for name in self.names if not is_missing(name)]


@dataclass(frozen=True, eq=False)
class RawColumn:
    """One column of a file, which can be viewed as text, numbers or names.

    A column whose cells held lists is split into one column per entry. Each of those has the
    original column's name in `vector`, and the entry's key in `entry` if the lists had keys.
    """

    header: str  # as written; blank if there is none
    cells: pa.Array  # text or numbers
    name: str = ""  # the header or a substitute; never blank or repeated within a table
    decimal_comma: bool = False  # whether 1,234 is a little more than one
    vector: str = ""
    entry: str | None = None

    @cached_property
    def text(self) -> pa.Array:
        """The cells as text, without padding or formula guards, and with accents normalised."""
        text = pc.utf8_trim(self.cells.cast(pa.string()).fill_null(""), _PADDING)
        if pc.any(pc.starts_with(text, "'")).as_py():
            text = pc.replace_substring_regex(text, FORMULA_GUARD, r"\1")
        if pc.all(pc.string_is_ascii(text)).as_py() is False:
            text = pa.array([unicodedata.normalize("NFC", cell) for cell in text.to_pylist()])
        return text

    @cached_property
    def numbers(self) -> Floats:
        """The cells as floats, with NaN where a cell is not a number."""
        cells = self.cells
        if pa.types.is_string(cells.type):
            cells = parse_numbers(cells, self.decimal_comma)
        if not pa.types.is_float64(cells.type):
            cells = cells.cast(pa.float64(), safe=False)
        numbers: Floats = cells.to_numpy(zero_copy_only=False)
        return numbers

    @cached_property
    def values(self) -> CodedValues:
        """The cells as names, where 1.0 is the name '1'."""
        encoded = self.text.dictionary_encode()
        names = encoded.dictionary.to_pylist()
        written = CodedValues(tuple(names), encoded.indices.to_numpy().astype(np.int64))
        return written.renamed(map(plain_name, names))

    @cached_property
    def sample(self) -> list[str]:
        """Up to 200 cells, evenly spaced over the column."""
        cells = self.cells.take(sample_rows(len(self.cells))).cast(pa.string())
        return [cell.strip() if cell else "" for cell in cells.to_pylist()]

    @property
    def is_stored_as_numbers(self) -> bool:
        """Whether the file gave numbers and not text, so that no spelling has to be examined."""
        return bool(pa.types.is_floating(self.cells.type) or pa.types.is_integer(self.cells.type))

    @cached_property
    def is_empty(self) -> bool:
        """Whether every cell is missing."""
        if self.is_stored_as_numbers:
            return not self.is_numeric
        return all(map(is_missing, self.sample)) and not self.values.present

    @cached_property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers. A stray word does not change what a column is for."""
        if self.is_stored_as_numbers:
            return not np.isnan(self.numbers).all()
        filled = [cell for cell in self.sample if not is_missing(cell)] or self.values.present
        filled = filled[:: len(filled) // 40 + 1]
        return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)

    @cached_property
    def is_fractional(self) -> bool:
        """Whether the column is numeric, and some number in it is not whole."""
        if not self.is_numeric:
            return False
        numbers = self.numbers
        if math.isfinite(first := numbers[0]) and not first.is_integer():
            return True
        return bool((np.floor(numbers) < numbers).any())

    @property
    def is_whole(self) -> bool:
        """Whether the column is numeric, and all its numbers are whole."""
        return self.is_numeric and not self.is_fractional

    @cached_property
    def distinct(self) -> int:
        """The number of different cells."""
        return int(pc.count_distinct(self.text).as_py())

    def cell(self, row: int) -> str:
        """Return the cell at this position as text."""
        return str(self.cells.slice(row, 1).cast(pa.string())[0].as_py() or "").strip()


@dataclass(frozen=True, eq=False)
class RawTable:
    """One table of a file, before any column has a role."""

    place: str  # where it is, for messages
    columns: tuple[RawColumn, ...]
    rows: Ints  # each row's number as an editor or a spreadsheet shows it
    form: str = ""  # the format in words, such as "comma-separated text"
    kind: FileKind = "binary"
    notes: tuple[str, ...] = ()
    part: str = ""  # its name, if the file holds several tables
    declared_roles: Mapping[str, str] = field(default_factory=dict)  # {role: column}, by the file
    guessed_encoding: str | None = None
    lines: range | None = None  # the numbers of all its rows, if blank ones were left out

    def take(self, rows: Ints) -> "RawTable":
        """Return the table with only the rows at these positions."""
        columns = tuple(replace(column, cells=column.cells.take(rows)) for column in self.columns)
        return replace(self, columns=columns, rows=self.rows[rows])

    def with_note(self, note: str) -> "RawTable":
        """Return the table with one more note on what was inferred."""
        return replace(self, notes=(*self.notes, note))

    def cell_place(self, row: int, column: RawColumn) -> str:
        """Return where the cell at position `row` of `column` is, for a message."""
        return f"{self.place}, row {self.rows[row]}, column '{column.name}'"

    def blank_rows(self) -> Bools:
        """Return which rows are blank in every column: (rows,)."""
        blank = np.ones(len(self.rows), dtype=bool)
        for column in self.columns:
            if not blank.any():
                break
            is_stored = column.is_stored_as_numbers
            cells = column.cells.is_null() if is_stored else pc.equal(column.text, "")
            blank &= cells.to_numpy(zero_copy_only=False)
        return blank

    def without_blank_rows(self) -> "RawTable":
        """Return the table without the rows that are blank in every column."""
        blank = self.blank_rows()
        if not blank.any():
            return self
        lines = self.lines or range(self.rows[0], self.rows[-1] + 1)
        return replace(self.take(np.flatnonzero(~blank)), lines=lines)


# Gets a large table's first rows and its length before the rest is read, and may refuse it.
PreviewCheck = Callable[[RawTable, int], None]


def with_unique_names(columns: Iterable[RawColumn]) -> tuple[RawColumn, ...]:
    """Return the columns, each with a name that no other has."""
    found: dict[str, RawColumn] = {}
    for position, column in enumerate(columns, 1):
        name = column.header or f"column {position}"
        while name in found:
            name = f"{name} (column {position})"
        # A column that keeps its name also keeps what is known of it, for all tables that share it.
        found[name] = column if column.name == name else replace(column, name=name)
    return tuple(found.values())


def sample_rows(rows: int, most: int = 200) -> Ints:
    """Return the positions of up to `most` evenly spaced rows, from the first to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.int64)


def text_array(cells: Sequence[str]) -> pa.Array:
    """Return the cells as an Arrow array of text, even if there are none."""
    return pa.array(cells, pa.string())
