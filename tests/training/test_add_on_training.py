"""A stack of add-ons gives what an ordinary PyTorch loop gives for each."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import softmax

from bbshare_core.progress import ignore_progress
from bbshare_core.simulation.add_on_tasks import AddOnNetwork, AddOnTask, SharedCases
from bbshare_core.simulation.tasks import no_rows
from bbshare_core.training.engine import train
from bbshare_core.training.model import initial_parameters, parts_of
from tests.support.gpus import REAL_GPUS

STEPS = 40


def plain(cases, task):
    logs = torch.from_numpy(cases.log_probabilities[task.party])
    scaled = (logs - logs.mean(0)) / logs.var(0, correction=0).mean().sqrt()
    inputs = torch.cat([torch.tensor(cases.inputs), scaled], 1)
    first, bias, *last = parts_of(task.network, initial_parameters(task))
    parts = [part.clone().requires_grad_() for part in (first, bias, *map(torch.zeros_like, last))]

    def logits(rows):
        return logs[rows] + (inputs[rows] @ parts[0] + parts[1]).relu() @ parts[2] + parts[3]

    adam = torch.optim.Adam(parts, task.network.rate, weight_decay=task.network.decay)
    rate = torch.optim.lr_scheduler.LambdaLR(adam, lambda step: min(1, 2 - 2 * step / STEPS))
    for batch in np.random.default_rng([*task.seed, 1]).integers(0, len(task.reward), (STEPS, 128)):
        adam.zero_grad()
        wanted = torch.from_numpy(task.soft_labels[batch])
        torch.nn.functional.cross_entropy(logits(task.reward[batch]), wanted).backward()
        adam.step()
        rate.step()
    return logits(task.predicted.copy()).softmax(1).detach().numpy()


@pytest.mark.parametrize("device", ["cpu", *REAL_GPUS])
def test_stacked_add_ons_equal_plain_ones(device):
    random, rows = np.random.default_rng(0), np.arange(400)
    features = random.normal(size=(400, 6)).astype(np.float32)
    logs = np.log(random.dirichlet(np.ones(3), (2, 400)), dtype=np.float32)
    cases = SharedCases(features, no_rows(), tuple("abc"), log_probabilities=logs)
    soft = softmax(2 * features[:, :3], axis=1)
    blank = AddOnTask(AddOnNetwork((9,), 3), (), (STEPS,), no_rows(), predicted=rows[320:])
    tasks = [
        replace(blank, seed=(party, fold), party=party, reward=own, soft_labels=soft[own])
        for party, count in enumerate((30, 300))
        for fold, own in enumerate((rows[:count], rows[20 : 20 + count]))
    ]
    found = dict(train(cases, tasks, device, ignore_progress))
    for position, task in enumerate(tasks):
        assert found[position].probabilities == pytest.approx(plain(cases, task), abs=2e-3)
