"""Rounding a flow of money to whole minor units, so that its totals are rounded well too.

A flow is (parties, parties), in minor units, and the row pays the column. Ties depend on the order
of the parties, so give them sorted by name.
"""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from bbshare_core.arrays import Bools, Floats, Ints

_WHOLE = 1e-6  # an amount this close to a whole number of units is that number
# What it costs to round an amount, a payment and a net payoff to the farther whole number.
_WEIGHTS = (1.0, 10.0, 100.0)
_BEYOND = 1e4  # times that, for each unit beyond both neighbouring whole numbers


def round_payments(flow: Floats) -> Ints:
    """Round each party's payment, and divide it among the payees by largest remainders."""
    units = np.floor(flow).astype(np.int64)
    for row, remainders in zip(units, np.round(flow - units, 6), strict=True):
        missing = int(np.floor(remainders.sum() + 0.5 + 1e-4))
        row[np.argsort(-remainders, kind="stable")[:missing]] += 1
    return units


# Every package of an export needs the same rounding.
@cached(LRUCache(8), lambda *arrays: tuple(array.tobytes() for array in arrays), lock=Lock())
def round_net_payoffs(flow: Floats, most_paid: Floats, least_net: Floats, even: Bools) -> Ints:
    """Round every amount, payment and net payoff up or down, as closely as the limits allow.

    The limits are whole or infinite, and the parties marked `even` get a net payoff of exactly 0.
    The result is that of `round_payments` wherever this already meets the conditions.
    """
    units = round_payments(flow)
    net, error = _net(units), _net(units - flow)
    fits = (units.sum(axis=1) <= most_paid) & (net >= least_net) & (np.abs(error) < 1 - _WHOLE)
    if fits.all() and not net[even].any():
        return units
    least = np.concatenate([np.zeros(len(flow)), np.where(even, 0, least_net)])
    most = np.concatenate([most_paid, np.where(even, 0, np.inf)])
    return _closest(flow, least, most)


def _net(flow: np.ndarray) -> np.ndarray:
    return np.asarray(flow.sum(axis=0) - flow.sum(axis=1))


def _closest(flow: Floats, least: Floats, most: Floats) -> Ints:
    """Return the cheapest rounding whose payments, and then net payoffs, lie within the limits.

    This is a minimum-cost flow, so the linear programme has a whole solution, and one that rounds
    everything up or down exists whenever the exact totals are within the limits. The programme
    sees only what is added to the amounts' whole parts, which keeps large amounts exact.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    units = np.floor(flow + _WHOLE).astype(np.int64)
    cells, parties = flow.nonzero(), sparse.eye_array(len(flow), format="csc")
    pays, receives = (parties[:, ends] for ends in cells)
    totals = sparse.vstack([pays, receives - pays], format="csr")
    fractions = (flow - units)[cells]
    exact = np.concatenate([fractions, totals @ fractions])
    whole = np.concatenate([units[cells], units.sum(axis=1), _net(units)])
    least = np.concatenate([np.zeros(len(fractions)), least]) - whole
    most = np.concatenate([np.full(len(fractions), np.inf), most]) - whole

    # Each quantity is `low`, plus a step of 0 or 1, plus an excess, minus a shortfall.
    low = np.clip(np.floor(exact + _WHOLE), least, most)
    step = np.clip(np.ceil(exact - _WHOLE), low, np.minimum(low + 1, most)) - low
    weights = np.repeat(_WEIGHTS, [len(fractions), len(flow), len(flow)])
    ties = 1e-3 * (np.sqrt(np.arange(len(exact)) + 0.5) % 1)  # so that no solver has a choice
    costs = [weights * (1 - 2 * (exact - low)), _BEYOND * weights, _BEYOND * weights]
    room = np.concatenate([step, most - low - step, low - least]).clip(max=_BEYOND)
    balance = sparse.hstack([totals, -sparse.eye_array(2 * len(flow))])
    solution = milp(
        (np.array(costs) + ties).ravel(),
        constraints=LinearConstraint(
            sparse.hstack([balance, balance, -balance], format="csc"),
            -balance @ low,
            -balance @ low,
        ),
        bounds=Bounds(0, room),
    )
    steps, excess, shortfall = np.asarray(solution.x).reshape(3, -1)
    units[cells] += np.rint(low + steps + excess - shortfall)[: len(fractions)].astype(np.int64)
    return units
