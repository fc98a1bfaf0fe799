"""Arithmetic on probabilities: scaling and blending them, their votes, and the votes' accuracy.

A vote goes to the most probable class. Where several classes tie it is split equally among them,
so no result depends on the order of classes.
"""

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints

TIE = 1e-12  # values this close count as equal


def is_top(values: Floats) -> Bools:
    """Return which entries of `values` are the largest along the last axis, counting ties."""
    top: Bools = values >= values.max(axis=-1, keepdims=True) - TIE
    return top


def normalised(values: Floats | Bools, axis: int) -> Floats:
    """Return `values` scaled to sum to 1 along `axis`."""
    scaled: Floats = values / values.sum(axis=axis, keepdims=True)
    return scaled


def softmax(logits: Floats) -> Floats:
    """Return the probabilities that `logits` stand for, along the last axis."""
    return normalised(np.exp(logits - logits.max(axis=-1, keepdims=True)), axis=-1)


def sigmoid(logits: Floats) -> Floats:
    """Return the probability that each of the log-odds in `logits` stands for."""
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances


def blend(weights: Floats, probabilities: Floats) -> Floats:
    """Return the ensemble's probabilities (cases, classes) under `weights` (parties, cases)."""
    rows: Floats = np.einsum("pc,pck->ck", weights, probabilities)
    return rows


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
