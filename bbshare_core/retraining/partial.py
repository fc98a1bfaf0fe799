"""Which parties that answered only some cases can be scored, and what their figures refer to."""

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.errors import counted
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.predictions import Predictions

MIN_CASES = 20
MIN_LABELS = 10  # or all of the deal's, if it has fewer


def can_be_scored(predictions: Predictions, cases: Ints, measure: Measure = ACCURACY) -> bool:
    """Return whether the `cases` that a party answered are enough to measure its gain."""
    labels = predictions.labels[cases[predictions.labelled[cases]]]
    if len(cases) < MIN_CASES or len(labels) < min(MIN_LABELS, predictions.label_count):
        return False
    return measure is ACCURACY or not len(labels) or len(np.unique(labels)) > 1


def scored_notes(predictions: Predictions, scored: dict[int, Ints]) -> tuple[str, ...]:
    """Return a note on the cases that score each partial party, given by its position."""
    parts = [
        f"{predictions.parties[party]} answered {len(cases):,}, with "
        f"{counted(int(predictions.labelled[cases].sum()), 'label')}"
        for party, cases in scored.items()
        if predictions.coverage[party] < 1
    ]
    return (f"Of the scored cases, {'; '.join(parts)}.",) if parts else ()
