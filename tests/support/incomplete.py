"""Predictions with chosen labels, or with unanswered cases."""

import numpy as np

from bbshare_core.arrays import Bools
from bbshare_core.valuation.predictions import Predictions


def with_chosen_labels(predictions: Predictions, count: int, seed: int) -> Predictions:
    """The same predictions with about `count` labels, mostly where the parties are unsure."""
    mean = predictions.probabilities.mean(axis=0)
    doubt = (mean * (1 - mean)).sum(axis=1)
    chances = np.minimum(count * (0.9 * doubt / doubt.sum() + 0.1 / len(doubt)), 1)
    picked = np.random.default_rng(seed).random(len(chances)) < chances
    return predictions.with_labels(np.where(picked, predictions.labels, -1), chances)


def with_gaps(predictions: Predictions, party: int, answered: Bools) -> Predictions:
    """The same predictions, in which `party` has only `answered` some cases."""
    everyone = predictions.answered.copy()
    everyone[party] = answered
    return predictions.with_tables(predictions.parties, predictions.probabilities.copy(), everyone)
