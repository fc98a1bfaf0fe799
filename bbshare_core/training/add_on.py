"""Train a stack of add-ons together, and run each on the cases that it was kept from."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from bbshare_core.arrays import Ints
from bbshare_core.progress import Progress
from bbshare_core.simulation.add_on_tasks import AddOnTask, SharedCases
from bbshare_core.simulation.tasks import Outcome, Task
from bbshare_core.training.model import Adam, initial_parameters, logits, parts_of

_PLANNED_STEPS = 50  # the batches of this many steps are drawn at once


class _Cases:
    """The shared cases on a device."""

    def __init__(self, cases: SharedCases, device: str) -> None:
        self.device, self._count = device, len(cases.inputs)
        self._features = self.tensor(cases.inputs)
        self._logs = self.tensor(cases.log_probabilities).flatten(0, 1)
        # Each party's log-probabilities are scaled together, which keeps their differences.
        logs = cases.log_probabilities
        self._centres = self.tensor(np.nanmean(logs, axis=1))
        spreads = np.sqrt(np.nanvar(logs, axis=1).mean(axis=1))
        self._spreads = self.tensor(np.maximum(spreads, np.float32(0.01)))

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.require(array, requirements="W")).to(self.device)

    def inputs(self, parties: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return the inputs and log-probabilities for `parties` (models,), `rows` (models, n)."""
        places = (parties[:, None] * self._count + rows).flatten()
        logs = self._logs.index_select(0, places).view(*rows.shape, -1)
        features = self._features.index_select(0, rows.flatten())
        features = features.view(*rows.shape, self._features.shape[1])
        scaled = (logs - self._centres[parties, None]) / self._spreads[parties, None, None]
        return torch.cat([features, scaled], dim=2), logs


def fit_add_ons(
    dataset: SharedCases, stack: Sequence[Task], device: str, progress: Progress
) -> Iterator[Outcome]:
    """Yield the outcomes of the tasks in `stack`, which share their network and their steps."""
    tasks = [task for task in stack if isinstance(task, AddOnTask)]
    network, steps, cases = tasks[0].network, tasks[0].stops[-1], _Cases(dataset, device)
    initial = torch.stack([initial_parameters(task) for task in tasks]).to(device)
    parts = [part.contiguous() for part in parts_of(network, initial)]
    for last_layer in parts[-2:]:
        last_layer.zero_()
    adam = Adam(parts, network.rate, network.decay)
    parties = cases.tensor(np.array([task.party for task in tasks]))
    # One table for all the tasks, of which a batch picks entries.
    rows = cases.tensor(np.concatenate([task.reward for task in tasks]))
    targets = cases.tensor(np.concatenate([np.asarray(task.soft_labels) for task in tasks]))
    batches = (batch for block in _batches(tasks) for batch in cases.tensor(block))
    for step, entries in zip(range(1, steps + 1), batches, strict=False):
        wanted = targets.index_select(0, entries.flatten()).view(*entries.shape, -1)
        adam.rate = network.rate * min(1, 2 * (1 - (step - 1) / steps))  # it ends by falling to 0
        adam.step(_gradients(parts, *cases.inputs(parties, rows[entries]), wanted))
        progress(step / steps)
    for place, task in enumerate(tasks):
        inputs, logs = cases.inputs(parties[place, None], cases.tensor(task.predicted[None]))
        scores = logs + logits(network, [part[place, None] for part in parts], inputs)
        yield Outcome((), scores[0].softmax(1).cpu().numpy())


def _gradients(
    parts: Sequence[Tensor], inputs: Tensor, logs: Tensor, wanted: Tensor
) -> list[Tensor]:
    """Return the gradients of each model's mean cross-entropy, faster than autograd would.

    The batch is made the last dimension, because kernels are slow along a short one.
    """
    first, first_biases, last, last_biases = parts
    hidden = torch.baddbmm(first_biases[..., None], first.mT, inputs.mT).relu_()
    scores = torch.baddbmm(last_biases[..., None], last.mT, hidden).add_(logs.mT)
    errors = scores.softmax(1).sub_(wanted.mT).div_(inputs.shape[1])
    below = last.bmm(errors).mul_(hidden.sign())
    return [inputs.mT.bmm(below.mT), below.sum(2), hidden.bmm(errors.mT), errors.sum(2)]


def _batches(tasks: Sequence[AddOnTask]) -> Iterator[Ints]:
    """Yield blocks of random batches (steps, tasks, batch). No task's depend on the others."""
    firsts = np.cumsum([0, *(len(task.reward) for task in tasks)])
    randoms = [np.random.default_rng([*task.seed, 1]) for task in tasks]
    shape = _PLANNED_STEPS, tasks[0].network.batch
    while True:
        drawn = [r.integers(firsts[i], firsts[i + 1], shape) for i, r in enumerate(randoms)]
        yield np.stack(drawn, axis=1)
