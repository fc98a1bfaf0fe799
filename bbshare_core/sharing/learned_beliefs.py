"""q(y | x): what the parties' predictions say about each case's class."""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.sharing.predictions import Predictions
from bbshare_core.sharing.votes import normalised


@cached(LRUCache(16), key=lambda predictions: predictions.digest, lock=Lock())
def estimate_beliefs(predictions: Predictions) -> Floats:
    """(cases, classes). A labelled case's row is estimated without its own label."""
    probabilities, labelled = predictions.probabilities, predictions.labelled
    mean = probabilities.mean(axis=0)
    features = np.hstack([*np.log(probabilities + 1e-12), *probabilities])
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)
    known = features[labelled]
    targets = np.eye(len(predictions.classes))[predictions.labels[labelled]] - mean[labelled]
    inverse = np.linalg.inv(known.T @ known + 30 * np.eye(known.shape[1]))
    change = features @ (inverse @ known.T @ targets)
    leverage = ((known @ inverse) * known).sum(axis=1, keepdims=True)
    change[labelled] = (change[labelled] - leverage * targets) / (1 - leverage)
    return read_only(normalised(np.maximum(mean + change, 1e-3) ** 2, axis=1))
