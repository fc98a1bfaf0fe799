"""Votes, and the accuracy that follows from them.

A vote goes to the most probable class. Where several classes tie it is split equally among them,
so no result depends on the order of classes.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints

TIE = 1e-12  # values this close count as equal


def is_top(values: Floats, axis: int = -1) -> Bools:
    """Return which entries of `values` are the largest along `axis`, counting ties."""
    top: Bools = values >= values.max(axis=axis, keepdims=True) - TIE
    return top


def normalised(values: Floats | Bools, axis: int) -> Floats:
    """Return `values` scaled to sum to 1 along `axis`."""
    scaled: Floats = values / values.sum(axis=axis, keepdims=True)
    return scaled


def votes(probabilities: Floats) -> Floats:
    """Return each row's vote, split equally among its top classes. The shape is unchanged."""
    return normalised(is_top(probabilities), axis=-1)


def on_label(values: Floats, labels: Ints) -> Floats:
    """Return the entry of `values` (..., cases, classes) at each case's label: (..., cases)."""
    return values[..., np.arange(len(labels)), labels]


def hits(probabilities: Floats, labels: Ints) -> Floats:
    """Return the fraction of each vote that went to the label: (..., cases).

    `probabilities` is (..., cases, classes). The mean of the result over the cases is the accuracy.
    """
    top = is_top(probabilities)
    right: Floats = top[..., np.arange(len(labels)), labels] / top.sum(axis=-1)
    return right
