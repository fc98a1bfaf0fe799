"""Train on this machine: one thread per CPU core, or one stack of models at a time on a GPU.

PyTorch releases the interpreter's lock while it computes, so threads do as well as processes here.
They share one copy of the data, and a killed worker leaves no child processes behind.
"""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue
from threading import Event

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.simulation.tasks import Outcome, Outcomes, Task

# Sent a few times per second: the cost of the steps so far, and the tasks that have just ended.
Update = tuple[float, Outcomes]
Updates = Generator[Update, None, None]

POLL_SECONDS = 0.1
_MAX_THREADS = 8  # more would wait on the interpreter's lock
_GPU_STACK, _CPU_STACK = 32, 16


class LocalMachine:
    """This computer's CPU or GPU. `place` names it in progress reports."""

    def __init__(self) -> None:
        from bbshare_core.training.engine import find_device

        self.device = find_device()
        self.place = "the CPU" if self.device == "cpu" else f"the GPU ({self.device.upper()})"

    def work(self, dataset: Dataset, tasks: Sequence[Task]) -> Updates:
        """Train `tasks`, and yield updates until all have ended. Closing it stops the training."""
        from bbshare_core.training.engine import train

        groups = grouped(tasks, on_gpu=self.device != "cpu")
        costs, stop = [0.0] * len(groups), Event()
        ended: SimpleQueue[tuple[Task, Outcome] | BaseException] = SimpleQueue()

        def work_on(number: int) -> None:
            cost = sum(task.cost for task in groups[number])

            def report(done: float, step: str = "") -> None:
                costs[number] = done * cost
                if stop.is_set():
                    raise CancelledError

            try:
                for position, outcome in train(dataset, groups[number], self.device, report):
                    ended.put((groups[number][position], outcome))
            except BaseException as error:
                ended.put(error)

        pool = ThreadPoolExecutor(_threads() if self.device == "cpu" else 1)
        try:
            pool.map(work_on, range(len(groups)))
            left = len(tasks)
            while left:
                try:
                    result = ended.get(timeout=POLL_SECONDS)
                except Empty:
                    yield sum(costs), {}
                    continue
                if isinstance(result, BaseException):
                    raise result
                left -= 1
                yield sum(costs), dict([result])
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def grouped(tasks: Sequence[Task], *, on_gpu: bool) -> list[list[Task]]:
    """Group the tasks into stacks that share a network, in the order of their first tasks.

    On a CPU, stacking is faster only for small networks.
    """
    groups: list[list[Task]] = []
    newest: dict[Network, list[Task]] = {}
    chosen = _setting("BBSHARE_STACK")
    for task in tasks:
        size = chosen or (_GPU_STACK if on_gpu else _CPU_STACK if task.network.small else 1)
        if task.network not in newest or len(newest[task.network]) == size:
            newest[task.network] = []
            groups.append(newest[task.network])
        newest[task.network].append(task)
    return groups


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _setting("BBSHARE_THREADS") or min(cores or 1, _MAX_THREADS)


def _setting(name: str) -> int | None:
    text = os.environ.get(name, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(name, f"it is '{text}'.", "Give a whole number above 0, or unset it.")
    return int(text) if text else None
