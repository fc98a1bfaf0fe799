"""Predictions with only some of their labels."""

import numpy as np

from bbshare_core.valuation.predictions import Predictions, make_predictions


def with_labels(predictions: Predictions, count: int, seed: int) -> Predictions:
    """The same predictions with only `count` labels, drawn at random."""
    labels = predictions.labels.copy()
    labels[np.random.default_rng(seed).permutation(len(labels))[count:]] = -1
    return make_predictions(predictions.probabilities, labels)
