"""Six base models that estimate a case's class. Each suits a different kind of deal.

    mean          the mean of the tempered predictions; for similar models
    product       their geometric mean; for models whose errors are independent
    weighted      a mean with one fitted weight per party; for models of unequal quality
    discriminant  linear discriminant analysis (LDA) of the predictions; for specialists
    mixture       LDA self-trained on the unlabelled cases; for classes that form round clusters
    graph         LDA and labels, propagated over nearest neighbours; for clusters of any shape

The first two use no labels.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.methods.learned.features import CaseFeatures
from bbshare_core.valuation.votes import normalised, row_sum, softmax

_PSEUDO_LABELS = 0.5  # per class, taken from the mean model, so that a class needs no true label
_EQUAL_WEIGHTS_PRIOR = 30  # the strength, in cases, of the prior that all parties are equally good
_SELF_TRAINING_ROUNDS = 6
_SMALLEST_MEMBERSHIP = 1e-6  # of a case in a class, so that no class is empty in self-training
_PROPAGATION_ROUNDS = 5
_OWN_WEIGHT = 0.1  # the weight of a case's own estimate in each round of propagation
_SMOOTHING = 0.01  # probability added to each model's estimate, so that none can rule out a class
# LDA on few labels is overconfident, so its log-odds are divided by these.
_DISCRIMINANT_TEMPERATURE, _GRAPH_TEMPERATURE = 2, 3


@dataclass(frozen=True, eq=False)
class _Points:
    """Features of the sample's cases, and their second moments when each case has a count."""

    values: Floats  # (cases, features)
    products: Floats  # (features, features): the sum of count × value × value

    def counting_also(self, cases: Ints, counts: Floats) -> "_Points":
        """Return the same points, with `counts` added to those of `cases`."""
        added = _counted(self.values[cases], counts[:, None])
        return _Points(self.values, self.products + added.products)


@dataclass(frozen=True, eq=False)
class _Discriminant:
    slopes: Floats  # (features, classes)
    offsets: Floats  # (classes,)

    def log_odds(self, features: Floats) -> Floats:
        """Return the log-odds (cases, classes) of `features` (cases, features).

        They are stored class by class, which makes NumPy's work on few classes twice as fast.
        """
        by_class: Floats = self.slopes.T @ features.T
        by_class += self.offsets[:, None]
        return by_class.T


@dataclass(frozen=True, eq=False)
class _Mixture:
    """Gaussian clusters for probabilities, and Dawid-Skene confusion matrices for hard votes."""

    clusters: _Discriminant
    log_confusion: Floats  # (parties, votes, classes)

    def predict(self, features: CaseFeatures) -> Floats:
        """Return the class probabilities (cases, classes)."""
        log_odds = self.clusters.log_odds(features.leading)
        if len(self.log_confusion):
            log_odds += np.tensordot(features.hard_votes, self.log_confusion)
        return softmax(log_odds)


@dataclass(frozen=True, eq=False)
class BaseModels:
    """The fitted parameters of the base models."""

    party_weights: Floats  # (parties,)
    discriminant: _Discriminant
    mixture: _Mixture
    graph_start: _Discriminant  # gives the estimates from which propagation starts
    smoothed_odds: Floats  # (sample, classes): its log-odds, averaged over neighbours once
    propagated: Floats  # (sample, classes): the sample's class probabilities after propagation

    def log_probabilities(self, features: CaseFeatures) -> Floats:
        """Return each model's smoothed log-probabilities: (cases, classes, models).

        The models are in the order of the table at the top of this module.
        """
        tempered, classes = features.tempered, features.tempered.shape[2]
        own_odds = self.graph_start.log_odds(features.components)
        start = softmax(features.neighbour_mean(self.smoothed_odds, own_odds) / _GRAPH_TEMPERATURE)
        estimates = [
            tempered.mean(axis=1),
            softmax(2 * np.log(tempered + 0.1 / classes).mean(axis=1)),
            self.party_weights @ tempered,
            softmax(self.discriminant.log_odds(features.components) / _DISCRIMINANT_TEMPERATURE),
            self.mixture.predict(features),
            _propagate(features, self.propagated, start),
        ]
        logs: Floats = np.log(np.stack(estimates, axis=2) + _SMOOTHING / classes)
        return logs


@dataclass(frozen=True, eq=False)
class PreparedSample:
    """The sample, with everything that the fits of all folds have in common."""

    features: CaseFeatures
    pseudo_labels: Floats  # (cases, classes): each case's weight in each class, without labels
    smoothed_once: Floats  # the components, averaged over neighbours
    # These three count each case by its pseudo-labels.
    leading: _Points
    components: _Points
    smoothed_twice: _Points
    leading_in_full: _Points  # for self-training, in which every case counts fully


