"""Multiplicative weight updates. The paper omits the normalisation in each round."""

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.valuation.methods.base import Setting, Settings, WeightMethod, weigh_in_blocks
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import blend, normalised


class MultiplicativeWeights(WeightMethod):
    name = "mwu"
    advice = "Use it when there are no labels and a few outliers: parties near the consensus gain."
    rule = "Weights start equal. In each round, parties far from the ensemble lose weight."
    settings = (Setting("rounds", 10, "How many times the weights are updated.", 1, 20, step=1),)
    preference = 4

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        return weigh_in_blocks(predictions, _updated_weights, **settings)


def _updated_weights(probabilities: Floats, answered: Bools, rounds: float) -> Floats:
    weights = normalised(answered, axis=0)
    alone = answered & (answered.sum(axis=0) == 1)
    for _ in range(int(rounds)):
        gap = probabilities - blend(weights, probabilities)
        distance = np.sqrt(np.einsum("pck,pck->pc", gap, gap)) + 1e-12
        parts = normalised(distance * answered, axis=0)
        weights = normalised(alone - np.log(np.where(answered, parts, 1)), axis=0)
    return weights
