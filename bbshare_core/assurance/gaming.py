"""What a party could send in place of its honest predictions."""

from dataclasses import replace

from bbshare_core.arrays import Floats, read_only
from bbshare_core.sharing.predictions import Predictions
from bbshare_core.sharing.votes import votes


def rounded(predictions: Predictions, party: int) -> Predictions:
    """The party gives all of its probability to its vote."""
    return _sending(predictions, party, votes(predictions.probabilities[party]))


def _sending(predictions: Predictions, party: int, table: Floats) -> Predictions:
    probabilities = predictions.probabilities.copy()
    probabilities[party] = table
    return replace(predictions, probabilities=read_only(probabilities))
