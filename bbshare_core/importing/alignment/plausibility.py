"""Warnings for files that could be read, but may not say what their senders meant."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.assurance.copies import (
    CopyGroup,
    close_copy_groups,
    describe_copies,
    label_copies,
)
from bbshare_core.importing.alignment.fit import mean_answer
from bbshare_core.importing.report import Doubt
from bbshare_core.tables.table import sample_rows
from bbshare_core.valuation.measures import RARE
from bbshare_core.valuation.predictions import UNLABELLED

_SAMPLE_VALUES = 50_000  # per party
_FEWEST_CASES = 12
_FEWEST_RARE_LABELS = 20
_FEWEST_SHARED = 100  # cases, for two parties that answered different ones to count as copies


def plausibility_warnings(
    probabilities: Floats,
    answered: Bools,
    labels: Ints,
    parties: Sequence[str],
    by_position: Collection[str],
    *,
    are_chosen: bool,
) -> Iterator[str]:
    """Yield warnings of copies, and of parties or labels that agree with the rest only at chance.

    `probabilities` and `answered` are as in `Predictions`. The parties in `by_position` have no
    ids. `are_chosen` says that cases were chosen for labelling, where the parties are least sure.
    """
    _, cases, classes = probabilities.shape
    rows = sample_rows(cases, max(200, _SAMPLE_VALUES // classes))
    sample, given = probabilities[:, rows], answered[:, rows]
    if answered.all():
        groups = close_copy_groups(probabilities, sample)
        first = np.flatnonzero(labels != UNLABELLED)[:100]  # these usually clear every party
        is_suspected = (probabilities[:, first, labels[first]] >= 1).all(axis=1).any()
        copied = list(label_copies(probabilities, labels, parties).values()) if is_suspected else []
    else:
        groups = list(_copies_on_shared_cases(sample, given))
        copied = list(_label_copies_among_answers(probabilities, answered, labels, parties))
    yield from (describe_copies(group, parties) for group in groups)
    yield from map(Doubt, copied)
    agreements = list(_agreement_with_others(sample, given))
    best = max((agreement for _, agreement, _ in agreements), default=0)
    for party, agreement, count in agreements:
        # Where others agree well, a little more than chance is still what shuffled rows would give.
        chance = _chance_level(count)
        by_luck = min(max(chance, best / 2), 1.8 * chance)
        finding = f"'{parties[party]}' agrees with the other parties only at chance, or worse."
        if parties[party] in by_position and agreement < by_luck:
            yield Doubt(
                f"{finding} It has no ids, so its rows or its classes may be in another order."
            )
        elif agreement < -chance or (count >= 100 and agreement < 0.02):
            yield Doubt(f"{finding} Check its ids, and which class each column is for.")
    if _labels_are_at_chance(probabilities, labels, are_chosen):
        yield Doubt(
            "The predictions agree with the labels only at chance, or worse. Check the order of "
            "the labels, and which class each label and column is for."
        )


def _copies_on_shared_cases(sample: Floats, answered: Bools) -> Iterator[CopyGroup]:
    """Yield the groups of copies, comparing each pair on some of the cases that both answered."""
    waiting = list(range(len(sample)))
    while waiting:
        first = waiting.pop(0)
        exact: dict[int, bool] = {}  # by each of its copies
        for other in waiting:
            cases = np.flatnonzero(answered[first] & answered[other])
            are_same = len(cases) and np.array_equal(answered[first], answered[other])
            if are_same or len(cases) >= _FEWEST_SHARED:
                pair = sample[[[first], [other]], cases[sample_rows(len(cases), 2000)]]
                for group in close_copy_groups(pair, pair):
                    exact[other] = group.exact
        if exact:
            yield CopyGroup((first, *exact), all(exact.values()))
            waiting = [party for party in waiting if party not in exact]


def _label_copies_among_answers(
    probabilities: Floats, answered: Bools, labels: Ints, parties: Sequence[str]
) -> Iterator[str]:
    """Yield a sentence on each party that sends the labels, judged beside the others' answers."""
    known = np.flatnonzero(labels != UNLABELLED)
    for party, name in enumerate(parties):
        cases = known[answered[party, known]]
        if (probabilities[party, cases, labels[cases]] == 1).all():
            tables = probabilities[:, cases] * answered[:, cases, None]
            others, shared = mean_answer(np.delete(tables, party, axis=0))
            pair = np.array([tables[party], others])[:, shared]
            yield from label_copies(pair, labels[cases][shared], (name, "")).values()


def _agreement_with_others(sample: Floats, answered: Bools) -> Iterator[tuple[int, float, int]]:
    """Yield each party's index, its correlation with the largest cluster of others, and its cases.

    Only the cases that both answered count, and the classes on which both vary. A party that has
    too few of either, such as one that predicts the same for every case, is left out.
    """
    count, cases, _ = sample.shape
    given = answered[..., None]
    sums, sizes = (x.sum(axis=1, keepdims=True) for x in (sample * given, given))
    centred = ((sample - sums / np.maximum(sizes, 1)) * given).reshape(count, -1)
    norms = np.linalg.norm(centred, axis=1)
    varied = np.flatnonzero(norms > 1e-9)
    if len(varied) < 2:
        return
    units = centred[varied] / norms[varied, None]
    pairs = units @ units.T
    cluster = pairs[pairs.sum(axis=1).argmax()] > _chance_level(cases)
    if cluster.sum() < 2:
        cluster[:] = True
    total, answers = units[cluster].sum(axis=0), answered[varied[cluster]].sum(axis=0)
    for party, own, is_member in zip(varied.tolist(), units, cluster, strict=True):
        both = answered[party] & (answers > is_member)
        if both.sum() < _FEWEST_CASES:
            continue
        ours = own.reshape(cases, -1)[both]
        theirs = (total - own if is_member else total).reshape(cases, -1)[both]
        ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
        shared = (np.abs(ours).max(axis=0) > 1e-9) & (np.abs(theirs).max(axis=0) > 1e-9)
        if shared.sum() > 1:
            yield party, _correlation(ours[:, shared].ravel(), theirs[:, shared].ravel()), len(ours)


def _labels_are_at_chance(probabilities: Floats, labels: Ints, are_chosen: bool) -> bool:
    rows = np.flatnonzero(labels != UNLABELLED)
    rows = rows[:: max(1, len(rows) // 2000)]
    if len(rows) < 30 or len(np.unique(labels[rows])) < 2:
        return False
    mean = sum(table[rows] for table in probabilities) / len(probabilities)
    truth = labels[rows, None] == np.arange(probabilities.shape[2])
    first, second = ((array - np.mean(array, axis=0)).ravel() for array in (mean, truth))
    limit, exceptions = 0.8 * _chance_level(len(rows)), len(rows) - truth.sum(axis=0).max()
    if are_chosen or exceptions < min(_FEWEST_RARE_LABELS, RARE * len(rows)):
        limit = -limit  # good models can look like chance on these, but not like their opposite
    return bool(first.any()) and _correlation(first, second) < limit


def _chance_level(cases: int) -> float:
    """Return the correlation that unrelated predictions on this many cases stay below."""
    return float(np.clip(2.5 / np.sqrt(cases), 0.05, 0.45))


def _correlation(first: Floats, second: Floats) -> float:
    """Return the correlation of two centred vectors, or 0 if either is constant."""
    norms = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / norms) if norms > 1e-12 else 0.0
