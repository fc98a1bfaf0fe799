"""Train several models of one network together, with the data kept on the device.

A GPU spends most of its time launching kernels, as a CPU does for a small network, so a stack costs
little more than one model. Each model still sees exactly the batches that it would see alone: a
short batch is padded with rows of weight 0, and a finished model leaves the stack.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from bbshare_core.arrays import Ints
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.progress import Progress
from bbshare_core.simulation.tasks import Task
from bbshare_core.training.model import Adam, initial_parameters, logits, parts_of, scaled

_PLANNED_STEPS = 64  # the batches of this many steps go to the device in one transfer


def fit_stacked(
    dataset: Dataset, inputs: Tensor, tasks: Sequence[Task], progress: Progress
) -> Iterator[tuple[int, list[Tensor]]]:
    """Yield (a task's position, its parameters) at each of its stops.

    `inputs` is `dataset.inputs` on the device. `tasks` share one network, and come longest first.
    """
    network, device = tasks[0].network, inputs.device
    parameters = torch.stack([initial_parameters(task) for task in tasks]).to(device)
    adam = Adam([part.contiguous() for part in parts_of(network, parameters)], network.rate)
    done, total = 0, sum(task.stops[-1] for task in tasks)
    # One table for all the tasks. Its first entry is the padding.
    padding = np.zeros((1, network.classes), np.float32)
    rows = torch.from_numpy(np.concatenate([[0], *(task.rows for task in tasks)])).to(device)
    table = np.concatenate([padding, *(task.targets(dataset.labels) for task in tasks)])
    targets = torch.from_numpy(table).to(device)
    active = len(tasks)
    for step, planned in enumerate(islice(_plan(tasks, device), tasks[0].stops[-1]), 1):
        entries = planned[:active]
        live = [part.detach().requires_grad_() for part in adam.parts]
        scores = logits(network, live, scaled(dataset, _pick(inputs, _pick(rows, entries))))
        batch_sizes = (entries > 0).sum(1)
        losses = -(_pick(targets, entries) * scores.log_softmax(2)).sum((1, 2)) / batch_sizes
        adam.step([part.contiguous() for part in torch.autograd.grad(losses.sum(), live)])
        done += active
        progress(done / total)
        for position, task in enumerate(tasks[:active]):
            if step in task.stops:
                yield position, [part[position] for part in adam.parts]
        if step == tasks[active - 1].stops[-1]:
            active = sum(task.stops[-1] > step for task in tasks)
            adam.keep(active)


def _pick(table: Tensor, entries: Tensor) -> Tensor:
    """Return `table[entries]`. Plain indexing is several times slower on a CPU."""
    return table.index_select(0, entries.flatten()).view(*entries.shape, *table.shape[1:])


def _plan(tasks: Sequence[Task], device: torch.device) -> Iterator[Tensor]:
    """Yield, for each step, every task's batch as entries of the table: (tasks, batch)."""
    firsts = np.cumsum([1, *(len(task.rows) for task in tasks)])
    streams = [_padded(task, first) for task, first in zip(tasks, firsts[:-1], strict=True)]
    while True:
        block = np.stack([list(islice(stream, _PLANNED_STEPS)) for stream in streams], axis=1)
        yield from torch.from_numpy(block).to(device)


def _padded(task: Task, first: int) -> Iterator[Ints]:
    size = task.network.batch
    for order in task.orders():
        yield from np.pad(order + first, (0, -len(order) % size)).reshape(-1, size)
