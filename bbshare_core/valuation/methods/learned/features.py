"""The features that `learned` computes from the predictions on a case. No label is used here.

Each party's log-probabilities are scaled to a common variance, and its probabilities are tempered
to a common mean confidence. A party that raises its probabilities to a power therefore leaves the
features almost unchanged.
"""

from dataclasses import dataclass, fields

import numpy as np

from bbshare_core.arrays import Floats, Ints, blocks
from bbshare_core.valuation.methods.learned.neighbours import nearest_neighbours
from bbshare_core.valuation.votes import row_max, row_sum, softmax, votes

_MAX_CONFIDENCE = 0.97
_TEMPERED_WEIGHT = 0.3  # the weight of the probabilities, relative to the log-probabilities
_SOFT_OUTPUT_RANGE = (0.04, 0.14)  # unexplained variance at which the soft output weight is 0 and 1
_TINY = 1e-6
_CACHED_VALUES = 10_000  # times the number of neighbours, they fit into a core's cache


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """The principal axes of an array (parties, cases, classes), with all parties scaled alike."""

    centres: Floats  # (parties, 1, classes)
    directions: Floats  # (parties, classes, axes)
    variances: Floats  # (axes,), in decreasing order

    def project(self, tables: Floats) -> Floats:
        """Return the scores (cases, axes) of `tables` (parties, cases, classes)."""
        return np.tensordot(tables - self.centres, self.directions, ((0, 2), (0, 1)))

    def whitening(self, power: float) -> Floats:
        """Return a factor per axis that gives a total variance of 1. Power 0.5 whitens fully."""
        factors = (self.variances + 1e-3 * self.variances.max(initial=0)) ** -power
        scaled: Floats = factors / np.sqrt(self.variances @ factors**2 + _TINY)
        return scaled


