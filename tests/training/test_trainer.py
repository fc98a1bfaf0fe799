"""Every path of the trainer gives the model that ordinary PyTorch gives."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.nn.functional import cross_entropy

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import RunError
from bbshare_core.progress import ignore_progress
from bbshare_core.simulation.tasks import Task
from bbshare_core.training import dense, engine, stacked
from bbshare_core.training import model as networks
from bbshare_core.training.model import initial_parameters, parts_of
from tests.support.gpus import REAL_GPUS
from tests.support.plain_training import plain_model

ROWS = 150
NETWORKS = {
    "dense": Network((300,), 4, (60, 24), batch=64),
    "sparse": Network((300,), 4, (60,), batch=64),
    "no hidden layer": Network((3000,), 4, (), batch=128),
    "small": Network((12,), 4, (8,), batch=16),
    "convolutional": Network((32, 32, 3), 4, (12, 8), convolutional=True, batch=16),
}


def problem(kind):
    """Three tasks that differ in rows, seed, α and length, none a multiple of the batch."""
    network, random = NETWORKS[kind], np.random.default_rng(1)
    inputs = random.integers(0, 256, (ROWS, *network.inputs), np.uint8)
    if kind in ("sparse", "no hidden layer"):
        inputs *= random.random(inputs.shape) < 0.15
    shift = -0.5 * (kind in ("dense", "convolutional"))
    dataset = Dataset(inputs, random.integers(0, 4, ROWS), tuple("abcd"), 1 / 255, shift)
    rows, soft = np.arange(ROWS), random.dirichlet(np.ones(4), 41).astype(np.float32)
    alone = Task(network, (0,), (3, 9), rows[:70], rows[130:], rows[120:])
    steps = 8 if network.convolutional else 40
    rewarded = replace(alone, seed=(1,), stops=(steps,), reward=rows[70:111], soft_labels=soft)
    return dataset, [alone, replace(rewarded, alpha=0.8), replace(alone, own=rows[:7], stops=(5,))]


def reference_probabilities(dataset, task):
    """`nn.Module`, autograd and `optim.Adam` on the same batches, with the loss as specified."""
    model = plain_model(task.network)
    start = parts_of(task.network, initial_parameters(task))
    with torch.no_grad():
        for parameter, part in zip(model.parameters(), start, strict=True):
            parameter.copy_(part.T if part.ndim == 2 else part)
    inputs = torch.tensor(dataset.inputs * dataset.scale + dataset.shift, dtype=torch.float32)
    inputs = inputs.permute(0, 3, 1, 2) if inputs.ndim == 4 else inputs
    adam, size, own = (
        torch.optim.Adam(model.parameters(), task.network.rate),
        task.network.batch,
        len(task.own),
    )
    batches = (
        order[at : at + size] for order in task.orders() for at in range(0, len(order), size)
    )
    for _, batch in zip(range(task.stops[-1]), batches, strict=False):
        mine, given = task.own[batch[batch < own]], batch[batch >= own] - own
        labels = torch.tensor(dataset.labels[mine])
        loss = (1 - task.alpha) / own * cross_entropy(model(inputs[mine]), labels, reduction="sum")
        if len(given):
            scores, soft = model(inputs[task.reward[given]]), torch.tensor(task.soft_labels[given])
            loss += task.alpha / len(task.reward) * cross_entropy(scores, soft, reduction="sum")
        adam.zero_grad()
        (loss * len(task.rows) / len(batch)).backward()
        adam.step()
    return model(inputs[task.predicted]).softmax(1).detach().numpy()


def outcomes(dataset, tasks, device="cpu"):
    found = dict(engine.train(dataset, tasks, device, ignore_progress))
    return [found[position] for position in range(len(tasks))]


@pytest.mark.parametrize("kind", NETWORKS)
def test_alone_and_stacked_give_the_plain_model(kind):
    dataset, tasks = problem(kind)
    for task, together in zip(tasks, outcomes(dataset, tasks), strict=True):
        expected = reference_probabilities(dataset, task)
        untrained = reference_probabilities(dataset, replace(task, stops=(0,)))
        assert np.abs(expected - untrained).max() > 1e-3
        np.testing.assert_allclose(together.probabilities, expected, atol=2e-5)
        np.testing.assert_allclose(outcomes(dataset, [task])[0].probabilities, expected, atol=2e-5)


@pytest.mark.parametrize(("kind", "sparse"), [("sparse", True), ("dense", False)])
def test_mostly_zero_inputs_take_the_sparse_path(kind, sparse):
    dataset, tasks = problem(kind)
    assert not tasks[0].network.small  # or the hand-written path would go untested
    assert dense.is_sparse(dataset, tasks[0]) == sparse


def test_the_sparse_path_is_right_across_its_chunks(monkeypatch):
    dataset, tasks = problem("sparse")
    monkeypatch.setattr(dense, "CHUNK_BATCHES", 1)
    found = outcomes(dataset, tasks[1:2])[0].probabilities
    np.testing.assert_allclose(found, reference_probabilities(dataset, tasks[1]), atol=2e-5)


def test_an_earlier_stop_is_the_shorter_training():
    dataset, (task, *_) = problem("dense")
    (long,), (short,) = (outcomes(dataset, [one]) for one in (task, replace(task, stops=(3,))))
    assert long.tests[0].error == short.tests[0].error != long.tests[1].error
    assert (long.tests[0].right == short.tests[0].right).all()


@pytest.mark.parametrize(
    ("name", "weights"), [("digits", 9_610), ("mnist", 101_770), ("cifar10", 62_006)]
)
def test_the_networks_have_the_stated_sizes(name, weights):
    network = CATALOGUE[name].network
    assert network.weights == sum(p.numel() for p in plain_model(network).parameters()) == weights


def test_the_layout_for_mps_is_contiguous_and_gives_the_plain_model(monkeypatch):
    """The CPU stands in for MPS, so this shows what pooling is given, not that MPS accepts it."""
    assert "mps" not in networks.CHANNELS_LAST_DEVICES
    (dataset, tasks), pool, contiguous = problem("convolutional"), functional.max_pool2d, []
    expected = [reference_probabilities(dataset, task) for task in tasks]

    def watched(values, size):
        pooled = pool(values, size)
        contiguous.append(values.is_contiguous())
        if pooled.requires_grad:
            pooled.register_hook(lambda gradient: contiguous.append(gradient.is_contiguous()))
        return pooled

    monkeypatch.setattr(functional, "max_pool2d", watched)
    outcomes(dataset, tasks)
    assert not all(contiguous)
    contiguous.clear()
    monkeypatch.setattr(networks, "CHANNELS_LAST_DEVICES", ())
    for found, wanted in zip(outcomes(dataset, tasks), expected, strict=True):
        np.testing.assert_allclose(found.probabilities, wanted, atol=2e-5)
    assert contiguous
    assert all(contiguous)


def test_cudnn_is_made_deterministic_before_the_first_step(monkeypatch):
    """The CPU stands in for CUDA."""
    cudnn, move, seen = torch.backends.cudnn, torch.Tensor.to, set()
    monkeypatch.setattr(cudnn, "deterministic", False)
    monkeypatch.setattr(cudnn, "benchmark", True)
    monkeypatch.setattr(cudnn, "allow_tf32", True)
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, device: move(tensor, "cpu"))
    dataset, tasks = problem("convolutional")
    list(engine.train(dataset, tasks, "cuda:1", lambda _: seen.add(flags_of(cudnn))))
    assert seen == {(True, False, False)}


def flags_of(cudnn):
    return cudnn.deterministic, cudnn.benchmark, cudnn.allow_tf32


@pytest.mark.parametrize("gpu", REAL_GPUS)
@pytest.mark.parametrize("kind", NETWORKS)
def test_a_gpu_gives_the_plain_model(kind, gpu):
    dataset, tasks = problem(kind)
    for task, found in zip(tasks, outcomes(dataset, tasks, gpu), strict=True):
        np.testing.assert_allclose(
            found.probabilities, reference_probabilities(dataset, task), atol=5e-3
        )


@pytest.mark.parametrize("device", ["cpu", *REAL_GPUS])
@pytest.mark.parametrize("kind", ["dense", "convolutional"])
def test_the_same_stack_repeats_exactly(kind, device):
    dataset, tasks = problem(kind)
    for first, again in zip(*(outcomes(dataset, tasks, device) for _ in range(2)), strict=True):
        np.testing.assert_array_equal(first.probabilities, again.probabilities)


@pytest.mark.parametrize("gpu", REAL_GPUS)
def test_a_really_full_gpu_is_explained(monkeypatch, gpu):
    if not gpu.startswith("cuda"):
        pytest.skip("only CUDA refuses a huge tensor for lack of memory")
    monkeypatch.setattr(stacked, "logits", lambda *_: torch.empty(2**42, device=gpu))
    with pytest.raises(RunError, match="GPU ran out of memory"):
        outcomes(*problem("small"), gpu)
