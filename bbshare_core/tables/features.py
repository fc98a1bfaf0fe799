"""Turn a user's tables into numeric features, for simulations, a party's own gain and data rates.

A function that takes several `tables` treats them as one, with their rows in order.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, counted, listing

if TYPE_CHECKING:
    import pandas as pd

MAX_FEATURES = 5_000
MAX_VALUES = 50_000_000  # rows × features

_BLANKS = frozenset({"", "?", "na", "n/a", "nan", "null"})
_LARGEST_STRICT = 1e40  # its fourth power is still finite
_FEW_VALUES = 12

Texts = NDArray[np.object_]
Feature = tuple[str, np.ndarray]  # its name, and its value in each row


@dataclass(frozen=True, eq=False)
class UserTable:
    """A table of data, as opposed to predictions, that a user supplied."""

    name: str  # what messages call it
    frame: "pd.DataFrame"
    notes: tuple[str, ...] = ()  # what was inferred while reading the file
    party: str = ""  # whose rows these are, where each party has its own table


def open_user_table(name: str, content: bytes, encoding: str | None = None) -> UserTable:
    """Read a table file. The `encoding` of a text file is detected unless it is given."""
    from bbshare_core.tables.frames import read_frame  # imports pandas and Arrow, which is slow

    frame, notes = read_frame(name, content, encoding)
    return UserTable(name, frame, tuple(notes))


def require_columns(tables: Iterable[UserTable], columns: Collection[str]) -> None:
    """Raise an `InputError` unless every table has all of `columns`."""
    for table in tables:
        if missing := [column for column in columns if column not in table.frame]:
            raise InputError(
                table.name,
                f"it has no column {listing(missing)}.",
                f"Its columns are {listing(table.frame.columns, most=12)}.",
            )


def column_named(columns: Sequence[str], usual_names: Iterable[str]) -> str | None:
    """Guess a label or party column: return the one with the earliest of `usual_names`, if any."""
    return next((c for name in usual_names for c in columns if c.strip().lower() == name), None)


@dataclass(frozen=True)
class FeatureEncoder:
    """Chooses feature columns and converts their cells. The fields hold what differs by model."""

    id_name: str  # a regular expression for the names of id columns
    ids_are_unique: bool  # whether such a column counts as an id only if no value is repeated
    categories_by_default: bool  # whether text columns are features without being chosen
    max_categories: int
    full_rank: bool  # whether to leave out constant columns and each column's first category
    strict_numbers: bool  # whether text among numbers is an error, instead of a blank
    collapse_spaces: bool  # whether texts that differ only in the spaces between words are equal

    def default_columns(
        self, tables: Sequence[UserTable], taken: Collection[str | None]
    ) -> tuple[tuple[str, ...], list[str]]:
        """Return the columns outside `taken` that suit as features, and notes on the others."""
        by_reason: dict[str, list[str]] = {}
        for column in dict.fromkeys(column for table in tables for column in table.frame.columns):
            if column not in taken:
                by_reason.setdefault(self._reason_to_skip(tables, column), []).append(column)
        suitable = tuple(by_reason.pop("", ()))
        notes = [f"Not used as features ({why}): {listing(c)}." for why, c in by_reason.items()]
        checked = (*suitable, *by_reason.get("free text", ()))
        if mixed := {c: text for c in checked if (text := self._text_among_numbers(tables, c))}:
            example = next(iter(mixed.values()))
            notes.append(
                f"Not read as numbers, because of text such as '{example}': {listing(mixed)}."
            )
        return suitable, notes

    def encode(
        self, tables: Sequence[UserTable], columns: Iterable[str]
    ) -> tuple[list[Feature], list[str]]:
        """Return the features that `columns` give, and notes on any cells that were not used.

        A column of numbers gives one feature, in which a blank is NaN. Any other column gives one
        0/1 feature per category.
        """
        features: list[Feature] = []
        notes, rows = [], sum(len(table.frame) for table in tables)
        for column in columns:
            if self.holds_numbers(tables, column):
                features.append((column, self.numbers(tables, column)))
                if stray := sum(_parse_numbers(table.frame[column])[1] for table in tables):
                    notes.append(f"In '{column}', {counted(stray, 'text cell')} became blank.")
            elif self.full_rank:
                features += self._all_but_first_category(tables, column)
            else:
                values, codes, counts = np.unique(self.texts(tables, column), False, True, True)
                commonest = np.sort(np.argsort(-counts, kind="stable")[: self.max_categories])
                features += [(f"{column} = {values[code]}", codes == code) for code in commonest]
                if len(values) > len(commonest):
                    notes.append(f"'{column}' is cut to its {len(commonest)} commonest values.")
            if len(features) > MAX_FEATURES or len(features) * rows > MAX_VALUES:
                raise InputError(
                    tables[0].name,
                    f"it gives more than {MAX_FEATURES:,} features or {MAX_VALUES:,} values.",
                    "Leave out some columns or rows.",
                )
        return features, notes

    def texts(self, tables: Sequence[UserTable], column: str) -> Texts:
        """Return the column's cells as trimmed text, with "" for a blank."""
        return np.concatenate([_texts(t.frame[column], self.collapse_spaces) for t in tables])

    def numbers(self, tables: Sequence[UserTable], column: str) -> Floats:
        """Return the column's cells as numbers, with NaN for a blank."""
        largest = _LARGEST_STRICT if self.strict_numbers else float(np.finfo(np.float32).max)
        parts = []
        for table in tables:
            numbers, _ = _parse_numbers(table.frame[column])
            usable = np.abs(numbers) < largest
            if self.strict_numbers:
                _require_blank(table, column, np.flatnonzero(~usable))
            parts.append(np.where(usable, numbers, np.nan))
        return np.concatenate(parts)

    def holds_numbers(self, tables: Sequence[UserTable], column: str) -> bool:
        """Return whether the column is meant to hold numbers, although some cells may be text.

        With `strict_numbers`, a majority in one table is enough, so that the text is reported.
        Otherwise at most a twentieth of the filled cells may be text, since it is discarded.
        """
        numbers, stray = zip(*(_parse_numbers(t.frame[column]) for t in tables), strict=True)
        if self.strict_numbers:
            filled = [table.frame[column].count() for table in tables]
            return any(np.isfinite(x).sum() > n / 2 for x, n in zip(numbers, filled, strict=True))
        return bool(20 * sum(stray) <= sum(stray) + (~np.isnan(np.concatenate(numbers))).sum())

    def count_values(self, tables: Sequence[UserTable], column: str) -> int:
        """Return how many different values the column has. Above 12, it is a rough count."""
        most = max(table.frame[column].nunique() for table in tables)
        return most if most > _FEW_VALUES else len(set(self.texts(tables, column)) - {""})

    def _reason_to_skip(self, tables: Sequence[UserTable], column: str) -> str:
        """Return why the column is not a feature by default, or "" if it is one."""
        import pandas as pd

        if not all(column in table.frame for table in tables):
            return "missing from some tables"
        cells = pd.concat([table.frame[column] for table in tables])
        if re.fullmatch(self.id_name, column) and (
            not self.ids_are_unique or cells.nunique() == len(cells)
        ):
            return "named like an id"
        if not self.holds_numbers(tables, column):
            if not self.categories_by_default:
                return "not numbers"
            if cells.nunique() > max(len(cells) // 2, self.max_categories):
                return "free text"
        return "constant" if self.full_rank and self.count_values(tables, column) < 2 else ""

    def _text_among_numbers(self, tables: Sequence[UserTable], column: str) -> str:
        """Return a cell that keeps a column with many different numbers from being read as such."""
        if self.strict_numbers or self.holds_numbers(tables, column):
            return ""
        texts, numbers = self.texts(tables, column), self.numbers(tables, column)
        if len(np.unique(numbers[~np.isnan(numbers)])) <= _FEW_VALUES:
            return ""
        return str(next(t for t in texts[np.isnan(numbers)] if t.lower() not in _BLANKS))[:40]

    def _all_but_first_category(self, tables: Sequence[UserTable], column: str) -> list[Feature]:
        texts = self.texts(tables, column)
        values = sorted(set(texts) - {""})
        if not 2 <= len(values) <= self.max_categories:
            raise InputError(
                f"feature '{column}'",
                f"it holds no numbers, and {counted(len(values), 'different text')}.",
                f"Leave it out, or make it numbers or 2 to {self.max_categories} categories.",
            )
        return [(f"{column} = {v}", np.where(texts == "", np.nan, texts == v)) for v in values[1:]]


def _texts(cells: "pd.Series", collapse_spaces: bool = False) -> Texts:
    """Return cells as text. 1.0 becomes "1", because a blank turns whole numbers into floats."""
    codes, values = cells.factorize()
    texts = []
    for value in values.tolist():
        if isinstance(value, float):
            value = int(value) if value.is_integer() else f"{value:.15g}"
        texts.append(" ".join(str(value).split()) if collapse_spaces else str(value).strip())
    return np.array([*texts, ""], dtype=object).take(codes)  # a blank has the code -1


def _parse_numbers(cells: "pd.Series") -> tuple[Floats, int]:
    """Return the cells as numbers or NaN, and the count of those that hold other text."""
    import pandas as pd

    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(np.float64, na_value=np.nan), 0
    codes, texts = pd.factorize(_texts(cells))
    numbers = np.asarray(pd.to_numeric(texts, errors="coerce"), np.float64)
    stray = np.isnan(numbers) & np.array([text.lower() not in _BLANKS for text in texts], bool)
    return numbers[codes], int(stray[codes].sum())


def _require_blank(table: UserTable, column: str, rows: NDArray[np.intp]) -> None:
    """Raise an `InputError` about the first of these rows whose cell holds anything."""
    for row, text in zip(rows, _texts(table.frame[column].iloc[rows]), strict=True):
        if text:
            raise InputError(
                f"{table.name}, column '{column}', row {row + 1:,} under the header",
                f"'{text[:40]}' is not a number that can be used.",
                "Correct it, or empty the cell to leave its row out.",
            )
