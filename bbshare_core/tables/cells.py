"""Columns of cells as they were written, and their reading as numbers or as names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bbshare_core.arrays import Bools, Floats, Ints

MISSING = frozenset(
    ["", "na", "n/a", "nan", "<na>", "null", "none", "?", "-", "--", ".", "#n/a", "\\n"]
)
FORMULA_GUARD = r"^'([=+@-])"  # the apostrophe that keeps a spreadsheet from running a cell
_PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))"
_FIXED_SPACES = "\xa0\u202f"  # between thousands, in French and other locales
_WRITTEN = re.compile(
    rf"\*?[+−-]?((\d[\d.,{_FIXED_SPACES}]*|[.,]\d+)([eE][+-]?\d+)?|(?i:inf|infinity))\s?%?"
)
_WRAPPED = r"(?:tensor|array|np\.\w+)\(([^,()]*)(?:,[^()]*)?\)"
_GROUPED = r"[+-]?[1-9]\d{{0,2}}({0}\d{{3}})+({1}\d+)?"


@dataclass(frozen=True, eq=False)
class Values:
    """One name a row, stored once each."""

    names: tuple[str, ...]
    codes: Ints  # (rows,); positions in `names`

    def take(self, rows: Ints) -> "Values":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.names)) > 0
        names = tuple(name for name, kept in zip(self.names, used, strict=True) if kept)
        return Values(names, (np.cumsum(used) - 1)[codes])

    def renamed(self, names: Iterable[str]) -> "Values":
        """With a new name for each old one; names that become equal are merged."""
        position: dict[str, int] = {}
        moves = [position.setdefault(name, len(position)) for name in names]
        return Values(tuple(position), np.array(moves, dtype=np.int64)[self.codes])

    @property
    def present(self) -> list[str]:
        return [name for name in self.names if not is_missing(name)]


@dataclass(frozen=True, eq=False)
class Column:
    header: str  # as written; blank if there is none
    cells: pa.Array  # text, or numbers
    name: str = ""  # the header, or what stands in for it: never blank or repeated in a table
    decimal_comma: bool = False  # settles whether 1,234 is above a thousand
    vector: str = ""  # the name of the column of lists that this is an entry of
    entry: str | None = None  # the entry's key, where the lists have keys

    @cached_property
    def text(self) -> pa.Array:
        text = pc.utf8_trim(
            self.cells.cast(pa.string()).fill_null(""), " \t\n\xa0\u200b\ufeff\u3000"
        )
        if pc.any(pc.starts_with(text, "'")).as_py():
            text = pc.replace_substring_regex(text, FORMULA_GUARD, r"\1")
        if pc.all(pc.string_is_ascii(text)).as_py() is False:
            text = pa.array([unicodedata.normalize("NFC", cell) for cell in text.to_pylist()])
        return text

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a cell is not a number."""
        cells = self.cells
        if pa.types.is_string(cells.type):
            cells = _parse_numbers(cells, self.decimal_comma)
        numbers: Floats = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return numbers

    @cached_property
    def values(self) -> Values:
        """The cells as names; 1.0 is the name '1'."""
        encoded = self.text.dictionary_encode()
        names = encoded.dictionary.to_pylist()
        raw = Values(tuple(names), encoded.indices.to_numpy().astype(np.int64))
        return raw.renamed(map(plain_name, names))

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column."""
        cells = self.cells.take(spread(len(self.cells))) if len(self.cells) > 200 else self.cells
        return [cell.strip() for cell in cells.cast(pa.string()).fill_null("").to_pylist()]

    @cached_property
    def is_empty(self) -> bool:
        return all(map(is_missing, self.sample)) and not self.values.present

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers: a stray word does not change what a column is for."""
        filled = [cell for cell in self.sample if not is_missing(cell)] or self.values.present
        filled = filled[:: len(filled) // 40 + 1]
        return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)

    @cached_property
    def is_fractional(self) -> bool:
        if not self.is_numeric:
            return False
        finite = self.numbers[np.isfinite(self.numbers)]
        return bool((finite != np.rint(finite)).any())

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and not self.is_fractional

    @cached_property
    def distinct(self) -> int:
        return int(pc.count_distinct(self.text).as_py())

    def cell(self, row: int) -> str:
        return str(self.cells.slice(row, 1).cast(pa.string()).fill_null("")[0].as_py()).strip()


