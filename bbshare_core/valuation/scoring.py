"""The parties' own scores, and comparisons between two sets of predictions."""

from math import sqrt

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.label_weights import labelled_answers, labelled_cases
from bbshare_core.valuation.measures import (
    Measure,
    base_rates,
)
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.score_interval import Z95 as Z95
from bbshare_core.valuation.score_interval import Score as Score
from bbshare_core.valuation.score_interval import score_of as score_of
from bbshare_core.valuation.score_interval import wilson_interval as wilson_interval


@cached_by_digest(64)
def scores_alone(predictions: Predictions, measure: Measure) -> tuple[Score, ...]:
    """Return each party's score on the labelled cases that it answered; nothing without labels."""
    if not predictions.label_count:
        return ()
    scores = []
    for party, table in enumerate(predictions.probabilities):
        own = labelled_answers(predictions, party)
        scores.append(score_of(measure, table[own.cases], own.labels, own.weights))
    return tuple(scores)


def best_alone(predictions: Predictions, measure: Measure) -> int | None:
    """Return the position of the party with the best score, or None if no score is known.

    A party that answered a few cases may score well by luck, so with partial answers the worse
    ends of the intervals are compared.
    """
    scores = scores_alone(predictions, measure)
    signed = [measure.sign * each.score for each in scores]
    if predictions.is_partial:
        signed = [min(measure.sign * each.low, measure.sign * each.high) for each in scores]
    return int(np.nanargmax(signed)) if np.isfinite(signed).any() else None


def base_rate_score(predictions: Predictions, measure: Measure) -> float:
    """Return the score of always predicting the labels' base rates. Labels are required."""
    known, rates = labelled_cases(predictions), base_rates(predictions)
    rows = np.broadcast_to(rates, (len(known.cases), len(rates)))
    return measure.score(rows, known.labels, known.weights)


def lead_interval(measure: Measure, scores: Floats, rival: Floats) -> tuple[float, float]:
    """Return by how much one set of case scores is better than another, and the 95% margin.

    The two are paired by case, which needs far fewer labels than comparing their intervals.
    """
    lead = measure.sign * (scores - rival)
    lead = lead[~np.isnan(lead)]
    if not len(lead):
        return np.nan, np.nan
    return float(lead.mean()), Z95 * float(lead.std()) / sqrt(len(lead))
