"""The `learned` method: each case is shared among the parties that probably got it right.

    credit[i, x, y] = party i's vote for y ÷ all votes for y;  1/n where nobody votes y
    beta[i, x]      = Σ_y q(y | x) credit[i, x, y]

On a labelled case q is the label; elsewhere it is estimated from all parties' predictions. Credit
reads votes only, so sharper probabilities buy almost nothing.
"""

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.valuation.methods.base import AccuracyKind, EnsembleMethod, Settings
from bbshare_core.valuation.methods.learned.beliefs import estimate_beliefs
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.votes import hits, is_top, normalised, votes

_BLOCK = 500_000  # probabilities handled at once
_MARGIN = 0.05


class Learned(EnsembleMethod):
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
        labels = predictions.labels[labelled]
        if labelled.all():
            return _label_credit(probabilities, labels)
        weights = np.empty(probabilities.shape[:2])
        weights[:, ~labelled] = _estimated_weights(predictions, np.flatnonzero(~labelled))
        weights[:, labelled] = _label_credit(probabilities[:, labelled], labels)
        return weights

    def validation_weights(self, predictions: Predictions) -> tuple[Ints, Floats]:
        """If there are very many labelled cases, an even sample of them bounds the cost."""
        checked = estimate_beliefs(predictions).checked
        return checked, _estimated_weights(predictions, checked)

    def labels_wanted(self, predictions: Predictions) -> int:
        return max(20, 2 * len(predictions.classes))


def _label_credit(probabilities: Floats, labels: Ints) -> Floats:
    return _credit(np.array([hits(table, labels) for table in probabilities]))


def _credit(cast: Floats) -> Floats:
    """Each party's part of the votes `cast` (parties, ...)."""
    total = cast.sum(axis=0)
    credit: Floats = np.divide(cast, total, out=np.full(cast.shape, 1 / len(cast)), where=total > 0)
    return credit


def _estimated_weights(predictions: Predictions, cases: Ints) -> Floats:
    probabilities, beliefs = predictions.probabilities, estimate_beliefs(predictions).rows
    step = max(1, _BLOCK // probabilities[:, 0].size)
    blocks = [cases[start : start + step] for start in range(0, len(cases), step)]
    return np.hstack([_weigh(probabilities[:, block], beliefs[block]) for block in blocks])


def _weigh(probabilities: Floats, beliefs: Floats) -> Floats:
    """Expected credit, with q moved toward its best class just far enough for that class to win.

    Without the move, a loud party could outvote q in the weighted sum. Only a class that some party
    or their plain mean votes for can be made to win.
    """
    cast = votes(probabilities)
    credit = _credit(cast)
    within_reach = (cast.sum(axis=0) > 0) | is_top(probabilities.mean(axis=0))
    best = is_top(np.where(within_reach, beliefs, -1.0))
    hedged = np.einsum("pck,ck->pc", credit, beliefs)
    decided = np.einsum("pck,ck->pc", credit, normalised(best, axis=1))

    def lead(weights: Floats) -> Floats:
        """How far the best class is ahead of each class in the ensemble: (cases, classes)."""
        rows = np.einsum("pc,pck->ck", weights, probabilities)
        ahead: Floats = np.where(best, rows, 0).max(axis=1, keepdims=True) - rows
        return ahead

    now, at_most = lead(hedged), lead(decided)
    short = np.maximum(_MARGIN * at_most - now, 0)
    move = np.minimum(short / np.maximum(at_most - now, 1e-4), 1).max(axis=1)
    weights: Floats = hedged + move * (decided - hedged)
    return weights
