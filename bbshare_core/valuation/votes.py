"""Arithmetic on probabilities: scaling and blending them, their votes, and the votes' accuracy.

A vote goes to the most probable class. Where several classes tie it is split equally among them,
so no result depends on the order of classes.
"""

from functools import reduce

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints

TIE = 1e-12  # values this close count as equal
_SHORT_ROW, _MANY_ROWS = 24, 300


def row_max(values: Floats) -> Floats:
    """Return the largest of `values` along the last axis, which is kept with length 1."""
    width = values.shape[-1]
    if not 1 < width <= _SHORT_ROW or values.size < _MANY_ROWS * width or np.isfortran(values):
        largest: Floats = values.max(axis=-1, keepdims=True)
        return largest
    # NumPy has a fixed cost for each row, so many short rows are quicker column by column.
    columns: list[Floats] = list(np.moveaxis(values, -1, 0))
    largest = reduce(np.maximum, columns)
    return largest[..., None]


def row_sum(values: Floats) -> Floats:
    """Return the sum of `values` along the last axis, which is kept. On short rows it is quick."""
    total: Floats = np.einsum("...k->...", values)
    return total[..., None]


def is_top(values: Floats) -> Bools:
    """Return which entries of `values` are the largest along the last axis, counting ties."""
    top: Bools = values >= row_max(values) - TIE
    return top


def normalised(values: Floats | Bools, axis: int) -> Floats:
    """Return `values` scaled to sum to 1 along `axis`."""
    in_rows = axis % values.ndim == values.ndim - 1
    floats = np.asarray(values, np.float64)
    scaled: Floats = floats / (row_sum(floats) if in_rows else floats.sum(axis, keepdims=True))
    return scaled


def softmax(logits: Floats) -> Floats:
    """Return the probabilities that `logits` stand for, along the last axis."""
    chances = logits - row_max(logits)
    np.exp(chances, out=chances)
    chances /= row_sum(chances)
    return chances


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
    cast = is_top(probabilities).astype(np.float64)
    cast /= row_sum(cast)
    return cast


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
