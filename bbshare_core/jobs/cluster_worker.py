"""What runs on a Dask cluster's scheduler and workers.

A run and its stacks talk through the scheduler. Under the run's name, its metadata holds the run's
heartbeat and each stack's progress, and a queue carries every model's outcome as soon as it ends.
"""

import pickle
import time
from contextlib import closing
from math import inf
from typing import Any

import distributed

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import RunError
from bbshare_core.jobs.local import find_hardware
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.simulation.tasks import Task
from bbshare_core.version import __version__

_CHECK_SECONDS = 0.5
_LEASE_SECONDS = 60  # a stack stops after this long without a heartbeat from its run


def installed_version() -> str:
    """Return the version of bbshare in the process that runs this."""
    return __version__


def hold(dataset: Dataset) -> Dataset:
    """Return `dataset`. As a task, it keeps the data on the cluster."""
    return dataset


def outcome_queue(run: str, client: Any) -> Any:
    """Open a run's queue of pickled pairs (a task's number, its outcome)."""
    return distributed.Queue(run, client)  # type: ignore[no-untyped-call]


def train_stack(dataset: Dataset, stack: list[tuple[int, Task]], run: str, key: str) -> None:
    """Train numbered tasks. Report the cost so far, and stop if the heartbeat ends or stalls."""
    client: Any = distributed.get_client()
    address, tasks = distributed.get_worker().address, [task for _, task in stack]
    cost, checked = sum(task.cost for task in tasks), -inf
    beat, heard = None, time.monotonic()

    def report(done: float, step: str = "") -> None:
        nonlocal checked, beat, heard
        if (now := time.monotonic()) - checked < _CHECK_SECONDS:
            return
        checked, latest = now, client.get_metadata([run, "beat"], None)
        if latest != beat:
            beat, heard = latest, now
        if latest is None or now - heard > _LEASE_SECONDS:
            raise CancelledError
        client.set_metadata([run, "stacks", key], [address, done * cost])

    report(0)
    gpus = find_hardware().gpus_for(tasks[0].network)
    from bbshare_core.training.engine import train  # `find_hardware` explains a missing PyTorch

    device = gpus[0].device if gpus else "cpu"
    with closing(outcome_queue(run, client)) as queue:
        try:
            for position, outcome in train(dataset, tasks, device, report):
                queue.put(pickle.dumps((stack[position][0], outcome)))
        except RunError as error:
            # Dask would send these along, and the run's machine may lack PyTorch to read them.
            error.__cause__ = error.__context__ = None
            raise
