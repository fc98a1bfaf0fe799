"""Refusing to match rows by their order when other columns show that the orders differ."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pyarrow.compute as pc

from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.columns.other_roles import key_title
from bbshare_core.importing.columns.pool import joined, unique_key
from bbshare_core.importing.proposals import Proposal, by_title, propose
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.cells import folded
from bbshare_core.tables.table import RawColumn

Rows = Submission | LabelFile
_FEWEST_VALUES = 21  # fewer, such as the numbers of folds, may be dealt out anew in each file


def check_keys(files: Sequence[Rows]) -> None:
    """Raise `InputError` if a file without ids has another file's key in a different order.

    Ids that only count the rows say no more than their order does.
    """
    files = list({file.file: file for file in files if _columns(file)}.values())
    by_order = [file for file in files if file.spare and not _has_ids(file)]
    witnesses = [*by_order[-1:], *[file for file in files if _has_ids(file)][-1:]]
    for file, other in product(by_order, witnesses):
        for key in _keys_out_of_order(file, other) if file is not other else ():
            looks = (
                "looks like a key, and differs" if len(key) == 1 else "look like a key, and differ"
            )
            cause = (
                f"{listing(column.name for column in key)} {looks} in order or length from "
                f"'{other.file}', so rows cannot be matched by their order."
            )
            fix = "Say which columns identify a case, or give every file such a column called id."
            remedies = _proposals(files, key)
            raise InputError(file.place, cause, fix, *remedies, Remedy("column", "NAME=id"))


def other_keys(files: Sequence[Rows]) -> list[Proposal]:
    """Return the proposal to match by another column that all files have, if there is one."""
    files = list({file.file: file for file in files}.values())
    for key in _columns(files[0]):
        is_unused = any(_are_one_key(key, column) for file in files for column in file.spare)
        if is_unused and all(any(_are_one_key(key, c) for c in _columns(file)) for file in files):
            return _proposals(files, [key])[:1]
    return []


def _keys_out_of_order(file: Rows, other: Rows) -> Iterator[list[RawColumn]]:
    """Yield the columns of `file`, alone or together, that are a key of `other` in a new order."""
    for ours, theirs in product(file.spare, _columns(other)):
        differ = not ours.text.equals(theirs.text)
        if differ and _are_one_key(ours, theirs) and not _ranks_scores(ours, file):
            yield [ours]
    named = {folded(column.header): column for column in other.spare if column.header}
    pairs = {c: named[folded(c.header)] for c in file.spare if folded(c.header) in named}
    if any(not ours.text.equals(theirs.text) for ours, theirs in pairs.items()):
        alike = [c for c in pairs if _have_same_cells(c, pairs[c]) and not _ranks_scores(c, file)]
        key = unique_key(sorted(alike, key=lambda column: -column.distinct))
        if len(key) > 1:
            ours, theirs = joined(key), joined([pairs[column] for column in key])
            if _have_same_cells(ours, theirs) and not ours.text.equals(theirs.text):
                yield key


def _have_same_cells(first: RawColumn, second: RawColumn) -> bool:
    return bool(first.text.sort().equals(second.text.sort()))


def _ranks_scores(column: RawColumn, file: Rows) -> bool:
    """Return whether a column only rises or falls with a party's score, as a percentile does."""
    if not isinstance(file, Submission) or file.scores is None or not column.is_numeric:
        return False
    table, ranks = file.scores[~file.blank], column.numbers[~file.blank]
    scores = (table[:, -1], table.max(axis=1))
    return any(
        (np.diff(numbers[np.lexsort((numbers, score))]) >= 0).all()
        for numbers, score in product((ranks, -ranks), scores)
    )


def _has_ids(file: Rows) -> bool:
    return file.ids is not None and file.ids.counts_from is None


def _columns(file: Rows) -> list[RawColumn]:
    column = file.ids.column if file.ids and _has_ids(file) else None
    return [column, *file.spare] if column else list(file.spare)


def _are_one_key(first: RawColumn, second: RawColumn) -> bool:
    """Return whether two columns hold the same values: equally often, or else mostly once."""
    rows = min(len(first.cells), len(second.cells))
    fewer, more = sorted((first, second), key=lambda column: column.distinct)
    if fewer.distinct < max(3, min(_FEWEST_VALUES, rows // 4), more.distinct / 2):
        return False
    is_named_alike = folded(first.header) == folded(second.header)
    if is_named_alike and _have_same_cells(first, second):
        return True
    if first.is_numeric and not is_named_alike and fewer.distinct < rows:
        return False
    shared = pc.mean(pc.is_in(fewer.text.unique(), more.text)).as_py()
    return bool(shared >= 0.9 and 2 * fewer.distinct >= rows)


def _proposals(files: Sequence[Rows], key: Sequence[RawColumn]) -> list[Proposal]:
    """Return the proposals to match by `key`, with what it takes to be unique, and to ignore it."""
    keys, ignored, headers = {}, [], [folded(column.header) for column in key]
    for file in files:
        own = [column for column in file.spare if folded(column.header) in headers]
        if len(key) == 1:
            own = [c for c in _columns(file) if c is key[0] or _are_one_key(c, key[0])][:1]
        theirs = {folded(c.header) for other in files if other is not file for c in other.spare}
        helpers = [c for c in file.spare if c not in own and folded(c.header) in theirs]
        if own and (columns := unique_key([*own, *helpers])):
            keys[file.file] = columns
        if unused := {column.name: "ignore" for column in own if column in file.spare}:
            title = "Match the rows by their order all the same"
            ignored.append(propose(title, file.file, keeps=True, columns=unused))
    found = [
        propose(key_title(next(iter(keys.values()))), name, columns={c.name: "id" for c in columns})
        for name, columns in keys.items()
    ]
    return by_title([*found, *ignored])
