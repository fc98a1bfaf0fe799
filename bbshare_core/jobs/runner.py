"""The one way in which tasks get done: skip the finished, train the rest, keep each as it ends."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from math import inf
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.table import read_arrays
from bbshare_core.errors import InputError
from bbshare_core.jobs.local import LocalMachine, Updates
from bbshare_core.jobs.progress import Meter, Observer
from bbshare_core.simulation.tasks import Outcome, Task
from bbshare_core.storage.atomic import replacing

_OUTCOME_VERSION = 1
_TELLING_SHARE = 0.2  # of the time, at most, that goes into reporting partial results


class Machine(Protocol):
    place: str

    def work(self, dataset: Dataset, tasks: Sequence[Task]) -> Updates: ...

    def close(self) -> None: ...


class Runner:
    """A `Trainer`. Outcomes are kept in `folder`, where given, and found there by their keys."""

    def __init__(
        self,
        folder: Path | None = None,
        observe: Observer = lambda progress: None,
        most_cost: float = inf,
    ) -> None:
        self._folder, self._meter, self._allowed = folder, Meter(observe), most_cost
        self._machine: Machine | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._machine:
            self._machine.close()

    def watch(self, stage: str, fraction: float) -> None:
        self._meter.show(stage, fraction)

    def train(
        self,
        stage: str,
        dataset: Dataset,
        tasks: Sequence[Task],
        arrived: Callable[[dict[Task, Outcome]], None] | None = None,
    ) -> dict[Task, Outcome]:
        twins: dict[str, list[Task]] = {}
        for task in tasks:
            twins.setdefault(task.key(dataset), []).append(task)
        keys = {same[0]: key for key, same in twins.items()}
        total = sum(task.cost for task in keys)
        self._charge(total)
        outcomes: dict[Task, Outcome] = {}
        for key, same in twins.items():
            if kept := self._load(key):
                outcomes.update(dict.fromkeys(same, kept))
        if outcomes and arrived:
            arrived(outcomes)
        waiting = [task for task in keys if task not in outcomes]
        if not waiting:
            return outcomes
        skipped = total - sum(task.cost for task in waiting)
        if not self._machine:
            self._meter.show("Starting", 0.0)
        machine = self._machine = self._machine or _connect()
        # Longest first ends soonest. Where results are awaited one by one, the given order stands.
        queue = waiting if arrived else sorted(waiting, key=lambda task: -task.cost)
        told, due = len(outcomes), 0.0
        with closing(machine.work(dataset, queue)) as updates:
            for cost, ended in updates:
                for task, outcome in ended.items():
                    self._keep(keys[task], outcome)
                    outcomes.update(dict.fromkeys(twins[keys[task]], outcome))
                if arrived and len(outcomes) > told and (start := time.monotonic()) >= due:
                    arrived(outcomes)
                    told, due = len(outcomes), start + (time.monotonic() - start) / _TELLING_SHARE
                self._meter.show(stage, (skipped + cost) / total, machine.place)
        return outcomes

    def _charge(self, cost: float) -> None:
        if cost > self._allowed:
            raise InputError(
                "run",
                "it is more training than this shared server allows in one run.",
                "Choose fewer seeds, fewer parties or a smaller data set, or run bbshare on "
                "your own computer.",
            )
        self._allowed -= cost

    def _load(self, key: str) -> Outcome | None:
        """None where the task is still to do; so too where its file is unusable."""
        if self._folder:
            with suppress(OSError, InputError):
                content = (self._folder / f"{key}.npz").read_bytes()
                names = "version", "right", "errors", "probabilities"
                version, *arrays = read_arrays(content, key, *names)
                return Outcome(*arrays) if version == _OUTCOME_VERSION else None
        return None

    def _keep(self, key: str, outcome: Outcome) -> None:
        if self._folder:
            with replacing(self._folder / f"{key}.npz") as file:
                np.savez(file, version=_OUTCOME_VERSION, **vars(outcome))


def _connect() -> Machine:
    if address := os.environ.get("BBSHARE_SCHEDULER"):
        from bbshare_core.jobs.cluster import Cluster

        return Cluster(address)
    return LocalMachine()