@dataclass(frozen=True, eq=False)
class Table:
    place: str  # for messages
    columns: tuple[Column, ...]
    rows: Ints  # each row's number as an editor or a spreadsheet shows it
    form: str  # such as "comma-separated text"
    notes: tuple[str, ...] = ()
    part: str = ""  # its name among several tables of one file
    marked: Mapping[str, str] = field(default_factory=dict)  # {role: column}, by the file itself

    def take(self, rows: Ints) -> "Table":
        columns = tuple(replace(column, cells=column.cells.take(rows)) for column in self.columns)
        return replace(self, columns=columns, rows=self.rows[rows])

    def noting(self, *notes: str) -> "Table":
        return replace(self, notes=(*self.notes, *notes))

    def blank_rows(self) -> Bools:
        blank = np.ones(len(self.rows), dtype=bool)
        for column in self.columns:
            if blank.any():
                blank &= pc.equal(column.text, "").to_numpy(zero_copy_only=False)
        return blank

    def without_blank_rows(self) -> "Table":
        blank = self.blank_rows()
        return self.take(np.flatnonzero(~blank)) if blank.any() else self


# Shown a large table's first rows and its length before the rest is read, so that it can refuse.
Preview = Callable[[Table, int], None]


def named(columns: Iterable[Column]) -> tuple[Column, ...]:
    """Give each column a name of its own."""
    found: dict[str, Column] = {}
    for position, column in enumerate(columns, 1):
        name = column.header or f"column {position}"
        while name in found:
            name = f"{name} (column {position})"
        found[name] = replace(column, name=name)
    return tuple(found.values())


def spread(rows: int, most: int = 200) -> Ints:
    """The positions of up to `most` rows, from the first to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.int64)


def text_array(cells: Sequence[str]) -> pa.Array:
    return pa.array(cells, pa.string())


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def is_number(cell: str) -> bool:
    if "(" in cell and (wrapped := re.fullmatch(_WRAPPED, cell)):
        cell = wrapped[1]
    return bool(_WRITTEN.fullmatch(cell))


def plain_name(name: str) -> str:
    """'1' for 1.0, 1,00, 1.000e+00 and tensor(1); any other name as it is."""
    if "(" in name and (wrapped := re.fullmatch(_WRAPPED, name)):
        name = wrapped[1].strip("'\"")
    if match := re.fullmatch(r"(-?\d+)(\.0*|,00?)", name):
        return match[1]
    if re.fullmatch(r"-?\d(\.\d+[eE]\+?|[eE]\+)(0?\d|1[0-4])", name) and float(name).is_integer():
        return str(int(float(name)))
    return name


def comma_reading(cells: Iterable[str], separator: str) -> tuple[bool, list[str]]:
    """Whether commas in these cells' numbers are decimal commas, and a note if they have any."""
    cells = list(cells)
    if "," not in "".join(cells):
        return False, []
    numbers = [cell.rstrip("% ") for cell in cells if is_number(cell) and "(" not in cell]
    commas = [cell for cell in numbers if "," in cell]
    if not commas:
        return False, []
    grouped = all(re.fullmatch(_GROUPED.format(",", r"\."), cell) for cell in commas)
    if grouped and (separator != ";" or any("." in cell for cell in numbers)):
        return False, [f"Commas in numbers such as {commas[0]} were read as thousands separators."]
    return True, ["Commas in numbers were read as decimal commas."]


def _parse_numbers(cells: pa.Array, decimal_comma: bool) -> pa.Array:
    try:
        if not decimal_comma:
            return cells.cast(pa.float64())
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".").cast(pa.float64())
    except pa.ArrowInvalid:
        pass
    text = pc.replace_substring_regex(cells, rf"[{_FIXED_SPACES}](\d{{3}})", r"\1")
    text = pc.utf8_trim_whitespace(pc.utf8_normalize(text, "NFKC"))
    text = pc.replace_substring_regex(text, f"^{_WRAPPED}$", r"\1")
    percent = pc.ends_with(text, "%")
    text = pc.replace_substring(pc.utf8_rtrim(pc.utf8_ltrim(text, "*"), "% "), "−", "-")
    thousands, point = (".", ",") if decimal_comma else (",", ".")
    grouped = _GROUPED.format(re.escape(thousands), re.escape(point))
    text = pc.if_else(
        pc.match_substring_regex(text, f"^{grouped}$"),
        pc.replace_substring(text, thousands, ""),
        text,
    )
    text = pc.replace_substring(text, ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(text, f"^{_PLAIN}$"), text, None).cast("float64")
    return pc.if_else(percent, pc.divide(numbers, 100), numbers)
