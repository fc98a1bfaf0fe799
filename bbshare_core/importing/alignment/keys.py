"""Refusing to match rows by their order when a column shows that the orders differ."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pyarrow.compute as pc

from bbshare_core.errors import InputError, Remedy
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.columns.other_roles import BY_KEY
from bbshare_core.importing.columns.pool import unique_key
from bbshare_core.importing.proposals import by_title, propose
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.cells import folded
from bbshare_core.tables.table import RawColumn

Rows = Submission | LabelFile
_FEWEST_VALUES = 21  # fewer, such as the numbers of folds, may be dealt out anew in each file


def check_keys(files: Sequence[Rows]) -> None:
    """Raise `InputError` if a file without ids has another file's key in a different order."""
    files = list({file.file: file for file in files if _columns(file)}.values())
    by_order = [file for file in files if file.spare and not _has_ids(file)]
    witnesses = [*by_order[:1], *[file for file in files if _has_ids(file)][:1]]
    for file, other in product(by_order, witnesses):
        for ours, theirs in product(file.spare, _columns(other)) if file is not other else ():
            if ours.text.equals(theirs.text) or not _are_one_key(ours, theirs):
                continue
            if not _ranks_scores(ours, file):
                cause = (
                    f"its column '{ours.name}' looks like a key, and differs in order or length "
                    f"from '{theirs.name}' in '{other.file}', so rows cannot be matched by order."
                )
                fix = "Say which columns identify a case, or give every file a column called id."
                remedies = _proposals(files, ours)
                raise InputError(file.place, cause, fix, *remedies, Remedy("column", "NAME=id"))


def other_keys(files: Sequence[Rows]) -> list[Remedy]:
    """Return the proposal to match by another column that all files have, if there is one."""
    files = list({file.file: file for file in files}.values())
    for key in _columns(files[0]):
        if all(any(_are_one_key(key, column) for column in _columns(file)) for file in files):
            return _proposals(files, key)[:1]
    return []


def _ranks_scores(column: RawColumn, file: Rows) -> bool:
    """Return whether a column only rises or falls with a party's score, as a percentile does."""
    if not isinstance(file, Submission) or file.scores is None or not column.is_numeric:
        return False
    for numbers in (column.numbers, -column.numbers):
        for scores in (file.scores[:, -1], file.scores.max(axis=1)):
            if (np.diff(numbers[np.lexsort((numbers, scores))]) >= 0).all():
                return True
    return False


def _has_ids(file: Rows) -> bool:
    return file.ids is not None and not file.ids.are_row_numbers


def _columns(file: Rows) -> list[RawColumn]:
    column = file.ids.column if file.ids and _has_ids(file) else None
    return [column, *file.spare] if column else list(file.spare)


def _are_one_key(first: RawColumn, second: RawColumn) -> bool:
    """Return whether two columns hold the same values: equally often, or else mostly once."""
    rows = min(len(first.cells), len(second.cells))
    fewer, more = sorted((first, second), key=lambda column: column.distinct)
    if (
        fewer.distinct < max(3, min(_FEWEST_VALUES, rows // 4))
        or 2 * fewer.distinct < more.distinct
    ):
        return False
    is_named_alike = folded(first.header) == folded(second.header)
    if is_named_alike and len(first.cells) == len(second.cells):
        if first.text.sort().equals(second.text.sort()):
            return True
    elif first.is_numeric and not is_named_alike and fewer.distinct < rows:
        return False
    shared = pc.mean(pc.is_in(fewer.text.unique(), more.text)).as_py()
    return bool(shared >= 0.9 and 2 * fewer.distinct >= rows)


def _proposals(files: Sequence[Rows], key: RawColumn) -> list[Remedy]:
    """Return the proposals to match by `key`, with what it takes to be unique, and to ignore it."""
    found, ignored = [], []
    for file in files:
        own = next((c for c in _columns(file) if c is key or _are_one_key(c, key)), None)
        if own is None:
            continue
        theirs = {folded(c.header) for other in files if other is not file for c in other.spare}
        helpers = [c for c in file.spare if c is not own and folded(c.header) in theirs]
        if columns := unique_key([own, *helpers]):
            found.append(propose(BY_KEY, file.file, columns={c.name: "id" for c in columns}))
        if own in file.spare:
            title = "Match the rows by their order all the same"
            ignored.append(propose(title, file.file, keeps=True, columns={own.name: "ignore"}))
    return [*by_title([*found, *ignored])]