@dataclass(frozen=True, eq=False)
class CaseFeatures:
    """The features of some cases. Every array has one row per case."""

    tempered: Floats  # (cases, parties, classes)
    hard_votes: Floats  # (cases, parties, classes), only of parties that send little but votes
    leading: Floats  # the first few principal components of the log-probabilities
    components: Floats  # many more components, of both log-probabilities and probabilities
    neighbours: Ints  # the positions of the nearest cases in the fitting sample
    neighbour_weights: Floats  # each row sums to at most 1

    def select(self, cases: Ints) -> "CaseFeatures":
        """Return the features of the cases at the given positions."""
        return CaseFeatures(*(getattr(self, field.name)[cases] for field in fields(self)))

    def neighbour_mean(self, sample_values: Floats, own: Floats) -> Floats:
        """Return the weighted mean of `sample_values` over each case's neighbours.

        Any weight that the neighbours leave over goes to the case's `own` value.
        """
        weights = self.neighbour_weights
        mean: Floats = (1 - row_sum(weights)) * own
        for rows in blocks(len(own), _CACHED_VALUES // max(own.shape[1], 1)):
            around = sample_values.take(self.neighbours[rows], axis=0)
            mean[rows] += (weights[rows, None, :] @ around)[:, 0]
        return mean


@dataclass(frozen=True, eq=False)
class FeatureScaler:
    """The transformation from predictions to features, fitted on the sample without labels."""

    floors: Floats  # (parties, 1, 1): the value that replaces a probability of 0
    inverse_temperatures: Floats  # (parties, 1, 1): the factors that temper the log-probabilities
    soft_output_weight: Floats  # (parties, 1, 1): 0 to use only a party's votes, 1 to use it all
    log_axes: PrincipalAxes
    tempered_axes: PrincipalAxes
    embedding: Floats  # (sample, axes): the sample's cases, for finding nearest neighbours

    def transform(self, probabilities: Floats) -> CaseFeatures:
        """Return the features of `probabilities` (parties, cases, classes)."""
        logs = _centred_logs(probabilities, self.floors)
        tempered = softmax(logs * self.inverse_temperatures)
        scores = self.log_axes.project(logs)
        leading = _axes_to_keep(self.log_axes.variances, 2 * probabilities.shape[2])
        from_tempered = self.tempered_axes.project(tempered) * self.tempered_axes.whitening(0.1)
        hard = self.soft_output_weight.ravel() < 1
        return CaseFeatures(
            tempered.swapaxes(0, 1),
            (votes(probabilities[hard]) * (1 - self.soft_output_weight[hard])).swapaxes(0, 1),
            scores[:, :leading] * self.log_axes.whitening(0)[:leading],
            np.hstack([scores * self.log_axes.whitening(0.1), _TEMPERED_WEIGHT * from_tempered]),
            *nearest_neighbours(_embed(self.log_axes, scores), self.embedding),
        )


def fit_scaler(probabilities: Floats) -> FeatureScaler:
    """Return the scaler fitted to the sample's `probabilities` (parties, cases, classes)."""
    smallest = probabilities.min(axis=(1, 2), where=probabilities > 0, initial=1, keepdims=True)
    floors = np.maximum(smallest / 2, 1e-200)
    logs = _centred_logs(probabilities, floors)
    confidence = float(np.median(row_max(probabilities).mean(axis=1)))
    factors = _inverse_temperatures(logs, min(confidence, _MAX_CONFIDENCE))
    count = int(np.clip(2 * probabilities.shape[2], 48, 256))
    soft_output_weight = _soft_output_weight(logs)
    log_axes = _principal_axes(logs, count, soft_output_weight)
    tempered_axes = _principal_axes(softmax(logs * factors), count)
    embedding = _embed(log_axes, log_axes.project(logs))
    return FeatureScaler(floors, factors, soft_output_weight, log_axes, tempered_axes, embedding)


def _centred_logs(probabilities: Floats, floors: Floats) -> Floats:
    """Return the log-probabilities, centred partly on their mean and partly on their maximum.

    The maximum is included because it does not move when small probabilities are rounded to 0.
    """
    logs = np.log(np.maximum(probabilities, floors))
    centres = 0.6 * row_sum(logs) / logs.shape[2] + 0.4 * row_max(logs)
    centred: Floats = logs - centres
    return centred


def _inverse_temperatures(logs: Floats, confidence: float) -> Floats:
    """Return the factors at which each party's mean top probability is `confidence`.

    They are found by bisection on a logarithmic scale.
    """
    gaps = np.ascontiguousarray((logs - row_max(logs)).swapaxes(1, 2))  # quicker to sum
    factors: Floats = 1 / (logs.std(axis=(1, 2), keepdims=True) + _TINY)
    for step in 3 / 2 ** np.arange(10):
        tops = [1 / np.exp(own * by).sum(axis=0) for own, by in zip(gaps, factors, strict=True)]
        too_confident = np.mean(tops, axis=1) > confidence + 1e-9
        factors = factors * np.exp(np.where(too_confident, -step, step))[:, None, None]
    return factors


def _soft_output_weight(logs: Floats) -> Floats:
    """Return a weight from 0, for a party that sends only votes, to 1 for informative outputs.

    It rises with the fraction of the party's variance that its votes do not explain. Hard votes
    form perfect clusters, which would be mistaken for classes and win their sender those cases.
    """
    unexplained = np.empty(len(logs))
    for party, table in enumerate(logs):
        cast = votes(table)
        centred = table - table.mean(axis=0)
        explained = (cast.T @ centred) ** 2 / (cast.sum(axis=0)[:, None] + _TINY)
        unexplained[party] = 1 - explained.sum() / ((centred**2).sum() + _TINY)
    return np.interp(unexplained, _SOFT_OUTPUT_RANGE, (0, 1))[:, None, None]


def _principal_axes(tables: Floats, count: int, weights: Floats | float = 1.0) -> PrincipalAxes:
    parties, cases, classes = tables.shape
    centres = tables.mean(axis=1, keepdims=True)
    spreads = np.sqrt(tables.var(axis=1, keepdims=True).sum(axis=2, keepdims=True)) + _TINY
    scales = weights / spreads
    data = np.hstack(list((tables - centres) * scales)) / np.sqrt(cases)
    wide = parties * classes > cases
    variances, vectors = np.linalg.eigh(data @ data.T if wide else data.T @ data)
    kept = _axes_to_keep(variances[::-1], count)
    variances, vectors = variances[::-1][:kept], vectors[:, ::-1][:, :kept]
    if wide:
        vectors = data.T @ vectors / np.sqrt(variances)
    return PrincipalAxes(centres, vectors.reshape(parties, classes, kept) * scales, variances)


def _axes_to_keep(variances: Floats, count: int) -> int:
    """Return how many axes to keep: at most `count`, and never only some of a tied group."""
    first_dropped = variances[count] if len(variances) > count else 0.0
    return int((variances > first_dropped + _TINY).sum())


def _embed(log_axes: PrincipalAxes, scores: Floats) -> Floats:
    """Return the points (cases, axes) among which nearest neighbours are found.

    They are whitened, because a party's output on classes that it never saw varies only along axes
    of small variance.
    """
    whitened = scores * log_axes.whitening(0.45)
    points: Floats = whitened / np.sqrt(row_sum(whitened**2) + 0.1)
    return points
