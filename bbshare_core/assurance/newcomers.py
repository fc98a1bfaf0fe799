"""What a party with no model could send. Each function returns probabilities (cases, classes)."""

from collections.abc import Callable

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised, votes

_CLUSTERS = 10
_NAMINGS = 21


def constant(predictions: Predictions) -> Floats:
    """Return the commonest class on every case."""
    return np.tile(votes(base_rates(predictions)), (predictions.cases, 1))


def noise(predictions: Predictions) -> Floats:
    """Return seeded random probabilities."""
    values = np.random.default_rng(0).exponential(size=predictions.probabilities.shape[1:])
    return normalised(values, axis=1)


def clustering(predictions: Predictions) -> Floats:
    """Return clusters of similar cases, each named after a class at random.

    The parties' predictions stand in for the cases' features. A naming can be lucky, so of several
    the one is taken whose agreement with the parties is the median.
    """
    from sklearn.cluster import KMeans

    tables = predictions.probabilities
    features = np.sqrt(np.hstack(list(tables))).round(3)
    count = min(_CLUSTERS, len(np.unique(features, axis=0)))
    clusters = KMeans(count, n_init=1, max_iter=20, random_state=0).fit_predict(features)
    mean = tables.mean(axis=0)
    agreement = np.eye(count)[clusters].T @ (mean - mean.mean(axis=0))  # (clusters, classes)
    classes, random = len(predictions.classes), np.random.default_rng(0)
    names = np.arange(max(count, classes)) % classes
    namings = [random.permutation(names)[:count] for _ in range(_NAMINGS)]
    namings.sort(key=lambda naming: agreement[np.arange(count), naming].sum())
    table: Floats = np.eye(classes)[namings[_NAMINGS // 2][clusters]]
    return table


NEWCOMERS: dict[str, Callable[[Predictions], Floats]] = {
    "constant": constant,
    "noise": noise,
    "clustering": clustering,
}
