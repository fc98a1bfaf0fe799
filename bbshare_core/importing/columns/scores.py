"""Finding the columns of a model's scores: those that sum to 1, or else those named like scores."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.headers import short_names, split_header, split_unit
from bbshare_core.importing.corrections import IGNORE_COLUMN
from bbshare_core.importing.proposals import propose
from bbshare_core.tables.table import RawColumn, sample_rows
from bbshare_core.tables.vocabulary import meaning, names_output, words

Group = tuple[RawColumn, ...]  # the score columns of one model

# From probabilities, percentages and log-probabilities to probabilities.
_CONVERSIONS: tuple[Callable[[Floats], Floats], ...] = (
    lambda values: values,
    lambda values: values / 100,
    lambda values: np.exp(np.minimum(values, 1)),
)
_SUM_TOLERANCE = 0.06  # allows for coarse rounding; the scale stage checks the sums strictly
_MOST_SEARCHED_COLUMNS = 2_000


def find_score_groups(
    place: str, columns: Sequence[RawColumn], predicted: RawColumn | None
) -> list[Group]:
    """Return one group of columns per model, or none if the table has only hard labels.

    `predicted` is the table's column of predicted labels, if it has one.
    """
    numeric = [column for column in columns if column.is_numeric]
    candidates = [column for column in numeric if not _is_bookkeeping(column)]
    found = _groups_summing_to_one(place, candidates)
    if fractional := list(filter(_has_fractions, found)):
        return fractional
    if found and names_output(header_stem(found[0][0])):
        return [group for group in found if names_output(header_stem(group[0]))]
    if found and any(names_output(column.header) for column in found[0]):
        return found[:1]
    if by_name := _groups_by_name(candidates):
        return by_name
    # One-hot predictions count even if their classes have names such as "y" and "True".
    flags = tuple(c for c in numeric if c.is_whole and np.isin(_sample([c]), (0, 1)).all())
    are_one_hot = len(flags) > 1 and (_sample(flags).sum(axis=1) == 1).all()
    if not found and are_one_hot and not any(meaning(c.header) == "prediction" for c in flags):
        found = [flags]
    with_units = tuple(c for c in candidates if c.is_whole and split_unit(c.header)[1] > 1)
    found = found[:1] or _fractional_group(columns) or ([with_units] if with_units else [])
    if predicted is not None and found and not follows_scores(predicted, found[0]):
        return []  # they are features beside the predicted label
    return found


def transposed_error(place: str) -> InputError:
    """Return the refusal of a table that has one column per case."""
    fix = "Transpose it, so that it has one row per case and one column per class."
    return InputError(place, "its columns sum to 1, not its rows.", fix)


def header_stem(column: RawColumn) -> str:
    """Return the part of a header that one model's columns share: `prob` for `prob_cat`."""
    split = None if column.vector else split_header(column.header)
    return split[0] if split else column.vector


def sums_to_one(group: Sequence[RawColumn]) -> bool:
    """Return whether most rows of these columns sum to 1, on any of the usual scales."""
    return any(_near_one(convert(_sample(group)).sum(axis=1)) for convert in _CONVERSIONS)


