"""Which columns hold a model's scores: those that add up, or else those that are named so."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import InputError, listing
from bbshare_core.tables.cells import Column, spread
from bbshare_core.tables.words import meaning, names_values, short_names, split_name, words

Group = tuple[Column, ...]

_AS_PROBABILITIES: tuple[Callable[[Floats], Floats], ...] = (
    lambda values: values,
    lambda values: values / 100,
    lambda values: np.exp(np.minimum(values, 1)),
)
_NEAR = 0.06  # loose enough for coarse rounding; `scale` is the judge of the sums
_WIDEST_SEARCH = 2_000


def score_groups(place: str, columns: Sequence[Column], hard: Column | None) -> list[Group]:
    """One group of columns a model; none where a table has hard labels only."""
    numeric = [column for column in columns if column.is_numeric]
    candidates = [column for column in numeric if not _is_bookkeeping(column)]
    found = _distributions(place, candidates)
    if any(column.is_fractional for group in found for column in group):
        return [group for group in found if any(column.is_fractional for column in group)]
    if found and names_values(stem_of(found[0][0])):
        return [group for group in found if names_values(stem_of(group[0]))]
    if found and any(names_values(column.header) for column in found[0]):
        return found[:1]
    if by_name := _by_name(candidates):
        return by_name
    # Sure predictions, even for classes with names such as "y" and "True".
    flags = tuple(c for c in numeric if c.is_whole and np.isin(_sample([c]), (0, 1)).all())
    if not found and len(flags) > 1 and (_sample(flags).sum(axis=1) == 1).all():
        found = [flags] if not any(meaning(c.header) == "prediction" for c in flags) else []
    found = found[:1] or _unnamed(columns)
    if hard is not None and found and not follows(hard, found[0]):
        return []  # features, beside the predicted label
    return found


def stem_of(column: Column) -> str:
    """What the columns of one model share: `prob` of `prob_cat`."""
    split = None if column.vector else split_name(column.header)
    return split[0] if split else column.vector


def by_stem(columns: Sequence[Column]) -> dict[str, Group]:
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        groups[stem_of(column).casefold()].append(column)
    return {stem: tuple(group) for stem, group in groups.items() if stem and len(group) > 1}


def adds_up(group: Sequence[Column]) -> bool:
    return any(_fits(scale(_sample(group)).sum(axis=1), 0.5) for scale in _AS_PROBABILITIES)


def follows(labels: Column, group: Group) -> bool:
    """Whether `labels` is a function of the scores, as a predicted label is."""
    rows = spread(len(labels.cells))
    codes, values = labels.values.codes[rows], _sample(group)
    if len(group) == 1:
        changes = np.count_nonzero(np.diff(codes[np.lexsort((codes, values[:, 0]))]))
        return bool(changes <= 1 + len(rows) // 50)
    top = values.argmax(axis=1)
    pairs = np.unique(np.column_stack([top, codes]), axis=0)
    commonest = sum(np.bincount(codes[top == best]).max() for best in np.unique(top))
    return bool(commonest >= 0.95 * len(rows) and len(pairs) <= 2 * len(np.unique(codes)))


def in_unit_range(column: Column) -> bool:
    values = _sample([column])
    return bool(((values >= 0) & (values <= 1)).mean() >= 0.75)


def move_together(group: Group) -> bool:
    """Whether all the columns rise and fall together, as several models' P(1) do."""
    values = _sample(group)
    centred = values - values.mean(axis=0)
    return all(map(in_unit_range, group)) and bool((centred.T @ centred > -1e-9).all())


def _sample(group: Sequence[Column], most: int = 200) -> Floats:
    """Rows from all over the table, with 0 for a cell that is not a number."""
    rows = spread(len(group[0].cells), most)
    values = np.column_stack([column.numbers[rows] for column in group])
    return np.where(np.isnan(values), 0.0, values.clip(-1e9, 1e9))


def _is_bookkeeping(column: Column) -> bool:
    """Whole numbers under a name such as id, label or fold."""
    kind = meaning(column.header)
    if column.vector or column.is_fractional or kind in (None, "score", "confidence"):
        return False
    split = split_name(column.header)
    return not (kind == "prediction" and split and meaning(split[1]) not in ("label", "id"))


def _fits(sums: Floats, part: float) -> bool:
    return bool((np.abs(sums - 1) <= _NEAR).mean() > part)


