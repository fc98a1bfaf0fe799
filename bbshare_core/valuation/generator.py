"""Synthetic predictions, for trying out a deal before any real files exist."""

import numpy as np

from bbshare_core.arrays import MAX_SEED
from bbshare_core.errors import check_range
from bbshare_core.valuation.predictions import Predictions, check_size, make_predictions
from bbshare_core.valuation.votes import softmax

_SIGNAL = 5.0  # the true class's lead at skill 1, in standard deviations of the noise


def generate_predictions(
    parties: int = 5,
    cases: int = 2_000,
    classes: int = 6,
    skill: float = 0.6,
    specialisation: float = 0.6,
    confidence: float = 0.6,
    seed: int = 0,
) -> Predictions:
    """Return labelled synthetic predictions from parties of unequal skill.

    Three settings run from 0 to 1. `skill` sets how often the best party is right, where 0 is
    chance level; the weakest party has half that skill. `specialisation` reduces a party's skill
    outside its own range of classes. `confidence` sharpens the probabilities without changing any
    vote.
    """
    check_size(parties, cases, classes, "generator")
    check_range("seed", seed, 0, MAX_SEED)
    settings = {"skill": skill, "specialisation": specialisation, "confidence": confidence}
    for name, value in settings.items():
        check_range(name, value, 0, 1)
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=cases)
    values = rng.standard_normal((parties, cases, classes))
    for party, strength in enumerate(np.linspace(0.5, 1, parties)):
        first = party * classes // parties
        last = max(first, (party + 1) * classes // parties - 1)
        familiarity = np.where((labels >= first) & (labels <= last), 1, 1 - specialisation)
        logits = values[party]
        logits[np.arange(cases), labels] += _SIGNAL * skill * strength * familiarity
        logits = (logits - logits.max(axis=1, keepdims=True)) * 0.3 * 30**confidence
        values[party] = softmax(logits)
    return make_predictions(values, labels)
