"""Time a sweep over α against a plain DataLoader loop, on the same device.

    python -m benchmarks.training_sweep [--epochs N] [--rows N]

The sweep is that of one MNIST party: 8 weights α and a control, with 3 seeds each. So that nothing
is downloaded, its images are scikit-learn's digits, enlarged to 28 × 28 and shifted at random. Like
tests/training, this needs only PyTorch, NumPy, SciPy and scikit-learn.

The device is the first usable GPU, or else one core of the CPU. Both sides train all 27 models and
predict the test set, after a short warm-up; ours also scores every model in all five measures.
"""

import os
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.datasets import load_digits

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.jobs.stacks import stacks_of
from bbshare_core.progress import ignore_progress
from bbshare_core.simulation.tasks import Task
from bbshare_core.training.engine import train
from bbshare_core.training.hardware import place_of
from bbshare_core.training.probe import probe
from tests.support.plain_training import train_plainly

ALPHAS, SEEDS = (0.0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0), 3
GPU_TARGET = 20


def images(count: int) -> Dataset:
    pixels, labels = load_digits(return_X_y=True)
    large = np.kron(pixels.reshape(-1, 8, 8) * 15, np.ones((3, 3))).astype(np.uint8)
    random = np.random.default_rng(0)
    picks, inputs = random.integers(len(large), size=count), np.zeros((count, 28, 28), np.uint8)
    for image, pick, (top, left) in zip(
        inputs, picks, random.integers(5, size=(count, 2)), strict=True
    ):
        image[top : top + 24, left : left + 24] = large[pick]
    return Dataset(inputs.reshape(count, -1), labels[picks], CATALOGUE["mnist"].classes, 1 / 255)


def sweep(rows: int, epochs: int) -> tuple[Dataset, list[Task]]:
    """Return the data and the tasks for `rows` own rows, as many test rows, and a reward."""
    dataset = images(2 * rows + rows // 4)
    own, test, reward = np.split(np.arange(len(dataset.labels)), [rows, 2 * rows])
    network = replace(CATALOGUE["mnist"].network, epochs=epochs)
    soft = 0.9 * np.eye(10, dtype=np.float32)[dataset.labels[reward]] + np.float32(0.01)
    tasks = []
    for seed in range(SEEDS):
        control = Task(network, (seed,), (network.steps(rows + len(reward)),), own, test)
        rewarded = [replace(control, reward=reward, soft_labels=soft, alpha=a) for a in ALPHAS]
        tasks += [control, *rewarded]
    return dataset, tasks


def ours(dataset: Dataset, tasks: Sequence[Task], device: str) -> list[float]:
    return [
        float(outcome.tests[-1].right.mean())
        for stack in stacks_of(tasks, lambda network: int(device != "cpu"))
        for _, outcome in train(dataset, stack, device, ignore_progress)
    ]


def plain(dataset: Dataset, tasks: Sequence[Task], device: str) -> list[float]:
    inputs, accuracies = torch.from_numpy(dataset.inputs).float() * dataset.scale, []
    for task in tasks:
        targets = torch.from_numpy(task.targets(dataset.labels))
        model = train_plainly(task.network, inputs[task.rows], targets, device, task.stops[-1])
        with torch.no_grad():
            answers = model(inputs[task.test].to(device)).argmax(1).cpu().numpy()
        accuracies.append(float((answers == dataset.labels[task.test]).mean()))
    return accuracies


def timed(
    side: Callable[[Dataset, Sequence[Task], str], list[float]],
    dataset: Dataset,
    tasks: Sequence[Task],
    device: str,
) -> float:
    """Print and return the seconds. Each side reads its results, so a GPU has finished by then."""
    side(dataset, [replace(task, stops=(3,)) for task in tasks], device)
    start = time.perf_counter()
    accuracies = side(dataset, tasks, device)
    seconds = time.perf_counter() - start
    print(
        f"{side.__name__:6} {seconds:7.1f} s   mean accuracy {np.mean(accuracies):.4f}", flush=True
    )
    return seconds


def main() -> None:
    parser = ArgumentParser(description="Time a sweep against a plain loop on the same device.")
    parser.add_argument("--epochs", type=int, default=CATALOGUE["mnist"].network.epochs)
    parser.add_argument("--rows", type=int, default=10_000, help="the party's own rows")
    options = parser.parse_args()
    os.environ.pop("BBSHARE_STACK", None)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    hardware = probe()
    gpus = hardware.gpus[:1]
    device = gpus[0].device if gpus else "cpu"
    dataset, tasks = sweep(options.rows, options.epochs)
    size = f"{len(tasks)} models of {tasks[0].stops[-1]:,} steps"
    print(*hardware.notes, f"{size} on {place_of(gpus)}, PyTorch {torch.__version__}", sep="\n")
    ratio = timed(plain, dataset, tasks, device) / timed(ours, dataset, tasks, device)
    if gpus:
        verdict = "met" if ratio >= GPU_TARGET else "MISSED"
        print(f"speed: {ratio:.1f}x the plain loop (goal: {GPU_TARGET}x, {verdict})")
    else:
        print(f"speed: {ratio:.1f}x the plain loop")
        print(f"NO GPU WAS USED, so the goal of {GPU_TARGET}x on a GPU was not measured.")


if __name__ == "__main__":
    main()
