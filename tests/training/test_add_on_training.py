"""A stack of add-ons gives what an ordinary PyTorch loop gives for each."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from bbshare_core import Method
from bbshare_core.progress import ignore_progress
from bbshare_core.retraining.add_on import add_on_tasks, shared_cases
from bbshare_core.retraining.folds import make_folds
from bbshare_core.training.engine import train
from bbshare_core.training.model import initial_parameters, parts_of
from tests.support.add_on_deal import add_on_deal

GPU = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None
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


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param(GPU, marks=pytest.mark.skipif(not GPU, reason="there is no GPU"))],
)
def test_stacked_add_ons_equal_plain_ones(device):
    deal = add_on_deal()
    cases = shared_cases(deal.source, deal.features.values)
    folds = make_folds(deal.source, Method("average"), 0, ignore_progress)[:2]
    stack = [*add_on_tasks(cases, folds, 0, 30), *add_on_tasks(cases, folds, 1, 300)]
    tasks = [replace(task, stops=(STEPS,)) for task in stack]
    found = dict(train(cases, tasks, device, ignore_progress))
    for position, task in enumerate(tasks):
        assert found[position].probabilities == pytest.approx(plain(cases, task), abs=2e-3)
