"""Each method's ensemble weights beta (parties, cases): not negative, summing to 1 over parties.

Arrays named `probabilities` are (parties, cases, classes).
"""

from collections.abc import Callable

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.errors import InputError
from bbshare_core.valuation.methods.choice import NEED_LABELS, Method
from bbshare_core.valuation.methods.learned.weights import learned_weights
from bbshare_core.valuation.methods.regulariser import regularised_weights
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import TIE, is_top, normalised, on_label, votes

_BLOCK = 500_000  # probabilities handled at once, which bounds the temporaries


def ensemble_weights(predictions: Predictions, method: Method) -> Floats:
    if method.name in NEED_LABELS and not predictions.label_count:
        raise InputError(
            f"method '{method.name}'",
            "it needs true labels, and no case has one.",
            "Add labels, or choose a method that needs none, such as 'knowledge'.",
        )
    probabilities = predictions.probabilities
    match method.name:
        case "average":
            return np.full(probabilities.shape[:2], 1 / len(probabilities))
        case "majority":
            return _by_block(probabilities, lambda block: _vote(block, threshold=0.0))
        case "knowledge":
            return _by_block(probabilities, lambda block: _vote(block, method.threshold))
        case "mwu":
            return _by_block(probabilities, lambda block: _mwu(block, int(method.rounds)))
        case "learned":
            return learned_weights(predictions)
        case _:
            return _optimal(predictions, method)


def _by_block(probabilities: Floats, weigh: Callable[[Floats], Floats]) -> Floats:
    parties, cases, classes = probabilities.shape
    step = max(1, _BLOCK // (parties * classes))
    blocks = [weigh(probabilities[:, start : start + step]) for start in range(0, cases, step)]
    return np.concatenate(blocks, axis=1)


def _vote(probabilities: Floats, threshold: float) -> Floats:
    """Majority among the parties surer than `threshold`; among all on a case where none is."""
    sure: Bools = probabilities.max(axis=2) > threshold + TIE
    voters = (sure | ~sure.any(axis=0))[:, :, None]
    cast = votes(probabilities) * voters
    most_votes = is_top(cast.sum(axis=0))
    winners = is_top(np.where(most_votes, (probabilities * voters).sum(axis=0), -1.0))
    return normalised((cast * winners).sum(axis=2), axis=0)


def _mwu(probabilities: Floats, rounds: int) -> Floats:
    """Multiplicative weights. The paper omits the normalisation of each round."""
    weights = np.full(probabilities.shape[:2], 1 / len(probabilities))
    for _ in range(rounds):
        gap = probabilities - np.einsum("pc,pck->ck", weights, probabilities)
        distance = np.sqrt(np.einsum("pck,pck->pc", gap, gap)) + 1e-12
        weights = normalised(-np.log(normalised(distance, axis=0)), axis=0)
    return weights


def _optimal(predictions: Predictions, method: Method) -> Floats:
    """The L1 error is 2(1 − Σ beta_i h_i[y]), so the best weights go to the largest h_i[y]."""
    labelled = predictions.labelled
    on_truth = on_label(predictions.probabilities, predictions.labels)[:, labelled]
    if method.regulariser:
        known = regularised_weights(
            predictions.probabilities[:, labelled], on_truth, method.regulariser
        )
    else:
        known = normalised(on_truth >= on_truth.max(axis=0) - method.tolerance - TIE, axis=0)
    weights = np.repeat(known.mean(axis=1, keepdims=True), predictions.cases, axis=1)
    weights[:, labelled] = known
    return weights
