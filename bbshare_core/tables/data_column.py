"""One column of one or more data tables, read as text, as names or as numbers."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbshare_core.arrays import Bools, Floats
from bbshare_core.tables.quantities import Quantities, read_quantities
from bbshare_core.tables.spellings import is_missing_mark, read_names

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class DataColumn:
    """A column's cells in each table. Every array has one entry per row of all the tables."""

    name: str
    parts: Sequence[pd.Series]
    decimal_commas: Sequence[bool]  # whether each table has them

    @cached_property
    def texts(self) -> Texts:
        """The cells as they were written, with "" for an empty one."""
        return np.concatenate(self._part_texts)

    def names(self, known: Collection[str] = ()) -> tuple[Texts, list[str]]:
        """Return the cells as names, with "" for a missing value, and notes on what that changed.

        `known` lists the names that are certain to exist, in their right spelling.
        """
        names, notes = read_names(self.name, Counter(self.texts.tolist()), known)
        return np.array([names[text] for text in self.texts], dtype=object), notes

    @cached_property
    def numbers(self) -> Floats:
        """The cells as numbers in the column's commonest unit, with NaN for any other cell."""
        if self._is_typed:
            return np.concatenate([p.to_numpy(np.float64, na_value=np.nan) for p in self.parts])
        pairs = zip(self._part_texts, self._quantities.numbers, strict=True)
        return np.array([own.get(text, np.nan) for texts, own in pairs for text in texts], float)

    @cached_property
    def stray(self) -> Bools:
        """Which cells are neither in `numbers` nor missing."""
        stray = np.zeros(len(self.numbers), dtype=bool)
        if not self._is_typed:
            unread = np.isnan(self.numbers)
            codes, texts = pd.factorize(self.texts[unread])
            stray[unread] = np.array([not is_missing_mark(text) for text in texts], bool)[codes]
        return stray

    @property
    def units(self) -> tuple[str, ...]:
        """The units that the numbers are in, the commonest first, with "" for none."""
        return ("",) if self._is_typed else self._quantities.units

    @cached_property
    def holds_codes(self) -> bool:
        """Whether some cells of one table differ only in leading zeros, as 007 and 07 do."""
        for texts in () if self._is_typed else self._part_texts:
            whole = [text for text in set(texts) if re.fullmatch(r"[0-9]+", text)]
            if len({text.lstrip("0") for text in whole}) < len(whole):
                return True
        return False

    @property
    def number_notes(self) -> list[str]:
        """A note that shows how the numbers were read, unless they are all plain."""
        if self._is_typed or self._quantities.example is None:
            return []
        cell, number = self._quantities.example
        return [f"'{self.name}' was read as numbers: '{cell}' is {number:.12g}."]

    @cached_property
    def _is_typed(self) -> bool:
        return all(pd.api.types.is_numeric_dtype(part) for part in self.parts)

    @cached_property
    def _part_texts(self) -> list[Texts]:
        return [_texts(part) for part in self.parts]

    @cached_property
    def _quantities(self) -> Quantities:
        counts = [Counter(texts.tolist()) for texts in self._part_texts]
        typed = [pd.api.types.is_numeric_dtype(part) for part in self.parts]
        marks = [
            None if is_typed else "," if has_commas else "."
            for is_typed, has_commas in zip(typed, self.decimal_commas, strict=True)
        ]
        return read_quantities(counts, marks)


def _texts(cells: pd.Series) -> Texts:
    """Return cells as text. 1.0 becomes "1", because a blank turns whole numbers into floats."""
    codes, values = cells.factorize()
    texts = []
    for value in values.tolist():
        if isinstance(value, float):
            value = int(value) if value.is_integer() else f"{value:.15g}"
        texts.append(str(value).strip())
    return np.array([*texts, ""], dtype=object).take(codes)  # a blank has the code -1