def prepare(sample: CaseFeatures) -> PreparedSample:
    """Do the part of fitting that needs no label."""
    pseudo_labels = _PSEUDO_LABELS * normalised(sample.tempered.mean(axis=1) + 1e-9, axis=0)
    counts = row_sum(pseudo_labels)
    in_full = np.full(counts.shape, 1 + _SMALLEST_MEMBERSHIP * pseudo_labels.shape[1])
    once = sample.neighbour_mean(sample.components, sample.components)
    twice = sample.neighbour_mean(once, sample.components)
    points = (_counted(values, counts) for values in (sample.leading, sample.components, twice))
    leading, components, smoothed = points
    in_self_training = _counted(sample.leading, in_full)
    return PreparedSample(
        sample, pseudo_labels, once, leading, components, smoothed, in_self_training
    )


def fit_base_models(
    prepared: PreparedSample, known: Ints, labels: Ints, weights: Floats
) -> BaseModels:
    """Return the base models fitted to the sample, using the `labels` of the cases at `known`.

    The labels' `weights` keep the classes' means unbiased if the labels were not picked at random.
    """
    sample, membership = prepared.features, prepared.pseudo_labels.copy()
    truth = np.eye(membership.shape[1])[labels]
    membership[known] += truth * weights[:, None]
    leading, components, twice = (
        points.counting_also(known, weights)
        for points in (prepared.leading, prepared.components, prepared.smoothed_twice)
    )

    mixture = _fit_mixture(leading, sample.hard_votes, membership, shrinkage=0.2)
    for _ in range(_SELF_TRAINING_ROUNDS):
        estimates = mixture.predict(sample)
        estimates[known] = truth
        prior = _class_totals(estimates) / len(estimates) + 1e-3
        estimates += _SMALLEST_MEMBERSHIP
        mixture = _fit_mixture(prepared.leading_in_full, sample.hard_votes, estimates, 0.05, prior)

    graph_start = _fit_discriminant(twice, membership, shrinkage=0.3)
    start = np.ascontiguousarray(softmax(graph_start.log_odds(twice.values) / _GRAPH_TEMPERATURE))
    propagated = start.copy()
    propagated[known] = truth
    for _ in range(_PROPAGATION_ROUNDS):
        propagated = _propagate(sample, propagated, start)
        propagated[known] = truth

    party_weights = _fit_party_weights(sample.tempered[known], truth)
    discriminant = _fit_discriminant(components, membership, shrinkage=0.15)
    smoothed_odds = np.ascontiguousarray(graph_start.log_odds(prepared.smoothed_once))
    return BaseModels(party_weights, discriminant, mixture, graph_start, smoothed_odds, propagated)


def _counted(values: Floats, counts: Floats) -> _Points:
    weighted = values * np.sqrt(counts)
    return _Points(values, weighted.T @ weighted)


def _class_totals(membership: Floats) -> Floats:
    totals: Floats = np.dot(np.ones(len(membership)), membership)  # several times as fast as a sum
    return totals


def _propagate(features: CaseFeatures, sample_estimates: Floats, own: Floats) -> Floats:
    return _OWN_WEIGHT * own + (1 - _OWN_WEIGHT) * features.neighbour_mean(sample_estimates, own)


def _fit_mixture(
    points: _Points,
    hard_votes: Floats,
    membership: Floats,
    shrinkage: float,
    prior: Floats | float = 1.0,
) -> _Mixture:
    clusters = _fit_discriminant(points, membership, shrinkage, prior)
    counts = np.tensordot(hard_votes, membership, (0, 0)) + 1 / membership.shape[1]
    return _Mixture(clusters, np.log(normalised(counts, axis=1)))


def _fit_discriminant(
    points: _Points, membership: Floats, shrinkage: float, prior: Floats | float = 1.0
) -> _Discriminant:
    """Fit LDA with shrinkage. `membership` (cases, classes) is each case's weight per class.

    A case's weights must sum to its count in `points`.
    """
    sizes, width = _class_totals(membership), points.values.shape[1]
    # Unlike the operator, `dot` lets other threads run even if its result is small.
    means = np.dot(membership.T, points.values) / sizes[:, None]
    scatter = (points.products - (means.T * sizes) @ means) / sizes.sum()
    ridge = (shrinkage * np.trace(scatter) + 1e-3) / max(width, 1)
    slopes = np.linalg.solve((1 - shrinkage) * scatter + ridge * np.eye(width), means.T)
    return _Discriminant(slopes, np.log(prior) - (means * slopes.T).sum(axis=1) / 2)


def _fit_party_weights(tempered: Floats, truth: Floats) -> Floats:
    """Return the parties' least-squares weights, shrunk towards equal weights."""
    cases, parties, _ = tempered.shape
    mean = tempered.mean(axis=1)
    deviations = (tempered - mean[:, None]).swapaxes(0, 1).reshape(parties, -1)
    gram = deviations @ deviations.T
    ridge = _EQUAL_WEIGHTS_PRIOR * np.trace(gram) / (parties * max(cases, 1)) + 1e-4
    shift = np.linalg.solve(gram + ridge * np.eye(parties), deviations @ (truth - mean).ravel())
    return normalised(np.maximum(1 / parties + shift, 0), axis=0)
