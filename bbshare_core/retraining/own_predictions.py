"""One party compares its own predictions from before and after it trained on its reward."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.errors import InputError
from bbshare_core.retraining.curves import CurvePoint
from bbshare_core.retraining.intervals import Interval, gain_interval, score_interval, weighted_gain
from bbshare_core.retraining.yardstick import Yardstick, yardstick_of
from bbshare_core.simulation.scores import score_model
from bbshare_core.valuation.label_weights import labelled_cases
from bbshare_core.valuation.measures import Measure
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scoring import score_of


@dataclass(frozen=True)
class OwnComparison:
    """Two models' scores on the same labelled cases."""

    before: Interval
    result: CurvePoint  # its rows are the labelled cases
    yardstick: Yardstick


def compare_own(predictions: Predictions, measure: Measure) -> OwnComparison:
    """Compare the two tables of `predictions`, before and after, on the cases that both answer."""
    known = labelled_cases(predictions, np.flatnonzero(predictions.answered.all(axis=0)))
    labels, tables = known.labels, predictions.probabilities[:, known.cases]
    if len(labels) < 2:
        cases = "cases that both files answer" if predictions.is_partial else "cases"
        raise InputError("labels", f"fewer than 2 {cases} have one.", "Give the true labels.")
    yardstick = yardstick_of(labels, predictions.classes, known.weights)
    yardstick.require(measure)
    if known.weights is None:
        old, new = ([score_model(table, labels)] for table in tables)
        before, after = score_interval(measure, old), score_interval(measure, new)
        gain = gain_interval(measure, new, old, labels)
    else:
        scores = (score_of(measure, table, labels, known.weights) for table in tables)
        before, after = (Interval(value=s.score, low=s.low, high=s.high) for s in scores)
        gain = weighted_gain(measure, tables[1], tables[0], known)
    return OwnComparison(before, CurvePoint(rows=len(labels), after=after, gain=gain), yardstick)
