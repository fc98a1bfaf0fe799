"""Votes, and the accuracy that follows from them.

A vote goes to the most probable class. Where several classes tie it is split equally among them,
so no result depends on the order of classes.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints

TIE = 1e-12


def is_top(values: Floats, axis: int = -1) -> Bools:
    """Which entries tie for the largest along `axis`."""
    top: Bools = values >= values.max(axis=axis, keepdims=True) - TIE
    return top


def normalised(values: Floats | Bools, axis: int) -> Floats:
    """`values` scaled to sum to 1 along `axis`."""
    scaled: Floats = values / values.sum(axis=axis, keepdims=True)
    return scaled


def votes(probabilities: Floats) -> Floats:
    """Each row's one vote, spread over the classes; the shape is kept."""
    return normalised(is_top(probabilities), axis=-1)


def on_label(values: Floats, labels: Ints) -> Floats:
    """The entries of `values` (..., cases, classes) for each case's label: (..., cases)."""
    return values[..., np.arange(len(labels)), labels]


def hits(probabilities: Floats, labels: Ints) -> Floats:
    """The part of each vote that went to the label: (..., cases). Its mean is the accuracy."""
    top = is_top(probabilities)
    right: Floats = top[..., np.arange(len(labels)), labels] / top.sum(axis=-1)
    return right
