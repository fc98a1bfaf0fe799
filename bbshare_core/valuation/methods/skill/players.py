"""Who plays the game: constants do not, and a party plays together with its copies.

Entering one model twice would otherwise earn its owner a larger share.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats
from bbshare_core.valuation.methods.skill.ranks import (
    class_scores,
    midranks,
    overlaps,
    rank_covariances,
)
from bbshare_core.valuation.votes import is_top

_SLACK = 1e-4  # of a copy's variance, for arithmetic that parts or swaps nearly equal scores
_FEWEST_APART = 4  # cases off its commonest score; fewer may follow another's order by chance
_FEWEST_OTHER_VOTES, _SAME_CONFIDENCE = 20, 0.95

Team = tuple[int, ...]  # positions of parties; the first one's predictions stand for all


def form_teams(probabilities: Floats, ranks: Floats) -> list[Team]:
    """Return the parties that are not constant, each with its copies.

    A copy's scores are a monotone function of the original's, ties allowed. Exactly then does the
    covariance of their ranks equal the variance of the copy's. A copy joins one original only, so
    a coarse party that fits two models does not tie them together. A copy may answer fewer
    cases than its original, but no others.
    """
    covariances = rank_covariances(ranks)
    variances = covariances.diagonal()
    copies = covariances >= (1 - _SLACK) * variances[:, None]  # [copy, original]
    shared = overlaps(ranks[0])
    within = shared == shared.diagonal()[:, None]
    copies &= within
    for copy, original in np.argwhere(within & ~within.T).tolist():
        copies[copy, original] = _copies_part(ranks[..., copy], ranks[..., original])
    apart = np.array([_cases_apart(ranks[..., party]) for party in range(len(variances))])
    copies &= (apart >= _FEWEST_APART)[:, None] | copies.T
    if probabilities.shape[2] > 2:
        copies |= within & _rounded_copies(probabilities, np.isfinite(ranks[0]).T)
    # Originals come first: they have the fewest ties. The other keys only make the order unique.
    keys = probabilities.max(axis=2).mean(axis=1), -covariances.sum(axis=1), -variances
    teams: list[list[int]] = []
    for party in np.lexsort(np.round(keys, 12)).tolist():
        if apart[party]:
            if own := next((team for team in teams if copies[party, team[0]]), None):
                own.append(party)
            else:
                teams.append([party])
    return [tuple(team) for team in teams]


def _cases_apart(ranks: Floats) -> int:
    """Return how many scores in `ranks` (classes, cases) differ from their class's median."""
    ranks = ranks[:, np.isfinite(ranks[0])]
    return int((ranks != np.median(ranks, axis=1, keepdims=True)).sum()) if ranks.size else 0


def _copies_part(copy: Floats, original: Floats) -> bool:
    """Return whether `copy` follows `original` on the cases that it answered: (classes, cases)."""
    own = np.isfinite(copy[0])
    return bool(own.any()) and all(
        (ours - 0.5) @ (midranks(theirs[own]) - 0.5) >= (1 - _SLACK) * ((ours - 0.5) ** 2).sum()
        for ours, theirs in zip(copy[:, own], original, strict=True)
    )


def _rounded_copies(probabilities: Floats, answered: Bools) -> Bools:
    """Return which party is a rounded copy of which, among more than two classes.

    There, rounding disturbs the order of the scores a little. But it never changes a vote, except
    to a tie, and it leaves the surest cases the surest.
    """
    parties, _, classes = probabilities.shape
    tops = np.array([is_top(table) for table in probabilities]) & answered[..., None]
    shared = np.zeros((parties, parties))
    for k in range(classes):
        cast = tops[..., k].astype(np.float64)
        shared += cast @ cast.T
    varied = answered.sum(axis=1) - tops.sum(axis=1).max(axis=1) >= _FEWEST_OTHER_VOTES
    same_votes = (shared == shared.diagonal()) & varied[:, None]
    sureness = np.full(answered.shape, np.nan)
    for own, table, cases in zip(sureness, probabilities, answered, strict=True):
        own[cases] = midranks(class_scores(table[cases]).max(axis=1))
    covariances = rank_covariances(sureness.T[None])
    copies: Bools = same_votes & (covariances >= _SAME_CONFIDENCE * covariances.diagonal()[:, None])
    return copies
