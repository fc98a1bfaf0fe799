"""Six opinions on a case's class, each good on a different kind of deal.

    mean          the mean of the tempered predictions: for similar models
    product       their geometric mean: for models that err independently
    trusted       a mean with one fitted weight a party: for unequal models
    discriminant  linear discriminant analysis (LDA) of the predictions: for specialists
    mixture       LDA self-trained on the unlabelled cases: for classes that form round clusters
    graph         LDA and labels, spread over nearest neighbours: for clusters of any shape

The first two use no label.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.methods.learned.features import Features, softmax
from bbshare_core.valuation.votes import normalised

_GUESSED_CASES = 0.5  # a class; from the mean opinion, so that a class needs no label
_TRUST_PRIOR = 30  # cases' worth of belief that all parties are equally good
_SELF_TRAINING_ROUNDS = 6
_SPREADING_ROUNDS = 5
_OWN_PART = 0.1  # of a case's belief in each round of spreading
# LDA on few labels is too sure of itself, so its log-odds are divided by these.
_DISCRIMINANT_TEMPERATURE, _GRAPH_TEMPERATURE = 2, 3


@dataclass(frozen=True, eq=False)
class _Discriminant:
    slopes: Floats  # (features, classes)
    offsets: Floats  # (classes,)

    def __call__(self, features: Floats) -> Floats:
        """Log-odds (cases, classes)."""
        return features @ self.slopes + self.offsets


@dataclass(frozen=True, eq=False)
class _Mixture:
    """Normal clusters for probabilities, and Dawid and Skene's confusion tables for bare votes."""

    clusters: _Discriminant
    log_confusion: Floats  # (parties, votes, classes)

    def __call__(self, features: Features) -> Floats:
        from_votes = np.tensordot(features.bare_votes, self.log_confusion)
        return softmax(self.clusters(features.leading) + from_votes)


@dataclass(frozen=True, eq=False)
class Smoothed:
    """The panel's components, averaged over neighbours once and twice."""

    once: Floats
    twice: Floats


@dataclass(frozen=True, eq=False)
class Advisers:
    trust: Floats  # (parties,)
    discriminant: _Discriminant
    mixture: _Mixture
    smoothed: Smoothed
    graph_start: _Discriminant
    graph: Floats  # (panel, classes)

    def opinions(self, features: Features) -> Floats:
        """Class probabilities (cases, classes, opinions), in the order of the module's table."""
        tempered = features.tempered
        smoothed = features.among_neighbours(self.smoothed.once, features.components)
        return np.stack(
            [
                tempered.mean(axis=1),
                softmax(2 * np.log(tempered + 0.1 / tempered.shape[2]).mean(axis=1)),
                self.trust @ tempered,
                softmax(self.discriminant(features.components) / _DISCRIMINANT_TEMPERATURE),
                self.mixture(features),
                _spread(
                    features, self.graph, softmax(self.graph_start(smoothed) / _GRAPH_TEMPERATURE)
                ),
            ],
            axis=2,
        )


def smooth(panel: Features) -> Smoothed:
    once = panel.among_neighbours(panel.components, panel.components)
    return Smoothed(once, panel.among_neighbours(once, panel.components))


def fit_advisers(panel: Features, smoothed: Smoothed, known: Ints, labels: Ints) -> Advisers:
    """`known` holds the positions in the panel of the cases whose `labels` may be used."""
    mean = panel.tempered.mean(axis=1)
    truth = np.eye(mean.shape[1])[labels]
    membership = _GUESSED_CASES * normalised(mean + 1e-9, axis=0)
    membership[known] += truth
    unknown = np.setdiff1d(np.arange(len(mean)), known)
    unlabelled = panel.of(unknown)
    beliefs = np.empty(mean.shape)
    beliefs[known] = truth

    mixture = _mixture(panel, membership, shrinkage=0.2)
    for _ in range(_SELF_TRAINING_ROUNDS):
        beliefs[unknown] = mixture(unlabelled)
        mixture = _mixture(panel, beliefs + 1e-6, shrinkage=0.05, prior=beliefs.mean(axis=0) + 1e-3)

    graph_start = _discriminant(smoothed.twice, membership, shrinkage=0.3)
    beliefs[unknown] = start = softmax(graph_start(smoothed.twice[unknown]) / _GRAPH_TEMPERATURE)
    for _ in range(_SPREADING_ROUNDS):
        beliefs[unknown] = _spread(unlabelled, beliefs, start)

    return Advisers(
        _trust(panel.tempered[known], truth),
        _discriminant(panel.components, membership, shrinkage=0.15),
        mixture,
        smoothed,
        graph_start,
        beliefs,
    )


def _spread(features: Features, beliefs: Floats, own: Floats) -> Floats:
    return _OWN_PART * own + (1 - _OWN_PART) * features.among_neighbours(beliefs, own)


def _mixture(
    panel: Features, membership: Floats, shrinkage: float, prior: Floats | float = 1.0
) -> _Mixture:
    counts = np.tensordot(panel.bare_votes, membership, (0, 0)) + 1 / membership.shape[1]
    return _Mixture(
        _discriminant(panel.leading, membership, shrinkage, prior),
        np.log(normalised(counts, axis=1)),
    )


def _discriminant(
    features: Floats, membership: Floats, shrinkage: float, prior: Floats | float = 1.0
) -> _Discriminant:
    """`membership` (cases, classes) is each case's weight in each class."""
    sizes, width = membership.sum(axis=0), features.shape[1]
    means = membership.T @ features / sizes[:, None]
    weighted = features * np.sqrt(membership.sum(axis=1, keepdims=True))
    scatter = (weighted.T @ weighted - (means.T * sizes) @ means) / sizes.sum()
    ridge = (shrinkage * np.trace(scatter) + 1e-3) / max(width, 1)
    slopes = np.linalg.solve((1 - shrinkage) * scatter + ridge * np.eye(width), means.T)
    return _Discriminant(slopes, np.log(prior) - (means * slopes.T).sum(axis=1) / 2)


def _trust(tempered: Floats, truth: Floats) -> Floats:
    """Least-squares weights of the parties, pulled toward equal ones."""
    cases, parties, _ = tempered.shape
    mean = tempered.mean(axis=1)
    deviations = (tempered - mean[:, None]).swapaxes(0, 1).reshape(parties, -1)
    gram = deviations @ deviations.T
    ridge = _TRUST_PRIOR * np.trace(gram) / (parties * max(cases, 1)) + 1e-4
    shift = np.linalg.solve(gram + ridge * np.eye(parties), deviations @ (truth - mean).ravel())
    return normalised(np.maximum(1 / parties + shift, 0), axis=0)
