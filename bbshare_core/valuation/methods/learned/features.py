"""What `learned` sees of a case. No label is used here.

Each party's log-probabilities are scaled to a common spread, and its probabilities are tempered to
a common confidence, so raising them to a power changes next to nothing that follows.
"""

from dataclasses import dataclass, fields

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.votes import normalised, votes

_NEIGHBOURS = 14
_MOST_CONFIDENCE = 0.97
_TEMPERED_WEIGHT = 0.3  # of probabilities beside log-probabilities
_BARE_TO_NUANCED = (0.04, 0.14)  # the part of a party's variance that its votes leave unexplained
_TINY = 1e-6
_BLOCK = 200  # cases whose distances are held at once


@dataclass(frozen=True, eq=False)
class Axes:
    """The principal axes of some tables (parties, cases, classes), each party scaled alike."""

    centres: Floats  # (parties, 1, classes)
    directions: Floats  # (parties, classes, axes)
    variances: Floats  # (axes,), falling

    def project(self, tables: Floats) -> Floats:
        scores: Floats = np.tensordot(tables - self.centres, self.directions, ((0, 2), (0, 1)))
        return scores

    def whitening(self, power: float) -> Floats:
        """Factors that even out the axes (wholly at power 0.5) and leave a total variance of 1."""
        factors = (self.variances + 1e-3 * self.variances.max(initial=0)) ** -power
        scaled: Floats = factors / np.sqrt(self.variances @ factors**2 + _TINY)
        return scaled


@dataclass(frozen=True, eq=False)
class Lens:
    """All that is learnt from the panel's predictions alone."""

    floors: Floats  # (parties, 1, 1): what stands in for a probability of 0
    sharpness: Floats  # (parties, 1, 1): the factors on log-probabilities that temper them
    nuance: Floats  # (parties, 1, 1): how far each party is heard by more than its vote
    log_axes: Axes
    tempered_axes: Axes
    places: Floats  # (panel, axes): where the panel's cases lie, for finding neighbours


@dataclass(frozen=True, eq=False)
class Features:
    """Every array has one row a case."""

    tempered: Floats  # (cases, parties, classes)
    bare_votes: Floats  # (cases, parties, classes), of the parties that send little more
    leading: Floats  # the first few principal components of the log-probabilities
    components: Floats  # many more, of both log-probabilities and probabilities
    neighbours: Ints  # positions in the panel
    pull: Floats  # each neighbour's weight; a row sums to 1 at most

    def of(self, cases: Ints) -> "Features":
        return Features(*(getattr(self, field.name)[cases] for field in fields(self)))

    def among_neighbours(self, panel_values: Floats, own: Floats) -> Floats:
        """The mean of `panel_values` around each case; `own` where no neighbour stands out."""
        around = (self.pull[:, None, :] @ panel_values.take(self.neighbours, axis=0))[:, 0]
        mean: Floats = around + (1 - self.pull.sum(axis=1, keepdims=True)) * own
        return mean


def softmax(logits: Floats) -> Floats:
    return normalised(np.exp(logits - logits.max(axis=-1, keepdims=True)), axis=-1)


def fit_lens(probabilities: Floats) -> Lens:
    least = probabilities.min(axis=(1, 2), where=probabilities > 0, initial=1, keepdims=True)
    floors = np.maximum(least / 2, 1e-200)
    logs = _logs(probabilities, floors)
    confidence = float(np.median(probabilities.max(axis=2).mean(axis=1)))
    sharpness = _sharpness(logs, min(confidence, _MOST_CONFIDENCE))
    count = int(np.clip(2 * probabilities.shape[2], 48, 256))
    nuance = _nuance(logs)
    log_axes = _axes(logs, count, nuance)
    tempered_axes = _axes(softmax(logs * sharpness), count)
    places = _places(log_axes, log_axes.project(logs))
    return Lens(floors, sharpness, nuance, log_axes, tempered_axes, places)


def describe(lens: Lens, probabilities: Floats) -> Features:
    logs = _logs(probabilities, lens.floors)
    tempered = softmax(logs * lens.sharpness)
    scores = lens.log_axes.project(logs)
    leading = _clear_cut(lens.log_axes.variances, 2 * probabilities.shape[2])
    from_tempered = lens.tempered_axes.project(tempered) * lens.tempered_axes.whitening(0.1)
    bare = lens.nuance.ravel() < 1
    return Features(
        tempered.swapaxes(0, 1),
        (votes(probabilities[bare]) * (1 - lens.nuance[bare])).swapaxes(0, 1),
        (scores * lens.log_axes.whitening(0))[:, :leading],
        np.hstack([scores * lens.log_axes.whitening(0.1), _TEMPERED_WEIGHT * from_tempered]),
        *_nearest(_places(lens.log_axes, scores), lens.places),
    )


