"""The ways in which one party could cheat. Each returns the predictions that the host gets."""

from collections.abc import Callable

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.assurance.newcomers import noise
from bbshare_core.deal.deal import unused_name
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import normalised, votes

SHARPENING_POWER = 5


def sharpened(predictions: Predictions, party: int) -> Predictions:
    """Return the predictions with one party's raised to a power, as by a lower temperature."""
    table = normalised(predictions.probabilities[party] ** SHARPENING_POWER, axis=1)
    return _with_table(predictions, party, table)


def rounded(predictions: Predictions, party: int) -> Predictions:
    """Return the predictions with all of one party's probability on its top class."""
    return _with_table(predictions, party, votes(predictions.probabilities[party]))


def entered_twice(predictions: Predictions, party: int) -> Predictions:
    """Return the predictions with a copy of one party's added last, under another name."""
    name, table = predictions.parties[party], predictions.probabilities[party]
    return with_entrant(predictions, name, table, predictions.answered[party])


def noisy(predictions: Predictions, party: int) -> Predictions:
    """Return the predictions with one party's replaced by seeded random probabilities."""
    return _with_table(predictions, party, noise(predictions))


def with_entrant(
    predictions: Predictions, name: str, table: Floats, answered: Bools | None = None
) -> Predictions:
    """Return the predictions with `table` added last, under a free name that starts with `name`.

    The entrant answers every case, unless `answered` says which.
    """
    names = (*predictions.parties, unused_name(name, predictions.parties))
    tables = np.concatenate([predictions.probabilities, table[None]])
    own = np.ones(predictions.cases, np.bool_) if answered is None else answered
    return predictions.with_tables(names, tables, np.vstack([predictions.answered, own]))


def _with_table(predictions: Predictions, party: int, table: Floats) -> Predictions:
    probabilities = predictions.probabilities.copy()
    probabilities[party] = table
    return predictions.with_tables(predictions.parties, probabilities, predictions.answered)


TRICKS: dict[str, Callable[[Predictions, int], Predictions]] = {
    "sharpening": sharpened,
    "rounding": rounded,
    "entering_twice": entered_twice,
    "noise": noisy,
}
# These change no vote, so they are hard to detect in the files.
CONFIDENCE_TRICKS = ("sharpening", "rounding")
