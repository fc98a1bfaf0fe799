"""Networks as bare tensors with a leading dimension of models, so that many train in one call.

Dense weights are (inputs, outputs). A convolution's features are flattened in PyTorch's usual
order: channel, height, width.
"""

from collections.abc import Sequence
from math import prod, sqrt

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network, outputs_of
from bbshare_core.simulation.tasks import Task

# Where images keep their channels last in memory, which is faster. On MPS, the backward pass of
# pooling is reported to abort the process in that layout.
CHANNELS_LAST_DEVICES = ("cpu", "cuda")


def initial_parameters(task: Task) -> Tensor:
    """Draw from PyTorch's default distribution, with NumPy so that every device starts alike."""
    random = np.random.default_rng([*task.seed, 0])
    pieces = []
    for shape in task.network.shapes:
        limit = 1 / sqrt(prod(shape) / outputs_of(shape))
        pieces.append(random.uniform(-limit, limit, prod(shape) + outputs_of(shape)))
    return torch.from_numpy(np.concatenate(pieces).astype(np.float32))


def parts_of(network: Network, parameters: Tensor) -> list[Tensor]:
    """Split `parameters` (..., network.weights) into views of each layer's weights and biases."""
    shapes = [part for shape in network.shapes for part in (shape, (outputs_of(shape),))]
    pieces = parameters.split_with_sizes([prod(shape) for shape in shapes], dim=-1)
    leading = parameters.shape[:-1]
    return [piece.view(*leading, *shape) for piece, shape in zip(pieces, shapes, strict=True)]


def layers_of(parts: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
    return list(zip(parts[::2], parts[1::2], strict=True))


def scaled(dataset: Dataset, inputs: Tensor) -> Tensor:
    """Return stored values as a network sees them. It may overwrite `inputs`, so pass a copy."""
    values = inputs.float()
    if dataset.scale != 1:
        values.mul_(dataset.scale)
    return values.add_(dataset.shift) if dataset.shift else values


def logits(network: Network, parts: Sequence[Tensor], inputs: Tensor) -> Tensor:
    """Return scores (models, batch, classes) for `inputs` (models, batch, *network.inputs)."""
    models, batch = inputs.shape[:2]
    layers = layers_of(parts)
    if network.convolutional:
        # Each model is one group of channels.
        values = inputs.permute(1, 2, 3, 0, 4).flatten(3).permute(0, 3, 1, 2)
        if values.device.type not in CHANNELS_LAST_DEVICES:
            values = values.contiguous()
        for weights, biases in layers[:2]:
            kernels = weights.flatten(0, 1)
            values = functional.conv2d(values, kernels, biases.flatten(), groups=models)
            values = functional.max_pool2d(values, 2).relu()
        inputs, layers = values.reshape(batch, models, -1).transpose(0, 1), layers[2:]
    for depth, (weights, biases) in enumerate(layers):
        inputs = torch.baddbmm(biases.unsqueeze(1), inputs.relu() if depth else inputs, weights)
    return inputs


class Adam:
    """Adam by PyTorch's fused kernel. The `Optimizer` wrapper costs more than the update itself.

    The kernel's name is private, so tests compare the trained models with `torch.optim.Adam`'s.
    """

    def __init__(self, parts: list[Tensor], rate: float, decay: float = 0.0) -> None:
        self._decay = decay
        self.parts, self.rate, self._count = parts, rate, parts[0].new_zeros(())
        self._means = [torch.zeros_like(part) for part in parts]
        self._squares = [torch.zeros_like(part) for part in parts]

    def keep(self, models: int) -> None:
        """From now on, update only the first `models` models of the stack."""
        self.parts, self._means, self._squares = (
            [tensor[:models] for tensor in tensors]
            for tensors in (self.parts, self._means, self._squares)
        )

    def step(self, gradients: list[Tensor]) -> None:
        counts = [self._count.add_(1)] * len(gradients)
        torch._fused_adam_(
            self.parts, gradients, self._means, self._squares, [], counts,
            lr=self.rate, beta1=0.9, beta2=0.999, eps=1e-8,
            weight_decay=self._decay, amsgrad=False, maximize=False,
        )  # fmt: skip
