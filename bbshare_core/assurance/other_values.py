"""Other ways to divide a game's worth, for comparison with Shapley's. They never affect payments.

A game is an array of 2ⁿ worths, indexed by bitmask as in `bbshare_core.shapley`.
"""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.shapley import coalitions

_SLACK = 1e-10  # the least core can be a single point, which rounding would miss


def banzhaf_values(worths: Floats) -> Floats:
    """Return what each player adds to a group, on average over all groups of the others."""
    members = coalitions(len(worths).bit_length() - 1)
    values: Floats = worths @ np.where(members, 2, -2) / len(worths)
    return values


def least_core(worths: Floats) -> Floats:
    """Return the division under which the group that would gain most by leaving gains least.

    Of several such divisions it is the most equal one, in the sense of least squares.
    """
    from scipy.optimize import linprog, nnls

    players = len(worths).bit_length() - 1
    if players == 1:
        return worths[1:]
    groups, everyone = coalitions(players)[1:-1].astype(np.float64), np.ones((1, players))
    # The variables are the players' amounts, and then the largest gain from leaving.
    gain = linprog(
        np.append(np.zeros(players), 1),
        -np.column_stack([groups, np.ones(len(groups))]),
        -worths[1:-1],
        np.append(everyone, 0)[None],
        worths[-1:],
        bounds=(None, None),
    )
    assert gain.x is not None  # every game has a least core
    reached = float((worths[1:-1] - groups @ gain.x[:-1]).max())
    # The shortest x with sums @ x ≥ floors, by Lawson and Hanson's least-distance method.
    sums = np.vstack([groups, everyone, -everyone])
    floors = np.append(worths[1:-1] - reached, [worths[-1], -worths[-1]]) - _SLACK
    matrix, target = np.column_stack([sums, floors]).T, np.eye(players + 1)[-1]
    residual = matrix @ nnls(matrix, target)[0] - target
    amounts: Floats = -residual[:-1] / residual[-1]
    return amounts
