"""The plain mean of all parties' predictions."""

from bbshare_core.arrays import Floats
from bbshare_core.valuation.methods.base import Settings, WeightMethod
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised


class Average(WeightMethod):
    name = "average"
    advice = "Use it when the models are about equally good: everyone gets the same share."
    rule = "Every party gets the same weight."
    gives_equal_shares = True
    preference = 5  # last, because it pays a party the same whatever that party sends

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        return normalised(predictions.answered, axis=0)
