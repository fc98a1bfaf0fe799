"""The weights with the lowest error on each labelled case.

The L1 error is 2(1 − Σ beta_i h_i[y]), so the best weights go to the largest h_i[y].
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.valuation.methods.base import Setting, Settings, WeightMethod
from bbshare_core.valuation.methods.regulariser import regularised_weights
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import TIE, normalised, on_label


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
        probabilities, labelled = predictions.probabilities, predictions.labelled
        on_truth = on_label(probabilities, predictions.labels)[:, labelled]
        if strength := settings["regulariser"]:
            known = regularised_weights(probabilities[:, labelled], on_truth, strength)
        else:
            near_best = on_truth >= on_truth.max(axis=0) - settings["tolerance"] - TIE
            known = normalised(near_best, axis=0)
        weights = np.repeat(known.mean(axis=1, keepdims=True), predictions.cases, axis=1)
        weights[:, labelled] = known
        return weights

    def is_slow(self, settings: Settings) -> bool:
        return settings["regulariser"] > 0

    def settings_in_effect(self, settings: Settings) -> Settings:
        name = "regulariser" if settings["regulariser"] else "tolerance"
        return {name: settings[name]}
