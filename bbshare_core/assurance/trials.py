"""The costly part of an audit: the shares again, with one party cheating or gone.

Nothing here depends on the price or the payments, so moving a slider repeats none of it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Floats, read_only
from bbshare_core.assurance.breakdown import rival_methods
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.progress import Progress, unwatched
from bbshare_core.assurance.quality import Quality, quality
from bbshare_core.sharing.ensemble import Ensemble, weigh
from bbshare_core.sharing.predictions import Predictions

MOST_PROBABILITIES = 3_000_000  # a larger deal is audited on a sample of its cases
_LEAST_CASES = 200


@dataclass(frozen=True, eq=False)
class Trial:
    """What the files of one party could do. Each `Floats` is the shares of all who then enter."""

    tricks: Mapping[tuple[str, str], Floats]  # by method and trick
    shares_without: Floats | None  # None where only one party would be left
    quality_without: Quality | None


@cached(LRUCache(4), key=lambda predictions: predictions.digest, lock=Lock())
def audited_cases(predictions: Predictions) -> Predictions:
    """All cases, or a seeded sample in which labelled ones, being scarce, may fill half."""
    room = max(_LEAST_CASES, MOST_PROBABILITIES // predictions.probabilities[:, 0].size)
    if predictions.cases <= room:
        return predictions
    order = np.random.default_rng(0).permutation(predictions.cases)
    known = order[predictions.labelled[order]][: room // 2]
    kept = np.sort(np.concatenate([known, order[~np.isin(order, known)][: room - len(known)]]))
    return replace(
        predictions,
        probabilities=read_only(predictions.probabilities.take(kept, axis=1)),
        labels=read_only(predictions.labels[kept]),
        case_ids=tuple(predictions.case_ids[case] for case in kept.tolist()),
    )


def _key(ensemble: Ensemble, party: int, progress: Progress = unwatched) -> object:
    return ensemble.predictions.digest, ensemble.method, party


@cached(LRUCache(1_000), key=_key, lock=Lock())
def trial(ensemble: Ensemble, party: int, progress: Progress = unwatched) -> Trial:
    predictions, tricks = ensemble.predictions, {}
    for done, (name, trick) in enumerate(TRICKS.items(), 1):
        sent = trick(predictions, party)
        for method in rival_methods(ensemble):
            tricks[method.name, name] = weigh(sent, method).shares
        progress(done / (len(TRICKS) + 1))
    if len(predictions.parties) == 2:
        return Trial(tricks, None, None)
    rest = replace(
        predictions,
        probabilities=read_only(np.delete(predictions.probabilities, party, axis=0)),
        parties=predictions.parties[:party] + predictions.parties[party + 1 :],
    )
    without = weigh(rest, ensemble.method)
    return Trial(tricks, without.shares, quality(without))
