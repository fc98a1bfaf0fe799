"""The weights with the lowest error on each labelled case.

The L1 error is 2(1 − Σ beta_i h_i[y]), so the best weights go to the largest h_i[y].
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.label_weights import LabelledCases, standing_for_the_rest
from bbshare_core.valuation.methods.base import Setting, Settings, WeightMethod
from bbshare_core.valuation.methods.regulariser import regularised_weights
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import TIE, normalised, on_label

_ROUNDS = 200
_EVEN_START = 1e-6  # gives an even strength to a party that answered no labelled case


class Optimal(WeightMethod):
    name = "optimal"
    advice = "Use it as a best case with all labels: the most confident correct party is paid."
    rule = (
        "The parties that gave the true label the highest probability share the weight. An "
        "unlabelled case gets the mean weights of the labelled ones."
    )
    settings = (
        Setting(
            "tolerance",
            0.01,
            "Parties this close to the highest probability for the label share the case. It has "
            "no effect while the regulariser is above 0.",
        ),
        Setting("regulariser", 0.0, "Above 0, similar parties get similar weights.", maximum=None),
    )
    needs_labels = True
    pays_for_confidence = True

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        known, probabilities = standing_for_the_rest(predictions), predictions.probabilities
        answered = predictions.answered[:, known.cases]
        on_truth = on_label(probabilities, predictions.labels)[:, known.cases]
        if strength := settings["regulariser"]:
            best = regularised_weights(probabilities[:, known.cases], on_truth, strength, answered)
        else:
            highest = on_truth.max(axis=0, where=answered, initial=0)
            best = normalised(
                answered & (on_truth >= highest - settings["tolerance"] - TIE), axis=0
            )
        weights = _mean_weights(predictions, known, best)
        weights[:, known.cases] = best
        return weights

    def is_slow(self, settings: Settings) -> bool:
        return settings["regulariser"] > 0

    def settings_in_effect(self, settings: Settings) -> Settings:
        name = "regulariser" if settings["regulariser"] else "tolerance"
        return {name: settings[name]}


def _mean_weights(predictions: Predictions, known: LabelledCases, best: Floats) -> Floats:
    """Return the weights (parties, cases) that repeat each party's mean of `best` on `known` cases.

    With partial answers, each party gets a strength, and a case is split in proportion to the
    strengths of those that answered it. They are fitted so that the labelled cases would keep the
    means of `best` (Luce's model, by Zermelo's iteration). A case that a party answered alone thus
    earns it nothing on the others.
    """
    if not predictions.is_partial:
        return np.repeat(known.mean(best)[:, None], predictions.cases, axis=1)
    answered, strengths = predictions.answered[:, known.cases], np.ones(len(best))
    won = known.mean(best) + _EVEN_START
    for _ in range(_ROUNDS):
        strengths = won / (known.mean(answered / (strengths @ answered)) + _EVEN_START)
    return normalised(predictions.answered * strengths[:, None], axis=0)
