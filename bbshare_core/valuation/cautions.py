"""Warnings for when a method that pays for votes or confidence gives misleading shares."""

from collections.abc import Iterator

import numpy as np

from bbshare_core.errors import listing
from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import RARE, base_rates
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.scores import vote_fractions
from bbshare_core.valuation.signal import MIN_CASES, parties_without_skill
from bbshare_core.valuation.votes import normalised

_PAID = 0.005  # a smaller share counts as nothing
_NEAR_EQUAL = 0.75  # the smallest share as a fraction of the largest


@cached_by_digest(64)
def cautions(ensemble: Ensemble) -> tuple[str, ...]:
    """Return one warning if these shares mislead where those of `skill` would not, or none."""
    skill, predictions = METHODS["skill"], ensemble.predictions
    if ensemble.method.definition is skill or predictions.cases < MIN_CASES:
        return ()
    remedy = "The method 'skill' pays only for what predictions explain"
    if lacking := skill.lacks(predictions):
        remedy += f"; it needs {lacking}"
    faults = [*_faults(ensemble)]
    return (". ".join([*faults, remedy]) + ".",) if faults else ()


def _faults(ensemble: Ensemble) -> Iterator[str]:
    predictions, shares, method = ensemble.predictions, ensemble.shares, ensemble.method
    unskilled = parties_without_skill(predictions)
    if paid := [party for party in unskilled if shares[party] >= _PAID]:
        yield (
            f"'{method.name}' gives {shares[paid].sum():.1%} of the shares to "
            f"{listing(predictions.parties[party] for party in paid)}, whose predictions show no "
            "skill"
        )
    rest, rates = np.delete(shares, unskilled), base_rates(predictions)
    finding = "The shares are nearly equal"
    if predictions.is_partial:
        finding = "The shares mostly follow how many cases each party answered,"
        few = np.flatnonzero(predictions.answered.sum(axis=1) < MIN_CASES).tolist()
        equal = normalised(predictions.answered, axis=0).mean(axis=1)
        rest = np.delete(shares / equal, [*unskilled, *few])
    if method.definition.gives_equal_shares or len(rest) < 2 or rates.max() <= 1 - RARE:
        return
    common = int(rates.argmax())
    alike = float(np.average(vote_fractions(predictions)[:, common], weights=predictions.coverage))
    if alike > 1 - RARE and rest.min() >= _NEAR_EQUAL * rest.max():
        yield (
            f"{finding} because {alike:.0%} of all votes go to the common class, "
            f"'{predictions.classes[common]}', so '{method.name}' pays good and poor models alike"
        )