def follows_scores(labels: RawColumn, group: Group) -> bool:
    """Return whether `labels` is a function of the scores, as a predicted label is."""
    rows = answered_rows(group)
    codes, values = labels.values.codes[rows], _sample(group)
    if len(group) == 1:
        changes = np.count_nonzero(np.diff(codes[np.lexsort((codes, values[:, 0]))]))
        return bool(changes <= 1 + len(rows) // 50)
    top = values.argmax(axis=1)
    pairs = np.unique(np.column_stack([top, codes]), axis=0)
    consistent = sum(np.bincount(codes[top == best]).max() for best in np.unique(top))
    return bool(consistent >= 0.95 * len(rows) and len(pairs) <= 2 * len(np.unique(codes)))


def predict_one_target(group: Group, target: RawColumn) -> bool:
    """Return whether each column could be a model's probability of the same one of two classes.

    They all rise and fall together, or else some clearly follow the target and none opposes those.
    """
    if not all(map(in_unit_range, group)):
        return False
    rows = answered_rows(group, 2000)
    values = np.column_stack([column.numbers[rows] for column in group]).clip(-1e9, 1e9)
    masked = np.ma.masked_invalid(values)
    centred = (masked - masked.mean(axis=0)).filled(0)
    truth = target.values.codes[rows] == target.values.codes[0]
    truth = truth - truth.mean()
    errors = np.sqrt((centred**2).sum(axis=0) * truth.var())
    directions = np.sign(truth @ centred)[np.abs(truth @ centred) > 2.5 * errors + 1e-9]
    are_together = meaning(target.header) and (centred.T @ centred > -1e-9).all()
    return bool(are_together) or len(set(directions)) == 1


def in_unit_range(column: RawColumn) -> bool:
    """Return whether most of a column's numbers are from 0 to 1."""
    values = _sample([column])
    return bool(((values >= 0) & (values <= 1)).mean() >= 0.75)


def _has_fractions(group: Group) -> bool:
    return any(column.is_fractional for column in group)


def _near_one(sums: Floats, fraction: float = 0.5) -> bool:
    """Return whether more than `fraction` of the sums are near 1."""
    return bool((np.abs(sums - 1) <= _SUM_TOLERANCE).mean() > fraction)


def answered_rows(group: Sequence[RawColumn], most: int = 200) -> Ints:
    """Return evenly spaced positions among the rows that have a number in any of these columns."""
    rows = sample_rows(len(group[0].cells), most)
    if not np.isnan(group[0].numbers[rows]).any():
        return rows
    filled = np.flatnonzero(~np.all([np.isnan(column.numbers) for column in group], axis=0))
    return filled[sample_rows(len(filled), most)] if len(filled) else rows


def _sample(group: Sequence[RawColumn], most: int = 200) -> Floats:
    """Return some answered rows (rows, columns), with 0 for a cell that is not a number."""
    rows = answered_rows(group, most)
    values = np.column_stack([column.numbers[rows] for column in group])
    return np.where(np.isnan(values), 0.0, values.clip(-1e9, 1e9))


def _is_bookkeeping(column: RawColumn) -> bool:
    """Return whether a column holds whole numbers under a name such as id, label or fold."""
    kind = meaning(column.header)
    if column.vector or column.is_fractional or kind in (None, "score", "confidence"):
        return False
    split = split_header(column.header)
    return not (kind == "prediction" and split and meaning(split[1]) not in ("label", "id"))


def _groups_by_stem(columns: Sequence[RawColumn]) -> dict[str, Group]:
    groups: dict[str, list[RawColumn]] = defaultdict(list)
    for column in columns:
        groups[header_stem(column).casefold()].append(column)
    return {stem: tuple(group) for stem, group in groups.items() if stem and len(group) > 1}


def _groups_summing_to_one(place: str, candidates: Sequence[RawColumn]) -> list[Group]:
    """Return the groups of columns whose rows sum to 1, on the first scale on which any do."""
    if len(candidates) < 2:
        return []
    stems = _groups_by_stem(candidates).values()
    for convert in _CONVERSIONS:
        if found := [group for group in stems if _near_one(convert(_sample(group)).sum(axis=1))]:
            return found
        medians = np.median(convert(_sample(candidates)), axis=0)
        in_range = [c for c, m in zip(candidates, medians, strict=True) if -1e-6 <= m <= 1.01]
        single = [column for column in in_range if not column.vector]
        runs = _runs_with_own_gaps(single, convert) or _runs_summing_to_one(single, convert)
        runs = list(filter(_has_fractions, runs)) or runs[:1]
        class_sets = {frozenset(short_names([column.header for column in run])) for run in runs}
        if len(runs) > 1 and _near_one(convert(_sample(candidates)).sum(axis=0), 0.9):
            raise transposed_error(place)
        if len(runs) > 1 and (len(class_sets) > 1 or not runs[0][0].header):
            cause = f"several sets of columns sum to 1, from {listing(r[0].name for r in runs)}."
            fix = "Give each model its own file, or have the other columns ignored."
            proposals = [
                propose(
                    f"Use only the set from '{run[0].name}'",
                    columns={c.name: "ignore" for other in runs if other != run for c in other},
                )
                for run in runs[:4]
            ]
            raise InputError(place, cause, fix, *proposals, IGNORE_COLUMN)
        if runs:
            return sorted(runs, key=lambda run: candidates.index(run[0]))
    return []


def _runs_with_own_gaps(
    columns: Sequence[RawColumn], convert: Callable[[Floats], Floats]
) -> list[Group]:
    """Return the runs among columns that are blank in the same rows, if that explains the blanks.

    A run has to be judged on the rows that its model answered, whatever other columns hold there.
    """
    alike: dict[tuple[int, ...], list[RawColumn]] = defaultdict(list)
    for column in columns:
        blank = np.isnan(column.numbers[sample_rows(len(column.cells))])
        alike[tuple(np.flatnonzero(blank))].append(column)
    if len(alike) < 2:
        return []
    runs = [run for group in alike.values() for run in _runs_summing_to_one(group, convert)]
    left = {c for blank, group in alike.items() if blank for c in group}.difference(*runs)
    return [] if any(column.is_fractional for column in left) else runs


def _runs_summing_to_one(
    columns: Sequence[RawColumn], convert: Callable[[Floats], Floats]
) -> list[Group]:
    """Return the adjacent columns that sum to 1 best, and then any such runs on either side.

    Of runs that fit equally well, the longest is taken.
    """
    if len(columns) < 2:
        return []
    values = convert(_sample(columns, 200 if len(columns) < 200 else 40))
    totals = np.cumsum(np.pad(values, ((0, 0), (1, 0))), axis=1)
    if np.abs(totals[:, -1] - 1).max() < 1e-5 or len(columns) > _MOST_SEARCHED_COLUMNS:
        return [tuple(columns)] if _near_one(totals[:, -1]) else []
    loss = np.ones((len(columns), len(columns) + 1))  # by a run's start and end
    for first in range(len(columns) - 1):
        off = np.abs(totals[:, first + 2 :] - totals[:, [first]] - 1)
        loss[first, first + 2 :] = np.minimum(off, 0.2).mean(axis=0)
    starts, ends = np.nonzero(loss <= 1.05 * loss.min() + 1e-6)
    start, end = (int(bounds[(ends - starts).argmax()]) for bounds in (starts, ends))
    is_whole_table = end - start == len(columns)
    if not _near_one(totals[:, end] - totals[:, start], 0.5 if is_whole_table else 0.7):
        return []
    left, right = (_runs_summing_to_one(side, convert) for side in (columns[:start], columns[end:]))
    return [tuple(columns[start:end]), *left, *right]


def _groups_by_name(candidates: Sequence[RawColumn]) -> list[Group]:
    """Return scores that do not sum to 1: logits, or a single column for two classes."""
    groups = [
        group
        for stem, group in _groups_by_stem(candidates).items()
        if _has_fractions(group)
        and (names_output(stem) or (group[0].vector and not names_features(stem)))
    ]
    if groups:
        named = [group for group in groups if names_output(header_stem(group[0]))] or groups
        return [group for group in named if len(group) == len(named[0])]
    singles = [
        column
        for column in candidates
        if not column.vector
        and (kind := meaning(column.header)) in ("score", "confidence", "prediction")
        and (column.is_fractional or kind != "prediction")
        and (words(column.header) != ["p"] or in_unit_range(column))
    ]
    singles = [c for c in singles if in_unit_range(c)] or singles
    singles = [c for c in singles if words(c.header) == ["prediction", "score"]] or singles
    singles = [c for c in singles if meaning(c.header) != "confidence"] or singles
    return [tuple(singles)] if singles else []


def names_features(stem: str) -> bool:
    """Return whether the name of a file or of a group of columns refers to a model's inputs."""
    return not {"x", "feature", "features", "embedding", "embeddings"}.isdisjoint(words(stem))


def _fractional_group(columns: Sequence[RawColumn]) -> list[Group]:
    """Return all the columns with fractions, and any others that may be faulty class columns."""
    columns = [column for column in columns if not names_features(column.vector)]
    fractional = [c for c in columns if c.is_fractional and meaning(c.header) != "metadata"]
    if not fractional:
        return []
    first, last = columns.index(fractional[0]), columns.index(fractional[-1])

    def belongs(position: int, column: RawColumn) -> bool:
        if column in fractional or meaning(column.header) is not None:
            return column in fractional
        if column.is_empty:
            return bool(column.header) and first - 1 <= position <= last + 1
        if not column.is_numeric:
            return False
        is_faulty = not np.isfinite(column.numbers).all() and in_unit_range(column)
        return first < position < last or (is_faulty and bool(column.header))

    return [tuple(column for position, column in enumerate(columns) if belongs(position, column))]
