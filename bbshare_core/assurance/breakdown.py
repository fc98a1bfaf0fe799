"""The shares broken down by class and by method."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.progress import Progress
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.votes import votes


def shares_by_class(ensemble: Ensemble) -> Floats:
    """Return each party's share within each class: (parties, classes).

    Under a method with weights it is the mean weight on the class's cases. A case counts towards
    its label or, if it has none, towards the class that the ensemble predicts. A class without any
    case gets NaN.
    """
    if ensemble.weights is None:
        assert ensemble.details
        return ensemble.details.by_class
    predictions = ensemble.predictions
    known = np.flatnonzero(predictions.labelled)
    membership = votes(ensemble.probabilities)
    membership[known] = 0
    membership[known, predictions.labels[known]] = 1
    sums, sizes = ensemble.weights @ membership, membership.sum(axis=0)
    means: Floats = np.divide(sums, sizes, out=np.full(sums.shape, np.nan), where=sizes > 0)
    return means


def comparable_methods(ensemble: Ensemble) -> tuple[Method, ...]:
    """Return every method that can run on the ensemble's predictions, with the same settings."""
    names = usable_methods(ensemble.predictions)
    return tuple(replace(ensemble.method, name=name) for name in names)


def ensembles_by_method(ensemble: Ensemble, progress: Progress) -> Iterator[Ensemble]:
    """Yield the ensemble of the same predictions under each of `comparable_methods`."""
    methods = comparable_methods(ensemble)
    for done, method in enumerate(methods):
        progress(done / len(methods))
        yield combine(ensemble.predictions, method)
