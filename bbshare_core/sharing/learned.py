"""The `learned` method: each case is shared among the parties that probably got it right.

    credit[i, x, y] = party i's vote for y ÷ all votes for y;  1/n where nobody votes y
    beta[i, x]      = Σ_y q(y | x) credit[i, x, y]

On a labelled case q is the label; elsewhere it is estimated from all parties' predictions. Credit
reads votes only, so sharper probabilities buy almost nothing.
"""

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.sharing.learned_beliefs import estimate_beliefs
from bbshare_core.sharing.predictions import Predictions
from bbshare_core.sharing.votes import hits, votes


def learned_weights(predictions: Predictions) -> Floats:
    """(parties, cases). Where every case is labelled, nothing needs to be estimated."""
    probabilities, labelled = predictions.probabilities, predictions.labelled
    if labelled.all():
        return _label_credit(probabilities, predictions.labels)
    weights = _expected_credit(probabilities, estimate_beliefs(predictions))
    weights[:, labelled] = _label_credit(probabilities[:, labelled], predictions.labels[labelled])
    return weights


def held_out_weights(predictions: Predictions) -> Floats:
    """The weights that each labelled case would get without its label: (parties, labelled)."""
    labelled = predictions.labelled
    beliefs = estimate_beliefs(predictions)[labelled]
    return _expected_credit(predictions.probabilities[:, labelled], beliefs)


def _label_credit(probabilities: Floats, labels: Ints) -> Floats:
    right = np.array([hits(table, labels) for table in probabilities])
    total = right.sum(axis=0)
    credit: Floats = np.divide(
        right, total, out=np.full(right.shape, 1 / len(right)), where=total > 0
    )
    return credit


def _expected_credit(probabilities: Floats, beliefs: Floats) -> Floats:
    """Party by party, which keeps the temporaries to the size of one party's table."""
    total = np.zeros(beliefs.shape)
    for table in probabilities:
        total += votes(table)
    worth = np.divide(beliefs, total, out=np.zeros(beliefs.shape), where=total > 0)
    unclaimed = (beliefs * (total == 0)).sum(axis=1) / len(probabilities)
    return np.array([(votes(table) * worth).sum(axis=1) + unclaimed for table in probabilities])
