"""The shares seen from other sides: class by class, and method by method."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.valuation.ensemble import Ensemble, combine
from bbshare_core.valuation.methods.choice import Method, usable_methods
from bbshare_core.valuation.votes import votes


def shares_by_class(ensemble: Ensemble) -> Floats:
    """Mean weights (parties, classes); NaN for a class without a case.

    A case counts for its label or, without one, for the class that the ensemble predicts.
    """
    predictions = ensemble.predictions
    known = np.flatnonzero(predictions.labelled)
    membership = votes(ensemble.probabilities)
    membership[known] = 0
    membership[known, predictions.labels[known]] = 1
    sums, sizes = ensemble.weights @ membership, membership.sum(axis=0)
    means: Floats = np.divide(sums, sizes, out=np.full(sums.shape, np.nan), where=sizes > 0)
    return means


def rival_methods(ensemble: Ensemble) -> list[Method]:
    """Every method that the labels allow, with the settings of the one in use."""
    return [replace(ensemble.method, name=name) for name in usable_methods(ensemble.predictions)]


def rival_ensembles(ensemble: Ensemble, progress: Progress = ignore_progress) -> Iterator[Ensemble]:
    methods = rival_methods(ensemble)
    for done, method in enumerate(methods):
        progress(done / len(methods))
        yield combine(ensemble.predictions, method)
