"""Which parties rank the cases more alike than separately trained models do.

Sharpening, softening, rounding or shifting a threshold changes a party's probabilities, but not
the order in which they put the cases. So one party's probabilities are handed out again in the
other's order, and the distance that they move is compared with what a small jitter would cause.
Cases on which both are sure hardly move, so being right, or a rare class, is no evidence.
"""

from collections.abc import Iterator

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.valuation.votes import on_label, sigmoid

_COMPARED = 4  # each party is compared with this many, those with which it correlates most
# The jitter of the log-odds that a copy may have, with two classes and with more. It is never
# more than `_RELATIVE_JITTER` of the standard deviation of the log-odds.
_JITTER, _JITTER_WITH_MORE_CLASSES, _RELATIVE_JITTER = 0.25, 0.5, 0.18
_TRIAL = 3  # the jitter is tried at this multiple, so that it moves enough cases to measure
_FEWEST_MOVED = 6
_PLAIN = 0.2  # a pair this close is alike even in a deal of similar models
_APART = 2.5  # other pairs must be this many times closer than is typical for one of the two
_TYPICAL = 2.0  # stands in where there is no third party to compare with


def alike_pairs(tables: Floats) -> Bools:
    """Return which pairs look like one model: (parties, parties).

    `tables` is (parties, cases, classes).
    """
    distances = np.full((len(tables), len(tables)), np.inf)
    for party, others in enumerate(_most_correlated(tables)):
        distances[party, others] = _distances(tables[party], tables[others])
    distances = np.minimum(distances, distances.T)
    alike: Bools = distances < _PLAIN
    for party, other in np.argwhere(distances < 1).tolist():
        rest = np.delete(distances[party], other)
        rest = rest[np.isfinite(rest)]
        typical = np.median(rest) if len(rest) else _TYPICAL
        alike[party, other] |= _APART * distances[party, other] < typical
    alike |= alike.T
    return alike


def _most_correlated(tables: Floats) -> Ints:
    centred = (tables - tables.mean(axis=1, keepdims=True)).reshape(len(tables), -1)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    correlations = centred @ centred.T
    np.fill_diagonal(correlations, -np.inf)
    return np.argsort(-correlations, axis=1)[:, : min(_COMPARED, len(tables) - 1)]


def _distances(table: Floats, others: Floats) -> list[float]:
    """Return how far each of `others` is from the order of `table`; a copy's jitter is up to 1.

    A case is scored by the log-odds between the two classes that `table` puts first. A shifted
    threshold moves those by another amount for each pair of classes, so the cases are compared
    within each pair too. The distance is infinite where too few cases are in doubt to tell.
    """
    classes = table.shape[1]
    first, second = np.sort(np.argsort(table, axis=1)[:, -2:], axis=1).T

    def log_odds(probabilities: Floats) -> Floats:
        chosen = np.array([on_label(probabilities, first), on_label(probabilities, second)])
        logs: Floats = np.log(np.maximum(chosen, 1e-300))
        return -np.diff(logs, axis=0).ravel().round(9)

    own = log_odds(table)
    jitter = _JITTER if classes == 2 else _JITTER_WITH_MORE_CLASSES
    jitter = min(jitter, _RELATIVE_JITTER * own.clip(-10, 10).std())
    shaken = own + _TRIAL * jitter * np.random.default_rng(0).normal(size=len(own))
    groupings = [np.zeros_like(first)] + [first * classes + second] * (classes > 2)
    theirs = [log_odds(other) for other in others]
    by_grouping = [_distances_within(groups, own, theirs, shaken) for groups in groupings]
    return [min(distances) for distances in zip(*by_grouping, strict=True)]


def _distances_within(
    groups: Ints, own: Floats, others: list[Floats], shaken: Floats
) -> Iterator[float]:
    """Compare the order of each of `others` with that of `shaken`, given the same ties."""
    order = np.lexsort((own, groups))
    chances, groups = sigmoid(own[order]), groups[order]
    shaken_order = np.lexsort((shaken[order], groups))
    for theirs in others:
        their_order = np.lexsort((theirs[order], groups))  # stable, so ties keep the own order
        rival = np.empty(len(own))
        rival[shaken_order] = theirs[order][their_order]
        seen = np.abs(chances[their_order] - chances)
        yield _in_jitters(seen, np.abs(chances[np.lexsort((rival, groups))] - chances))


def _in_jitters(seen: Floats, expected: Floats) -> float:
    """Return how far probabilities were `seen` to move, against the `expected` moves of a trial."""
    moved = expected.sum() ** 2 / max((expected**2).sum(), 1e-18)  # the effective number of cases
    if moved <= _FEWEST_MOVED:
        return np.inf
    # Fourth powers stress the large differences on a few cases that separate models have.
    ratio = ((seen**4).sum() / (expected**4).sum()) ** 0.25
    return float(_TRIAL * ratio * moved / (moved - _FEWEST_MOVED))
