"""Turning scores that come with their classes' names, in any order, into one column per class.

Parallel lists, lists of objects, lists of pairs and maps all come down to one list of names and
one list of scores in each row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from bbshare_core.arrays import Bools, Ints
from bbshare_core.errors import InputError
from bbshare_core.tables.limits import check_shape
from bbshare_core.tables.remarks import Remark
from bbshare_core.tables.table import RawColumn
from bbshare_core.tables.vocabulary import meaning, names_output, word_set, words
from bbshare_core.valuation.predictions import MAX_CLASSES

_NAME_WORDS = word_set("label labels class classes category categories name names index indices")


@dataclass(frozen=True, eq=False)
class ListColumn:
    """A column that has a list in each row. `entries` has all the lists, one after another."""

    name: str
    lengths: Ints  # (rows,)
    entries: RawColumn

    @cached_property
    def owners(self) -> Ints:
        """The position of each entry's row."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def repeats(self) -> Bools:
        """Which rows have some entry twice: (rows,)."""
        width = max(1, len(self.entries.values.names))
        cells = np.sort(self.owners * width + self.entries.values.codes)
        twice = cells[1:][np.diff(cells) == 0] // width
        return np.bincount(twice, minlength=len(self.lengths)) > 0

    @property
    def are_scores(self) -> bool:
        """Whether the entries are fractions, or numbers under a name such as `scores`."""
        is_named = meaning(self.entries.header) in ("score", "confidence")
        return self.entries.is_fractional or (is_named and self.entries.is_numeric)

    @property
    def descends(self) -> bool:
        """Whether every row lists its numbers from the largest to the smallest."""
        return not (np.diff(self.entries.numbers) > 0)[np.diff(self.owners) == 0].any()


def vector_columns(
    name: str, entries: Sequence[pa.Array], keys: Sequence[str] | None = None
) -> list[RawColumn]:
    """Return the columns of the vector called `name`. `keys` name its entries, if it has keys."""
    return [
        RawColumn(
            f"{name}[{key}]", cells, f"{name}[{key}]", vector=name, entry=str(key) if keys else None
        )
        for key, cells in zip(keys or range(len(entries)), entries, strict=True)
    ]


def is_vector(fields: Sequence[RawColumn]) -> bool:
    """Return whether an object's fields are one number per class, and not a record of its own."""
    kinds = {meaning(field.header) for field in fields}
    is_top_label = kinds & {"label", "prediction"} and kinds & {"score", "confidence"}
    return not is_top_label and all(field.is_numeric or field.is_empty for field in fields)


def is_spark_vector(keys: Sequence[str]) -> bool:
    """Return whether an object with these keys only wraps the list that it has under `values`."""
    return set(keys) - {"type", "size", "indices", "length", "vectorType"} == {"values"}


def field_header(parent: str, key: str, *, is_nested: bool) -> str:
    """Return the header of an object's field: `parent.key`, unless that hides a plain label."""
    header = f"{parent}.{key}" if parent else key
    return key if meaning(key) == "label" and not (is_nested or meaning(header)) else header


def may_list_classes(header: str) -> bool:
    """Return whether lists of whole numbers under this header may be the names of classes."""
    return not _NAME_WORDS.isdisjoint(words(header)) and meaning(header) != "truth"


def join_fields(
    place: str, rows: Ints, name: str, fields: Sequence[ListColumn]
) -> list[RawColumn] | None:
    """Return the columns of lists of objects, or None unless the objects have names and scores.

    `fields` has one list column per key of the objects. `rows` are the rows' numbers.
    """
    scores = [field for field in fields if field.are_scores]
    scores = scores or [field for field in fields[-1:] if field.entries.is_numeric]
    others = [field for field in fields if field not in scores and not field.entries.is_empty]
    if not scores or not others:
        return None
    names = min(
        others,
        key=lambda f: (
            f.repeats.any(),
            f.entries.is_numeric,
            not may_list_classes(f.entries.header),
        ),
    )
    if not _fits(names, scores[0]):
        return None
    vectors = {(field.name if len(scores) > 1 else name): field for field in scores}
    return [c for key, field in vectors.items() for c in _by_class(place, rows, key, names, field)]


