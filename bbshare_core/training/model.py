"""Networks as rows of one flat tensor, so that any number of them train in the same few calls.

Dense weights are (inputs, outputs). A convolution's features are flattened in PyTorch's usual
order: channel, height, width.
"""

from math import prod, sqrt

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bbshare_core.experiments.dataset import Dataset
from bbshare_core.experiments.networks import Network, outputs_of
from bbshare_core.experiments.tasks import Task

Layer = tuple[Tensor, Tensor]  # weights, biases


def initial_parameters(task: Task) -> Tensor:
    """PyTorch's default distribution, drawn by NumPy so that every device starts alike."""
    random = np.random.default_rng([*task.seed, 0])
    pieces = []
    for shape in task.network.shapes:
        limit = 1 / sqrt(prod(shape) / outputs_of(shape))
        pieces.append(random.uniform(-limit, limit, prod(shape) + outputs_of(shape)))
    return torch.from_numpy(np.concatenate(pieces).astype(np.float32))


def layers_of(network: Network, parameters: Tensor) -> list[Layer]:
    """Views of `parameters` (..., network.weights); leading dimensions are kept."""
    sizes = [size for shape in network.shapes for size in (prod(shape), outputs_of(shape))]
    pieces = parameters.split_with_sizes(sizes, dim=-1)
    return [
        (weights.unflatten(-1, shape), biases)  # type: ignore[no-untyped-call]
        for shape, weights, biases in zip(network.shapes, pieces[::2], pieces[1::2], strict=True)
    ]


def scaled(dataset: Dataset, inputs: Tensor) -> Tensor:
    """Stored values as a network sees them. It may overwrite `inputs`, so pass it a copy."""
    values = inputs.float()
    if dataset.scale != 1:
        values.mul_(dataset.scale)
    return values.add_(dataset.shift) if dataset.shift else values


def logits(network: Network, parameters: Tensor, inputs: Tensor) -> Tensor:
    """(models, weights) and (models, batch, *network.inputs) give (models, batch, classes)."""
    models, batch = inputs.shape[:2]
    layers = layers_of(network, parameters)
    if network.convolutional:
        # Each model is one group of channels, which stay last in memory.
        values = inputs.permute(1, 2, 3, 0, 4).flatten(3).permute(0, 3, 1, 2)
        for weights, biases in layers[:2]:
            kernels = weights.flatten(0, 1)
            values = functional.conv2d(values, kernels, biases.flatten(), groups=models)
            values = functional.max_pool2d(values, 2).relu()
        inputs, layers = values.reshape(batch, models, -1).transpose(0, 1), layers[2:]
    for depth, (weights, biases) in enumerate(layers):
        inputs = torch.baddbmm(biases.unsqueeze(1), inputs.relu() if depth else inputs, weights)
    return inputs


class Adam:
    """PyTorch's fused kernel. Its `Optimizer` wrapper costs more a step than the update itself."""

    def __init__(self, parameters: Tensor, rate: float) -> None:
        self._tensors = parameters, torch.zeros_like(parameters), torch.zeros_like(parameters)
        self._count = parameters.new_zeros(())
        self._rate = rate

    def keep(self, models: int) -> None:
        """From now on, move only the first models of a stack."""
        parameters, means, squares = self._tensors
        self._tensors = parameters[:models], means[:models], squares[:models]

    def step(self, gradient: Tensor) -> None:
        parameters, means, squares = self._tensors
        torch._fused_adam_(
            [parameters], [gradient], [means], [squares], [], [self._count.add_(1)],
            lr=self._rate, beta1=0.9, beta2=0.999, eps=1e-8,
            weight_decay=0.0, amsgrad=False, maximize=False,
        )  # fmt: skip
