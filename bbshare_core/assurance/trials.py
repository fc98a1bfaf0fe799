"""The expensive part of an audit: the shares recomputed with one party cheating or absent.

Nothing here depends on the price or the payments, so moving a slider repeats none of it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Floats, read_only
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.progress import Progress
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble, weigh
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import Predictions

MAX_AUDITED_PROBABILITIES = 3_000_000  # a larger deal is audited on a sample of its cases
_MIN_CASES = 200

# The shares of all entrants, by the names of the method and the trick.
TrickShares = Mapping[tuple[str, str], Floats]


@cached_by_digest(4)
def audit_sample(predictions: Predictions) -> Predictions:
    """Return the predictions on all cases, or on a seeded sample if the deal is too large.

    Labelled cases are scarce, so they are taken first, up to half of the sample.
    """
    size = max(_MIN_CASES, MAX_AUDITED_PROBABILITIES // predictions.probabilities[:, 0].size)
    if predictions.cases <= size:
        return predictions
    order = np.random.default_rng(0).permutation(predictions.cases)
    known = order[predictions.labelled[order]][: size // 2]
    kept = np.sort(np.concatenate([known, order[~np.isin(order, known)][: size - len(known)]]))
    return predictions.on_cases(kept)


@cached_by_digest(1_000)
def trick_shares(
    predictions: Predictions, methods: tuple[Method, ...], party: int, progress: Progress
) -> TrickShares:
    """Return the shares under each of `methods` when one party tries each trick."""
    shares = {}
    for done, (name, trick) in enumerate(TRICKS.items(), 1):
        sent = trick(predictions, party)
        for method in methods:
            shares[method.name, name] = weigh(sent, method).shares
        progress(done / len(TRICKS))
    return shares


@cached_by_digest(1_000)
def result_without(ensemble: Ensemble, party: int) -> tuple[Floats, Quality | None]:
    """Return the other parties' shares and their ensemble's accuracy when `party` leaves."""
    predictions = ensemble.predictions
    tables = read_only(np.delete(predictions.probabilities, party, axis=0))
    names = predictions.parties[:party] + predictions.parties[party + 1 :]
    without = weigh(replace(predictions, probabilities=tables, parties=names), ensemble.method)
    return without.shares, quality(without)
