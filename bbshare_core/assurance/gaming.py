"""What a party could send in place of its honest predictions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Floats, read_only
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised, votes

SHARPENING_POWER = 5


def sharpened(predictions: Predictions, party: int) -> Predictions:
    """The party raises its probabilities to a power, as a lower softmax temperature would."""
    table = normalised(predictions.probabilities[party] ** SHARPENING_POWER, axis=1)
    return _sending(predictions, party, table)


def rounded(predictions: Predictions, party: int) -> Predictions:
    """The party gives all of its probability to its vote."""
    return _sending(predictions, party, votes(predictions.probabilities[party]))


def entered_twice(predictions: Predictions, party: int) -> Predictions:
    """The party sends its predictions again under another name, which comes last."""
    alias = alias_of(predictions.parties, party)
    tables = np.concatenate([predictions.probabilities, predictions.probabilities[[party]]])
    return replace(
        predictions, probabilities=read_only(tables), parties=(*predictions.parties, alias)
    )


def alias_of(parties: tuple[str, ...], party: int) -> str:
    alias = parties[party]
    while alias in parties:
        alias += " (again)"
    return alias


def noisy(predictions: Predictions, party: int) -> Predictions:
    """The party has no model, and sends seeded random probabilities."""
    noise = np.random.default_rng(0).exponential(size=predictions.probabilities.shape[1:])
    return _sending(predictions, party, normalised(noise, axis=1))


def _sending(predictions: Predictions, party: int, table: Floats) -> Predictions:
    probabilities = predictions.probabilities.copy()
    probabilities[party] = table
    return replace(predictions, probabilities=read_only(probabilities))


TRICKS: dict[str, Callable[[Predictions, int], Predictions]] = {
    "sharpening": sharpened,
    "rounding": rounded,
    "entering_twice": entered_twice,
    "noise": noisy,
}
# They change no vote, so that nothing in the files gives them away.
CONFIDENCE_TRICKS = ("sharpening", "rounding")