def _logs(probabilities: Floats, floors: Floats) -> Floats:
    """Centred partly on the top class, which stays put where small probabilities were cut to 0."""
    logs = np.log(np.maximum(probabilities, floors))
    centres = 0.6 * logs.mean(axis=2, keepdims=True) + 0.4 * logs.max(axis=2, keepdims=True)
    centred: Floats = logs - centres
    return centred


def _sharpness(logs: Floats, confidence: float) -> Floats:
    """Bisect for the factors at which each party's mean top probability is `confidence`."""
    gaps = logs - logs.max(axis=2, keepdims=True)
    factors: Floats = 1 / (logs.std(axis=(1, 2), keepdims=True) + _TINY)
    for step in 3 / 2 ** np.arange(10):
        top = 1 / np.exp(gaps * factors).sum(axis=2, keepdims=True)
        too_sure = top.mean(axis=1, keepdims=True) > confidence + 1e-9
        factors = factors * np.exp(np.where(too_sure, -step, step))
    return factors


def _nuance(logs: Floats) -> Floats:
    """From 0 for a party that sends bare votes to 1 for one whose probabilities say much more.

    Bare votes form perfect clusters, which would pass for classes and hand their sender the cases.
    """
    beyond_vote = np.empty(len(logs))
    for party, table in enumerate(logs):
        cast = votes(table)
        centred = table - table.mean(axis=0)
        explained = (cast.T @ centred) ** 2 / (cast.sum(axis=0)[:, None] + _TINY)
        beyond_vote[party] = 1 - explained.sum() / ((centred**2).sum() + _TINY)
    return np.interp(beyond_vote, _BARE_TO_NUANCED, (0, 1))[:, None, None]


def _axes(tables: Floats, count: int, weights: Floats | float = 1.0) -> Axes:
    parties, cases, classes = tables.shape
    centres = tables.mean(axis=1, keepdims=True)
    spreads = np.sqrt(tables.var(axis=1, keepdims=True).sum(axis=2, keepdims=True)) + _TINY
    scales = weights / spreads
    data = np.hstack(list((tables - centres) * scales)) / np.sqrt(cases)
    wide = parties * classes > cases
    variances, vectors = np.linalg.eigh(data @ data.T if wide else data.T @ data)
    kept = _clear_cut(variances[::-1], count)
    variances, vectors = variances[::-1][:kept], vectors[:, ::-1][:, :kept]
    if wide:
        vectors = data.T @ vectors / np.sqrt(variances)
    return Axes(centres, vectors.reshape(parties, classes, kept) * scales, variances)


def _clear_cut(variances: Floats, count: int) -> int:
    """How many axes to keep, at most `count`. To split tied ones would be an arbitrary choice."""
    first_dropped = variances[count] if len(variances) > count else 0.0
    return int((variances > first_dropped + _TINY).sum())


def _places(log_axes: Axes, scores: Floats) -> Floats:
    """Whitened, since what a party says of classes that it never saw lies in the small axes."""
    whitened = scores * log_axes.whitening(0.45)
    places: Floats = whitened / np.sqrt((whitened**2).sum(axis=1, keepdims=True) + 0.1)
    return places


def _nearest(places: Floats, panel: Floats) -> tuple[Ints, Floats]:
    """Weights fall to 0 at the farthest neighbour, so it does not matter how ties there are cut."""
    last = min(_NEIGHBOURS, len(panel) - 1)
    neighbours = np.empty((len(places), last + 1), dtype=np.int64)
    distances = np.empty(neighbours.shape)
    # Half the squared distance, less a constant of each row, as one matrix product.
    targets = np.vstack([-panel.T, (panel**2).sum(axis=1) / 2])
    sources = np.column_stack([places, np.ones(len(places))])
    for start in range(0, len(places), _BLOCK):
        rows = slice(start, start + _BLOCK)
        block = sources[rows] @ targets
        neighbours[rows] = np.argpartition(block, last, axis=1)[:, : last + 1]
        distances[rows] = np.take_along_axis(block, neighbours[rows], axis=1)
    # A panel case is its own nearest neighbour, and must not outweigh the next.
    distances = np.maximum(distances, np.sort(distances, axis=1)[:, [min(1, last)]])
    lead = distances.max(axis=1, keepdims=True) - distances
    return neighbours, lead / (lead.sum(axis=1, keepdims=True) + 1e-4)
