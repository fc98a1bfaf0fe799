"""One party compares its own predictions from before and after it trained on its reward."""

from dataclasses import dataclass

from bbshare_core.errors import InputError
from bbshare_core.retraining.curves import CurvePoint
from bbshare_core.retraining.intervals import Interval, gain_interval, score_interval
from bbshare_core.retraining.yardstick import Yardstick, yardstick_of
from bbshare_core.simulation.scores import score_model
from bbshare_core.valuation.measures import Measure
from bbshare_core.valuation.predictions import Predictions


@dataclass(frozen=True)
class OwnComparison:
    """Two models' scores on the same labelled cases."""

    before: Interval
    result: CurvePoint  # its rows are the labelled cases
    yardstick: Yardstick


def compare_own(predictions: Predictions, measure: Measure) -> OwnComparison:
    """Compare the two tables of `predictions`, before and after, case by case."""
    known = predictions.labelled
    if predictions.label_count < 2:
        raise InputError("labels", "fewer than 2 cases have one.", "Give the true labels.")
    labels = predictions.labels[known]
    yardstick = yardstick_of(labels, predictions.classes)
    yardstick.require(measure)
    before, after = ([score_model(table[known], labels)] for table in predictions.probabilities)
    gain = gain_interval(measure, after, before, labels)
    result = CurvePoint(rows=len(labels), after=score_interval(measure, after), gain=gain)
    return OwnComparison(score_interval(measure, before), result, yardstick)
