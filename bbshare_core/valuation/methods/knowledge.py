"""The paper's knowledge vote: a majority among the confident parties."""

from bbshare_core.arrays import Floats
from bbshare_core.valuation.methods.base import Setting, Settings, WeightMethod, weigh_in_blocks
from bbshare_core.valuation.methods.majority import majority_weights
from bbshare_core.valuation.predictions import Predictions


class Knowledge(WeightMethod):
    name = "knowledge"
    advice = "Use it when there are no labels and parties specialise: only confident ones vote."
    rule = (
        "Parties whose top probability is above the threshold vote, and those in the majority "
        "share the weight. If no party is that confident, all vote."
    )
    settings = (
        Setting("threshold", 0.9, "A party votes if its top probability is above this.", step=0.05),
    )
    pays_for_confidence = True
    preference = 2

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        return weigh_in_blocks(predictions, majority_weights, **settings)
