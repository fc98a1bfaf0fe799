"""Warnings for files that read well, but may not say what their senders meant."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import listing
from bbshare_core.importing.alignment.align import Aligned
from bbshare_core.tables.cells import spread
from bbshare_core.valuation.predictions import UNLABELLED

_SAMPLE_VALUES = 50_000  # of each party
_FEWEST_CASES = 12
_NEAR_COPY = 0.002  # the squared distance between two parties, over the sum of their variances


def suspicions(
    aligned: Aligned, parties: Sequence[str], by_position: Sequence[bool]
) -> Iterator[str]:
    count, cases, classes = aligned.probabilities.shape
    rows = spread(cases, max(200, _SAMPLE_VALUES // classes))
    sample = aligned.probabilities[:, rows]
    same = defaultdict(list)
    for name, table in zip(parties, aligned.probabilities, strict=True):
        same[hashlib.sha1(table.data, usedforsecurity=False).digest()].append(name)
    for names in same.values():
        if len(names) > 1:
            yield f"{listing(names)} have identical predictions. Is one file there twice?"
    if len(rows) < _FEWEST_CASES:
        return
    centred = (sample - sample.mean(axis=1, keepdims=True)).reshape(count, -1)
    if len(rows) >= 100:
        yield from _near_copies(sample, centred, [names[0] for names in same.values()], parties)
    for party, agreement in _agreements(centred, len(rows)):
        if by_position[party] and agreement < _chance(len(rows)):
            yield (
                f"'{parties[party]}' agrees with the other parties only at chance, or worse. With "
                "no ids to match by, its rows may be in another order, or its classes."
            )
        elif agreement < -_chance(len(rows)) or (len(rows) >= 100 and agreement < 0.02):
            yield (
                f"'{parties[party]}' agrees with the other parties only at chance, or worse. "
                "Check its ids, and which class each column is for."
            )
    yield from _labels_at_chance(aligned)


def _agreements(centred: Floats, cases: int) -> Iterator[tuple[int, float]]:
    """Each party's correlation with the largest camp of the others, on the classes they share.

    A party that says the same of every case, or shares no class, has none.
    """
    norms = np.linalg.norm(centred, axis=1)
    varied = np.flatnonzero(norms > 1e-9)
    if len(varied) < 2:
        return
    units = centred[varied] / norms[varied, None]
    pairs = units @ units.T
    camp = pairs[pairs.sum(axis=1).argmax()] > _chance(cases)
    camp |= camp.sum() < 2
    total = units[camp].sum(axis=0)
    for party, own, inside in zip(varied.tolist(), units, camp, strict=True):
        ours, theirs = own.reshape(cases, -1), (total - inside * own).reshape(cases, -1)
        shared = (np.abs(ours).max(axis=0) > 1e-9) & (np.abs(theirs).max(axis=0) > 1e-9)
        if shared.sum() > 1:
            yield party, _correlation(ours[:, shared].ravel(), theirs[:, shared].ravel())


def _chance(cases: int) -> float:
    """The correlation that unrelated predictions stay under."""
    return float(np.clip(2.5 / np.sqrt(cases), 0.05, 0.45))


def _correlation(first: Floats, second: Floats) -> float:
    norms = np.linalg.norm(first) * np.linalg.norm(second)
    return float(first @ second / norms) if norms > 1e-12 else 0.0


def _near_copies(
    sample: Floats, centred: Floats, distinct: Sequence[str], parties: Sequence[str]
) -> Iterator[str]:
    kept = [parties.index(name) for name in distinct]
    flat, variance = sample[kept].reshape(len(kept), -1), (centred[kept] ** 2).sum(axis=1)
    gram = flat @ flat.T
    distance = np.diag(gram)[:, None] + np.diag(gram) - 2 * gram
    near = np.triu(distance < _NEAR_COPY * (variance[:, None] + variance), 1)
    for first, second in np.argwhere(near)[:5].tolist():
        yield f"'{distinct[second]}' nearly copies '{distinct[first]}'."


def _labels_at_chance(aligned: Aligned) -> Iterator[str]:
    rows = np.flatnonzero(aligned.labels != UNLABELLED)
    rows = rows[:: max(1, len(rows) // 2000)]
    if len(rows) < 30 or len(np.unique(aligned.labels[rows])) < 2:
        return
    mean = sum(table[rows] for table in aligned.probabilities) / len(aligned.probabilities)
    truth = aligned.labels[rows, None] == np.arange(len(aligned.classes))
    first, second = ((array - np.mean(array, axis=0)).ravel() for array in (mean, truth))
    if first.any() and _correlation(first, second) < _chance(len(rows)) * 0.8:
        yield (
            "The predictions agree with the labels only at chance, or worse. Check the order of "
            "the labels, and which class each label and column is for."
        )
