"""Predictions with only some of their labels."""

from collections.abc import Iterable

import numpy as np

from bbshare_core.valuation.predictions import Predictions, make_predictions
from bbshare_core.valuation.sheet import choose_cases


def with_labels(predictions: Predictions, count: int, seed: int) -> Predictions:
    """The same predictions with only `count` labels, drawn at random."""
    labels = predictions.labels.copy()
    labels[np.random.default_rng(seed).permutation(len(labels))[count:]] = -1
    return make_predictions(predictions.probabilities, labels)


def with_sheets(full: Predictions, counts: Iterable[int], seed: int) -> Predictions:
    """The same predictions with only the labels that sheets of these lengths ask for in turn."""
    labels, chances = np.full(full.cases, -1), np.full(full.cases, np.nan)
    predictions = full.with_labels(None, None)
    for count in counts:
        sheet = choose_cases(predictions, count, seed)
        labels[sheet.cases], chances[sheet.cases] = full.labels[sheet.cases], sheet.chances
        predictions = full.with_labels(labels, chances)
    return predictions
