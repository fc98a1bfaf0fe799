"""Ordinary PyTorch training, as the reference in tests and the baseline in the benchmark."""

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


def train_plainly(network: Network, inputs: Tensor, labels: Tensor) -> nn.Module:
    model, loss = plain_model(network), nn.CrossEntropyLoss()
    adam = torch.optim.Adam(model.parameters(), network.rate)
    loader = DataLoader(TensorDataset(inputs, labels), network.batch, shuffle=True)
    for _ in range(network.epochs):
        for batch, answers in loader:
            adam.zero_grad()
            loss(model(batch), answers).backward()
            adam.step()
    return model
