"""Each case's nearest neighbours in the fitting sample.

A case is compared with the whole sample in single precision, which leaves a few candidates. Those
are compared in double precision, so the result is exact.
"""

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Bools, Floats, Ints, blocks

_NEIGHBOURS = 14
_CANDIDATES = 20  # a case with more, as among many equal votes, is compared with the whole sample
_GROUP = 16  # see `_candidates`
_BLOCK_CASES = 100  # cases whose distances are held in memory at once


def nearest_neighbours(points: Floats, sample: Floats) -> tuple[Ints, Floats]:
    """Return the positions in `sample` of each point's nearest neighbours, and their weights.

    All points lie in the unit ball. The weight falls to 0 at the farthest neighbour, so it does not
    matter how a tie there is broken.
    """
    last = min(_NEIGHBOURS, len(sample) - 1)
    # The product of a source and a target is half their squared distance, minus a constant.
    sources = np.column_stack([points, np.ones(len(points))])
    targets = np.column_stack([-sample, (sample**2).sum(axis=1) / 2])
    neighbours, distances = _nearest(sources, targets, last + 1)
    # A case in the sample is its own nearest neighbour, and must not outweigh the next.
    distances = np.maximum(distances, distances[:, [min(1, last)]])
    closeness = distances[:, -1:] - distances
    return neighbours, closeness / (closeness.sum(axis=1, keepdims=True) + 1e-4)


def _nearest(sources: Floats, targets: Floats, count: int) -> tuple[Ints, Floats]:
    """Return each source's `count` nearest targets, nearest first, and its products with them."""
    width = min(_CANDIDATES, len(targets))
    columns = np.zeros((len(sources), width), dtype=np.int64)
    products = np.full(columns.shape, np.inf)
    rough = np.pad(targets.T, ((0, 0), (0, -len(targets) % _GROUP))).astype(np.float32)
    rough[-1, len(targets) :] = 1e9  # the padding is far from everything
    for rows in blocks(len(sources), _BLOCK_CASES):
        block, found = sources[rows], columns[rows]
        filled = _candidates(block.astype(np.float32), rough, count, found)
        exact = (targets.take(found, axis=0) @ block[:, :, None])[:, :, 0]
        products[rows] = np.where(filled, exact, np.inf)
        if (crowded := ~filled[:, 0]).any():
            exact = block[crowded] @ targets.T
            found[crowded] = np.argpartition(exact, width - 1, axis=1)[:, :width]
            products[rows][crowded] = np.take_along_axis(exact, found[crowded], axis=1)
    order = np.argsort(products, axis=1)[:, :count]
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(products, order, axis=1)


def _candidates(
    sources: NDArray[np.float32], targets: NDArray[np.float32], count: int, found: Ints
) -> Bools:
    """Write into `found` the targets that may be among each source's nearest `count`.

    Return which of its cells were filled. A row stays empty if it has no room for them all.
    """
    products, groups = sources @ targets, targets.shape[1] // _GROUP
    if groups < count:
        return np.zeros(found.shape, dtype=np.bool_)
    # The minima of `count` groups are `count` products, so they bound the least ones from above.
    minima = products.reshape(len(products), _GROUP, groups).min(axis=1)
    rounding = 4 * (len(targets) + 2) * np.finfo(np.float32).eps
    is_near = products <= np.sort(minima, axis=1)[:, [count - 1]] + rounding
    cells = np.flatnonzero(is_near)
    sizes = np.diff(np.searchsorted(cells, np.arange(len(products) + 1) * products.shape[1]))
    fits = sizes <= found.shape[1]
    filled: Bools = np.arange(found.shape[1]) < (sizes * fits)[:, None]
    found[filled] = cells[np.repeat(fits, sizes)] % products.shape[1]
    return filled
