"""Choosing the feature columns of users' tables, and turning their cells into numbers.

A function that takes several `tables` treats them as one, with their rows in order.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.tables.features import MAX_FEATURES, MAX_VALUES, Texts, UserTable, read_column
from bbshare_core.tables.running_numbers import is_running_number

if TYPE_CHECKING:
    from bbshare_core.tables.data_column import DataColumn

_LARGEST_STRICT = 1e40  # its fourth power is still finite
_FEW_VALUES = 12

Feature = tuple[str, np.ndarray]  # its name, and its value in each row


@dataclass(frozen=True)
class FeatureEncoder:
    """Chooses feature columns and converts their cells. The fields hold what differs by model."""

    id_name: str  # a regular expression for the names of id columns
    ids_are_unique: bool  # whether such a column counts as an id only if no value is repeated
    categories_by_default: bool  # whether text columns are features without being chosen
    max_categories: int
    full_rank: bool  # whether to leave out constant columns and each column's first category
    strict_numbers: bool  # whether text among numbers is an error, instead of a blank

    def default_columns(
        self,
        tables: Sequence[UserTable],
        taken: Collection[str | None],
        party: str | None = None,
        kept: Collection[str] = (),
    ) -> tuple[tuple[str, ...], list[str]]:
        """Return the columns outside `taken` that suit as features, and notes on the others.

        `party` is the column that names each row's party. Those in `kept` suit in any case.
        """
        by_reason: dict[str, list[str]] = {}
        mixed: dict[str, str] = {}
        wholes = list(dict.fromkeys(table.whole or table for table in tables))
        groups = _groups(wholes, party)
        for name in dict.fromkeys(name for table in tables for name in table.frame.columns):
            if name in taken:
                continue
            if not all(name in table.frame for table in tables):
                by_reason.setdefault("missing from some tables", []).append(name)
                continue
            column = read_column(tables, name)
            reason = "" if name in kept else self._reason_to_skip(column, wholes, groups)
            by_reason.setdefault(reason, []).append(name)
            if reason in ("", "free text") and (text := self._text_among_numbers(column)):
                mixed[name] = text
        suitable = tuple(by_reason.pop("", ()))
        notes = [f"Not used as features ({why}): {listing(c)}." for why, c in by_reason.items()]
        if mixed:
            example = next(iter(mixed.values()))
            notes.append(
                f"Not read as numbers, because of text such as '{example}': {listing(mixed)}."
            )
        return suitable, notes

    def encode(
        self, tables: Sequence[UserTable], columns: Iterable[str]
    ) -> tuple[list[Feature], list[str]]:
        """Return the features that `columns` give, and notes on how their cells were read.

        A column of numbers gives one feature, in which a blank is NaN. Any other column gives one
        0/1 feature per category.
        """
        features: list[Feature] = []
        notes, rows = [], sum(len(table.frame) for table in tables)
        for name in columns:
            column = read_column(tables, name)
            if self._holds_numbers(column):
                numbers, column_notes = self._numbers(tables, column)
                features.append((name, numbers))
            else:
                categories, column_notes = self._categories(tables, column)
                features += categories
            notes += column_notes
            if len(features) > MAX_FEATURES or len(features) * rows > MAX_VALUES:
                raise InputError(
                    tables[0].name,
                    f"it gives more than {MAX_FEATURES:,} features or {MAX_VALUES:,} values.",
                    "Leave out some columns or rows.",
                )
        return features, notes

    def numbers(self, tables: Sequence[UserTable], column: str) -> tuple[Floats, list[str]]:
        """Return the column's cells as numbers, with NaN for a blank, and notes on them."""
        return self._numbers(tables, read_column(tables, column))

    def holds_numbers(self, tables: Sequence[UserTable], column: str) -> bool:
        """Return whether the column is meant to hold numbers, although some cells may be text.

        With `strict_numbers`, a majority in one table is enough, so that the text is reported.
        Otherwise at most a twentieth of the filled cells may be text, since it is discarded.
        """
        return self._holds_numbers(read_column(tables, column))

    def _holds_numbers(self, column: "DataColumn") -> bool:
        if column.holds_codes:
            return False
        read, stray = ~np.isnan(column.numbers), column.stray
        if not self.strict_numbers:
            return bool(20 * stray.sum() <= stray.sum() + read.sum())
        if len(column.units) > 1:
            return False
        ends = np.cumsum([len(part) for part in column.parts])[:-1]
        return any(part.sum() > 0 for part in np.split(read.astype(int) - stray, ends))

    def _numbers(
        self, tables: Sequence[UserTable], column: "DataColumn"
    ) -> tuple[Floats, list[str]]:
        largest = _LARGEST_STRICT if self.strict_numbers else float(np.finfo(np.float32).max)
        too_large, notes = np.abs(column.numbers) >= largest, column.number_notes
        if self.strict_numbers and (column.stray | too_large).any():
            raise _cell_error(tables, column, column.stray | too_large)
        if stray := int(column.stray.sum()):
            units = f" It has {_units_text(column)}." if len(column.units) > 1 else ""
            notes.append(f"In '{column.name}', {counted(stray, 'text cell')} became blank.{units}")
        return np.where(too_large, np.nan, column.numbers), notes

    def _categories(
        self, tables: Sequence[UserTable], column: "DataColumn"
    ) -> tuple[list[Feature], list[str]]:
        name, (texts, notes) = column.name, column.names()
        if len(column.units) > 1:
            if _count_names(texts) > _FEW_VALUES:
                raise _cell_error(tables, column, column.stray)
            notes.append(f"'{name}' was read as categories, since it has {_units_text(column)}.")
        if column.holds_codes:
            notes.append(f"'{name}' was read as codes, since some differ only in leading zeros.")
        if self.full_rank:
            return self._all_but_first_category(name, texts), notes
        values, codes, counts = np.unique(texts, False, True, True)
        commonest = np.sort(np.argsort(-counts, kind="stable")[: self.max_categories])
        if len(values) > len(commonest):
            notes.append(f"'{name}' is cut to its {len(commonest)} commonest values.")
        return [(f"{name} = {values[code]}", codes == code) for code in commonest], notes

    def _all_but_first_category(self, name: str, texts: Texts) -> list[Feature]:
        values = sorted(set(texts) - {""})
        if not 2 <= len(values) <= self.max_categories:
            raise InputError(
                f"feature '{name}'",
                f"it holds no numbers, and {counted(len(values), 'different text')}.",
                f"Leave it out, or make it numbers or 2 to {self.max_categories} categories.",
            )
        return [(f"{name} = {v}", np.where(texts == "", np.nan, texts == v)) for v in values[1:]]

    def _reason_to_skip(
        self, column: "DataColumn", wholes: Sequence[UserTable], groups: Sequence[Bools]
    ) -> str:
        """Return why the column is not a feature by default, or "" if it is one.

        `wholes` are the tables before any rows were taken out, and `groups` divides their rows.
        """
        rows = len(column.numbers)
        if re.fullmatch(self.id_name, column.name) and (
            not self.ids_are_unique or _count_names(column.texts) == rows
        ):
            return "named like an id"
        if self._holds_numbers(column):
            numbers = column.numbers
            if self.full_rank and len(np.unique(numbers[~np.isnan(numbers)])) < 2:
                return "" if column.stray.any() else "constant"
            counts_rows = not any(column.units) and is_running_number(
                column.name, read_column(wholes, column.name).numbers, groups
            )
            return "a running number" if counts_rows else ""
        if len(column.units) > 1 and not self.categories_by_default:
            return _units_text(column)
        if not self.categories_by_default:
            return "not numbers"
        values = _count_names(column.names()[0])
        if len(column.units) > 1 and values > _FEW_VALUES:
            return _units_text(column)
        is_free = values > max(rows // 2, self.max_categories) or values == rows > _FEW_VALUES
        return "free text" if is_free else ""

    def _text_among_numbers(self, column: "DataColumn") -> str:
        """Return a cell that keeps a column with many different numbers from being read as such."""
        if self.strict_numbers or self._holds_numbers(column) or not column.stray.any():
            return ""
        if len(np.unique(column.numbers[~np.isnan(column.numbers)])) <= _FEW_VALUES:
            return ""
        return str(column.texts[column.stray][0])[:40]


def count_values(tables: Sequence[UserTable], column: str) -> int:
    """Return how many different values the column has. Above 500, it is a rough count."""
    most = max(table.frame[column].nunique() for table in tables)
    return most if most > 500 else _count_names(read_column(tables, column).names()[0])


def _count_names(texts: Texts) -> int:
    return len(set(texts) - {""})


def _groups(tables: Sequence[UserTable], party: str | None) -> list[Bools]:
    """Return a mask of each party's rows: by the `party` column, or else by table."""
    owners: np.ndarray = np.repeat(np.arange(len(tables)), [len(t.frame) for t in tables])
    if party is not None and all(party in table.frame for table in tables):
        owners = np.unique(read_column(tables, party).names()[0], return_inverse=True)[1]
    return [owners == owner for owner in range(min(owners.max(initial=0) + 1, 200))]


def _units_text(column: "DataColumn") -> str:
    names = [f"'{unit}'" if unit else "no unit" for unit in column.units[:4]]
    return f"mixed units, {', '.join(names[:-1])} and {names[-1]}"


def _cell_error(tables: Sequence[UserTable], column: "DataColumn", faulty: Bools) -> InputError:
    """Return the error about the first of the `faulty` cells."""
    row = int(faulty.argmax())
    text = column.texts[row][:40]
    for table in tables:
        if row < len(table.frame):
            break
        row -= len(table.frame)
    if table.whole:
        row = int(table.whole.frame.index.get_indexer(table.frame.index[[row]])[0])
    place = f"{table.name}, column '{column.name}', row {row + 1:,} under the header"
    if len(column.units) > 1:
        cause = f"'{text}' does not fit the other numbers: the column has {_units_text(column)}."
        return InputError(place, cause, "Convert it to one unit, or leave the column out.")
    cause = f"'{text}' is not a number that can be used."
    return InputError(place, cause, "Correct it, or empty the cell to leave its row out.")
