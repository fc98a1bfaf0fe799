"""Time our trainer on the five MNIST parties against a plain DataLoader loop, on the same cores.

    python -m benchmarks.training [DATASET]

Both train the same networks on the same rows with the same batch size and epochs, then predict the
shared cases and the test set. Each runs in a fresh process, in turn; imports and reading the files
are not timed. The plain loop is tried with one thread and with all, and its better time counts.
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from bbshare_core.datasets.built_in import load_built_in
from bbshare_core.simulation.collaboration import built_in_collaboration
from bbshare_core.simulation.setup import Setup

ROUNDS = 2
TARGET_RATIO, TARGET_POINTS = 3, 1

Result = tuple[float, list[float]]  # seconds, and each party's test accuracy


def ours(name: str) -> Result:
    import scipy.sparse  # noqa: F401

    import bbshare_core.training.engine  # noqa: F401
    from bbshare_core.jobs.runner import Runner

    collaboration = built_in_collaboration(Setup(name), load_built_in(name))
    tasks, start = collaboration.solo_tasks, time.perf_counter()
    with Runner() as runner:
        outcomes = runner.train("", collaboration.dataset, tasks)
    seconds = time.perf_counter() - start
    return seconds, [float(outcomes[task].tests[-1].right.mean()) for task in tasks]


def plain(name: str, threads: int) -> Result:
    import torch

    from tests.support.plain_training import train_plainly

    torch.set_num_threads(threads)
    torch.manual_seed(0)
    torch.optim.Adam([torch.zeros(1)])  # the first optimiser triggers slow imports
    collaboration = built_in_collaboration(Setup(name), load_built_in(name))
    dataset, accuracies = collaboration.dataset, []
    inputs = torch.from_numpy(dataset.inputs).float() * dataset.scale + dataset.shift
    inputs = inputs.permute(0, 3, 1, 2).contiguous() if inputs.ndim == 4 else inputs
    labels, start = torch.from_numpy(dataset.labels), time.perf_counter()
    for task in collaboration.solo_tasks:
        model = train_plainly(task.network, inputs[task.own], labels[task.own])
        with torch.no_grad():
            model(inputs[task.predicted]).softmax(1)
            right = model(inputs[task.test]).argmax(1) == labels[task.test]
        accuracies.append(float(right.float().mean()))
    return time.perf_counter() - start, accuracies


def main(name: str = "mnist") -> None:
    os.environ["BBSHARE_DEVICE"] = "cpu"
    os.environ.pop("BBSHARE_SCHEDULER", None)
    cores = os.cpu_count() or 1
    results: dict[str, list[Result]] = {}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for _ in range(ROUNDS):
            results.setdefault("ours", []).append(fresh.submit(ours, name).result())
            for threads in sorted({1, cores}):
                found = fresh.submit(plain, name, threads).result()
                results.setdefault(f"plain, {threads} thread(s)", []).append(found)
    best = {title: min(rounds) for title, rounds in results.items()}
    print(f"{name}, five parties, {cores} cores, the best of {ROUNDS} rounds")
    for title, (seconds, accuracies) in best.items():
        print(f"{title:20} {seconds:6.1f} s   accuracies {np.round(accuracies, 4)}")
    (seconds, accuracies), (plain_seconds, plain_accuracies) = best.pop("ours"), min(best.values())
    gap = 100 * np.abs(np.subtract(accuracies, plain_accuracies)).max()
    print(f"speed: {plain_seconds / seconds:.1f}x the plain loop (target: {TARGET_RATIO}x)")
    print(f"largest gap in accuracy: {gap:.2f} points (target: within {TARGET_POINTS})")


if __name__ == "__main__":
    main(*sys.argv[1:])
