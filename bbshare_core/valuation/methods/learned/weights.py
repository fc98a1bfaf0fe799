"""The `learned` method: each case is shared among the parties that probably got it right.

    credit[i, x, y] = party i's vote for y ÷ all votes for y;  an equal split where nobody votes y
    beta[i, x]      = Σ_y q(y | x) credit[i, x, y]

On a labelled case q is the label; elsewhere it is estimated from all parties' predictions. Credit
depends only on votes, so a party gains almost nothing by sharpening its probabilities.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints, blocks
from bbshare_core.parallel import in_parallel
from bbshare_core.valuation.methods.base import BLOCK_SIZE, AccuracyKind, Settings, WeightMethod
from bbshare_core.valuation.methods.learned.posterior import estimate_posterior
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import blend, hits, is_top, normalised, row_max, votes

_MARGIN = 0.05  # the lead that the best class must have, as a fraction of its largest possible lead


class Learned(WeightMethod):
    name = "learned"
    advice = "Use it when some labels are known: it learns whom to trust, and pays correct votes."
    rule = (
        "The parties that voted for the true label share the weight, or all do if none did. On an "
        "unlabelled case, each class counts by its probability, estimated from the labelled cases."
    )
    needs_labels = True
    accuracy_kind: AccuracyKind = "cross-validated"
    preference = 1

    def weights(self, predictions: Predictions, settings: Settings) -> Floats:
        probabilities, labelled = predictions.probabilities, predictions.labelled
        labels, answered = predictions.labels[labelled], predictions.answered[:, labelled]
        if labelled.all():
            return _label_credit(probabilities, answered, labels)
        weights = np.empty(probabilities.shape[:2])
        weights[:, ~labelled] = _estimated_weights(predictions, np.flatnonzero(~labelled))
        weights[:, labelled] = _label_credit(probabilities[:, labelled], answered, labels)
        return weights

    def validation_weights(self, predictions: Predictions) -> tuple[Ints, Floats]:
        """If there are very many labelled cases, an even sample of them bounds the cost."""
        validated = estimate_posterior(predictions).validated
        return validated, _estimated_weights(predictions, validated)

    def labels_wanted(self, predictions: Predictions) -> int:
        return max(20, 2 * len(predictions.classes))


def _label_credit(probabilities: Floats, answered: Bools, labels: Ints) -> Floats:
    return _credit(np.array([hits(table, labels) for table in probabilities]) * answered, answered)


def _credit(cast: Floats, answered: Bools) -> Floats:
    """Return each party's fraction of the votes `cast` (parties, ...).

    Without votes, it is an equal split among those that `answered`.
    """
    total, equal = cast.sum(axis=0), normalised(answered, axis=0) + np.zeros(cast.shape)
    credit: Floats = np.divide(cast, total, out=equal, where=total > 0)
    return credit


def _estimated_weights(predictions: Predictions, cases: Ints) -> Floats:
    probabilities, q = predictions.probabilities, estimate_posterior(predictions).probabilities

    def credit(part: Ints) -> Floats:
        answered = np.ascontiguousarray(predictions.answered[:, part])
        return _expected_credit(probabilities.take(part, axis=1), answered, q.take(part, axis=0))

    parts = [cases[block] for block in blocks(len(cases), BLOCK_SIZE // probabilities[:, 0].size)]
    return np.hstack(in_parallel(credit, parts))


def _expected_credit(probabilities: Floats, answered: Bools, posterior: Floats) -> Floats:
    """Return the expected credit, with q moved just far enough for its best class to win.

    Without the move, an overconfident party could outweigh q in the ensemble. A class can only be
    made to win if some party, or the plain mean of the parties, votes for it.
    """
    cast = votes(probabilities) * answered[..., None]
    credit = _credit(cast, answered[..., None])
    can_win = (cast.sum(axis=0) > 0) | is_top(probabilities.mean(axis=0))
    best = is_top(np.where(can_win, posterior, -1.0))
    expected = np.einsum("pck,ck->pc", credit, posterior)
    if_certain = np.einsum("pck,ck->pc", credit, normalised(best, axis=1))

    def lead(weights: Floats) -> Floats:
        """Return how far the best class is ahead of each class: (cases, classes)."""
        rows = blend(weights, probabilities)
        ahead: Floats = row_max(np.where(best, rows, 0)) - rows
        return ahead

    now, at_most = lead(expected), lead(if_certain)
    shortfall = np.maximum(_MARGIN * at_most - now, 0)
    move = row_max(np.minimum(shortfall / np.maximum(at_most - now, 1e-4), 1))[:, 0]
    weights: Floats = expected + move * (if_certain - expected)
    return weights
