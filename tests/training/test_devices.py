"""The choice of devices, with stand-ins for the cards. The models are really trained on the CPU."""

import warnings
from dataclasses import replace
from threading import Barrier

import numpy as np
import pytest
import torch

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError
from bbshare_core.jobs.local import LocalMachine
from bbshare_core.jobs.stacks import stacks_of
from bbshare_core.simulation.add_on_tasks import AddOnNetwork
from bbshare_core.simulation.tasks import Task
from bbshare_core.training import engine
from bbshare_core.training.probe import probe
from tests.support.gpus import NO_KERNEL, pretend_gpus

DATA = Dataset(np.eye(40, dtype=np.float32), np.arange(40) % 2, ("a", "b"))
TINY, WIDE = Network((40,), 2, (4,)), Network((40,), 2, (1024, 512))


def tasks_of(count, network=TINY):
    return [Task(network, (seed,), (1 + seed % 5,), np.arange(40)) for seed in range(count)]


def work(monkeypatch, tasks, together=1):
    """Return the machine, and each stack's device and size. `together` must train at once."""
    train, seen, barrier = engine.train, [], Barrier(together, timeout=60)

    def on_the_cpu(dataset, stack, device, progress):
        seen.append((device, len(stack)))
        barrier.wait()
        return train(dataset, stack, "cpu", progress)

    monkeypatch.setattr(engine, "train", on_the_cpu)
    machine = LocalMachine()
    assert {task for _, ended in machine.work(DATA, tasks) for task in ended} == set(tasks)
    return machine, sorted(seen)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (RuntimeError(NO_KERNEL), "was built without kernels for this card"),
        (RuntimeError("CUDA error: out of memory"), "its memory is full"),
        (
            torch.cuda.DeferredCudaCallError("CUDA call failed lazily\nat a line"),
            "failed with “CUDA call failed lazily”.",
        ),
    ],
)
def test_a_card_that_runs_no_kernel_leaves_the_work_to_the_cpu(monkeypatch, fault, reason):
    pretend_gpus(monkeypatch, {"GTX 1080": fault})
    machine, seen = work(monkeypatch, tasks_of(3))
    assert (machine.place, seen) == ("the CPU", [("cpu", 3)])
    (note,) = machine.notes
    assert note.startswith("The GPU (GTX 1080) is not used")
    assert reason in note


def test_a_good_card_is_used_beside_a_bad_one(monkeypatch):
    pretend_gpus(monkeypatch, {"V100": RuntimeError(NO_KERNEL), "T4": None})
    machine, seen = work(monkeypatch, tasks_of(30))
    assert (machine.place, seen) == ("the GPU (T4)", [("cuda:1", 30)])
    assert "V100" in machine.notes[0]


def test_a_driver_that_is_too_old_is_named(monkeypatch):
    pretend_gpus(monkeypatch, {"T4": None})
    text = "CUDA initialization: The NVIDIA driver on your system is too old. Please update it."
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(text, stacklevel=1))
    found = probe()
    assert not found.gpus
    assert found.notes[0].endswith("driver on your system is too old”.")


@pytest.mark.parametrize(
    ("wanted", "words"),
    [("cuda", "no usable 'cuda'.*without kernels.*choose from 'cpu'"), ("abacus", "no 'abacus'")],
)
def test_a_chosen_device_that_does_not_work_is_refused(monkeypatch, wanted, words):
    pretend_gpus(monkeypatch, {"V100": RuntimeError(NO_KERNEL)})
    monkeypatch.setenv("BBSHARE_DEVICE", wanted)
    with pytest.raises(InputError, match=words):
        probe()


def test_choosing_the_cpu_touches_no_card(monkeypatch):
    monkeypatch.setenv("BBSHARE_DEVICE", "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: pytest.fail("it looked for a card"))
    assert probe().summary == "Training runs on the CPU, as BBSHARE_DEVICE says."


def test_a_build_without_gpu_support_says_so(monkeypatch):
    pretend_gpus(monkeypatch, {})
    assert "has no support for GPUs" in probe().summary


def test_mps_takes_only_large_networks_unless_it_is_chosen(monkeypatch):
    pretend_gpus(monkeypatch, {}, mps=True)
    networks = {name: entry.network for name, entry in CATALOGUE.items()}
    networks["add-on"] = AddOnNetwork((50,), 10)
    assert [name for name, one in networks.items() if probe().gpus_for(one)] == ["cifar10", "svhn"]
    machine, seen = work(monkeypatch, [*tasks_of(3), *tasks_of(2, WIDE)])
    assert seen == [("cpu", 3), ("mps", 2)]
    assert machine.place == "the GPU (Apple MPS) and the CPU"
    monkeypatch.setenv("BBSHARE_DEVICE", "mps")
    assert all(probe().gpus_for(network) for network in networks.values())


def test_two_cards_share_the_usual_retraining(monkeypatch):
    pretend_gpus(monkeypatch, {"T4": None, "L4": None})
    machine, seen = work(monkeypatch, tasks_of(30), together=2)
    assert (machine.place, seen) == ("2 GPUs (T4, L4)", [("cuda:0", 15), ("cuda:1", 15)])


@pytest.mark.parametrize(
    ("count", "gpus", "sizes"),
    [
        (30, 0, [16, 14]),
        (30, 1, [30]),
        (30, 4, [8, 8, 7, 7]),
        (70, 2, [32, 32, 3, 3]),
        (2, 4, [1, 1]),
    ],
)
def test_every_task_is_in_one_stack(monkeypatch, count, gpus, sizes):
    monkeypatch.delenv("BBSHARE_STACK", raising=False)
    tasks = tasks_of(count)
    stacks = stacks_of(tasks, lambda network: gpus)
    assert list(map(len, stacks)) == sizes
    assert {task for stack in stacks for task in stack} == set(tasks)


def test_long_tasks_are_spread_over_the_cards(monkeypatch):
    monkeypatch.delenv("BBSHARE_STACK", raising=False)
    tasks = [replace(tasks_of(1)[0], stops=(steps,)) for steps in (900, 10, 900, 10)]
    stacks = stacks_of(tasks, lambda network: 2)
    assert [[task.stops[-1] for task in stack] for stack in stacks] == [[900, 10], [900, 10]]
