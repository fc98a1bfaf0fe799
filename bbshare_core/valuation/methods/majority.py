"""A majority vote on each case."""

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.valuation.methods.base import Settings, WeightMethod, weigh_in_blocks
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import TIE, is_top, normalised, row_max, votes


class Majority(WeightMethod):
    name = "majority"
    advice = "Use it when most parties know most classes: the side with the most votes is paid."
    rule = "The parties that voted for the class with the most votes share the weight."
    preference = 3

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        return weigh_in_blocks(predictions, majority_weights)


def majority_weights(probabilities: Floats, answered: Bools, threshold: float = 0.0) -> Floats:
    """Return the weights (parties, cases) of a vote among parties more confident than `threshold`.

    On a case where no party is that confident, all that `answered` it vote. A tie between classes
    goes to the one with the larger total probability.
    """
    confident: Bools = answered & (row_max(probabilities)[..., 0] > threshold + TIE)
    voters = (confident | answered & ~confident.any(axis=0))[:, :, None]
    cast = votes(probabilities) * voters
    most_votes = is_top(cast.sum(axis=0))
    winners = is_top(np.where(most_votes, (probabilities * voters).sum(axis=0), -1.0))
    return normalised((cast * winners).sum(axis=2), axis=0)
