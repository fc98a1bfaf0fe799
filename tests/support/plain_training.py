"""Ordinary PyTorch training, as the reference in tests and the baseline in the benchmark."""

from itertools import chain, islice, repeat

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, TensorDataset

from bbshare_core.datasets.networks import Network


def plain_model(network: Network) -> nn.Module:
    modules: list[nn.Module] = []
    for shape in network.shapes:
        if len(shape) == 4:
            modules += [nn.Conv2d(shape[1], shape[0], shape[2]), nn.ReLU(), nn.MaxPool2d(2)]
        else:
            flatten = [nn.Flatten()] if modules and isinstance(modules[-1], nn.MaxPool2d) else []
            modules += [*flatten, nn.Linear(shape[0], shape[1]), nn.ReLU()]
    return nn.Sequential(*modules[:-1])


def train_plainly(
    network: Network, inputs: Tensor, labels: Tensor, device: str = "cpu", steps: int | None = None
) -> nn.Module:
    """Train for `steps` batches, or for the network's epochs. `labels` may be soft."""
    model, loss = plain_model(network).to(device), nn.CrossEntropyLoss()
    adam = torch.optim.Adam(model.parameters(), network.rate)
    loader = DataLoader(TensorDataset(inputs, labels), network.batch, shuffle=True)
    batches = chain.from_iterable(repeat(loader))
    for batch, answers in islice(batches, steps or network.steps(len(inputs))):
        adam.zero_grad()
        loss(model(batch.to(device)), answers.to(device)).backward()
        adam.step()
    return model
