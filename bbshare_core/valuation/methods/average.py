"""The plain mean of all parties' predictions."""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.methods.base import Settings, WeightMethod
from bbshare_core.valuation.predictions import Predictions


class Average(WeightMethod):
    name = "average"
    advice = "Use it when the models are about equally good: everyone gets the same share."
    rule = "Every party gets the same weight."
    gives_equal_shares = True
    preference = 5  # last, because it pays a party the same whatever that party sends

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        parties = len(predictions.parties)
        return np.full((parties, predictions.cases), 1 / parties)
