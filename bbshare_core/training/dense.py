"""The fast path for one fully connected network on one CPU core.

At this size autograd, a DataLoader and an `Optimizer` cost as much as the arithmetic, so the
backward pass is written out. Most of the remaining time goes into the first layer's two matrix
products. Where most inputs are 0, as in MNIST, those products skip the zeros.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.progress import Progress
from bbshare_core.simulation.tasks import Task
from bbshare_core.training.model import Adam, initial_parameters, layers_of, parts_of, scaled

_SPARSE_BELOW = 0.3  # the fraction of inputs that are not 0
_SPARSE_FROM = 256  # features
CHUNK_BATCHES = 16  # batches prepared at once: few enough to stay in the processor's cache

Product = Callable[[Tensor], Tensor]
# A batch of inputs X, as the maps W → XW and G → XᵀG, and its targets.
Batch = tuple[Product, Product, Tensor]


def fit_dense(
    dataset: Dataset, task: Task, progress: Progress
) -> Iterator[tuple[int, list[Tensor]]]:
    """Yield (0, the parameters) at each of the task's stops, as `fit_stacked` would."""
    parameters = initial_parameters(task)
    gradient = torch.zeros_like(parameters)
    parts = parts_of(task.network, parameters)
    layers, gradients = layers_of(parts), layers_of(parts_of(task.network, gradient))
    (first, first_biases), (first_gradient, first_bias_gradient) = layers[0], gradients[0]
    backwards = [(layers[i][0].T, *gradients[i]) for i in range(len(layers) - 1, 0, -1)]
    adam = Adam([parameters], task.network.rate)
    make_batches = _sparse_batches if is_sparse(dataset, task) else _dense_batches
    batches = islice(make_batches(dataset, task), task.stops[-1])
    for step, (times, transposed_times, targets) in enumerate(batches, 1):
        values, hidden = times(first).add_(first_biases), []
        for weights, biases in layers[1:]:
            hidden.append(values.relu_())
            values = torch.addmm(biases, values, weights)
        # The gradient of −Σ targets · log softmax, averaged over the batch.
        error = values.softmax(1).mul_(targets.sum(1, keepdim=True)).sub_(targets)
        error.div_(len(targets))
        for transposed, weight_gradient, bias_gradient in backwards:
            below = hidden.pop()
            torch.mm(below.T, error, out=weight_gradient)
            torch.sum(error, 0, out=bias_gradient)
            error = torch.mm(error, transposed).mul_(below.sign_())
        first_gradient.copy_(transposed_times(error))
        torch.sum(error, 0, out=first_bias_gradient)
        adam.step([gradient])
        progress(step / task.stops[-1])
        if step in task.stops:
            yield 0, parts


def is_sparse(dataset: Dataset, task: Task) -> bool:
    """Return whether the task's inputs are wide and mostly 0, which suits sparse products."""
    sample = dataset.inputs[task.rows[:: 1 + len(task.rows) // 500]]
    mostly_zero = not dataset.shift and np.count_nonzero(sample) < _SPARSE_BELOW * sample.size
    return bool(mostly_zero and sample.shape[1] >= _SPARSE_FROM)


def _dense_batches(dataset: Dataset, task: Task) -> Iterator[Batch]:
    stored = torch.from_numpy(dataset.inputs[task.rows])
    targets = torch.from_numpy(task.targets(dataset.labels))
    for order in task.orders():
        for rows in torch.from_numpy(order).split_with_sizes(_sizes(len(order), task)):
            inputs = scaled(dataset, stored.index_select(0, rows))
            yield inputs.mm, inputs.T.mm, targets.index_select(0, rows)


def _sparse_batches(dataset: Dataset, task: Task) -> Iterator[Batch]:
    from scipy.sparse import csr_array

    inputs = dataset.inputs[task.rows]
    size, features = task.network.batch, inputs.shape[1]
    places = np.flatnonzero(inputs != 0)
    values = inputs.ravel()[places] * np.float32(dataset.scale)
    ends = np.searchsorted(places, np.arange(len(inputs) + 1) * features).astype(np.int32)
    stored = csr_array((values, (places % features).astype(np.int32), ends), shape=inputs.shape)
    targets = torch.from_numpy(task.targets(dataset.labels))
    for order in task.orders():
        for start in range(0, len(order), size * CHUNK_BATCHES):
            rows = order[start : start + size * CHUNK_BATCHES]
            chunk, sizes = stored[rows], _sizes(len(rows), task)
            # Give each batch its own range of columns, so that one transposition serves them all.
            counts = np.diff(chunk.indptr[np.cumsum([0, *sizes])])
            batch_of = np.arange(len(sizes), dtype=np.int32).repeat(counts)
            apart = (chunk.data, chunk.indices + batch_of * features, chunk.indptr)
            columns = csr_array(apart, shape=(len(rows), len(sizes) * features)).tocsc()
            columns.indices -= batch_of * size
            wanted = targets.index_select(0, torch.from_numpy(rows)).split_with_sizes(sizes)
            for batch, batch_targets in enumerate(wanted):
                row_ends = chunk.indptr[batch * size : (batch + 1) * size + 1]
                column_ends = columns.indptr[batch * features : (batch + 1) * features + 1]
                yield (
                    _product(chunk.data, chunk.indices, row_ends),
                    _product(columns.data, columns.indices, column_ends),
                    batch_targets,
                )


def _product(values: np.ndarray, indices: np.ndarray, ends: np.ndarray) -> Product:
    """Return a function that multiplies by the compressed sparse rows between `ends`."""
    span = slice(ends[0], ends[-1])
    weights, picks, offsets = map(torch.from_numpy, (values[span], indices[span], ends - ends[0]))
    return lambda matrix: embedding_bag(
        picks, matrix, offsets, mode="sum", per_sample_weights=weights, include_last_offset=True
    )


def _sizes(rows: int, task: Task) -> list[int]:
    size = task.network.batch
    return [min(size, rows - start) for start in range(0, rows, size)]