def join_parallel(
    place: str, rows: Ints, lists: Sequence[ListColumn]
) -> tuple[dict[str, list[RawColumn]], list[str]]:
    """Return the columns that replace parallel lists of names and scores, and notes that say so.

    The columns are keyed by the name of the list that they replace. A list of names gets none.
    """
    replaced: dict[str, list[RawColumn]] = {}
    notes: list[str] = []
    for position, scores in enumerate(lists):
        # Of several lists of names, the best has the most alike header, and then is the nearest.
        ranked = [
            (-_shared_words(names, scores), names.entries.is_numeric, abs(position - other), other)
            for other, names in enumerate(lists)
            if scores.are_scores and _names_classes(names, scores) and _fits(names, scores)
        ]
        if ranked:
            names = lists[min(ranked)[-1]]
            replaced[names.name] = []
            replaced[scores.name] = _by_class(place, rows, scores.name, names, scores)
            notes.append(
                Remark(f"In each row, '{names.name}' names the classes of '{scores.name}'.")
            )
    return replaced, notes


def _shared_words(one: ListColumn, other: ListColumn) -> int:
    return len(set(words(one.name)) & set(words(other.name)))


def _names_classes(names: ListColumn, scores: ListColumn) -> bool:
    """Return whether a list holds classes, and not other scores or a one-hot true label."""
    entries = names.entries
    if not entries.is_numeric:  # unlike a text's words, the classes are the same in every row
        are_same = (names.lengths == len(entries.values.names)).mean() > 0.5
        return not entries.is_empty and bool(are_same or may_list_classes(entries.header))
    if names.are_scores or not may_list_classes(entries.header) or names.repeats.mean() > 0.5:
        return False
    if meaning(entries.header) != "label" or not set(entries.values.names) <= {"0", "1"}:
        return True
    # [1, 0] may be a one-hot label, so both the headers and the order must say otherwise.
    are_named_so = "labels" in words(names.name) and ("." in names.name or scores.name == "scores")
    is_constant = bool((entries.values.codes[2:] == entries.values.codes[:-2]).all())
    return are_named_so and (scores.descends or is_constant)


def _fits(names: ListColumn, scores: ListColumn) -> bool:
    """Return whether two lists belong together. Only a model's output may have faulty rows."""
    are_even = names.lengths == scores.lengths
    if names_output(scores.name):
        return bool((are_even & ~names.repeats).mean() >= 0.5)
    is_few = len(names.entries.values.names) <= MAX_CLASSES
    return bool(are_even.all() and is_few and not names.repeats.any())


def _by_class(
    place: str, rows: Ints, vector: str, names: ListColumn, scores: ListColumn
) -> list[RawColumn]:
    """Return one column of scores per name. A name that a row lacks gives a blank cell.

    The names keep their order if it is the same in every row, and is not a ranking.
    """
    if (faulty := (names.lengths != scores.lengths) | names.repeats).any():
        row = int(faulty.argmax())
        cause = f"it has {scores.lengths[row]} scores for {names.lengths[row]} names."
        cause = "it names a class twice." if names.repeats[row] else cause
        where = f"{place}, row {rows[row]}, column '{vector}'"
        raise InputError(where, cause, "Give each class one name and one score.")
    classes, codes = names.entries.values.names, names.entries.values.codes
    check_shape(place, len(rows), len(classes))
    positions = np.full((len(classes), len(rows)), -1)
    positions[codes, names.owners] = np.arange(len(codes))
    order = list(range(len(classes)))
    if scores.descends or (np.diff(positions, axis=0) != 1).any():
        order.sort(key=classes.__getitem__)
    cells = scores.entries.cells
    entries = [cells.take(pa.array(positions[i], mask=positions[i] < 0)) for i in order]
    return vector_columns(vector, entries, [classes[i] for i in order])
