"""The quick search for neighbours agrees with comparing every pair in double precision."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from bbshare_core.valuation.methods.learned.neighbours import nearest_neighbours
from bbshare_core.valuation.votes import row_max

RANDOM = np.random.default_rng(0)


def cloud(count, spread=1.0, centres=1):
    middles = np.random.default_rng(1).uniform(-0.2, 0.2, (centres, 6))
    points = middles[RANDOM.integers(centres, size=count)]
    return points + spread * RANDOM.uniform(-0.2, 0.2, (count, 6))


def plain_weights(points, sample):
    distances = cdist(points, sample, "sqeuclidean") / 2
    ordered, last = np.sort(distances, axis=1), min(14, len(sample) - 1)
    closeness = (ordered[:, [last]] - np.maximum(distances, ordered[:, [min(1, last)]])).clip(0)
    return closeness / (closeness.sum(axis=1, keepdims=True) + 1e-4)


@pytest.mark.parametrize(
    "sample",
    [
        pytest.param(cloud(1_003), id="spread out"),
        pytest.param(cloud(900, 0, centres=8), id="many equal cases"),
        pytest.param(cloud(900, 1e-3, centres=55), id="closer than single precision tells"),
        pytest.param(np.vstack([cloud(500), cloud(300, 0, centres=4)]), id="some crowded"),
        *(pytest.param(cloud(count), id=f"{count} cases") for count in (1, 2, 15, 21, 224, 225)),
    ],
)
def test_neighbours_and_weights_are_exact(sample):
    points = np.vstack([sample[::3], cloud(150)])
    neighbours, weights = nearest_neighbours(points, sample)
    found = np.zeros((len(points), len(sample)))
    np.add.at(found, (np.arange(len(points))[:, None], neighbours), weights)
    np.testing.assert_allclose(found, plain_weights(points, sample), atol=1e-11)


@pytest.mark.parametrize("shape", [(5, 3), (400, 1), (400, 2), (3, 400, 10), (400, 30)])
def test_the_quick_maximum_of_rows_is_numpys(shape):
    values = RANDOM.normal(size=shape)
    np.testing.assert_array_equal(row_max(values), values.max(axis=-1, keepdims=True))