def _distributions(place: str, candidates: Sequence[Column]) -> list[Group]:
    """Groups of columns whose rows add up to 1, on the first scale on which any do."""
    if len(candidates) < 2:
        return []
    stems = by_stem(candidates).values()
    for scale in _AS_PROBABILITIES:
        if found := [group for group in stems if _fits(scale(_sample(group)).sum(axis=1), 0.5)]:
            return found
        medians = np.median(scale(_sample(candidates)), axis=0)
        in_range = [c for c, m in zip(candidates, medians, strict=True) if -1e-6 <= m <= 1.01]
        runs = _runs([column for column in in_range if not column.vector], scale)
        scored = [run for run in runs if any(column.is_fractional for column in run)] or runs[:1]
        shorts = {frozenset(short_names([column.header for column in run])) for run in scored}
        if len(scored) > 1 and (len(shorts) > 1 or not scored[0][0].header):
            raise InputError(
                place,
                f"several sets of columns add up to 1, from {listing(r[0].name for r in scored)}.",
                "Give each model a file, or ignore the other columns (--column NAME=ignore).",
            )
        if scored:
            return sorted(scored, key=lambda run: candidates.index(run[0]))
    return []


def _runs(columns: Sequence[Column], scale: Callable[[Floats], Floats]) -> list[Group]:
    """The neighbours that add up best, the most of them on a tie; then the same on each side."""
    if len(columns) < 2:
        return []
    values = scale(_sample(columns, 200 if len(columns) < 200 else 40))
    totals = np.cumsum(np.pad(values, ((0, 0), (1, 0))), axis=1)
    if np.abs(totals[:, -1] - 1).max() < 1e-5 or len(columns) > _WIDEST_SEARCH:
        return [tuple(columns)] if _fits(totals[:, -1], 0.5) else []
    loss = np.ones((len(columns), len(columns) + 1))
    for first in range(len(columns) - 1):
        off = np.abs(totals[:, first + 2 :] - totals[:, [first]] - 1)
        loss[first, first + 2 :] = np.minimum(off, 0.2).mean(axis=0)
    starts, ends = np.nonzero(loss <= 1.05 * loss.min() + 1e-6)
    start, end = (int(bounds[(ends - starts).argmax()]) for bounds in (starts, ends))
    if not _fits(totals[:, end] - totals[:, start], 0.5 if end - start == len(columns) else 0.7):
        return []
    return [tuple(columns[start:end]), *_runs(columns[:start], scale), *_runs(columns[end:], scale)]


def _by_name(candidates: Sequence[Column]) -> list[Group]:
    """Scores that do not add up: logits, or one column for two classes."""
    groups = [
        group
        for stem, group in by_stem(candidates).items()
        if any(column.is_fractional for column in group)
        and (names_values(stem) or (group[0].vector and not _is_features(stem)))
    ]
    if groups:
        said = [group for group in groups if names_values(stem_of(group[0]))] or groups
        return [group for group in said if len(group) == len(said[0])]
    said_singly = [
        column
        for column in candidates
        if not column.vector
        and (kind := meaning(column.header)) in ("score", "confidence", "prediction")
        and (column.is_fractional or kind != "prediction")
        and (words(column.header) != ["p"] or in_unit_range(column))
    ]
    singles = [column for column in said_singly if in_unit_range(column)] or said_singly
    singles = [c for c in singles if words(c.header) == ["prediction", "score"]] or singles
    singles = [c for c in singles if meaning(c.header) != "confidence"] or singles
    return [tuple(singles)] if singles else []


def _is_features(stem: str) -> bool:
    return not {"x", "feature", "features", "embedding", "embeddings"}.isdisjoint(words(stem))


def _unnamed(columns: Sequence[Column]) -> list[Group]:
    """All columns with fractions, and with them any that may be a class column gone wrong."""
    loose = [column for column in columns if not column.vector or not _is_features(column.vector)]
    fractional = [c for c in loose if c.is_fractional and meaning(c.header) != "aside"]
    if not fractional:
        return []
    first, last = loose.index(fractional[0]), loose.index(fractional[-1])

    def belongs(position: int, column: Column) -> bool:
        if column in fractional or meaning(column.header) is not None:
            return column in fractional
        if column.is_empty:
            return bool(column.header) and first - 1 <= position <= last + 1
        if not column.is_numeric:
            return False
        faulty = not np.isfinite(column.numbers).all() and in_unit_range(column)
        return first < position < last or (faulty and bool(column.header))

    return [tuple(column for position, column in enumerate(loose) if belongs(position, column))]
