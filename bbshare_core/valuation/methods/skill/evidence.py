"""What shows that players have skill: the labels, and their agreement on all cases.

A few labels of a rare class cannot tell a weak model from noise. The unlabelled cases can, because
real models put them in a somewhat similar order, whereas noise is unrelated to everyone.
"""

from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.valuation.methods.skill.ranks import overlaps, rank_covariances

LEVEL = 0.05  # at which the group's skill is tested
_NOISE_PASSES = 0.001  # how often noise passes either test for a say in the estimated labels
_FEWEST_SHARED = 200  # a partial player that shares fewer cases with each other cannot be tested


@dataclass(frozen=True, eq=False)
class Evidence:
    """Whether the labels show any skill, and who has a say in estimating the missing ones."""

    is_significant: bool
    has_say: Bools  # (players,); a player with a say is paid for its own echo, so noise has none


def weigh_evidence(ranks: Floats, labelled: Bools, outcomes: Floats) -> Evidence:
    """Test `ranks` (classes, cases, players) against `outcomes` (classes, labelled cases)."""
    shared = overlaps(ranks[0])
    related = _related(ranks, shared)
    known = np.nan_to_num(ranks[:, labelled], nan=0.5)
    consensus = known[..., related if related.any() else slice(None)].mean(axis=2)
    together = _chance_by_luck(consensus, outcomes)
    alone = np.array([_chance_by_luck(own, outcomes) for own in np.moveaxis(known, 2, 0)])
    # The consensus gets most of the level, and the players share the rest.
    stands_out = alone < 0.2 * LEVEL / len(alone)
    has_say = related | (alone < _NOISE_PASSES) if related.any() else stands_out
    most_shared = (shared - np.diag(shared.diagonal())).max(axis=1)
    has_say |= most_shared < np.minimum(shared.diagonal() / 2, _FEWEST_SHARED) * (len(shared) > 1)
    significant = bool(together < 0.8 * LEVEL or stands_out.any())
    return Evidence(significant, has_say if has_say.any() else ~has_say)


def _related(ranks: Floats, shared: Floats) -> Bools:
    """Return which players agree with some other more than chance allows on `shared` cases."""
    from scipy.special import ndtri

    players, own = len(shared), shared.diagonal()
    covariances = rank_covariances(ranks)
    spreads = np.sqrt(covariances.diagonal())
    correlations = covariances / np.outer(spreads, spreads) - np.eye(players)
    # A case's ranks for different classes are dependent, so they count as one observation.
    errors = (correlations * np.sqrt(np.outer(own, own) / np.maximum(shared, 1))).max(axis=1)
    related: Bools = errors > -ndtri(_NOISE_PASSES / players)
    return related


def _chance_by_luck(ranks: Floats, outcomes: Floats) -> float:
    """Return the chance that shuffled labels would be ranked as high as the true ones.

    Both are (classes, cases). With ties and a rare class the rank sum is skewed, so its tail is
    taken from the gamma distribution that has the same first three moments.
    """
    from scipy.special import gammaincc

    centred = ranks - ranks.mean(axis=1, keepdims=True)
    if len(ranks) == 1:
        centred, outcomes = np.vstack([-centred, centred]), np.vstack([1 - outcomes, outcomes])
    rates = outcomes.mean(axis=1)
    deviations = centred - rates @ centred
    variance = float((rates @ deviations**2).sum())
    if variance < 1e-12:
        return 1.0
    score = float((deviations * outcomes).sum()) / np.sqrt(variance)
    shape = 4 / max(float((rates @ deviations**3).sum()) / variance**1.5, 0.01) ** 2
    return float(gammaincc(shape, max(shape + score * np.sqrt(shape), 0)))
